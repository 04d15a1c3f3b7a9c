//! `compare_files`: how two files, or two directories, differ.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::ops::ControlFlow;

use fs_content::{Portion, WholeText};
use fs_edit::{Detail, Difference};
use fs_sandbox::{File, Kind, ResolvedPath};
use fs_search::{Found, NamePattern, Scope, Summary};
use fs_text::{Buffer, LineEnding, Remark};
use serde::Deserialize;

use super::diffs::counts;
use super::search_notes::note_skipped;
use super::{CURSOR, FileTool, PATH};
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::{ErrorCode, Result, ToolError};
use crate::format::{counted, suffix};
use crate::items::Items;
use crate::items::page_of_text;
use crate::reply::Reply;
use crate::schema::{Parameter, Type, required};

const MAX_TEXT_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
pub(crate) struct CompareFiles {
    path: String,
    other: String,
    cursor: Option<String>,
}

/// A directory's entries, by their paths below it.
type Entries = BTreeMap<ResolvedPath, Found>;

impl FileTool for CompareFiles {
    const NAME: &str = "compare_files";
    const TITLE: &str = "Compare files";
    const DESCRIPTION: &str =
        "A diff of two files' text, documents too, or what differs between two directories.";
    const PARAMETERS: &[Parameter] =
        &[PATH, required("other", Type::String, "The newer one"), CURSOR];

    fn run(self, call: &Call<'_>) -> Result<Reply> {
        let is_folder = |path: &str| match call.sandbox.open(path) {
            Ok(file) => Ok(call.is_archive(&file)),
            Err(error) => call.sandbox.list(path).map(|_| true).map_err(|_| error),
        };
        match (is_folder(&self.path)?, is_folder(&self.other)?) {
            (false, false) => self.files(call),
            (true, true) => self.directories(call),
            _ => Err(ToolError::invalid("give two files or two directories")),
        }
    }
}

impl CompareFiles {
    fn files(&self, call: &Call<'_>) -> Result<Reply> {
        let (old, new) = (call.sandbox.open(&self.path)?, call.sandbox.open(&self.other)?);
        let mut reply = call.reply();
        if have_same_bytes(&old, &new)? {
            reply.note("they are identical");
            return Ok(reply);
        }
        let (Some(old_text), Some(new_text)) = (text_of(call, &old)?, text_of(call, &new)?) else {
            reply.note(format!(
                "they differ, and are not both text: {} and {} bytes",
                old.metadata().size,
                new.metadata().size
            ));
            return Ok(reply);
        };
        if [&old_text, &new_text].into_iter().any(has_unread_parts) {
            reply.note("pictures, scans and attachments are not compared");
        }
        let plain = |whole: &WholeText| LineEnding::all_as_lf(&whole.text);
        let diff = Difference::between(new.path().clone(), plain(&old_text), plain(&new_text))
            .diff(Detail::FOR_REVIEW);
        if diff.text.is_empty() {
            reply
                .note("their text is the same, but their line ends, encoding or formatting differ");
            return Ok(reply);
        }
        reply.note(counts(&diff) + " lines");
        if old_text.text.contains("\r\n") != new_text.text.contains("\r\n") {
            reply.note("their line ends differ too");
        }
        let text = format!("--- {}\n+++ {}\n{}", old.path(), new.path(), diff.text);
        page_of_text(&(Self::NAME, old.path(), new.path()), self.cursor.as_deref(), &reply, &text)
    }

    fn directories(&self, call: &Call<'_>) -> Result<Reply> {
        let (old_top, old, mut summary) = entries_of(call, &self.path)?;
        let (new_top, new, other_summary) = entries_of(call, &self.other)?;
        summary.skipped.ignored += other_summary.skipped.ignored;
        summary.skipped.unreadable += other_summary.skipped.unreadable;
        let cursors = Cursors::of(&(Self::NAME, &self.path, &self.other));
        let first: ResolvedPath = cursors.read(self.cursor.as_deref())?.unwrap_or_default();

        let mut names = Vec::from_iter(old.keys().chain(new.keys()).filter(|name| **name >= first));
        names.sort();
        names.dedup();
        let mut items = Items::new(call.limits.reply_bytes, usize::MAX);
        let mut same = 0;
        for name in names {
            if *name != first && call.should_stop() {
                items.continue_at(Some(name));
                break;
            }
            // A directory stands for all that is in it.
            let is_in_both = |path: ResolvedPath| {
                [&old, &new].iter().all(|side| {
                    side.get(&path).is_some_and(|it| it.metadata.kind == Kind::Directory)
                })
            };
            if name.parent().is_some_and(|parent| !parent.is_top() && !is_in_both(parent)) {
                continue;
            }
            let (verb, found) = match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) => match are_alike(call, old, new) {
                    Ok(true) => {
                        same += u64::from(new.metadata.kind == Kind::File);
                        continue;
                    }
                    Ok(false) => ("changed", new),
                    Err(_) => ("not compared", new),
                },
                // Only the other side's ignore rules leave it out.
                (Some(_), None) if exists(call, &new_top.join(name.names())) => continue,
                (None, _) if exists(call, &old_top.join(name.names())) => continue,
                (Some(old), None) => ("removed", old),
                (None, new) => ("added", new.expect("the name is from one of them")),
            };
            if items
                .push(name, &format!("{verb}\t{}{}\n", found.path, suffix(found.metadata.kind)))
                .is_break()
            {
                break;
            }
        }
        items.finish(|shown, next| {
            let mut reply = call.reply();
            if next.is_none() && self.cursor.is_none() {
                reply.note(format!(
                    "{}{} the same",
                    if shown == 0 { "no difference: " } else { "" },
                    counted(same, "file")
                ));
            }
            note_skipped(&mut reply, &summary, ["hidden", "ignored", ""]);
            reply.cursor = next.map(|next| cursors.write(next));
            Ok(reply)
        })
    }
}

fn entries_of(call: &Call<'_>, path: &str) -> Result<(ResolvedPath, Entries, Summary)> {
    let search =
        call.search(&Scope { path: path.to_owned(), show_hidden: true, ..Scope::default() })?;
    let top = search.walk().path().clone();
    let interrupt = || call.should_stop();
    let mut entries = Entries::new();
    let summary = search.interrupt_when(&interrupt).names(&NamePattern::new("*", true)?, |found| {
        if let Some(name) = found.path.below(&top).filter(|name| !name.is_empty()) {
            entries.insert(ResolvedPath::from_names(name), found);
        }
        ControlFlow::Continue(())
    });
    if summary.interrupted_at.is_some() {
        return Err(ErrorCode::TooLarge
            .because(format!("{top} takes too long to list; compare a part of it")));
    }
    Ok((top, entries, summary))
}

fn exists(call: &Call<'_>, path: &ResolvedPath) -> bool {
    call.sandbox.open(path).is_ok() || call.sandbox.list(path).is_ok()
}

fn are_alike(call: &Call<'_>, old: &Found, new: &Found) -> Result<bool> {
    match (old.metadata.kind, new.metadata.kind) {
        (Kind::Directory, Kind::Directory) => Ok(true),
        (Kind::File, Kind::File) if old.metadata.size != new.metadata.size => Ok(false),
        (Kind::File, Kind::File) if !old.is_placeholder && !new.is_placeholder => {
            have_same_bytes(&call.sandbox.open(&old.path)?, &call.sandbox.open(&new.path)?)
        }
        (a, b) if a != b => Ok(false),
        _ => Err(ErrorCode::Unsupported.because("they can't be read")),
    }
}

fn have_same_bytes(old: &File, new: &File) -> Result<bool> {
    if old.metadata().size != new.metadata().size {
        return Ok(false);
    }
    let [mut a, mut b] = [old, new].map(|file| BufReader::with_capacity(64 << 10, file.clone()));
    let mut compare = || -> io::Result<bool> {
        loop {
            let (left, right) = (a.fill_buf()?, b.fill_buf()?);
            let length = left.len().min(right.len());
            if length == 0 || left[..length] != right[..length] {
                return Ok(left.is_empty() && right.is_empty());
            }
            a.consume(length);
            b.consume(length);
        }
    };
    compare().map_err(|cause| ToolError::io(new.path(), &cause))
}

fn text_of(call: &Call<'_>, file: &File) -> Result<Option<WholeText>> {
    let interrupt = || call.context.is_cancelled();
    let portion =
        Portion { enough_bytes: MAX_TEXT_BYTES, interrupt: &interrupt, ..Portion::default() };
    let whole = call.shared.contents().whole_text(file.clone(), &mut Buffer::default(), &portion);
    let whole = whole.map_err(|error| ToolError::converting(file.path(), error))?;
    if whole.as_ref().is_some_and(|whole| whole.is_cut) {
        let why = format!(
            "they differ, and {} has over the {} MiB of text that can be compared",
            file.path(),
            MAX_TEXT_BYTES >> 20
        );
        return Err(ErrorCode::TooLarge.because(why));
    }
    Ok(whole)
}

fn has_unread_parts(whole: &WholeText) -> bool {
    whole.document.as_ref().is_some_and(|document| {
        document.attachments() > 0
            || document.unread_in(0..document.text().len()) != Default::default()
            || document.parts().any(|part| {
                matches!(part.remark, Some(Remark::Scanned | Remark::Unreadable | Remark::Figure))
            })
    })
}
