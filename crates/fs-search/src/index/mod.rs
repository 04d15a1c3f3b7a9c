//! An index in memory that lets a search pass over files that can't match.
//!
//! It only ever rules files out. Whatever remains is opened through the sandbox and scanned as
//! usual, and a file is ruled out only under the exact identity, size and times that it had when it
//! was read. So a missing, partial or outdated index makes a search slower, never wrong.

mod build;
mod grams;
mod signatures;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fs_sandbox::{Metadata, ResolvedPath, Sandbox};
use parking_lot::{Condvar, Mutex};

pub(crate) use self::grams::Grams;
use self::signatures::Signatures;
pub(crate) use self::signatures::{Verdict, Verdicts};

/// When an [`Index`] is built, and how large it may grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexOptions {
    /// Files that don't fit in this are scanned every time. Default: 160 MiB.
    pub memory_bytes: usize,
    /// Nothing is indexed until a search has taken this long. Default: 50 ms.
    pub slow_search: Duration,
    /// A file is indexed only once it has been left alone for this long. Default: [`Metadata::SETTLING_TIME`].
    pub settling_time: Duration,
    /// The index is dropped after this long without a search. Default: 30 minutes.
    pub idle_time: Duration,
}

impl Default for IndexOptions {
    fn default() -> Self {
        Self {
            memory_bytes: 160 << 20,
            slow_search: Duration::from_millis(50),
            settling_time: Metadata::SETTLING_TIME,
            idle_time: Duration::from_secs(30 * 60),
        }
    }
}

/// An index of one sandbox. It costs nothing until a search proves slow, is then built on a thread
/// of its own, and writes nothing to disk.
pub struct Index(Arc<Shared>);

struct Shared {
    sandbox: Sandbox,
    options: IndexOptions,
    signatures: Mutex<Signatures>,
    requests: Mutex<build::Requests>,
    requested: Condvar,
    /// Held during a pass over the files.
    building: Mutex<()>,
    /// Searches that are running, which the builder makes way for.
    searches: AtomicUsize,
}

/// A search's use of the index.
pub(crate) struct Consultation<'a> {
    shared: &'a Arc<Shared>,
    started: Instant,
}

impl Index {
    /// An empty index of `sandbox`, for searches of any that has the same folders.
    pub fn new(sandbox: Sandbox, options: IndexOptions) -> Self {
        Self(Arc::new(Shared {
            sandbox,
            options,
            signatures: Mutex::default(),
            requests: Mutex::default(),
            requested: Condvar::new(),
            building: Mutex::default(),
            searches: AtomicUsize::new(0),
        }))
    }

    /// Indexes everything now, on this thread, without waiting for a slow search.
    pub fn build(&self) {
        build::pass(&self.0, &[ResolvedPath::TOP]);
    }

    pub(crate) fn consult(&self) -> Consultation<'_> {
        self.0.searches.fetch_add(1, Relaxed);
        Consultation { shared: &self.0, started: Instant::now() }
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        self.0.requests.lock().is_dropped = true;
        self.0.requested.notify_all();
    }
}

impl Consultation<'_> {
    /// What the index can say about files, for text that has `grams`.
    pub(crate) fn verdicts(&self, grams: &Grams) -> Option<Verdicts> {
        self.shared.signatures.lock().verdicts(grams)
    }

    /// Ends a search of `path`. One that was slow for want of the index has it brought up to date.
    pub(crate) fn finish(self, path: &ResolvedPath, lacked_signatures: bool) {
        let is_due = lacked_signatures && self.started.elapsed() >= self.shared.options.slow_search;
        build::request(self.shared, is_due.then_some(path));
    }
}

impl Drop for Consultation<'_> {
    fn drop(&mut self) {
        self.shared.searches.fetch_sub(1, Relaxed);
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").field("options", &self.0.options).finish_non_exhaustive()
    }
}
