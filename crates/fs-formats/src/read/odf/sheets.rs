//! Spreadsheets. A cell holds both its value and the text that it shows.

use roxmltree::Node;

use super::styles::Styles;
use super::text::Reader;
use crate::read::ooxml::{Element, Package};
use crate::read::prose::{Prose, Style, comment_by};
use crate::read::sheets::grid::{Grid, cell_name};
use crate::{Entry, Extract, Part, Remark, Unit};

/// No program has more.
const MAX_ROWS: u32 = 1 << 24;
const MAX_COLUMNS: u32 = 16_384;

struct Sheet<'r, 'a, 'x> {
    reader: Reader<'r, 'a, 'x>,
    styles: &'r Styles<'a, 'x>,
    grid: Grid,
    /// How many rows and described columns there have been.
    rows: u32,
    columns: u32,
    hidden_columns: Vec<(u32, u32)>,
    merged: Vec<String>,
    /// Comments and drawings.
    asides: Prose,
}

pub(super) fn read<'a, 'x>(
    body: Node<'a, 'x>,
    package: &Package<'_>,
    styles: &Styles<'a, 'x>,
) -> Extract {
    let mut parts = Vec::new();
    let mut contents = Vec::new();
    for (table, number) in body.named("table").zip(1..) {
        let mut sheet = Sheet {
            reader: Reader::new(package, styles),
            styles,
            grid: Grid::default(),
            rows: 0,
            columns: 0,
            hidden_columns: Vec::new(),
            merged: Vec::new(),
            asides: Prose::default(),
        };
        sheet.read(table);
        sheet.grid.aside("merged", &sheet.merged.join(", "));
        contents.push(Entry {
            name: table.attribute("name").unwrap_or_default().to_owned(),
            rows: sheet.grid.rows,
        });
        let is_hidden = styles.property(table, "table", "display") == Some("false");
        parts.push(Part {
            number,
            remark: is_hidden.then_some(Remark::Hidden),
            body: sheet.grid.text + sheet.asides.text(),
            unread: sheet.reader.unread,
            ..Part::default()
        });
    }
    Extract { contents, ..Extract::whole(Some(Unit::Sheet), parts) }
}

impl<'a, 'x> Sheet<'_, 'a, 'x> {
    fn read(&mut self, parent: Node<'a, 'x>) {
        for node in parent.elements() {
            match node.name() {
                "table-column" => {
                    let first = self.columns;
                    self.columns = first.saturating_add(copies(node, "number-columns-repeated"));
                    if is_hidden(node) {
                        self.hidden_columns
                            .push((first.min(MAX_COLUMNS), (self.columns - 1).min(MAX_COLUMNS)));
                    }
                }
                "table-row" => self.row(node),
                "shapes" => self.reader.blocks(node, &mut self.asides),
                _ => self.read(node),
            }
        }
    }

    fn row(&mut self, row: Node<'a, 'x>) {
        if self.rows == 0 {
            self.grid.hidden_columns(&self.hidden_columns);
        }
        let mut values = Vec::new();
        let mut column = 0;
        for cell in row.elements() {
            let end = column + copies(cell, "number-columns-repeated").min(MAX_COLUMNS - column);
            self.note_extras(cell, column);
            let shown = self.shown(cell);
            if !shown.is_empty() {
                values.push((column..end, shown));
            }
            column = end;
        }
        let end = self.rows.saturating_add(copies(row, "number-rows-repeated")).min(MAX_ROWS);
        // A sheet's empty end is one row that is repeated a million times.
        for number in (self.rows + 1..=end).take_while(|_| !values.is_empty()) {
            self.grid.start_row(number, is_hidden(row));
            for (columns, value) in &values {
                columns.clone().for_each(|column| self.grid.cell(column, value));
            }
        }
        self.rows = end;
    }

    fn note_extras(&mut self, cell: Node<'a, 'x>, column: u32) {
        let columns = copies(cell, "number-columns-spanned").min(MAX_COLUMNS);
        let rows = copies(cell, "number-rows-spanned").min(MAX_ROWS);
        if columns > 1 || rows > 1 {
            let last = cell_name(column + columns - 1, self.rows + rows - 1);
            self.merged.push(format!("{}:{last}", cell_name(column, self.rows)));
        }
        for child in cell.elements().filter(|child| child.name() != "p") {
            if child.name() == "annotation" {
                let author = child.child("creator").and_then(|author| author.text());
                let label = format!("{} on {}", comment_by(author), cell_name(column, self.rows));
                self.asides.aside(&label, &self.reader.flat(child));
            } else {
                self.reader.block(child, &mut self.asides);
            }
        }
    }

    fn shown(&mut self, cell: Node<'a, 'x>) -> String {
        if !cell.has_children()
            && cell.attribute("value-type").or(cell.attribute("formula")).is_none()
        {
            return String::new();
        }
        if let Some(date) = cell.attribute("date-value") {
            return date.trim_end_matches("T00:00:00").to_owned();
        }
        let style = self.styles.text(cell, "table-cell", Style::default());
        let text =
            Vec::from_iter(cell.named("p").map(|paragraph| self.reader.words(paragraph, style)))
                .join(" ");
        let text = text.trim();
        let number = cell.attribute("value");
        let is_loss = number.is_some_and(|number| number.starts_with('-'));
        let shows_loss = text.contains(['-', '−', '('])
            || ["CR", "Cr", "DR", "Dr"].iter().any(|side| text.ends_with(side))
            || !text.contains(['1', '2', '3', '4', '5', '6', '7', '8', '9']);
        if text.is_empty() || number.is_some() && text.starts_with("##") {
            let raw = ["value", "string-value", "boolean-value", "time-value"]
                .into_iter()
                .find_map(|name| cell.attribute(name));
            // A formula starts with the name of its syntax, as in `of:=SUM([.A1:.A9])`.
            let formula = || {
                cell.attribute("formula")
                    .and_then(|it| Some(&it[it.find('=')?..]))
                    .filter(|_| !cell.has_children())
            };
            raw.or_else(formula).unwrap_or_default().to_owned()
        } else if is_loss && !shows_loss {
            format!("-{text}")
        } else {
            text.to_owned()
        }
    }
}

fn copies(node: Node<'_, '_>, attribute: &str) -> u32 {
    node.number(attribute).unwrap_or(1).max(1)
}

fn is_hidden(node: Node<'_, '_>) -> bool {
    matches!(node.attribute("visibility"), Some("collapse" | "filter"))
}
