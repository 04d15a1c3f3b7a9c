//! File tools for MCP servers: list, find, search, read and change files within a sandbox.
//!
//! ```
//! use fs_tools::{FileTools, Folder, Sandbox};
//! use mcp_dispatch::{Dispatcher, Session};
//! use serde_json::json;
//!
//! let sandbox = Sandbox::builder().folder(Folder::new(env!("CARGO_MANIFEST_DIR"))).build()?;
//! let dispatcher = FileTools::new(sandbox).add_to(Dispatcher::builder("files", "1.0"))?.build();
//!
//! let arguments = json!({ "query": "name =", "path": "Cargo.toml" });
//! let result = dispatcher.call_tool(&Session::new("demo"), "search_in_files", arguments)?;
//! assert_eq!(result.first_text(), Some("Cargo.toml\n2:name = \"fs-tools\"\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A reply is one text within a budget: an optional `[note]` line, then the body.
//! The [`toolkit`] that these tools are made with serves for tools of your own too.
//!
//! The features `documents`, `images` and `gzip` add those formats, and `formats` adds all three. The
//! tools' descriptions name only what is built in. Outlines of code need `grammars`.

mod aliases;
mod arguments;
mod audit;
mod call;
mod callers;
mod changes;
mod cursor;
mod error;
mod fingerprint;
mod format;
mod items;
mod limits;
mod prompts;
mod provider;
mod reply;
mod resources;
mod rules;
mod schema;
mod spec;
mod toolbox;
pub mod toolkit;
mod tools;
mod usage;

pub use audit::{arguments_without_contents, is_writing_tool};
pub use error::ErrorCode;
pub use fs_content::{Encodings, Outliner};
pub use fs_edit::Editor;
pub use fs_sandbox::{Folder, Sandbox, TreeOptions};
pub use fs_search::{IndexOptions, Ranker};
pub use fs_text::Converter;
pub use limits::Limits;
pub use rules::ToolRule;
pub use toolbox::FileTools;
pub use usage::{list_of_tools, usage_of_tool};
pub use {fs_content, fs_edit, fs_outline, fs_sandbox, fs_search, fs_text, mcp_dispatch};
