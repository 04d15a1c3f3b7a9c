//! The `_meta` of requests and results, and what the stateless revision adds to every result.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{ClientCapabilities, Implementation, LogLevel, RequestId};

/// The members of a `_meta`. An extension's keys start with its own prefix, as in `com.example/trace`.
pub type Meta = serde_json::Map<String, serde_json::Value>;

/// The `_meta` of a request.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct RequestMeta {
    /// Asks for progress notifications that carry this token.
    #[serde(rename = "progressToken")]
    pub progress_token: Option<RequestId>,
    /// The revision of a stateless request.
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub protocol_version: Option<String>,
    /// What the client of a stateless request can do.
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub client_capabilities: Option<ClientCapabilities>,
    /// What the client of a stateless request calls itself.
    #[serde(rename = "io.modelcontextprotocol/clientInfo")]
    pub client_info: Option<Implementation>,
    /// The least severe log messages wanted during a stateless request; none if absent.
    #[serde(rename = "io.modelcontextprotocol/logLevel")]
    pub log_level: Option<LogLevel>,
}

impl RequestMeta {
    /// Whether any key of the stateless revision is present.
    pub fn is_stateless(&self) -> bool {
        self.protocol_version.is_some()
            || self.client_capabilities.is_some()
            || self.client_info.is_some()
    }
}

/// The `_meta` of a stateless result or notification.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ResultMeta<'a> {
    /// What the server calls itself.
    #[serde(
        rename = "io.modelcontextprotocol/serverInfo",
        skip_serializing_if = "Option::is_none"
    )]
    pub server_info: Option<&'a Implementation>,
    /// The `subscriptions/listen` request that this belongs to.
    #[serde(
        rename = "io.modelcontextprotocol/subscriptionId",
        skip_serializing_if = "Option::is_none"
    )]
    pub subscription_id: Option<&'a RequestId>,
    /// What the handler put there.
    #[serde(flatten)]
    pub own: Option<&'a Meta>,
}

/// Who may reuse a cached result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CacheScope {
    /// Only callers with the same credentials.
    #[default]
    Private,
    /// Anyone, through any cache.
    Public,
}

/// How long a result stays fresh, and for whom. The default is private and never cached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheHint {
    ttl_ms: u64,
    cache_scope: CacheScope,
}

impl CacheHint {
    /// Fresh for `ttl`, within `scope`.
    pub fn new(ttl: Duration, scope: CacheScope) -> Self {
        Self { ttl_ms: ttl.as_millis().try_into().unwrap_or(u64::MAX), cache_scope: scope }
    }

    /// Fresh for as long, but only for callers with the same credentials.
    #[must_use]
    pub fn private(self) -> Self {
        Self { cache_scope: CacheScope::Private, ..self }
    }
}

/// The members that any result may have beside its own. The stateless revision requires them.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommonMembers<'a> {
    /// `complete` or `input_required`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_type: Option<&'static str>,
    /// Required on lists, resource reads and discovery.
    #[serde(flatten)]
    pub cache: Option<CacheHint>,
    /// Names the server, and holds what the handler put there.
    #[serde(rename = "_meta")]
    pub meta: ResultMeta<'a>,
}
