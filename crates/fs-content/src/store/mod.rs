//! Documents' text on disk, so that each is parsed once and not once a run.
#![expect(
    clippy::disallowed_methods,
    reason = "the cache folder is the server's own, not a user's"
)]

mod record;
mod sweep;

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime};

use fs_sandbox::{File, Metadata, ResolvedPath, Sandbox};
use fs_text::{Document, Store, StoreKey};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use self::record::Label;

/// Nothing else in the folder is ever deleted.
const EXTENSION: &str = "mcp-text";

const SWEEP_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// A text's modified time says when it was last used, to within this.
const USE_PRECISION: Duration = Duration::from_secs(60 * 60);

/// A private, bounded folder of extracted text. Give it to [`fs_text::Converter::storing`].
///
/// It is asked only about a file that has been opened, so after the rules. A damaged or deleted folder
/// costs only time. A thread deletes the text of files that have changed or gone.
#[derive(Debug)]
pub struct TextStore {
    shared: Arc<Shared>,
    sweeper: Once,
}

#[derive(Debug)]
struct Shared {
    directory: PathBuf,
    sandbox: Sandbox,
    rules: u64,
    extractor: u64,
    max_bytes: u64,
    /// As of the last sweep, and what has been saved since.
    used_bytes: AtomicU64,
}

impl TextStore {
    /// 1 GiB.
    pub const DEFAULT_BYTES: u64 = 1 << 30;

    /// A store in `directory`, which is made when it is first needed, and which `sandbox` should
    /// [protect](fs_sandbox::Builder::protect).
    ///
    /// `sandbox` has all the folders that are served. `extractor` must differ for every build of the
    /// program, since a text is good only for the parsers that made it.
    pub fn new(directory: &Path, sandbox: Sandbox, extractor: &str, max_bytes: u64) -> Self {
        let mut rules = String::new();
        for folder in sandbox.folders() {
            let [read, _, _, deny, reveal] = folder.rules;
            rules += &format!("{read:?}{deny:?}{reveal:?}");
        }
        let shared = Shared {
            directory: directory.join("text"),
            rules: xxh3_64(rules.as_bytes()),
            sandbox,
            extractor: xxh3_64(extractor.as_bytes()),
            max_bytes,
            used_bytes: 0.into(),
        };
        let store = Self { shared: Arc::new(shared), sweeper: Once::new() };
        if store.shared.is_private() {
            store.keep_sweeping();
        }
        store
    }

    fn keep_sweeping(&self) {
        self.sweeper.call_once(|| {
            let store = Arc::downgrade(&self.shared);
            _ = std::thread::Builder::new().name("sweep".into()).spawn(move || {
                while store.upgrade().map(|store| store.sweep()).is_some() {
                    std::thread::sleep(SWEEP_INTERVAL);
                }
            });
        });
    }
}

impl Store for TextStore {
    fn load(&self, key: &StoreKey) -> Option<Document> {
        let store = &*self.shared;
        let label = store.label(key).filter(|_| store.is_private())?;
        let file = fs::File::options().read(true).write(true).open(store.path_of(&label)).ok()?;
        let used = file.metadata().ok()?.modified().ok()?;
        let mut bytes = Vec::new();
        (&file).take(store.max_bytes).read_to_end(&mut bytes).ok()?;
        if used.elapsed().is_ok_and(|idle_time| idle_time > USE_PRECISION) {
            _ = file.set_modified(SystemTime::now());
        }
        record::read(&bytes, &label)
    }

    fn save(&self, key: &StoreKey, document: &Document) {
        let store = &*self.shared;
        let Some(label) = store.label(key) else { return };
        let Some(record) = record::write(&label, document) else { return };
        let with_it =
            |used: u64| Some(used + record.len() as u64).filter(|sum| *sum <= store.max_bytes);
        if store.used_bytes.try_update(Relaxed, Relaxed, with_it).is_ok() {
            // A full disk, like a crash, leaves a record that fails its checksum.
            _ = store.write(&store.path_of(&label), &record);
            self.keep_sweeping();
        }
    }
}

impl Shared {
    fn label(&self, key: &StoreKey) -> Option<Label> {
        Some(Label {
            extractor: self.extractor,
            rules: self.rules,
            uri: self.sandbox.uri(&ResolvedPath::from_names(&key.name))?,
            changed: key.changed,
            version: key.version,
        })
    }

    fn path_of(&self, label: &Label) -> PathBuf {
        self.directory.join(format!("{:032x}.{EXTENSION}", xxh3_128(label.uri.as_bytes())))
    }

    fn write(&self, path: &Path, record: &[u8]) -> io::Result<()> {
        let mut directory = fs::DirBuilder::new();
        let mut file = fs::File::options();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        directory.recursive(true).create(&self.directory)?;
        if !self.is_private() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        file.write(true).create(true).truncate(true).open(path)?.write_all(record)
    }

    /// Whether the folder exists, and nobody else can read it or put a false text there.
    fn is_private(&self) -> bool {
        let Ok(folder) = fs::symlink_metadata(&self.directory) else { return false };
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            if folder.mode() & 0o077 != 0 || folder.uid() != rustix::process::geteuid().as_raw() {
                return false;
            }
        }
        folder.is_dir()
    }

    fn sweep(&self) {
        if !self.is_private() {
            return self.used_bytes.store(0, Relaxed);
        }
        let before = self.used_bytes.load(Relaxed);
        let found = sweep::sweep(self);
        // What was saved meanwhile may count twice, until the next sweep.
        _ = self.used_bytes.try_update(Relaxed, Relaxed, |used| Some(found + used - before));
    }
}

/// What `file`'s text is kept under, unless the file has only just changed.
pub(crate) fn key_of(file: &File) -> Option<StoreKey> {
    let metadata = file.metadata();
    let mut version = metadata.version(SystemTime::now())?;
    // Elsewhere a file can change and keep its times.
    if !file.has_reliable_times() {
        let mut hash = Xxh3::with_seed(version);
        let mut contents = file.clone();
        io::Seek::rewind(&mut contents).and_then(|()| io::copy(&mut contents, &mut hash)).ok()?;
        version = hash.digest();
    }
    Some(StoreKey { name: file.path().names().to_owned(), version, changed: last_change(metadata) })
}

fn last_change(metadata: &Metadata) -> SystemTime {
    metadata.changed.unwrap_or(metadata.modified)
}
