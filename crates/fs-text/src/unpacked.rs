//! A compressed stream as a source that can seek, by unpacking again from the start when it must.
//!
//! Paging would then take quadratic time, so what follows a distant place is kept for the next page.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Instant;

use fs_formats::{Compression, Decoder};
use parking_lot::Mutex;

use crate::{Error, Identity};

const BUFFER_BYTES: usize = 64 << 10;

/// After passing over at least the first of these, as much again is kept, up to the second.
const KEPT_BYTES: (u64, u64) = (128 << 10, 32 << 20);

/// Whoever has read to the end of what was kept is paging, and gets so many times as much.
const PAGING_FACTOR: u64 = 8;

/// The stretch that was last kept, of any file.
pub(crate) type LastUnpacked = Arc<Mutex<Option<(Identity, Arc<Stretch>)>>>;

#[derive(Default)]
pub(crate) struct Stretch {
    start: u64,
    bytes: Vec<u8>,
}

pub(crate) struct Unpacked<R: Read> {
    stream: Stream<R>,
    position: u64,
    kept: Arc<Stretch>,
    shared: Option<(Identity, LastUnpacked)>,
}

struct Stream<R: Read> {
    compression: Compression,
    /// Absent only after a failed rewind.
    decoder: Option<Decoder<BufReader<R>>>,
    position: u64,
    has_failed: bool,
    /// A small file can unpack to terabytes.
    deadline: Instant,
}

impl<R: Read + Seek> Unpacked<R> {
    pub(crate) fn new(
        compression: Compression,
        source: R,
        deadline: Instant,
    ) -> Result<Self, Error> {
        let stream = Stream::new(compression, source, deadline)?;
        Ok(Self { stream, position: 0, kept: Arc::default(), shared: None })
    }

    /// Uses what `last` has of the file with this identity, and leaves its own there.
    pub(crate) fn share(&mut self, identity: Identity, last: LastUnpacked) {
        if let Some((_, kept)) = last.lock().as_ref().filter(|(file, _)| *file == identity) {
            self.kept = kept.clone();
        }
        self.shared = Some((identity, last));
    }

    fn keep_what_follows(&mut self, length: u64) {
        let Some((identity, last)) = &self.shared else { return };
        let mut stretch =
            Stretch { start: self.stream.position, bytes: Vec::with_capacity(length as usize) };
        if (&mut self.stream).take(length).read_to_end(&mut stretch.bytes).is_err() {
            // Whoever reads that far starts again, and meets the damage for themselves.
            self.stream.has_failed = true;
        }
        self.kept = Arc::new(stretch);
        *last.lock() = Some((*identity, self.kept.clone()));
    }
}

impl Stretch {
    fn from(&self, position: u64) -> &[u8] {
        let offset = position.checked_sub(self.start).and_then(|offset| offset.try_into().ok());
        offset.and_then(|offset: usize| self.bytes.get(offset..)).unwrap_or_default()
    }
}

impl<R: Read + Seek> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.kept.from(self.position).is_empty() {
            let passed = self.stream.go_to(self.position)?;
            if passed >= KEPT_BYTES.0 && self.stream.position == self.position {
                let is_paging = self.position == self.kept.start + self.kept.bytes.len() as u64;
                let wanted = if is_paging { passed.saturating_mul(PAGING_FACTOR) } else { passed };
                self.keep_what_follows(wanted.min(KEPT_BYTES.1));
            }
        }
        let read = match self.kept.from(self.position) {
            [] => self.stream.go_to(self.position).and_then(|_| self.stream.read(buffer))?,
            mut kept => kept.read(buffer)?,
        };
        self.position += read as u64;
        Ok(read)
    }
}

impl<R: Read + Seek> Seek for Unpacked<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(target) => target,
            SeekFrom::End(0) => {
                self.stream.go_to(u64::MAX)?;
                self.stream.position
            }
            _ => return Err(io::ErrorKind::Unsupported.into()),
        };
        Ok(self.position)
    }
}

impl<R: Read + Seek> Stream<R> {
    fn new(compression: Compression, mut source: R, deadline: Instant) -> Result<Self, Error> {
        source.rewind()?;
        let decoder = compression.decoder(BufReader::with_capacity(BUFFER_BYTES, source))?;
        Ok(Self { compression, decoder: Some(decoder), position: 0, has_failed: false, deadline })
    }

    /// Goes to `target`, or to the end if that comes first. Gives how much it unpacked on the way.
    fn go_to(&mut self, target: u64) -> io::Result<u64> {
        if target < self.position || self.has_failed {
            let source = self.decoder.take().ok_or(io::ErrorKind::BrokenPipe)?.into_source();
            *self = Self::new(self.compression, source.into_inner(), self.deadline)
                .map_err(io::Error::other)?;
        }
        match target - self.position {
            0 => Ok(0),
            distance => io::copy(
                &mut BufReader::with_capacity(2 * BUFFER_BYTES, self.take(distance)),
                &mut io::sink(),
            ),
        }
    }
}

impl<R: Read> Read for Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "unpacking it takes longer than the limit",
            ));
        }
        let read = self.decoder.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}
