//! The ZIP file around the parts, and the links between them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytes;
use zip::ZipArchive;

use super::Element;
use crate::{Error, ErrorKind, Member};

/// No larger part is held in memory whole.
const MAX_PART_BYTES: u64 = 256 << 20;

pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By lower-case name, since links ignore case.
    indexes: HashMap<String, usize>,
    /// The first part that couldn't be read, although the rest could.
    damage: RefCell<Option<String>>,
}

/// A part's XML, and its links.
#[derive(Default)]
pub(crate) struct Source {
    pub(crate) xml: String,
    pub(crate) links: Links,
}

/// One part's links to other parts and to addresses.
#[derive(Default)]
pub(crate) struct Links {
    all: Vec<Link>,
    by_id: HashMap<String, usize>,
}

struct Link {
    /// The last word of its type, such as `styles`.
    kind: String,
    /// A part's whole name, or an address.
    target: String,
}

impl<'a> Package<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
        let mut indexes = HashMap::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(Error::damaged)?;
            let name = String::from_utf8_lossy(entry.name_raw());
            indexes.insert(name.replace('\\', "/").to_lowercase(), index);
        }
        Ok(Self { archive, indexes, damage: RefCell::default() })
    }

    /// The name of the part that the others hang from.
    pub(crate) fn main_part(&self, usual: &str) -> String {
        self.links_of("").first("officeDocument").unwrap_or(usual).to_owned()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.indexes.contains_key(&name.to_lowercase())
    }

    /// The parts whose lower-case names `is_member` accepts.
    pub(crate) fn members(&self, is_member: impl Fn(&str) -> bool) -> Result<Vec<Member>, Error> {
        let mut members = Vec::new();
        for (name, index) in &self.indexes {
            if is_member(name) && !name.ends_with('/') {
                let entry = self.archive.by_index_data(*index).map_err(Error::damaged)?;
                let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                members.push(Member { path, bytes: self.bytes(name)? });
            }
        }
        members.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(members)
    }

    /// Lets `read` take a part's XML as a stream of UTF-8, though it may be stored as UTF-16.
    pub(crate) fn stream_xml<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.stream(name, |part| read(&mut DecodeReaderBytes::new(part)))
    }

    fn stream<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let missing = || Error::damaged(format_args!("it lacks its part {name}"));
        let index = *self.indexes.get(&name.to_lowercase()).ok_or_else(missing)?;
        let mut archive = self.archive.clone();
        read(&mut archive.by_index(index).map_err(Error::damaged)?)
    }

    pub(crate) fn bytes(&self, name: &str) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.stream(name, |part| {
            part.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes).map_err(Error::damaged)
        })?;
        if bytes.len() as u64 > MAX_PART_BYTES {
            let message = format!("has a part that unpacks to over {} MiB", MAX_PART_BYTES >> 20);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(bytes)
    }

    pub(crate) fn source(&self, name: &str) -> Result<Source, Error> {
        Ok(Source { xml: self.text(name)?, links: self.links_of(name) })
    }

    /// Lets `read` take a part that the document can do without. A failure is kept as damage.
    pub(crate) fn with_part<T>(
        &self,
        name: &str,
        read: impl FnOnce(roxmltree::Node<'_, '_>, &Links) -> T,
    ) -> Option<T> {
        let outcome = self
            .source(name)
            .and_then(|source| Ok(read(parse(&source.xml)?.root_element(), &source.links)));
        if outcome.is_err() {
            self.note_damage(name);
        }
        outcome.ok()
    }

    pub(crate) fn note_damage(&self, part: &str) {
        self.damage.borrow_mut().get_or_insert_with(|| format!("{part} can't be read"));
    }

    pub(crate) fn damage(&self) -> Option<String> {
        self.damage.borrow().clone()
    }

    pub(crate) fn links_of(&self, name: &str) -> Links {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let xml = self.text(&resolve(folder, &format!("_rels/{file}.rels"))).unwrap_or_default();
        let mut links = Links::default();
        let Ok(list) = parse(&xml) else { return links };
        for link in list.root_element().elements() {
            let attribute = |name| link.attribute(name).unwrap_or_default();
            let target = match attribute("TargetMode") {
                "External" => attribute("Target").to_owned(),
                _ => resolve(folder, attribute("Target")),
            };
            let kind = attribute("Type").rsplit('/').next().unwrap_or_default().to_owned();
            links.by_id.insert(attribute("Id").to_owned(), links.all.len());
            links.all.push(Link { kind, target });
        }
        links
    }

    pub(crate) fn text(&self, name: &str) -> Result<String, Error> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(name)?).0.into_owned())
    }
}

impl Links {
    pub(crate) fn target(&self, id: &str) -> Option<&str> {
        Some(&self.all[*self.by_id.get(id)?].target)
    }

    /// The address behind a hyperlink, unless it leads to a place in the same file.
    pub(crate) fn address(&self, id: &str) -> Option<&str> {
        let link = &self.all[*self.by_id.get(id)?];
        (link.kind == "hyperlink" && !link.target.contains("/#_")).then_some(&link.target)
    }

    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.all.iter().filter(move |link| link.kind == kind).map(|link| link.target.as_str())
    }

    pub(crate) fn first(&self, kind: &str) -> Option<&str> {
        self.of_kind(kind).next()
    }
}

pub(crate) fn parse(xml: &str) -> Result<roxmltree::Document<'_>, Error> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(xml.trim_start(), options).map_err(Error::damaged)
}

/// The whole name of the part that `target` names from inside `folder`.
pub(crate) fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut names = Vec::new();
    for name in start.split('/').chain(target.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}
