//! Linux and macOS, through the `*at` system calls.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{self, Access, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use crate::name::{escape, unescape};
use crate::{FileId, Kind, Metadata};

const NO_LINKS: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

/// Passing through a directory needs no right to list it.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(target_os = "macos")]
const PASS_THROUGH: OFlags = OFlags::from_bits_retain(0x4000_0000); // With O_DIRECTORY, this is O_SEARCH.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

#[derive(Debug)]
pub(crate) struct Dir(pub(super) OwnedFd);

impl Dir {
    /// Opens an absolute path, failing if any name in it is a link.
    pub(crate) fn open_without_links(path: &Path) -> io::Result<Self> {
        let top =
            Self(fs::open("/", OFlags::DIRECTORY | OFlags::CLOEXEC | PASS_THROUGH, Mode::empty())?);
        crate::spelling::names_of(path).iter().try_fold(top, |parent, name| parent.enter(name))
    }

    /// Opens a directory in order to reach what it holds.
    pub(crate) fn enter(&self, name: &str) -> io::Result<Self> {
        self.open(name, OFlags::DIRECTORY | PASS_THROUGH).map(Self)
    }

    /// Opens a directory in order to [`Self::list`] it, once.
    pub(crate) fn open_dir(&self, name: &str) -> io::Result<Self> {
        self.open(name, OFlags::DIRECTORY | OFlags::RDONLY).map(Self)
    }

    /// Never blocks, even if the name has just become a pipe.
    pub(crate) fn open_file(&self, name: &str) -> io::Result<File> {
        self.open(name, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY).map(File::from)
    }

    pub(super) fn open(&self, name: &str, flags: OFlags) -> io::Result<OwnedFd> {
        Ok(fs::openat(&self.0, &*unescape(name), flags | NO_LINKS, Mode::empty())?)
    }

    pub(crate) fn list(&self, each: &mut dyn FnMut(&str, Kind)) -> io::Result<()> {
        let mut report = |name: &std::ffi::CStr, file_type| {
            let name = escape(name.to_bytes());
            let kind = match file_type {
                _ if matches!(&*name, "." | "..") => return,
                FileType::Unknown => {
                    self.metadata(&name).map_or(Kind::Special, |metadata| metadata.kind)
                }
                known => kind_of(known),
            };
            each(&name, kind);
        };
        #[cfg(target_os = "linux")]
        {
            let mut buffer = [std::mem::MaybeUninit::uninit(); 32 << 10];
            let mut entries = fs::RawDir::new(&self.0, &mut buffer);
            while let Some(entry) = entries.next().transpose()? {
                report(entry.file_name(), entry.file_type());
            }
        }
        #[cfg(not(target_os = "linux"))]
        for entry in fs::Dir::new(self.0.try_clone()?)? {
            let entry = entry?;
            report(entry.file_name(), entry.file_type());
        }
        Ok(())
    }

    pub(crate) fn metadata(&self, name: &str) -> io::Result<Metadata> {
        Ok(metadata_of(&fs::statat(&self.0, &*unescape(name), AtFlags::SYMLINK_NOFOLLOW)?))
    }

    pub(crate) fn own_metadata(&self) -> io::Result<Metadata> {
        Ok(metadata_of(&fs::fstat(&self.0)?))
    }

    pub(crate) fn read_link(&self, name: &str) -> io::Result<PathBuf> {
        Ok(OsString::from_vec(fs::readlinkat(&self.0, &*unescape(name), Vec::new())?.into_bytes())
            .into())
    }

    /// Unix file systems have no aliases beyond what folding accounts for.
    pub(crate) fn real_name(&self, _name: &str) -> Option<String> {
        None
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn created(&self, name: &str) -> Option<SystemTime> {
        let status =
            fs::statx(&self.0, &*unescape(name), AtFlags::SYMLINK_NOFOLLOW, fs::StatxFlags::BTIME)
                .ok()?;
        let is_known =
            status.stx_mask & fs::StatxFlags::BTIME.bits() != 0 && status.stx_btime.tv_sec != 0;
        is_known.then(|| time_of(status.stx_btime.tv_sec, status.stx_btime.tv_nsec))
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn created(&self, name: &str) -> Option<SystemTime> {
        let status = fs::statat(&self.0, &*unescape(name), AtFlags::SYMLINK_NOFOLLOW).ok()?;
        Some(time_of(status.st_birthtime, status.st_birthtime_nsec as u32))
    }

    #[cfg(target_os = "macos")]
    pub(crate) fn is_placeholder(&self, name: &str) -> bool {
        const SF_DATALESS: u32 = 0x4000_0000;
        fs::statat(&self.0, &*unescape(name), AtFlags::SYMLINK_NOFOLLOW)
            .is_ok_and(|status| status.st_flags & SF_DATALESS != 0)
    }

    /// Other systems have no mark for a file whose contents are elsewhere.
    #[cfg(not(target_os = "macos"))]
    pub(crate) fn is_placeholder(&self, _name: &str) -> bool {
        false
    }

    /// Whether its times change whenever an entry comes or goes.
    pub(crate) fn has_reliable_times(&self) -> bool {
        #[cfg(target_os = "linux")]
        return is_local(self.0.as_fd());
        #[cfg(not(target_os = "linux"))]
        has_reliable_times(&self.0)
    }

    pub(crate) fn can_read(&self, name: &str) -> bool {
        fs::accessat(&self.0, &*unescape(name), Access::READ_OK, AtFlags::empty()).is_ok()
    }

    pub(crate) fn can_write(&self, name: &str) -> bool {
        fs::accessat(&self.0, &*unescape(name), Access::WRITE_OK, AtFlags::empty()).is_ok()
    }
}

/// Whether the folder that was opened as `id` is still the one at `path`.
pub(crate) fn is_still_at(path: &Path, id: FileId) -> bool {
    fs::lstat(path).is_ok_and(|status| metadata_of(&status).id == id)
}

/// Whether an open failed because the name is a link.
pub(crate) fn met_link(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::LOOP)
}

pub(crate) fn file_metadata(file: &File) -> io::Result<Metadata> {
    Ok(metadata_of(&fs::fstat(file)?))
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    file.read_at(buffer, position)
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn metadata_of(status: &Stat) -> Metadata {
    Metadata {
        kind: kind_of(FileType::from_raw_mode(status.st_mode)),
        size: status.st_size as u64,
        modified: time_of(status.st_mtime as i64, status.st_mtime_nsec as u32),
        changed: Some(time_of(status.st_ctime as i64, status.st_ctime_nsec as u32)),
        id: FileId { device: status.st_dev as u64, inode: status.st_ino as u64 },
        mode: status.st_mode as u32 & 0o7777,
        links: status.st_nlink as u64,
    }
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Directory,
        FileType::Symlink => Kind::Link,
        _ => Kind::Special,
    }
}

fn time_of(seconds: i64, nanoseconds: u32) -> SystemTime {
    let epoch = SystemTime::UNIX_EPOCH;
    let distance = Duration::from_secs(seconds.unsigned_abs());
    let whole = if seconds < 0 { epoch.checked_sub(distance) } else { epoch.checked_add(distance) };
    whole
        .and_then(|whole| whole.checked_add(Duration::from_nanos(nanoseconds.into())))
        .unwrap_or(epoch)
}

/// The local file systems on which a write through a memory map changes a file's times, at the
/// latest once the page has been flushed: ext2-4, XFS, Btrfs, F2FS, ZFS and bcachefs.
#[cfg(target_os = "linux")]
const ON_DISK: [u32; 6] = [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0xca45_1a4e];

/// tmpfs, which never flushes, and overlayfs, which may lie on it.
#[cfg(target_os = "linux")]
const MAYBE_IN_MEMORY: [u32; 2] = [0x0102_1994, 0x794c_7630];

/// Whether this is on a file system that only this kernel writes to.
#[cfg(target_os = "linux")]
pub(crate) fn is_local(handle: std::os::fd::BorrowedFd<'_>) -> bool {
    fs::fstatfs(handle).is_ok_and(|system| {
        let kind = system.f_type as u32;
        ON_DISK.contains(&kind) || MAYBE_IN_MEMORY.contains(&kind)
    })
}

#[cfg(target_os = "linux")]
pub(crate) fn has_reliable_times(file: &File) -> bool {
    fs::fstatfs(file).is_ok_and(|system| ON_DISK.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn has_reliable_times(file: &impl AsFd) -> bool {
    fs::fstatfs(file).is_ok_and(|system| {
        system.f_fstypename.iter().map(|letter| *letter as u8).take(5).eq(*b"apfs\0")
    })
}

pub(super) fn is_out_of_descriptors(cause: &io::Error) -> bool {
    matches!(Errno::from_io_error(cause), Some(Errno::MFILE | Errno::NFILE))
}
