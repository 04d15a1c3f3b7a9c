//! The transport's promises, over real pipes.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Lines, PipeReader, PipeWriter, Write, pipe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, ThreadId};
use std::time::Duration;

use mcp_dispatch::Dispatcher;
use mcp_dispatch::protocol::{MessageLimits, Tool, ToolResult};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use transport_stdio::Limits;

struct Peer {
    input: Option<PipeWriter>,
    /// Taken while another thread waits for a line.
    output: Option<Lines<BufReader<PipeReader>>>,
    server: JoinHandle<std::io::Result<()>>,
    hanging: Arc<AtomicUsize>,
    /// Those that `hang` has run on.
    threads: Arc<Mutex<HashSet<ThreadId>>>,
}

/// Serves `hang`, which runs until it is cancelled, and `big`, which overfills a pipe.
fn start(limits: Limits) -> Peer {
    let hanging = Arc::new(AtomicUsize::new(0));
    let count = hanging.clone();
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let seen = threads.clone();
    let tool = |name| Tool::new(name, "", json!({ "type": "object" }));
    let dispatcher = Dispatcher::builder("test", "0")
        .tool(tool("hang"), move |_: IgnoredAny, context| {
            seen.lock().unwrap().insert(thread::current().id());
            count.fetch_add(1, SeqCst);
            while !context.is_cancelled() {
                thread::sleep(Duration::from_millis(1));
            }
            count.fetch_sub(1, SeqCst);
            Ok(ToolResult::text("stopped"))
        })
        .tool(tool("big"), |_: IgnoredAny, _| Ok(ToolResult::text("x".repeat(100_000))))
        .build();
    let ((requests, input), (output, replies)) = (pipe().unwrap(), pipe().unwrap());
    let server =
        thread::spawn(move || transport_stdio::serve_io(&dispatcher, requests, replies, limits));
    let output = Some(BufReader::new(output).lines());
    Peer { input: Some(input), output, server, hanging, threads }
}

impl Peer {
    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_ref().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn call(&mut self, id: usize, tool: &str) {
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool } }).to_string());
    }

    fn cancel(&mut self, id: usize) {
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }).to_string());
    }

    fn next(&mut self) -> Value {
        let mut output = self.output.take().unwrap();
        let (line, output) = in_time(move || (output.next().unwrap().unwrap(), output));
        self.output = Some(output);
        serde_json::from_str(&line).unwrap()
    }

    fn ping(&mut self) {
        self.send("{\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\r");
        assert_eq!(self.next(), json!({ "jsonrpc": "2.0", "id": "p", "result": {} }));
    }

    fn finish(mut self) -> Vec<Value> {
        self.input = None;
        in_time(move || {
            let lines = self.output.unwrap();
            let rest = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
            self.server.join().unwrap().unwrap();
            rest
        })
    }
}

/// The bound only keeps a failure from hanging the suite.
fn in_time<T: Send + 'static>(wait: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, outcome) = std::sync::mpsc::channel();
    thread::spawn(move || _ = sender.send(wait()));
    outcome.recv_timeout(Duration::from_secs(120)).expect("the server should answer")
}

#[test]
fn a_slow_call_holds_up_nothing_and_gets_no_reply_once_cancelled() {
    let mut peer = start(Limits::default());
    peer.call(1, "hang");
    peer.ping();
    peer.call(2, "big");
    assert_eq!(peer.next()["id"], 2);
    peer.cancel(1);
    assert_eq!(peer.finish(), Vec::<Value>::new());
}

#[test]
fn slow_calls_in_a_row_share_their_threads() {
    let mut peer = start(Limits::default());
    for id in 0..50 {
        peer.call(id, "hang");
        peer.ping();
        peer.cancel(id);
        while peer.hanging.load(SeqCst) > 0 {
            thread::sleep(Duration::from_millis(1));
        }
    }
    // Two are enough, unless a busy machine holds one up.
    assert!(peer.threads.lock().unwrap().len() < 25);
    assert!(peer.finish().is_empty());
}

#[test]
fn calls_past_the_limit_wait_while_pings_and_cancellations_pass() {
    let mut peer = start(Limits { running_calls: 2, ..Limits::default() });
    (0..10).for_each(|id| peer.call(id, "hang"));
    peer.call(10, "big");
    peer.ping();
    let hanging = peer.hanging.clone();
    in_time(move || {
        while hanging.load(SeqCst) < 2 {
            thread::yield_now();
        }
    });
    peer.ping();
    assert_eq!(peer.hanging.load(SeqCst), 2);
    (0..10).for_each(|id| peer.cancel(id));
    assert_eq!(peer.next()["id"], 10);
}

#[test]
fn everything_received_is_answered_whole_after_the_end_of_input() {
    for limits in
        [Limits::default(), Limits { request_bytes: 0, reply_bytes: 0, ..Limits::default() }]
    {
        let mut peer = start(limits);
        (0..40).for_each(|id| peer.call(id, "big"));
        let mut ids: Vec<_> =
            peer.finish().iter().map(|reply| reply["id"].as_u64().unwrap()).collect();
        ids.sort();
        assert_eq!(ids, Vec::from_iter(0..40));
    }
}

#[test]
fn bad_lines_get_an_error_and_the_server_goes_on() {
    let mut peer = start(Limits {
        message: MessageLimits { bytes: 100, ..Default::default() },
        ..Limits::default()
    });
    for (line, code) in
        [(&b"hello"[..], -32700), (b"\xff\xfe", -32700), (&[b'x'; 5000], -32600), (b"{}", -32600)]
    {
        peer.send(line);
        assert_eq!(peer.next()["error"]["code"], code);
        peer.send(" \r");
        peer.ping();
    }
}

#[test]
fn a_client_that_stops_listening_ends_the_server() {
    let mut peer = start(Limits::default());
    peer.call(1, "hang");
    peer.call(2, "big");
    peer.output = None;
    in_time(move || peer.server.join().unwrap().unwrap());
}
