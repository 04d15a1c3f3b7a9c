//! A number of bytes that all clients share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;

/// Only holders of this little may use the budget's last quarter. So clients that hoard large
/// messages can't starve ordinary calls.
const SMALL_BYTES: usize = 64 << 10;

pub(crate) struct Budget {
    total: usize,
    used: AtomicUsize,
}

/// A share of a budget, returned when dropped.
pub(crate) struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub(crate) fn new(total: usize) -> Arc<Self> {
        Arc::new(Self { total, used: AtomicUsize::new(0) })
    }

    pub(crate) fn lease(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        let mut lease = Lease { budget: self.clone(), bytes: 0 };
        lease.grow(bytes).then_some(lease)
    }

    /// `data`, counted against the budget until the last of it has been sent. It is given back if
    /// there is no room.
    pub(crate) fn hold(self: &Arc<Self>, mut data: Vec<u8>) -> Result<Bytes, Vec<u8>> {
        struct Held(Vec<u8>, #[expect(dead_code, reason = "kept for its drop")] Lease);
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        data.shrink_to(SMALL_BYTES);
        let Some(lease) = self.lease(data.capacity()) else { return Err(data) };
        Ok(Bytes::from_owner(Held(data, lease)))
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.used.load(Relaxed) + SMALL_BYTES.min(self.total / 8) > self.total
    }
}

impl Lease {
    /// Whether there was room for `more`.
    pub(crate) fn grow(&mut self, more: usize) -> bool {
        let total = self.budget.total;
        let ceiling = if self.bytes + more <= SMALL_BYTES { total } else { total - total / 4 };
        let granted = self
            .budget
            .used
            .try_update(Relaxed, Relaxed, |used| Some(used + more).filter(|used| *used <= ceiling));
        self.bytes += granted.map_or(0, |_| more);
        granted.is_ok()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}
