//! What one policy makes of a listing. It is kept with the listing, so the rules are matched once.

use std::io;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Handle, Listing};
use crate::ignores::Verdicts;
use crate::name::{fold, join};
use crate::protected::{Inspection, is_notable};
use crate::visibility::Sight;

/// Entries go by their index in the listing. The default shows them all.
#[derive(Debug, Default)]
pub(crate) struct View {
    /// The id of the policy.
    pub(super) policy: u64,
    /// The version of the links with protected names that were known.
    links: u64,
    /// Links were looked for in it, and where they lead may change while the listing doesn't.
    was_surveyed: bool,
    /// See [`crate::policy::Policy::is_plain`].
    pub(super) is_plain: bool,
    /// The entries that may not be seen, in order.
    withheld: Vec<usize>,
    /// The files that their contents decide on, which may change while the listing doesn't.
    inspected: Vec<(usize, Inspection)>,
    /// What the ignore rules last said of the entries.
    pub(crate) ignored: Mutex<Option<Arc<Verdicts>>>,
    /// The entries in the order for people: without the hidden ones, and with them.
    pub(super) orders: [OnceLock<Vec<u32>>; 2],
}

impl View {
    /// The view as of now of the directory `handle`, which is at `relative` in its folder.
    pub(super) fn of(listing: &Listing, handle: &Handle, relative: &str) -> io::Result<Arc<Self>> {
        let root = &handle.root;
        let was_surveyed = listing.has_link_candidates || root.policy.had_links_in(relative);
        if was_surveyed {
            handle.with(|open| root.survey_links(relative, open)).flatten()?;
        }
        let links = root.policy.links.found().version();
        if let Some(kept) = listing.view(root.policy_id).filter(|kept| kept.links == links)
            && kept.inspections_hold(listing, handle)?
        {
            return Ok(kept);
        }

        let is_plain = if handle.has_plain_parent {
            root.policy.is_plain_like_its_parent(relative)
        } else {
            root.policy.is_plain(relative)
        };
        let mut view =
            Self { policy: root.policy_id, links, was_surveyed, is_plain, ..Self::default() };
        for index in 0..listing.len() {
            let (name, kind) = listing.get(index);
            if is_plain && !is_notable(&fold(name)) {
                continue;
            }
            let is_shown = match root.policy.sight(&join(relative, name), kind) {
                Sight::Shown => true,
                Sight::Withheld => false,
                Sight::ByContents(inspection) => {
                    view.inspected.push((index, inspection));
                    handle.with(|open| inspection.lets_be_listed(open, name, kind))?
                }
            };
            if !is_shown {
                view.withheld.push(index);
            }
        }
        let view = Arc::new(view);
        listing.keep_view(view.clone());
        Ok(view)
    }

    #[inline]
    pub(super) fn shows(&self, index: usize) -> bool {
        self.withheld.binary_search(&index).is_err()
    }

    /// Whether it follows from the listing and the rules alone.
    pub(super) fn is_steady(&self) -> bool {
        !self.was_surveyed && self.inspected.is_empty()
    }

    pub(super) fn count_withheld(&self) -> usize {
        self.withheld.len()
    }

    fn inspections_hold(&self, listing: &Listing, handle: &Handle) -> io::Result<bool> {
        for (index, inspection) in &self.inspected {
            let (name, kind) = listing.get(*index);
            let is_shown = handle.with(|open| inspection.lets_be_listed(open, name, kind))?;
            if is_shown != self.shows(*index) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
