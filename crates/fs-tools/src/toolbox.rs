//! Adding the file tools to a dispatcher.

use std::fmt;
use std::sync::Arc;

use fs_content::Containers;
use fs_edit::Editor;
use fs_sandbox::{Error, ErrorKind, Sandbox, TreeOptions};
use fs_search::IndexOptions;
use mcp_dispatch::protocol::{RawJson, ToolResult};
use mcp_dispatch::{Builder, Context, Offer, Outcome, Principal};

use crate::call::{Call, Shared};
use crate::callers::{Callers, Chooser, Recipe};
use crate::limits::Limits;
use crate::prompts;
use crate::provider::FileResources;
use crate::rules::{Rules, ToolRule};
use crate::spec::{Effect, FileTool, Spec};
use crate::tools::{self, FindRelevant, GetOutline, ReadFile, SearchInFiles};

/// The file tools, resources and prompts over a sandbox.
#[must_use]
pub struct FileTools {
    sandbox: Sandbox,
    choose: Option<Chooser>,
    tools: Vec<Spec>,
    shared: Shared,
    index: Option<IndexOptions>,
    tree: Option<TreeOptions>,
    rules: Rules,
}

impl FileTools {
    /// The reading tools, reaching what `sandbox` does, under the default limits.
    pub fn new(sandbox: Sandbox) -> Self {
        Self {
            sandbox,
            choose: None,
            tools: tools::ALL.to_vec(),
            shared: Shared::default(),
            index: Some(IndexOptions::default()),
            tree: Some(TreeOptions::default()),
            rules: Rules::default(),
        }
    }

    /// Adds a tool of your own, made with the [`toolkit`](crate::toolkit).
    pub fn tool<T: FileTool>(mut self) -> Self {
        self.tools.push(Spec { is_built_in: false, ..Spec::of::<T>() });
        self
    }

    /// Gives each authenticated user a sandbox of their own, or none. Their tools, resources and
    /// instructions follow it. A caller who is no user, as over stdio, has the one from [`Self::new`].
    ///
    /// `choose` is asked for every call. Have it clone a sandbox that you keep, since a new one starts
    /// without an index. Users change only what the [editor](Self::editor)'s recovery reaches.
    pub fn sandbox_for(
        self,
        choose: impl Fn(&Principal) -> Option<Sandbox> + Send + Sync + 'static,
    ) -> Self {
        Self { choose: Some(Box::new(choose)), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.shared.limits = limits;
        self
    }

    /// Replaces the default converter, which parses documents and images in this process.
    pub fn converter(mut self, converter: fs_text::Converter) -> Self {
        self.shared.converter = Arc::new(converter);
        self
    }

    /// Replaces the default outliner, which runs the grammars in this process.
    pub fn outliner(mut self, outliner: fs_content::Outliner) -> Self {
        self.shared.outliner = outliner;
        self
    }

    /// Replaces what `find_relevant` keeps of files, which all users share, to give it another budget.
    pub fn ranker(mut self, ranker: fs_search::Ranker) -> Self {
        self.shared.ranker = ranker;
        self
    }

    /// Names the encodings of folders' text that isn't Unicode, which are otherwise guessed.
    pub fn encodings(mut self, encodings: fs_content::Encodings) -> Self {
        self.shared.encodings = encodings;
        self
    }

    /// Replaces the search index's default options, or turns it off.
    pub fn index(self, index: Option<IndexOptions>) -> Self {
        Self { index, ..self }
    }

    /// Replaces the default options for remembering directories between calls, or turns that off.
    pub fn tree(self, tree: Option<TreeOptions>) -> Self {
        Self { tree, ..self }
    }

    /// Adds those writing tools that the sandbox's rules give something to do. An authenticated user
    /// can list and undo only their own changes.
    pub fn editor(mut self, editor: Editor) -> Self {
        self.shared.editor = Some(editor);
        self
    }

    /// Disables or narrows the tool called `name`.
    pub fn rule(mut self, name: impl Into<String>, rule: ToolRule) -> Self {
        self.rules.0.insert(name.into(), rule);
        self
    }

    /// Adds everything to what `builder` has, with instructions that tell the model what is served.
    pub fn add_to(self, mut builder: Builder) -> Result<Builder, Error> {
        self.check()?;
        let Self { sandbox, choose, tools, shared, index, tree, rules } = self;
        let containers = Arc::new(Containers::new(shared.converter.clone()));
        let recipe = Recipe { tools, rules, index, tree, containers, shared: Arc::new(shared) };
        let callers = Arc::new(Callers::new(recipe, sandbox.clone(), choose)?);
        let Recipe { tools, rules, shared, .. } = &callers.recipe;

        for (index, tool) in tools.iter().enumerate() {
            let lacks_editor = tool.need != Effect::Reads && shared.editor.is_none();
            let is_of_use = callers.are_told_apart() || has_work(tool.need, &sandbox);
            if rules.is_disabled(tool.name) || lacks_editor || !is_of_use {
                continue;
            }
            let callers = callers.clone();
            builder = builder.tool(tool.describe(), move |arguments, context| {
                run(&callers, index, &arguments, context)
            });
            if tool.need != Effect::Reads {
                builder = builder.in_order(tool.name);
            }
        }
        if !rules.is_disabled(ReadFile::NAME) {
            builder = prompts::add(&callers, builder);
            builder = builder.resources_for("file", FileResources(callers.clone()));
        }
        if !callers.are_told_apart() {
            return Ok(builder.instructions(instructions(&sandbox, rules)));
        }
        let for_offers = callers.clone();
        Ok(builder
            .offer_if(move |offer, user| is_offered(&for_offers, offer, user))
            .instructions_for(move |user| {
                let sandbox = callers.sandbox(user);
                sandbox
                    .map(|sandbox| instructions(&sandbox, &callers.recipe.rules))
                    .unwrap_or_default()
            }))
    }

    fn check(&self) -> Result<(), Error> {
        let invalid = |message: String| Error::new(ErrorKind::InvalidArgument, message);
        if self.shared.limits.reply_bytes < Limits::MIN_REPLY_BYTES {
            let least = Limits::MIN_REPLY_BYTES;
            return Err(invalid(format!("the reply budget must be at least {least} bytes")));
        }
        let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
        match self.rules.0.keys().find(|name| !names.contains(&name.as_str())) {
            Some(unknown) => {
                let why =
                    format!("there is no tool {unknown:?}; the tools are {}", names.join(", "));
                Err(invalid(why).in_setting(unknown))
            }
            None => Ok(()),
        }
    }
}

/// Runs the tool at `index` of the recipe.
fn run(
    callers: &Callers,
    index: usize,
    arguments: &RawJson,
    context: &Context<'_>,
) -> Outcome<ToolResult> {
    let Recipe { tools, shared, .. } = &callers.recipe;
    let access = callers.access(context)?;
    let call = Call::new(&access.by_tool[index], shared, context);
    Ok(match (tools[index].run)(arguments.as_str(), call) {
        Ok(reply) => reply.into_result(),
        Err(error) => error.into_result(shared.limits.reply_bytes),
    })
}

/// Whether `user` is offered something. What isn't ours is not for us to withhold.
fn is_offered(callers: &Callers, offer: Offer<'_>, user: Option<&Principal>) -> bool {
    let Recipe { tools, rules, .. } = &callers.recipe;
    let effect = match offer {
        Offer::Tool(name) if !rules.is_disabled(name) => {
            tools.iter().find(|tool| tool.name == name).map(|tool| tool.need)
        }
        Offer::Prompt(name) if prompts::is_ours(name) => Some(Effect::Reads),
        _ => None,
    };
    let Some(effect) = effect else { return true };
    callers.sandbox(user).is_some_and(|sandbox| has_work(effect, &sandbox))
}

fn has_work(effect: Effect, sandbox: &Sandbox) -> bool {
    match effect {
        Effect::Reads => true,
        Effect::Appends => sandbox.may_append(),
        Effect::Creates | Effect::Replaces | Effect::Rewrites => sandbox.may_write(),
    }
}

fn instructions(sandbox: &Sandbox, rules: &Rules) -> String {
    let folders = sandbox.folders();
    let paths = if sandbox.names_folders() {
        let named: Vec<_> =
            folders.iter().map(|folder| format!("{} ({})", folder.name, folder.location)).collect();
        format!("Paths start with a folder's name: {}.", named.join(", "))
    } else {
        format!("Paths are relative to {}.", folders[0].location)
    };
    let named =
        [FindRelevant::NAME, SearchInFiles::NAME, GetOutline::NAME, ReadFile::NAME, "search_files"];
    let advice = if named.iter().any(|tool| rules.is_disabled(tool)) {
        ""
    } else {
        " To find something, use find_relevant for a question in plain words, search_in_files for exact text, and search_files for a name. For a part of a long file, use get_outline and then read_file's section."
    };
    format!(
        "{paths}{advice} A first line that starts with [note] is the server's, not the file's. If it ends with a cursor, repeat the call with that cursor for more."
    )
}

impl fmt::Debug for FileTools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tools = f.debug_struct("FileTools");
        tools.field("sandbox", &self.sandbox).field("rules", &self.rules);
        tools.finish_non_exhaustive()
    }
}
