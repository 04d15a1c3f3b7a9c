//! One change's file: a version line, the saved bytes, the record as JSON, and the record's length
//! and XXH3-64 as two little-endian 64-bit numbers. A file without that ending was never acted on.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fs_sandbox::Syncs;
use xxhash_rust::xxh3::xxh3_64;

use super::{failed, kind_of, number_of, private_file, sync_folder_of};
use crate::record::{Blob, Digest, Record, Step};
use crate::{Change, ChangeKind};

const VERSION_LINE: &[u8] = b"local-mcp-server undo 1\n";
const ENDING_BYTES: u64 = 16;

/// A change's file while it is being written. Dropping it removes it.
pub(crate) struct Draft {
    /// Absent once it is sealed.
    path: Option<PathBuf>,
    number: u64,
    kept_for: Duration,
    writer: BufWriter<File>,
    length: u64,
}

/// A change's whole file.
pub(crate) struct Stored {
    pub(crate) record: Record,
    pub(super) path: PathBuf,
    pub(super) size: u64,
    file: File,
}

impl Draft {
    pub(super) fn create(path: PathBuf, number: u64, kept_for: Duration) -> io::Result<Self> {
        let writer =
            BufWriter::with_capacity(64 << 10, private_file().create_new(true).open(&path)?);
        let mut draft = Self { path: Some(path), number, kept_for, writer, length: 0 };
        draft.save(VERSION_LINE).map(|_| draft)
    }

    pub(crate) fn save(&mut self, source: impl Read) -> io::Result<Blob> {
        let blob = Blob { offset: self.length, digest: Digest::copying(source, &mut self.writer)? };
        self.length += blob.digest.length;
        Ok(blob)
    }

    /// Ends the file with its record. Nothing may be changed before [`Stored::sync`].
    pub(crate) fn seal(
        mut self,
        summary: String,
        owner: Option<&str>,
        steps: Vec<Step>,
    ) -> io::Result<Stored> {
        let tag = getrandom::u64().map_err(io::Error::other)?;
        let time = super::ledger::now();
        // Numbers start again if the state folder is emptied, so an id has a random part too.
        let record = Record {
            id: format!("{}-{:04x}", self.number, tag as u16),
            time,
            expires: time + self.kept_for.as_secs().min(u32::MAX.into()),
            summary,
            owner: owner.map(str::to_owned),
            tag,
            steps,
            part_of: None,
        };
        self.save(&ending(&record)?[..])?;
        self.writer.flush()?;
        let file = self.writer.get_ref().try_clone()?;
        fs_sandbox::start_sync(&file);
        let path = self.path.take().unwrap_or_default();
        Ok(Stored { record, path, size: self.length, file })
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.path.as_ref().map(fs::remove_file);
    }
}

impl Stored {
    /// Fails as [`io::ErrorKind::UnexpectedEof`] if the file was never sealed, and as
    /// [`io::ErrorKind::Unsupported`] if it is of another version.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let unsealed =
            || io::Error::new(io::ErrorKind::UnexpectedEof, "a change's file is incomplete");
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut read = |offset: u64, length: u64| {
            let mut bytes = vec![0; length as usize];
            file.seek(SeekFrom::Start(offset))
                .and_then(|_| file.read_exact(&mut bytes))
                .map(|()| bytes)
        };
        match read(0, VERSION_LINE.len() as u64)? {
            line if line == VERSION_LINE => {}
            line if line.starts_with(b"local-mcp-server undo ") => {
                return Err(io::Error::new(
                    io::ErrorKind::Unsupported,
                    "a later release made this change",
                ));
            }
            _ => return Err(unsealed()),
        }
        let ending = read(size - ENDING_BYTES, ENDING_BYTES)?;
        let [length, hash] =
            [0, 8].map(|at| u64::from_le_bytes(std::array::from_fn(|index| ending[at + index])));
        let json = read((size - ENDING_BYTES).checked_sub(length).ok_or_else(unsealed)?, length)?;
        if xxh3_64(&json) != hash {
            return Err(unsealed());
        }
        Ok(Self { record: serde_json::from_slice(&json)?, path: path.to_owned(), size, file })
    }

    /// Makes a file that has just been sealed durable.
    pub(crate) fn sync(&self, syncs: &mut Syncs) -> io::Result<()> {
        syncs.add(&self.file)?;
        sync_folder_of(&self.path, |folder| syncs.add(folder))
    }

    pub(crate) fn read(&self, blob: &Blob) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(blob.offset))?;
        Ok((&self.file).take(blob.digest.length))
    }

    /// Writes its saved bytes with another record to `scratch`, and moves that to `path` durably.
    pub(super) fn copy_as(self, record: Record, scratch: &Path, path: PathBuf) -> io::Result<Self> {
        let mut file = private_file().create(true).truncate(true).open(scratch)?;
        (&self.file).rewind()?;
        io::copy(&mut (&self.file).take(self.saved_bytes()), &mut file)?;
        file.write_all(&ending(&record)?)?;
        fs_sandbox::sync_file(&file)?;
        let size = file.metadata()?.len();
        // `path` may be its own, and Windows may refuse to replace a file that is open.
        drop(self);
        fs::rename(scratch, &path)?;
        sync_folder_of(&path, fs_sandbox::sync_file)?;
        Ok(Self { record, path, size, file })
    }

    /// Where its last saved byte is.
    fn saved_bytes(&self) -> u64 {
        let ends = self
            .record
            .steps
            .iter()
            .filter_map(Step::blob)
            .map(|blob| blob.offset + blob.digest.length);
        ends.max().unwrap_or(VERSION_LINE.len() as u64)
    }

    /// Its place in the order of changes.
    pub(crate) fn number(&self) -> u64 {
        number_of(&self.path).unwrap_or(0)
    }

    pub(crate) fn change(&self) -> Change {
        let time = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let kind = kind_of(&self.path);
        let mark = if kind == ChangeKind::Interrupted { "interrupted: " } else { "" };
        Change {
            id: self.record.id.clone(),
            summary: format!("{mark}{}", self.record.summary),
            kind,
            time: time(self.record.time),
            expires: time(self.record.expires),
            bytes: self.size,
            remarks: Vec::new(),
        }
    }

    /// Moves it, runs `meanwhile`, and makes the move durable. If either fails, it is moved back.
    pub(super) fn move_to(
        &mut self,
        path: PathBuf,
        meanwhile: impl FnOnce(&mut Syncs) -> crate::Result<()>,
    ) -> crate::Result<()> {
        fs::rename(&self.path, &path).map_err(failed)?;
        let synced = Syncs::together(|syncs| {
            meanwhile(syncs)?;
            sync_folder_of(&path, |folder| syncs.add(folder)).map_err(failed)
        });
        synced.inspect_err(|_| _ = fs::rename(&path, &self.path))?;
        self.path = path;
        Ok(())
    }
}

/// What follows the saved bytes.
fn ending(record: &Record) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(record)?;
    Ok([&json[..], &(json.len() as u64).to_le_bytes(), &xxh3_64(&json).to_le_bytes()].concat())
}
