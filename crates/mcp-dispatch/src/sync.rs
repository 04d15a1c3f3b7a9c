//! The lock that the dispatcher and its transports use.

use std::sync::{MutexGuard, PoisonError};

/// The standard mutex without poisoning. A panic in a handler is one error reply, and must not
/// make every later call fail.
#[derive(Debug, Default)]
pub struct Mutex<T>(std::sync::Mutex<T>);

impl<T> Mutex<T> {
    /// An unlocked mutex that holds `value`.
    pub const fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The value, which needs no lock when nothing else can reach it.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_under_the_lock_leaves_it_usable() {
        let count = Mutex::new(0);
        let panicked = std::panic::catch_unwind(|| {
            let mut count = count.lock();
            *count += 1;
            panic!("a handler's fault");
        });
        assert!(panicked.is_err());
        assert_eq!(*count.lock(), 1);
    }
}
