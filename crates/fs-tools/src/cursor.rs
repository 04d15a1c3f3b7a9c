//! Cursors: where a call left off, as a short string that needs no state on the server.
//!
//! A cursor grants nothing. Whatever it names is opened through the sandbox like any argument, so
//! its checksum only has to catch accidents.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, ToolError};

/// Changing a cursor's layout means changing this, so that old ones are refused and not misread.
const LAYOUT: u64 = 2;

/// Makes and reads the cursors of one call. A client can forge one, so check what it names.
#[derive(Clone, Copy, Debug)]
pub struct Cursors {
    seed: u64,
}

impl Cursors {
    /// `call` is the tool's name and the arguments that must stay the same from page to page.
    ///
    /// # Panics
    ///
    /// Here and in [`Self::write`], if a value has a part of unknown length, as `#[serde(flatten)]` makes.
    pub fn of(call: &impl Serialize) -> Self {
        Self { seed: xxhash_rust::xxh3::xxh3_64_with_seed(&to_bytes(call), LAYOUT) }
    }

    /// The cursor that stands for `position`.
    pub fn write(&self, position: &impl Serialize) -> String {
        let mut bytes = to_bytes(position);
        bytes.extend(self.checksum(&bytes));
        BASE64.encode(bytes)
    }

    /// The position in `cursor`, if one was given. Fails if it is damaged or from another call.
    pub fn read<T: DeserializeOwned>(&self, cursor: Option<&str>) -> Result<Option<T>> {
        let read = |cursor: &str| {
            let bytes = BASE64.decode(cursor.trim().trim_matches('"')).ok()?;
            let (position, _) = bytes
                .split_last_chunk()
                .filter(|(position, checksum)| self.checksum(position) == **checksum)?;
            postcard::from_bytes(position).ok()
        };
        let refusal = || {
            ToolError::invalid(
                "the cursor is damaged or from another call; repeat that call's arguments, or drop the cursor",
            )
        };
        cursor.map(|cursor| read(cursor).ok_or_else(refusal)).transpose()
    }

    fn checksum(&self, bytes: &[u8]) -> [u8; 4] {
        (xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.seed) as u32).to_le_bytes()
    }
}

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("cursors hold only numbers, strings and lists")
}
