//! Joining characters into runs, and runs into rows.

use super::Glyph;
use super::direction::is_cjk;

/// Characters whose baselines differ by less are on the same one.
const SAME_BASELINE: f32 = 0.12;

/// Runs whose baselines differ by less are in the same row.
const SAME_ROW: f32 = 0.5;

/// A wider gap is a space, even where the PDF has no space character.
const WORD_GAP: f32 = 0.14;

/// A wider gap ends a run. The gutter between columns is wider than this.
const RUN_GAP: f32 = 0.7;

/// The same character again within this much of its width is printed twice for boldness.
const OVERPRINT: f32 = 0.35;

/// Characters on one baseline with no wide gap between them.
#[derive(Debug)]
pub(super) struct Run {
    pub(super) text: String,
    pub(super) left: f32,
    pub(super) right: f32,
    pub(super) y: f32,
    pub(super) size: f32,
}

pub(super) fn of(mut glyphs: Vec<Glyph>) -> Vec<Run> {
    glyphs.retain(|glyph| !glyph.character.is_control() || glyph.character.is_whitespace());
    glyphs.sort_by(|a, b| b.y.total_cmp(&a.y));
    let (mut runs, mut rest) = (Vec::new(), &mut glyphs[..]);
    while let Some(&top) = rest.first() {
        let count = rest
            .iter()
            .take_while(|glyph| top.y - glyph.y <= SAME_BASELINE * top.size.min(glyph.size))
            .count();
        let baseline;
        (baseline, rest) = rest.split_at_mut(count);
        baseline.sort_by(|a, b| a.x.total_cmp(&b.x));
        join(baseline, &mut runs);
    }
    runs
}

fn join(baseline: &[Glyph], runs: &mut Vec<Run>) {
    let spacing = letter_spacing(baseline);
    let (mut previous, mut saw_space, mut accent): (Option<&Glyph>, _, _) = (None, false, None);
    for (index, glyph) in baseline.iter().enumerate() {
        if glyph.character.is_whitespace() {
            saw_space = true;
            continue;
        }
        let tolerance = OVERPRINT
            * if glyph.width > 0.0 { glyph.width.min(glyph.size) } else { 0.1 * glyph.size };
        if baseline[..index]
            .iter()
            .rev()
            .take(8)
            .take_while(|other| glyph.x - other.x < tolerance)
            .any(|other| other.character == glyph.character)
        {
            continue;
        }
        // TeX prints an accent as a character of its own, over the letter.
        let overlaps = |other: &Glyph| {
            other.character.is_alphabetic()
                && (other.x + other.width / 2.0 - glyph.x - glyph.width / 2.0).abs()
                    < 0.2 * glyph.size
        };
        if let Some(mark) = combining_form(glyph.character) {
            if let (Some(run), true) = (runs.last_mut(), previous.is_some_and(overlaps)) {
                add_mark(&mut run.text, mark);
                continue;
            } else if baseline.get(index + 1).is_some_and(overlaps) {
                accent = Some(mark);
                continue;
            }
        }

        let gap = previous
            .zip(runs.last())
            .map(|(previous, run)| (glyph.x - run.right) / previous.size.max(glyph.size));
        match (gap, runs.last_mut()) {
            (Some(gap), Some(run)) if gap <= RUN_GAP => {
                let is_between_cjk = is_cjk(glyph.character)
                    && previous.is_some_and(|previous| is_cjk(previous.character));
                let threshold = if is_between_cjk {
                    0.45
                } else if saw_space {
                    0.03 + spacing
                } else {
                    WORD_GAP + spacing
                };
                if gap > threshold {
                    run.text.push(' ');
                }
                run.text.push(glyph.character);
                (run.right, run.size) =
                    (run.right.max(glyph.x + glyph.width), run.size.max(glyph.size));
            }
            _ => runs.push(Run {
                text: glyph.character.into(),
                left: glyph.x,
                right: glyph.x + glyph.width,
                y: glyph.y,
                size: glyph.size,
            }),
        }
        if let (Some(mark), Some(run)) = (accent.take(), runs.last_mut()) {
            add_mark(&mut run.text, mark);
        }
        (previous, saw_space) = (Some(glyph), false);
    }
}

/// The gap that is usual between the letters of a word here, as in a spaced-out heading.
fn letter_spacing(baseline: &[Glyph]) -> f32 {
    let are_letters = |pair: &&[Glyph]| pair.iter().all(|glyph| glyph.character.is_alphabetic());
    let mut gaps: Vec<_> = baseline
        .windows(2)
        .filter(are_letters)
        .map(|pair| (pair[1].x - pair[0].x - pair[0].width) / pair[0].size)
        .collect();
    if gaps.len() < 4 {
        return 0.0;
    }
    let quartile = gaps.len() / 4;
    gaps.select_nth_unstable_by(quartile, f32::total_cmp).1.clamp(-0.1, 0.4)
}

fn combining_form(accent: char) -> Option<char> {
    let forms = [
        ('`', '\u{300}'),
        ('´', '\u{301}'),
        ('ˆ', '\u{302}'),
        ('˜', '\u{303}'),
        ('¨', '\u{308}'),
        ('˚', '\u{30a}'),
        ('ˇ', '\u{30c}'),
        ('¸', '\u{327}'),
    ];
    forms.into_iter().find(|(spacing, _)| *spacing == accent).map(|(_, mark)| mark)
}

fn add_mark(text: &mut String, mark: char) {
    let letter = text.pop().map(|letter| if letter == 'ı' { 'i' } else { letter });
    match letter.and_then(|letter| unicode_normalization::char::compose(letter, mark)) {
        Some(accented) => text.push(accented),
        None => text.extend(letter.into_iter().chain([mark])),
    }
}

/// `runs`, which are in order from the top, as rows in order from the left.
pub(super) fn rows<'r>(runs: &[&'r Run]) -> Vec<Vec<&'r Run>> {
    let mut rows: Vec<(&Run, Vec<&Run>)> = Vec::new();
    for &run in runs {
        let overlaps = |other: &&Run| {
            other.right.min(run.right) - other.left.max(run.left) > run.size
                && other.text.len().min(run.text.len()) > 2
        };
        match rows.last_mut() {
            // A shadow repeats its text a little lower.
            Some((_, row))
                if row.iter().any(|other| {
                    other.text == run.text
                        && (other.left - run.left).abs().max(other.y - run.y) < 0.3 * run.size
                }) => {}
            Some((anchor, row))
                if anchor.y - run.y
                    <= SAME_ROW
                        * anchor.size.max(run.size).min(1.6 * anchor.size.min(run.size))
                    && (anchor.y - run.y < 0.25 * run.size || !row.iter().any(overlaps)) =>
            {
                // A superscript comes first, but the row lies where its main text does.
                if run.size > anchor.size * 1.15 {
                    *anchor = run;
                }
                row.push(run);
            }
            _ => rows.push((run, vec![run])),
        }
    }
    let in_order = |(_, mut row): (_, Vec<&'r Run>)| {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        row
    };
    rows.into_iter().map(in_order).collect()
}
