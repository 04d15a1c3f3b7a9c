//! Finding what would stop a client from using the server, each with its fix.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Client, Flags, Launch, Settings};

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// The flags that take a value, which is therefore no folder to serve.
const FLAGS_WITH_VALUES: [&str; 4] = ["--deny", "--max-reply-bytes", "--state-dir", "--audit-log"];

/// One thing that was checked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub text: String,
    /// What to do, if it is a problem.
    pub fix: Option<String>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fix {
            None => writeln!(f, "ok       {}", self.text),
            Some(fix) => {
                writeln!(f, "problem  {}\n    fix: {fix}", self.text.replace('\n', "\n         "))
            }
        }
    }
}

fn fine(text: String) -> Finding {
    Finding { text, fix: None }
}

fn problem(text: impl fmt::Display, fix: impl Into<String>) -> Finding {
    Finding { text: text.to_string(), fix: Some(fix.into()) }
}

/// Checks what `flags` would serve, a handshake with this program, and the clients' entries for it.
/// If `flags` name nothing to serve, only the clients are checked.
pub fn diagnose(flags: &Flags, switches: &[&str]) -> Vec<Finding> {
    let flags = flags.clone().with_environment();
    let mut findings = Vec::new();
    if !flags.folders.is_empty() || flags.config.is_some() {
        match Settings::resolve(flags.clone())
            .and_then(|settings| Ok((Launch::of_this_program(&flags, switches)?, settings)))
        {
            Ok((launch, settings)) => findings
                .extend(folders(&settings).chain(state(&settings)).chain([handshake(&launch)])),
            Err(error) => {
                findings.push(problem(error, "correct it; the server doesn't start until then"))
            }
        }
    }
    let entries: Vec<_> = Client::ALL.iter().flat_map(client).collect();
    if entries.is_empty() {
        findings.push(fine("no client has an entry for this server yet; add one with: local-mcp-server install CLIENT DIR".into()));
    }
    [findings, entries].concat()
}

fn folders(settings: &Settings) -> impl Iterator<Item = Finding> {
    settings.sandbox.folders().into_iter().map(|folder| match folder.problem {
        Some(error) => problem(error, "check the path, connect its drive, or give this user access; it is served once it appears"),
        None => {
            let kinds = ["read", "write", "append", "deny", "reveal"].into_iter().zip(&folder.rules);
            let rules: Vec<_> = kinds.filter(|(_, rules)| !rules.is_empty()).map(|(kind, rules)| format!("{kind} {}", rules.join(" "))).collect();
            let rights = if folder.may_write { "writable" } else if folder.may_append { "append-only" } else { "read-only" };
            fine(format!("serves {} ({}), {rights}: {}", folder.name, folder.location, rules.join("; ")))
        }
    })
}

/// Whether changes could be saved for undoing, without making the state folder.
fn state(settings: &Settings) -> Option<Finding> {
    let path = settings.state.as_ref().filter(|_| settings.sandbox.may_append())?.path();
    Some(match tempfile::tempfile_in(path.ancestors().find(|folder| folder.exists())?) {
        Ok(_) => fine(format!("undo history goes to {}", path.display())),
        Err(cause) => problem(
            format!("no change can be made, because {} can't be written: {cause}", path.display()),
            "give --state-dir a folder of your own",
        ),
    })
}

fn handshake(launch: &Launch) -> Finding {
    let exchange = || {
        let mut server = Command::new(&launch.command)
            .args(&launch.args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let initialize = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "doctor", "version": "1" } });
        let requests = [("initialize", initialize), ("tools/list", json!({}))].map(|(method, params)| json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
        // A server that has already failed says why on stderr.
        _ = server
            .stdin
            .take()
            .map(|mut input| writeln!(input, "{}\n{}", requests[0], requests[1]));
        let (sender, finished) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(server.wait_with_output()));
        finished.recv_timeout(HANDSHAKE_TIME).map_err(std::io::Error::other)?
    };
    let started = Instant::now();
    let outcome = exchange().map_err(|cause| cause.to_string()).and_then(|output| {
        let replies =
            serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
        let tools = replies
            .filter_map(|reply| {
                Some(
                    reply["result"]["tools"]
                        .as_array()?
                        .iter()
                        .filter_map(|tool| tool["name"].as_str())
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            })
            .next();
        tools.ok_or_else(|| String::from_utf8_lossy(&output.stderr).trim().to_owned())
    });
    match outcome {
        Ok(tools) => {
            fine(format!("handshake in {} ms; tools: {tools}", started.elapsed().as_millis()))
        }
        Err(why) => problem(
            format!("the handshake failed: {why}"),
            "correct what it names, or run the server with --debug to see more",
        ),
    }
}

fn client(client: &Client) -> Vec<Finding> {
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
                format!("{} can't be parsed: {why}", path.display()),
                "mend it; the client can't read it either",
            )];
        }
    };
    let is_ours = |(name, launch): &(String, Launch)| {
        name == "local-mcp-server"
            || launch.command.contains("local-mcp-server")
            || std::env::current_exe().is_ok_and(|this| this == Path::new(&launch.command))
    };
    let check = |(name, launch): (String, Launch)| match fault(&launch) {
        Some(fault) => problem(
            format!("{}'s entry {name:?} in {} {fault}", client.name, path.display()),
            format!("local-mcp-server install {} --name {name:?} DIR", client.name),
        ),
        None => fine(format!("{}'s entry {name:?} in {}", client.name, path.display())),
    };
    entries.into_iter().filter(is_ours).map(check).collect()
}

/// What is missing of the program, folders and config file that an entry names.
fn fault(launch: &Launch) -> Option<String> {
    let program = Path::new(&launch.command);
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&search_path)
        .map(|folder| folder.join(program))
        .chain([program.to_owned()]);
    if !candidates.any(|path| {
        path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file()
    }) {
        return Some(format!("points at the program {program:?}, which is missing"));
    }
    let previous = [""].into_iter().chain(launch.args.iter().map(String::as_str));
    // Clients fill in `${…}` themselves.
    let is_path = |(previous, argument): &(&str, &String)| {
        !argument.starts_with('-')
            && !argument.contains("${")
            && !FLAGS_WITH_VALUES.contains(previous)
    };
    previous.zip(&launch.args).filter(is_path).find_map(|(_, argument)| match fs_sandbox::expand_home(argument.as_ref()) {
        path if path.is_relative() && argument != "." => Some(format!("has the relative path {argument:?}, but clients start servers in a folder of their own")),
        path => (!path.exists()).then(|| format!("points at {argument:?}, which is missing")),
    })
}
