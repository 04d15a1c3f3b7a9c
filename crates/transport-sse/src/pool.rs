//! The threads that run calls: started when needed, bounded, and gone when idle.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use mcp_dispatch::Job;
use mcp_dispatch::sync::Mutex;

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
    asleep: usize,
    /// Someone waits for the jobs to finish. Signalling costs a system call even if nobody does.
    is_draining: bool,
    /// A thread is on its way to the queue. It calls the next if there is more, so a burst of quick
    /// jobs wakes one thread and not one each.
    summoned: bool,
}

/// Calls a thread to the queue when dropped, even if that is because the client has gone.
struct Summons<'a>(&'a Arc<Pool>);

impl Drop for Summons<'_> {
    fn drop(&mut self) {
        self.0.summon(self.0.state.lock());
    }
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
    pub(crate) async fn submit(self: &Arc<Self>, job: Job, lease: Lease) {
        if job.is_immediate() {
            return job.run();
        }
        self.state.lock().queue.push_back((job, lease));
        // Waking a thread takes longer than a quick call, so requests that came together share that.
        let _summons = Summons(self);
        let_other_tasks_run().await;
    }

    /// Waits until no job is queued or running, or until `deadline`.
    pub(crate) fn drain(&self, deadline: Instant) {
        let mut state = self.state.lock();
        state.is_draining = true;
        let left = deadline.saturating_duration_since(Instant::now());
        let has_work = |state: &mut State| state.running + state.queue.len() > 0;
        drop(self.drained.wait_timeout_while(state, left, has_work));
    }

    fn summon(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        if state.summoned || state.queue.is_empty() {
            return;
        }
        if state.asleep > 0 {
            state.summoned = true;
            // Or the thread would wake only to wait for the lock.
            drop(state);
            self.work_arrived.notify_one();
        } else if state.threads < self.max_threads {
            let pool = self.clone();
            state.summoned =
                std::thread::Builder::new().name("call".into()).spawn(move || pool.work()).is_ok();
            state.threads += usize::from(state.summoned);
        }
    }

    fn work(self: Arc<Self>) {
        let mut state = self.state.lock();
        state.summoned = false;
        loop {
            while let Some((job, lease)) = state.queue.pop_front() {
                state.running += 1;
                self.summon(state);
                job.run();
                drop(lease);
                state = self.state.lock();
                state.running -= 1;
            }
            if state.is_draining {
                self.drained.notify_all();
            }
            state.asleep += 1;
            let waited = self.work_arrived.wait_timeout(state, IDLE_LIFETIME);
            let (woken, wait) = waited.unwrap_or_else(PoisonError::into_inner);
            state = woken;
            state.asleep -= 1;
            // Even after a timeout, as the signal may have come just too late.
            state.summoned = false;
            if wait.timed_out() && state.queue.is_empty() {
                state.threads -= 1;
                return;
            }
        }
    }
}

/// Goes to the back of the executor's queue once, whichever executor that is.
async fn let_other_tasks_run() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        if has_yielded {
            return Poll::Ready(());
        }
        has_yielded = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
