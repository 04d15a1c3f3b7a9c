//! Excel before 2007.
//!
//! `office_oxide` gives the cells' values. It keeps their formats to itself and passes over hidden
//! rows and drawings, so those are read from the records here.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use office_oxide::xls::{CellValue, Sheet, XlsDocument};

use super::cells::CellStyle;
use super::grid::{Grid, cell_name};
use super::number::{Epoch, NumberFormat};
use crate::read::binary::Fields;
use crate::read::compound::{Container, failure};
use crate::{Entry, Error, Extract, Part, Remark, Unit, Unread};

const END: usize = 0x000a;
const DATE_SYSTEM: usize = 0x0022;
const FONT: usize = 0x0031;
const CONTINUE: usize = 0x003c;
const OBJECT: usize = 0x005d;
const COLUMNS: usize = 0x007d;
const SHEET: usize = 0x0085;
const CELL_STYLE: usize = 0x00e0;
const OBJECT_TEXT: usize = 0x01b6;
const ROW: usize = 0x0208;
const FORMAT: usize = 0x041e;
const BEGIN: usize = 0x0809;

const EXCEL_97: usize = 0x0600;

/// Among a font's flags.
const STRUCK: usize = 0x08;

const CHART_OBJECT: usize = 5;
const PICTURE_OBJECT: usize = 8;
const COMMENT_OBJECT: usize = 25;

#[derive(Default)]
struct Globals {
    styles: Vec<CellStyle>,
    epoch: Epoch,
    /// Where each sheet's records start, by its name.
    sheets: HashMap<String, usize>,
}

#[derive(Default)]
struct Extras {
    hidden_rows: HashSet<usize>,
    hidden_columns: Vec<(u32, u32)>,
    text_boxes: Vec<String>,
    unread: Unread,
}

pub(crate) fn read(bytes: &[u8], container: &mut Container<'_>) -> Result<Extract, Error> {
    let workbook = XlsDocument::from_reader(Cursor::new(bytes)).map_err(failure)?;
    let stream = container
        .open_stream("Workbook")
        .or_else(|_| container.open_stream("Book"))
        .map_err(failure)?;
    let globals = Globals::of(&stream);
    let mut contents = Vec::new();
    let mut parts = Vec::new();
    for (sheet, number) in workbook.sheets.iter().zip(1..) {
        let extras = globals
            .sheets
            .get(&sheet.name)
            .map(|start| Extras::of(stream.after(*start)))
            .unwrap_or_default();
        let grid = grid_of(sheet, &globals, &extras);
        contents.push(Entry { name: sheet.name.clone(), rows: grid.rows });
        let remark = sheet.hidden.then_some(Remark::Hidden);
        parts.push(Part {
            number,
            remark,
            body: grid.text,
            unread: extras.unread,
            ..Part::default()
        });
    }
    let damage = workbook.truncated().then(|| "not all of its records could be read".to_owned());
    Ok(Extract { contents, damage, ..Extract::whole(Some(Unit::Sheet), parts) })
}

fn grid_of(sheet: &Sheet, globals: &Globals, extras: &Extras) -> Grid {
    let plain = CellStyle::default();
    let mut grid = Grid::default();
    grid.hidden_columns(&extras.hidden_columns);
    for (row, cells) in sheet.rows.iter().enumerate() {
        grid.start_row(row as u32 + 1, extras.hidden_rows.contains(&row));
        for (column, cell) in cells.iter().enumerate() {
            let mut shown = String::new();
            let id = sheet.xf.get(row).and_then(|ids| ids.get(column));
            let style = id.and_then(|id| globals.styles.get(usize::from(*id))).unwrap_or(&plain);
            if let CellValue::Number(value) = cell {
                style.format.write(*value, globals.epoch, &mut shown);
            } else {
                shown = cell.as_text();
            }
            style.mark(&mut shown);
            grid.cell(column as u32, &shown);
        }
    }

    let name = |column: u16, row: u16| cell_name(column.into(), row.into());
    for link in &sheet.hyperlinks {
        grid.aside(&format!("link on {}", name(link.col_first, link.row_first)), &link.target);
    }
    let range =
        |&(top, bottom, left, right): &_| format!("{}:{}", name(left, top), name(right, bottom));
    grid.aside("merged", &sheet.merged_cells.iter().map(range).collect::<Vec<_>>().join(", "));
    for comment in &sheet.comments {
        grid.aside(&format!("comment on {}", name(comment.col, comment.row)), &comment.text);
    }
    for text in &extras.text_boxes {
        grid.aside("text box", text);
    }
    grid.aside("chart", &sheet.chart_text.join("; "));
    grid
}

impl Globals {
    fn of(stream: &[u8]) -> Self {
        let is_unicode = stream.word(4) == EXCEL_97;
        let mut globals = Self::default();
        let mut codes = HashMap::new();
        let mut struck_fonts = Vec::new();
        let mut styles = Vec::new();
        for (kind, data) in records(stream) {
            match kind {
                FORMAT if is_unicode => {
                    _ = codes.insert(data.word(0), flagged_text(data.after(4), data.word(2)))
                }
                FORMAT => _ = codes.insert(data.word(0), narrow_text(data.span(3, data.byte(2)))),
                SHEET if is_unicode => {
                    _ = globals
                        .sheets
                        .insert(flagged_text(data.after(7), data.byte(6)), data.long(0))
                }
                FONT => struck_fonts.push(data.word(2) & STRUCK != 0),
                CELL_STYLE => styles.push(data),
                DATE_SYSTEM if data.word(0) == 1 => globals.epoch = Epoch::Year1904,
                _ => {}
            }
        }
        for style in styles {
            // No font has the number 4.
            let font = style.word(0) - usize::from(style.word(0) > 4);
            let format = style.word(2);
            globals.styles.push(CellStyle {
                format: NumberFormat::new(format as u32, codes.get(&format).map(String::as_str)),
                is_struck: struck_fonts.get(font) == Some(&true),
            });
        }
        globals
    }
}

impl Extras {
    fn of(stream: &[u8]) -> Self {
        let mut extras = Self::default();
        let mut object = 0;
        // How many characters of a text box are still to come, in the records after its own.
        let mut missing = 0;
        for (kind, data) in records(stream) {
            match kind {
                ROW if data.byte(12) & 0x20 != 0 => _ = extras.hidden_rows.insert(data.word(0)),
                COLUMNS if data.byte(8) & 1 != 0 => {
                    extras.hidden_columns.push((data.word(0) as u32, data.word(2) as u32))
                }
                OBJECT => {
                    object = data.word(4);
                    extras.unread.charts += u32::from(object == CHART_OBJECT);
                    extras.unread.pictures += u32::from(object == PICTURE_OBJECT);
                }
                OBJECT_TEXT if object != COMMENT_OBJECT => {
                    missing = data.word(10);
                    extras.text_boxes.push(String::new());
                }
                CONTINUE if missing > 0 => {
                    let text = flagged_text(data, missing);
                    missing = missing.saturating_sub(text.encode_utf16().count());
                    extras.text_boxes.last_mut().expect("a text box set `missing`").push_str(&text);
                }
                _ => {}
            }
        }
        extras
    }
}

/// The kind and data of each record, up to the end of the sheet that `stream` starts with.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    // A chart's records lie inside its sheet's.
    let mut depth = 0;
    std::iter::from_fn(move || {
        let kind = stream.word(0);
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        let data = stream.span(4, stream.word(2));
        let is_inside = depth > 0 && !stream.is_empty();
        stream = stream.after(4 + data.len());
        is_inside.then_some((kind, data))
    })
}

/// Up to `count` characters, after a byte that says whether each takes two bytes.
fn flagged_text(data: &[u8], count: usize) -> String {
    if data.byte(0) & 1 != 0 { data.wide_text(1, count) } else { narrow_text(data.span(1, count)) }
}

fn narrow_text(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}
