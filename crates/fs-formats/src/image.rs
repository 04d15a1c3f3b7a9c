//! Images, as a model can take them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Error, Font, Wanted, Writing};

/// An image that a model can take: PNG, JPEG, GIF or WebP, upright and not too large.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// The encoded image. It is the file itself if that was fit already.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Its media type.
    pub media_type: String,
    /// Its width and height.
    pub size: (u32, u32),
    /// The width and height of the original, when upright.
    pub original_size: (u32, u32),
    /// Which of the file's pages it is, from 1. TIFF and PDF have several.
    pub page: u32,
    /// How many pages the file has.
    pub pages: u32,
    /// Text of these kinds on a PDF's page couldn't be drawn, for want of a font.
    pub undrawn: BTreeSet<Writing>,
}

/// The first `count` of the wanted pages of a PDF, or the first of an image. They are upright, and
/// together within `max_bytes`. `fonts` stand in for those that a PDF lacks.
pub fn pictures(
    bytes: Vec<u8>,
    wanted: &Wanted,
    count: usize,
    max_bytes: usize,
    fonts: &[Font],
) -> Result<Vec<Image>, Error> {
    #[cfg(all(feature = "images", feature = "documents"))]
    if crate::Sample::of(&bytes).format().is_none_or(|format| format.has_drawn_pages())
        && memchr::memmem::find(&bytes, b"%PDF-").is_some()
    {
        return crate::read::pdf::draw(bytes, wanted, count, max_bytes, fonts);
    }
    _ = (count, fonts);
    #[cfg(feature = "images")]
    return Ok(vec![crate::read::image::fit(bytes, wanted, max_bytes)?]);
    #[cfg(not(feature = "images"))]
    {
        _ = (bytes, wanted, max_bytes);
        Err(crate::Kind::Image.not_built_in())
    }
}
