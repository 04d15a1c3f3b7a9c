//! No method exceeds the sandbox that it came from.

use std::io::Write;

use ErrorKind::*;
use fs_sandbox::{Access, Attributes, LastLink, Place, Recovery};

use super::*;

fn append_only(tree: &Tree) -> (Sandbox, Recovery) {
    let folder = Folder { read: rules(&["*.md"]), append: rules(&["log"]), ..tree.folder("R") };
    Sandbox::builder().folder(folder).build_with_recovery().unwrap()
}

fn place(sandbox: &Sandbox, path: &str) -> Place {
    sandbox.place(path, LastLink::Keep).unwrap()
}

#[test]
fn the_right_to_append_allows_nothing_else() {
    let tree = Tree::new(&["R/log", "R/other"]);
    let (sandbox, _) = append_only(&tree);
    let log = place(&sandbox, "log");
    assert_eq!(log.open().unwrap_err().kind(), Denied);
    assert_eq!(log.attributes().unwrap_err().kind(), Denied);
    assert_eq!(log.truncate(0).unwrap_err().kind(), ReadOnly);
    assert_eq!(log.remove().unwrap_err().kind(), ReadOnly);
    assert!(log.stage(0, &Attributes::default()).is_err());
    assert!(Recovery::from(sandbox.clone()).extend(&log).truncate(0).is_err());
    assert_eq!(place(&sandbox, "other").metadata(), None);

    log.append(b"!").unwrap();
    assert_eq!(fs::read_to_string(tree.path("R/log")).unwrap(), "R/log!");
}

#[test]
fn recovery_reaches_what_may_be_changed_and_no_more() {
    let tree = Tree::new(&["R/log", "R/other", "R/a.md", "R/d/log/.env"]);
    let (sandbox, recovery) = append_only(&tree);
    recovery.extend(&place(&sandbox, "log")).truncate(1).unwrap();
    check(recovery.sandbox(), "log", Ok("R"));
    check(recovery.sandbox(), "other", Err(Denied));
    check(recovery.sandbox(), "d/log/.env", Err(Denied));
    assert_eq!(place(recovery.sandbox(), "a.md").remove().unwrap_err().kind(), ReadOnly);
}

#[test]
fn a_directory_gives_no_hidden_name_among_its_descendants() {
    let tree = Tree::new(&["R/d/.env", "R/e/hidden.pem"]);
    let sandbox = serve([tree.folder("R").writable()]);
    for (path, hidden) in [("d", ".env"), ("e", "hidden")] {
        for access in [Access::Read, Access::Append, Access::Write] {
            let refusal = place(&sandbox, path).descendants(access).unwrap_err().to_string();
            assert!(refusal.contains("`reveal`") && !refusal.contains(hidden), "{refusal}");
        }
    }
}

#[test]
fn a_secret_cannot_be_made_under_a_name_that_is_inspected() {
    let tree = Tree::new(&["R/a"]);
    let sandbox = serve([tree.folder("R").writable()]);
    let target = place(&sandbox, "new.pem");
    let attributes = Attributes::default();
    let mut staged = target.stage(0, &attributes).unwrap();
    staged.write_all(b"text").unwrap();
    assert_eq!(staged.commit().unwrap_err().kind(), Denied);
    assert_eq!(place(&sandbox, "a").rename(&target).unwrap_err().kind(), Denied);
    assert_eq!(fs::read_dir(tree.path("R")).unwrap().count(), 1);
}

/// Wine keeps of a list only what Unix modes can say, and always adds the parent's entries.
#[test]
#[cfg(windows)]
fn a_replaced_file_keeps_its_access_control_list() {
    let tree = Tree::new(&["R/shared"]);
    let sandbox = serve([tree.folder("R").writable()]);
    let put = |path, attributes: &Attributes| {
        let target = place(&sandbox, path);
        target.stage(0, attributes).unwrap().commit().unwrap();
        place(&sandbox, path).attributes().unwrap().extended
    };
    let inherited = place(&sandbox, "shared").attributes().unwrap().extended;
    let (name, list) = inherited[0].clone();
    let open_to_all = format!("{}(A;;FA;;;WD)", String::from_utf8(list).unwrap());
    let extended = vec![(name, open_to_all.into_bytes())];
    let own = put("own", &Attributes { extended, ..Attributes::default() });
    assert_ne!(own, inherited);

    assert_eq!(put("own", &place(&sandbox, "own").attributes().unwrap()), own);
}
