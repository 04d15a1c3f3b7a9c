//! Changes and their undoing, on real folders.
#![expect(clippy::disallowed_methods, reason = "tests lay out files behind the sandbox's back")]

mod history;
#[cfg(unix)]
mod model;
#[cfg(unix)]
mod races;

use std::fs;
use std::path::PathBuf;

use fs_edit::{Editor, Limits, Plan};
use fs_sandbox::{ErrorKind, Folder, Sandbox};

/// A writable folder `R`, beside its state folder.
struct Workspace {
    home: tempfile::TempDir,
    sandbox: Sandbox,
    editor: Editor,
}

impl Workspace {
    fn new(limits: Limits) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join("R")).unwrap();
        let sandbox = Sandbox::builder()
            .folder(Folder::new(home.path().join("R")).writable())
            .build()
            .unwrap();
        Self {
            editor: Editor::new(sandbox.clone(), &home.path().join("state"), limits),
            sandbox,
            home,
        }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join("R").join(relative)
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    /// The id of the change, if it changed anything.
    fn change<T>(
        &self,
        describe: impl FnMut(&mut Plan<'_>) -> fs_sandbox::Result<T>,
    ) -> Result<Option<String>, ErrorKind> {
        self.editor
            .change(&self.sandbox, describe)
            .map(|(change, _)| change.map(|change| change.id))
            .map_err(|error| error.kind())
    }

    fn undo(&self, id: &str) -> Result<(), ErrorKind> {
        self.editor.undo(&self.sandbox, id).map(drop).map_err(|error| error.kind())
    }
}
