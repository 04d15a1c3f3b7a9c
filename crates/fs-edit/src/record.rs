//! What the history keeps of a change. This is format 1, which every later release must read.
//!
//! Paths are `file://` URIs, so that they mean the same to every server.

use std::io::{self, Read, Write};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use fs_sandbox::Attributes;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) id: String,
    /// In seconds since 1970.
    pub(crate) time: u64,
    /// Until when it was promised to be kept, which binds servers with other limits too.
    pub(crate) expires: u64,
    pub(crate) summary: String,
    /// The user who made it, where users are told apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) owner: Option<String>,
    /// Names this change's temporary files.
    pub(crate) tag: u64,
    pub(crate) steps: Vec<Step>,
    /// The change that its steps are a part of, if it exists only to undo them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) part_of: Option<String>,
}

/// One atomic action on the file system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    /// Creates, replaces or removes one entry. Only a file replaces a file.
    Put {
        uri: String,
        before: Option<Saved>,
        after: Option<Shape>,
    },
    /// Makes a directory on the way to something else. It stays if other things have come to use it.
    Parent {
        uri: String,
    },
    Append {
        uri: String,
        length: u64,
        added: Blob,
    },
    /// `replaced` is the file or link that was at `to`.
    Rename {
        from: String,
        to: String,
        moved: Shape,
        replaced: Option<Saved>,
    },
}

impl Record {
    /// Names the temporary file for `uri`, which may stand beside those of other steps.
    pub(crate) fn tag_for(&self, uri: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(uri.as_bytes(), self.tag)
    }

    /// The entries that it changes, without the directories that it only made on the way.
    pub(crate) fn entry_uris(&self) -> impl Iterator<Item = &str> {
        let steps = self.steps.iter().filter(|step| !step.is_parent());
        steps.flat_map(Step::uris)
    }

    /// Where it renamed directories to.
    pub(crate) fn moved_directories(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Rename { to, moved: Shape::Directory, .. } => Some(to.as_str()),
            _ => None,
        })
    }

    /// Whether it deletes the entry at `entry`, or moves it away.
    pub(crate) fn removes(&self, entry: &str) -> bool {
        self.steps.iter().any(|step| match step {
            Step::Put { uri, after: None, .. } => uri == entry,
            Step::Rename { from, .. } => fs_sandbox::below(entry, from).is_some(),
            _ => false,
        })
    }
}

impl Step {
    /// The bytes that it keeps.
    pub(crate) fn blob(&self) -> Option<&Blob> {
        match self {
            Self::Put { before: Some(Saved::File { contents, .. }), .. }
            | Self::Rename { replaced: Some(Saved::File { contents, .. }), .. } => Some(contents),
            Self::Append { added, .. } => Some(added),
            _ => None,
        }
    }

    pub(crate) fn is_parent(&self) -> bool {
        matches!(self, Self::Parent { .. })
    }

    pub(crate) fn uris(&self) -> impl Iterator<Item = &str> {
        let (first, second) = match self {
            Self::Put { uri, .. } | Self::Parent { uri } | Self::Append { uri, .. } => (uri, None),
            Self::Rename { from, to, .. } => (from, Some(to)),
        };
        [first].into_iter().chain(second).map(String::as_str)
    }
}

/// Enough of an entry to recognise it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    File(Digest),
    /// A file that was only renamed, and is too long to be worth reading.
    LongFile {
        length: u64,
    },
    Directory,
    Link {
        target: String,
    },
    Special,
}

/// Enough of an entry to make it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Saved {
    /// Without attributes if it handed them on to the file in its place, which hands them back as
    /// they are by then.
    File {
        contents: Blob,
        attributes: Option<SavedAttributes>,
    },
    Directory(SavedAttributes),
    Link {
        target: String,
    },
}

impl Saved {
    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::File { contents, .. } => Shape::File(contents.digest),
            Self::Directory(_) => Shape::Directory,
            Self::Link { target } => Shape::Link { target: target.clone() },
        }
    }
}

/// Bytes stored in the change's own file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub(crate) offset: u64,
    pub(crate) digest: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest {
    pub(crate) length: u64,
    /// XXH3-128.
    hash: u128,
}

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, hash: xxhash_rust::xxh3::xxh3_128(bytes) }
    }

    /// Copies `source` to `sink`, and gives the digest of what passed.
    pub(crate) fn copying(mut source: impl Read, sink: &mut impl Write) -> io::Result<Self> {
        let mut hasher = Xxh3::new();
        let mut length = 0;
        let mut buffer = [0; 64 << 10];
        loop {
            let read = source.read(&mut buffer)?;
            if read == 0 {
                return Ok(Self { length, hash: hasher.digest128() });
            }
            hasher.update(&buffer[..read]);
            sink.write_all(&buffer[..read])?;
            length += read as u64;
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAttributes {
    mode: Option<u32>,
    owner: Option<(u32, u32)>,
    /// Values in base64.
    extended: Vec<(String, String)>,
    modified: Option<Duration>,
}

impl From<&Attributes> for SavedAttributes {
    fn from(Attributes { mode, owner, extended, modified }: &Attributes) -> Self {
        let extended = extended
            .iter()
            .map(|(name, value)| (name.clone(), BASE64_STANDARD.encode(value)))
            .collect();
        let modified = modified.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { mode: *mode, owner: *owner, extended, modified }
    }
}

impl From<&SavedAttributes> for Attributes {
    fn from(SavedAttributes { mode, owner, extended, modified }: &SavedAttributes) -> Self {
        let extended = extended
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), BASE64_STANDARD.decode(value).ok()?)))
            .collect();
        Self {
            mode: *mode,
            owner: *owner,
            extended,
            modified: modified.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since)),
        }
    }
}
