//! Ranking files by a question in plain words.
//!
//! Every question walks the tree as a search does, and asks each file's profile for the terms. So
//! there is no index to fall behind, and a file that the caller can't read has no say in the ranking.

mod cache;
mod lines;
mod matching;
mod profile;
mod purpose;
mod question;
mod score;
mod terms;
mod words;

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use fs_content::{Contents, Portion, WholeText};
use fs_sandbox::{Entry, Event, File, Kind, Reach, ResolvedPath, Visitor, WalkEnd};
use fs_text::{Buffer, ErrorKind, Opened, View};

pub use self::cache::Ranker;
pub use self::lines::Passage;
use self::matching::Matcher;
use self::profile::{Presence, Profile, Profiler};
pub use self::purpose::Purpose;
pub use self::question::Question;
use self::score::{Candidate, Scorer};
use crate::file_search::Incomplete;
use crate::{Search, Summary};

/// Only so much of a file's text counts.
const MAX_TEXT_BYTES: usize = 4 << 20;

/// What a question found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ranking {
    /// The best files, best first.
    pub files: Vec<RelevantFile>,
    /// What was left out, and whether the walk was interrupted.
    pub summary: Summary,
    /// How many files there was no time to read.
    pub unread: u64,
    /// How many were so long that only their first 4 MiB count.
    pub cut: u64,
}

/// A file that answers a question.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelevantFile {
    /// Its whole path.
    pub path: ResolvedPath,
    /// Its best few lines, in order. There are none if only its path has the question's words.
    pub passages: Vec<Passage>,
}

/// What came of reading a file.
#[derive(Default)]
struct Reading {
    profile: Option<Arc<Profile>>,
    incomplete: Option<Incomplete>,
    is_cut: bool,
    /// It is a mailbox, or has attachments.
    has_mail: bool,
}

/// What a file turned out to be.
enum Found {
    Text(WholeText),
    Mailbox,
    NoText(Incomplete),
}

enum Visited {
    Read(Arc<Reading>, Option<Candidate>),
    Unread,
}

struct Pass<'a> {
    search: &'a Search<'a>,
    ranker: &'a Ranker,
    /// Tells this sandbox's paths from the same ones in another.
    folders: u64,
    question: Option<&'a Question>,
    is_late: &'a (dyn Fn() -> bool + Sync),
}

impl Search<'_> {
    /// The `count` files that best answer `question`.
    ///
    /// Once `is_late` says so, no more files are read, and only those that `ranker` knows count.
    pub fn rank(
        &self,
        question: &Question,
        count: usize,
        ranker: &Ranker,
        is_late: &(dyn Fn() -> bool + Sync),
    ) -> Ranking {
        let mut ranking = Ranking::default();
        let mut candidates = Vec::new();
        let mut words = 0;
        let end = Pass::new(self, ranker, Some(question), is_late).run(|event| match event {
            Event::Skipped(skip) => ranking.summary.skipped.count(skip),
            Event::Item(Visited::Unread) => ranking.unread += 1,
            Event::Item(Visited::Read(reading, candidate)) => {
                if let Some(profile) = &reading.profile {
                    ranking.summary.files += 1;
                    words += u64::from(profile.words);
                }
                if let Some(incomplete) = &reading.incomplete {
                    _ = ranking.summary.count(incomplete.clone());
                }
                ranking.cut += u64::from(reading.is_cut);
                candidates.extend(candidate);
            }
        });
        ranking.summary = ranking.summary.ended(end);

        let scorer = Scorer::new(question, &candidates, ranking.summary.files, words);
        let mut scored =
            Vec::from_iter(candidates.iter().map(|it| (scorer.score(question, it), it)));
        // The walk's order settles ties.
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut rest = &scored[..];
        while ranking.files.len() < count && !rest.is_empty() {
            let (best, others) = rest.split_at(rest.len().min(count - ranking.files.len()));
            rest = others;
            let best = Vec::from_iter(best.iter().map(|(_, candidate)| *candidate));
            ranking.files.extend(self.with_passages(&best, question, &scorer));
            if (self.walk.interrupt)() {
                break;
            }
        }
        ranking
    }

    /// Reads `candidates` again for their best lines, on two threads.
    fn with_passages(
        &self,
        candidates: &[&Candidate],
        question: &Question,
        scorer: &Scorer,
    ) -> Vec<RelevantFile> {
        let taken = AtomicUsize::new(0);
        let found = Vec::from_iter(candidates.iter().map(|_| OnceLock::new()));
        let work = || {
            let mut buffer = Buffer::default();
            let mut matcher = Matcher::new(question);
            loop {
                let place = taken.fetch_add(1, Relaxed);
                let Some(candidate) = candidates.get(place) else { break };
                matcher.seek(&scorer.weights, &candidate.presences);
                found[place]
                    .get_or_init(|| self.relevant_file(candidate, &mut matcher, &mut buffer));
            }
        };
        std::thread::scope(|scope| {
            if candidates.len() > 2 {
                _ = std::thread::Builder::new().name("lines".into()).spawn_scoped(scope, work);
            }
            work();
        });
        found.into_iter().filter_map(|file| file.into_inner()?).collect()
    }

    /// There is none if the file has just changed, or only has a word with the same hash as a term.
    fn relevant_file(
        &self,
        candidate: &Candidate,
        matcher: &mut Matcher<'_>,
        buffer: &mut Buffer,
    ) -> Option<RelevantFile> {
        let Candidate { path, presences, .. } = candidate;
        let file = self.sandbox.open(path).ok().filter(|file| file.path() == path)?;
        let passages = match self.text_of(file, buffer, self.walk.interrupt) {
            Ok(Found::Text(whole)) => lines::best(path.name(), &whole, matcher),
            Ok(_) => return None,
            // There is no time to parse it again, and its path is better than nothing.
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                return Some(RelevantFile { path: path.clone(), passages: Vec::new() });
            }
            Err(_) => return None,
        };
        let is_in_path =
            presences.iter().any(|presence| presence.is_in_name || presence.is_in_directory);
        (is_in_path || !passages.is_empty()).then(|| RelevantFile { path: path.clone(), passages })
    }

    /// Has `ranker` read the files that it doesn't know, as far as it has room.
    pub fn prepare(&self, ranker: &Ranker) {
        Pass::new(self, ranker, None, &|| !ranker.has_room()).run(drop);
    }

    fn text_of(
        &self,
        file: File,
        buffer: &mut Buffer,
        interrupt: &dyn Fn() -> bool,
    ) -> Result<Found, fs_text::Error> {
        let contents = Contents { converter: self.converter, encodings: &self.encodings };
        let size = file.metadata().size;
        let portion =
            Portion { view: View::Searched, pages: None, enough_bytes: MAX_TEXT_BYTES, interrupt };
        Ok(match contents.open(file, buffer, &portion)? {
            Opened::Text(text, origin) => {
                Found::Text(WholeText::of(text, origin, size, MAX_TEXT_BYTES)?)
            }
            Opened::Archive(format) if format.kind() == fs_text::Kind::Mailbox => Found::Mailbox,
            Opened::Archive(_) => Found::NoText(Incomplete::Archive),
            Opened::Image | Opened::Binary => Found::NoText(Incomplete::Binary),
        })
    }
}

impl Reading {
    fn bytes(&self) -> usize {
        /// With its place in the ranker's table.
        const OWN_BYTES: usize = 140;
        OWN_BYTES + self.profile.as_ref().map_or(0, |profile| profile.bytes())
    }

    fn without_text(why: Incomplete) -> Self {
        Self { incomplete: Some(why), ..Self::default() }
    }
}

impl<'a> Pass<'a> {
    fn new(
        search: &'a Search<'a>,
        ranker: &'a Ranker,
        question: Option<&'a Question>,
        is_late: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let folders = search.sandbox.folders().into_iter().map(|folder| folder.location);
        let folders = rustc_hash::FxBuildHasher.hash_one(Vec::from_iter(folders));
        Self { search, ranker, folders, question, is_late }
    }

    fn run(&self, mut sink: impl FnMut(Event<Visited>) + Send) -> WalkEnd {
        let pass = self.ranker.begin_pass();
        let end = self.search.walk.run(self, |event| {
            sink(event);
            ControlFlow::Continue(())
        });
        if end == WalkEnd::Finished {
            self.ranker.end_pass(pass);
        }
        end
    }

    /// There is none if it is too late to read the file.
    fn reading(&self, entry: &Entry<'_>, scratch: &mut (Buffer, Profiler)) -> Option<Arc<Reading>> {
        let passing = |why| Some(Arc::new(Reading::without_text(why)));
        if entry.kind() != Kind::File {
            return passing(Incomplete::Special);
        }
        let Some(stamp) = entry.stamp().ok().filter(|_| entry.may_read()) else {
            return passing(Incomplete::Unreadable);
        };
        // A profile depends on the path too.
        let key = rustc_hash::FxBuildHasher.hash_one((self.folders, entry.path().names()));
        if let Some(known) = self.ranker.get(key, stamp) {
            return Some(known);
        }
        if entry.is_placeholder() && entry.path() != self.search.walk.path() {
            return passing(Incomplete::Placeholder);
        }
        if (self.is_late)() {
            return None;
        }
        let Ok(file) = entry.open() else { return passing(Incomplete::Unreadable) };
        let version = file.metadata().version(SystemTime::now());
        let (buffer, profiler) = scratch;
        let reading = Arc::new(match self.search.text_of(file, buffer, self.is_late) {
            Ok(Found::Text(whole)) => Reading {
                has_mail: whole
                    .document
                    .as_ref()
                    .is_some_and(|document| document.attachments() > 0),
                profile: Some(Arc::new(profiler.profile(entry.path(), &whole))),
                incomplete: whole.document.as_deref().and_then(Incomplete::of_document),
                is_cut: whole.is_cut,
            },
            Ok(Found::Mailbox) => Reading { has_mail: true, ..Reading::default() },
            Ok(Found::NoText(why)) => Reading::without_text(why),
            Err(error) if error.kind() == ErrorKind::Interrupted => return None,
            Err(error) if error.kind() == ErrorKind::Io => return passing(Incomplete::Unreadable),
            Err(_) => Reading::without_text(Incomplete::FailedDocument),
        });
        if let Some(version) = version {
            self.ranker.put(key, version, reading.clone());
        }
        Some(reading)
    }

    fn candidate(&self, entry: &Entry<'_>, reading: &Reading) -> Option<Candidate> {
        let profile = reading.profile.as_ref()?;
        let presences =
            Vec::from_iter(self.question?.terms.iter().map(|it| profile.presence(it.term)));
        if presences.iter().all(|presence| *presence == Presence::default()) {
            return None;
        }
        Some(Candidate { path: entry.path().clone(), profile: profile.clone(), presences })
    }
}

impl Visitor for Pass<'_> {
    type Item = Visited;
    type Scratch = (Buffer, Profiler);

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
        fs_content::is_named_as_document(entry.name())
    }

    fn visit(
        &self,
        entry: &Entry<'_>,
        scratch: &mut Self::Scratch,
        _: &dyn Fn() -> bool,
    ) -> Option<Visited> {
        let Some(reading) = self.reading(entry, scratch) else { return Some(Visited::Unread) };
        if matches!(reading.incomplete, Some(Incomplete::Archive))
            && entry.path() == self.search.walk.path()
        {
            return None;
        }
        let candidate = self.candidate(entry, &reading);
        Some(Visited::Read(reading, candidate))
    }

    fn unpacks(&self, _: &Entry<'_>, visited: Option<&Visited>) -> bool {
        match visited {
            Some(Visited::Read(reading, _)) => reading.has_mail && !(self.is_late)(),
            Some(Visited::Unread) => false,
            // It is the archive that the question is about.
            None => true,
        }
    }
}
