//! What a walk made of a watched directory in which, at any depth, it had nothing to visit.
//!
//! A later walk can then pass over the directory without a look at its entries. The tree discards a
//! digest at any change below its directory.

use super::{Skip, Walk};
use crate::Ignores;
use crate::root::Root;

/// What a [`Visitor`](super::Visitor) goes by, if it takes in every entry and settles files by their
/// [stamps](crate::Entry::known_stamp). It lets one walk build on another.
pub trait Precedent {
    /// A walk builds only on walks of the same version. No other kind of visitor may have it.
    fn version(&self) -> u64;

    /// Whether the files with these stamps, which were settled before, are all settled now.
    fn settles_all(&self, stamps: &[u64]) -> bool;
}

pub(crate) struct Digest {
    pub(super) terms: Terms,
    /// Those of the files, all of which were settled.
    pub(super) stamps: Box<[u64]>,
    pub(super) skips: Vec<Skip>,
}

/// All that decides what a walk makes of a directory, apart from its own contents.
#[derive(PartialEq, Eq)]
pub(super) struct Terms {
    precedent: u64,
    policy: u64,
    /// The version of the links with protected names that were known.
    links: u64,
    show_hidden: bool,
    include_ignored: bool,
    above: Ignores,
}

impl Terms {
    pub(super) fn of(
        walk: &Walk<'_>,
        precedent: &dyn Precedent,
        root: &Root,
        above: &Ignores,
    ) -> Self {
        Self {
            precedent: precedent.version(),
            policy: root.policy_id,
            links: root.policy.links.found().version(),
            show_hidden: walk.show_hidden,
            include_ignored: walk.include_ignored,
            above: above.clone(),
        }
    }
}

impl Digest {
    pub(super) fn holds(&self, terms: &Terms, precedent: &dyn Precedent) -> bool {
        self.terms == *terms && precedent.settles_all(&self.stamps)
    }

    /// About how much memory it takes to keep.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.stamps) + self.skips.len()
    }
}
