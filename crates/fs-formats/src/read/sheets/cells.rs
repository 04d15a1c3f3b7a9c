//! The cells of one sheet of an `.xlsx` file, read as a stream.

use std::io::Read;

use quick_xml::events::{BytesStart, Event};

use super::grid::{Grid, column_of};
use super::number::{Epoch, NumberFormat};
use super::strings::{SharedStrings, Stream, attribute, name_of, unescaped};
use crate::Error;
use crate::read::ooxml::Links;

/// What all the sheets of a workbook draw on.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) strings: SharedStrings,
    pub(super) styles: Vec<CellStyle>,
    pub(super) epoch: Epoch,
}

#[derive(Default)]
pub(super) struct CellStyle {
    pub(super) format: NumberFormat,
    pub(super) is_struck: bool,
}

impl CellStyle {
    /// Marks a cell's text if all of it is struck out.
    pub(super) fn mark(&self, shown: &mut String) {
        if self.is_struck && !shown.trim().is_empty() && !shown.contains("~~") {
            *shown = format!("~~{}~~", shown.trim());
        }
    }
}

/// What reading a sheet gives.
#[derive(Default)]
pub(super) struct Cells {
    pub(super) grid: Grid,
    pub(super) is_cut: bool,
    pub(super) objects: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Number,
    SharedString,
    Boolean,
    Date,
    Text,
}

/// The cell being read. Its strings keep their room from one to the next.
#[derive(Default)]
struct Cell {
    column: u32,
    kind: Kind,
    style: usize,
    value: String,
    has_value: bool,
    formula: String,
    has_formula: bool,
    shown: String,
}

/// Reads rows until they are more than `enough_bytes` of text.
pub(super) fn read(
    part: &mut dyn Read,
    shared: &Shared,
    links: &Links,
    enough_bytes: usize,
) -> Result<Cells, Error> {
    let mut stream = Stream::new(part);
    let mut cells = Cells::default();
    let grid = &mut cells.grid;
    let mut cell = Cell::default();
    let mut row = 0_u32;
    let mut next_column = 0;
    let mut hidden_columns = Vec::new();
    let mut merged = Vec::new();
    loop {
        let event = stream.next()?;
        let has_contents = matches!(event, Event::Start(_));
        let tag = match event {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::End(tag) if tag.local_name().into_inner() == "c" => {
                cell.write(shared, grid);
                continue;
            }
            Event::Eof => break,
            _ => continue,
        };
        let number = |name| attribute(&tag, name)?.parse::<u32>().ok();
        let is_hidden = || matches!(attribute(&tag, "hidden").as_deref(), Some("1" | "true"));
        match name_of(&tag) {
            "c" => {
                cell.start(&tag, next_column);
                next_column = cell.column.saturating_add(1);
            }
            "v" if has_contents => {
                stream.read_text(&mut cell.value)?;
                cell.has_value = cell.kind == Kind::Text || !cell.value.is_empty();
            }
            "is" if has_contents => {
                cell.value = stream.read_string()?;
                cell.has_value = true;
            }
            "f" => {
                cell.has_formula = true;
                if has_contents {
                    stream.read_text(&mut cell.formula)?;
                }
            }
            "row" if grid.text.len() > enough_bytes => {
                cells.is_cut = true;
                break;
            }
            "row" => {
                row = number("r").unwrap_or(row.saturating_add(1));
                next_column = 0;
                grid.start_row(row, is_hidden());
            }
            "col" if is_hidden() => {
                let from_zero = |name| number(name)?.checked_sub(1);
                hidden_columns.extend(from_zero("min").zip(from_zero("max")));
            }
            "sheetData" => grid.hidden_columns(&hidden_columns),
            "mergeCell" => merged.extend(attribute(&tag, "ref").map(String::from)),
            "hyperlink" => {
                let address = attribute(&tag, "id").and_then(|id| links.address(&id));
                let label = format!("link on {}", attribute(&tag, "ref").unwrap_or_default());
                grid.aside(&label, address.unwrap_or_default());
            }
            "oleObjects" | "controls" => cells.objects += 1,
            _ => {}
        }
    }
    grid.aside("merged", &merged.join(", "));
    Ok(cells)
}

/// The number of a sheet's last row, without reading its cells.
pub(super) fn count_rows(part: &mut dyn Read) -> Result<u32, Error> {
    let mut stream = Stream::new(part);
    let mut rows = 0_u32;
    loop {
        match stream.next()? {
            Event::Empty(tag) | Event::Start(tag) if name_of(&tag) == "dimension" => {
                // Some programs write a lone `A1` whatever the size.
                let range = attribute(&tag, "ref").unwrap_or_default();
                let last = range
                    .split_once(':')
                    .map(|(_, last)| last.trim_start_matches(char::is_alphabetic));
                if let Some(Ok(last)) = last.map(str::parse) {
                    return Ok(last);
                }
            }
            Event::Start(tag) if name_of(&tag) == "row" => {
                rows = attribute(&tag, "r")
                    .and_then(|row| row.parse().ok())
                    .unwrap_or(rows.saturating_add(1));
            }
            Event::Eof => return Ok(rows),
            _ => {}
        }
    }
}

impl Cell {
    fn start(&mut self, tag: &BytesStart<'_>, column: u32) {
        self.column = column;
        self.kind = Kind::Number;
        self.style = 0;
        self.value.clear();
        self.has_value = false;
        self.formula.clear();
        self.has_formula = false;
        for attribute in tag.attributes().with_checks(false).map_while(Result::ok) {
            match (attribute.key.into_inner(), &*attribute.value) {
                ("r", name) => self.column = column_of(name).unwrap_or(column),
                ("s", style) => self.style = style.parse().unwrap_or(0),
                ("t", "n") => {}
                ("t", "s") => self.kind = Kind::SharedString,
                ("t", "b") => self.kind = Kind::Boolean,
                ("t", "d") => self.kind = Kind::Date,
                ("t", _) => self.kind = Kind::Text,
                _ => {}
            }
        }
    }

    fn write(&mut self, shared: &Shared, grid: &mut Grid) {
        let plain = CellStyle::default();
        let style = shared.styles.get(self.style).unwrap_or(&plain);
        let value = self.value.trim();
        self.shown.clear();
        match self.kind {
            _ if !self.has_value && !self.has_formula => return,
            // A program that writes a formula without working it out saves no value.
            _ if !self.has_value && self.formula.is_empty() => {
                self.shown += "=(the formula above, filled on)"
            }
            _ if !self.has_value => self.shown.extend(["=", self.formula.trim_start_matches('=')]),
            Kind::Number => match value.parse() {
                Ok(number) => style.format.write(number, shared.epoch, &mut self.shown),
                Err(_) => self.shown += value,
            },
            Kind::SharedString => {
                let string = value.parse().ok().and_then(|index| shared.strings.get(index));
                self.shown += string.unwrap_or("[missing text]");
            }
            Kind::Boolean => {
                self.shown += if matches!(value, "0" | "false") { "FALSE" } else { "TRUE" }
            }
            Kind::Date => self.shown += value.trim_end_matches('Z').trim_end_matches("T00:00:00"),
            Kind::Text => self.shown += &unescaped(value),
        }
        style.mark(&mut self.shown);
        grid.cell(self.column, &self.shown);
    }
}
