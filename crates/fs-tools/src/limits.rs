//! Bounds on one call.

use std::time::Duration;

/// Bounds on what one call returns and how long it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most text in a reply. Default: 32,000 bytes.
    pub reply_bytes: usize,
    /// The most that a call's `max_bytes` can raise that to. Default: 1 MiB.
    pub max_reply_bytes: usize,
    /// The largest resource, which has no pages. Default: 1 MiB.
    pub resource_bytes: usize,
    /// After this, a search or listing returns what it has and a cursor. Default: 10 s.
    pub search_time: Duration,
    /// A file is not searched past a longer line. Default: 64 MiB.
    pub line_bytes: usize,
}

impl Limits {
    /// The least budget that leaves room for a body beside a note.
    pub const MIN_REPLY_BYTES: usize = 200;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reply_bytes: 32_000,
            max_reply_bytes: 1 << 20,
            resource_bytes: 1 << 20,
            search_time: Duration::from_secs(10),
            line_bytes: 64 << 20,
        }
    }
}
