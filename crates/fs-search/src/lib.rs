//! Name and content search over a sandbox, in parallel and in path order.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use fs_sandbox::{Folder, Sandbox};
//! use fs_search::{ContentQuery, Pattern, Scope, Search};
//!
//! let sandbox = Sandbox::builder().folder(Folder::new(env!("CARGO_MANIFEST_DIR"))).build()?;
//! let scope = Scope { globs: vec!["*.toml".into()], ..Scope::default() };
//! let query = ContentQuery::new(Pattern::regex("^name = ", None)?);
//!
//! let mut found = Vec::new();
//! Search::new(&sandbox, &scope)?.contents(&query, |file| {
//!     found.extend(file.hits.iter().map(|hit| format!("{}:{}", file.path, hit.line.text)));
//!     ControlFlow::Continue(())
//! });
//! assert_eq!(found, [r#"Cargo.toml:name = "fs-search""#]);
//! # Ok::<(), fs_sandbox::Error>(())
//! ```
//!
//! Results stream to a sink that can stop the search. A search can also be interrupted, and
//! resumed later from the [`Resume`] point in its [`Summary`]. A program that searches
//! one tree many times should keep an [`Index`].
//!
//! [`Search::rank`] orders files by a [`Question`] in plain words.

mod contents;
mod cost;
mod file_search;
mod filter;
mod hit;
mod index;
mod links;
mod loose;
mod names;
mod pattern;
mod rank;
mod scan;
mod search;
mod tally;

pub use contents::{ContentQuery, Detail, FileHits};
pub use hit::{Hit, Line};
pub use index::{Index, IndexOptions};
pub use names::{Found, NamePattern};
pub use pattern::{Options, Pattern};
pub use rank::{Passage, Purpose, Question, Ranker, Ranking, RelevantFile};
pub use search::{Landmark, Resume, Scope, Search, Skipped, Summary};
pub use tally::Tally;
