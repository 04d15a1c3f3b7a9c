//! Seeing what was changed, comparing files, and undoing a part.

use crate::harness::*;

fn edits(pairs: &[(&str, &str, &str)]) -> Value {
    json!({ "edits": Vec::from_iter(pairs.iter().map(|(path, old, new)| json!({ "path": path, "old_text": old, "new_text": new }))) })
}

fn diff_of(client: &mut Client, change: &Reply) -> String {
    joined(&client.pages("list_changes", json!({ "change": change.noted("change") })))
}

#[test]
fn a_changes_diff_stays_its_own_whatever_these_tools_do_later() {
    let tree = Tree::new(&[("a", "1\n"), ("b", "2\n"), ("c", "3\n")]);
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let first = client
        .call("edit_file", edits(&[("a", "1", "one"), ("b", "2", "two"), ("c", "3", "three")]));
    let expected = "a\t+1 -1\nb\t+1 -1\nc\t+1 -1\ndiff a\n@@ -1 +1 @@\n-1\n+one\ndiff b\n@@ -1 +1 @@\n-2\n+two\ndiff c\n@@ -1 +1 @@\n-3\n+three\n";
    assert_eq!(diff_of(&mut client, &first), expected);
    client.call("edit_file", edits(&[("a", "one", "again")]));
    let appended = client.call("append_to_file", json!({ "path": "b", "content": "more\n" }));
    let moved = client.call("move_file", json!({ "source": "c", "destination": "d/e" }));
    client.call("delete_file", json!({ "path": "d", "recursive": true }));
    assert_eq!(diff_of(&mut client, &first), expected);
    assert!(diff_of(&mut client, &appended).starts_with("b\tappended, +1 -0\n"));
    assert_eq!(diff_of(&mut client, &moved), "d/e\tmoved from c\n");

    tree.write("b", "by hand\n");
    assert!(
        diff_of(&mut client, &first)
            .contains("b\t+1 -1, with what another program has changed since\n")
    );
    let listed = client.call("list_changes", json!({ "path": "a" })).body;
    assert_eq!(
        Vec::from_iter(listed.lines().map(|line| line.rsplit('\t').next().unwrap())),
        ["edit a", "edit a, b, c"]
    );
}

#[test]
fn a_diff_has_its_counts_first_collapses_long_deletions_and_pages() {
    let tree = Tree::new(&[("old", &numbered_lines(500))]);
    let mut client = tree.serve_with(&["R", "--allow-write", "--max-reply-bytes", "1000"]);
    let long = numbered_lines(300);
    let change =
        client.call("edit_file", edits(&[("new", "", &long), ("old", &numbered_lines(500), "")]));
    let pages = client.pages("list_changes", json!({ "change": change.noted("change") }));
    assert!(pages.len() > 2 && pages.iter().all(|page| page.bytes <= 1000));
    assert!(pages[0].body.starts_with("new\tcreated, +300 -0\nold\t+0 -500\n"), "{:?}", pages[0]);
    assert_eq!(joined(&pages).matches("\n+").count(), 300);
    assert!(joined(&pages).contains("\\ 492 more lines deleted\n"));
    let one =
        client.pages("list_changes", json!({ "change": change.noted("change"), "path": "old" }));
    assert_eq!(joined(&one).matches("\n-").count(), 500);
}

#[test]
fn a_diff_over_the_usual_budget_comes_at_once_with_max_bytes() {
    let tree = Tree::new(&[]);
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let change = client.call("edit_file", edits(&[("new", "", &numbered_lines(6000))]));
    let id = change.noted("change");
    assert!(client.pages("list_changes", json!({ "change": id })).len() > 1);
    let pages = client.pages("list_changes", json!({ "change": id, "max_bytes": 200_000 }));
    assert_eq!((pages.len(), joined(&pages).matches("\n+").count()), (1, 6000));
}

#[test]
fn a_diff_obeys_the_rules_on_reading() {
    let tree = Tree::new(&[("a.md", "x\n"), ("b.log", "private\n")]);
    tree.write(
        "../c.toml",
        "[[folder]]\npath = 'R'\nwrite = ['**']\n[tools.read_file]\npaths = ['*.md']",
    );
    let mut client = tree.serve_with(&["--config", "c.toml"]);
    client.fails("denied", "compare_files", json!({ "path": "a.md", "other": "b.log" }));
    let deleted = client.call("delete_file", json!({ "paths": ["a.md", "b.log"] }));
    let id = json!({ "change": deleted.noted("change") });
    let shown = format!("{:?}", client.try_call("list_changes", id));
    assert!(
        shown.contains("-x") && shown.contains("may not be read") && !shown.contains("private"),
        "{shown}"
    );
}

#[test]
fn one_files_part_of_a_change_is_undone_and_later_the_rest() {
    let tree = Tree::new(&[("a", "1"), ("b", "2"), ("d/x", "x"), ("d/y", "y")]);
    let before = tree.snapshot();
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let edited = client.call("edit_file", edits(&[("a", "1", "one"), ("b", "2", "two")]));
    let deleted = client.call("delete_file", json!({ "path": "d", "recursive": true }));
    let part = |change: &Reply, path| json!({ "change": change.noted("change"), "path": path });
    client.fails("invalid_argument", "undo", part(&edited, "d"));

    tree.write("b", "by hand");
    client.fails("changed", "undo", part(&edited, "b"));
    client.call("undo", part(&edited, "a"));
    tree.write("b", "two");
    client.call("undo", part(&deleted, "d/y"));
    assert_eq!([tree.read("a"), tree.read("b"), tree.read("d/y")], ["1", "two", "y"]);
    assert!(
        !tree.path("d/x").exists() && diff_of(&mut client, &edited).starts_with("b\t+1 -1\ndiff b")
    );
    client.undo(&edited);
    client.undo(&deleted);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn two_files_are_compared_by_their_text() {
    let clause = |days| {
        format!(
            "{} pay within {days} days {}\n",
            "The buyer shall".repeat(40),
            "of delivery".repeat(40)
        )
    };
    let tree = Tree::new(&[
        ("a", &format!("x\n{}", clause(60))),
        ("b", &format!("x\r\n{}", clause(30))),
        ("c", "x\n"),
        ("d", "x\r\n"),
    ]);
    tree.write("e", b"\0\0\0\x01");
    let mut client = tree.serve();
    let mut compare =
        |path, other| client.call("compare_files", json!({ "path": path, "other": other }));
    let reply = compare("a", "b");
    assert!(
        reply.body.starts_with("--- a\n+++ b\n@@ -1,2 +1,2 @@\n x\n-…")
            && reply.body.contains("within 30 days")
            && reply.bytes < 600,
        "{reply:?}"
    );
    assert!(compare("a", "a").note.contains("identical"));
    assert!(compare("c", "d").note.contains("their text is the same"));
    assert!(compare("c", "e").note.contains("not both text"));
}

#[cfg(feature = "full")]
#[test]
fn two_versions_of_a_document_are_compared_too() {
    let tree = Tree::new(&[]);
    tree.write("a", end_to_end::pdf(&["Terms\npay within 60 days"]));
    tree.write("b", end_to_end::pdf(&["Terms\npay within 30 days"]));
    let reply = tree.serve().call("compare_files", json!({ "path": "a", "other": "b" }));
    assert!(reply.body.ends_with("-pay within 60 days\n+pay within 30 days\n"), "{reply:?}");
}

#[test]
fn two_directories_give_what_was_added_removed_and_changed() {
    let tree = Tree::new(&[
        ("a/same", "1"),
        ("a/d/edited", "1"),
        ("a/gone/x", ""),
        ("a/.env", "1"),
        ("b/same", "1"),
        ("b/d/edited", "2"),
        ("b/.new", ""),
        ("b/.env", "22"),
    ]);
    let reply = tree.serve().call("compare_files", json!({ "path": "a", "other": "b" }));
    assert_eq!(
        (&*reply.note, &*reply.body),
        ("1 file the same", "added\tb/.new\nchanged\tb/d/edited\nremoved\ta/gone/\n")
    );
}

#[test]
fn a_file_that_one_directory_ignores_is_not_called_added() {
    let tree = Tree::new(&[("p/.gitignore", "*.log"), ("p/a.log", ""), ("q/a.log", "")]);
    let reply = tree.serve().call("compare_files", json!({ "path": "p", "other": "q" }));
    assert_eq!(reply.body, "removed\tp/.gitignore\n");
}
