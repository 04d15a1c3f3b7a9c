//! What the ignore rules have said of one listing's entries, so that each is matched once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{GIT, Ignores};
use crate::Directory;

const NOT_ASKED: u8 = 0;
const TAKEN_IN: u8 = 1;
const IGNORED: u8 = 2;

#[derive(Debug)]
pub(crate) struct Verdicts {
    /// The rules that the directories above laid on it.
    pub(super) above: Ignores,
    /// Those, and its own.
    pub(super) rules: Ignores,
    /// The entries that its own come from.
    sources: Vec<usize>,
    by_entry: Box<[AtomicU8]>,
}

impl Verdicts {
    /// Puts a blank set in place of those that the directory's view had.
    pub(super) fn keep(
        directory: &Directory,
        above: Ignores,
        rules: Ignores,
        sources: Vec<usize>,
    ) -> Arc<Self> {
        let by_entry = (0..directory.listing.len()).map(|_| AtomicU8::new(NOT_ASKED)).collect();
        let verdicts = Arc::new(Self { above, rules, sources, by_entry });
        *directory.view.ignored.lock() = Some(verdicts.clone());
        verdicts
    }

    /// Whether the directory has no ignore file that could have changed unseen. Git keeps one elsewhere.
    pub(crate) fn has_watched_sources(&self, directory: &Directory) -> bool {
        let mut sources = self.sources.iter().map(|index| directory.entry(*index));
        sources.all(|source| source.name() != GIT && source.known_stamp().is_some())
    }

    #[inline]
    pub(super) fn on(&self, index: usize, judge: impl FnOnce() -> bool) -> bool {
        let verdict = self.by_entry[index].load(Relaxed);
        if verdict != NOT_ASKED {
            return verdict == IGNORED;
        }
        let is_ignored = judge();
        self.by_entry[index].store(if is_ignored { IGNORED } else { TAKEN_IN }, Relaxed);
        is_ignored
    }
}
