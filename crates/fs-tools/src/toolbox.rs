//! Adding the file tools to a dispatcher.

use std::time::Instant;

use fs_sandbox::{Error, ErrorKind, Sandbox};
use mcp_dispatch::protocol::{RawJson, Tool, ToolAnnotations, ToolResult};
use mcp_dispatch::{Builder, Context};

use crate::Limits;
use crate::arguments::{self, Unknown};
use crate::call::Call;
use crate::format::cut;
use crate::schema::Schema;
use crate::tools::{FileTool, GetFileInfo, ListDirectory, ReadFile, SearchFiles, SearchInFiles};

/// The file tools over one sandbox.
#[derive(Clone, Debug)]
#[must_use]
pub struct FileTools {
    sandbox: Sandbox,
    limits: Limits,
}

impl FileTools {
    /// Tools that reach what `sandbox` does, under the default limits.
    pub fn new(sandbox: Sandbox) -> Self {
        Self { sandbox, limits: Limits::default() }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Adds the tools, and instructions that tell the model what is served.
    pub fn add_to(self, builder: Builder) -> Result<Builder, Error> {
        if self.limits.reply_bytes < Limits::MIN_REPLY_BYTES {
            let message =
                format!("the reply budget must be at least {} bytes", Limits::MIN_REPLY_BYTES);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let files = crate::resources::Files::new(self.sandbox.clone(), self.limits);
        let builder = crate::prompts::add(&files, builder).resources(files);
        let adders = [
            Self::add::<ListDirectory>,
            Self::add::<ReadFile>,
            Self::add::<SearchFiles>,
            Self::add::<SearchInFiles>,
            Self::add::<GetFileInfo>,
        ];
        adders
            .iter()
            .try_fold(builder.instructions(self.instructions()), |builder, add| add(&self, builder))
    }

    fn instructions(&self) -> String {
        let folders = self.sandbox.folders();
        let paths = if self.sandbox.names_folders() {
            let named: Vec<_> = folders
                .iter()
                .map(|folder| format!("{} ({})", folder.name, folder.location))
                .collect();
            format!("Paths start with a folder's name: {}.", named.join(", "))
        } else {
            format!("Paths are relative to {}.", folders[0].location)
        };
        format!(
            "{paths} A first line that starts with [note] is the server's, not the file's. If it ends with a cursor, repeat the call with that cursor for more."
        )
    }

    fn add<T: FileTool>(&self, builder: Builder) -> Result<Builder, Error> {
        let annotations = ToolAnnotations {
            title: None,
            read_only_hint: true,
            destructive_hint: false,
            idempotent_hint: true,
            open_world_hint: false,
        };
        let schema = RawJson::of(&Schema(T::PARAMETERS)).expect("a schema is plain JSON");
        let tool = Tool {
            title: Some(T::TITLE.into()),
            annotations: Some(annotations),
            ..Tool::new(T::NAME, T::DESCRIPTION, schema)
        };
        let tools = self.clone();
        Ok(builder
            .tool(tool, move |arguments: RawJson, context| Ok(tools.run::<T>(&arguments, context))))
    }

    fn run<T: FileTool>(&self, arguments: &RawJson, context: &Context<'_>) -> ToolResult {
        let Self { sandbox, limits } = self;
        let mut call = Call {
            sandbox,
            limits,
            context,
            notes: Vec::new(),
            started: Instant::now(),
            progress_reports: 0.into(),
        };
        let arguments = arguments::read::<T>(
            arguments.as_str(),
            T::PARAMETERS,
            Unknown::Mention,
            &mut call.notes,
        );
        match arguments.and_then(|tool| tool.run(&call)) {
            Ok(reply) => reply.into_result(),
            Err(error) => ToolResult::error(cut(&error.to_string(), limits.reply_bytes)),
        }
    }
}
