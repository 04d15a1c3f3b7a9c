//! The flags that say what is served: how they are read, and how they are written into a client's entry.

use std::path::{Component, Path, PathBuf};

use clap::{Args, Parser};

use crate::{Error, Result};

// What the command line says. Each part beats the environment, which beats the config file.
// The doc comments are the text of `--help`.
#[expect(missing_docs, reason = "clap would make it the description of every command")]
#[derive(Args, Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// A folder to serve; repeatable [env: MCP_ROOT]
    #[arg(long = "root", id = "root", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// A TOML file of folders and rules [env: MCP_CONFIG]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Let the model change files in the folders named here; every change can be undone
    // It takes `=true` or `=false` too, since a bundle's settings can fill in a value but not omit a flag.
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
    #[arg(action = clap::ArgAction::Set, value_name = "BOOL", hide_default_value = true, hide_possible_values = true)]
    pub allow_write: bool,
    /// Record every call in this file, one line of JSON each
    #[arg(long, value_name = "FILE")]
    pub audit_log: Option<PathBuf>,
    /// Hide and refuse these paths too; repeatable
    #[arg(long, value_name = "GLOB")]
    pub deny: Vec<String>,
    /// The most text in a reply [default: 32000]
    #[arg(long, value_name = "N")]
    pub max_reply_bytes: Option<usize>,
    /// Where undo history and the HTTP token are kept [env: MCP_STATE_DIR]
    #[arg(long, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// Where documents' text is kept between runs [env: MCP_CACHE_DIR]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Keep no document's text on disk
    #[arg(long)]
    pub no_cache: bool,
    /// Never index a large tree to speed up later searches
    #[arg(long)]
    pub no_index: bool,
    /// On Linux, let the index trust a file watcher instead of checking every file
    #[arg(long, conflicts_with = "no_index")]
    pub watch: bool,
    /// Log every request to stderr
    #[arg(long)]
    pub debug: bool,
}

/// The arguments in a client's entry.
#[derive(Parser)]
#[command(no_binary_name = true, ignore_errors = true)]
struct Entry {
    folders: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

impl Flags {
    /// These flags, serving `folders` as well as those of `--root`.
    #[must_use]
    pub fn after_folders(self, folders: &[PathBuf]) -> Self {
        Self { folders: [folders, &self.folders].concat(), ..self }
    }

    /// These flags, with what they leave open filled in from the environment.
    #[must_use]
    pub fn with_environment(mut self) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        if self.folders.is_empty()
            && let Some(list) = variable("MCP_ROOT")
        {
            self.folders.extend(std::env::split_paths(&list).filter(|path| path != Path::new("")));
        }
        self.config = self.config.or(variable("MCP_CONFIG").map(PathBuf::from));
        self.state_dir = self.state_dir.or(variable("MCP_STATE_DIR").map(PathBuf::from));
        self.cache_dir = self.cache_dir.or(variable("MCP_CACHE_DIR").map(PathBuf::from));
        self
    }

    /// The flags in `arguments`, as far as they can be read.
    pub(crate) fn of_arguments(arguments: &[String]) -> Self {
        match Entry::try_parse_from(arguments) {
            Ok(entry) => entry.flags.after_folders(&entry.folders),
            Err(_) => Self::default(),
        }
    }

    /// The arguments that say the same from any working folder.
    pub(crate) fn into_arguments(self) -> Result<Vec<String>> {
        // Naming every field makes it an error to add a flag and forget it here.
        let Self {
            folders,
            config,
            allow_write,
            audit_log,
            deny,
            max_reply_bytes,
            state_dir,
            cache_dir,
            no_cache,
            no_index,
            watch,
            debug,
        } = self;
        let mut arguments = Vec::new();
        for folder in folders {
            arguments.push(absolute_text(&folder)?);
        }
        let paths = [
            ("--config", config),
            ("--audit-log", audit_log),
            ("--state-dir", state_dir),
            ("--cache-dir", cache_dir),
        ];
        for (flag, path) in paths {
            if let Some(path) = path {
                arguments.extend([flag.to_owned(), absolute_text(&path)?]);
            }
        }
        for rule in deny {
            // With `=`, a rule that starts with a dash isn't taken for a flag.
            if rule.starts_with('-') {
                arguments.push(format!("--deny={rule}"));
            } else {
                arguments.extend(["--deny".to_owned(), rule]);
            }
        }
        if let Some(bytes) = max_reply_bytes {
            arguments.extend(["--max-reply-bytes".to_owned(), bytes.to_string()]);
        }
        let switches = [
            ("--allow-write", allow_write),
            ("--no-cache", no_cache),
            ("--no-index", no_index),
            ("--watch", watch),
            ("--debug", debug),
        ];
        for (flag, is_on) in switches {
            if is_on {
                arguments.push(flag.to_owned());
            }
        }
        Ok(arguments)
    }
}

pub(crate) fn absolute_text(path: &Path) -> Result<String> {
    let mut absolute =
        std::path::absolute(fs_sandbox::expand_home(path)).map_err(Error::io("use", path))?;
    if absolute.components().any(|part| part == Component::ParentDir) {
        absolute = absolute.canonicalize().unwrap_or(absolute);
    }
    let text = absolute.into_os_string().into_string();
    text.map_err(|path| {
        Error::invalid(format!("{path:?} is not Unicode, so no config can hold it"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_written_into_an_entry_read_back_the_same() {
        let top = std::env::temp_dir();
        for no_index in [false, true] {
            let flags = Flags {
                folders: vec![top.join("a"), top.join("b c")],
                config: Some(top.join("c.toml")),
                allow_write: true,
                audit_log: Some(top.join("log")),
                deny: vec!["-x".into(), "*.db".into()],
                max_reply_bytes: Some(9000),
                state_dir: Some(top.join("state")),
                cache_dir: Some(top.join("cache")),
                no_cache: true,
                no_index,
                watch: !no_index,
                debug: true,
            };
            assert_eq!(Flags::of_arguments(&flags.clone().into_arguments().unwrap()), flags);
        }
    }
}
