//! Archives, which are read in place and in the caller's process, so each step is bounded.

pub(crate) mod seven_zip;
pub(crate) mod tar;
pub(crate) mod zip;
pub(crate) mod zstd;

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use crate::{Error, ErrorKind};

/// The most memory that a decoder may ask for. The strongest usual settings take half of it.
pub(crate) const MAX_DECODER_KIB: u32 = 280 << 10;

/// The most that an archive's list of entries may take.
const MAX_LIST_BYTES: u64 = 64 << 20;

/// A source that gives only so many more bytes, since the libraries keep all that a list says.
struct Rationed<'a, R> {
    source: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        let left = self.left.get().checked_sub(read as u64);
        self.left.set(left.unwrap_or(0));
        left.map(|_| read).ok_or_else(|| {
            io::Error::new(io::ErrorKind::FileTooLarge, "its list of entries is too long")
        })
    }
}

impl<R: Seek> Seek for Rationed<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}

/// A limit that was met or an unknown method is no damage, and all else that a library reports is.
fn failure(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::FileTooLarge | io::ErrorKind::TimedOut | io::ErrorKind::StorageFull => {
            cause.into()
        }
        io::ErrorKind::Unsupported => unknown_method(cause),
        _ => Error::damaged(cause),
    }
}

fn unknown_method(method: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::NotBuiltIn,
        format_args!("is packed in a way that can't be read here: {method}"),
    )
}
