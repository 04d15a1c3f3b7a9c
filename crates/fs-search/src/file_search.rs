//! Searching one file, whatever it turns out to be.

use std::io::{self, Read, Seek};
use std::sync::Arc;
use std::time::SystemTime;

use fs_content::{Contents, Portion, WholeText};
use fs_sandbox::{File, ResolvedPath};
use fs_text::{Basis, Buffer, Document, ErrorKind, Opened, Origin, Remark, Run, Text, View};

use crate::scan::Scan;
use crate::{ContentQuery, Detail, FileHits, Landmark, Resume, Search};

/// Why a file wasn't searched to its end.
#[derive(Clone, Debug)]
pub(crate) enum Incomplete {
    Binary,
    Archive,
    FailedDocument,
    PartialDocument,
    /// It was searched, but in an encoding that may be wrong for the query.
    Guessed,
    Unreadable,
    Special,
    Placeholder,
    TooLarge,
    Interrupted(Resume),
}

/// What there is to report about a file.
#[derive(Default)]
pub(crate) struct FileReport {
    pub(crate) hits: Option<FileHits>,
    pub(crate) incomplete: Option<Incomplete>,
    /// Its members are to be searched next.
    pub(crate) unpacks: bool,
}

/// What a file that was searched turned out to be.
enum Searched {
    Text,
    Document(Arc<Document>),
    /// Only its members have text.
    Members,
}

pub(crate) struct FileSearch<'a> {
    pub(crate) search: &'a Search<'a>,
    pub(crate) query: &'a ContentQuery,
    pub(crate) path: &'a ResolvedPath,
    /// Says whether the result still has a taker.
    pub(crate) is_over: &'a dyn Fn() -> bool,
}

impl FileSearch<'_> {
    pub(crate) fn run(&self, file: File, buffer: &mut Buffer) -> Option<FileReport> {
        let mut scan =
            Scan::new(self.query, if self.resumes_here() { self.search.from_line } else { 0 });
        let scanned = self.open_and_scan(file, &mut scan, buffer);
        // A count, or a file's last hits, would be wrong if taken from only a part of it.
        let stands = matches!(scanned, Ok(_) | Err(Incomplete::Guessed)) || self.reads_forward();
        let mut found = (stands && scan.count > 0).then(|| FileHits {
            path: self.path.clone(),
            count: scan.count,
            matches: scan.matches,
            landmark: scan.landmark,
            tally: std::mem::take(&mut scan.tally),
            hits: scan.into_hits(),
        });
        let mut unpacks = matches!(scanned, Ok(Searched::Members));
        let incomplete = match scanned {
            Ok(Searched::Document(document)) => {
                unpacks = document.attachments() > 0 || document.is_abridged();
                for hit in found.iter_mut().flat_map(|found| &mut found.hits) {
                    hit.part = document.label_at(hit.line.number);
                }
                Incomplete::of_document(&document)
            }
            scanned => scanned.err(),
        };
        (found.is_some() || incomplete.is_some() || unpacks).then_some(FileReport {
            hits: found,
            incomplete,
            unpacks,
        })
    }

    fn open_and_scan(
        &self,
        file: File,
        scan: &mut Scan<'_>,
        buffer: &mut Buffer,
    ) -> Result<Searched, Incomplete> {
        // A document that a search resumes at gets the parser's whole time, or it would never be passed.
        let interrupt =
            || (self.is_over)() || !self.resumes_here() && (self.search.walk.interrupt)();
        let contents =
            Contents { converter: self.search.converter, encodings: &self.search.encodings };
        let portion = Portion { view: View::Searched, interrupt: &interrupt, ..Portion::default() };
        let version = file.metadata().version(SystemTime::now()).filter(|_| self.reads_forward());
        match contents.open(file, buffer, &portion) {
            Ok(Opened::Text(_, Origin::Document(document))) => {
                scan.feed_document(&document);
                Ok(Searched::Document(document))
            }
            Ok(Opened::Text(text, origin)) if self.query.pattern.spans_lines() => {
                let whole = WholeText::of(text, origin, 0, self.query.max_line_bytes)
                    .map_err(|_| Incomplete::Unreadable)?;
                _ = scan.feed(Run::whole(&whole.text));
                if whole.is_cut { Err(Incomplete::TooLarge) } else { Ok(Searched::Text) }
            }
            Ok(Opened::Text(text, _)) => self.scan(text, version, scan).map(|()| Searched::Text),
            Ok(Opened::Archive(format)) if self.search.unpacks(self.path, format) => {
                Ok(Searched::Members)
            }
            Ok(Opened::Archive(_)) => Err(Incomplete::Archive),
            Ok(Opened::Image | Opened::Binary) => Err(Incomplete::Binary),
            Err(error) => Err(match error.kind() {
                ErrorKind::Interrupted => self.interrupted(),
                ErrorKind::Io => Incomplete::Unreadable,
                _ => Incomplete::FailedDocument,
            }),
        }
    }

    /// `version` is the file's, if landmarks in it are of use.
    fn scan(
        &self,
        text: Text<'_, impl Read + Seek>,
        version: Option<u64>,
        scan: &mut Scan<'_>,
    ) -> Result<(), Incomplete> {
        let mut runs = text.runs(self.query.max_line_bytes.min(self.query.pattern.max_line_bytes));
        if let Some(landmark) = self.search.landmark
            && self.resumes_here()
            && version == Some(landmark.version)
        {
            runs.skip_to(landmark.place);
            scan.next_line = landmark.line.into();
            scan.landmark = Some(landmark);
        }
        while let Some(run) = runs.next_run()? {
            if scan.feed(run).is_break() || run.is_last || (self.is_over)() {
                break;
            }
            if let (Some(version), Some(place), Ok(line)) =
                (version, runs.place(), scan.next_line.try_into())
            {
                scan.pass(Landmark { version, line, place });
            }
            if (self.search.walk.interrupt)() {
                match self.reads_forward() {
                    true if scan.has_advanced() => {
                        let (path, landmark) = (self.path.clone(), scan.landmark);
                        return Err(Incomplete::Interrupted(Resume {
                            path,
                            line: scan.next_line,
                            landmark,
                        }));
                    }
                    true => {}
                    // The file has had a whole search's time to itself, so another try is no use.
                    false if self.resumes_here() => return Err(Incomplete::TooLarge),
                    false => return Err(self.interrupted()),
                }
            }
        }
        let may_have_missed = match runs.basis() {
            Basis::Known => false,
            Basis::Guess => scan.count == 0,
            Basis::WeakGuess => true,
        };
        if may_have_missed && self.query.pattern.depends_on_encoding() {
            Err(Incomplete::Guessed)
        } else {
            Ok(())
        }
    }

    fn resumes_here(&self) -> bool {
        *self.path == self.search.walk.from
    }

    fn interrupted(&self) -> Incomplete {
        Incomplete::Interrupted(Resume::at(self.path.clone()))
    }

    /// Whether the hits in a file's first part are the same whatever follows.
    fn reads_forward(&self) -> bool {
        self.query.detail == Detail::Lines && !self.query.from_end
    }
}

impl Incomplete {
    pub(crate) fn of_document(document: &Document) -> Option<Self> {
        let mut unread =
            document.parts_marked(Remark::Scanned).chain(document.parts_marked(Remark::Unreadable));
        (unread.next().is_some() || document.damage().is_some()).then_some(Self::PartialDocument)
    }
}

impl From<io::Error> for Incomplete {
    fn from(error: io::Error) -> Self {
        if matches!(error.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::TimedOut) {
            Self::TooLarge
        } else {
            Self::Unreadable
        }
    }
}
