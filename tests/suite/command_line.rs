use crate::harness::*;

#[test]
fn call_prints_the_reply_and_exits_by_the_outcome() {
    let tree = Tree::new(&[("logs/a.log", "a=1\nb\n"), ("b.md", "")]);
    let call = |arguments: &[&str]| tree.run(&[&["call", "--root", "R"], arguments].concat());
    assert_eq!(call(&["read_file", "path=logs/a.log"]), (0, "a=1\nb\n".into(), String::new()));
    assert_eq!(
        call(&["search_in_files", "query=a=1", "glob=*.md", "glob=*.log"]).1,
        "logs/a.log\n1:a=1\n"
    );
    let (code, output, _) = call(&["read_file", "path=../x"]);
    assert!(code == 1 && output.starts_with("error[outside_root]"));
    assert_eq!([call(&["nothing"]).0, call(&["read_file", "path"]).0], [2, 2]);
}

#[test]
fn a_bad_start_names_its_cause_and_prints_no_protocol() {
    let tree = Tree::new(&[]);
    for (arguments, cause) in [
        (&[][..], "for example"),
        (&["R", "--deny", "a["], "\"a[\""),
        (&["R", "--deny", "!a"], "negated"),
        (&["R", "--max-reply-bytes", "5"], "at least"),
    ] {
        let (code, output, errors) = tree.run(arguments);
        assert!(
            code == 2 && output.is_empty() && errors.contains(cause),
            "{arguments:?}: {errors}"
        );
    }
    assert!(tree.run(&["--version"]).1.starts_with("local-mcp-server 0."));
}

#[test]
fn folders_come_from_flags_or_else_the_environment() {
    let tree = Tree::new(&[("a", "in R"), ("../docs/a", "in docs"), ("../~old/a", "in ~old")]);
    for (arguments, expected) in
        [(&[][..], "in R"), (&["~/docs"], "in docs"), (&["--root", "~old"], "in ~old")]
    {
        let mut command = tree.command(arguments);
        command.env("MCP_ROOT", "R");
        assert_eq!(Client::start(command).call("read_file", json!({ "path": "a" })).body, expected);
    }
    assert_eq!(tree.serve().call("read_file", json!({ "path": "~/R/a" })).body, "in R");
}

#[test]
fn an_unplugged_folder_is_reported_and_the_other_is_served() {
    let tree = Tree::new(&[("a", "text")]);
    assert!(tree.run(&["R", "usb"]).2.contains("usb"));
    let mut client = tree.serve_with(&["R", "usb"]);
    let folders = client.call("list_directory", json!({}));
    assert!(
        folders.names() == ["R/", "usb/"] && folders.note.contains("unavailable"),
        "{folders:?}"
    );
    assert_eq!(client.call("search_in_files", json!({ "query": "text" })).body, "R/a\n1:text\n");
    tree.write("../usb/b", "text");
    assert_eq!(
        client.call("search_files", json!({ "pattern": "?" })).names(),
        ["R/", "R/a", "usb/b"]
    );
}
