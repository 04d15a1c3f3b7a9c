//! Discarding the listings of the directories in which the system reports a change.
//!
//! It runs no thread: changes queue in the kernel until a walk or a listing begins.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::Node;
use crate::{Kind, sys};

/// No more new entries than this are checked for hard links at a time.
const MAX_CHECKED: usize = 5000;

pub(super) struct Watcher {
    queue: sys::DirectoryWatch,
    nodes: HashMap<sys::WatchId, Weak<Node>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// Every listing that is still kept is true.
    UpToDate,
    /// None can be trusted.
    Lost,
}

impl Watcher {
    pub(super) fn new() -> Option<Self> {
        Some(Self { queue: sys::DirectoryWatch::new()?, nodes: HashMap::new() })
    }

    /// Whether `node`, whose directory is `open`, is now being watched.
    pub(super) fn add(&mut self, node: &Arc<Node>, open: &sys::Dir) -> bool {
        let Some(id) = self.queue.add(open) else { return false };
        let watcher = self.nodes.entry(id).or_default();
        // A directory that is mounted in two places is reported under only one.
        if watcher.upgrade().is_some_and(|other| !Arc::ptr_eq(&other, node)) {
            return false;
        }
        *watcher = Arc::downgrade(node);
        node.state.lock().is_watched = true;
        true
    }

    pub(super) fn catch_up(&mut self) -> Outcome {
        let Some(changes) = self.queue.changes() else { return Outcome::Lost };
        let mut outcome = Outcome::UpToDate;
        let mut was_pruned = false;
        let mut checks_left = MAX_CHECKED;
        for change in changes {
            let Some(node) = self.nodes.get(&change.watch).and_then(Weak::upgrade) else {
                continue;
            };
            let mut state = node.state.lock();
            state.kept = None;
            state.changes += 1;
            if let Some(name) = &change.name {
                was_pruned |= state.children.remove(&**name).is_some();
            } else {
                // The directory itself has gone, moved or been given other rights.
                state.is_watched = false;
                state.children.clear();
                was_pruned = true;
            }
            drop(state);
            node.discard_digests();
            // A write through it will change a file in some other directory.
            if let Some(name) = &change.name
                && change.is_new
                && outcome == Outcome::UpToDate
                && may_be_hard_link(&node, name, &mut checks_left)
            {
                outcome = Outcome::Lost;
            }
        }
        if was_pruned {
            let Self { queue, nodes } = self;
            for (id, _) in nodes.extract_if(|_, node| node.strong_count() == 0) {
                queue.remove(id);
            }
        }
        outcome
    }
}

/// Whether the entry `name` of `node` is a file with several names, or a directory that may hold one.
fn may_be_hard_link(node: &Node, name: &str, checks_left: &mut usize) -> bool {
    let mut directory = node.folder.clone();
    for name in node.path.split('/').filter(|name| !name.is_empty()) {
        let Ok(entered) = directory.enter(name) else { return false };
        directory = Arc::new(entered);
    }
    let mut pending = vec![(directory, name.to_owned())];
    while let Some((directory, name)) = pending.pop() {
        let Some(left) = checks_left.checked_sub(1) else { return true };
        *checks_left = left;
        match directory.metadata(&name) {
            Ok(file) if file.kind == Kind::File && file.links > 1 => return true,
            Ok(entry) if entry.kind == Kind::Directory => {
                let Ok(inside) = directory.open_dir(&name).map(Arc::new) else { continue };
                _ = inside.list(&mut |name, _| pending.push((inside.clone(), name.to_owned())));
            }
            _ => {}
        }
    }
    false
}
