//! Running a walk's tasks in parallel while releasing their results in order.
//!
//! Threads always take the earliest pending task. That keeps the walk close to depth-first, so few
//! directories are open and a walk that stops early has done little in vain. A result is released
//! once no earlier task is pending or running.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::WalkEnd;
use crate::ResolvedPath;

/// A walk shorter than this is over before another thread could start.
const HELP_AFTER: Duration = Duration::from_micros(200);

/// Beyond this many threads, a walk waits on the kernel's locks.
const MAX_THREADS: usize = 12;

/// How many results may wait behind a slow task before other threads stop running ahead.
const MAX_HELD_EVENTS: usize = 1024;

/// A path whose bytes sort by component.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(Vec<u8>);

impl Key {
    pub(super) fn of(path: &ResolvedPath) -> Self {
        let path = path.names();
        let mut key = Vec::with_capacity(path.len() + 1);
        key.extend(path.bytes().map(|byte| if byte == b'/' { 0 } else { byte }));
        Self(key)
    }

    /// After the directory `path` itself, and before all that it holds.
    pub(super) fn inside(path: &ResolvedPath) -> Self {
        let mut key = Self::of(path);
        key.0.push(0);
        key
    }

    /// The first path at or after it.
    fn to_path(&self) -> ResolvedPath {
        let mut names = String::from_utf8_lossy(&self.0).replace('\0', "/");
        if names.ends_with('/') {
            // Control characters are escaped, so no name comes before a space.
            names.push(' ');
        }
        ResolvedPath::from_names(names)
    }
}

/// What a task leaves behind: further tasks, and events that belong at its own key.
type Performed<Task, Event> = (Vec<(Key, Task)>, Vec<Event>);

pub(super) struct Schedule<'a, Task, Event, Sink> {
    state: Mutex<State<Task, Event, Sink>>,
    changed: Condvar,
    /// No more results are wanted.
    is_over: AtomicBool,
    from: &'a Key,
    interrupt: &'a (dyn Fn() -> bool + Sync),
}

struct State<Task, Event, Sink> {
    /// Latest first. A task's successors sort right after it, so they go in at or near the end.
    pending: Vec<(Key, Task)>,
    running: Vec<Key>,
    held: BTreeMap<Key, Vec<Event>>,
    held_events: usize,
    interrupted: bool,
    sink: Sink,
}

impl<'a, Task: Send, Event: Send, Sink: FnMut(Event) -> ControlFlow<()> + Send>
    Schedule<'a, Task, Event, Sink>
{
    pub(super) fn new(
        tasks: Vec<(Key, Task)>,
        from: &'a Key,
        interrupt: &'a (dyn Fn() -> bool + Sync),
        sink: Sink,
    ) -> Self {
        let mut state = State {
            pending: Vec::new(),
            running: Vec::new(),
            held: BTreeMap::new(),
            held_events: 0,
            interrupted: false,
            sink,
        };
        state.add(tasks);
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            is_over: AtomicBool::new(false),
            from,
            interrupt,
        }
    }

    pub(super) fn run<Scratch: Default>(
        self,
        perform: &(impl Fn(Task, &mut Scratch, &dyn Fn() -> bool) -> Performed<Task, Event> + Sync),
        parallel: bool,
        started: Instant,
    ) -> WalkEnd {
        std::thread::scope(|scope| {
            let mut asked_for_help = false;
            self.work(perform, &mut |has_more| {
                if parallel && !asked_for_help && has_more && started.elapsed() > HELP_AFTER {
                    asked_for_help = true;
                    for permit in std::iter::from_fn(HelperPermit::take) {
                        let help = || {
                            let _permit = permit;
                            self.work(perform, &mut |_| {});
                        };
                        if std::thread::Builder::new()
                            .name("walk".into())
                            .spawn_scoped(scope, help)
                            .is_err()
                        {
                            break; // The threads there are will do it all.
                        }
                    }
                }
            });
        });
        match self.state.into_inner().pending.pop() {
            _ if self.is_over.into_inner() => WalkEnd::Stopped,
            Some((key, _)) => WalkEnd::Interrupted(key.to_path()),
            None => WalkEnd::Finished,
        }
    }

    fn work<Scratch: Default>(
        &self,
        perform: &impl Fn(Task, &mut Scratch, &dyn Fn() -> bool) -> Performed<Task, Event>,
        before_task: &mut dyn FnMut(bool),
    ) {
        let _wake_others = EndOnPanic(self);
        let mut scratch = Scratch::default();
        let mut state = self.state.lock();
        while let Some((key, task)) = self.next_task(&mut state) {
            state.running.push(key.clone());
            let has_more = !state.pending.is_empty();
            let ((tasks, events), interrupted) = MutexGuard::unlocked(&mut state, || {
                before_task(has_more);
                (perform(task, &mut scratch, &|| self.is_over.load(Relaxed)), (self.interrupt)())
            });
            state.running.retain(|running| *running != key);
            state.add(tasks);
            if !events.is_empty() {
                state.held_events += events.len();
                state.held.insert(key, events);
            }
            if !self.is_over.load(Relaxed) && state.release().is_break() {
                self.is_over.store(true, Relaxed);
            }
            state.interrupted |=
                interrupted && state.frontier().is_some_and(|frontier| frontier > self.from);
            self.changed.notify_all();
        }
    }

    fn next_task(
        &self,
        state: &mut MutexGuard<'_, State<Task, Event, Sink>>,
    ) -> Option<(Key, Task)> {
        while !self.is_over.load(Relaxed) && !state.interrupted {
            let next = state.pending.last().map(|(key, _)| key);
            if next.is_some() && (state.held_events < MAX_HELD_EVENTS || next == state.frontier()) {
                return state.pending.pop();
            }
            if state.running.is_empty() {
                break;
            }
            self.changed.wait(state);
        }
        None
    }
}

impl<Task, Event, Sink: FnMut(Event) -> ControlFlow<()>> State<Task, Event, Sink> {
    /// Adds the tasks of one plan, which are in order and have no other task between them.
    fn add(&mut self, tasks: Vec<(Key, Task)>) {
        let Some((first, _)) = tasks.first() else { return };
        let place = self.pending.partition_point(|(key, _)| key > first);
        self.pending.splice(place..place, tasks.into_iter().rev());
    }

    /// The earliest task that isn't done.
    fn frontier(&self) -> Option<&Key> {
        self.running.iter().chain(self.pending.last().map(|(key, _)| key)).min()
    }

    fn release(&mut self) -> ControlFlow<()> {
        while self
            .held
            .first_key_value()
            .is_some_and(|(key, _)| self.frontier().is_none_or(|frontier| key < frontier))
        {
            let Some((_, events)) = self.held.pop_first() else { break };
            self.held_events -= events.len();
            events.into_iter().try_for_each(&mut self.sink)?;
        }
        ControlFlow::Continue(())
    }
}

/// Keeps a panic on one thread from leaving the others waiting for its task.
struct EndOnPanic<'s, 'a, Task, Event, Sink>(&'s Schedule<'a, Task, Event, Sink>);

impl<Task, Event, Sink> Drop for EndOnPanic<'_, '_, Task, Event, Sink> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _state = self.0.state.lock();
            self.0.is_over.store(true, Relaxed);
            self.0.changed.notify_all();
        }
    }
}

/// The right to run one extra thread. All walks share one per core, less the caller's.
struct HelperPermit;

static HELPERS: AtomicUsize = AtomicUsize::new(0);

impl HelperPermit {
    fn take() -> Option<Self> {
        static LIMIT: OnceLock<usize> = OnceLock::new();
        let limit = *LIMIT.get_or_init(|| {
            std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) - 1
        });
        HELPERS
            .try_update(Relaxed, Relaxed, |helpers| (helpers < limit).then_some(helpers + 1))
            .ok()
            .map(|_| Self)
    }
}

impl Drop for HelperPermit {
    fn drop(&mut self) {
        HELPERS.fetch_sub(1, Relaxed);
    }
}
