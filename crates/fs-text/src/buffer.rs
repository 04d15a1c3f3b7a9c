//! Memory to read into.

use std::ops::{Deref, DerefMut};

use crate::bytes::READ_AHEAD;

/// The kernel copies from the page cache at half speed on some processors if the destination lies
/// a few bytes past a page boundary, which is just where a large allocation starts.
const ALIGNMENT: usize = 64;

/// A read buffer that grows as needed, and can serve one source after another.
#[derive(Debug, Default)]
pub struct Buffer {
    storage: Vec<u8>,
    start: usize,
}

impl Buffer {
    /// A buffer that takes `length` bytes in its first read.
    pub fn with_length(length: usize) -> Self {
        let storage = vec![0; length + ALIGNMENT];
        Self { start: storage.as_ptr().align_offset(ALIGNMENT).min(ALIGNMENT), storage }
    }

    /// A buffer for a source of `size` bytes. A middling one is read at once, where growing would take several steps.
    pub fn for_size(size: u64) -> Self {
        let is_middling = (16 << 10..READ_AHEAD as u64).contains(&size);
        if is_middling { Self::with_length(READ_AHEAD) } else { Self::default() }
    }

    /// Makes it at least `length` long, keeping what it holds.
    pub(crate) fn grow(&mut self, length: usize) {
        let mut longer = Self::with_length(length.max(self.len()));
        longer[..self.len()].copy_from_slice(self);
        *self = longer;
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.start..][..self.storage.len().saturating_sub(ALIGNMENT)]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        let length = self.len();
        &mut self.storage[self.start..][..length]
    }
}
