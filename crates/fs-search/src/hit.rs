//! Matching lines, cut to a size worth showing.

use std::ops::Range;

/// A line is cut to this many bytes, marks included.
const MAX_LINE_BYTES: usize = 500;

const CUT_MARK: &str = "…";

/// One line, without its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its number, from 1.
    pub number: u64,
    /// Its text. A long one is cut around the match, with `…` where text is missing.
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
    /// `focus` is asked what to keep only if the line is long.
    pub(crate) fn new(
        number: u64,
        bytes: &[u8],
        focus: impl FnOnce() -> Option<Range<usize>>,
    ) -> Self {
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let mut text = if bytes.len() <= MAX_LINE_BYTES {
            on_one_line(bytes)
        } else {
            around(bytes, focus().unwrap_or(0..0))
        };
        if text.len() > MAX_LINE_BYTES {
            // Stand-ins for damaged bytes are longer than the bytes were.
            let end =
                (0..=MAX_LINE_BYTES - CUT_MARK.len()).rfind(|end| text.is_char_boundary(*end));
            text.replace_range(end.unwrap_or(0).., CUT_MARK);
        }
        Self { number, text }
    }
}

fn around(bytes: &[u8], focus: Range<usize>) -> String {
    let room = MAX_LINE_BYTES - 2 * CUT_MARK.len();
    let start =
        focus.start.saturating_sub(room.saturating_sub(focus.len()) / 2).min(bytes.len() - room);
    let starts_character = |at: &usize| bytes.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (start + room - 3..=start + room).rfind(starts_character).unwrap_or(start + room);
    let start = (start..start + 4).find(starts_character).unwrap_or(start);
    let mark = |is_cut| if is_cut { CUT_MARK } else { "" };
    [mark(start > 0), &on_one_line(&bytes[start..end]), mark(end < bytes.len())].concat()
}

/// A stray CR would let a file's text pass for a line of the results.
fn on_one_line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\r', "␍")
}
