//! Taking recorded steps back, last first.
//!
//! A step is reverted only where the file system shows its result, and passed over where it shows
//! what was there before. So this is safe however many of the steps were taken, and safe to repeat.

use fs_sandbox::{Attributes, ErrorKind, Kind, Place, Result, Sandbox};

use crate::commit::{Directories, put_file};
use crate::history::{self, Stored};
use crate::record::{Saved, Shape, Step};
use crate::verify::{appended_part, has_shape, place_at};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The caller asked for it, and needs the right to write.
    Undo,
    /// The change never completed, and the rights that began it are enough to take it back.
    Rollback,
}

/// Gives whether everything is as it was. If not, some path holds another program's work.
pub(crate) fn revert(sandbox: &Sandbox, stored: &Stored, purpose: Purpose) -> Result<bool> {
    let mut reverter = Reverter { sandbox, stored, purpose, directories: Directories::default() };
    let mut is_whole = true;
    for step in stored.record.steps.iter().rev() {
        is_whole &= match reverter.step(step) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::Changed
                        | ErrorKind::AlreadyExists
                        | ErrorKind::NotFound
                        | ErrorKind::NotADirectory
                ) =>
            {
                false
            }
            result => result?,
        };
    }
    reverter.directories.sync(sandbox).map(|()| is_whole)
}

struct Reverter<'a> {
    sandbox: &'a Sandbox,
    stored: &'a Stored,
    purpose: Purpose,
    directories: Directories,
}

impl Reverter<'_> {
    fn step(&mut self, step: &Step) -> Result<bool> {
        match step {
            Step::Parent { uri } => {
                let place = self.place(uri)?;
                match has_shape(&place, Some(&Shape::Directory))?.then(|| place.remove()) {
                    Some(Err(error)) if error.kind() == ErrorKind::Io => Err(error),
                    _ => Ok(true),
                }
            }
            Step::Put { uri, before, after } => self.put(uri, before.as_ref(), after.as_ref()),
            Step::Append { uri, length, added } => {
                let place = self.place(uri)?;
                match appended_part(
                    &place,
                    *length,
                    self.stored.read(added).map_err(history::failed)?,
                )? {
                    None => Ok(false),
                    Some(0) => Ok(true),
                    Some(_) => place.truncate(*length).map(|()| true),
                }
            }
            Step::Rename { from, to, moved, replaced } => {
                let (source, target) = (self.place(from)?, self.place(to)?);
                if source.metadata().is_none() || source.is_respelled_by(&target) {
                    if !has_shape(&target, Some(moved))? {
                        return Ok(false);
                    }
                    target.rename(&source)?;
                }
                replaced.as_ref().map_or(Ok(true), |replaced| self.put(to, Some(replaced), None))
            }
        }
    }

    fn put(&mut self, uri: &str, before: Option<&Saved>, after: Option<&Shape>) -> Result<bool> {
        let (place, tag) = (self.place(uri)?, self.stored.record.tag);
        if self.purpose == Purpose::Rollback
            && (matches!(before, Some(Saved::File { .. })) || matches!(after, Some(Shape::File(_))))
        {
            place.clear_staged(tag)?;
        }
        if !has_shape(&place, after)? {
            return has_shape(&place, before.map(Saved::shape).as_ref());
        }
        match before {
            None => place.remove(),
            Some(Saved::Directory(attributes)) => place.create_directory(&attributes.into()),
            Some(Saved::Link { target }) => place.create_link(target.as_ref()),
            Some(Saved::File { contents, attributes }) => {
                let mut attributes = attributes
                    .as_ref()
                    .map_or_else(|| place.attributes(), |saved| Ok(Attributes::from(saved)))?;
                // Build tools would take a file whose time went backwards for one they have seen.
                attributes.modified.take_if(|_| {
                    place.metadata().is_some_and(|metadata| metadata.kind == Kind::File)
                });
                put_file(
                    &place,
                    tag,
                    &attributes,
                    self.stored.read(contents).map_err(history::failed)?,
                    Some(&contents.digest),
                )
            }
        }
        .map(|()| true)
    }

    fn place(&mut self, uri: &str) -> Result<Place> {
        let place = place_at(self.sandbox, uri)?;
        self.directories.note(&place);
        Ok(if self.purpose == Purpose::Rollback { place.taking_back() } else { place })
    }
}
