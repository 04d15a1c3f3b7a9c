//! Reading a whole text as runs of lines, for scanning.

use std::io::{self, Read, Seek};

use crate::decode::decode;
use crate::{Basis, LineEnding, Text, UTF_8};

/// Small enough to stay in the processor's cache between being read and being scanned.
const RUN_BYTES: usize = 128 << 10;

/// Whole lines of valid UTF-8.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Run<'a> {
    /// The lines, with their ends. Each end has an LF.
    pub text: &'a [u8],
    /// Nothing follows it.
    pub is_last: bool,
}

impl<'a> Run<'a> {
    /// The lines as a string.
    pub fn as_str(&self) -> &'a str {
        simdutf8::basic::from_utf8(self.text).expect("a run is valid UTF-8")
    }

    /// All of a text that is in memory.
    pub fn whole(text: &'a str) -> Self {
        Self { text: text.as_bytes(), is_last: true }
    }
}

/// A place between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RunStart {
    offset: u64,
    /// Otherwise all before it is ASCII.
    follows_utf8: bool,
}

/// A text being read from start to end.
pub struct Runs<'b, R> {
    text: Text<'b, R>,
    /// Absent after the last run.
    offset: Option<u64>,
    max_line_bytes: usize,
    decoded: String,
    with_lf: String,
}

impl<'b, R: Read + Seek> Text<'b, R> {
    /// Reads the whole text. A line longer than `max_line_bytes` gives an error of kind
    /// [`io::ErrorKind::FileTooLarge`].
    pub fn runs(self, max_line_bytes: usize) -> Runs<'b, R> {
        Runs {
            offset: Some(self.start),
            text: self,
            max_line_bytes,
            decoded: String::new(),
            with_lf: String::new(),
        }
    }
}

impl<R: Read + Seek> Runs<'_, R> {
    /// The next run, if the last hasn't been given.
    pub fn next_run(&mut self) -> io::Result<Option<Run<'_>>> {
        let Some(offset) = self.offset else { return Ok(None) };
        let mut length = RUN_BYTES.min(self.max_line_bytes.saturating_add(2));
        let (end, is_last) = loop {
            let breaks = self.text.breaks();
            let window = self.text.bytes.window(offset, length)?;
            if window.len() < length {
                break (window.len(), true);
            }
            match breaks.ends(window).next_back() {
                Some(end) => break (end, false),
                None if length > self.max_line_bytes => {
                    return Err(io::ErrorKind::FileTooLarge.into());
                }
                None => length = (length * 2).min(self.max_line_bytes.saturating_add(2)),
            }
        };
        self.offset = (!is_last).then_some(offset + end as u64);
        self.text.settle_within(offset, end)?;
        let settled = self.text.settled_encoding();
        let has_lone_cr = self.text.has_lone_cr();
        let mut text = self.text.bytes.window(offset, end)?;
        if let Some(encoding) = settled
            .filter(|encoding| *encoding != UTF_8 || simdutf8::basic::from_utf8(text).is_err())
        {
            self.decoded = decode(encoding, text, true).text;
            text = self.decoded.as_bytes();
        }
        if has_lone_cr {
            self.with_lf = LineEnding::all_as_lf(&String::from_utf8_lossy(text));
            text = self.with_lf.as_bytes();
        }
        Ok(Some(Run { text, is_last }))
    }

    /// Where the next run starts, if [`Self::skip_to`] could go there without misreading what follows.
    pub fn place(&self) -> Option<RunStart> {
        let settled = self.text.settled_encoding();
        let offset = self.offset.filter(|_| settled.is_none_or(|encoding| encoding == UTF_8))?;
        Some(RunStart { offset, follows_utf8: settled.is_some() })
    }

    /// Goes on from a place that an earlier reading of the same bytes came to.
    pub fn skip_to(&mut self, place: RunStart) {
        self.offset = Some(place.offset);
        if place.follows_utf8 {
            self.text.settled = Some(UTF_8);
        }
    }

    /// What the encoding of the runs so far rests on.
    pub fn basis(&self) -> Basis {
        self.text.basis()
    }
}

impl<R> std::fmt::Debug for Runs<'_, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runs").field("offset", &self.offset).finish_non_exhaustive()
    }
}
