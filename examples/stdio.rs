//! A stdio server with one custom tool: `cargo run --example stdio`.

use mcp_dispatch::Dispatcher;
use mcp_dispatch::protocol::{Tool, ToolResult};
use serde_json::json;

#[derive(serde::Deserialize)]
struct CountWords {
    text: String,
}

fn main() -> std::io::Result<()> {
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    let dispatcher = Dispatcher::builder("word-counter", "1.0.0")
        .tool(
            Tool::new("count_words", "Count the words in a text", schema),
            |arguments: CountWords, _| {
                Ok(ToolResult::text(arguments.text.split_whitespace().count().to_string()))
            },
        )
        .build();
    transport_stdio::serve(&dispatcher)
}
