//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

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
pub(crate) enum Command {
    /// Run one tool and print its reply; exits with 1 if the tool fails
    Call(Call),
}

#[derive(Args)]
pub(crate) struct Serve {
    /// The folders to serve
    #[arg(value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) options: Options,
}

#[derive(Args)]
pub(crate) struct Call {
    /// The tool, such as list_directory or search_in_files
    pub(crate) tool: String,
    /// Its arguments; repeat a name to make a list
    #[arg(value_name = "NAME=VALUE")]
    pub(crate) arguments: Vec<String>,
    #[command(flatten)]
    pub(crate) options: Options,
}

#[derive(Args)]
pub(crate) struct Options {
    /// A folder to serve; repeatable [env: MCP_ROOT]
    #[arg(long = "root", value_name = "DIR")]
    pub(crate) roots: Vec<PathBuf>,
    /// Hide and refuse these paths too; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(crate) deny: Vec<String>,
    /// The most text in a reply [default: 32000]
    #[arg(long, value_name = "N")]
    pub(crate) max_reply_bytes: Option<usize>,
    /// Log every request to stderr
    #[arg(long)]
    pub(crate) debug: bool,
}
