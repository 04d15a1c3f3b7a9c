//! Everything that is the same for all clients, and the envelopes of its results.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use mcp_protocol::{
    CacheHint, CommonMembers, Completion, CompletionRequest, ForRevision, Implementation,
    ListCapability, Meta, Prompt, RequestId, ResourceCapability, ResultMeta, Revision, RpcError,
    ServerCapabilities, Tool, encode,
};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

use crate::caller::Principal;
use crate::catalog::{Catalog, Handler, PromptEntry, ToolEntry};
use crate::context::{Context, Runtime};
use crate::hook::Hooks;
use crate::invocation::Invocation;
use crate::limits::Limits;
use crate::outbox::Reply;
use crate::params;
use crate::resources::Providers;
use crate::signing::Signer;

type Completer =
    Box<dyn Fn(&CompletionRequest, &Context<'_>) -> Result<Completion, RpcError> + Send + Sync>;
type Instructions = Box<dyn Fn(Option<&Principal>) -> String + Send + Sync>;
type Filter = Box<dyn Fn(Offer<'_>, Option<&Principal>) -> bool + Send + Sync>;

/// Something that a server lists, by its name. See [`crate::Builder::offer_if`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Offer<'a> {
    /// A tool.
    Tool(&'a str),
    /// A prompt.
    Prompt(&'a str),
}

pub(crate) struct Server {
    pub(crate) info: Implementation,
    pub(crate) instructions: Vec<Instructions>,
    pub(crate) catalog: Catalog,
    pub(crate) filters: Vec<Filter>,
    pub(crate) resources: Providers,
    pub(crate) completers: Vec<Completer>,
    pub(crate) extensions: Map<String, Value>,
    /// The handlers of extensions' methods.
    pub(crate) methods: BTreeMap<&'static str, Handler<Value>>,
    pub(crate) hooks: Hooks,
    pub(crate) runtime: Box<Runtime>,
    /// The tools whose calls run in order.
    pub(crate) in_order: HashSet<String>,
    pub(crate) lists_change: bool,
    pub(crate) list_cache: CacheHint,
    pub(crate) limits: Limits,
    pub(crate) signer: Signer,
    /// The size of the arguments and answers of all calls that wait for input.
    pub(crate) waiting_bytes: AtomicUsize,
}

/// Writes the results of one request, in the form of its revision.
#[derive(Clone, Copy)]
pub(crate) struct Envelope<'a> {
    server: &'a Server,
    id: &'a RequestId,
    revision: Revision,
    cache: Option<CacheHint>,
    meta: Option<&'a Meta>,
}

/// A result that is one value under a key, and perhaps a cursor.
pub(crate) struct Keyed<T> {
    key: &'static str,
    value: T,
    next_cursor: Option<String>,
}

impl<T> Keyed<T> {
    pub(crate) fn new(key: &'static str, value: T) -> Self {
        Self { key, value, next_cursor: None }
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        members.serialize_entry(self.key, &self.value)?;
        if let Some(cursor) = &self.next_cursor {
            members.serialize_entry("nextCursor", cursor)?;
        }
        members.end()
    }
}

impl Server {
    pub(crate) fn new(info: Implementation) -> Self {
        Self {
            info,
            instructions: Vec::new(),
            catalog: Catalog::new(),
            filters: Vec::new(),
            resources: Providers::default(),
            completers: Vec::new(),
            extensions: Map::new(),
            methods: BTreeMap::new(),
            hooks: Hooks::default(),
            runtime: Box::new(crate::executor::block_on),
            in_order: HashSet::new(),
            lists_change: false,
            list_cache: CacheHint::default(),
            limits: Limits::default(),
            signer: Signer::default(),
            waiting_bytes: AtomicUsize::new(0),
        }
    }

    pub(crate) fn capabilities(&self) -> ServerCapabilities {
        let list_changed = self.lists_change;
        let offer =
            |is_empty: bool| (list_changed || !is_empty).then_some(ListCapability { list_changed });
        let subscribe = self.resources.can_subscribe();
        ServerCapabilities {
            tools: offer(self.catalog.tools.lock().is_empty()),
            prompts: offer(self.catalog.prompts.lock().is_empty()),
            resources: (!self.resources.is_empty())
                .then_some(ResourceCapability { list_changed, subscribe }),
            completions: (!self.completers.is_empty()).then(Map::new),
            logging: Some(Map::new()),
            extensions: self.extensions.clone(),
        }
    }

    pub(crate) fn instructions(&self, principal: Option<&Principal>) -> Option<String> {
        let mut parts: Vec<_> = self.instructions.iter().map(|part| part(principal)).collect();
        parts.retain(|part| !part.is_empty());
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }

    pub(crate) fn tools(&self, principal: Option<&Principal>) -> Vec<Tool> {
        let all = self.catalog.tools.lock().clone();
        let offered = all.iter().filter(|it| self.offers(Offer::Tool(&it.tool.name), principal));
        offered.map(|entry| entry.tool.clone()).collect()
    }

    pub(crate) fn prompts(&self, principal: Option<&Principal>) -> Vec<Prompt> {
        let all = self.catalog.prompts.lock().clone();
        let offered =
            all.iter().filter(|it| self.offers(Offer::Prompt(&it.prompt.name), principal));
        offered.map(|entry| entry.prompt.clone()).collect()
    }

    pub(crate) fn tool(
        &self,
        name: &str,
        principal: Option<&Principal>,
    ) -> Result<Arc<ToolEntry>, RpcError> {
        let offered = self.catalog.tool(name).filter(|_| self.offers(Offer::Tool(name), principal));
        offered.ok_or_else(|| RpcError::invalid_params(format!("Unknown tool: {name:.200}")))
    }

    pub(crate) fn prompt(
        &self,
        name: &str,
        principal: Option<&Principal>,
    ) -> Result<Arc<PromptEntry>, RpcError> {
        let offered =
            self.catalog.prompt(name).filter(|_| self.offers(Offer::Prompt(name), principal));
        offered.ok_or_else(|| RpcError::invalid_params(format!("Unknown prompt: {name:.200}")))
    }

    pub(crate) fn context<'a>(&'a self, call: &'a Invocation) -> Context<'a> {
        Context { call, catalog: &self.catalog, runtime: &*self.runtime }
    }

    pub(crate) fn envelope<'a>(&'a self, id: &'a RequestId, revision: Revision) -> Envelope<'a> {
        Envelope { server: self, id, revision, cache: None, meta: None }
    }

    pub(crate) fn result_meta(&self) -> ResultMeta<'_> {
        ResultMeta { server_info: Some(&self.info), ..ResultMeta::default() }
    }

    fn offers(&self, offer: Offer<'_>, principal: Option<&Principal>) -> bool {
        self.filters.iter().all(|filter| filter(offer, principal))
    }
}

impl<'a> Envelope<'a> {
    pub(crate) fn cached(self, hint: CacheHint) -> Self {
        Self { cache: Some(hint), ..self }
    }

    /// A stateless result's `_meta` has our members too, so a handler's are given apart from it.
    pub(crate) fn with_meta(self, meta: &'a Meta) -> Self {
        Self { meta: Some(meta).filter(|meta| !meta.is_empty()), ..self }
    }

    pub(crate) fn complete(self, result: &impl Serialize) -> Reply {
        let json = encode::result_with(self.id, result, self.common_members().as_ref());
        Reply::success(Some(self.id), json, self.revision)
    }

    /// A result with no members of its own.
    pub(crate) fn empty(self) -> Reply {
        self.complete(&Meta::new())
    }

    fn common_members(self) -> Option<CommonMembers<'a>> {
        if self.revision.is_stateless() {
            let meta = ResultMeta { own: self.meta, ..self.server.result_meta() };
            return Some(CommonMembers { result_type: Some("complete"), cache: self.cache, meta });
        }
        let meta = ResultMeta { own: Some(self.meta?), ..ResultMeta::default() };
        Some(CommonMembers { meta, ..CommonMembers::default() })
    }

    /// A list under its method's `key`, and the cursor that continues it.
    pub(crate) fn list<T: Serialize + ForRevision>(
        self,
        key: &'static str,
        mut items: Vec<T>,
        next_cursor: Option<String>,
    ) -> Reply {
        items.fit(self.revision);
        self.complete(&Keyed { key, value: items, next_cursor })
    }

    /// The page of `all` at `cursor`, which is an index.
    pub(crate) fn page<T: Serialize + ForRevision>(
        self,
        key: &'static str,
        all: Vec<T>,
        cursor: Option<&str>,
    ) -> Result<Reply, RpcError> {
        let start = match cursor.map(str::parse) {
            None => 0,
            Some(Ok(start)) if start <= all.len() => start,
            Some(_) => return Err(params::foreign_cursor()),
        };
        let end = start.saturating_add(self.server.limits.page_size.max(1));
        let next_cursor = (end < all.len()).then(|| end.to_string());
        let items = all.into_iter().take(end).skip(start).collect();
        Ok(self.cached(self.server.list_cache).list(key, items, next_cursor))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut server = f.debug_struct("Server");
        server.field("name", &self.info.name).field("catalog", &self.catalog);
        server.finish_non_exhaustive()
    }
}
