//! Changes files in a sandbox all or nothing, with undo and crash recovery.
//!
//! ```
//! use fs_edit::{Edit, Editor, Overwrite};
//! use fs_sandbox::{Folder, Sandbox};
//!
//! # let (folder, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! let builder = Sandbox::builder().folder(Folder::new(folder.path()).writable()).protect(state.path());
//! let (sandbox, recovery) = builder.build_with_recovery()?;
//! let editor = Editor::new(recovery, state.path(), Default::default());
//! let read = || std::io::read_to_string(sandbox.open("notes/a.md").unwrap());
//!
//! editor.change(&sandbox, |plan| plan.write("notes/a.md", "one\r\ntwo\r\n", Overwrite::No))?;
//! let edit = Edit { old_text: "one\ntwo".into(), new_text: "1\n2".into(), replace_all: false };
//! let (change, _) = editor.change(&sandbox, |plan| plan.edit("notes/a.md", &[edit.clone()]))?;
//! assert_eq!(read()?, "1\r\n2\r\n");
//!
//! editor.undo(&sandbox, &change.expect("something changed").id)?;
//! assert_eq!(read()?, "one\r\ntwo\r\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every change takes one path. Under a lock, a [`Plan`] checks rights and works out its steps. What
//! they will replace is saved, and the steps are recorded, durably. Only then are they taken. A
//! failure, a crash and an undo are all mended by the one routine that reverts recorded steps.

mod apply;
mod change;
mod commit;
mod diff;
mod disk;
mod editor;
mod error;
mod history;
mod limits;
mod matching;
mod miss;
mod part;
mod plan;
mod record;
mod replacement;
mod revert;
mod review;
mod splices;
mod verify;

pub use change::{Change, ChangeKind, Remark};
pub use diff::{Detail, Diff, Difference};
pub use editor::Editor;
pub use error::{Error, ErrorKind, Result};
pub use history::{History, Usage};
pub use limits::Limits;
pub use matching::{Edit, FileEdit};
pub use plan::{NonEmpty, Overwrite, Plan, Written};
pub use replacement::Replacement;
pub use review::{Contents, Touched, Verb};
