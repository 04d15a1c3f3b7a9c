//! The dispatcher as a client of each revision sees it.

mod callers;
mod composing;
mod eras;
mod input;
mod order;
mod subscriptions;
mod typed;

use std::sync::Arc;

use mcp_dispatch::protocol::{Incoming, Tool};
use mcp_dispatch::sync::Mutex;
use mcp_dispatch::{Dispatcher, Outbox, Session};
use serde_json::{Value, json};

#[derive(Default)]
struct Inbox(Mutex<Vec<Value>>);

impl Outbox for Inbox {
    fn send(&self, message: Vec<u8>) {
        self.0.lock().push(serde_json::from_slice(&message).unwrap());
    }
}

/// A client on a connection of its own.
struct Peer {
    dispatcher: Dispatcher,
    session: Session,
    inbox: Arc<Inbox>,
}

impl Peer {
    fn new(dispatcher: &Dispatcher) -> Self {
        let peer = Self {
            dispatcher: dispatcher.clone(),
            session: Session::new("test"),
            inbox: Arc::default(),
        };
        dispatcher.attach(&peer.session, peer.inbox.clone());
        peer
    }

    fn after_handshake(dispatcher: &Dispatcher, revision: &str) -> Self {
        let peer = Self::new(dispatcher);
        let capabilities = json!({ "elicitation": {}, "roots": {} });
        let reply = peer.request(
            "initialize",
            json!({ "protocolVersion": revision, "capabilities": capabilities }),
        );
        assert_eq!(reply["result"]["protocolVersion"], revision);
        peer
    }

    fn received(&self) -> Vec<Value> {
        std::mem::take(&mut self.inbox.0.lock())
    }

    fn send(&self, message: Value) -> Vec<Value> {
        let incoming = Incoming::parse(message.to_string().as_bytes());
        self.dispatcher.accept(&self.session, incoming, None, self.inbox.clone()).run();
        self.received()
    }

    fn request(&self, method: &str, params: Value) -> Value {
        let mut messages = self.send(request(method, params));
        assert_eq!(messages.len(), 1, "{messages:?}");
        messages.remove(0)
    }

    fn cancel(&self) -> Vec<Value> {
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 0 } }))
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params })
}

fn stateless(mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({ "elicitation": {}, "roots": {} });
    params
}

fn tool(name: &str) -> Tool {
    Tool::new(name, "For a test", json!({ "type": "object" }))
}
