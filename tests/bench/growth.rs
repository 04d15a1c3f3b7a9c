//! Work that is paged to its end, at two sizes. Ten times the input should take ten times the CPU.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::clients::{Client, OURS, Piped};
use crate::log_lines;

pub(crate) fn run() {
    println!("| Work | 1x, CPU ms | 10x | Ratio |\n|---|---|---|---|");
    let files = |folder: &Path, scale: usize| {
        for number in 0..10_000 * scale {
            fs::write(folder.join(format!("file-{number}.txt")), "").unwrap();
        }
    };
    row("List 10,000 entries", files, "list_directory", &json!({}));
    row("Find them by name", files, "search_files", &json!({ "pattern": "*.txt" }));

    let packed = |folder: &Path, scale: usize| {
        let text = log_lines(scale * (2 << 20));
        fs::write(folder.join("log.gz"), end_to_end::gzip(text.as_bytes())).unwrap();
    };
    row("Read 2 MB from a `.gz`", packed, "read_file", &json!({ "path": "log.gz" }));

    let log = |folder: &Path, scale: usize| {
        fs::write(folder.join("log"), log_lines(scale * (20 << 20))).unwrap();
    };
    row("The hits in a file of 20 MB", log, "search_in_files", &json!({ "query": "00 INFO" }));

    let nothing = json!({ "query": "absent" });
    let documents = |folder: &Path, scale: usize| {
        let page = log_lines(3500);
        for number in 0..200 * scale {
            let pdf = end_to_end::pdf(&[page.as_str(); 20]);
            fs::write(folder.join(format!("{number}.pdf")), pdf).unwrap();
        }
    };
    row("Search 200 PDFs of 20 pages again", documents, "search_in_files", &nothing);

    let levels = |folder: &Path, scale: usize| {
        let mut path = folder.to_owned();
        for _ in 0..100 * scale {
            path.push("d");
            fs::create_dir(&path).and_then(|()| fs::write(path.join("f"), "text")).unwrap();
        }
    };
    row("Search 100 levels of directories", levels, "search_in_files", &nothing);
}

fn row(work: &str, lay_out: impl Fn(&Path, usize), tool: &str, arguments: &Value) {
    let [small, large] = [1, 10].map(|scale| {
        let folder = tempfile::tempdir().unwrap();
        lay_out(folder.path(), scale);
        // Nothing is remembered of what has only just changed.
        std::thread::sleep(std::time::Duration::from_millis(100));
        let mut client = Piped::start(OURS, &[], folder.path());
        page_to_the_end(&mut client, tool, arguments.clone());

        // The system counts CPU time in hundredths of a second.
        let before = client.process.cpu_seconds();
        let mut rounds = 0.0;
        while client.process.cpu_seconds() - before < 1.0 {
            page_to_the_end(&mut client, tool, arguments.clone());
            rounds += 1.0;
        }
        (client.process.cpu_seconds() - before) * 1000.0 / rounds
    });
    println!("| {work} | {small:.1} | {large:.0} | {:.1}x |", large / small);
}

fn page_to_the_end(client: &mut Piped, tool: &str, mut arguments: Value) {
    loop {
        let reply = client.call(tool, arguments.clone());
        let note = reply.lines().next().unwrap_or_default();
        let Some((_, rest)) = note.split_once("cursor=\"") else { return };
        arguments["cursor"] = rest.split('"').next().into();
    }
}
