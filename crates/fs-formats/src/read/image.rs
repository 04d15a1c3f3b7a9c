//! Making an image fit for a model, with the `image` crate.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage,
};

use crate::{Error, ErrorKind, Extract, Image, Unit, Wanted};

/// Claude refuses an image with a longer side once a conversation has more than twenty.
const MAX_SIDE: u32 = 2000;

const JPEG_QUALITY: u8 = 85;

pub(crate) fn fit(mut bytes: Vec<u8>, wanted: &Wanted, max_bytes: usize) -> Result<Image, Error> {
    let format = image::guess_format(&bytes).map_err(failed)?;
    // The JPEG decoder fills in what is missing with grey.
    if format == ImageFormat::Jpeg
        && memchr::memmem::rfind(&bytes, b"\xff\xd9") < memchr::memmem::find(&bytes, b"\xff\xda")
    {
        return Err(Error::damaged("its end is missing"));
    }
    let (page, pages) =
        if format == ImageFormat::Tiff { turn_to(&mut bytes, wanted)? } else { (1, 1) };
    let mut decoder =
        ImageReader::with_format(Cursor::new(&bytes), format).into_decoder().map_err(failed)?;
    image::Limits::default().reserve(decoder.total_bytes()).map_err(failed)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let original = DynamicImage::from_decoder(decoder).map_err(failed)?;

    let (width, height) = original.dimensions();
    let is_sideways = matches!(
        orientation,
        Orientation::Rotate90
            | Orientation::Rotate270
            | Orientation::Rotate90FlipH
            | Orientation::Rotate270FlipH
    );
    let original_size = if is_sideways { (height, width) } else { (width, height) };
    let image = |bytes, format: ImageFormat, size| Image {
        bytes,
        media_type: format.to_mime_type().into(),
        size,
        original_size,
        page,
        pages,
        undrawn: Default::default(),
    };
    let is_accepted = matches!(
        format,
        ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif | ImageFormat::WebP
    );
    if is_accepted
        && bytes.len() <= max_bytes
        && orientation == Orientation::NoTransforms
        && width.max(height) <= MAX_SIDE
    {
        return Ok(image(bytes, format, original_size));
    }

    let Encoded { bytes, format, size } = encode_within(&original, orientation, format, max_bytes)?;
    Ok(image(bytes, format, size))
}

pub(super) struct Encoded {
    pub(super) bytes: Vec<u8>,
    pub(super) format: ImageFormat,
    pub(super) size: (u32, u32),
}

/// `original` upright and within `max_bytes`.
pub(super) fn encode_within(
    original: &DynamicImage,
    orientation: Orientation,
    format: ImageFormat,
    max_bytes: usize,
) -> Result<Encoded, Error> {
    let (width, height) = original.dimensions();
    let mut side = width.max(height).min(MAX_SIDE);
    loop {
        let mut scaled = if side < width.max(height) {
            original.thumbnail(side, side)
        } else {
            original.clone()
        };
        scaled.apply_orientation(orientation);
        // Screenshots and drawings stay sharper, and smaller, as PNG.
        let mut encoded = Vec::new();
        if format != ImageFormat::Jpeg
            && scaled.write_to(Cursor::new(&mut encoded), ImageFormat::Png).is_ok()
            && encoded.len() <= max_bytes
        {
            return Ok(Encoded {
                bytes: encoded,
                format: ImageFormat::Png,
                size: scaled.dimensions(),
            });
        }
        encoded.clear();
        JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY)
            .encode_image(&on_white(&scaled))
            .map_err(failed)?;
        if encoded.len() <= max_bytes {
            return Ok(Encoded {
                bytes: encoded,
                format: ImageFormat::Jpeg,
                size: scaled.dimensions(),
            });
        }
        // Size goes with area.
        side = (f64::from(side) * (max_bytes as f64 / encoded.len() as f64).sqrt() * 0.95) as u32;
        if side == 0 {
            return Err(Error::new(ErrorKind::TooLarge, "can't be made small enough"));
        }
    }
}

fn failed(cause: ImageError) -> Error {
    match cause {
        ImageError::Limits(_) => Error::new(ErrorKind::TooLarge, "has too many pixels to decode"),
        cause => Error::damaged(cause),
    }
}

/// Makes the first wanted page the one that a TIFF file starts with, since the decoder reads no
/// other. Gives its number, and how many pages there are.
fn turn_to(tiff: &mut [u8], wanted: &Wanted) -> Result<(u32, u32), Error> {
    let is_little_endian = tiff.starts_with(b"II");
    let number_at = |at: usize, length: usize| {
        let bytes = tiff.get(at..at.checked_add(length)?)?.iter();
        let shift_in = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        Some(if is_little_endian { bytes.rev().fold(0, shift_in) } else { bytes.fold(0, shift_in) })
    };
    // The header points to the first page's directory, and the end of each directory to the next.
    let mut pointers = Vec::new();
    let mut seen = std::collections::HashSet::new();
    let mut pointer = 4;
    while let Some(directory @ 1..) = number_at(pointer, 4)
        && let Some(entries) = number_at(directory, 2)
        && seen.insert(directory)
    {
        pointers.push(pointer);
        pointer = directory + 2 + 12 * entries;
    }

    let whole = Extract::empty(Unit::Page, pointers.len() as u32);
    let page =
        *wanted.numbers_in(&whole)?.first().ok_or_else(|| Error::damaged("it has no pages"))?;
    let pointer = pointers[page as usize - 1];
    tiff.copy_within(pointer..pointer + 4, 4);
    Ok((page, whole.total))
}

/// JPEG has no transparency, and dropping it would turn most backgrounds black.
fn on_white(image: &DynamicImage) -> RgbImage {
    if !image.has_alpha() {
        return image.to_rgb8();
    }
    let mut white = image::RgbaImage::from_pixel(image.width(), image.height(), [255; 4].into());
    image::imageops::overlay(&mut white, &image.to_rgba8(), 0, 0);
    DynamicImage::from(white).into_rgb8()
}
