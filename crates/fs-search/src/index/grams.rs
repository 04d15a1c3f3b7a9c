//! The sequences of four bytes or three letters that a text has, and those that a pattern needs.
//!
//! Both sides fold case with the same function, so one index serves every kind of query.

use std::borrow::Cow;

use regex_syntax::hir::{Class, Hir, HirKind};

/// A part of a regex that matches no more texts than this is spelled out, together with its neighbours.
const MAX_SPELLINGS: usize = 16;

/// A condition that every text with a match meets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Grams {
    /// It has the sequence with this hash.
    Has(u32),
    /// All of these hold. With none, any text may match.
    All(Vec<Grams>),
    /// One of these holds.
    Any(Vec<Grams>),
}

impl Grams {
    /// The condition for any of `regexes` to match, with or without regard to case.
    pub(crate) fn needed_by(regexes: &[String]) -> Self {
        let mut cases = Vec::new();
        for (regex, ignores_case) in
            regexes.iter().flat_map(|regex| [(regex, false), (regex, true)])
        {
            let hir = regex_syntax::ParserBuilder::new()
                .case_insensitive(ignores_case)
                .build()
                .parse(regex);
            cases.push(hir.map_or(Self::All(Vec::new()), |hir| Self::of(&hir)));
        }
        cases.dedup();
        Self::Any(cases)
    }

    /// Whether some text could fail the condition.
    pub(crate) fn is_selective(&self) -> bool {
        match self {
            Self::Has(_) => true,
            Self::All(parts) => parts.iter().any(Self::is_selective),
            Self::Any(parts) => parts.iter().all(Self::is_selective),
        }
    }

    /// Clears from `texts` those that fail the condition. Each word stands for the 64 texts of one slab.
    ///
    /// It takes one sequence through all the slabs at a time, so that the waits for memory overlap.
    pub(super) fn narrow(&self, texts: &mut [u64], slabs: &[&[u64]]) {
        match self {
            Self::Has(hash) => {
                for (texts, slab) in texts.iter_mut().zip(slabs).filter(|(texts, _)| **texts != 0) {
                    *texts &= slab[*hash as usize & (slab.len() - 1)];
                }
            }
            Self::All(parts) => parts.iter().for_each(|part| part.narrow(texts, slabs)),
            Self::Any(parts) => {
                let mut unmet = texts.to_vec();
                for part in parts {
                    let mut met = unmet.clone();
                    part.narrow(&mut met, slabs);
                    unmet.iter_mut().zip(met).for_each(|(unmet, met)| *unmet &= !met);
                }
                texts.iter_mut().zip(unmet).for_each(|(texts, unmet)| *texts &= !unmet);
            }
        }
    }

    fn of(hir: &Hir) -> Self {
        if let Some(texts) = spellings(hir) {
            return Self::one_of(&texts);
        }
        match hir.kind() {
            HirKind::Capture(group) => Self::of(&group.sub),
            HirKind::Repetition(repetition) if repetition.min > 0 => Self::of(&repetition.sub),
            HirKind::Alternation(choices) => Self::Any(choices.iter().map(Self::of).collect()),
            HirKind::Concat(parts) => Self::of_sequence(parts),
            _ => Self::All(Vec::new()),
        }
    }

    /// Each run of parts that can be spelled out counts as one, so its sequences span the parts.
    fn of_sequence(parts: &[Hir]) -> Self {
        let mut all = Vec::new();
        let mut run = empty_text();
        for part in parts {
            let Some(next) = spellings(part) else {
                all.push(Self::one_of(&std::mem::replace(&mut run, empty_text())));
                all.push(Self::of(part));
                continue;
            };
            if !extend(&mut run, &next) {
                all.push(Self::one_of(&std::mem::replace(&mut run, next)));
            }
        }
        all.push(Self::one_of(&run));
        Self::All(all)
    }

    fn one_of(texts: &[String]) -> Self {
        let needed_for = |text: &String| {
            let mut all = Vec::new();
            for_each_hash(text.as_bytes(), |hash| all.push(Self::Has(hash)));
            Self::All(all)
        };
        Self::Any(texts.iter().map(needed_for).collect())
    }
}

/// Every text that `hir` matches, folded, if there are few.
fn spellings(hir: &Hir) -> Option<Vec<String>> {
    let mut texts = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => empty_text(),
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Literal(bytes) => vec![str::from_utf8(&bytes.0).ok()?.chars().map(fold).collect()],
        HirKind::Class(Class::Unicode(class)) => {
            let members = class.iter().flat_map(|range| range.start()..=range.end());
            let members = Vec::from_iter(members.take(MAX_SPELLINGS + 1));
            if members.len() > MAX_SPELLINGS {
                return None;
            }
            members.into_iter().map(|member| fold(member).into()).collect()
        }
        HirKind::Repetition(repetition) if repetition.max == Some(1) => {
            [empty_text(), spellings(&repetition.sub)?].concat()
        }
        HirKind::Alternation(choices) => {
            choices.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat()
        }
        HirKind::Concat(parts) => {
            let mut texts = empty_text();
            for part in parts {
                if !extend(&mut texts, &spellings(part)?) {
                    return None;
                }
            }
            texts
        }
        HirKind::Class(Class::Bytes(_)) | HirKind::Repetition(_) => return None,
    };
    texts.sort_unstable();
    texts.dedup();
    (texts.len() <= MAX_SPELLINGS).then_some(texts)
}

fn empty_text() -> Vec<String> {
    vec![String::new()]
}

/// Makes `texts` each of them followed by each of `endings`, unless those would be too many.
fn extend(texts: &mut Vec<String>, endings: &[String]) -> bool {
    if let [only] = endings {
        texts.iter_mut().for_each(|text| text.push_str(only));
    } else if texts.len() * endings.len() <= MAX_SPELLINGS {
        let longer =
            |text: &String| Vec::from_iter(endings.iter().map(|end| format!("{text}{end}")));
        *texts = texts.iter().flat_map(longer).collect();
    } else {
        return false;
    }
    true
}

fn fold(character: char) -> char {
    if character.is_ascii() {
        character
    } else if character.is_whitespace() {
        ' '
    } else {
        character.to_uppercase().flat_map(char::to_lowercase).next().unwrap_or(character)
    }
    .to_ascii_lowercase()
}

/// `text`, which is UTF-8, with all but ASCII folded. Hashing sees to ASCII.
pub(super) fn folded(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        text.into()
    } else {
        String::from_utf8_lossy(text).chars().map(fold).collect::<String>().into_bytes().into()
    }
}

pub(super) fn for_each_hash(text: &[u8], mut each: impl FnMut(u32)) {
    let hash = |gram: u32| (u64::from(gram).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32;
    let mut last_four = 0_u32;
    let mut letters = 0;
    for (index, byte) in text.iter().enumerate() {
        // Setting this bit makes capitals small. That it also merges some punctuation does no harm.
        last_four = last_four << 8 | u32::from(byte | 0x20);
        letters = if byte.is_ascii_alphabetic() { letters + 1 } else { 0_usize };
        if index >= 3 {
            each(hash(last_four));
        }
        if letters >= 3 {
            each(hash(last_four & 0x00ff_ffff));
        }
    }
}
