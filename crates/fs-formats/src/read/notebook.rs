//! Jupyter notebooks, in format 4: each cell's source, and its output in short.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Cell, Error, ErrorKind, Extract, Heading, Member, Part, Remark, Unit};

/// What all the outputs of a notebook share, as long as each gets between the next two.
const OUTPUT_BYTES: usize = 2400;
const MIN_OUTPUT_BYTES: usize = 90;
const MAX_OUTPUT_BYTES: usize = 1200;

/// The kinds of picture, and their extensions.
const PICTURES: [(&str, &str); 4] =
    [("image/png", "png"), ("image/jpeg", "jpg"), ("image/gif", "gif"), ("image/svg+xml", "svg")];

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<StoredCell<'a>>,
}

#[derive(Deserialize)]
struct StoredCell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: &'a RawValue,
    #[serde(default)]
    outputs: Vec<Value>,
    /// By name, and then by media type.
    #[serde(default)]
    attachments: Option<BTreeMap<String, Value>>,
}

/// What one cell has printed and drawn.
#[derive(Default)]
struct Output {
    text: String,
    pictures: Vec<Member>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let cells = parse(bytes)?;
    let outputs = outputs_of(&cells);
    let room = room_for_each(&outputs);
    let mut parts = Vec::new();
    for ((cell, output), number) in cells.iter().zip(&outputs).zip(1..) {
        let mut part = Part { number, body: cell.source(), ..Part::default() };
        match cell.cell_type.as_str() {
            "code" => {}
            "markdown" => {
                part.remark = Some(Remark::Markdown);
                part.headings = headings_in(&part.body);
            }
            _ => part.remark = Some(Remark::Raw),
        }
        if !part.body.is_empty() && !part.body.ends_with('\n') {
            part.body.push('\n');
        }
        match shortened(&output.text, room) {
            Some(short) => {
                part.body += &format!("[output, all in {}]\n{short}\n", output_name(number))
            }
            None if output.text.is_empty() => {}
            None => part.body += &format!("[output]\n{}\n", output.text),
        }
        for picture in &output.pictures {
            part.body += &format!("[image] {}\n", picture.path);
        }
        parts.push(part);
    }
    let is_abridged = outputs.iter().any(|output| output.text.len() > room);
    Ok(Extract { is_abridged, ..Extract::whole(Some(Unit::Cell), parts) })
}

/// The pictures, and the whole of each output that the text shortens.
pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    let outputs = outputs_of(&parse(bytes)?);
    let room = room_for_each(&outputs);
    let mut members = Vec::new();
    for (output, number) in outputs.into_iter().zip(1..) {
        members.extend(output.pictures);
        if output.text.len() > room {
            members.push(Member { path: output_name(number), bytes: (output.text + "\n").into() });
        }
    }
    Ok(members)
}

pub(crate) fn cells(json: &str) -> Option<Vec<Cell>> {
    let located = |cell: &StoredCell<'_>| {
        let start = cell.source.get().as_ptr().addr() - json.as_ptr().addr();
        Cell { source: cell.source(), span: start..start + cell.source.get().len() }
    };
    Some(parse(json.as_bytes()).ok()?.iter().map(located).collect())
}

/// What isn't a notebook, as after a merge with conflicts, is left to be read as text.
fn parse(bytes: &[u8]) -> Result<Vec<StoredCell<'_>>, Error> {
    let json = bytes.trim_prefix(b"\xef\xbb\xbf");
    let notebook: Result<Notebook<'_>, _> = serde_json::from_slice(json);
    Ok(notebook
        .map_err(|cause| {
            Error::new(ErrorKind::NotADocument, format_args!("is no notebook: {cause}"))
        })?
        .cells)
}

impl StoredCell<'_> {
    fn source(&self) -> String {
        joined(&serde_json::from_str(self.source.get()).unwrap_or_default())
    }
}

/// A text may be stored whole, or as a list of its lines.
fn joined(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

fn outputs_of(cells: &[StoredCell<'_>]) -> Vec<Output> {
    cells.iter().zip(1..).map(|(cell, number)| Output::of(cell, number)).collect()
}

impl Output {
    fn of(cell: &StoredCell<'_>, number: u32) -> Self {
        let mut output = Self::default();
        for attached in cell.attachments.iter().flat_map(BTreeMap::values) {
            output.add_picture(attached, number);
        }
        for stored in &cell.outputs {
            let data = &stored["data"];
            let text = match stored["output_type"].as_str() {
                Some("stream") => joined(&stored["text"]),
                Some("error") => error_text(stored),
                // Its text only says that it is a figure.
                _ if output.add_picture(data, number) => continue,
                _ => data_text(data),
            };
            output.text += &text;
            if !output.text.is_empty()
                && !output.text.ends_with('\n')
                && stored["output_type"] != "stream"
            {
                output.text.push('\n');
            }
        }
        output.text = as_a_terminal_shows(&output.text);
        output
    }

    /// Says whether `data` has one.
    fn add_picture(&mut self, data: &Value, cell: u32) -> bool {
        let Some((kind, extension)) = PICTURES.iter().find(|(kind, _)| data.get(kind).is_some())
        else {
            return false;
        };
        let mut bytes = joined(&data[kind]).into_bytes();
        if *extension != "svg" {
            bytes.retain(|byte| !byte.is_ascii_whitespace());
            bytes = BASE64_STANDARD.decode(bytes).unwrap_or_default();
        }
        let path = format!("cell-{cell}-{}.{extension}", self.pictures.len() + 1);
        self.pictures.push(Member { path, bytes });
        true
    }
}

fn error_text(error: &Value) -> String {
    let lines = error["traceback"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let traceback = lines.collect::<Vec<_>>().join("\n");
    if traceback.is_empty() {
        format!("{}: {}", joined(&error["ename"]), joined(&error["evalue"]))
    } else {
        traceback
    }
}

fn data_text(data: &Value) -> String {
    let plain = joined(&data["text/plain"]);
    // Such as `<IPython.core.display.HTML object>`.
    let is_stand_in =
        plain.is_empty() || plain.starts_with('<') && plain.ends_with('>') && !plain.contains('\n');
    let mut richer = ["text/markdown", "text/latex"].into_iter().filter_map(|kind| data.get(kind));
    match (richer.next(), data.get("text/html")) {
        (Some(text), _) if is_stand_in => joined(text),
        (None, Some(html)) if is_stand_in => super::html::part(&joined(html)).body,
        _ => plain,
    }
}

/// Without colours, and with only the last state of a line that a progress bar has redrawn.
fn as_a_terminal_shows(text: &str) -> String {
    let mut shown = String::new();
    for line in text.lines() {
        let last = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
        for (index, piece) in last.split("\u{1b}[").enumerate() {
            let after_code = piece.split_once(|character: char| character.is_ascii_alphabetic());
            shown += if index == 0 { piece } else { after_code.unwrap_or_default().1 };
        }
        shown.push('\n');
    }
    shown.trim_end().trim_start_matches('\n').to_owned()
}

fn room_for_each(outputs: &[Output]) -> usize {
    let mut lengths = Vec::from_iter(outputs.iter().map(|output| output.text.len()));
    lengths.sort_unstable();
    // What the short ones don't need goes to the others.
    let mut left = OUTPUT_BYTES;
    for (index, length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if *length > share {
            return share.clamp(MIN_OUTPUT_BYTES, MAX_OUTPUT_BYTES);
        }
        left -= length;
    }
    MAX_OUTPUT_BYTES
}

/// The start and the end of `text`, if it is over `room`. The end has a result or an error.
fn shortened(text: &str, room: usize) -> Option<String> {
    if text.len() <= room {
        return None;
    }
    let start = &text[..text.floor_char_boundary(room / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - room / 2)..];
    let start = start.rsplit_once('\n').map_or(start, |(whole_lines, _)| whole_lines);
    let end = end.split_once('\n').map_or(end, |(_, whole_lines)| whole_lines);
    Some(format!("{start}\n…\n{end}"))
}

fn output_name(cell: u32) -> String {
    format!("cell-{cell}.txt")
}

fn headings_in(markdown: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut is_in_code = false;
    for (text, line) in markdown.lines().zip(1..) {
        is_in_code ^= text.starts_with("```");
        let title = text.trim_start_matches('#');
        let level = text.len() - title.len();
        if !is_in_code && (1..=6).contains(&level) && title.starts_with(' ') {
            headings.push(Heading { level: level as u8, title: title.trim().to_owned(), line });
        }
    }
    headings
}
