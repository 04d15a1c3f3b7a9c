//! Archives as read-only folders.

use std::io::{Cursor, Write};

use end_to_end::{gzip, pdf};

use crate::harness::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

pub(crate) fn zip(files: Files<'_>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let method = if *name == "mimetype" {
            zip::CompressionMethod::Stored
        } else {
            zip::CompressionMethod::Deflated
        };
        archive
            .start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Its names are written as they are, which the library's own way would refuse.
fn tar_header(name: &[u8], size: usize, kind: tar::EntryType) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name);
    header.set_size(size as u64);
    header.set_entry_type(kind);
    header.set_link_name("/etc/hosts").unwrap();
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn tar(files: Files<'_>) -> Vec<u8> {
    let mut archive = Vec::new();
    for (name, bytes) in files {
        archive.extend(tar_header(name.as_bytes(), bytes.len(), tar::EntryType::Regular));
        archive.extend(*bytes);
        archive.resize(archive.len().next_multiple_of(512), 0);
    }
    [archive, vec![0; 1024]].concat()
}

fn solid_7z(files: Files<'_>) -> Vec<u8> {
    let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let entries = files.iter().map(|(name, _)| sevenz_rust2::ArchiveEntry::new_file(name));
    let sources = files.iter().map(|(_, bytes)| sevenz_rust2::SourceReader::new(*bytes));
    archive.push_archive_entries(entries.collect(), sources.collect()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn compressions(bytes: &[u8]) -> [Vec<u8>; 4] {
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(bytes).unwrap();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(bytes).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    [gzip(bytes), xz.finish().unwrap(), bzip2.finish().unwrap(), zstd]
}

fn every_kind(files: Files<'_>) -> Vec<Vec<u8>> {
    [zip(files), tar(files), solid_7z(files)].into_iter().chain(compressions(&tar(files))).collect()
}

fn holding(name: &str, bytes: impl AsRef<[u8]>) -> Tree {
    let tree = Tree::new(&[]);
    tree.write(name, bytes);
    tree
}

#[test]
fn every_reading_tool_goes_into_every_kind_of_archive() {
    let inner = zip(&[("deep.txt", b"a needle deep down\n")]);
    let report = pdf(&["the budget needle"]);
    let files: Files<'_> =
        &[("src/lib.rs", b"fn needle() {}\n"), ("inner.zip", &inner), ("report.pdf", &report)];
    for archive in every_kind(files) {
        let tree = holding("a", archive);
        let mut client = tree.serve();
        assert_eq!(client.read("a/src/lib.rs").body, "fn needle() {}\n");
        assert_eq!(client.read("a/inner.zip/deep.txt").body, "a needle deep down\n");
        assert_eq!(client.read("a/report.pdf").body, "--- page 1 ---\nthe budget needle\n");
        assert_eq!(client.read("a").names(), ["a/inner.zip", "a/report.pdf", "a/src/lib.rs"]);

        let mut call = |tool, arguments| client.call(tool, arguments);
        assert_eq!(
            call("list_directory", json!({ "path": "a" })).names(),
            ["src/", "inner.zip", "report.pdf"]
        );
        assert_eq!(
            call("search_files", json!({ "path": "a", "pattern": "**/*.rs" })).names(),
            ["a/src/lib.rs"]
        );
        assert!(
            call("get_file_info", json!({ "path": "a/src/lib.rs" })).body.contains("size: 15\n")
        );
        assert!(
            call("get_outline", json!({ "path": "a" }))
                .body
                .contains("a/src/lib.rs\n  1-1 fn needle()")
        );
        assert!(
            call("find_relevant", json!({ "path": "a", "query": "budgets" }))
                .body
                .starts_with("a/report.pdf\n")
        );

        let search = |path, include_archives| json!({ "query": "needle", "output": "files", "path": path, "include_archives": include_archives });
        assert!(
            call("search_in_files", search("", false))
                .note
                .contains("1 archive (set include_archives=true)")
        );
        assert_eq!(
            call("search_in_files", search("a", false)).names(),
            ["a/report.pdf", "a/src/lib.rs"]
        );
        assert_eq!(
            call("search_in_files", search("", true)).names(),
            ["a/inner.zip/deep.txt", "a/report.pdf", "a/src/lib.rs"]
        );

        let uri =
            client.request("resources/list", json!({}))["result"]["resources"][0]["uri"].clone();
        let read = client.request(
            "resources/read",
            json!({ "uri": format!("{}/src/lib.rs", uri.as_str().unwrap()) }),
        );
        assert_eq!(read["result"]["contents"][0]["text"], "fn needle() {}\n");
    }
}

#[test]
fn each_compression_streams_and_takes_several_streams_as_one() {
    for (first, second) in compressions(b"one\n").into_iter().zip(compressions(b"two\n")) {
        let tree = holding("log", [&first[..], &second].concat());
        tree.write("cut", &first[..first.len() - 6]);
        let mut client = tree.serve();
        assert_eq!(client.read("log").body, "one\ntwo\n");
        assert_eq!(client.call("read_file", json!({ "path": "log", "offset": -1 })).body, "two\n");
        assert!(
            client
                .fails("unsupported", "read_file", json!({ "path": "cut" }))
                .contains("truncated")
        );
    }
}

#[test]
fn a_search_of_random_archives_pages_through_what_a_search_of_the_unpacked_files_finds() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5 {
        let packed = Tree::new(&[]);
        let unpacked = Tree::new(&[]);
        for outer in ["a", "a.b", "b", "c"] {
            let mut files = std::collections::BTreeMap::new();
            for _ in 0..rng.usize(1..12) {
                let name = format!(
                    "{}{}.txt",
                    rng.choice(["", "d/", "d/e/", "d e/"]).unwrap(),
                    rng.u8(..9)
                );
                files.insert(name, "hit\nmiss\n".repeat(rng.usize(1..3)));
            }
            let files =
                Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())));
            packed.write(outer, rng.choice(every_kind(&files)).unwrap());
            files
                .iter()
                .for_each(|(name, bytes)| unpacked.write(&format!("{outer}/{name}"), bytes));
            [&packed, &unpacked]
                .iter()
                .for_each(|tree| tree.write(&format!("{outer}-plain"), "hit\n"));
        }
        let query =
            json!({ "query": "hit", "include_archives": true, "max_results": rng.usize(1..5) });
        let found = |tree: &Tree| joined(&tree.serve().pages("search_in_files", query.clone()));
        assert_eq!(found(&packed), found(&unpacked));
    }
}

#[test]
fn a_glob_chooses_among_members_or_takes_a_whole_archive() {
    let tree = holding("a.zip", zip(&[("x.md", b"hit"), ("y.txt", b"hit")]));
    let mut client = tree.serve();
    let mut found = |glob| {
        client.call("search_in_files", json!({ "query": "hit", "glob": glob, "include_archives": true, "output": "files" })).body
    };
    assert_eq!(found("*.md"), "a.zip/x.md\n");
    assert_eq!(found("*.zip"), "a.zip/x.md\na.zip/y.txt\n");
}

#[test]
fn no_way_leads_to_a_member_that_a_rule_denies() {
    let secret = b"TOKEN=hush";
    let nested = tar(&[(".env", secret)]);
    let config = "[[folder]]\npath = 'R'\nwrite = ['**']\ndeny = ['config/live.yml']";
    for (name, bytes, path) in [
        ("app/.env", &secret[..], "a/app/.env"),
        ("../.ENV", secret, "a/.ENV"),
        ("keys\\server.pem", secret, "a/keys/server.pem"),
        ("config/live.yml", secret, "a/config/live.yml"),
        ("inner.tar", &nested, "a/inner.tar/.env"),
    ] {
        for archive in every_kind(&[("open.txt", b"open"), (name, bytes)]) {
            let tree = holding("a", archive);
            tree.write("../c.toml", config);
            let mut client = tree.serve_with(&["--config", "c.toml"]);
            client.fails("denied", "read_file", json!({ "path": path }));
            client.fails("denied", "get_file_info", json!({ "path": path }));
            client.fails("denied", "copy_file", json!({ "source": path, "destination": "out" }));
            client.fails("denied", "read_file", json!({ "path": "a", "view": "source" }));
            assert!(
                !client
                    .call("read_file", json!({ "path": "a", "encoding": "latin1" }))
                    .body
                    .contains("hush")
            );
            let edits = json!([{ "old_text": "TOKEN=", "new_text": "" }]);
            client.fails(
                "unsupported",
                "edit_file",
                json!({ "path": "a", "edits": edits, "encoding": "latin1", "dry_run": true }),
            );
            let all = json!({ "query": "hush", "include_archives": true, "show_hidden": true });
            assert_eq!(client.call("search_in_files", all).body, "");
            let listed = client.call(
                "search_files",
                json!({ "path": "a", "pattern": "**/*", "show_hidden": true }),
            );
            assert!(
                listed.names().contains(&"a/open.txt") && !listed.names().contains(&path),
                "{listed:?}"
            );
            let uri = client.request("resources/list", json!({}))["result"]["resources"][0]["uri"]
                .clone();
            assert!(client.request("resources/read", json!({ "uri": uri }))["error"].is_object());
        }
    }
}

#[test]
fn no_move_or_copy_takes_a_member_out_from_under_a_rule() {
    let tree = holding("d/a.zip", zip(&[("in.zip", &zip(&[("pay.txt", b"x")]))]));
    tree.write("d/open.zip", zip(&[("x", b"x")]));
    let mut client = tree.serve_with(&["R", "--allow-write", "--deny", "d/a.zip/in.zip/pay.txt"]);
    for (tool, source) in [
        ("move_file", "d/a.zip"),
        ("copy_file", "d/a.zip"),
        ("copy_file", "d"),
        ("copy_file", "d/a.zip/in.zip"),
    ] {
        client.fails("denied", tool, json!({ "source": source, "destination": "b" }));
    }
    client.call("move_file", json!({ "source": "d/open.zip", "destination": "b.zip" }));
}

#[test]
fn the_paths_of_read_file_bind_members_too() {
    let tree = holding("a.zip", zip(&[("x.md", b"hit")]));
    tree.write("../c.toml", "[[folder]]\npath = 'R'\n[tools.read_file]\npaths = ['**/*.md']");
    let mut client = tree.serve_with(&["--config", "c.toml"]);
    assert!(client.try_call("read_file", json!({ "path": "a.zip/x.md" })).is_err());
    client.fails("denied", "list_directory", json!({ "path": "a.zip" }));
}

#[test]
fn an_archive_with_nothing_denied_can_be_had_as_it_is_stored() {
    let tree = holding("a.zip", zip(&[("x", b"x")]));
    assert!(
        tree.serve()
            .call("read_file", json!({ "path": "a.zip", "view": "source" }))
            .body
            .starts_with("UEsDB")
    );
}

#[test]
fn no_members_name_or_link_leads_outside() {
    let link = tar_header(b"link", 0, tar::EntryType::Symlink);
    let files = tar(&[
        ("../../up.txt", b"1"),
        ("/abs/x.txt", b"2"),
        ("link/y.txt", b"3"),
        ("new\nline", b"4"),
    ]);
    let tree =
        holding("a.tar", [tar_header(b"alone", 0, tar::EntryType::Symlink), link, files].concat());
    tree.write("beside.txt", "on disk");
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    let names = client.read("a.tar").body;
    assert_eq!(names.lines().count(), 4, "{names}");
    for line in names.lines() {
        assert_eq!(client.read(line.split('\t').next().unwrap()).body.len(), 1);
    }
    client.fails("not_a_file", "read_file", json!({ "path": "a.tar/alone" }));
    client.fails("not_found", "read_file", json!({ "path": "a.tar/../beside.txt" }));

    let before = tree.snapshot();
    let copied = client.call("copy_file", json!({ "source": "a.tar/", "destination": "out" }));
    assert!(copied.note.contains("were not copied"), "{copied:?}");
    assert_eq!(
        tree.read("out/up.txt") + &tree.read("out/abs/x.txt") + &tree.read("out/link/y.txt"),
        "123"
    );
    client.undo(&copied);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn a_member_is_read_only_and_a_copy_extracts_it_under_the_rules() {
    let tree = holding("a.zip", zip(&[("d/x.bin", b"\0\xff"), ("home/.bashrc", b"x")]));
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    client.fails("read_only", "write_file", json!({ "path": "a.zip/new", "content": "" }));
    client.fails("read_only", "delete_file", json!({ "path": "a.zip/d/x.bin" }));
    client.fails(
        "read_only",
        "move_file",
        json!({ "source": "a.zip/d/x.bin", "destination": "x" }),
    );
    let copy = json!({ "source": "a.zip/d/x.bin", "destination": "out/" });
    client.call("copy_file", copy.clone());
    assert_eq!(std::fs::read(tree.path("out/x.bin")).unwrap(), b"\0\xff");
    client.fails("already_exists", "copy_file", copy);
    client.fails("denied", "copy_file", json!({ "source": "a.zip/home", "destination": "home" }));
    assert!(!tree.path("home").exists());
}

#[test]
fn a_name_that_starts_like_a_byte_order_mark_keeps_its_secrets() {
    let header = tar_header(b"\xff\xfeab/.env", 6, tar::EntryType::Regular);
    let tree = holding("a.tar", [&header[..], b"secret", &[0; 506 + 1024]].concat());
    let found = tree.serve().call("search_in_files", json!({ "path": "a.tar", "query": "secret" }));
    assert_eq!(found.body, "");
}

#[test]
fn names_in_old_encodings_read_as_they_were_meant() {
    let encoded =
        |encoding: &'static encoding_rs::Encoding, name| encoding.encode(name).0.into_owned();
    let names = [
        ("年度财务报告.txt", encoded(encoding_rs::GBK, "年度财务报告.txt")),
        ("会議の議事録ソフト.txt", encoded(encoding_rs::SHIFT_JIS, "会議の議事録ソフト.txt")),
        ("Годовой отчет.txt", encoded(encoding_rs::IBM866, "Годовой отчет.txt")),
        ("Übung Größe.txt", b"\x9abung Gr\x94\xe1e.txt".to_vec()),
    ];
    for (name, stored) in names {
        let stand_in = "?".repeat(stored.len());
        let mut archive = zip(&[(&stand_in, b"text")]);
        while let Some(at) =
            archive.windows(stored.len()).position(|bytes| bytes == stand_in.as_bytes())
        {
            archive[at..at + stored.len()].copy_from_slice(&stored);
        }
        let tree = holding("a.zip", archive);
        let mut client = tree.serve();
        assert_eq!(client.call("list_directory", json!({ "path": "a.zip" })).names(), [name]);
        assert_eq!(client.read(&format!("a.zip/{name}")).body, "text");
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let tree = holding("stated.tgz", gzip(&tar_header(b"huge", 3 << 30, tar::EntryType::Regular)));
    tree.write("zeros.zip", zip(&[("zeros", &vec![0; 3 << 20])]));
    tree.write("deep", (0..7).fold(b"x".to_vec(), |inner, _| zip(&[("z", &inner)])));
    // It says that it unpacks to one byte.
    let mut lying = zip(&[("zeros", &vec![0; 3 << 20])]);
    let entry = lying.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    lying[entry + 24..entry + 28].copy_from_slice(&1_u32.to_le_bytes());
    tree.write("lying.zip", lying);
    tree.write("../c.toml", "[[folder]]\npath = 'R'\n[limits]\nunpacked_bytes = 1000000");

    let mut client = tree.serve_with(&["--config", "c.toml"]);
    let mut refusal = |path| client.fails("too_large", "read_file", json!({ "path": path }));
    assert!(refusal("stated.tgz/huge").contains("limit of 1000000 bytes"));
    assert!(refusal("zeros.zip/zeros").contains("bomb"));
    assert!(refusal("deep/z/z/z/z/z/z/z").contains("inside 6 other files"));
    assert!(client.try_call("read_file", json!({ "path": "lying.zip/zeros" })).is_err());
}

#[test]
fn one_member_is_read_without_the_others_and_damage_is_an_error() {
    let mut archive = zip(&[("bad", &[b'x'; 999]), ("good", b"text")]);
    archive[30 + "bad".len() + 2] ^= 0xff;
    let tree = holding("a.zip", &archive);
    tree.write("cut.zip", &archive[..60]);
    tree.write("cut.tar", &tar(&[("x", &[b'x'; 2000])])[..1024]);
    let mut client = tree.serve();
    assert_eq!(client.read("a.zip/good").body, "text");
    for path in ["a.zip/bad", "cut.zip", "cut.tar/x"] {
        assert!(
            client.fails("unsupported", "read_file", json!({ "path": path })).contains("damaged")
        );
    }
}

#[test]
fn a_zip_that_is_split_or_packed_by_an_old_method_is_not_called_damaged() {
    let whole = zip(&[("a", b"text")]);
    let at = |signature: &[u8]| whole.windows(4).rposition(|bytes| bytes == signature).unwrap();
    // Method 6 is Implode. The last record starts with the number of its disk.
    for (place, value) in [(at(b"PK\x01\x02") + 10, 6), (at(b"PK\x05\x06") + 4, 1)] {
        let mut bytes = whole.clone();
        bytes[place] = value;
        let tree = holding("a.zip", bytes);
        let error = tree.serve().fails("unsupported", "read_file", json!({ "path": "a.zip/a" }));
        assert!(error.contains("packed in a way that can't be read"), "{error}");
    }
}

#[test]
fn a_changed_archive_is_read_anew() {
    let tree = holding("a.zip", zip(&[("x", b"old")]));
    // Only a file that has been left alone for a moment is remembered.
    std::thread::sleep(std::time::Duration::from_millis(100));
    let mut client = tree.serve();
    assert_eq!(client.read("a.zip/x").body, "old");
    tree.write("a.zip", zip(&[("w", b""), ("x", b"new")]));
    assert_eq!(client.read("a.zip/x").body, "new");
}

#[test]
fn a_zip_is_told_from_the_documents_that_are_zips() {
    let tree = holding("notes.zip", zip(&[("word/documents.txt", b"x")]));
    tree.write("a.pages", zip(&[("Index/Document.iwa", b"x"), ("preview.jpg", b"x")]));
    let mut client = tree.serve();
    assert_eq!(client.read("notes.zip/word/documents.txt").body, "x");
    assert!(client.read("a.pages").note.contains("iWork"));
}
