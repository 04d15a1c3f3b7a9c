//! What a parser is asked, and what it answers.

use fs_formats::{Extract, FORMATS, Font, Format, Image, Kind, Member, Wanted};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// A format goes by its name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    Document { format: String, wanted: Wanted },
    Members { format: String },
    Pictures { wanted: Wanted, count: usize, max_bytes: usize, fonts: Vec<Font> },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Parsed {
    Document(Extract),
    Members(Vec<Member>),
    Pictures(Vec<Image>),
}

impl Job {
    pub(crate) fn check_built_in(&self) -> Result<(), Error> {
        let kind = match self {
            Self::Document { .. } | Self::Members { .. } => Kind::Document,
            Self::Pictures { .. } => Kind::Image,
        };
        if kind.has_reader() { Ok(()) } else { Err(kind.not_built_in()) }
    }

    pub(crate) fn run(&self, bytes: Vec<u8>) -> Result<Parsed, Error> {
        let parsed = std::panic::catch_unwind(|| match self {
            Self::Document { format, wanted } => {
                named(format)?.read(bytes, wanted).map(Parsed::Document)
            }
            Self::Members { format } => named(format)?.members(bytes).map(Parsed::Members),
            Self::Pictures { wanted, count, max_bytes, fonts } => {
                fs_formats::pictures(bytes, wanted, *count, *max_bytes, fonts).map(Parsed::Pictures)
            }
        });
        parsed.unwrap_or_else(|_| Err(Error::damaged("it made the parser fail")))
    }
}

fn named(name: &str) -> Result<&'static dyn Format, Error> {
    FORMATS
        .iter()
        .copied()
        .find(|format| format.name() == name)
        .ok_or_else(|| Kind::Document.not_built_in())
}

pub(crate) fn wrong_answer() -> Error {
    Error::new(ErrorKind::Damaged, "made its parser give a nonsensical answer")
}
