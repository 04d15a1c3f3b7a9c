//! A directory's entries in the order that people expect.

use std::borrow::Cow;

use super::{Directory, Entry};
use crate::Kind;
use crate::name::fold;

/// Whether entries whose names start with a dot are among those listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// They are not.
    LeftOut,
    /// They are.
    Shown,
}

/// Directories first, and then by name, ignoring case.
#[derive(Clone, Copy, Debug)]
pub struct Sorted<'a> {
    directory: &'a Directory,
    order: &'a [u32],
}

impl Directory {
    /// The entries that the rules let be seen, for people. A remembered directory is sorted only once.
    pub fn sorted(&self, hidden: Hidden) -> Sorted<'_> {
        let order = self.view.orders[hidden as usize].get_or_init(|| {
            let shown =
                self.entries().filter(|entry| hidden == Hidden::Shown || !entry.is_hidden());
            let mut order = Vec::from_iter(shown.map(|entry| entry.index as u32));
            order.sort_by_cached_key(|index| key(self.listing.get(*index as usize)));
            order
        });
        Sorted { directory: self, order }
    }
}

impl<'a> Sorted<'a> {
    /// How many entries there are.
    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// How many were left out as hidden.
    pub fn count_left_out(&self) -> usize {
        self.directory.listing.len() - self.directory.view.count_withheld() - self.order.len()
    }

    /// Where such an entry is, or would be.
    pub fn position_of(&self, name: &str, kind: Kind) -> usize {
        let listing = &self.directory.listing;
        let sought = key((name, kind));
        self.order.partition_point(|index| key(listing.get(*index as usize)) < sought)
    }

    /// The entries from this position on.
    pub fn entries_from(self, position: usize) -> impl Iterator<Item = Entry<'a>> {
        let rest = self.order.get(position..).unwrap_or_default();
        rest.iter().map(move |index| self.directory.entry(*index as usize))
    }
}

fn key((name, kind): (&str, Kind)) -> (bool, Cow<'_, str>, &str) {
    (kind != Kind::Directory, fold(name), name)
}
