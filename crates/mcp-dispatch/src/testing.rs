//! A client for tests, which talks to a dispatcher in memory and never waits for ever.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, PoisonError};
use std::time::{Duration, Instant};

use mcp_protocol::{Incoming, Revision, RpcError, method};
use serde_json::{Value, json};

use crate::caller::Principal;
use crate::dispatcher::Dispatcher;
use crate::outbox::Outbox;
use crate::session::Session;
use crate::sync::Mutex;

/// A client after its handshake, which can do everything that a server may ask of it.
///
/// Messages go through JSON, and each call runs on a thread of its own, as over a transport.
#[derive(Debug)]
pub struct TestClient {
    dispatcher: Dispatcher,
    session: Session,
    inbox: Arc<Inbox>,
    timeout: Duration,
    next_id: AtomicU64,
    handshake: Value,
}

/// A request whose reply has not been taken.
#[derive(Debug)]
#[must_use]
pub struct Pending<'a> {
    client: &'a TestClient,
    id: u64,
}

/// A tool's result, as JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolReply(pub Value);

/// Why a request has no result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TestError {
    /// The server answered with this error.
    Rpc(RpcError),
    /// Nothing came for this long.
    TimedOut(Duration),
}

#[derive(Debug, Default)]
struct Inbox {
    messages: Mutex<Vec<Value>>,
    arrived: Condvar,
}

impl TestClient {
    /// A client that acts for no user, and waits 10 seconds for anything.
    pub fn connect(dispatcher: &Dispatcher) -> Result<Self, TestError> {
        Self::start(dispatcher, Session::new("test"), None)
    }

    /// A client that acts for `principal`.
    pub fn connect_as(dispatcher: &Dispatcher, principal: Principal) -> Result<Self, TestError> {
        Self::start(dispatcher, Session::new("test").acting_for(Some(Arc::new(principal))), None)
    }

    /// A client that declares these `capabilities`, such as an extension's, in place of all the usual ones.
    pub fn connect_with(dispatcher: &Dispatcher, capabilities: Value) -> Result<Self, TestError> {
        Self::start(dispatcher, Session::new("test"), Some(capabilities))
    }

    /// This client, waiting for `timeout` instead.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The result of its `initialize`, with the server's capabilities and instructions.
    pub fn handshake(&self) -> &Value {
        &self.handshake
    }

    /// Every tool that it is offered, as `tools/list` describes them.
    pub fn list_tools(&self) -> Result<Vec<Value>, TestError> {
        let mut tools = Vec::new();
        let mut params = json!({});
        loop {
            let page = self.request(method::TOOLS_LIST, params)?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            let Some(cursor) = page.get("nextCursor") else { return Ok(tools) };
            params = json!({ "cursor": cursor });
        }
    }

    /// Calls a tool. A failure that the model would see is a reply that [is an error](ToolReply::is_error).
    pub fn call_tool(&self, name: &str, arguments: Value) -> Result<ToolReply, TestError> {
        self.start_tool(name, arguments).wait().map(ToolReply)
    }

    /// Calls a tool without waiting. The call asks for progress.
    pub fn start_tool(&self, name: &str, arguments: Value) -> Pending<'_> {
        let meta = json!({ "progressToken": name });
        self.start_request(
            method::TOOLS_CALL,
            json!({ "name": name, "arguments": arguments, "_meta": meta }),
        )
    }

    /// The result of any request.
    pub fn request(&self, method: &str, params: Value) -> Result<Value, TestError> {
        self.start_request(method, params).wait()
    }

    /// Sends any request without waiting.
    pub fn start_request(&self, method: &str, params: Value) -> Pending<'_> {
        let id = self.next_id.fetch_add(1, Relaxed);
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        Pending { client: self, id }
    }

    /// The parameters of the next notification with this `method`, such as `notifications/progress`.
    pub fn notification(&self, method: &str) -> Result<Value, TestError> {
        let is_wanted =
            |message: &Value| message["method"] == method && message.get("id").is_none();
        Ok(self.take(is_wanted)?["params"].take())
    }

    /// Answers the server's next request, such as an elicitation, with `result`. Gives that request.
    pub fn answer(&self, result: Value) -> Result<Value, TestError> {
        let request =
            self.take(|message| message.get("method").is_some() && message.get("id").is_some())?;
        self.send(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
        Ok(request)
    }

    fn start(
        dispatcher: &Dispatcher,
        session: Session,
        capabilities: Option<Value>,
    ) -> Result<Self, TestError> {
        let mut client = Self {
            dispatcher: dispatcher.clone(),
            session,
            inbox: Arc::default(),
            timeout: Duration::from_secs(10),
            next_id: AtomicU64::new(1),
            handshake: Value::Null,
        };
        dispatcher.attach(&client.session, client.inbox.clone());
        let usual = json!({ "elicitation": { "form": {}, "url": {} }, "sampling": { "tools": {} }, "roots": {} });
        let params = json!({
            "protocolVersion": Revision::NEWEST_HANDSHAKE,
            "capabilities": capabilities.unwrap_or(usual),
            "clientInfo": { "name": "test", "version": env!("CARGO_PKG_VERSION") },
        });
        client.handshake = client.request(method::INITIALIZE, params)?;
        Ok(client)
    }

    fn send(&self, message: &Value) {
        let incoming = Incoming::parse(message.to_string().as_bytes());
        let job = self.dispatcher.accept(&self.session, incoming, None, self.inbox.clone());
        if job.is_immediate() {
            job.run();
        } else {
            std::thread::spawn(move || job.run());
        }
    }

    fn take(&self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value, TestError> {
        let deadline = Instant::now() + self.timeout;
        let mut messages = self.inbox.messages.lock();
        loop {
            if let Some(index) = messages.iter().position(&is_wanted) {
                return Ok(messages.remove(index));
            }
            if Instant::now() >= deadline {
                return Err(TestError::TimedOut(self.timeout));
            }
            let left = deadline.saturating_duration_since(Instant::now());
            let waited = self.inbox.arrived.wait_timeout(messages, left);
            (messages, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
    }
}

/// Cancels the calls that are still running.
impl Drop for TestClient {
    fn drop(&mut self) {
        self.session.abort();
    }
}

impl Pending<'_> {
    /// The request's result.
    pub fn wait(self) -> Result<Value, TestError> {
        let is_reply =
            |message: &Value| message["id"] == self.id && message.get("method").is_none();
        let mut reply = self.client.take(is_reply)?;
        match serde_json::from_value(reply["error"].take()) {
            Ok(error) => Err(TestError::Rpc(error)),
            Err(_) => Ok(reply["result"].take()),
        }
    }

    /// Cancels the request, which then gets no reply.
    pub fn cancel(self) {
        let params = json!({ "requestId": self.id });
        self.client
            .send(&json!({ "jsonrpc": "2.0", "method": method::CANCELLED, "params": params }));
    }
}

impl ToolReply {
    /// Its first text block, or nothing.
    pub fn text(&self) -> &str {
        let mut blocks = self.0["content"].as_array().into_iter().flatten();
        blocks.find_map(|block| block["text"].as_str()).unwrap_or_default()
    }

    /// Its structured content, or null.
    pub fn structured(&self) -> &Value {
        &self.0["structuredContent"]
    }

    /// Whether the tool failed.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }
}

impl Outbox for Inbox {
    fn send(&self, message: Vec<u8>) {
        let message = serde_json::from_slice(&message).expect("the dispatcher sends JSON");
        self.messages.lock().push(message);
        self.arrived.notify_all();
    }
}

impl fmt::Display for TestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rpc(error) => write!(f, "the server refused: {error}"),
            Self::TimedOut(time) => write!(f, "the server sent nothing for {time:?}"),
        }
    }
}

impl std::error::Error for TestError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Rpc(error) => Some(error),
            Self::TimedOut(_) => None,
        }
    }
}
