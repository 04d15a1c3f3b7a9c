//! Keeps swapping a name in `R` with a link to its twin in `out`, where a canary lies.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rustix::fs::{CWD, RenameFlags, renameat_with};

pub(crate) const CANARY: &str = "canary";

/// Runs `attempt` under the swapping until it has both succeeded and been refused `rounds` times.
/// It gives what it saw, or `None` if it was refused. The result is whether it saw or changed the canary.
pub(crate) fn canary_is_reached(
    home: &Path,
    swapped: &str,
    rounds: usize,
    attempt: impl Fn() -> Option<String>,
) -> bool {
    let inside = home.join("R").join(swapped);
    let link = home.join("R/link");
    for (path, text) in
        [("out/d/f", CANARY), ("out/d/canary", CANARY), ("R/d/f", "inside"), ("R/spare", "inside")]
    {
        fs::create_dir_all(home.join(path).parent().unwrap())
            .and_then(|()| fs::write(home.join(path), text))
            .unwrap();
    }
    let outside = || -> Vec<_> {
        let entries = walkdir::WalkDir::new(home.join("out"))
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        entries.map(|entry| (fs::read(entry.path()).ok(), entry.into_path())).collect()
    };
    let before = outside();
    let done = AtomicBool::new(false);
    let mut rng = fastrand::Rng::with_seed(1);
    let lay_out_afresh = || {
        _ = [
            fs::remove_dir_all(home.join("R/d")),
            fs::remove_dir_all(&link),
            fs::remove_file(&link),
        ];
        // An undo may just have put a link back there, which `fs::write` would follow.
        _ = fs::create_dir(home.join("R/d"))
            .and_then(|()| fs::File::create_new(home.join("R/d/f")))
            .and_then(|mut file| file.write_all(b"inside"));
        _ = std::os::unix::fs::symlink(home.join("out").join(swapped), &link);
    };

    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                // Attempts may have moved or deleted either name.
                lay_out_afresh();
                for _ in 0..rng.usize(..400) {
                    _ = renameat_with(CWD, &inside, CWD, &link, RenameFlags::EXCHANGE);
                }
                // A change takes milliseconds, and could never succeed without a lull.
                std::thread::sleep(Duration::from_micros(rng.u64(..8000)));
            }
        });
        let mut succeeded = 0;
        let mut refused = 0;
        let verdict = (0..2_000_000).find_map(|number| {
            if number % 1000 == 0 && outside() != before {
                return Some(true);
            }
            match attempt() {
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
