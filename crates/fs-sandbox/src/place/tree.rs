//! Changing a directory with all that it holds. Every descendant is checked first, hidden ones too.

use std::io;
use std::sync::Arc;

use super::{Access, Place};
use crate::name::{below, fold, join};
use crate::policy::Subject;
use crate::protected::{self, Protection};
use crate::spelling::MAX_PATH_BYTES;
use crate::{Error, ErrorKind, Kind, Metadata, Result, sys};

/// Every descendant is listed in memory, so a larger tree is refused.
const MAX_DESCENDANTS: usize = 1_000_000;

/// An entry somewhere below a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Descendant {
    /// Its path from that directory.
    pub relative: String,
    /// What it is.
    pub metadata: Metadata,
}

/// A descendant whose rights are yet to be checked.
struct Found {
    entry: Descendant,
    /// It needs no inspection, or has passed it.
    is_harmless: bool,
}

impl Place {
    /// All that lies below, parents first. Fails unless `access` is allowed here and on each.
    pub fn descendants(&self, access: Access) -> Result<Vec<Descendant>> {
        if access != Access::Read && self.resolved.is_directory() {
            self.require_directory(access)?;
        } else {
            self.require(access)?;
        }
        let found = self.list_below()?;
        let moving = self.as_moving_tree();
        for Found { entry, is_harmless } in &found {
            // A config that one of its own links leads to goes along, but a secret never does.
            let is_secret = || self.policy().protection(&self.path_below(entry)).secret.is_some();
            let is_allowed = self.allows_below(entry, access)
                || !is_secret() && moving.allows_below(entry, access);
            if !is_harmless || !is_allowed {
                return Err(self.refusal_below(entry, *is_harmless));
            }
        }
        Ok(found.into_iter().map(|found| found.entry).collect())
    }

    /// Fails unless what is here may be copied to `destination`, and gives its descendants.
    pub fn require_copy(&self, destination: &Place) -> Result<Vec<Descendant>> {
        let descendants = self.descendants(Access::Read)?;
        self.require_fit_for(destination)?;
        for entry in &descendants {
            let inspection = destination.policy().inspection(&destination.path_below(entry));
            let would_be_secret = entry.metadata.kind == Kind::File
                && inspection.is_some()
                && inspection != self.policy().inspection(&self.path_below(entry));
            if would_be_secret
                || !destination.allows_below(entry, Access::Append)
                || !self.link_means_the_same(entry, destination)
            {
                return Err(self.refusal_to_carry(entry, true, destination));
            }
        }
        Ok(descendants)
    }

    /// Fails unless what is here may be renamed to `destination`.
    ///
    /// A directory may hold secrets and other entries that can't be changed, provided that each is
    /// just as protected afterwards.
    pub fn require_move(&self, destination: &Place) -> Result<()> {
        self.require_removable()?;
        // Moving a file to where it can be read is a way of reading it.
        self.require(Access::Read)?;
        self.require_fit_for(destination)?;
        let moving = self.as_moving_tree();
        for Found { entry, is_harmless } in self.list_below()? {
            if !moving.may_move_along(&entry, destination) {
                return Err(self.refusal_to_carry(&entry, is_harmless, destination));
            }
        }
        Ok(())
    }

    /// Whether `other` is this same entry, spelled in another case on a file system that ignores case.
    pub fn is_respelled_by(&self, other: &Place) -> bool {
        let is_same =
            self.metadata().zip(other.metadata()).is_some_and(|(one, other)| one.id == other.id);
        is_same && self.path != other.path && fold(self.path.names()) == fold(other.path.names())
    }

    /// Renames what is here to `destination`, replacing the file that was there when that was
    /// resolved. Between file systems it fails with [`ErrorKind::CrossesDevices`].
    pub fn rename(&self, destination: &Place) -> Result<()> {
        self.require_move(destination)?;
        if !self.is_respelled_by(destination) {
            destination.require_no_writer()?;
        }
        let _locks = self.lock_directories(destination)?;
        self.expect_unchanged()?;
        destination.expect_unchanged()?;
        let from = &self.resolved.parent;
        let to = &destination.resolved.parent;
        from.rename(self.name()?, to, destination.name()?, destination.metadata().is_some())
            .map_err(self.failed())?;
        if self.existing()?.kind != Kind::File {
            let to = destination.policy().absolute(&destination.resolved.path);
            self.policy().links.moved(&self.policy().absolute(&self.resolved.path), &to);
        }
        Ok(())
    }

    /// Fails unless this entry, apart from what it holds, may be put at `destination`.
    fn require_fit_for(&self, destination: &Place) -> Result<()> {
        let kind = self.existing()?.kind;
        let is_replaced = destination.metadata().is_some();
        destination.require(if is_replaced { Access::Write } else { Access::Append })?;
        let inside = below(&fold(destination.path.names()), &fold(self.path.names())).map(str::len);
        if inside.is_some_and(|length| length > 0) {
            return Err(Error::invalid(format!("{} can't be put inside itself", self.path)));
        }
        if kind == Kind::Link {
            self.require_plain_name_for_link()?;
            destination.require_plain_name_for_link()?;
        }
        match destination.resolved.inspection {
            Some(inspection)
                if !inspection.passes(&self.resolved.parent, self.resolved.name(), kind) =>
            {
                Err(Error::secret(&destination.path, inspection.rule))
            }
            _ => Ok(()),
        }
    }

    /// This place, under rules that leave out the links which lead from inside it to inside it.
    fn as_moving_tree(&self) -> Place {
        let mut moving = self.clone();
        if self.resolved.is_directory() {
            let mut policy = self.policy().clone();
            policy.moving_tree = Some(policy.absolute(&self.resolved.path));
            moving.resolved.root = Arc::new(self.resolved.root.with_policy(policy));
        }
        moving
    }

    fn may_move_along(&self, entry: &Descendant, destination: &Place) -> bool {
        let from = self.path_below(entry);
        let to = destination.path_below(entry);
        let before = self.policy().rights(&from);
        let after = destination.policy().rights(&to);
        let is_inspected_alike = entry.metadata.kind == Kind::Directory
            || self.policy().inspection(&from) == destination.policy().inspection(&to);
        if !is_inspected_alike || !self.link_means_the_same(entry, destination) {
            return false;
        }
        let is_free = before.write && before.read && after.append;
        let is_as_protected = || {
            before == after
                && self.is_self_contained(entry)
                && destination.is_self_contained(entry)
                && !self.policy().is_own_file(&from)
                && !destination.policy().is_own_file(&to)
        };
        is_free || is_as_protected()
    }

    fn allows_below(&self, entry: &Descendant, access: Access) -> bool {
        let path = self.path_below(entry);
        self.policy().rights(&path).allow(access)
            || self.is_self_contained(entry)
                && self.policy().rights_as(&path, Subject::Tree).allow(access)
    }

    /// Whether `entry` owes its protection to names below here alone. A project's `.vscode/tasks.json`
    /// does, so it can go along with the project, but not with a `.vscode` that is put elsewhere.
    fn is_self_contained(&self, entry: &Descendant) -> bool {
        self.policy().protection(&self.path_below(entry))
            == Protection::of("", &fold(&entry.relative))
    }

    /// Whether `entry`, if it is a link, leads to protected names in neither place or in any.
    fn link_means_the_same(&self, entry: &Descendant, destination: &Place) -> bool {
        let leads_to_protected =
            |place: &Place| place.policy().leads_to_protected(&place.path_below(entry));
        entry.metadata.kind != Kind::Link
            || protected::leads_to_protected(&fold(&entry.relative))
            || !leads_to_protected(self) && !leads_to_protected(destination)
    }

    fn path_below(&self, entry: &Descendant) -> String {
        join(&self.resolved.path, &entry.relative)
    }

    /// A name that the rules hide must not come out in a refusal.
    fn name_below(&self, entry: &Descendant, is_harmless: bool) -> Option<String> {
        let is_visible = is_harmless && self.policy().rights(&self.path_below(entry)).see;
        is_visible.then(|| self.path.join(&entry.relative).to_string())
    }

    fn refusal_below(&self, entry: &Descendant, is_harmless: bool) -> Error {
        let policy = self.policy();
        let path = self.path_below(entry);
        let hidden = format!("an entry under {}", self.path);
        let why = match (self.name_below(entry, is_harmless), policy.inspection(&path)) {
            (Some(name), _) if policy.rights(&path).read => policy.refusal_to_change(&path, name),
            (Some(name), _) => policy.refusal(&path, name),
            (None, Some(inspection)) if !is_harmless => {
                policy.refusal_of_secret(&path, hidden, inspection.rule)
            }
            (None, _) => policy.refusal(&path, hidden),
        };
        Error::new(ErrorKind::Denied, format!("nothing was changed: {why}"))
    }

    fn refusal_to_carry(
        &self,
        entry: &Descendant,
        is_harmless: bool,
        destination: &Place,
    ) -> Error {
        let name = (self.name_below(entry, is_harmless))
            .unwrap_or_else(|| format!("an entry under {} that is off limits", self.path));
        let message = format!(
            "nothing was changed, because {name} would come under other rules in {}, become a config that some program runs, or leave a link that protects it",
            destination.path
        );
        Error::new(ErrorKind::Denied, message)
    }

    /// Every entry below, hidden or not. Each directory is reopened from here, so that depth costs
    /// no descriptors.
    fn list_below(&self) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        if !self.resolved.is_directory() {
            return Ok(found);
        }
        let top = self.resolved.parent.enter(self.resolved.name()).map_err(self.failed())?;
        let mut pending = vec![String::new()];
        while let Some(relative) = pending.pop() {
            let (directory, names) = read_directory(&top, &relative).map_err(|cause| {
                let is_visible = self.policy().may_list(&join(&self.resolved.path, &relative));
                let path = if is_visible { self.path.join(&relative) } else { self.path.clone() };
                Error::io(&path, &cause)
            })?;
            self.resolved
                .root
                .survey_links(&join(&self.resolved.path, &relative), &directory)
                .map_err(self.failed())?;
            for name in names {
                let metadata = directory.metadata(&name).map_err(self.failed())?;
                let entry = Descendant { relative: join(&relative, &name), metadata };
                if found.len() >= MAX_DESCENDANTS || entry.relative.len() > MAX_PATH_BYTES {
                    let message = format!(
                        "{} is too deep, or holds over {MAX_DESCENDANTS} entries",
                        self.path
                    );
                    return Err(Error::new(ErrorKind::TooLarge, message));
                }
                if metadata.kind == Kind::Directory {
                    pending.push(entry.relative.clone());
                }
                let inspection = self.policy().inspection(&self.path_below(&entry));
                let is_harmless = inspection
                    .is_none_or(|inspection| inspection.passes(&directory, &name, metadata.kind));
                found.push(Found { entry, is_harmless });
            }
        }
        Ok(found)
    }
}

/// The directory at `relative` below `top`, and its names in order.
fn read_directory(top: &sys::Dir, relative: &str) -> io::Result<(sys::Dir, Vec<String>)> {
    let mut directory = top.enter(".")?;
    for name in relative.split('/').filter(|name| !name.is_empty()) {
        directory = directory.enter(name)?;
    }
    let directory = directory.open_dir(".")?;
    let mut names = Vec::new();
    directory.list(&mut |name, _| names.push(name.to_owned()))?;
    names.sort_unstable();
    Ok((directory, names))
}
