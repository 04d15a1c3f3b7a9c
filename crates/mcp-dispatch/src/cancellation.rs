//! Telling a running call, and any future in it, that its client has given up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use crate::sync::Mutex;

#[derive(Default)]
pub(crate) struct Cancellation {
    is_cancelled: AtomicBool,
    wakers: Mutex<Vec<Waker>>,
}

impl Cancellation {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        let wakers = std::mem::take(&mut *self.wakers.lock());
        wakers.into_iter().for_each(Waker::wake);
    }

    /// Ready once the call is cancelled.
    pub(crate) fn poll(&self, task: &Context<'_>) -> Poll<()> {
        let mut wakers = self.wakers.lock();
        if self.is_cancelled() {
            return Poll::Ready(());
        }
        if !wakers.iter().any(|waker| waker.will_wake(task.waker())) {
            wakers.push(task.waker().clone());
        }
        Poll::Pending
    }
}
