//! Documents' text is kept between runs, and never changes what is read.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use end_to_end::pdf;

use crate::harness::*;

const CACHED: [&str; 3] = ["R", "--cache-dir", "cache"];

fn with_documents(names: &[&str]) -> Tree {
    let tree = Tree::new(&[]);
    for name in names {
        write(&tree, name, "first words");
    }
    tree
}

fn write(tree: &Tree, name: &str, words: &str) {
    tree.write(name, pdf(&[words]));
    // Nothing is kept of a file until its times are old enough to tell a later change from.
    std::thread::sleep(Duration::from_millis(70));
}

fn texts(tree: &Tree) -> Vec<PathBuf> {
    let entries = fs::read_dir(tree.path("../cache/text")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn read_anew(tree: &Tree, path: &str) -> String {
    tree.serve_with(&CACHED).read(path).body
}

#[test]
fn a_later_run_takes_the_text_from_the_cache_until_the_file_changes() {
    let tree = with_documents(&["a.pdf"]);
    let first = read_anew(&tree, "a.pdf");
    let [text] = &texts(&tree)[..] else { panic!("{:?}", texts(&tree)) };
    let saved = || text.metadata().unwrap().modified().unwrap();
    let first_saved = saved();
    std::thread::sleep(Duration::from_millis(30));
    assert_eq!((read_anew(&tree, "a.pdf"), saved()), (first, first_saved));

    let modified = tree.path("a.pdf").metadata().unwrap().modified().unwrap();
    write(&tree, "a.pdf", "other words");
    let file = fs::File::options().write(true).open(tree.path("a.pdf")).unwrap();
    file.set_modified(modified).unwrap();
    assert!(read_anew(&tree, "a.pdf").contains("other words"));
}

#[test]
fn a_damaged_cache_costs_only_time() {
    let tree = with_documents(&["a.pdf"]);
    let expected = read_anew(&tree, "a.pdf");
    let text = &texts(&tree)[0];
    let whole = fs::read(text).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut damaged = whole.clone();
        damaged[rng.usize(..whole.len())] ^= 1 << rng.u8(..8);
        damaged.truncate(rng.usize(..2 * whole.len()));
        fs::write(text, damaged).unwrap();
        assert_eq!(read_anew(&tree, "a.pdf"), expected);
    }
}

#[test]
fn the_text_of_a_file_that_is_gone_or_denied_is_deleted() {
    let tree = with_documents(&["a.pdf", "gone.pdf", "denied.pdf"]);
    tree.write("z.zip", crate::archives::zip(&[("denied.pdf", &pdf(&["words"]))]));
    std::thread::sleep(Duration::from_millis(70));
    tree.write("../S/other", "");
    let search = json!({ "query": "words", "include_archives": true });
    tree.serve_with(&CACHED).call("search_in_files", search);
    assert_eq!(texts(&tree).len(), 4);
    fs::remove_file(tree.path("gone.pdf")).unwrap();

    let mut client = tree.serve_with(&[&CACHED[..], &["S", "--deny", "**/denied.pdf"]].concat());
    client.fails("denied", "read_file", json!({ "path": "R/denied.pdf" }));
    assert!((0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        texts(&tree).len() == 1
    }));
}

#[test]
fn the_cache_is_bounded_denied_and_can_be_turned_off() {
    let tree = with_documents(&["a.pdf", "b.pdf", "c.pdf"]);
    let search = |arguments: &[&str]| {
        let mut client = tree.serve_with(arguments);
        let hits = client.call("search_in_files", json!({ "query": "words", "output": "files" }));
        assert_eq!(hits.body, "a.pdf\nb.pdf\nc.pdf\n");
        client
    };
    search(&[&CACHED[..], &["--no-cache"]].concat());
    assert!(!tree.path("../cache").exists());

    tree.write("../small.toml", "[limits]\nstored_text_bytes = 250");
    search(&[&CACHED[..], &["--config", "small.toml"]].concat());
    let bytes: u64 = texts(&tree).iter().map(|text| text.metadata().unwrap().len()).sum();
    assert!((1..=250).contains(&bytes), "{bytes}");

    let mut inside = search(&["R", "--cache-dir", "R/cache"]);
    inside.fails("denied", "list_directory", json!({ "path": "cache/text" }));
}

#[test]
#[cfg(unix)]
fn a_cache_that_others_can_enter_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let tree = with_documents(&["a.pdf", "b.pdf"]);
    read_anew(&tree, "a.pdf");
    let folder = tree.path("../cache/text");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(read_anew(&tree, "b.pdf").contains("first words"));
    assert_eq!(texts(&tree).len(), 1);
}
