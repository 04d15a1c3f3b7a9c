//! Finding files by what they hold.

use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fs_sandbox::{Entry, Event, Kind, Metadata, Reach, Visitor};
use fs_text::{Buffer, Bytes, ErrorKind, Identity, Opened, Origin, Remark, Request, Text};

use crate::scan::Scan;
use crate::{Hit, Pattern, Resume, Search, Summary};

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
    pub path: String,
    /// With [`Detail::Count`], how many of its lines match.
    pub count: u64,
    /// With [`Detail::Lines`], the lines.
    pub hits: Vec<Hit>,
}

/// Why a file wasn't searched to its end.
enum Shortfall {
    Binary,
    FailedDocument,
    PartialDocument,
    Unreadable,
    Special,
    TooLarge,
    Interrupted(Resume),
}

struct ContentVisitor<'a> {
    search: &'a Search<'a>,
    query: &'a ContentQuery,
    files: AtomicU64,
}

/// One thread's read buffer, long enough from the start to take most files in one read.
struct Scratch(Buffer);

impl Default for Scratch {
    fn default() -> Self {
        Self(Buffer::with_length(128 << 10))
    }
}

impl Visitor for ContentVisitor<'_> {
    type Item = (Option<FileHits>, Option<Shortfall>);
    type Scratch = Scratch;

    fn wants(&self, entry: &Entry<'_>) -> bool {
        matches!(entry.kind(), Kind::File | Kind::Special) && self.search.filter.wants(entry)
    }

    fn enters(&self, entry: &Entry<'_>) -> bool {
        self.search.filter.enters(entry)
    }

    fn reach(&self, entry: &Entry<'_>) -> Reach {
        self.search.filter.reach(entry)
    }

    fn is_slow(&self, entry: &Entry<'_>) -> bool {
        self.search.converter.is_some() && is_named_like_a_document(entry.name())
    }

    fn visit(
        &self,
        entry: &Entry<'_>,
        buffer: &mut Scratch,
        is_over: &dyn Fn() -> bool,
    ) -> Option<Self::Item> {
        self.files.fetch_add(1, Relaxed);
        let resumes_here = entry.path() == self.search.walk.from;
        let mut scan = Scan::new(self.query, if resumes_here { self.search.from_line } else { 0 });
        let scanned = if entry.kind() == Kind::File {
            self.open_and_scan(entry, &mut scan, &mut buffer.0, is_over)
        } else {
            Err(Shortfall::Special)
        };
        // A count, or a file's last hits, would be wrong if taken from only a part of it.
        let stands = scanned.is_ok() || self.reads_forward();
        let mut found = (stands && scan.count > 0).then(|| FileHits {
            path: entry.path().to_owned(),
            count: scan.count,
            hits: scan.into_hits(),
        });
        let shortfall = match scanned {
            Ok(Origin::Document(document)) => {
                found
                    .iter_mut()
                    .flat_map(|found| &mut found.hits)
                    .for_each(|hit| hit.part = document.label_at(hit.line.number));
                let mut unread = document
                    .parts_marked(Remark::Scanned)
                    .chain(document.parts_marked(Remark::Unreadable));
                (unread.next().is_some() || document.damage().is_some())
                    .then_some(Shortfall::PartialDocument)
            }
            scanned => scanned.err(),
        };
        (found.is_some() || shortfall.is_some()).then_some((found, shortfall))
    }
}

impl ContentVisitor<'_> {
    fn open_and_scan(
        &self,
        entry: &Entry<'_>,
        scan: &mut Scan<'_>,
        buffer: &mut Buffer,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Origin, Shortfall> {
        let file = entry.open().map_err(|_| Shortfall::Unreadable)?;
        let Some(converter) = self.search.converter else {
            let text = Text::open(Bytes::new(file, buffer), None)?.ok_or(Shortfall::Binary)?;
            return self.scan(entry, text, scan, is_over).map(|()| Origin::Plain);
        };
        // A document that a search resumes at gets the parser's whole time, or it would never be passed.
        let interrupt =
            || is_over() || entry.path() != self.search.walk.from && (self.search.walk.interrupt)();
        let metadata = *file.metadata();
        match converter.open(
            file,
            buffer,
            &Request {
                identity: &|| identity(&metadata),
                interrupt: &interrupt,
                ..Request::default()
            },
        ) {
            Ok(Opened::Text(text, origin)) => {
                self.scan(entry, text, scan, is_over).map(|()| origin)
            }
            Ok(Opened::Image | Opened::Binary) => Err(Shortfall::Binary),
            Err(error) => Err(match error.kind() {
                ErrorKind::Interrupted => {
                    Shortfall::Interrupted(Resume { path: entry.path().to_owned(), line: 0 })
                }
                ErrorKind::Io => Shortfall::Unreadable,
                _ => Shortfall::FailedDocument,
            }),
        }
    }

    fn scan(
        &self,
        entry: &Entry<'_>,
        text: Text<'_, impl Read + Seek>,
        scan: &mut Scan<'_>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(), Shortfall> {
        let mut runs = text.runs(self.query.max_line_bytes);
        while let Some(run) = runs.next_run()? {
            if scan.feed(run).is_break() || run.is_last || is_over() {
                break;
            }
            if (self.search.walk.interrupt)() {
                let resume = |line| {
                    Err(Shortfall::Interrupted(Resume { path: entry.path().to_owned(), line }))
                };
                match self.reads_forward() {
                    true if scan.has_advanced() => return resume(scan.next_line),
                    true => {}
                    // The file has had a whole search's time to itself, so another try is no use.
                    false if entry.path() == self.search.walk.from => {
                        return Err(Shortfall::TooLarge);
                    }
                    false => return resume(0),
                }
            }
        }
        Ok(())
    }

    /// Whether the hits in a file's first part are the same whatever follows.
    fn reads_forward(&self) -> bool {
        self.query.detail == Detail::Lines && !self.query.from_end
    }
}

/// What lets a [`fs_text::Converter`] cache a file's text, unless the file has only just changed.
pub fn identity(metadata: &Metadata) -> Option<Identity> {
    let file = u128::from(metadata.id.device) << 64 | u128::from(metadata.id.inode);
    Some(Identity { file, version: metadata.version(std::time::SystemTime::now())? })
}

/// Contents decide what a file is. Its name only hints at how long it will take.
pub(crate) fn is_named_like_a_document(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.len() > 2
        && ["pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
}

impl From<io::Error> for Shortfall {
    fn from(error: io::Error) -> Self {
        if matches!(error.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::TimedOut) {
            Self::TooLarge
        } else {
            Self::Unreadable
        }
    }
}

impl Search<'_> {
    /// Passes each file that matches `query` to `sink`, in path order, until it breaks.
    pub fn contents(
        &self,
        query: &ContentQuery,
        mut sink: impl FnMut(FileHits) -> ControlFlow<()> + Send,
    ) -> Summary {
        let mut summary = Summary::default();
        let visitor = ContentVisitor { search: self, query, files: AtomicU64::new(0) };
        let end = self.walk.run(&visitor, |event| {
            let skipped = &mut summary.skipped;
            match event {
                Event::Skipped(skip) => skipped.count(skip),
                Event::Item((found, shortfall)) => {
                    found.map_or(ControlFlow::Continue(()), &mut sink)?;
                    match shortfall {
                        None => {}
                        Some(Shortfall::Binary) => skipped.binary += 1,
                        Some(Shortfall::FailedDocument) => skipped.failed_documents += 1,
                        Some(Shortfall::PartialDocument) => skipped.partial_documents += 1,
                        Some(Shortfall::Unreadable) => skipped.unreadable += 1,

                        Some(Shortfall::Special) => skipped.special += 1,
                        Some(Shortfall::TooLarge) => skipped.too_large += 1,
                        Some(Shortfall::Interrupted(resume)) => {
                            summary.interrupted_at = Some(resume);
                            return ControlFlow::Break(());
                        }
                    }
                }
            }
            ControlFlow::Continue(())
        });
        Summary { files: visitor.files.into_inner(), ..summary }.ended(end)
    }
}
