//! The threads that run calls: started when needed, bounded, and gone when idle.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_dispatch::Job;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::budget::Lease;

const IDLE_LIFETIME: Duration = Duration::from_secs(30);

pub(crate) struct Pool {
    max_threads: usize,
    state: Mutex<State>,
    work_arrived: Condvar,
    drained: Condvar,
}

#[derive(Default)]
struct State {
    /// Each job's lease is what bounds the queue.
    queue: VecDeque<(Job, Lease)>,
    threads: usize,
    running: usize,
    /// A thread is on its way to the queue. It calls the next if there is more, so a burst of quick
    /// jobs wakes one thread and not one each.
    summoned: bool,
}

impl Pool {
    pub(crate) fn new(max_threads: usize) -> Arc<Self> {
        Arc::new(Self {
            max_threads: max_threads.max(1),
            state: Mutex::default(),
            work_arrived: Condvar::new(),
            drained: Condvar::new(),
        })
    }

    /// Runs `job`: here if it is immediate, else on a thread of the pool.
    pub(crate) fn submit(self: &Arc<Self>, job: Job, lease: Lease) {
        if job.is_immediate() {
            return job.run();
        }
        let mut state = self.state.lock();
        state.queue.push_back((job, lease));
        self.summon(&mut state);
    }

    /// Waits until no job is queued or running, or until `deadline`.
    pub(crate) fn drain(&self, deadline: Instant) {
        self.drained.wait_while_until(
            &mut self.state.lock(),
            |state| state.running + state.queue.len() > 0,
            deadline,
        );
    }

    fn summon(self: &Arc<Self>, state: &mut State) {
        if state.summoned || state.queue.is_empty() {
            return;
        }
        state.summoned = self.work_arrived.notify_one();
        if !state.summoned && state.threads < self.max_threads {
            let pool = self.clone();
            state.summoned =
                std::thread::Builder::new().name("call".into()).spawn(move || pool.work()).is_ok();
            state.threads += usize::from(state.summoned);
        }
    }

    fn work(self: Arc<Self>) {
        let mut state = self.state.lock();
        loop {
            state.summoned = false;
            while let Some((job, lease)) = state.queue.pop_front() {
                state.running += 1;
                self.summon(&mut state);
                MutexGuard::unlocked(&mut state, || {
                    job.run();
                    drop(lease);
                });
                state.running -= 1;
            }
            self.drained.notify_all();
            if self.work_arrived.wait_for(&mut state, IDLE_LIFETIME).timed_out()
                && state.queue.is_empty()
            {
                state.threads -= 1;
                return;
            }
        }
    }
}
