use std::time::Duration;

use mcp_dispatch::protocol::{Elicitation, InputRequest, Roots, Sampling, ToolResult};
use mcp_dispatch::{Builder, InputNeeded, Limits};
use serde::de::IgnoredAny;

use super::*;

fn server() -> Builder {
    Dispatcher::builder("test", "0")
        .state_secret(b"shared by replicas")
        .tool(tool("interview"), |_: IgnoredAny, context| {
            let name: Elicitation = context.ask("name", InputRequest::form("Name?", json!({})))?;
            let roots: Roots = context.ask("roots", InputRequest::roots())?;
            Ok(ToolResult::text(format!("{} in {}", name.content["name"], roots.roots[0].uri)))
        })
        .tool(tool("sample"), |_: IgnoredAny, context| {
            Ok(ToolResult::text(context.ask::<Sampling>("s", InputRequest::sample("?", 1))?.model))
        })
        .tool(tool("endless"), |_: IgnoredAny, _| {
            Err(InputNeeded::default().with_state("again").into())
        })
}

fn answer(question: &Value) -> Value {
    match question["method"].as_str().unwrap() {
        "elicitation/create" => json!({ "action": "accept", "content": { "name": "a" } }),
        _ => json!({ "roots": [{ "uri": "file:///b" }] }),
    }
}

#[test]
fn a_handshake_client_is_asked_by_requests() {
    let peer = Peer::after_handshake(&server().build(), "2025-06-18");
    let mut message = peer.request("tools/call", json!({ "name": "interview" }));
    for _ in 0..2 {
        message = peer
            .send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": answer(&message) }))
            .remove(0);
    }
    assert_eq!(message["result"]["content"][0]["text"], "\"a\" in file:///b");
}

#[test]
fn a_stateless_client_retries_on_any_replica() {
    let mut params = json!({ "name": "interview" });
    let call = |params: &Value| {
        Peer::new(&server().build()).request("tools/call", stateless(params.clone()))["result"]
            .clone()
    };
    for key in ["name", "roots"] {
        let result = call(&params);
        assert_eq!(result["resultType"], "input_required");
        params["inputResponses"] = json!({ key: answer(&result["inputRequests"][key]) });
        params["requestState"] = result["requestState"].clone();
    }
    assert_eq!(call(&params)["content"][0]["text"], "\"a\" in file:///b");
}

#[test]
fn state_is_refused_if_altered_foreign_or_expired() {
    let peer = Peer::new(&server().build());
    let state_of = |peer: &Peer| {
        let reply = peer.request("tools/call", stateless(json!({ "name": "endless" })));
        reply["result"]["requestState"].as_str().unwrap().to_owned()
    };
    let refused = |name, arguments, state: &str| {
        let params = json!({ "name": name, "arguments": arguments, "requestState": state });
        peer.request("tools/call", stateless(params))["error"]["code"] == -32602
    };
    let state = state_of(&peer);
    assert!(!refused("endless", json!({}), &state));
    assert!(refused("interview", json!({}), &state));
    assert!(refused("endless", json!({ "other": 1 }), &state));
    for index in 0..state.len() {
        let other = if &state[index..=index] == "A" { "B" } else { "A" };
        assert!(refused(
            "endless",
            json!({}),
            &format!("{}{other}{}", &state[..index], &state[index + 1..])
        ));
    }
    assert!(refused(
        "endless",
        json!({}),
        &state_of(&Peer::new(&server().state_secret(b"other").build()))
    ));
    let hasty = server().limits(Limits { input_timeout: Duration::ZERO, ..Limits::default() });
    assert!(refused("endless", json!({}), &state_of(&Peer::new(&hasty.build()))));
}

#[test]
fn a_client_is_never_asked_what_it_cannot_answer() {
    let dispatcher = server().build();
    let reply =
        Peer::new(&dispatcher).request("tools/call", stateless(json!({ "name": "sample" })));
    assert_eq!(reply["error"]["code"], -32021);
    assert_eq!(reply["error"]["data"]["requiredCapabilities"], json!({ "sampling": {} }));
    let reply = Peer::after_handshake(&dispatcher, "2025-03-26")
        .request("tools/call", json!({ "name": "interview" }));
    assert_eq!(reply["error"]["code"], -32600);
}

#[test]
fn every_wait_ends() {
    let hasty = server().limits(Limits { input_timeout: Duration::ZERO, ..Limits::default() });
    let peer = Peer::after_handshake(&hasty.build(), "2025-11-25");
    let ask = || peer.request("tools/call", json!({ "name": "interview" }));
    let ends_in_error = |messages: Vec<Value>| messages.last().unwrap()["error"]["code"] == -32603;
    assert!(ends_in_error(vec![peer.request("tools/call", json!({ "name": "endless" }))]));

    let refusal =
        json!({ "jsonrpc": "2.0", "id": ask()["id"], "error": { "code": -1, "message": "no" } });
    assert!(ends_in_error(peer.send(refusal)));

    let question = ask();
    assert_eq!(peer.cancel()[0]["params"]["requestId"], question["id"]);

    for end in [Session::expire_waiting, Session::close] {
        ask();
        end(&peer.session);
        assert!(ends_in_error(peer.received()));
    }
    assert_eq!(Arc::strong_count(&peer.inbox), 1, "no call is left holding the outbox");
}
