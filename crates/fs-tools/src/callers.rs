//! What each caller may reach.
//!
//! Nothing that knows of files is shared between two sandboxes: each has its own index and tree.
//! The text of documents and the lists of archives are, but they are looked up only for a file that has been opened.

use std::collections::HashMap;
use std::sync::Arc;

use fs_content::Containers;
use fs_sandbox::{Sandbox, TreeOptions};
use fs_search::{Index, IndexOptions};
use mcp_dispatch::protocol::RpcError;
use mcp_dispatch::{Context, Principal};
use parking_lot::Mutex;

use crate::call::{Shared, ToolAccess};
use crate::resources::Files;
use crate::rules::Rules;
use crate::spec::{Effect, FileTool, Spec};
use crate::tools::{ReadFile, SearchInFiles};

/// Forgetting a user costs only their index.
const MAX_REMEMBERED_USERS: usize = 1024;

pub(crate) type Chooser = Box<dyn Fn(&Principal) -> Option<Sandbox> + Send + Sync>;

/// How a sandbox becomes an [`Access`].
pub(crate) struct Recipe {
    pub(crate) tools: Vec<Spec>,
    pub(crate) rules: Rules,
    pub(crate) index: Option<IndexOptions>,
    pub(crate) tree: Option<TreeOptions>,
    pub(crate) containers: Arc<Containers>,
    pub(crate) shared: Arc<Shared>,
}

/// One sandbox, as each tool and the resources may use it.
pub(crate) struct Access {
    sandbox: Sandbox,
    /// In the order of the recipe's tools.
    pub(crate) by_tool: Vec<ToolAccess>,
    pub(crate) files: Files,
}

pub(crate) struct Callers {
    pub(crate) recipe: Recipe,
    /// For callers who aren't told apart.
    usual: Arc<Access>,
    choose: Option<Chooser>,
    /// The latest of each user, by name.
    remembered: Mutex<HashMap<String, Arc<Access>>>,
}

impl Recipe {
    fn access(&self, sandbox: Sandbox) -> fs_sandbox::Result<Arc<Access>> {
        let rules = &self.rules;
        let unpacking = sandbox.unpacking(self.containers.clone());
        let remembering = self.tree.map(|options| unpacking.remembering(options));
        let for_reading = remembering.as_ref().unwrap_or(&unpacking);
        let indexed = rules.narrow(for_reading, SearchInFiles::NAME)?;
        let index = self.index.map(|options| Arc::new(Index::new(indexed, options)));
        let mut by_tool = Vec::new();
        for tool in &self.tools {
            // What is about to be changed is always looked at afresh.
            let base = if tool.effect == Effect::Reads { for_reading } else { &unpacking };
            let mut narrowed = rules.narrow(base, tool.name)?;
            // Clients run it unasked on the strength of its hint. Ours tell the model what is writable.
            if tool.effect == Effect::Reads && !tool.is_built_in {
                narrowed = narrowed.read_only();
            }
            by_tool.push(ToolAccess { sandbox: narrowed, index: index.clone() });
        }
        let files = Files::new(rules.narrow(for_reading, ReadFile::NAME)?, self.shared.clone());
        Ok(Arc::new(Access { sandbox, by_tool, files }))
    }
}

impl Callers {
    /// Fails if a rule is bad, even that of a tool which is off.
    pub(crate) fn new(
        recipe: Recipe,
        usual: Sandbox,
        choose: Option<Chooser>,
    ) -> fs_sandbox::Result<Self> {
        Ok(Self { usual: recipe.access(usual)?, recipe, choose, remembered: Mutex::default() })
    }

    pub(crate) fn are_told_apart(&self) -> bool {
        self.choose.is_some()
    }

    /// There is none for a user who may reach no files.
    pub(crate) fn sandbox(&self, user: Option<&Principal>) -> Option<Sandbox> {
        match (&self.choose, user) {
            (Some(choose), Some(user)) => choose(user),
            _ => Some(self.usual.sandbox.clone()),
        }
    }

    pub(crate) fn access(&self, context: &Context<'_>) -> Result<Arc<Access>, RpcError> {
        self.access_if_any(context)?
            .ok_or_else(|| RpcError::invalid_params("No files are served to this user"))
    }

    pub(crate) fn access_if_any(
        &self,
        context: &Context<'_>,
    ) -> Result<Option<Arc<Access>>, RpcError> {
        let (Some(choose), Some(user)) = (&self.choose, context.principal()) else {
            return Ok(Some(self.usual.clone()));
        };
        let Some(sandbox) = choose(user) else { return Ok(None) };
        let mut remembered = self.remembered.lock();
        for known in
            remembered.get(&user.name).into_iter().chain([&self.usual]).chain(remembered.values())
        {
            if known.sandbox.is_clone_of(&sandbox) {
                return Ok(Some(known.clone()));
            }
        }
        let access = self.recipe.access(sandbox);
        let access = access.map_err(|error| RpcError::internal(error.to_string()))?;
        if remembered.len() >= MAX_REMEMBERED_USERS {
            remembered.clear();
        }
        remembered.insert(user.name.clone(), access.clone());
        Ok(Some(access))
    }
}
