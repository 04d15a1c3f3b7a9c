//! zip, with the `zip` crate.

use std::cell::Cell;
use std::io::{self, BufReader, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use encoding_rs::{EUC_JP, Encoding, GBK, IBM866};
use jiff::civil::{Date, Time};
use zip::ZipArchive;
use zip::read::{ZipArchiveMetadata, ZipFileEntry, ZipReadOptions};
use zip::result::ZipError;

use super::{MAX_LIST_BYTES, Rationed, failure, unknown_method};
use crate::read::legacy::encoding_of;
use crate::{Archive, Error, Packed, Packing, ReadSeek};

/// Each entry is a block.
struct Zip {
    directory: Arc<ZipArchiveMetadata>,
    entries: Vec<Packed>,
}

pub(crate) fn list(source: &mut dyn ReadSeek) -> Result<Box<dyn Archive>, Error> {
    let left = Cell::new(MAX_LIST_BYTES);
    let source = Rationed { source: BufReader::with_capacity(64 << 10, source), left: &left };
    let archive = ZipArchive::new(source).map_err(explain)?;
    let encoding = legacy_encoding(archive.file_names_raw());
    let directory = archive.metadata();
    let mut entries = Vec::with_capacity(directory.len());
    for block in 0..directory.len() {
        let entry = directory.entry(block).map_err(explain)?;
        let path = match (std::str::from_utf8(entry.name_raw()), encoding) {
            (Ok(name), _) => name.to_owned(),
            (Err(_), Some(encoding)) => {
                encoding.decode_without_bom_handling(entry.name_raw()).0.into_owned()
            }
            (Err(_), None) => entry.name().map_err(explain)?.into_owned(),
        };
        let contents = if entry.is_symlink() {
            Packing::Link
        } else if path.ends_with(['/', '\\']) {
            Packing::Directory
        } else {
            Packing::InBlock { block, offset: 0 }
        };
        entries.push(Packed { path, contents, size: entry.size(), modified: modified(&entry) });
    }
    // The library keeps only the last entry of a name. An entry without one says that some are missing.
    if directory.has_duplicate_names() {
        entries.push(Packed {
            path: String::new(),
            contents: Packing::Special,
            size: 0,
            modified: None,
        });
    }
    Ok(Box::new(Zip { directory, entries }))
}

impl Archive for Zip {
    fn entries(&self) -> &[Packed] {
        &self.entries
    }

    fn unpack(
        &self,
        mut source: &mut dyn ReadSeek,
        block: usize,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let entry = self.directory.entry(block).map_err(explain)?;
        if entry.encrypted() {
            return Err(Error::locked());
        }
        let mut contents =
            entry.with_reader(&mut source, ZipReadOptions::new()).map_err(explain)?;
        io::copy(&mut contents, out).map(drop).map_err(failure)
    }
}

/// The encoding of the names that aren't UTF-8, unless it is the format's own, which is the old
/// Western one of DOS. The detector doesn't know that one, and takes it for another of single bytes.
fn legacy_encoding<'a>(names: impl Iterator<Item = &'a [u8]>) -> Option<&'static Encoding> {
    let legacy =
        Vec::from_iter(names.filter(|name| std::str::from_utf8(name).is_err())).join(&b'\n');
    // A Western name has an accent here and there, and other scripts have runs of such bytes.
    let in_runs = legacy.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).filter(|run| run.len() > 1);
    let in_runs = in_runs.flatten().filter(|byte| !byte.is_ascii()).count();
    let is_western = 2 * in_runs < legacy.iter().filter(|byte| !byte.is_ascii()).count();
    // A short Chinese name can pass for EUC-JP, which no Windows writes.
    let encoding = Some(encoding_of(&legacy)).filter(|guess| *guess != EUC_JP).unwrap_or(GBK);
    let is_plausible = encoding == IBM866
        || !encoding.name().starts_with("windows-125")
        || encoding.name() == "windows-1251";
    (is_plausible && !is_western).then_some(encoding)
}

/// It has no time zone, and is taken as UTC.
fn modified(entry: &ZipFileEntry<'_>) -> Option<SystemTime> {
    let time = entry.last_modified()?;
    let date = Date::new(time.year() as i16, time.month() as i8, time.day() as i8).ok()?;
    let clock = Time::new(time.hour() as i8, time.minute() as i8, time.second() as i8, 0).ok()?;
    let seconds = jiff::tz::Offset::UTC.to_timestamp(date.to_datetime(clock)).ok()?.as_second();
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.try_into().ok()?))
}

fn explain(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => failure(cause),
        ZipError::CompressionMethodNotSupported(_) | ZipError::UnsupportedArchive(_) => {
            unknown_method(cause)
        }
        ZipError::InvalidArchive(why) if why.starts_with("Multi-disk") => {
            unknown_method("it is one of several parts")
        }
        cause => Error::damaged(cause),
    }
}
