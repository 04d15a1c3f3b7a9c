//! Outlook's messages: MAPI properties in a compound file, as [MS-OXMSG] lays them out.

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use encoding_rs::Encoding;

use super::{Letter, all_that_is_said, person};
use crate::archive::told_apart;
use crate::read::binary::Fields;
use crate::read::legacy::encoding_of;
use crate::read::{html, rtf};
use crate::{Error, Extract, Member};

const SUBJECT: u16 = 0x0037;
const SENT_TIME: u16 = 0x0039;
const RECIPIENT_KIND: u16 = 0x0c15;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESSES: [u16; 4] = [0x5d01, 0x5d02, 0x0c1f, 0x0065];
const RECEIVED_TIME: u16 = 0x0e06;
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const NAME: u16 = 0x3001;
const ADDRESSES: [u16; 2] = [0x39fe, 0x3003];
const ATTACHED_DATA: u16 = 0x3701;
const FILE_NAMES: [u16; 3] = [0x3707, 0x3704, NAME];
const INTERNET_CODE_PAGE: u16 = 0x3fde;
const CODE_PAGE: u16 = 0x3ffd;

const WIDE_TEXT: u16 = 0x001f;
const NARROW_TEXT: u16 = 0x001e;
const BYTES: u16 = 0x0102;
const STORAGE: u16 = 0x000d;

/// Between the start of 1601, where Windows counts from, and that of 1970.
const EPOCH_SECONDS: i64 = 11_644_473_600;

/// How deep a message may be attached.
const MAX_NESTING: usize = 8;

struct Store<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    /// Of text that isn't Unicode, if the file says.
    encoding: Option<&'static Encoding>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let mut store = Store::open(bytes)?;
    let attachments = store.inside("", "__attach_").len() as u32;
    Ok(Extract { attachments, ..Extract::whole(None, vec![store.letter("").into_part()]) })
}

pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    Ok(Store::open(bytes)?.attachments("", 0))
}

/// Its methods take the path of a message, a recipient or an attachment.
impl<'a> Store<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = CompoundFile::open(Cursor::new(bytes)).map_err(Error::damaged)?;
        let mut store = Self { file, encoding: None };
        let stated =
            store.encoding("", CODE_PAGE).or_else(|| store.encoding("", INTERNET_CODE_PAGE));
        // Mail travels in these, but isn't stored in them.
        store.encoding =
            stated.filter(|stated| stated.is_ascii_compatible() && *stated != encoding_rs::UTF_8);
        Ok(store)
    }

    fn letter(&mut self, message: &str) -> Letter {
        let sender = self.person(message, SENDER_NAME, &SENDER_ADDRESSES);
        let mut recipients = [const { Vec::new() }; 3];
        for recipient in self.inside(message, "__recip_") {
            let kind = self.number(&recipient, RECIPIENT_KIND).unwrap_or(1) & 3;
            recipients[kind.max(1) as usize - 1].push(self.person(&recipient, NAME, &ADDRESSES));
        }
        let [to, cc, bcc] = recipients.map(|people| people.join(", "));
        let ticks = self.number(message, SENT_TIME).or_else(|| self.number(message, RECEIVED_TIME));
        let time = ticks.and_then(|ticks| {
            jiff::Timestamp::from_second((ticks / 10_000_000) as i64 - EPOCH_SECONDS).ok()
        });
        let headers = vec![
            ("From", sender),
            ("To", to),
            ("Cc", cc),
            ("Bcc", bcc),
            ("Date", time.map(|time| time.to_string()).unwrap_or_default()),
            ("Subject", self.text(message, SUBJECT).unwrap_or_default()),
        ];
        let plain = self.text(message, PLAIN_BODY).unwrap_or_default();
        Letter {
            headers,
            body: all_that_is_said(plain, self.rich_body(message).unwrap_or_default()),
        }
    }

    fn rich_body(&mut self, message: &str) -> Option<String> {
        if let Some(bytes) = self.stream(message, HTML_BODY, BYTES) {
            let encoding =
                self.encoding(message, INTERNET_CODE_PAGE).unwrap_or_else(|| encoding_of(&bytes));
            return Some(html::message(&encoding.decode(&bytes).0));
        }
        if let Some(page) = self.text(message, HTML_BODY) {
            return Some(html::message(&page));
        }
        // The library gives each byte as the character of that number.
        let unpacked =
            compressed_rtf::decompress_rtf(&self.stream(message, RTF_BODY, BYTES)?).ok()?;
        let bytes = Vec::from_iter(unpacked.chars().map(|character| character as u8));
        Some(rtf::read(&bytes).ok()?.parts.pop()?.body)
    }

    /// An attached message is no file, so it becomes a directory with its text and its own attachments.
    fn attachments(&mut self, message: &str, nesting: usize) -> Vec<Member> {
        let mut members = Vec::new();
        for (attachment, number) in self.inside(message, "__attach_").iter().zip(1..) {
            let name = FILE_NAMES.iter().find_map(|id| self.text(attachment, *id));
            let name = name.unwrap_or_else(|| format!("attachment-{number}"));
            let inner = path_of(attachment, ATTACHED_DATA, STORAGE);
            if let Some(bytes) = self.stream(attachment, ATTACHED_DATA, BYTES) {
                members.push(Member { path: name, bytes });
            } else if nesting < MAX_NESTING && self.file.is_stream(properties_of(&inner)) {
                let directory = name.replace(['/', '\\'], " ");
                let text = self.letter(&inner).into_part().body;
                members
                    .push(Member { path: format!("{directory}/message.txt"), bytes: text.into() });
                for member in self.attachments(&inner, nesting + 1) {
                    members.push(Member { path: format!("{directory}/{}", member.path), ..member });
                }
            }
        }
        told_apart(members)
    }

    fn person(&mut self, owner: &str, name: u16, addresses: &[u16]) -> String {
        // Exchange's own addresses mean nothing to a reader.
        let address =
            addresses.iter().find_map(|id| self.text(owner, *id).filter(|it| it.contains('@')));
        person(
            self.text(owner, name).unwrap_or_default().trim_matches('\''),
            &address.unwrap_or_default(),
        )
    }

    /// The paths of the storages in `owner` whose names have this start.
    fn inside(&self, owner: &str, start: &str) -> Vec<String> {
        let entries = self.file.read_storage(format!("{owner}/")).into_iter().flatten();
        let wanted = entries.filter(|entry| entry.name().starts_with(start));
        wanted.map(|entry| format!("{owner}/{}", entry.name())).collect()
    }

    fn text(&mut self, owner: &str, id: u16) -> Option<String> {
        let text = match self.stream(owner, id, WIDE_TEXT) {
            Some(bytes) => bytes.wide_text(0, bytes.len()),
            None => {
                let bytes = self.stream(owner, id, NARROW_TEXT)?;
                self.encoding.unwrap_or_else(|| encoding_of(&bytes)).decode(&bytes).0.into_owned()
            }
        };
        Some(text.trim_end_matches('\0').to_owned()).filter(|text| !text.is_empty())
    }

    fn encoding(&mut self, message: &str, id: u16) -> Option<&'static Encoding> {
        codepage::to_encoding_no_replacement(self.number(message, id)? as u16)
    }

    /// Values of fixed size share one stream, in entries of 16 bytes after a header of 8, 24 or 32.
    fn number(&mut self, owner: &str, id: u16) -> Option<u64> {
        let bytes = self.read(&properties_of(owner))?;
        let header = if owner.is_empty() {
            32
        } else if owner.ends_with("000D") {
            24
        } else {
            8
        };
        let (entries, _) = bytes.after(header).as_chunks::<16>();
        let entry = entries.iter().find(|entry| entry.word(2) == usize::from(id))?;
        Some(u64::from_le_bytes(*entry.last_chunk()?))
    }

    fn stream(&mut self, owner: &str, id: u16, kind: u16) -> Option<Vec<u8>> {
        self.read(&path_of(owner, id, kind))
    }

    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.open_stream(path).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

fn path_of(owner: &str, id: u16, kind: u16) -> String {
    format!("{owner}/__substg1.0_{id:04X}{kind:04X}")
}

fn properties_of(owner: &str) -> String {
    format!("{owner}/__properties_version1.0")
}
