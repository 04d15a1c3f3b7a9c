//! Rich Text Format.

mod flow;
mod tables;
mod tokens;

use std::collections::HashSet;

use self::flow::{Flow, Setting};
use self::tables::{Tables, heading_level};
use self::tokens::{Group, Item, byte_of, has_text, parse};
use super::prose::{Prose, Revision, Role, Script, Style, comment_by, tick_box};
use super::word::{Field, NO_CHOICE, NoteKind};
use crate::{Error, Extract, Member, Part, Unread};

/// The groups that hold no text of the document, although they aren't marked as such.
#[rustfmt::skip]
const UNSHOWN: [&str; 19] = [
    "aftnsep", "aftnsepc", "colortbl", "filetbl", "fldinst", "fonttbl", "ftnsep", "ftnsepc", "info", "listoverridetable",
    "listtable", "nonesttables", "nonshppict", "pntxta", "pntxtb", "revtbl", "stylesheet", "tc", "xe",
];

#[rustfmt::skip]
const CHARACTERS: [(&str, &str); 15] = [
    ("line", "\n"), ("tab", "\t"), ("~", "\u{a0}"), ("_", "-"), ("emdash", "—"), ("endash", "–"), ("bullet", "•"),
    ("lquote", "‘"), ("rquote", "’"), ("ldblquote", "“"), ("rdblquote", "”"), ("emspace", " "), ("enspace", " "),
    ("qmspace", " "), ("nestcell", " "),
];

/// What a group hands down to those in it.
#[derive(Clone, Copy, Default)]
struct State {
    style: Style,
    font: i32,
    /// How many characters after a Unicode one stand in for it.
    stand_ins: usize,
    heading: Option<u8>,
    depth: usize,
    setting: Setting,
}

struct Reader {
    tables: Tables,
    flow: Flow,
    /// Text that isn't decoded yet, since one character may be written as two items.
    bytes: Vec<u8>,
    units: Vec<u16>,
    /// How many stand-ins are still to be passed over.
    skip: usize,
    /// How many footnotes and endnotes there have been.
    notes: [usize; 2],
    /// Notes, and then headers and footers, which follow the main text.
    closing: [Prose; 2],
    margins: HashSet<String>,
    /// Of the next comment.
    author: Option<String>,
    unread: Unread,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let (file, is_whole) = parse(bytes)?;
    let tables = Tables::of(&file);
    let state = State { font: tables.default_font, stand_ins: 1, ..State::default() };
    let mut reader = Reader {
        tables,
        flow: Flow::default(),
        bytes: Vec::new(),
        units: Vec::new(),
        skip: 0,
        notes: [0; 2],
        closing: Default::default(),
        margins: HashSet::new(),
        author: None,
        unread: Unread::default(),
    };
    let last = reader.items(&file, state);
    let tracked_changes = reader.flow.tracked_changes + reader.flow.inline.tracked_changes();
    let mut out = reader.flow.finish(last.role());
    reader.closing.iter().for_each(|closing| out.append(closing));
    let part = Part { tracked_changes, unread: reader.unread, ..out.into_part(1) };
    let damage = (!is_whole).then(|| "it is cut short".to_owned());
    Ok(Extract { damage, ..Extract::whole(None, vec![part]) })
}

/// Its pictures. Word follows each with a coarse copy for old readers.
pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    let (file, _) = parse(bytes)?;
    let mut members = Vec::new();
    let mut pending = vec![&file[..]];
    while let Some(group) = pending.pop() {
        match group.purpose().0 {
            "nonshppict" => {}
            "pict" => members.push(picture(group, members.len() + 1)),
            _ => pending.extend(Vec::from_iter(group.groups()).into_iter().rev()),
        }
    }
    Ok(members)
}

fn picture(group: &[Item<'_>], number: usize) -> Member {
    let kinds = [("pngblip", "png"), ("jpegblip", "jpg"), ("emfblip", "emf"), ("wmetafile", "wmf")];
    let extension =
        kinds.iter().find(|(word, _)| group.has(word)).map_or("bin", |(_, extension)| extension);
    let binary = group
        .iter()
        .find_map(|item| if let Item::Binary(data) = item { Some(data.to_vec()) } else { None });
    let bytes = binary.unwrap_or_else(|| {
        let mut digits = group.bytes();
        digits.retain(u8::is_ascii_hexdigit);
        digits.as_chunks().0.iter().filter_map(|&[high, low]| byte_of(high, low)).collect()
    });
    Member { path: format!("image{number}.{extension}"), bytes }
}

/// The settings of a form's field, which lie in its instruction or in a plain group there.
fn form_in<'g, 'a>(instruction: &'g [Item<'a>]) -> Option<&'g [Item<'a>]> {
    let mut places = std::iter::once(instruction).chain(instruction.groups());
    let form = places.find_map(|place| place.child("formfield"))?;
    Some(form.groups().next().filter(|_| !form.has("fftype")).unwrap_or(form))
}

impl State {
    fn role(self) -> Role {
        Role { heading: self.heading, depth: self.depth, ..Role::default() }
    }
}

impl Reader {
    /// Gives the state after the last of them.
    fn items(&mut self, items: &[Item<'_>], mut state: State) -> State {
        for item in items {
            match *item {
                Item::Text(text) => self.add_bytes(text, state),
                Item::Byte(byte) => self.add_bytes(&[byte], state),
                Item::Word("u", Some(unit)) => {
                    if !self.bytes.is_empty() {
                        self.flush(state);
                    }
                    self.units.push(unit as u16);
                    self.skip = state.stand_ins;
                }
                Item::Word("uc", count) => state.stand_ins = count.unwrap_or(1).max(0) as usize,
                Item::Word(word, number) => {
                    self.flush(state);
                    self.word(word, number, &mut state);
                }
                Item::Group(ref group) => {
                    self.flush(state);
                    self.group(group, state);
                }
                Item::Binary(_) => {}
            }
        }
        self.flush(state);
        state
    }

    fn add_bytes(&mut self, text: &[u8], state: State) {
        let skipped = self.skip.min(text.len());
        self.skip -= skipped;
        if skipped < text.len() && !self.units.is_empty() {
            self.flush(state);
        }
        self.bytes.extend(&text[skipped..]);
    }

    fn flush(&mut self, state: State) {
        self.skip = 0;
        if self.bytes.is_empty() && self.units.is_empty() {
            return;
        }
        let font = self.tables.font(state.font);
        let mut text = String::from_utf16_lossy(&self.units);
        match font.symbols {
            Some(symbols) => {
                let codes = text.chars().chain(self.bytes.iter().map(|byte| char::from(*byte)));
                text = codes.map(|code| symbols.shows(code)).collect();
            }
            None => text += &font.encoding.decode_without_bom_handling(&self.bytes).0,
        }
        self.flow.inline.push(state.style, &text);
        self.bytes.clear();
        self.units.clear();
    }

    fn word(&mut self, word: &str, number: Option<i32>, state: &mut State) {
        let is_on = number != Some(0);
        let revised = |revision| if is_on { revision } else { Revision::None };
        match word {
            "par" | "sect" | "page" | "column" => {
                self.flow.end_paragraph(state.role(), state.setting)
            }
            "cell" => self.flow.end_cell(),
            "row" => self.flow.end_row(),
            "trowd" => self.flow.edges.clear(),
            "cellx" => self.flow.edges.extend(number),
            "pard" => *state = State { heading: None, depth: 0, setting: Setting::Body, ..*state },
            "intbl" => state.setting = Setting::Table,
            "s" => {
                state.heading = number.and_then(|style| self.tables.headings.get(&style).copied())
            }
            "outlinelevel" => state.heading = number.and_then(heading_level),
            "ilvl" => state.depth = number.unwrap_or(0).clamp(0, 8) as usize,
            "plain" => {
                *state = State { style: Style::default(), font: self.tables.default_font, ..*state }
            }
            "f" => state.font = number.unwrap_or(0),
            "super" | "up" if is_on => state.style.script = Script::Raised,
            "sub" | "dn" if is_on => state.style.script = Script::Lowered,
            "nosupersub" | "super" | "sub" => state.style.script = Script::Baseline,
            "strike" | "striked" => state.style.is_struck = is_on,
            "v" => state.style.is_hidden = is_on,
            "deleted" => state.style.revision = revised(Revision::Deleted),
            "revised" if state.style.revision != Revision::Deleted => {
                state.style.revision = revised(Revision::Inserted)
            }
            _ => {
                if let Some((_, text)) = CHARACTERS.iter().find(|(name, _)| *name == word) {
                    self.flow.inline.push(state.style, text);
                }
            }
        }
    }

    fn group(&mut self, group: &[Item<'_>], state: State) {
        let (purpose, may_skip) = group.purpose();
        match purpose {
            "listtext" | "pntext" => {
                let label = self.apart(group, state).flat();
                // Word writes its second kind of bullet as a letter.
                let is_bullet =
                    label == "o" || !label.is_empty() && !label.contains(char::is_alphanumeric);
                self.flow.label = if is_bullet { "-".to_owned() } else { label };
            }
            "field" => self.field(group, state),
            "footnote" => self.note(group, state),
            "atnauthor" => self.author = Some(self.apart(group, state).flat()),
            "annotation" => {
                let text = self.apart(group, state).flat();
                self.flow.anchored.aside(&comment_by(self.author.take().as_deref()), &text);
            }
            "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr"
            | "footerf" => {
                let text = self.apart(group, state).flat();
                if self.margins.insert([&purpose[..6], &text].concat()) {
                    self.closing[1].aside(&purpose[..6], &text);
                }
            }
            "shptxt" | "dptxbxtext" => {
                let text = self.apart(group, state);
                self.flow.anchored.append(&text);
            }
            // The rest of a shape repeats it for old readers.
            "shp" | "shpgrp" => self.shape(group, state),
            "pict" => {
                self.unread.pictures += 1;
                self.shape(group.child("picprop").unwrap_or_default(), state);
            }
            "object" => self.object(group, state),
            // The same text twice, the second time in Unicode.
            "upr" => _ = self.items(group.child("ud").unwrap_or_default(), state),
            "shppict" | "moMath" | "do" => _ = self.items(group, state),
            "mmathPict" => {}
            _ if may_skip || UNSHOWN.contains(&purpose) => {}
            _ => _ = self.items(group, state),
        }
    }

    /// Reads a group as a text of its own.
    fn apart(&mut self, group: &[Item<'_>], outer: State) -> Prose {
        let main = std::mem::take(&mut self.flow);
        let last = self.items(
            group,
            State { font: outer.font, stand_ins: outer.stand_ins, ..State::default() },
        );
        let inner = std::mem::replace(&mut self.flow, main);
        self.flow.tracked_changes += inner.tracked_changes;
        inner.finish(last.role())
    }

    fn field(&mut self, field: &[Item<'_>], state: State) {
        let instruction = field.child("fldinst").map(|group| self.apart(group, state).flat());
        self.items(field, state);
        let has_result = field.child("fldrslt").is_some_and(has_text);
        if !has_result && let Some(form) = field.child("fldinst").and_then(form_in) {
            let value = self.form_value(form, state);
            self.flow.inline.push(state.style, &value.unwrap_or_default());
        }
        Field { instruction: instruction.unwrap_or_default(), has_result }
            .write(state.style, &mut self.flow.inline);
    }

    /// What a form's tick box or list shows.
    fn form_value(&mut self, form: &[Item<'_>], state: State) -> Option<String> {
        let chosen = form.number("ffres").filter(|choice| *choice != NO_CHOICE as i32);
        let choice = chosen.or(form.number("ffdefres")).unwrap_or(0);
        if form.number("fftype") == Some(1) {
            return Some(tick_box(choice != 0).to_owned());
        }
        let mut entries = form.groups().filter(|group| group.purpose().0 == "ffl");
        Some(self.apart(entries.nth(usize::try_from(choice).ok()?)?, state).flat())
    }

    fn note(&mut self, note: &[Item<'_>], state: State) {
        let kind = if note.has("ftnalt") { NoteKind::Endnote } else { NoteKind::Footnote };
        self.notes[kind as usize] += 1;
        let mark = kind.mark(self.notes[kind as usize]);
        let text = self.apart(note, state).flat();
        self.closing[0].aside(&mark, &text);
        self.flow.inline.push_mark(state.style, &format!("[{mark}]"));
    }

    fn shape(&mut self, shape: &[Item<'_>], state: State) {
        for part in shape.groups() {
            match part.purpose().0 {
                "sp" if part.child("sn").is_some_and(|name| name.bytes() == b"wzDescription") => {
                    let text = self.apart(part.child("sv").unwrap_or_default(), state).flat();
                    self.flow.anchored.aside("image", &text);
                }
                "shpinst" | "shp" | "shpgrp" | "sp" | "sv" => self.shape(part, state),
                "shptxt" | "pict" => self.group(part, state),
                _ => {}
            }
        }
    }

    /// What another program's object last looked like is a picture, or sometimes text.
    fn object(&mut self, object: &[Item<'_>], state: State) {
        let pictures = self.unread.pictures;
        self.items(object.child("result").unwrap_or_default(), state);
        self.unread.pictures = pictures;
        self.unread.objects += 1;
    }
}
