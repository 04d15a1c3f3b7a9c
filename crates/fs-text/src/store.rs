//! A place where documents' text outlasts the process.

use std::time::SystemTime;

use crate::Document;

/// Which text is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoreKey {
    /// The same for as long as it is the same file.
    pub name: String,
    /// Differs after every change.
    pub version: u64,
    /// When the file last changed, or the one that holds it.
    pub changed: SystemTime,
}

/// Keeps whole documents. It may lose any at any time, so neither method can fail.
pub trait Store: Send + Sync {
    /// What was saved under exactly this key.
    fn load(&self, key: &StoreKey) -> Option<Document>;

    /// Keeps `document`, in place of any other version.
    fn save(&self, key: &StoreKey, document: &Document);
}
