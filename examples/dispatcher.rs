//! The dispatcher alone, with no transport: `cargo run --example dispatcher`.
#![expect(clippy::print_stdout, reason = "this is no server")]

use mcp_dispatch::protocol::{Tool, ToolResult};
use mcp_dispatch::{Dispatcher, Session};
use serde_json::json;

#[derive(serde::Deserialize)]
struct Sum {
    terms: Vec<f64>,
}

fn main() {
    let schema = json!({ "type": "object", "properties": { "terms": { "type": "array", "items": { "type": "number" } } } });
    let dispatcher = Dispatcher::builder("adder", "1.0.0")
        .tool(Tool::new("sum", "Add numbers", schema), |Sum { terms }, _| {
            Ok(ToolResult::structured(json!({ "sum": terms.iter().sum::<f64>() })))
        })
        .build();

    // The same handler serves every revision, and each client gets only what its own knows.
    for revision in ["2024-11-05", "2025-11-25"] {
        let session = Session::new("example");
        let call = json!({ "name": "sum", "arguments": { "terms": [2, 3] } });
        for (id, method, params) in
            [(1, "initialize", json!({ "protocolVersion": revision })), (2, "tools/call", call)]
        {
            let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
            dispatcher
                .handle(&session, request.to_string().as_bytes())
                .iter()
                .for_each(|reply| println!("{reply}"));
        }
    }
}
