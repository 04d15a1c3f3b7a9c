//! Adding the server to a client's config.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Client, Error, Flags, Launch, Result};

/// What [`install`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Installed {
    /// The client's config file.
    pub path: PathBuf,
    /// Whether it needed changing.
    pub changed: bool,
    /// Where its earlier contents are, if it had any and changed.
    pub backup: Option<PathBuf>,
    /// The arguments of the entry that had this name before.
    pub replaced: Option<Vec<String>>,
}

impl Launch {
    /// Starts this program as `flags` say. Paths are made absolute, since a client starts servers
    /// in a folder of its own choosing and without the shell's environment.
    pub fn of_this_program(flags: &Flags, switches: &[&str]) -> Result<Self> {
        let flags = flags.clone().with_environment();
        let text = |path: &Path| {
            let absolute = std::path::absolute(fs_sandbox::expand_home(path))
                .map_err(Error::io("use", path))?;
            let tidy = if absolute.components().any(|part| part == std::path::Component::ParentDir)
            {
                absolute.canonicalize().unwrap_or(absolute)
            } else {
                absolute
            };
            tidy.into_os_string().into_string().map_err(|path| {
                Error::invalid(format!("{path:?} is not Unicode, so no config can hold it"))
            })
        };
        let mut args =
            flags.folders.iter().map(|folder| text(folder)).collect::<Result<Vec<_>>>()?;
        for (flag, path) in [
            ("--config", &flags.config),
            ("--audit-log", &flags.audit_log),
            ("--state-dir", &flags.state_dir),
        ] {
            args.extend(
                path.as_deref()
                    .map(text)
                    .transpose()?
                    .into_iter()
                    .flat_map(|path| [flag.to_owned(), path]),
            );
        }
        // With `=`, a rule that starts with a dash isn't taken for a flag.
        args.extend(flags.deny.iter().flat_map(|rule| {
            if rule.starts_with('-') {
                vec![format!("--deny={rule}")]
            } else {
                vec!["--deny".into(), rule.clone()]
            }
        }));
        args.extend(
            flags
                .max_reply_bytes
                .into_iter()
                .flat_map(|bytes| ["--max-reply-bytes".into(), bytes.to_string()]),
        );
        args.extend(
            flags
                .allow_write
                .then_some("--allow-write")
                .iter()
                .chain(switches)
                .map(|switch| switch.to_string()),
        );
        let program =
            std::env::current_exe().map_err(Error::io("find", "this program".as_ref()))?;
        Ok(Self { command: text(&program)?, args, ..Self::default() })
    }
}

/// A config for `client` that holds only the server `name`.
pub fn entry(client: &Client, name: &str, launch: &Launch) -> Result<String> {
    client.with_entry("", name, launch).map_err(Error::invalid)
}

/// Adds or updates the server `name` in the client's config, keeping everything else in it.
pub fn install(client: &Client, name: &str, launch: &Launch) -> Result<Installed> {
    // A config that is a link, as dotfile managers make them, stays one.
    let named = client.config_path()?;
    let path = fs_sandbox::real_path(&named).map_err(Error::io("find", &named))?;
    let old = match std::fs::read(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        read => Some(read.map_err(Error::io("read", &path))?),
    };
    let left_alone = |why| {
        Error::invalid(format!(
            "{} was left alone, because it can't be parsed: {why}\nMend it, or add the entry that --print shows",
            path.display()
        ))
    };
    let text = std::str::from_utf8(old.as_deref().unwrap_or_default())
        .map_err(|_| left_alone("it is not UTF-8".into()))?;
    let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |text| ("\u{feff}", text));
    let earlier = client
        .entries(text)
        .map_err(left_alone)?
        .into_iter()
        .find(|(known, _)| known == name)
        .map(|(_, entry)| entry);
    if earlier
        .as_ref()
        .is_some_and(|entry| ["url", "httpUrl"].iter().any(|key| entry.get(key).is_some()))
    {
        return Err(Error::invalid(format!(
            "{} was left alone, because its entry {name:?} is for an HTTP server; give this one another --name",
            path.display()
        )));
    }
    let replaced = earlier.and_then(|entry| serde_json::from_value(entry["args"].clone()).ok());
    let new = [mark, &client.with_entry(text, name, launch).map_err(left_alone)?].concat();
    if old.as_deref() == Some(new.as_bytes()) {
        return Ok(Installed { path: named, changed: false, backup: None, replaced: None });
    }

    let backup = old.map(|old| {
        let mut backup = named.clone();
        backup.as_mut_os_string().push(".bak");
        replace(&backup, &old, &path).map_err(Error::io("write", &backup)).map(|()| backup)
    });
    let backup = backup.transpose()?;
    replace(&path, new.as_bytes(), &path).map_err(Error::io("write", &path))?;
    Ok(Installed { path: named, changed: true, backup, replaced })
}

/// Writes `path` all at once, with the permissions of `like`, or privately: these files hold tokens.
fn replace(path: &Path, bytes: &[u8], like: &Path) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(metadata) = like.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|lost| lost.error)
}
