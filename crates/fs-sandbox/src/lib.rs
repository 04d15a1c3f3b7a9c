//! Confines file access to chosen folders, by directory handle and under allow and deny rules.
//!
//! ```
//! use fs_sandbox::{ErrorKind, Folder, Sandbox};
//!
//! let sandbox = Sandbox::builder().folder(Folder::new(env!("CARGO_MANIFEST_DIR"))).deny("tests").build()?;
//!
//! assert!(sandbox.read_to_string("src/../Cargo.toml")?.contains("fs-sandbox"));
//! for entry in sandbox.walk("src")? {
//!     assert!(entry?.path.names().starts_with("src/"));
//! }
//!
//! let refusal = |path| sandbox.open(path).unwrap_err().kind();
//! assert_eq!(refusal("../anything"), ErrorKind::OutsideRoot);
//! assert_eq!(refusal("tests/anything"), ErrorKind::Denied);
//! assert_eq!(refusal(".env"), ErrorKind::Denied);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Holding a [`Sandbox`] is the permission. No path is ever checked and then opened by name: each
//! name is opened relative to its parent's handle, without following links, and the rules are
//! applied to every name on the way.
//!
//! # Paths
//!
//! Paths are strings with `/`, relative to the folder, or starting with the folder's name if there
//! are several. Absolute paths, `~/` and `file://` URIs are accepted if they lead inside. Control
//! characters and bytes that aren't UTF-8 appear as `\xHH` (`?xHH` on Windows), and are accepted so.
//!
//! A [`std::path::Path`] is taken as the system would take it, with no `~`, URI or escape.
//!
//! A sandbox that is [given an unpacker](Sandbox::unpacking) also reads through archives and messages.
//!
//! Each kind is read once. What comes back is a [`ResolvedPath`], which every method takes too.

mod builder;
mod directory;
mod error;
mod file;
mod folder;
mod glob_regex;
mod globs;
mod ignores;
mod links;
mod members;
mod metadata;
mod name;
mod path;
mod place;
mod policy;
mod protected;
mod recovery;
mod region;
mod resolve;
mod root;
mod rule;
mod sandbox;
mod spelling;
mod suggest;
mod syncs;
mod sys;
mod tree;
mod visibility;
mod walk;
mod watch;
mod whole;
mod windows_names;

pub use builder::Builder;
pub use directory::{Directory, Entry, Hidden, Sorted};
pub use error::{Error, ErrorKind, Result};
pub use file::File;
pub use folder::{Folder, real_path};
pub use globs::Globs;
pub use ignores::Ignores;
pub use members::{Member, Members, Unpack, Unpacker};
pub use metadata::{FileId, Kind, Metadata};
pub use name::{below, escape, fold};
pub use path::{AnyPath, ResolvedPath};
pub use place::{Access, Attributes, Descendant, LastLink, Place, Staged};
pub use recovery::Recovery;
pub use region::Region;
pub use sandbox::{FolderStatus, Info, Sandbox};
pub use spelling::expand_home;
pub use syncs::Syncs;
pub use sys::{start_sync, sync_file};
pub use tree::TreeOptions;
pub use walk::{Entries, Event, Found, Precedent, Reach, Skip, Visitor, Walk, WalkEnd};
pub use watch::{Watch, Watcher};
