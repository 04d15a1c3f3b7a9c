//! Checking the entries for this server in a client's config.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{Finding, fine, handshake, problem};
use crate::{Client, Launch};

const PROGRAM: &str = "local-mcp-server";

/// The flags that take a value, which is therefore no folder to serve.
const FLAGS_WITH_VALUES: [&str; 4] = ["--deny", "--max-reply-bytes", "--state-dir", "--audit-log"];

const RELATIVE: &str = "but clients start servers in a folder of their own";

pub(super) fn check(client: &Client) -> Vec<Finding> {
    let Some(path) = client.config_path().ok().filter(|path| path.exists()) else {
        return Vec::new();
    };
    let entries = crate::config::read_text(&path)
        .map_err(|error| error.to_string())
        .and_then(|text| client.entries(&text));
    let entries = match entries {
        Ok(entries) => entries,
        Err(why) => {
            return vec![problem(
                format!("{} can't be used: {why}", path.display()),
                "mend it; the client can't read it either",
            )];
        }
    };
    let is_ours = |(name, entry): &(String, Value)| {
        entry["command"].as_str().is_some_and(|command| {
            name == PROGRAM || command.contains(PROGRAM) || is_this_program(command)
        })
    };
    let check = |(name, entry): (String, Value)| {
        let subject = format!("{}'s entry {name:?} in {}", client.name, path.display());
        match Launch::deserialize(&entry)
            .map_or_else(|error| Some(format!("is malformed: {error}")), |launch| fault(&launch))
        {
            None => fine(subject),
            Some(fault) => problem(
                format!("{subject} {fault}"),
                format!(
                    "correct that, or run `{PROGRAM} install {} --name {name:?}` with the folders and options to keep from {}",
                    client.name, entry["args"]
                ),
            ),
        }
    };
    entries.into_iter().filter(is_ours).map(check).collect()
}

fn fault(launch: &Launch) -> Option<String> {
    program_fault(launch.command.as_ref())
        .or_else(|| path_fault(&launch.args))
        .or_else(|| start_fault(launch))
}

fn program_fault(program: &Path) -> Option<String> {
    if program.is_relative() && program.components().count() > 1 {
        return Some(format!("has the relative program {program:?}, {RELATIVE}"));
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&search_path)
        .map(|folder| folder.join(program))
        .chain([program.to_owned()]);
    let exists = candidates.any(|path| {
        path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file()
    });
    (!exists).then(|| format!("points at the program {program:?}, which is missing"))
}

fn path_fault(arguments: &[String]) -> Option<String> {
    let arguments = arguments.iter().map(|argument| {
        ["--root=", "--config="]
            .iter()
            .find_map(|flag| argument.strip_prefix(flag))
            .unwrap_or(argument)
    });
    let previous = [""].into_iter().chain(arguments.clone());
    let is_path = |(previous, argument): &(&str, &str)| {
        !argument.starts_with('-')
            && !has_variable(argument)
            && !FLAGS_WITH_VALUES.contains(previous)
    };
    previous.zip(arguments).filter(is_path).find_map(|(_, argument)| {
        let path = fs_sandbox::expand_home(argument.as_ref());
        if path.is_relative() && argument != "." {
            return Some(format!("has the relative path {argument:?}, {RELATIVE}"));
        }
        (!path.exists()).then(|| format!("points at {argument:?}, which is missing"))
    })
}

/// No program but this one is ever started.
fn start_fault(launch: &Launch) -> Option<String> {
    if !is_this_program(&launch.command)
        || launch.args.iter().chain(launch.env.values()).any(|text| has_variable(text))
    {
        return None;
    }
    match handshake::run(launch) {
        Ok(answer) => answer.warning.map(|warning| format!("starts, but {warning}")),
        Err(why) => Some(format!("doesn't start: {why}")),
    }
}

fn is_this_program(command: &str) -> bool {
    std::env::current_exe().is_ok_and(|this| this == Path::new(command))
}

/// Clients fill these in themselves.
fn has_variable(text: &str) -> bool {
    text.contains("${")
}
