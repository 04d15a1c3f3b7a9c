//! Web pages, with `html5ever`, as a reader sees them.

mod math;
mod node;
mod styles;

use std::rc::Rc;

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};

use self::node::Tag;
use self::styles::Sheet;
use super::prose::{Inline, MAX_COLUMNS, Prose, Role, Style, numeral, tick_box};
use crate::{Error, Extract, Part, Unread};

/// What lies deeper gives only its words, so that no page can use up the stack.
const MAX_DEPTH: usize = 200;

/// A longer address is for tracking, and only its host is given.
const MAX_ADDRESS_BYTES: usize = 200;

const UNSHOWN: [&str; 8] =
    ["script", "style", "template", "noscript", "meta", "link", "rp", "datalist"];

#[rustfmt::skip]
const BLOCKS: [&str; 30] = [
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main", "nav", "option", "p",
    "section", "summary", "td", "th", "tr",
];

/// `bytes` have been decoded already, as they are when the page is read as it stands.
pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let page = part(&String::from_utf8_lossy(bytes));
    Ok(Extract { links_to_pictures: true, ..Extract::whole(None, vec![page]) })
}

pub(super) fn part(html: &str) -> Part {
    Page::default().read(&parse(html), &|_| None)
}

/// The body of a message.
pub(super) fn message(html: &str) -> String {
    Page { medium: Medium::Mail, ..Page::default() }.read(&parse(html), &|_| None).body
}

/// A page of a book. `linked` gives the style sheet at an address.
pub(super) fn chapter(source: &str, linked: &dyn Fn(&str) -> Option<String>) -> Part {
    // Read as HTML, `<title/>` would swallow all that follows.
    let page = if source.contains("xmlns") { parse_xml(source) } else { parse(source) };
    Page { medium: Medium::Book, ..Page::default() }.read(&page, linked)
}

/// An equation in MathML, as linear text.
pub(super) fn equation(xml: &str) -> String {
    math::linear(&parse_xml(xml).document, 0)
}

fn parse(html: &str) -> RcDom {
    html5ever::parse_document(RcDom::default(), Default::default()).one(html)
}

fn parse_xml(xml: &str) -> RcDom {
    xml5ever::driver::parse_document(RcDom::default(), Default::default()).one(xml)
}

/// Text being written.
#[derive(Default)]
struct Page {
    out: Prose,
    unread: Unread,
    /// The paragraph that hasn't ended, and what it is.
    inline: Inline,
    role: Role,
    /// How many lists are open.
    lists: usize,
    depth: usize,
    is_preformatted: bool,
    medium: Medium,
    sheet: Rc<Sheet>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Medium {
    #[default]
    Web,
    /// Every chapter repeats the book's title.
    Book,
    /// A quotation is what someone else wrote. Elsewhere it is often only an indent.
    Mail,
}

impl Page {
    fn read(mut self, page: &RcDom, linked: &dyn Fn(&str) -> Option<String>) -> Part {
        let mut sheet = Sheet::default();
        for node in page.document.all_named(&["style", "link"]).filter(|node| {
            node.attribute("media").is_none_or(|it| ["all", "screen"].contains(&&*it))
        }) {
            sheet.add(
                &node
                    .attribute("href")
                    .and_then(|address| linked(&address))
                    .unwrap_or_else(|| node.own_text()),
            );
        }
        self.sheet = Rc::new(sheet);
        self.children(&page.document, Style::default());
        self.end_paragraph();
        Part { unread: self.unread, ..self.out.into_part(1) }
    }

    fn children(&mut self, parent: &Handle, style: Style) {
        self.depth += 1;
        for node in parent.children.borrow().iter() {
            match &node.data {
                NodeData::Text { contents } if self.is_preformatted => {
                    self.inline.push(style, &contents.borrow())
                }
                NodeData::Text { contents } => {
                    self.inline.push_collapsed(style, &contents.borrow())
                }
                NodeData::Element { .. } => self.element(node, self.sheet.style(node, style)),
                _ => {}
            }
        }
        self.depth -= 1;
    }

    fn element(&mut self, node: &Handle, style: Style) {
        match node.name() {
            name if UNSHOWN.contains(&name) => {}
            _ if self.depth >= MAX_DEPTH => self.inline.push_collapsed(style, &node.words()),
            "title" if self.medium == Medium::Book => {}
            "title" => self.out.aside("title", &node.words()),
            "br" => self.inline.push(style, "\n"),
            "math" => self.inline.push(style, &math::linear(node, 0)),
            "img" | "svg" | "canvas" => self.picture(node, style),
            "iframe" | "embed" | "video" | "audio" => self.unread.objects += 1,
            "input" => self.inline.push_collapsed(style, &field_value(node)),
            "rt" => self.inline.push(style, &format!("《{}》", node.words())),
            "a" => {
                self.children(node, style);
                if let Some(address) = node.attribute("href").and_then(shown_address) {
                    self.inline.push_address(&address);
                }
            }
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                self.end_paragraph();
                self.role.heading = name[1..].parse().ok();
                self.block(node, style);
                self.role.heading = None;
            }
            "pre" | "textarea" => {
                let was_preformatted = std::mem::replace(&mut self.is_preformatted, true);
                self.block(node, style);
                self.is_preformatted = was_preformatted;
            }
            "ul" | "ol" | "menu" => self.list(node, style),
            "table" => self.table(node, style),
            "blockquote" if self.medium == Medium::Mail => self.quotation(node, style),
            "option" if node.attribute("selected").is_some() => {
                self.end_paragraph();
                self.out.line(&format!("{} {}", tick_box(true), node.words().trim()));
            }
            name if name == "li" || BLOCKS.contains(&name) => self.block(node, style),
            _ => self.children(node, style),
        }
    }

    fn block(&mut self, node: &Handle, style: Style) {
        self.end_paragraph();
        self.children(node, style);
        self.end_paragraph();
    }

    fn quotation(&mut self, node: &Handle, style: Style) {
        self.end_paragraph();
        let before = std::mem::take(&mut self.out);
        self.block(node, style);
        let quoted = std::mem::replace(&mut self.out, before);
        quoted.text().lines().for_each(|line| self.out.line(&format!("> {line}")));
    }

    /// A label waits for its item's first words.
    fn end_paragraph(&mut self) {
        let text = std::mem::take(&mut self.inline).into_text();
        if !text.trim().is_empty() {
            self.out.paragraph(&self.role, text.trim_matches('\n'));
            self.role.label.clear();
        }
    }

    fn picture(&mut self, node: &Handle, style: Style) {
        // A spacer, or a pixel that reports on the reader.
        if !matches!(node.attribute("width").as_deref(), Some("0" | "1")) {
            self.unread.pictures += 1;
        }
        let words = node.attribute("alt").unwrap_or_else(|| node.words());
        if !words.trim().is_empty() {
            self.inline.push_collapsed(style, &format!("[picture: {}]", words.trim()));
        }
    }

    fn list(&mut self, list: &Handle, style: Style) {
        self.end_paragraph();
        let items = list.elements();
        let is_reversed = list.attribute("reversed").is_some();
        let length = items.iter().filter(|item| item.name() == "li").count() as i64;
        let mut number = list.number("start").unwrap_or(if is_reversed { length } else { 1 });
        self.lists += 1;
        self.depth += 1;
        for item in &items {
            if item.name() == "li" {
                number = item.number("value").unwrap_or(number);
                self.role =
                    Role { label: label(list, number), depth: self.lists - 1, heading: None };
                number = number.saturating_add(if is_reversed { -1 } else { 1 });
            }
            self.element(item, self.sheet.style(item, style));
            self.end_paragraph();
        }
        self.depth -= 1;
        self.lists -= 1;
        self.role = Role::default();
    }

    fn table(&mut self, table: &Handle, style: Style) {
        let rows = table.rows();
        let is_layout = table.attribute("role").is_some_and(|role| role == "presentation")
            || rows.iter().all(|row| row.elements().len() < 2)
            || table.holds(&["table", "h1", "h2"]);
        if is_layout {
            return self.block(table, style);
        }
        self.end_paragraph();
        for caption in table.elements().iter().filter(|child| child.name() == "caption") {
            self.block(caption, style);
        }
        // For each column, how many more rows a cell above takes.
        let mut taken: Vec<i64> = Vec::new();
        for row in rows {
            let mut cells = Vec::new();
            for cell in row.elements() {
                while taken.get(cells.len()).is_some_and(|rows| *rows > 0) {
                    cells.push(String::new());
                }
                let first = cells.len();
                cells
                    .push(self.flat(&cell, self.sheet.style(&cell, self.sheet.style(&row, style))));
                let columns = cell.number("colspan").unwrap_or(1).clamp(1, MAX_COLUMNS as i64);
                cells.resize(first + columns as usize, String::new());
                taken.resize(taken.len().max(cells.len()), 0);
                taken[first..cells.len()].fill(cell.number("rowspan").unwrap_or(1));
            }
            taken.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            self.out.row(&cells);
        }
    }

    /// All that is in `parent`, on one line.
    fn flat(&mut self, parent: &Handle, style: Style) -> String {
        let mut inner = Self {
            depth: self.depth,
            medium: self.medium,
            sheet: self.sheet.clone(),
            ..Self::default()
        };
        inner.block(parent, style);
        self.unread += inner.unread;
        inner.out.flat()
    }
}

fn label(list: &Handle, number: i64) -> String {
    let numerals = match list.attribute("type").as_deref() {
        _ if list.name() != "ol" => return "-".to_owned(),
        Some("a") => "lowerLetter",
        Some("A") => "upperLetter",
        Some("i") => "lowerRoman",
        Some("I") => "upperRoman",
        _ => "decimal",
    };
    u32::try_from(number).map_or_else(|_| number.to_string(), |number| numeral(numerals, number))
        + "."
}

fn field_value(field: &Handle) -> String {
    match field.attribute("type").unwrap_or_default().as_str() {
        "checkbox" | "radio" => format!("{} ", tick_box(field.attribute("checked").is_some())),
        "hidden" | "password" => String::new(),
        _ => field.attribute("value").map(|value| format!(" {value} ")).unwrap_or_default(),
    }
}

/// A link within the site or the book says nothing to a reader.
fn shown_address(mut address: String) -> Option<String> {
    if !["http://", "https://", "mailto:"].iter().any(|scheme| address.starts_with(scheme)) {
        return None;
    }
    if address.len() > MAX_ADDRESS_BYTES {
        let host_end = address.match_indices(['/', '?']).nth(2)?.0;
        address.replace_range(host_end.., "/…");
    }
    Some(address)
}
