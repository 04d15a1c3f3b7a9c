//! A name that may be changed, held by its parent's handle.

mod others;
mod staged;
mod tree;

pub use self::staged::{Attributes, Staged};
pub use self::tree::Descendant;

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::file::not_a_file;
use crate::policy::{Policy, Subject};
use crate::protected::Protection;
use crate::resolve::{Intent, Resolved};
use crate::{
    AnyPath, Error, ErrorKind, File, Kind, Metadata, ResolvedPath, Result, Sandbox, Syncs, suggest,
    sys,
};

/// What a caller means to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// See its contents, or put them where they can be seen.
    Read,
    /// Create it, or add to its end.
    Append,
    /// Anything else that changes it.
    Write,
}

/// Whether a link that a path ends in stands for its target or for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastLink {
    /// For its target, as when editing.
    Follow,
    /// For itself, as when moving or deleting.
    Keep,
}

/// A path, existing or not, resolved for changing.
///
/// Every method checks the rights that it needs, and fails with [`ErrorKind::Changed`] if the
/// entry is no longer as it was when the path was resolved.
#[derive(Clone)]
pub struct Place {
    pub(crate) resolved: Resolved,
    path: ResolvedPath,
}

impl Sandbox {
    /// Resolves a path for changing. Names must be exact.
    pub fn place<'p>(&self, path: impl Into<AnyPath<'p>>, last_link: LastLink) -> Result<Place> {
        let intent =
            if last_link == LastLink::Follow { Intent::Change } else { Intent::ChangeEntry };
        let mut resolved = self
            .resolve(path.into(), intent)?
            .ok_or_else(|| Error::invalid("name a path in one of the folders"))?;
        let rights = resolved.root.policy.rights(&resolved.path);
        if !rights.see && !rights.append && !resolved.is_directory() {
            resolved.metadata = None;
        }
        Ok(Place { path: resolved.whole_path(), resolved })
    }
}

impl Place {
    /// Where it really is, after links.
    pub fn path(&self) -> &ResolvedPath {
        &self.path
    }

    /// What is there, if anything is that the rules let be known.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.resolved.metadata.as_ref()
    }

    /// What is there, or an error that suggests near names.
    pub fn existing(&self) -> Result<&Metadata> {
        self.metadata().ok_or_else(|| suggest::not_found(&self.resolved))
    }

    /// The directories on the way that don't exist, outermost first.
    pub fn missing_parents(&self) -> Vec<ResolvedPath> {
        let count = self.resolved.rest.len().saturating_sub(1);
        let ancestors = std::iter::successors(self.path.parent(), ResolvedPath::parent);
        let mut parents: Vec<_> = ancestors.take(count).collect();
        parents.reverse();
        parents
    }

    /// Fails unless the rules allow `access`.
    pub fn require(&self, access: Access) -> Result<()> {
        self.require_as(access, Subject::Entry)
    }

    /// Fails unless the rules allow `access` as a part of copying or deleting a directory above.
    pub fn require_in_tree(&self, access: Access) -> Result<()> {
        self.require_as(access, Subject::Tree)
    }

    /// Fails unless the rules allow a directory to be made here: something in it must be writable.
    pub fn require_directory(&self, access: Access) -> Result<()> {
        if self.policy().may_hold_changes(&self.resolved.path, access) {
            Ok(())
        } else {
            self.require(access)
        }
    }

    /// Fails if its name is a secret's and `contents` are not the harmless kind.
    pub fn require_harmless(&self, contents: impl Read + Seek) -> Result<()> {
        match self.resolved.inspection {
            Some(inspection) => inspection.check(contents, &self.path),
            None => Ok(()),
        }
    }

    /// Fails unless there is something here that the rules allow to be taken away.
    pub fn require_removable(&self) -> Result<()> {
        self.require(Access::Write)?;
        self.existing().and(self.name()).map(drop)
    }

    /// Fails if the file is marked read-only. Replacing it would work, but the mark is a wish.
    pub fn require_unlocked(&self) -> Result<()> {
        match self.metadata() {
            Some(file)
                if file.kind == Kind::File
                    && (file.mode & 0o222 == 0
                        || !self.resolved.parent.can_write(self.resolved.name())) =>
            {
                Err(Error::new(
                    ErrorKind::ReadOnly,
                    format!("{} is read-only by its own permissions", self.path),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Opens the file for reading.
    pub fn open(&self) -> Result<File> {
        self.require(Access::Read)?;
        let file = match self.existing()?.kind {
            Kind::File => self.resolved.open()?,
            other => return Err(not_a_file(&self.path, other)),
        };
        self.expect(Some(file.metadata())).map(|()| file)
    }

    /// The target of the link that is here.
    pub fn read_link(&self) -> Result<PathBuf> {
        self.require(Access::Read)?;
        self.resolved.parent.read_link(self.name()?).map_err(self.failed())
    }

    /// Makes a directory, with as many of `attributes` as the system allows.
    pub fn create_directory(&self, attributes: &Attributes) -> Result<()> {
        self.require_directory(Access::Append)?;
        self.resolved.parent.create_directory(self.name()?, attributes).map_err(self.failed())
    }

    /// Gives the directory here its attributes. They are set only after it is made, so a crash in
    /// [`Self::create_directory`] can leave it without them.
    pub fn mend_directory(&self, attributes: &Attributes) -> Result<()> {
        self.require_directory(Access::Write)?;
        self.resolved.parent.mend_directory(self.name()?, attributes).map_err(self.failed())
    }

    /// Makes a link. Its target is checked whenever it is followed, so it can be anything.
    pub fn create_link(&self, target: &Path) -> Result<()> {
        self.require(Access::Write)?;
        if !self.policy().is_for_recovery {
            self.require_plain_name_for_link()?;
        }
        self.resolved.parent.create_link(self.name()?, target).map_err(self.failed())?;
        self.expire_links_if_protected();
        Ok(())
    }

    /// Removes a file, a link or an empty directory.
    pub fn remove(&self) -> Result<()> {
        let is_directory = self.resolved.is_directory();
        if is_directory {
            self.require_directory(Access::Write)
        } else {
            self.require(Access::Write)
        }?;
        let _lock = self.lock_directory()?;
        self.expect_unchanged()?;
        self.resolved.parent.remove(self.name()?, is_directory).map_err(self.failed())?;
        self.expire_links_if_protected();
        Ok(())
    }

    /// Adds `bytes` to the end of the file, in place and durably. A failed write is taken back.
    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        self.require(Access::Append)?;
        self.require_harmless(io::Cursor::new(bytes))?;
        let lock = self.lock_directory()?;
        let (mut file, length) = self.open_in_place(true)?;
        let written = file.write_all(bytes);
        drop(lock);
        written.and_then(|()| sys::sync_data(&file)).map_err(|cause| {
            // Only if all that is new can be ours: another program may be appending too.
            if file
                .metadata()
                .is_ok_and(|now| (length..=length + bytes.len() as u64).contains(&now.len()))
            {
                _ = file.set_len(length);
            }
            Error::io(&self.path, &cause)
        })
    }

    /// Cuts the file back to `length`, in place and durably.
    pub fn truncate(&self, length: u64) -> Result<()> {
        self.require(Access::Write)?;
        let lock = self.lock_directory()?;
        let (file, _) = self.open_in_place(false)?;
        file.set_len(length).map_err(self.failed())?;
        drop(lock);
        sys::sync_data(&file).map_err(self.failed())
    }

    /// Makes the changes to the names in its directory durable, along with the rest of `syncs`.
    pub fn sync_parent(&self, syncs: &mut Syncs) -> Result<()> {
        self.resolved.parent.sync(|directory| syncs.add(directory)).map_err(self.failed())
    }

    fn open_in_place(&self, appending: bool) -> Result<(std::fs::File, u64)> {
        let file =
            self.resolved.parent.open_in_place(self.name()?, appending).map_err(self.failed())?;
        let metadata = sys::file_metadata(&file).map_err(self.failed())?;
        if metadata.kind != Kind::File {
            return Err(not_a_file(&self.path, metadata.kind));
        }
        self.expect(Some(&metadata)).map(|()| (file, metadata.size))
    }

    fn policy(&self) -> &Policy {
        &self.resolved.root.policy
    }

    fn require_as(&self, access: Access, subject: Subject) -> Result<()> {
        let relative = &self.resolved.path;
        let is_allowed = self.policy().rights_as(relative, subject).allow(access);
        match (access, &self.resolved.link_refusal) {
            (Access::Read, _) if !is_allowed => Err(self.policy().refusal(relative, &self.path)),
            _ if !is_allowed => Err(self.policy().refusal_to_change(relative, &self.path)),
            (Access::Append | Access::Write, Some(refusal)) => Err(refusal.clone()),
            _ => Ok(()),
        }
    }

    /// After a link was made or removed here. An installed package has thousands that don't matter.
    fn expire_links_if_protected(&self) {
        let policy = self.policy();
        let path = &self.resolved.path;
        let is_link = self.metadata().is_none_or(|removed| removed.kind == Kind::Link);
        if is_link
            && (policy.protection(path) != Protection::default() || policy.leads_to_protected(path))
        {
            policy.links.expire();
        }
    }

    /// A link named `.vscode` would make any writable `tasks.json` an editor's config.
    fn require_plain_name_for_link(&self) -> Result<()> {
        if !self.policy().leads_to_protected(&self.resolved.path) {
            return Ok(());
        }
        let message = format!(
            "no link is put at or taken from {}, because a directory of that name may hold protected files",
            self.path
        );
        Err(Error::new(ErrorKind::Denied, message))
    }

    /// Its name in its parent, which must exist.
    fn name(&self) -> Result<&str> {
        match &self.resolved.rest[..] {
            [name] => Ok(name),
            [] => Err(Error::new(
                ErrorKind::Denied,
                format!("{} is a served folder itself, which stays where it is", self.path),
            )),
            _ => Err(suggest::not_found(&self.resolved)),
        }
    }

    fn expect_unchanged(&self) -> Result<()> {
        match self.resolved.parent.metadata(self.name()?) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::io(&self.path, &cause))
            }
            now => self.expect(now.ok().as_ref()),
        }
    }

    /// Fails with [`ErrorKind::Changed`] unless `other` describes the same, unchanged entry.
    pub fn expect(&self, other: Option<&Metadata>) -> Result<()> {
        match (self.metadata(), other) {
            (None, None) => Ok(()),
            (Some(one), Some(other)) if one.is_same_version(other) => Ok(()),
            _ => Err(Error::changed(&self.path)),
        }
    }

    fn failed(&self) -> impl Fn(io::Error) -> Error {
        |cause| Error::io(&self.path, &cause)
    }
}

impl std::fmt::Debug for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Place").field("path", &self.path).finish_non_exhaustive()
    }
}
