//! RTF's syntax: a file as a tree of groups.

use crate::Error;

/// No real file nests deeper, and readers go down by recursion.
const MAX_DEPTH: usize = 200;

pub(super) enum Item<'a> {
    /// A control word and its number, or a control symbol.
    Word(&'a str, Option<i32>),
    /// Text, in the encoding of its font.
    Text(&'a [u8]),
    /// One byte of text that was written as `\'hh`.
    Byte(u8),
    Binary(&'a [u8]),
    Group(Vec<Item<'a>>),
}

/// The items of the outermost group, and whether that was closed.
pub(super) fn parse(bytes: &[u8]) -> Result<(Vec<Item<'_>>, bool), Error> {
    let start = memchr::memchr(b'{', bytes).map_or(0, |brace| brace + 1);
    let mut rest = &bytes[start..];
    let mut outer: Vec<Vec<Item<'_>>> = Vec::new();
    let mut items = Vec::new();
    while let Some((&first, after)) = rest.split_first() {
        match first {
            b'{' if outer.len() == MAX_DEPTH => {
                return Err(Error::damaged("its groups nest too deep"));
            }
            b'{' => outer.push(std::mem::take(&mut items)),
            b'}' => match outer.pop() {
                Some(parent) => {
                    let group = std::mem::replace(&mut items, parent);
                    items.push(Item::Group(group));
                }
                // Some programs close one group too many, and go on.
                None if memchr::memmem::find(after, b"\\par").is_some() => {}
                None => return Ok((items, true)),
            },
            b'\r' | b'\n' | 0 => {}
            b'\\' => {
                let (item, after) = control(after);
                items.extend(item);
                rest = after;
                continue;
            }
            _ => {
                let length = rest.iter().take_while(|byte| !b"{}\\\r\n\0".contains(byte)).count();
                items.push(Item::Text(&rest[..length]));
                rest = &rest[length..];
                continue;
            }
        }
        rest = after;
    }
    while let Some(mut parent) = outer.pop() {
        parent.push(Item::Group(items));
        items = parent;
    }
    Ok((items, false))
}

/// Whether there is any character in `items`, at any depth.
pub(super) fn has_text(items: &[Item<'_>]) -> bool {
    items.iter().any(|item| match item {
        Item::Text(_) | Item::Byte(_) | Item::Word("u", _) => true,
        Item::Group(inner) => has_text(inner),
        Item::Word(..) | Item::Binary(_) => false,
    })
}

/// What follows a backslash, and the rest.
fn control(bytes: &[u8]) -> (Option<Item<'_>>, &[u8]) {
    let text = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
    let (name, rest) = match bytes {
        [] => return (None, bytes),
        [b'\'', high, low, rest @ ..] => return (byte_of(*high, *low).map(Item::Byte), rest),
        [b'\\' | b'{' | b'}', rest @ ..] => return (Some(Item::Text(&bytes[..1])), rest),
        [b'\r' | b'\n', rest @ ..] => return (Some(Item::Word("par", None)), rest),
        [symbol, rest @ ..] if !symbol.is_ascii_alphabetic() => {
            return (Some(Item::Word(text(&bytes[..1]), None)), rest);
        }
        _ => bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()),
    };
    let sign = usize::from(matches!(rest, [b'-', b'0'..=b'9', ..]));
    let (digits, rest) =
        rest.split_at(sign + rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = text(digits).parse().ok();
    let rest = rest.trim_prefix(b" ");
    if name == b"bin" {
        let (data, rest) = rest.split_at((number.unwrap_or(0).max(0) as usize).min(rest.len()));
        return (Some(Item::Binary(data)), rest);
    }
    (Some(Item::Word(text(name), number)), rest)
}

pub(super) fn byte_of(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// Shorthands for reading a group.
pub(super) trait Group<'a> {
    /// The word that says what it is for, and whether a reader that doesn't know the word may skip it.
    fn purpose(&self) -> (&'a str, bool);
    fn groups<'g>(&'g self) -> impl Iterator<Item = &'g [Item<'a>]>
    where
        'a: 'g;
    /// The first group of this purpose directly inside it.
    fn child(&self, purpose: &str) -> Option<&[Item<'a>]>;
    fn has(&self, word: &str) -> bool;
    fn number(&self, word: &str) -> Option<i32>;
    /// Its own text, not that of the groups in it.
    fn bytes(&self) -> Vec<u8>;
}

impl<'a> Group<'a> for [Item<'a>] {
    fn purpose(&self) -> (&'a str, bool) {
        match self {
            [Item::Word("*", _), Item::Word(word, _), ..] => (word, true),
            [Item::Word(word, _), ..] => (word, *word == "*"),
            _ => ("", false),
        }
    }

    fn groups<'g>(&'g self) -> impl Iterator<Item = &'g [Item<'a>]>
    where
        'a: 'g,
    {
        self.iter()
            .filter_map(|item| if let Item::Group(group) = item { Some(&group[..]) } else { None })
    }

    fn child(&self, purpose: &str) -> Option<&[Item<'a>]> {
        self.groups().find(|group| group.purpose().0 == purpose)
    }

    fn has(&self, word: &str) -> bool {
        self.iter().any(|item| matches!(item, Item::Word(other, _) if *other == word))
    }

    fn number(&self, word: &str) -> Option<i32> {
        self.iter().find_map(|item| match item {
            Item::Word(other, number) if *other == word => *number,
            _ => None,
        })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for item in self {
            match item {
                Item::Text(text) => bytes.extend(*text),
                Item::Byte(byte) => bytes.push(*byte),
                _ => {}
            }
        }
        bytes
    }
}
