//! The properties of a `.doc` file's paragraphs and characters.
//!
//! They are lists of changes, each a code and an operand, that are applied on top of a style's.

use std::ops::Range;

use super::file::{File, Positions, Table};
use crate::read::binary::Fields;
use crate::read::prose::{Revision, Script, Style, SymbolFont};

const PAGE_BYTES: usize = 512;

/// Ends a chain of styles that are based on each other in a circle.
const MAX_BASES: usize = 20;

const DELETED: usize = 0x0800;
const INSERTED: usize = 0x0801;
const FORM_DATA: usize = 0x0806;
const STRUCK: usize = 0x0837;
const HIDDEN: usize = 0x083c;
const IN_TABLE: usize = 0x2416;
const ENDS_ROW: usize = 0x2417;
const LIST_DEPTH: usize = 0x260a;
const OUTLINE_LEVEL: usize = 0x2640;
const SCRIPT: usize = 0x2a48;
const STRUCK_TWICE: usize = 0x2a53;
const LIST: usize = 0x460b;
const CHARACTER_STYLE: usize = 0x4a30;
const FONT: usize = 0x4a4f;
const STORED_ELSEWHERE: usize = 0x6646;
const DATA_OFFSET: usize = 0x6a03;
const SYMBOL: usize = 0x6a09;
const ROW_LAYOUT: usize = 0xd608;

#[derive(Clone, Default)]
pub(super) struct Paragraph {
    pub(super) heading: Option<u8>,
    /// From 1.
    pub(super) list: usize,
    pub(super) depth: usize,
    pub(super) is_in_table: bool,
    pub(super) ends_row: bool,
    /// Where each of its row's cells starts.
    pub(super) cell_edges: Vec<i16>,
    /// What its characters have from its style.
    pub(super) run: Run,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) style: Style,
    pub(super) font: Option<SymbolFont>,
    /// What it shows in place of its character.
    pub(super) symbol: Option<char>,
    /// Its character stands for a field's settings, not for a picture.
    pub(super) is_form_data: bool,
    /// Where the data stream has that picture, or those settings.
    pub(super) data_offset: usize,
}

#[derive(Default)]
struct NamedStyle<'a> {
    base: usize,
    heading: Option<u8>,
    paragraph: &'a [u8],
    run: &'a [u8],
}

/// The changes for a stretch of the main stream.
struct Stretch<'a> {
    offsets: Range<usize>,
    changes: &'a [u8],
}

pub(super) struct Properties<'a> {
    data: &'a [u8],
    styles: Vec<NamedStyle<'a>>,
    fonts: Vec<Option<SymbolFont>>,
    paragraphs: Vec<Stretch<'a>>,
    runs: Vec<Stretch<'a>>,
}

impl<'a> Properties<'a> {
    pub(super) fn of(file: &File<'a>) -> Self {
        let paragraph_changes = |entry: &'a [u8]| match entry.byte(0) {
            0 => entry.span(2, 2 * entry.byte(1)),
            words => entry.span(1, 2 * words - 1),
        };
        Self {
            data: file.data,
            styles: styles(file.table(Table::Styles)),
            fonts: fonts(file.table(Table::Fonts)),
            paragraphs: stretches(file, Table::ParagraphPages, 13, paragraph_changes),
            runs: stretches(file, Table::CharacterPages, 1, |entry| entry.span(1, entry.byte(0))),
        }
    }

    /// The paragraph whose closing mark is at `offset`.
    pub(super) fn paragraph_at(&self, offset: u32) -> Paragraph {
        let own = stretch_at(&self.paragraphs, offset).map_or(&[][..], |stretch| stretch.changes);
        let mut paragraph = Paragraph::default();
        for style in self.chain(own.word(0)) {
            paragraph.heading = style.heading.or(paragraph.heading);
            paragraph.apply(style.paragraph);
            self.apply_to_run(style.run, &mut paragraph.run);
        }
        paragraph.apply(own.after(2));
        if let Some((_, place)) = changes(own.after(2)).find(|(code, _)| *code == STORED_ELSEWHERE)
        {
            let stored = self.data.after(place.long(0));
            paragraph.apply(stored.span(2, stored.word(0)));
        }
        paragraph
    }

    /// The properties of the character at `offset`, and the offsets that share them.
    pub(super) fn run_at(&self, offset: u32, mut run: Run) -> (Run, Range<usize>) {
        let Some(stretch) = stretch_at(&self.runs, offset) else { return (run, 0..0) };
        if let Some((_, id)) = changes(stretch.changes).find(|(code, _)| *code == CHARACTER_STYLE) {
            for style in self.chain(id.word(0)) {
                self.apply_to_run(style.run, &mut run);
            }
        }
        self.apply_to_run(stretch.changes, &mut run);
        (run, stretch.offsets.clone())
    }

    /// A style and those that it is based on, the most basic first.
    fn chain(&self, id: usize) -> Vec<&NamedStyle<'a>> {
        let chain = std::iter::successors(self.styles.get(id), |style| self.styles.get(style.base));
        let mut chain: Vec<_> = chain.take(MAX_BASES).collect();
        chain.reverse();
        chain
    }

    fn apply_to_run(&self, list: &[u8], run: &mut Run) {
        let font = |operand: &[u8]| self.fonts.get(operand.word(0)).copied().flatten();
        for (code, operand) in changes(list) {
            let toggled = |was: bool| match operand.byte(0) {
                0x80 => was,
                0x81 => !was,
                value => value != 0,
            };
            let style = &mut run.style;
            match code {
                DELETED if toggled(false) => style.revision = Revision::Deleted,
                INSERTED if toggled(false) && style.revision == Revision::None => {
                    style.revision = Revision::Inserted;
                }
                STRUCK => style.is_struck = toggled(style.is_struck),
                STRUCK_TWICE => style.is_struck |= toggled(false),
                HIDDEN => style.is_hidden = toggled(style.is_hidden),
                SCRIPT => {
                    style.script = match operand.byte(0) {
                        1 => Script::Raised,
                        2 => Script::Lowered,
                        _ => Script::Baseline,
                    };
                }
                FORM_DATA => run.is_form_data = toggled(false),
                DATA_OFFSET => run.data_offset = operand.long(0),
                FONT => run.font = font(operand),
                SYMBOL => {
                    let code = char::from_u32(operand.word(2) as u32);
                    run.symbol =
                        code.map(|code| font(operand).map_or(code, |font| font.shows(code)));
                }
                _ => {}
            }
        }
    }
}

impl Paragraph {
    fn apply(&mut self, list: &[u8]) {
        for (code, operand) in changes(list) {
            match code {
                IN_TABLE => self.is_in_table = operand.byte(0) != 0,
                ENDS_ROW => self.ends_row = operand.byte(0) != 0,
                LIST => self.list = (operand.word(0) as i16).unsigned_abs().into(),
                LIST_DEPTH => self.depth = operand.byte(0),
                OUTLINE_LEVEL => {
                    self.heading = (operand.byte(0) < 9).then(|| operand.byte(0) as u8 + 1)
                }
                ROW_LAYOUT => {
                    let edge = |cell| operand.word(1 + 2 * cell) as i16;
                    self.cell_edges = (0..operand.byte(0)).map(edge).collect();
                }
                _ => {}
            }
        }
    }
}

/// Each code in `list`, and its operand. The code's top bits give the operand's size.
fn changes(mut list: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let code = list.word(0);
        let (start, length) = match code >> 13 {
            _ if list.len() < 3 => return None,
            0 | 1 => (2, 1),
            2 | 4 | 5 => (2, 2),
            3 => (2, 4),
            7 => (2, 3),
            _ if code == ROW_LAYOUT => (4, list.word(2).saturating_sub(1)),
            _ => (3, list.byte(2)),
        };
        let operand = list.span(start, length);
        list = list.after(start + length);
        Some((code, operand))
    })
}

fn stretch_at<'s, 'a>(stretches: &'s [Stretch<'a>], offset: u32) -> Option<&'s Stretch<'a>> {
    let offset = offset as usize;
    let index = stretches.partition_point(|stretch| stretch.offsets.end <= offset);
    stretches.get(index).filter(|stretch| stretch.offsets.contains(&offset))
}

/// `table` lists pages, and each page lists stretches and where in it their changes are.
fn stretches<'a>(
    file: &File<'a>,
    table: Table,
    entry_bytes: usize,
    changes_in: impl Fn(&'a [u8]) -> &'a [u8],
) -> Vec<Stretch<'a>> {
    let pages = Positions::new(file.table(table), 4);
    let mut stretches = Vec::new();
    for index in 0..pages.count.min(file.main.len() / PAGE_BYTES) {
        let page =
            file.main.span((pages.entry(index).long(0) & 0x3f_ffff) * PAGE_BYTES, PAGE_BYTES);
        let count = page.byte(PAGE_BYTES - 1);
        let positions = Positions::new(page.span(0, 4 + count * (4 + entry_bytes)), entry_bytes);
        for index in 0..positions.count {
            let changes = match positions.entry(index).byte(0) {
                0 => &[],
                words => changes_in(page.after(2 * words)),
            };
            stretches
                .push(Stretch { offsets: positions.get(index)..positions.get(index + 1), changes });
        }
    }
    stretches.sort_by_key(|stretch| stretch.offsets.start);
    stretches
}

fn styles(table: &[u8]) -> Vec<NamedStyle<'_>> {
    const PARAGRAPH_STYLE: usize = 1;
    let count = table.word(2);
    let fixed_bytes = table.word(4);
    let mut rest = table.after(2 + table.word(0));
    let mut styles = Vec::new();
    for _ in 0..count {
        let record = rest.span(2, rest.word(0));
        rest = rest.after(2 + rest.word(0));
        // Its lists of changes follow its name, each padded to an even length.
        let lists = record.after(fixed_bytes + 4 + 2 * record.word(fixed_bytes));
        let first = lists.span(2, lists.word(0));
        let second = lists.after(2 + lists.word(0).next_multiple_of(2));
        let built_in = record.word(0) & 0xfff;
        let mut style = NamedStyle {
            base: if record.is_empty() { usize::MAX } else { record.word(2) >> 4 },
            heading: (1..=9).contains(&built_in).then_some(built_in as u8),
            paragraph: &[],
            run: first,
        };
        if record.word(2) & 0xf == PARAGRAPH_STYLE {
            style.paragraph = first.after(2);
            style.run = second.span(2, second.word(0));
        }
        styles.push(style);
    }
    styles
}

fn fonts(table: &[u8]) -> Vec<Option<SymbolFont>> {
    const NAME_OFFSET: usize = 40;
    let mut rest = table.after(4);
    let mut fonts = Vec::new();
    while !rest.is_empty() {
        let record = rest.span(0, 1 + rest.byte(0));
        let names = record.wide_text(NAME_OFFSET, record.len());
        fonts.push(SymbolFont::named(names.split('\0').next().unwrap_or_default()));
        rest = rest.after(record.len());
    }
    fonts
}
