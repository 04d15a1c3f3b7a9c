//! What making and reverting a change both do to the disk.

use std::collections::BTreeMap;
use std::io::{self, Read};

use fs_sandbox::{
    Attributes, ErrorKind as PathError, Kind, LastLink, Place, ResolvedPath, Sandbox, Staged, Syncs,
};

use crate::record::{Digest, Shape};
use crate::{Error, Result};

/// A file to put somewhere all at once.
pub(crate) struct NewFile<'a, 'r, R> {
    /// Names the temporary file.
    pub(crate) tag: u64,
    pub(crate) attributes: &'a Attributes,
    pub(crate) contents: R,
    /// What `contents` must turn out to be.
    pub(crate) digest: Digest,
    /// What must be there now.
    pub(crate) replaces: Option<&'r Shape>,
}

impl<'a, R: Read> NewFile<'a, '_, R> {
    pub(crate) fn stage(self, place: &'a Place) -> Result<Staged<'a>> {
        let mut staged = place.stage(self.tag, self.attributes)?;
        // Two writes within one tick of the file system's clock can look alike by their metadata.
        // From here on the staged file watches this very one.
        if !has_shape(place, self.replaces)? {
            return Err(Error::changed(place.path()));
        }
        let digest =
            Digest::copying(self.contents, &mut staged).map_err(Error::io(place.path()))?;
        if digest != self.digest {
            let message = format!("the contents meant for {} are not what they were", place.path());
            return Err(Error::path(PathError::Changed, message));
        }
        Ok(staged)
    }
}

/// What is at `place`. A file longer than `max_hashed` is known by its length alone.
pub(crate) fn shape_of(place: &Place, max_hashed: u64) -> Result<Option<Shape>> {
    let Some(metadata) = place.metadata() else { return Ok(None) };
    Ok(Some(match metadata.kind {
        Kind::File if metadata.size > max_hashed => Shape::LongFile { length: metadata.size },
        Kind::File => {
            let digest = Digest::copying(place.open()?, &mut io::sink());
            Shape::File(digest.map_err(Error::io(place.path()))?)
        }
        Kind::Directory => Shape::Directory,
        Kind::Link => Shape::Link { target: link_target(place)? },
        Kind::Special => Shape::Special,
    }))
}

pub(crate) fn has_shape(place: &Place, expected: Option<&Shape>) -> Result<bool> {
    match (expected, place.metadata()) {
        (Some(Shape::File(digest)), Some(file)) if digest.length == file.size => {
            Ok(shape_of(place, u64::MAX)?.as_ref() == expected)
        }
        _ => Ok(shape_of(place, 0)?.as_ref() == expected),
    }
}

pub(crate) fn link_target(place: &Place) -> Result<String> {
    place.read_link()?.into_os_string().into_string().map_err(|_| {
        let message = format!("the link {} has a target that isn't Unicode", place.path());
        Error::path(PathError::Unsupported, message)
    })
}

/// The digest of what follows the first `length` bytes, if there is a file with that many.
pub(crate) fn tail_digest(place: &Place, length: u64) -> Result<Option<Digest>> {
    if place.metadata().is_none_or(|file| file.kind != Kind::File || file.size < length) {
        return Ok(None);
    }
    let mut file = place.open()?;
    io::Seek::seek(&mut file, io::SeekFrom::Start(length)).map_err(Error::io(place.path()))?;
    Digest::copying(file, &mut io::sink()).map(Some).map_err(Error::io(place.path()))
}

/// The place that a record names, provided that no link has since come to lead elsewhere.
pub(crate) fn place_at(sandbox: &Sandbox, uri: &str) -> Result<Place> {
    let place = sandbox.place(uri, LastLink::Keep)?;
    if sandbox.uri(place.path()).as_deref() == Some(uri) {
        return Ok(place);
    }
    let message =
        format!("a directory on the way has become a link, which leads to {}", place.path());
    Err(Error::path(PathError::Changed, message))
}

/// The directories whose names have changed, each to be synced once at the end.
#[derive(Default)]
pub(crate) struct Directories {
    /// An entry of each, by which to reach it.
    children: BTreeMap<ResolvedPath, ResolvedPath>,
}

impl Directories {
    pub(crate) fn note(&mut self, place: &Place) {
        let parent = place.path().parent().unwrap_or_default();
        self.children.entry(parent).or_insert_with(|| place.path().clone());
    }

    pub(crate) fn sync(&self, sandbox: &Sandbox, syncs: &mut Syncs) -> Result<()> {
        for child in self.children.values() {
            // A directory that has since been removed has nothing left to sync.
            if let Ok(place) = sandbox.place(child, LastLink::Keep)
                && place.missing_parents().is_empty()
            {
                place.sync_parent(syncs)?;
            }
        }
        Ok(())
    }
}
