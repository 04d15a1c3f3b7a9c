//! Finding entries by name.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fs_sandbox::{
    Entry, Error, ErrorKind, Event, Globs, Kind, Metadata, Reach, ResolvedPath, Result, Visitor,
    Walk, fold,
};
use unicode_normalization::UnicodeNormalization;

use crate::filter::{Filter, NamedOutright};
use crate::links::ThroughLink;
use crate::{Search, Summary};

/// What to find by name, ignoring case and accents: a glob, or without wildcards a part of the name.
pub struct NamePattern {
    /// As it was given.
    source: String,
    text: String,
    glob: Option<Globs>,
    has_slash: bool,
    recursive: bool,
    on_the_way: NamedOutright,
    last: NamedOutright,
}

impl NamePattern {
    /// Compiles `pattern`. One with `/` or `**` is recursive whatever `recursive` says.
    pub fn new(pattern: &str, recursive: bool) -> Result<Self> {
        let text = plain(pattern).into_owned();
        if text.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidArgument,
                "the pattern is empty; use * to match every name",
            ));
        }
        let glob = match Globs::new([&text]) {
            _ if !text.contains(['*', '?', '[', '{']) => None,
            Ok(glob) => Some(glob),
            Err(error) if text.contains(['*', '?']) => return Err(error),
            // A lone bracket or brace is just a character of the name.
            Err(_) => None,
        };
        let text = text.trim_start_matches("./").trim_start_matches('/').to_owned();
        let (parents, last) =
            text.trim_end_matches('/').rsplit_once('/').unwrap_or(("", text.trim_end_matches('/')));
        let on_the_way = NamedOutright::new(parents.split('/'));
        let last = NamedOutright::new([last].into_iter());
        let has_slash = pattern.contains('/');
        Ok(Self {
            source: pattern.to_owned(),
            recursive: recursive || has_slash || text.contains("**"),
            text,
            glob,
            has_slash,
            on_the_way,
            last,
        })
    }

    /// Whether the search descends into subdirectories.
    pub fn is_recursive(&self) -> bool {
        self.recursive
    }

    fn matches(&self, text: &str) -> bool {
        self.glob.as_ref().is_some_and(|glob| glob.matches(text))
            || text.contains(self.text.trim_end_matches('/'))
    }
}

/// `name` without case or accents.
fn plain(name: &str) -> Cow<'_, str> {
    let folded = fold(name);
    if folded.is_ascii() {
        return folded;
    }
    let letters = folded.nfd().filter(|mark| !('\u{300}'..='\u{36f}').contains(mark));
    let unstruck = |letter| match letter {
        'đ' => 'd',
        'ł' => 'l',
        'ø' => 'o',
        other => other,
    };
    Cow::Owned(letters.map(unstruck).nfc().collect())
}

/// An entry whose name matches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// Its whole path.
    pub path: ResolvedPath,
    /// Its own metadata, not its target's if it is a link.
    pub metadata: Metadata,
    /// Its contents are in a cloud, so that reading it would download them.
    pub is_placeholder: bool,
}

struct NameSearch<'a> {
    pattern: &'a NamePattern,
    filter: &'a Filter,
    start: &'a ResolvedPath,
    /// How many archives and messages it has passed.
    containers: AtomicU64,
}

impl Visitor for NameSearch<'_> {
    type Item = Option<Found>;
    type Scratch = ();

    fn wants(&self, entry: &Entry<'_>) -> bool {
        if entry.kind() == Kind::File && fs_content::is_named_as_container(entry.name()) {
            self.containers.fetch_add(1, Relaxed);
        }
        let matches = if self.pattern.has_slash {
            self.filter
                .either_form(&fold(entry.path().names()), |path| self.pattern.matches(&plain(path)))
        } else {
            self.pattern.matches(&plain(entry.name()))
        };
        matches && self.filter.wants(entry)
    }

    fn enters(&self, entry: &Entry<'_>) -> bool {
        let may_hold_a_match = match &self.pattern.glob {
            Some(glob) if self.pattern.has_slash => self
                .filter
                .either_form(&fold(entry.path().names()), |path| glob.reaches_into(&plain(path))),
            // Even a shallow search of all folders looks into each.
            _ => self.pattern.recursive || self.filter.relative(entry.path().names()).is_empty(),
        };
        may_hold_a_match && self.filter.enters(entry)
    }

    fn reach(&self, entry: &Entry<'_>) -> Reach {
        let by_pattern = if self.pattern.on_the_way.holds(entry) {
            Reach::Contents
        } else if self.pattern.last.holds(entry) {
            Reach::Entry
        } else {
            Reach::None
        };
        by_pattern.max(self.filter.reach(entry))
    }

    fn visit(&self, entry: &Entry<'_>, (): &mut (), _: &dyn Fn() -> bool) -> Option<Option<Found>> {
        // A walk that starts at a file visits it unasked.
        self.wants(entry).then(|| {
            Some(Found {
                metadata: entry.metadata().ok()?,
                path: entry.path().clone(),
                is_placeholder: entry.is_placeholder(),
            })
        })
    }

    fn unpacks(&self, entry: &Entry<'_>, _: Option<&Option<Found>>) -> bool {
        entry.path() == self.start
    }
}

impl Search<'_> {
    /// Passes each entry that matches `pattern` to `sink`, in path order, until it breaks.
    pub fn names(
        &self,
        pattern: &NamePattern,
        sink: impl FnMut(Found) -> ControlFlow<()> + Send,
    ) -> Summary {
        match self.through_link(pattern) {
            Some((walk, pattern)) => self.names_in(&walk, &pattern, sink),
            None => self.names_in(&self.walk, pattern, sink),
        }
    }

    /// The same search from where the link leads, if `pattern` spells one out.
    fn through_link(&self, pattern: &NamePattern) -> Option<(Walk<'_>, NamePattern)> {
        let link = ThroughLink::of(&self.sandbox, self.walk.path(), &pattern.source)?;
        let walk = self.walk_at(&link.target).ok()?;
        Some((walk, NamePattern::new(&link.glob, pattern.recursive).ok()?))
    }

    fn names_in(
        &self,
        walk: &Walk<'_>,
        pattern: &NamePattern,
        mut sink: impl FnMut(Found) -> ControlFlow<()> + Send,
    ) -> Summary {
        let search =
            NameSearch { pattern, filter: &self.filter, start: walk.path(), containers: 0.into() };
        let mut summary = Summary::default();
        let sink = |event| {
            match event {
                Event::Item(Some(found)) => return sink(found),
                Event::Item(None) => summary.skipped.unreadable += 1,
                Event::Skipped(skip) => summary.skipped.count(skip),
            }
            ControlFlow::Continue(())
        };
        let end = walk.run(&search, sink);
        Summary { containers: search.containers.into_inner(), ..summary }.ended(end)
    }
}

impl std::fmt::Debug for NamePattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NamePattern").field("source", &self.source).finish_non_exhaustive()
    }
}
