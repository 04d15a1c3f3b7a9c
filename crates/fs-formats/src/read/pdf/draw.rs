//! Pages as pictures.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::InterpreterSettings;
use hayro_interpret::font::{FontData, FontQuery};
use hayro_interpret::hayro_cmap::CidFamily;
use hayro_interpret::hayro_syntax::page::Page;
use image::metadata::Orientation;
use image::{DynamicImage, GenericImageView, ImageFormat, RgbaImage};

use crate::read::image::{Encoded, encode_within};
use crate::{Error, Extract, Font, Image, Unit, Wanted, Writing};

/// In pixels. Claude scales a longer side down to this, and small print can be read at it.
const LONG_SIDE: f32 = 1568.0;

/// A label or a receipt gains nothing from more pixels to the point.
const MAX_SCALE: f32 = 4.0;

pub(crate) fn draw(
    bytes: Vec<u8>,
    wanted: &Wanted,
    count: usize,
    max_bytes: usize,
    fonts: &[Font],
) -> Result<Vec<Image>, Error> {
    let pdf = super::open(bytes)?;
    let pages = pdf.pages();
    let total = pages.len() as u32;
    let mut numbers = wanted.numbers_in(&Extract::empty(Unit::Page, total))?;
    numbers.truncate(count);
    let max_bytes = max_bytes / numbers.len().max(1);
    let shared = |font: &Font| (font.writing, Arc::new(font.file.clone()) as FontData, font.index);
    let fonts = Vec::from_iter(fonts.iter().map(shared));
    let picture = |number: u32| {
        let (drawn, undrawn) = draw_page(&pages[number as usize - 1], fonts.clone())?;
        let Encoded { bytes, format, size } =
            encode_within(&drawn, Orientation::NoTransforms, ImageFormat::Png, max_bytes)?;
        let media_type = format.to_mime_type().into();
        let original_size = drawn.dimensions();
        Ok(Image { bytes, media_type, size, original_size, page: number, pages: total, undrawn })
    };
    std::thread::scope(|scope| {
        let threads =
            Vec::from_iter(numbers.iter().map(|&number| scope.spawn(move || picture(number))));
        let outcome = |thread: std::thread::ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(outcome).collect()
    })
}

/// The picture, and the kinds of text that it lacks.
fn draw_page(
    page: &Page<'_>,
    fonts: Vec<(Writing, FontData, u32)>,
) -> Result<(DynamicImage, BTreeSet<Writing>), Error> {
    let (width, height) = page.render_dimensions();
    let scale = (LONG_SIDE / width.max(height)).min(MAX_SCALE);
    let pixels = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };

    let (missed, undrawn) = mpsc::channel();
    let mut settings = InterpreterSettings::default();
    let usual = settings.font_resolver.clone();
    settings.font_resolver = Arc::new(move |query| {
        if let Some(writing) = writing_of(query) {
            match fonts.iter().find(|(covered, ..)| *covered == writing) {
                Some((_, file, index)) => return Some((file.clone(), *index)),
                None => _ = missed.send(writing),
            }
        }
        usual(query)
    });

    let drawn =
        hayro::render(page, &RenderCache::new(), &settings, &RenderSettings::default(), &pixels);
    let drawn = RgbaImage::from_raw(
        drawn.width().into(),
        drawn.height().into(),
        drawn.data_as_u8_slice().to_vec(),
    );
    let drawn = drawn
        .filter(|drawn| !drawn.is_empty())
        .ok_or_else(|| Error::damaged("a page has no size"))?;
    let is_grey = drawn.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
    let drawn = DynamicImage::from(drawn);
    let drawn = if is_grey { drawn.into_luma8().into() } else { drawn.into_rgb8().into() };
    Ok((drawn, undrawn.try_iter().collect()))
}

/// What a missing font is for, if the built-in ones can't stand in for it.
fn writing_of(query: &FontQuery) -> Option<Writing> {
    let FontQuery::Fallback(font) = query else { return None };
    match font.character_collection.as_ref()?.family {
        CidFamily::AdobeIdentity => None,
        CidFamily::AdobeGB1 => Some(Writing::SimplifiedChinese),
        CidFamily::AdobeCNS1 => Some(Writing::TraditionalChinese),
        CidFamily::AdobeJapan1 => Some(Writing::Japanese),
        CidFamily::AdobeKorea1 => Some(Writing::Korean),
        CidFamily::Custom { .. } => Some(Writing::Unknown),
    }
}
