//! The calls that change things, on Linux and macOS.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{self, AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use xattr::FileExt;

use super::Dir;
use crate::name::unescape;
use crate::{Attributes, FileId};

const ACCESS_LIST: &str = "system.posix_acl_access";

impl Dir {
    pub(crate) fn create_file(&self, name: &str, attributes: &Attributes) -> io::Result<File> {
        let private = attributes.mode.is_some();
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        Ok(fs::openat(
            &self.0,
            &*unescape(name),
            flags,
            Mode::from_raw_mode(if private { 0o600 } else { 0o666 }),
        )?
        .into())
    }

    pub(crate) fn open_in_place(&self, name: &str, appending: bool) -> io::Result<File> {
        let at_end = if appending { OFlags::APPEND } else { OFlags::empty() };
        self.open(name, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOCTTY | at_end).map(File::from)
    }

    pub(crate) fn create_directory(&self, name: &str, attributes: &Attributes) -> io::Result<()> {
        fs::mkdirat(
            &self.0,
            &*unescape(name),
            Mode::from_raw_mode(attributes.mode.unwrap_or(0o777) as _),
        )?;
        self.mend_directory(name, attributes)
    }

    pub(crate) fn mend_directory(&self, name: &str, attributes: &Attributes) -> io::Result<()> {
        if attributes.mode.is_some() {
            // File systems without modes or owners refuse, which is no loss.
            _ = set_attributes(&File::from(self.open_dir(name)?.0), attributes);
        }
        Ok(())
    }

    pub(crate) fn owner_and_extended_of_directory(
        &self,
        name: &str,
    ) -> io::Result<(Option<(u32, u32)>, Extended)> {
        Ok(owner_and_extended(&File::from(self.open_dir(name)?.0)))
    }

    pub(crate) fn create_link(&self, name: &str, target: &Path) -> io::Result<()> {
        Ok(fs::symlinkat(target, &self.0, &*unescape(name))?)
    }

    pub(crate) fn remove(&self, name: &str, is_directory: bool) -> io::Result<()> {
        Ok(fs::unlinkat(
            &self.0,
            &*unescape(name),
            if is_directory { AtFlags::REMOVEDIR } else { AtFlags::empty() },
        )?)
    }

    pub(crate) fn rename(
        &self,
        name: &str,
        to: &Self,
        new_name: &str,
        may_replace: bool,
    ) -> io::Result<()> {
        let name = unescape(name);
        let new_name = unescape(new_name);
        if !may_replace {
            match fs::renameat_with(&self.0, &*name, &to.0, &*new_name, RenameFlags::NOREPLACE) {
                // NFS and some others lack it. The caller has just seen that the name is free.
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                result => return Ok(result?),
            }
        }
        Ok(fs::renameat(&self.0, &*name, &to.0, &*new_name)?)
    }

    /// Swaps two entries at once. Gives false, having done nothing, where the system can't.
    ///
    /// Watchers hear that `name` went and then that it came, so they take it for a change.
    pub(crate) fn exchange(&self, name: &str, other: &str) -> io::Result<bool> {
        // Some of macOS's file systems take the request for a plain rename.
        if !cfg!(target_os = "linux") {
            return Ok(false);
        }
        let name = unescape(name);
        let other = unescape(other);
        match fs::renameat_with(&self.0, &*name, &self.0, &*other, RenameFlags::EXCHANGE) {
            Ok(()) => Ok(true),
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
            Err(cause) => Err(cause.into()),
        }
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn is_open_for_writing(&self, name: &str) -> bool {
        self.open_file(name).is_ok_and(|file| super::lease::has_writer(&file))
    }

    #[cfg(target_os = "macos")]
    pub(crate) fn is_open_for_writing(&self, name: &str) -> bool {
        self.metadata(name).is_ok_and(|file| super::libproc::has_writer(file.id))
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub(crate) fn is_open_for_writing(&self, _name: &str) -> bool {
        false
    }

    /// What to lock so as to keep other sandboxes out of this directory.
    pub(crate) fn lockable(&self) -> io::Result<File> {
        Ok(File::from(self.open_dir(".")?.0))
    }

    /// Equal for directories that share a lock.
    pub(crate) fn lock_order(&self) -> io::Result<Option<FileId>> {
        Ok(Some(self.own_metadata()?.id))
    }

    pub(crate) fn sync(&self, sync: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        match self.open_dir(".").and_then(|directory| sync(&directory.0.into())) {
            // Some file systems can't sync a directory, and a drop box can't be opened to try.
            Err(cause)
                if matches!(
                    Errno::from_io_error(&cause),
                    Some(Errno::INVAL | Errno::NOTSUP | Errno::ACCESS)
                ) =>
            {
                Ok(())
            }
            result => result,
        }
    }
}

/// Makes a file or directory durable, as far as its file system can.
pub fn sync_file(file: &File) -> io::Result<()> {
    or_plain_sync(file.sync_all(), file)
}

/// Has the system begin to write `file` out, so that one wait serves it and the files synced with it.
pub fn start_sync(file: &File) {
    // It starts writing the pages that are dirty, and drops only those that aren't.
    #[cfg(target_os = "linux")]
    let _ = fs::fadvise(file, 0, None, fs::Advice::DontNeed);
    #[cfg(not(target_os = "linux"))]
    let _ = file;
}

/// Writes `file` out, and gives its device if that may still hold it in a cache.
pub(crate) fn hand_to_drive(file: &File) -> io::Result<Option<u64>> {
    rustix::io::retry_on_intr(|| fs::fsync(file))?;
    if cfg!(target_os = "macos") { Ok(Some(file.metadata()?.dev())) } else { Ok(None) }
}

pub(crate) fn sync_data(file: &File) -> io::Result<()> {
    or_plain_sync(file.sync_data(), file)
}

/// On macOS the standard library asks for `F_FULLFSYNC`, which network shares don't have.
fn or_plain_sync(outcome: io::Result<()>, file: &File) -> io::Result<()> {
    let lacking = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
    match outcome {
        Err(cause)
            if Errno::from_io_error(&cause).is_some_and(|errno| lacking.contains(&errno)) =>
        {
            Ok(fs::fsync(file)?)
        }
        outcome => outcome,
    }
}

/// Whether `file` belongs to the user that `attributes` name, if they name one.
pub(crate) fn has_owner(file: &File, attributes: &Attributes) -> bool {
    attributes.owner.is_none_or(|(user, _)| file.metadata().is_ok_and(|now| now.uid() == user))
}

pub(crate) type Extended = Vec<(String, Vec<u8>)>;

pub(crate) fn owner_and_extended(file: &File) -> (Option<(u32, u32)>, Extended) {
    let value =
        |name: std::ffi::OsString| Some((name.to_str()?.to_owned(), file.get_xattr(name).ok()??));
    let owner = file.metadata().ok().map(|metadata| (metadata.uid(), metadata.gid()));
    (owner, file.list_xattr().into_iter().flatten().filter_map(value).collect())
}

pub(crate) fn set_attributes(file: &File, attributes: &Attributes) -> io::Result<()> {
    let now = file.metadata()?;
    if let Some((user, group)) = attributes.owner.filter(|owner| *owner != (now.uid(), now.gid())) {
        // Only root can give a file away. Another group would gain the old one's rights, if it had any.
        let group_matters = attributes.mode.is_some_and(|mode| (mode >> 3) & 7 != mode & 7);
        match fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group))) {
            Err(cause) if group_matters => {
                return Err(io::Error::new(cause.kind(), "its group can't be kept"));
            }
            _ => {}
        }
    }
    if attributes.owner.is_some() && cfg!(target_os = "linux") {
        // The new file has inherited its directory's list, which the old one may not have had.
        _ = file.remove_xattr(ACCESS_LIST);
    }
    for (name, value) in &attributes.extended {
        match file.set_xattr(name, value) {
            // Labels that only the system may set, and file systems that have no attributes.
            Err(cause)
                if matches!(
                    Errno::from_io_error(&cause),
                    Some(Errno::PERM | Errno::ACCESS | Errno::NOTSUP)
                ) => {}
            result => result?,
        }
    }
    if let Some(mode) = attributes.mode.filter(|mode| *mode != now.mode() & 0o7777) {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    attributes.modified.map_or(Ok(()), |time| file.set_modified(time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_sync_that_is_not_supported_gives_way_to_a_plain_one_but_a_failed_one_does_not() {
        let file = tempfile::tempfile().unwrap();
        assert!(or_plain_sync(Err(Errno::NOTSUP.into()), &file).is_ok());
        assert!(or_plain_sync(Err(Errno::IO.into()), &file).is_err());
    }
}
