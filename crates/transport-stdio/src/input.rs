//! Cutting input into messages.

use std::io::{self, BufRead, BufReader, Read};

use mcp_dispatch::protocol::{Incoming, MessageLimits, RequestId};

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Input {
    reader: BufReader<Box<dyn Read + Send>>,
    line: Vec<u8>,
    limits: MessageLimits,
}

impl Input {
    pub(crate) fn new(reader: Box<dyn Read + Send>, limits: MessageLimits) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, reader), line: Vec::new(), limits }
    }

    /// The next message and its size, or `None` at the end. Blank lines are passed over.
    pub(crate) fn next(&mut self) -> io::Result<Option<(Incoming, usize)>> {
        loop {
            let with_line_end = self.limits.bytes.saturating_add(2);
            let read =
                (&mut self.reader).take(with_line_end as u64).read_until(b'\n', &mut self.line)?;
            let message = match self.line.trim_ascii() {
                _ if read == 0 => return Ok(None),
                _ if read == with_line_end && !self.line.ends_with(b"\n") => {
                    let end = self.skip_line()?;
                    Some((Incoming::refused(self.limits.too_large(), &self.line, &end), 0))
                }
                [] => None,
                line => Some((Incoming::parse_within(line, &self.limits), read)),
            };
            self.line.clear();
            self.line.shrink_to(BUFFER_BYTES);
            if message.is_some() {
                return Ok(message);
            }
        }
    }

    /// Passes over the rest of a line, and gives its last bytes.
    fn skip_line(&mut self) -> io::Result<Vec<u8>> {
        let mut end = self.line[self.line.len().saturating_sub(RequestId::MAX_BYTES)..].to_vec();
        while !end.ends_with(b"\n")
            && (&mut self.reader).take(BUFFER_BYTES as u64).read_until(b'\n', &mut end)? > 0
        {
            end.drain(..end.len().saturating_sub(RequestId::MAX_BYTES));
        }
        Ok(end)
    }
}
