//! Five HTTP+SSE clients make five different calls at once, and print their timings:
//! `cargo run --release --example five_clients`.
#![expect(clippy::print_stdout, reason = "this is no stdio server")]

use std::io::{BufRead, BufReader};
use std::sync::Barrier;
use std::time::Instant;

use fs_sandbox::{Folder, Sandbox};
use fs_tools::FileTools;
use mcp_dispatch::Dispatcher;
use serde_json::{Value, json};
use transport_sse::{Auth, Config, Endpoint, Listener};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let sandbox = Sandbox::builder().folder(Folder::new(env!("CARGO_MANIFEST_DIR"))).build()?;
    let dispatcher = FileTools::new(sandbox).add_to(Dispatcher::builder("files", "1.0.0"))?.build();
    let listener =
        Listener::hyper("127.0.0.1:0", Endpoint::new(dispatcher, Config::new(Auth::None))?)?;
    let server = format!("http://{}", listener.address());

    let calls = [
        ("list_directory", json!({})),
        ("read_file", json!({ "path": "five_clients.rs" })),
        ("search_files", json!({ "pattern": "**/*.rs" })),
        ("search_in_files", json!({ "query": "Listener" })),
        ("get_file_info", json!({ "path": "Cargo.toml" })),
    ];
    let mut clients = calls.iter().map(|_| Client::connect(&server)).collect::<Result<Vec<_>>>()?;
    let together = &Barrier::new(calls.len());
    let timings = std::thread::scope(|scope| {
        let threads: Vec<_> = (clients.iter_mut().zip(&calls))
            .map(|(client, (name, arguments))| {
                scope.spawn(move || {
                    together.wait();
                    let start = Instant::now();
                    let result = client
                        .request("tools/call", json!({ "name": name, "arguments": arguments }))?;
                    let text = result["content"][0]["text"]
                        .as_str()
                        .filter(|_| result["isError"].is_null());
                    Ok((start, Instant::now(), text.ok_or_else(|| result.to_string())?.len()))
                })
            })
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| "a client panicked")?)
            .collect::<Result<Vec<_>>>()
    })?;

    for ((name, _), (start, end, bytes)) in calls.iter().zip(&timings) {
        println!("{name:<16} {:>8.2?} {bytes:>6} bytes", *end - *start);
    }
    if let (Some(first), Some(last)) =
        (timings.iter().map(|it| it.0).min(), timings.iter().map(|it| it.1).max())
    {
        println!("{:<16} {:>8.2?}", "all five", last - first);
    }
    Ok(())
}

struct Client {
    agent: ureq::Agent,
    events: BufReader<ureq::BodyReader<'static>>,
    post_to: String,
    requests: u32,
}

impl Client {
    fn connect(server: &str) -> Result<Self> {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let events =
            BufReader::new(agent.get(format!("{server}/sse")).call()?.into_body().into_reader());
        let mut client = Self { agent, events, post_to: String::new(), requests: 0 };
        client.post_to = format!("{server}{}", client.next_data()?);
        let info = json!({ "name": "example", "version": "1.0.0" });
        client.request(
            "initialize",
            json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": info }),
        )?;
        client.post(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(client)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.post(
            &json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        )?;
        Ok(serde_json::from_str::<Value>(&self.next_data()?)?["result"].take())
    }

    fn post(&self, message: &Value) -> Result<()> {
        self.agent
            .post(&self.post_to)
            .content_type("application/json")
            .send(message.to_string())?;
        Ok(())
    }

    fn next_data(&mut self) -> Result<String> {
        let mut lines = (&mut self.events).lines().map_while(std::io::Result::ok);
        Ok(lines
            .find_map(|line| Some(line.strip_prefix("data: ")?.to_owned()))
            .ok_or("the stream ended")?)
    }
}
