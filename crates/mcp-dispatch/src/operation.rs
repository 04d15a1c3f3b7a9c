//! The requests that run an embedder's code.

use mcp_protocol::{
    Completion, CompletionRequest, ForRevision, Meta, RawJson, Reference, RpcError,
    SubscriptionFilter, ToolResult, method,
};
use serde_json::Value;

use crate::context::Context;
use crate::invocation::Invocation;
use crate::outbox::Reply;
use crate::outcome::Outcome;
use crate::server::{Keyed, Server};
use crate::subscribe::{self, Reservation};

pub(crate) enum Operation {
    CallTool {
        name: String,
        arguments: RawJson,
    },
    GetPrompt {
        name: String,
        arguments: RawJson,
    },
    ListResources {
        cursor: Option<String>,
    },
    ListTemplates {
        cursor: Option<String>,
    },
    ReadResource {
        uri: String,
    },
    Subscribe(Reservation),
    Listen(SubscriptionFilter),
    Complete(CompletionRequest),
    /// An extension's method.
    Custom {
        method: &'static str,
        params: RawJson,
    },
    /// One of the above that can't be run, with as much of it as could be read.
    Refused {
        method: &'static str,
        target: Option<String>,
        arguments: Option<RawJson>,
        error: RpcError,
    },
}

/// The protocol's own methods that are operations, and so those that hooks hear of.
pub(crate) const METHODS: [&str; 8] = [
    method::TOOLS_CALL,
    method::PROMPTS_GET,
    method::RESOURCES_LIST,
    method::RESOURCE_TEMPLATES_LIST,
    method::RESOURCES_READ,
    method::RESOURCES_SUBSCRIBE,
    method::SUBSCRIPTIONS_LISTEN,
    method::COMPLETE,
];

pub(crate) enum Output {
    /// Kept whole, because hooks and direct callers look inside.
    Tool(ToolResult),
    Encoded(Reply),
    /// A subscription has begun, and its reply comes when it ends.
    Listening,
}

impl Operation {
    pub(crate) fn method(&self) -> &'static str {
        match self {
            Self::CallTool { .. } => method::TOOLS_CALL,
            Self::GetPrompt { .. } => method::PROMPTS_GET,
            Self::ListResources { .. } => method::RESOURCES_LIST,
            Self::ListTemplates { .. } => method::RESOURCE_TEMPLATES_LIST,
            Self::ReadResource { .. } => method::RESOURCES_READ,
            Self::Subscribe(_) => method::RESOURCES_SUBSCRIBE,
            Self::Listen(_) => method::SUBSCRIPTIONS_LISTEN,
            Self::Complete(_) => method::COMPLETE,
            Self::Custom { method, .. } | Self::Refused { method, .. } => method,
        }
    }

    pub(crate) fn target(&self) -> Option<&str> {
        match self {
            Self::CallTool { name, .. } | Self::GetPrompt { name, .. } => Some(name),
            Self::ReadResource { uri } | Self::Subscribe(Reservation { uri, .. }) => Some(uri),
            Self::Complete(request) => match &request.reference {
                Reference::Prompt { name } => Some(name),
                Reference::Resource { uri } => Some(uri),
            },
            Self::Refused { target, .. } => target.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn arguments(&self) -> Option<&RawJson> {
        match self {
            Self::CallTool { arguments, .. } | Self::GetPrompt { arguments, .. } => Some(arguments),
            Self::Custom { params, .. } => Some(params),
            Self::Refused { arguments, .. } => arguments.as_ref(),
            _ => None,
        }
    }

    pub(crate) fn subscriptions(&self) -> &[String] {
        if let Self::Listen(filter) = self { &filter.resource_subscriptions } else { &[] }
    }

    pub(crate) fn perform(&self, server: &Server, invocation: &Invocation) -> Outcome<Output> {
        let context = &server.context(invocation);
        let revision = invocation.client.revision;
        let envelope = server.envelope(&invocation.id, revision);

        let reply = match self {
            Self::CallTool { name, arguments } => {
                let entry = server.tool(name, context.principal())?;
                let mut result = (entry.handler)(arguments, context)?;
                result.fit(revision);
                return Ok(Output::Tool(result));
            }
            Self::GetPrompt { name, arguments } => {
                let entry = server.prompt(name, context.principal())?;
                let mut result = (entry.handler)(arguments, context)?;
                result.fit(revision);
                let meta = std::mem::take(&mut result.meta);
                envelope.with_meta(&meta).complete(&result)
            }
            Self::ListResources { cursor } => {
                let page = server.resources.list(cursor.as_deref(), context)?;
                envelope.cached(page.cache).list("resources", page.resources, page.next_cursor)
            }
            Self::ListTemplates { cursor } => {
                let templates = server.resources.templates(context);
                envelope.page("resourceTemplates", templates, cursor.as_deref())?
            }
            Self::ReadResource { uri } => {
                let read = server.resources.for_uri(uri)?.read(uri, context)?;
                let result = Keyed::new("contents", read.contents);
                envelope.cached(read.cache).with_meta(&read.meta).complete(&result)
            }
            Self::Subscribe(reservation) => {
                subscribe::subscribe(server, invocation, reservation)?;
                envelope.empty()
            }
            Self::Listen(filter) => {
                subscribe::listen(server, invocation, filter)?;
                return Ok(Output::Listening);
            }
            Self::Complete(request) => {
                let completion = complete(server, request, context)?;
                envelope.complete(&Keyed::new("completion", completion))
            }
            Self::Custom { method, params } => {
                let (result, meta) = split_meta((server.methods[method])(params, context)?)?;
                envelope.with_meta(&meta).complete(&result)
            }
            Self::Refused { error, .. } => return Err(error.clone().into()),
        };
        Ok(Output::Encoded(reply))
    }
}

/// Every completer's suggestions. One that fails is taken not to know the reference, unless all do.
fn complete(
    server: &Server,
    request: &CompletionRequest,
    context: &Context<'_>,
) -> Result<Completion, RpcError> {
    if let Reference::Prompt { name } = &request.reference {
        server.prompt(name, context.principal())?;
    }
    let mut gathered: Option<Completion> = None;
    let mut failure = RpcError::method_not_found(method::COMPLETE);
    for completer in &server.completers {
        match completer(request, context) {
            Ok(more) => gathered.get_or_insert_default().append(more),
            Err(error) => failure = error,
        }
    }
    gathered.ok_or(failure)
}

/// An extension's result, apart from its `_meta`.
fn split_meta(result: Value) -> Result<(Meta, Meta), RpcError> {
    let mut members = match result {
        Value::Object(members) => members,
        Value::Null => Meta::new(),
        _ => return Err(RpcError::internal("The method's result is not an object")),
    };
    match members.remove("_meta") {
        Some(Value::Object(meta)) => Ok((members, meta)),
        _ => Ok((members, Meta::new())),
    }
}
