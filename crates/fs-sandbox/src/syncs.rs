//! Making several files durable with one wait for each drive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use crate::{Error, sys};

/// Files and directories that are being made durable together, in no particular order.
///
/// On macOS a sync only hands a file to its drive. Emptying the drive's cache takes far longer, and
/// serves everything that was handed over before.
#[derive(Debug)]
pub struct Syncs {
    /// A file on each device whose cache is yet to be emptied.
    cached: BTreeMap<u64, File>,
}

impl Syncs {
    /// Runs `add`. Whatever it adds is durable once this has returned `Ok`.
    pub fn together<E: From<Error>>(add: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let mut syncs = Self { cached: BTreeMap::new() };
        add(&mut syncs)?;
        for file in syncs.cached.values() {
            sys::sync_file(file).map_err(|cause| Error::io("the drive", &cause))?;
        }
        Ok(())
    }

    /// Adds a file or a directory.
    pub fn add(&mut self, file: &File) -> io::Result<()> {
        if let Some(device) = sys::hand_to_drive(file)? {
            self.cached.insert(device, file.try_clone()?);
        }
        Ok(())
    }
}
