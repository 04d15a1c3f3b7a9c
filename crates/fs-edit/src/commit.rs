//! Carrying out a plan: save and record everything, and only then take the steps.

use fs_sandbox::{ErrorKind as PathError, Kind, Recovery, ResolvedPath, Sandbox, Syncs};

use crate::apply::Applier;
use crate::disk::{link_target, shape_of};
use crate::history::{self, Draft, Locked, Reverted, Stored};
use crate::plan::{Action, Seen, Transfer};
use crate::record::{Digest, Saved, Shape, Step};
use crate::{Error, Plan, Result, revert};

/// About what one step adds to a record, beyond its paths.
const STEP_BYTES: u64 = 512;

/// A renamed file up to this long is hashed, so that an undo notices any change to it.
const MAX_HASHED_BYTES: u64 = 64 << 20;

/// The plan has checked the caller's rights. Saving what a step replaces takes the recovery's.
struct Recorder<'a> {
    sandbox: &'a Sandbox,
    recovery: &'a Recovery,
}

pub(crate) fn commit(
    plan: Plan<'_>,
    owner: Option<&str>,
    history: &mut Locked<'_>,
) -> Result<Option<Stored>> {
    let Plan { sandbox, recovery, actions, summary, kind, .. } = plan;
    if actions.is_empty() {
        return Ok(None);
    }
    let recorder = Recorder { sandbox, recovery };
    let mut draft = history.begin(actions.iter().map(history_bytes).sum(), kind)?;
    let mut steps = Vec::new();
    for action in &actions {
        steps.push(recorder.record(action, &mut draft)?);
    }
    let mut stored = draft.seal(summary, owner, steps).map_err(history::failed)?;

    if !crate::verify::is_within_reach(recovery.sandbox(), &stored.record) {
        history.settle(stored, &Reverted::Wholly)?;
        let why = "nothing was changed, because the change could not be undone: the editor's recovery doesn't reach these files";
        return Err(Error::path(PathError::Denied, why));
    }

    let mut applier = Applier::new(sandbox, recovery);
    let made = applier.take_all(&actions, &stored).and_then(|()| {
        // If a power cut kept only the mark, a single step would be wholly untaken, but several might
        // be taken in part and never rolled back.
        if actions.len() == 1 {
            return history.finish_along_with(&mut stored, |syncs| applier.sync(syncs));
        }
        Syncs::together(|syncs| applier.sync(syncs))?;
        history.finish(&mut stored)
    });
    let Err(error) = made else {
        return Ok(Some(stored));
    };

    stored.record.steps.truncate(applier.begun());
    let Ok(reverted) = revert::revert(recovery.sandbox(), &stored) else {
        let message =
            format!("{error}; the part already done will be rolled back before the next change");
        return Err(Error::path(PathError::Io, message));
    };
    history.settle(stored, &reverted)?;
    Err(match reverted {
        Reverted::Wholly => error,
        Reverted::ExceptNewEntries(path) | Reverted::ExceptOldContents(path) => error
            .and(&format!("{path} was not put back, because another program has changed it since")),
    })
}

fn history_bytes(action: &Action) -> u64 {
    let saved = match action {
        Action::Parent(_) | Action::CreateDirectory(_) => 0,
        Action::Append { bytes, .. } => bytes.len() as u64,
        Action::Write { target, .. }
        | Action::Copy { target, .. }
        | Action::Remove(target)
        | Action::Rename { target, .. } => {
            let file = target.metadata.filter(|metadata| metadata.kind == Kind::File);
            target.path.names().len() as u64 + file.map_or(0, |file| file.size)
        }
    };
    STEP_BYTES + saved
}

impl Recorder<'_> {
    /// The step that `action` will be, with what it replaces saved in `draft`.
    fn record(&self, action: &Action, draft: &mut Draft) -> Result<Step> {
        let uri = |path| self.sandbox.uri(path).expect("planned paths come from this sandbox");
        Ok(match action {
            Action::Parent(path) => Step::Parent { uri: uri(path) },
            Action::CreateDirectory(path) => {
                Step::Put { uri: uri(path), before: None, after: Some(Shape::Directory) }
            }
            Action::Write { target, bytes, based_on } => {
                let before = self.save(target, draft)?.map(handing_on_attributes);
                // Two writes within one tick of the file system's clock look alike by their metadata.
                if let (Some(Saved::File { contents, .. }), Some(digest)) = (&before, based_on)
                    && contents.digest != *digest
                {
                    return Err(Error::changed(&target.path));
                }
                Step::Put {
                    uri: uri(&target.path),
                    before,
                    after: Some(Shape::File(Digest::of(bytes))),
                }
            }
            Action::Append { target, bytes } => Step::Append {
                uri: uri(&target.path),
                length: target.metadata.map_or(0, |file| file.size),
                added: draft.save(&bytes[..]).map_err(history::failed)?,
            },
            Action::Copy { source, target, transfer } => {
                let after = shape_of(&source.place(self.sandbox)?, u64::MAX)?
                    .filter(can_be_made)
                    .ok_or_else(|| cannot_be_made(&source.path))?;
                let before = match transfer {
                    Transfer::Move => self.save(target, draft)?,
                    Transfer::Copy => self.save(target, draft)?.map(handing_on_attributes),
                };
                Step::Put { uri: uri(&target.path), before, after: Some(after) }
            }
            Action::Remove(target) => {
                Step::Put { uri: uri(&target.path), before: self.save(target, draft)?, after: None }
            }
            Action::Rename { source, target } => {
                let moved = shape_of(&source.place(self.sandbox)?, MAX_HASHED_BYTES)?
                    .ok_or_else(|| Error::changed(&source.path))?;
                let id = |seen: &Seen| seen.metadata.map(|metadata| metadata.id);
                let is_respelling = id(source) == id(target);
                let replaced = if is_respelling { None } else { self.save(target, draft)? };
                Step::Rename { from: uri(&source.path), to: uri(&target.path), moved, replaced }
            }
        })
    }

    fn save(&self, seen: &Seen, draft: &mut Draft) -> Result<Option<Saved>> {
        let Some(metadata) = seen.metadata else { return Ok(None) };
        let place = self.recovery.extend(&seen.place(self.sandbox)?);
        Ok(Some(match metadata.kind {
            Kind::File => {
                let file = place.open()?;
                let attributes = Some((&file.attributes()).into());
                let contents = draft.save(file).map_err(|cause| {
                    let message = format!(
                        "nothing was changed, because {} can't be saved for undoing: {cause}",
                        seen.path
                    );
                    Error::path(PathError::Io, message)
                })?;
                Saved::File { contents, attributes }
            }
            Kind::Directory => Saved::Directory((&place.attributes()?).into()),
            Kind::Link if cfg!(unix) => Saved::Link { target: link_target(&place)? },
            Kind::Link | Kind::Special => return Err(cannot_be_made(&seen.path)),
        }))
    }
}

fn handing_on_attributes(saved: Saved) -> Saved {
    match saved {
        Saved::File { contents, .. } => Saved::File { contents, attributes: None },
        other => other,
    }
}

fn can_be_made(shape: &Shape) -> bool {
    match shape {
        Shape::Special => false,
        Shape::Link { .. } => cfg!(unix),
        _ => true,
    }
}

fn cannot_be_made(path: &ResolvedPath) -> Error {
    let message = format!(
        "nothing was changed, because {path} is a kind of entry that can't be copied or brought back"
    );
    Error::path(PathError::Unsupported, message)
}
