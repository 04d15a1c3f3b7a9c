//! What an operator of local-mcp-server sets up.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! let state = server_setup::StateFolder::at(folder.path().join("state"));
//! assert_eq!(state.token()?, state.token()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![expect(
    clippy::disallowed_methods,
    reason = "these are the operator's and the server's own files"
)]

mod error;
mod process;
mod state;

pub use error::{Error, ErrorKind, Result};
pub use process::fit_process_limits;
pub use state::StateFolder;
