//! A stretch of a `.doc` file's characters as paragraphs and tables.

use std::collections::HashMap;
use std::ops::Range;

use super::file::{File, Positions, Table};
use super::forms;
use super::lists::{self, Instance};
use super::properties::{Paragraph, Properties, Run};
use crate::Unread;
use crate::read::binary::Fields as _;
use crate::read::prose::{Counters, Inline, MAX_COLUMNS, Prose, Revision, Role, comment_by};
use crate::read::word::{Fields, NoteKind};

const CELL_END: u16 = 0x07;
const SECTION_END: u16 = 0x0c;
const PARAGRAPH_END: u16 = 0x0d;

/// Edges closer than this, in twentieths of a point, start the same column.
const SAME_EDGE: u16 = 60;

pub(super) struct Reader<'a> {
    file: &'a File<'a>,
    properties: Properties<'a>,
    lists: Vec<Instance>,
    counters: Counters,
    fields: Fields,
    /// What stands for the note at each position in the main text.
    marks: HashMap<usize, String>,
    /// The comment at each position.
    comments: HashMap<usize, Prose>,
    pub(super) tracked_changes: u32,
    pub(super) unread: Unread,
}

/// The rows of a table, which are written once all their edges are known.
#[derive(Default)]
struct Rows {
    done: Vec<Vec<(i16, String)>>,
    cells: Vec<String>,
    cell: Prose,
}

impl<'a> Reader<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
        let mut reader = Self {
            file,
            properties: Properties::of(file),
            lists: lists::instances(file),
            counters: Counters::default(),
            fields: Fields::default(),
            marks: HashMap::new(),
            comments: HashMap::new(),
            tracked_changes: 0,
            unread: Unread::default(),
        };
        for (kind, table) in
            [(NoteKind::Footnote, Table::FootnoteMarks), (NoteKind::Endnote, Table::EndnoteMarks)]
        {
            let marks = Positions::new(file.table(table), 2);
            for index in 0..marks.count {
                reader.marks.insert(marks.get(index), format!("[{}]", kind.mark(index + 1)));
            }
        }
        reader.read_comments();
        reader
    }

    fn read_comments(&mut self) {
        let mut authors = Vec::new();
        let mut names = self.file.table(Table::CommentAuthors);
        while !names.is_empty() {
            authors.push(names.wide_text(2, names.word(0)));
            names = names.after(2 + 2 * names.word(0));
        }
        let marks = Positions::new(self.file.table(Table::CommentMarks), 30);
        let texts = self.file.divide(&self.file.stories.comments, Table::CommentTexts);
        for (index, text) in texts.into_iter().enumerate().take(marks.count) {
            let author = authors.get(marks.entry(index).word(20));
            let mut aside = Prose::default();
            aside.aside(&comment_by(author.map(String::as_str)), &self.flat(text));
            self.comments.insert(marks.get(index), aside);
        }
    }

    pub(super) fn flat(&mut self, story: Range<usize>) -> String {
        let mut text = Prose::default();
        self.write(story, &mut text);
        text.flat()
    }

    pub(super) fn write(&mut self, story: Range<usize>, out: &mut Prose) {
        self.fields = Fields::default();
        let mut rows = Rows::default();
        let mut start = story.start;
        let characters = self.file.characters.get(story).unwrap_or_default();
        for piece in characters
            .split_inclusive(|it| matches!(it.unit, CELL_END | SECTION_END | PARAGRAPH_END))
        {
            let positions = start..start + piece.len();
            start = positions.end;
            let last = piece[piece.len() - 1];
            let paragraph = self.properties.paragraph_at(last.offset);
            if paragraph.ends_row && last.unit == CELL_END {
                rows.end_row(&paragraph.cell_edges);
            } else if paragraph.is_in_table || last.unit == CELL_END {
                self.paragraph(positions, &paragraph, &mut rows.cell);
                if last.unit == CELL_END {
                    rows.cells.push(std::mem::take(&mut rows.cell).flat());
                }
            } else {
                std::mem::take(&mut rows).write(out);
                self.paragraph(positions, &paragraph, out);
            }
        }
        rows.write(out);
    }

    fn paragraph(&mut self, positions: Range<usize>, paragraph: &Paragraph, out: &mut Prose) {
        let characters = &self.file.characters[positions.clone()];
        let mut inline = Inline::default();
        let mut anchored = Prose::default();
        let mut run = paragraph.run;
        let mut run_offsets = 0..0;
        let mut position = positions.start;
        for decoded in char::decode_utf16(characters.iter().map(|character| character.unit)) {
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            let offset = self.file.characters[position].offset;
            if !run_offsets.contains(&(offset as usize)) {
                (run, run_offsets) = self.properties.run_at(offset, paragraph.run);
            }
            self.character(character, &run, &mut inline);
            if let Some(mark) = self.marks.get(&position) {
                inline.push_mark(run.style, mark);
            }
            if let Some(comment) = self.comments.get(&position) {
                anchored.append(comment);
            }
            position += character.len_utf16();
        }

        let mut role =
            Role { heading: paragraph.heading, depth: paragraph.depth, ..Role::default() };
        // A page break ends no paragraph, and a deleted one has given up its number to the next.
        let is_counted = characters[characters.len() - 1].unit != SECTION_END
            && run.style.revision != Revision::Deleted;
        if let Some(list) = self.lists.get(paragraph.list.wrapping_sub(1)).filter(|_| is_counted) {
            role.label = self.counters.next(
                list.definition,
                paragraph.list as u32,
                &list.levels,
                role.depth,
            );
        }
        self.tracked_changes += inline.tracked_changes();
        out.paragraph(&role, &inline.into_text());
        out.append(&anchored);
    }

    fn character(&mut self, character: char, run: &Run, inline: &mut Inline) {
        let shown = match (character, self.fields.instruction()) {
            ('\u{13}', _) => return self.fields.begin(),
            ('\u{14}', instruction) => {
                if instruction.is_some_and(|instruction| instruction.trim().starts_with("EMBED")) {
                    self.unread.objects += 1;
                }
                return self.fields.separate();
            }
            ('\u{15}', _) => {
                if let Some(field) = self.fields.end() {
                    field.write(run.style, inline);
                }
                return;
            }
            ('\u{1}', _) if run.is_form_data => {
                let value = forms::value(self.file.data.after(run.data_offset));
                return inline.push(run.style, &value.unwrap_or_default());
            }
            (..'\u{20}', Some(_)) => return,
            (_, Some(instruction)) => return instruction.push(run.symbol.unwrap_or(character)),
            ('\u{1}' | '\u{8}', None) => {
                self.unread.pictures += 1;
                return;
            }
            ('\t', None) => '\t',
            ('\u{b}' | '\u{e}', None) => '\n',
            ('\u{1e}', None) => '-',
            (..'\u{20}', None) => return,
            (_, None) => {
                run.symbol.unwrap_or(run.font.map_or(character, |font| font.shows(character)))
            }
        };
        if !shown.is_whitespace() {
            self.fields.note_result();
        }
        inline.push(run.style, shown.encode_utf8(&mut [0; 4]));
    }
}

impl Rows {
    fn end_row(&mut self, edges: &[i16]) {
        let edges = edges.iter().copied().chain(std::iter::repeat(i16::MIN));
        self.done.push(edges.zip(self.cells.drain(..)).collect());
    }

    /// A cell's column is told by its left edge, since a merged cell is just a wider one.
    fn write(mut self, out: &mut Prose) {
        self.end_row(&[]);
        let mut edges: Vec<_> =
            self.done.iter().flat_map(|row| row.iter().skip(1)).map(|(edge, _)| *edge).collect();
        edges.retain(|edge| *edge != i16::MIN);
        edges.sort_unstable();
        edges.dedup_by(|next, kept| next.abs_diff(*kept) < SAME_EDGE);
        for row in self.done {
            let mut cells = Vec::new();
            for (edge, text) in row {
                let column = edges.partition_point(|other| *other <= edge).min(MAX_COLUMNS);
                cells.resize(column.max(cells.len()), String::new());
                cells.push(text);
            }
            out.row(&cells);
        }
        out.append(&self.cell);
    }
}
