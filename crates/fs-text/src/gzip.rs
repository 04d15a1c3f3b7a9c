//! A gzip stream as a source that can seek, by unpacking again from the start when it must.

use std::io::{self, Read, Seek, SeekFrom};
use std::time::Instant;

use flate2::read::MultiGzDecoder;

pub(crate) struct Gunzip<R> {
    /// Absent only after a failed rewind.
    decoder: Option<MultiGzDecoder<R>>,
    position: u64,
    /// A small file can unpack to terabytes.
    deadline: Instant,
}

impl<R: Read + Seek> Gunzip<R> {
    pub(crate) fn new(mut source: R, deadline: Instant) -> io::Result<Self> {
        source.rewind()?;
        Ok(Self { decoder: Some(MultiGzDecoder::new(source)), position: 0, deadline })
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "unpacking it takes longer than the limit",
            ));
        }
        let read = self.decoder.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.read(buffer).map_err(
            |cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => io::Error::new(
                    io::ErrorKind::InvalidData,
                    "its gzip data is truncated or corrupt",
                ),
                _ => cause,
            },
        )?;
        self.position += read as u64;
        Ok(read)
    }
}

impl<R: Read + Seek> Seek for Gunzip<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(target) => target,
            SeekFrom::End(0) => u64::MAX,
            _ => return Err(io::ErrorKind::Unsupported.into()),
        };
        if target < self.position {
            *self = Self::new(
                self.decoder.take().ok_or(io::ErrorKind::BrokenPipe)?.into_inner(),
                self.deadline,
            )?;
        }
        let distance = target - self.position;
        io::copy(
            &mut io::BufReader::with_capacity(128 << 10, self.take(distance)),
            &mut io::sink(),
        )?;
        Ok(self.position)
    }
}
