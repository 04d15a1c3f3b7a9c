//! One document as it is kept on disk: a checksum, a label, and the document.

use std::time::SystemTime;

use fs_text::Document;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const CHECKSUM_BYTES: usize = size_of::<u128>();

/// So much of a record holds its label, whose longest part is a URI.
pub(super) const HEAD_BYTES: u64 = 16 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Label {
    /// Which build read the file.
    pub(super) extractor: u64,
    /// A hash of the rules on reading that were in force.
    pub(super) rules: u64,
    pub(super) uri: String,
    pub(super) changed: SystemTime,
    pub(super) version: u64,
}

impl Label {
    fn is_for_same_text(&self, other: &Self) -> bool {
        (self.extractor, &self.uri, self.version) == (other.extractor, &other.uri, other.version)
    }

    /// The label at the start of a record. It is unchecked, so it can only say what to delete.
    pub(super) fn in_head(head: &[u8]) -> Option<Self> {
        let (label, _) = postcard::take_from_bytes(head.get(CHECKSUM_BYTES..)?).ok()?;
        Some(label)
    }
}

pub(super) fn write(label: &Label, document: &Document) -> Option<Vec<u8>> {
    let mut record = vec![0; CHECKSUM_BYTES];
    postcard::to_extend(&(label, document), &mut record).ok()?;
    let (checksum, rest) = record.split_at_mut(CHECKSUM_BYTES);
    checksum.copy_from_slice(&xxh3_128(rest).to_le_bytes());
    Some(record)
}

/// The document in `record`, if that is whole and has this label.
pub(super) fn read(record: &[u8], wanted: &Label) -> Option<Document> {
    let (checksum, rest) = record.split_at_checked(CHECKSUM_BYTES)?;
    let (label, document) = postcard::take_from_bytes::<Label>(rest).ok()?;
    if !label.is_for_same_text(wanted) || checksum != xxh3_128(rest).to_le_bytes() {
        return None;
    }
    postcard::from_bytes(document).ok()
}
