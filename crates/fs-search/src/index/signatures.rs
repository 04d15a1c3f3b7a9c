//! A Bloom filter of each block of text, stored so that 64 are tested at once.
//!
//! Filters of one size share a slab, in which word `n` holds bit `n` of all 64. Testing a sequence
//! against a hundred thousand blocks then reads a couple of thousand words.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fs_sandbox::Precedent;

use super::grams::{Grams, folded, for_each_hash};

/// A filter is halved for as long as no more than this share of its bits would be set.
const MAX_DENSITY: (u32, u32) = (3, 10);

const MIN_BITS: usize = 1 << 8;
const MAX_BITS: usize = 1 << 18;

/// What a file's entry in the map takes, with the map's slack and a search's copy of it.
const FILE_BYTES: usize = 64;

/// Files are known by their [`fs_sandbox::Metadata::stamp`], which is a hash already.
#[derive(Default)]
pub(super) struct AsIs(u64);

impl Hasher for AsIs {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| hash << 8 | u64::from(*byte));
    }

    fn write_u64(&mut self, stamp: u64) {
        self.0 = stamp;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(super) type Stamps = HashSet<u64, BuildHasherDefault<AsIs>>;
type Files = HashMap<u64, Known, BuildHasherDefault<AsIs>>;

/// What was found when a file was read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    /// All its text has filters.
    Text,
    Binary,
    /// It must be opened every time: it is a document, or its times can't be trusted.
    Opaque,
}

/// What a search may assume about a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    NoMatch,
    Binary,
    MayMatch,
    /// It is new, changed or was never indexed.
    Unknown,
}

/// The index's verdicts for one pattern, as they stood when its search began.
pub(crate) struct Verdicts {
    files: Arc<Files>,
    candidates: Stamps,
    version: Version,
}

impl Verdicts {
    /// The verdict on the file with this stamp, if the index `applies` to it. The file's `mark` spares later
    /// searches a look in the table of all files, which is too large for the processor's cache.
    #[inline]
    pub(crate) fn on(
        &self,
        stamp: u64,
        mark: &AtomicU64,
        applies: impl FnOnce() -> bool,
    ) -> Verdict {
        let has_filters = stamp ^ self.version.0;
        if mark.load(Relaxed) != has_filters {
            match self.files.get(&stamp).filter(|_| applies()) {
                Some(Known::Text) => mark.store(has_filters, Relaxed),
                Some(Known::Opaque) => return Verdict::MayMatch,
                Some(Known::Binary) => return Verdict::Binary,
                None => return Verdict::Unknown,
            }
        }
        if self.candidates.contains(&stamp) { Verdict::MayMatch } else { Verdict::NoMatch }
    }
}

impl Precedent for Verdicts {
    fn version(&self) -> u64 {
        self.version.0
    }

    fn settles_all(&self, stamps: &[u64]) -> bool {
        !stamps.iter().any(|stamp| self.candidates.contains(stamp))
    }
}

/// One block's filter. Its length is a power of two, so a hash's low bits pick its bit.
pub(super) struct Filter(Vec<u64>);

impl Filter {
    /// `text` must be whole lines, since a match never spans two.
    pub(super) fn of(text: &[u8]) -> Self {
        let mut words =
            vec![0_u64; (text.len() * 4).next_power_of_two().clamp(MIN_BITS, MAX_BITS) / 64];
        let mask = words.len() - 1;
        for_each_hash(&folded(text), |hash| words[(hash as usize >> 6) & mask] |= 1 << (hash & 63));
        while words.len() > MIN_BITS / 64 {
            let (low, high) = words.split_at(words.len() / 2);
            let halved: Vec<_> = low.iter().zip(high).map(|(low, high)| low | high).collect();
            if halved.iter().map(|word| word.count_ones()).sum::<u32>() * MAX_DENSITY.1
                > halved.len() as u32 * 64 * MAX_DENSITY.0
            {
                break;
            }
            words = halved;
        }
        Self(words)
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len() * 8
    }
}

struct Slab {
    words: Box<[u64]>,
    /// Which of the 64 places hold a filter, and whose each is.
    used: u64,
    owners: [u64; 64],
}

/// Stands for one index while it knows the same files.
#[derive(Clone, Copy)]
struct Version(u64);

impl Default for Version {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

#[derive(Default)]
pub(super) struct Signatures {
    version: Version,
    files: Arc<Files>,
    /// By the logarithm of their filters' size, and those with room last.
    slabs: [Vec<Slab>; MAX_BITS.ilog2() as usize + 1],
    slab_bytes: usize,
}

impl Signatures {
    pub(super) fn verdicts(&self, grams: &Grams) -> Option<Verdicts> {
        if self.files.is_empty() || !grams.is_selective() {
            return None;
        }
        let slabs = || self.slabs.iter().flatten();
        let (mut passing, words): (Vec<_>, Vec<_>) =
            slabs().map(|slab| (slab.used, &*slab.words)).unzip();
        grams.narrow(&mut passing, &words);
        let mut candidates = Stamps::default();
        for (slab, passing) in slabs().zip(passing) {
            candidates.extend(places(passing).map(|place| slab.owners[place]));
        }
        Some(Verdicts { files: self.files.clone(), candidates, version: self.version })
    }

    pub(super) fn knows(&self, stamp: u64) -> bool {
        self.files.contains_key(&stamp)
    }

    pub(super) fn bytes(&self) -> usize {
        self.slab_bytes + self.files.len() * FILE_BYTES
    }

    pub(super) fn insert(&mut self, stamp: u64, known: Known, filters: &[Filter]) {
        for Filter(filter) in filters {
            let slabs = &mut self.slabs[(filter.len() * 64).ilog2() as usize];
            if slabs.last().is_none_or(|slab| slab.used == u64::MAX) {
                slabs.push(Slab {
                    words: vec![0; filter.len() * 64].into(),
                    used: 0,
                    owners: [0; 64],
                });
                self.slab_bytes += filter.len() * 64 * 8 + size_of::<Slab>();
            }
            let last = slabs.len() - 1;
            let slab = &mut slabs[last];
            let place = slab.used.trailing_ones();
            (slab.used, slab.owners[place as usize]) = (slab.used | 1 << place, stamp);
            for (words, bits) in slab.words.as_chunks_mut::<64>().0.iter_mut().zip(filter) {
                places(*bits).for_each(|bit| words[bit] |= 1 << place);
            }
            if slab.used == u64::MAX {
                // Full ones go below those that still have room.
                let first_with_room = slabs[..last].partition_point(|slab| slab.used == u64::MAX);
                slabs.swap(first_with_room, last);
            }
        }
        Arc::make_mut(&mut self.files).insert(stamp, known);
        self.version = Version::default();
    }

    /// Forgets every file but those in `live`.
    pub(super) fn retain(&mut self, live: &Stamps) {
        self.version = Version::default();
        Arc::make_mut(&mut self.files).retain(|stamp, _| live.contains(stamp));
        for slabs in &mut self.slabs {
            for slab in slabs.iter_mut() {
                let dead = places(slab.used)
                    .filter(|place| !live.contains(&slab.owners[*place]))
                    .fold(0, |dead, place| dead | 1 << place);
                if dead != 0 {
                    slab.used &= !dead;
                    slab.words.iter_mut().for_each(|word| *word &= !dead);
                }
            }
            slabs.retain(|slab| slab.used != 0);
            slabs.sort_by_key(|slab| slab.used != u64::MAX);
        }
        self.slab_bytes =
            self.slabs.iter().flatten().map(|slab| slab.words.len() * 8 + size_of::<Slab>()).sum();
    }
}

/// The positions of the bits that are set.
fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
