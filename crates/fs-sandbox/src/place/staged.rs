//! Replacing a file all at once: write a temporary file beside it, sync, rename.

use std::io::{self, Write};
use std::time::SystemTime;

use super::{Access, Place};
use crate::protected::TEMPORARY_PREFIX;
use crate::{Error, ErrorKind, File, Metadata, Result, Syncs, sys};

/// What a file has besides its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Its permission bits. Absent means those that a new file gets.
    pub mode: Option<u32>,
    /// Its user and group, on Unix.
    pub owner: Option<(u32, u32)>,
    /// Its extended attributes, by name. On Linux and Windows these include its access control list.
    pub extended: Vec<(String, Vec<u8>)>,
    /// Its modified time. Absent means now.
    pub modified: Option<SystemTime>,
}

impl File {
    /// Its attributes, for giving to a file that takes its place.
    pub fn attributes(&self) -> Attributes {
        let (owner, extended) = self.handle().map(sys::owner_and_extended).unwrap_or_default();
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
    /// Absent once it has been ended.
    file: Option<std::fs::File>,
    is_durable: bool,
    /// The file to replace. While it is open, no new file can pass for it by getting its inode.
    replaced: Option<std::fs::File>,
    attributes: &'a Attributes,
}

impl Place {
    /// The attributes that the file or directory here hands on to one made in its stead. They leave
    /// out its modified time.
    pub fn attributes(&self) -> Result<Attributes> {
        if !self.resolved.is_directory() {
            return Ok(Attributes { modified: None, ..self.open()?.attributes() });
        }
        self.require(Access::Read)?;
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
        let file = self.resolved.parent.create_file(&name, attributes).map_err(self.failed())?;
        let replaced =
            self.metadata().and_then(|_| self.resolved.parent.open_file(self.resolved.name()).ok());
        Ok(Staged {
            place: self,
            name: Some(name),
            file: Some(file),
            is_durable: false,
            replaced,
            attributes,
        })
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
    /// Ends `files` and makes them durable together, which is quicker than their commits would one by
    /// one. `meanwhile` runs while they are on their way to the disk. After an error, drop them all.
    pub fn sync_together<E: From<Error>>(
        files: &mut [Self],
        meanwhile: impl FnOnce(&mut Syncs) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut handles = Vec::new();
        for staged in files.iter_mut() {
            let handle = staged.finish_file()?;
            sys::start_sync(&handle);
            handles.push(handle);
        }
        Syncs::together::<E>(|syncs| {
            meanwhile(syncs)?;
            for (staged, handle) in files.iter().zip(&handles) {
                syncs.add(handle).map_err(staged.place.failed())?;
            }
            Ok(())
        })?;
        files.iter_mut().for_each(|staged| staged.is_durable = true);
        Ok(())
    }

    /// Puts the file in its place, unless what is there has changed. Follow it with
    /// [`Place::sync_parent`].
    pub fn commit(mut self) -> Result<()> {
        let place = self.place;
        let parent = &place.resolved.parent;
        let temporary = self.name.clone().expect("only commit takes the name");
        if !self.is_durable {
            sys::sync_file(&self.finish_file()?).map_err(place.failed())?;
        }

        place.require_no_writer()?;
        let _lock = place.lock_directory()?;
        place.expect_unchanged()?;
        // Windows doesn't replace a file that is open.
        self.replaced = None;
        if let Some(expected) = place.metadata()
            && parent.exchange(place.name()?, &temporary).map_err(place.failed())?
        {
            return self.check_displaced(&temporary, expected);
        }
        let may_replace = place.metadata().is_some();
        parent.rename(&temporary, parent, place.name()?, may_replace).map_err(place.failed())?;
        self.name = None;
        Ok(())
    }

    /// Gives the temporary file its attributes, and gives up its handle.
    fn finish_file(&mut self) -> Result<std::fs::File> {
        let place = self.place;
        let (Some(temporary), Some(file)) = (&self.name, self.file.take()) else {
            return Err(place.failed()(io::Error::other("its new contents were ended before")));
        };
        if place.resolved.inspection.is_some() {
            place.require_harmless(File::open(
                &place.resolved.parent,
                temporary,
                place.path.clone(),
                false,
            )?)?;
        }
        sys::set_attributes(&file, self.attributes).map_err(place.failed())?;
        if place.metadata().is_some() && !sys::has_owner(&file, self.attributes) {
            let message = format!(
                "{} belongs to another user, who would lose it if it were replaced; append to it, or have its owner change it",
                place.path
            );
            return Err(Error::new(ErrorKind::Denied, message));
        }
        Ok(file)
    }

    /// After an exchange the old file has the temporary name. If another program got to it at the
    /// last moment, it is put back.
    fn check_displaced(&mut self, temporary: &str, expected: &Metadata) -> Result<()> {
        let place = self.place;
        let parent = &place.resolved.parent;
        let is_in_use = parent.is_open_for_writing(temporary);
        // The exchange itself has moved its change time.
        let is_expected = parent.metadata(temporary).is_ok_and(|displaced| {
            Metadata { changed: expected.changed, ..displaced }.is_same_version(expected)
        });
        if is_expected && !is_in_use {
            parent.remove(temporary, false).map_err(place.failed())?;
            self.name = None;
            return Ok(());
        }
        if let Err(cause) = parent.exchange(place.name()?, temporary) {
            // It is the other program's work, so it must not be removed.
            self.name = None;
            return Err(Error::io(&place.path, &cause));
        }
        Err(if is_expected { place.in_use() } else { Error::changed(&place.path) })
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

impl std::fmt::Debug for Staged<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Staged").field("place", &self.place).finish_non_exhaustive()
    }
}
