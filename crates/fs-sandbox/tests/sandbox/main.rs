//! The sandbox's promises, on real folders.
#![expect(clippy::disallowed_methods, reason = "tests lay out files behind the sandbox's back")]

mod folders;
mod ignoring;
#[cfg(unix)]
mod links;
mod paths;
mod permission;
mod protected;
#[cfg(unix)]
mod protected_links;
#[cfg(unix)]
mod race_harness;
#[cfg(unix)]
mod races;
mod remembering;
mod rules;
mod walk;
mod whole;

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;

use fs_sandbox::{Entry, ErrorKind, Event, Folder, ResolvedPath, Sandbox, Visitor, Walk};

/// A temporary folder in which each file holds its own path. `R` is the one usually served.
struct Tree(tempfile::TempDir);

impl Tree {
    fn new(files: &[&str]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        fs::create_dir(tree.path("R")).unwrap();
        files.iter().for_each(|file| tree.write(file, file));
        tree
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// An absolute path with forward slashes, as a rule needs them.
    fn absolute(&self, relative: &str) -> String {
        self.path(relative).to_str().unwrap().replace('\\', "/")
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, relative: &str, target: impl AsRef<std::path::Path>) {
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
    }

    fn folder(&self, relative: &str) -> Folder {
        Folder::new(self.path(relative))
    }

    fn sandbox(&self) -> Sandbox {
        serve([self.folder("R")])
    }
}

fn try_serve(folders: impl IntoIterator<Item = Folder>) -> fs_sandbox::Result<Sandbox> {
    folders.into_iter().fold(Sandbox::builder(), |builder, folder| builder.folder(folder)).build()
}

fn serve(folders: impl IntoIterator<Item = Folder>) -> Sandbox {
    try_serve(folders).unwrap()
}

fn rules(rules: &[&str]) -> Vec<String> {
    rules.iter().map(|rule| rule.to_string()).collect()
}

fn read(sandbox: &Sandbox, path: &str) -> Result<String, ErrorKind> {
    sandbox
        .open(path)
        .map(|file| std::io::read_to_string(file).unwrap())
        .map_err(|error| error.kind())
}

#[track_caller]
fn check(sandbox: &Sandbox, path: &str, expected: Result<&str, ErrorKind>) {
    assert_eq!(read(sandbox, path), expected.map(str::to_owned), "{path}");
}

struct Paths;

impl Visitor for Paths {
    type Item = String;
    type Scratch = ();

    fn visit(&self, entry: &Entry<'_>, (): &mut (), _: &dyn Fn() -> bool) -> Option<String> {
        Some(entry.path().to_string())
    }
}

fn paths_of(walk: &Walk<'_>) -> (Vec<String>, fs_sandbox::WalkEnd) {
    let mut paths = Vec::new();
    let end = walk.run(&Paths, |event| {
        if let Event::Item(path) = event {
            paths.push(path);
        }
        ControlFlow::Continue(())
    });
    (paths, end)
}

/// Every path that can be seen, hidden and ignored ones too.
fn visible(sandbox: &Sandbox) -> Vec<String> {
    let mut walk = sandbox.walk("").unwrap();
    walk.show_hidden = true;
    walk.include_ignored = true;
    paths_of(&walk).0
}
