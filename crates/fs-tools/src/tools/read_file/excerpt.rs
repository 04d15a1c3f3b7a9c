//! As much of one file as fits, and what there is to say about it.

use std::fmt::Write;
use std::io::{self, Read, Seek};

use base64::prelude::{BASE64_STANDARD, Engine};
use fs_sandbox::File;
use fs_text::{Bytes, Encoding, Page, PageSize, Position, Text, UTF_8};
use mcp_dispatch::Context;
use serde::{Deserialize, Serialize};

use super::ReadFile;
use crate::call::Call;
use crate::error::{Result, ToolError};
use crate::fingerprint::Fingerprint;
use crate::format::counted;

/// Where a read left off.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bookmark {
    offset: u64,
    line: Option<u64>,
    /// What remains of `limit`, if the budget ended the page first.
    pub(super) lines_left: Option<u64>,
    /// The last page ended inside this line.
    inside_line: bool,
    encoding: Option<String>,
    fingerprint: Fingerprint,
}

#[derive(Default)]
pub(super) struct Excerpt {
    pub(super) body: String,
    /// Which part of the file the body is, unless it is all of it.
    pub(super) range: Option<String>,
    pub(super) notes: Vec<String>,
    pub(super) next: Option<Bookmark>,
}

/// One file, opened at the place to read from.
pub(super) struct Reader<'a> {
    arguments: &'a ReadFile,
    file: &'a File,
    fingerprint: Option<Fingerprint>,
    starts_inside_line: bool,
    source: Source<'a>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
enum Source<'a> {
    Text {
        text: Text<'a, Cancellable<'a>>,
        start: Position,
        lines: Option<u64>,
    },
    /// `offset` is beyond the file's lines, of which there are this many.
    PastEnd(u64),
    Binary {
        offset: u64,
    },
}

impl<'a> Reader<'a> {
    pub(super) fn open(
        arguments: &'a ReadFile,
        call: &'a Call<'_>,
        file: &'a File,
        bookmark: Option<Bookmark>,
        buffer: &'a mut fs_text::Buffer,
    ) -> Result<Self> {
        let mut encoding = arguments.given_encoding()?;
        if let Some(bookmark) = &bookmark {
            bookmark.fingerprint.check(file)?;
            encoding =
                encoding.or(bookmark.encoding.as_deref().and_then(fs_text::encoding_for_label));
        }
        let starts_inside_line = bookmark.as_ref().is_some_and(|bookmark| bookmark.inside_line);
        let bytes = Bytes::new(Cancellable(file.clone(), call.context), buffer);
        let source = Source::open(arguments, bytes, encoding, bookmark)
            .map_err(|cause| ToolError::io(file.path(), &cause))?;
        Ok(Self { arguments, file, fingerprint: None, starts_inside_line, source })
    }

    /// The excerpt whose body fits `room`, in a reply of `budget`.
    pub(super) fn excerpt(&mut self, room: usize, budget: usize) -> Result<Excerpt> {
        let path = self.file.path();
        let failed = |cause| ToolError::io(path, &cause);
        match &mut self.source {
            Source::PastEnd(lines) => {
                let notes = vec![format!(
                    "offset is past the end: the file has {}",
                    counted(*lines, "line")
                )];
                Ok(Excerpt { notes, ..Excerpt::default() })
            }
            &mut Source::Binary { offset } => self.base64(offset, room.min(budget / 4)),
            &mut Source::Text { ref mut text, start, lines } => {
                let numbered_from = start.line.filter(|_| self.arguments.line_numbers);
                let bytes_per_line = numbered_from
                    .map_or(0, |first| first.saturating_add(room as u64).ilog10() as usize + 2);
                let page = text
                    .page(start, PageSize { bytes: room, lines, bytes_per_line })
                    .map_err(failed)?;
                let (encoding, settled, is_marked) =
                    (text.encoding(), text.settled_encoding(), text.has_byte_order_mark());

                let (range, mut notes) = (self.range_note(start, &page), Vec::new());
                if self.starts_inside_line {
                    notes.push("starting inside a line".into());
                }
                if page.line_ends == 0 && page.text.trim_end().contains('\r') {
                    notes.push("its lines end with CR alone, so they count as one".into());
                }
                notes.extend(self.encoding_note(encoding, is_marked, page.undecodable));
                let lines_left = lines
                    .map(|lines| lines.saturating_sub(page.line_ends))
                    .filter(|left| *left > 0);
                let next = (!page.is_last)
                    .then(|| self.bookmark(page.end, lines_left, settled))
                    .transpose()?;
                let next = next.map(|next| Bookmark { inside_line: page.line_ends == 0, ..next });
                Ok(Excerpt { body: numbered(page.text, numbered_from), range, notes, next })
            }
        }
    }

    fn base64(&mut self, offset: u64, room: usize) -> Result<Excerpt> {
        let (mut file, mut bytes) = (self.file.clone(), Vec::new());
        let length = (room / 4).max(1) * 3;
        let read = file
            .seek(io::SeekFrom::Start(offset))
            .and_then(|_| file.take(length as u64).read_to_end(&mut bytes));
        let (end, size) = (
            offset + read.map_err(|cause| ToolError::io(self.file.path(), &cause))? as u64,
            self.file.metadata().size,
        );

        let mut notes = vec![format!("binary, as base64: bytes {offset}-{end} of {size}")];
        if offset == 0 {
            notes.push("if it is UTF-16 text, pass encoding=\"utf-16le\"".into());
        }
        let is_last = end >= size || bytes.is_empty();
        let next = (!is_last)
            .then(|| self.bookmark(Position { offset: end, line: None }, None, None))
            .transpose()?;
        Ok(Excerpt { body: BASE64_STANDARD.encode(bytes), range: None, notes, next })
    }

    fn range_note(&self, start: Position, page: &Page) -> Option<String> {
        let size = self.file.metadata().size;
        let Some(first) = start.line else {
            return Some(format!("bytes {}-{} of {size}", start.offset, page.end.offset));
        };
        let last = (first + page.lines()).saturating_sub(1);
        match page.is_last {
            true if first == 1 && self.arguments.cursor.is_none() => None,
            true => Some(format!("lines {first}-{last} of {last}")),
            false if page.line_ends == 0 => Some(format!(
                "part of line {first}, bytes {}-{} of {size}",
                start.offset, page.end.offset
            )),
            false => Some(format!("lines {first}-{last}, to byte {} of {size}", page.end.offset)),
        }
    }

    fn encoding_note(
        &self,
        encoding: &'static Encoding,
        is_marked: bool,
        undecodable: usize,
    ) -> Option<String> {
        let name = encoding.name();
        let is_certain = is_marked || self.arguments.encoding.is_some();
        match undecodable {
            0 if encoding == UTF_8 => None,
            0 if is_certain => Some(format!("decoded from {name}")),
            0 => Some(format!("decoded from {name}, a guess (encoding overrides it)")),
            count => Some(format!(
                "{} did not decode as {name} (encoding overrides it)",
                counted(count, "byte")
            )),
        }
    }

    fn bookmark(
        &mut self,
        at: Position,
        lines_left: Option<u64>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Bookmark> {
        let fingerprint = match self.fingerprint {
            Some(fingerprint) => fingerprint,
            None => *self.fingerprint.insert(Fingerprint::of(self.file)?),
        };
        let encoding = encoding.map(|encoding| encoding.name().to_owned());
        Ok(Bookmark {
            offset: at.offset,
            line: at.line,
            lines_left,
            inside_line: false,
            encoding,
            fingerprint,
        })
    }
}

impl<'a> Source<'a> {
    fn open(
        arguments: &ReadFile,
        bytes: Bytes<'a, Cancellable<'a>>,
        encoding: Option<&'static Encoding>,
        bookmark: Option<Bookmark>,
    ) -> io::Result<Self> {
        let Some(mut text) = Text::open(bytes, encoding)? else {
            return Ok(Self::Binary { offset: bookmark.map_or(0, |bookmark| bookmark.offset) });
        };
        let lines = bookmark.as_ref().and_then(|bookmark| bookmark.lines_left).or(arguments.limit);
        let mut start = match (bookmark, arguments.offset.unwrap_or(1)) {
            (Some(Bookmark { offset, line, .. }), _) => {
                Position { offset, line: line.map(|line| line.min(u64::MAX / 2)) }
            }
            (None, from_end @ ..0) => text.last_lines(from_end.unsigned_abs())?,
            (None, number) => match text.line(number.unsigned_abs())? {
                Ok(start) => start,
                Err(lines) => return Ok(Self::PastEnd(lines)),
            },
        };
        if arguments.line_numbers {
            start = text.numbered(start)?;
        }
        Ok(Self::Text { text, start, lines })
    }
}

fn numbered(text: String, first: Option<u64>) -> String {
    let Some(first) = first else { return text };
    let mut numbered = String::with_capacity(text.len() * 5 / 4);
    text.split_inclusive('\n')
        .zip(first..)
        .for_each(|(line, number)| _ = write!(numbered, "{number}\t{line}"));
    numbered
}

/// Lets the client end a scan for a line far into a huge file.
struct Cancellable<'a>(File, &'a Context<'a>);

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            Err(io::Error::other("the call was cancelled"))
        } else {
            self.0.read(buffer)
        }
    }
}

impl Seek for Cancellable<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
