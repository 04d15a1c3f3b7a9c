//! Times the server beside its peers, in one run, and checks that their answers agree. Use `./run`.
#![expect(clippy::print_stdout, reason = "the results are the output")]

mod calls;
mod clients;
mod documents;
mod growth;
mod http;
mod one_tool;
mod rmcp_peer;
mod scaling;
mod search;

use std::time::Instant;

const SECTIONS: [(&str, fn()); 9] = [
    ("search", search::run),
    ("calls", calls::run),
    ("writes", calls::writes),
    ("scaling", scaling::run),
    ("growth", growth::run),
    ("start", calls::start),
    ("http", http::run),
    ("one-tool", one_tool::run),
    ("documents", documents::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let [role, folder] = &wanted[..]
        && role == rmcp_peer::ROLE
    {
        return rmcp_peer::serve(folder);
    }
    for (name, run) in SECTIONS
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}\n");
        run();
    }
}

/// The median time of `count` runs, in milliseconds. `run` is given its number.
fn median(count: usize, mut run: impl FnMut(usize)) -> f64 {
    middle((0..count).map(|number| timed(|| run(number)).0).collect())
}

fn middle(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = run();
    (started.elapsed().as_secs_f64() * 1e3, result)
}

fn log_lines(bytes: usize) -> String {
    (0..bytes / 64)
        .map(|number| {
            format!("{number:09} INFO the request was served without any trouble at all\n")
        })
        .collect()
}
