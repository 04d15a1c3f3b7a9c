//! Changes to directories that hold protected entries.

use crate::harness::*;

const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nTm90IHJlYWw=\n-----END CERTIFICATE-----\n";

fn transfer(source: &str, destination: &str) -> Value {
    json!({ "source": source, "destination": destination })
}

#[test]
fn a_project_is_renamed_with_its_repository_secrets_and_configs() {
    let names =
        [".git/config", ".git/objects/a", ".env", "tls.pem", ".vscode/tasks.json", "a.sqlite"];
    let tree = Tree::new(&[]);
    names.iter().for_each(|name| tree.write(&format!("app/{name}"), "text"));
    let before = tree.snapshot();
    let mut client = tree.serve_with(&["R", "--allow-write", "--deny", "*.sqlite"]);

    let moved = client.call("move_file", transfer("app", "work/site"));
    assert!(names.iter().all(|name| tree.path(&format!("work/site/{name}")).exists()));
    client.fails("denied", "read_file", json!({ "path": "work/site/.env" }));
    client.undo(&moved);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn no_move_or_copy_lifts_a_protection_or_makes_a_config() {
    let config =
        "[[folder]]\npath = 'R'\nwrite = ['**']\ndeny = ['a/private']\nreveal = ['open/**']";
    let tree = Tree::new(&[
        ("../c.toml", config),
        ("a/private/x", ""),
        ("b/.env", ""),
        ("c/tls.pem", "key"),
        (".docker/config.json", ""),
        ("own/tasks.json", ""),
        ("package/.vscode/tasks.json", ""),
        ("logs/audit.key", ""),
        ("script", ""),
    ]);
    let mut client = tree.serve_with(&["--config", "c.toml", "--audit-log", "R/logs/audit.key"]);
    let before = Vec::from_iter(tree.snapshot().into_keys());
    for (source, destination) in [
        ("a", "elsewhere"),
        ("b", "open/b"),
        ("c", "open/c"),
        (".docker", "docker"),
        ("own", ".vscode"),
        ("package/.vscode", ".vscode"),
        ("package/.vscode", "plain"),
        ("logs", "elsewhere"),
        ("script", ".bashrc"),
        ("script", "prod.env"),
    ] {
        client.fails("denied", "move_file", transfer(source, destination));
        if destination != "plain" {
            client.fails("denied", "copy_file", transfer(source, destination));
        }
    }
    client.fails("denied", "delete_file", json!({ "path": "package/.vscode", "recursive": true }));
    assert_eq!(Vec::from_iter(tree.snapshot().into_keys()), before);
}

#[test]
fn installed_packages_are_copied_and_deleted_with_their_certificates_and_editor_settings() {
    let tree = Tree::new(&[
        (".venv/lib/certifi/cacert.pem", CERTIFICATE),
        (".venv/lib/package/.vscode/settings.json", "{}"),
    ]);
    let before = tree.snapshot();
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let copy = client.call("copy_file", transfer(".venv", "spare"));
    assert_eq!(tree.read("spare/lib/certifi/cacert.pem"), CERTIFICATE);
    let deletion = client.call("delete_file", json!({ "path": ".venv", "recursive": true }));
    assert!(!tree.path(".venv").exists());
    client.undo(&deletion);
    client.undo(&copy);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn a_config_that_a_rule_names_is_written_and_undone() {
    let config = "[[folder]]\npath = 'R'\nwrite = ['**', '.husky/pre-commit']";
    let tree = Tree::new(&[("../c.toml", config)]);
    let write = json!({ "path": ".husky/pre-commit", "content": "" });
    let mut plain = tree.serve_with(&["R", "--allow-write"]);
    plain.fails("denied", "write_file", write.clone());

    let mut named = tree.serve_with(&["--config", "c.toml"]);
    let written = named.call("write_file", write);
    plain.fails("denied", "undo", json!({ "change": written.noted("change") }));
    named.undo(&written);
    assert!(!tree.path(".husky").exists());
}

#[test]
#[cfg(unix)]
fn what_the_home_folder_links_to_is_protected_in_a_served_folder() {
    let tree = Tree::new(&[("netrc", "token"), ("zshrc", ""), ("notes", "token")]);
    tree.link("../.netrc", "R/netrc");
    tree.link("../.zshrc", "R/zshrc");
    tree.write("claude", "token");
    let client_folder = "../Library/Application Support/Claude";
    std::fs::create_dir_all(tree.path(client_folder)).unwrap();
    tree.link(&format!("{client_folder}/claude_desktop_config.json"), "../../../R/claude");
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let found = client.call("search_in_files", json!({ "query": "token", "output": "files" }));
    assert_eq!(found.names(), ["notes"]);
    let addition = json!({ "path": "zshrc", "content": "x" });
    assert!(client.fails("denied", "append_to_file", addition).contains("the link .zshrc"));
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_descriptors_lifts_no_protection_and_forgets_no_ignore_file() {
    let tree = Tree::new(&[("data/x", "needle"), ("a/.gitignore", "*.log"), ("a/b.log", "needle")]);
    tree.link(".env", "data/x");
    let search = json!({ "query": "needle" });
    for limit in 4..12 {
        let mut client = tree.serve_with(&["R", "--watch"]);
        let pid = format!("--pid={}", client.process.id());
        let allow = |count: u32| {
            let mut prlimit = std::process::Command::new("prlimit");
            assert!(
                prlimit.arg(&pid).arg(format!("--nofile={count}:")).status().unwrap().success()
            );
        };
        client.fails("denied", "read_file", json!({ "path": "data/x" }));
        // Until the next look for links is due.
        std::thread::sleep(std::time::Duration::from_millis(100));

        allow(limit);
        _ = client.try_call("search_in_files", search.clone());
        assert!(client.try_call("read_file", json!({ "path": "data/x" })).is_err(), "{limit}");
        allow(256);
        client.fails("denied", "read_file", json!({ "path": "data/x" }));
        assert_eq!(client.call("search_in_files", search.clone()).body, "", "{limit}");
    }
}
