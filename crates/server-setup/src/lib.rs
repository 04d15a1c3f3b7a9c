//! What an operator of local-mcp-server sets up: config file, state folder and audit log.
//!
//! ```
//! use server_setup::{Flags, Settings};
//!
//! # let folder = tempfile::tempdir()?;
//! let config = folder.path().join("server.toml");
//! std::fs::write(&config, "[[folder]]\npath = '.'\nwrite = ['*.md']")?;
//!
//! let settings = Settings::resolve(Flags { config: Some(config), ..Flags::default() })?;
//! assert!(settings.sandbox.may_write());
//! assert!(settings.sandbox.open("server.toml").is_err(), "the config is never served");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![expect(
    clippy::disallowed_methods,
    reason = "these are the operator's and the server's own files"
)]

mod audit;
mod config;
mod error;
mod process;
mod settings;
mod state;

pub use audit::{AuditLog, Vocabulary};
pub use config::{Limits, ToolTable};
pub use error::{Error, ErrorKind, Result};
pub use process::{confine_process, fit_process_limits};
pub use settings::{Flags, Settings};
pub use state::StateFolder;
