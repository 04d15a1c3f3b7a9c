//! A custom tool over HTTP+SSE, on `tiny_http` and with no async runtime:
//! `MCP_TOKEN=secret cargo run --example sse -- [PORT]`.

use mcp_dispatch::Dispatcher;
use mcp_dispatch::protocol::{Tool, ToolResult};
use serde_json::json;
use transport_sse::{Auth, Config, Endpoint, Listener};

#[derive(serde::Deserialize)]
struct Countdown {
    from: u8,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::args().nth(1).map_or(Ok(8765), |port| port.parse())?;
    let token = std::env::var("MCP_TOKEN").map_err(|_| "set MCP_TOKEN")?;

    let schema = json!({ "type": "object", "properties": { "from": { "type": "integer" } }, "required": ["from"] });
    let dispatcher = Dispatcher::builder("countdown", "1.0.0")
        .tool(
            Tool::new("countdown", "Count down, reporting progress", schema),
            |Countdown { from }, context| {
                for done in (0..from).take_while(|_| !context.is_cancelled()) {
                    context.progress(done.into(), Some(from.into()), None);
                    std::thread::sleep(std::time::Duration::from_millis(100));
                }
                Ok(ToolResult::text("Lift-off"))
            },
        )
        .build();
    let listener = Listener::tiny_http(
        ("127.0.0.1", port),
        Endpoint::new(dispatcher, Config::new(Auth::Bearer(token)))?,
    )?;
    eprintln!("listening on http://{}/sse", listener.address());
    listener.wait()
}
