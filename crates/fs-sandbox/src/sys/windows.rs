//! Windows, through `cap-std`, which opens names relative to a handle with `NtCreateFile`.
//!
//! Directory handles are opened without delete sharing, so no directory on a resolved path can be
//! renamed or replaced while it is in use. That also makes it safe to list, create, remove and rename
//! by the handle's own path. `cap-std` does the same, but cuts a network share's path to a relative one.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt};
use cap_std::fs::{OpenOptions, OpenOptionsExt};

use crate::name::{escape, fold, unescape};
use crate::spelling::{names_of, strip_names};
use crate::{FileId, Kind, Metadata};

const ERROR_STOPPED_ON_SYMLINK: i32 = 681;
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
const FILE_ATTRIBUTE_OFFLINE: u32 = 0x1000;
const FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS: u32 = 0x0040_0000;
const FILE_ATTRIBUTE_REPARSE_POINT: u32 = 0x400;
const FILE_READ_ATTRIBUTES: u32 = 0x80;

#[derive(Debug)]
pub(crate) struct Dir(pub(super) cap_std::fs::Dir);

impl Dir {
    /// Opens an absolute path, failing if any name in it is a link.
    pub(crate) fn open_without_links(path: &Path) -> io::Result<Self> {
        let handle =
            cap_std::fs::Dir::open_ambient_dir(path, cap_std::ambient_authority())?.into_std_file();
        let reached = names_of(&winx::file::get_file_path(&handle)?);
        if strip_names(&reached, &names_of(path)) != Some(&[]) {
            return Err(io::Error::from_raw_os_error(ERROR_STOPPED_ON_SYMLINK));
        }
        Ok(Self(cap_std::fs::Dir::from_std_file(handle)))
    }

    /// Opens a directory in order to reach what it holds.
    pub(crate) fn enter(&self, name: &str) -> io::Result<Self> {
        if name == "." {
            return self.0.try_clone().map(Self);
        }
        let handle = self.0.open_dir_nofollow(os_name(name)?)?.into_std_file();
        Ok(Self(cap_std::fs::Dir::from_std_file(unless_alias(handle, name)?)))
    }

    /// Opens a directory in order to [`Self::list`] it.
    pub(crate) fn open_dir(&self, name: &str) -> io::Result<Self> {
        self.enter(name)
    }

    pub(crate) fn open_file(&self, name: &str) -> io::Result<File> {
        let file = self.open(name, OpenOptions::new().read(true))?;
        if attributes_of(&file) & FILE_ATTRIBUTE_REPARSE_POINT == 0 {
            return Ok(file);
        }
        // Cloud and deduplicated files are reparse points too, and a handle that doesn't follow
        // those may bypass the driver that has their contents.
        let followed = File::open(self.path_of(name)?)?;
        if file_metadata(&followed)?.id != file_metadata(&file)?.id {
            return Err(io::Error::from_raw_os_error(ERROR_STOPPED_ON_SYMLINK));
        }
        Ok(followed)
    }

    pub(super) fn open(&self, name: &str, options: &mut OpenOptions) -> io::Result<File> {
        unless_alias(
            self.0.open_with(os_name(name)?, options.follow(FollowSymlinks::No))?.into_std(),
            name,
        )
    }

    pub(crate) fn list(&self, each: &mut dyn FnMut(&str, Kind)) -> io::Result<()> {
        for entry in std::fs::read_dir(self.path()?)? {
            let entry = entry?;
            each(&escape(entry.file_name().as_encoded_bytes()), kind_of(entry.file_type()?));
        }
        Ok(())
    }

    pub(crate) fn metadata(&self, name: &str) -> io::Result<Metadata> {
        if name == "." { self.own_metadata() } else { file_metadata(&self.inspect(name)?) }
    }

    pub(crate) fn own_metadata(&self) -> io::Result<Metadata> {
        file_metadata(&self.0.try_clone()?.into_std_file())
    }

    pub(crate) fn read_link(&self, name: &str) -> io::Result<PathBuf> {
        self.0.read_link_contents(os_name(name)?)
    }

    /// The entry's own name, if `name` is an 8.3 alias or differs in case.
    pub(crate) fn real_name(&self, name: &str) -> Option<String> {
        name_of(&self.inspect(name).ok()?).ok().filter(|real| real != name)
    }

    pub(crate) fn created(&self, name: &str) -> Option<SystemTime> {
        self.inspect(name).ok()?.metadata().ok()?.created().ok()
    }

    pub(crate) fn is_placeholder(&self, name: &str) -> bool {
        let elsewhere = FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS;
        self.inspect(name).is_ok_and(|file| attributes_of(&file) & elsewhere != 0)
    }

    fn path(&self) -> io::Result<PathBuf> {
        winx::file::get_file_path(&self.0.try_clone()?.into_std_file())
    }

    /// The system's path for the entry `name`.
    pub(super) fn path_of(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.path()?.join(os_name(name)?))
    }

    /// Any program may set a directory's times back.
    pub(crate) fn has_reliable_times(&self) -> bool {
        false
    }

    pub(crate) fn can_read(&self, name: &str) -> bool {
        self.open_dir(name).is_ok() || self.open_file(name).is_ok()
    }

    pub(crate) fn can_write(&self, name: &str) -> bool {
        self.open_dir(name).is_ok() || self.open(name, OpenOptions::new().write(true)).is_ok()
    }

    /// A handle to the entry itself, link or not, with no right to its contents.
    pub(super) fn inspect(&self, name: &str) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options
            .access_mode(FILE_READ_ATTRIBUTES)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
        Ok(self.0.open_with(os_name(name)?, options.follow(FollowSymlinks::No))?.into_std())
    }
}

/// Whether the folder that was opened as `id` is still the one at `path`.
pub(crate) fn is_still_at(path: &Path, id: FileId) -> bool {
    Dir::open_without_links(path).and_then(|now| now.own_metadata()).is_ok_and(|now| now.id == id)
}

/// Whether an open failed because the name is a link.
pub(crate) fn met_link(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_STOPPED_ON_SYMLINK)
}

pub(crate) fn file_metadata(file: &File) -> io::Result<Metadata> {
    let metadata = cap_std::fs::Metadata::from_file(file)?;
    Ok(Metadata {
        kind: kind_of(file.metadata()?.file_type()),
        size: metadata.len(),
        modified: metadata.modified()?.into_std(),
        changed: None,
        id: FileId { device: metadata.dev(), inode: metadata.ino() },
        mode: if metadata.permissions().readonly() { 0o444 } else { 0o666 },
        links: metadata.nlink(),
    })
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    file.seek_read(buffer, position)
}

/// The resolver swaps an 8.3 alias for the real name. This catches one that appeared since.
fn unless_alias(handle: File, name: &str) -> io::Result<File> {
    if name.contains('~') && fold(&name_of(&handle)?) != fold(name) {
        return Err(io::Error::from_raw_os_error(ERROR_STOPPED_ON_SYMLINK));
    }
    Ok(handle)
}

fn attributes_of(file: &File) -> u32 {
    file.metadata()
        .map_or(0, |metadata| std::os::windows::fs::MetadataExt::file_attributes(&metadata))
}

fn name_of(handle: &File) -> io::Result<String> {
    names_of(&winx::file::get_file_path(handle)?).pop().ok_or(io::ErrorKind::InvalidFilename.into())
}

fn os_name(name: &str) -> io::Result<String> {
    String::from_utf8(unescape(name).into_owned())
        .map_err(|_| io::ErrorKind::InvalidFilename.into())
}

fn kind_of(file_type: std::fs::FileType) -> Kind {
    if file_type.is_symlink() {
        Kind::Link
    } else if file_type.is_dir() {
        Kind::Directory
    } else if file_type.is_file() {
        Kind::File
    } else {
        Kind::Special
    }
}

/// A program can set back every time that we can see.
pub(crate) fn has_reliable_times(_file: &File) -> bool {
    false
}

pub(super) fn is_out_of_descriptors(cause: &io::Error) -> bool {
    const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;
    cause.raw_os_error() == Some(ERROR_TOO_MANY_OPEN_FILES)
}
