//! Deciding which entries a walk visits, enters or passes over. It is decided nowhere else.

use std::sync::Arc;

use super::digest::Terms;
use super::{Digest, Key, Precedent, Reach, Skip, Step, Task, Visitor, Walk};
use crate::directory::Handle;
use crate::{Directory, Entry, Ignores, Kind};

/// Entries visited as one task: enough to make scheduling cheap, few enough to share out evenly.
const BATCH_ENTRIES: usize = 32;

/// Entries planned as one task, so that a walk that stops early does little in a huge directory.
const PLANNED_ENTRIES: usize = 1024;

/// A subdirectory that is planned in its parent's task counts as so many, since it may be held open.
const DIRECTORY_ENTRIES: usize = 16;

/// One that is passed over by its digest takes as long as so many.
const DIGEST_ENTRIES: usize = 8;

/// A directory with more files below it gets no digest, since one of them nearly always needs a visit.
const DIGEST_FILES: usize = 4096;

/// The tasks that some entries call for, in order.
pub(super) struct Plan<'a, V> {
    walk: &'a Walk<'a>,
    visitor: &'a V,
    tasks: Vec<(Key, Task)>,
    planned: usize,
    settled: u64,
    /// Those of the settled files, if the visitor has a precedent.
    stamps: Vec<u64>,
    /// How many of the directories could come out differently with no change that a watch reports.
    unsteady: usize,
}

impl<'a, V: Visitor> Plan<'a, V> {
    pub(super) fn new(walk: &'a Walk<'a>, visitor: &'a V) -> Self {
        Self {
            walk,
            visitor,
            tasks: Vec::new(),
            planned: 0,
            settled: 0,
            stamps: Vec::new(),
            unsteady: 0,
        }
    }

    /// `above` are the rules that the directories above lay on it.
    pub(super) fn of(mut self, directory: &Arc<Directory>, above: &Ignores) -> Vec<(Key, Task)> {
        self.add_directory(directory, above);
        self.finish()
    }

    pub(super) fn of_rest(
        mut self,
        directory: &Arc<Directory>,
        index: usize,
        ignores: &Ignores,
    ) -> Vec<(Key, Task)> {
        self.add_entries(directory, index, ignores);
        self.finish()
    }

    fn finish(self) -> Vec<(Key, Task)> {
        if self.settled > 0 {
            self.visitor.count_settled(self.settled);
        }
        self.tasks
    }

    fn add_directory(&mut self, directory: &Arc<Directory>, above: &Ignores) {
        let ignores =
            if self.walk.include_ignored { Ignores::default() } else { above.within(directory) };
        let is_steady =
            directory.is_steady() && (self.walk.include_ignored || directory.has_steady_ignores());
        self.unsteady += usize::from(!is_steady);
        let Some(rest) = self.walk.from.below(directory.path()) else {
            return self.add_entries(directory, 0, &ignores);
        };
        let (name, inside) = rest.split_once('/').unwrap_or((rest, ""));
        let first = match directory.listing.find(name) {
            Ok(index) if !inside.is_empty() => {
                let around = directory.entries_from(index).next().filter(|it| it.index == index);
                if let Some(entry) = around {
                    self.resume_inside(directory, &entry, &ignores);
                }
                index + 1
            }
            Ok(index) | Err(index) => index,
        };
        self.add_entries(directory, first, &ignores);
    }

    fn add_entries(&mut self, directory: &Arc<Directory>, first: usize, ignores: &Ignores) {
        for entry in directory.entries_from(first) {
            if self.planned >= PLANNED_ENTRIES {
                let directory = directory.clone();
                let rest =
                    Task::Continue { directory, index: entry.index, ignores: ignores.clone() };
                self.tasks.push((Key::of(entry.path()), rest));
                return;
            }
            self.planned += 1;
            self.add_entry(directory, &entry, ignores);
        }
    }

    fn add_entry(&mut self, directory: &Arc<Directory>, entry: &Entry<'_>, ignores: &Ignores) {
        let is_wanted = self.visitor.wants(entry);
        let is_entered = self.enters(entry);
        if !is_wanted && !is_entered {
            return;
        }
        let reason = self.reason_to_skip(entry, ignores);
        let reach = reason.map_or(Reach::Contents, |_| self.visitor.reach(entry));
        if reach == Reach::None {
            return self.add_step(directory, entry, reason);
        }
        if is_wanted && self.visitor.is_settled(entry) {
            self.settled += 1;
            if self.visitor.precedent().is_some() {
                self.stamps.extend(entry.known_stamp());
            }
        } else if is_wanted {
            self.add_step(directory, entry, None);
        }
        if is_entered && entry.kind() == Kind::Link {
            self.add_step(directory, entry, Some(Skip::Link));
        } else if is_entered && reach == Reach::Contents {
            self.enter(directory, entry, ignores);
        }
    }

    /// Goes back into a directory or a file that the walk which is being resumed had gone into.
    fn resume_inside(&mut self, directory: &Arc<Directory>, entry: &Entry<'_>, ignores: &Ignores) {
        let may_enter = match entry.kind() {
            Kind::Directory => self.visitor.enters(entry),
            Kind::File => self.visitor.wants(entry),
            Kind::Link | Kind::Special => false,
        };
        if may_enter
            && (self.reason_to_skip(entry, ignores).is_none()
                || self.visitor.reach(entry) == Reach::Contents)
        {
            self.enter(directory, entry, ignores);
        }
    }

    fn enters(&self, entry: &Entry<'_>) -> bool {
        matches!(entry.kind(), Kind::Directory | Kind::Link) && self.visitor.enters(entry)
    }

    fn reason_to_skip(&self, entry: &Entry<'_>, ignores: &Ignores) -> Option<Skip> {
        if !self.walk.show_hidden && entry.is_hidden() {
            Some(Skip::Hidden)
        } else {
            (!self.walk.include_ignored && ignores.ignores(entry)).then_some(Skip::Ignored)
        }
    }

    fn enter(&mut self, parent: &Arc<Directory>, entry: &Entry<'_>, ignores: &Ignores) {
        // What an ignore file says of a directory that was asked for by name doesn't hide its contents.
        let none = Ignores::default();
        let ignores = if ignores.ignores(entry) { &none } else { ignores };
        let Some(handle) = entry.handle_if_watched() else {
            return self.tasks.push(Task::enter(parent, entry, ignores.clone()));
        };
        let is_resumed = || self.walk.from.below(entry.path()).is_some();
        match self.visitor.precedent() {
            Some(precedent) if !is_resumed() => {
                self.add_by_precedent(parent, entry, handle, ignores, precedent)
            }
            _ => self.add_watched(parent, entry, handle, ignores),
        }
    }

    /// Passes over a directory if its digest holds. Otherwise it plans it, and makes a digest if it can.
    fn add_by_precedent(
        &mut self,
        parent: &Arc<Directory>,
        entry: &Entry<'_>,
        handle: Handle,
        ignores: &Ignores,
        precedent: &dyn Precedent,
    ) {
        let Some(branch) = handle.branch.clone() else {
            return self.add_watched(parent, entry, handle, ignores);
        };
        let terms = Terms::of(self.walk, precedent, &handle.root, ignores);
        let (kept, changes) = branch.digest();
        if let Some(digest) = kept.filter(|digest| digest.holds(&terms, precedent)) {
            return self.add_digest(entry, &digest);
        }
        let root = handle.root.clone();
        let first_task = self.tasks.len();
        let first_stamp = self.stamps.len();
        let unsteady = self.unsteady;
        self.add_watched(parent, entry, handle, ignores);
        let stamps = &self.stamps[first_stamp..];
        if self.unsteady == unsteady
            && stamps.len() <= DIGEST_FILES
            && let Some(skips) = only_skips(&self.tasks[first_task..])
        {
            branch.keep_digest(Digest { terms, stamps: stamps.into(), skips }, changes, &root);
        }
    }

    /// Scheduling a task would take longer than planning what is known already.
    fn add_watched(
        &mut self,
        parent: &Arc<Directory>,
        entry: &Entry<'_>,
        handle: Handle,
        ignores: &Ignores,
    ) {
        match Directory::if_watched(handle, entry.path()) {
            Some(directory) => {
                self.planned += DIRECTORY_ENTRIES;
                self.add_directory(&Arc::new(directory), ignores);
            }
            None => self.tasks.push(Task::enter(parent, entry, ignores.clone())),
        }
    }

    fn add_digest(&mut self, entry: &Entry<'_>, digest: &Digest) {
        self.planned += DIGEST_ENTRIES;
        self.settled += digest.stamps.len() as u64;
        self.stamps.extend_from_slice(&digest.stamps);
        if !digest.skips.is_empty() {
            self.tasks.push((Key::inside(entry.path()), Task::Report(digest.skips.clone())));
        }
    }

    /// Has `entry` visited, or reported as skipped.
    fn add_step(&mut self, directory: &Arc<Directory>, entry: &Entry<'_>, skip: Option<Skip>) {
        let step = Step { index: entry.index, skip };
        if let Some((_, Task::Visit { directory: last, steps })) = self.tasks.last_mut()
            && Arc::ptr_eq(last, directory)
            // A link's report has the key of its visit, so the two must be one task.
            && (skip == Some(Skip::Link)
                || steps.len() < BATCH_ENTRIES && !self.visitor.is_slow(entry))
        {
            return steps.push(step);
        }
        let task = Task::Visit { directory: directory.clone(), steps: vec![step] };
        self.tasks.push((Key::of(entry.path()), task));
    }
}

/// What `tasks` report, unless they do more than that.
fn only_skips(tasks: &[(Key, Task)]) -> Option<Vec<Skip>> {
    let mut skips = Vec::new();
    for (_, task) in tasks {
        match task {
            Task::Report(more) => skips.extend(more),
            Task::Visit { steps, .. } => {
                for step in steps {
                    skips.push(step.skip?);
                }
            }
            Task::Enter { .. } | Task::Continue { .. } => return None,
        }
    }
    Some(skips)
}
