//! Content search against a line-by-line model.
#![expect(clippy::disallowed_methods, reason = "tests lay out files behind the sandbox's back")]

use std::ops::ControlFlow;

use fs_sandbox::{Folder, Sandbox};
use fs_search::{ContentQuery, Hit, Pattern, Resume, Scope, Search};

fn serve(text: &str) -> (tempfile::TempDir, Sandbox) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("f"), text).unwrap();
    let sandbox = Sandbox::builder().folder(Folder::new(folder.path())).build().unwrap();
    (folder, sandbox)
}

fn hits(
    sandbox: &Sandbox,
    query: &ContentQuery,
    from: &Resume,
    interrupt: bool,
) -> (Vec<Hit>, Option<Resume>) {
    let mut hits = Vec::new();
    let interrupt = || interrupt;
    let search =
        Search::new(sandbox, &Scope::default()).unwrap().resume_at(from).interrupt_when(&interrupt);
    let summary = search.contents(query, |file| {
        hits.extend(file.hits);
        ControlFlow::Continue(())
    });
    (hits, summary.interrupted_at)
}

fn matching(text: &str, pattern: fs_sandbox::Result<Pattern>) -> Vec<u64> {
    let found =
        hits(&serve(text).1, &ContentQuery::new(pattern.unwrap()), &Resume::default(), false).0;
    found.iter().map(|hit| hit.line.number).collect()
}

#[test]
fn hits_and_context_are_the_same_wherever_runs_and_pages_end() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Long lines put a run's end every few lines.
        let is_hit: Vec<bool> = (0..60).map(|_| rng.u8(..4) == 0).collect();
        let line = |hit: &bool| {
            format!(
                "{}{}\n",
                if *hit { "needle" } else { "" },
                "-".repeat([3, 3, 50_000][rng.usize(..3)])
            )
        };
        let (_folder, sandbox) = serve(&is_hit.iter().map(line).collect::<String>());

        let mut query = ContentQuery::new(Pattern::literal("needle", None).unwrap());
        query.context = rng.usize(..5);
        query.from_end = rng.bool();
        query.max_hits_per_file = rng.usize(1..20);
        let from = Resume {
            path: fs_sandbox::ResolvedPath::from_names("f"),
            line: rng.u64(..40),
            landmark: None,
        };

        let is_context = |number: &u64| is_hit.get(*number as usize - 1) == Some(&false);
        let mut expected: Vec<_> = (1..=60).filter(|number| !is_context(number)).collect();
        if query.from_end {
            expected.reverse();
        }
        expected.retain(|number| {
            from.line == 0
                || if query.from_end { *number <= from.line } else { *number >= from.line }
        });
        let with_context = |number: &u64| {
            let before =
                (1..*number).rev().take(query.context).take_while(is_context).count() as u64;
            let after = (number + 1..).take(query.context).take_while(is_context).count() as u64;
            Vec::from_iter(number - before..=number + after)
        };
        let numbers = |hit: &Hit| {
            hit.before
                .iter()
                .chain([&hit.line])
                .chain(&hit.after)
                .map(|line| line.number)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            hits(&sandbox, &query, &from, false).0.iter().map(numbers).collect::<Vec<_>>(),
            expected.iter().take(query.max_hits_per_file).map(with_context).collect::<Vec<_>>(),
            "seed {seed}"
        );

        if !query.from_end {
            query.max_hits_per_file = 100;
            let mut joined = Vec::new();
            let mut next = Some(from);
            while let Some(from) = next {
                let found;
                (found, next) = hits(&sandbox, &query, &from, true);
                joined.extend(found.iter().map(|hit| hit.line.number));
            }
            assert_eq!(joined, expected, "seed {seed}, interrupted");
        }
    }
}

#[test]
fn patterns_match_lines_as_people_expect() {
    assert_eq!(matching("end\r\nend.\r\nend", Pattern::regex("end$", None)), [1, 3]);
    assert_eq!(matching("a\n\nb\r\n\r\n", Pattern::regex("^$", None)), [2, 4]);
    assert_eq!(matching("a\nb\n", Pattern::regex(r"a\s+b", None)), [0; 0]);
    assert_eq!(matching("ab\nb\n", Pattern::regex(r"\Ab\z", None)), [2]);
    assert_eq!(matching("Word\nword\n", Pattern::literal("word", None)), [1, 2]);
    assert_eq!(matching("Word\nword\n", Pattern::literal("Word", None)), [1]);
    assert_eq!(matching("Word\nword\n", Pattern::regex(r"\Sord", None)), [1, 2]);
    assert_eq!(
        matching("caf\u{e9}\nCAFE\u{301}\ncafe\n", Pattern::literal("cafe\u{301}", None)),
        [1, 2]
    );
    assert_eq!(matching("e\n\u{e9}\n", Pattern::regex("[é]", None)), [2]);
    assert_eq!(matching("\u{fa19}\n", Pattern::literal("\u{fa19}", None)), [1]);
    assert!(Pattern::regex("(", None).is_err() && Pattern::regex("a\nb", None).is_err());
}

#[test]
fn a_long_line_is_cut_around_the_match_between_characters() {
    for padding in ["", "x", "xx"] {
        let (_folder, sandbox) = serve(&format!("{0}{padding}needle{0}", "中".repeat(5000)));
        let query = ContentQuery::new(Pattern::literal("needle", None).unwrap());
        let text = hits(&sandbox, &query, &Resume::default(), false).0.remove(0).line.text;
        assert!(
            text.len() <= 500
                && text.starts_with("…中")
                && text.contains("needle")
                && text.ends_with("中…"),
            "{text}"
        );
    }
}
