//! Errors with a kind.

use std::path::Path;

/// The result of setting something up.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, or a file of settings, can't be used as it stands.
    Invalid,
    /// A file couldn't be read or written.
    Io,
}

/// A failure, with a message for the operator that names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into() }
    }

    /// For `map_err`: the failure to `action` the file at `path`.
    pub(crate) fn io(action: &str, path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self {
            kind: ErrorKind::Io,
            message: format!("can't {action} {}: {cause}", path.display()),
        }
    }
}
