//! Taking the steps of a change that has been recorded.

use std::io::Read;
use std::mem;

use fs_sandbox::{Attributes, ErrorKind as PathError, Place, Recovery, Sandbox, Staged, Syncs};

use crate::disk::{Directories, NewFile};
use crate::history::{self, Stored};
use crate::plan::{Action, Seen, Transfer};
use crate::record::{Digest, Saved, Shape, Step};
use crate::{Error, Result};

/// So many files share one wait for the disk. Each holds three descriptors, and macOS allows 256.
const BATCH_FILES: usize = 16;

/// A batch stands beside the files that it replaces, so this bounds the free space that it needs.
const BATCH_BYTES: u64 = 1 << 20;

/// The plan has checked the caller's rights. Carrying along what a directory holds takes the
/// recovery's.
pub(crate) struct Applier<'a> {
    sandbox: &'a Sandbox,
    recovery: &'a Recovery,
    directories: Directories,
    is_record_durable: bool,
    begun: usize,
}

/// A step that creates or replaces a file.
struct FileStep<'a> {
    uri: &'a str,
    target: &'a Seen,
    contents: Contents<'a>,
    digest: Digest,
    replaces: Option<Shape>,
}

enum Contents<'a> {
    Given(&'a [u8]),
    Of(&'a Seen, &'a Transfer),
}

impl<'a> Applier<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, recovery: &'a Recovery) -> Self {
        let directories = Directories::default();
        Self { sandbox, recovery, directories, is_record_durable: false, begun: 0 }
    }

    /// How many steps may have left a trace.
    pub(crate) fn begun(&self) -> usize {
        self.begun
    }

    /// Takes every step, none before `stored` is durable. Follow it with [`Self::sync`].
    pub(crate) fn take_all(&mut self, actions: &[Action], stored: &Stored) -> Result<()> {
        let mut batch = Vec::new();
        for (action, step) in actions.iter().zip(&stored.record.steps) {
            if let Some(file) = FileStep::of(action, step) {
                let bytes: u64 = batch.iter().chain([&file]).map(|it| it.digest.length).sum();
                if batch.len() == BATCH_FILES || bytes > BATCH_BYTES {
                    self.put_files(&mem::take(&mut batch), stored)?;
                }
                batch.push(file);
                continue;
            }
            self.put_files(&mem::take(&mut batch), stored)?;
            let outcome = self.take(action, step);
            self.count(outcome)?;
        }
        self.put_files(&batch, stored)
    }

    /// Makes the steps that were taken durable.
    pub(crate) fn sync(&self, syncs: &mut Syncs) -> Result<()> {
        self.directories.sync(self.sandbox, syncs)
    }

    fn sync_record(&mut self, stored: &Stored, syncs: &mut Syncs) -> Result<()> {
        if !self.is_record_durable {
            stored.sync(syncs).map_err(history::failed)?;
            self.is_record_durable = true;
        }
        Ok(())
    }

    fn count(&mut self, outcome: Result<()>) -> Result<()> {
        // What another program has put there is not this change's to take back.
        let is_anothers = |error: &Error| {
            [PathError::Changed, PathError::AlreadyExists, PathError::InUse]
                .into_iter()
                .any(|kind| error.is(kind))
        };
        if !outcome.as_ref().is_err_and(is_anothers) {
            self.begun += 1;
        }
        outcome
    }

    /// Writes all the files beside their places, waits for the disk once, and then puts them there.
    /// The record shares that wait, even if there are no files.
    fn put_files(&mut self, batch: &[FileStep<'_>], stored: &Stored) -> Result<()> {
        let mut targets = Vec::new();
        for step in batch {
            let place = self.extended(step.target)?;
            let attributes = self.attributes_for(step, &place)?;
            targets.push((place, attributes));
        }
        let mut files = Vec::new();
        for (step, (place, attributes)) in batch.iter().zip(&targets) {
            let contents: Box<dyn Read> = match step.contents {
                Contents::Given(bytes) => Box::new(bytes),
                Contents::Of(source, _) => Box::new(source.place(self.sandbox)?.open()?),
            };
            let tag = stored.record.tag_for(step.uri);
            let replaces = step.replaces.as_ref();
            let file = NewFile { tag, attributes, contents, digest: step.digest, replaces };
            files.push(file.stage(place)?);
        }
        Staged::sync_together(&mut files, |syncs| self.sync_record(stored, syncs))?;
        files.into_iter().try_for_each(|file| self.count(file.commit().map_err(Error::from)))
    }

    fn attributes_for(&self, step: &FileStep<'_>, place: &Place) -> Result<Attributes> {
        Ok(match step.contents {
            Contents::Of(source, Transfer::Move) => {
                source.place(self.sandbox)?.open()?.attributes()
            }
            _ if step.target.metadata.is_some() => place.attributes()?,
            Contents::Of(source, Transfer::Copy) => {
                let mode = source.metadata.map(|file| file.mode & 0o777);
                Attributes { mode, ..Attributes::default() }
            }
            Contents::Given(_) => Attributes::default(),
        })
    }

    /// Takes a step that puts no file.
    fn take(&mut self, action: &Action, step: &Step) -> Result<()> {
        match (action, step) {
            (Action::Parent(path) | Action::CreateDirectory(path), _) => {
                self.place(&Seen::nothing_at(path))?.create_directory(&Attributes::default())?;
            }
            (Action::Write { .. }, _) => unreachable!("writing puts a file"),
            (Action::Append { target, bytes }, _) => target.place(self.sandbox)?.append(bytes)?,
            (
                Action::Copy { target, .. },
                Step::Put { after: Some(Shape::Link { target: link }), .. },
            ) => self.extended(target)?.create_link(link.as_ref())?,
            (Action::Copy { source, target, transfer }, _) => {
                let kept = match transfer {
                    Transfer::Move => source.place(self.sandbox)?.attributes()?,
                    Transfer::Copy => Attributes::default(),
                };
                // Its owner must be able to fill it.
                let mode = source.metadata.map(|directory| directory.mode | 0o700);
                self.place(target)?.create_directory(&Attributes { mode, ..kept })?;
            }
            (Action::Remove(target), _) => self.extended(target)?.remove()?,
            (Action::Rename { source, target }, _) => {
                self.place(source)?.rename(&self.place(target)?)?
            }
        }
        Ok(())
    }

    /// The place of an entry whose name is about to come or go.
    fn place(&mut self, seen: &Seen) -> Result<Place> {
        let place = seen.place(self.sandbox)?;
        self.directories.note(&place);
        Ok(place)
    }

    fn extended(&mut self, seen: &Seen) -> Result<Place> {
        let place = self.place(seen)?;
        Ok(self.recovery.extend(&place))
    }
}

impl<'a> FileStep<'a> {
    fn of(action: &'a Action, step: &'a Step) -> Option<Self> {
        let Step::Put { uri, before, after: Some(Shape::File(digest)) } = step else { return None };
        let (target, contents) = match action {
            Action::Write { target, bytes, .. } => (target, Contents::Given(bytes)),
            Action::Copy { source, target, transfer } => (target, Contents::Of(source, transfer)),
            _ => return None,
        };
        let replaces = before.as_ref().map(Saved::shape);
        Some(Self { uri, target, contents, digest: *digest, replaces })
    }
}
