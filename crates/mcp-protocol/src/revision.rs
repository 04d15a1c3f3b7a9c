//! The protocol's revisions, and fitting a value to one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A published revision of the protocol. Later revisions compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Revision {
    /// The first revision, with the HTTP+SSE transport.
    #[serde(rename = "2024-11-05")]
    V2024_11_05,
    /// Adds Streamable HTTP, batches, audio and tool annotations.
    #[serde(rename = "2025-03-26")]
    V2025_03_26,
    /// Drops batches; adds titles, structured results, resource links and elicitation.
    #[serde(rename = "2025-06-18")]
    V2025_06_18,
    /// Adds icons and URL elicitation.
    #[serde(rename = "2025-11-25")]
    V2025_11_25,
    /// Drops the handshake: every request carries its revision and capabilities.
    #[serde(rename = "2026-07-28")]
    V2026_07_28,
}

impl Revision {
    /// Every revision, newest first.
    pub const ALL: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];

    /// The newest revision that opens with `initialize`.
    pub const NEWEST_HANDSHAKE: Self = Self::V2025_11_25;

    /// The revision with this date, if there is one.
    pub fn from_date(date: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.date() == date)
    }

    /// The answer to an `initialize` that asks for `requested`.
    pub fn negotiate(requested: Option<&str>) -> Self {
        requested
            .and_then(Self::from_date)
            .filter(|revision| !revision.is_stateless())
            .unwrap_or(Self::NEWEST_HANDSHAKE)
    }

    /// The date that names this revision on the wire.
    pub fn date(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// Whether requests stand alone, with no handshake.
    pub fn is_stateless(self) -> bool {
        self >= Self::V2026_07_28
    }

    /// Whether a client may send an array of messages.
    pub fn has_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    /// Empties `field` if this revision is older than the one that `introduced` it.
    pub(crate) fn keep_since<T: Default>(self, introduced: Self, field: &mut T) {
        if self < introduced {
            *field = T::default();
        }
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.date())
    }
}

/// A value that can be reduced to what one revision knows.
pub trait ForRevision {
    /// Removes, or restates as text, whatever `revision` lacks.
    fn fit(&mut self, revision: Revision);
}

impl<T: ForRevision> ForRevision for Vec<T> {
    fn fit(&mut self, revision: Revision) {
        self.iter_mut().for_each(|item| item.fit(revision));
    }
}

impl<T: ForRevision> ForRevision for Option<T> {
    fn fit(&mut self, revision: Revision) {
        self.iter_mut().for_each(|item| item.fit(revision));
    }
}
