//! The way to a directory on disk, which is opened only once something in it is needed.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::Listing;
use crate::Result;
use crate::root::Root;
use crate::sys;
use crate::tree::Branch;

/// Directories down to this depth stay open while they are in use.
const OPEN_DEPTH: usize = 24;

/// Below that only one in so many does, and the others are opened anew from it.
const OPEN_INTERVAL: usize = 32;

/// So many of those others stay open for a while, since a walk soon needs them again.
const RECENT_DIRECTORIES: usize = 8;

/// The latest last.
type Recent = Mutex<VecDeque<Arc<sys::Dir>>>;

#[derive(Debug)]
pub(crate) struct Handle {
    pub(crate) root: Arc<Root>,
    /// Its parent, and its name there. One without is open from the start.
    above: Option<(Arc<Self>, Box<str>)>,
    open: OnceLock<Arc<sys::Dir>>,
    /// What it was last opened as, if it doesn't stay open.
    lately_open: Mutex<Weak<sys::Dir>>,
    /// Present below [`OPEN_DEPTH`], where a directory shares it with all that it holds.
    recent: Option<Arc<Recent>>,
    depth: usize,
    /// Its parent has been listed, and its view there was plain.
    pub(super) has_plain_parent: bool,
    /// Its place in the tree, if the sandbox remembers one.
    pub(crate) branch: Option<Branch>,
}

impl Handle {
    /// A directory that is open already.
    pub(super) fn of(root: &Arc<Root>, open: Arc<sys::Dir>) -> Self {
        Self {
            root: root.clone(),
            above: None,
            open: open.into(),
            lately_open: Mutex::default(),
            recent: None,
            depth: 0,
            has_plain_parent: false,
            branch: None,
        }
    }

    /// The directory at `relative`, reached through the folder's tree.
    pub(super) fn at(root: &Arc<Root>, relative: &str) -> Result<Self> {
        let open = root.handle()?;
        let branch = root.tree.as_ref().and_then(|tree| tree.top(root, &open));
        let mut handle = Self::of(root, open);
        handle.branch = branch;
        for name in relative.split('/').filter(|name| !name.is_empty()) {
            if let Some(branch) = &handle.branch {
                branch.watch_on_the_way(&handle);
            }
            handle = Arc::new(handle).child(name);
        }
        Ok(handle)
    }

    pub(super) fn child(self: &Arc<Self>, name: &str) -> Self {
        Self {
            root: self.root.clone(),
            above: Some((self.clone(), name.into())),
            open: OnceLock::new(),
            lately_open: Mutex::default(),
            recent: (self.depth >= OPEN_DEPTH).then(|| self.recent.clone().unwrap_or_default()),
            depth: self.depth + 1,
            has_plain_parent: false,
            branch: self.branch.as_ref().and_then(|branch| branch.child(name, &self.root)),
        }
    }

    pub(crate) fn with<T>(&self, action: impl FnOnce(&sys::Dir) -> T) -> io::Result<T> {
        if let Some(open) = self.open.get() {
            return Ok(action(open));
        }
        let lately_open = self.lately_open.lock().upgrade();
        match lately_open {
            Some(open) => Ok(action(&open)),
            None => Ok(action(&*self.reopen(sys::Dir::enter)?)),
        }
    }

    /// Its entries as of now.
    pub(super) fn listing(&self) -> io::Result<Arc<Listing>> {
        match &self.branch {
            Some(branch) => branch.listing(self),
            None => Listing::read(&*self.open_for_listing()?).map(Arc::new),
        }
    }

    /// What has its name now, without opening that.
    pub(crate) fn metadata(&self) -> io::Result<crate::Metadata> {
        match &self.above {
            Some((parent, name)) => parent.with(|parent| parent.metadata(name)).flatten(),
            None => self.with(sys::Dir::own_metadata).flatten(),
        }
    }

    pub(crate) fn open_for_listing(&self) -> io::Result<Arc<sys::Dir>> {
        match self.open.get() {
            Some(open) => open.open_dir(".").map(Arc::new),
            None => self.reopen(sys::Dir::open_dir),
        }
    }

    fn reopen(
        &self,
        open: fn(&sys::Dir, &str) -> io::Result<sys::Dir>,
    ) -> io::Result<Arc<sys::Dir>> {
        let (parent, name) = self.above.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let opened = Arc::new(parent.with(|parent| open(parent, name)).flatten()?);
        match &self.recent {
            Some(recent) if !self.depth.is_multiple_of(OPEN_INTERVAL) => {
                *self.lately_open.lock() = Arc::downgrade(&opened);
                let mut recent = recent.lock();
                if recent.len() == RECENT_DIRECTORIES {
                    recent.pop_front();
                }
                recent.push_back(opened.clone());
            }
            _ => _ = self.open.set(opened.clone()),
        }
        Ok(opened)
    }
}

/// In a loop, since a chain of parents may be thousands long.
impl Drop for Handle {
    fn drop(&mut self) {
        let mut above = self.above.take();
        while let Some(mut parent) = above.and_then(|(parent, _)| Arc::into_inner(parent)) {
            above = parent.above.take();
        }
    }
}
