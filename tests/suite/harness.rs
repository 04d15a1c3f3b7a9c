//! Folders to serve, and a client of the server's stdio.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

pub(crate) use serde_json::{Value, json};

pub(crate) const SERVER: &str = env!("CARGO_BIN_EXE_server-under-test");

/// How long any answer may take. It only keeps a failure from hanging the suite.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// A temporary home. `R` in it is the folder usually served, and paths here are relative to that.
pub(crate) struct Tree(tempfile::TempDir);

impl Tree {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        fs::create_dir(tree.path("")).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        relative.strip_prefix("../").map_or_else(
            || self.0.path().join("R").join(relative),
            |beside| self.0.path().join(beside),
        )
    }

    pub(crate) fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), bytes).unwrap();
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub(crate) fn append(&self, relative: &str, text: &str) {
        fs::File::options()
            .append(true)
            .open(self.path(relative))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    /// Every path in `R`, with the bytes of those that are files.
    pub(crate) fn snapshot(&self) -> std::collections::BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = walkdir::WalkDir::new(self.path(""))
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, relative: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
    }

    /// The server's command, run from the home and cut off from the real user's settings.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(SERVER);
        command.args(arguments).current_dir(self.0.path());
        for name in [
            "MCP_ROOT",
            "MCP_CONFIG",
            "MCP_STATE_DIR",
            "MCP_CACHE_DIR",
            "MCP_TOKEN",
            "XDG_CACHE_HOME",
            "XDG_STATE_HOME",
            "XDG_CONFIG_HOME",
            "CODEX_HOME",
            "CLAUDE_CONFIG_DIR",
            "GEMINI_CLI_HOME",
        ] {
            command.env_remove(name);
        }
        for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"] {
            command.env(name, self.0.path());
        }
        command
    }

    /// Runs the server's command to its end, giving its exit code, stdout and stderr.
    pub(crate) fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let mut command = self.command(arguments);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = spawn(&mut command);
        let output = lines_of(process.stdout.take().unwrap());
        let errors = lines_of(process.stderr.take().unwrap());
        let code = wait_for(&mut process).code().unwrap();
        (code, output.iter().collect(), errors.iter().collect())
    }

    pub(crate) fn serve(&self) -> Client {
        self.serve_with(&["R"])
    }

    pub(crate) fn serve_with(&self, arguments: &[&str]) -> Client {
        Client::start(self.command(arguments))
    }
}

pub(crate) struct Client {
    pub(crate) process: Child,
    replies: Receiver<String>,
}

/// A tool's successful reply.
#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) note: String,
    pub(crate) body: String,
    pub(crate) bytes: usize,
}

impl Reply {
    pub(crate) fn parse(text: &str) -> Self {
        let (note, body) =
            text.strip_prefix("[note] ").map_or(("", text), |rest| rest.split_once('\n').unwrap());
        Self { note: note.into(), body: body.into(), bytes: text.len() }
    }

    /// The value of `name="…"` in the note.
    pub(crate) fn noted(&self, name: &str) -> Option<&str> {
        self.note.rsplit_once(&format!("{name}=\""))?.1.split('"').next()
    }

    /// The first column of the body.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.body.lines().map(|line| line.split('\t').next().unwrap()).collect()
    }
}

impl Client {
    pub(crate) fn start(mut command: Command) -> Self {
        let mut process = spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        Self { replies: lines_of(process.stdout.take().unwrap()), process }
    }

    pub(crate) fn send(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params });
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
    }

    pub(crate) fn receive(&mut self) -> Value {
        let line = self.replies.recv_timeout(PATIENCE).expect("the server should answer");
        serde_json::from_str(&line).unwrap()
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.receive()
    }

    /// The tool's reply, or its error's text.
    pub(crate) fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Reply, String> {
        let response = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text = response["result"]["content"][0]["text"]
            .as_str()
            .ok_or_else(|| response.to_string())?;
        if response["result"]["isError"] == true {
            Err(text.into())
        } else {
            Ok(Reply::parse(text))
        }
    }

    #[track_caller]
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        self.try_call(tool, arguments).unwrap()
    }

    /// What `read_file` gives of `path`.
    #[track_caller]
    pub(crate) fn read(&mut self, path: &str) -> Reply {
        self.call("read_file", json!({ "path": path }))
    }

    /// Undoes the change that `reply` reported.
    #[track_caller]
    pub(crate) fn undo(&mut self, reply: &Reply) -> Reply {
        self.call("undo", json!({ "change": reply.noted("change").unwrap() }))
    }

    /// Asserts that the call fails with `code`, and gives the error's text.
    #[track_caller]
    pub(crate) fn fails(&mut self, code: &str, tool: &str, arguments: Value) -> String {
        let error = self
            .try_call(tool, arguments.clone())
            .expect_err(&format!("{tool} {arguments} succeeded"));
        assert!(error.starts_with(&format!("error[{code}]: ")), "{tool} {arguments}: {error}");
        error
    }

    /// Follows cursors to the end.
    #[track_caller]
    pub(crate) fn pages(&mut self, tool: &str, mut arguments: Value) -> Vec<Reply> {
        let mut pages = vec![self.call(tool, arguments.clone())];
        while let Some(cursor) = pages.last().unwrap().noted("cursor") {
            assert_ne!(arguments["cursor"], cursor, "no progress");
            arguments["cursor"] = cursor.into();
            pages.push(self.call(tool, arguments.clone()));
        }
        pages
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The lines of `source` with their ends, read on another thread so that a wait can time out.
pub(crate) fn lines_of(source: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        let mut source = BufReader::new(source);
        let mut line = String::new();
        while source.read_line(&mut line).is_ok_and(|length| length > 0) {
            _ = sender.send(std::mem::take(&mut line));
        }
    });
    lines
}

pub(crate) fn wait_for(process: &mut Child) -> ExitStatus {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(status) = process.try_wait().unwrap() {
            return status;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    _ = process.kill();
    panic!("the process should have ended");
}

pub(crate) fn joined(pages: &[Reply]) -> String {
    pages.iter().map(|page| page.body.as_str()).collect()
}

pub(crate) fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

/// Wine now and then fails to start a process, with `ERROR_INTERNAL_ERROR`.
pub(crate) fn spawn(command: &mut Command) -> Child {
    match command.spawn() {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(1359) => command.spawn(),
        outcome => outcome,
    }
    .unwrap()
}
