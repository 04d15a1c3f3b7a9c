//! An open file.

use std::io::{self, Read, Seek, SeekFrom};

use crate::{Error, ErrorKind, Kind, Metadata, Region, ResolvedPath, Result, sys};

/// A regular file, open for reading.
///
/// It ends at the length it had when it was opened, so a growing log reads as one consistent text.
/// Seeking and finding the end cost no system call. A clone has a position of its own.
#[derive(Clone, Debug)]
pub struct File {
    region: Region,
    /// How many files it is inside.
    depth: u8,
    path: ResolvedPath,
    respelled: bool,
    metadata: Metadata,
    position: u64,
}

impl File {
    pub(crate) fn open(
        parent: &sys::Dir,
        name: &str,
        path: ResolvedPath,
        respelled: bool,
    ) -> Result<Self> {
        let opened =
            parent.open_file(name).and_then(|handle| Ok((sys::file_metadata(&handle)?, handle)));
        match opened {
            // The handle decides, since the name may have come to mean something else.
            Ok((metadata, _)) if metadata.kind != Kind::File => {
                Err(not_a_file(&path, metadata.kind))
            }
            Ok((metadata, handle)) => {
                let region = Region::of_file(handle, metadata.size);
                Ok(Self { region, depth: 0, path, respelled, metadata, position: 0 })
            }
            Err(cause) => Err(Error::io(&path, &cause)),
        }
    }

    /// A file that this one holds.
    pub(crate) fn member(
        &self,
        region: Region,
        path: ResolvedPath,
        metadata: Metadata,
        respelled: bool,
    ) -> Self {
        let metadata = Metadata { size: region.length(), ..metadata };
        Self { region, depth: self.depth + 1, path, respelled, metadata, position: 0 }
    }

    pub(crate) fn depth(&self) -> u8 {
        self.depth
    }

    /// The system's handle, unless it is inside another file.
    pub(crate) fn handle(&self) -> Option<&std::fs::File> {
        self.region.handle().filter(|_| self.depth == 0)
    }

    /// Its bytes, for an [`crate::Unpack`] to give a part of.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The same file with other bytes, such as those that it unpacks to.
    #[must_use]
    pub fn with_bytes(&self, region: Region) -> Self {
        let metadata = Metadata { size: region.length(), ..self.metadata };
        Self { region, metadata, position: 0, ..self.clone() }
    }

    /// Where it really is, after links.
    pub fn path(&self) -> &ResolvedPath {
        &self.path
    }

    /// Whether a name in the requested path was taken for one that looks the same.
    pub fn was_respelled(&self) -> bool {
        self.respelled
    }

    /// Whether its file system is known to stamp every write with a time that programs can't set.
    pub fn has_reliable_times(&self) -> bool {
        self.handle().is_some_and(sys::has_reliable_times)
    }

    /// Its metadata when it was opened.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.region.read_at(buffer, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.metadata.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub(crate) fn not_a_file(path: &ResolvedPath, kind: Kind) -> Error {
    let what = match kind {
        Kind::Directory => "a directory",
        Kind::Link => "a link",
        Kind::File | Kind::Special => "a pipe, socket or device",
    };
    Error::new(ErrorKind::NotAFile, format!("{path} is {what}, not a regular file"))
}

impl AsRef<File> for File {
    fn as_ref(&self) -> &File {
        self
    }
}
