//! The definitions of a `.doc` file's lists.

use std::collections::HashMap;

use super::file::{File, Table};
use crate::read::binary::Fields;
use crate::read::prose::{LEVELS, Level};

const DEFINITION_BYTES: usize = 28;
const INSTANCE_BYTES: usize = 16;
const LEVEL_BYTES: usize = 28;

/// The systems of numerals, by their codes.
#[rustfmt::skip]
const NUMERALS: [&str; 60] = [
    "decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter", "ordinal", "cardinalText", "ordinalText",
    "hex", "chicago", "ideographDigital", "japaneseCounting", "aiueo", "iroha", "decimalFullWidth",
    "decimalHalfWidth", "japaneseLegal", "japaneseDigitalTenThousand", "decimalEnclosedCircle", "decimalFullWidth2",
    "aiueoFullWidth", "irohaFullWidth", "decimalZero", "bullet", "ganada", "chosung", "decimalEnclosedFullstop",
    "decimalEnclosedParen", "decimalEnclosedCircleChinese", "ideographEnclosedCircle", "ideographTraditional",
    "ideographZodiac", "ideographZodiacTraditional", "taiwaneseCounting", "ideographLegalTraditional",
    "taiwaneseCountingThousand", "taiwaneseDigital", "chineseCounting", "chineseLegalSimplified",
    "chineseCountingThousand", "decimal", "koreanDigital", "koreanCounting", "koreanLegal", "koreanDigital2",
    "hebrew1", "arabicAlpha", "hebrew2", "arabicAbjad", "hindiVowels", "hindiConsonants", "hindiNumbers",
    "hindiCounting", "thaiLetters", "thaiNumbers", "thaiCounting", "vietnameseCounting", "numberInDash",
    "russianLower", "russianUpper",
];

/// One use of a definition, with any levels that it overrides.
pub(super) struct Instance {
    pub(super) definition: u32,
    pub(super) levels: Vec<Level>,
}

/// The instances, in the order in which paragraphs refer to them.
pub(super) fn instances(file: &File<'_>) -> Vec<Instance> {
    let definitions = definitions(file);
    let table = file.table(Table::ListInstances);
    let headers = table.span(4, table.long(0).saturating_mul(INSTANCE_BYTES));
    let mut overrides = table.after(4 + headers.len());
    let mut instances = Vec::new();
    for header in headers.as_chunks::<INSTANCE_BYTES>().0.iter().take(i16::MAX as usize) {
        let mut levels = definitions.get(&header.long(0)).cloned().unwrap_or_default();
        overrides = overrides.after(4);
        for _ in 0..header.byte(12) {
            let start = overrides.long(0);
            let flags = overrides.byte(4);
            overrides = overrides.after(8);
            let replacement = (flags & 0x20 != 0).then(|| take_level(&mut overrides));
            let Some(level) = levels.get_mut(flags & 0xf) else { continue };
            let starts_afresh = flags & 0x10 != 0;
            match replacement {
                Some(replacement) => *level = replacement,
                None if starts_afresh => level.start = start as u32,
                None => {}
            }
            level.starts_afresh = starts_afresh;
        }
        instances.push(Instance { definition: header.long(0) as u32, levels });
    }
    instances
}

fn definitions(file: &File<'_>) -> HashMap<usize, Vec<Level>> {
    let table = file.table(Table::Lists);
    let headers = table.span(2, table.word(0) * DEFINITION_BYTES);
    let mut rest = file.onwards_from(Table::Lists).after(2 + headers.len());
    let mut definitions = HashMap::new();
    for header in headers.as_chunks::<DEFINITION_BYTES>().0 {
        let count = if header.byte(26) & 1 != 0 { 1 } else { LEVELS };
        definitions.insert(header.long(0), (0..count).map(|_| take_level(&mut rest)).collect());
    }
    definitions
}

fn take_level(rest: &mut &[u8]) -> Level {
    let record = *rest;
    let text = record.after(LEVEL_BYTES + record.byte(24) + record.byte(25));
    *rest = text.after(2 + 2 * text.word(0));

    // The first nine characters stand for the numbers of the nine levels.
    let mut pattern = String::new();
    for character in text.wide_text(2, text.word(0).min(255)).chars() {
        match character {
            '\0'..='\u{8}' => pattern += &format!("%{}", u32::from(character) + 1),
            _ => pattern.push(character),
        }
    }
    let flags = record.byte(5);
    Level {
        numerals: (*NUMERALS.get(record.byte(4)).unwrap_or(&"none")).to_owned(),
        pattern,
        start: record.long(0) as u32,
        starts_afresh: false,
        restarted_by: (flags & 8 != 0).then(|| record.byte(26)),
        is_legal: flags & 4 != 0,
    }
}
