//! Building the index and keeping it up to date, in the background.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use fs_sandbox::{Entry, Event, File, ResolvedPath, Visitor, WalkEnd};
use fs_text::{Buffer, Bytes, Text};
use parking_lot::{Mutex, MutexGuard};

use super::Shared;
use super::signatures::{Filter, Known, Signatures, Stamps};

/// While searches run, the builder works only for the first of these in each sum of the two.
const YIELDING: (Duration, Duration) = (Duration::from_millis(5), Duration::from_millis(20));

/// A file with a longer line is scanned every time.
const MAX_LINE_BYTES: usize = 4 << 20;

/// Beyond this many places, the oldest is dropped from the index.
const MAX_PLACES: usize = 32;

/// What searches have asked of the builder's thread.
#[derive(Default)]
pub(super) struct Requests {
    /// Where searches have proved slow.
    places: Vec<ResolvedPath>,
    is_due: bool,
    has_thread: bool,
    last_search: Option<Instant>,
    pub(super) is_dropped: bool,
}

/// Notes a search. If it was slow at some `place`, has a pass made, which takes that in from now on.
pub(super) fn request(shared: &Arc<Shared>, place: Option<&ResolvedPath>) {
    let holds = |outer: &ResolvedPath, inner: &ResolvedPath| inner.below(outer).is_some();
    let mut requests = shared.requests.lock();
    requests.last_search = Some(Instant::now());
    if let Some(place) =
        place.filter(|place| !requests.places.iter().any(|known| holds(known, place)))
    {
        requests.places.retain(|known| !holds(place, known));
        requests.places.insert(0, place.clone());
        requests.places.truncate(MAX_PLACES);
    }
    requests.is_due |= place.is_some();
    if requests.is_due && !requests.has_thread {
        let shared = shared.clone();
        requests.has_thread = std::thread::Builder::new()
            .name("index".into())
            .spawn(move || maintain(&shared))
            .is_ok();
    } else if requests.is_due {
        shared.requested.notify_all();
    }
}

/// Makes passes as they are requested, until the index is dropped or has gone unused.
fn maintain(shared: &Shared) {
    let mut requests = shared.requests.lock();
    let mut rested = Instant::now();
    loop {
        let expiry = requests.last_search.unwrap_or(rested) + shared.options.idle_time;
        if requests.is_dropped || Instant::now() >= expiry {
            break;
        }
        if !requests.is_due || Instant::now() < rested {
            let wake = if requests.is_due { rested.min(expiry) } else { expiry };
            shared.requested.wait_until(&mut requests, wake);
            continue;
        }
        let places = requests.places.clone();
        let started = Instant::now();
        MutexGuard::unlocked(&mut requests, || pass(shared, &places));
        // Searches during the pass asked only for what it has now done, unless they named a new place.
        requests.is_due = requests.places != places;
        // A tree that never stops changing must not keep a core busy.
        rested = Instant::now() + (started.elapsed() * 3).min(Duration::from_secs(5));
    }
    *requests = Requests::default();
    drop(requests);
    *shared.signatures.lock() = Signatures::default();
}

/// Indexes the files in `places` that aren't yet, and forgets those that are gone.
pub(super) fn pass(shared: &Shared, places: &[ResolvedPath]) {
    let _alone = shared.building.lock();
    let pace = Pace { shared, working_since: Mutex::new(Instant::now()) };
    let mut live = Stamps::default();
    let is_whole = places.iter().all(|place| {
        // A place that has gone simply has no files.
        walk(&pace, place, &Indexer { shared }, |event| {
            if let Event::Item(stamp) = event {
                live.insert(stamp);
            }
            ControlFlow::Continue(())
        })
        .is_none_or(|end| end == WalkEnd::Finished)
    });
    if is_whole {
        shared.signatures.lock().retain(&live);
    }
}

struct Pace<'a> {
    shared: &'a Shared,
    working_since: Mutex<Instant>,
}

fn walk<V: Visitor>(
    pace: &Pace<'_>,
    path: &ResolvedPath,
    visitor: &V,
    sink: impl FnMut(Event<V::Item>) -> ControlFlow<()> + Send,
) -> Option<WalkEnd> {
    let make_way = || {
        let mut since = pace.working_since.lock();
        if pace.shared.searches.load(Relaxed) > 0 && since.elapsed() > YIELDING.0 {
            std::thread::sleep(YIELDING.1);
            *since = Instant::now();
        }
        pace.shared.requests.lock().is_dropped
    };
    let mut walk = pace.shared.sandbox.walk(path).ok()?;
    walk.parallel = false;
    walk.interrupt = &make_way;
    Some(walk.run(visitor, sink))
}

/// Gives each file's stamp, having indexed the file if it can be and hasn't been.
struct Indexer<'a> {
    shared: &'a Shared,
}

impl Visitor for Indexer<'_> {
    type Item = u64;
    type Scratch = Buffer;

    fn wants(&self, entry: &Entry<'_>) -> bool {
        entry.may_read() && !entry.is_placeholder()
    }

    fn visit(&self, entry: &Entry<'_>, buffer: &mut Buffer, _: &dyn Fn() -> bool) -> Option<u64> {
        let Shared { signatures, options, .. } = self.shared;
        let stamp = entry.stamp().ok()?;
        let room = {
            let signatures = signatures.lock();
            if signatures.knows(stamp) {
                return Some(stamp);
            }
            options.memory_bytes.checked_sub(signatures.bytes())?
        };
        let file = entry.open().ok()?;
        // Any write after this moment gives other times, whether or not we read what it wrote.
        let stamp = file.metadata().version(SystemTime::now() - options.settling_time)?;
        let (known, filters) = if file.has_reliable_times() {
            read(file, buffer, room)?
        } else {
            (Known::Opaque, Vec::new())
        };
        signatures.lock().insert(stamp, known, &filters);
        Some(stamp)
    }
}

/// What `file` is and its filters, unless it can't be read or they don't fit in `room`.
fn read(file: File, buffer: &mut Buffer, mut room: usize) -> Option<(Known, Vec<Filter>)> {
    let mut bytes = Bytes::new(file.clone(), buffer);
    if fs_text::may_hold_text(&mut bytes, file.path().name()).ok()? {
        return Some((Known::Opaque, Vec::new()));
    }
    let Some(text) = Text::open(bytes, None).ok()? else {
        return Some((Known::Binary, Vec::new()));
    };
    let mut runs = text.runs(MAX_LINE_BYTES);
    let mut filters = Vec::new();
    loop {
        match runs.next_run() {
            Ok(None) => break,
            Ok(Some(run)) => filters.push(Filter::of(run.text)),
            Err(cause) => {
                return (cause.kind() == std::io::ErrorKind::FileTooLarge)
                    .then(|| (Known::Opaque, Vec::new()));
            }
        }
        room = room.checked_sub(filters.last()?.bytes())?;
    }
    // Otherwise its text depends on which encoding a search names.
    let is_known = runs.basis() == fs_text::Basis::Known;
    Some(if is_known { (Known::Text, filters) } else { (Known::Opaque, Vec::new()) })
}
