//! What takes the space in a directory.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::ops::ControlFlow;

use fs_sandbox::{Kind, ResolvedPath};
use fs_search::{NamePattern, Scope};

use crate::call::Call;
use crate::error::Result;
use crate::format::{counted, suffix};
use crate::items::page_of_text;
use crate::reply::Reply;

/// Below the first level, an entry is shown only if it takes one part in this many.
const LEAST_SHARE: u64 = 100;

/// An entry, with all that is in it.
struct Total {
    kind: Kind,
    bytes: u64,
    files: u64,
    children: BTreeMap<String, Total>,
}

/// Hidden and ignored entries count, since they take space too.
pub(super) fn list(
    call: &Call<'_>,
    top: &ResolvedPath,
    depth: usize,
    cursor: Option<&str>,
) -> Result<Reply> {
    let scope = Scope {
        path: top.to_string(),
        show_hidden: true,
        include_ignored: true,
        ..Scope::default()
    };
    let interrupt = || call.should_stop();
    let mut whole = Total::of(Kind::Directory);
    let mut linked = HashSet::new();
    let summary = call.search(&scope)?.interrupt_when(&interrupt).names(
        &NamePattern::new("*", true)?,
        |found| {
            let Some(names) = found.path.below(top).filter(|names| !names.is_empty()) else {
                return ControlFlow::Continue(());
            };
            let is_file = found.metadata.kind == Kind::File;
            let takes_room =
                is_file && (found.metadata.links == 1 || linked.insert(found.metadata.id));
            let mut names = names.split('/').take(depth);
            let mut total = &mut whole;
            loop {
                total.bytes += if takes_room { found.metadata.size } else { 0 };
                total.files += u64::from(is_file);
                let Some(name) = names.next() else { return ControlFlow::Continue(()) };
                // A directory comes before what is in it, so a new name is that of this very entry.
                total = total
                    .children
                    .entry(name.to_owned())
                    .or_insert_with(|| Total::of(found.metadata.kind));
            }
        },
    );

    let mut reply = call.reply();
    reply.note(format!("{} bytes in {}, largest first", whole.bytes, counted(whole.files, "file")));
    if depth > 1 {
        reply.note("below the first level, only what takes 1% or more");
    }
    if summary.skipped.unreadable > 0 {
        reply.note(format!("{} unreadable, and not counted", summary.skipped.unreadable));
    }
    if let Some(resume) = &summary.interrupted_at {
        reply.note(format!(
            "stopped at the time limit, so nothing from {} on is counted",
            resume.path
        ));
    }
    let mut text = String::new();
    whole.write_children(top, 0, whole.bytes / LEAST_SHARE, &mut text);
    page_of_text(&("sizes", top, depth), cursor, &reply, &text)
}

impl Total {
    fn of(kind: Kind) -> Self {
        Self { kind, bytes: 0, files: 0, children: BTreeMap::new() }
    }

    fn write_children(
        &self,
        top: &ResolvedPath,
        level: usize,
        least_bytes: u64,
        text: &mut String,
    ) {
        let mut children = Vec::from_iter(
            self.children.iter().filter(|(_, it)| level == 0 || it.bytes > least_bytes),
        );
        children.sort_by_key(|(_, child)| std::cmp::Reverse(child.bytes));
        for (name, child) in children {
            let name = if level == 0 && top.is_top() { &top.join(name).to_string() } else { name };
            _ = write!(text, "{}{name}{}\t{}", "  ".repeat(level), suffix(child.kind), child.bytes);
            if child.kind == Kind::Directory {
                _ = write!(text, "\t{}", counted(child.files, "file"));
            }
            text.push('\n');
            child.write_children(top, level + 1, least_bytes, text);
        }
    }
}
