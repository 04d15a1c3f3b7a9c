//! Telling whether a file has done anything but grow since a cursor was made.

use std::io::{self, Read, Seek, SeekFrom};
use std::time::{Duration, SystemTime};

use fs_sandbox::{File, Metadata};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::ErrorCode;
use crate::error::{Result, ToolError};

/// A file up to this long is hashed whole. A longer one is sampled, so its pages cost the same
/// however long it is.
const WHOLE_BYTES: u64 = 2 << 20;
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: u64 = 4 << 10;

/// Small enough to stay in the processor's cache.
const BUFFER_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    size: u64,
    contents: [u8; 4],
    /// For a sampled file: catches an edit between the samples, unless the file also grew.
    modified: Option<[u8; 3]>,
    /// For a file whose times will show any change: spares reading it again while they show none.
    version: Option<[u8; 4]>,
}

impl Fingerprint {
    pub(crate) fn of(file: &File) -> Result<Self> {
        Self::settling_in(Metadata::SETTLING_TIME, file)
    }

    /// The same for a file whose times can be trusted once it has been left alone for `time`.
    pub(crate) fn settling_in(time: Duration, file: &File) -> Result<Self> {
        Self::of_start(file, file.metadata().size, time)
            .map_err(|cause| ToolError::io(file.path(), &cause))
    }

    /// Fails if the file has done anything but grow. Gives its fingerprint as of now, unless it has grown.
    pub(crate) fn check(self, file: &File) -> Result<Option<Self>> {
        let size = file.metadata().size;
        if size == self.size && self.version == Some(shortened(file.metadata().stamp())) {
            return Ok(Some(self));
        }
        let now = (size >= self.size)
            .then(|| Self::of_start(file, self.size, Metadata::SETTLING_TIME).ok())
            .flatten();
        if let Some(now) = now
            && now.contents == self.contents
            && (size > self.size || now.modified == self.modified)
        {
            return Ok((size == self.size).then_some(now));
        }
        Err(ErrorCode::Changed.because(format!(
            "{} has changed since the cursor was made; start again without it",
            file.path()
        )))
    }

    fn of_start(file: &File, size: u64, settling_time: Duration) -> io::Result<Self> {
        let version = version_after(file, settling_time);
        let is_sampled = size > WHOLE_BYTES;
        let (count, length) = if is_sampled { (SAMPLES, SAMPLE_BYTES) } else { (1, size) };
        // Editors save by replacing the file, which its identity shows even if the samples don't.
        let mut hash = Xxh3::with_seed(if is_sampled { file.metadata().id.inode } else { 0 });
        let mut reader = file.clone();
        let mut buffer = vec![0; length.min(BUFFER_BYTES) as usize];
        for index in 0..count {
            // The first sample is the very start and the last the very end.
            reader.seek(SeekFrom::Start(
                (u128::from(size - length) * u128::from(index) / u128::from(SAMPLES - 1)) as u64,
            ))?;
            for start in (0..length).step_by(BUFFER_BYTES as usize) {
                let piece = &mut buffer[..(length - start).min(BUFFER_BYTES) as usize];
                reader.read_exact(piece)?;
                hash.update(piece);
            }
        }
        let modified =
            file.metadata().modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let [a, b, c, ..] = xxh3_64(&modified.as_nanos().to_le_bytes()).to_le_bytes();
        Ok(Self {
            size,
            contents: (hash.digest() as u32).to_le_bytes(),
            modified: is_sampled.then_some([a, b, c]),
            version,
        })
    }
}

/// Absent until the file has been left alone for `time`.
fn version_after(file: &File, time: Duration) -> Option<[u8; 4]> {
    let version = file.metadata().version(SystemTime::now().checked_sub(time)?)?;
    file.has_reliable_times().then(|| shortened(version))
}

fn shortened(stamp: u64) -> [u8; 4] {
    (stamp as u32).to_le_bytes()
}
