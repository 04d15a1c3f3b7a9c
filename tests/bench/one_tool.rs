//! The same one-tool server on our crates and on the official Rust SDK: what it takes to build and to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::clients::{Client, Http, Piped, Process, request, text_of};
use crate::{middle, timed};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/one_tool");
const CONNECTIONS: usize = 16;
const CALLS: usize = 48_000;
const ROUNDS: usize = 7;

/// One library's server for one transport.
struct Server {
    library: &'static str,
    transport: &'static str,
    built: tempfile::TempDir,
}

pub(crate) fn run() {
    println!("| Measure | Ours | rmcp | Ours over rmcp |\n|---|---|---|---|");
    for transport in ["stdio", "http"] {
        let servers = ["ours", "rmcp"].map(|library| Server {
            library,
            transport,
            built: tempfile::tempdir().unwrap(),
        });
        let print = |name: &str, decimals: usize, [ours, theirs]: [f64; 2]| {
            let ratio = ours / theirs;
            println!(
                "| {transport}: {name} | {ours:.decimals$} | {theirs:.decimals$} | {ratio:.2} |"
            );
        };
        let row = |name: &str, decimals: usize, measure: &dyn Fn(&Server) -> f64| {
            print(name, decimals, servers.each_ref().map(measure));
        };
        row("lines", 0, &Server::lines);
        row("crates", 0, &Server::crates);
        let with_defaults = servers[1].count_crates(&["--features", "rmcp/default"]);
        print("crates, with rmcp's default features", 0, [servers[0].crates(), with_defaults]);
        row("clean debug build, s", 1, &|server| server.build_seconds("dev"));
        row("clean release build, s", 1, &|server| server.build_seconds("release"));
        row("binary, MB", 2, &|server| server.binary().metadata().unwrap().len() as f64 / 1e6);
        // In turns, since the machine's speed drifts.
        let round = |_| servers.each_ref().map(Server::calls_per_cpu_second);
        let (ours, theirs) = (0..ROUNDS).map(round).map(|[ours, theirs]| (ours, theirs)).unzip();
        print("calls per CPU second", 0, [middle(ours), middle(theirs)]);
    }
}

impl Server {
    fn cargo(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("cargo");
        command.args(arguments).current_dir(Path::new(SOURCES).join(self.library));
        command.args([
            "--quiet",
            "--locked",
            "--no-default-features",
            "--features",
            self.transport,
        ]);
        // Cargo's default, as in an embedder's project. This workspace's own is for its binary.
        command.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16");
        let output = command.env("CARGO_TARGET_DIR", self.built.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn binary(&self) -> PathBuf {
        self.built.path().join(format!("release/{}-{}", self.library, self.transport))
    }

    fn lines(&self) -> f64 {
        let path = format!("{SOURCES}/{}/{}.rs", self.library, self.transport);
        let source = std::fs::read_to_string(path).unwrap();
        source.lines().filter(|line| !line.is_empty()).count() as f64
    }

    /// All that are compiled for it, the library's own included. It downloads them too, so no build does.
    fn crates(&self) -> f64 {
        self.count_crates(&[])
    }

    fn count_crates(&self, flags: &[&str]) -> f64 {
        let tree =
            self.cargo(&[&["tree", "--edges", "normal,build", "--prefix", "none"], flags].concat());
        let crates: BTreeSet<_> =
            tree.lines().skip(1).map(|line| line.split(" (").next()).collect();
        crates.len() as f64
    }

    fn build_seconds(&self, profile: &str) -> f64 {
        timed(|| self.cargo(&["build", "--profile", profile])).0 / 1000.0
    }

    fn calls_per_cpu_second(&self) -> f64 {
        let binary = self.binary();
        let binary = binary.to_str().unwrap();
        let mut params = json!({ "name": "add", "arguments": { "left": 1.5, "right": 2 } });
        if self.transport == "stdio" {
            let mut client = Piped::start(binary, &[], Path::new(""));
            call_often(&mut client, &params, CALLS);
            return CALLS as f64 / client.process.cpu_seconds();
        }

        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut process = Process::start(binary, &[], Path::new(""));
        let address = process.address();
        std::thread::scope(|scope| {
            for _ in 0..CONNECTIONS {
                scope.spawn(|| {
                    let mut client = Http::connect(&address);
                    client.headers = "Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: add\r\n";
                    call_often(&mut client, &params, CALLS / CONNECTIONS);
                });
            }
        });
        CALLS as f64 / process.cpu_seconds()
    }
}

fn call_often(client: &mut dyn Client, params: &Value, count: usize) {
    let call = request("tools/call", params);
    for _ in 0..count {
        assert_eq!(text_of(&client.exchange(&call)), "3.5");
    }
}
