//! Discarding the listings of the directories in which the system reports a change.
//!
//! It runs no thread: changes queue in the kernel until a walk or a listing begins.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::Node;
use crate::root::Root;
use crate::{Kind, sys};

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

    pub(super) fn catch_up(&mut self, root: &Root) -> Outcome {
        let Some(changes) = self.queue.changes() else { return Outcome::Lost };
        let mut outcome = Outcome::UpToDate;
        let mut was_pruned = false;
        for change in changes {
            let Some(node) = self.nodes.get(&change.watch).and_then(Weak::upgrade) else {
                continue;
            };
            let mut state = node.state.lock();
            state.kept = None;
            state.changes += 1;
            let Some(name) = change.name else {
                // The directory itself has gone, moved or been given other rights.
                state.is_watched = false;
                state.children.clear();
                was_pruned = true;
                continue;
            };
            was_pruned |= state.children.remove(&*name).is_some();
            drop(state);
            // Writes through it will change a file in some other directory.
            if change.is_new
                && outcome == Outcome::UpToDate
                && is_hard_link(root, &node.path, &name)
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

fn is_hard_link(root: &Root, directory: &str, name: &str) -> bool {
    let look = || {
        let mut handle = root.handle().ok()?;
        for name in directory.split('/').filter(|name| !name.is_empty()) {
            handle = Arc::new(handle.enter(name).ok()?);
        }
        handle.metadata(name).ok()
    };
    look().is_some_and(|file| file.kind == Kind::File && file.links > 1)
}
