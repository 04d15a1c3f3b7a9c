//! The paragraphs and tables of one part: the main text, a note or a header.

use std::collections::HashSet;

use roxmltree::{Node, NodeId};

use super::styles::Properties;
use super::{Reader, imported};
use crate::read::ooxml::{Drawing, Element, Links, equation};
use crate::read::prose::{Inline, MAX_COLUMNS, Prose, Revision, Role, Style, SymbolFont, tick_box};
use crate::read::word::fields::{ListNumber, with_place};
use crate::read::word::{Field, Fields, NoteKind};

pub(super) struct Body<'a, 'p> {
    reader: &'a mut Reader<'p>,
    links: &'a Links,
    fields: Fields,
    /// The starts of the fields that never end, which would hide all that follows them.
    endless_fields: HashSet<NodeId>,
    /// A large first letter, which has a paragraph of its own before the rest of its word.
    drop_cap: String,
    /// The tracked change that the element being read is inside.
    revision: Revision,
}

/// A paragraph being read.
#[derive(Default)]
struct Paragraph {
    /// What its runs have from its style.
    properties: Properties,
    /// Its list and its depth there.
    item: Option<(u32, usize)>,
    inline: Inline,
    /// The text boxes, pictures and comments that are anchored in it, which follow it.
    anchored: Prose,
}

impl<'a, 'p> Body<'a, 'p> {
    /// A reader for what is in `root`.
    pub(super) fn new(reader: &'a mut Reader<'p>, links: &'a Links, root: Node<'_, '_>) -> Self {
        Self {
            reader,
            links,
            fields: Fields::default(),
            endless_fields: endless_fields(root),
            drop_cap: String::new(),
            revision: Revision::None,
        }
    }

    pub(super) fn blocks(&mut self, parent: Node<'_, '_>, out: &mut Prose) {
        for node in parent.elements() {
            match node.name() {
                "p" => self.paragraph(node, out),
                "tr" => self.row(node, out),
                "altChunk" => self.import(node, out),
                "oMath" | "oMathPara" => out.line(&equation(node)),
                name if name.ends_with("Pr") => {}
                _ => self.blocks(node, out),
            }
        }
    }

    /// All that is in `parent`, on one line.
    pub(super) fn flat(&mut self, parent: Node<'_, '_>) -> String {
        let mut text = Prose::default();
        self.blocks(parent, &mut text);
        text.flat()
    }

    fn row(&mut self, row: Node<'_, '_>, out: &mut Prose) {
        let columns = |properties: Option<Node<'_, '_>>, name| {
            let count = properties.and_then(|properties| properties.child(name)?.number("val"));
            count.map(|count| (count as usize).min(MAX_COLUMNS))
        };
        let mut cells = vec![String::new(); columns(row.child("trPr"), "gridBefore").unwrap_or(0)];
        for cell in cells_of(row) {
            cells.push(self.flat(cell));
            let span = columns(cell.child("tcPr"), "gridSpan").unwrap_or(1);
            cells.resize(cells.len() + span.saturating_sub(1), String::new());
        }
        out.row(&cells);
    }

    fn import(&mut self, reference: Node<'_, '_>, out: &mut Prose) {
        let name = reference.link_id().and_then(|id| self.links.target(id)).unwrap_or_default();
        let bytes = self.reader.package.bytes(name).unwrap_or_default();
        match imported::text(name, &bytes, self.reader.nesting) {
            Some(text) => text.lines().for_each(|line| out.line(line)),
            None => self.reader.unread.objects += 1,
        }
    }

    fn paragraph(&mut self, node: Node<'_, '_>, out: &mut Prose) {
        let own = node.child("pPr");
        let frame = own.and_then(|own| own.child("framePr")?.attribute("dropCap"));
        if frame.is_some_and(|kind| kind != "none")
            && node.next_sibling_element().is_some_and(|next| next.name() == "p")
        {
            self.drop_cap += &node.plain_text();
            return;
        }
        let style = own.and_then(|own| own.value("pStyle"));
        let direct = own.map(Properties::of_paragraph).unwrap_or_default();
        let properties = direct.over(self.reader.styles.get(style));

        let heading = properties.outline_level.filter(|level| *level < 9).map(|level| level + 1);
        let mut role = Role { heading, ..Role::default() };
        let mut item = None;
        // A deleted paragraph has given up its number to the next.
        let mark = own.and_then(|own| own.child("rPr"));
        let is_deleted =
            mark.is_some_and(|mark| mark.child("del").or(mark.child("moveFrom")).is_some());
        let is_only_a_break =
            own.is_some_and(|own| own.child("sectPr").is_some()) && node.find("r").is_none();
        if let Some(id) = properties.list.filter(|_| !is_deleted && !is_only_a_break)
            && let Some(list) = self.reader.lists.get(id)
        {
            let tied = style.and_then(|style| list.depth_of_style(style));
            role.depth = direct.depth.or(tied).or(properties.depth).unwrap_or(0);
            role.label = self.reader.counters.next(list.definition, id, &list.levels, role.depth);
            item = Some((id, role.depth));
        }

        let mut paragraph = Paragraph { properties, item, ..Paragraph::default() };
        paragraph.inline.push(Style::default(), &std::mem::take(&mut self.drop_cap));
        self.inlines(node, &mut paragraph);
        self.reader.tracked_changes += paragraph.inline.tracked_changes();
        out.paragraph(&role, &paragraph.inline.into_text());
        out.append(&paragraph.anchored);
    }

    fn inlines(&mut self, parent: Node<'_, '_>, paragraph: &mut Paragraph) {
        for node in parent.elements() {
            match node.name() {
                "r" => self.run(node, paragraph),
                "ins" | "moveTo" => self.revised(node, Revision::Inserted, paragraph),
                "del" | "moveFrom" => self.revised(node, Revision::Deleted, paragraph),
                "oMath" | "oMathPara" => {
                    let style = Style { revision: self.revision, ..Style::default() };
                    paragraph.inline.push(style, &equation(node));
                }
                "hyperlink" => {
                    self.inlines(node, paragraph);
                    if let Some(address) = node.link_id().and_then(|id| self.links.address(id)) {
                        let place = node.attribute("anchor").unwrap_or_default();
                        paragraph.inline.push_address(&with_place(address, place));
                    }
                }
                "fldSimple" => {
                    self.inlines(node, paragraph);
                    let field = Field {
                        instruction: node.attribute("instr").unwrap_or_default().to_owned(),
                        has_result: node.find("t").or(node.find("sym")).is_some(),
                    };
                    let style = Style { revision: self.revision, ..Style::default() };
                    self.end_field(&field, style, paragraph);
                }
                name if name.ends_with("Pr") => {}
                _ => self.inlines(node, paragraph),
            }
        }
    }

    fn revised(&mut self, node: Node<'_, '_>, revision: Revision, paragraph: &mut Paragraph) {
        let outer = std::mem::replace(&mut self.revision, revision);
        self.inlines(node, paragraph);
        self.revision = outer;
    }

    fn run(&mut self, run: Node<'_, '_>, paragraph: &mut Paragraph) {
        let own = run.child("rPr");
        let styled = self.reader.styles.get(own.and_then(|own| own.value("rStyle")));
        let properties =
            own.map(Properties::of_run).unwrap_or_default().over(styled).over(paragraph.properties);
        let style = Style { revision: self.revision, ..properties.style() };
        for node in run.elements() {
            let text = node.text().unwrap_or_default();
            if node.name() == "fldChar" {
                self.field_boundary(node, style, paragraph);
                continue;
            }
            if let Some(instruction) = self.fields.instruction() {
                match node.name() {
                    "instrText" | "t" => *instruction += text,
                    "sym" => instruction.extend(symbol(node)),
                    _ => {}
                }
                continue;
            }
            if node.name() == "sym" || !text.trim().is_empty() {
                self.fields.note_result();
            }
            if let ("t" | "delText", Some(font)) = (node.name(), properties.font()) {
                let shown: String = text.chars().map(|character| font.shows(character)).collect();
                paragraph.inline.push(style, &shown);
            } else {
                self.run_content(node, style, paragraph);
            }
        }
    }

    fn run_content(&mut self, node: Node<'_, '_>, style: Style, paragraph: &mut Paragraph) {
        let id = node.attribute("id").unwrap_or_default();
        let inline = &mut paragraph.inline;
        match node.name() {
            "t" | "delText" => inline.push(style, node.text().unwrap_or_default()),
            "tab" | "ptab" => inline.push(style, "\t"),
            "br" | "cr" => inline.push(style, "\n"),
            "noBreakHyphen" => inline.push(style, "-"),
            "sym" => inline.push(style, &symbol(node).unwrap_or('\u{fffd}').to_string()),
            "ruby" => {
                let part = |name| node.child(name).map(Element::plain_text).unwrap_or_default();
                inline.push(style, &format!("{}《{}》", part("rubyBase"), part("rt")));
            }
            "footnoteReference" => {
                inline.push_mark(
                    style,
                    &format!("[{}]", self.reader.mark_of(NoteKind::Footnote, id)),
                );
            }
            "endnoteReference" => {
                inline
                    .push_mark(style, &format!("[{}]", self.reader.mark_of(NoteKind::Endnote, id)));
            }
            "commentReference" => {
                paragraph.anchored.append(&self.reader.comments.remove(id).unwrap_or_default());
            }
            "object" | "contentPart" => self.reader.unread.objects += 1,
            "drawing" | "pict" => self.drawing(node, &mut paragraph.anchored),
            _ => {}
        }
    }

    fn field_boundary(&mut self, boundary: Node<'_, '_>, style: Style, paragraph: &mut Paragraph) {
        match boundary.attribute("fldCharType") {
            Some("begin") if self.endless_fields.contains(&boundary.id()) => {}
            Some("begin") => {
                paragraph.inline.push(style, form_value(boundary).unwrap_or_default());
                self.fields.begin();
            }
            Some("separate") => self.fields.separate(),
            _ => {
                if let Some(field) = self.fields.end() {
                    self.end_field(&field, style, paragraph);
                }
            }
        }
    }

    fn end_field(&mut self, field: &Field, style: Style, paragraph: &mut Paragraph) {
        let number = field.list_number().filter(|_| style.revision != Revision::Deleted);
        match number.and_then(|number| self.label_for(&number, paragraph.item)) {
            Some(label) => paragraph.inline.push(style, &label),
            None => field.write(style, &mut paragraph.inline),
        }
    }

    /// Counts a field as an item of the list that it names, or else as one below its paragraph's `item`.
    fn label_for(&mut self, number: &ListNumber<'_>, item: Option<(u32, usize)>) -> Option<String> {
        let Reader { lists, counters, .. } = self.reader;
        let (own_list, own_depth) = item.unzip();
        let id = number.list.map_or(own_list, |name| lists.named(name, own_list))?;
        let depth = number.depth.or(own_depth.map(|depth| depth + 1))?;
        let list = lists.get(id)?;
        let mut levels = list.levels.clone();
        if let Some(start) = number.start {
            levels.get_mut(depth)?.start = start;
            counters.restart(list.definition, depth);
        }
        Some(counters.next(list.definition, id, &levels, depth))
    }

    fn drawing(&mut self, parent: Node<'_, '_>, out: &mut Prose) {
        for node in parent.elements() {
            match node.name() {
                "txbxContent" => Body::new(self.reader, self.links, node).blocks(node, out),
                "imagedata" => self.reader.unread.pictures += 1,
                "textpath" => out.line(node.attribute("string").unwrap_or_default()),
                "pic" | "chart" | "relIds" | "txBody" => {
                    let Reader { package, unread, .. } = self.reader;
                    Drawing { package, links: self.links, unread }.read(node, out);
                }
                _ => self.drawing(node, out),
            }
        }
    }
}

/// A row's cells, also those inside content controls.
fn cells_of<'a, 'x>(parent: Node<'a, 'x>) -> Vec<Node<'a, 'x>> {
    let cells = |node: Node<'a, 'x>| if node.name() == "tc" { vec![node] } else { cells_of(node) };
    parent.elements().flat_map(cells).collect()
}

fn symbol(node: Node<'_, '_>) -> Option<char> {
    let code = char::from_u32(u32::from_str_radix(node.attribute("char")?, 16).ok()?)?;
    let font = node.attribute("font").and_then(SymbolFont::named);
    Some(font.map_or(code, |font| font.shows(code)))
}

/// What a form's tick box or list shows, which is in no run.
fn form_value<'a>(boundary: Node<'a, '_>) -> Option<&'a str> {
    if let Some(state) = boundary.find("checkBox") {
        return Some(tick_box(state.switch("checked").or(state.switch("default")) == Some(true)));
    }
    let list = boundary.find("ddList")?;
    let chosen = list.value("result").or(list.value("default")).unwrap_or("0");
    list.named("listEntry").nth(chosen.parse().ok()?)?.attribute("val")
}

fn endless_fields(root: Node<'_, '_>) -> HashSet<NodeId> {
    let mut open = Vec::new();
    for boundary in root.descendants().filter(|node| node.name() == "fldChar") {
        match boundary.attribute("fldCharType") {
            Some("begin") => open.push(boundary.id()),
            Some("end") => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter().collect()
}
