//! What there is to say about a page of a file.

use fs_text::{Document, Encoding, Format, Image, Page, Position, Remark, UTF_8, Unit};

use super::members::Listed;
use crate::format::{counted, cut, quoted};

/// Which part of a text `page` is. `size` is the whole text's, where that is known.
pub(super) fn range(start: Position, page: &Page, size: Option<u64>) -> String {
    let of_size = size.map(|size| format!(" of {size}")).unwrap_or_default();
    let end = page.end.offset;
    let Some(first) = start.line else { return format!("bytes {}-{end}{of_size}", start.offset) };
    let last = (first + page.lines()).saturating_sub(1);
    match page.is_last {
        true => format!("lines {first}-{last} of {last}"),
        false if page.line_ends == 0 => {
            format!("part of line {first}, bytes {}-{end}{of_size}", start.offset)
        }
        false if size.is_none() => format!("lines {first}-{last}"),
        false => format!("lines {first}-{last}, to byte {end}{of_size}"),
    }
}

pub(super) fn encoding(
    encoding: &'static Encoding,
    is_certain: bool,
    undecodable: usize,
) -> Option<String> {
    let name = encoding.name();
    match undecodable {
        0 if encoding == UTF_8 => None,
        0 if is_certain => Some(format!("decoded from {name}")),
        0 => Some(format!("decoded from {name}, a guess (encoding overrides it)")),
        count => Some(format!(
            "{} did not decode as {name} (encoding overrides it)",
            counted(count, "byte")
        )),
    }
}

pub(super) fn document(
    document: &Document,
    start: Position,
    page: &Page,
    attachments: &Listed,
) -> Vec<String> {
    let unit = document.extent().map(|(unit, _)| unit);
    let mut notes = vec![match document.extent() {
        Some((Unit::Message, total)) => format!(
            "a mailbox of {}; add /N.eml to its path for one with its attachments",
            counted(total, "message")
        ),
        Some((Unit::Cell, total)) => format!(
            "a notebook of {}; add /NAME to its path for an image or a whole output",
            counted(total, "cell")
        ),
        Some((unit, total)) => {
            format!("text of a document with {}", counted(total, &unit.to_string()))
        }
        None => "text of a document".into(),
    }];
    for (remark, meaning) in [
        (Remark::Scanned, "scanned, with no text to extract"),
        (Remark::Unreadable, "text could not be decoded"),
    ] {
        let pages = spans(document.parts_marked(remark));
        if !pages.is_empty() {
            notes.push(format!("{} {pages}: {meaning}", unit.unwrap_or(Unit::Page)));
        }
    }
    if !document.has_text() && notes.len() == 1 {
        notes.push("it holds no text".into());
    }
    if document.tracked_changes() > 0 {
        let changes = counted(document.tracked_changes(), "tracked change");
        notes.push(format!("{changes}, as [-deleted-] and [+inserted+]"));
    }
    let shown = start.offset as usize..page.end.offset as usize;
    let unread = document.unread_in(shown.clone());
    let counts = [
        (unread.pictures, "picture"),
        (unread.charts, "chart"),
        (unread.objects, "embedded object"),
    ];
    let mut missing: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| counted(*count, what))
        .collect();
    if document.attachments() > 0 {
        missing.push(attached(document.attachments(), attachments));
    }
    if !missing.is_empty() {
        notes.push(format!("not read: {}", missing.join(", ")));
    }

    let parts = Vec::from_iter(document.parts().filter(|part| shown.contains(&part.offset)));
    let figures = spans(
        parts.iter().filter(|part| part.remark == Some(Remark::Figure)).map(|part| part.number),
    );
    let is_drawn = unit == Some(Unit::Page) && fs_text::Kind::Image.has_reader();
    if is_drawn && !figures.is_empty() {
        notes.push(format!("page {figures}: mostly a figure; set view=image to see it"));
    } else if is_drawn
        && (unread.pictures > 0 || parts.iter().any(|part| part.remark == Some(Remark::Unreadable)))
    {
        notes.push("set view=image to see a page".into());
    } else if unread.pictures > 0 && document.holds_its_pictures() {
        notes.push("list_directory on this file names the pictures in it".into());
    }
    notes.extend(
        document.damage().map(|damage| format!("it is damaged, so text may be missing: {damage}")),
    );
    notes
}

fn attached(count: u32, listed: &Listed) -> String {
    let count = counted(count, "attachment");
    let count =
        if listed.has_others { format!("{count}, not all within the rules") } else { count };
    if listed.files.is_empty() {
        return count;
    }
    let paths =
        listed.files.iter().map(|(path, _)| serde_json::Value::from(path.to_string()).to_string());
    let more = if listed.is_all { "" } else { ", and more that list_directory names" };
    format!("{count} ({}{more})", Vec::from_iter(paths).join(", "))
}

/// Rising numbers as `1-3,7`.
fn spans(numbers: impl Iterator<Item = u32>) -> String {
    let numbers = Vec::from_iter(numbers);
    let span = |run: &[u32]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    let spans: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(span).collect();
    cut(&spans.join(","), 100).into_owned()
}

/// What to call an archive, which may be some program's document.
pub(super) fn archive(format: &dyn Format, description: Option<String>) -> String {
    match description.filter(|description| description.contains("document")) {
        Some(description) => {
            format!("its format is {description}, whose text can't be read; it is a zip archive")
        }
        None => format!("a {} archive", format.name()),
    }
}

pub(super) fn members(archive: &str, listed: &Listed) -> String {
    let others = if listed.has_others {
        "; links, sparse files and what is off limits are left out"
    } else {
        ""
    };
    let what = match (listed.files.len(), listed.is_all) {
        (0, true) => format!("{archive} with no file to show"),
        (_, true) => format!("{archive}; these are its files and their sizes"),
        (_, false) => format!(
            "{archive}; these are some of its files, and list_directory or search_files gives the rest"
        ),
    };
    what + others
}

/// About the pages that follow as pictures.
pub(super) fn pictures(images: &[&Image]) -> Vec<String> {
    let Some(first) = images.first() else { return Vec::new() };
    let pages = spans(images.iter().map(|image| image.page));
    let mut notes =
        vec![format!("page {pages} of {} as {}", first.pages, counted(images.len(), "picture"))];
    let lacking =
        spans(images.iter().filter(|image| !image.undrawn.is_empty()).map(|image| image.page));
    if !lacking.is_empty() {
        notes.push(format!("page {lacking}: some text isn't drawn, since the file lacks its font; set view=text to read it"));
    }
    notes
}

/// Every sheet's name and size, in at most `room` bytes.
pub(super) fn sheets(document: &Document, room: usize) -> Option<String> {
    let sheets = document.contents().iter();
    let sheets: Vec<_> = sheets
        .map(|sheet| format!("{} ({})", quoted(&sheet.name), counted(sheet.rows, "row")))
        .collect();
    (!sheets.is_empty()).then(|| format!("sheets: {}", cut(&sheets.join(", "), room)))
}

pub(super) fn image(image: &Image, file_bytes: u64) -> String {
    let ((width, height), (shown_width, shown_height)) = (image.original_size, image.size);
    let scaled = if image.size == image.original_size {
        String::new()
    } else {
        format!(", scaled down to {shown_width}x{shown_height}")
    };
    let page = match image.pages {
        1 => String::new(),
        pages => format!("; page {} of {pages} (pages gives another)", image.page),
    };
    format!("image of {width}x{height} pixels and {file_bytes} bytes{scaled}{page}")
}
