//! What both kinds of search share: where they look, how they stop and what they report.

use std::ops::ControlFlow;

use fs_content::{Encodings, is_named_as_archive, is_named_as_mail};
use fs_sandbox::{Entry, ResolvedPath, Result, Sandbox, Skip, Walk, WalkEnd};

use fs_text::{Converter, Format, Kind, RunStart};

use crate::file_search::Incomplete;
use crate::filter::Filter;
use crate::index::Index;
use crate::links::ThroughLink;

/// Which entries a search looks at. Globs ignore case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// A directory or one file. Default: everything served.
    pub path: String,
    /// If there are any, only what one of them matches. One that starts with `!` excludes instead.
    pub globs: Vec<String>,
    /// Not what one of these matches, at any depth.
    pub exclude: Vec<String>,
    /// Take in entries whose names start with a dot.
    pub show_hidden: bool,
    /// Take in entries that `.gitignore` or `.ignore` match.
    pub include_ignored: bool,
}

/// A place to carry on from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resume {
    /// The first path still to search.
    pub path: ResolvedPath,
    /// The first line still to report in that file, in the search's direction. 0 means all of it.
    pub line: u64,
    /// Spares reading that file from its start. It changes no result.
    pub landmark: Option<Landmark>,
}

/// A line's place in one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Landmark {
    pub(crate) version: u64,
    pub(crate) line: u32,
    pub(crate) place: RunStart,
}

impl Resume {
    /// The start of `path`.
    pub fn at(path: ResolvedPath) -> Self {
        Self { path, ..Self::default() }
    }
}

/// How many entries were left out, by reason. A directory counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Their names start with a dot.
    pub hidden: u64,
    /// An ignore file matches them.
    pub ignored: u64,
    /// They are not text.
    pub binary: u64,
    /// They are archives, which weren't asked for.
    pub archives: u64,
    /// They are documents that couldn't be parsed, or archives that couldn't be listed.
    pub failed_documents: u64,
    /// They are documents with scanned or undecodable pages. The other pages were searched.
    pub partial_documents: u64,
    /// They couldn't be opened or read to the end.
    pub unreadable: u64,
    /// They are links, which a search doesn't follow.
    pub links: u64,
    /// They are pipes, sockets or devices.
    pub special: u64,
    /// Their contents are in a cloud, and searching them would download them.
    pub placeholders: u64,
    /// They hold a line over the limit, or take longer than a search may.
    pub too_large: u64,
}

impl Skipped {
    pub(crate) fn count(&mut self, skip: Skip) {
        *match skip {
            Skip::Hidden => &mut self.hidden,
            Skip::Ignored => &mut self.ignored,
            Skip::Link => &mut self.links,
            Skip::Unreadable => &mut self.unreadable,
            Skip::NotUnpacked => &mut self.failed_documents,
        } += 1;
    }
}

/// What a search did, apart from finding things.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// What it left out, up to where it ended.
    pub skipped: Skipped,
    /// How many files a content search came to, if it ran to its end.
    pub files: u64,
    /// How many of those were read in a guessed encoding that could hide a match.
    pub guessed: u64,
    /// How many of those the index spared it from opening.
    pub ruled_out: u64,
    /// About how many archives and messages a name search passed without looking into them.
    pub containers: u64,
    /// Where to carry on, if it was interrupted.
    pub interrupted_at: Option<Resume>,
}

impl Summary {
    /// Breaks if the search ends here.
    pub(crate) fn count(&mut self, incomplete: Incomplete) -> ControlFlow<()> {
        let skipped = &mut self.skipped;
        *match incomplete {
            Incomplete::Archive => &mut skipped.archives,
            Incomplete::Binary => &mut skipped.binary,
            Incomplete::FailedDocument => &mut skipped.failed_documents,
            Incomplete::PartialDocument => &mut skipped.partial_documents,
            Incomplete::Guessed => &mut self.guessed,
            Incomplete::Unreadable => &mut skipped.unreadable,
            Incomplete::Special => &mut skipped.special,
            Incomplete::Placeholder => &mut skipped.placeholders,
            Incomplete::TooLarge => &mut skipped.too_large,
            Incomplete::Interrupted(resume) => {
                self.interrupted_at = Some(resume);
                return ControlFlow::Break(());
            }
        } += 1;
        ControlFlow::Continue(())
    }

    pub(crate) fn ended(mut self, end: WalkEnd) -> Self {
        if let WalkEnd::Interrupted(path) = end {
            self.interrupted_at = Some(Resume::at(path));
        }
        self
    }
}

/// A search whose starting point has been opened.
pub struct Search<'a> {
    pub(crate) sandbox: Sandbox,
    pub(crate) index: Option<&'a Index>,
    pub(crate) walk: Walk<'a>,
    pub(crate) filter: Filter,
    pub(crate) from_line: u64,
    pub(crate) landmark: Option<Landmark>,
    pub(crate) converter: Option<&'a Converter>,
    pub(crate) encodings: Encodings,
    pub(crate) includes_archives: bool,
}

impl<'a> Search<'a> {
    /// Opens the scope's path and compiles its globs.
    pub fn new(sandbox: &Sandbox, scope: &Scope) -> Result<Self> {
        let mut walk = sandbox.walk(&scope.path)?;
        let mut globs =
            Vec::from_iter(scope.globs.iter().flat_map(|list| crate::filter::each_of(list)));
        let is_one_glob = globs.iter().filter(|glob| !glob.starts_with('!')).count() == 1;
        for glob in &mut globs {
            let Some(link) = ThroughLink::of(sandbox, walk.path(), glob) else { continue };
            if is_one_glob && link.target.below(walk.path()).is_none() {
                walk = sandbox.walk(&link.target)?;
            }
            *glob = link.glob;
        }
        walk.show_hidden = scope.show_hidden;
        walk.include_ignored = scope.include_ignored;
        let filter = Filter::new(sandbox, &Scope { globs, ..scope.clone() }, walk.path())?;
        Ok(Self {
            walk,
            filter,
            from_line: 0,
            landmark: None,
            converter: None,
            includes_archives: false,
            encodings: Encodings::default(),
            sandbox: sandbox.clone(),
            index: None,
        })
    }

    /// Uses `index`, and has it built if this search proves slow.
    pub fn indexed(self, index: &'a Index) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Searches the text of documents and compressed files too. Otherwise they count as binary.
    pub fn converting(self, converter: &'a Converter) -> Self {
        Self { converter: Some(converter), ..self }
    }

    /// Searches inside the archives that it meets, if its sandbox [unpacks](Sandbox::unpacking) them.
    /// Attachments, and an archive that the search starts at, are searched in any case.
    pub fn including_archives(self) -> Self {
        Self { includes_archives: true, ..self }
    }

    /// Whether it goes into the archive at `path`.
    pub(crate) fn unpacks(&self, path: &ResolvedPath, format: &dyn Format) -> bool {
        self.includes_archives || format.kind() == Kind::Mailbox || path == self.walk.path()
    }

    /// Whether a file that the globs leave out may hold members that they take in.
    pub(crate) fn looks_inside(&self, entry: &Entry<'_>) -> bool {
        let name = entry.name();
        self.converter.is_some()
            && (is_named_as_mail(name) || self.includes_archives && is_named_as_archive(name))
            && self.filter.enters(entry)
    }

    /// The same walk, from somewhere else.
    pub(crate) fn walk_at(&self, path: &ResolvedPath) -> Result<Walk<'a>> {
        let mut walk = self.sandbox.walk(path)?;
        walk.show_hidden = self.walk.show_hidden;
        walk.include_ignored = self.walk.include_ignored;
        walk.from = self.walk.from.clone();
        walk.interrupt = self.walk.interrupt;
        Ok(walk)
    }

    /// Reads text in these encodings rather than guessed ones. Call it after [`Self::indexed`].
    pub fn decoding(self, encodings: Encodings) -> Self {
        // The index knows each file's text only as detection gives it.
        let index = self.index.filter(|_| encodings.given().is_none());
        Self { index, encodings, ..self }
    }

    /// Passes over all that comes before `resume`.
    pub fn resume_at(mut self, resume: &Resume) -> Self {
        self.walk.from = resume.path.clone();
        self.from_line = resume.line;
        self.landmark = resume.landmark;
        self
    }

    /// Ends the search early once `interrupt` says so. Some progress is always made.
    pub fn interrupt_when(mut self, interrupt: &'a (dyn Fn() -> bool + Sync)) -> Self {
        self.walk.interrupt = interrupt;
        self
    }

    /// The walk that the search will make.
    pub fn walk(&self) -> &Walk<'a> {
        &self.walk
    }
}

impl std::fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search").field("walk", &self.walk).finish_non_exhaustive()
    }
}
