//! Fields: an instruction that is not shown, and mostly a saved result that is.

use crate::read::prose::{Inline, Style, SymbolFont};

/// The fields that the text has entered and not yet left, outermost first.
#[derive(Default)]
pub(super) struct Fields(Vec<Field>);

#[derive(Default)]
pub(crate) struct Field {
    pub(crate) instruction: String,
    /// Its instruction is over, and what it shows has begun.
    pub(crate) has_result: bool,
}

impl Fields {
    pub(super) fn begin(&mut self) {
        self.0.push(Field::default());
    }

    pub(super) fn separate(&mut self) {
        if let Some(field) = self.0.last_mut() {
            field.has_result = true;
        }
    }

    pub(super) fn end(&mut self, style: Style, inline: &mut Inline) {
        let Some(field) = self.0.pop() else { return };
        // A field inside another's instruction isn't shown.
        if self.instruction().is_none() {
            field.end(style, inline);
        }
    }

    /// The instruction that text now belongs to. While there is one, no text is shown.
    pub(super) fn instruction(&mut self) -> Option<&mut String> {
        Some(&mut self.0.iter_mut().rfind(|field| !field.has_result)?.instruction)
    }
}

impl Field {
    /// Adds what only the instruction says.
    pub(crate) fn end(&self, style: Style, inline: &mut Inline) {
        let (name, arguments) = first_argument(&self.instruction);
        let (first, rest) = first_argument(arguments);
        match name.to_ascii_uppercase().as_str() {
            // A switch comes first in a link to a place in the same document.
            "HYPERLINK" if !first.is_empty() && !first.starts_with('\\') => {
                inline.push_address(first);
            }
            _ if self.has_result => {}
            "MACROBUTTON" | "GOTOBUTTON" => inline.push(style, rest.trim()),
            "SYMBOL" => inline.push(style, &symbol(first, rest).unwrap_or('\u{fffd}').to_string()),
            _ => {}
        }
    }
}

/// A word or a quoted text, and what follows it.
fn first_argument(arguments: &str) -> (&str, &str) {
    let arguments = arguments.trim_start();
    if let Some(quoted) = arguments.strip_prefix('"') {
        return quoted.split_once('"').unwrap_or((quoted, ""));
    }
    arguments.split_at(arguments.find([' ', '"']).unwrap_or(arguments.len()))
}

/// What `SYMBOL 109 \f "Symbol"` shows. The code is of Windows-1252 unless `\u` makes it Unicode.
fn symbol(code: &str, switches: &str) -> Option<char> {
    let code = match code.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None => code.parse().ok()?,
    };
    let font =
        switches.split_once("\\f").and_then(|(_, font)| SymbolFont::named(first_argument(font).0));
    if let Some(font) = font {
        return Some(font.shows(char::from_u32(code)?));
    }
    let character = if switches.contains("\\u") {
        char::from_u32(code)?
    } else {
        encoding_rs::WINDOWS_1252.decode(&[u8::try_from(code).ok()?]).0.chars().next()?
    };
    Some(character).filter(|character| !character.is_control())
}
