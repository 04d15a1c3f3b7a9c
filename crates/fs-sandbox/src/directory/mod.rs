//! A directory that has been read, and its entries.

mod entry;
mod handle;
mod listing;
mod sorted;
mod view;

use std::sync::{Arc, OnceLock};

pub use self::entry::Entry;
pub(crate) use self::handle::Handle;
pub(crate) use self::listing::Listing;
pub use self::sorted::{Hidden, Sorted};
use self::view::View;
use crate::ignores::Verdicts;
use crate::members::Inside;
use crate::resolve::Resolved;
use crate::{Error, Kind, ResolvedPath, Result, Sandbox};

/// The names in a directory at the time it was read, and a handle to open them by.
#[derive(Debug)]
pub struct Directory {
    pub(crate) source: Source,
    path: ResolvedPath,
    respelled: bool,
    pub(crate) listing: Arc<Listing>,
    pub(crate) view: Arc<View>,
    /// Those of the rules that were first worked out for it.
    pub(crate) ignored: OnceLock<Arc<Verdicts>>,
}

#[derive(Debug)]
pub(crate) enum Source {
    /// The list of folders.
    Folders(Sandbox),
    OnDisk(Arc<Handle>),
    /// A directory in a file that holds files.
    Members(Inside),
    /// One such member, alone.
    Member(Inside),
}

impl Directory {
    pub(crate) fn open(resolved: &Resolved) -> Result<Self> {
        let path = resolved.whole_path();
        let handle = if resolved.root.tree.is_some() {
            Handle::at(&resolved.root, &resolved.path)?
        } else {
            Arc::new(Handle::of(&resolved.root, resolved.parent.clone())).child(resolved.name())
        };
        Ok(Self { respelled: resolved.respelled, ..Self::read(handle, path)? })
    }

    /// The directory `handle`, if a watch vouches for an earlier listing of it.
    pub(crate) fn if_watched(handle: Handle, path: &ResolvedPath) -> Option<Self> {
        let listing = handle.branch.as_ref()?.watched_listing()?;
        Self::on_disk(handle, listing, path.clone()).ok()
    }

    pub(crate) fn of_folders(sandbox: &Sandbox) -> Result<Self> {
        let surveyed = sandbox.roots[0].policy.links.survey_surroundings();
        surveyed.map_err(|cause| Error::io(&ResolvedPath::TOP, &cause))?;
        let shown = sandbox.roots.iter().filter(|root| root.policy.may_list(""));
        let listing = Listing::of(shown.map(|root| (&*root.location().name, Kind::Directory)));
        Ok(Self::showing_all(Source::Folders(sandbox.clone()), ResolvedPath::TOP, listing))
    }

    pub(crate) fn of_members(inside: Inside) -> Self {
        let listing = Listing::of(inside.shown_children());
        let path = inside.path.clone();
        Self {
            respelled: inside.respelled,
            ..Self::showing_all(Source::Members(inside), path, listing)
        }
    }

    /// The parent of `member`, as if it held nothing else.
    pub(crate) fn around_member(member: &Inside) -> Self {
        let parent = member.path.parent().unwrap_or_default();
        let listing = Listing::of([(member.path.name(), member.kind())]);
        Self::showing_all(Source::Member(member.clone()), parent, listing)
    }

    /// The parent of `resolved`, as if it held nothing else.
    pub(crate) fn around(resolved: &Resolved, kind: Kind) -> Self {
        let handle = Arc::new(Handle::of(&resolved.root, resolved.parent.clone()));
        let (parent, _) = crate::name::split_last(&resolved.path);
        let listing = Listing::of([(resolved.name(), kind)]);
        Self::showing_all(Source::OnDisk(handle), resolved.root.whole(parent), listing)
    }

    /// Whether it is an archive or the like, or lies in one.
    #[inline]
    pub fn is_inside_a_file(&self) -> bool {
        matches!(self.source, Source::Members(_) | Source::Member(_))
    }

    /// Whether it is inside a file, and has entries that the rules keep back.
    pub fn has_withheld_members(&self) -> bool {
        matches!(&self.source, Source::Members(inside) if inside.children().count() > self.listing.len())
    }

    /// Whether what is shown in it can change only in ways that its watch reports.
    pub(crate) fn is_steady(&self) -> bool {
        self.view.is_steady()
    }

    /// The same for what is ignored in it, once that has been worked out.
    pub(crate) fn has_steady_ignores(&self) -> bool {
        self.ignored.get().is_some_and(|verdicts| verdicts.has_watched_sources(self))
    }

    /// Where it really is, after links.
    pub fn path(&self) -> &ResolvedPath {
        &self.path
    }

    /// Whether a name in the requested path was taken for one that looks the same.
    pub fn was_respelled(&self) -> bool {
        self.respelled
    }

    /// The entries that the rules let be seen, in bytewise order of name.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries_from(0)
    }

    pub(crate) fn entries_from(&self, index: usize) -> impl Iterator<Item = Entry<'_>> {
        let shown = (index..self.listing.len()).filter(|index| self.view.shows(*index));
        shown.map(|index| self.entry(index))
    }

    /// The entry at `index` of the listing, whether or not the rules let it be seen.
    #[inline]
    pub(crate) fn entry(&self, index: usize) -> Entry<'_> {
        Entry::new(self, index)
    }

    fn read(handle: Handle, path: ResolvedPath) -> Result<Self> {
        let listing = handle.listing().map_err(|cause| Error::io(&path, &cause))?;
        Self::on_disk(handle, listing, path)
    }

    fn on_disk(handle: Handle, listing: Arc<Listing>, path: ResolvedPath) -> Result<Self> {
        let view = View::of(&listing, &handle, handle.root.relative(&path));
        let view = view.map_err(|cause| Error::io(&path, &cause))?;
        let source = Source::OnDisk(Arc::new(handle));
        Ok(Self { source, path, respelled: false, listing, view, ignored: OnceLock::new() })
    }

    fn showing_all(source: Source, path: ResolvedPath, listing: Listing) -> Self {
        let listing = Arc::new(listing);
        let view = Arc::default();
        Self { source, path, respelled: false, listing, view, ignored: OnceLock::new() }
    }
}
