//! JSON-RPC and Model Context Protocol types for all five revisions, with no I/O.
//!
//! ```
//! use mcp_protocol::{Content, ForRevision, Incoming, Message, Revision, ToolResult, encode};
//!
//! let line = br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"chime"}}"#;
//! let Incoming::One(Ok(Message::Request(request))) = Incoming::parse(line) else { panic!() };
//!
//! // Write a result once, then fit it to the client: 2024-11-05 has no audio.
//! let mut result = ToolResult::new(vec![Content::audio(b"RIFF", "audio/wav")]);
//! result.fit(Revision::V2024_11_05);
//! assert!(result.content[0].as_text().is_some());
//!
//! let reply = encode::result(&request.id, &result);
//! assert!(reply.starts_with(br#"{"jsonrpc":"2.0","id":7,"result":{"content":"#));
//! ```
//!
//! Types have the shape of the newest revision. [`ForRevision`] removes what an older one lacks.
//! Unknown keys are ignored on the way in.

mod completion;
mod content;
pub mod encode;
mod error;
#[cfg(feature = "long-texts")]
mod escape;
mod input;
mod json;
mod lifecycle;
mod message;
mod meta;
pub mod method;
mod notification;
mod prompt;
mod resource;
mod revision;
#[cfg(feature = "schemars")]
mod schema;
mod tool;

pub use completion::{
    Completion, CompletionArgument, CompletionContext, CompletionRequest, Reference,
};
pub use content::{Annotations, Content, ContentBody, Icon, Role};
pub use error::{ErrorCode, RpcError};
pub use input::{ElicitAction, Elicitation, InputRequest, Root, Roots, Sampling};
pub use json::RawJson;
pub use lifecycle::{
    ClientCapabilities, DiscoverResult, Implementation, InitializeParams, InitializeResult,
    ListCapability, ResourceCapability, ServerCapabilities,
};
pub use message::{
    Incoming, Malformed, Message, MessageLimits, Notification, Request, RequestId, Response,
};
pub use meta::{CacheHint, CacheScope, CommonMembers, Meta, RequestMeta, ResultMeta};
pub use notification::{LogLevel, ServerNotification, SubscriptionFilter};
pub use prompt::{Prompt, PromptArgument, PromptMessage, PromptResult};
pub use resource::{Resource, ResourceBody, ResourceContents, ResourceTemplate};
pub use revision::{ForRevision, Revision};
#[cfg(feature = "schemars")]
pub use schema::ToolOutput;
pub use tool::{Tool, ToolAnnotations, ToolResult};
