//! Reading and writing a whole file in one call.

use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};

use crate::file::not_a_file;
use crate::{AnyPath, Attributes, Error, Kind, LastLink, Result, Sandbox, Syncs};

impl Sandbox {
    /// All of a file's bytes, however many there are. To bound that, [open](Self::open) it.
    pub fn read<'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<Vec<u8>> {
        let mut file = self.open(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|cause| Error::io(file.path(), &cause))?;
        Ok(bytes)
    }

    /// All of a file that is UTF-8.
    pub fn read_to_string<'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<String> {
        let mut file = self.open(path)?;
        std::io::read_to_string(&mut file).map_err(|cause| Error::io(file.path(), &cause))
    }

    /// Creates or replaces a file in a directory that exists.
    ///
    /// It is atomic and durable: after a crash the file is wholly old or wholly new. A file that is
    /// replaced keeps its permissions and owner. There is no undo.
    pub fn write<'p>(
        &self,
        path: impl Into<AnyPath<'p>>,
        contents: impl AsRef<[u8]>,
    ) -> Result<()> {
        let place = self.place(path, LastLink::Follow)?;
        let attributes = match place.metadata().map(|metadata| metadata.kind) {
            None => Attributes::default(),
            Some(Kind::File) => place.attributes()?,
            Some(other) => return Err(not_a_file(place.path(), other)),
        };
        place.require_unlocked()?;
        let tag = RandomState::new().hash_one(place.path());
        let mut staged = place.stage(tag, &attributes)?;
        staged.write_all(contents.as_ref()).map_err(|cause| Error::io(place.path(), &cause))?;
        staged.commit()?;
        Syncs::together(|syncs| place.sync_parent(syncs))
    }
}
