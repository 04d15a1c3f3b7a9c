//! Starting the server as a client would.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Launch;

const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Answer {
    pub(super) tools: Vec<String>,
    pub(super) warning: Option<String>,
}

/// Fails with what the server said, if it lists no tools.
pub(super) fn run(launch: &Launch) -> Result<Answer, String> {
    let output = exchange(launch).map_err(|cause| cause.to_string())?;
    let said = String::from_utf8_lossy(&output.stderr);
    let mut replies =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let tools = replies
        .find_map(|reply| reply["result"]["tools"].as_array().cloned())
        .ok_or_else(|| said.trim().to_owned())?;
    Ok(Answer {
        tools: tools.iter().filter_map(|tool| Some(tool["name"].as_str()?.to_owned())).collect(),
        warning: said.lines().find_map(|line| Some(line.strip_prefix("warning: ")?.to_owned())),
    })
}

fn exchange(launch: &Launch) -> io::Result<Output> {
    let mut command = Command::new(&launch.command);
    command.args(&launch.args).envs(&launch.env);
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let client = json!({ "name": "doctor", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let [initialize, list] = [("initialize", hello), ("tools/list", json!({}))].map(|(method, params)| {
        json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params })
    });
    // A server that has already failed says why on stderr.
    _ = server.stdin.take().map(|mut input| writeln!(input, "{initialize}\n{list}"));
    let (sender, finished) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(server.wait_with_output()));
    finished.recv_timeout(PATIENCE).map_err(io::Error::other)?
}
