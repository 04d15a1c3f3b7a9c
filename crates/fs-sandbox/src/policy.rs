//! What one folder's rules allow at a path. Paths here are relative to the folder.

use crate::name::{below, fold};
use crate::{Globs, secrets};

#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub(crate) folded_name: String,
    /// The read, write, append, deny and reveal rules as text, for telling the operator.
    pub(crate) rules: [Vec<String>; 5],
    pub(crate) read: Globs,
    pub(crate) write: Globs,
    pub(crate) append: Globs,
    /// The write and append rules that spell out `.git`, which alone reach into it.
    pub(crate) git: Globs,
    /// Folded.
    pub(crate) deny: Globs,
    pub(crate) reveal: Globs,
    /// The server's own files, folded. Nothing reveals these.
    pub(crate) protected: Vec<String>,
    /// Each narrows every right.
    pub(crate) scopes: Vec<Globs>,
    /// Each narrows the right to a file's contents.
    pub(crate) content_scopes: Vec<Globs>,
}

/// What may be done with one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rights {
    /// Know its name and metadata.
    pub(crate) see: bool,
    pub(crate) read: bool,
    pub(crate) write: bool,
    pub(crate) append: bool,
}

impl Policy {
    pub(crate) fn rights(&self, path: &str) -> Rights {
        let folded = fold(path);
        if self.is_denied_folded(&folded)
            || self.is_secret(&folded, path)
            || !all_cover(&self.scopes, path)
        {
            return Rights::default();
        }
        let see = self.read.covers(path);
        let may_change = |globs: &Globs| {
            globs.covers(path)
                && (!secrets::is_git_data(&self.folded_name, &folded) || self.git.covers(path))
        };
        let write = may_change(&self.write);
        Rights {
            see,
            read: see && all_cover(&self.content_scopes, path),
            write,
            append: write || may_change(&self.append),
        }
    }

    /// Whether a path may lead through `path`, because something in it may be allowed.
    pub(crate) fn may_pass(&self, path: &str) -> bool {
        self.may_enter(path)
            && [&self.read, &self.write, &self.append].iter().any(|globs| globs.reaches_into(path))
    }

    /// Whether anything in the directory `path` could be written, or else appended to if that counts.
    pub(crate) fn may_hold_changes(&self, path: &str, appending_counts: bool) -> bool {
        self.may_enter(path)
            && (self.write.reaches_into(path) || appending_counts && self.append.reaches_into(path))
            && (!self.is_git_data(path) || self.git.reaches_into(path))
    }

    pub(crate) fn is_git_data(&self, path: &str) -> bool {
        secrets::is_git_data(&self.folded_name, &fold(path))
    }

    /// Whether the directory `path` may be seen and listed.
    pub(crate) fn may_list(&self, path: &str) -> bool {
        self.read.reaches_into(path) && self.may_enter(path)
    }

    /// Whether a listing shows an entry at `path`.
    pub(crate) fn shows(&self, path: &str, is_directory: bool) -> bool {
        if is_directory { self.may_list(path) } else { self.rights(path).see }
    }

    /// Whether every entry of the directory `path` is shown unless its own name is a secret's.
    ///
    /// That holds for most directories, and spares a walk matching each entry's whole path.
    pub(crate) fn is_plain(&self, path: &str) -> bool {
        let folded = fold(path);
        self.read.covers(path)
            && all_cover(&self.scopes, path)
            && !self.deny.reaches_into(&folded)
            && self.protected.iter().all(|protected| below(protected, &folded).is_none())
            && !secrets::affects_entries(&self.folded_name, &folded)
    }

    pub(crate) fn is_denied(&self, path: &str) -> bool {
        self.is_denied_folded(&fold(path))
    }

    /// Whether a deny rule or the list of secrets closes `path` and all that is under it.
    pub(crate) fn is_refused(&self, path: &str) -> bool {
        let folded = fold(path);
        self.is_denied_folded(&folded)
            || self.is_secret(&folded, path) && !self.reveal.passes_through(path)
    }

    fn may_enter(&self, path: &str) -> bool {
        !self.is_refused(path) && self.scopes.iter().all(|scope| scope.reaches_into(path))
    }

    fn is_denied_folded(&self, folded: &str) -> bool {
        self.deny.covers(folded)
            || self.protected.iter().any(|protected| below(folded, protected).is_some())
    }

    fn is_secret(&self, folded: &str, path: &str) -> bool {
        !path.is_empty()
            && secrets::is_secret(&self.folded_name, folded)
            && !self.reveal.covers(path)
    }
}

fn all_cover(scopes: &[Globs], path: &str) -> bool {
    scopes.iter().all(|scope| scope.covers(path))
}
