//! PDF, with `pdf_oxide`.
//!
//! Its own text extraction can drop most of a page or repeat overprinted text without a word, so
//! this takes only its positioned characters and lays them out itself.

use std::fmt::Write;
use std::ops::RangeInclusive;

use memchr::memmem;
use pdf_oxide::PdfDocument;
use pdf_oxide::extractors::auto::PageKind;

use super::layout::{self, Glyph};
use super::{damaged, locked};
use crate::Error;
use crate::document::{Extract, Part, Remark, Unit};

/// A scan often has a stamp or a page number in real text.
const SPARSE_GLYPHS: usize = 100;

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
    let document = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if document.is_encrypted() && !document.is_authenticated() {
        return Err(locked());
    }
    let total = document.page_count().map_err(damaged)?.try_into().unwrap_or(u32::MAX);
    if total == 0 {
        return Err(damaged("it has no pages"));
    }

    let (mut parts, mut length) = (Vec::new(), 0);
    for number in *pages.start()..=total.min(*pages.end()) {
        let part = page(&document, number);
        length += part.body.trim_end().len();
        parts.push(part);
        if length > enough_bytes {
            break;
        }
    }
    Ok(Extract { unit: Some(Unit::Page), total, parts, damage: None })
}

fn page(document: &PdfDocument, number: u32) -> Part<String> {
    let index = number as usize - 1;
    let characters = document.extract_chars(index);
    let failed = characters.is_err();
    let glyphs: Vec<_> = (characters.unwrap_or_default().iter())
        .map(|character| Glyph {
            character: character.char,
            x: character.origin_x,
            y: character.origin_y,
            width: character.advance_width.abs(),
            size: character.font_size.abs(),
            degrees: character.rotation_degrees,
        })
        .collect();

    let undecoded = glyphs.iter().filter(|glyph| matches!(glyph.character, '\0'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{e000}'..='\u{efff}' | '\u{fffd}')).count();
    let is_sparse = glyphs.len() < SPARSE_GLYPHS;
    let remark = if failed
        || undecoded * 10 > glyphs.len()
        || is_sparse && document.get_page_content_data(index).is_err()
    {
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
