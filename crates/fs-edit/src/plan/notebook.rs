//! Editing a notebook by its cells' source, while every other byte of its JSON stays as it is.

use std::collections::HashMap;

use fs_formats::{Cell, Document, Sample, Wanted, cells_of_notebook};
use fs_text::{Editable, Splice};
use serde_json::value::RawValue;

/// Stands for a cell's marker in the text that is edited.
const MARKER: char = '\u{fff9}';

/// Stands for a line of output there, so that no edit matches it and the lines keep their numbers.
const OUTPUT: char = '\u{fffc}';

pub(crate) struct Notebook {
    cells: Vec<Cell>,
    /// What reading it gives.
    document: Document,
}

impl Notebook {
    /// The notebook that the file called `name` is, if it is one.
    pub(crate) fn of(name: &str, json: &str) -> Option<Self> {
        let format = Sample { name, ..Sample::of(json.as_bytes()) }.format()?;
        let cells = cells_of_notebook(json)?;
        let mut document = Document::default();
        document.extend(format.read(json.into(), &Wanted::default()).ok()?);
        Some(Self { cells, document })
    }

    pub(crate) fn text(&self) -> &str {
        self.document.text()
    }

    /// All the cells' source as one text.
    pub(super) fn sources(&self) -> Editable {
        let mut text = String::new();
        let mut lines = 0;
        for (cell, part) in self.cells.iter().zip(self.document.parts()) {
            for _ in lines + 1..part.first_line {
                text.extend([OUTPUT, '\n']);
            }
            lines = lines.max(part.first_line - 1) + 1 + cell.source.lines().count() as u64;
            text.extend([MARKER, '\n']);
            text += &cell.source;
            if lacks_line_end(&cell.source) {
                text.push('\n');
            }
        }
        Editable::in_encoding(text.into(), Some(fs_text::UTF_8), None)
            .expect("its encoding is given")
    }

    /// What makes `json` hold the `edited` sources, unless they no longer divide into its cells.
    pub(super) fn splices(&self, json: &str, edited: &str) -> Option<Vec<Splice<'static>>> {
        let pieces = Vec::from_iter(edited.split(MARKER));
        if pieces.len() != self.cells.len() + 1 || !pieces[0].is_empty() {
            return None;
        }
        let mut splices = Vec::new();
        for (cell, piece) in self.cells.iter().zip(&pieces[1..]) {
            let piece = piece.trim_prefix('\n');
            let (mut source, outputs) = piece.split_once(OUTPUT).unwrap_or((piece, ""));
            if outputs.contains(|character| character != OUTPUT && character != '\n') {
                return None;
            }
            if lacks_line_end(&cell.source) {
                source = source.trim_suffix('\n');
            }
            if source != cell.source {
                let text = spelled_like(&json[cell.span.clone()], source).into();
                splices.push(Splice { range: cell.span.clone(), text });
            }
        }
        Some(splices)
    }
}

fn lacks_line_end(source: &str) -> bool {
    !source.is_empty() && !source.ends_with('\n')
}

/// `source` as JSON with the layout of `old`, and with its very spelling of each line that stays.
fn spelled_like(old: &str, source: &str) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let Ok(old_lines) = serde_json::from_str::<Vec<&RawValue>>(old) else { return quoted(source) };
    if source.is_empty() {
        return "[]".to_owned();
    }
    let spelling =
        |line: &&RawValue| Some((serde_json::from_str(line.get()).ok()?, line.get().to_owned()));
    let spellings: HashMap<String, String> = old_lines.iter().filter_map(spelling).collect();
    let lines = source
        .split_inclusive('\n')
        .map(|line| spellings.get(line).cloned().unwrap_or_else(|| quoted(line)));

    let inside = &old[1..old.len() - 1];
    let before = &inside[..inside.len() - inside.trim_start().len()];
    let after = &inside[inside.trim_end().len().max(before.len())..];
    let separator = if before.is_empty() && inside.contains("\", \"") {
        ", ".to_owned()
    } else {
        format!(",{before}")
    };
    format!("[{before}{}{after}]", Vec::from_iter(lines).join(&separator))
}
