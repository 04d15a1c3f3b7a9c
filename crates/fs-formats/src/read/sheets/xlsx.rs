//! Excel, since 2007.

use std::collections::HashMap;

use roxmltree::Node;

use super::cells::{self, CellStyle, Cells, Shared};
use super::number::{Epoch, NumberFormat};
use super::strings::{SharedStrings, unescaped};
use crate::read::ooxml::{Drawing, Element, Links, Package, parse};
use crate::read::prose::Prose;
use crate::{Entry, Error, Extract, Part, Remark, Unit, Unread, Wanted};

pub(crate) fn read(bytes: &[u8], wanted: &Wanted) -> Result<Extract, Error> {
    let package = Package::open(bytes)?;
    let main_part = package.main_part("xl/workbook.xml");
    if main_part.ends_with(".bin") {
        return super::xlsb::read(bytes, wanted);
    }
    let source = package.source(&main_part)?;
    let workbook = parse(&source.xml)?;
    let workbook = workbook.root_element();
    let shared = shared(&package, workbook, &source.links)?;

    let sheets: Vec<_> = workbook.child("sheets").into_iter().flat_map(Element::elements).collect();
    let part_name = |sheet: Node<'_, '_>| sheet.link_id().and_then(|id| source.links.target(id));
    let mut extract =
        Extract { unit: Some(Unit::Sheet), total: sheets.len() as u32, ..Extract::default() };
    for sheet in &sheets {
        let name = unescaped(sheet.attribute("name").unwrap_or_default()).into_owned();
        extract.contents.push(Entry { name, rows: 0 });
    }

    let mut is_counted = vec![false; sheets.len()];
    let mut room = Some(wanted.enough_bytes);
    for number in wanted.numbers_in(&extract)? {
        let Some(enough_bytes) = room else { break };
        let index = number as usize - 1;
        let mut part = Part { number, ..Part::default() };
        if sheets[index].attribute("state").is_some_and(|state| state != "visible") {
            part.remark = Some(Remark::Hidden);
        }
        // A sheet of macros has no part.
        if let Some(name) = part_name(sheets[index]) {
            match read_sheet(&package, name, &shared, enough_bytes, &mut part) {
                Ok(rows) => extract.contents[index].rows = rows,
                Err(error) if sheets.len() == 1 => return Err(error),
                Err(_) => part.remark = Some(Remark::Unreadable),
            }
        }
        is_counted[index] = !part.is_cut;
        room = if enough_bytes == usize::MAX {
            room
        } else {
            enough_bytes.checked_sub(part.body.len())
        };
        extract.parts.push(part);
    }
    for index in (0..sheets.len()).filter(|index| !is_counted[*index]) {
        let rows = part_name(sheets[index])
            .and_then(|name| package.stream_xml(name, cells::count_rows).ok());
        extract.contents[index].rows = rows.unwrap_or(0);
    }
    extract.damage = package.damage();
    Ok(extract)
}

fn shared(package: &Package<'_>, workbook: Node<'_, '_>, links: &Links) -> Result<Shared, Error> {
    let mut shared = Shared::default();
    if let Some(name) = links.first("sharedStrings").filter(|name| package.has(name)) {
        shared.strings = package.stream_xml(name, SharedStrings::read)?;
    }
    if let Some(name) = links.first("styles") {
        shared.styles = package.with_part(name, |root, _| cell_styles(root)).unwrap_or_default();
    }
    if workbook.child("workbookPr").is_some_and(|properties| properties.is_on("date1904")) {
        shared.epoch = Epoch::Year1904;
    }
    Ok(shared)
}

fn cell_styles(root: Node<'_, '_>) -> Vec<CellStyle> {
    let list = |name| root.child(name).into_iter().flat_map(Element::elements);
    let codes: HashMap<_, _> = list("numFmts")
        .filter_map(|format| format.number("numFmtId").zip(format.attribute("formatCode")))
        .collect();
    let struck_fonts: Vec<_> =
        list("fonts").map(|font| font.switch("strike") == Some(true)).collect();
    let style = |style: Node<'_, '_>| {
        let id = style.number("numFmtId").unwrap_or(0);
        let font = style.number("fontId").unwrap_or(0) as usize;
        CellStyle {
            format: NumberFormat::new(id, codes.get(&id).copied()),
            is_struck: struck_fonts.get(font) == Some(&true),
        }
    };
    list("cellXfs").map(style).collect()
}

/// Fills in `part`, and gives the number of its last row.
fn read_sheet(
    package: &Package<'_>,
    name: &str,
    shared: &Shared,
    enough_bytes: usize,
    part: &mut Part,
) -> Result<u32, Error> {
    let links = package.links_of(name);
    let Cells { grid, is_cut, objects } =
        package.stream_xml(name, |xml| cells::read(xml, shared, &links, enough_bytes))?;
    part.body = grid.text;
    part.is_cut = is_cut;
    part.unread.objects = objects;
    let asides = asides(package, &links, &mut part.unread);
    if !is_cut {
        part.body += asides.text();
    }
    Ok(grid.rows)
}

/// A sheet's comments, and the text of what is drawn on it.
fn asides(package: &Package<'_>, links: &Links, unread: &mut Unread) -> Prose {
    let mut out = Prose::default();
    for name in links.of_kind("comments") {
        package.with_part(name, |root, _| {
            for comment in root.child("commentList").into_iter().flat_map(Element::elements) {
                let label = format!("comment on {}", comment.attribute("ref").unwrap_or_default());
                out.aside(&label, &unescaped(&comment.plain_text()));
            }
        });
    }
    for name in links.of_kind("drawing") {
        package.with_part(name, |root, links| {
            for anchor in root.elements() {
                let mut text = Prose::default();
                Drawing { package, links, unread }.read(anchor, &mut text);
                if anchor.find("txBody").is_some() {
                    out.aside("text box", &text.flat());
                } else {
                    out.append(&text);
                }
            }
        });
    }
    out
}
