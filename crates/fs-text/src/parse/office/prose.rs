//! Word documents and slides as lightly marked text.
//!
//! It looks like Markdown, but nothing is escaped, so that a search finds what the author wrote.

use std::fmt::Write;

use office_oxide::ir::{DocumentIR, Element, InlineContent, List, Note, Section};

use crate::document::{Part, Remark};

pub(super) fn whole(document: &DocumentIR) -> Part<String> {
    let mut body = String::new();
    document.sections.iter().for_each(|section| elements(&section.elements, &mut body));
    // Each header and footer once, however many sections repeat it.
    let mut seen = std::collections::HashSet::new();
    for margin in
        document.sections.iter().flat_map(margins).filter(|margin| seen.insert(margin.clone()))
    {
        body += &margin;
    }
    Part { number: 1, body, ..Part::default() }
}

pub(super) fn slides(document: &DocumentIR) -> Vec<Part<String>> {
    let slide = |(section, number): (&Section, u32)| {
        let mut body = String::new();
        elements(&section.elements, &mut body);
        if let Some(title) = section
            .title
            .as_ref()
            .filter(|title| !body.contains(title.lines().next().unwrap_or_default().trim()))
        {
            body.insert_str(0, &format!("# {title}\n"));
        }
        body.extend(labelled("notes", section.speaker_notes.as_deref().unwrap_or_default()));
        Part { number, name: None, remark: section.hidden.then_some(Remark::Hidden), body }
    };
    document.sections.iter().zip(1..).map(slide).collect()
}

fn margins(section: &Section) -> impl Iterator<Item = String> {
    let headers = [&section.header, &section.first_page_header, &section.even_page_header]
        .map(|margin| ("header", margin));
    let footers = [&section.footer, &section.first_page_footer, &section.even_page_footer]
        .map(|margin| ("footer", margin));
    headers
        .into_iter()
        .chain(footers)
        .filter_map(|(label, margin)| labelled(label, &margin.as_ref()?.content))
}

fn elements(content: &[Element], out: &mut String) {
    for element in content {
        match element {
            Element::Heading(heading) => line(
                &format!("{} ", "#".repeat(heading.level.clamp(1, 6).into())),
                &inline(&heading.content),
                out,
            ),
            Element::Paragraph(paragraph) => line("", &inline(&paragraph.content), out),
            Element::List(items) => list(items, 0, out),
            Element::Table(table) => {
                line("", table.caption.as_deref().unwrap_or_default(), out);
                for row in &table.rows {
                    let cells = row.cells.iter().map(|cell| {
                        flat(&cell.content) + &"\t".repeat(cell.col_span.clamp(1, 64) as usize)
                    });
                    line("", &cells.collect::<String>(), out);
                }
            }
            Element::Image(image) => line(
                "[image] ",
                &image.alt_text.as_deref().unwrap_or_default().replace('\n', " "),
                out,
            ),
            Element::TextBox(text_box) => elements(&text_box.content, out),
            Element::CodeBlock(code) => line("", &code.content, out),
            Element::Footnote(note) | Element::Endnote(note) => {
                out.extend(labelled(&note_label(note), &note.content))
            }
            _ => {}
        }
    }
}

fn list(items: &List, depth: usize, out: &mut String) {
    for (item, number) in items.items.iter().zip(u64::from(items.start_number.unwrap_or(1))..) {
        let bullet = if items.ordered { format!("{number}.") } else { "-".into() };
        line(&format!("{}{bullet} ", "  ".repeat(depth)), &flat(&item.content), out);
        item.nested.iter().for_each(|nested| list(nested, depth + 1, out));
    }
}

fn inline(content: &[InlineContent]) -> String {
    let mut text = String::new();
    for piece in content {
        match piece {
            InlineContent::Text(span) => text += &span.text,
            InlineContent::LineBreak => text.push('\n'),
            InlineContent::FootnoteRef(note) | InlineContent::EndnoteRef(note) => {
                _ = write!(text, "[^{}]", note.note_id)
            }
            _ => {}
        }
    }
    text.replace(['\r', '\u{b}'], "\n")
}

fn note_label(note: &Note) -> String {
    note.author
        .as_ref()
        .map_or_else(|| format!("^{}", note.id), |author| format!("comment by {author}"))
}

fn labelled(label: &str, content: &[Element]) -> Option<String> {
    Some(flat(content)).filter(|text| !text.is_empty()).map(|text| format!("[{label}] {text}\n"))
}

/// `content` on one line, to fit a cell or a list item.
fn flat(content: &[Element]) -> String {
    let mut text = String::new();
    elements(content, &mut text);
    text.trim().replace(['\n', '\t'], " ")
}

fn line(prefix: &str, text: &str, out: &mut String) {
    if !text.trim().is_empty() {
        out.extend([prefix, text.trim_end(), "\n"]);
    }
}
