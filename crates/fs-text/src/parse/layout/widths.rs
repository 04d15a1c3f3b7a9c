//! Working out widths that weren't given, from how closely other characters follow.

use std::collections::HashMap;

use super::direction::is_cjk;
use super::{Glyph, UNKNOWN_WIDTH};

pub(super) fn fill_in(glyphs: &mut [Glyph]) {
    if glyphs.iter().all(|glyph| glyph.width != UNKNOWN_WIDTH) {
        return;
    }
    let baseline = |glyph: &Glyph| (glyph.y * 4.0).round() as i32;
    glyphs.sort_by(|a, b| baseline(a).cmp(&baseline(b)).then(a.x.total_cmp(&b.x)));

    let kind = |glyph: &Glyph| (glyph.character, (glyph.size * 10.0).round() as i32);
    let mut advances = HashMap::<_, Vec<f32>>::new();
    for pair in glyphs.windows(2).filter(|pair| baseline(&pair[0]) == baseline(&pair[1])) {
        let advance = (pair[1].x - pair[0].x) / pair[0].size;
        if (0.12..=bounds(pair[0].character).1).contains(&advance) {
            advances.entry(kind(&pair[0])).or_default().push(advance);
        }
    }
    advances.values_mut().for_each(|advances| advances.sort_by(f32::total_cmp));

    for glyph in glyphs.iter_mut().filter(|glyph| glyph.width == UNKNOWN_WIDTH) {
        // Just under the middle: the longer advances may include a space.
        let usual = advances.get(&kind(glyph)).map(|advances| advances[advances.len() * 2 / 5]);
        glyph.width = usual.unwrap_or(bounds(glyph.character).0) * glyph.size;
    }
}

/// How wide a character usually is, and how wide it can be, in font sizes.
fn bounds(character: char) -> (f32, f32) {
    match character {
        ' ' | '.' | ',' | ':' | ';' | '!' | '\'' | '(' | ')' | 'i' | 'j' | 'l' | 'I' => {
            (0.28, 0.45)
        }
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '—' => (0.85, 1.1),
        _ if is_cjk(character) => (1.0, 1.2),
        _ if character.is_uppercase() => (0.68, 0.85),
        _ => (0.53, 0.72),
    }
}
