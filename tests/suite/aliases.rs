//! Calls that are written with other servers' and clients' argument names.

use crate::harness::*;

#[test]
fn every_way_to_ask_for_three_lines_gives_just_those() {
    let text = numbered_lines(10_000);
    let tree = Tree::new(&[("f", &text)]);
    let mut client = tree.serve();
    for (arguments, first) in [
        (json!({ "path": "f", "head": 3 }), 1),
        (json!({ "path": "f", "tail": "3" }), 9998),
        (json!({ "file_path": "f", "start_line": 5, "end_line": 7 }), 5),
        (json!({ "absolute_path": "f", "endLine": 3, "start_line": null }), 1),
        (json!({ "path": "f:5", "end_line": 7 }), 5),
        (json!({ "path": "f", "view_range": [5, 7] }), 5),
        (json!({ "path": "f", "view_range": [9998, -1] }), 9998),
        (json!({ "path": "f", "offset": 5, "length": 3 }), 5),
    ] {
        let reply = client.call("read_file", arguments.clone());
        assert_eq!(
            reply.body,
            String::from_iter(text.split_inclusive('\n').skip(first - 1).take(3)),
            "{arguments}"
        );
        assert!(!reply.note.contains("cursor") && !reply.note.contains("ignored"), "{reply:?}");
    }
    client.fails(
        "invalid_argument",
        "read_file",
        json!({ "path": "f", "start_line": 7, "end_line": 5 }),
    );
}

#[test]
fn a_search_takes_the_words_of_other_greps() {
    let tree = Tree::new(&[("a.rs", "x\nFoo1\ny\n"), ("b.md", "foo2 f.o\n")]);
    let mut client = tree.serve();
    for (arguments, body) in [
        (
            json!({ "pattern": "Fo+\\d", "-i": true, "output_mode": "files_with_matches" }),
            "a.rs\nb.md\n",
        ),
        (
            json!({ "pattern": "foo", "-i": false, "-n": true, "output_mode": "content" }),
            "b.md\n1:foo2 f.o\n",
        ),
        (json!({ "pattern": "f.o", "regex": false, "names_only": true }), "b.md\n"),
        (json!({ "pattern": "f.o", "literalSearch": true, "names_only": true }), "b.md\n"),
        (
            json!({ "pattern": "foo", "include": "*.rs", "-A": 1, "-B": 0, "dir_path": "." }),
            "a.rs\n1-x\n2:Foo1\n3-y\n",
        ),
        (
            json!({ "pattern": "*.md", "query": "fo+", "is_regex": true, "output": "count" }),
            "b.md\t1\n",
        ),
    ] {
        let reply = client.call("search_in_files", arguments.clone());
        assert_eq!((&*reply.note, &*reply.body), ("", body), "{arguments}");
    }
}

#[test]
fn one_edit_may_stand_at_the_top_but_no_safeguard_is_dropped() {
    let tree = Tree::new(&[("f", "a a b")]);
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    client.fails("invalid_argument", "edit_file", json!({ "file_path": "f", "old_string": "a", "new_string": "c", "expected_replacements": 2 }));
    client.call(
        "edit_file",
        json!({ "file_path": "f", "old_string": "a", "new_string": "c", "replace_all": true }),
    );
    client.call("edit_file", json!({ "path": "f", "old_str": " b", "new_str": "", "instruction": "why", "expected_replacements": 1 }));
    client.call(
        "edit_file",
        json!({ "path": "f", "edits": [{ "old_string": "c c", "newText": "d" }] }),
    );
    assert_eq!(tree.read("f"), "d");
}

#[test]
fn the_tools_command_lists_tools_and_arguments() {
    let tree = Tree::new(&[]);
    assert!(
        tree.run(&["tools"]).1.contains("\nread_file         Read a file, or several at once.\n")
    );
    let usage = tree.run(&["tools", "edit_file"]).1;
    assert!(usage.contains("\nedits=JSON...") && usage.contains("\n  old_text=TEXT"), "{usage}");
    assert_eq!(tree.run(&["tools", "none"]).0, 2);
}

#[test]
fn replace_all_beside_a_list_of_edits_is_for_each() {
    let tree = Tree::new(&[("f", "a a b b")]);
    let edits = json!([{ "oldText": "a", "newText": "1" }, { "oldText": "b", "newText": "2" }]);
    let arguments = json!({ "path": "f", "edits": edits, "replaceAll": true });
    tree.serve_with(&["R", "--allow-write"]).call("edit_file", arguments);
    assert_eq!(tree.read("f"), "1 1 2 2");
}

#[test]
fn one_string_may_list_globs() {
    let tree = Tree::new(&[("a.js", "x"), ("b.ts", "x"), ("c.md", "x")]);
    let mut client = tree.serve();
    for glob in ["*.js,*.ts", "*.js|*.ts", "*.js *.ts", "*.{js,ts}"] {
        let search = json!({ "query": "x", "glob": glob, "output": "files" });
        assert_eq!(client.call("search_in_files", search).body, "a.js\nb.ts\n", "{glob}");
    }
}
