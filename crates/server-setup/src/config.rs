//! The config file.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::ops::Range;
use std::path::{Path, PathBuf};

use fs_sandbox::{Folder, expand_home};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, Result};

/// A config file that has been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    pub(crate) path: PathBuf,
    text: String,
    pub(crate) table: Table,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Table {
    pub(crate) folder: Vec<FolderTable>,
    pub(crate) deny: Vec<String>,
    pub(crate) audit_log: Option<PathBuf>,
    pub(crate) state_dir: Option<PathBuf>,
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) max_reply_bytes: Option<usize>,
    pub(crate) tools: BTreeMap<String, ToolTable>,
    pub(crate) limits: Limits,
    pub(crate) user: Vec<UserTable>,
    pub(crate) oauth: Option<OAuthTable>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FolderTable {
    path: PathBuf,
    pub(crate) encoding: Option<String>,
    name: Option<String>,
    read: Option<Vec<String>>,
    write: Option<Vec<String>>,
    append: Option<Vec<String>>,
    #[serde(default)]
    deny: Vec<String>,
    #[serde(default)]
    reveal: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UserTable {
    pub(crate) name: Spanned<String>,
    pub(crate) token_env: Option<Spanned<String>>,
    pub(crate) subject: Option<Spanned<String>>,
    pub(crate) folders: Option<Spanned<Vec<String>>>,
    #[serde(default)]
    pub(crate) read_only: bool,
    pub(crate) calls_per_minute: Option<NonZeroU32>,
}

/// The `[oauth]` table.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OAuthTable {
    /// The authorization server whose access tokens are accepted.
    pub issuer: String,
    /// The URL at which clients reach this server, which the tokens must be for.
    pub audience: String,
    /// The scopes that clients ask for, and that a token must have.
    #[serde(default)]
    pub scopes: Vec<String>,
}

/// A `[tools.NAME]` table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolTable {
    /// Whether the tool is offered. Default: yes.
    pub enabled: Option<bool>,
    /// Globs that narrow what it reaches.
    pub paths: Option<Vec<String>>,
}

/// The `[limits]` table. What it leaves out keeps the default of the crate that enforces it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "each is a key of the config file, described in its manual page")]
pub struct Limits {
    pub message_bytes: Option<NonZeroUsize>,
    pub message_nesting: Option<NonZeroUsize>,
    pub message_values: Option<NonZeroUsize>,
    pub requests_in_flight_bytes: Option<NonZeroUsize>,
    pub queued_reply_bytes: Option<NonZeroUsize>,
    pub running_calls: Option<NonZeroUsize>,
    pub search_seconds: Option<NonZeroU32>,
    pub index_bytes: Option<NonZeroUsize>,
    pub ranking_bytes: Option<NonZeroUsize>,
    pub line_bytes: Option<NonZeroUsize>,
    pub resource_bytes: Option<NonZeroUsize>,
    pub document_bytes: Option<NonZeroUsize>,
    pub unpacked_bytes: Option<NonZeroUsize>,
    pub document_seconds: Option<NonZeroU32>,
    pub document_memory_bytes: Option<NonZeroUsize>,
    pub documents_at_once: Option<NonZeroUsize>,
    pub document_cache_bytes: Option<NonZeroUsize>,
    pub stored_text_bytes: Option<NonZeroUsize>,
    pub image_bytes: Option<NonZeroUsize>,
    pub edit_bytes: Option<NonZeroUsize>,
    pub undo_days: Option<NonZeroU32>,
    pub undo_bytes: Option<NonZeroUsize>,
    pub header_bytes: Option<NonZeroUsize>,
    pub connections: Option<NonZeroUsize>,
    pub stall_seconds: Option<NonZeroU32>,
}

impl Config {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let path = std::path::absolute(expand_home(path)).map_err(Error::io("read", path))?;
        let mut config = Self { text: read_text(&path)?, path, table: Table::default() };
        // In `"C:\temp"`, TOML finds a tab and no error, so this is looked for first.
        if let Some((index, line)) =
            config.text.lines().enumerate().find(|(_, line)| has_single_backslash(line))
        {
            let fixed = line.trim().replace("\\\\", "/").replace('\\', "/");
            return Err(config.error(
                Some(index + 1),
                &format!("a backslash starts an escape inside double quotes; write: {fixed}"),
            ));
        }
        config.table = toml::from_str(&config.text).map_err(|error| {
            let line = error.span().map(|span| config.line_at(span));
            let source = line.and_then(|line| config.text.lines().nth(line - 1));
            config.error(line, source.and_then(plain_cause).unwrap_or(error.message().trim()))
        })?;
        if config.table.folder.iter().any(|folder| folder.path.as_os_str().is_empty()) {
            let why = "a folder's path is \"\"; for the config file's own folder, write \".\"";
            return Err(config.error_in("", why));
        }
        Ok(config)
    }

    /// A path in the file, which starts at the file's own folder if it is relative.
    pub(crate) fn resolve(&self, path: &Path) -> PathBuf {
        self.path.parent().unwrap_or(&self.path).join(expand_home(path))
    }

    /// The folder of `table`. If the table says nothing of changes, `allow_write` decides.
    pub(crate) fn folder(&self, table: &FolderTable, allow_write: bool) -> Folder {
        let FolderTable { path, name, read, write, append, deny, reveal, .. } = table.clone();
        let folder = Folder::new(self.resolve(&path));
        let read = read.unwrap_or(folder.read);
        let write = write
            .or_else(|| (allow_write && append.is_none()).then(|| read.clone()))
            .unwrap_or_default();
        Folder {
            path: folder.path,
            name,
            read,
            write,
            append: append.unwrap_or_default(),
            deny,
            reveal,
        }
    }

    /// `message` with the first line that has `setting` as a value or a key, if the file has one.
    pub(crate) fn error_in(&self, setting: &str, message: &str) -> Error {
        let mut spans = Vec::new();
        if let Ok(table) = DeTable::parse(&self.text) {
            find_in_table(table.get_ref(), setting, &mut spans);
        }
        match spans.into_iter().min_by_key(|span| span.start) {
            Some(span) => self.error_at(span, message),
            None => Error::invalid(message),
        }
    }

    /// `message` with the line where `span` starts.
    pub(crate) fn error_at(&self, span: Range<usize>, message: &str) -> Error {
        self.error(Some(self.line_at(span)), message)
    }

    fn line_at(&self, span: Range<usize>) -> usize {
        self.text.as_bytes()[..span.start].iter().filter(|byte| **byte == b'\n').count() + 1
    }

    fn error(&self, line: Option<usize>, message: &str) -> Error {
        Error::invalid(format!(
            "{}{}: {message}",
            self.path.display(),
            line.map(|line| format!(", line {line}")).unwrap_or_default()
        ))
    }
}

fn find_in_table(table: &DeTable<'_>, setting: &str, spans: &mut Vec<Range<usize>>) {
    for (key, value) in table {
        // Only the name of a `[tools.NAME]` table is the operator's own choice.
        if key.get_ref() == setting && value.get_ref().is_table() {
            spans.push(key.span());
        }
        find_in_value(value, setting, spans);
    }
}

fn find_in_value(value: &Spanned<DeValue<'_>>, setting: &str, spans: &mut Vec<Range<usize>>) {
    match value.get_ref() {
        DeValue::String(text) if text == setting => spans.push(value.span()),
        DeValue::Array(items) => items.iter().for_each(|item| find_in_value(item, setting, spans)),
        DeValue::Table(table) => find_in_table(table, setting, spans),
        _ => {}
    }
}

/// A file of settings as an editor saves it: UTF-8, or whatever its byte-order mark says.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text
        .lines()
        .position(|line| is_damaged && line.contains('\u{fffd}') || line.contains('\0'))
    {
        Some(index) => Err(Error::invalid(format!(
            "{}, line {}: this is not UTF-8; save the file as UTF-8",
            path.display(),
            index + 1
        ))),
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// What a word processor or a web page has done to a line that TOML can't read, if that shows.
fn plain_cause(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '‘', '’']) {
        Some("this line has curly quotes; use straight ones (\")")
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}', '\u{feff}']) {
        Some("this line has a no-break space or an invisible character; type it again")
    } else {
        None
    }
}

/// Whether a double-quoted string on `line` has a backslash that isn't doubled or a Unicode escape.
/// No value in this file has any use for the other escapes.
fn has_single_backslash(line: &str) -> bool {
    let mut rest = line.as_bytes();
    let mut quote = None;
    while let [first, after @ ..] = rest {
        rest = after;
        match (quote, first, after) {
            (None, b'#', _) => break,
            (None, b'"' | b'\'', _) => quote = Some(*first),
            (Some(open), _, _) if open == *first => quote = None,
            (Some(b'"'), b'\\', [b'\\', after @ ..]) => rest = after,
            (Some(b'"'), b'\\', [b'u', digits @ ..])
                if digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count() >= 4 => {}
            (Some(b'"'), b'\\', _) => return true,
            _ => {}
        }
    }
    false
}
