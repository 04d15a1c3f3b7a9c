//! PDF extraction beside pdftotext, and what the cache saves.

use std::fs;

use end_to_end::pdf;
use serde_json::json;

use crate::clients::{Client, OURS, Piped};
use crate::{log_lines, median, middle, timed};

pub(crate) fn run() {
    let folder = tempfile::tempdir().unwrap();
    let page = log_lines(50 * 64);
    fs::write(folder.path().join("long.pdf"), pdf(&vec![&page; 500]))
        .and_then(|()| fs::create_dir(folder.path().join("many")))
        .unwrap();
    (0..200).for_each(|number| {
        fs::write(folder.path().join(format!("many/{number}.pdf")), pdf(&[&page; 5])).unwrap()
    });
    std::thread::sleep(std::time::Duration::from_millis(100));

    let uncached = |arguments: serde_json::Value, expected| {
        let once = |_| {
            let mut client = Piped::start(OURS, &[], folder.path());
            timed(|| assert!(client.call("read_file", arguments.clone()).contains(expected))).0
        };
        middle((0..3).map(once).collect())
    };
    let theirs = median(3, |_| {
        assert!(
            std::process::Command::new("pdftotext")
                .args(["long.pdf", "-"])
                .current_dir(&folder)
                .output()
                .unwrap()
                .stdout
                .len()
                > 1 << 20
        )
    });
    let whole = uncached(json!({ "path": "long.pdf", "offset": -52 }), "--- page 500 ---");
    println!(
        "- All of a 500-page PDF: {whole:.0} ms, against {theirs:.0} for pdftotext: {:.1}x",
        theirs / whole
    );
    println!(
        "- Its page 1: {:.0} ms; its first reply: {:.0} ms",
        uncached(json!({ "path": "long.pdf", "pages": "1" }), "000000049"),
        uncached(json!({ "path": "long.pdf" }), "000000049")
    );

    let mut client = Piped::start(OURS, &[], folder.path());
    let [first, second] = ["INFO", "trouble"].map(|query| {
        timed(|| assert_eq!(client.call("search_in_files", json!({ "path": "many", "query": query, "output": "count", "max_results": 200 })).matches("\t250").count(), 200)).0
    });
    println!("- Searching 200 PDFs: {first:.0} ms, then {second:.1} ms: {:.0}x", first / second);
}
