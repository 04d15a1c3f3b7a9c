//! As much of one file as fits.

use std::fmt::Write;
use std::io::{self, Read, Seek};
use std::time::Duration;

use fs_content::{Contents, Portion};
use fs_outline::Language;
use fs_sandbox::{File, Metadata};
use fs_text::{Buffer, Bytes, Image, LineStart, Opened, Origin, PageSize, Position, Text, Wanted};
use mcp_dispatch::Context;
use mcp_dispatch::protocol::Content;
use serde::{Deserialize, Serialize};

use super::binary::{self, Reason};
use super::members::{self, Listed};
use super::pictures::{Drawn, Painter, Scans};
use super::{ReadFile, View, notes};
use crate::call::Call;
use crate::error::{Result, ToolError};
use crate::fingerprint::Fingerprint;
use crate::format::counted;

/// Counting the lines of this much takes a few milliseconds.
const MAX_COUNTED_BYTES: u64 = 32 << 20;

/// Where a read left off.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bookmark {
    /// In bytes or, among pictures, the number of a page.
    offset: u64,
    line: Option<u64>,
    /// What remains of `limit`, if the budget ended the page first.
    pub(super) lines_left: Option<u64>,
    /// The last page ended inside this line.
    inside_line: bool,
    encoding: Option<String>,
    is_guess: bool,
    fingerprint: Fingerprint,
}

#[derive(Default)]
pub(super) struct Excerpt {
    pub(super) body: String,
    pub(super) images: Vec<Content>,
    /// Which part of the file the body is, unless it is all of it.
    pub(super) range: Option<String>,
    /// The numbers of the body's lines, where they are known.
    pub(super) lines: Option<std::ops::Range<u64>>,
    pub(super) notes: Vec<String>,
    pub(super) next: Option<Bookmark>,
}

/// One file, opened at the place to read from.
pub(super) struct Reader<'a> {
    file: Marker<'a>,
    source: Source<'a>,
}

enum Source<'a> {
    Text(Box<Passage<'a>>),
    /// `offset` is beyond the file's lines, of which there are this many.
    PastEnd(u64),
    Image(Image),
    Pages(Drawn),
    /// What kind it is, and its first members.
    Archive(String, Listed),
    Binary(u64, Reason),
}

/// A text, and which of it is wanted.
struct Passage<'a> {
    arguments: &'a ReadFile,
    text: Text<'a, fs_text::Source<Cancellable<'a>>>,
    origin: Origin,
    start: Position,
    lines: Option<u64>,
    starts_inside_line: bool,
    /// Its encoding is the one that an earlier page guessed.
    continues_guess: bool,
    scans: Scans,
    attachments: Listed,
}

/// Makes bookmarks in a file, fingerprinting it only if one is needed.
struct Marker<'a> {
    file: &'a File,
    fingerprint: Option<Fingerprint>,
    settling_time: Duration,
}

impl<'a> Reader<'a> {
    pub(super) fn open(
        arguments: &'a ReadFile,
        call: &'a Call<'_>,
        file: &'a File,
        bookmark: Option<Bookmark>,
        budget: usize,
        buffer: &'a mut Buffer,
    ) -> Result<Self> {
        let fingerprint = match &bookmark {
            Some(bookmark) => bookmark.fingerprint.check(file)?,
            None => None,
        };
        let settled = bookmark.as_ref().and_then(|bookmark| bookmark.encoding.as_deref());
        let encodings = call.encodings_for_one(arguments.encoding.as_deref().or(settled))?;
        let contents = Contents { converter: Some(call.converter), encodings: &encodings };
        let offset = bookmark.as_ref().map_or(0, |bookmark| bookmark.offset);
        // Where a line is in a document can't be known before it has been extracted.
        let enough_bytes = if bookmark.is_none() && arguments.offset.is_some_and(|line| line != 1) {
            usize::MAX
        } else {
            (offset as usize).saturating_add(2 * budget)
        };
        let interrupt = || call.context.is_cancelled();
        let pages = arguments.pages.as_deref();
        let mut marker = Marker { file, fingerprint, settling_time: Metadata::SETTLING_TIME };
        let failed = |error: fs_text::Error| ToolError::converting(file.path(), error);
        let painter = Painter { contents, file, interrupt: &interrupt };
        let view = match arguments.view {
            None => fs_text::View::Usual,
            Some(View::Text) => fs_text::View::Text,
            Some(View::Source) => fs_text::View::Source,
            Some(View::Image) => match painter.pages(pages, offset as u32).map_err(failed)? {
                Some(drawn) => return Ok(Self { file: marker, source: Source::Pages(drawn) }),
                None => fs_text::View::Usual,
            },
        };
        let portion = Portion { view, pages, enough_bytes, interrupt: &interrupt };
        let opened = contents
            .open(Cancellable(file.clone(), call.context), buffer, &portion)
            .map_err(failed)?;
        // Nothing edits a compressed file through a memory map.
        if matches!(opened, Opened::Text(_, Origin::Compressed(_))) {
            marker.settling_time = Duration::ZERO;
        }
        let is_asked_as_stored = view == fs_text::View::Source;
        if is_asked_as_stored || matches!(opened, Opened::Binary) {
            call.sandbox.require_readable_members(file)?;
        }
        let mut source = match opened {
            Opened::Text(text, origin) => Passage::open(arguments, text, origin, bookmark)
                .map_err(|cause| failed(cause.into()))?,
            Opened::Image => {
                let wanted = Wanted { pages: arguments.pages.clone(), ..Wanted::default() };
                let mut images =
                    contents.pictures(file.clone(), wanted, 1, &interrupt).map_err(failed)?;
                Source::Image(images.swap_remove(0))
            }
            Opened::Archive(format) => {
                let description =
                    fs_text::description_of(&mut Bytes::new(file.clone(), &mut Buffer::default()));
                let listed = members::list(call.sandbox, file.path(), budget / 8)?;
                Source::Archive(notes::archive(format, description.ok().flatten()), listed)
            }
            Opened::Binary if is_asked_as_stored => Source::Binary(offset, Reason::Asked),
            Opened::Binary => Source::Binary(offset, Reason::NothingElse),
        };
        if let Source::Text(passage) = &mut source
            && let Origin::Document(document) = &passage.origin
        {
            if arguments.view.is_none() {
                passage.scans = painter.scans(document, passage.start, budget, passage.lines);
            }
            if document.attachments() > 0 && offset == 0 {
                passage.attachments =
                    members::list(call.sandbox, file.path(), budget / 16).unwrap_or_default();
            }
        }
        Ok(Self { file: marker, source })
    }

    /// How many lines its text has, unless it is too long to count for a heading or isn't all here.
    pub(super) fn total_lines(&mut self) -> Option<u64> {
        let Source::Text(passage) = &mut self.source else { return None };
        let is_countable = match &passage.origin {
            Origin::Document(document) => document.rest(usize::MAX).is_none(),
            Origin::Compressed(_) => false,
            Origin::Plain | Origin::Utf32 => self.file.file.metadata().size <= MAX_COUNTED_BYTES,
        };
        if is_countable { passage.text.count_lines().ok() } else { None }
    }

    /// What helps with a text that is too long for one reply.
    pub(super) fn advice(&mut self) -> Vec<String> {
        let Source::Text(passage) = &self.source else { return Vec::new() };
        let is_usual_view = passage.arguments.view.is_none();
        let language = Language::of(self.file.file.path().name(), "");
        let has_outline = matches!(passage.origin, Origin::Document(_))
            || language.is_some_and(Language::is_built_in);
        let mut notes = Vec::from_iter(
            self.total_lines().map(|total| format!("{} in all", counted(total, "line"))),
        );
        let name = self.file.file.path().name().to_ascii_lowercase();
        let is_page = [".html", ".htm", ".xhtml"].iter().any(|extension| name.ends_with(extension));
        if is_page && is_usual_view && fs_text::Kind::Document.has_reader() {
            notes.push("for only its words, set view=text".into());
        } else if has_outline && !is_page {
            notes.push("get_outline lists its sections".into());
        }
        notes
    }

    /// The size of the images that it gives.
    pub(super) fn image_bytes(&self) -> usize {
        match &self.source {
            Source::Image(image) => image.bytes.len(),
            Source::Pages(drawn) => drawn.images.iter().map(|image| image.bytes.len()).sum(),
            Source::Text(passage) => {
                passage.scans.images.iter().map(|(_, image)| image.bytes.len()).sum()
            }
            _ => 0,
        }
    }

    /// The excerpt whose body fits `room`, in a reply of `budget`.
    pub(super) fn excerpt(&mut self, room: usize, budget: usize) -> Result<Excerpt> {
        let only_note = |note| Excerpt { notes: vec![note], ..Excerpt::default() };
        match &mut self.source {
            Source::Text(passage) => passage.excerpt(&mut self.file, room, budget),
            Source::PastEnd(lines) => Ok(only_note(format!(
                "offset is past the end: the file has {}",
                counted(*lines, "line")
            ))),
            Source::Binary(offset, reason) => {
                let file = self.file.file;
                let page = binary::page(file, *offset, room.min(budget / 4), *reason);
                let page = page.map_err(|cause| ToolError::io(file.path(), &cause))?;
                let next = page.next.map(|offset| self.file.at(offset)).transpose()?;
                Ok(Excerpt { body: page.body, notes: page.notes, next, ..Excerpt::default() })
            }
            Source::Image(image) => {
                let note = notes::image(image, self.file.file.metadata().size);
                Ok(Excerpt { images: vec![content(image)], ..only_note(note) })
            }
            Source::Pages(drawn) => Ok(Excerpt {
                images: drawn.images.iter().map(content).collect(),
                notes: notes::pictures(&Vec::from_iter(&drawn.images)),
                next: drawn.next.map(|page| self.file.at(page.into())).transpose()?,
                ..Excerpt::default()
            }),
            Source::Archive(kind, listed) => {
                let body =
                    listed.files.iter().map(|(path, size)| format!("{path}\t{size}\n")).collect();
                Ok(Excerpt { body, ..only_note(notes::members(kind, listed)) })
            }
        }
    }
}

impl<'a> Passage<'a> {
    fn open(
        arguments: &'a ReadFile,
        mut text: Text<'a, fs_text::Source<Cancellable<'a>>>,
        origin: Origin,
        bookmark: Option<Bookmark>,
    ) -> io::Result<Source<'a>> {
        // Whoever asks for a workbook's first three lines means three rows.
        let is_workbook =
            matches!(&origin, Origin::Document(document) if !document.contents().is_empty());
        let marker = u64::from(is_workbook && bookmark.is_none() && arguments.offset.is_none());
        let limit = arguments.limit.map(|limit| limit.saturating_add(marker));
        let lines = bookmark.as_ref().and_then(|bookmark| bookmark.lines_left).or(limit);
        let starts_inside_line = bookmark.as_ref().is_some_and(|bookmark| bookmark.inside_line);
        let continues_guess = arguments.encoding.is_none()
            && bookmark.as_ref().is_some_and(|bookmark| bookmark.is_guess);
        let mut start = match (bookmark, arguments.offset.unwrap_or(1)) {
            (Some(Bookmark { offset, line, .. }), _) => {
                Position { offset, line: line.map(|line| line.min(u64::MAX / 2)) }
            }
            (None, from_end @ ..0) => text.last_lines(from_end.unsigned_abs())?,
            (None, number) => match text.line(number.unsigned_abs())? {
                LineStart::At(start) => start,
                LineStart::PastEnd { lines } => return Ok(Source::PastEnd(lines)),
            },
        };
        if arguments.line_numbers {
            start = text.numbered(start)?;
        }
        Ok(Source::Text(Box::new(Self {
            arguments,
            text,
            origin,
            start,
            lines,
            starts_inside_line,
            continues_guess,
            scans: Scans::default(),
            attachments: Listed::default(),
        })))
    }

    fn excerpt(&mut self, marker: &mut Marker<'_>, room: usize, budget: usize) -> Result<Excerpt> {
        let Self { arguments, start, lines, .. } = *self;
        let numbered_from = start.line.filter(|_| arguments.line_numbers);
        let bytes_per_line = numbered_from
            .map_or(0, |first| first.saturating_add(room as u64).ilog10() as usize + 2);
        let before_next_scan =
            self.scans.end.map_or(usize::MAX, |end| (end - start.offset) as usize);
        let page = self
            .text
            .page(start, PageSize { bytes: room.min(before_next_scan), lines, bytes_per_line })
            .map_err(|cause| ToolError::converting(marker.file.path(), cause))?;

        let (size, mut notes) = match &self.origin {
            Origin::Plain => (Some(marker.file.metadata().size), Vec::new()),
            Origin::Compressed(format) => (None, vec![format!("unpacked from {}", format.name())]),
            Origin::Utf32 => (None, vec!["decoded from UTF-32".into()]),
            Origin::Document(document) => {
                let mut notes = notes::document(document, start, &page, &self.attachments);
                if arguments.cursor.is_none() && arguments.pages.is_none() && !page.is_last {
                    notes.extend(notes::sheets(document, budget / 8));
                }
                (None, notes)
            }
        };
        let scans = self.scans.images.iter().filter(|(offset, _)| *offset < page.end.offset);
        let scans = Vec::from_iter(scans.map(|(_, image)| image));
        notes.extend(notes::pictures(&scans));
        let images = scans.into_iter().map(content).collect();
        let is_whole = page.is_last && start.line == Some(1) && arguments.cursor.is_none();
        let size = size.filter(|_| arguments.section.is_none());
        let range = (!is_whole).then(|| notes::range(start, &page, size));
        let remarks = [
            (self.starts_inside_line, "starting inside a line"),
            (self.text.has_lone_cr(), "its lines end with CR"),
            (
                arguments.pages.is_some() && !matches!(self.origin, Origin::Document(_)),
                "ignored pages, which is for documents",
            ),
        ];
        notes.extend(
            remarks
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, remark)| remark.to_owned()),
        );
        let is_guess = self.continues_guess || self.text.basis() != fs_text::Basis::Known;
        notes.extend(notes::encoding(self.text.encoding(), !is_guess, page.undecodable));

        let next =
            (!page.is_last).then(|| marker.at(page.end.offset)).transpose()?.map(|bookmark| {
                Bookmark {
                    line: page.end.line,
                    lines_left: lines
                        .map(|lines| lines.saturating_sub(page.line_ends))
                        .filter(|left| *left > 0),
                    inside_line: page.line_ends == 0,
                    encoding: self
                        .text
                        .settled_encoding()
                        // Its text is UTF-8 only once it has been converted.
                        .filter(|_| !matches!(self.origin, Origin::Utf32))
                        .map(|encoding| encoding.name().to_owned()),
                    is_guess,
                    ..bookmark
                }
            });
        let lines = start.line.map(|first| first..first + page.lines());
        let body = match numbered_from {
            Some(first) => numbered(&page.text, first, self.text.has_lone_cr()),
            None => page.text,
        };
        Ok(Excerpt { body, images, range, lines, notes, next })
    }
}

impl Marker<'_> {
    fn at(&mut self, offset: u64) -> Result<Bookmark> {
        let fingerprint = match self.fingerprint {
            Some(fingerprint) => fingerprint,
            None => {
                *self.fingerprint.insert(Fingerprint::settling_in(self.settling_time, self.file)?)
            }
        };
        Ok(Bookmark {
            offset,
            line: None,
            lines_left: None,
            inside_line: false,
            encoding: None,
            is_guess: false,
            fingerprint,
        })
    }
}

fn content(image: &Image) -> Content {
    Content::image(&image.bytes, &image.media_type)
}

fn numbered(text: &str, first: u64, has_lone_cr: bool) -> String {
    let text = if has_lone_cr { &fs_text::LineEnding::all_as_lf(text) } else { text };
    let mut numbered = String::with_capacity(text.len() * 5 / 4);
    for (line, number) in text.split_inclusive('\n').zip(first..) {
        _ = write!(numbered, "{number}\t{line}");
    }
    numbered
}

/// Lets the client end a scan for a line far into a huge file.
struct Cancellable<'a>(File, &'a Context<'a>);

impl AsRef<File> for Cancellable<'_> {
    fn as_ref(&self) -> &File {
        &self.0
    }
}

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
