use crate::harness::*;

#[test]
fn a_config_works_however_an_editor_saved_it() {
    let text = "\u{feff}# Réglages\r\n[[folder]]\r\npath = \"../R\"\r\ndeny = [\"privé\"]\r\n";
    let tree = Tree::new(&[("a", ""), ("privé", "")]);
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        tree.write("../etc/c.toml", bytes);
        assert_eq!(
            tree.serve_with(&["--config", "etc/c.toml"]).call("list_directory", json!({})).names(),
            ["a"]
        );
    }
}

#[test]
fn a_broken_config_grants_nothing_and_names_the_line() {
    let tree = Tree::new(&[]);
    for (third_line, says) in [
        (&b"wirte = ['**']"[..], "wirte"),
        (b"write = '**'", "sequence"),
        (b"deny = ['a[']", "not a valid glob"),
        (b"deny = ['!a']", "negated"),
        (br"deny = ['a\b']", "a/b"),
        (b"read = ['/elsewhere']", "outside"),
        (br#"name = "C:\Users\me""#, r#"name = "C:/Users/me""#),
        (br#"name = "C:\temp\new""#, r#"name = "C:/temp/new""#),
        (b"deny = ['priv\xe9']", "UTF-8"),
        (b"[tools.delete]", "no tool"),
        (b"[limit]", "limits"),
    ] {
        tree.write("../c.toml", [b"[[folder]]\npath = 'R'\n", third_line].concat());
        let (code, _, errors) = tree.run(&["R", "--config", "c.toml"]);
        assert!(code == 2 && errors.contains("line 3") && errors.contains(says), "{errors}");
    }
}

#[test]
fn flags_choose_the_folders_but_lift_no_restriction() {
    let tree = Tree::new(&[("a", ""), ("b", ""), ("c", ""), ("src/d", ""), ("../other/e", "")]);
    tree.write("../c.toml", "deny = ['c']\n[[folder]]\npath = 'R'\ndeny = ['a']\nwrite = ['src/**']\n[[folder]]\npath = 'other'\n[limits]\nedit_bytes = 5");
    let mut client = tree.serve_with(&["R", "--config", "c.toml", "--allow-write", "--deny", "b"]);
    assert_eq!(client.call("list_directory", json!({})).names(), ["src/"]);
    client.fails("read_only", "write_file", json!({ "path": "new", "content": "" }));
    client.call("write_file", json!({ "path": "src/new", "content": "123456" }));
    client.fails(
        "too_large",
        "edit_file",
        json!({ "path": "src/new", "edits": { "old_text": "1", "new_text": "" } }),
    );
    assert!(tree.run(&["R/src", "--config", "c.toml"]).2.contains("overlap"));
}

#[test]
fn the_servers_own_files_are_out_of_reach() {
    let tree = Tree::new(&[(
        "own/c.toml",
        "audit_log = 'log'\nstate_dir = 'state'\n[[folder]]\npath = '..'\nwrite = ['**']\nreveal = ['**']",
    )]);
    let mut client = tree.serve_with(&["--config", "R/own/c.toml"]);
    client.call("write_file", json!({ "path": "a", "content": "" }));
    assert_eq!(client.call("list_directory", json!({ "depth": 9 })).body, "own/\na\n");
    client.fails("denied", "append_to_file", json!({ "path": "own/LOG", "content": "" }));
    client.fails("denied", "move_file", json!({ "source": "own", "destination": "mine" }));
}
