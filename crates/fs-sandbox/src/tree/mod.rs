//! A sandbox's listings, each kept for as long as its directory is unchanged.
//!
//! A listing is reused if the directory still has the identity and times that it had when it was read,
//! or if a watch has reported nothing there since. A change costs one directory.

mod watcher;

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use self::watcher::{Outcome, Watcher};
use crate::directory::{Handle, Listing};
use crate::root::Root;
use crate::walk::Digest;
use crate::{FileId, Sandbox, sys};

/// Deeper directories are read every time.
const MAX_DEPTH: usize = 64;

/// A full tree starts afresh this often, to make room for what is in use now.
const FULL_TIME: Duration = Duration::from_secs(300);

/// How a sandbox [remembers](Sandbox::remembering) its directories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeOptions {
    /// Directories that don't fit in this are read every time. Default: 32 MiB, for about 500,000 entries.
    pub memory_bytes: usize,
    /// On Linux, trust inotify instead of checking each directory, and each file's
    /// [stamp](crate::Entry::stamp). It misses writes through a memory map, and through a hard link
    /// that was made later where nothing was being watched, or is gone again. Default: no.
    pub watch: bool,
}

impl Default for TreeOptions {
    fn default() -> Self {
        Self { memory_bytes: 32 << 20, watch: false }
    }
}

impl Sandbox {
    /// A sandbox that reads a directory again only once it has changed, as do those narrowed from it.
    /// That makes walks quicker, and changes none of their results.
    #[must_use]
    pub fn remembering(&self, options: TreeOptions) -> Self {
        let tree = Arc::new(Tree { options, used_bytes: Arc::default(), state: Mutex::default() });
        let roots = self.roots.iter().map(|root| Arc::new(root.with_tree(tree.clone())));
        Self { roots: roots.collect(), ..self.clone() }
    }
}

pub(crate) struct Tree {
    options: TreeOptions,
    /// What all the nodes and listings take.
    used_bytes: Arc<AtomicUsize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By their folders' names.
    tops: BTreeMap<String, Top>,
    watcher: Option<Watcher>,
}

struct Top {
    folder: FileId,
    node: Arc<Node>,
    planted: Instant,
}

/// One directory, by its path.
struct Node {
    folder: Arc<sys::Dir>,
    /// From the folder.
    path: String,
    depth: usize,
    parent: Weak<Node>,
    charge: Charge,
    state: Mutex<NodeState>,
}

#[derive(Default)]
struct NodeState {
    kept: Option<Kept>,
    children: BTreeMap<Box<str>, Arc<Node>>,
    /// So is every directory above it.
    is_watched: bool,
    /// How many changes the watch has reported. One during a read makes that read outdated.
    changes: u64,
    digest: Option<(Arc<Digest>, Charge)>,
    /// The same count with those of the directories below. One during a walk makes its digest outdated.
    changes_within: u64,
}

struct Kept {
    listing: Arc<Listing>,
    /// The directory's, unless the listing is watched.
    version: Option<u64>,
    _charge: Charge,
}

/// A share of the tree's memory, returned when dropped.
struct Charge {
    used_bytes: Arc<AtomicUsize>,
    bytes: usize,
}

/// A directory's place in a tree. It must be taken before the directory is opened: if another takes
/// the name after that, the parent's watch reports it and the node is cut off.
#[derive(Clone)]
pub(crate) struct Branch {
    node: Arc<Node>,
    /// It is the top, or its parent was being watched by then.
    may_be_watched: bool,
}

impl Tree {
    /// A folder's top, once every change that has finished is taken into account.
    pub(crate) fn top(&self, root: &Root, folder: &Arc<sys::Dir>) -> Option<Branch> {
        if !folder.has_reliable_times() {
            return None;
        }
        let id = folder.own_metadata().ok()?.id;
        let state = &mut *self.state.lock();
        if self.options.watch && state.watcher.is_none() {
            state.watcher = Watcher::new();
        }
        if state.watcher.as_mut().map(Watcher::catch_up) == Some(Outcome::Lost) {
            state.tops.clear();
        }
        let name = &root.location().name;
        let is_usable =
            |top: &&Top| top.folder == id && !(self.is_full() && top.planted.elapsed() > FULL_TIME);
        let node = match state.tops.get(name).filter(is_usable) {
            Some(top) => top.node.clone(),
            None => {
                let node = Node::top(folder, &self.used_bytes);
                let top = Top { folder: id, node: node.clone(), planted: Instant::now() };
                state.tops.insert(name.clone(), top);
                node
            }
        };
        Some(Branch { node, may_be_watched: state.watcher.is_some() })
    }

    fn is_full(&self) -> bool {
        self.used_bytes.load(Relaxed) >= self.options.memory_bytes
    }
}

impl Node {
    fn top(folder: &Arc<sys::Dir>, used_bytes: &Arc<AtomicUsize>) -> Arc<Self> {
        Arc::new(Self {
            folder: folder.clone(),
            path: String::new(),
            depth: 0,
            parent: Weak::new(),
            charge: Charge::new(used_bytes, size_of::<Self>()),
            state: Mutex::default(),
        })
    }

    fn new_child(self: &Arc<Self>, name: &str) -> Arc<Self> {
        let path = crate::name::join(&self.path, name);
        Arc::new(Self {
            folder: self.folder.clone(),
            depth: self.depth + 1,
            parent: Arc::downgrade(self),
            // With its name and its place in its parent.
            charge: self.charge_for(2 * (size_of::<Self>() + path.len())),
            path,
            state: Mutex::default(),
        })
    }

    fn charge_for(&self, bytes: usize) -> Charge {
        Charge::new(&self.charge.used_bytes, bytes)
    }

    /// Discards the digests that take it in. Its listing must have gone first, or one could be made again from that.
    fn discard_digests(self: &Arc<Self>) {
        for node in std::iter::successors(Some(self.clone()), |node| node.parent.upgrade()) {
            let mut state = node.state.lock();
            state.digest = None;
            state.changes_within += 1;
        }
    }
}

impl Charge {
    fn new(used_bytes: &Arc<AtomicUsize>, bytes: usize) -> Self {
        used_bytes.fetch_add(bytes, Relaxed);
        Self { used_bytes: used_bytes.clone(), bytes }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.used_bytes.fetch_sub(self.bytes, Relaxed);
    }
}

impl Branch {
    /// There is none where the tree has no room.
    pub(crate) fn child(&self, name: &str, root: &Root) -> Option<Self> {
        let mut state = self.node.state.lock();
        let node = match state.children.get(name) {
            Some(known) => known.clone(),
            None if self.node.depth >= MAX_DEPTH || !has_room(root) => return None,
            None => {
                let node = self.node.new_child(name);
                state.children.insert(name.into(), node.clone());
                node
            }
        };
        Some(Self { node, may_be_watched: state.is_watched })
    }

    pub(crate) fn watched_listing(&self) -> Option<Arc<Listing>> {
        let state = self.node.state.lock();
        Some(&state.kept.as_ref()?.listing).filter(|listing| listing.is_watched()).cloned()
    }

    /// The digest that is kept for it, and the count to give to [`Self::keep_digest`].
    pub(crate) fn digest(&self) -> (Option<Arc<Digest>>, u64) {
        let state = self.node.state.lock();
        (state.digest.as_ref().map(|(digest, _)| digest.clone()), state.changes_within)
    }

    /// Keeps `digest` if there is room, and nothing has changed since `changes_within` was taken.
    pub(crate) fn keep_digest(&self, digest: Digest, changes_within: u64, root: &Root) {
        let mut state = self.node.state.lock();
        if has_room(root) && state.changes_within == changes_within {
            let charge = self.node.charge_for(digest.bytes());
            state.digest = Some((Arc::new(digest), charge));
        }
    }

    /// Watches a directory that is passed without being listed, so that those below it can be.
    pub(crate) fn watch_on_the_way(&self, handle: &Handle) {
        if self.may_be_watched && !self.node.state.lock().is_watched {
            _ = handle.with(|open| self.watch(&handle.root, open));
        }
    }

    /// The entries as of now of the directory `handle`, whose branch this is.
    pub(crate) fn listing(&self, handle: &Handle) -> io::Result<Arc<Listing>> {
        let (kept, changes) = {
            let state = self.node.state.lock();
            (state.kept.as_ref().map(|kept| (kept.listing.clone(), kept.version)), state.changes)
        };
        match kept {
            Some((listing, None)) => return Ok(listing),
            // One that should be watched is tried again, since what stood in the way may have gone.
            Some((listing, Some(version)))
                if !self.may_be_watched && version == handle.metadata()?.stamp() =>
            {
                return Ok(listing);
            }
            _ => {}
        }

        let opened = handle.open_for_listing()?;
        let is_watched = self.may_be_watched && self.watch(&handle.root, &opened);
        let mut version = None;
        if !is_watched && opened.has_reliable_times() {
            let now = SystemTime::now();
            version = opened.own_metadata()?.version(now);
        }
        let listing = Listing::read(&opened)?;
        let listing = Arc::new(if is_watched { listing.watched() } else { listing });

        let mut state = self.node.state.lock();
        // It may lack a directory that has come since, whose node must stay to hear of changes.
        if state.changes != changes {
            return Ok(listing);
        }
        state.kept = None;
        state.children.retain(|name, _| listing.find(name).is_ok());
        if has_room(&handle.root) && (is_watched || version.is_some()) {
            let charge = self.node.charge_for(listing.bytes());
            state.kept = Some(Kept { listing: listing.clone(), version, _charge: charge });
        }
        Ok(listing)
    }

    /// Whether the directory is being watched, from now on or since earlier.
    fn watch(&self, root: &Root, open: &sys::Dir) -> bool {
        let Some(tree) = &root.tree else { return false };
        let mut state = tree.state.lock();
        state.watcher.as_mut().is_some_and(|watcher| watcher.add(&self.node, open))
    }
}

fn has_room(root: &Root) -> bool {
    root.tree.as_ref().is_some_and(|tree| !tree.is_full())
}

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tree").field("options", &self.options).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Branch").field("path", &self.node.path).finish_non_exhaustive()
    }
}
