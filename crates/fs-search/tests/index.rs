//! An indexed search gives exactly what a plain one does, whatever has just happened to the tree.
#![cfg(unix)]
#![expect(clippy::disallowed_methods, reason = "tests change files behind the sandbox's back")]

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use fs_sandbox::{Folder, Sandbox, TreeOptions};
use fs_search::{
    ContentQuery, Index, IndexOptions, NamePattern, Pattern, Resume, Scope, Search, Summary,
};

/// All of one length in UTF-8, so that swapping one for another keeps a file's size.
const WORDS: [&str; 8] = [
    "kelvins_6",
    "\u{212a}elvins",
    "KELVINS_7",
    "straßen_",
    "预算会",
    "éléphan",
    "snake_one",
    "snake_two",
];
const DIRECTORIES: [&str; 6] = ["", "a/", "a/b/", "a-b/", "build/", ".hidden/"];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn random_path(rng: &mut Rng) -> String {
    format!("{}f{}.{}", pick(rng, &DIRECTORIES), rng.u8(..4), pick(rng, &["rs", "log"]))
}

fn write(rng: &mut Rng, path: &Path) {
    let text = format!("{} {}\n", pick(rng, &WORDS), pick(rng, &WORDS));
    let bytes = match rng.u8(..10) {
        0 => encoding_rs::GBK.encode("今天下午开预算会，请准时参加。\n").0.into_owned(),
        1 => "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect(),
        2 => format!("\0{text}").into(),
        3 => ("filler\n".repeat(20_000) + &text).into(),
        _ => text.into(),
    };
    _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes));
}

fn change(rng: &mut Rng, root: &Path) {
    let path = root.join(random_path(rng));
    match rng.u8(..16) {
        0 | 5 => write(rng, &path),
        6 => _ = fs::remove_dir_all(root.join(pick(rng, &DIRECTORIES[2..]))),
        7 => _ = fs::hard_link(root.join(random_path(rng)), path),
        8 => _ = fs::rename(root.join(random_path(rng)), path),
        1 => _ = fs::remove_file(path),
        2 => {
            _ = fs::rename(
                root.join(pick(rng, &DIRECTORIES[1..])),
                root.join(pick(rng, &DIRECTORIES[1..])),
            )
        }
        3 => {
            _ = fs::write(
                root.join(pick(rng, &DIRECTORIES)).join(".gitignore"),
                pick(rng, &["build", "*.log", "f1*", ""]),
            )
        }
        4 => _ = std::os::unix::fs::symlink("a", path.with_extension("link")),
        // The same size and the same modified time, in place.
        _ => {
            let (Ok(text), Ok(modified)) =
                (fs::read_to_string(&path), path.metadata().and_then(|it| it.modified()))
            else {
                return;
            };
            let old = WORDS.iter().find(|word| text.contains(**word)).unwrap_or(&WORDS[0]);
            fs::write(&path, text.replacen(old, pick(rng, &WORDS), 1)).unwrap();
            fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        }
    }
}

/// A random search's results and summary. The same seed gives the same search.
fn search(seed: u64, sandbox: &Sandbox, index: Option<&Index>) -> Option<(Vec<String>, Summary)> {
    let mut rng = Rng::with_seed(seed);
    let some = |rng: &mut Rng, choices| {
        if rng.u8(..4) == 0 { vec![pick(rng, choices).to_owned()] } else { Vec::new() }
    };
    let scope = Scope {
        path: some(&mut rng, &["a", "a/b", "build"]).concat(),
        globs: some(&mut rng, &["*.rs", "a/**", "build/*"]),
        exclude: some(&mut rng, &["b", "*.log"]),
        show_hidden: rng.u8(..10) == 0,
        include_ignored: rng.u8(..10) == 0,
    };
    let resume = Resume {
        path: fs_sandbox::ResolvedPath::from_names(
            some(&mut rng, &["a/b/ ", "a/f2.rs", "f"]).concat(),
        ),
        ..Resume::default()
    };
    let search = Search::new(sandbox, &scope).ok()?.resume_at(&resume);
    let search = if let Some(index) = index { search.indexed(index) } else { search };

    let mut results = Vec::new();
    let mut keep = |result: String| {
        results.push(result);
        ControlFlow::Continue(())
    };
    let case_sensitive = [None, Some(true), Some(false)][rng.usize(..3)];
    let regexes = [
        "snake_(one|two)$",
        "kelvins(_6)?",
        "s[tn]..e.*two",
        "(?i)STRAẞEN",
        "(?:预算会)+",
        "ÉLÉPHAN|absent",
        r"^\w+_one \w",
        "sna(ke|il)_(one|six)",
        "ke[lm]v?ins_[67]",
        "one.*kel",
    ];
    let summary = match rng.u8(..5) {
        0 => search.names(
            &NamePattern::new(pick(&mut rng, &["f1", "*.log", "a/**/*.rs", "build"]), rng.bool())
                .unwrap(),
            |found| keep(format!("{found:?}")),
        ),
        1 | 2 => search.contents(
            &ContentQuery::new(Pattern::regex(pick(&mut rng, &regexes), case_sensitive).unwrap()),
            |file| keep(format!("{file:?}")),
        ),
        _ => search.contents(
            &ContentQuery::new(Pattern::literal(pick(&mut rng, &WORDS), case_sensitive).unwrap()),
            |file| keep(format!("{file:?}")),
        ),
    };
    Some((results, summary))
}

/// A folder, a sandbox that keeps nothing of it, and one that keeps all it can.
struct Served {
    home: tempfile::TempDir,
    plain: Sandbox,
    remembering: Sandbox,
    index: Index,
}

/// Compares `count` searches, and gives how many files the index ruled out.
fn compare(rng: &mut Rng, served: &Served, count: usize) -> u64 {
    let mut ruled_out = 0;
    for seed in std::iter::repeat_with(|| rng.u64(..)).take(count) {
        let indexed = search(seed, &served.remembering, Some(&served.index));
        ruled_out += indexed.as_ref().map_or(0, |(_, summary)| summary.ruled_out);
        let told = |(found, summary): (_, Summary)| (found, summary.skipped, summary.files);
        assert_eq!(indexed.map(told), search(seed, &served.plain, None).map(told), "search {seed}");
    }
    ruled_out
}

fn indexed_tree(rng: &mut Rng, options: TreeOptions) -> Served {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("R");
    for _ in 0..40 {
        let path = root.join(random_path(rng));
        write(rng, &path);
    }
    // Writes through this name raise no event inside the folder.
    fs::write(root.join("linked"), WORDS[0])
        .and_then(|()| fs::hard_link(root.join("linked"), home.path().join("outside")))
        .unwrap();
    let plain = Sandbox::builder().folder(Folder::new(root)).build().unwrap();
    let remembering = plain.remembering(options);
    let eager = IndexOptions {
        settling_time: Duration::ZERO,
        memory_bytes: options.memory_bytes,
        ..IndexOptions::default()
    };
    let index = Index::new(remembering.clone(), eager);
    // Files are indexed only once their times are old enough to tell a later write from.
    std::thread::sleep(Duration::from_millis(80));
    index.build();
    Served { home, plain, remembering, index }
}

#[test]
fn indexed_and_plain_searches_agree_at_once_after_any_change() {
    for (seed, watch, memory_bytes) in
        [(1, false, 1 << 24), (2, true, 1 << 24), (3, true, 1 << 24), (4, true, 6000)]
    {
        let mut rng = Rng::with_seed(seed);
        let served = indexed_tree(&mut rng, TreeOptions { watch, memory_bytes });
        let mut ruled_out = 0;
        for round in 0..80 {
            if round % 10 == 0 {
                // Only then is anything kept of what has just changed.
                std::thread::sleep(Duration::from_millis(60));
                served.index.build();
            }
            change(&mut rng, &served.home.path().join("R"));
            fs::write(served.home.path().join("outside"), pick(&mut rng, &WORDS)).unwrap();
            ruled_out += compare(&mut rng, &served, 4);
        }
        assert!(ruled_out > 20, "seed {seed}: the index took no part");
    }
}

/// With a watch, a directory whose files were all ruled out is later passed over whole.
#[test]
fn a_directory_that_one_search_passed_over_hides_nothing_from_the_next() {
    let home = tempfile::tempdir().unwrap();
    let at = |path: &str| home.path().join(path);
    let put = |path: &str, text: &str| {
        fs::create_dir_all(at(path).parent().unwrap()).unwrap();
        fs::write(at(path), text).unwrap();
    };
    for path in ["a/b/c/f", "a/b/c/.hidden", "a/b/d/f.log", "a/e/f", "g/h/f", "g/h/linked", "z/f"] {
        put(path, &format!("the file {path}"));
    }
    put(".gitignore", "*.log");
    put("g/.gitignore", "*.tmp");
    // Writes through this name raise no event inside the folder.
    let outside = tempfile::tempdir().unwrap();
    put("i/f", "a needle");
    put("i/.gitignore", "f");
    fs::hard_link(at("i/.gitignore"), outside.path().join("rules")).unwrap();
    let plain = Sandbox::builder().folder(Folder::new(home.path())).build().unwrap();
    let watching = plain.remembering(TreeOptions { watch: true, ..TreeOptions::default() });
    let eager = IndexOptions { settling_time: Duration::ZERO, ..IndexOptions::default() };
    let index = Index::new(watching.clone(), eager);
    let told = |search: Search<'_>, word: &str| {
        let mut paths = Vec::new();
        let summary =
            search.contents(&ContentQuery::new(Pattern::literal(word, None).unwrap()), |file| {
                paths.push(file.path);
                ControlFlow::Continue(())
            });
        (paths, summary.skipped, summary.files)
    };
    let compare = |scope: &Scope, word: &str| {
        let indexed = told(Search::new(&watching, scope).unwrap().indexed(&index), word);
        assert_eq!(indexed, told(Search::new(&plain, scope).unwrap(), word), "{word} in {scope:?}");
    };

    let changes: [&dyn Fn(); 9] = [
        &|| fs::write(outside.path().join("rules"), "").unwrap(),
        &|| put("a/b/c/f", "a needle"),
        &|| put("a/b/c/new/f", "a needle"),
        &|| put("a/e/.hidden", "a needle"),
        &|| put(".gitignore", "e"),
        &|| put("g/.gitignore", "f"),
        &|| fs::rename(at("a/b/c"), at("g/h/c")).unwrap(),
        &|| fs::hard_link(at("g/h/linked"), at("a/link")).unwrap(),
        &|| put("a/link", "a needle"),
    ];
    let scopes = [
        Scope::default(),
        Scope { show_hidden: true, ..Scope::default() },
        Scope { include_ignored: true, ..Scope::default() },
        Scope { globs: vec!["*.log".into()], ..Scope::default() },
    ];
    let pass_over_all = || (0..3).for_each(|_| compare(&scopes[0], "absent"));
    for change in changes {
        std::thread::sleep(Duration::from_millis(60));
        index.build();
        for scope in &scopes {
            pass_over_all();
            compare(scope, "absent");
            compare(scope, "needle");
        }
        pass_over_all();
        change();
        compare(&scopes[0], "needle");
    }

    // An index that has room for one file can't vouch for those that another has read.
    let small = Index::new(watching.clone(), IndexOptions { memory_bytes: 100, ..eager });
    small.build();
    pass_over_all();
    let search = |sandbox| Search::new(sandbox, &scopes[0]).unwrap();
    assert_eq!(told(search(&watching).indexed(&small), "file"), told(search(&plain), "file"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_change_lost_in_an_overflow_is_still_seen() {
    use std::io::Write;
    let mut rng = Rng::with_seed(5);
    let served = indexed_tree(&mut rng, TreeOptions { watch: true, ..TreeOptions::default() });
    let paths = ["x", "y", "a/z"].map(|name| served.home.path().join("R").join(name));
    let mut files = paths.each_ref().map(|path| fs::File::create(path).unwrap());
    std::thread::sleep(Duration::from_millis(80));
    served.index.build();
    assert!(compare(&mut rng, &served, 20) > 0);

    // Alternating, since the kernel merges an event with an equal one before it.
    let capacity: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    (0..=capacity).for_each(|count| files[count % 2].write_all(b" ").unwrap());
    files[2].write_all(WORDS.join(" ").as_bytes()).unwrap();
    compare(&mut rng, &served, 40);
}

#[test]
fn a_slow_search_has_the_index_built_and_disuse_drops_it() {
    let home = tempfile::tempdir().unwrap();
    (0..600).for_each(|number| fs::write(home.path().join(number.to_string()), "text").unwrap());
    let sandbox = Sandbox::builder().folder(Folder::new(home.path())).build().unwrap();
    let query = ContentQuery::new(Pattern::literal("absent", None).unwrap());
    let ruled_out_after = |index: &Index, pause| {
        std::thread::sleep(Duration::from_millis(pause));
        Search::new(&sandbox, &Scope::default())
            .unwrap()
            .indexed(index)
            .contents(&query, |_| ControlFlow::Continue(()))
            .ruled_out
    };
    let eager = IndexOptions {
        slow_search: Duration::ZERO,
        settling_time: Duration::ZERO,
        idle_time: Duration::from_millis(300),
        ..IndexOptions::default()
    };
    let index = Index::new(sandbox.clone(), eager);
    assert!((0..1000).any(|_| ruled_out_after(&index, 60) == 600));
    assert!((1..20).any(|tries| ruled_out_after(&index, 400 * tries) == 0));

    let patient = Index::new(
        sandbox.clone(),
        IndexOptions { slow_search: Duration::from_secs(3600), ..eager },
    );
    assert!((0..3).all(|_| ruled_out_after(&patient, 30) == 0));
}

/// How many files a search of `folder` for an absent word takes in, and how many an index rules out.
fn files_and_ruled_out(folder: &std::path::Path) -> (u64, u64) {
    std::thread::sleep(Duration::from_millis(60));
    let sandbox = Sandbox::builder().folder(Folder::new(folder)).build().unwrap();
    let options = IndexOptions { settling_time: Duration::ZERO, ..IndexOptions::default() };
    let index = Index::new(sandbox.clone(), options);
    index.build();
    let query = ContentQuery::new(Pattern::literal("something_else", None).unwrap());
    let search = Search::new(&sandbox, &Scope::default()).unwrap().indexed(&index);
    let summary = search.contents(&query, |_| ControlFlow::Continue(()));
    (summary.files, summary.ruled_out)
}

/// A write through a memory map changes no time there, so nothing may rest on its times.
#[test]
#[cfg(target_os = "linux")]
fn no_file_on_tmpfs_is_ruled_out() {
    let home = tempfile::tempdir_in("/dev/shm").unwrap();
    fs::write(home.path().join("f"), "some text").unwrap();
    assert_eq!(files_and_ruled_out(home.path()), (1, 0));
}

#[test]
fn a_file_with_a_messages_name_is_not_ruled_out_for_what_it_says_under_another() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("m.a"), "some text").unwrap();
    fs::hard_link(home.path().join("m.a"), home.path().join("m.eml")).unwrap();
    assert_eq!(files_and_ruled_out(home.path()), (2, 1));
}
