//! What documents are usually called. Contents decide what a file is, so a name is only a hint.

use std::sync::LazyLock;

use fs_formats::{FORMATS, Format, Kind, Storage};

/// Whether a file of this name is likely to be a document, and so slow to open.
pub fn is_named_as_document(name: &str) -> bool {
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| extensions(is_document).collect());
    has_extension(name, KNOWN.iter().copied())
}

/// Whether a file of this name is likely to be an archive.
pub fn is_named_as_archive(name: &str) -> bool {
    has_extension(name, extensions(is_archive))
}

/// Whether a file of this name is likely to be a message or a mailbox.
pub fn is_named_as_mail(name: &str) -> bool {
    has_extension(name, extensions(is_mail))
}

/// Whether it is either. This is quick enough to ask of every name in a tree.
pub fn is_named_as_container(name: &str) -> bool {
    static KNOWN: LazyLock<Vec<&str>> =
        LazyLock::new(|| extensions(is_archive).chain(extensions(is_mail)).collect());
    has_extension(name, KNOWN.iter().copied())
}

/// A glob for the names of documents.
pub fn document_glob() -> String {
    format!("*.{{{}}}", extensions(is_document).collect::<Vec<_>>().join(","))
}

/// Whether this name could make a file that is otherwise plain text a document or a mailbox.
pub fn is_named_as_converted(name: &str) -> bool {
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| {
        extensions(|format| !matches!(format.storage(), Storage::Binary | Storage::Source))
            .collect()
    });
    has_extension(name, KNOWN.iter().copied())
}

fn is_archive(format: &dyn Format) -> bool {
    matches!(format.kind(), Kind::Archive | Kind::Compressed(_))
}

fn is_mail(format: &dyn Format) -> bool {
    format.storage() == Storage::Encoded || format.extensions() == ["msg"]
}

fn is_document(format: &dyn Format) -> bool {
    format.kind() == Kind::Document && format.storage() != Storage::Source
}

fn has_extension<'a>(name: &str, mut known: impl Iterator<Item = &'a str>) -> bool {
    let Some(dot) = name.bytes().rposition(|byte| byte == b'.') else { return false };
    let extension = &name[dot + 1..];
    extension.len() >= 2 && known.any(|known| known.eq_ignore_ascii_case(extension))
}

fn extensions(is_meant: fn(&dyn Format) -> bool) -> impl Iterator<Item = &'static str> {
    FORMATS
        .iter()
        .filter(move |format| is_meant(**format))
        .flat_map(|format| format.extensions())
        .copied()
}
