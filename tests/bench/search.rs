//! Searches of large trees, beside ripgrep and fd.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::clients::{Client, OURS, Piped};
use crate::{middle, timed};

const QUERIES: usize = 9;

/// The file that is edited before a search.
const EDITED: &str = "edited-by-the-benchmark.txt";

pub(crate) fn run() {
    println!(
        "| Tree | Work | Ours, ms | Peer, ms | Ratio | Of the sums |\n|---|---|---|---|---|---|"
    );
    for (name, variable) in [("Linux", "LINUX_TREE"), ("Rust library", "SECOND_TREE")] {
        tree(name, Path::new(&std::env::var(variable).unwrap()));
    }
}

fn tree(name: &str, root: &Path) {
    let peer = |program: &str, arguments: &[&str]| {
        let output = Command::new(program)
            .args(["--no-require-git", "--no-ignore-parent"])
            .args(arguments)
            .arg(".")
            .current_dir(root)
            .output()
            .unwrap();
        sorted(&String::from_utf8_lossy(&output.stdout).replace("./", ""))
    };
    let files = peer("rg", &["--files"]);
    let (words, names) = queries(root, &files);
    let row = |work: &str, pairs: Vec<(f64, f64)>| {
        let (ours, theirs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let in_all = theirs.iter().sum::<f64>() / ours.iter().sum::<f64>();
        let (ours, theirs) = (middle(ours), middle(theirs));
        let ratio = theirs / ours;
        println!("| {name} | {work} | {ours:.1} | {theirs:.0} | {ratio:.1}x | {in_all:.1}x |");
    };
    let compare = |client: &mut Piped, tool, arguments, program, flags: &[&str]| {
        // The peer goes first, since a search of ours may leave its index being built.
        let (theirs, expected) = timed(|| peer(program, flags));
        let (ours, text) = timed(|| client.call(tool, arguments));
        assert!(text.contains("cursor=") || sorted(&text) == expected, "{flags:?}: {text}");
        (ours, theirs)
    };
    let search = |client: &mut Piped, query: &String| {
        let arguments = json!({
            "query": query, "regex": !query.chars().all(is_in_identifier), "case_sensitive": true,
            "output": "files", "max_results": 1000,
        });
        compare(client, "search_in_files", arguments, "rg", &["-l", query])
    };
    // The edit adds a hit, which the search must find.
    let after_an_edit = |client: &mut Piped, (query, hit): (String, &String)| {
        client.call("write_file", json!({ "path": EDITED, "content": hit, "overwrite": true }));
        search(client, &query)
    };
    let by_name = |client: &mut Piped, name: &String| {
        compare(
            client,
            "search_files",
            json!({ "pattern": name, "recursive": true }),
            "fd",
            &["-iF", name],
        )
    };

    row(
        "First content search, against ripgrep",
        words[..5].iter().map(|word| search(&mut Piped::start(OURS, &[], root), word)).collect(),
    );
    for (flags, suffix) in
        [(&["--allow-write"][..], ""), (&["--allow-write", "--watch"], " with `--watch`")]
    {
        let mut client = Piped::start(OURS, flags, root);
        client.call("search_in_files", json!({ "query": "a first search, which finds nothing" }));
        let ready = wait_until_idle(&client);
        row(
            &format!("Identifiers on a quiet tree{suffix}"),
            words.iter().map(|word| search(&mut client, word)).collect(),
        );
        row(
            &format!("Literals and regexes, each after an edit{suffix}"),
            mixed(&words).map(|query| after_an_edit(&mut client, query)).collect(),
        );
        client.call("delete_file", json!({ "path": EDITED }));
        row(
            &format!("Name search{suffix}, against fd"),
            names.iter().map(|name| by_name(&mut client, name)).collect(),
        );
        println!(
            "| {name} | {} files; index ready in {ready:.1?}, peak {:.0} MB | | | | |",
            files.len(),
            client.process.megabytes("VmHWM")
        );
    }
}

/// A long identifier and a name from files spread evenly over the tree, so that none is chosen by us.
fn queries(root: &Path, files: &[String]) -> (Vec<String>, Vec<String>) {
    let query = |path: &String| {
        let text = std::fs::read_to_string(root.join(path)).ok()?;
        let words = text.split(|character| !is_in_identifier(character));
        let words: Vec<_> =
            words.filter(|word| (14..40).contains(&word.len()) && word.contains('_')).collect();
        Some((
            words.get(words.len() / 2)?.to_string(),
            path.rsplit('/').next().filter(|name| name.len() > 8)?.to_owned(),
        ))
    };
    files
        .chunks(files.len() / QUERIES + 1)
        .filter_map(|chunk| chunk[chunk.len() / 2..].iter().find_map(query))
        .unzip()
}

fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Each word, a shorter literal and two kinds of regex that are made from it, with a text that they match.
fn mixed(words: &[String]) -> impl Iterator<Item = (String, &String)> {
    words.iter().flat_map(|word| {
        let (front, last) = word.trim_matches('_').rsplit_once('_').unwrap_or(("", word));
        let first = front.split('_').next().unwrap_or_default();
        let queries = [
            word.clone(),
            word[..word.len() * 2 / 3].to_owned(),
            format!("{front}_({last}|get|put)"),
            format!("{first}.*{last}"),
        ];
        queries.map(|query| (query, word))
    })
}

fn wait_until_idle(client: &Piped) -> Duration {
    let started = Instant::now();
    let mut used = -1.0;
    while std::mem::replace(&mut used, client.process.cpu_seconds()) < used {
        std::thread::sleep(Duration::from_millis(250));
    }
    started.elapsed()
}

fn sorted(paths: &str) -> Vec<String> {
    let paths = paths.lines().filter(|line| !line.starts_with("[note] "));
    let mut paths: Vec<_> = paths
        .map(|line| line.split('\t').next().unwrap().trim_end_matches('@').to_owned())
        .collect();
    paths.sort();
    paths
}
