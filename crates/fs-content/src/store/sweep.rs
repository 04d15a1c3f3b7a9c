//! Deleting the texts that are of no more use.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fs_sandbox::{ErrorKind, Kind};

use super::record::{HEAD_BYTES, Label};
use super::{EXTENSION, Shared, last_change};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// This is all that ever removes the text of folders that are no longer served.
const MAX_IDLE_TIME: Duration = DAY.saturating_mul(30);

/// A text that was used more lately than this never makes way for a new one. So a folder that
/// doesn't fit keeps the same part of itself, rather than lose each text just before it is needed.
const MIN_IDLE_TIME: Duration = DAY;

struct Kept {
    path: PathBuf,
    bytes: u64,
    idle_time: Duration,
}

/// Gives how many bytes are left.
pub(super) fn sweep(store: &Shared) -> u64 {
    let mut kept = Vec::new();
    for entry in fs::read_dir(&store.directory).into_iter().flatten().flatten() {
        let path = entry.path();
        let Some(file) = entry.metadata().ok().filter(|_| is_a_text(&path)) else { continue };
        let idle_time = file.modified().ok().and_then(|used| used.elapsed().ok());
        let idle_time = idle_time.unwrap_or_default();
        if idle_time > MAX_IDLE_TIME || is_outdated(store, &path) {
            _ = fs::remove_file(path);
        } else {
            kept.push(Kept { path, bytes: file.len(), idle_time });
        }
    }

    let mut bytes: u64 = kept.iter().map(|text| text.bytes).sum();
    kept.sort_by_key(|text| std::cmp::Reverse(text.idle_time));
    for text in kept {
        let is_nearly_full = bytes > store.max_bytes / 8 * 7;
        if bytes > store.max_bytes || is_nearly_full && text.idle_time > MIN_IDLE_TIME {
            _ = fs::remove_file(text.path);
            bytes -= text.bytes;
        }
    }
    bytes
}

fn is_a_text(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// Whether its file has changed, has gone, or may no longer be read.
fn is_outdated(store: &Shared, text: &Path) -> bool {
    let mut head = Vec::new();
    _ = fs::File::open(text).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let Some(label) = Label::in_head(&head) else {
        // An empty one is being written.
        return !head.is_empty();
    };
    // A member is as old as the file on disk that holds it.
    let mut uri = label.uri.as_str();
    let file = loop {
        match (store.sandbox.info(uri), uri.rsplit_once('/')) {
            (Ok(file), _) => break file,
            // It is another server's to judge.
            (Err(error), _) if error.kind() == ErrorKind::OutsideRoot => return uri != label.uri,
            (Err(_), Some((parent, _))) => uri = parent,
            (Err(_), None) => return true,
        }
    };
    // Only unpacking could tell what new rules make of a member.
    let may_be_denied = uri != label.uri && label.rules != store.rules;
    may_be_denied
        || !file.readable
        || file.metadata.kind != Kind::File
        || last_change(&file.metadata) != label.changed
        || label.extractor != store.extractor
}
