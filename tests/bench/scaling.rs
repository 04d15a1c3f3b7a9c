//! Work whose cost must not grow with the size of a file or of the history.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::clients::{Client, OURS, Piped};
use crate::{log_lines, median, timed};

pub(crate) fn run() {
    let folder = tempfile::tempdir().unwrap();
    let megabyte = log_lines(1 << 20);
    for (name, megabytes) in [("3 MB", 3), ("3 GB", 3000)] {
        let mut file = fs::File::create(folder.path().join(name)).unwrap();
        (0..megabytes).for_each(|_| file.write_all(megabyte.as_bytes()).unwrap());
        file.sync_all().unwrap();
    }
    fs::write(folder.path().join("1 KB"), log_lines(1024)).unwrap();
    let start = || Piped::start(OURS, &["--allow-write"], folder.path());
    let append = |client: &mut Piped, path| {
        median(200, |_| {
            drop(client.call("append_to_file", json!({ "path": path, "content": "x\n" })))
        })
    };

    println!("| Work | ms | Peak MB |\n|---|---|---|");
    let row = |work: String, time: f64, client: &Piped| {
        println!("| {work} | {time:.2} | {:.1} |", client.process.megabytes("VmHWM"))
    };
    for (work, offset, path) in [
        ("First page", 1, "3 MB"),
        ("First page", 1, "3 GB"),
        ("Tail", -50, "3 MB"),
        ("Tail", -50, "3 GB"),
    ] {
        let mut client = start();
        row(
            format!("{work} of {path}"),
            median(200, |_| {
                drop(client.call("read_file", json!({ "path": path, "offset": offset })))
            }),
            &client,
        );
    }
    let mut client = start();
    for path in ["1 KB", "3 GB"] {
        row(format!("Append to {path}"), append(&mut client, path), &client);
    }
    (0..48).for_each(|_| _ = append(&mut client, "3 MB"));
    row("Append to 1 KB after 10,000 changes".into(), append(&mut client, "1 KB"), &client);

    for number in 0..1000 {
        let directory = folder.path().join(format!("src/{}", number % 50));
        fs::create_dir_all(&directory)
            .and_then(|()| {
                fs::write(directory.join(number.to_string()), log_lines(8192) + "old_name()\n")
            })
            .unwrap();
    }
    let (time, reply) = timed(|| {
        client.call(
            "replace_in_files",
            json!({ "path": "src", "query": "old_name", "replacement": "new_name" }),
        )
    });
    assert!(reply.contains("in 1000 files"));
    row("Rename across 1,000 files".into(), time, &client);
}
