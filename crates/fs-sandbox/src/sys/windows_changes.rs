//! The calls that change things, on Windows.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileTypeExt;
use std::path::Path;

use cap_std::fs::{OpenOptions, OpenOptionsExt};

use super::{Dir, windows_acl};
use crate::{Attributes, FileId};

const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_DELETE: u32 = 4;

impl Dir {
    /// The file has the access control list of `attributes` before anything is written to it.
    pub(crate) fn create_file(&self, name: &str, attributes: &Attributes) -> io::Result<File> {
        let file = self.open(name, OpenOptions::new().write(true).create_new(true))?;
        if let Err(cause) = windows_acl::apply(self, name, &attributes.extended) {
            drop(file);
            _ = self.remove(name, false);
            return Err(cause);
        }
        Ok(file)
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
        name: &str,
    ) -> io::Result<(Option<(u32, u32)>, Extended)> {
        Ok(owner_and_extended(&self.open_dir(name)?.0.into_std_file()))
    }

    pub(crate) fn create_directory(&self, name: &str, attributes: &Attributes) -> io::Result<()> {
        std::fs::create_dir(self.path_of(name)?)?;
        self.mend_directory(name, attributes)
    }

    pub(crate) fn mend_directory(&self, name: &str, attributes: &Attributes) -> io::Result<()> {
        windows_acl::apply(self, name, &attributes.extended)
    }

    pub(crate) fn create_link(&self, _name: &str, _target: &Path) -> io::Result<()> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "making a link takes a privilege on Windows",
        ))
    }

    pub(crate) fn remove(&self, name: &str, is_directory: bool) -> io::Result<()> {
        let path = self.path_of(name)?;
        if is_directory || path.symlink_metadata()?.file_type().is_symlink_dir() {
            std::fs::remove_dir(path)
        } else {
            std::fs::remove_file(path)
        }
    }

    /// It always replaces. The caller has just seen whether the name is free.
    pub(crate) fn rename(
        &self,
        name: &str,
        to: &Self,
        new_name: &str,
        _may_replace: bool,
    ) -> io::Result<()> {
        std::fs::rename(self.path_of(name)?, to.path_of(new_name)?)
    }

    /// Windows can't swap two entries at once.
    pub(crate) fn exchange(&self, _name: &str, _other: &str) -> io::Result<bool> {
        Ok(false)
    }

    /// An open that shares no writing fails just when there is a writer.
    pub(crate) fn is_open_for_writing(&self, name: &str) -> bool {
        let mut options = OpenOptions::new();
        options.read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
        self.open(name, &mut options)
            .is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
    }

    /// A directory can't be locked, so all of a user's sandboxes share one file.
    pub(crate) fn lockable(&self) -> io::Result<File> {
        let path = std::env::temp_dir().join("fs-sandbox.lock");
        File::options().write(true).create(true).truncate(false).open(path)
    }

    /// Equal for directories that share a lock, as all do.
    pub(crate) fn lock_order(&self) -> io::Result<Option<FileId>> {
        Ok(None)
    }

    /// NTFS journals changes to names by itself.
    pub(crate) fn sync(&self, _sync: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) type Extended = Vec<(String, Vec<u8>)>;

pub(crate) fn owner_and_extended(file: &File) -> (Option<(u32, u32)>, Extended) {
    (None, windows_acl::of(file).into_iter().collect())
}

/// Makes a file durable, as far as its file system can.
pub fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Does nothing: Windows can't be asked to begin writing a file out without waiting for it.
pub fn start_sync(_file: &File) {}

/// Writes `file` out. No device is left holding it in a cache.
pub(crate) fn hand_to_drive(file: &File) -> io::Result<Option<u64>> {
    sync_file(file)?;
    Ok(None)
}

pub(crate) fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data()
}

/// It is the access control list that says who may use a file here, and that is kept.
pub(crate) fn has_owner(_file: &File, _attributes: &Attributes) -> bool {
    true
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
