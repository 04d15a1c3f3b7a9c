//! `undo`: taking one change back.

use serde::Deserialize;

use super::{Effect, FileTool};
use crate::call::Call;
use crate::changes::Changes;
use crate::error::Result;
use crate::format::{cut, time};
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

const LISTED_CHANGES: usize = 10;

#[derive(Deserialize)]
pub(crate) struct Undo {
    change: Option<String>,
}

impl FileTool for Undo {
    const NAME: &str = "undo";
    const TITLE: &str = "Undo";
    const DESCRIPTION: &str =
        "Undo one change made by these tools, unless its files have changed since.";
    const PARAMETERS: &[Parameter] = &[optional(
        "change",
        Type::String,
        "From that change's note. Default: your latest, if known",
    )];
    const EFFECT: Effect = Effect::Rewrites;

    fn run(self, call: &Call<'_>) -> Result<Reply> {
        let Changes { editor, own } = call.changes()?;
        let (mut own, mut reply) = (own.lock(), call.reply());
        // Among several clients, the latest change may well be someone else's.
        let Some(id) =
            self.change.or_else(|| own.last().filter(|_| call.is_sole_client()).cloned())
        else {
            let recent = editor.recent(call.sandbox, LISTED_CHANGES)?;
            reply.note(if recent.is_empty() {
                "nothing was undone: there are no changes"
            } else {
                "nothing was undone; pass one of these recent changes as change"
            });
            reply.body = recent
                .iter()
                .map(|change| {
                    format!("{}\t{}\t{}\n", change.id, time(change.time), cut(&change.summary, 200))
                })
                .collect();
            return Ok(reply);
        };
        let id = id.trim().trim_matches('"');
        let undone = editor.undo(call.sandbox, id);
        if undone.as_ref().err().is_none_or(|error| error.kind() == fs_sandbox::ErrorKind::NotFound)
        {
            own.retain(|other| other != id);
        }
        reply.body = format!("undid: {}\n", undone?.summary);
        Ok(reply)
    }
}
