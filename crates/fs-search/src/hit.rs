//! Matching lines, cut to a size worth showing.

use std::ops::Range;

/// A line is cut to this many bytes, marks included.
const MAX_LINE_BYTES: usize = 500;

/// A long line shows this many of its matches.
const MAX_WINDOWS: usize = 5;

const CUT_MARK: &str = "…";

/// One line, without its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its number, from 1.
    pub number: u64,
    /// Its text. A long one is cut around its matches, with `…` where text is missing.
    pub text: String,
}

/// A matching line and its context, which stops short of any other matching line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// In a document, the page, slide or sheet that it is on, such as `page 3`.
    pub part: Option<String>,
    /// The lines before it.
    pub before: Vec<Line>,
    /// The line that matches.
    pub line: Line,
    /// The lines after it.
    pub after: Vec<Line>,
}

impl Line {
    /// `matches` are looked at only if the line is long.
    pub(crate) fn new(
        number: u64,
        bytes: &[u8],
        matches: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let bytes = bytes.trim_suffix(b"\r");
        let mut text = if bytes.len() <= MAX_LINE_BYTES {
            on_one_line(bytes)
        } else {
            windows(bytes, matches)
        };
        if text.len() > MAX_LINE_BYTES {
            // Stand-ins for damaged bytes are longer than the bytes were.
            let end = text.floor_char_boundary(MAX_LINE_BYTES - CUT_MARK.len());
            text.replace_range(end.., CUT_MARK);
        }
        Self { number, text }
    }
}

/// The stretches of a long line around its first few matches, and how many more it has.
fn windows(bytes: &[u8], mut matches: impl Iterator<Item = Range<usize>>) -> String {
    let mut shown: Vec<_> = matches.by_ref().take(MAX_WINDOWS).collect();
    let more = match matches.count() {
        0 => String::new(),
        count => format!(" [{count} more in this line]"),
    };
    let all = shown.first().map_or(0, |first| first.start)..shown.last().map_or(0, |last| last.end);
    if all.len() <= MAX_LINE_BYTES / 2 {
        shown = vec![all];
    }
    let room = (MAX_LINE_BYTES - more.len() - CUT_MARK.len()) / shown.len() - CUT_MARK.len();
    let mut text = String::new();
    let mut written = 0;
    for focus in shown {
        let window = around(bytes, focus, room);
        if window.start > written {
            text += CUT_MARK;
        }
        text += &on_one_line(&bytes[window.start.max(written)..window.end.max(written)]);
        written = written.max(window.end);
    }
    if written < bytes.len() {
        text += CUT_MARK;
    }
    text + &more
}

/// At most `room` bytes of whole characters, with `focus` in the middle.
fn around(bytes: &[u8], focus: Range<usize>, room: usize) -> Range<usize> {
    let start =
        focus.start.saturating_sub(room.saturating_sub(focus.len()) / 2).min(bytes.len() - room);
    let starts_character = |at: &usize| bytes.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (start + room - 3..=start + room).rfind(starts_character).unwrap_or(start + room);
    (start..start + 4).find(starts_character).unwrap_or(start)..end
}

/// A stray CR would let a file's text pass for a line of the results.
fn on_one_line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\r', "␍")
}
