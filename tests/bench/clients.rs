//! Clients that add as little as they can to what they time.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub(crate) const OURS: &str = "local-mcp-server";

pub(crate) trait Client {
    /// The reply to one message, unparsed.
    fn exchange(&mut self, message: &str) -> String;

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        text_of(&self.exchange(&tool_call(tool, &arguments)))
    }
}

pub(crate) fn request(method: &str, params: &Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

pub(crate) fn tool_call(tool: &str, arguments: &Value) -> String {
    request("tools/call", &json!({ "name": tool, "arguments": arguments }))
}

/// The text of a tool's reply, which must be a success.
pub(crate) fn text_of(reply: &str) -> String {
    let result = &reply.parse::<Value>().expect(reply)["result"];
    assert_ne!(result["isError"], true, "{reply}");
    result["content"][0]["text"].as_str().expect(reply).to_owned()
}

/// A server's process, with a state folder of its own. It is ended when dropped.
pub(crate) struct Process(
    pub(crate) Child,
    #[expect(dead_code, reason = "kept for its drop")] tempfile::TempDir,
);

impl Process {
    pub(crate) fn start(program: &str, flags: &[&str], folder: &Path) -> Self {
        let state = tempfile::tempdir().unwrap();
        let mut command = Command::new(program);
        command.args(flags).arg(folder).env("MCP_STATE_DIR", state.path());
        command.env("MCP_CACHE_DIR", state.path());
        Self(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .expect(program),
            state,
        )
    }

    /// The address that an HTTP server announces.
    pub(crate) fn address(&mut self) -> String {
        let line = BufReader::new(self.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        line.strip_prefix("listening on http://").expect(&line).to_owned()
    }

    /// A size from its status, such as `VmRSS`, in MB.
    pub(crate) fn megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        status
            .split_once(field)
            .unwrap()
            .1
            .split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            * 1024.0
            / 1e6
    }

    pub(crate) fn cpu_seconds(&self) -> f64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        stat.rsplit_once(") ")
            .unwrap()
            .1
            .split(' ')
            .skip(11)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
            .sum()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) struct Piped {
    pub(crate) process: Process,
    replies: BufReader<ChildStdout>,
}

impl Piped {
    pub(crate) fn of(mut process: Process) -> Self {
        Self {
            replies: BufReader::with_capacity(1 << 16, process.0.stdout.take().unwrap()),
            process,
        }
    }

    /// A server on stdio, after its handshake.
    pub(crate) fn start(program: &str, flags: &[&str], folder: &Path) -> Self {
        let mut client = Self::of(Process::start(program, flags, folder));
        client.exchange(&request("initialize", &json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } })));
        client
            .process
            .0
            .stdin
            .as_ref()
            .unwrap()
            .write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")
            .unwrap();
        client
    }
}

impl Client for Piped {
    fn exchange(&mut self, message: &str) -> String {
        self.process.0.stdin.as_ref().unwrap().write_all(message.as_bytes()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        reply
    }
}

/// One kept-alive connection.
pub(crate) struct Http {
    stream: BufReader<TcpStream>,
    pub(crate) target: String,
    pub(crate) headers: &'static str,
}

impl Http {
    pub(crate) fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream: BufReader::new(stream), target: "/mcp".into(), headers: "" }
    }

    /// A stream from `/sse`, and a connection that posts to it.
    pub(crate) fn open_stream(address: &str) -> (Self, String) {
        let mut stream = Self::connect(address);
        stream.stream.get_ref().write_all(b"GET /sse HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let target = stream.next_event();
        (stream, target)
    }

    pub(crate) fn next_event(&mut self) -> String {
        (&mut self.stream)
            .lines()
            .find_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned()))
            .unwrap()
    }
}

impl Client for Http {
    fn exchange(&mut self, message: &str) -> String {
        let common = "Host: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream";
        let request = format!(
            "POST {} HTTP/1.1\r\n{common}\r\n{}Content-Length: {}\r\n\r\n{message}",
            self.target,
            self.headers,
            message.len()
        );
        self.stream.get_ref().write_all(request.as_bytes()).unwrap();
        let head =
            (&mut self.stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length = head
            .filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .last()
            .unwrap();
        std::io::read_to_string((&mut self.stream).take(length)).unwrap()
    }
}

/// The tools in this process.
pub(crate) fn library(folder: &Path, state: &Path) -> mcp_dispatch::Dispatcher {
    let sandbox = fs_sandbox::Sandbox::builder()
        .folder(fs_sandbox::Folder::new(folder).writable())
        .build()
        .unwrap();
    let editor = fs_edit::Editor::new(sandbox.clone(), state, Default::default());
    fs_tools::FileTools::new(sandbox)
        .limits(fs_tools::Limits { reply_bytes: 1_000_000, ..Default::default() })
        .editor(editor)
        .add_to(mcp_dispatch::Dispatcher::builder("bench", "1"))
        .unwrap()
        .build()
}
