//! Walking a tree by handle, on several threads, with results in path order.

mod digest;
mod iter;
mod plan;
mod schedule;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use self::digest::Digest;
pub use self::digest::Precedent;
pub use self::iter::{Entries, Found};
use self::plan::Plan;
use self::schedule::{Key, Schedule};
use crate::sandbox::Target;
use crate::{AnyPath, Directory, Entry, ErrorKind, Ignores, Kind, ResolvedPath, Result, Sandbox};

/// What a walk does with the entries it meets. Its methods run on any thread, in any order.
pub trait Visitor: Sync {
    /// What a visit finds.
    type Item: Send;
    /// Buffers that one thread reuses between visits.
    type Scratch: Default;

    /// Whether to visit `entry`. Asked before ignore rules, which are slower than most answers.
    fn wants(&self, _entry: &Entry<'_>) -> bool {
        true
    }

    /// Whether to descend into the directory `entry`.
    fn enters(&self, _entry: &Entry<'_>) -> bool {
        true
    }

    /// How far the user asked for `entry` by name. Asked only of hidden and ignored entries.
    fn reach(&self, _entry: &Entry<'_>) -> Reach {
        Reach::None
    }

    /// Whether a visit to `entry` is known to find nothing, without a look at it. Such entries are
    /// only counted, for [`Self::count_settled`].
    fn is_settled(&self, _entry: &Entry<'_>) -> bool {
        false
    }

    /// Hears of so many more entries that needed no visit.
    fn count_settled(&self, _entries: u64) {}

    /// With one, whole directories whose files were all settled in an earlier walk are passed over.
    fn precedent(&self) -> Option<&dyn Precedent> {
        None
    }

    /// Whether visiting `entry` is likely to take so long that it should be a task of its own.
    fn is_slow(&self, _entry: &Entry<'_>) -> bool {
        false
    }

    /// Visits `entry`. A long visit should give up once `is_over` says that its result has no taker.
    fn visit(
        &self,
        entry: &Entry<'_>,
        scratch: &mut Self::Scratch,
        is_over: &dyn Fn() -> bool,
    ) -> Option<Self::Item>;

    /// Whether to go on into the file `entry` as into a directory, now that a visit has `found` this.
    fn unpacks(&self, _entry: &Entry<'_>, _found: Option<&Self::Item>) -> bool {
        false
    }
}

/// How much of a hidden or ignored entry a walk takes in all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Nothing.
    None,
    /// The entry, but not what it holds.
    Entry,
    /// The entry and what it holds.
    Contents,
}

/// Why a walk passed over an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// Its name starts with a dot.
    Hidden,
    /// An ignore file matches it.
    Ignored,
    /// It is a link, where a directory would have been entered.
    Link,
    /// It is a directory that couldn't be read.
    Unreadable,
    /// It is a file whose members couldn't be listed.
    NotUnpacked,
}

/// What a walk reports, in order of path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event<T> {
    /// What a visit found.
    Item(T),
    /// An entry was passed over. A directory counts once.
    Skipped(Skip),
}

/// How a walk ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WalkEnd {
    /// It reported everything.
    Finished,
    /// Its sink asked it to stop.
    Stopped,
    /// It was interrupted, having reported all before this value of [`Walk::from`].
    Interrupted(ResolvedPath),
}

/// A walk below one directory, or over one file.
///
/// Order is bytewise by component. Links are reported but never followed, and few descriptors are
/// held however wide or deep the tree is. Iterate over it, or [run](Self::run) a [`Visitor`] on its threads.
pub struct Walk<'a> {
    start: Arc<Directory>,
    /// Absent if the start is one file.
    ignores: Option<Ignores>,
    path: ResolvedPath,
    respelled: bool,
    /// Take in entries whose names start with a dot. Default: no.
    pub show_hidden: bool,
    /// Take in entries that ignore files match. Default: no.
    pub include_ignored: bool,
    /// Use more than the calling thread. Default: yes.
    pub parallel: bool,
    /// Pass over every path before this one. Default: none.
    pub from: ResolvedPath,
    /// Asked between tasks whether to stop early. Some progress is made whatever it says.
    pub interrupt: &'a (dyn Fn() -> bool + Sync),
}

enum Task {
    Enter {
        parent: Arc<Directory>,
        index: usize,
        ignores: Ignores,
    },
    /// Plans a directory's entries from `index` on, under its own rules.
    Continue {
        directory: Arc<Directory>,
        index: usize,
        ignores: Ignores,
    },
    Visit {
        directory: Arc<Directory>,
        steps: Vec<Step>,
    },
    /// Reports what was skipped in a directory that needs nothing else.
    Report(Vec<Skip>),
}

/// What to do about the entry at `index`.
#[derive(Clone, Copy)]
struct Step {
    index: usize,
    /// Report this in place of a visit.
    skip: Option<Skip>,
}

/// Further tasks, and events.
type Performed<T> = (Vec<(Key, Task)>, Vec<Event<T>>);

impl Sandbox {
    /// Prepares a walk of `path`. With several folders, the empty path covers them all.
    /// Hidden and ignored entries are passed over, unless the [`Walk`] is told otherwise.
    pub fn walk<'a, 'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<Walk<'a>> {
        let (start, ignores, path, respelled) = match self.find_visible(path.into())? {
            Target::Folders => {
                (Directory::of_folders(self)?, Some(Ignores::default()), ResolvedPath::TOP, false)
            }
            Target::OnDisk(resolved) if resolved.is_directory() => {
                let path = resolved.whole_path();
                (
                    Directory::open(&resolved)?,
                    Some(Ignores::above(self, &path)),
                    path,
                    resolved.respelled,
                )
            }
            Target::OnDisk(resolved) => {
                let kind = resolved.metadata.map_or(Kind::File, |metadata| metadata.kind);
                (
                    Directory::around(&resolved, kind),
                    None,
                    resolved.whole_path(),
                    resolved.respelled,
                )
            }
            Target::Inside(member) if member.kind() == Kind::Directory => (
                Directory::of_members(member.clone()),
                Some(Ignores::default()),
                member.path,
                member.respelled,
            ),
            Target::Inside(member) => {
                (Directory::around_member(&member), None, member.path, member.respelled)
            }
        };
        let start = Arc::new(start);
        Ok(Walk {
            start,
            ignores,
            path,
            respelled,
            show_hidden: false,
            include_ignored: false,
            parallel: true,
            from: ResolvedPath::TOP,
            interrupt: &|| false,
        })
    }
}

impl Walk<'_> {
    /// Where the walk really starts, after links.
    pub fn path(&self) -> &ResolvedPath {
        &self.path
    }

    /// Whether a name in the requested path was taken for one that looks the same.
    pub fn was_respelled(&self) -> bool {
        self.respelled
    }

    /// The one entry of a walk that doesn't start at a directory.
    pub fn single_entry(&self) -> Option<Entry<'_>> {
        self.start.entries().next().filter(|_| self.ignores.is_none())
    }

    /// Walks, passing events to `sink` one at a time until it breaks.
    pub fn run<V: Visitor>(
        &self,
        visitor: &V,
        sink: impl FnMut(Event<V::Item>) -> ControlFlow<()> + Send,
    ) -> WalkEnd {
        let started = Instant::now();
        let from = Key::of(&self.from);
        let tasks = match &self.ignores {
            Some(ignores) => Plan::new(self, visitor).of(&self.start, ignores),
            None => {
                let entry = self.start.entry(0);
                if self.from.below(&self.path).is_some_and(|rest| !rest.is_empty()) {
                    vec![Task::enter(&self.start, &entry, Ignores::default())]
                } else {
                    let steps = vec![Step { index: entry.index, skip: None }];
                    vec![(
                        Key::of(&self.path),
                        Task::Visit { directory: self.start.clone(), steps },
                    )]
                }
            }
        };
        let perform = |task, scratch: &mut V::Scratch, is_over: &dyn Fn() -> bool| match task {
            Task::Enter { parent, index, ignores } => {
                let entry = parent.entry(index);
                let skip =
                    if entry.kind() == Kind::File { Skip::NotUnpacked } else { Skip::Unreadable };
                match entry.list() {
                    Ok(directory) => {
                        (Plan::new(self, visitor).of(&Arc::new(directory), &ignores), Vec::new())
                    }
                    // Such a file holds no others.
                    Err(error)
                        if error.kind() == ErrorKind::NotADirectory
                            && skip == Skip::NotUnpacked =>
                    {
                        (Vec::new(), Vec::new())
                    }
                    Err(_) => (Vec::new(), vec![Event::Skipped(skip)]),
                }
            }
            Task::Continue { directory, index, ignores } => {
                (Plan::new(self, visitor).of_rest(&directory, index, &ignores), Vec::new())
            }
            Task::Visit { directory, steps } => {
                take_steps(visitor, &directory, &steps, scratch, is_over)
            }
            Task::Report(skips) => (Vec::new(), skips.into_iter().map(Event::Skipped).collect()),
        };
        Schedule::new(tasks, &from, self.interrupt, sink).run(&perform, self.parallel, started)
    }
}

impl Task {
    fn enter(parent: &Arc<Directory>, entry: &Entry<'_>, ignores: Ignores) -> (Key, Self) {
        (
            Key::inside(entry.path()),
            Self::Enter { parent: parent.clone(), index: entry.index, ignores },
        )
    }
}

/// Takes `steps` up to the first file to unpack, whose members come before the others.
fn take_steps<V: Visitor>(
    visitor: &V,
    directory: &Arc<Directory>,
    steps: &[Step],
    scratch: &mut V::Scratch,
    is_over: &dyn Fn() -> bool,
) -> Performed<V::Item> {
    let mut events = Vec::new();
    for (taken, step) in steps.iter().enumerate().take_while(|_| !is_over()) {
        if let Some(skip) = step.skip {
            events.push(Event::Skipped(skip));
            continue;
        }
        let entry = directory.entry(step.index);
        let found = visitor.visit(&entry, scratch, is_over);
        let unpacks = entry.kind() == Kind::File && visitor.unpacks(&entry, found.as_ref());
        events.extend(found.map(Event::Item));
        if unpacks {
            let mut tasks = vec![Task::enter(directory, &entry, Ignores::default())];
            let rest = &steps[taken + 1..];
            if let Some(next) = rest.first() {
                let key = Key::of(directory.entry(next.index).path());
                tasks.push((
                    key,
                    Task::Visit { directory: directory.clone(), steps: rest.to_vec() },
                ));
            }
            return (tasks, events);
        }
    }
    (Vec::new(), events)
}

impl std::fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Walk")
            .field("path", &self.path)
            .field("from", &self.from)
            .finish_non_exhaustive()
    }
}
