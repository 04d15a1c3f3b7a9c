//! A source that is known to hold text, and its encoding.

use std::io::{self, Read, Seek};

use encoding_rs::{Encoding, UTF_8};
use fs_formats::{Sample, Storage};

use crate::Bytes;
use crate::decode::Breaks;
use crate::detect::{
    SAMPLE_BYTES, SNIFF_BYTES, guess, is_binary, is_noise, is_scant, is_utf8, is_utf32,
};

/// The letters before the first accented one are evidence too.
const LEAD_IN_BYTES: usize = 64;

/// So much of a file's end tells whether it goes on as binary data.
const TAIL_BYTES: usize = 512;

/// What a text's encoding rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// It is Unicode, or its encoding was named.
    #[default]
    Known,
    /// A detector chose it.
    Guess,
    /// A detector chose it by a few distinct bytes, which many encodings would fit.
    WeakGuess,
}

/// Text in some encoding.
///
/// ASCII reads the same in nearly all of them, so without a byte-order mark the encoding stays open
/// until the first other byte is met, and is then settled for good by what follows it.
pub struct Text<'b, R> {
    pub(crate) bytes: Bytes<'b, R>,
    /// The length of the byte-order mark.
    pub(crate) start: u64,
    pub(crate) settled: Option<&'static Encoding>,
    fallback: Option<&'static Encoding>,
    basis: Basis,
    has_lone_cr: bool,
}

impl<'b, R: Read + Seek> Text<'b, R> {
    /// Takes `bytes` as text in the `given` encoding. Without one, gives `None` if they are binary.
    pub fn open(
        mut bytes: Bytes<'b, R>,
        given: Option<&'static Encoding>,
    ) -> io::Result<Option<Self>> {
        let head = bytes.window(0, SNIFF_BYTES)?;
        let format = Sample { head, tail: &[], name: "" }.format();
        if given.is_none() && format.is_some_and(|format| format.storage() == Storage::Binary) {
            return Ok(None);
        }
        Self::of_no_format(bytes, given)
    }

    /// Likewise, for bytes that are known to be of no binary format.
    pub(crate) fn of_no_format(
        mut bytes: Bytes<'b, R>,
        given: Option<&'static Encoding>,
    ) -> io::Result<Option<Self>> {
        let head = bytes.window(0, SNIFF_BYTES)?;
        let marked = Encoding::for_bom(head)
            .filter(|(marked, _)| given.map_or(!is_utf32(head), |given| given == *marked));
        let settled = given.or(marked.map(|(marked, _)| marked));
        if settled.is_none() && is_binary(head) {
            return Ok(None);
        }
        let has_lone_cr = memchr::memchr(b'\n', head).is_none() && {
            // A CR at the very end may be the first half of a pair.
            let cut = if head.len() == SNIFF_BYTES { 2 } else { 0 };
            let breaks = Breaks { encoding: settled.unwrap_or(UTF_8), has_lone_cr: true };
            breaks.ends(&head[..head.len() - cut]).next().is_some()
        };
        let start = marked.map_or(0, |(_, length)| length as u64);
        Ok(Some(Self { bytes, start, settled, fallback: None, basis: Basis::Known, has_lone_cr }))
    }

    /// Takes it to be in `encoding`, without guessing, if it turns out not to be Unicode.
    pub fn with_fallback(self, encoding: Option<&'static Encoding>) -> Self {
        Self { fallback: encoding, ..self }
    }

    /// What the encoding of what has been read so far rests on.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// Whether its lines end with CR alone, as its start shows.
    pub fn has_lone_cr(&self) -> bool {
        self.has_lone_cr
    }

    pub(crate) fn breaks(&self) -> Breaks {
        Breaks { encoding: self.encoding(), has_lone_cr: self.has_lone_cr }
    }

    /// The encoding of what has been read so far.
    pub fn encoding(&self) -> &'static Encoding {
        self.settled.unwrap_or(UTF_8)
    }

    /// The encoding, once anything has decided it. Give it to [`Self::open`] to carry on later.
    pub fn settled_encoding(&self) -> Option<&'static Encoding> {
        self.settled
    }

    /// Whether the text starts with a byte-order mark, which is never part of what is read.
    pub fn has_byte_order_mark(&self) -> bool {
        self.start > 0
    }

    /// Whether packed data follows the text, as it follows an installer's script.
    pub fn ends_as_binary(&mut self) -> io::Result<bool> {
        let tail = self.bytes.length()?.saturating_sub(TAIL_BYTES as u64);
        Ok(!self.has_byte_order_mark() && is_noise(self.bytes.window(tail, TAIL_BYTES)?))
    }

    /// Settles the encoding, if it is still open and these bytes call for it.
    pub(crate) fn settle_within(&mut self, offset: u64, length: usize) -> io::Result<()> {
        if self.settled.is_some() {
            return Ok(());
        }
        let window = self.bytes.window(offset, length)?;
        // Folding without an early exit is what the compiler turns into vector code.
        if window.iter().fold(0, |bits, byte| bits | byte).is_ascii() {
            return Ok(());
        }
        let first = offset + Encoding::ascii_valid_up_to(window) as u64;
        let lead_in = first.min(LEAD_IN_BYTES as u64) as usize;
        let sample = self.bytes.window(first - lead_in as u64, SAMPLE_BYTES)?;
        // When reading a tail, what precedes it may end inside a character.
        let boundary =
            sample.iter().take(lead_in).rposition(|byte| !byte.is_ascii()).map_or(0, |_| lead_in);
        let is_whole = sample.len() < SAMPLE_BYTES;
        let sample = sample.get(boundary..).unwrap_or_default();
        self.settled = if is_utf8(sample, is_whole) { Some(UTF_8) } else { self.fallback };
        if self.settled.is_none() {
            self.settled = Some(guess(sample, is_whole));
            self.basis = if is_scant(sample) { Basis::WeakGuess } else { Basis::Guess };
        }
        Ok(())
    }
}

impl<R> std::fmt::Debug for Text<'_, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Text")
            .field("settled", &self.settled)
            .field("basis", &self.basis)
            .finish_non_exhaustive()
    }
}
