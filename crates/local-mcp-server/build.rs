//! Has the linker pack the binary's relocations, which the loader would otherwise read 2 MB of at each start.

use std::env;
use std::process::Command;

/// An older loader doesn't know the packed form.
const FIRST_GLIBC: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    let is_for_this_system = env::var("HOST").is_ok_and(|host| host == target);
    if is_for_this_system && target.ends_with("-linux-gnu") && glibc() >= Some(FIRST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let version = String::from_utf8(output.stdout).ok()?;
    let mut numbers = version.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
