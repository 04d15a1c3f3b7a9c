//! A large first letter, which stands beside several lines and belongs to the top one.

use super::layout::Glyph;

/// Each costs a pass over the page.
const MAX_CANDIDATES: usize = 8;

/// Puts each drop cap before the rest of its word, on that line and in that size.
pub(super) fn join(glyphs: &mut Vec<Glyph>) {
    let candidates = (0..glyphs.len()).filter(|index| is_lone_large_capital(glyphs, *index));
    let caps = Vec::from_iter(candidates.take(MAX_CANDIDATES).map(|index| glyphs[index]));
    for cap in caps {
        let is_cap = |glyph: &Glyph| (glyph.x, glyph.y, glyph.size) == (cap.x, cap.y, cap.size);
        let (Some(from), Some(rest)) = (glyphs.iter().position(is_cap), rest_of_word(glyphs, &cap))
        else {
            continue;
        };
        let Glyph { x, y, size, follows_space, .. } = glyphs[rest];
        glyphs[rest].follows_space = false;
        glyphs.insert(rest, Glyph { y, size, width: x - cap.x, follows_space, ..cap });
        glyphs.remove(if from < rest { from } else { from + 1 });
    }
}

fn is_lone_large_capital(glyphs: &[Glyph], index: usize) -> bool {
    let cap = &glyphs[index];
    let is_much_smaller = |other: &Glyph| cap.size >= 2.0 * other.size;
    let neighbours = [index.wrapping_sub(1), index + 1].map(|index| glyphs.get(index));
    neighbours.into_iter().flatten().all(is_much_smaller) && cap.character.is_uppercase()
}

/// Where the line beside the top of `cap` starts, if another starts beside its foot.
fn rest_of_word(glyphs: &[Glyph], cap: &Glyph) -> Option<usize> {
    let is_beside = |glyph: &Glyph| {
        (glyph.x - cap.x - cap.width).abs() < glyph.size
            && (-0.5 * glyph.size..0.8 * cap.size).contains(&(glyph.y - cap.y))
            && cap.size >= 2.0 * glyph.size
    };
    let beside = Vec::from_iter((0..glyphs.len()).filter(|index| is_beside(&glyphs[*index])));
    let heights = beside.iter().map(|index| glyphs[*index].y);
    let (foot, top) = (heights.clone().reduce(f32::min)?, heights.reduce(f32::max)?);
    let first = beside.into_iter().find(|index| glyphs[*index].y == top)?;
    (glyphs[first].character.is_alphabetic() && top - foot >= 0.9 * glyphs[first].size)
        .then_some(first)
}
