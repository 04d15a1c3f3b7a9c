//! Running some of a session's calls one at a time, in the order that they arrived.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::sync::Mutex;

/// Work that is done in the order it joined, whichever threads come to do it.
pub(crate) struct Lane<T> {
    waiting: Mutex<Waiting<T>>,
    /// Held while work is being done.
    running: Mutex<()>,
}

struct Waiting<T> {
    joined: u64,
    queue: VecDeque<(u64, T)>,
}

/// One place in a lane. Dropping it abandons its work.
pub(crate) struct Turn<T> {
    lane: Arc<Lane<T>>,
    number: u64,
}

impl<T> Lane<T> {
    pub(crate) fn new() -> Arc<Self> {
        let waiting = Waiting { joined: 0, queue: VecDeque::new() };
        Arc::new(Self { waiting: Mutex::new(waiting), running: Mutex::new(()) })
    }

    pub(crate) fn join(self: &Arc<Self>, work: T) -> Turn<T> {
        let mut waiting = self.waiting.lock();
        waiting.joined += 1;
        let number = waiting.joined;
        waiting.queue.push_back((number, work));
        Turn { lane: self.clone(), number }
    }

    fn next_up_to(&self, number: u64) -> Option<T> {
        let mut waiting = self.waiting.lock();
        waiting.queue.front().filter(|(first, _)| *first <= number)?;
        waiting.queue.pop_front().map(|(_, work)| work)
    }
}

impl<T> Turn<T> {
    /// Does this turn's work, after any earlier work that is still waiting. So no thread ever waits
    /// for a turn that no other thread has begun.
    pub(crate) fn take(self, run: impl Fn(T)) {
        let _running = self.lane.running.lock();
        while let Some(work) = self.lane.next_up_to(self.number) {
            run(work);
        }
    }
}

impl<T> Drop for Turn<T> {
    fn drop(&mut self) {
        let mut waiting = self.lane.waiting.lock();
        let index = waiting.queue.binary_search_by_key(&self.number, |(number, _)| *number);
        let abandoned = index.ok().and_then(|index| waiting.queue.remove(index));
        // Dropping a call can run a transport's code, so not under the lock.
        drop(waiting);
        drop(abandoned);
    }
}
