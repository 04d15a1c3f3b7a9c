//! What a file system says about an entry.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, SystemTime};

/// What an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link, or a junction on Windows.
    Link,
    /// A pipe, socket or device, which is never opened.
    Special,
}

/// Tells one file from another for as long as both exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId {
    /// The file system.
    pub device: u64,
    /// The file within it.
    pub inode: u64,
}

/// An entry's kind, size and times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Metadata {
    /// What it is.
    pub kind: Kind,
    /// Its length in bytes.
    pub size: u64,
    /// When its contents last changed, or whatever a program set that to.
    pub modified: SystemTime,
    /// When anything about it last changed, which programs can't set. Unknown on Windows.
    pub changed: Option<SystemTime>,
    /// Its identity.
    pub id: FileId,
    /// Its Unix permission bits. On Windows, `0o444` if it is read-only and `0o666` if not.
    pub mode: u32,
    /// How many names it has.
    pub links: u64,
}

impl Metadata {
    /// After a write through a memory map, others change no times until the system has flushed the
    /// page. Linux does that within 35 seconds.
    pub const SETTLING_TIME: Duration = Duration::from_secs(40);

    /// A number that every later change to the file alters, unless it was changed so lately that
    /// another write could still get the same times.
    pub fn version(&self, now: SystemTime) -> Option<u64> {
        let latest = self.changed.unwrap_or(self.modified);
        // Kernels stamp files by a clock that ticks every few milliseconds. Whole seconds betray a
        // file system that keeps less, and FAT keeps only every second one.
        let is_coarse = latest
            .duration_since(SystemTime::UNIX_EPOCH)
            .is_ok_and(|since| since.subsec_nanos() == 0);
        let tick = Duration::from_millis(if is_coarse { 2100 } else { 50 });
        now.duration_since(latest).is_ok_and(|age| age > tick).then(|| self.stamp())
    }

    /// A hash of its identity, size and times.
    pub fn stamp(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((
            self.id,
            self.size,
            self.modified,
            self.changed,
        ))
    }

    /// Whether `other` shows the same entry with nothing done to it. A directory's own entries
    /// don't count.
    pub fn is_same_version(&self, other: &Self) -> bool {
        // Changing one of a file's several names touches the change time that all of them share.
        let times_agree = self.modified == other.modified
            && (self.links != other.links || self.links > 1 || self.changed == other.changed);
        (self.id, self.kind, self.mode) == (other.id, other.kind, other.mode)
            && (self.kind == Kind::Directory || self.size == other.size && times_agree)
    }
}
