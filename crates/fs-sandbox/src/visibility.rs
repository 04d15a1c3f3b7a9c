//! Whether an entry may be seen, which for a few names depends on its contents.

use std::io::{Read, Seek};

use crate::policy::Policy;
use crate::protected::{Harmless, Inspection};
use crate::{Error, File, Kind, ResolvedPath, Result, sys};

impl Inspection {
    /// Fails, calling the file `path`, unless `contents` are harmless.
    pub(crate) fn check(
        self,
        contents: impl Read + Seek,
        path: impl std::fmt::Display,
    ) -> Result<()> {
        if self.harmless.recognises(contents) {
            Ok(())
        } else {
            Err(Error::secret(path, self.rule))
        }
    }

    /// Whether the entry `name` of `parent` is ordinary. A link is: its target gets inspected.
    pub(crate) fn passes(self, parent: &sys::Dir, name: &str, kind: Kind) -> bool {
        match kind {
            Kind::Directory | Kind::Link => true,
            Kind::File => File::open(parent, name, ResolvedPath::TOP, false)
                .is_ok_and(|file| self.harmless.recognises(file)),
            Kind::Special => false,
        }
    }

    /// Inspecting a placeholder would download it, so its contents are inspected when it is opened.
    pub(crate) fn lets_be_listed(self, parent: &sys::Dir, name: &str, kind: Kind) -> bool {
        let can_wait = self.harmless != Harmless::Never && parent.is_placeholder(name);
        can_wait || self.passes(parent, name, kind)
    }
}

/// Whether an entry may be seen, as far as its path tells.
pub(crate) enum Sight {
    Shown,
    Withheld,
    ByContents(Inspection),
}

impl Policy {
    /// Whether a listing of `parent` shows its entry at `path`.
    pub(crate) fn shows(&self, parent: &sys::Dir, path: &str, kind: Kind) -> bool {
        match self.sight(path, kind) {
            Sight::Shown => true,
            Sight::Withheld => false,
            Sight::ByContents(inspection) => {
                inspection.lets_be_listed(parent, crate::name::split_last(path).1, kind)
            }
        }
    }

    pub(crate) fn sight(&self, path: &str, kind: Kind) -> Sight {
        if kind == Kind::Directory {
            return if self.may_list(path) { Sight::Shown } else { Sight::Withheld };
        }
        if !self.rights(path).see {
            return Sight::Withheld;
        }
        self.inspection(path).map_or(Sight::Shown, Sight::ByContents)
    }
}
