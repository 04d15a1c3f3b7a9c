//! Clients' JSON configs, edited without disturbing comments, order or layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

use super::Launch;

/// What clients themselves accept, and no more: a file that they would reject is left alone.
const COMMENTS_AND_TRAILING_COMMAS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn with_entry(
    text: &str,
    key: &str,
    is_typed: bool,
    name: &str,
    launch: &Launch,
) -> Result<String, String> {
    let root = parse(text)?;
    let entry = root
        .object_value_or_create()
        .and_then(|top| top.object_value_or_create(key)?.object_value_or_create(name));
    let entry = entry.ok_or_else(|| format!("{key}.{name} is not an object"))?;
    let string = |text: &str| (Value::from(text), CstInputValue::String(text.to_owned()));
    let args = (
        Value::from(launch.args.clone()),
        CstInputValue::Array(launch.args.iter().map(|argument| string(argument).1).collect()),
    );
    let members = [("type", string("stdio")), ("command", string(&launch.command)), ("args", args)];
    for (member, (value, input)) in members.into_iter().skip(usize::from(!is_typed)) {
        match entry.get(member) {
            Some(old) if old.value().and_then(|old| old.to_serde_value()) == Some(value) => {}
            Some(old) => old.set_value(input),
            None => drop(entry.append(member, input)),
        }
    }
    Ok(root.to_string())
}

pub(super) fn servers(text: &str, key: &str) -> Result<Value, String> {
    Ok(parse(text)?.to_serde_value().and_then(|top| top.get(key).cloned()).unwrap_or_default())
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &COMMENTS_AND_TRAILING_COMMAS).map_err(|error| error.to_string())
}
