//! The definitions of one name, wherever they are in a directory.

use std::ops::ControlFlow;

use fs_outline::Language;
use fs_sandbox::ResolvedPath;
use fs_search::{ContentQuery, Detail, Pattern, Resume, Search};

use super::{Request, entry_with_parent};
use crate::error::Result;
use crate::format::quoted;
use crate::items::Items;
use crate::reply::Reply;
use crate::tools::search_notes::note_skipped;

pub(super) fn outline(request: Request<'_>, search: Search<'_>, name: &str) -> Result<Reply> {
    let Request { call, cursors, cursor, mut reply } = request;
    let top = search.walk().path().clone();
    // Only a file that has the name's last part is worth parsing.
    let mut parts = name.split('(').next().unwrap_or(name).split(['.', ':', '#', '/', '\\', '>']);
    let last_part = parts.rfind(|part| !part.trim().is_empty()).unwrap_or(name).trim();
    let mut query = ContentQuery::new(Pattern::literal(last_part, None)?);
    query.detail = Detail::Presence;

    let (path, shown_before): (ResolvedPath, usize) = cursors.read(cursor)?.unwrap_or_default();
    let resume = Resume::at(path);
    let interrupt = || call.should_stop();
    let mut items = Items::new(reply.budget, usize::MAX);
    let mut failed = 0;
    let search = search.converting(call.converter).decoding(call.encodings.clone());
    let mut summary =
        search.resume_at(&resume).interrupt_when(&interrupt).contents(&query, |found| {
            let path = found.path;
            let is_data = Language::of(path.name(), "")
                .is_some_and(|language| !language.is_code() && language != Language::Markdown);
            if is_data {
                return ControlFlow::Continue(());
            }
            if path != resume.path && call.should_stop() {
                items.continue_at(Some((path, 0)));
                return ControlFlow::Break(());
            }
            let outline =
                call.sandbox.open(&path).map_err(Into::into).and_then(|file| call.outline(&file));
            failed += u64::from(outline.is_err());
            let outline = outline.ok().flatten().unwrap_or_default();
            let mut heading = format!("{path}\n");
            let skipped = if path == resume.path { shown_before } else { 0 };
            for (index, definition) in
                outline.wholly_named(name).into_iter().enumerate().skip(skipped)
            {
                heading += &entry_with_parent(definition, &outline, 1);
                items.push((path.clone(), index), &std::mem::take(&mut heading))?;
            }
            ControlFlow::Continue(())
        });
    items.continue_at(summary.interrupted_at.clone().map(|resume| (resume.path, 0)));

    summary.skipped.failed_documents += failed;
    if items.is_empty() {
        reply.note(format!("no definition or heading named {} under {top}", quoted(name)));
        note_skipped(&mut reply, &summary, ["hidden", "ignored", "(name one in path)"]);
    } else if failed > 0 {
        reply.note(format!("{failed} with that text could not be outlined"));
    }
    items.finish(|_, next| {
        let mut reply = reply.clone();
        reply.cursor = next.map(|next| cursors.write(next));
        Ok(reply)
    })
}
