//! From a page's positioned characters to lines of text in reading order.
//!
//! Characters that run together become a [`Run`]. Runs that share a baseline make one line, so a
//! table's row stays whole. The exception is prose set in columns, which is read column by column.
//! Distances are in font sizes, and `y` grows upwards.

mod columns;
mod direction;
mod runs;
mod widths;

use self::runs::Run;

/// Runs further apart than this are cells, and get a tab between them.
const CELL_GAP: f32 = 1.2;

/// Lines further apart than this have a blank one between them.
const PARAGRAPH_GAP: f32 = 2.2;

/// Stands for a width that has to be worked out from the glyph's neighbours.
pub(super) const UNKNOWN_WIDTH: f32 = -1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub(super) character: char,
    /// Where its baseline starts.
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) width: f32,
    pub(super) size: f32,
    /// Which way its baseline points, anticlockwise from the right.
    pub(super) degrees: f32,
}

pub(super) fn text(glyphs: Vec<Glyph>) -> String {
    let mut text = String::new();
    for mut glyphs in direction::upright_groups(glyphs) {
        widths::fill_in(&mut glyphs);
        let runs = runs::of(glyphs);
        for region in columns::regions(runs.iter().collect()) {
            let mut above: Option<(f32, f32)> = None;
            for row in runs::rows(&region) {
                let (y, size) = (row[0].y, row[0].size);
                if above.is_some_and(|(above, above_size)| {
                    above - y > PARAGRAPH_GAP * size.max(above_size)
                }) {
                    text.push('\n');
                }
                text += &direction::in_logical_order(line(&row));
                text.push('\n');
                above = Some((y, size));
            }
        }
    }
    text
}

fn line(row: &[&Run]) -> String {
    let mut line = row[0].text.clone();
    for pair in row.windows(2) {
        let gap = (pair[1].left - pair[0].right) / pair[0].size.max(pair[1].size);
        // A subscript or a change of font continues its word.
        line += if gap > CELL_GAP {
            "\t"
        } else if (-0.3..0.1).contains(&gap) {
            ""
        } else {
            " "
        };
        line += &pair[1].text;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str, x: f32, y: f32) -> impl Iterator<Item = Glyph> {
        let glyph = move |(character, index): (char, u16)| Glyph {
            character,
            x: x + f32::from(index) * 5.0,
            y,
            width: 5.0,
            size: 10.0,
            degrees: 0.0,
        };
        text.chars().zip(0..).map(glyph)
    }

    #[test]
    fn prose_is_read_by_column_and_a_table_by_row() {
        let sentence = |side, row| format!("{side} column, line {row} of some prose");
        let (mut glyphs, title) =
            (Vec::new(), "A title that is long enough to span both of the columns");
        glyphs.extend(set(title, 20.0, 112.0));
        for row in 0..6_u8 {
            let y = 100.0 - f32::from(row) * 12.0;
            glyphs.extend(set(&sentence("first", row), 0.0, y).chain(set(
                &sentence("other", row),
                190.0,
                y,
            )));
        }
        let columns = ["first", "other"]
            .into_iter()
            .flat_map(|side| (0..6).map(move |row| sentence(side, row)));
        assert_eq!(
            text(glyphs).lines().collect::<Vec<_>>(),
            Vec::from_iter([title.to_owned()].into_iter().chain(columns))
        );

        let table = (0..6_u8).map(|row| f32::from(row) * 12.0).flat_map(|y| {
            set("a long label for one of the rows", 0.0, y).chain(set("1,200", 190.0, y + 1.0))
        });
        assert_eq!(text(table.collect()), "a long label for one of the rows\t1,200\n".repeat(6));
    }

    #[test]
    fn overprinted_text_comes_once_and_double_letters_twice() {
        assert_eq!(
            text(
                [0.0, 0.3, 0.6]
                    .into_iter()
                    .flat_map(|shift| set("100 will", shift, shift))
                    .collect()
            ),
            "100 will\n"
        );
    }

    #[test]
    fn turned_vertical_and_right_to_left_text_reads_in_order() {
        assert_eq!(
            text(
                set("turned", 0.0, 0.0)
                    .map(|glyph| Glyph {
                        x: 0.0,
                        y: glyph.x,
                        width: UNKNOWN_WIDTH,
                        degrees: 90.0,
                        ..glyph
                    })
                    .collect()
            ),
            "turned\n"
        );
        let column = |text, x| {
            set(text, 0.0, 0.0).map(move |glyph| Glyph {
                x,
                y: -2.0 * glyph.x,
                width: 10.0,
                ..glyph
            })
        };
        assert_eq!(
            text(column("一二三四五六七八", 20.0).chain(column("あいうえおかきく", 0.0)).collect()),
            "一二三四五六七八\nあいうえおかきく\n"
        );
        let heading = set("金曜日", 0.0, 30.0).map(|glyph| Glyph { size: 5.0, ..glyph });
        let centred_stop = column("。", 5.0).map(|glyph| Glyph { y: -141.2, ..glyph });
        assert_eq!(
            text(
                column("あいうえおかきくけこさしすせそ", 0.0)
                    .chain(centred_stop)
                    .chain(heading)
                    .collect()
            ),
            "あいうえおかきくけこさしすせそ。\n金曜日\n"
        );
        assert_eq!(
            text(set("-4.3", 0.0, 0.0).chain(set("(םולש)", 60.0, 0.0)).collect()),
            "(שלום)\t-4.3\n"
        );
        assert_eq!(text(set("\u{2ed8}\u{2ef2}", 0.0, 0.0).collect()), "青亀\n");
        assert_eq!(text(set("12 םולש", 0.0, 0.0).collect()), "שלום 12\n");
    }
}
