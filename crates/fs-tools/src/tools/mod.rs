//! The tools, one to a file.

mod append_to_file;
mod compare_files;
mod copy_file;
mod create_directory;
mod delete_file;
mod diffs;
mod edit_file;
mod find_relevant;
mod get_file_info;
mod get_outline;
mod list_changes;
mod list_directory;
mod move_file;
mod read_file;
mod replace_in_files;
mod search_files;
mod search_in_files;
mod search_notes;
mod tally;
mod undo;
mod write_file;

pub(crate) use self::compare_files::CompareFiles;
pub(crate) use self::find_relevant::FindRelevant;
pub(crate) use self::get_outline::GetOutline;
pub(crate) use self::list_changes::ListChanges;
pub(crate) use self::read_file::ReadFile;
pub(crate) use self::search_in_files::SearchInFiles;
use crate::schema::{CURSOR, PATH, Parameter, Type, optional};
use crate::spec::{Effect, FileTool, Spec};

/// In the order they are listed.
pub(crate) static ALL: [Spec; 18] = [
    Spec::of::<list_directory::ListDirectory>(),
    Spec::of::<read_file::ReadFile>(),
    Spec::of::<search_files::SearchFiles>(),
    Spec::of::<search_in_files::SearchInFiles>(),
    Spec::of::<find_relevant::FindRelevant>(),
    Spec::of::<get_outline::GetOutline>(),
    Spec::of::<get_file_info::GetFileInfo>(),
    Spec::of::<compare_files::CompareFiles>(),
    Spec::of::<append_to_file::AppendToFile>(),
    Spec::of::<write_file::WriteFile>(),
    Spec::of::<edit_file::EditFile>(),
    Spec::of::<replace_in_files::ReplaceInFiles>(),
    Spec::of::<create_directory::CreateDirectory>(),
    Spec::of::<move_file::MoveFile>(),
    Spec::of::<copy_file::CopyFile>(),
    Spec::of::<delete_file::DeleteFile>(),
    Spec::of::<list_changes::ListChanges>().needing(Effect::Appends),
    Spec::of::<undo::Undo>(),
];

pub(crate) fn find(name: &str) -> Option<&'static Spec> {
    ALL.iter().find(|spec| spec.name == name)
}

/// Ends the hits that are under a definition, where the next is under none.
const NO_SYMBOL: &str = "=(top level)\n";

const GLOB: Parameter = optional("glob", Type::Strings, "Only these files, e.g. *.rs");
const EXCLUDE: Parameter = optional("exclude", Type::Strings, "Globs to leave out");
const SHOW_HIDDEN: Parameter = optional("show_hidden", Type::Boolean, "Include dotfiles");
const INCLUDE_IGNORED: Parameter =
    optional("include_ignored", Type::Boolean, "Include gitignored files");
const ENCODING: Parameter = optional("encoding", Type::String, "If detection is wrong, e.g. gbk");
const MAX_BYTES: Parameter = optional("max_bytes", Type::Count, "Size of this reply");
const DRY_RUN: Parameter = optional("dry_run", Type::Boolean, "Only show the diff");
const OVERWRITE: Parameter = optional("overwrite", Type::Boolean, "Replace what is there");
const WHOLE_WORD: Parameter = optional("whole_word", Type::Boolean, "");

/// The most entries that one call moves or deletes by name.
const MAX_ENTRIES: usize = 1000;

/// The first few of `names`, and how many more there are.
fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 6;
    match names.split_at_checked(SHOWN) {
        Some((first, rest @ [_, _, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// A change's id, which may have been copied with its quotes.
fn bare_id(id: &str) -> &str {
    id.trim().trim_matches('"')
}
