//! Routes MCP messages to tools, resources and prompts, for every revision, with no I/O or runtime.
//!
//! ```
//! use mcp_dispatch::protocol::{Tool, ToolResult};
//! use mcp_dispatch::{Dispatcher, Session};
//! use serde_json::json;
//!
//! #[derive(serde::Deserialize)]
//! struct Shout {
//!     text: String,
//! }
//!
//! let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } } });
//! let dispatcher = Dispatcher::builder("demo", "1.0")
//!     .tool(Tool::new("shout", "Upper-cases text", schema), |arguments: Shout, _| {
//!         Ok(ToolResult::text(arguments.text.to_uppercase()))
//!     })
//!     .build();
//!
//! let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call",
//!                "params":{"name":"shout","arguments":{"text":"hi"}}}"#;
//! let replies = dispatcher.handle(&Session::new("demo"), call.as_bytes());
//! assert_eq!(replies, [r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"HI"}]}}"#]);
//! ```
//!
//! With the `schemars` feature, `Builder::typed_tool` and `Builder::async_tool` take the schema and
//! the description from the arguments' type. [`testing::TestClient`] talks to a server in memory.
//!
//! # Writing a transport
//!
//! Keep one [`Session`] per client. Pass each message to [`Dispatcher::accept`] in the order it
//! arrived; that never runs a handler. Run the [`Job`] it returns on any thread. What the job has
//! to say goes to the [`Outbox`].

// Each group knows only those above it.

// Plain parts.
mod caller;
mod cancellation;
mod job;
mod lane;
mod limits;
mod listener;
mod mirror;
mod outbox;
mod outcome;
mod params;
mod signing;
pub mod sync;

// One client.
mod era;
mod session;
mod subscriptions;
mod waiting;

// What handlers see.
mod catalog;
mod context;
mod executor;
mod hook;
mod invocation;
mod resources;
mod server;

// The stages of a request, last first.
mod call;
mod operation;
mod rounds;
mod route;
mod subscribe;

// The ways in.
mod builder;
mod dispatcher;
pub mod testing;
#[cfg(feature = "schemars")]
mod typed;

pub use builder::{BuildError, Builder};
pub use caller::{Client, Principal};
pub use catalog::Catalog;
pub use context::Context;
pub use dispatcher::Dispatcher;
pub use hook::{CallEnd, CallInfo, CallStatus, Hook};
pub use job::Job;
pub use limits::Limits;
pub use listener::{Notifier, Watch};
pub use mcp_protocol as protocol;
pub use mirror::{DeclaredRevision, Headers};
pub use outbox::{Outbox, Reply};
pub use outcome::{InputNeeded, Outcome, Stop};
pub use resources::{ResourcePage, ResourceProvider, ResourceRead};
pub use server::Offer;
pub use session::Session;
