//! The calls that change things, on Windows.

use std::fs::File;
use std::io;
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::OpenOptions;

use super::{Dir, os_name};
use crate::Attributes;

impl Dir {
    /// The file gets its directory's access control list, as every new file does.
    pub(crate) fn create_file(&self, name: &str, _private: bool) -> io::Result<File> {
        self.open(name, OpenOptions::new().write(true).create_new(true))
    }

    pub(crate) fn open_in_place(&self, name: &str, appending: bool) -> io::Result<File> {
        // A handle that can only append couldn't take a failed write back.
        let mut file = self.open(name, OpenOptions::new().write(true))?;
        if appending {
            io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        }
        Ok(file)
    }

    pub(crate) fn owner_and_extended_of_directory(
        &self,
        _name: &str,
    ) -> io::Result<(Option<(u32, u32)>, Extended)> {
        Ok((None, Vec::new()))
    }

    pub(crate) fn create_directory(&self, name: &str, _: &Attributes) -> io::Result<()> {
        self.0.create_dir(os_name(name)?)
    }

    pub(crate) fn create_link(&self, _name: &str, _target: &Path) -> io::Result<()> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "making a link takes a privilege on Windows",
        ))
    }

    pub(crate) fn remove(&self, name: &str, is_directory: bool) -> io::Result<()> {
        if is_directory {
            self.0.remove_dir(os_name(name)?)
        } else {
            self.0.remove_file_or_symlink(os_name(name)?)
        }
    }

    /// `cap-std` always replaces. The caller has just seen whether the name is free.
    pub(crate) fn rename(
        &self,
        name: &str,
        to: &Self,
        new_name: &str,
        _may_replace: bool,
    ) -> io::Result<()> {
        self.0.rename(os_name(name)?, &to.0, os_name(new_name)?)
    }

    /// NTFS journals changes to names by itself.
    pub(crate) fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) type Extended = Vec<(String, Vec<u8>)>;

pub(crate) fn owner_and_extended(_file: &File) -> (Option<(u32, u32)>, Extended) {
    (None, Vec::new())
}

pub(crate) fn set_attributes(file: &File, attributes: &Attributes) -> io::Result<()> {
    attributes.modified.map_or(Ok(()), |time| file.set_modified(time))?;
    if attributes.mode.is_some_and(|mode| mode & 0o222 == 0) {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(true);
        file.set_permissions(permissions)?;
    }
    Ok(())
}
