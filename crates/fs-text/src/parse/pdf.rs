//! PDF, with `pdf_oxide`.
//!
//! Its own text extraction can drop most of a page or repeat overprinted text without a word, so
//! this takes only its positioned characters and lays them out itself.

use std::fmt::Write;
use std::ops::RangeInclusive;

use memchr::memmem;
use pdf_oxide::PdfDocument;
use pdf_oxide::extractors::TextExtractor;
use pdf_oxide::extractors::auto::PageKind;
use pdf_oxide::layout::TextChar;

use super::layout::{self, Glyph};
use super::{damaged, locked};
use crate::Error;
use crate::document::{Extract, Part, Remark, Unit};

/// A scan often has a stamp or a page number in real text.
const SPARSE_GLYPHS: usize = 100;

/// Two threads share the pages of a file that has enough of them and is cheap to copy.
const MIN_SHARED_PAGES: u32 = 32;
const MAX_SHARED_BYTES: usize = 32 << 20;

pub(super) fn extract(
    bytes: Vec<u8>,
    pages: RangeInclusive<u32>,
    enough_bytes: usize,
) -> Result<Extract, Error> {
    // The library would rebuild what it can of a cut-off file, and say nothing of the rest.
    if memmem::rfind(&bytes, b"%%EOF")
        .is_none_or(|end| memmem::find(&bytes[end..], b" obj").is_some())
    {
        return Err(damaged("its end is missing"));
    }
    let copy =
        (enough_bytes == usize::MAX && bytes.len() <= MAX_SHARED_BYTES).then(|| bytes.clone());
    let document = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if document.is_encrypted() && !document.is_authenticated() {
        return Err(locked());
    }
    let total = document.page_count().map_err(damaged)?.try_into().unwrap_or(u32::MAX);
    if total == 0 {
        return Err(damaged("it has no pages"));
    }

    let (first, last) = (*pages.start(), total.min(*pages.end()));
    let parts = match copy.filter(|_| last.saturating_sub(first) >= MIN_SHARED_PAGES) {
        None => read(&document, first..=last, enough_bytes),
        // Each thread has a document of its own, since one's caches are shared under locks.
        Some(copy) => std::thread::scope(|scope| {
            let middle = first.midpoint(last);
            let later = scope.spawn(move || {
                PdfDocument::from_bytes(copy)
                    .map(|document| read(&document, middle + 1..=last, enough_bytes))
                    .map_err(damaged)
            });
            let mut parts = read(&document, first..=middle, enough_bytes);
            parts.extend(later.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            Ok::<_, Error>(parts)
        })?,
    };
    Ok(Extract { unit: Some(Unit::Page), total, parts, damage: None })
}

/// `pages`, up to the one that takes their text past `enough_bytes`.
fn read(
    document: &PdfDocument,
    pages: RangeInclusive<u32>,
    enough_bytes: usize,
) -> Vec<Part<String>> {
    let (mut parts, mut length) = (Vec::new(), 0);
    for number in pages {
        let part = page(document, number);
        length += part.body.trim_end().len();
        parts.push(part);
        if length > enough_bytes {
            break;
        }
    }
    parts
}

fn glyph(character: &TextChar) -> Glyph {
    let (size, degrees) = (character.font_size.abs(), character.rotation_degrees);
    let (sin, cos) = degrees.to_radians().sin_cos();
    let (mut x, mut y) = (character.origin_x, character.origin_y);
    // The library gives only the horizontal part of a width, which for sideways text is nothing.
    let is_sideways = cos.abs() < 0.05;
    let width =
        if is_sideways { layout::UNKNOWN_WIDTH } else { (character.advance_width / cos).abs() };
    // It then also puts a ligature's later letters on top of its first, where they'd pass for overprints.
    if is_sideways && character.matrix.is_some_and(|matrix| matrix[4] - x > 0.01) {
        (x, y) = (x + 0.28 * size * cos, y + 0.28 * size * sin);
    }
    Glyph { character: character.char, x, y, width, size, degrees }
}

/// The page's characters as they are printed.
fn glyphs(document: &PdfDocument, index: usize) -> pdf_oxide::Result<Vec<Glyph>> {
    let mut content = document.get_page_content_data(index)?;
    // The library would print a span's replacement text byte by byte through the span's font,
    // which garbles it and displaces what follows. Under another name, it is passed over.
    for at in memmem::find_iter(&content, b"/ActualText").collect::<Vec<_>>() {
        content[at + 1] = b'_';
    }
    let mut extractor = TextExtractor::new();
    extractor.set_page_index(index as u32);
    if let Some(resources) =
        document.get_page(index)?.as_dict().and_then(|page| page.get("Resources"))
    {
        extractor.set_resources(resources.clone());
        extractor.set_document(document);
        // The fonts that do load are still of use.
        _ = document.load_fonts_public(resources, &mut extractor);
    }
    Ok(extractor.extract_owned(&content)?.iter().map(glyph).collect())
}

/// What a font with no usable map to Unicode yields: control, private-use or replacement characters.
fn is_undecoded(character: char) -> bool {
    matches!(character, '\0'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{e000}'..='\u{efff}' | '\u{fffd}')
}

fn page(document: &PdfDocument, number: u32) -> Part<String> {
    let index = number as usize - 1;
    let glyphs = glyphs(document, index);
    let (failed, glyphs) = (glyphs.is_err(), glyphs.unwrap_or_default());

    let undecoded = glyphs.iter().filter(|glyph| is_undecoded(glyph.character)).count();
    let is_sparse = glyphs.len() < SPARSE_GLYPHS;
    let remark = if failed || undecoded * 10 > glyphs.len() {
        Some(Remark::Unreadable)
    } else {
        (is_sparse
            && document.classify_page(index).is_ok_and(|page| page.kind == PageKind::Scanned))
        .then_some(Remark::Scanned)
    };

    let mut body = layout::text(glyphs);
    // What people typed into a form, or wrote in the margin, isn't part of the page's own text.
    for annotation in document.get_annotations(index).unwrap_or_default() {
        let is_said = |text: &String| !text.trim().is_empty() && text != "Off";
        let is_comment =
            !matches!(annotation.subtype.as_deref(), Some("Link" | "Popup" | "Widget"));
        if let Some(value) = annotation.field_value.filter(is_said) {
            _ = writeln!(
                body,
                "[field {}] {}",
                annotation.field_name.unwrap_or_default(),
                value.replace('\r', "\n")
            );
        } else if let Some(comment) = annotation.contents.filter(|text| is_comment && is_said(text))
        {
            _ = writeln!(body, "[comment] {}", comment.replace('\r', "\n"));
        }
    }
    Part { number, name: None, remark, body }
}
