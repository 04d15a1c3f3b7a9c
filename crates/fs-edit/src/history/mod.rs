//! The undo history: one file per change, in a folder that only its owner can enter.
//!
//! ```text
//! undo/lock                 held during every change, by whichever process makes it
//! undo/ledger               a summary that can be rebuilt from the files
//! undo/scratch              a change's file that is being rewritten
//! undo/unfinished/N.change  being made or undone; to be rolled back if the lock is free
//! undo/done/N.change        can be undone; N.deletion and N.interrupted are never dropped early
//! ```
#![expect(
    clippy::disallowed_methods,
    reason = "the history is the server's own, not the user's files"
)]

mod ledger;
mod stored;

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fs_sandbox::Syncs;
use parking_lot::{Mutex, MutexGuard};

use self::ledger::Ledger;
pub(crate) use self::stored::{Draft, Stored};
use crate::record::{Record, Step};
use crate::{Change, ChangeKind, Error, ErrorKind, Limits, Result};

/// How long a change waits for the one before it.
const PATIENCE: Duration = Duration::from_secs(60);

/// How far back a list of recent changes looks.
const RECENT_CHANGES: usize = 500;

/// Starts the summary of a change of which a part was undone.
const REST: &str = "the rest of: ";

/// The extension of each kind's files.
const KINDS: [(ChangeKind, &str); 3] = [
    (ChangeKind::Ordinary, "change"),
    (ChangeKind::Deletion, "deletion"),
    (ChangeKind::Interrupted, "interrupted"),
];

/// The undo history in a state folder, whichever folders its changes were made to.
#[derive(Debug)]
pub struct History {
    folder: PathBuf,
    limits: Limits,
    /// Threads of this process queue here, and so needn't poll the lock file.
    turn: Mutex<()>,
}

/// How much of the history's two rooms is taken. Each has [`Limits::history_bytes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// By changes that make way for newer ones.
    pub change_bytes: u64,
    /// By those that are kept for their whole time.
    pub deletion_bytes: u64,
}

/// How much of a change was taken back. The text names a path that holds another program's work.
pub(crate) enum Reverted {
    Wholly,
    /// Something that the change added has stayed, but nothing is missing.
    ExceptNewEntries(String),
    /// Something that was there before is not back, so the record is still needed.
    ExceptOldContents(String),
}

/// The history, while this thread alone may use it.
pub(crate) struct Locked<'a> {
    history: &'a History,
    ledger: Ledger,
    _file: File,
    _turn: MutexGuard<'a, ()>,
}

impl History {
    /// The history in `state_folder`, which need not exist.
    pub fn new(state_folder: &Path, limits: Limits) -> Self {
        Self { folder: state_folder.join("undo"), limits, turn: Mutex::new(()) }
    }

    /// Every change that can be undone, oldest first, and the room that they take.
    pub fn list(&self) -> Result<(Vec<Change>, Usage)> {
        if !self.done().is_dir() {
            return Ok(Default::default());
        }
        let mut locked = self.lock()?;
        let usage = locked.ledger.recount(self)?;
        let files = self.done_files()?;
        let changes = files.iter().filter_map(|path| Some(Stored::open(path).ok()?.change()));
        Ok((changes.collect(), usage))
    }

    /// Frees the room of one change, which can then no longer be undone.
    pub fn forget(&self, id: &str) -> Result<Change> {
        if !self.done().is_dir() {
            return Err(no_such_change());
        }
        let locked = self.lock()?;
        let stored = locked.find(id)?.ok_or_else(no_such_change)?;
        fs::remove_file(&stored.path).map_err(failed)?;
        Ok(stored.change())
    }

    /// Frees the room of every finished change, and gives how many there were.
    pub fn forget_all(&self) -> Result<usize> {
        if !self.done().is_dir() {
            return Ok(0);
        }
        let _locked = self.lock()?;
        let files = self.done_files()?;
        for path in &files {
            fs::remove_file(path).map_err(failed)?;
        }
        Ok(files.len())
    }

    pub(crate) fn lock(&self) -> Result<Locked<'_>> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        [self.unfinished(), self.done()]
            .iter()
            .try_for_each(|folder| builder.recursive(true).create(folder))
            .map_err(failed)?;
        self.lock_within(PATIENCE)?.ok_or_else(|| {
            Error::new(
                ErrorKind::History,
                "another change is taking long; nothing was changed, so try again",
            )
        })
    }

    /// The lock, if there is a history and nobody is using it.
    pub(crate) fn try_lock(&self) -> Result<Option<Locked<'_>>> {
        if self.done().is_dir() { self.lock_within(Duration::ZERO) } else { Ok(None) }
    }

    fn lock_within(&self, patience: Duration) -> Result<Option<Locked<'_>>> {
        let deadline = Instant::now() + patience;
        let Some(turn) = self.turn.try_lock_until(deadline) else { return Ok(None) };
        let file = private_file().create(true).open(self.folder.join("lock")).map_err(failed)?;
        loop {
            match file.try_lock() {
                Ok(()) => {
                    return Ok(Some(Locked {
                        ledger: Ledger::read(self)?,
                        history: self,
                        _file: file,
                        _turn: turn,
                    }));
                }
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            }
        }
    }

    fn unfinished(&self) -> PathBuf {
        self.folder.join("unfinished")
    }

    fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    fn done(&self) -> PathBuf {
        self.folder.join("done")
    }

    /// Where the finished change with this number is.
    fn path_of(&self, number: u64) -> Option<PathBuf> {
        let mut paths = KINDS.iter().map(|(kind, _)| self.done().join(file_name(number, *kind)));
        paths.find(|path| path.exists())
    }

    /// The finished changes' files, oldest first.
    fn done_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.done()).map_err(failed)? {
            files.push(entry.map_err(failed)?.path());
        }
        files.retain(|path| number_of(path).is_some());
        files.sort_by_cached_key(|path| number_of(path));
        Ok(files)
    }
}

impl Locked<'_> {
    /// Drops old changes until one of `kind` and `bytes` fits, or refuses.
    pub(crate) fn make_room(&mut self, bytes: u64, kind: ChangeKind) -> Result<()> {
        self.ledger.make_room(self.history, bytes, kind)
    }

    /// Begins the file of a new change that will take about `bytes`.
    pub(crate) fn begin(&mut self, bytes: u64, kind: ChangeKind) -> Result<Draft> {
        self.make_room(bytes, kind)?;
        let number = self.ledger.take_number(self.history)?;
        let path = self.history.unfinished().join(file_name(number, kind));
        Draft::create(path, number, self.history.limits.history_time).map_err(failed)
    }

    /// Marks a change as made. Once this is durable, nothing will roll it back unasked.
    pub(crate) fn finish(&mut self, stored: &mut Stored) -> Result<()> {
        self.finish_along_with(stored, |_| Ok(()))
    }

    /// Like [`Self::finish`], but calls `sync` between making the mark and syncing it, so that a file
    /// system with a journal commits once for both.
    pub(crate) fn finish_along_with(
        &mut self,
        stored: &mut Stored,
        sync: impl FnOnce(&mut Syncs) -> Result<()>,
    ) -> Result<()> {
        self.keep_as(stored, kind_of(&stored.path), sync)
    }

    /// Marks a change as being undone.
    pub(crate) fn reopen(&mut self, stored: &mut Stored) -> Result<()> {
        let name = file_name(stored.number(), kind_of(&stored.path));
        stored.move_to(self.history.unfinished().join(name), |_| Ok(()))
    }

    /// Marks some steps of `whole` as being undone. They leave it when they are settled.
    pub(crate) fn reopen_part(&mut self, whole: Stored, steps: Vec<Step>) -> Result<Stored> {
        let number = self.ledger.take_number(self.history)?;
        let id = format!("{number}-{:04x}", whole.record.tag as u16);
        let record =
            Record { id, steps, part_of: Some(whole.record.id.clone()), ..whole.record.clone() };
        let path = self.history.unfinished().join(file_name(number, kind_of(&whole.path)));
        whole.copy_as(record, &self.history.scratch(), path).map_err(failed)
    }

    /// Takes back [`Self::reopen`] or [`Self::reopen_part`], after nothing was undone.
    pub(crate) fn close(&mut self, mut stored: Stored) -> Result<()> {
        if stored.record.part_of.is_none() {
            self.finish(&mut stored)
        } else {
            self.remove_unfinished(&stored)
        }
    }

    /// Takes the steps of `part` out of its change. It may be repeated.
    fn detach(&mut self, part: &Record) -> Result<()> {
        let Some(id) = &part.part_of else { return Ok(()) };
        let Some(whole) = self.find(id)? else { return Ok(()) };
        let undone: HashSet<_> = part.entry_uris().collect();
        let mut record = whole.record.clone();
        record
            .steps
            .retain(|step| step.is_parent() || !step.uris().all(|uri| undone.contains(uri)));
        if !record.summary.starts_with(REST) {
            record.summary.insert_str(0, REST);
        }
        let path = whole.path.clone();
        whole.copy_as(record, &self.history.scratch(), path).map(drop).map_err(failed)
    }

    fn remove_unfinished(&self, stored: &Stored) -> Result<()> {
        fs::remove_file(&stored.path).map_err(failed)?;
        sync_folder_of(&stored.path, fs_sandbox::sync_file).map_err(failed)
    }

    /// Forgets a change that was reverted, unless it holds something that couldn't be put back.
    pub(crate) fn settle(&mut self, mut stored: Stored, reverted: &Reverted) -> Result<()> {
        self.detach(&stored.record)?;
        if matches!(reverted, Reverted::ExceptOldContents(_)) {
            return self.keep_as(&mut stored, ChangeKind::Interrupted, |_| Ok(()));
        }
        self.remove_unfinished(&stored)
    }

    fn keep_as(
        &mut self,
        stored: &mut Stored,
        kind: ChangeKind,
        meanwhile: impl FnOnce(&mut Syncs) -> Result<()>,
    ) -> Result<()> {
        // Counted first: a ledger that says too much only brings the next recount forward.
        self.ledger.add(self.history, stored.size, kind)?;
        stored.move_to(self.history.done().join(file_name(stored.number(), kind)), meanwhile)
    }

    /// The changes that were begun and not finished, latest first.
    pub(crate) fn unfinished(&self) -> Result<Vec<Stored>> {
        let mut found = Vec::new();
        for entry in fs::read_dir(self.history.unfinished()).map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            match Stored::open(&path) {
                Ok(stored) => found.push(stored),
                // Its process died while saving, and so before it touched anything.
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    fs::remove_file(&path).map_err(failed)?
                }
                // A later release's, for that release to mend.
                Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {}
                Err(cause) => return Err(failed(cause)),
            }
        }
        found.sort_by_key(|stored| std::cmp::Reverse(number_of(&stored.path)));
        Ok(found)
    }

    pub(crate) fn find(&self, id: &str) -> Result<Option<Stored>> {
        let path =
            id.split_once('-').and_then(|(number, _)| self.history.path_of(number.parse().ok()?));
        Ok(path
            .map(|path| Stored::open(&path))
            .transpose()
            .map_err(failed)?
            .filter(|stored| stored.record.id == id))
    }

    /// Every finished change that came after `stored`, latest first.
    pub(crate) fn later_than(&self, stored: &Stored) -> impl Iterator<Item = Stored> {
        let files = self.history.done_files().unwrap_or_default().into_iter().rev();
        let later = files.take_while(|path| number_of(path) > Some(stored.number()));
        later.filter_map(|path| Stored::open(&path).ok())
    }

    /// The recent finished changes, latest first.
    pub(crate) fn latest(&self) -> impl Iterator<Item = Stored> {
        (0..self.ledger.next)
            .rev()
            .take(RECENT_CHANGES)
            .filter_map(|number| Stored::open(&self.history.path_of(number)?).ok())
    }
}

fn number_of(path: &Path) -> Option<u64> {
    path.file_stem()?.to_str()?.parse().ok()
}

fn kind_of(path: &Path) -> ChangeKind {
    let known = KINDS.iter().find(|(_, extension)| path.extension() == Some(extension.as_ref()));
    known.map_or(ChangeKind::Ordinary, |(kind, _)| *kind)
}

fn file_name(number: u64, kind: ChangeKind) -> String {
    let extension = KINDS.iter().find(|(known, _)| *known == kind).map(|(_, extension)| *extension);
    format!("{number}.{}", extension.expect("every kind has an extension"))
}

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true);
    options
}

/// Windows has no need to.
fn sync_folder_of(path: &Path, sync: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => sync(&File::open(folder)?),
        _ => Ok(()),
    }
}

/// The history's own paths are nothing that a client needs to know.
pub(crate) fn failed(cause: io::Error) -> Error {
    let error = Error::new(ErrorKind::History, format!("the undo history can't be used: {cause}"));
    error.caused_by(fs_sandbox::Error::io("the undo history", &cause))
}

pub(crate) fn no_such_change() -> Error {
    let message =
        "there is no such change here: it was undone, has left the history or is mistyped";
    Error::new(ErrorKind::NoSuchChange, message)
}
