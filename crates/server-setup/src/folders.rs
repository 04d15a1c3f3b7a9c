//! The platform's folders for this user.
//!
//! The `etcetera` crate differs at the edges: it ignores `XDG_STATE_HOME` for a user with no home,
//! as in many containers, and it accepts a relative `APPDATA`.

use std::path::PathBuf;

/// Where applications keep their settings.
pub(crate) fn settings() -> Option<PathBuf> {
    if cfg!(windows) {
        from_variable("APPDATA").or_else(|| in_home("AppData/Roaming"))
    } else if cfg!(target_os = "macos") {
        in_home("Library/Application Support")
    } else {
        from_variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"))
    }
}

/// Where applications keep what belongs to this computer alone.
pub(crate) fn state() -> Option<PathBuf> {
    if cfg!(windows) {
        from_variable("LOCALAPPDATA").or_else(|| in_home("AppData/Local"))
    } else if cfg!(target_os = "macos") {
        in_home("Library/Application Support")
    } else {
        from_variable("XDG_STATE_HOME").or_else(|| in_home(".local/state"))
    }
}

/// The usual place for what the server can do without.
pub(crate) fn own_cache() -> Option<PathBuf> {
    if cfg!(windows) {
        Some(state()?.join("local-mcp-server/cache"))
    } else if cfg!(target_os = "macos") {
        in_home("Library/Caches/local-mcp-server")
    } else {
        Some(
            from_variable("XDG_CACHE_HOME").or_else(|| in_home(".cache"))?.join("local-mcp-server"),
        )
    }
}

/// A relative path is ignored, as the XDG specification asks.
fn from_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}
