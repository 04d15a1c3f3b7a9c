//! Replacing a file all at once: write a temporary file beside it, sync, rename.

use std::io::{self, Write};
use std::time::SystemTime;

use super::{Access, Place};
use crate::secrets::TEMPORARY_PREFIX;
use crate::{File, Result, sys};

/// What a file has besides its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Its permission bits. Absent means those that a new file gets.
    pub mode: Option<u32>,
    /// Its user and group, on Unix.
    pub owner: Option<(u32, u32)>,
    /// Its extended attributes, by name. On Linux these include its access control list.
    pub extended: Vec<(String, Vec<u8>)>,
    /// Its modified time. Absent means now.
    pub modified: Option<SystemTime>,
}

impl File {
    /// Its attributes, for giving to a file that takes its place.
    pub fn attributes(&self) -> Attributes {
        let (owner, extended) = sys::owner_and_extended(&self.handle);
        Attributes {
            mode: Some(self.metadata().mode),
            owner,
            extended,
            modified: Some(self.metadata().modified),
        }
    }
}

/// A file being written for a [`Place`]. No sandbox shows it, and dropping it removes it.
pub struct Staged<'a> {
    place: &'a Place,
    /// Absent once it has been renamed.
    name: Option<String>,
    file: Option<std::fs::File>,
    attributes: &'a Attributes,
}

impl Place {
    /// The attributes that the file or directory here hands on to one made in its stead. They leave
    /// out its modified time.
    pub fn attributes(&self) -> Result<Attributes> {
        if !self.resolved.is_directory() {
            return Ok(Attributes { modified: None, ..self.open()?.attributes() });
        }
        let (owner, extended) = self
            .resolved
            .parent
            .owner_and_extended_of_directory(self.resolved.name())
            .map_err(self.failed())?;
        Ok(Attributes { mode: Some(self.existing()?.mode), owner, extended, modified: None })
    }

    /// Begins a file to put here. `tag` names the temporary file, for [`Self::clear_staged`].
    pub fn stage<'a>(&'a self, tag: u64, attributes: &'a Attributes) -> Result<Staged<'a>> {
        self.require(if self.metadata().is_some() { Access::Write } else { Access::Append })?;
        self.name()?;
        let name = temporary_name(tag);
        // Until it has the old file's owner and mode, nobody else may open it.
        let file = self
            .resolved
            .parent
            .create_file(&name, attributes.mode.is_some())
            .map_err(self.failed())?;
        Ok(Staged { place: self, name: Some(name), file: Some(file), attributes })
    }

    /// Removes the temporary file that a process left here when it died, if there is one.
    pub fn clear_staged(&self, tag: u64) -> Result<()> {
        self.require(Access::Append)?;
        match self.resolved.parent.remove(&temporary_name(tag), false) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failed()(cause)),
            _ => Ok(()),
        }
    }
}

fn temporary_name(tag: u64) -> String {
    format!("{TEMPORARY_PREFIX}{tag:016x}")
}

impl Staged<'_> {
    /// Puts the file in its place, unless what is there has changed. Follow it with
    /// [`Place::sync_parent`].
    pub fn commit(mut self) -> Result<()> {
        let (place, file) =
            (self.place, self.file.take().expect("only commit and drop take the file"));
        sys::set_attributes(&file, self.attributes)
            .and_then(|()| file.sync_all())
            .map_err(place.failed())?;
        drop(file);
        // No system call compares and renames at once, so this comes as late as it can.
        place.expect_unchanged()?;
        let (parent, temporary) =
            (&place.resolved.parent, self.name.as_deref().unwrap_or_default());
        parent
            .rename(temporary, parent, place.name()?, place.metadata().is_some())
            .map_err(place.failed())?;
        self.name = None;
        Ok(())
    }
}

impl Write for Staged<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        self.file = None;
        if let Some(name) = &self.name {
            _ = self.place.resolved.parent.remove(name, false);
        }
    }
}
