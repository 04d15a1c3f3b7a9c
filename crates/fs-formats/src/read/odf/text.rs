//! Paragraphs, lists, tables and frames, wherever they stand.

use std::collections::{HashMap, HashSet};

use roxmltree::Node;

use super::lists::{List, Lists};
use super::styles::Styles;
use crate::read::html;
use crate::read::ooxml::{Element, Package, parse};
use crate::read::prose::{Inline, MAX_COLUMNS, Prose, Revision, Role, Style, comment_by, tick_box};
use crate::read::word::NoteKind;
use crate::{Part, Unread};

/// What holds settings, or text that the document doesn't show.
#[rustfmt::skip]
const UNSHOWN: [&str; 12] = [
    "binary-data", "creator", "creator-initials", "date", "event-listeners", "forms", "number", "note-citation",
    "scripts", "sender-initials", "title", "date-string",
];

pub(super) struct Reader<'r, 'a, 'x> {
    package: &'r Package<'r>,
    styles: &'r Styles<'a, 'x>,
    lists: Lists<'a>,
    /// Each tracked insertion or deletion, by its id.
    changes: HashMap<&'a str, Node<'a, 'x>>,
    /// The tracked change that the text is inside, which may outlast a paragraph.
    revision: Revision,
    /// What the next paragraph is, if it starts a list's item.
    pending: Option<Role>,
    /// How many footnotes and endnotes there have been.
    notes: [usize; 2],
    /// What follows the main text: notes, headers and footers.
    pub(super) closing: Prose,
    tracked_changes: u32,
    pub(super) unread: Unread,
}

/// A paragraph being read.
#[derive(Default)]
struct Paragraph {
    inline: Inline,
    /// The frames and comments that are anchored in it, which follow it.
    anchored: Prose,
}

impl<'r, 'a, 'x> Reader<'r, 'a, 'x> {
    pub(super) fn new(package: &'r Package<'r>, styles: &'r Styles<'a, 'x>) -> Self {
        Self {
            package,
            styles,
            lists: Lists::default(),
            changes: HashMap::new(),
            revision: Revision::None,
            pending: None,
            notes: [0; 2],
            closing: Prose::default(),
            tracked_changes: 0,
            unread: Unread::default(),
        }
    }

    pub(super) fn into_part(self, mut out: Prose, number: u32) -> Part {
        out.append(&self.closing);
        Part { tracked_changes: self.tracked_changes, unread: self.unread, ..out.into_part(number) }
    }

    pub(super) fn blocks(&mut self, parent: Node<'a, 'x>, out: &mut Prose) {
        parent.elements().for_each(|node| self.block(node, out));
    }

    pub(super) fn block(&mut self, node: Node<'a, 'x>, out: &mut Prose) {
        match node.name() {
            "p" | "h" => self.paragraph(node, out),
            "list" => {
                let count = self.lists.begin(node);
                self.list(node, List { style: None, count, depth: 0 }, out);
            }
            "table-row" => self.row(node, out),
            "frame" => self.frame(node, out),
            "control" => self.unread.objects += 1,
            "annotation" => {
                let author = node.child("creator").and_then(|author| author.text());
                out.aside(&comment_by(author), &self.flat(node));
            }
            "changed-region" => {
                self.changes.extend(node.attribute("id").zip(node.elements().next()))
            }
            "change-start" | "change-end" => self.revise(node),
            "change" => {
                out.line(&self.deleted(node).map(|text| format!("[-{text}-]")).unwrap_or_default())
            }
            "section" if node.attribute("display") == Some("none") => {
                out.aside("hidden", &self.flat(node))
            }
            name if UNSHOWN.contains(&name) || name.ends_with("-source") => {}
            _ => self.blocks(node, out),
        }
    }

    /// All that is in `parent`, on one line.
    pub(super) fn flat(&mut self, parent: Node<'a, 'x>) -> String {
        let pending = self.pending.take();
        let mut text = Prose::default();
        self.blocks(parent, &mut text);
        self.pending = pending;
        text.flat()
    }

    /// The text of one paragraph, as it is in a cell with `style`.
    pub(super) fn words(&mut self, node: Node<'a, 'x>, style: Style) -> String {
        let mut paragraph = Paragraph::default();
        self.inlines(node, style, &mut paragraph);
        paragraph.inline.into_text()
    }

    /// Each header and footer once, however many kinds of page repeat it.
    pub(super) fn margins(&mut self, styles: Node<'a, 'x>, out: &mut Prose) {
        let mut seen = HashSet::new();
        let pages = styles.child("master-styles").into_iter().flat_map(Element::elements);
        for margin in
            pages.flat_map(Element::elements).filter(|it| it.attribute("display") != Some("false"))
        {
            let kind = margin.name().split('-').next().unwrap_or_default();
            let text = self.flat(margin);
            if matches!(kind, "header" | "footer") && seen.insert((kind, text.clone())) {
                out.aside(kind, &text);
            }
        }
    }

    fn list(&mut self, node: Node<'a, 'x>, mut list: List<'a, 'x>, out: &mut Prose) {
        // A list with no style of its own has that of its paragraphs.
        let by_paragraph = || self.styles.property(node.find("p")?, "paragraph", "list-style-name");
        let named = |name| self.styles.list(name);
        list.style = node
            .attribute("style-name")
            .and_then(named)
            .or(list.style)
            .or_else(|| named(by_paragraph()?));
        for item in node.elements() {
            let mut is_labelled = item.name() != "list-item";
            for child in item.elements() {
                if child.name() == "list" {
                    self.list(child, List { depth: list.depth + 1, ..list }, out);
                    continue;
                }
                if matches!(child.name(), "p" | "h") {
                    let label =
                        if is_labelled { String::new() } else { self.lists.label(list, item) };
                    self.pending = Some(Role { label, depth: list.depth, heading: None });
                    is_labelled = true;
                }
                self.block(child, out);
            }
        }
    }

    fn row(&mut self, row: Node<'a, 'x>, out: &mut Prose) {
        let mut cells = Vec::new();
        for cell in row.elements() {
            let copies =
                (cell.number("number-columns-repeated").unwrap_or(1) as usize).min(MAX_COLUMNS);
            cells.extend(std::iter::repeat_n(self.flat(cell), copies));
        }
        out.row(&cells);
    }

    /// A frame holds one thing in several forms, the best first.
    fn frame(&mut self, frame: Node<'a, 'x>, out: &mut Prose) {
        let Some(first) = frame.elements().next() else { return };
        match first.name() {
            "object" => self.object(first, out),
            "object-ole" | "plugin" | "applet" | "floating-frame" => self.unread.objects += 1,
            name => {
                self.unread.pictures += u32::from(name == "image");
                self.blocks(first, out);
            }
        }
        out.aside(
            "picture",
            frame
                .child("desc")
                .or(frame.child("title"))
                .and_then(|it| it.text())
                .unwrap_or_default(),
        );
    }

    fn object(&mut self, object: Node<'a, 'x>, out: &mut Prose) {
        let folder = object
            .attribute("href")
            .unwrap_or_default()
            .trim_start_matches("./")
            .trim_end_matches('/');
        let xml = self.package.text(&format!("{folder}/content.xml")).unwrap_or_default();
        let document = parse(&xml).ok();
        match document.as_ref().map(roxmltree::Document::root_element) {
            Some(root) if root.name() == "math" => out.line(&html::equation(&xml)),
            Some(root) if root.find("plot-area").is_some() => {
                self.unread.charts += 1;
                let titles = root.descendants().filter(|node| node.name() == "title");
                out.aside(
                    "chart",
                    &Vec::from_iter(titles.filter_map(|title| title.find("p")?.text())).join("; "),
                );
            }
            _ => self.unread.objects += 1,
        }
    }

    fn paragraph(&mut self, node: Node<'a, 'x>, out: &mut Prose) {
        let in_list = self.pending.take();
        let is_in_list = in_list.is_some();
        let mut role = in_list.unwrap_or_default();
        if node.name() == "h" {
            let level = node.number("outline-level").unwrap_or(1).clamp(1, 9) as u8;
            role.heading = Some(level);
            // An empty name opts out of numbering.
            if !is_in_list && self.styles.property(node, "paragraph", "list-style-name") != Some("")
            {
                role.label =
                    self.lists.heading_label(node, self.styles.outline, usize::from(level) - 1);
            }
        }
        let mut paragraph = Paragraph::default();
        self.inlines(node, self.styles.text(node, "paragraph", Style::default()), &mut paragraph);
        self.tracked_changes += paragraph.inline.tracked_changes();
        out.paragraph(&role, &paragraph.inline.into_text());
        out.append(&paragraph.anchored);
    }

    fn inlines(&mut self, parent: Node<'a, 'x>, outer: Style, paragraph: &mut Paragraph) {
        for node in parent.children() {
            let style = Style { revision: self.revision, ..outer };
            match node.name() {
                _ if node.is_text() => {
                    paragraph.inline.push_collapsed(style, node.text().unwrap_or_default())
                }
                "s" => paragraph
                    .inline
                    .push(style, &" ".repeat(node.number("c").unwrap_or(1).min(80) as usize)),
                "tab" => paragraph.inline.push(style, "\t"),
                "line-break" => paragraph.inline.push(style, "\n"),
                "span" => self.inlines(node, self.styles.text(node, "text", style), paragraph),
                "a" => {
                    self.inlines(node, style, paragraph);
                    if let Some(address) = node.attribute("href").filter(|it| it.contains(':')) {
                        paragraph.inline.push_address(address);
                    }
                }
                "fieldmark" => paragraph.inline.push(style, form_value(node).unwrap_or_default()),
                "ruby-text" => paragraph
                    .inline
                    .push(style, &format!("《{}》", node.text().unwrap_or_default())),
                "note" => paragraph.inline.push_mark(style, &self.note(node)),
                "change-start" | "change-end" => self.revise(node),
                "change" => {
                    let style = Style { revision: Revision::Deleted, ..style };
                    paragraph.inline.push(style, &self.deleted(node).unwrap_or_default());
                }
                "frame"
                    if node.attribute("anchor-type") == Some("as-char")
                        && node.child("object").is_some() =>
                {
                    let mut inner = Prose::default();
                    self.frame(node, &mut inner);
                    paragraph.inline.push(style, &inner.flat());
                }
                name if name == "annotation" || is_drawing(node) => {
                    self.block(node, &mut paragraph.anchored)
                }
                "number" | "script" | "event-listeners" => {}
                _ => self.inlines(node, style, paragraph),
            }
        }
    }

    /// Keeps its text for the end, and gives its mark.
    fn note(&mut self, note: Node<'a, 'x>) -> String {
        let kind = if note.attribute("note-class") == Some("endnote") {
            NoteKind::Endnote
        } else {
            NoteKind::Footnote
        };
        self.notes[kind as usize] += 1;
        let mark = kind.mark(self.notes[kind as usize]);
        let text = self.flat(note);
        self.closing.aside(&mark, &text);
        format!("[{mark}]")
    }

    fn revise(&mut self, boundary: Node<'a, 'x>) {
        let change = boundary.attribute("change-id").and_then(|id| self.changes.get(id));
        let revision = match change.map(|change| change.name()) {
            Some("insertion") => Revision::Inserted,
            Some("deletion") => Revision::Deleted,
            _ => return,
        };
        self.revision = if boundary.name() == "change-start" { revision } else { Revision::None };
    }

    /// The text that a tracked change has taken from here.
    fn deleted(&mut self, place: Node<'a, 'x>) -> Option<String> {
        // Taking it out also keeps a deletion from holding itself.
        let deletion = self.changes.remove(place.attribute("change-id")?)?;
        let paragraphs = deletion.elements().filter(|child| child.name() != "change-info");
        let paragraphs = paragraphs
            .flat_map(|child| child.descendants())
            .filter(|node| matches!(node.name(), "p" | "h"));
        let outer = std::mem::take(&mut self.revision);
        let text =
            Vec::from_iter(paragraphs.map(|paragraph| self.words(paragraph, Style::default())))
                .join(" ");
        self.revision = outer;
        Some(text).filter(|text| !text.trim().is_empty())
    }
}

/// What a tick box or a list shows that came from a Word form.
fn form_value<'a>(field: Node<'a, '_>) -> Option<&'a str> {
    let values = |name| {
        let named = field.elements().filter(move |it| it.attribute("name") == Some(name));
        named.filter_map(|setting| setting.attribute("value"))
    };
    if field.attribute("type")?.ends_with("FORMCHECKBOX") {
        return Some(tick_box(values("Checkbox_Checked").any(|value| value == "true")));
    }
    values("Dropdown_ListEntry").nth(values("Dropdown_Selected").next()?.parse().ok()?)
}

fn is_drawing(node: Node<'_, '_>) -> bool {
    node.tag_name().namespace().is_some_and(|space| space.contains(":drawing:"))
}
