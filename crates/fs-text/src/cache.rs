//! Extracted text, kept until its file changes or room is needed.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{Document, Error, ErrorKind, Store, StoreKey};

/// What an entry costs beyond its text.
const ENTRY_BYTES: usize = 1024;

/// A text that has gone unused for this long is the first to make way.
const IDLE_TIME: Duration = Duration::from_secs(10 * 60);

/// Says which file some bytes are, and which version of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The same for as long as it is the same file.
    pub file: u128,
    /// Differs after every change.
    pub version: u64,
}

/// A failure is kept too, so that a broken document costs its time limit only once.
pub(crate) type Parsed = Result<Arc<Document>, Error>;

pub(crate) struct Cache {
    capacity: usize,
    state: Mutex<State>,
    pub(crate) store: Option<Box<dyn Store>>,
}

/// One file's place in memory and in the store.
pub(crate) struct Slot<'a> {
    cache: &'a Cache,
    identity: Identity,
    /// Working it out may take a reading of the file.
    key: LazyCell<Option<StoreKey>, &'a dyn Fn() -> Option<StoreKey>>,
}

#[derive(Default)]
struct State {
    entries: HashMap<u128, Entry>,
    bytes: usize,
}

struct Entry {
    version: u64,
    outcome: Parsed,
    last_used: Instant,
}

impl Cache {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::default(), store: None }
    }

    pub(crate) fn slot<'a>(
        &'a self,
        identity: Identity,
        key: &'a dyn Fn() -> Option<StoreKey>,
    ) -> Slot<'a> {
        Slot { cache: self, identity, key: LazyCell::new(key) }
    }

    fn get(&self, identity: Identity) -> Option<Parsed> {
        let state = &mut *self.state.lock();
        let entry = state.entries.get_mut(&identity.file)?;
        if entry.version != identity.version {
            state.remove(identity.file);
            return None;
        }
        entry.last_used = Instant::now();
        Some(entry.outcome.clone())
    }

    fn put(&self, identity: Identity, outcome: Parsed) {
        let state = &mut *self.state.lock();
        let bytes = cost(&outcome);
        state.remove(identity.file);
        if bytes > self.capacity {
            return;
        }
        if state.bytes + bytes > self.capacity {
            // An eighth at a time, so that a full cache isn't sorted for every entry.
            state.shrink_to((self.capacity / 8 * 7).saturating_sub(bytes));
        }
        state.bytes += bytes;
        state.entries.insert(
            identity.file,
            Entry { version: identity.version, outcome, last_used: Instant::now() },
        );
    }
}

impl Slot<'_> {
    pub(crate) fn get(&self) -> Option<Parsed> {
        if let Some(known) = self.cache.get(self.identity) {
            return Some(known);
        }
        let stored = Ok(Arc::new(self.cache.store.as_ref()?.load(self.key.as_ref()?)?));
        self.cache.put(self.identity, stored.clone());
        Some(stored)
    }

    /// Keeps `outcome`, unless it is a failure that may pass. Only a whole document goes to the store.
    pub(crate) fn put(&self, outcome: &Parsed) {
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::Io) => return,
            _ => self.cache.put(self.identity, outcome.clone()),
        }
        if let (Ok(document), Some(store)) = (outcome, &self.cache.store)
            && document.rest(usize::MAX).is_none()
            && let Some(key) = &*self.key
        {
            store.save(key, document);
        }
    }
}

impl State {
    /// After the idle texts, those that were used last go. A search of more than fits will come to the
    /// others sooner, so dropping the oldest would drop each just before it is needed.
    fn shrink_to(&mut self, bytes: usize) {
        let now = Instant::now();
        let mut files = Vec::from_iter(self.entries.iter().map(|(file, entry)| {
            let unused = now.duration_since(entry.last_used);
            (unused < IDLE_TIME, unused, *file)
        }));
        files.sort_unstable();
        for (.., file) in files {
            if self.bytes <= bytes {
                break;
            }
            self.remove(file);
        }
    }

    fn remove(&mut self, file: u128) {
        self.bytes -= self.entries.remove(&file).map_or(0, |entry| cost(&entry.outcome));
    }
}

fn cost(outcome: &Parsed) -> usize {
    ENTRY_BYTES + outcome.as_ref().map_or(0, |document| document.text().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_of_twice_what_fits_still_finds_most_of_that() {
        let cache = Cache::new(100 * ENTRY_BYTES);
        let scan = || {
            let is_known = |file: &u128| {
                let identity = Identity { file: *file, version: 0 };
                let is_known = cache.get(identity).is_some();
                cache.put(identity, Ok(Arc::default()));
                is_known
            };
            (0..200).filter(is_known).count()
        };
        assert_eq!(scan(), 0);
        assert!((0..3).all(|_| scan() >= 70));
    }
}
