//! Word 97 to 2003, as MS-DOC describes it.
//!
//! The file holds one run of characters: the main text, then the footnotes, headers, comments,
//! endnotes and text boxes. Tables elsewhere in it say which properties each stretch has.

mod file;
mod forms;
mod lists;
mod properties;
mod story;

use std::collections::HashSet;
use std::io::Cursor;
use std::ops::Range;

use self::file::{File, Table};
use self::story::Reader;
use super::NoteKind;
use crate::read::binary::Fields;
use crate::read::compound::{Container, failure};
use crate::read::prose::Prose;
use crate::{Error, Extract, Part};

const WORD_97: usize = 0xa5ec;
const IS_ENCRYPTED: usize = 0x0100;
const USES_SECOND_TABLE: usize = 0x0200;

/// The first stories among the headers are the lines that separate notes.
const SEPARATORS: usize = 6;

/// What each of a section's six stories is.
const MARGINS: [&str; 6] = ["header", "header", "footer", "footer", "header", "footer"];

pub(crate) fn read(bytes: &[u8], container: &mut Container<'_>) -> Result<Extract, Error> {
    let main = container.open_stream("WordDocument").map_err(failure)?;
    let flags = main.word(0x0a);
    if flags & IS_ENCRYPTED != 0 {
        return Err(Error::locked());
    }
    if main.word(0) != WORD_97 {
        return read_older(bytes);
    }
    let tables = if flags & USES_SECOND_TABLE != 0 { "1Table" } else { "0Table" };
    let tables = container.open_stream(tables).map_err(failure)?;
    let data = container.open_stream("Data").unwrap_or_default();
    let file = File::new(&main, &tables, &data)?;

    let mut reader = Reader::new(&file);
    let mut out = Prose::default();
    let stories = &file.stories;
    reader.write(stories.main.clone(), &mut out);
    reader.write(stories.text_boxes.clone(), &mut out);
    for (kind, table, story) in [
        (NoteKind::Footnote, Table::FootnoteTexts, &stories.footnotes),
        (NoteKind::Endnote, Table::EndnoteTexts, &stories.endnotes),
    ] {
        for (text, number) in file.divide(story, table).into_iter().zip(1..) {
            out.aside(&kind.mark(number), &reader.flat(text));
        }
    }
    write_margins(&file, &mut reader, &mut out);

    let part =
        Part { tracked_changes: reader.tracked_changes, unread: reader.unread, ..out.into_part(1) };
    Ok(Extract::whole(None, vec![part]))
}

/// Each header and footer once, however many sections repeat it.
fn write_margins(file: &File<'_>, reader: &mut Reader<'_>, out: &mut Prose) {
    let stories: Vec<Range<usize>> = file.divide(&file.stories.margins, Table::Margins);
    let margins = MARGINS.into_iter().cycle().zip(stories.into_iter().skip(SEPARATORS));
    let mut seen = HashSet::new();
    for (kind, story) in margins.chain([("header", file.stories.margin_boxes.clone())]) {
        let text = reader.flat(story);
        if seen.insert((kind, text.clone())) {
            out.aside(kind, &text);
        }
    }
}

/// Word 6 and 95, with `office_oxide`.
fn read_older(bytes: &[u8]) -> Result<Extract, Error> {
    let document =
        office_oxide::doc::DocDocument::from_reader(Cursor::new(bytes)).map_err(failure)?;
    let mut out = Prose::default();
    // The library takes every such file for Western European.
    let western = document.plain_text();
    let (stored, _, has_others) = encoding_rs::WINDOWS_1252.encode(&western);
    let text = if has_others {
        western.as_str().into()
    } else {
        crate::read::legacy::encoding_of(&stored).decode(&stored).0
    };
    text.lines().for_each(|line| out.line(line));
    Ok(Extract::whole(None, vec![out.into_part(1)]))
}
