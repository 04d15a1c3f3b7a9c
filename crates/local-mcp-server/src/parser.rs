//! This program as its own parser of documents and images.

use std::io;
use std::process::ExitCode;

use fs_text::Isolation;

pub(crate) const ARGUMENT: &str = "--internal-parser";

pub(crate) fn isolation() -> io::Result<Isolation> {
    // On Linux this name still leads to the running program after an upgrade has replaced its file.
    let program = std::env::current_exe()
        .map(|path| if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { path })?;
    Ok(Isolation::ChildProcess { program, arguments: vec![ARGUMENT.into()] })
}

#[expect(clippy::disallowed_methods, reason = "a parser's stdout is a pipe to the server")]
pub(crate) fn serve() -> ExitCode {
    fs_text::serve_parser(io::stdin().lock(), io::stdout().lock(), server_setup::confine_process)
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
