//! As much of a file as it takes to tell its format.

use file_format::FileFormat;
use memchr::memmem;

use crate::{FORMATS, Format, Storage};

/// In an entry of a ZIP file's directory, the name starts this far after the signature.
const NAME_OFFSET: usize = 46;

/// A file's first bytes and, for some, its last. Its name only settles what those leave open.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The first [`Self::HEAD_BYTES`], or all that there are.
    pub head: &'a [u8],
    /// The last [`Self::TAIL_BYTES`]. It may be empty unless [`Self::needs_tail`].
    pub tail: &'a [u8],
    /// The file's name, if it has one.
    pub name: &'a str,
}

impl<'a> Sample<'a> {
    /// How much of a file's start is looked at.
    pub const HEAD_BYTES: usize = 8 << 10;

    /// How much of its end is.
    pub const TAIL_BYTES: usize = 256 << 10;

    /// The sample of a whole file.
    pub fn of(bytes: &'a [u8]) -> Self {
        Self {
            head: &bytes[..bytes.len().min(Self::HEAD_BYTES)],
            tail: &bytes[bytes.len().saturating_sub(Self::TAIL_BYTES)..],
            name: "",
        }
    }

    /// Whether a file that starts with `head` is a ZIP file, whose end names its parts.
    pub fn needs_tail(head: &[u8]) -> bool {
        head.starts_with(b"PK\x03\x04")
    }

    /// The file's format, if it is one of [`FORMATS`]. In a build that can't read it, a format that is
    /// stored as text is just text.
    pub fn format(&self) -> Option<&'static dyn Format> {
        let counts =
            |format: &dyn Format| format.kind().has_reader() || format.storage() == Storage::Binary;
        FORMATS
            .iter()
            .copied()
            .find(|format| format.recognises(self))
            .filter(|format| counts(*format))
    }

    /// What people call such a file, whether or not it can be read, if it has a known signature.
    pub fn description(&self) -> Option<String> {
        // The main part of today's format, of a zipped package, and of the format of 2009.
        if self.has_zip_part(&[
            "Index/Document.iwa",
            "Index.zip",
            "index.apxl",
            "QuickLook/Thumbnail",
        ]) {
            return Some("Apple iWork document".to_owned());
        }
        let format = FileFormat::from_bytes(self.head);
        if matches!(format, FileFormat::ArbitraryBinaryData | FileFormat::Empty) {
            return None;
        }
        Some(match format.short_name().filter(|short| !format.name().contains(short)) {
            Some(short) => format!("{} ({short})", format.name()),
            None => format.name().to_owned(),
        })
    }

    /// The head without a byte-order mark or white space in front.
    pub(crate) fn text(&self) -> &'a [u8] {
        self.head.trim_prefix(b"\xef\xbb\xbf").trim_ascii_start()
    }

    pub(crate) fn is_named(&self, format: &dyn Format) -> bool {
        self.has_extension(format.extensions())
    }

    pub(crate) fn has_extension(&self, extensions: &[&str]) -> bool {
        let Some((_, own)) = self.name.rsplit_once('.') else { return false };
        extensions.iter().any(|extension| extension.eq_ignore_ascii_case(own))
    }

    /// From the start of the media type on, if it is a ZIP file whose first part states one.
    pub(crate) fn zip_media_type(&self) -> Option<&'a [u8]> {
        let after_name = self
            .head
            .get(30..)
            .filter(|_| Self::needs_tail(self.head))?
            .strip_prefix(b"mimetype")?;
        Some(after_name).filter(|media_type| media_type.starts_with(b"application/"))
    }

    /// Any ZIP file may have a folder called `word`.
    pub(crate) fn is_office_package_with(&self, parts: &[&str]) -> bool {
        let is_package = || {
            self.has_zip_part(&["[Content_Types].xml", "_rels/"])
                || memmem::find(self.head, b"[Content_Types].xml").is_some()
        };
        self.has_zip_part(parts) && is_package()
    }

    /// Whether it is a ZIP file with a part whose name starts with one of `starts`.
    pub(crate) fn has_zip_part(&self, starts: &[&str]) -> bool {
        let Some(directory) = self.zip_directory() else { return false };
        let mut names = memmem::find_iter(directory, b"PK\x01\x02")
            .filter_map(|entry| directory.get(entry + NAME_OFFSET..));
        names.any(|name| starts.iter().any(|start| name.starts_with(start.as_bytes())))
    }

    /// The directory's own stated size keeps out that of another ZIP file stored inside.
    pub(crate) fn zip_directory(&self) -> Option<&'a [u8]> {
        if !Self::needs_tail(self.head) {
            return None;
        }
        let end = memmem::rfind(self.tail, b"PK\x05\x06")?;
        let size = u32::from_le_bytes(*self.tail.get(end + 12..)?.first_chunk()?);
        // ZIP64 puts two more records between the directory and its end.
        let start = end.saturating_sub(size as usize).saturating_sub(56 + 20);
        Some(&self.tail[start..end])
    }
}
