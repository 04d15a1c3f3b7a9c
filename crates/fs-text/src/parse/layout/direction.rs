//! Text that doesn't run from left to right.

use std::collections::{HashMap, HashSet};

use super::Glyph;

/// Fewer stacked characters than this are a table's narrow heading, not vertical writing.
const MIN_STACKED: usize = 12;

/// Radicals that fonts use for whole letters, and that Unicode gives no decomposition.
const RADICALS: &str = "\u{2ea0}\u{2ec4}\u{2ec5}\u{2ec6}\u{2ec9}\u{2ecb}\u{2ed1}\u{2ed3}\u{2ed4}\u{2ed8}\u{2ed9}\u{2eda}\u{2edb}\u{2edc}\u{2edd}\u{2ee2}\u{2ee3}\u{2ee4}\u{2ee5}\u{2ee6}\u{2ee8}\u{2ee9}\u{2eeb}\u{2eec}\u{2eed}\u{2eee}\u{2eef}\u{2ef0}\u{2ef2}";
const RADICALS_AS_LETTERS: &str = "民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄斉齐歯齿竜龙亀";

/// The glyphs by direction, most common first, each group turned to run from left to right.
pub(super) fn upright_groups(glyphs: Vec<Glyph>) -> Vec<Vec<Glyph>> {
    let mut groups: [Vec<Glyph>; 8] = Default::default();
    for glyph in glyphs.into_iter().filter(|glyph| {
        [glyph.x, glyph.y, glyph.width, glyph.size].iter().all(|value| value.is_finite())
    }) {
        // By eighths of a turn, so that a diagonal watermark stays out of the lines it crosses.
        let eighth = (glyph.degrees / 45.0).round().rem_euclid(8.0) as usize % 8;
        let degrees = if eighth.is_multiple_of(2)
            && (glyph.degrees / 45.0 - (glyph.degrees / 45.0).round()).abs() < 0.1
        {
            eighth as f32 * 45.0
        } else {
            glyph.degrees
        };
        let (sin, cos) = if degrees == 0.0 { (0.0, 1.0) } else { degrees.to_radians().sin_cos() };
        groups[eighth].push(Glyph {
            x: glyph.x * cos + glyph.y * sin,
            y: glyph.y * cos - glyph.x * sin,
            size: glyph.size.max(0.1),
            ..glyph
        });
    }
    let vertical = take_vertical(&mut groups[0]);
    let mut groups: Vec<_> =
        groups.into_iter().chain([vertical]).filter(|group| !group.is_empty()).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

pub(super) fn is_cjk(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe10}'..='\u{fe4f}' | '\u{ff00}'..='\u{ffef}')
}

/// Takes out what is written vertically, turned so that its columns read as lines.
fn take_vertical(glyphs: &mut Vec<Glyph>) -> Vec<Glyph> {
    // Where a glyph is, or would be if moved, in quarters of its size.
    let cell = |glyph: &Glyph, right: f32, down: f32| {
        let quarters =
            |position: f32, shift: f32| ((position / glyph.size + shift) * 4.0).round() as i32;
        (quarters(glyph.x, right), quarters(glyph.y, -down))
    };
    let cjk: Vec<_> = glyphs.iter().filter(|glyph| is_cjk(glyph.character)).copied().collect();
    if cjk.len() * 2 < glyphs.len() {
        return Vec::new();
    }
    // A running head goes across a vertical page, in a size of its own. So each size is judged
    // apart, by how many of its characters touch the one below and how many the one beside.
    let size = |glyph: &Glyph| (glyph.size * 10.0).round() as i32;
    let taken: HashSet<_> = cjk.iter().map(|glyph| (size(glyph), cell(glyph, 0.0, 0.0))).collect();
    let mut by_size = HashMap::<_, (usize, usize)>::new();
    for glyph in &cjk {
        let touches =
            |right, down| usize::from(taken.contains(&(size(glyph), cell(glyph, right, down))));
        let (below, beside) = by_size.entry(size(glyph)).or_default();
        (*below, *beside) = (*below + touches(0.0, 1.0), *beside + touches(1.0, 0.0));
    }
    let (below, beside) =
        by_size.values().fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
    if below < MIN_STACKED || below <= 2 * beside {
        return Vec::new();
    }

    let columns: HashSet<_> = cjk
        .iter()
        .filter(|glyph| glyph.character.is_alphabetic())
        .map(|glyph| cell(glyph, 0.0, 0.0).0)
        .collect();
    let turn = |glyph: Glyph| {
        // Punctuation may come from a vertical font, which places a glyph by the middle of its top edge.
        let is_centred = !glyph.character.is_alphabetic()
            && columns.contains(&cell(&glyph, -0.5, 0.0).0)
            && !columns.contains(&cell(&glyph, 0.0, 0.0).0);
        let (left, down) = if is_centred { (0.5, 0.88) } else { (0.0, 0.0) };
        // Columns are read downwards, from the right.
        Glyph {
            x: down * glyph.size - glyph.y,
            y: glyph.x - left * glyph.size,
            width: glyph.size,
            ..glyph
        }
    };
    glyphs
        .extract_if(.., |glyph| {
            by_size.get(&size(glyph)).is_none_or(|(below, beside)| below >= beside)
        })
        .map(turn)
        .collect()
}

/// A line as it is read, from a line as it is seen. Numbers and Latin words keep their direction.
pub(super) fn in_logical_order(seen: String) -> String {
    let is_right_to_left = |character: char| {
        matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
            && !character.is_numeric()
    };
    if !seen.contains(is_right_to_left) {
        return without_presentation_forms(seen);
    }
    let mut characters: Vec<_> = seen.chars().collect();
    let is_mostly = 2 * seen.chars().filter(|character| is_right_to_left(*character)).count()
        > seen.chars().filter(|character| character.is_alphabetic()).count();
    if is_mostly {
        characters.reverse();
    }
    for cell in characters.split_mut(|character| *character == '\t').filter(|_| is_mostly) {
        if cell.iter().any(|character| is_right_to_left(*character)) {
            cell.iter_mut().for_each(|character| *character = mirrored(*character));
        } else if let [.., '0'..='9', '-'] = cell {
            // A negative number alone in its cell keeps its sign in front.
            cell.rotate_right(1);
        }
    }
    let is_backwards =
        |character: &char| character.is_alphanumeric() && is_right_to_left(*character) != is_mostly;
    for stretch in characters.split_mut(|character| {
        *character == '\t' || character.is_alphanumeric() && !is_backwards(character)
    }) {
        if let (Some(first), Some(last)) =
            (stretch.iter().position(is_backwards), stretch.iter().rposition(is_backwards))
        {
            stretch[first..=last].reverse();
        }
    }
    without_presentation_forms(characters.into_iter().collect())
}

fn mirrored(character: char) -> char {
    match character {
        '(' => ')',
        ')' => '(',
        '[' => ']',
        ']' => '[',
        other => other,
    }
}

/// Ligatures, joined Arabic forms, vertical brackets and radicals look like the letters that a search would use.
fn without_presentation_forms(text: String) -> String {
    let is_form = |character| matches!(character, '\u{2e80}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe35}'..='\u{fe44}' | '\u{fe70}'..='\u{fefc}');
    if !text.contains(is_form) {
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if let Some(index) = RADICALS.chars().position(|radical| radical == character) {
            plain.extend(RADICALS_AS_LETTERS.chars().nth(index));
        } else if is_form(character) {
            unicode_normalization::char::decompose_compatible(character, |part| plain.push(part))
        } else {
            plain.push(character)
        }
    }
    plain
}
