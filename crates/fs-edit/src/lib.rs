//! Changes files in a sandbox all or nothing, with undo and crash recovery.
//!
//! ```
//! use fs_edit::{Edit, Editor};
//! use fs_sandbox::{Folder, Sandbox};
//!
//! # let (folder, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! let sandbox = Sandbox::builder().folder(Folder::new(folder.path()).writable()).protect(state.path()).build()?;
//! let editor = Editor::new(sandbox.clone(), state.path(), Default::default());
//! let read = || std::io::read_to_string(sandbox.open("notes/a.md").unwrap());
//!
//! editor.change(&sandbox, |plan| plan.write("notes/a.md", "one\r\ntwo\r\n", false))?;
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

mod commit;
mod diff;
mod editor;
mod history;
mod matching;
mod plan;
mod record;
mod replacement;
mod revert;
mod verify;

pub use diff::Difference;
pub use editor::{Change, Editor, Limits};
pub use matching::Edit;
pub use plan::{Plan, Written};
pub use replacement::Replacement;
