//! Recognising what isn't plain text but can be turned into something a model can use.

use std::io::{self, Read, Seek};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::Bytes;
use crate::detect::{SNIFF_BYTES, is_binary};

/// A ZIP file's directory, at its end, names its parts.
const ZIP_DIRECTORY_BYTES: u64 = 256 << 10;

/// Whether these bytes are a document or are compressed, so that a [`crate::Converter`] may find
/// text in them.
pub fn may_hold_text<R: Read + Seek>(bytes: &mut Bytes<'_, R>) -> io::Result<bool> {
    Ok(Format::of(bytes)?.is_some_and(|format| format != Format::Image))
}

/// A format, as told by a file's contents and never by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Format {
    /// PDF.
    Pdf,
    /// Word, since 2007.
    Docx,
    /// Excel, since 2007.
    Xlsx,
    /// PowerPoint, since 2007.
    Pptx,
    /// The container of older and of password-locked Office files, and of some other things.
    Compound,
    /// PNG, JPEG, GIF, WebP, BMP or TIFF.
    Image,
    /// gzip.
    Gzip,
}

impl Format {
    /// The format that `head` alone gives away.
    pub(crate) fn of_head(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1, ..] => Self::Compound,
            [0x89, b'P', b'N', b'G', b'\r', b'\n', ..]
            | [0xff, 0xd8, 0xff, ..]
            | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', _, ..=0x1f, ..]
            | [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]
            | [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]
            | [b'I', b'I', b'*', 0, ..]
            | [b'M', b'M', 0, b'*', ..] => Self::Image,
            _ if head
                .strip_prefix(b"\xef\xbb\xbf")
                .unwrap_or(head)
                .trim_ascii_start()
                .starts_with(b"%PDF-") =>
            {
                Self::Pdf
            }
            _ => return None,
        })
    }

    pub(crate) fn of<R: Read + Seek>(bytes: &mut Bytes<'_, R>) -> io::Result<Option<Self>> {
        let head = bytes.window(0, SNIFF_BYTES)?;
        if !head.starts_with(b"PK\x03\x04") {
            // Some programs print their banner first, and PDF readers allow a kilobyte of that.
            let is_late_pdf =
                memmem::find(head, b"\n%PDF-").is_some_and(|at| at < 1024) && is_binary(head);
            return Ok(Self::of_head(head).or(is_late_pdf.then_some(Self::Pdf)));
        }
        let length = bytes.length()?;
        let tail = bytes
            .window(length.saturating_sub(ZIP_DIRECTORY_BYTES), ZIP_DIRECTORY_BYTES as usize)?;
        // In a directory entry, the name starts 46 bytes after the signature.
        let names =
            memmem::find_iter(tail, b"PK\x01\x02").filter_map(|entry| tail.get(entry + 46..));
        let kind = |name: &[u8]| {
            let parts = [
                ("word/document", Self::Docx),
                ("xl/workbook", Self::Xlsx),
                ("xl/worksheets/", Self::Xlsx),
                ("ppt/slide", Self::Pptx),
                ("ppt/presentation", Self::Pptx),
            ];
            parts
                .into_iter()
                .find(|(part, _)| name.starts_with(part.as_bytes()))
                .map(|(_, format)| format)
        };
        if let Some(format) = names.filter_map(kind).next() {
            return Ok(Some(format));
        }
        // A truncated file has lost its directory, but should get an error rather than pass for any ZIP.
        let has_directory = memmem::rfind(tail, b"PK\x05\x06").is_some();
        let head = bytes.window(0, SNIFF_BYTES)?;
        Ok((!has_directory
            && memmem::find(head, b".xml").is_some()
            && memmem::find(head, b"rels").is_some())
        .then_some(Self::Docx))
    }
}
