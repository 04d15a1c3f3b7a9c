//! Mail, with `mail-parser`: the headers that a mail program shows, and the body as text.

mod bodies;
pub(crate) mod mbox;
pub(super) mod outlook;

use mail_parser::{AddressList, Message, MessageParser, MessagePart, PartFlags, PartKind};

use self::bodies::{all_that_is_said, unflowed};
use super::legacy::encoding_of;
use super::prose::on_one_line;
use crate::archive::told_apart;
use crate::{Error, ErrorKind, Extract, Heading, Member, Part};

/// What a mail program shows of a message.
#[derive(Default)]
struct Letter {
    /// Each name and value.
    headers: Vec<(&'static str, String)>,
    body: String,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let message = parse(bytes)?;
    let attachments = attached(&message).count() as u32;
    Ok(Extract { attachments, ..Extract::whole(None, vec![Letter::of(&message).into_part()]) })
}

pub(crate) fn members(bytes: &[u8]) -> Result<Vec<Member>, Error> {
    let message = parse(bytes)?;
    let mut members = Vec::new();
    for part in attached(&message) {
        let mut path = name_of(part, members.len() + 1);
        mend(&mut path, &message, part, |mended| Some(mended.attachment_name()?.to_owned()));
        members.push(Member { path, bytes: contents(part) });
    }
    Ok(told_apart(members))
}

/// All that isn't shown as the body, so that nothing is lost. A picture, or a text with a name, is a
/// file although it may ask to be shown.
fn attached<'m>(message: &'m Message<'_>) -> impl Iterator<Item = MessagePart<'m>> {
    message.root().parts().filter(|part| match part.kind() {
        PartKind::Multipart => part.flags().contains(PartFlags::MISSING_DELIMITER),
        PartKind::Text | PartKind::Html => {
            let is_body = part.in_text_body() || part.in_html_body();
            !is_body || part.attachment_name().is_some()
        }
        _ => true,
    })
}

/// The text of a message without its headers.
pub(super) fn body_of(bytes: &[u8]) -> Option<String> {
    Some(Letter::of(&parse(bytes).ok()?).body)
}

fn parse(bytes: &[u8]) -> Result<Message<'_>, Error> {
    let bytes = bytes.trim_prefix(b"\xef\xbb\xbf").trim_ascii_start();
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
        let mut body = text_of_all(message.text_body());
        if !message.html_body().map(|part| part.id()).eq(message.text_body().map(|part| part.id()))
        {
            body = all_that_is_said(body, text_of_all(message.html_body()));
        }
        let is_encrypted = |part: MessagePart<'_>| {
            part.is_content_type("multipart", "encrypted")
                || parameter(part, "smime-type") == "enveloped-data"
        };
        if message.root().parts().any(is_encrypted) {
            body += "[encrypted, so its text can't be read]";
        }
        if message.parts().any(is_past_a_limit) {
            body += "\n[not read whole: too many parts or headers, or nested too deeply]";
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

/// The library leaves out what lies past its limits, and only marks the place.
fn is_past_a_limit(part: MessagePart<'_>) -> bool {
    let flags = part.flags();
    // An attached message is parsed anew, from its own top, when it is opened.
    let is_own = part.message().container().is_none();
    flags.contains(PartFlags::LIMIT_REACHED)
        || flags.contains(PartFlags::HEADER_LIMIT)
        || is_own && flags.contains(PartFlags::NESTING_LIMIT)
}

fn headers_of(message: &Message<'_>) -> Vec<(&'static str, String)> {
    let date = message.date().filter(|date| date.is_valid()).map(|date| date.to_rfc3339());
    let as_written = || message.headers().get("Date").map(|date| date.raw_value());
    let date = date.or_else(|| Some(String::from_utf8_lossy(as_written()?).into_owned()));
    vec![
        ("From", people(message.from())),
        ("Sender", people(message.sender().filter(|other| Some(*other) != message.from()))),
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
    part: MessagePart<'_>,
    ask: impl FnOnce(&Message<'_>) -> Option<String>,
) {
    if !value.contains(char::REPLACEMENT_CHARACTER) {
        return;
    }
    let block = encoding_of(message.raw()).decode(part.raw_headers()).0;
    if let Some(mended) =
        MessageParser::default().parse_headers(block.as_bytes()).as_ref().and_then(ask)
    {
        *value = mended;
    }
}

fn people<'a>(lists: impl IntoIterator<Item = AddressList<'a>>) -> String {
    let mut all = Vec::new();
    for (group, members) in lists.into_iter().flat_map(|list| list.groups()) {
        let each = members
            .map(|one| person(one.name().unwrap_or_default(), one.address().unwrap_or_default()));
        let members = Vec::from_iter(each).join(", ");
        all.push(match group {
            Some(group) => format!("{};", format!("{group}: {members}").trim_end()),
            None => members,
        });
    }
    all.join(", ")
}

fn person(name: &str, address: &str) -> String {
    match (name, address) {
        (only, "") | ("", only) => only.to_owned(),
        _ if name == address => name.to_owned(),
        _ if name.contains([',', '<']) => format!("\"{name}\" <{address}>"),
        _ => format!("{name} <{address}>"),
    }
}

fn text_of_all<'m>(parts: impl Iterator<Item = MessagePart<'m>>) -> String {
    parts.filter_map(text_of).collect::<Vec<_>>().join("\n")
}

fn text_of(part: MessagePart<'_>) -> Option<String> {
    if part.attachment_name().is_some() {
        return None;
    }
    let mut text = part.text()?.into_owned();
    if is_mislabelled(part, &text) {
        text = detected(&part.decoded());
    }
    text.insert_str(0, &detected(&part.encoding().decode(text_among_headers(part))));
    let says = |name, value| parameter(part, name).eq_ignore_ascii_case(value);
    Some(match part.kind() {
        PartKind::Html => super::html::message(&text),
        _ if says("format", "flowed") && says("delsp", "yes") => unflowed(&text),
        _ => text,
    })
}

/// A parameter of its `Content-Type`, which is empty if it has none.
fn parameter<'m>(part: MessagePart<'m>, name: &str) -> &'m str {
    part.content_type().and_then(|kind| kind.attribute(name)).unwrap_or_default()
}

fn detected(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into_owned()
}

/// Whether `part` names no encoding or a wrong one, going by the `text` that the library made of it.
fn is_mislabelled(part: MessagePart<'_>, text: &str) -> bool {
    let label = parameter(part, "charset");
    if label.eq_ignore_ascii_case("us-ascii") {
        return !text.is_ascii();
    }
    let is_known = encoding_rs::Encoding::for_label(label.as_bytes()).is_some();
    !is_known && text.contains(char::REPLACEMENT_CHARACTER)
}

/// If no blank line follows the headers, the library takes the first paragraph for more of them.
fn text_among_headers(part: MessagePart<'_>) -> &[u8] {
    let last = part.headers().iter().rfind(|header| !header.raw_name().contains(' '));
    let end = last.map_or(part.offset_header(), |header| header.offset_end());
    let rest = part.raw_headers().get((end - part.offset_header()) as usize..).unwrap_or_default();
    if rest.trim_ascii().is_empty() { &[] } else { rest }
}

/// An attachment's own bytes.
fn contents(part: MessagePart<'_>) -> Vec<u8> {
    let sent = part.decoded();
    // Nothing but its label tells an encoding that uses only ASCII.
    if part.is_text()
        && sent.is_ascii()
        && let Some(text) = part.text()
    {
        return text.into_owned().into_bytes();
    }
    sent.into_owned()
}

fn name_of(part: MessagePart<'_>, number: usize) -> String {
    let stated =
        part.attachment_name().filter(|name| !name.trim_matches(['.', '/', '\\', ' ']).is_empty());
    if let Some(name) = stated {
        return name.to_owned();
    }
    let extension = match part.content_type().and_then(|kind| kind.subtype()) {
        _ if part.is_message() => "eml",
        _ if part.is_multipart() => "txt",
        None | Some("plain") => "txt",
        Some("calendar") => "ics",
        Some(subtype) if subtype.len() <= 4 && subtype.chars().all(char::is_alphanumeric) => {
            subtype
        }
        Some(_) => "bin",
    };
    format!("attachment-{number}.{extension}")
}
