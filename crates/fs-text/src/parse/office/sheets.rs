//! Workbooks as one line per row, with tabs between cells.
//!
//! This reads the cells themselves: the library's common form stops at 10,000 rows.

use std::borrow::Cow;
use std::fmt::Write;

use office_oxide::xls::{self, XlsDocument};
use office_oxide::xlsx::{self, CellRef, SheetState, XlsxDocument};

use crate::document::{Part, Remark};

pub(super) fn of_new(workbook: &XlsxDocument) -> Vec<Part<String>> {
    let (date_styles, mut value) = (workbook.date_style_indices(), String::new());
    let sheet = |(sheet, number): (&xlsx::Worksheet, u32)| {
        let mut grid = Grid::default();
        for row in &sheet.rows {
            for cell in &row.cells {
                value.clear();
                let time_format = cell
                    .style_index
                    .filter(|style| date_styles.contains(style))
                    .and_then(|style| workbook.styles.as_ref()?.number_format_for(style));
                match (&cell.value, time_format.filter(|code| has_no_date(code))) {
                    (xlsx::CellValue::Number(days), Some(code)) => {
                        value = clock(if code.contains('[') { *days } else { days.fract() })
                    }
                    _ => workbook.write_cell_value_fast(cell, &mut value, &date_styles),
                }
                grid.cell(
                    cell.reference.col,
                    if matches!(cell.value, xlsx::CellValue::Number(_) | xlsx::CellValue::Date(_)) {
                        tidy_date(&value)
                    } else {
                        &value
                    },
                );
            }
            grid.end_row();
        }
        sheet.comments.iter().for_each(|comment| {
            grid.aside(&format!("comment on {}", comment.cell_ref), &comment.text)
        });
        sheet.text_shapes.iter().for_each(|shape| grid.aside("text box", &shape.text));
        Part {
            number,
            name: Some(sheet.name.clone()),
            remark: (sheet.state != SheetState::Visible).then_some(Remark::Hidden),
            body: grid.text,
        }
    };
    workbook.worksheets.iter().zip(1..).map(sheet).collect()
}

pub(super) fn of_old(workbook: &XlsDocument) -> Vec<Part<String>> {
    let sheet = |(sheet, number): (&xls::Sheet, u32)| {
        let mut grid = Grid::default();
        for (row_index, row) in sheet.rows.iter().enumerate() {
            for (column, cell) in row.iter().enumerate() {
                let shown = sheet.display_text(row_index, column).unwrap_or_default();
                let shown = match cell {
                    // The format's code is out of reach here, but no real date lies in early 1900.
                    xls::CellValue::Number(days)
                        if shown.starts_with("1900-0") || shown.starts_with("1899-12") =>
                    {
                        Cow::Owned(clock(*days))
                    }
                    xls::CellValue::Number(_) => tidy_date(&shown).into(),
                    _ => shown[..].into(),
                };
                grid.cell(column as u32, &shown);
            }
            grid.end_row();
        }
        for comment in &sheet.comments {
            grid.aside(
                &format!(
                    "comment on {}",
                    CellRef { col: comment.col.into(), row: comment.row.into() }
                ),
                &comment.text,
            );
        }
        Part {
            number,
            name: Some(sheet.name.clone()),
            remark: sheet.hidden.then_some(Remark::Hidden),
            body: grid.text,
        }
    };
    workbook.sheets.iter().zip(1..).map(sheet).collect()
}

/// Empty rows are left out, and empty cells keep their tab so that columns stay in line.
#[derive(Default)]
struct Grid {
    text: String,
    /// The column that the current row has reached, once it has a value.
    column: Option<u32>,
}

impl Grid {
    fn cell(&mut self, column: u32, value: &str) {
        if !value.trim().is_empty() {
            let tabs = self
                .column
                .replace(column)
                .map_or(column, |last| column.saturating_sub(last).max(1));
            self.text.extend(std::iter::repeat_n('\t', tabs as usize));
            self.text.extend(
                value
                    .trim()
                    .chars()
                    .map(|character| if character.is_control() { ' ' } else { character }),
            );
        }
    }

    fn end_row(&mut self) {
        self.text.extend(self.column.take().map(|_| '\n'));
    }

    fn aside(&mut self, label: &str, text: &str) {
        _ = writeln!(self.text, "[{label}] {}", text.trim().replace(char::is_control, " "));
    }
}

/// Whether a date format shows only a time of day or a duration, as `h:mm` and `[h]:mm:ss` do.
fn has_no_date(code: &str) -> bool {
    let unquoted: String = code.to_ascii_lowercase().split('"').step_by(2).collect();
    let bare = unquoted.replace("[red]", "");
    bare.contains(['h', 's']) && !bare.contains(['d', 'y'])
}

fn clock(days: f64) -> String {
    let seconds = (days.abs() * 86_400.0).round() as u64;
    format!(
        "{}{:02}:{:02}:{:02}",
        if days < 0.0 { "-" } else { "" },
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn tidy_date(shown: &str) -> &str {
    shown.strip_suffix("T00:00:00").unwrap_or(shown)
}
