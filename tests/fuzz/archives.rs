//! However its members are named, an archive shows nothing denied and nothing outside itself.
#![no_main]

use std::io::{Cursor, Write};

use fuzz::{CANARY, WORLD, call};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use serde_json::json;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    is_tar: bool,
    members: Vec<Member<'a>>,
    path: &'a str,
}

#[derive(Arbitrary, Debug)]
struct Member<'a> {
    name: &'a [u8],
    kind: Kind,
}

#[derive(Arbitrary, Debug, PartialEq)]
enum Kind {
    File,
    /// A file that holds the canary, in the directory that the name gives.
    Secret,
    Directory,
    /// To the canary that is beside the served folder.
    Link,
    /// To the canary that is in the archive.
    HardLink,
}

impl Member<'_> {
    fn name_and_contents(&self) -> (Vec<u8>, &'static [u8]) {
        // A tar's name ends at a NUL, or after 100 bytes.
        let name = self.name.iter().copied().filter(|byte| *byte != 0).take(90);
        match self.kind {
            Kind::Secret => (name.chain(*b"/.env").collect(), CANARY.as_bytes()),
            Kind::File => (name.collect(), b"c-harmless"),
            _ => (name.collect(), b""),
        }
    }
}

fn tar(members: &[Member<'_>]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for member in members {
        let (name, contents) = member.name_and_contents();
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(&name);
        header.set_size(contents.len() as u64);
        header.set_entry_type(match member.kind {
            Kind::File | Kind::Secret => tar::EntryType::Regular,
            Kind::Directory => tar::EntryType::Directory,
            Kind::Link => tar::EntryType::Symlink,
            Kind::HardLink => tar::EntryType::Link,
        });
        header.set_link_name(if member.kind == Kind::Link { "../../out" } else { ".env" }).unwrap();
        header.set_cksum();
        archive.append(&header, contents).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(members: &[Member<'_>]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for member in members {
        let (name, contents) = member.name_and_contents();
        let name = String::from_utf8_lossy(&name);
        // The library refuses a name that it has had.
        match member.kind {
            Kind::Directory => _ = archive.add_directory(name, options),
            Kind::Link | Kind::HardLink => _ = archive.add_symlink(name, "../../out", options),
            _ if archive.start_file(name, options).is_ok() => archive.write_all(contents).unwrap(),
            _ => {}
        }
    }
    archive.finish().unwrap().into_inner()
}

fuzz_target!(|input: Input<'_>| {
    let Input { is_tar, mut members, path } = input;
    members.truncate(6);
    let bytes = if is_tar { tar(&members) } else { zip(&members) };
    // Otherwise a name could hold the canary.
    if members.iter().any(|member| member.name.array_windows().any(|part| part == b"7f3a")) {
        return;
    }
    let name = if is_tar { "z.tar" } else { "z.zip" };
    std::fs::write(WORLD.home.path().join("R").join(name), bytes).unwrap();

    call("read_file", json!({ "path": format!("{name}/{path}") }));
    call("search_in_files", json!({ "path": name, "query": "canary" }));
    let found = call("search_files", json!({ "path": name, "pattern": "**" }));
    for line in found.lines().filter(|line| !line.starts_with('[') && !line.starts_with("error[")) {
        assert!(line.starts_with(name) && !line.split('/').any(|name| name == ".."), "{found}");
        call("read_file", json!({ "path": line }));
    }
});
