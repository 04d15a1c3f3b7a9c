//! Finding files by what they hold.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fs_sandbox::{Entry, ErrorKind, Event, File, Kind, Precedent, Reach, ResolvedPath, Visitor};
use fs_text::Buffer;

use crate::file_search::{FileReport, FileSearch, Incomplete};
use crate::index::{Verdict, Verdicts};
use crate::{Hit, Landmark, Pattern, Search, Summary, Tally};

/// Scanning this much that the index doesn't know makes it worth bringing up to date.
const STALE_BYTES: u64 = 8 << 20;

/// Opening a file takes about as long as scanning this much of one.
const OPENING_BYTES: u64 = 16 << 10;

/// How much to find out about each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Its matching lines.
    #[default]
    Lines,
    /// Only that it has one.
    Presence,
    /// How many it has.
    Count,
    /// How often it has each match, or each value of a regex's first group.
    Tally,
}

/// What to find in files, and what to report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContentQuery {
    /// What a line must hold.
    pub pattern: Pattern,
    /// Default: the lines.
    pub detail: Detail,
    /// Lines to give on each side of a hit. Default: none.
    pub context: usize,
    /// Give each file's last hits, last first. Default: no.
    pub from_end: bool,
    /// A file's further hits are not looked for. Default: 1,000.
    pub max_hits_per_file: usize,
    /// A file is not searched past a longer line, which would be held in memory. Default: 64 MiB.
    pub max_line_bytes: usize,
}

impl ContentQuery {
    /// A query with the default options.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            detail: Detail::Lines,
            context: 0,
            from_end: false,
            max_hits_per_file: 1000,
            max_line_bytes: 64 << 20,
        }
    }
}

/// A file with at least one matching line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileHits {
    /// Its whole path.
    pub path: ResolvedPath,
    /// With [`Detail::Count`], how many of its lines match.
    pub count: u64,
    /// With [`Detail::Count`], how many matches those lines hold.
    pub matches: u64,
    /// With [`Detail::Lines`], the lines.
    pub hits: Vec<Hit>,
    /// A place shortly before those lines, for a [`crate::Resume`] at one of them.
    pub landmark: Option<Landmark>,
    /// With [`Detail::Tally`], the counts.
    pub tally: Tally,
}

struct ContentSearch<'a> {
    search: &'a Search<'a>,
    query: &'a ContentQuery,
    verdicts: Option<Verdicts>,
    scanned: AtomicU64,
    ruled_out: AtomicU64,
    unindexed_bytes: AtomicU64,
}

/// One thread's read buffer, long enough from the start to take most files in one read.
struct Scratch(Buffer);

impl Default for Scratch {
    fn default() -> Self {
        Self(Buffer::with_length(128 << 10))
    }
}

impl ContentSearch<'_> {
    /// Whether the globs leave the file out, but may take in what it holds.
    fn is_only_unpacked(&self, entry: &Entry<'_>) -> bool {
        !self.search.filter.wants(entry) && self.search.looks_inside(entry)
    }

    fn verdict(&self, entry: &Entry<'_>) -> Verdict {
        let Some(verdicts) = self.verdicts.as_ref().filter(|_| entry.may_read()) else {
            return Verdict::Unknown;
        };
        let Ok(stamp) = entry.stamp() else { return Verdict::Unknown };
        verdicts.on(stamp, entry.mark(), || is_plainly_named(entry))
    }

    fn open(&self, entry: &Entry<'_>) -> Result<File, Incomplete> {
        // Whoever names one file wants it fetched.
        if entry.is_placeholder() && entry.path() != self.search.walk.path() {
            return Err(Incomplete::Placeholder);
        }
        entry.open().map_err(|error| match error.kind() {
            ErrorKind::Unsupported if entry.is_member() => Incomplete::FailedDocument,
            ErrorKind::TooLarge => Incomplete::TooLarge,
            _ => Incomplete::Unreadable,
        })
    }
}

impl Visitor for ContentSearch<'_> {
    type Item = FileReport;
    type Scratch = Scratch;

    #[inline]
    fn wants(&self, entry: &Entry<'_>) -> bool {
        matches!(entry.kind(), Kind::File | Kind::Special)
            && (self.search.filter.wants(entry) || self.search.looks_inside(entry))
    }

    fn enters(&self, entry: &Entry<'_>) -> bool {
        self.search.filter.enters(entry)
    }

    fn reach(&self, entry: &Entry<'_>) -> Reach {
        self.search.filter.reach(entry)
    }

    #[inline]
    fn is_settled(&self, entry: &Entry<'_>) -> bool {
        entry.known_stamp().is_some()
            && self.verdict(entry) == Verdict::NoMatch
            && !self.is_only_unpacked(entry)
    }

    fn count_settled(&self, entries: u64) {
        self.ruled_out.fetch_add(entries, Relaxed);
    }

    fn precedent(&self) -> Option<&dyn Precedent> {
        let verdicts = self.verdicts.as_ref()?;
        self.search.filter.takes_all.then_some(verdicts)
    }

    /// Contents decide what a file is. Its name only hints at how long it will take.
    fn is_slow(&self, entry: &Entry<'_>) -> bool {
        self.search.converter.is_some() && fs_content::is_named_as_document(entry.name())
    }

    fn visit(
        &self,
        entry: &Entry<'_>,
        scratch: &mut Scratch,
        is_over: &dyn Fn() -> bool,
    ) -> Option<FileReport> {
        if self.is_only_unpacked(entry) {
            return Some(FileReport { unpacks: true, ..FileReport::default() });
        }
        let verdict = self.verdict(entry);
        if verdict == Verdict::NoMatch {
            self.ruled_out.fetch_add(1, Relaxed);
            return None;
        }
        self.scanned.fetch_add(1, Relaxed);
        let file = match (entry.kind(), verdict) {
            (Kind::File, Verdict::Binary) => Err(Incomplete::Binary),
            (Kind::File, _) => self.open(entry),
            _ => Err(Incomplete::Special),
        };
        match file {
            Ok(file) => {
                if verdict == Verdict::Unknown && !entry.is_member() {
                    self.unindexed_bytes.fetch_add(OPENING_BYTES + file.metadata().size, Relaxed);
                }
                FileSearch { search: self.search, query: self.query, path: entry.path(), is_over }
                    .run(file, &mut scratch.0)
            }
            Err(incomplete) => {
                Some(FileReport { incomplete: Some(incomplete), ..FileReport::default() })
            }
        }
    }

    fn unpacks(&self, _: &Entry<'_>, report: Option<&FileReport>) -> bool {
        report.is_some_and(|report| report.unpacks)
    }
}

/// The index may have read the file under another of its names, as plain text.
fn is_plainly_named(entry: &Entry<'_>) -> bool {
    !fs_content::is_named_as_converted(entry.name())
}

impl Search<'_> {
    /// Passes each file that matches `query` to `sink`, in path order, until it breaks.
    pub fn contents(
        &self,
        query: &ContentQuery,
        mut sink: impl FnMut(FileHits) -> ControlFlow<()> + Send,
    ) -> Summary {
        let index = self.index.map(|index| index.consult());
        let verdicts = index.as_ref().and_then(|index| index.verdicts(query.pattern.grams()));
        let search = ContentSearch {
            search: self,
            query,
            verdicts,
            scanned: 0.into(),
            ruled_out: 0.into(),
            unindexed_bytes: 0.into(),
        };
        let mut summary = Summary::default();
        let sink = |event| match event {
            Event::Skipped(skip) => {
                summary.skipped.count(skip);
                ControlFlow::Continue(())
            }
            Event::Item(FileReport { hits, incomplete, .. }) => {
                if let Some(found) = hits {
                    sink(found)?;
                }
                match incomplete {
                    Some(why) => summary.count(why),
                    None => ControlFlow::Continue(()),
                }
            }
        };

        let end = self.walk.run(&search, sink);

        if let Some(index) = index {
            let lacked_signatures = search.unindexed_bytes.into_inner() >= STALE_BYTES
                && query.pattern.grams().is_selective();
            index.finish(self.walk.path(), lacked_signatures);
        }
        let ruled_out = search.ruled_out.into_inner();
        Summary { files: search.scanned.into_inner() + ruled_out, ruled_out, ..summary }.ended(end)
    }
}
