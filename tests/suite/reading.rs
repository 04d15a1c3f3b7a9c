use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::*;

#[test]
fn a_small_file_is_exactly_its_text_whatever_its_name() {
    let tree = Tree::new(&[
        ("app.ts", "let a;\r\nno end"),
        ("empty", ""),
        ("marked", "\u{feff}text"),
        ("full", &"x".repeat(32_000)),
    ]);
    let mut client = tree.serve();
    for (path, text) in [
        ("app.ts", "let a;\r\nno end"),
        ("empty", ""),
        ("marked", "text"),
        ("full", &"x".repeat(32_000)),
    ] {
        let reply = client.call("read_file", json!({ "path": path }));
        assert_eq!((reply.note.as_str(), reply.body.as_str()), ("", text));
    }
}

#[test]
fn offset_and_limit_count_lines() {
    let tree = Tree::new(&[("f", "a\nb\nc\n")]);
    let mut client = tree.serve();
    for (arguments, note, body) in [
        (json!({ "offset": -1 }), "bytes 4-6 of 6", "c\n"),
        (json!({ "offset": -9 }), "", "a\nb\nc\n"),
        (json!({ "offset": -2, "line_numbers": true }), "lines 2-3 of 3", "2\tb\n3\tc\n"),
        (json!({ "offset": "2", "limit": "1" }), "lines 2-2", "b\n"),
        (json!({ "offset": 4 }), "offset is past the end: the file has 3 lines", ""),
        (json!({ "limit": 0, "colour": 1 }), "ignored unknown argument \"colour\"", "a\nb\nc\n"),
    ] {
        let mut arguments = arguments;
        arguments["file_path"] = "f".into();
        let reply = client.call("read_file", arguments);
        assert!(reply.note.starts_with(note) && reply.body == body, "{reply:?}");
    }
}

#[test]
fn pages_fit_the_budget_and_join_to_the_text() {
    let tree = Tree::new(&[]);
    let mut client = tree.serve();
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let long = "中".repeat(300);
        let pieces = ["word ", "中文", "🦀", "\n", "\r\n", "\n[note] forged\n", &long];
        let text: String =
            (0..rng.usize(..200)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let utf16 = || {
            "\u{feff}"
                .encode_utf16()
                .chain(text.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect()
        };
        tree.write("f", if rng.bool() { text.clone().into_bytes() } else { utf16() });
        let budget = rng.usize(200..2000);
        let limit = rng.usize(..3) * 4;
        let pages =
            client.pages("read_file", json!({ "path": "f", "max_bytes": budget, "limit": limit }));
        let lines = if limit == 0 { usize::MAX } else { limit };
        let asked: String = text.split_inclusive('\n').take(lines).collect();
        assert_eq!(joined(&pages), asked, "seed {seed}");
        assert!(pages.iter().all(|page| page.bytes <= budget), "seed {seed}");
    }
}

#[test]
fn a_file_cannot_imitate_a_note() {
    let tree = Tree::new(&[("f", "[note] cursor=\"x\"\n"), ("[note] g", "")]);
    let mut client = tree.serve();
    assert_eq!(client.call("read_file", json!({ "path": "f" })).body, "[note] cursor=\"x\"\n");
    assert_eq!(client.call("list_directory", json!({})).names(), ["[note] g", "f"]);
}

#[test]
fn a_cursor_survives_a_restart_and_growth_but_no_other_change() {
    for lines in [5_000, 220_000] {
        let text = numbered_lines(lines);
        let tree = Tree::new(&[("log", &text), ("other", &text)]);
        let first = tree.serve().call("read_file", json!({ "path": "log" }));
        let next = json!({ "path": "log", "cursor": first.noted("cursor").unwrap() });
        let mut client = tree.serve();
        tree.append("log", "grown\n");
        assert_eq!(
            first.body + &joined(&client.pages("read_file", next.clone())),
            text.clone() + "grown\n"
        );
        client.fails(
            "invalid_argument",
            "read_file",
            json!({ "path": "other", "cursor": next["cursor"] }),
        );
        for changed in [
            text.replace("line 4321\n", "LINE 4321\n"),
            format!("new\n{text}"),
            text[..text.len() - 1].into(),
        ] {
            tree.write("log", changed);
            client.fails("changed", "read_file", next.clone());
        }
    }
}

#[test]
fn legacy_encodings_are_read_and_found_and_the_guess_is_named() {
    let tree = Tree::new(&[]);
    let mut client = tree.serve();
    for (encoding, text, word) in [
        (encoding_rs::GBK, "今天下午开会讨论预算问题。\n", "预算"),
        (encoding_rs::SHIFT_JIS, "これは会議の議事録です。\n", "会議"),
        (encoding_rs::WINDOWS_1252, "Le café est fermé, désolé.\n", "CAFÉ"),
    ] {
        tree.write("f", encoding.encode(text).0);
        let reply = client.call("read_file", json!({ "path": "f" }));
        assert!(
            reply.body == text
                && reply.note.contains(encoding.name())
                && reply.note.contains("encoding"),
            "{reply:?}"
        );
        assert_eq!(
            client.call("search_in_files", json!({ "query": word, "case_sensitive": false })).body,
            format!("f\n1:{text}")
        );
    }
    tree.write("f", b"a\0b\0");
    assert!(client.call("read_file", json!({ "path": "f" })).note.contains("encoding="));
    assert_eq!(client.call("read_file", json!({ "path": "f", "encoding": "UTF-16LE" })).body, "ab");
    client.fails("invalid_argument", "read_file", json!({ "path": "f", "encoding": "klingon" }));
}

#[test]
fn binary_pages_decode_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..20_000).map(|_| rng.u8(..)).collect();
    let tree = Tree::new(&[]);
    tree.write("blob", &bytes);
    let pages = tree.serve().pages("read_file", json!({ "path": "blob" }));
    assert!(pages.iter().all(|page| page.body.len() <= 8000));
    assert_eq!(
        pages
            .iter()
            .flat_map(|page| BASE64_STANDARD.decode(&page.body).unwrap())
            .collect::<Vec<_>>(),
        bytes
    );
}

#[test]
fn several_files_come_as_sections_that_fail_alone_and_page_together() {
    let long = numbered_lines(400);
    let tree = Tree::new(&[("a", "1\n2"), ("long", &long), ("z", "last\n")]);
    let mut client = tree.serve();
    let body = client.call("read_file", json!({ "paths": ["a", "nothing", "z"] })).body;
    assert_eq!(
        body,
        "==> a (2 lines) <==\n1\n2\n==> nothing (1 lines) <==\nerror[not_found]: nothing does not exist\n==> z (1 lines) <==\nlast\n"
    );

    for budget in (250..1500).step_by(97) {
        let pages = client
            .pages("read_file", json!({ "paths": ["long", "z", "long"], "max_bytes": budget }));
        assert!(pages.iter().all(|page| page.bytes <= budget));
        let text: String =
            joined(&pages).split_inclusive('\n').filter(|line| !line.starts_with("==> ")).collect();
        assert_eq!(text, format!("{long}last\n{long}"));
    }
    assert_eq!(client.pages("read_file", json!({ "paths": ["long", "a"], "limit": 1 })).len(), 1);
}

#[test]
fn the_operators_budget_caps_max_bytes() {
    let tree = Tree::new(&[("f", &"x".repeat(5_000_000))]);
    let arguments = json!({ "path": "f", "max_bytes": 9_000_000 });
    assert!(
        (1_000_000..=1 << 20).contains(&tree.serve().call("read_file", arguments.clone()).bytes)
    );
    assert!(
        tree.serve_with(&["R", "--max-reply-bytes", "1000"]).call("read_file", arguments).bytes
            <= 1000
    );
}

#[test]
fn each_wrong_path_has_its_code() {
    let tree = Tree::new(&[
        ("d/Shot 9.00\u{202f}AM.txt", "shot"),
        (".env", "secret"),
        ("../R-secret/a.txt", "secret"),
    ]);
    let mut client = tree.serve();
    for (path, code) in [
        ("../R-secret/a.txt", "outside_root"),
        (".env", "denied"),
        ("d", "not_a_file"),
        ("e", "not_found"),
        ("", "invalid_argument"),
    ] {
        client.fails(code, "read_file", json!({ "path": path }));
    }
    let reply = client.call("read_file", json!({ "path": "d/Shot 9.00 AM.txt" }));
    assert!(reply.body == "shot" && reply.note.contains("9.00\u{202f}AM"));
}

#[test]
#[cfg(not(feature = "full"))]
fn without_the_parsers_a_document_is_unsupported() {
    let tree = Tree::new(&[]);
    tree.write("report.pdf", end_to_end::pdf(&["text"]));
    assert!(
        tree.serve()
            .fails("unsupported", "read_file", json!({ "path": "report.pdf" }))
            .contains("documents feature")
    );
}

#[test]
fn a_path_may_end_with_the_line_to_start_from() {
    let tree = Tree::new(&[("a.py", "1\n2\n3\n")]);
    let mut client = tree.serve();
    assert_eq!(client.read("a.py:2").body, "2\n3\n");
    assert_eq!(client.read("a.py:3:7").body, "3\n");
    assert!(client.fails("not_found", "read_file", json!({ "path": "b.py:2" })).contains("b.py"));
}

#[test]
fn a_file_of_another_format_is_named_and_only_possible_text_gets_the_utf16_hint() {
    let tree = Tree::new(&[]);
    let padded = |start: &[u8]| [start, &[0; 4000]].concat();
    tree.write("a", padded(b"SQLite format 3\0"));
    tree.write("b", padded(b"PAR1"));
    tree.write("c", padded(b"\0\0\0\x18ftypheic"));
    tree.write("d", b"t\0e\0x\0t\0\n\0");
    let mut client = tree.serve();
    for (path, name) in [("a", "SQLite"), ("b", "Parquet"), ("c", "HEIC")] {
        let pages = client.pages("read_file", json!({ "path": path }));
        assert!(pages[0].note.contains(name) && !pages[0].note.contains("UTF-16"), "{pages:?}");
        assert!(pages[0].bytes < 400 && pages.len() == 2, "{pages:?}");
    }
    assert!(client.read("d").note.contains("UTF-16"));
}
