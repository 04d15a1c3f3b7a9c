//! Other servers' and clients' names for our arguments, which models send from habit.

use serde_json::{Map, Value};

use crate::error::{Result, ToolError};
use crate::schema::{Parameter, Type};

/// What another name stands for.
#[derive(Clone, Copy)]
enum Meaning {
    /// The same value.
    Same,
    /// The opposite truth.
    Opposite,
    /// So many lines from the end.
    Tail,
    /// The last line to read.
    LastLine,
    /// The first and the last, where -1 is the end.
    Range,
    /// Lines on one side of a hit.
    OneSide,
    /// A regex, unless `regex` says otherwise. Beside `query`, it is a glob.
    Pattern,
    /// One of another tool's words for our choices.
    Mode,
    /// This value, if it is true.
    Sets(&'static str),
    /// A member of each edit, or of the only one if there is no list.
    InEdit(&'static str),
    /// Nothing, as long as it has this value, or any if that is empty.
    Idle(&'static str),
}

use Meaning::{Idle, InEdit, LastLine, Mode, OneSide, Opposite, Pattern, Range, Same, Sets, Tail};

/// Each list of names, the argument of ours that they are about, and how. A row counts only for a
/// tool that has that argument and none of that name. Case, `_` and `-` don't matter in a name.
#[rustfmt::skip]
const ALIASES: &[(&[&str], &str, Meaning)] = &[
    (&["file_path", "directory_path", "dir_path", "absolute_path", "root_path"], "path", Same),
    (&["file_paths"], "paths", Same),
    (&["path", "source_path", "from"], "source", Same),
    (&["destination_path", "to"], "destination", Same),
    (&["file_text"], "content", Same),
    (&["max_depth"], "depth", Same),
    (&["sort_by"], "sort", Same),
    (&["include_hidden"], "show_hidden", Same),
    (&["no_ignore"], "include_ignored", Same),
    (&["respect_git_ignore"], "include_ignored", Opposite),
    (&["exclude_patterns", "ignore"], "exclude", Same),
    (&["include", "include_pattern", "file_pattern"], "glob", Same),
    (&["limit", "head_limit", "total_max_matches"], "max_results", Same),

    (&["head", "length"], "limit", Same),
    (&["tail"], "offset", Tail),
    (&["start_line"], "offset", Same),
    (&["end_line"], "limit", LastLine),
    (&["view_range"], "limit", Range),
    (&["with_line_numbers"], "line_numbers", Same),

    (&["pattern"], "query", Pattern),
    (&["query"], "pattern", Same),
    (&["is_regex"], "regex", Same),
    (&["literal_search", "fixed_strings"], "regex", Opposite),
    (&["-i", "ignore_case"], "case_sensitive", Opposite),
    (&["-w"], "whole_word", Same),
    (&["-C", "context_lines"], "context", Same),
    (&["-A", "-B", "after", "before"], "context", OneSide),
    (&["output_mode"], "output", Mode),
    (&["names_only"], "output", Sets("\"files\"")),
    (&["-n"], "context", Idle("")),

    (&["old_string", "old_str"], "old_text", Same),
    (&["new_string", "new_str"], "new_text", Same),
    (&["allow_multiple"], "replace_all", Same),
    (&["old_text", "old_string", "old_str"], "edits", InEdit("old_text")),
    (&["new_text", "new_string", "new_str"], "edits", InEdit("new_text")),
    (&["replace_all", "allow_multiple"], "edits", InEdit("replace_all")),
    (&["through"], "edits", InEdit("through")),
    (&["expected_replacements"], "edits", Idle("1")),
    (&["instruction"], "edits", Idle("")),
];

/// One member of a call's arguments: its name, and its value as JSON.
pub(crate) type Member = (String, String);

/// The parameter that `key` names, itself or as a plain alias.
pub(crate) fn find<'p>(parameters: &'p [Parameter], key: &str) -> Option<&'p Parameter> {
    let plain = || alias(parameters, key).filter(|(_, meaning)| matches!(meaning, Same));
    own(parameters, key).or_else(|| own(parameters, plain()?.0))
}

/// Whether `key` is the name of none of `parameters`, but may stand for one.
pub(crate) fn is_alias(parameters: &[Parameter], key: &str) -> bool {
    alias(parameters, key).is_some()
}

/// The path and the line in `path:line` or `path:line:column`.
pub(crate) fn without_line(text: &str) -> Option<(&str, u32)> {
    let (path, last) = text.rsplit_once(':')?;
    let last = last.parse().ok()?;
    let before_column =
        path.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
    Some(before_column.unwrap_or((path, last)))
}

/// `members` in our own names. What can't be put so keeps its name, and is then found unknown.
pub(crate) fn translate(members: &[(&str, &str)], parameters: &[Parameter]) -> Result<Vec<Member>> {
    let given = |name: &str| {
        let means_it = |key: &str| {
            let target =
                alias(parameters, key).filter(|(_, meaning)| matches!(meaning, Same | Opposite));
            target.map_or(is_same_name(key, name), |(target, _)| target == name)
        };
        members.iter().find(|(key, json)| means_it(key) && *json != "null").map(|(_, json)| *json)
    };
    let mut ours = Vec::new();
    let mut edit = Vec::new();
    let mut context = None;
    let backwards = || ToolError::invalid("a range of lines is its first and its last, from 1");
    for &(key, json) in members {
        let mut put =
            |name: &str, json: &dyn ToString| ours.push((name.to_owned(), json.to_string()));
        let Some((target, meaning)) = alias(parameters, key) else {
            put(key, &json);
            continue;
        };
        let word = json.trim_matches('"').to_ascii_lowercase();
        let number = word.parse::<i64>().ok();
        match (meaning, number, word.parse::<bool>().ok()) {
            _ if json == "null" => {}
            (Same, ..) => put(target, &json),
            (Opposite, _, Some(truth)) => put(target, &!truth),
            (Tail, Some(lines @ 1..), _) => put(target, &-lines),
            (LastLine, Some(last), _) => {
                let first = match given("offset") {
                    Some(first) => first.trim_matches('"').parse().ok(),
                    None => given("path")
                        .and_then(|path| without_line(path.trim_matches('"')))
                        .map(|(_, line)| line.into()),
                };
                put(target, &count_to(first, last).ok_or_else(backwards)?);
            }
            (Range, ..) => {
                let (first, count) = range_in(json).ok_or_else(backwards)?;
                put("offset", &first);
                put(target, &count);
            }
            (OneSide, Some(lines), _) => context = context.max(Some(lines)),
            (Pattern, ..) if given("query").is_some() => put("glob", &json),
            (Pattern, ..) => {
                put(target, &json);
                if given("regex").is_none() && own(parameters, "regex").is_some() {
                    put("regex", &true);
                }
            }
            (Mode, ..) if word == "content" => put(target, &"\"lines\""),
            (Mode, ..) if word == "files_with_matches" => put(target, &"\"files\""),
            (Mode, ..) => put(target, &json),
            (Sets(value), _, Some(true)) => put(target, &value),
            (Sets(_), _, Some(false)) => {}
            (InEdit(name), ..) => edit.push((name, json)),
            (Idle(value), ..) if value.is_empty() || value == word => {}
            _ => put(key, &json),
        }
    }
    ours.extend(
        context
            .filter(|_| given("context").is_none())
            .map(|lines| ("context".to_owned(), lines.to_string())),
    );
    if !edit.is_empty() {
        put_in_edits(&mut ours, &edit);
    }
    Ok(ours)
}

/// Gives `members` to each edit that lacks them. What isn't a list is left for the caller to refuse.
fn put_in_edits(ours: &mut Vec<Member>, members: &[(&str, &str)]) {
    if !ours.iter().any(|(key, _)| key == "edits") {
        ours.push(("edits".to_owned(), "[{}]".to_owned()));
    }
    for (_, list) in ours.iter_mut().filter(|(key, _)| key == "edits") {
        // Some clients send a list as a string of JSON.
        let text = serde_json::from_str::<String>(list).unwrap_or_else(|_| list.clone());
        let Ok(mut edits) = serde_json::from_str::<Vec<Map<String, Value>>>(&text) else {
            continue;
        };
        for edit in &mut edits {
            for (name, json) in members {
                if !edit.keys().any(|key| is_same_name(key, name)) {
                    edit.insert((*name).to_owned(), json.parse().unwrap_or_default());
                }
            }
        }
        *list = Value::from(edits).to_string();
    }
}

/// How many lines there are from `first` to `last`, with 0 for all that follow.
fn count_to(first: Option<i64>, last: i64) -> Option<i64> {
    let first = first.unwrap_or(1);
    if last == -1 { Some(0) } else { (0..=last).contains(&first).then(|| last - first.max(1) + 1) }
}

fn range_in(json: &str) -> Option<(i64, i64)> {
    let numbers = json.trim_matches(['"', '[', ']']).split_once(',')?;
    let first = numbers.0.trim().parse().ok()?;
    Some((first, count_to(Some(first), numbers.1.trim().parse().ok()?)?))
}

fn own<'p>(parameters: &'p [Parameter], key: &str) -> Option<&'p Parameter> {
    parameters.iter().find(|parameter| parameter.name == key || is_same_name(parameter.name, key))
}

fn alias(parameters: &[Parameter], key: &str) -> Option<(&'static str, Meaning)> {
    if own(parameters, key).is_some() {
        return None;
    }
    let fits = |target: &str, meaning| {
        own(parameters, target).is_some_and(|parameter| {
            !matches!(meaning, InEdit(_)) || matches!(parameter.kind, Type::Objects(_))
        })
    };
    let mut rows =
        ALIASES.iter().filter(|(names, ..)| names.iter().any(|name| is_same_name(name, key)));
    rows.find(|(_, target, meaning)| fits(target, *meaning))
        .map(|(_, target, meaning)| (*target, *meaning))
}

fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !matches!(byte, b'_' | b'-'))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
