//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use server_setup::Flags;

/// An MCP server that lets an AI client work on chosen folders, and nowhere else.
#[derive(Parser)]
#[command(
    name = "local-mcp-server",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) serve: Serve,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Run one tool and print its reply; exits with 1 if the tool fails
    Call(Call),
    /// List the tools, or one tool's arguments
    Tools { tool: Option<String> },
    /// Check the folders, the config, a real handshake and clients' entries
    Doctor(Doctor),
    /// List the undo history and its size, or free it
    History(History),
    /// Add the server to a client's config
    Install(Install),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Doctor {
    /// The folders to serve; with none, only clients' entries are checked
    #[arg(value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct History {
    /// Free the room of this change, which can then no longer be undone
    #[arg(long, value_name = "CHANGE", conflicts_with = "forget_all")]
    pub(crate) forget: Option<String>,
    /// Free the room of every change
    #[arg(long)]
    pub(crate) forget_all: bool,
    /// The server's config file, if that sets the state folder or its limits [env: MCP_CONFIG]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// The server's state folder [env: MCP_STATE_DIR]
    #[arg(long, value_name = "DIR")]
    pub(crate) state_dir: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Install {
    #[arg(value_parser = server_setup::Client::ALL.map(|client| client.name))]
    pub(crate) client: String,
    /// The folders to serve
    #[arg(value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
    /// Only show the entry
    #[arg(long)]
    pub(crate) print: bool,
    /// The entry's name, for having more than one
    #[arg(long, default_value = "local-mcp-server")]
    pub(crate) name: String,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// The folders to serve
    #[arg(value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) flags: Flags,
    #[command(flatten)]
    pub(crate) http: Http,
}

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct Http {
    /// Serve over HTTP instead of stdio; clients need the token in MCP_TOKEN or the state folder, or a user's
    #[arg(long = "http", id = "http")]
    pub(crate) enabled: bool,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1", requires = "http")]
    pub(crate) host: String,
    /// The port to listen on; 0 picks one
    #[arg(long, default_value_t = 8765, requires = "http")]
    pub(crate) port: u16,
    /// Ask for no token; on loopback only
    #[arg(long, requires = "http")]
    pub(crate) no_auth: bool,
    /// A Host to accept beyond loopback names; repeatable
    #[arg(long, value_name = "HOST", requires = "http")]
    pub(crate) allowed_host: Vec<String>,
    /// A web origin to accept and send CORS headers to; repeatable
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    pub(crate) allowed_origin: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Call {
    /// The tool, such as list_directory or search_in_files
    pub(crate) tool: String,
    /// Its arguments; repeat a name to make a list
    #[arg(value_name = "NAME=VALUE")]
    pub(crate) arguments: Vec<String>,
    #[command(flatten)]
    pub(crate) flags: Flags,
}
