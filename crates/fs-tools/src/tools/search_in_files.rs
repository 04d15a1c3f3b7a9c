//! `search_in_files`: finding lines by what they hold.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::ControlFlow;

use fs_content::Encodings;
use fs_outline::Outline;
use fs_sandbox::{File, ResolvedPath};
use fs_search::{
    ContentQuery, Detail, FileHits, Hit, Line, Options, Pattern, Resume, Scope, Search,
};
use fs_text::{Buffer, Bytes};
use serde::{Deserialize, Serialize};

use super::search_notes::note_shortfalls;
use super::{
    CURSOR, ENCODING, EXCLUDE, FileTool, GLOB, INCLUDE_IGNORED, NO_SYMBOL, SHOW_HIDDEN, WHOLE_WORD,
    tally,
};
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::{Result, ToolError};
use crate::fingerprint::Fingerprint;
use crate::format::{counted, quoted};
use crate::items::Items;
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional, required};

/// For more than this around a hit, `read_file` is the tool.
const MAX_CONTEXT: usize = 100;

/// Kept back for the note when a hit's context would fill the reply.
const NOTE_BYTES: usize = 300;

/// No more hits than this are held for one file, whatever `max_results` says.
const MAX_RESULTS: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SearchInFiles {
    query: String,
    path: String,
    regex: bool,
    whole_word: bool,
    case_sensitive: Option<bool>,
    glob: Vec<String>,
    exclude: Vec<String>,
    context: usize,
    show_symbols: bool,
    output: Output,
    from_end: bool,
    show_hidden: bool,
    include_ignored: bool,
    include_archives: bool,
    encoding: Option<String>,
    max_results: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Output {
    #[default]
    Lines,
    Files,
    Count,
    Tally,
}

impl FileTool for SearchInFiles {
    const NAME: &str = "search_in_files";
    const TITLE: &str = "Search file contents";
    const DESCRIPTION: &str = "Search the CONTENTS of files{documents}, recursively, like grep. Gives each file's path, then line:text. To find files by name use search_files.";
    const PARAMETERS: &[Parameter] = &[
        required("query", Type::String, ""),
        optional("path", Type::String, "File or directory"),
        optional("regex", Type::Boolean, "Within one line"),
        WHOLE_WORD,
        optional("case_sensitive", Type::Boolean, "Default: only if query has a capital"),
        GLOB,
        EXCLUDE,
        optional("context", Type::Count, "Lines around each hit"),
        optional("show_symbols", Type::Boolean, "Name the definition around each hit"),
        optional(
            "output",
            Type::Choice(&["lines", "files", "count", "tally"]),
            "tally counts each distinct match or first group, e.g. top errors",
        ),
        optional("from_end", Type::Boolean, "A file's last hits first, for logs"),
        SHOW_HIDDEN,
        INCLUDE_IGNORED,
        optional("include_archives", Type::Boolean, "Search inside zip, tar and 7z too"),
        ENCODING,
        optional("max_results", Type::Count, "Default 100"),
        CURSOR,
    ];

    fn run(self, call: &Call<'_>) -> Result<Reply> {
        let mut reply = call.reply();
        let max_results = self.max_results.unwrap_or(100).min(MAX_RESULTS);
        let query = self.compile(call, max_results, &mut reply)?;
        let Self { show_hidden, include_ignored, .. } = self;
        let scope = Scope {
            path: self.path.clone(),
            globs: self.glob.clone(),
            exclude: self.exclude.clone(),
            show_hidden,
            include_ignored,
        };
        let mut search = call.search(&scope)?;
        if self.include_archives {
            search = search.including_archives();
        }
        let encodings = call.encodings_for(&search, self.encoding.as_deref())?;
        let start = search.walk().path().clone();
        reply.note_respelling(search.walk().was_respelled(), &start);
        let one_file = search.walk().single_entry().map(|entry| entry.open()).transpose()?;

        let cursors =
            Cursors::of(&(Self::NAME, &self.query, &start, self.regex, self.output, self.from_end));
        if self.output == Output::Tally {
            let search = search.converting(call.converter).decoding(encodings);
            let request = tally::Request {
                query: &query,
                cursors,
                cursor: self.cursor.as_deref(),
                max_results,
            };
            return tally::reply(call, search, &request, reply, |reply, files| {
                self.note_no_match(reply, &start, files)
            });
        }
        let resume = self.resume_point(call, &cursors)?;
        let interrupt = || call.should_stop();
        let mut context_is_cut = false;
        let mut items = Items::new(reply.budget, max_results);
        let budget = reply.budget;
        let mut counts = Vec::new();
        let summary = search
            .converting(call.converter)
            .decoding(encodings.clone())
            .resume_at(&resume)
            .interrupt_when(&interrupt)
            .contents(&query, |file| {
                counts.push((file.count, file.matches));
                let outline = self.outline_of(call, &file.path, &encodings);
                self.add(&mut items, file, &outline, budget, &mut context_is_cut)
            });
        if context_is_cut {
            reply.note("some context cut to fit");
        }
        items.continue_at(summary.interrupted_at.clone());
        if let Some(count @ 1..) =
            summary.interrupted_at.as_ref().and_then(|resume| documents_from(call, &scope, resume))
        {
            reply.note(format!("{} not reached yet", counted(count, "document")));
        }

        items.finish(|shown, next| {
            let mut reply = reply.clone();
            if shown == 0 {
                self.note_no_match(&mut reply, &start, summary.files);
            } else if next.is_some() {
                reply.note(format!(
                    "{} shown",
                    counted(shown, if self.output == Output::Lines { "hit" } else { "file" })
                ));
            }
            if self.output == Output::Count {
                note_matches(&mut reply, &counts[..shown]);
            }
            note_shortfalls(&mut reply, &summary);
            if summary.skipped.binary > 0 && one_file.clone().is_some_and(may_be_utf16) {
                reply.note("if it is UTF-16 without a byte-order mark, pass encoding=\"utf-16le\"");
            }
            reply.cursor = next.map(|Resume { path, line, landmark }| {
                // A line number is worth nothing once its file has changed.
                let fingerprint = (*line > 0)
                    .then(|| Fingerprint::of(&call.sandbox.open(path).ok()?).ok())
                    .flatten();
                cursors.write(&(path, line, fingerprint, landmark))
            });
            Ok(reply)
        })
    }
}

impl SearchInFiles {
    fn compile(
        &self,
        call: &Call<'_>,
        max_results: usize,
        reply: &mut Reply,
    ) -> Result<ContentQuery> {
        let options = Options {
            is_regex: self.regex,
            case_sensitive: self.case_sensitive,
            whole_word: self.whole_word,
        };
        let advice = if self.regex { "; for plain text, set regex=false" } else { "" };
        let pattern = Pattern::new(&self.query, options)
            .map_err(|error| ToolError::invalid(format!("{error}{advice}")))?;
        let mut query = ContentQuery::new(pattern);
        query.detail = match self.output {
            Output::Lines => Detail::Lines,
            Output::Files => Detail::Presence,
            Output::Count => Detail::Count,
            Output::Tally => Detail::Tally,
        };
        if self.context > MAX_CONTEXT {
            reply.note(format!("context cut to {MAX_CONTEXT}"));
        }
        query.context = self.context.min(MAX_CONTEXT);
        query.from_end = self.from_end;
        // One more than fits, which tells whether a cursor is needed and where it points.
        query.max_hits_per_file = max_results + 1;
        query.max_line_bytes = call.limits.line_bytes;
        Ok(query)
    }

    fn resume_point(&self, call: &Call<'_>, cursors: &Cursors) -> Result<Resume> {
        let (path, line, fingerprint, landmark): (ResolvedPath, u64, Option<Fingerprint>, _) =
            cursors.read(self.cursor.as_deref())?.unwrap_or_default();
        if let Some(fingerprint) = fingerprint {
            let gone = |_| {
                crate::ErrorCode::Changed
                    .because("the file that the cursor points into is gone; start again without it")
            };
            fingerprint.check(&call.sandbox.open(&path).map_err(gone)?)?;
        }
        Ok(Resume { path, line, landmark })
    }

    /// It is empty unless symbols are wanted and can be had.
    fn outline_of(&self, call: &Call<'_>, path: &ResolvedPath, encodings: &Encodings) -> Outline {
        if !self.show_symbols || self.output != Output::Lines {
            return Outline::default();
        }
        let outline =
            call.sandbox.open(path).ok().and_then(|file| call.outline_in(&file, encodings).ok()?);
        outline.unwrap_or_default()
    }

    fn add(
        &self,
        items: &mut Items<Resume>,
        file: FileHits,
        outline: &Outline,
        budget: usize,
        context_is_cut: &mut bool,
    ) -> ControlFlow<()> {
        let at = |line| Resume { path: file.path.clone(), line, landmark: file.landmark };
        match self.output {
            Output::Files => return items.push(at(0), &format!("{}\n", file.path)),
            Output::Count => return items.push(at(0), &format!("{}\t{}\n", file.path, file.count)),
            Output::Lines | Output::Tally => {}
        }
        let mut shown = HashSet::new();
        let mut text = format!("{}{}\n", if items.is_empty() { "" } else { "\n" }, file.path);
        let mut last_symbol = None;
        for hit in &file.hits {
            let symbol = outline.around(hit.line.number);
            if symbol != last_symbol {
                match symbol {
                    // The hit says as much itself.
                    Some(symbol) if symbol.line == hit.line.number => {}
                    Some(symbol) => _ = writeln!(text, "{}={}", symbol.line, symbol.signature),
                    None => text += NO_SYMBOL,
                }
                last_symbol = symbol;
            }
            let (before, after) = context_within(
                hit,
                budget.saturating_sub(NOTE_BYTES + 3 * file.path.names().len()),
            );
            *context_is_cut |= before.len() + after.len() < hit.before.len() + hit.after.len();
            for line in before
                .iter()
                .chain([&hit.line])
                .chain(after)
                .filter(|line| shown.insert(line.number))
            {
                _ = match (line.number == hit.line.number, &hit.part) {
                    (true, Some(part)) => writeln!(text, "{}:[{part}] {}", line.number, line.text),
                    (true, None) => writeln!(text, "{}:{}", line.number, line.text),
                    (false, _) => writeln!(text, "{}-{}", line.number, line.text),
                };
            }
            items.push(at(hit.line.number), &text)?;
            text.clear();
        }
        ControlFlow::Continue(())
    }

    fn note_no_match(&self, reply: &mut Reply, start: &ResolvedPath, files: u64) {
        let more = if self.cursor.is_some() { "more " } else { "" };
        let globs = if self.glob.is_empty() {
            String::new()
        } else {
            format!(" matching glob {}", quoted(&self.glob.join(" ")))
        };
        reply.note(format!(
            "no {more}matches for {} in {}{globs} under {}",
            quoted(&self.query),
            counted(files, "file"),
            start
        ));
        let signs = ["|", ".*", ".+", "\\", "[", "(?", "^", "$", "+", "?", "*", "{"];
        if !self.regex
            && signs.iter().any(|sign| self.query.contains(sign))
            && Pattern::regex(&self.query, None).is_ok()
        {
            reply.note("the query was taken literally (set regex=true)");
        }
        let is_word = |word: &str| {
            word.trim_end_matches(['?', ',', '.'])
                .chars()
                .all(|it| it.is_alphanumeric() || "'-_".contains(it))
        };
        // Chinese and Japanese have several words without a space.
        let has_several = self.query.trim().contains(' ')
            || self.query.chars().filter(|it| *it >= '\u{3040}').count() >= 4;
        if self.cursor.is_none() && has_several && self.query.split(' ').all(is_word) {
            reply.note("for these words in any order or form, use find_relevant");
        }
    }
}

fn may_be_utf16(file: File) -> bool {
    fs_text::may_be_utf16(&mut Bytes::new(file, &mut Buffer::default())).unwrap_or(false)
}

/// `counts` are each file's lines and matches. The results give only the lines.
fn note_matches(reply: &mut Reply, counts: &[(u64, u64)]) {
    let lines: u64 = counts.iter().map(|(lines, _)| lines).sum();
    let matches: u64 = counts.iter().map(|(_, matches)| matches).sum();
    if matches > lines {
        reply.note(format!("counts are lines: {matches} matches in {}", counted(lines, "line")));
    }
}

/// How many files from `resume` on are named like documents, if that can be told in a moment.
fn documents_from(call: &Call<'_>, scope: &Scope, resume: &Resume) -> Option<u64> {
    let started = std::time::Instant::now();
    let mut count = 0;
    let interrupt = || started.elapsed().as_millis() > 500;
    let names = fs_search::NamePattern::new(&fs_content::document_glob(), true).ok()?;
    let summary = Search::new(call.sandbox, scope)
        .ok()?
        .resume_at(resume)
        .interrupt_when(&interrupt)
        .names(&names, |_| {
            count += 1;
            ControlFlow::Continue(())
        });
    summary.interrupted_at.is_none().then_some(count)
}

/// A hit's context, less its outer lines if it would take more than `room`.
fn context_within(hit: &Hit, room: usize) -> (&[Line], &[Line]) {
    let mut before = &hit.before[..];
    let mut after = &hit.after[..];
    let bytes = |lines: &[Line]| lines.iter().map(|line| line.text.len() + 12).sum::<usize>();
    while bytes(before) + bytes(after) > room.saturating_sub(hit.line.text.len()) {
        if before.len() > after.len() {
            before = &before[1..]
        } else {
            after = &after[..after.len() - 1]
        }
    }
    (before, after)
}
