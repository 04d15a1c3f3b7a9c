//! A damaged cache file gives the right text or none. With its checksum mended, it still causes no panic.
#![no_main]

use std::fs;
use std::sync::LazyLock;
use std::time::SystemTime;

use fs_content::TextStore;
use fs_text::{Document, Store, StoreKey};
use libfuzzer_sys::fuzz_target;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

struct Saved {
    store: TextStore,
    key: StoreKey,
    document: Document,
    path: std::path::PathBuf,
    record: Vec<u8>,
}

static SAVED: LazyLock<Saved> = LazyLock::new(|| {
    let folder = fuzz::WORLD.home.path().join("cache");
    let store = TextStore::new(&folder, fuzz::WORLD.sandbox.clone(), "fuzz", 1 << 20);
    let file = *fuzz::WORLD.sandbox.open("a").unwrap().metadata();
    let changed = file.changed.unwrap_or(SystemTime::UNIX_EPOCH);
    let key = StoreKey { name: "a".into(), version: 1, changed };
    let mut document = json!(Document::default());
    document["text"] = "first page\nsecond é\n".into();
    let document = serde_json::from_value(document).unwrap();
    store.save(&key, &document);
    let path = fs::read_dir(folder.join("text")).unwrap().next().unwrap().unwrap().path();
    let record = fs::read(&path).unwrap();
    Saved { store, key, document, path, record }
});

/// Where it starts, how much it replaces, and with what.
type Splice<'a> = (u8, u8, &'a [u8]);

fuzz_target!(|input: (bool, Vec<Splice<'_>>)| {
    let (mends_checksum, splices) = input;
    let mut record = SAVED.record.clone();
    for (start, length, bytes) in splices {
        let start = usize::from(start).min(record.len());
        let end = (start + usize::from(length)).min(record.len());
        record.splice(start..end, bytes.iter().copied());
    }
    if mends_checksum && let Some((checksum, rest)) = record.split_first_chunk_mut() {
        *checksum = xxh3_128(rest).to_le_bytes();
    }
    fs::write(&SAVED.path, &record).unwrap();
    let loaded = SAVED.store.load(&SAVED.key).map(|document| json!(document));
    if record == SAVED.record {
        assert_eq!(loaded, Some(json!(SAVED.document)));
    } else if !mends_checksum {
        assert!(loaded.is_none_or(|loaded| loaded == json!(SAVED.document)));
    }
});
