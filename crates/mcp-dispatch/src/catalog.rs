//! The tools and prompts on offer.

use std::fmt;
use std::sync::{Arc, Weak};

use mcp_protocol::{Prompt, PromptResult, RawJson, Tool, ToolResult};
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::listener::{List, Listener};
use crate::mirror::{self, MirroredArgument};
use crate::outcome::{Outcome, Stop};
use crate::params;
use crate::sync::Mutex;

pub(crate) type Handler<T> = Box<dyn Fn(&RawJson, &Context<'_>) -> Outcome<T> + Send + Sync>;

pub(crate) struct ToolEntry {
    pub(crate) tool: Tool,
    pub(crate) mirrored: Vec<MirroredArgument>,
    pub(crate) handler: Handler<ToolResult>,
}

pub(crate) struct PromptEntry {
    pub(crate) prompt: Prompt,
    pub(crate) handler: Handler<PromptResult>,
}

/// A server's tools and prompts, listed in the order they were added.
///
/// A server that changes them while it runs should call [`crate::Builder::announce_list_changes`].
pub struct Catalog {
    pub(crate) tools: Mutex<Vec<Arc<ToolEntry>>>,
    pub(crate) prompts: Mutex<Vec<Arc<PromptEntry>>>,
    listeners: Mutex<Vec<Weak<Listener>>>,
}

impl Catalog {
    pub(crate) fn new() -> Self {
        Self { tools: Mutex::default(), prompts: Mutex::default(), listeners: Mutex::default() }
    }

    /// Adds a tool, or puts a new version in place of the one with its name.
    ///
    /// Arguments that don't fit `A` give a tool error that the model can correct. Take a
    /// [`RawJson`] to read them yourself, or [`serde::de::IgnoredAny`] if there are none.
    pub fn add_tool<A: DeserializeOwned>(
        &self,
        tool: Tool,
        handler: impl Fn(A, &Context<'_>) -> Outcome<ToolResult> + Send + Sync + 'static,
    ) {
        let handler: Handler<_> = Box::new(move |arguments, context| {
            let outcome = match arguments.parse() {
                Ok(arguments) => handler(arguments, context),
                Err(cause) => Err(explain(arguments.as_str(), &cause).into()),
            };
            match outcome {
                Err(Stop::Failed(why)) => Ok(ToolResult::error(why)),
                outcome => outcome,
            }
        });
        self.insert_tool(tool, handler);
    }

    fn insert_tool(&self, tool: Tool, handler: Handler<ToolResult>) {
        let mut tools = self.tools.lock();
        tools.retain(|entry| entry.tool.name != tool.name);
        tools.push(Arc::new(ToolEntry {
            mirrored: mirror::arguments_of(&tool.input_schema),
            tool,
            handler,
        }));
        drop(tools);
        self.announce(List::Tools);
    }

    /// Adds a prompt, in place of any with the same name. Arguments that don't fit `A` give -32602.
    pub fn add_prompt<A: DeserializeOwned>(
        &self,
        prompt: Prompt,
        handler: impl Fn(A, &Context<'_>) -> Outcome<PromptResult> + Send + Sync + 'static,
    ) {
        let handler: Handler<_> =
            Box::new(move |arguments, context| handler(params::parse(arguments)?, context));
        let mut prompts = self.prompts.lock();
        prompts.retain(|entry| entry.prompt.name != prompt.name);
        prompts.push(Arc::new(PromptEntry { prompt, handler }));
        drop(prompts);
        self.announce(List::Prompts);
    }

    /// Withdraws a tool. Calls in flight finish.
    pub fn remove_tool(&self, name: &str) {
        self.tools.lock().retain(|entry| entry.tool.name != name);
        self.announce(List::Tools);
    }

    /// Withdraws a prompt.
    pub fn remove_prompt(&self, name: &str) {
        self.prompts.lock().retain(|entry| entry.prompt.name != name);
        self.announce(List::Prompts);
    }

    /// Tells clients that the provider's list of resources has changed.
    pub fn resources_changed(&self) {
        self.announce(List::Resources);
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Arc<ToolEntry>> {
        self.tools.lock().iter().find(|entry| entry.tool.name == name).cloned()
    }

    pub(crate) fn prompt(&self, name: &str) -> Option<Arc<PromptEntry>> {
        self.prompts.lock().iter().find(|entry| entry.prompt.name == name).cloned()
    }

    pub(crate) fn add_listener(&self, listener: &Arc<Listener>) {
        let mut listeners = self.listeners.lock();
        if listeners.len() == listeners.capacity() {
            listeners.retain(|listener| listener.strong_count() > 0);
        }
        listeners.push(Arc::downgrade(listener));
    }

    fn announce(&self, list: List) {
        let listeners: Vec<_> = self.listeners.lock().iter().filter_map(Weak::upgrade).collect();
        listeners.iter().for_each(|listener| listener.list_changed(list));
    }
}

/// serde names a missing argument, but of a wrong one it gives only the place.
fn explain(json: &str, cause: &serde_json::Error) -> String {
    const SHOWN_BYTES: usize = 60;
    let line = json.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
    let end = line.floor_char_boundary(cause.column());
    let start = line.floor_char_boundary(end.saturating_sub(SHOWN_BYTES));
    format!("Invalid arguments: {:.500}, after: {}", cause.to_string(), &line[start..end])
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools: Vec<_> = self.tools.lock().iter().map(|it| it.tool.name.clone()).collect();
        let prompts: Vec<_> = self.prompts.lock().iter().map(|it| it.prompt.name.clone()).collect();
        f.debug_struct("Catalog").field("tools", &tools).field("prompts", &prompts).finish()
    }
}
