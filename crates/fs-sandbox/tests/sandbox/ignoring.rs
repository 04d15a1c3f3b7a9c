//! Ignore rules and the repositories that they belong to.

use super::*;

fn walked(sandbox: &Sandbox, path: &str) -> Vec<String> {
    paths_of(&sandbox.walk(path).unwrap()).0
}

#[test]
fn the_rules_of_the_repository_around_a_folder_apply_inside_it() {
    let files = [
        "R/apps/web/node_modules/a",
        "R/apps/web/dist/a",
        "R/apps/web/src/a.log",
        "R/apps/web/src/b.log",
    ];
    for source in ["R/.gitignore", "R/.git/info/exclude"] {
        let tree = Tree::new(&files);
        tree.write("R/.git/HEAD", "");
        tree.write(source, "node_modules/\n/apps/web/dist\n*.log\n");
        tree.write("R/apps/.gitignore", "!b.log");
        tree.write(".gitignore", "src");
        let sandbox = serve([tree.folder("R/apps/web")]);
        assert_eq!(walked(&sandbox, ""), ["src", "src/b.log"]);
        assert_eq!(walked(&sandbox, "src"), ["src/b.log"]);
        assert_eq!(walked(&sandbox, "node_modules"), ["node_modules/a"]);
        check(&sandbox, "../../.gitignore", Err(ErrorKind::OutsideRoot));

        tree.write("other/a", "");
        let both = serve([tree.folder("R/apps/web"), tree.folder("other")]);
        assert_eq!(walked(&both, ""), ["other", "other/a", "web", "web/src", "web/src/b.log"]);
    }
}

#[test]
fn they_do_not_apply_to_a_folder_that_they_ignore_or_that_is_in_no_repository() {
    let tree = Tree::new(&["R/build/web/a.log"]);
    let sandbox = serve([tree.folder("R/build/web")]);
    tree.write("R/.gitignore", "*.log");
    assert_eq!(walked(&sandbox, ""), ["a.log"]);
    tree.write("R/.git/HEAD", "");
    assert_eq!(walked(&sandbox, ""), [""; 0]);
    for rules in ["*.log\nbuild/", "build/web/*\n!build/web/.gitkeep", "*\n!*/"] {
        tree.write("R/.gitignore", rules);
        assert_eq!(walked(&sandbox, ""), ["a.log"]);
    }
}

#[test]
fn a_nested_repository_starts_afresh_but_for_dot_ignore() {
    let tree =
        Tree::new(&["R/a.log", "R/inner/a.log", "R/inner/a.tmp", "R/inner/own", "R/inner/d/a.log"]);
    tree.write("R/.gitignore", "*.log");
    tree.write("R/.ignore", "*.tmp");
    tree.write("R/inner/.git/info/exclude", "own");
    assert_eq!(walked(&tree.sandbox(), ""), ["inner", "inner/a.log", "inner/d", "inner/d/a.log"]);
    assert_eq!(walked(&tree.sandbox(), "inner/d"), ["inner/d/a.log"]);
}

#[test]
fn a_work_tree_shares_its_repositorys_excludes() {
    let tree = Tree::new(&["R/a", "R/a.log"]);
    tree.write("R/.git", "gitdir: ../main/.git/worktrees/R\n");
    tree.write("main/.git/worktrees/R/commondir", "../..\n");
    tree.write("main/.git/info/exclude", "*.log");
    assert_eq!(walked(&tree.sandbox(), ""), ["a"]);
}
