//! From options to a running server.

use std::path::PathBuf;
use std::process::ExitCode;

use fs_sandbox::{Folder, Sandbox};
use fs_tools::{FileTools, Limits};
use mcp_dispatch::Dispatcher;

use crate::Result;
use crate::cli::{Options, Serve};

pub(crate) fn serve(serve: &Serve) -> Result<ExitCode> {
    let dispatcher = dispatcher(&serve.folders, &serve.options)?;
    if serve.http.enabled {
        crate::http::serve(dispatcher, &serve.http, state(&serve.options).as_ref())?;
    } else {
        transport_stdio::serve(&dispatcher)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn state(options: &Options) -> Option<server_setup::StateFolder> {
    let given =
        options.state_dir.clone().or_else(|| std::env::var_os("MCP_STATE_DIR").map(PathBuf::from));
    given.map(server_setup::StateFolder::at).or_else(server_setup::StateFolder::usual)
}

pub(crate) fn dispatcher(folders: &[PathBuf], options: &Options) -> Result<Dispatcher> {
    if options.debug {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_writer(std::io::stderr)
            .init();
    }
    let mut folders = [folders, &options.roots].concat();
    if folders.is_empty() {
        folders.extend(
            std::env::var_os("MCP_ROOT")
                .iter()
                .flat_map(std::env::split_paths)
                .filter(|path| *path != PathBuf::new()),
        );
    }
    if folders.is_empty() {
        return Err("name a folder to serve, for example: local-mcp-server ~/projects/site".into());
    }
    let builder = folders
        .into_iter()
        .map(Folder::new)
        .fold(Sandbox::builder(), |builder, folder| builder.folder(folder));
    let builder =
        state(options).iter().fold(builder, |builder, state| builder.protect(state.path()));
    let sandbox = options.deny.iter().fold(builder, |builder, rule| builder.deny(rule)).build()?;
    for problem in sandbox.folders().into_iter().filter_map(|folder| folder.problem) {
        eprintln!("warning: {problem}");
    }
    let mut limits = Limits::default();
    if let Some(bytes) = options.max_reply_bytes {
        (limits.reply_bytes, limits.max_reply_bytes) = (bytes, bytes);
    }
    let builder = Dispatcher::builder(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    Ok(FileTools::new(sandbox).limits(limits).add_to(builder)?.build())
}
