//! `list_changes`: what these tools have changed.

use fs_edit::{Change, Contents, Detail, Touched, Verb};
use fs_sandbox::AnyPath;
use serde::Deserialize;

use super::diffs::{counts, under_path};
use super::{CURSOR, FileTool, MAX_BYTES};
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::Result;
use crate::format::{cut, time};
use crate::items::{Items, page_of_text};
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

const CHANGES_AT_ONCE: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ListChanges {
    change: Option<String>,
    path: Option<String>,
    max_bytes: Option<usize>,
    cursor: Option<String>,
}

impl FileTool for ListChanges {
    const NAME: &str = "list_changes";
    const TITLE: &str = "List changes";
    const DESCRIPTION: &str = "Recent changes made by these tools, or the diff of one.";
    const PARAMETERS: &[Parameter] = &[
        optional("change", Type::String, "Give this change's diff"),
        optional("path", Type::String, "Only this file or directory"),
        MAX_BYTES,
        CURSOR,
    ];

    fn run(self, call: &Call<'_>) -> Result<Reply> {
        let path = self
            .path
            .as_deref()
            .filter(|path| !call.sandbox.list(*path).is_ok_and(|it| it.path().is_top()));
        match &self.change {
            Some(id) => self.diff(call, super::bare_id(id), path),
            None => self.list(call, path),
        }
    }
}

impl ListChanges {
    fn list(&self, call: &Call<'_>, path: Option<&str>) -> Result<Reply> {
        let editor = call.editor()?;
        let cursors = Cursors::of(&(Self::NAME, path));
        // An id, not a place in the list, so that newer changes shift nothing.
        let first: Option<u64> = cursors.read(self.cursor.as_deref())?;
        let count = if first.is_some() { usize::MAX } else { CHANGES_AT_ONCE + 1 };
        let changes = match path {
            Some(path) => editor.recent_at(call.sandbox, path, count)?,
            None => editor.recent(call.sandbox, count)?,
        };
        let number = |change: &Change| {
            change.id.split('-').next().and_then(|it| it.parse().ok()).unwrap_or(0)
        };
        let empty = call.reply_of_size(self.max_bytes)?;
        let mut items = Items::new(empty.budget, CHANGES_AT_ONCE);
        let mut due =
            changes.iter().filter(|change| first.is_none_or(|first| number(change) <= first));
        _ = due.try_for_each(|change| items.push(number(change), &line(change)));
        items.finish(|shown, next| {
            let mut reply = empty.clone();
            if shown == 0 {
                reply.note("there are no changes to list");
            }
            reply.cursor = next.map(|next| cursors.write(next));
            Ok(reply)
        })
    }

    fn diff(&self, call: &Call<'_>, id: &str, path: Option<&str>) -> Result<Reply> {
        let (change, touched) =
            call.editor()?.review(call.sandbox, id, path.map(AnyPath::from), call.encodings)?;
        let mut reply = call.reply_of_size(self.max_bytes)?;
        reply.note(format!("{}, at {}", cut(&change.summary, 200), time(change.time)));
        if touched.is_empty() {
            reply.note("it has no part at that path");
        }
        // Whoever names one file gets what it lost in full.
        let is_one_file = path.is_some() && touched.len() == 1;
        let detail = Detail {
            deleted_lines: if is_one_file { usize::MAX } else { Detail::FOR_REVIEW.deleted_lines },
            ..Detail::FOR_REVIEW
        };
        let mut summary = String::new();
        let mut hunks = String::new();
        for entry in &touched {
            let (line, diff) = describe(entry, detail);
            summary += &line;
            hunks += &diff;
        }
        if hunks.contains(" more lines deleted\n") {
            reply.note("for all of a long deletion, give its file in path");
        }
        page_of_text(&(Self::NAME, id, path), self.cursor.as_deref(), &reply, &(summary + &hunks))
    }
}

pub(super) fn line(change: &Change) -> String {
    format!("{}\t{}\t{}\n", change.id, time(change.time), cut(&change.summary, 200))
}

/// An entry's line, and its hunks.
fn describe(Touched { path, verb, contents, .. }: &Touched, detail: Detail) -> (String, String) {
    let mut words = match verb {
        Verb::Created => vec!["created".to_owned()],
        Verb::Appended => vec!["appended".to_owned()],
        Verb::Deleted => vec!["deleted".to_owned()],
        Verb::MovedFrom(source) => vec![format!("moved from {source}")],
        Verb::ReplacedBy(source) => {
            vec![format!("moved from {source}, over the file that was here")]
        }
        _ => Vec::new(),
    };
    let mut hunks = String::new();
    match contents {
        Contents::Text(difference) | Contents::TextSince(difference) => {
            let mut diff = difference.diff(detail);
            // Its line numbers count from the first appended line.
            if let (Verb::Appended, Some((_, lines))) = (verb, diff.text.split_once('\n')) {
                diff.text = format!("@@ at the end @@\n{lines}");
            }
            words.push(counts(&diff));
            hunks = under_path(path, &diff);
        }
        Contents::Withheld(why) => words.push(format!("not shown, since {why}")),
        _ => {}
    }
    if matches!(contents, Contents::TextSince(_)) {
        words.push("with what another program has changed since".to_owned());
    }
    let slash = if *contents == Contents::Directory { "/" } else { "" };
    (format!("{path}{slash}\t{}\n", words.join(", ")), hunks)
}
