//! The one way from a plan to a committed change, and back.

use std::path::Path;
use std::time::{Duration, SystemTime};

use fs_sandbox::{Error, ErrorKind, Result, Sandbox};

use crate::history::{History, Locked, Stored};
use crate::revert::{self, Purpose};
use crate::{Plan, commit, verify};

/// Bounds on changes and their history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The largest file to edit. One change may hold four times this much new text. Default: 64 MiB.
    pub edit_bytes: u64,
    /// How long a change can be undone. Default: 7 days.
    pub history_time: Duration,
    /// The history's size. Old changes make way, but never deletions. Default: 1 GiB.
    pub history_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            edit_bytes: 64 << 20,
            history_time: Duration::from_secs(7 * 24 * 3600),
            history_bytes: 1 << 30,
        }
    }
}

/// A change in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What [`Editor::undo`] takes, in any process that shares the state folder.
    pub id: String,
    /// What it did, such as `edit src/main.rs`.
    pub summary: String,
    /// When it was made.
    pub time: SystemTime,
    /// When it leaves the history. A deletion is sure to stay until then.
    pub expires: SystemTime,
}

/// Makes and undoes changes, one at a time across all processes that share its state folder.
pub struct Editor {
    /// Everything that this process may reach, for mending what another left unfinished.
    whole: Sandbox,
    history: History,
    limits: Limits,
}

impl Editor {
    /// An editor whose history is in `state_folder`, which `sandbox` should protect. The folder is
    /// made with the first change.
    pub fn new(sandbox: Sandbox, state_folder: &Path, limits: Limits) -> Self {
        Self { whole: sandbox, history: History::new(state_folder, limits), limits }
    }

    /// Rolls back what a dead process left unfinished, and drops expired history. It does nothing
    /// while another process is making a change; every change begins with it anyway.
    pub fn recover(&self) -> Result<()> {
        match self.history.try_lock()? {
            Some(mut history) => self.mend(&mut history).and_then(|()| history.make_room(0)),
            None => Ok(()),
        }
    }

    /// What `describe` would do, without doing it.
    pub fn preview<T>(
        &self,
        sandbox: &Sandbox,
        describe: impl FnOnce(&mut Plan<'_>) -> Result<T>,
    ) -> Result<T> {
        describe(&mut Plan::new(sandbox, self.limits, false))
    }

    /// Makes all that `describe` plans, within the rights of `sandbox`, or none of it.
    ///
    /// There is no [`Change`] if the plan was empty. `describe` runs again if a rename turns out to
    /// cross file systems.
    pub fn change<T>(
        &self,
        sandbox: &Sandbox,
        mut describe: impl FnMut(&mut Plan<'_>) -> Result<T>,
    ) -> Result<(Option<Change>, T)> {
        let mut history = self.history.lock()?;
        self.mend(&mut history)?;
        let mut attempt = |moves_by_copying| {
            let mut plan = Plan::new(sandbox, self.limits, moves_by_copying);
            let report = describe(&mut plan)?;
            let stored = commit::commit(plan, &mut history)?;
            Ok((stored.map(|stored| self.describe(&stored)), report))
        };
        attempt(false).or_else(|error: Error| {
            if error.kind() == ErrorKind::CrossesDevices { attempt(true) } else { Err(error) }
        })
    }

    /// Undoes a change, if `sandbox` has the rights and its files are as it left them.
    pub fn undo(&self, sandbox: &Sandbox, id: &str) -> Result<Change> {
        let mut history = self.history.lock()?;
        self.mend(&mut history)?;
        // A change to files that the caller can't see is not theirs to know of.
        let stored =
            history.find(id)?.filter(|stored| verify::is_within_reach(sandbox, &stored.record));
        let mut stored = stored.ok_or_else(|| {
            Error::new(
                ErrorKind::NotFound,
                "there is no such change here: it was undone, has expired or is mistyped",
            )
        })?;
        verify::can_undo(sandbox, &stored.record)?;

        // From here on, whoever finds it unfinished finishes it.
        history.reopen(&mut stored)?;
        let finished = revert::revert(sandbox, &stored, Purpose::Undo).map_err(|error| {
            Error::new(
                error.kind(),
                format!("{error}; the undo will be finished before the next change"),
            )
        })?;
        history.settle(&stored, finished)?;
        if !finished {
            return Err(Error::new(
                ErrorKind::Changed,
                "another program changed some files during the undo; those were left as they are",
            ));
        }
        Ok(self.describe(&stored))
    }

    /// The latest changes that `sandbox` can reach, newest first.
    pub fn recent(&self, sandbox: &Sandbox, count: usize) -> Result<Vec<Change>> {
        let history = self.history.lock()?;
        let reachable =
            history.latest().filter(|stored| verify::is_within_reach(sandbox, &stored.record));
        Ok(reachable.take(count).map(|stored| self.describe(&stored)).collect())
    }

    /// With the lock held, every unfinished change is one whose process died or failed.
    fn mend(&self, history: &mut Locked<'_>) -> Result<()> {
        for stored in history.unfinished()? {
            // What can't be mended from here waits for a server that can, and blocks nothing.
            if verify::is_within_reach(&self.whole, &stored.record)
                && let Ok(finished) = revert::revert(&self.whole, &stored, Purpose::Rollback)
            {
                history.settle(&stored, finished)?;
            }
        }
        Ok(())
    }

    fn describe(&self, Stored { record, .. }: &Stored) -> Change {
        let [time, expires] = [record.time, record.expires]
            .map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        Change { id: record.id.clone(), summary: record.summary.clone(), time, expires }
    }
}
