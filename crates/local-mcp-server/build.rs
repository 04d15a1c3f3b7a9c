//! Has the linker lay the binary out for a quick start on Linux.
#![expect(clippy::disallowed_methods, reason = "it writes to the build folder")]

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // That is how `mold -run` changes the linker.
    println!("cargo::rerun-if-env-changed=LD_PRELOAD");
    let target = variable("TARGET");
    if target != variable("HOST") || !target.ends_with("-linux-gnu") {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));

    // The loader would otherwise read 2 MB of relocations at each start.
    offer_to_linker("-Wl,-z,pack-relative-relocs", &folder)?;

    // With the unwinder linked in, there is one shared library less to load.
    offer_to_linker("-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive", &folder)?;

    // Scattered over the binary, the functions of the start would bring in 3 MB of their neighbours.
    if variable("PROFILE") == "release" {
        // A copy, since Cargo mends only paths in this folder when a checkout is moved.
        let script = folder.join("start.ld");
        fs::write(&script, include_str!("start.ld"))?;
        offer_to_linker(&format!("-T{}", script.display()), &folder)?;
    }
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Passes `argument` on if an empty program links and runs with it. gold and mold refuse some, and
/// packed relocations don't load on a glibc before 2.36, or from an older mold.
fn offer_to_linker(argument: &str, folder: &Path) -> io::Result<()> {
    fs::write(folder.join("empty.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.current_dir(folder).arg("empty.rs").arg(format!("-Clink-arg={argument}"));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    if succeeds(rustc) && succeeds(Command::new(folder.join("empty"))) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn succeeds(mut command: Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
