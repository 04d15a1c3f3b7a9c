//! Cutting input into messages.

use std::io::{self, BufRead, BufReader, Read};

use mcp_dispatch::protocol::{Incoming, MessageLimits};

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
                    self.reader.skip_until(b'\n')?;
                    Some((Incoming::refused(self.limits.too_large()), 0))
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
}
