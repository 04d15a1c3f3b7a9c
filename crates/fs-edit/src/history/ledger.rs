//! A running summary of the history, so that a change costs the same however much there is.
//!
//! It is never synced, since the files can always be counted again.

use std::fs;
use std::io::Write;
use std::time::SystemTime;

use fs_sandbox::{Error, ErrorKind, Result};

use super::{DELETION, History, Stored, failed, number_of, private_file};

/// How often expired changes are looked for.
const RECOUNT_SECONDS: u64 = 3600;

/// What a file takes on disk, however short it is.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct Ledger {
    /// The number of the next change.
    pub(super) next: u64,
    /// At least the size of the finished changes.
    bytes: u64,
    /// When they were last counted, in seconds since 1970.
    counted: u64,
}

impl Ledger {
    pub(super) fn read(history: &History) -> Result<Self> {
        let text = fs::read_to_string(history.folder.join("ledger")).unwrap_or_default();
        if let Ok((next, bytes, counted)) = serde_json::from_str(&text) {
            return Ok(Self { next, bytes, counted });
        }
        let mut ledger = Self { next: 1, bytes: 0, counted: 0 };
        ledger.recount(history, 0).map(|()| ledger)
    }

    pub(super) fn make_room(&mut self, history: &History, bytes: u64) -> Result<()> {
        let (limit, bytes) = (history.limits.history_bytes, bytes.next_multiple_of(BLOCK_BYTES));
        if bytes <= limit
            && (self.bytes + bytes > limit || now().abs_diff(self.counted) > RECOUNT_SECONDS)
        {
            self.recount(history, bytes)?;
        }
        if bytes > 0 && self.bytes + bytes > limit {
            let message = format!(
                "nothing was changed, because undoing it would take {bytes} bytes and the undo history has room for {}",
                limit.saturating_sub(self.bytes)
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(())
    }

    pub(super) fn take_number(&mut self, history: &History) -> Result<u64> {
        // After a power cut the ledger can be behind the files.
        if history.path_of(self.next).is_some() {
            self.recount(history, 0)?;
        }
        self.next += 1;
        self.write(history).map(|()| self.next - 1)
    }

    pub(super) fn add(&mut self, history: &History, bytes: u64) -> Result<()> {
        self.bytes += bytes.next_multiple_of(BLOCK_BYTES);
        self.write(history)
    }

    /// Drops what has expired, and then the oldest changes if that lets `wanted` more bytes fit.
    fn recount(&mut self, history: &History, wanted: u64) -> Result<()> {
        let mut droppable = Vec::new();
        self.bytes = 0;
        for entry in walkdir::WalkDir::new(&history.folder).min_depth(2).max_depth(2) {
            let (metadata, path) = entry
                .and_then(|entry| Ok((entry.metadata()?, entry.into_path())))
                .map_err(|cause| failed(cause.into()))?;
            let Some(number) = number_of(&path) else { continue };
            self.next = self.next.max(number + 1);
            // The file's age spares opening most of them.
            let is_old = metadata.modified().is_ok_and(|time| {
                time.elapsed().is_ok_and(|age| age > history.limits.history_time)
            });
            if is_old && Stored::open(&path).is_ok_and(|stored| stored.record.expires <= now()) {
                fs::remove_file(&path).map_err(failed)?;
                continue;
            }
            let size = metadata.len().next_multiple_of(BLOCK_BYTES);
            self.bytes += size;
            if path.starts_with(history.done()) && path.extension() != Some(DELETION.as_ref()) {
                droppable.push((number, size, path));
            }
        }

        let limit = history.limits.history_bytes;
        let fixed = self.bytes - droppable.iter().map(|(_, size, _)| size).sum::<u64>();
        if self.bytes + wanted > limit && fixed + wanted <= limit {
            droppable.sort_unstable();
            // Somewhat more than is needed, so that a full history isn't counted at every change.
            let target = limit - (limit - fixed - wanted) / 16;
            for (_, size, path) in droppable {
                if self.bytes + wanted <= target {
                    break;
                }
                fs::remove_file(path).map_err(failed)?;
                self.bytes -= size;
            }
        }
        self.counted = now();
        self.write(history)
    }

    /// At a fixed width and in place: truncating would make some file systems flush.
    fn write(&self, history: &History) -> Result<()> {
        let text = format!("[{:20},{:20},{:20}]\n", self.next, self.bytes, self.counted);
        private_file()
            .create(true)
            .open(history.folder.join("ledger"))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(failed)
    }
}

pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
