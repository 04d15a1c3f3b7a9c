//! Codex's TOML config, edited without disturbing comments, order or layout.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::Launch;

const KEY: &str = "mcp_servers";

pub(super) fn with_entry(text: &str, name: &str, launch: &Launch) -> Result<String, String> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = document.entry(KEY).or_insert(Item::Table(headless));
    let empty = if servers.is_inline_table() {
        value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let entry = servers
        .as_table_like_mut()
        .and_then(|servers| servers.entry(name).or_insert(empty).as_table_like_mut());
    let entry = entry.ok_or_else(|| format!("{KEY}.{name} is not a table"))?;
    for (key, mut new) in [
        ("command", toml_edit::Value::from(&launch.command)),
        ("args", Array::from_iter(&launch.args).into()),
    ] {
        match entry.get_mut(key).and_then(Item::as_value_mut) {
            // A value's decoration is the comment beside it.
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => drop(entry.insert(key, value(new))),
        }
    }
    let edited = document.to_string();
    Ok(if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

pub(super) fn servers(text: &str) -> Result<serde_json::Value, String> {
    let top: serde_json::Value = ::toml::from_str(text).map_err(|error| error.to_string())?;
    Ok(top[KEY].clone())
}
