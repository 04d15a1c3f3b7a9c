//! What both searches say about what they left out.

use fs_search::{Skipped, Summary};

use crate::reply::Reply;

pub(super) fn note_shortfalls(reply: &mut Reply, summary: &Summary) {
    let Skipped { hidden, ignored, binary, unreadable, links, special, too_large, .. } =
        summary.skipped;
    let counts = [
        (hidden, "hidden (show_hidden=true)"),
        (ignored, "ignored (include_ignored=true)"),
        (binary, "binary"),
        (unreadable, "unreadable"),
        (links, "linked"),
        (special, "special"),
        (too_large, "too large"),
    ];
    let skipped: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    if !skipped.is_empty() {
        reply.note(format!("skipped {}", skipped.join(", ")));
    }
    if summary.interrupted_at.is_some() {
        reply.note("stopped at the time limit");
    }
}
