//! Word, Excel and PowerPoint, new and old, with `office_oxide`.

mod prose;
mod sheets;

use std::io::Cursor;

use office_oxide::cfb::CfbReader;
use office_oxide::{Document, DocumentFormat};

use super::{damaged, locked};
use crate::document::{Extract, Unit};
use crate::{Error, ErrorKind, Format};

pub(super) fn extract(bytes: Vec<u8>, format: Format) -> Result<Extract, Error> {
    let format = match format {
        Format::Docx => DocumentFormat::Docx,
        Format::Xlsx => DocumentFormat::Xlsx,
        Format::Pptx => DocumentFormat::Pptx,
        _ => compound_format(&bytes)?,
    };
    // The library tells these failures apart by their text alone.
    let document =
        Document::from_reader(Cursor::new(bytes), format).map_err(|cause| {
            match cause.to_string() {
                why if why.contains("encrypted") => locked(),
                why if why.contains("limit") || why.contains("exceed") => {
                    Error::new(ErrorKind::TooLarge, format_args!("unpacks to too much: {why}"))
                }
                why => damaged(why),
            }
        })?;

    let (unit, parts) = match (document.as_xlsx(), document.as_xls(), document.format()) {
        (Some(workbook), ..) => (Some(Unit::Sheet), sheets::of_new(workbook)),
        (_, Some(workbook), _) => (Some(Unit::Sheet), sheets::of_old(workbook)),
        (.., DocumentFormat::Pptx | DocumentFormat::Ppt) => {
            (Some(Unit::Slide), prose::slides(&document.to_ir()))
        }
        _ => (None, vec![prose::whole(&document.to_ir())]),
    };
    let damage = document.damage().into_iter().next().map(|damage| damage.detail);
    Ok(Extract { unit, total: parts.len() as u32, parts, damage })
}

fn compound_format(bytes: &[u8]) -> Result<DocumentFormat, Error> {
    let container = CfbReader::new(Cursor::new(bytes)).map_err(damaged)?;
    if container.has_root_entry("EncryptedPackage") {
        return Err(locked());
    }
    let streams = [
        ("WordDocument", DocumentFormat::Doc),
        ("Workbook", DocumentFormat::Xls),
        ("Book", DocumentFormat::Xls),
        ("PowerPoint Document", DocumentFormat::Ppt),
    ];
    let found = streams.into_iter().find(|(stream, _)| container.has_root_entry(stream));
    found
        .map(|(_, format)| format)
        .ok_or_else(|| Error::new(ErrorKind::NotADocument, "is no Office document"))
}
