//! This program as its own parser of documents, images and code.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use fs_text::Isolation;
use server_setup::confine_process;

/// The arguments that make it one.
pub(crate) const FOR_DOCUMENTS: &str = "--internal-parser";
pub(crate) const FOR_OUTLINES: &str = "--internal-outliner";

pub(crate) fn isolation(argument: &str) -> io::Result<Isolation> {
    Ok(Isolation::ChildProcess { program: program()?, arguments: vec![argument.into()] })
}

/// Tells this build of the parsers from any other, even one of the same version.
#[expect(clippy::disallowed_methods, reason = "the program is no user's file")]
pub(crate) fn build() -> Option<String> {
    let file = program().ok()?.metadata().ok()?;
    Some(format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), file.len(), file.modified().ok()?))
}

fn program() -> io::Result<PathBuf> {
    // On Linux this name still leads to the running program after an upgrade has replaced its file.
    let path = std::env::current_exe()?;
    Ok(if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { path })
}

/// Serves as a parser, if this process was started as one.
#[expect(clippy::disallowed_methods, reason = "a parser's stdout is a pipe to the server")]
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let outcome = match std::env::args_os().nth(1)?.to_str()? {
        FOR_DOCUMENTS => {
            fs_text::serve_parser(io::stdin().lock(), io::stdout().lock(), confine_process)
        }
        FOR_OUTLINES => {
            fs_content::serve_outliner(io::stdin().lock(), io::stdout().lock(), confine_process)
        }
        _ => return None,
    };
    Some(outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
