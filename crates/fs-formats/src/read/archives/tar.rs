//! tar, with the `tar` crate.

use std::cell::Cell;
use std::io::{Read, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use tar::EntryType;

use super::{MAX_LIST_BYTES, Rationed, failure};
use crate::read::legacy::encoding_of;
use crate::{Archive, Error, ErrorKind, Packed, Packing, ReadSeek};

/// The most that one entry's headers may take.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// About what an entry takes in memory besides its name.
const ENTRY_BYTES: usize = 100;

struct Tar(Vec<Packed>);

pub(crate) fn list(source: &mut dyn ReadSeek) -> Result<Box<dyn Archive>, Error> {
    let left = Cell::new(MAX_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { source: &mut *source, left: &left });
    let mut found = Vec::new();
    let mut list_bytes = 0;
    let mut end = 0;
    for entry in archive.entries_with_seek().map_err(failure)? {
        let mut entry = entry.map_err(failure)?;
        let sparse_name = sparse_name(&mut entry);
        left.set(MAX_HEADER_BYTES);
        let contents = match entry.header().entry_type() {
            EntryType::XGlobalHeader => continue,
            _ if sparse_name.is_some() => Packing::Special,
            // The oldest archives mark a directory by its name alone.
            _ if entry.path_bytes().ends_with(b"/") => Packing::Directory,
            EntryType::Regular | EntryType::Continuous => {
                end = entry.raw_file_position().saturating_add(entry.size());
                Packing::Stored(entry.raw_file_position())
            }
            EntryType::Directory => Packing::Directory,
            EntryType::Link | EntryType::Symlink => Packing::Link,
            _ => Packing::Special,
        };
        let name = sparse_name.unwrap_or_else(|| entry.path_bytes().into_owned());
        list_bytes += ENTRY_BYTES + name.len();
        if list_bytes as u64 > MAX_LIST_BYTES {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "is too large: its list of entries is too long",
            ));
        }
        let seconds = entry.header().mtime().ok().map(Duration::from_secs);
        let modified = seconds.and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(seconds));
        found.push((name, Packed { path: String::new(), contents, size: entry.size(), modified }));
    }
    // Seeking past the end is no error, so the library takes a cut-off file for a whole one.
    if source.seek(SeekFrom::End(0)).map_err(failure)? < end {
        return Err(Error::damaged("its end is missing"));
    }

    let legacy =
        found.iter().map(|(name, _)| &name[..]).filter(|name| std::str::from_utf8(name).is_err());
    let encoding = encoding_of(&legacy.collect::<Vec<_>>().join(&b'\n'));
    let named = |(name, entry): (Vec<u8>, Packed)| {
        let path = String::from_utf8(name)
            .unwrap_or_else(|name| encoding.decode_without_bom_handling(name.as_bytes()).0.into());
        Packed { path, ..entry }
    };
    Ok(Box::new(Tar(found.into_iter().map(named).collect())))
}

/// The real name of a file with holes, which is stored under another with a map of them in front.
fn sparse_name(entry: &mut tar::Entry<'_, impl Read>) -> Option<Vec<u8>> {
    let mut fields = entry.pax_extensions().ok()??.flatten();
    Some(fields.find(|field| field.key_bytes() == b"GNU.sparse.name")?.value_bytes().to_vec())
}

impl Archive for Tar {
    fn entries(&self) -> &[Packed] {
        &self.0
    }

    fn unpack(&self, _: &mut dyn ReadSeek, _: usize, _: &mut dyn Write) -> Result<(), Error> {
        Err(Error::damaged("it has no packed blocks"))
    }
}
