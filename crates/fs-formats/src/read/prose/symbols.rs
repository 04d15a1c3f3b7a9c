//! Fonts that show other signs than their characters say: in Symbol, `5 mg` reads 5 μg.

/// What Symbol shows for the codes from 0x20, and from 0xA0.
const SYMBOL_LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolFont {
    Symbol,
    Wingdings,
}

impl SymbolFont {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "Symbol" => Some(Self::Symbol),
            "Wingdings" => Some(Self::Wingdings),
            _ => None,
        }
    }

    /// What it shows for `character`. Office also keeps such codes at U+F000 and up.
    pub(crate) fn shows(self, character: char) -> char {
        let code = match u32::from(character) {
            code @ (0x20..=0xff | 0xf020..=0xf0ff) => code as usize & 0xff,
            _ => return character,
        };
        let shown = match (self, code) {
            (Self::Symbol, ..0xa0) => SYMBOL_LOW.chars().nth(code - 0x20),
            (Self::Symbol, _) => SYMBOL_HIGH.chars().nth(code - 0xa0),
            (Self::Wingdings, 0x4a) => Some('☺'),
            (Self::Wingdings, 0x4c) => Some('☹'),
            (Self::Wingdings, 0x6c | 0x9f | 0xa7) => Some('•'),
            (Self::Wingdings, 0x6f..=0x72 | 0xa8) => Some('☐'),
            (Self::Wingdings, 0x78 | 0xfd) => Some('☒'),
            (Self::Wingdings, 0xdf | 0xe7) => Some('←'),
            (Self::Wingdings, 0xe0 | 0xe8) => Some('→'),
            (Self::Wingdings, 0xfb) => Some('✗'),
            (Self::Wingdings, 0xfc) => Some('✓'),
            (Self::Wingdings, 0xfe) => Some('☑'),
            (Self::Wingdings, _) => None,
        };
        shown.unwrap_or(character)
    }
}

pub(crate) fn tick_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}
