//! The system calls. Each takes one escaped name, relative to a handle, and follows no link.
#![expect(clippy::disallowed_methods, reason = "this is where the sandbox meets the file system")]

#[cfg_attr(unix, path = "unix_changes.rs")]
#[cfg_attr(windows, path = "windows_changes.rs")]
mod changes;
#[cfg(target_os = "linux")]
mod inotify;
#[cfg(target_os = "linux")]
mod lease;
#[cfg(target_os = "macos")]
mod libproc;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

#[cfg(windows)]
mod windows_acl;

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::spelling::{names_of, strip_names};

pub(crate) use self::changes::*;
pub use self::changes::{start_sync, sync_file};
pub(crate) use self::platform::*;

#[cfg(target_os = "linux")]
pub(crate) use self::inotify::DirectoryWatch;

/// No other system reports a change before the call that made it returns.
#[cfg(not(target_os = "linux"))]
pub(crate) enum DirectoryWatch {}

#[cfg(not(target_os = "linux"))]
impl DirectoryWatch {
    pub(crate) fn new() -> Option<Self> {
        None
    }

    pub(crate) fn add(&self, _directory: &Dir) -> Option<WatchId> {
        match *self {}
    }

    pub(crate) fn remove(&self, _watch: WatchId) {
        match *self {}
    }

    pub(crate) fn changes(&self) -> Option<Vec<Change>> {
        match *self {}
    }
}

pub(crate) type WatchId = i32;

/// Something that has happened in a watched directory.
pub(crate) struct Change {
    pub(crate) watch: WatchId,
    /// The entry's, unless it happened to the directory itself.
    pub(crate) name: Option<String>,
    /// The name has just appeared.
    pub(crate) is_new: bool,
}

/// Whether anything is at `path`. This goes by name, so it is only for looking above a folder.
pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Opens a directory that a file in `base` names.
pub(crate) fn open_on_same_disk(path: &Path, base: &Path) -> io::Result<Dir> {
    require_same_disk(path, base)?;
    Dir::open_without_links(&real_path(path)?.0)
}

/// Where the link at `path` leads, or will once its target exists.
pub(crate) fn real_path_on_same_disk(path: &Path) -> Option<PathBuf> {
    follow(path, &mut Vec::new(), &|target| require_same_disk(target, path)).ok()
}

/// Where `path` is, or will be once it exists, and the links that lead there.
///
/// This goes by name, so it is never for a path that a client gave.
pub(crate) fn real_path(path: &Path) -> io::Result<(PathBuf, Vec<PathBuf>)> {
    let mut links = Vec::new();
    Ok((follow(&std::path::absolute(path)?, &mut links, &|_| Ok(()))?, links))
}

/// On Windows another disk could be a server, and merely asking about it would contact that.
fn require_same_disk(path: &Path, base: &Path) -> io::Result<()> {
    let names = names_of(path);
    let base = names_of(base);
    let disk = if base.first().is_some_and(|first| first == "//") { 3 } else { 1 };
    if cfg!(windows) && strip_names(&names, &base[..disk.min(base.len())]).is_none() {
        return Err(io::ErrorKind::CrossesDevices.into());
    }
    Ok(())
}

/// Adds each link on the way to `links`, and follows it if its target passes `check`.
fn follow(
    path: &Path,
    links: &mut Vec<PathBuf>,
    check: &dyn Fn(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Ok(std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
    };
    let parent = follow(parent, links, check)?;
    if last == Component::ParentDir {
        return Ok(parent.parent().unwrap_or(&parent).to_owned());
    }
    let path = parent.join(last);
    match std::fs::read_link(&path) {
        Ok(_) if links.len() >= 40 => Err(io::Error::other("it leads through a loop of links")),
        Ok(target) => {
            let target = parent.join(target);
            check(&target)?;
            links.push(path);
            follow(&target, links, check)
        }
        // The links are gone already. Other systems still have letter case and short names to settle.
        Err(_) if cfg!(target_os = "linux") => Ok(path),
        Err(_) => Ok(std::fs::canonicalize(&path).unwrap_or(path)),
    }
}

/// Takes a failure as there being nothing to find, unless the process is short of descriptors or memory.
pub(crate) fn unless_short<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause)
            if is_out_of_descriptors(&cause) || cause.kind() == io::ErrorKind::OutOfMemory =>
        {
            Err(cause)
        }
        outcome => Ok(outcome.ok()),
    }
}
