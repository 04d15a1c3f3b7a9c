//! A sandbox that remembers its directories sees what one that doesn't would.

use std::time::Duration;

use fs_sandbox::{Hidden, Kind, TreeOptions};

use super::*;

/// Runs `test` with and without a watch. It gets a tree whose folder `served` has been walked.
fn each_way(files: &[&str], served: &str, test: impl Fn(&Tree, &Sandbox)) {
    for watch in [false, true] {
        let tree = Tree::new(files);
        let options = TreeOptions { watch, ..TreeOptions::default() };
        let sandbox = serve([tree.folder(served)]).remembering(options);
        remember(&sandbox);
        test(&tree, &sandbox);
    }
}

fn remember(sandbox: &Sandbox) {
    // A directory is kept only once its times are old enough to tell a later change from.
    std::thread::sleep(Duration::from_millis(70));
    visible(sandbox);
    walked(sandbox);
}

fn walked(sandbox: &Sandbox) -> Vec<String> {
    paths_of(&sandbox.walk("").unwrap()).0
}

#[test]
fn directories_that_swap_names_are_each_seen_under_the_new_one() {
    each_way(&["R/a/in/1", "R/b/in/2"], "R", |tree, sandbox| {
        for (from, to) in [("R/a", "R/c"), ("R/b", "R/a"), ("R/c", "R/b")] {
            fs::rename(tree.path(from), tree.path(to)).unwrap();
        }
        assert_eq!(walked(sandbox), ["a", "a/in", "a/in/2", "b", "b/in", "b/in/1"]);
        remember(sandbox);
        tree.write("R/a/in/3", "");
        assert_eq!(paths_of(&sandbox.walk("a/in").unwrap()).0, ["a/in/2", "a/in/3"]);
    });
}

#[test]
fn a_change_to_ignore_rules_counts_at_once_wherever_they_are() {
    let sources = ["R/.gitignore", "R/.git/info/exclude", "R/web/.gitignore", "R/web/in/.ignore"];
    let files = [&sources[..], &["R/web/in/a", "R/web/in/b"]].concat();
    for served in ["R", "R/web"] {
        each_way(&files, served, |tree, sandbox| {
            let sees_a = || walked(sandbox).iter().any(|path| path.ends_with("in/a"));
            for source in sources {
                tree.write(source, "a");
                assert!(!sees_a(), "{source}");
                tree.write(source, "");
                assert!(sees_a(), "{source}");
            }
        });
    }
}

#[test]
fn a_file_that_becomes_a_secret_is_no_longer_listed() {
    each_way(&["R/in/a.pem"], "R", |tree, sandbox| {
        tree.write("R/in/a.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
        assert_eq!(walked(sandbox), ["in", "in/a.pem"]);
        tree.write("R/in/a.pem", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n");
        assert_eq!(walked(sandbox), ["in"]);
    });
}

#[test]
#[cfg(unix)]
fn the_target_of_a_new_link_with_a_secret_name_is_no_longer_listed() {
    each_way(&["R/in/settings"], "R", |tree, sandbox| {
        tree.link("R/.env", "in/settings");
        assert!((0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            walked(sandbox) == ["in"]
        }));
    });
}

#[test]
fn a_narrower_sandbox_sees_no_more_for_sharing_the_listings() {
    each_way(&["R/in/a.md", "R/in/b.txt"], "R", |_, sandbox| {
        assert_eq!(walked(&sandbox.narrow(&["**/*.md"]).unwrap()), ["in", "in/a.md"]);
        assert_eq!(walked(sandbox), ["in", "in/a.md", "in/b.txt"]);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_change_costs_a_watch_only_the_stamps_of_its_directory() {
    let tree = Tree::new(&["R/a/f", "R/b/f"]);
    let sandbox = tree.sandbox().remembering(TreeOptions { watch: true, ..Default::default() });
    let is_known = |path| {
        let directory = sandbox.list(path).unwrap();
        let file = directory.entries().last().unwrap();
        let was_known = file.known_stamp().is_some();
        assert_eq!(file.stamp().unwrap(), file.metadata().unwrap().stamp());
        was_known
    };
    assert_eq!(["a", "b"].map(is_known), [false, false]);
    tree.write("R/a/e", "");
    assert_eq!(["a", "b"].map(is_known), [false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_watch_sees_a_write_through_a_new_hard_link_in_any_folder_or_new_directory() {
    for link in ["R/link", "R/new/deeper/link", "S/link"] {
        let tree = Tree::new(&["R/in/.gitignore", "R/in/a", "S/b"]);
        let options = TreeOptions { watch: true, ..TreeOptions::default() };
        let sandbox = serve([tree.folder("R"), tree.folder("S")]).remembering(options);
        let sees_a = || walked(&sandbox).contains(&"R/in/a".to_owned());
        assert!(sees_a());
        fs::create_dir_all(tree.path(link).parent().unwrap()).unwrap();
        fs::hard_link(tree.path("R/in/.gitignore"), tree.path(link)).unwrap();
        tree.write(link, "a");
        assert!(!sees_a(), "{link}");
    }
}

#[test]
fn a_walk_resumes_anywhere_in_a_directory_too_large_to_plan_at_once() {
    let names = Vec::from_iter((0..2500).map(|number| format!("R/in/{number:04}")));
    each_way(&Vec::from_iter(names.iter().map(String::as_str)), "R", |_, sandbox| {
        let mut walk = sandbox.walk("").unwrap();
        walk.from = ResolvedPath::from_names("in/0007");
        let expected = Vec::from_iter(names[7..].iter().map(|name| &name[2..]));
        assert_eq!(paths_of(&walk).0, expected);
    });
}

#[test]
fn people_get_directories_first_and_names_whatever_their_case() {
    let tree = Tree::new(&["R/b", "R/C", "R/z/a", "R/.hidden", "R/.env"]);
    let directory = tree.sandbox().list("").unwrap();
    let sorted = directory.sorted(Hidden::LeftOut);
    assert_eq!(Vec::from_iter(sorted.entries_from(0).map(|entry| entry.name())), ["z", "b", "C"]);
    assert_eq!((sorted.count_left_out(), sorted.position_of("bb", Kind::File)), (1, 2));
}
