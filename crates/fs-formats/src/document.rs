//! A document as one text, with a marker above each page, slide or sheet.

use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::one_line;
use crate::{Entry, Error, Extract, Heading, Part, Remark, Unit, Unread, Wanted};

const MARKER_START: &str = "--- ";
const MARKER_END: &str = " ---";

/// The text of all or some of a document's parts, each under a marker such as `--- page 3 ---`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    text: String,
    lines: u64,
    parts: Vec<Placed>,
    /// Without its parts, which are in `text`.
    whole: Extract,
}

/// A part whose body has gone into the text.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Placed {
    part: Part,
    /// With its marker.
    bytes: Range<usize>,
    first_line: u64,
    has_text: bool,
}

/// One part, as it stands in a document's text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PartText<'a> {
    /// Its place in the document, from 1.
    pub number: u32,
    /// The line of its marker.
    pub first_line: u64,
    /// Where its marker starts in the text.
    pub offset: usize,
    /// What a reader should know about it.
    pub remark: Option<Remark>,
    /// Its text, without the marker.
    pub body: &'a str,
}

impl Document {
    /// How many lines the text has.
    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// The parts that are in the text.
    pub fn parts(&self) -> impl Iterator<Item = PartText<'_>> {
        self.parts.iter().map(|placed| {
            let mut body = &self.text[placed.bytes.clone()];
            if self.whole.unit.is_some() {
                body = body.split_once('\n').unwrap_or_default().1;
            }
            PartText {
                number: placed.part.number,
                first_line: placed.first_line,
                offset: placed.bytes.start,
                remark: placed.part.remark,
                body,
            }
        })
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text is more than markers.
    pub fn has_text(&self) -> bool {
        self.parts.iter().any(|placed| placed.has_text)
    }

    /// What it is divided into and how many of those the whole file has, unless it is one piece.
    pub fn extent(&self) -> Option<(Unit, u32)> {
        Some((self.whole.unit?, self.whole.total))
    }

    /// Every part of the whole file, if parts have names.
    pub fn contents(&self) -> &[Entry] {
        &self.whole.contents
    }

    /// How many files are attached to it.
    pub fn attachments(&self) -> u32 {
        self.whole.attachments
    }

    /// Whether its pictures are in its file, unlike a web page's.
    pub fn holds_its_pictures(&self) -> bool {
        !self.whole.links_to_pictures
    }

    /// Whether its text gives only a part of what some of its members hold, as a notebook's may.
    pub fn is_abridged(&self) -> bool {
        self.whole.is_abridged
    }

    /// What the parser had to leave out because the file is damaged.
    pub fn damage(&self) -> Option<&str> {
        self.whole.damage.as_deref()
    }

    /// The headings, with their lines in [`Self::text`].
    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        let marker_lines = u64::from(self.whole.unit.is_some());
        self.parts.iter().flat_map(move |placed| {
            let lines_above = placed.first_line + marker_lines - 1;
            let headings = placed.part.headings.iter().cloned();
            // A page without text has only its marker.
            let place =
                move |line| if placed.has_text { line + lines_above } else { placed.first_line };
            headings.map(move |heading| Heading { line: place(heading.line), ..heading })
        })
    }

    /// The part that holds a line of the text, such as `page 3` or `sheet 2: Costs`.
    pub fn label_at(&self, line: u64) -> Option<String> {
        let after = self.parts.partition_point(|placed| placed.first_line <= line);
        self.label(self.parts[after.checked_sub(1)?].part.number)
    }

    /// The numbers of the parts that have `remark`.
    pub fn parts_marked(&self, remark: Remark) -> impl Iterator<Item = u32> {
        let marked = self.parts.iter().filter(move |placed| placed.part.remark == Some(remark));
        marked.map(|placed| placed.part.number)
    }

    /// What the parts that reach into these bytes of the text hold besides text.
    pub fn unread_in(&self, bytes: Range<usize>) -> Unread {
        let mut unread = Unread::default();
        for placed in &self.parts {
            if placed.bytes.start < bytes.end.max(bytes.start + 1)
                && (placed.bytes.end > bytes.start || placed.bytes.is_empty())
            {
                unread += placed.part.unread;
            }
        }
        unread
    }

    /// How many tracked insertions and deletions the text shows.
    pub fn tracked_changes(&self) -> u32 {
        self.parts.iter().map(|placed| placed.part.tracked_changes).fold(0, u32::saturating_add)
    }

    /// What to extract so that the text becomes `bytes` long, unless all of it is here.
    pub fn rest(&self, bytes: usize) -> Option<Wanted> {
        let (first, kept) = match self.parts.last() {
            None => return Some(Wanted { enough_bytes: bytes, ..Wanted::default() }),
            Some(last) if last.part.is_cut => (last.part.number, last.bytes.start),
            Some(last) => (last.part.number.saturating_add(1), last.bytes.end),
        };
        let enough_bytes = if bytes == usize::MAX { bytes } else { bytes.saturating_sub(kept) };
        (first <= self.whole.total).then_some(Wanted { pages: None, first, enough_bytes })
    }

    /// Adds parts. One that was cut gives way to them.
    pub fn extend(&mut self, mut extract: Extract) {
        if let Some(cut) = self.parts.pop_if(|last| last.part.is_cut) {
            self.text.truncate(cut.bytes.start);
            self.lines = cut.first_line - 1;
        }
        let parts = std::mem::take(&mut extract.parts);
        let names = extract.contents.iter_mut().map(|entry| &mut entry.name);
        for text in names.chain(&mut extract.damage) {
            *text = format!("{:.200}", one_line(text));
        }
        extract.damage = extract.damage.or(self.whole.damage.take());
        self.whole = extract;
        for mut part in parts {
            let start = self.text.len();
            let body = std::mem::take(&mut part.body);
            self.write(&part, body.trim_end());
            self.place(part, start, !body.trim_end().is_empty());
        }
    }

    /// Only the parts that `pages` names.
    pub fn select(&self, pages: &str) -> Result<Self, Error> {
        let wanted = Wanted { pages: Some(pages.to_owned()), ..Wanted::default() };
        let numbers = wanted.numbers_in(&self.whole)?;
        let mut selection = Self { whole: self.whole.clone(), ..Self::default() };
        for placed in &self.parts {
            if numbers.binary_search(&placed.part.number).is_ok() {
                let start = selection.text.len();
                selection.text += &self.text[placed.bytes.clone()];
                selection.place(placed.part.clone(), start, placed.has_text);
            }
        }
        Ok(selection)
    }

    fn write(&mut self, part: &Part, body: &str) {
        if let Some(label) = self.label(part.number) {
            let remark = part.remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
            _ = writeln!(self.text, "{MARKER_START}{label}{remark}{MARKER_END}");
        }
        for mut line in body.lines() {
            // A cell is edited by its exact text.
            if self.whole.unit != Some(Unit::Cell) {
                line = line.trim_end();
            }
            // A line of the document must not pass for a marker.
            if line.starts_with(MARKER_START) && line.ends_with(MARKER_END) {
                self.text.push(' ');
            }
            if memchr::memchr2(b'\r', 0, line.as_bytes()).is_some() {
                self.text += &line.replace(['\r', '\0'], " ");
            } else {
                self.text += line;
            }
            self.text.push('\n');
        }
    }

    /// Records that the text from `start` on is `part`.
    fn place(&mut self, part: Part, start: usize, has_text: bool) {
        let first_line = self.lines + 1;
        self.lines += memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..]).count() as u64;
        self.parts.push(Placed { part, bytes: start..self.text.len(), first_line, has_text });
    }

    fn label(&self, number: u32) -> Option<String> {
        let unit = self.whole.unit?;
        Some(match self.whole.contents.get((number as usize).wrapping_sub(1)) {
            Some(entry) => format!("{unit} {number}: {}", entry.name),
            None => format!("{unit} {number}"),
        })
    }
}
