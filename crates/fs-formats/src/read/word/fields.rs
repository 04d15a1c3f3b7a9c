//! Fields: an instruction that is not shown, and mostly a saved result that is.

use crate::read::prose::{Inline, Style, SymbolFont};

/// What a form's field saves as its choice until the user has made one.
pub(crate) const NO_CHOICE: usize = 25;

/// The fields that the text has entered and not yet left, outermost first.
#[derive(Default)]
pub(super) struct Fields(Vec<OpenField>);

#[derive(Default)]
struct OpenField {
    field: Field,
    /// Its instruction is over, and what it shows has begun.
    is_showing: bool,
}

#[derive(Default)]
pub(crate) struct Field {
    pub(crate) instruction: String,
    /// Some text was saved as what it shows.
    pub(crate) has_result: bool,
}

/// A field that takes the next number of a list, as in `3.—(1)`.
pub(super) struct ListNumber<'a> {
    pub(super) list: Option<&'a str>,
    pub(super) depth: Option<usize>,
    pub(super) start: Option<u32>,
}

impl Fields {
    pub(super) fn begin(&mut self) {
        self.0.push(OpenField::default());
    }

    pub(super) fn separate(&mut self) {
        if let Some(open) = self.0.last_mut() {
            open.is_showing = true;
        }
    }

    /// Notes that text has been shown.
    pub(super) fn note_result(&mut self) {
        if let Some(open) = self.0.last_mut() {
            open.field.has_result = true;
        }
    }

    /// Gives the field that ends here, unless it is a part of another's instruction.
    pub(super) fn end(&mut self) -> Option<Field> {
        let field = self.0.pop()?.field;
        let Some(outer) = self.instruction() else { return Some(field) };
        outer.extend(field.text());
        None
    }

    /// The instruction that text now belongs to. While there is one, no text is shown.
    pub(super) fn instruction(&mut self) -> Option<&mut String> {
        Some(&mut self.0.iter_mut().rfind(|open| !open.is_showing)?.field.instruction)
    }
}

impl Field {
    /// Adds what only the instruction says.
    pub(crate) fn write(&self, style: Style, inline: &mut Inline) {
        let (name, arguments) = first_argument(&self.instruction);
        if name.eq_ignore_ascii_case("HYPERLINK") {
            if let Some(address) = address_in(arguments) {
                inline.push_address(&address);
            }
        } else if let Some(text) = self.text() {
            inline.push(style, &text);
        }
    }

    pub(super) fn list_number(&self) -> Option<ListNumber<'_>> {
        let (name, arguments) = first_argument(&self.instruction);
        let (list, _) = first_argument(arguments);
        let number = |letter| switch(arguments, letter)?.parse::<u32>().ok();
        (name.eq_ignore_ascii_case("LISTNUM") && !self.has_result).then(|| ListNumber {
            list: Some(list).filter(|list| !list.is_empty() && !list.starts_with('\\')),
            depth: number('l').and_then(|level| (level as usize).checked_sub(1)),
            start: number('s'),
        })
    }

    /// What it shows, if it is of a kind that Word works out anew each time and doesn't save.
    fn text(&self) -> Option<String> {
        let (name, arguments) = first_argument(&self.instruction);
        let (first, rest) = first_argument(arguments);
        match name.to_ascii_uppercase().as_str() {
            _ if self.has_result => None,
            "MACROBUTTON" | "GOTOBUTTON" => Some(rest.trim().to_owned()),
            "SYMBOL" => Some(symbol(first, rest).unwrap_or(char::REPLACEMENT_CHARACTER).into()),
            "EQ" => Some(ruby(arguments).unwrap_or_else(|| arguments.trim().to_owned())),
            "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" | "LISTNUM" => {
                Some("[automatic number]".to_owned())
            }
            _ => None,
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

/// What follows a switch such as `\f`, if that is there.
fn switch(arguments: &str, letter: char) -> Option<&str> {
    let mut switches = arguments.split('\\').skip(1);
    let rest = switches.find_map(|it| it.strip_prefix([letter, letter.to_ascii_uppercase()]))?;
    Some(first_argument(rest).0)
}

/// Where `"https://example.org" \l "top"` leads. A link to a place in the same document has no address.
fn address_in(mut arguments: &str) -> Option<String> {
    let mut address = None;
    let mut place = "";
    while !arguments.trim().is_empty() {
        let argument;
        (argument, arguments) = first_argument(arguments);
        match argument.to_ascii_lowercase().as_str() {
            r"\l" => (place, arguments) = first_argument(arguments),
            r"\o" | r"\t" | r"\*" => (_, arguments) = first_argument(arguments),
            r"\h" | r"\m" | r"\n" | r"\s" | r"\z" | "" => {}
            _ => _ = address.get_or_insert_with(|| argument.replace(r"\\", r"\")),
        }
    }
    Some(with_place(&address?, place))
}

pub(super) fn with_place(address: &str, place: &str) -> String {
    if place.is_empty() { address.to_owned() } else { format!("{address}#{place}") }
}

/// What `109 \f "Symbol"` shows. The code is of Windows-1252 unless `\u` makes it Unicode.
fn symbol(code: &str, switches: &str) -> Option<char> {
    let code = match code.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None => code.parse().ok()?,
    };
    if let Some(font) = switch(switches, 'f').and_then(SymbolFont::named) {
        return Some(font.shows(char::from_u32(code)?));
    }
    let character = if switch(switches, 'u').is_some() {
        char::from_u32(code)?
    } else {
        encoding_rs::WINDOWS_1252.decode(&[u8::try_from(code).ok()?]).0.chars().next()?
    };
    Some(character).filter(|character| !character.is_control())
}

/// Word 97 wrote ruby as an equation that raises one text over another: `\o\ad(\s\up 9(き),木)`.
fn ruby(equation: &str) -> Option<String> {
    let (_, overlaid) = equation.split_once(r"\o")?;
    let (_, raised) = overlaid.split_once(r"(\s\up")?;
    let (_, texts) = raised.split_once('(')?;
    let (reading, rest) = texts.split_once(')')?;
    let base = rest.trim_end().strip_prefix([',', ';'])?.strip_suffix(')')?;
    Some(format!("{base}《{reading}》"))
}
