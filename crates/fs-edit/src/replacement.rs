//! One search and its replacement, to be made in many files.

use fs_sandbox::{Error, ErrorKind, Result};
use fs_text::{Editable, Splice};
use regex::Regex;

use crate::matching::{self, Endings, MAX_MATCHES};

/// A case-sensitive search and what replaces each match.
#[derive(Clone, Debug)]
pub struct Replacement(Kind);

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
        Ok(Self(Kind::Literal { old: old.to_owned(), new: new.to_owned() }))
    }

    /// Replaces matches of `regex` within each line. In `template`, `$1` and `${name}` stand for
    /// groups, `$0` or `$&` for the match, and `$$` for a dollar sign.
    pub fn regex(regex: &str, template: &str) -> Result<Self> {
        let regex = Regex::new(regex).map_err(|error| {
            invalid(format!(
                "the regex can't be used: {}",
                error.to_string().lines().last().unwrap_or_default()
            ))
        })?;
        Ok(Self(Kind::Regex { template: checked_template(&regex, template)?, regex }))
    }

    pub(crate) fn find(&self, file: &Editable, max_bytes: u64) -> Result<Vec<Splice<'_>>> {
        let (regex, template) = match &self.0 {
            Kind::Literal { old, new } => {
                return matching::literal(file.text(), &file.spell(old), new, false);
            }
            Kind::Regex { regex, template } => (regex, template),
        };
        let (mut splices, mut endings, mut start, mut bytes) =
            (Vec::new(), Endings::new(file.text()), 0, 0);
        for line in file.text().split_inclusive('\n') {
            let content = line
                .strip_suffix('\n')
                .map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
            for captures in regex.captures_iter(content) {
                let (whole, mut new) = (captures.get_match(), String::new());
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

/// `template` with every group in braces. Left as written, `$1_old` or a mistyped name would stand
/// for a group that doesn't exist, and silently delete the match.
fn checked_template(regex: &Regex, template: &str) -> Result<String> {
    let reference = Regex::new(r"\$(?:\$|&|([0-9]+)|\{([^}]*)\}|([A-Za-z_][A-Za-z0-9_]*))")
        .expect("this regex is valid");
    let mut unknown = None;
    let checked = reference.replace_all(template, |found: &regex::Captures<'_>| {
        let Some(name) = found.iter().skip(1).flatten().next().map(|name| name.as_str()) else {
            return if &found[0] == "$&" { "${0}".into() } else { found[0].to_owned() };
        };
        if !name.parse().is_ok_and(|index: usize| index < regex.captures_len())
            && !regex.capture_names().any(|group| group == Some(name))
        {
            unknown = Some(format!("{:.40}", &found[0]));
        }
        format!("${{{name}}}")
    });
    match unknown {
        Some(reference) => Err(invalid(format!(
            "the regex has no group {reference:?}; for a dollar sign, write $$"
        ))),
        None => Ok(checked.into_owned()),
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
