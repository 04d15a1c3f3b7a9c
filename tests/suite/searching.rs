use std::time::Duration;

use crate::harness::*;

fn project() -> Tree {
    Tree::new(&[
        (".gitignore", "build/\n*.log"),
        (".github/ci.yml", "needle"),
        ("README.md", "one\nneedle\nthree\nfour\nNeedle\n"),
        ("app.log", "needle"),
        ("build/out.ts", "needle"),
        ("image.bin", "needle\0"),
        ("src/a/node_modules/m.ts", "needle"),
        ("src/a/main.ts", "needle\r\n"),
        ("src-old/b.ts", "nothing"),
    ])
}

#[test]
fn names_match_by_part_or_glob() {
    let tree = project();
    let mut client = tree.serve();
    for (arguments, expected) in [
        (json!({ "pattern": "readme" }), &["README.md"][..]),
        (json!({ "pattern": "*.ts" }), &[]),
        (
            json!({ "pattern": "*.TS", "recursive": true, "exclude": "node_modules" }),
            &["src/a/main.ts", "src-old/b.ts"],
        ),
        (json!({ "pattern": "src/**/*.ts" }), &["src/a/main.ts", "src/a/node_modules/m.ts"]),
        (json!({ "pattern": "src/*/*.ts", "path": "src" }), &["src/a/main.ts"]),
        (json!({ "pattern": "a/main" }), &["src/a/main.ts"]),
        (json!({ "pattern": "build/*.ts" }), &["build/out.ts"]),
        (json!({ "pattern": ".git*", "recursive": true }), &[".github/", ".gitignore"]),
        (json!({ "pattern": "*.log", "include_ignored": true }), &["app.log"]),
        (json!({ "pattern": "*.{md,bin}", "sort": "size" }), &["README.md", "image.bin"]),
    ] {
        assert_eq!(client.call("search_files", arguments.clone()).names(), expected, "{arguments}");
    }
    let note = client.call("search_files", json!({ "pattern": "*.log" })).note;
    assert!(
        ["no names match", "recursive=true", "1 ignored"].iter().all(|part| note.contains(part)),
        "{note}"
    );
}

#[test]
fn hits_come_by_file_and_the_note_counts_what_was_skipped() {
    let tree = project();
    let mut client = tree.serve();
    let reply = client.call(
        "search_in_files",
        json!({ "query": "needle$", "regex": true, "context": 1, "exclude": ["node_modules"] }),
    );
    assert_eq!(
        reply.body,
        "README.md\n1-one\n2:needle\n3-three\n4-four\n5:Needle\n\nsrc/a/main.ts\n1:needle\n"
    );
    assert_eq!(
        reply.note,
        "skipped 2 hidden (show_hidden=true), 2 ignored (include_ignored=true), 1 binary"
    );
    for (arguments, body) in [
        (json!({ "path": "README.md", "from_end": true }), "README.md\n5:Needle\n2:needle\n"),
        (json!({ "glob": "*.md", "output": "count" }), "README.md\t2\n"),
        (json!({ "glob": "*.md", "output": "count", "case_sensitive": true }), "README.md\t1\n"),
        (json!({ "glob": ["*.ts", "!node_modules"], "output": "files" }), "src/a/main.ts\n"),
        (json!({ "glob": ".github/*.yml", "output": "files" }), ".github/ci.yml\n"),
        (json!({ "glob": "src/*", "output": "files" }), ""),
        (json!({ "glob": "~/R/src/a/*.ts", "output": "files" }), "src/a/main.ts\n"),
        (json!({ "path": "app.log", "output": "files" }), "app.log\n"),
    ] {
        let mut arguments = arguments;
        arguments["query"] = "needle".into();
        assert_eq!(client.call("search_in_files", arguments.clone()).body, body, "{arguments}");
    }
}

#[test]
fn a_bad_regex_is_an_error_and_a_likely_one_gets_a_hint() {
    let tree = project();
    let mut client = tree.serve();
    client.fails("invalid_argument", "search_in_files", json!({ "query": "(", "regex": true }));
    let reply = client.call("search_in_files", json!({ "query": "one|two" }));
    assert!(reply.body.is_empty() && reply.note.contains("regex=true"));
}

#[test]
#[cfg(unix)]
fn a_search_passes_pipes_and_loops_and_says_so() {
    let tree = Tree::new(&[("z", "needle")]);
    tree.link("loop", ".");
    assert!(
        std::process::Command::new("mkfifo").arg(tree.path("pipe")).status().unwrap().success()
    );
    let reply = tree.serve().call("search_in_files", json!({ "query": "needle" }));
    assert_eq!(
        (reply.note.as_str(), reply.body.as_str()),
        ("skipped 1 linked (not followed), 1 special", "z\n1:needle\n")
    );
}

#[test]
#[cfg(unix)]
fn a_wide_and_deep_tree_needs_few_descriptors() {
    let tree = Tree::new(&[]);
    for number in 0..300 {
        tree.write(&format!("wide/{number}/f"), "needle");
        tree.write(&format!("{}f", "d/".repeat(number)), "needle");
    }
    // Building an index is a second walk, with descriptors of its own.
    for (limit, flags) in [(64, &["--no-index"][..]), (128, &[])] {
        let mut command = std::process::Command::new("sh");
        let script = format!("ulimit -n {limit} && exec \"$@\"");
        command.args(["-c", &script, "sh", SERVER]).args(flags).arg(tree.path(""));
        let pages = Client::start(command).pages(
            "search_in_files",
            json!({ "query": "needle", "output": "files", "max_results": 1000 }),
        );
        assert_eq!(joined(&pages).lines().count(), 600);
    }
}

/// Each hit as `path:line`. Every page must name its file anew.
fn hits(pages: &[Reply]) -> Vec<String> {
    let groups = pages.iter().flat_map(|page| page.body.split("\n\n"));
    groups
        .flat_map(|group| {
            group.lines().skip(1).map(move |hit| format!("{}:{hit}", group.lines().next().unwrap()))
        })
        .collect()
}

#[test]
fn pages_give_every_result_once_however_they_are_cut() {
    let tree = Tree::new(&[]);
    (0..30).for_each(|number| {
        tree.write(&format!("d{}/f{number}", number % 4), numbered_lines(number))
    });
    let mut roomy = tree.serve();
    let mut tight = tree.serve_with(&["R", "--max-reply-bytes", "300"]);
    for from_end in [false, true] {
        let search = |max_results| json!({ "query": "line", "from_end": from_end, "max_results": max_results });
        let whole = hits(&[roomy.call("search_in_files", search(1000))]);
        assert_eq!(whole.len(), 435);
        assert_eq!(hits(&[roomy.call("search_in_files", search(0))]), whole[..100]);
        assert_eq!(hits(&roomy.pages("search_in_files", search(7))), whole);
        assert_eq!(hits(&tight.pages("search_in_files", search(1000))), whole);
    }
    for sort in ["path", "size", "modified"] {
        let search = json!({ "pattern": "**/f*", "sort": sort });
        assert_eq!(
            joined(&tight.pages("search_files", search.clone())),
            roomy.call("search_files", search).body
        );
    }

    let first = roomy
        .call("search_in_files", json!({ "query": "line", "path": "d1/f29", "max_results": 3 }));
    tree.write("d1/f29", "line rewritten\n".repeat(99));
    roomy.fails(
        "changed",
        "search_in_files",
        json!({ "query": "line", "path": "d1/f29", "cursor": first.noted("cursor") }),
    );
}

#[test]
fn a_search_out_of_time_carries_on_with_its_cursor() {
    let tree = Tree::new(&[("big", &(numbered_lines(40_000) + "needle\n"))]);
    (0..20).for_each(|number| tree.write(&format!("d{number}/f"), "needle"));
    let sandbox = fs_sandbox::Sandbox::builder()
        .folder(fs_sandbox::Folder::new(tree.path("")))
        .build()
        .unwrap();
    let limits = fs_tools::Limits { search_time: Duration::ZERO, ..Default::default() };
    let dispatcher = fs_tools::FileTools::new(sandbox)
        .limits(limits)
        .add_to(mcp_dispatch::Dispatcher::builder("", ""))
        .unwrap()
        .build();

    let mut arguments = json!({ "query": "needle" });
    let mut pages = Vec::new();
    while pages.is_empty() || arguments["cursor"].is_string() {
        let result = dispatcher
            .call_tool(&mcp_dispatch::Session::new("test"), "search_in_files", arguments.clone())
            .unwrap();
        pages.push(Reply::parse(result.first_text().unwrap()));
        arguments["cursor"] = pages.last().unwrap().noted("cursor").into();
    }
    assert!(pages[0].note.contains("time limit"));
    assert_eq!(
        hits(&pages),
        hits(&tree.serve().pages("search_in_files", json!({ "query": "needle" })))
    );
}

#[test]
fn a_bad_pattern_cannot_add_a_line_to_its_error() {
    let tree = Tree::new(&[]);
    let mut client = tree.serve();
    for (tool, arguments) in [
        ("search_files", json!({ "pattern": "*[z-\n]" })),
        ("search_in_files", json!({ "query": "a", "exclude": "[z-\n]" })),
        ("search_in_files", json!({ "query": "[z-\n]", "regex": true })),
        ("search_in_files", json!({ "query": "a", "output": "x\ny" })),
    ] {
        let error = client.fails("invalid_argument", tool, arguments);
        assert!(!error.contains('\n'), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn a_glob_that_spells_out_a_link_finds_what_is_behind_it() {
    let tree = Tree::new(&[
        ("releases/[2]/d/a.md", "text"),
        ("releases/1/b.md", "text"),
        ("docs/c.md", "text"),
        ("../out/d.md", "text"),
    ]);
    tree.link("current", "releases/[2]");
    tree.link("docs/latest", "../current");
    tree.link("out", "../out");
    let mut client = tree.serve();
    for (path, glob, found) in [
        ("", "current/**/*.md", &["releases/[2]/d/a.md"][..]),
        ("", "./current/d/*", &["releases/[2]/d/a.md"]),
        ("docs", "latest/**/*.md", &["releases/[2]/d/a.md"]),
        ("", "out/*.md", &[]),
    ] {
        assert_eq!(
            client.call("search_files", json!({ "path": path, "pattern": glob })).names(),
            found
        );
        let query = json!({ "path": path, "glob": glob, "query": "text", "output": "files" });
        assert_eq!(client.call("search_in_files", query).names(), found);
    }
}

#[test]
fn the_pages_of_hits_in_a_long_file_are_those_of_one_large_page() {
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |number| {
        let word = if rng.u16(..600) == 0 { "needle" } else { "hay" };
        format!("{word} {number} é {}\n", "x".repeat(rng.usize(..60)))
    };
    let text: String = (0..40_000).map(line).collect();
    let tree = Tree::new(&[("plain", &text)]);
    tree.write("packed.gz", end_to_end::gzip(text.as_bytes()));
    // A cursor skips ahead only in a file whose times are old enough to tell a later change from.
    std::thread::sleep(std::time::Duration::from_millis(70));
    let mut client = tree.serve();
    let paths: &[_] = if cfg!(feature = "full") { &["plain", "packed.gz"] } else { &["plain"] };
    for path in paths {
        let mut lines_in_pages_of = |hits| {
            let search =
                json!({ "query": "needle", "path": path, "context": 2, "max_results": hits });
            let pages = joined(&client.pages("search_in_files", search));
            std::collections::BTreeSet::from_iter(pages.lines().map(str::to_owned))
        };
        assert_eq!(lines_in_pages_of(3), lines_in_pages_of(1000), "{path}");
        assert_eq!(joined(&client.pages("read_file", json!({ "path": path }))), text);
    }
}

#[test]
fn a_regex_that_could_take_too_long_over_a_line_is_not_given_it() {
    let short = format!("{}b", "a".repeat(1000));
    let tree = Tree::new(&[("long", &"a".repeat(100_000)), ("short", &short)]);
    let search = json!({ "query": "(a{100}){100}b|a{900}b", "regex": true, "output": "files" });
    let reply = tree.serve().call("search_in_files", search);
    assert!(reply.body == "short\n" && reply.note.contains("1 too large"), "{reply:?}");
}
