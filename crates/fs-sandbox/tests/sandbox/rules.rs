use ErrorKind::*;

use super::*;

#[test]
fn secrets_are_refused_and_absent_whether_or_not_they_exist() {
    let secrets = [
        ".env",
        "a/.ENV.local",
        ".ssh/work",
        ".git/config",
        ".git/modules/m/objects/x",
        "id_rsa.bak",
        "tls.pem",
        ".vscode/mcp.json",
    ];
    let tree = Tree::new(&["R/.env.example", "R/.git/HEAD", "R/id_rsa.pub"]);
    let sandbox = tree.sandbox();
    for secret in secrets {
        check(&sandbox, secret, Err(Denied));
        tree.write(&format!("R/{secret}"), "secret");
        check(&sandbox, secret, Err(Denied));
    }
    assert_eq!(
        visible(&sandbox),
        [
            ".env.example",
            ".git",
            ".git/HEAD",
            ".git/modules",
            ".git/modules/m",
            ".vscode",
            "a",
            "id_rsa.pub"
        ]
    );
    assert!(!sandbox.open(".emv").unwrap_err().to_string().contains(".env"));
    check(&serve([tree.folder("R/.git")]), "config", Err(Denied));
}

#[test]
fn reveal_lifts_only_the_built_in_rules_and_only_where_it_matches() {
    let tree = Tree::new(&[
        "R/.env",
        "R/.env.test",
        "R/.ssh/config",
        "R/.ssh/key",
        "R/a.pem",
        "R/own.key",
    ]);
    let folder = Folder {
        reveal: rules(&[".env.test", ".ssh/config", "*.pem", "*.key"]),
        deny: rules(&["a.*"]),
        ..tree.folder("R")
    };
    let sandbox =
        Sandbox::builder().folder(folder).protect(tree.path("R/own.key")).build().unwrap();
    assert_eq!(visible(&sandbox), [".env.test", ".ssh", ".ssh/config"]);
}

#[test]
fn deny_rules_hold_however_they_and_the_path_are_spelled() {
    let tree = Tree::new(&["R/Privé/a", "R/b"]);
    let absolute =
        [tree.absolute("R/privé"), tree.absolute("*/privé/**"), tree.absolute("**/privé")];
    for rule in absolute.iter().map(String::as_str).chain([
        "PRIVÉ",
        "./prive\u{301}/**",
        "priv?/",
        "**/privé/**",
    ]) {
        let sandbox = Sandbox::builder().folder(tree.folder("R")).deny(rule).build().unwrap();
        assert_eq!(visible(&sandbox), ["b"], "{rule}");
        check(&sandbox, "PRIVE\u{301}/a", Err(Denied));
    }
}

#[test]
fn a_rule_that_could_match_nothing_is_an_error() {
    let tree = Tree::new(&[]);
    for rule in ["", "!a", r"a\b", "../a", "a[", "/elsewhere/a", &tree.absolute("other/a")] {
        assert!(Sandbox::builder().folder(tree.folder("R")).deny(rule).build().is_err(), "{rule}");
        assert!(
            try_serve([Folder { read: rules(&[rule]), ..tree.folder("R") }]).is_err(),
            "{rule}"
        );
        assert!(tree.sandbox().narrow(&[rule]).is_err(), "{rule}");
    }
}

#[test]
fn allow_rules_show_only_the_way_to_what_they_allow() {
    let tree = Tree::new(&["R/a/docs/x.md", "R/a/docs/y.txt", "R/a/z.md", "R/b/z.md"]);
    let by_folder = serve([Folder { read: rules(&["a/docs/*.md"]), ..tree.folder("R") }]);
    let by_narrowing = tree.sandbox().narrow(&["*.md"]).unwrap().narrow(&["a/docs"]).unwrap();
    for sandbox in [by_folder, by_narrowing] {
        assert_eq!(visible(&sandbox), ["a", "a/docs", "a/docs/x.md"]);
        for path in ["a/z.md", "a/none.md", "a/docs/y.txt", "a/docs/none.txt", "b/z.md"] {
            check(&sandbox, path, Err(Denied));
        }
    }
}

#[test]
fn narrowing_contents_leaves_names_visible() {
    let tree = Tree::new(&["R/a", "R/b"]);
    let sandbox = tree.sandbox().narrow_contents(&["a"]).unwrap();
    check(&sandbox, "b", Err(Denied));
    assert!(!sandbox.info("b").unwrap().readable);
    let directory = sandbox.list("").unwrap();
    assert!(directory.entries().all(|entry| entry.open().is_ok() == (entry.name() == "a")));
    assert_eq!(directory.entries().count(), 2);
}
