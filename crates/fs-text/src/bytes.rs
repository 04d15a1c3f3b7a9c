//! Random access to a source's bytes through one sliding buffer.

use std::io::{self, Read, Seek, SeekFrom};

use crate::Buffer;

/// No more than this is read beyond what was asked for.
pub(crate) const READ_AHEAD: usize = 128 << 10;

/// A source and the part of it last read.
///
/// Moving forward keeps the overlap and never seeks back, which suits compressed sources.
pub struct Bytes<'b, R> {
    source: R,
    buffer: &'b mut Buffer,
    /// The source's offset of the buffer's first byte.
    start: u64,
    filled: usize,
    /// The source ends where the filled part does.
    at_end: bool,
}

impl<'b, R: Read + Seek> Bytes<'b, R> {
    /// Reads `source`, which must be at its start.
    pub fn new(source: R, buffer: &'b mut Buffer) -> Self {
        Self { source, buffer, start: 0, filled: 0, at_end: false }
    }

    /// `length` bytes from `offset`, or fewer if the source ends first.
    pub fn window(&mut self, offset: u64, length: usize) -> io::Result<&[u8]> {
        let held = offset.checked_sub(self.start).filter(|skip| *skip <= self.filled as u64);
        let mut skip = match held {
            Some(skip) => skip as usize,
            None => {
                self.source.seek(SeekFrom::Start(offset))?;
                self.start = offset;
                self.filled = 0;
                self.at_end = false;
                0
            }
        };
        if self.filled - skip < length && !self.at_end {
            self.buffer.copy_within(skip..self.filled, 0);
            self.start = offset;
            self.filled -= skip;
            skip = 0;
            self.fill(length)?;
        }
        Ok(&self.buffer[skip..self.filled.min(skip + length)])
    }

    /// The source's length.
    pub fn length(&mut self) -> io::Result<u64> {
        let length = self.source.seek(SeekFrom::End(0))?;
        self.start = length;
        self.filled = 0;
        self.at_end = true;
        Ok(length)
    }

    pub(crate) fn into_parts(self) -> (R, &'b mut Buffer) {
        (self.source, self.buffer)
    }

    fn fill(&mut self, length: usize) -> io::Result<()> {
        while self.filled < length && !self.at_end {
            if self.filled == self.buffer.len() {
                // By steps, so that a large request of a small source takes little memory.
                self.buffer.grow((self.filled * 4).max(16 << 10).min(length));
            }
            let room = self.buffer.len().min(length.max(READ_AHEAD));
            match self.source.read(&mut self.buffer[self.filled..room]) {
                Ok(read) => (self.filled, self.at_end) = (self.filled + read, read == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<R> std::fmt::Debug for Bytes<'_, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bytes").field("start", &self.start).finish_non_exhaustive()
    }
}
