//! Another thread keeps swapping a name with a link to a canary outside the folder.

use super::race_harness::{self, CANARY};
use super::*;

fn canary_is_reached(
    swapped: &str,
    rounds: usize,
    attempt: impl Fn(&Tree, &Sandbox) -> Option<String>,
) -> bool {
    let tree = Tree::new(&[]);
    let sandbox = tree.sandbox();
    race_harness::canary_is_reached(tree.0.path(), swapped, rounds, || attempt(&tree, &sandbox))
}

#[test]
fn the_harness_catches_a_reader_that_checks_and_then_opens() {
    for swapped in ["d", "d/f"] {
        assert!(canary_is_reached(swapped, usize::MAX, |tree, _| {
            let path = fs::canonicalize(tree.path("R/d/f")).ok()?;
            path.starts_with(fs::canonicalize(tree.path("R")).ok()?)
                .then(|| fs::read_to_string(path).ok())?
        }));
    }
}

#[test]
fn reading_never_sees_the_canary() {
    for swapped in ["d", "d/f"] {
        assert!(!canary_is_reached(swapped, 15_000, |_, sandbox| read(sandbox, "d/f").ok()));
    }
}

#[test]
fn listing_never_sees_the_canary() {
    assert!(!canary_is_reached("d", 15_000, |_, sandbox| Some(
        sandbox.list("d").ok()?.entries().map(|entry| entry.name()).collect()
    )));
}

#[test]
fn walking_never_sees_the_canary() {
    struct Contents;
    impl Visitor for Contents {
        type Item = String;
        type Scratch = ();
        fn visit(&self, entry: &Entry<'_>, (): &mut (), _: &dyn Fn() -> bool) -> Option<String> {
            Some(format!("<{}>{}", entry.path(), std::io::read_to_string(entry.open().ok()?).ok()?))
        }
    }
    for swapped in ["d", "d/f"] {
        assert!(!canary_is_reached(swapped, 3000, |_, sandbox| {
            let mut seen = String::new();
            sandbox.walk("").ok()?.run(&Contents, |event| {
                seen += &format!("{event:?}");
                ControlFlow::Continue(())
            });
            (seen.contains("<d/f>") || seen.contains(CANARY)).then_some(seen)
        }));
    }
}
