//! The parsers. Each library is used from one module, and only on bytes.

#[cfg(feature = "images")]
mod image;
#[cfg(feature = "documents")]
mod layout;
#[cfg(feature = "documents")]
mod office;
#[cfg(feature = "documents")]
mod pdf;

use serde::{Deserialize, Serialize};

use crate::document::Extract;
use crate::{Error, ErrorKind, Format};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    /// Of a PDF, the pages from `first` to `last`, or until there is enough text. Of others, everything.
    Document {
        format: Format,
        first: u32,
        last: u32,
        enough_bytes: usize,
    },
    Image {
        max_bytes: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Parsed {
    Document(Extract),
    Image(Image),
}

/// An image that a model can take: PNG, JPEG, GIF or WebP, upright and not too large.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// The encoded image. It is the file itself if that was fit already.
    pub bytes: Vec<u8>,
    /// Its media type.
    pub media_type: String,
    /// Its width and height.
    pub size: (u32, u32),
    /// The width and height of the original, when upright.
    pub original_size: (u32, u32),
}

impl Job {
    pub(crate) fn check_built_in(&self) -> Result<(), Error> {
        let (what, feature, is_built_in) = match self {
            Self::Image { .. } => ("an image", "images", cfg!(feature = "images")),
            Self::Document { format: Format::Gzip, .. } => ("compressed", "gzip", false),
            Self::Document { .. } => ("a document", "documents", cfg!(feature = "documents")),
        };
        if is_built_in {
            Ok(())
        } else {
            Err(Error::new(
                ErrorKind::NotBuiltIn,
                format_args!("is {what}, and this build lacks the {feature} feature"),
            ))
        }
    }
}

#[cfg_attr(
    not(any(feature = "documents", feature = "images")),
    expect(unused_variables, reason = "there is no parser to take them")
)]
pub(crate) fn parse(job: &Job, bytes: Vec<u8>) -> Result<Parsed, Error> {
    job.check_built_in()?;
    let parsed = std::panic::catch_unwind(|| match *job {
        #[cfg(feature = "documents")]
        Job::Document { format: Format::Pdf, first, last, enough_bytes } => {
            pdf::extract(bytes, first..=last, enough_bytes).map(Parsed::Document)
        }
        #[cfg(feature = "documents")]
        Job::Document { format, .. } => office::extract(bytes, format).map(Parsed::Document),
        #[cfg(feature = "images")]
        Job::Image { max_bytes } => image::fit(bytes, max_bytes).map(Parsed::Image),
        #[cfg(not(all(feature = "documents", feature = "images")))]
        _ => unreachable!("the feature was checked above"),
    });
    parsed.unwrap_or_else(|_| Err(damaged("it made the parser fail")))
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Damaged, format_args!("is damaged or truncated: {why}"))
}

#[cfg(feature = "documents")]
fn locked() -> Error {
    Error::new(ErrorKind::Locked, "is locked with a password; save a copy without one")
}
