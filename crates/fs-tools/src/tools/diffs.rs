//! What the tools that show diffs share.

use fs_edit::Diff;
use fs_sandbox::ResolvedPath;

/// Such as `+3 -1`.
pub(super) fn counts(diff: &Diff) -> String {
    format!("+{} -{}", diff.added, diff.deleted)
}

/// No line of a hunk starts with a letter, so a file's text can't pass for this heading.
pub(super) fn under_path(path: &ResolvedPath, diff: &Diff) -> String {
    if diff.text.is_empty() { String::new() } else { format!("diff {path}\n{}", diff.text) }
}
