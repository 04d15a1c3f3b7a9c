//! A tree of names that spends the budget on its upper levels first.

use fs_sandbox::{Directory, Entry, Hidden, Ignores, Kind, ResolvedPath};

use crate::call::Call;
use crate::format::{counted, listed_name, suffix};
use crate::reply::Reply;

/// Kept back for the note.
const NOTE_BYTES: usize = 200;
const INDENT: &str = "  ";
const CUT: &str = " …";
const IGNORED: &str = " (ignored)";
const UNREADABLE: &str = " (unreadable)";

pub(super) struct Tree {
    top: Vec<Node>,
    pub(super) hidden: usize,
}

struct Node {
    /// Its name and kind.
    label: String,
    mark: &'static str,
    /// The path and the rules above it, for a directory that is yet to be opened.
    unopened: Option<(ResolvedPath, Ignores)>,
    children: Vec<Node>,
}

impl Tree {
    pub(super) fn grow(
        call: &Call<'_>,
        directory: &Directory,
        entries: &[Entry<'_>],
        depth: u64,
        dotfiles: Hidden,
    ) -> Self {
        let ignores = Ignores::above(call.sandbox, directory.path()).within(directory);
        let mut top = nodes(directory, entries, &ignores, true);
        let mut hidden = 0;
        let mut room = call.reply().room().saturating_sub(NOTE_BYTES + cost(&top, 0));

        let mut level: Vec<&mut Node> = top.iter_mut().collect();
        for indent in (1..depth as usize).take_while(|_| !call.should_stop()) {
            let mut candidates = Vec::new();
            for node in level.into_iter().take_while(|_| !call.should_stop()) {
                let Some((path, above)) = node.unopened.take() else { continue };
                // By path, not by handle: a whole level's handles would be too many.
                let Ok(directory) = call.sandbox.list(&path) else {
                    room = room.saturating_sub(UNREADABLE.len());
                    node.mark = UNREADABLE;
                    continue;
                };
                let sorted = directory.sorted(dotfiles);
                let entries = Vec::from_iter(sorted.entries_from(0));
                let children = nodes(
                    &directory,
                    &entries,
                    &above.within(&directory),
                    indent + 1 < depth as usize,
                );
                let bytes = cost(&children, indent);
                if bytes <= room {
                    candidates.push((bytes, node, children, sorted.count_left_out()));
                }
            }
            // Small directories first, so that one huge one doesn't crowd out the rest.
            candidates.sort_by_key(|(bytes, ..)| *bytes);
            level = Vec::new();
            for (bytes, node, children, hidden_here) in candidates {
                let Some(left) = room.checked_sub(bytes) else { break };
                room = left + CUT.len();
                hidden += hidden_here;
                node.mark = "";
                node.children = children;
                level.extend(&mut node.children);
            }
            if level.is_empty() {
                break;
            }
        }
        Self { top, hidden }
    }

    /// The lines of one top-level entry.
    pub(super) fn render(&self, index: usize) -> String {
        let mut text = String::new();
        visit(&self.top[index..=index], 0, &mut |node, indent| {
            text.extend(std::iter::repeat_n(INDENT, indent).chain([&node.label, node.mark, "\n"]));
        });
        text
    }

    pub(super) fn describe(&self, reply: &mut Reply) {
        let mut cut = 0;
        visit(&self.top, 0, &mut |node, _| cut += usize::from(node.mark == CUT));
        if cut > 0 {
            reply.note(format!(
                "{} marked{CUT} cut to fit; list one by its path",
                counted(cut, "directory")
            ));
        }
    }
}

/// `may_open` is false on the last level that was asked for.
fn nodes(
    directory: &Directory,
    entries: &[Entry<'_>],
    ignores: &Ignores,
    may_open: bool,
) -> Vec<Node> {
    let node = |entry: &Entry<'_>| {
        let mark = match entry.kind() {
            Kind::Directory if may_open && ignores.ignores(entry) => IGNORED,
            Kind::Directory if may_open => CUT,
            _ => "",
        };
        let unopened = (mark == CUT).then(|| (entry.path().clone(), ignores.clone()));
        Node {
            label: [&listed_name(directory, entry), suffix(entry.kind())].concat(),
            mark,
            unopened,
            children: Vec::new(),
        }
    };
    entries.iter().map(node).collect()
}

fn cost(nodes: &[Node], indent: usize) -> usize {
    nodes.iter().map(|node| indent * INDENT.len() + node.label.len() + node.mark.len() + 1).sum()
}

fn visit(nodes: &[Node], indent: usize, each: &mut impl FnMut(&Node, usize)) {
    for node in nodes {
        each(node, indent);
        visit(&node.children, indent + 1, each);
    }
}
