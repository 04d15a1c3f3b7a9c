//! `list_directory`: one directory in detail, or a tree of names.

mod sizes;
mod tree;

use fs_sandbox::{Hidden, Kind};
use serde::Deserialize;

use self::tree::Tree;
use super::{CURSOR, FileTool, SHOW_HIDDEN};
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::Result;
use crate::format::{counted, entry_line, listed_name};
use crate::items::Items;
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ListDirectory {
    path: String,
    depth: Option<u64>,
    sizes: bool,
    show_hidden: bool,
    cursor: Option<String>,
}

impl FileTool for ListDirectory {
    const NAME: &str = "list_directory";
    const TITLE: &str = "List directory";
    const DESCRIPTION: &str = "List a directory: name, bytes, modified time. With depth above 1, a tree of names: the way to get an overview of a project.";
    const PARAMETERS: &[Parameter] = &[
        optional("path", Type::String, "Default: the top"),
        optional("depth", Type::Count, "Levels to show; default 1"),
        optional("sizes", Type::Boolean, "Each directory's total bytes and files, largest first"),
        SHOW_HIDDEN,
        CURSOR,
    ];

    fn run(self, call: &Call<'_>) -> Result<Reply> {
        let directory = call.sandbox.list(&self.path)?;
        if self.sizes {
            let depth = self.depth.unwrap_or(1).min(u16::MAX.into()) as usize;
            return sizes::list(call, directory.path(), depth, self.cursor.as_deref());
        }
        let cursors = Cursors::of(&(Self::NAME, directory.path()));
        let dotfiles = if self.show_hidden { Hidden::Shown } else { Hidden::LeftOut };
        let all = directory.sorted(dotfiles);
        let mut hidden = all.count_left_out();
        // A cursor holds a name, not an index, so that new and deleted entries shift nothing.
        let first = match cursors.read::<(bool, String)>(self.cursor.as_deref())? {
            Some((true, file)) => all.position_of(&file, Kind::File),
            Some((false, subdirectory)) => all.position_of(&subdirectory, Kind::Directory),
            None => 0,
        };
        // No more than this fit, since each takes a name and a line end.
        let fitting = call.limits.reply_bytes / 2 + 1;
        let entries = &Vec::from_iter(all.entries_from(first).take(fitting));

        let mut reply = call.reply();
        reply.note_respelling(directory.was_respelled(), directory.path());
        let depth = self.depth.unwrap_or(1);
        let tree = (depth > 1).then(|| Tree::grow(call, &directory, entries, depth, dotfiles));
        let mut items = Items::new(reply.budget, usize::MAX);
        _ = entries.iter().enumerate().try_for_each(|(index, entry)| match &tree {
            _ if !items.is_empty() && index % 64 == 0 && tree.is_none() && call.should_stop() => {
                items.continue_at(Some(entry));
                std::ops::ControlFlow::Break(())
            }
            Some(tree) => items.push(entry, &tree.render(index)),
            None => items.push(
                entry,
                &entry_line(
                    listed_name(&directory, entry),
                    entry.kind(),
                    entry.metadata().ok().as_ref(),
                ),
            ),
        });

        if let Some(tree) = &tree {
            hidden += tree.hidden;
            tree.describe(&mut reply);
        }
        if hidden > 0 {
            reply.note(format!("{hidden} hidden not shown (show_hidden=true)"));
        } else if entries.is_empty() {
            reply.note(format!(
                "{} has no{} entries",
                directory.path(),
                if first > 0 { " more" } else { "" }
            ));
        }
        if directory.path().is_top() && call.sandbox.names_folders() {
            call.sandbox
                .folders()
                .into_iter()
                .filter_map(|folder| folder.problem)
                .for_each(|problem| reply.note(problem.to_string()));
        }
        items.finish(|shown, next| {
            let mut reply = reply.clone();
            if shown < all.count() && shown > 0 {
                reply.note(format!(
                    "{}-{} of {}",
                    first + 1,
                    first + shown,
                    counted(all.count(), "entry")
                ));
            }
            reply.cursor =
                next.map(|entry| cursors.write(&(entry.kind() != Kind::Directory, entry.name())));
            Ok(reply)
        })
    }
}
