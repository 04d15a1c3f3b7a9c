//! The tools, one to a file.

mod get_file_info;
mod list_directory;
mod read_file;
mod search_files;
mod search_in_files;
mod search_notes;

use serde::de::DeserializeOwned;

pub(crate) use self::get_file_info::GetFileInfo;
pub(crate) use self::list_directory::ListDirectory;
pub(crate) use self::read_file::ReadFile;
pub(crate) use self::search_files::SearchFiles;
pub(crate) use self::search_in_files::SearchInFiles;
use crate::call::Call;
use crate::error::Result;
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

/// A tool. The implementing type holds one call's arguments, as [`Self::PARAMETERS`] declares them.
pub(crate) trait FileTool: DeserializeOwned + 'static {
    const NAME: &str;
    const TITLE: &str;
    const DESCRIPTION: &str;
    const PARAMETERS: &[Parameter];

    fn run(self, call: &Call<'_>) -> Result<Reply>;
}

const CURSOR: Parameter = optional("cursor", Type::String, "From the last reply's note");
const EXCLUDE: Parameter = optional("exclude", Type::Strings, "Globs to leave out");
const SHOW_HIDDEN: Parameter = optional("show_hidden", Type::Boolean, "Include dotfiles");
const INCLUDE_IGNORED: Parameter =
    optional("include_ignored", Type::Boolean, "Include gitignored files");
