//! `search_files`: finding entries by name.

mod duplicates;
mod since;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::SystemTime;

use fs_sandbox::{Kind, ResolvedPath};
use fs_search::{Found, NamePattern, Resume, Scope, Search, Summary};
use serde::{Deserialize, Serialize};

use super::search_notes::note_shortfalls;
use super::{CURSOR, EXCLUDE, FileTool, INCLUDE_IGNORED, SHOW_HIDDEN};
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::{Result, ToolError};
use crate::format::{counted, entry_line, quoted};
use crate::items::{Items, page_of_text};
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

/// No line is shorter, which bounds how many can fit a reply.
const MIN_LINE_BYTES: usize = 24;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SearchFiles {
    pattern: String,
    modified_after: Option<String>,
    duplicates: bool,
    path: String,
    recursive: bool,
    exclude: Vec<String>,
    show_hidden: bool,
    include_ignored: bool,
    sort: Sort,
    max_results: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sort {
    #[default]
    Path,
    Modified,
    Size,
}

/// An entry's place in an order by time or size: greatest first, then by path.
type Rank = (Reverse<i128>, ResolvedPath);

#[derive(Default, Serialize, Deserialize)]
struct Position {
    /// Where the walk starts.
    from: ResolvedPath,
    /// In an order by time or size, the first entry still to show.
    rank: Option<Rank>,
}

impl FileTool for SearchFiles {
    const NAME: &str = "search_files";
    const TITLE: &str = "Find files by name";
    const DESCRIPTION: &str = "Find files and directories by NAME, ignoring case and accents. Does not look inside files; for that use search_in_files.";
    const PARAMETERS: &[Parameter] = &[
        optional("pattern", Type::String, "Part of a name, or a glob: *.md, src/**/*.ts"),
        optional("path", Type::String, "Directory to search"),
        optional(
            "recursive",
            Type::Boolean,
            "Search subfolders too; implied by / or ** in pattern",
        ),
        optional("modified_after", Type::String, "A date, or a span such as 7d"),
        optional("duplicates", Type::Boolean, "Only files with identical contents, in groups"),
        EXCLUDE,
        SHOW_HIDDEN,
        INCLUDE_IGNORED,
        optional("sort", Type::Choice(&["path", "modified", "size"]), "Newest or largest first"),
        optional("max_results", Type::Count, "Default 200"),
        CURSOR,
    ];

    fn run(mut self, call: &Call<'_>) -> Result<Reply> {
        let since = self.modified_after.as_deref().map(since::parse).transpose()?;
        if self.pattern.is_empty() {
            if since.is_none() && !self.duplicates {
                return Err(ToolError::invalid("pattern is required; use * to match every name"));
            }
            self.pattern = "**".to_owned();
        }
        // A directory's time changes with its entries, which would only repeat them.
        let is_recent = |found: &Found| {
            since.is_none_or(|since| {
                found.metadata.modified > since && found.metadata.kind != Kind::Directory
            })
        };
        let pattern = NamePattern::new(&call.sandbox.rebase_glob(&self.pattern), self.recursive)?;
        let Self { show_hidden, include_ignored, sort, .. } = self;
        let scope = Scope {
            path: self.path,
            globs: Vec::new(),
            exclude: self.exclude,
            show_hidden,
            include_ignored,
        };
        let search = call.search(&scope)?;
        let start = search.walk().path().clone();
        let cursors = Cursors::of(&(Self::NAME, &self.pattern, &start, sort));
        if self.duplicates {
            let identity = ("duplicates", &self.pattern, &start);
            let (reply, text) = duplicates_in(call, search, &pattern, &is_recent);
            return page_of_text(&identity, self.cursor.as_deref(), &reply, &text);
        }
        let position: Position = cursors.read(self.cursor.as_deref())?.unwrap_or_default();

        let mut reply = call.reply();
        reply.note_respelling(search.walk().was_respelled(), &start);
        let resume = Resume::at(position.from.clone());
        let interrupt = || call.should_stop();
        let search = search.resume_at(&resume).interrupt_when(&interrupt);
        let max_results = self.max_results.unwrap_or(200).min(reply.budget / MIN_LINE_BYTES);
        let mut items = Items::new(reply.budget, max_results);
        let summary = if sort == Sort::Path {
            search.names(&pattern, |found| {
                if !is_recent(&found) {
                    return ControlFlow::Continue(());
                }
                items.push(Position { from: found.path.clone(), rank: None }, &line(&found))
            })
        } else {
            let (best, summary) = greatest(
                &search,
                &pattern,
                &is_recent,
                sort,
                position.rank.as_ref(),
                max_results + 1,
            );
            _ = best.into_iter().try_for_each(|(rank, found)| {
                items
                    .push(Position { from: position.from.clone(), rank: Some(rank) }, &line(&found))
            });
            summary
        };
        let unsearched = summary.interrupted_at.clone().map(|resume| resume.path);
        items.continue_at(unsearched.clone().map(|from| Position { from, rank: None }));

        items.finish(|shown, next| {
            let mut reply = reply.clone();
            if shown == 0 {
                reply.note(format!(
                    "no {}names match {} in {}",
                    if self.cursor.is_some() { "more " } else { "" },
                    quoted(&self.pattern),
                    start
                ));
                if let Some(since) = since {
                    reply.note(format!(
                        "only what was modified after {} counts",
                        crate::format::time(since)
                    ));
                } else if summary.containers > 0 {
                    reply
                        .note("archives and messages are looked into only if one is given as path");
                }
            } else if next.is_some() {
                reply.note(format!("{} shown", counted(shown, "match")));
            }
            if !pattern.is_recursive() {
                reply.note("subfolders left out (recursive=true)");
            }
            note_shortfalls(&mut reply, &summary);
            reply.cursor = match &unsearched {
                // Ranks would only page through the part searched, and never get beyond it.
                Some(from) if sort != Sort::Path => {
                    reply.note(format!("these are only the top of what precedes {from}"));
                    Some(cursors.write(&Position { from: from.clone(), rank: None }))
                }
                _ => next.map(|next| cursors.write(next)),
            };
            Ok(reply)
        })
    }
}

/// A reply with its note, and the groups with an empty line between them.
fn duplicates_in(
    call: &Call<'_>,
    search: Search<'_>,
    pattern: &NamePattern,
    is_wanted: &(dyn Fn(&Found) -> bool + Sync),
) -> (Reply, String) {
    let interrupt = || call.should_stop();
    let mut files = Vec::new();
    let summary = search.interrupt_when(&interrupt).names(pattern, |found| {
        files.extend(Some(found).filter(is_wanted));
        ControlFlow::Continue(())
    });
    let found = duplicates::among(call, files);
    let mut reply = call.reply();
    let wasted: u64 = found.groups.iter().map(|group| duplicates::wasted(group)).sum();
    reply.note(format!(
        "{} of identical files, whose extra copies take {wasted} bytes",
        counted(found.groups.len(), "group")
    ));
    if found.unread > 0 {
        reply.note(format!(
            "{} not compared, being unreadable, in the cloud or past the time limit",
            counted(found.unread, "file")
        ));
    }
    if !pattern.is_recursive() {
        reply.note("subfolders left out (set recursive=true)");
    }
    note_shortfalls(&mut reply, &summary);
    let groups = found.groups.iter().map(|group| String::from_iter(group.iter().map(line)));
    (reply, Vec::from_iter(groups).join("\n"))
}

fn line(found: &Found) -> String {
    entry_line(&found.path, found.metadata.kind, Some(&found.metadata))
}

/// The first `count` matches in order of rank, from `first` on, holding no more than that many.
fn greatest(
    search: &Search<'_>,
    pattern: &NamePattern,
    is_wanted: &(dyn Fn(&Found) -> bool + Sync),
    sort: Sort,
    first: Option<&Rank>,
    count: usize,
) -> (BTreeMap<Rank, Found>, Summary) {
    let mut best = BTreeMap::new();
    let summary = search.names(pattern, |found| {
        let value = match (sort, found.metadata.modified.duration_since(SystemTime::UNIX_EPOCH)) {
            (Sort::Size, _) if found.metadata.kind == Kind::Directory => -1,
            (Sort::Size, _) => found.metadata.size.into(),
            (_, Ok(since)) => since.as_nanos() as i128,
            (_, Err(before)) => -(before.duration().as_nanos() as i128),
        };
        let rank = (Reverse(value), found.path.clone());
        if is_wanted(&found) && first.is_none_or(|first| rank >= *first) {
            best.insert(rank, found);
            if best.len() > count {
                best.pop_last();
            }
        }
        ControlFlow::Continue(())
    });
    (best, summary)
}
