//! The container of Office files before 2007, with `office_oxide`.

use std::io::Cursor;

use office_oxide::cfb::{BlipImage, CfbReader};
use office_oxide::{doc::DocDocument, ppt::PptDocument, xls::XlsDocument};

use crate::{Error, ErrorKind, Extract, Member};

pub(super) type Container<'a> = CfbReader<Cursor<&'a [u8]>>;

/// The stream that every message of Outlook's has.
const MESSAGE: &str = "__properties_version1.0";

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let mut container = CfbReader::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    let has = |stream| container.has_root_entry(stream);
    let mut extract = if has("EncryptedPackage") {
        Err(Error::locked())
    } else if has("WordDocument") {
        super::word::read_doc(bytes, &mut container)
    } else if has("Workbook") || has("Book") {
        super::sheets::read_xls(bytes, &mut container)
    } else if has("PersistentStorage Directory") {
        Err(Error::new(ErrorKind::NotBuiltIn, "is from PowerPoint 95; save it in a later format"))
    } else if has("PowerPoint Document") {
        super::ppt::read(bytes, &mut container)
    } else if has(MESSAGE) {
        super::mail::outlook::read(bytes)
    } else {
        Err(Error::new(ErrorKind::NotADocument, "is no Office document"))
    }?;
    if !container.truncated_streams().is_empty() {
        extract.damage = Some("it is cut short".to_owned());
    }
    Ok(extract)
}

pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    let container = CfbReader::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    let has = |stream| container.has_root_entry(stream);
    let file = Cursor::new(bytes);
    if has("WordDocument") {
        Ok(numbered(DocDocument::from_reader(file).map_err(failure)?.images()))
    } else if has("Workbook") {
        Ok(numbered(XlsDocument::from_reader(file).map_err(failure)?.images()))
    } else if has("PowerPoint Document") {
        Ok(numbered(PptDocument::from_reader(file).map_err(failure)?.images()))
    } else if has(MESSAGE) {
        super::mail::outlook::members(bytes)
    } else {
        Ok(Vec::new())
    }
}

fn numbered(images: &[BlipImage]) -> Vec<Member> {
    let member = |(image, number): (&BlipImage, u32)| Member {
        path: format!("image{number}.{}", image.format.extension()),
        bytes: image.data.clone(),
    };
    images.iter().zip(1..).map(member).collect()
}

/// `office_oxide` tells these failures apart by their text alone.
pub(super) fn failure(cause: impl ToString) -> Error {
    let why = cause.to_string();
    if why.contains("encrypted") {
        Error::locked()
    } else if why.contains("limit") || why.contains("exceed") {
        Error::new(ErrorKind::TooLarge, format_args!("unpacks to too much: {why}"))
    } else {
        Error::damaged(why)
    }
}
