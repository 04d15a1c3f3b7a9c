//! Another thread keeps swapping a name with a link to a canary outside the folder.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::*;

const CANARY: &str = "canary";

/// What one attempt saw, or `None` if it was refused.
type Sighting = Option<String>;

/// Runs `attempt` while `R/<swapped>` flips between itself and a link to `out/<swapped>`, until it
/// has both succeeded and been refused often. Returns whether it ever saw or changed the canary.
fn canary_is_reached(
    swapped: &str,
    rounds: usize,
    attempt: impl Fn(&Tree, &Sandbox) -> Sighting,
) -> bool {
    let tree = Tree::new(&["R/d/f"]);
    tree.write("out/d/f", CANARY);
    tree.write(&format!("out/d/{CANARY}"), CANARY);
    tree.link("R/link", tree.path("out").join(swapped));
    let sandbox = serve([tree.folder("R").writable()]);
    let outside = || -> Vec<_> {
        let entries = walkdir::WalkDir::new(tree.path("out"))
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        entries.map(|entry| (fs::read(entry.path()).ok(), entry.into_path())).collect()
    };
    let (before, done) = (outside(), AtomicBool::new(false));

    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                _ = renameat_with(
                    CWD,
                    tree.path("R").join(swapped),
                    CWD,
                    tree.path("R/link"),
                    RenameFlags::EXCHANGE,
                );
            }
        });
        let (mut succeeded, mut refused) = (0, 0);
        let verdict = (0..2_000_000).find_map(|_| {
            match attempt(&tree, &sandbox) {
                Some(seen) if seen.contains(CANARY) => return Some(true),
                Some(_) => succeeded += 1,
                None => refused += 1,
            }
            (succeeded >= rounds && refused >= rounds).then_some(false)
        });
        done.store(true, Relaxed);
        verdict.unwrap_or_else(|| {
            panic!("no race took place: {succeeded} succeeded, {refused} refused")
        })
    });
    seen || outside() != before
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
        assert!(!canary_is_reached(swapped, 3000, |_, sandbox| read(sandbox, "d/f").ok()));
    }
}

#[test]
fn listing_never_sees_the_canary() {
    assert!(!canary_is_reached("d", 3000, |_, sandbox| Some(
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
        assert!(!canary_is_reached(swapped, 1000, |_, sandbox| {
            let mut seen = String::new();
            sandbox.walk("").ok()?.run(&Contents, |event| {
                seen += &format!("{event:?}");
                ControlFlow::Continue(())
            });
            (seen.contains("<d/f>") || seen.contains(CANARY)).then_some(seen)
        }));
    }
}
