//! One name in a directory, and what can be done through it.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::{Directory, Handle, Source};
use crate::members::Inside;
use crate::name::fold;
use crate::protected::is_notable;
use crate::root::Root;
use crate::spelling::MAX_PATH_BYTES;
use crate::{Error, File, Kind, Metadata, ResolvedPath, Result, Sandbox};

/// One name in a [`Directory`]. Nothing done through it follows a link.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub(crate) directory: &'a Directory,
    pub(crate) index: usize,
    name: &'a str,
    kind: Kind,
    /// Most entries that a walk meets are judged by name alone.
    path: OnceCell<ResolvedPath>,
}

impl<'a> Entry<'a> {
    #[inline]
    pub(super) fn new(directory: &'a Directory, index: usize) -> Self {
        let (name, kind) = directory.listing.get(index);
        Self { directory, index, name, kind, path: OnceCell::new() }
    }

    /// Its name.
    #[inline]
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Its whole path.
    pub fn path(&self) -> &ResolvedPath {
        self.path.get_or_init(|| self.directory.path.join(self.name))
    }

    /// What it was when the directory was read.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether its name starts with a dot. A served folder is never hidden.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('.') && !matches!(self.directory.source, Source::Folders(_))
    }

    /// Whether it is inside an archive or the like.
    #[inline]
    pub fn is_member(&self) -> bool {
        self.directory.is_inside_a_file()
    }

    /// Its metadata as of now.
    pub fn metadata(&self) -> Result<Metadata> {
        let metadata = match &self.directory.source {
            Source::Folders(sandbox) => self.folder(sandbox)?.handle()?.own_metadata(),
            Source::OnDisk(handle) => handle.with(|parent| parent.metadata(self.name)).flatten(),
            Source::Members(directory) => Ok(directory.child_named(self.name).metadata()),
            Source::Member(member) => Ok(member.metadata()),
        };
        metadata.map_err(|cause| Error::io(self.path(), &cause))
    }

    /// Its [`Metadata::stamp`] as of now. That takes no system call once it is [known](Self::known_stamp).
    pub fn stamp(&self) -> Result<u64> {
        if let Some(stamp) = self.known_stamp() {
            return Ok(stamp);
        }
        let metadata = self.metadata()?;
        self.directory.listing.keep_stamp(self.index, &metadata);
        Ok(metadata.stamp())
    }

    /// Its stamp, if that was asked for earlier and a [watch](crate::TreeOptions::watch) has seen no change since.
    #[inline]
    pub fn known_stamp(&self) -> Option<u64> {
        self.directory.listing.stamp(self.index)
    }

    /// A place for a visitor to note what it has learned. It starts at 0, and lasts as long as the directory's listing.
    #[inline]
    pub fn mark(&self) -> &'a AtomicU64 {
        self.directory.listing.mark(self.index)
    }

    /// Whether the rules let its contents be read.
    #[inline]
    pub fn may_read(&self) -> bool {
        match &self.directory.source {
            Source::Folders(_) => false,
            Source::Members(directory) => directory.child_named(self.name).may_read(),
            Source::Member(member) => member.may_read(),
            Source::OnDisk(handle) => {
                let root = &handle.root;
                // An entry is one that may be seen, so only the rules on contents are left to ask.
                self.kind == Kind::File
                    && root
                        .policy
                        .content_scopes
                        .iter()
                        .all(|scope| scope.covers(root.relative(self.path())))
            }
        }
    }

    /// Whether its contents are in a cloud, so that reading it would download them.
    pub fn is_placeholder(&self) -> bool {
        let Source::OnDisk(handle) = &self.directory.source else { return false };
        handle.with(|parent| parent.is_placeholder(self.name)).unwrap_or(false)
    }

    /// Opens it for reading, if it is a regular file.
    pub fn open(&self) -> Result<File> {
        let handle = match (&self.directory.source, self.kind) {
            (Source::OnDisk(handle), Kind::File) => handle,
            (Source::Members(directory), _) => return directory.child_named(self.name).open(),
            (Source::Member(member), _) => return member.open(),
            _ => return Err(crate::file::not_a_file(self.path(), self.kind)),
        };
        let policy = &handle.root.policy;
        let relative = handle.root.relative(self.path());
        if !self.may_read() {
            return Err(policy.refusal(relative, self.path()));
        }
        let opened =
            handle.with(|parent| File::open(parent, self.name, self.path().clone(), false));
        let file = opened.map_err(|cause| Error::io(self.path(), &cause))??;
        // The handle decides, since the name may have come to mean another file.
        if is_notable(&fold(self.name))
            && let Some(inspection) = policy.inspection(relative)
        {
            inspection.check(file.clone(), self.path())?;
        }
        Ok(file)
    }

    /// Reads it, if it is a directory or a file that holds files.
    pub fn list(&self) -> Result<Directory> {
        if self.path().names().len() > MAX_PATH_BYTES {
            return Err(Error::invalid(format!(
                "the path leads deeper than {MAX_PATH_BYTES} bytes"
            )));
        }
        match &self.directory.source {
            Source::Folders(sandbox) => {
                Directory::read(Handle::at(self.folder(sandbox)?, "")?, self.path().clone())
            }
            Source::Members(directory) if self.kind == Kind::Directory => {
                Ok(Directory::of_members(directory.child_named(self.name)))
            }
            Source::Members(inside) | Source::Member(inside) => {
                Inside::top_of(inside.root(), self.open()?).map(Directory::of_members)
            }
            Source::OnDisk(handle) if self.kind == Kind::File => {
                Inside::top_of(&handle.root, self.open()?).map(Directory::of_members)
            }
            Source::OnDisk(parent) => {
                let mut handle = parent.child(self.name);
                handle.has_plain_parent = self.directory.view.is_plain;
                Directory::read(handle, self.path().clone())
            }
        }
    }

    /// The way into it, if it is a directory in one that is watched.
    pub(crate) fn handle_if_watched(&self) -> Option<Handle> {
        let Source::OnDisk(parent) = &self.directory.source else { return None };
        let is_in_reach = self.kind == Kind::Directory && self.directory.listing.is_watched();
        is_in_reach.then(|| parent.child(self.name))
    }

    fn folder<'s>(&self, sandbox: &'s Sandbox) -> Result<&'s Arc<Root>> {
        let (root, _) = sandbox.root_of(self.path()).ok_or_else(|| Error::changed(self.path()))?;
        Ok(root)
    }
}
