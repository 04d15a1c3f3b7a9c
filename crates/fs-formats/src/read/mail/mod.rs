//! Mail, with `mail-parser`: the headers that a mail program shows, and the body as text.

mod bodies;
pub(crate) mod mbox;
pub(super) mod outlook;

use std::borrow::Cow;
use std::collections::HashSet;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Address, Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use self::bodies::all_that_is_said;
use super::legacy::encoding_of;
use super::prose::on_one_line;
use crate::archive::told_apart;
use crate::{Error, ErrorKind, Extract, Heading, Member, Part};

/// Each costs another pass over the rest of the message.
const MAX_OVERRUNS: usize = 50;

/// What a mail program shows of a message.
#[derive(Default)]
struct Letter {
    /// Each name and value.
    headers: Vec<(&'static str, String)>,
    body: String,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let message = parse(bytes)?;
    let mut attachments = attached(&message).count() as u32;
    if message.attachments().any(MessagePart::is_message) {
        attachments = members_of(&message).len() as u32;
    }
    Ok(Extract { attachments, ..Extract::whole(None, vec![Letter::of(&message).into_part()]) })
}

pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    Ok(members_of(&parse(bytes)?))
}

fn members_of(message: &Message<'_>) -> Vec<Member> {
    let mut members = Vec::new();
    add_attachments(message, &mut members);
    told_apart(members)
}

/// A text with a name is a file, although it may ask to be shown as a part of the body.
fn attached<'m>(message: &'m Message<'m>) -> impl Iterator<Item = &'m MessagePart<'m>> {
    let listed: HashSet<_> = message.attachments.iter().collect();
    let is_file = move |(part, id): &(&MessagePart<'_>, u32)| {
        listed.contains(id) || part.is_text() && part.attachment_name().is_some()
    };
    message.parts.iter().zip(0..).filter(is_file).map(|(part, _)| part)
}

fn add_attachments(message: &Message<'_>, members: &mut Vec<Member>) {
    for part in attached(message) {
        let mut path = name_of(part, members.len() + 1);
        mend(&mut path, message, part, |mended| Some(mended.attachment_name()?.to_owned()));
        let overrun = overrun(message, part).filter(|_| members.len() < MAX_OVERRUNS);
        let Some((own, rest)) = overrun else {
            members.push(Member { path, bytes: contents(message, part) });
            continue;
        };
        members.push(Member { path, bytes: own.to_vec() });
        if let Ok(rest) = parse(&rest) {
            add_attachments(&rest, members);
        }
    }
}

/// If an attached message is cut short, as a bounce's often is, the library takes the parts after it
/// for its own. This gives the message alone, and those parts as a message.
fn overrun<'m>(message: &'m Message<'_>, part: &MessagePart<'_>) -> Option<(&'m [u8], Vec<u8>)> {
    let start = part.is_message().then_some(part.offset_body as usize)?;
    let earlier = message.parts.iter().filter(|other| other.offset_body <= part.offset_header);
    let mut boundaries =
        earlier.rev().filter_map(|other| other.content_type()?.attribute("boundary"));
    boundaries.find_map(|boundary| {
        let raw = message.raw_message.get(start..part.offset_end as usize)?;
        let end = memchr::memmem::find(raw, format!("\n--{boundary}").as_bytes())?;
        let header = format!("Content-Type: multipart/mixed; boundary=\"{boundary}\"\n");
        Some((&raw[..end], [header.as_bytes(), &message.raw_message[start + end..]].concat()))
    })
}

/// The text of a message without its headers.
pub(super) fn body_of(bytes: &[u8]) -> Option<String> {
    Some(Letter::of(&parse(bytes).ok()?).body)
}

fn parse(bytes: &[u8]) -> Result<Message<'_>, Error> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| Error::new(ErrorKind::NotADocument, "is no message"))
}

impl Letter {
    fn of(message: &Message<'_>) -> Self {
        let mut headers = headers_of(message);
        for (index, (_, value)) in headers.iter_mut().enumerate() {
            mend(value, message, message.root_part(), |mended| {
                Some(headers_of(mended).swap_remove(index).1)
            });
        }
        let text = |parts: &[u32]| {
            let texts = parts.iter().filter_map(|id| text_of(message, message.part(*id)?));
            texts.collect::<Vec<_>>().join("\n")
        };
        let mut body = text(&message.text_body);
        if message.html_body != message.text_body {
            body = all_that_is_said(body, text(&message.html_body));
        }
        let is_encrypted = |part: &MessagePart<'_>| {
            part.is_content_type("multipart", "encrypted")
                || part.content_type().and_then(|kind| kind.attribute("smime-type"))
                    == Some("enveloped-data")
        };
        if message.parts.iter().any(is_encrypted) {
            body += "[encrypted, so its text can't be read]";
        }
        Self { headers, body }
    }

    fn into_part(self) -> Part {
        let mut part = Part { number: 1, ..Part::default() };
        for (name, value) in self.headers {
            let value = on_one_line(&value);
            if !value.is_empty() {
                part.body += &format!("{name}: {value}\n");
            }
            if name == "Subject" && !value.is_empty() {
                part.headings.push(Heading { level: 1, title: value, line: 1 });
            }
        }
        part.body.push('\n');
        part.body += self.body.trim_start_matches(['\r', '\n']);
        part
    }
}

fn headers_of(message: &Message<'_>) -> Vec<(&'static str, String)> {
    let date = message.date().filter(|date| date.is_valid()).map(|date| date.to_rfc3339());
    let date = date.or_else(|| message.header_raw("Date").map(str::to_owned));
    vec![
        ("From", people(message.from())),
        ("To", people(message.all_to())),
        ("Cc", people(message.all_cc())),
        ("Bcc", people(message.all_bcc())),
        ("Reply-To", people(message.reply_to().filter(|other| Some(*other) != message.from()))),
        ("Date", date.unwrap_or_default()),
        ("Subject", message.subject().unwrap_or_default().to_owned()),
    ]
}

/// Old programs put the bytes of the body's encoding into headers unmarked. If that has spoilt
/// `value`, `ask` gets it again from the headers of `part` in that encoding.
fn mend(
    value: &mut String,
    message: &Message<'_>,
    part: &MessagePart<'_>,
    ask: impl FnOnce(&Message<'_>) -> Option<String>,
) {
    let block = message.raw_message.get(part.offset_header as usize..part.offset_body as usize);
    let Some(block) = block.filter(|_| value.contains(char::REPLACEMENT_CHARACTER)) else { return };
    let block = encoding_of(&message.raw_message).decode(block).0;
    if let Some(mended) =
        MessageParser::default().parse_headers(block.as_bytes()).as_ref().and_then(ask)
    {
        *value = mended;
    }
}

fn people<'a>(lists: impl IntoIterator<Item = &'a Address<'a>>) -> String {
    let each = lists.into_iter().flat_map(Address::iter);
    let named =
        each.map(|one| person(one.name().unwrap_or_default(), one.address().unwrap_or_default()));
    named.collect::<Vec<_>>().join(", ")
}

fn person(name: &str, address: &str) -> String {
    match (name, address) {
        (only, "") | ("", only) => only.to_owned(),
        _ if name == address => name.to_owned(),
        _ if name.contains([',', '<']) => format!("\"{name}\" <{address}>"),
        _ => format!("{name} <{address}>"),
    }
}

fn text_of(message: &Message<'_>, part: &MessagePart<'_>) -> Option<String> {
    let mut text = Cow::from(match &part.body {
        _ if part.attachment_name().is_some() => return None,
        PartType::Text(text) | PartType::Html(text) => &**text,
        _ => return None,
    });
    // It names no encoding, or a wrong one.
    if text.contains(char::REPLACEMENT_CHARACTER) && !names_other_encoding(part) {
        let bytes = as_sent(message, part)?;
        text = encoding_of(&bytes).decode(&bytes).0.into_owned().into();
    }
    Some(if part.is_text_html() { super::html::part(&text).body } else { text.into_owned() })
}

fn names_other_encoding(part: &MessagePart<'_>) -> bool {
    let label = part.content_type().and_then(|kind| kind.attribute("charset"));
    label.is_some_and(|label| {
        !label.eq_ignore_ascii_case("us-ascii")
            && encoding_rs::Encoding::for_label(label.as_bytes()).is_some()
    })
}

/// An attachment's own bytes. The library would turn those of a text into UTF-8, and lose some.
fn contents(message: &Message<'_>, part: &MessagePart<'_>) -> Vec<u8> {
    let sent = part.is_text().then(|| as_sent(message, part)).flatten();
    // Nothing but its label tells an encoding that uses only ASCII.
    sent.filter(|bytes| !bytes.is_ascii()).unwrap_or_else(|| part.contents().to_vec())
}

fn as_sent(message: &Message<'_>, part: &MessagePart<'_>) -> Option<Vec<u8>> {
    let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize)?;
    match part.encoding {
        Encoding::None => Some(raw.to_vec()),
        Encoding::QuotedPrintable => quoted_printable_decode(raw),
        Encoding::Base64 => base64_decode(raw),
    }
}

fn name_of(part: &MessagePart<'_>, number: usize) -> String {
    let stated =
        part.attachment_name().filter(|name| !name.trim_matches(['.', '/', '\\', ' ']).is_empty());
    if let Some(name) = stated {
        return name.to_owned();
    }
    let extension = match part.content_type().and_then(|kind| kind.subtype()) {
        _ if part.is_message() => "eml",
        None | Some("plain") => "txt",
        Some("calendar") => "ics",
        Some(subtype) if subtype.len() <= 4 && subtype.chars().all(char::is_alphanumeric) => {
            subtype
        }
        Some(_) => "bin",
    };
    format!("attachment-{number}.{extension}")
}
