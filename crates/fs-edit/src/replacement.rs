//! One search and its replacement, to be made in many files.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use fs_text::{Editable, LineEnding, Splice};
use regex::Regex;

use crate::matching::{self, Endings, MAX_MATCHES};
use crate::{Error, ErrorKind, Result};

/// A case-sensitive search and what replaces each match.
#[derive(Clone, Debug)]
pub struct Replacement {
    kind: Kind,
    takes_whole_words: bool,
}

#[derive(Clone, Debug)]
enum Kind {
    Literal { old: String, new: String },
    Regex { regex: Regex, template: String },
}

impl Replacement {
    /// Replaces `old`, which may span lines, by `new`. Both are taken as they stand.
    pub fn literal(old: &str, new: &str) -> Result<Self> {
        if old.is_empty() {
            return Err(invalid("the text to find is empty".into()));
        }
        let kind = Kind::Literal { old: old.to_owned(), new: new.to_owned() };
        Ok(Self { kind, takes_whole_words: false })
    }

    /// Replaces matches of `regex` within each line. In `template`, `$1` and `${name}` stand for
    /// groups, `$0` or `$&` for the match, and `$$` for a dollar sign. Other tools' `\1` is
    /// refused if the regex has that group; `$\1` is a backslash and a 1.
    pub fn regex(regex: &str, template: &str) -> Result<Self> {
        let regex = Regex::new(regex).map_err(|error| {
            invalid(format!(
                "the regex can't be used: {}",
                error.to_string().lines().last().unwrap_or_default()
            ))
        })?;
        let kind = Kind::Regex { template: checked_template(&regex, template)?, regex };
        Ok(Self { kind, takes_whole_words: false })
    }

    /// The same, but only where the match is not a part of a longer word.
    pub fn of_whole_words(mut self) -> Result<Self> {
        if let Kind::Regex { regex, .. } = &mut self.kind {
            let bounded = Regex::new(&format!(r"\b{{start-half}}(?:{regex})\b{{end-half}}"));
            *regex =
                bounded.map_err(|_| invalid("the regex can't be held to whole words".into()))?;
        }
        Ok(Self { takes_whole_words: true, ..self })
    }

    pub(crate) fn find(&self, file: &Editable, max_bytes: u64) -> Result<Vec<Splice<'_>>> {
        let (regex, template) = match &self.kind {
            Kind::Literal { old, new } => {
                let text = file.text();
                let mut splices = matching::literal(text, &file.spell(old), new, false)?;
                if self.takes_whole_words {
                    splices.retain(|Splice { range, .. }| {
                        !is_inside_word(text, range.start) && !is_inside_word(text, range.end)
                    });
                }
                return Ok(splices);
            }
            Kind::Regex { regex, template } => (regex, template),
        };
        let mut splices = Vec::new();
        let mut endings = Endings::new(file.text());
        let mut start = 0;
        let mut bytes = 0;
        for line in LineEnding::without_lone_cr(file.text()).split_inclusive('\n') {
            let content = line.strip_suffix('\n').map_or(line, |line| line.trim_suffix('\r'));
            for captures in regex.captures_iter(content) {
                let whole = captures.get_match();
                let mut new = String::new();
                captures.expand(template, &mut new);
                bytes += new.len() as u64;
                if splices.len() == MAX_MATCHES || bytes > max_bytes {
                    return Err(matching::too_many());
                }
                splices.push(Splice {
                    range: start + whole.start()..start + whole.end(),
                    text: endings.adapt(new.into(), start),
                });
            }
            start += line.len();
        }
        Ok(splices)
    }
}

fn is_inside_word(text: &str, position: usize) -> bool {
    text[..position].ends_with(is_in_word) && text[position..].starts_with(is_in_word)
}

fn is_in_word(character: char) -> bool {
    regex_syntax::is_word_character(character)
}

/// The first few different words that hold one of `splices` and more. A hyphen joins words here,
/// since `koa-compose` is seldom meant by `compose`.
pub(crate) fn longer_words(text: &str, splices: &[Splice<'_>]) -> BTreeSet<String> {
    const MAX_WORDS: usize = 20;
    const MAX_CHARACTERS: usize = 40;
    // Chinese and Japanese put no space between words.
    let is_spaced = |character: char| is_in_word(character) && character < '\u{2e80}';
    let reach = |characters: &mut dyn Iterator<Item = char>| {
        let joined = characters.take(MAX_CHARACTERS).take_while(|it| is_spaced(*it) || *it == '-');
        joined.map(char::len_utf8).sum::<usize>()
    };
    let mut words = BTreeSet::new();
    for Splice { range, .. } in splices {
        let matched = &text[range.clone()];
        if words.len() < MAX_WORDS && !matched.is_empty() && matched.chars().all(is_spaced) {
            let start = range.start - reach(&mut text[..range.start].chars().rev());
            let word =
                text[start..range.end + reach(&mut text[range.end..].chars())].trim_matches('-');
            if word.len() > matched.len() {
                words.insert(word.to_owned());
            }
        }
    }
    words
}

/// `template` with every group in braces. Left as written, `$1_old` or a mistyped name would stand
/// for a group that doesn't exist, and silently delete the match.
fn checked_template(regex: &Regex, template: &str) -> Result<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)
              \$\$ | (?<whole>\$&) | \$(?<literal>\\[0-9gk])
            | \$(?<number>[0-9]+) | \$\{(?<braced>[^}]*)\} | \$(?<name>[A-Za-z_][A-Za-z0-9_]*)
            | \\(?<digit>[0-9]) | (?:\\[gk]|\$)<(?<angled>[A-Za-z0-9_]+)>";
        Regex::new(pattern).expect("this regex is valid")
    });
    let has_group = |name: &str| {
        name.parse().is_ok_and(|index: usize| index < regex.captures_len())
            || regex.capture_names().any(|group| group == Some(name))
    };
    let mut checked = String::new();
    let mut copied = 0;
    for found in REFERENCE.captures_iter(template) {
        let written = found.get_match();
        checked += &template[copied..written.start()];
        copied = written.end();
        let written = written.as_str();
        let group = |names: &[&str]| Some(names.iter().find_map(|name| found.name(name))?.as_str());

        if let Some(name) = group(&["number", "braced", "name"]) {
            if !has_group(name) {
                return Err(invalid(format!(
                    "the regex has no group {:?}; for a dollar sign, write $$",
                    format!("{written:.40}")
                )));
            }
            checked += &format!("${{{name}}}");
        } else if let Some(name) = group(&["digit", "angled"]).filter(|name| has_group(name)) {
            return Err(invalid(format!(
                "the replacement has {written}, which is not how a group is named here; write ${name}, or ${written} for those very characters"
            )));
        } else if found.name("whole").is_some() {
            checked += "${0}";
        } else {
            checked += group(&["literal"]).unwrap_or(written);
        }
    }
    Ok(checked + &template[copied..])
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
