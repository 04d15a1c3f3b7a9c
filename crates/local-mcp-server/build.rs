//! Has the linker lay the binary out for a quick start on Linux.
#![expect(clippy::disallowed_methods, reason = "it writes to the build folder")]

use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// An older loader doesn't know the packed form of relocations.
const FIRST_GLIBC: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=start.ld");
    let target = variable("TARGET");
    if target != variable("HOST") || !target.ends_with("-linux-gnu") {
        return;
    }

    // The loader would otherwise read 2 MB of them at each start.
    if glibc() >= Some(FIRST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }

    // Scattered over the binary, the functions of the start would bring in 3 MB of their neighbours.
    let script = format!("-T{}/start.ld", variable("CARGO_MANIFEST_DIR"));
    if variable("PROFILE") == "release" && linker_takes(&script) {
        println!("cargo::rustc-link-arg-bins={script}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Links an empty program as the binary will be, since gold and mold refuse scripts that LLD and GNU ld take.
fn linker_takes(argument: &str) -> bool {
    let folder = PathBuf::from(variable("OUT_DIR"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.current_dir(&folder).arg("empty.rs").arg(format!("-Clink-arg={argument}"));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    fs::write(folder.join("empty.rs"), "fn main() {}").is_ok()
        && rustc.output().is_ok_and(|output| output.status.success())
}

fn glibc() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let version = String::from_utf8(output.stdout).ok()?;
    let mut numbers = version.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
