use crate::harness::*;

#[test]
fn a_listing_puts_directories_first_and_ignores_case() {
    let tree =
        Tree::new(&[("b.txt", "123"), ("A.txt", ""), ("zoo/x", ""), (".hidden", ""), (".env", "")]);
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_millis(1_700_000_000_900);
    std::fs::File::options()
        .write(true)
        .open(tree.path("b.txt"))
        .unwrap()
        .set_modified(time)
        .unwrap();
    let mut client = tree.serve();
    let reply = client.call("list_directory", json!({}));
    assert_eq!(reply.names(), ["zoo/", "A.txt", "b.txt"]);
    assert!(
        reply.body.ends_with("b.txt\t3\t2023-11-14T22:13:20Z\n")
            && reply.note.starts_with("1 hidden")
    );
    assert_eq!(
        client.call("list_directory", json!({ "showHidden": "true" })).names(),
        ["zoo/", ".hidden", "A.txt", "b.txt"]
    );
    client.fails("not_a_directory", "list_directory", json!({ "path": "b.txt" }));

    let info = client.call("get_file_info", json!({ "path": "b.txt" })).body;
    for line in [
        "path: b.txt",
        "type: file",
        "size: 3",
        "modified: 2023-11-14T22:13:20Z",
        "extension: txt",
        "readable: true",
        "writable: false",
    ] {
        assert!(info.lines().any(|other| other == line), "{line} in {info}");
    }
}

#[test]
#[cfg(unix)]
fn links_are_marked_and_a_name_cannot_forge_a_line() {
    let tree = Tree::new(&[("a\nforged\t1", "text")]);
    tree.link("link", "/");
    let mut client = tree.serve();
    let reply = client.call("list_directory", json!({}));
    assert_eq!(reply.names(), [r"a\x0aforged\x091", "link@"]);
    assert_eq!(client.call("read_file", json!({ "path": reply.names()[0] })).body, "text");
}

#[test]
fn pages_cover_a_large_directory_once() {
    let names: Vec<_> = (0..300).map(|number| format!("file-{number:03}")).collect();
    let tree = Tree::new(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    let mut client = tree.serve_with(&["R", "--max-reply-bytes", "700"]);
    for depth in [1, 3] {
        let pages = client.pages("list_directory", json!({ "depth": depth }));
        assert!(pages.iter().all(|page| page.bytes <= 700));
        assert_eq!(pages.iter().flat_map(Reply::names).collect::<Vec<_>>(), names);
    }
}

#[test]
fn a_tree_shows_the_projects_own_files_upper_levels_first() {
    let tree = Tree::new(&[
        (".gitignore", "node_modules"),
        (".git/HEAD", ""),
        ("node_modules/a/b.js", ""),
        ("src/util/x.rs", ""),
        ("src/lib.rs", ""),
        ("z.md", ""),
    ]);
    (0..100).for_each(|number| tree.write(&format!("data/{number}.json"), ""));
    let reply = tree
        .serve_with(&["R", "--max-reply-bytes", "600"])
        .call("list_directory", json!({ "depth": 9, "show_hidden": true }));
    let expected = ".git/ (ignored)\ndata/ …\nnode_modules/ (ignored)\nsrc/\n  util/\n    x.rs\n  lib.rs\n.gitignore\nz.md\n";
    assert!(reply.body == expected && reply.note.starts_with("1 directory"), "{reply:?}");
    assert_eq!(
        tree.serve().call("list_directory", json!({ "path": "src", "depth": 2 })).body,
        "util/\n  x.rs\nlib.rs\n"
    );
}
