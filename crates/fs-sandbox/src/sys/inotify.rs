//! Watching directories on Linux.

use std::os::fd::{AsFd, AsRawFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::{Change, Dir, WatchId};
use crate::name::escape;

pub(crate) struct DirectoryWatch {
    queue: OwnedFd,
    /// Mounting over a directory raises no event, but does mark this file.
    mounts: std::fs::File,
}

impl DirectoryWatch {
    pub(crate) fn new() -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        Some(Self { queue, mounts: std::fs::File::open("/proc/self/mountinfo").ok()? })
    }

    /// A directory that is watched already keeps its id.
    pub(crate) fn add(&self, directory: &Dir) -> Option<WatchId> {
        // Another machine's writes to a network or FUSE mount never reach this kernel.
        if !super::is_local(directory.0.as_fd()) {
            return None;
        }
        let events = WatchFlags::ALL_EVENTS
            - WatchFlags::ACCESS
            - WatchFlags::OPEN
            - WatchFlags::CLOSE_NOWRITE;
        // inotify takes only a path, and this one means exactly the handle.
        let path = format!("/proc/self/fd/{}", directory.0.as_raw_fd());
        inotify::add_watch(&self.queue, path, events).ok()
    }

    pub(crate) fn remove(&self, watch: WatchId) {
        // It fails if the directory is gone, which ends the watch too.
        _ = inotify::remove_watch(&self.queue, watch);
    }

    /// Empties the queue. Gives `None` if changes may have been missed.
    pub(crate) fn changes(&self) -> Option<Vec<Change>> {
        let mounts = &mut [PollFd::new(&self.mounts, PollFlags::PRI)];
        let mut is_whole = poll(mounts, Some(&Timespec::default())) == Ok(0);
        let mut buffer = [std::mem::MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let mut changes = Vec::new();
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => return is_whole.then_some(changes),
                Err(_) => return None,
            };
            is_whole &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            changes.push(Change {
                watch: event.wd(),
                name: event.file_name().map(|name| escape(name.to_bytes()).into_owned()),
                is_new: event.events().intersects(ReadFlags::CREATE | ReadFlags::MOVED_TO),
            });
        }
    }
}
