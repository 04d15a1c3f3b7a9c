//! What there is to say about a page of a file.

use fs_text::{Document, Encoding, Image, Page, Position, Remark, UTF_8};

use crate::format::counted;

/// Which part of a text `page` is. `size` is the whole text's, where that is known.
pub(super) fn range(start: Position, page: &Page, size: Option<u64>) -> String {
    let (of_size, end) =
        (size.map(|size| format!(" of {size}")).unwrap_or_default(), page.end.offset);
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

pub(super) fn document(document: &Document) -> Vec<String> {
    let mut notes = vec![match document.extent() {
        Some((unit, total)) => {
            format!("text of a document with {}", counted(total, &unit.to_string()))
        }
        None => "text of a document".into(),
    }];
    for (remark, meaning) in [
        (Remark::Scanned, "scanned, with no text to extract"),
        (Remark::Unreadable, "text could not be decoded"),
    ] {
        let pages: Vec<_> = document.parts_marked(remark).collect();
        let span = |run: &[u32]| {
            if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
        };
        let spans: Vec<_> = pages.chunk_by(|a, b| a + 1 == *b).map(span).collect();
        if !spans.is_empty() {
            notes.push(format!("page {}: {meaning}", crate::format::cut(&spans.join(","), 100)));
        }
    }
    notes.extend(
        document.damage().map(|damage| format!("it is damaged, so text may be missing: {damage}")),
    );
    notes
}

pub(super) fn image(image: &Image, file_bytes: u64) -> String {
    let ((width, height), (shown_width, shown_height)) = (image.original_size, image.size);
    let scaled = if image.size == image.original_size {
        String::new()
    } else {
        format!(", scaled down to {shown_width}x{shown_height}")
    };
    format!("image of {width}x{height} pixels and {file_bytes} bytes{scaled}")
}
