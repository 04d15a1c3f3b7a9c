//! The audit log: one line of JSON per call, written before the reply is sent.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mcp_dispatch::protocol::{RawJson, RpcError, method};
use mcp_dispatch::{CallEnd, CallInfo, CallStatus, Hook};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// As many as a client may subscribe to. A request for more is refused.
const MAX_RESOURCES: usize = 256;

/// What the log needs to be told about a server's tools.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    /// Whether the tool with this name changes things, and so gets a record beforehand too.
    pub is_change: fn(&str) -> bool,
    /// The arguments of a call to the tool or prompt with this name, as they may be logged.
    pub arguments: fn(&str, &RawJson) -> Value,
}

/// A dispatcher hook that records every call, and refuses calls that it can't record.
#[derive(Debug)]
pub struct AuditLog {
    path: PathBuf,
    vocabulary: Vocabulary,
    /// Keeps ids apart when several processes share a log.
    process: u32,
    turn: Mutex<()>,
}

#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    time: String,
    id: String,
    event: &'static str,
    transport: &'a str,
    client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<&'a str>,
    method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Value>,
    #[serde(flatten)]
    ending: Option<Ending>,
}

#[derive(Serialize)]
struct Ending {
    outcome: &'static str,
    /// A tool's error code, or a JSON-RPC one.
    #[serde(skip_serializing_if = "Value::is_null")]
    error: Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cancelled: bool,
    duration_ms: f64,
    reply_bytes: usize,
}

impl AuditLog {
    /// A log at `path`, which is created, private to the user, if it doesn't exist.
    pub fn open(path: &Path, vocabulary: Vocabulary) -> Result<Self> {
        let process = getrandom::u32().unwrap_or_else(|_| std::process::id());
        let log = Self { path: path.to_owned(), vocabulary, process, turn: Mutex::new(()) };
        log.file().map_err(Error::io("open the audit log", path))?;
        Ok(log)
    }

    /// Opened for each record, so that a rotated or deleted log is begun anew.
    fn file(&self) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).append(true).create(true).open(&self.path)
    }

    fn is_change(&self, call: &CallInfo<'_>) -> bool {
        call.method == method::TOOLS_CALL && call.target.is_some_and(self.vocabulary.is_change)
    }

    fn record(&self, call: &CallInfo<'_>, ending: Option<Ending>) -> io::Result<()> {
        let target =
            |is_kind: bool| call.target.filter(|_| is_kind).map(|target| format!("{target:.8000}"));
        let is_tool = call.method == method::TOOLS_CALL;
        let is_prompt = call.method == method::PROMPTS_GET;
        let record = Record {
            version: FORMAT_VERSION,
            time: format!(
                "{:.3}",
                jiff::Timestamp::try_from(SystemTime::now()).unwrap_or_default()
            ),
            id: format!("{:08x}-{}", self.process, call.serial),
            event: if ending.is_some() { "outcome" } else { "intent" },
            transport: call.transport,
            client: call
                .client
                .info
                .as_ref()
                .map(|info| format!("{:.100} {:.40}", info.name, info.version)),
            user: call.principal.map(|user| user.name.as_str()),
            method: call.method,
            tool: target(is_tool),
            prompt: target(is_prompt),
            resource: target(!is_tool && !is_prompt),
            resources: call
                .subscriptions
                .iter()
                .take(MAX_RESOURCES)
                .map(|uri| format!("{uri:.8000}"))
                .collect(),
            arguments: call
                .target
                .zip(call.arguments)
                .map(|(name, arguments)| (self.vocabulary.arguments)(name, arguments)),
            ending,
        };
        // JSON allows these unescaped, but some readers take them for line ends.
        let line = serde_json::to_string(&record)?
            .replace('\u{85}', "\\u0085")
            .replace('\u{2028}', "\\u2028")
            .replace('\u{2029}', "\\u2029");

        let _turn = self.turn.lock();
        let mut file = self.file()?;
        // A full disk may have cut the last record short, which must not spoil this one.
        let mut last = *b"\n";
        let is_regular = file.metadata()?.is_file();
        if is_regular && file.seek(SeekFrom::End(-1)).is_ok() {
            _ = file.read(&mut last);
        }
        let start = if last == *b"\n" { "" } else { "\n" };
        file.write_all(format!("{start}{line}\n").as_bytes())?;
        // A change survives a power cut, so the record that announces it must.
        if is_regular && record.ending.is_none() { fs_sandbox::sync_file(&file) } else { Ok(()) }
    }
}

impl Hook for AuditLog {
    fn before(&self, call: &CallInfo<'_>) -> Result<(), RpcError> {
        let recorded = if self.is_change(call) { self.record(call, None) } else { Ok(()) };
        recorded.map_err(|cause| {
            RpcError::internal(format!(
                "The call was refused, because the audit log can't be written: {cause}"
            ))
        })
    }

    fn after(&self, call: &CallInfo<'_>, end: &CallEnd<'_>) -> Result<(), RpcError> {
        let (outcome, error) = match end.status {
            CallStatus::Done => ("ok", Value::Null),
            CallStatus::NeedsInput => ("input_required", Value::Null),
            CallStatus::ToolFailed(result) => ("error", result.error_code.into()),
            CallStatus::Failed(error) => ("error", error.code.0.into()),
            _ => ("error", Value::Null),
        };
        let duration_ms = end.duration.as_micros() as f64 / 1000.0;
        let ending = Ending {
            outcome,
            error,
            cancelled: end.cancelled,
            duration_ms,
            reply_bytes: end.reply_bytes,
        };
        self.record(call, Some(ending)).map_err(|cause| {
            let what = if self.is_change(call) && outcome == "ok" {
                "The change was made, but"
            } else {
                "The call was refused, because"
            };
            RpcError::internal(format!("{what} the audit log can't be written: {cause}"))
        })
    }
}
