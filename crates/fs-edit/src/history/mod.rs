//! The undo history: one file per change, in a folder that only its owner can enter.
//!
//! ```text
//! undo/lock                 held during every change, by whichever process makes it
//! undo/ledger               a summary that can be rebuilt from the files
//! undo/unfinished/N.change  being made or undone; to be rolled back if the lock is free
//! undo/done/N.change        can be undone; N.deletion is never dropped early
//! ```
#![expect(
    clippy::disallowed_methods,
    reason = "the history is the server's own, not the user's files"
)]

mod ledger;
mod stored;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fs_sandbox::{Error, ErrorKind, Result};
use parking_lot::{Mutex, MutexGuard};

use self::ledger::Ledger;
pub(crate) use self::stored::{Draft, Stored};
use crate::Limits;

/// How long a change waits for the one before it.
const PATIENCE: Duration = Duration::from_secs(60);

/// How far back a list of recent changes looks.
const RECENT_CHANGES: usize = 500;

const CHANGE: &str = "change";
const DELETION: &str = "deletion";

pub(crate) struct History {
    folder: PathBuf,
    limits: Limits,
    /// Threads of this process queue here, and so needn't poll the lock file.
    turn: Mutex<()>,
}

/// The history, while this thread alone may use it.
pub(crate) struct Locked<'a> {
    history: &'a History,
    ledger: Ledger,
    _file: File,
    _turn: MutexGuard<'a, ()>,
}

impl History {
    pub(crate) fn new(state_folder: &Path, limits: Limits) -> Self {
        Self { folder: state_folder.join("undo"), limits, turn: Mutex::new(()) }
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
                ErrorKind::Io,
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

    fn done(&self) -> PathBuf {
        self.folder.join("done")
    }

    /// Where the finished change with this number is.
    fn path_of(&self, number: u64) -> Option<PathBuf> {
        [CHANGE, DELETION]
            .iter()
            .map(|kind| self.done().join(format!("{number}.{kind}")))
            .find(|path| path.exists())
    }
}

impl Locked<'_> {
    /// Drops old changes until `bytes` more fit, or refuses.
    pub(crate) fn make_room(&mut self, bytes: u64) -> Result<()> {
        self.ledger.make_room(self.history, bytes)
    }

    /// Begins the file of a new change that will take about `bytes`.
    pub(crate) fn begin(&mut self, bytes: u64, is_deletion: bool) -> Result<Draft> {
        self.make_room(bytes)?;
        let number = self.ledger.take_number(self.history)?;
        Draft::create(
            self.history
                .unfinished()
                .join(format!("{number}.{}", if is_deletion { DELETION } else { CHANGE })),
            number,
            self.history.limits.history_time,
        )
        .map_err(failed)
    }

    /// Marks a change as made. Once this is durable, nothing will roll it back unasked.
    pub(crate) fn finish(&mut self, stored: &mut Stored) -> Result<()> {
        // Counted first: a ledger that says too much only brings the next recount forward.
        self.ledger.add(self.history, stored.size)?;
        stored.move_to(&self.history.done()).map_err(failed)
    }

    /// Marks a change as being undone.
    pub(crate) fn reopen(&mut self, stored: &mut Stored) -> Result<()> {
        stored.move_to(&self.history.unfinished()).map_err(failed)
    }

    /// Forgets a change that was reverted. If some of it couldn't be, what it saved is kept.
    pub(crate) fn settle(&mut self, stored: &Stored, is_reverted: bool) -> Result<()> {
        if is_reverted {
            fs::remove_file(&stored.path)
                .and_then(|()| sync_folder(&self.history.unfinished()))
                .map_err(failed)
        } else {
            self.finish(&mut stored.try_clone().map_err(failed)?)
        }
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

    /// The finished changes, latest first.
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

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true);
    options
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// The history's own paths are nothing that a client needs to know.
pub(crate) fn failed(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("the undo history can't be used: {cause}"))
}
