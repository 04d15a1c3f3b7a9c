//! What makes a file tool, ours or an embedder's.

use mcp_dispatch::protocol::{RawJson, Tool, ToolAnnotations};
use serde::de::DeserializeOwned;

use crate::arguments::{self, Unknown};
use crate::call::Call;
use crate::error::Result;
use crate::reply::Reply;
use crate::schema::{Parameter, Schema};

/// A tool. The implementing type holds one call's arguments, as [`Self::PARAMETERS`] declares them.
pub trait FileTool: DeserializeOwned {
    /// The name that a call uses.
    const NAME: &str;
    /// The name that people see.
    const TITLE: &str;
    /// Tells the model when to use it.
    const DESCRIPTION: &str;
    /// Gives the schema, and lets arguments be read as models really send them: a number in
    /// quotes, one string for a list, `filePath` for `path`.
    const PARAMETERS: &[Parameter];
    /// What it does to files. By default it only reads, and is given a sandbox that can do no more.
    /// Any other tool is offered only where there is an [editor](crate::FileTools::editor).
    const EFFECT: Effect = Effect::Reads;

    /// Serves one call.
    fn run(self, call: &Call<'_>) -> Result<Reply>;
}

/// What a tool does to files, which decides its annotations and whether it is offered. Tools that
/// change files run in the order sent, and refuse arguments that they don't know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Changes nothing.
    Reads,
    /// Only adds, and adds more if repeated.
    Appends,
    /// Only adds, and adds nothing if repeated.
    Creates,
    /// Can take away, but no more if repeated.
    Replaces,
    /// Can take away, and more if repeated.
    Rewrites,
}

/// A [`FileTool`] as a value.
#[derive(Clone, Copy)]
pub(crate) struct Spec {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    pub(crate) parameters: &'static [Parameter],
    pub(crate) effect: Effect,
    /// The effect that a sandbox must allow for it to be of use.
    pub(crate) need: Effect,
    pub(crate) is_built_in: bool,
    pub(crate) run: fn(&str, Call<'_>) -> Result<Reply>,
}

impl Spec {
    pub(crate) const fn of<T: FileTool>() -> Self {
        let run = |json: &str, mut call: Call<'_>| {
            let unknown =
                if T::EFFECT == Effect::Reads { Unknown::Mention } else { Unknown::Refuse };
            arguments::read::<T>(json, T::PARAMETERS, unknown, &mut call.notes)?.run(&call)
        };
        Self {
            name: T::NAME,
            title: T::TITLE,
            description: T::DESCRIPTION,
            parameters: T::PARAMETERS,
            effect: T::EFFECT,
            need: T::EFFECT,
            is_built_in: true,
            run,
        }
    }

    /// For a tool that only reads, but has nothing to show unless others may have this effect.
    pub(crate) const fn needing(self, need: Effect) -> Self {
        Self { need, ..self }
    }

    pub(crate) fn description(&self) -> String {
        with_formats(self.description)
    }

    pub(crate) fn describe(&self) -> Tool {
        let annotations = ToolAnnotations {
            title: None,
            read_only_hint: self.effect == Effect::Reads,
            destructive_hint: matches!(self.effect, Effect::Replaces | Effect::Rewrites),
            idempotent_hint: !matches!(self.effect, Effect::Appends | Effect::Rewrites),
            open_world_hint: false,
        };
        let schema = RawJson::of(&Schema(self.parameters)).expect("a schema is plain JSON");
        Tool {
            title: Some(self.title.into()),
            annotations: Some(annotations),
            ..Tool::new(self.name, self.description(), schema)
        }
    }
}

/// `description`, with the formats that this build opens in place of the words in braces.
fn with_formats(description: &str) -> String {
    if !description.contains('{') {
        return description.to_owned();
    }
    let names: String = fs_text::formats().map(|format| format!(", {}", format.name())).collect();
    let has_documents = fs_text::formats().any(|format| format.kind() == fs_text::Kind::Document);
    let documents = if has_documents { ", documents and mail too" } else { "" };
    let has_members = has_documents || fs_text::Kind::Archive.has_reader();
    let members =
        if has_members { "A path may go into an archive or message: a.zip/b.txt. " } else { "" };
    description
        .replace("{formats}", &names)
        .replace("{documents}", documents)
        .replace("{members}", members)
}
