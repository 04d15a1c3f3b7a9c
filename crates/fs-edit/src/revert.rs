//! Taking recorded steps back, last first.
//!
//! A step is reverted only where the file system shows its result, and passed over where it shows
//! what was there before. So this is safe however many of the steps were taken, and safe to repeat.

use std::io::{self, Read};

use fs_sandbox::{Attributes, ErrorKind as PathError, LastLink, Place, Sandbox, Syncs};

use crate::disk::{Directories, NewFile, has_shape, place_at, tail_digest};
use crate::history::{self, Reverted, Stored};
use crate::record::{Blob, Digest, Saved, Shape, Step};
use crate::{Error, Result};

/// What became of one step.
#[derive(PartialEq)]
enum State {
    AsBefore,
    HoldsOthersWork,
}

struct Reverter<'a> {
    sandbox: &'a Sandbox,
    stored: &'a Stored,
    directories: Directories,
}

pub(crate) fn revert(sandbox: &Sandbox, stored: &Stored) -> Result<Reverted> {
    let mut reverter = Reverter { sandbox, stored, directories: Directories::default() };
    let mut reverted = Reverted::Wholly;
    for step in stored.record.steps.iter().rev() {
        let state = match reverter.step(step) {
            Err(error) if is_others_doing(&error) => State::HoldsOthersWork,
            state => state?,
        };
        if state == State::AsBefore {
            continue;
        }
        let place = step.uris().last().and_then(|uri| sandbox.place(uri, LastLink::Keep).ok());
        let path = place.map_or_else(|| "a path".to_owned(), |place| place.path().to_string());
        if matches!(step, Step::Rename { .. } | Step::Put { before: Some(_), .. }) {
            reverted = Reverted::ExceptOldContents(path);
        } else if matches!(reverted, Reverted::Wholly) {
            reverted = Reverted::ExceptNewEntries(path);
        }
    }
    Syncs::together(|syncs| reverter.directories.sync(sandbox, syncs))?;
    Ok(reverted)
}

fn is_others_doing(error: &Error) -> bool {
    [PathError::Changed, PathError::AlreadyExists, PathError::NotFound, PathError::NotADirectory]
        .into_iter()
        .any(|kind| error.is(kind))
}

impl Reverter<'_> {
    fn step(&mut self, step: &Step) -> Result<State> {
        match step {
            Step::Parent { uri } => self.remove_parent(uri),
            Step::Put { uri, before, after } => self.put(uri, before.as_ref(), after.as_ref()),
            Step::Append { uri, length, added } => self.cut_back(uri, *length, added),
            Step::Rename { from, to, moved, replaced } => {
                let source = self.place(from)?;
                let target = self.place(to)?;
                if source.metadata().is_none() || source.is_respelled_by(&target) {
                    if !has_shape(&target, Some(moved))? {
                        return Ok(State::HoldsOthersWork);
                    }
                    target.rename(&self.with_parents(source)?)?;
                }
                match replaced {
                    Some(replaced) => self.put(to, Some(replaced), None),
                    None => Ok(State::AsBefore),
                }
            }
        }
    }

    /// It stays if other things have come to use it.
    fn remove_parent(&mut self, uri: &str) -> Result<State> {
        let place = self.place(uri)?;
        if has_shape(&place, Some(&Shape::Directory))?
            && let Err(error) = place.remove()
            && error.kind() == PathError::Io
        {
            return Err(error.into());
        }
        Ok(State::AsBefore)
    }

    /// Cuts the file to `length`, if all that follows is `added` or a first part of it.
    fn cut_back(&mut self, uri: &str, length: u64, added: &Blob) -> Result<State> {
        let place = self.place(uri)?;
        let Some(tail) = tail_digest(&place, length)? else { return Ok(State::HoldsOthersWork) };
        let written = self.stored.read(added).map_err(history::failed)?.take(tail.length);
        if Digest::copying(written, &mut io::sink()).map_err(history::failed)? != tail {
            return Ok(State::HoldsOthersWork);
        }
        if tail.length > 0 {
            place.truncate(length)?;
        }
        Ok(State::AsBefore)
    }

    fn put(&mut self, uri: &str, before: Option<&Saved>, after: Option<&Shape>) -> Result<State> {
        let place = self.place(uri)?;
        let tag = self.stored.record.tag;
        if matches!(before, Some(Saved::File { .. })) || matches!(after, Some(Shape::File(_))) {
            // Left by making the change, and by reverting it.
            place.clear_staged(self.stored.record.tag_for(uri))?;
            place.clear_staged(tag)?;
        }
        if !has_shape(&place, after)? {
            let is_as_before = has_shape(&place, before.map(Saved::shape).as_ref())?;
            if let (true, Some(Saved::Directory(attributes))) = (is_as_before, before) {
                // It may not even be ours to change, if its removal is what failed.
                _ = place.mend_directory(&attributes.into());
            }
            return Ok(if is_as_before { State::AsBefore } else { State::HoldsOthersWork });
        }
        let Some(before) = before else {
            place.remove()?;
            return Ok(State::AsBefore);
        };
        let place = self.with_parents(place)?;
        match before {
            Saved::Directory(attributes) => place.create_directory(&attributes.into())?,
            Saved::Link { target } => place.create_link(target.as_ref())?,
            Saved::File { contents, attributes } => {
                let mut attributes = match attributes {
                    Some(saved) => Attributes::from(saved),
                    None => place.attributes()?,
                };
                if after.is_some() {
                    // Build tools would take a file whose time went backwards for one they have seen.
                    attributes.modified = None;
                }
                let file = NewFile {
                    tag,
                    attributes: &attributes,
                    contents: self.stored.read(contents).map_err(history::failed)?,
                    digest: contents.digest,
                    replaces: after,
                };
                file.stage(&place)?.commit()?;
            }
        }
        Ok(State::AsBefore)
    }

    /// `place`, once the directories on the way to it exist again.
    fn with_parents(&mut self, place: Place) -> Result<Place> {
        let missing = place.missing_parents();
        if missing.is_empty() {
            return Ok(place);
        }
        // Who could enter the old ones isn't known, so the new ones are private.
        let private = Attributes { mode: Some(0o700), ..Attributes::default() };
        for parent in &missing {
            let parent = self.sandbox.place(parent, LastLink::Keep)?;
            parent.create_directory(&private)?;
            self.directories.note(&parent);
        }
        Ok(self.sandbox.place(place.path(), LastLink::Keep)?)
    }

    fn place(&mut self, uri: &str) -> Result<Place> {
        let place = place_at(self.sandbox, uri)?;
        self.directories.note(&place);
        Ok(place)
    }
}
