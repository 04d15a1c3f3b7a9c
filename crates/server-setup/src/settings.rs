//! Flags, environment and config file, combined into one valid whole.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_sandbox::{Folder, Recovery, Sandbox, expand_home, real_path};

use crate::config::Config;
use crate::{Error, Flags, Limits, OAuthTable, Result, StateFolder, ToolTable, User, users};

/// Everything that a server needs to start.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The folders and their rules, with the server's own files protected.
    pub sandbox: Sandbox,
    /// The right to take changes to them back.
    pub recovery: Recovery,
    /// The rules for single tools, by name.
    pub tools: BTreeMap<String, ToolTable>,
    /// The limits that differ from their defaults.
    pub limits: Limits,
    /// The reply budget, if one was given.
    pub max_reply_bytes: Option<usize>,
    /// The audit log, if there is one.
    pub audit_log: Option<PathBuf>,
    /// The state folder, unless none was given and the user has no home.
    pub state: Option<StateFolder>,
    /// Where documents' text is kept, unless that is turned off or the user has no home.
    pub cache: Option<PathBuf>,
    /// The issuer whose access tokens are accepted over HTTP, if there is one.
    pub oauth: Option<OAuthTable>,
    config: Config,
}

impl Settings {
    /// Reads the config file and checks everything. Any mistake is an error, and grants nothing.
    pub fn resolve(flags: Flags) -> Result<Self> {
        let flags = flags.with_environment();
        let config = config_of(&flags)?;
        let table = &config.table;
        let audit_log = path_of(&flags.audit_log, &table.audit_log, &config);
        let state = state_of(&flags, &config);

        let mut builder = Sandbox::builder();
        for folder in folders(&flags, &config)? {
            builder = builder.folder(folder);
        }
        for rule in flags.deny.iter().chain(&table.deny) {
            builder = builder.deny(rule);
        }
        // The usual state folder too: it may be another server's, with its token and saved files.
        for state in state.iter().chain(&StateFolder::usual()) {
            builder = builder.protect(state.path());
        }
        let usual_cache = crate::folders::own_cache();
        let cache = path_of(&flags.cache_dir, &table.cache_dir, &config).or(usual_cache.clone());
        for path in [&cache, &usual_cache, &audit_log].into_iter().flatten() {
            builder = builder.protect(path);
        }
        if flags.config.is_some() {
            builder = builder.protect(&config.path);
        }
        let (sandbox, recovery) =
            builder.build_with_recovery().map_err(|error| locate(&config, &error))?;
        // Folders given by flag may leave out a user's, which matters only if users are served.
        if flags.folders.is_empty() {
            users::of(&config, &sandbox)?;
        }

        let max_reply_bytes = flags.max_reply_bytes.or(table.max_reply_bytes);
        Ok(Self {
            sandbox,
            recovery,
            tools: table.tools.clone(),
            limits: table.limits,
            max_reply_bytes,
            audit_log,
            state,
            cache: cache.filter(|_| !flags.no_cache),
            oauth: table.oauth.clone(),
            config,
        })
    }

    /// The `encoding` of each folder in the config file that has one, and its path if it is served.
    pub fn encodings(&self) -> impl Iterator<Item = (Option<fs_sandbox::ResolvedPath>, &str)> {
        self.config.table.folder.iter().filter_map(|table| {
            let real = real_path(&self.config.folder(table, false).path).ok();
            Some((real.and_then(|real| self.sandbox.path_of(&real)), table.encoding.as_deref()?))
        })
    }

    /// The state folder and the limits alone, for a command that serves no folder.
    pub fn state_and_limits(flags: Flags) -> Result<(Option<StateFolder>, Limits)> {
        let flags = flags.with_environment();
        let config = config_of(&flags)?;
        Ok((state_of(&flags, &config), config.table.limits))
    }

    /// The config file's users, each with as much of the sandbox as they may reach.
    pub fn users(&self) -> Result<Vec<User>> {
        users::of(&self.config, &self.sandbox)
    }

    /// `error`, met by whatever used these settings, with the config line that caused it.
    pub fn locate(&self, error: &fs_sandbox::Error) -> Error {
        locate(&self.config, error)
    }

    /// `message` with the config line that has the value `setting`.
    pub fn error_in(&self, setting: &str, message: &str) -> Error {
        self.config.error_in(setting, message)
    }
}

fn locate(config: &Config, error: &fs_sandbox::Error) -> Error {
    match error.setting() {
        Some(setting) => config.error_in(setting, &error.to_string()),
        None => Error::invalid(error.to_string()),
    }
}

fn config_of(flags: &Flags) -> Result<Config> {
    Ok(flags.config.as_deref().map(Config::read).transpose()?.unwrap_or_default())
}

fn path_of(flag: &Option<PathBuf>, key: &Option<PathBuf>, config: &Config) -> Option<PathBuf> {
    match flag {
        Some(path) => Some(expand_home(path)),
        None => key.as_deref().map(|path| config.resolve(path)),
    }
}

fn state_of(flags: &Flags, config: &Config) -> Option<StateFolder> {
    let given = path_of(&flags.state_dir, &config.table.state_dir, config);
    given.map(StateFolder::at).or_else(StateFolder::usual)
}

fn folders(flags: &Flags, config: &Config) -> Result<Vec<Folder>> {
    let configured = config.table.folder.iter();
    if flags.folders.is_empty() {
        if config.table.folder.is_empty() {
            return Err(Error::invalid(
                "name a folder to serve, for example: local-mcp-server ~/projects/site",
            ));
        }
        return Ok(configured.map(|table| config.folder(table, false)).collect());
    }

    let configured: Vec<_> =
        configured.map(|table| config.folder(table, flags.allow_write)).collect();
    let real = |path: &Path| real_path(path).map_err(Error::io("use", path));
    let mut folders = Vec::new();
    for path in &flags.folders {
        let plain =
            if flags.allow_write { Folder::new(path).writable() } else { Folder::new(path) };
        let ours = real(path)?;
        let count = folders.len();
        for folder in &configured {
            let theirs = real(&folder.path)?;
            let limits_reading = !folder.deny.is_empty() || folder.read != plain.read;
            let limits_writing =
                flags.allow_write && (folder.write != plain.write || folder.append != plain.append);
            let restricts = limits_reading || limits_writing;
            if theirs == ours {
                folders.push(Folder { path: path.clone(), ..folder.clone() });
            } else if restricts && (theirs.starts_with(&ours) || ours.starts_with(&theirs)) {
                // Serving it as it is named would be a way round the file's rules.
                let ours = ours.display();
                let theirs = theirs.display();
                return Err(Error::invalid(format!(
                    "{ours} and the config file's {theirs} overlap but have different rights; name just one"
                )));
            }
        }
        if folders.len() == count {
            folders.push(plain);
        }
    }
    Ok(folders)
}
