//! From a request's method to its answer, or to the call that will give one.

use std::sync::Arc;

use mcp_protocol::{
    DiscoverResult, ForRevision, InitializeParams, InitializeResult, Notification, Request,
    RequestId, RequestMeta, Revision, RpcError, method,
};

use crate::call::Call;
use crate::caller::Client;
use crate::hook::without_panic;
use crate::invocation::Invocation;
use crate::job::Step;
use crate::mirror::{self, Headers};
use crate::operation::{self, Operation};
use crate::outbox::{Outbox, Reply};
use crate::params::{Params, member, parse};
use crate::server::Server;
use crate::session::Session;
use crate::subscribe::{self, Reservation};
use crate::{era, rounds};

/// A session keeps what its handshake says for as long as it lasts.
const MAX_HANDSHAKE_BYTES: usize = 128 << 10;

pub(crate) struct Router<'a> {
    pub(crate) server: &'a Arc<Server>,
    pub(crate) session: &'a Session,
    pub(crate) headers: Option<&'a dyn Headers>,
    pub(crate) outbox: Arc<dyn Outbox>,
}

impl Router<'_> {
    pub(crate) fn notification(&self, notification: &Notification) -> Option<Step> {
        if notification.method == method::CANCELLED {
            self.session.cancel(&Params::of(&notification.params).ok()?.request_id().ok()?);
        }
        None
    }

    pub(crate) fn request(&self, request: Request) -> Step {
        #[cfg(feature = "tracing")]
        tracing::debug!(method = ?request.method, id = ?request.id, "request");
        let mut revision = era::assumed_revision(self.session, self.headers);
        // Lists and instructions ask an embedder's code what the caller may see.
        match without_panic(|| self.try_request(&request, &mut revision)) {
            Ok(step) => step,
            Err(error) => self.refusal(request, error, revision),
        }
    }

    /// `revision` is narrowed as more becomes known, so that an error is worded for the right one.
    fn try_request(&self, request: &Request, revision: &mut Revision) -> Result<Step, RpcError> {
        let mut params = Params::of(&request.params)?;
        let mut meta: RequestMeta = member(params.meta.as_ref(), "_meta")?.unwrap_or_default();
        let client = if era::is_stateless(&request.method, &meta, self.headers) {
            *revision = Revision::V2026_07_28;
            let client = era::stateless_client(&mut meta, self.headers)?;
            self.check_headers(&request.method, &params)?;
            client
        } else {
            self.session.client()
        };
        *revision = client.revision;

        let Some(operation) = self.operation(request, &mut params, *revision)? else {
            let reply = self.answer(request, &mut params, *revision)?;
            return Ok(Step::Reply(self.outbox.clone(), reply));
        };
        let mut invocation =
            Invocation::new(request.id.clone(), self.session, client, self.outbox.clone());
        invocation.meta = params.meta;
        invocation.progress_token = meta.progress_token.filter(
            |token| !matches!(token, RequestId::String(text) if text.len() > RequestId::MAX_BYTES),
        );
        if revision.is_stateless() {
            invocation.stateless_log_level = meta.log_level;
            let state = member(params.request_state.as_ref(), "requestState")?;
            let answers = member(params.input_responses.as_ref(), "inputResponses")?;
            invocation.rounds =
                rounds::resume(self.server, &invocation, &operation, state, answers)?;
        }

        let is_in_order = match &operation {
            Operation::CallTool { name, .. } => self.server.in_order.contains(name),
            _ => false,
        };
        let work = Call { server: self.server.clone(), invocation, operation }.into_work();
        Ok(if is_in_order { Step::Turn(self.session.lane().join(work)) } else { Step::Call(work) })
    }

    /// A refused call still goes past the hooks, which may be keeping a record of all calls.
    fn refusal(&self, request: Request, error: RpcError, revision: Revision) -> Step {
        let outbox = self.outbox.clone();
        let mut methods = operation::METHODS.iter().chain(self.server.methods.keys());
        let Some(method) = methods.find(|method| **method == request.method) else {
            return Step::Reply(outbox, Reply::failure(Some(&request.id), error, revision));
        };
        let params = Params::of(&request.params).unwrap_or_default();
        let meta: Option<RequestMeta> = member(params.meta.as_ref(), "_meta").unwrap_or_default();
        let claimed = meta.and_then(|meta| meta.client_info);
        let info = claimed.or_else(|| self.session.client().info.clone());
        let client = Arc::new(Client { revision, capabilities: Default::default(), info });
        let target = params.name.or(params.uri);
        let call = Call {
            server: self.server.clone(),
            invocation: Invocation::new(request.id, self.session, client, outbox),
            operation: Operation::Refused { method, target, arguments: params.arguments, error },
        };
        Step::Refusal(call.into_work())
    }

    fn check_headers(&self, method: &str, params: &Params) -> Result<(), RpcError> {
        let Some(headers) = self.headers else { return Ok(()) };
        mirror::expect(headers, "mcp-method", method)?;
        let target = match method {
            method::TOOLS_CALL | method::PROMPTS_GET => &params.name,
            method::RESOURCES_READ => &params.uri,
            _ => &None,
        };
        let Some(target) = target else { return Ok(()) };
        mirror::expect_encoded(headers, "mcp-name", target)?;
        if method == method::TOOLS_CALL
            && let Ok(entry) = self.server.tool(target, self.session.principal())
            && !entry.mirrored.is_empty()
        {
            let arguments = params.arguments.clone().unwrap_or_default();
            mirror::expect_arguments(headers, &entry.mirrored, &arguments)?;
        }
        Ok(())
    }

    /// What the request has a handler do, if it is one that takes a handler.
    fn operation(
        &self,
        request: &Request,
        params: &mut Params,
        revision: Revision,
    ) -> Result<Option<Operation>, RpcError> {
        let server = self.server;
        let has_resources = !server.resources.is_empty();
        let operation = match request.method.as_str() {
            method::TOOLS_CALL => Operation::CallTool {
                name: params.take_name()?,
                arguments: params.take_arguments()?,
            },
            method::PROMPTS_GET => Operation::GetPrompt {
                name: params.take_name()?,
                arguments: params.take_arguments()?,
            },
            method::RESOURCES_LIST if has_resources => {
                Operation::ListResources { cursor: params.cursor()? }
            }
            method::RESOURCE_TEMPLATES_LIST if has_resources => {
                Operation::ListTemplates { cursor: params.cursor()? }
            }
            method::RESOURCES_READ if has_resources => {
                Operation::ReadResource { uri: params.take_uri()? }
            }
            method::COMPLETE if !server.completers.is_empty() => {
                Operation::Complete(parse(&request.params)?)
            }
            method::SUBSCRIPTIONS_LISTEN if revision.is_stateless() => {
                Operation::Listen(params.notifications()?)
            }
            method::RESOURCES_SUBSCRIBE if self.can_subscribe(revision) => {
                let uri = params.take_uri()?;
                Operation::Subscribe(Reservation::new(self.session, uri, &server.limits)?)
            }
            other => match server.methods.get_key_value(other) {
                Some((method, _)) => Operation::Custom { method, params: request.params.clone() },
                None => return Ok(None),
            },
        };
        Ok(Some(operation))
    }

    /// The reply to a request that takes no handler.
    fn answer(
        &self,
        request: &Request,
        params: &mut Params,
        revision: Revision,
    ) -> Result<Reply, RpcError> {
        let Self { server, session, .. } = self;
        let principal = session.principal();
        let envelope = server.envelope(&request.id, revision);
        let has_handshake = !revision.is_stateless();
        match request.method.as_str() {
            method::TOOLS_LIST => {
                envelope.page("tools", server.tools(principal), params.cursor()?.as_deref())
            }
            method::PROMPTS_LIST if server.capabilities().prompts.is_some() => {
                envelope.page("prompts", server.prompts(principal), params.cursor()?.as_deref())
            }
            method::DISCOVER => Ok(envelope.cached(server.list_cache).complete(&DiscoverResult {
                supported_versions: Revision::ALL.to_vec(),
                capabilities: server.capabilities(),
                instructions: server.instructions(principal),
            })),
            method::INITIALIZE if has_handshake => self.initialize(request),
            method::PING if has_handshake => Ok(envelope.empty()),
            method::SET_LOG_LEVEL if has_handshake => {
                session.state().log_level = params.level()?;
                Ok(envelope.empty())
            }
            method::RESOURCES_UNSUBSCRIBE if self.can_subscribe(revision) => {
                subscribe::unsubscribe(session, &params.take_uri()?);
                Ok(envelope.empty())
            }
            unknown => Err(RpcError::method_not_found(unknown)),
        }
    }

    fn can_subscribe(&self, revision: Revision) -> bool {
        !revision.is_stateless() && self.server.resources.can_subscribe()
    }

    fn initialize(&self, request: &Request) -> Result<Reply, RpcError> {
        if request.params.as_str().len() > MAX_HANDSHAKE_BYTES {
            let why = format!("A handshake may be {MAX_HANDSHAKE_BYTES} bytes at most");
            return Err(RpcError::invalid_params(why));
        }
        let params: InitializeParams = parse(&request.params)?;
        let revision = Revision::negotiate(params.protocol_version.as_deref());
        let mut capabilities = params.capabilities.unwrap_or_default();
        capabilities.fit(revision);
        self.session.settle(Client { revision, capabilities, info: params.client_info });
        let mut result = InitializeResult {
            protocol_version: revision,
            capabilities: self.server.capabilities(),
            server_info: self.server.info.clone(),
            instructions: self.server.instructions(self.session.principal()),
        };
        result.fit(revision);
        Ok(self.server.envelope(&request.id, revision).complete(&result))
    }
}
