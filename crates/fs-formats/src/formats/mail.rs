//! One message, as mail programs store and send it.

use std::borrow::Cow;

use crate::{Format, Sample, Storage};

/// A message that is saved under one of these is meant as text.
const TEXT_EXTENSIONS: &[&str] = &["patch", "diff", "txt", "md", "rst", "log"];

#[derive(Debug)]
pub(super) struct Mail;

impl Format for Mail {
    fn name(&self) -> &'static str {
        "mail"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["eml", "mht", "mhtml"]
    }

    fn recognises(&self, sample: &Sample<'_>) -> bool {
        let Some(headers) = Headers::at_start_of(sample.text()) else { return false };
        // Whatever it is called, or a new name would give out an attachment that a rule denies.
        headers.may_have_attachments()
            || sample.is_named(self) && headers.are_a_messages()
            || headers.show_delivery() && !sample.has_extension(TEXT_EXTENSIONS)
    }

    fn storage(&self) -> Storage {
        Storage::Encoded
    }

    #[cfg(feature = "documents")]
    fn read(&self, bytes: Vec<u8>, _: &crate::Wanted) -> Result<crate::Extract, crate::Error> {
        crate::read::mail::read(&bytes)
    }

    #[cfg(feature = "documents")]
    fn members(&self, bytes: Vec<u8>) -> Result<Vec<crate::Member>, crate::Error> {
        crate::read::mail::members(&bytes)
    }
}

/// The headers at the start of a file, as far as its sample has them.
///
/// They are borrowed, since every line of a log that starts with a time looks like one.
pub(super) struct Headers<'a>(Vec<(&'a [u8], Cow<'a, [u8]>)>);

impl<'a> Headers<'a> {
    /// There are none unless every line up to the first empty one could be a header's.
    pub(super) fn at_start_of(text: &'a [u8]) -> Option<Self> {
        // The last line may be cut short.
        let whole_lines = &text[..memchr::memrchr(b'\n', text)?];
        let mut headers: Vec<(&[u8], Cow<'_, [u8]>)> = Vec::new();
        for line in whole_lines.split(|byte| *byte == b'\n') {
            match line {
                [] | [b'\r'] => break,
                [b' ' | b'\t', ..] => headers.last_mut()?.1.to_mut().extend_from_slice(line),
                _ => {
                    let is_in_name =
                        |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
                    let (name, rest) = line.split_at(line.iter().take_while(is_in_name).count());
                    match rest.strip_prefix(b":") {
                        Some(value) if !name.is_empty() => {
                            headers.push((name, Cow::Borrowed(value)))
                        }
                        // Some programs fold a line wrongly.
                        _ if headers.len() > 3 => {}
                        _ => return None,
                    }
                }
            }
        }
        Some(Self(headers))
    }

    /// The value, in lower case.
    pub(super) fn get(&self, name: &str) -> Option<String> {
        let (_, value) =
            self.0.iter().find(|(other, _)| other.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(String::from_utf8_lossy(value).trim().to_lowercase())
    }

    pub(super) fn are_a_messages(&self) -> bool {
        let names = [
            "from",
            "to",
            "subject",
            "date",
            "message-id",
            "mime-version",
            "received",
            "content-type",
        ];
        names.iter().any(|name| self.get(name).is_some())
    }

    fn may_have_attachments(&self) -> bool {
        let is_mail = ["from", "mime-version", "received", "subject"]
            .iter()
            .any(|name| self.get(name).is_some());
        let is_plain = |kind: &str| kind.starts_with("text/") && !kind.contains("name");
        let is_attached = self.get("content-disposition").is_some_and(|how| how.contains("name"));
        is_mail && (is_attached || self.get("content-type").is_some_and(|kind| !is_plain(&kind)))
    }

    fn show_delivery(&self) -> bool {
        self.get("received").is_some()
            || self.get("from").is_some() && self.get("message-id").is_some()
    }
}
