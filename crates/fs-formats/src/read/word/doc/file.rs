//! Where a `.doc` file keeps its characters and its tables.

use std::ops::Range;

use crate::Error;
use crate::read::binary::Fields;

/// Where the header lists the lengths of the stories, and the places of the tables.
const STORY_LENGTHS: usize = 0x4c;
const TABLE_PLACES: usize = 0x9a;

/// In a piece's place, this says that it has one byte for each character.
const IS_NARROW: usize = 1 << 30;

/// The tables, by their number in the header.
#[derive(Clone, Copy)]
pub(super) enum Table {
    Styles = 1,
    FootnoteMarks = 2,
    FootnoteTexts = 3,
    CommentMarks = 4,
    CommentTexts = 5,
    Margins = 11,
    CharacterPages = 12,
    ParagraphPages = 13,
    Fonts = 15,
    Pieces = 33,
    CommentAuthors = 36,
    EndnoteMarks = 46,
    EndnoteTexts = 47,
    Lists = 73,
    ListInstances = 74,
}

pub(super) struct File<'a> {
    pub(super) main: &'a [u8],
    tables: &'a [u8],
    pub(super) data: &'a [u8],
    pub(super) characters: Vec<Character>,
    pub(super) stories: Stories,
}

#[derive(Clone, Copy)]
pub(super) struct Character {
    /// UTF-16.
    pub(super) unit: u16,
    /// Its offset in the main stream, which is what properties are filed under.
    pub(super) offset: u32,
}

/// Which characters belong to what.
pub(super) struct Stories {
    pub(super) main: Range<usize>,
    pub(super) footnotes: Range<usize>,
    pub(super) margins: Range<usize>,
    pub(super) comments: Range<usize>,
    pub(super) endnotes: Range<usize>,
    pub(super) text_boxes: Range<usize>,
    pub(super) margin_boxes: Range<usize>,
}

/// A row of positions, and an entry for the stretch between each and the next.
pub(super) struct Positions<'a> {
    bytes: &'a [u8],
    entry_bytes: usize,
    pub(super) count: usize,
}

impl<'a> File<'a> {
    pub(super) fn new(main: &'a [u8], tables: &'a [u8], data: &'a [u8]) -> Result<Self, Error> {
        let mut end = 0;
        let [text, footnotes, margins, _, comments, endnotes, text_boxes, margin_boxes] =
            std::array::from_fn(|index| {
                let start = end;
                end += main.long(STORY_LENGTHS + 4 * index);
                start..end
            });
        let stories = Stories {
            main: text,
            footnotes,
            margins,
            comments,
            endnotes,
            text_boxes,
            margin_boxes,
        };
        let mut file = Self { main, tables, data, characters: Vec::new(), stories };
        file.characters = file.gather_characters();
        if file.characters.len() < file.stories.main.end {
            return Err(Error::damaged("some of its text is missing"));
        }
        Ok(file)
    }

    pub(super) fn table(&self, table: Table) -> &'a [u8] {
        let length = self.main.long(TABLE_PLACES + 8 * table as usize + 4);
        self.onwards_from(table).span(0, length)
    }

    /// A table and all that follows it, since the levels of lists are not counted in its length.
    pub(super) fn onwards_from(&self, table: Table) -> &'a [u8] {
        self.tables.after(self.main.long(TABLE_PLACES + 8 * table as usize))
    }

    /// The stretches into which `table` divides a story. Its last one is only a closing mark.
    pub(super) fn divide(&self, story: &Range<usize>, table: Table) -> Vec<Range<usize>> {
        let positions = Positions::new(self.table(table), 0);
        let mut stretches = Vec::new();
        let mut start = story.start;
        for index in 1..positions.count {
            let end = (story.start + positions.get(index)).clamp(start, story.end);
            stretches.push(start..end);
            start = end;
        }
        stretches
    }

    /// The text is kept in pieces, in any order.
    fn gather_characters(&self) -> Vec<Character> {
        let mut table = self.table(Table::Pieces);
        while table.byte(0) == 1 {
            table = table.after(3 + table.word(1));
        }
        let pieces = Positions::new(table.span(5, table.long(1)), 8);
        let mut characters = Vec::new();
        for index in 0..pieces.count {
            // Pieces that share their bytes must not multiply the text.
            let room = self.main.len().saturating_sub(characters.len());
            let count = pieces.get(index + 1).saturating_sub(pieces.get(index)).min(room);
            let place = pieces.entry(index).long(2);
            if place & IS_NARROW != 0 {
                let start = (place ^ IS_NARROW) / 2;
                let text = encoding_rs::WINDOWS_1252
                    .decode_without_bom_handling(self.main.span(start, count))
                    .0;
                let units = text.encode_utf16().zip(start as u32..);
                characters.extend(units.map(|(unit, offset)| Character { unit, offset }));
            } else {
                let (units, _) = self.main.span(place, 2 * count).as_chunks::<2>();
                let units = units.iter().zip((place..).step_by(2));
                characters.extend(units.map(|(unit, offset)| Character {
                    unit: unit.word(0) as u16,
                    offset: offset as u32,
                }));
            }
        }
        characters
    }
}

impl<'a> Positions<'a> {
    pub(super) fn new(bytes: &'a [u8], entry_bytes: usize) -> Self {
        Self { bytes, entry_bytes, count: bytes.len().saturating_sub(4) / (4 + entry_bytes) }
    }

    pub(super) fn get(&self, index: usize) -> usize {
        self.bytes.long(4 * index)
    }

    pub(super) fn entry(&self, index: usize) -> &'a [u8] {
        self.bytes.span(4 * (self.count + 1) + index * self.entry_bytes, self.entry_bytes)
    }
}
