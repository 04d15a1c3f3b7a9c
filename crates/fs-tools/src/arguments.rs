//! Reading arguments as models really send them.
//!
//! Whatever has only one possible meaning is taken. Nothing unreadable ever becomes a default.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::aliases::{self, find};
use crate::error::{Result, ToolError};
use crate::format::quoted;
use crate::schema::{Parameter, Type};

/// Whether n8n or Gemini CLI put this among the arguments for its own use.
fn is_added_by_client(key: &str, json: &str) -> bool {
    match key {
        "toolCallId" | "sessionId" | "chatInput" | "wait_for_previous" => true,
        // With any other value, it may be a model's way to say `append`.
        "action" => json == r#""sendMessage""#,
        _ => false,
    }
}

/// What to do about an argument that the tool doesn't have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unknown {
    Mention,
    /// It may be a safeguard that the caller relies on, such as `mode: "append"`.
    Refuse,
}

/// Reads the object `json` as `parameters` declare it, adding to `notes` what the caller should know.
pub(crate) fn read<T: DeserializeOwned>(
    json: &str,
    parameters: &[Parameter],
    unknown: Unknown,
    notes: &mut Vec<String>,
) -> Result<T> {
    let object = Reader { unknown, notes }.object(json, parameters)?;
    serde_json::from_value(object).map_err(|cause| ToolError::invalid(cause.to_string()))
}

/// The object `json` for a log. Only what is known not to be a file's text is kept as sent.
pub(crate) fn without_contents(json: &str, parameters: &[Parameter]) -> Value {
    const MAX_MEMBERS: usize = 50;
    const MAX_VALUE_BYTES: usize = 8 << 10;
    let size = |json: &str| serde_json::json!({ "bytes": serde_json::from_str::<String>(json).map_or(json.len(), |text| text.len()) });
    let Ok(members) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) else {
        return size(json);
    };
    let logged = |key: &str, json: &str| match (
        find(parameters, key).map(|parameter| parameter.kind),
        items(json),
    ) {
        (Some(Type::Objects(members)), Some(items)) => items
            .iter()
            .take(MAX_MEMBERS)
            .map(|item| without_contents(item.get(), members))
            .collect(),
        (None | Some(Type::Text | Type::Objects(_)), _) => size(json),
        _ if json.len() > MAX_VALUE_BYTES => size(json),
        _ => serde_json::from_str(json).unwrap_or_else(|_| size(json)),
    };
    // Known arguments first, so that a flood of others can't push a path out of the record.
    let (known, unknown): (Vec<_>, Vec<_>) =
        members.iter().partition(|(key, _)| find(parameters, key).is_some());
    known
        .into_iter()
        .chain(unknown)
        .take(MAX_MEMBERS)
        .map(|(key, json)| (crate::format::cut(key, 60), logged(key, json.get())))
        .collect()
}

struct Reader<'a> {
    unknown: Unknown,
    notes: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn object(&mut self, json: &str, parameters: &[Parameter]) -> Result<Value> {
        let names =
            || parameters.iter().map(|parameter| parameter.name).collect::<Vec<_>>().join(", ");
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(json)
            .map_err(|_| ToolError::invalid(format!("expected an object with: {}", names())))?;

        let mut object = Map::new();
        let mut unknown = Vec::new();
        let mut members =
            Vec::from_iter(members.iter().map(|(key, json)| (key.as_str(), json.get())));
        let translated;
        if members.iter().any(|(key, _)| aliases::is_alias(parameters, key)) {
            translated = aliases::translate(&members, parameters)?;
            members = translated.iter().map(|(key, json)| (key.as_str(), json.as_str())).collect();
        }
        for (key, json) in members {
            let Some(parameter) = find(parameters, key) else {
                if !is_added_by_client(key, json) {
                    unknown.push(key);
                }
                continue;
            };
            let Some(value) = self.value(parameter, json)? else { continue };
            if object.get(parameter.name).is_some_and(|earlier| *earlier != value) {
                return Err(ToolError::invalid(format!(
                    "{} was given twice, with different values",
                    parameter.name
                )));
            }
            object.insert(parameter.name.to_owned(), value);
        }

        let listed = unknown.iter().take(5).map(|key| quoted(key)).collect::<Vec<_>>().join(", ");
        let missing = parameters
            .iter()
            .find(|parameter| parameter.required && !object.contains_key(parameter.name));
        match (missing, unknown.is_empty()) {
            (None, true) => {}
            (None, false) if self.unknown == Unknown::Mention => {
                self.notes.push(format!("ignored unknown argument {listed}"))
            }
            (Some(missing), true) => {
                return Err(ToolError::invalid(format!(
                    "{} is required and may not be {}",
                    missing.name,
                    absent(missing)
                )));
            }
            (_, false) => {
                let missing = missing
                    .map(|missing| format!("{} is required; ", missing.name))
                    .unwrap_or_default();
                return Err(ToolError::invalid(format!(
                    "{missing}there is no argument {listed}; the arguments are: {}",
                    names()
                )));
            }
        }
        Ok(object.into())
    }

    /// `None` means that the argument counts as absent.
    fn value(&mut self, parameter: &Parameter, json: &str) -> Result<Option<Value>> {
        let wrong = |expected: &str| {
            ToolError::invalid(format!(
                "{} must be {expected}, not {}",
                parameter.name,
                excerpt(json)
            ))
        };
        if json == "null" {
            return Ok(None);
        }
        let is_structure = json.starts_with(['[', '{']);
        let text = if json.starts_with('"') {
            serde_json::from_str(json).map_err(|_| wrong("valid Unicode"))?
        } else {
            json.to_owned()
        };
        let word = text.trim();

        Ok(Some(match parameter.kind {
            Type::Text => {
                if is_structure {
                    self.notes.push(format!(
                        "{} came as JSON rather than a string, and was taken as that JSON's text",
                        parameter.name
                    ));
                }
                text.into()
            }
            _ if text.is_empty()
                || is_structure && items(json).is_some_and(|items| items.is_empty()) =>
            {
                return Ok(None);
            }
            Type::String => match items(json).as_deref() {
                Some([only]) if only.get().starts_with('"') => {
                    return self.value(parameter, only.get());
                }
                _ if is_structure => return Err(wrong("one string")),
                _ => text.into(),
            },
            Type::Choice(choices) => {
                let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(word));
                (*choice.ok_or_else(|| wrong(&format!("one of {}", choices.join(", "))))?).into()
            }
            Type::Boolean => match word.to_ascii_lowercase().as_str() {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => return Err(wrong("true or false")),
            },
            Type::Count | Type::Offset => {
                match whole_number(word).ok_or_else(|| wrong("a whole number"))? {
                    0 => return Ok(None),
                    ..0 if matches!(parameter.kind, Type::Count) => return Err(wrong("0 or more")),
                    number => number.into(),
                }
            }
            Type::Strings => {
                // `["a"]` inside a string is a list, but `[0]` is a glob.
                let listed = items(word).filter(|items| {
                    is_structure || items.iter().all(|item| item.get().starts_with('"'))
                });
                let Some(listed) = listed else {
                    return if is_structure {
                        Err(wrong("a list of strings"))
                    } else {
                        Ok(Some(vec![text].into()))
                    };
                };
                let one = Parameter { kind: Type::String, ..*parameter };
                let values =
                    listed.iter().filter_map(|item| self.value(&one, item.get()).transpose());
                return Ok(Some(values.collect::<Result<Vec<_>>>()?)
                    .filter(|values| !values.is_empty())
                    .map(Value::from));
            }
            Type::Objects(members) => {
                let listed = items(word).map_or_else(
                    || vec![word],
                    |items| items.into_iter().map(RawValue::get).collect(),
                );
                let mut object = |json: &str| {
                    self.object(
                        serde_json::from_str::<String>(json).as_deref().unwrap_or(json),
                        members,
                    )
                };
                let objects = listed.into_iter().map(&mut object).collect::<Result<Vec<_>>>()?;
                return Ok((!objects.is_empty()).then(|| objects.into()));
            }
        }))
    }
}

fn items(json: &str) -> Option<Vec<&RawValue>> {
    json.starts_with('[').then(|| serde_json::from_str(json).ok())?
}

fn whole_number(word: &str) -> Option<i64> {
    // A huge number means "no limit", so it saturates.
    word.parse().ok().or_else(|| {
        word.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64)
    })
}

fn absent(parameter: &Parameter) -> &'static str {
    if matches!(parameter.kind, Type::Text) { "null" } else { "empty" }
}

fn excerpt(json: &str) -> String {
    crate::format::cut(json, 60).replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::{optional, required};

    const PARAMETERS: &[Parameter] = &[
        required("path", Type::String, ""),
        optional("max_results", Type::Count, ""),
        optional("offset", Type::Offset, ""),
        optional("dry_run", Type::Boolean, ""),
        optional("exclude", Type::Strings, ""),
        optional("sort", Type::Choice(&["path", "size"]), ""),
        optional("edits", Type::Objects(&[required("new_text", Type::Text, "")]), ""),
    ];

    fn read_strictly(json: &Value) -> Result<Value> {
        read(&json.to_string(), PARAMETERS, Unknown::Refuse, &mut Vec::new())
    }

    #[test]
    fn every_sloppy_spelling_reads_as_the_clean_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = rng.i64(1..1000);
            let flag = rng.bool();
            let clean = json!({ "path": "a", "max_results": count, "dry_run": flag, "exclude": ["[0]"], "edits": [{ "new_text": "" }] });
            let edit = json!({ ["new_text", "newText"][rng.usize(..2)]: "" });
            let spellings = [
                (["path", "file_path", "directoryPath"], [json!("a"), json!(["a"]), json!("a")]),
                (
                    ["max_results", "maxResults", "max-results"],
                    [json!(count), json!(format!(" {count}")), json!(count as f64)],
                ),
                (
                    ["dry_run", "dryRun", "DryRun"],
                    [json!(flag), json!(flag.to_string()), json!(flag.to_string().to_uppercase())],
                ),
                (["exclude"; 3], [json!(["[0]", ""]), json!("[0]"), json!(r#"["[0]"]"#)]),
                (["edits"; 3], [json!([edit]), json!(json!([edit]).to_string()), edit]),
                (["offset"; 3], [json!(0), json!(null), json!("")]),
                (["sort"; 3], [json!([]), json!(null), json!("")]),
            ];
            let sloppy = spellings
                .map(|(names, values)| (names[rng.usize(..3)], values[rng.usize(..3)].clone()));
            let sloppy = Value::from_iter(sloppy);
            assert_eq!(read_strictly(&sloppy), Ok(clean), "{sloppy}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_refused() {
        for (name, value) in [
            ("path", json!("")),
            ("path", json!(["a", "b"])),
            ("file_path", json!("another")),
            ("dry_run", json!("yes please")),
            ("max_results", json!(-1)),
            ("max_results", json!(1.5)),
            ("offset", json!("NaN")),
            ("exclude", json!({ "a": 1 })),
            ("sort", json!("colour")),
            ("edits", json!([{}])),
            ("edits", json!([{ "new_text": "", "fuzzy": true }])),
            ("mode", json!("append")),
        ] {
            let mut arguments = json!({ "path": "a" });
            arguments[name] = value;
            assert!(read_strictly(&arguments).is_err(), "{arguments}");
        }
    }

    #[test]
    fn json_given_as_text_keeps_its_order_and_spelling() {
        let (json, mut notes) =
            (r#"{"path":"a","edits":[{"new_text":{"z":1.10,"a":[]}}],"x\ny":1}"#, Vec::new());
        let read: Value = read(json, PARAMETERS, Unknown::Mention, &mut notes).unwrap();
        assert_eq!(read["edits"][0]["new_text"], r#"{"z":1.10,"a":[]}"#);
        assert_eq!(notes[1], r#"ignored unknown argument "x\ny""#);
    }
}
