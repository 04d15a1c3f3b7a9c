//! The names in one directory, apart from any rules.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::view::View;
use crate::{Kind, Metadata, links, sys};

/// Stands for a stamp that only a look at the file can tell.
const NO_STAMP: u64 = 0;

/// Each tool may see a directory under other rules.
const MAX_VIEWS: usize = 4;

/// A listing's own size, with that of a view.
const OWN_BYTES: usize = 400;

/// A record, a stamp, a mark, and what views keep of an entry.
const ENTRY_BYTES: usize = size_of::<Record>() + 2 * size_of::<AtomicU64>() + 8;

/// Entries in bytewise order of name.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// Every name, end to end: one allocation rather than one per entry.
    names: String,
    records: Vec<Record>,
    /// An entry could be a link with a protected name.
    pub(super) has_link_candidates: bool,
    /// One for each entry, if the directory is watched. Any change there discards the listing.
    stamps: Option<Box<[AtomicU64]>>,
    marks: OnceLock<Box<[AtomicU64]>>,
    /// The latest last.
    views: Mutex<Vec<Arc<View>>>,
}

#[derive(Clone, Debug)]
struct Record {
    name: Range<u32>,
    kind: Kind,
}

impl Listing {
    pub(crate) fn read(directory: &sys::Dir) -> io::Result<Self> {
        let mut listing = Self::default();
        directory.list(&mut |name, kind| listing.push(name, kind))?;
        if u32::try_from(listing.names.len()).is_err() {
            return Err(io::Error::other("it has over 4 GiB of names"));
        }
        Ok(listing.sorted())
    }

    pub(super) fn of<'a>(entries: impl IntoIterator<Item = (&'a str, Kind)>) -> Self {
        let mut listing = Self::default();
        for (name, kind) in entries {
            listing.push(name, kind);
        }
        listing.sorted()
    }

    /// This listing, for a directory that was being watched when it was read.
    pub(crate) fn watched(self) -> Self {
        Self { stamps: Some(self.zero_for_each()), ..self }
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.stamps.is_some()
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    /// About how much memory it takes to keep.
    pub(crate) fn bytes(&self) -> usize {
        OWN_BYTES + self.names.len() + self.records.len() * ENTRY_BYTES
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> (&str, Kind) {
        let record = &self.records[index];
        (record.name_in(&self.names), record.kind)
    }

    /// Where `name` is, or else where it would be.
    pub(crate) fn find(&self, name: &str) -> Result<usize, usize> {
        self.records.binary_search_by(|record| record.name_in(&self.names).cmp(name))
    }

    #[inline]
    pub(super) fn stamp(&self, index: usize) -> Option<u64> {
        let stamp = self.stamps.as_ref()?[index].load(Relaxed);
        (stamp != NO_STAMP).then_some(stamp)
    }

    #[inline]
    pub(super) fn mark(&self, index: usize) -> &AtomicU64 {
        &self.marks.get_or_init(|| self.zero_for_each())[index]
    }

    pub(super) fn keep_stamp(&self, index: usize, metadata: &Metadata) {
        // A write under one of a file's other names raises no event here.
        if let (Some(stamps), Kind::File, 1) = (&self.stamps, metadata.kind, metadata.links) {
            _ = stamps[index].compare_exchange(NO_STAMP, metadata.stamp(), Relaxed, Relaxed);
        }
    }

    /// The view that was last kept for the policy with this id.
    pub(super) fn view(&self, policy: u64) -> Option<Arc<View>> {
        self.views.lock().iter().find(|view| view.policy == policy).cloned()
    }

    pub(super) fn keep_view(&self, view: Arc<View>) {
        let mut views = self.views.lock();
        views.retain(|other| other.policy != view.policy);
        if views.len() == MAX_VIEWS {
            views.remove(0);
        }
        views.push(view);
    }

    fn zero_for_each(&self) -> Box<[AtomicU64]> {
        self.records.iter().map(|_| AtomicU64::new(0)).collect()
    }

    fn push(&mut self, name: &str, kind: Kind) {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        self.records.push(Record { name: start..self.names.len() as u32, kind });
        self.has_link_candidates |= links::is_candidate(name, kind);
    }

    fn sorted(mut self) -> Self {
        let names = &self.names;
        self.records.sort_unstable_by_key(|record| record.name_in(names));
        self.names.shrink_to_fit();
        self.records.shrink_to_fit();
        self
    }
}

impl Record {
    #[inline]
    fn name_in<'a>(&self, names: &'a str) -> &'a str {
        &names[self.name.start as usize..self.name.end as usize]
    }
}
