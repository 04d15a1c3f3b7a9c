//! What a server announces.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ForRevision, RequestId, ResultMeta, Revision};

/// The severity of a log message, as in RFC 5424. More severe compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are the standard's")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// What a `subscriptions/listen` request asks for, and what the server agrees to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SubscriptionFilter {
    /// Changes to the list of tools.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tools_list_changed: bool,
    /// Changes to the list of prompts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prompts_list_changed: bool,
    /// Changes to the list of resources.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resources_list_changed: bool,
    /// Changes to the resources with these URIs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resource_subscriptions: Vec<String>,
}

/// A notification from server to client. `meta` names the stateless subscription it belongs to.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
#[expect(missing_docs, reason = "the fields are the specification's")]
pub enum ServerNotification<'a> {
    /// How far a request has come.
    #[serde(rename = "notifications/progress")]
    Progress {
        progress_token: &'a RequestId,
        progress: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        total: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<&'a str>,
    },
    /// A log message.
    #[serde(rename = "notifications/message")]
    Log { level: LogLevel, data: Value },
    /// The server no longer needs the answer to one of its requests.
    #[serde(rename = "notifications/cancelled")]
    Cancelled { request_id: &'a RequestId },
    /// A subscription has begun.
    #[serde(rename = "notifications/subscriptions/acknowledged")]
    Acknowledged {
        notifications: &'a SubscriptionFilter,
        #[serde(rename = "_meta")]
        meta: ResultMeta<'a>,
    },
    /// A subscribed resource has changed.
    #[serde(rename = "notifications/resources/updated")]
    ResourceUpdated {
        uri: &'a str,
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        meta: Option<ResultMeta<'a>>,
    },
    /// The list of tools has changed.
    #[serde(rename = "notifications/tools/list_changed")]
    ToolsChanged {
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        meta: Option<ResultMeta<'a>>,
    },
    /// The list of prompts has changed.
    #[serde(rename = "notifications/prompts/list_changed")]
    PromptsChanged {
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        meta: Option<ResultMeta<'a>>,
    },
    /// The list of resources has changed.
    #[serde(rename = "notifications/resources/list_changed")]
    ResourcesChanged {
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        meta: Option<ResultMeta<'a>>,
    },
}

impl ForRevision for ServerNotification<'_> {
    fn fit(&mut self, revision: Revision) {
        if let Self::Progress { message, .. } = self {
            revision.keep_since(Revision::V2025_03_26, message);
        }
    }
}
