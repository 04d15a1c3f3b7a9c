//! Word, since 2007.

mod body;
mod imported;
mod lists;
mod styles;

use std::collections::{BTreeSet, HashMap, HashSet};

use self::body::Body;
use self::lists::Lists;
use self::styles::Styles;
use super::NoteKind;
use crate::read::ooxml::{Element, Links, Package, parse};
use crate::read::prose::{Counters, Prose, comment_by};
use crate::{Error, Extract, Part, Unread};

/// What all the parts of one document share.
struct Reader<'a> {
    package: &'a Package<'a>,
    styles: Styles,
    lists: Lists,
    counters: Counters,
    /// Each note's number by its id, counted in the order of their marks.
    notes: [HashMap<String, usize>; 2],
    /// The comments that haven't been written yet, by id.
    comments: HashMap<String, Prose>,
    tracked_changes: u32,
    unread: Unread,
    /// How many documents this one is imported into.
    nesting: u8,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    read_nested(bytes, 0)
}

fn read_nested(bytes: &[u8], nesting: u8) -> Result<Extract, Error> {
    let package = Package::open(bytes)?;
    let source = package.source(&package.main_part("word/document.xml"))?;
    let document = parse(&source.xml)?;
    let links = &source.links;
    let styles =
        links.first("styles").and_then(|name| package.with_part(name, |root, _| Styles::of(root)));
    let lists = links
        .first("numbering")
        .and_then(|name| package.with_part(name, |root, _| Lists::of(root)));
    let styles = styles.unwrap_or_default();
    let mut lists = lists.unwrap_or_default();
    if styles.language.as_ref().is_some_and(|language| !language.starts_with("en")) {
        lists.count_in_digits();
    }
    let mut reader = Reader {
        package: &package,
        styles,
        lists,
        counters: Counters::default(),
        notes: Default::default(),
        comments: HashMap::new(),
        tracked_changes: 0,
        unread: Unread::default(),
        nesting,
    };

    let mut out = Prose::default();
    let comment_ids = reader.read_comments(links);
    let root = document.root_element();
    Body::new(&mut reader, links, root).blocks(root, &mut out);
    reader.write_notes(NoteKind::Footnote, links.first("footnotes"), &mut out);
    reader.write_notes(NoteKind::Endnote, links.first("endnotes"), &mut out);
    for unanchored in comment_ids.iter().filter_map(|id| reader.comments.get(id)) {
        out.append(unanchored);
    }
    reader.write_margins(links, &mut out);

    let Reader { tracked_changes, unread, .. } = reader;
    let part = Part { tracked_changes, unread, ..out.into_part(1) };
    Ok(Extract { damage: package.damage(), ..Extract::whole(None, vec![part]) })
}

impl Reader<'_> {
    /// Gives their ids, in order.
    fn read_comments(&mut self, links: &Links) -> Vec<String> {
        let mut ids = Vec::new();
        let Some(name) = links.first("comments") else { return ids };
        self.package.with_part(name, |list, links| {
            for comment in list.named("comment") {
                let text = Body::new(self, links, comment).flat(comment);
                let mut aside = Prose::default();
                aside.aside(&comment_by(comment.attribute("author")), &text);
                let id = comment.attribute("id").unwrap_or_default();
                self.comments.insert(id.to_owned(), aside);
                ids.push(id.to_owned());
            }
        });
        self.counters = Counters::default();
        ids
    }

    /// What stands in brackets for the note with this id.
    fn mark_of(&mut self, kind: NoteKind, id: &str) -> String {
        let numbers = &mut self.notes[kind as usize];
        let next = numbers.len() + 1;
        kind.mark(*numbers.entry(id.to_owned()).or_insert(next))
    }

    fn write_notes(&mut self, kind: NoteKind, part: Option<&str>, out: &mut Prose) {
        let Some(name) = part else { return };
        self.package.with_part(name, |list, links| {
            let mut notes = BTreeSet::new();
            for note in list.elements() {
                // The others are separator lines, and notes whose marks have been deleted.
                let number = note.attribute("id").and_then(|id| self.notes[kind as usize].get(id));
                if let Some(&number) = number {
                    notes.insert((number, Body::new(self, links, note).flat(note)));
                }
            }
            for (number, text) in notes {
                out.aside(&kind.mark(number), &text);
            }
        });
    }

    /// Each header and footer once, however many sections repeat it.
    fn write_margins(&mut self, links: &Links, out: &mut Prose) {
        let mut seen = HashSet::new();
        for kind in ["header", "footer"] {
            for name in links.of_kind(kind) {
                let text = self
                    .package
                    .with_part(name, |root, links| Body::new(self, links, root).flat(root));
                if let Some(text) = text.filter(|text| seen.insert((kind, text.clone()))) {
                    out.aside(kind, &text);
                }
            }
        }
    }
}
