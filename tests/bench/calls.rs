//! Every tool through every interface, beside two other file servers.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::clients::{Client, Http, OURS, Piped, Process, library, request, text_of, tool_call};
use crate::{log_lines, median, middle, timed};

const PEERS: [(&str, &[&str]); 2] =
    [("rust-mcp-filesystem", &["--allow-write"]), ("mcp-server-filesystem", &[])];

/// Slow work is repeated only for this long.
const PATIENCE: Duration = Duration::from_millis(500);

type Call = (&'static str, Value);

/// One piece of work: our call, the peers' where they have one, and what every answer must hold.
struct Work {
    name: String,
    ours: Call,
    theirs: [Option<Call>; 2],
    expected: &'static str,
}

fn works(root: &Path, scale: usize) -> Vec<Work> {
    let work = |name: String, ours: Call, theirs: [Option<Call>; 2], expected| Work {
        name,
        ours,
        theirs,
        expected,
    };
    let both = |call: Call| [Some(call.clone()), Some(call)];
    let [file, log, many, scratch, new] =
        ["file", "log", "many", "scratch/f", "scratch/new"].map(|name| root.join(name));
    let path = json!({ "path": file });
    let kilobytes = 4 * scale;
    let entries = 200 * scale;
    let written = json!({ "path": scratch, "content": log_lines(kilobytes << 10) });
    let edits = json!([{ "oldText": "000000001 INFO", "newText": "000000001 WARN" }]);
    let edit = ("edit_file", json!({ "path": scratch, "edits": edits }));
    let transfer = json!({ "source": scratch, "destination": new });
    let make = ("create_directory", json!({ "path": new }));
    let moving = ("move_file", transfer.clone());
    let sized = |name| format!("{name} {kilobytes} KB");
    let mut overwrite = written.clone();
    overwrite["overwrite"] = true.into();
    vec![
        work(
            sized("Read"),
            ("read_file", path.clone()),
            both(("read_text_file", path.clone())),
            "000000063 INFO",
        ),
        work(
            sized("Info on"),
            ("get_file_info", path.clone()),
            both(("get_file_info", path)),
            "size",
        ),
        work(
            format!("List {entries} with sizes"),
            ("list_directory", json!({ "path": many })),
            both(("list_directory_with_sizes", json!({ "path": many }))),
            "entry-199",
        ),
        work(
            format!("Find a name in {entries}"),
            ("search_files", json!({ "path": many, "pattern": "*y-199" })),
            both(("search_files", json!({ "path": many, "pattern": "*y-199" }))),
            "entry-199",
        ),
        work(
            format!("Search {entries} files"),
            ("search_in_files", json!({ "path": many, "query": "text 199." })),
            [
                Some((
                    "search_files_content",
                    json!({ "path": many, "pattern": "*", "query": "text 199." }),
                )),
                None,
            ],
            "entry-199",
        ),
        work(
            format!("Last {} lines of 300 MB", 50 * scale),
            ("read_file", json!({ "path": log, "offset": -50 * scale as i64 })),
            [
                Some(("tail_file", json!({ "path": log, "lines": 50 * scale }))),
                Some(("read_text_file", json!({ "path": log, "tail": 50 * scale }))),
            ],
            "004687499 INFO",
        ),
        work(sized("Write"), ("write_file", overwrite), both(("write_file", written)), ""),
        work(sized("Edit"), edit.clone(), both(edit), "WARN"),
        work(
            sized("Append to"),
            ("append_to_file", json!({ "path": scratch, "content": "line\n" })),
            [None, None],
            "",
        ),
        work(
            sized("Replace in"),
            (
                "replace_in_files",
                json!({ "path": scratch, "query": "INFO", "replacement": "WARN" }),
            ),
            [None, None],
            "",
        ),
        work(sized("Move"), moving.clone(), both(moving), ""),
        work(sized("Copy"), ("copy_file", transfer), [None, None], ""),
        work(sized("Delete"), ("delete_file", json!({ "path": scratch })), [None, None], ""),
        work("Create a directory".into(), make.clone(), both(make), ""),
    ]
}

pub(crate) fn run() {
    let home = tempfile::tempdir().unwrap();
    let state = tempfile::tempdir().unwrap();
    let root = home.path().join("files");
    fs::create_dir_all(root.join("many"))
        .and_then(|()| fs::write(root.join("log"), log_lines(300_000_000)))
        .unwrap();
    fs::File::open(root.join("log")).unwrap().sync_all().unwrap();
    let flags = ["--allow-write", "--max-reply-bytes", "1000000"];
    let mut server = Process::start(
        OURS,
        &[&flags[..], &["--http", "--no-auth", "--port", "0"]].concat(),
        &root,
    );
    let mut stdio = Piped::start(OURS, &flags, &root);
    let address = server.address();
    let library = library(&root, state.path());
    let mut peers = PEERS.map(|(program, flags)| Piped::start(program, flags, &root));
    let mut echo = Piped::of(Process::start("cat", &[], Path::new("-")));
    let floor = median(2000, |_| drop(echo.exchange(&request("ping", &json!({})))));

    println!(
        "Milliseconds. The ratio is the better peer's time over ours on stdio, both less an echo's {floor:.3}.\n"
    );
    println!(
        "| Work | Library | stdio | HTTP | rust-mcp-filesystem | Official | Ratio |\n|---|---|---|---|---|---|---|"
    );
    for scale in [1, 10] {
        let contents = log_lines((4 * scale) << 10);
        fs::write(root.join("file"), &contents).unwrap();
        (0..200 * scale).for_each(|number| {
            fs::write(root.join(format!("many/entry-{number}")), format!("text {number}.\n"))
                .unwrap()
        });
        for Work { name, ours, theirs, expected } in works(&root, scale) {
            let changes = fs_tools::is_writing_tool(ours.0);
            let measure = |call: &mut dyn FnMut() -> (f64, String)| {
                let once = |_| {
                    if changes {
                        _ = fs::remove_dir_all(root.join("scratch"));
                        fs::create_dir(root.join("scratch"))
                            .and_then(|()| fs::write(root.join("scratch/f"), &contents))
                            .unwrap();
                    }
                    let (time, text) = call();
                    assert!(text.contains(expected), "{name}: {text}");
                    time
                };
                let started = Instant::now();
                let has_time = |run: &usize| *run < 1 || started.elapsed() < PATIENCE;
                middle(
                    (0..if changes { 30 } else { 3000 }).take_while(has_time).map(once).collect(),
                )
            };
            let over = |client: &mut dyn Client, (tool, arguments): &Call| {
                let message = tool_call(tool, arguments);
                measure(&mut || {
                    Some(timed(|| client.exchange(&message)))
                        .map(|(time, reply)| (time, text_of(&reply)))
                        .unwrap()
                })
            };
            let session = mcp_dispatch::Session::new("bench");
            let direct = measure(&mut || {
                timed(|| {
                    library
                        .call_tool(&session, ours.0, ours.1.clone())
                        .unwrap()
                        .first_text()
                        .unwrap()
                        .to_owned()
                })
            });
            let piped = over(&mut stdio, &ours);
            let posted = over(&mut Http::connect(&address), &ours);
            let others: Vec<_> = peers
                .iter_mut()
                .zip(&theirs)
                .map(|(peer, call)| call.as_ref().map(|call| over(peer, call)))
                .collect();
            let ratio = others
                .iter()
                .flatten()
                .copied()
                .min_by(f64::total_cmp)
                .map(|best| format!("{:.1}x", (best - floor) / (piped - floor)));
            let others: Vec<_> = others
                .iter()
                .map(|time| time.map(|time| format!("{time:.3}")).unwrap_or_default())
                .collect();
            println!(
                "| {name} | {direct:.3} | {piped:.3} | {posted:.3} | {} | {} |",
                others.join(" | "),
                ratio.unwrap_or_default()
            );
        }
    }
    let mut undo = |_| {
        let reply = stdio.call("append_to_file", json!({ "path": "file", "content": "line\n" }));
        let id = reply.split('"').nth(1).expect("a change has an id");
        timed(|| stdio.call("undo", json!({ "change": id }))).0
    };
    println!("| Undo an append | | {:.3} | | | | |", middle((0..30).map(&mut undo).collect()));
}

/// Changes beside the least that replaces a file durably, in turns, since a disk's speed drifts.
pub(crate) fn writes() {
    let home = tempfile::tempdir().unwrap();
    let mut server = Piped::start(OURS, &["--allow-write"], home.path());
    let contents = log_lines(4 << 10);
    let bare = |name: &str| {
        let temporary = home.path().join("temporary");
        let mut file = fs::File::create_new(&temporary).unwrap();
        file.write_all(contents.as_bytes()).and_then(|()| file.sync_all()).unwrap();
        fs::rename(temporary, home.path().join(name)).unwrap();
        fs::File::open(home.path()).unwrap().sync_all().unwrap();
    };
    let edits = json!([{ "old_text": "000000001 INFO", "new_text": "000000001 WARN" }]);
    let rewritten = contents.replace("INFO", "WARN");
    println!("| Work | ms | Bare | Share |\n|---|---|---|---|");
    for (work, files, tool, arguments) in [
        (
            "Write 4 KB",
            1,
            "write_file",
            json!({ "path": "0", "content": rewritten, "overwrite": true }),
        ),
        ("Edit 4 KB", 1, "edit_file", json!({ "path": "0", "edits": edits })),
        (
            "Replace in 100 such files",
            100,
            "replace_in_files",
            json!({ "path": ".", "query": "000000001 INFO", "replacement": "WARN" }),
        ),
    ] {
        let message = tool_call(tool, &arguments);
        let all_bare = || (0..files).for_each(|number| bare(&number.to_string()));
        let once = |_| {
            let (bare_time, ()) = timed(all_bare);
            let (time, reply) = timed(|| server.exchange(&message));
            assert!(text_of(&reply).contains("change="), "{reply}");
            (time, bare_time)
        };
        let (times, bare_times) = (0..(300 / files).max(15)).map(once).unzip();
        let (time, bare_time) = (middle(times), middle(bare_times));
        println!("| {work} | {time:.2} | {bare_time:.2} | {:.2} |", time / bare_time);
    }
}

pub(crate) fn start() {
    let folder = tempfile::tempdir().unwrap();
    println!("| Server | Start to tool list, ms | Idle memory, MB |\n|---|---|---|");
    for program in [OURS, PEERS[0].0, PEERS[1].0] {
        let once = |_| {
            let (time, client) = timed(|| {
                let mut client = Piped::start(program, &[], folder.path());
                assert!(
                    client.exchange(&request("tools/list", &json!({}))).contains("list_directory")
                );
                client
            });
            (time, client.process.megabytes("VmRSS"))
        };
        let (times, memories) = (0..9).map(once).unzip();
        println!("| {program} | {:.1} | {:.1} |", middle(times), middle(memories));
    }
}
