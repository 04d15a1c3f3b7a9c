//! A document's text, in pages, slides or sheets.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::error::one_line;
use crate::{Error, ErrorKind};

const MARKER: (&str, &str) = ("--- ", " ---");

/// What a document is divided into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// A PDF's pages.
    Page,
    /// A presentation's slides.
    Slide,
    /// A workbook's sheets.
    Sheet,
}

impl std::fmt::Display for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Page => "page",
            Self::Slide => "slide",
            Self::Sheet => "sheet",
        })
    }
}

/// What a reader should know about one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remark {
    /// Its author hid it.
    Hidden,
    /// It is a picture of text, which isn't extracted.
    Scanned,
    /// Some or all of its text couldn't be decoded.
    Unreadable,
}

/// What a parser makes of a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extract {
    /// Absent for a Word document, which is one part.
    pub(crate) unit: Option<Unit>,
    /// How many parts there are, extracted or not.
    pub(crate) total: u32,
    pub(crate) parts: Vec<Part<String>>,
    pub(crate) damage: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Part<Body> {
    pub(crate) number: u32,
    pub(crate) name: Option<String>,
    pub(crate) remark: Option<Remark>,
    pub(crate) body: Body,
}

/// Where a part is in a document's text, its marker included.
#[derive(Clone, Debug)]
struct Span {
    bytes: std::ops::Range<usize>,
    first_line: u64,
}

/// The text of all or some of a document's parts, each under a marker such as `--- page 3 ---`.
#[derive(Clone, Debug, Default)]
pub struct Document {
    text: String,
    parts: Vec<Part<Span>>,
    lines: u64,
    unit: Option<Unit>,
    total: u32,
    damage: Option<String>,
}

impl Document {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it is divided into and how many of those the whole file has, unless it is one piece.
    pub fn extent(&self) -> Option<(Unit, u32)> {
        Some((self.unit?, self.total))
    }

    /// The part that holds a line of the text, such as `page 3` or `sheet 2: Costs`.
    pub fn label_at(&self, line: u64) -> Option<String> {
        self.label(
            &self.parts
                [self.parts.partition_point(|part| part.body.first_line <= line).checked_sub(1)?],
        )
    }

    /// The numbers of the parts that have `remark`.
    pub fn parts_marked(&self, remark: Remark) -> impl Iterator<Item = u32> {
        self.parts.iter().filter(move |part| part.remark == Some(remark)).map(|part| part.number)
    }

    /// What the parser had to leave out because the file is damaged.
    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    /// The number of the first part that isn't here yet, if this is the start of a longer text.
    pub fn next_part(&self) -> Option<u32> {
        let next = self.parts.last().map_or(1, |part| part.number.saturating_add(1));
        (next <= self.total).then_some(next)
    }

    pub(crate) fn extend(&mut self, Extract { unit, total, parts, damage }: Extract) {
        (self.unit, self.total) = (unit, total);
        self.damage =
            damage.map(|damage| format!("{:.200}", one_line(&damage))).or(self.damage.take());
        for Part { number, name, remark, body } in parts {
            let start = self.text.len();
            let mut part = Part {
                number,
                name: name.map(|name| format!("{:.100}", one_line(&name))),
                remark,
                body: Span { bytes: start..start, first_line: self.lines + 1 },
            };
            if let Some(label) = self.label(&part) {
                let remark = remark
                    .map(|remark| format!(" ({remark:?})").to_lowercase())
                    .unwrap_or_default();
                self.text.extend([MARKER.0, &label, &remark, MARKER.1, "\n"]);
            }
            for line in body.trim_end().lines() {
                // A line of the document must not pass for a marker.
                let indent = if line.starts_with(MARKER.0) && line.trim_end().ends_with(MARKER.1) {
                    " "
                } else {
                    ""
                };
                self.text.extend([indent, line.trim_end(), "\n"]);
            }
            part.body.bytes.end = self.text.len();
            self.lines += memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..]).count() as u64;
            self.parts.push(part);
        }
    }

    /// Adds those of `other`'s parts whose numbers are in `range`.
    pub(crate) fn take_from(&mut self, other: &Self, range: &RangeInclusive<u32>) {
        (self.unit, self.total, self.damage) = (other.unit, other.total, other.damage.clone());
        for part in other.parts.iter().filter(|part| range.contains(&part.number)) {
            let (start, text) = (self.text.len(), &other.text[part.body.bytes.clone()]);
            self.parts.push(Part {
                body: Span { bytes: start..start + text.len(), first_line: self.lines + 1 },
                ..part.clone()
            });
            self.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
            self.text.push_str(text);
        }
    }

    /// The number of the sheet called `name`, in any case.
    pub(crate) fn number_of(&self, name: &str) -> Option<u32> {
        let name = name.trim().to_lowercase();
        self.parts
            .iter()
            .find(|part| {
                part.name.as_ref().is_some_and(|other| other.trim().to_lowercase() == name)
            })
            .map(|part| part.number)
    }

    pub(crate) fn no_such_pages(&self) -> Error {
        let names: Vec<_> = self.parts.iter().filter_map(|part| part.name.as_deref()).collect();
        let names =
            if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
        let message = match self.unit {
            Some(unit) => {
                format!("has {unit}s 1-{}{names}; write pages like \"3-5\" or \"1,4\"", self.total)
            }
            None => "has no fixed pages; use offset and limit".into(),
        };
        Error::new(ErrorKind::NoSuchPages, message)
    }

    fn label<Body>(&self, part: &Part<Body>) -> Option<String> {
        Some(format!(
            "{} {}{}",
            self.unit?,
            part.number,
            part.name.as_ref().map(|name| format!(": {name}")).unwrap_or_default()
        ))
    }
}

/// Reads `3`, `3-5`, `3-` and lists of them, into ranges that are in order and apart.
pub(crate) fn parse_ranges(pages: &str) -> Option<Vec<RangeInclusive<u32>>> {
    let range = |item: &str| {
        let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
        let (first, last) = (
            first.trim().parse().ok()?,
            if last.trim().is_empty() { u32::MAX } else { last.trim().parse().ok()? },
        );
        (1 <= first && first <= last).then_some((first, last))
    };
    let mut bounds = pages.split(',').map(range).collect::<Option<Vec<(u32, u32)>>>()?;
    bounds.sort_unstable();
    bounds.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1.saturating_add(1);
        kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
        touches
    });
    Some(bounds.into_iter().map(|(first, last)| first..=last).collect())
}
