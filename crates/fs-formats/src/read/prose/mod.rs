//! Paragraphs and tables as lightly marked text.
//!
//! It looks like Markdown, but nothing is escaped, so that a search finds what the author wrote.

mod inline;
mod numbering;
mod numerals;
mod symbols;

pub(super) use self::inline::{Inline, Revision, Script, Style};
pub(super) use self::numbering::{Counters, LEVELS, Level};
pub(super) use self::numerals::numeral;
pub(super) use self::symbols::{SymbolFont, tick_box};
use crate::{Heading, Part};

/// No table is wider, whatever its cells say.
pub(super) const MAX_COLUMNS: usize = 256;

/// What a paragraph is, apart from its text.
#[derive(Default)]
pub(super) struct Role {
    /// Its level from 1, if it is a heading.
    pub(super) heading: Option<u8>,
    /// Its bullet or number, as printed.
    pub(super) label: String,
    /// How many lists are around its own.
    pub(super) depth: usize,
}

/// Text being written, line by line.
#[derive(Default)]
pub(super) struct Prose {
    text: String,
    lines: u64,
    headings: Vec<Heading>,
}

impl Prose {
    pub(super) fn paragraph(&mut self, role: &Role, text: &str) {
        let has_number = role.label.contains(char::is_alphanumeric);
        if text.trim().is_empty() && !has_number {
            return;
        }
        let text =
            if role.label.is_empty() { text } else { &format!("{} {}", role.label, text.trim()) };
        if let Some(level) = role.heading {
            let title = on_one_line(text);
            self.line(&format!("{} {title}", "#".repeat(level.clamp(1, 6).into())));
            self.headings.push(Heading { level, title, line: self.lines });
        } else if role.label.is_empty() {
            self.line(text);
        } else {
            self.line(&format!("{}{text}", "  ".repeat(role.depth)));
        }
    }

    /// A table's row. An empty cell keeps its tab, so that every other stays in its column.
    pub(super) fn row(&mut self, cells: &[String]) {
        self.line(&cells.join("\t"));
    }

    /// Text from outside the main flow, such as `[header] Draft`.
    pub(super) fn aside(&mut self, label: &str, text: &str) {
        self.line(&aside_line(label, text));
    }

    pub(super) fn line(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let text = text.trim_end();
            self.lines += 1 + text.matches('\n').count() as u64;
            self.text.extend([text, "\n"]);
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        for heading in &other.headings {
            self.headings.push(Heading { line: self.lines + heading.line, ..heading.clone() });
        }
        self.line(&other.text);
    }

    /// All of it on one line, to fit a cell or an aside.
    pub(super) fn flat(&self) -> String {
        let mut headings = self.headings.iter().peekable();
        let mut lines = Vec::new();
        for (line, number) in self.text.lines().zip(1..) {
            let heading = headings.next_if(|heading| heading.line == number);
            lines.push(heading.map_or(line, |heading| &heading.title).trim());
        }
        on_one_line(&lines.join(" "))
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn into_part(self, number: u32) -> Part {
        Part { number, body: self.text, headings: self.headings, ..Part::default() }
    }
}

/// An aside with its line end, or nothing if it has no text.
pub(super) fn aside_line(label: &str, text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    format!("[{}] {}\n", on_one_line(label), on_one_line(text))
}

/// The label of a comment's aside.
pub(super) fn comment_by(author: Option<&str>) -> String {
    match author.map(str::trim) {
        None | Some("") => "comment".to_owned(),
        Some(author) => format!("comment by {author}"),
    }
}

pub(super) fn on_one_line(text: &str) -> String {
    text.trim().replace("\r\n", " ").replace(char::is_control, " ")
}
