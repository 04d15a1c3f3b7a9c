//! Word documents, new and old.

mod doc;
mod docx;

pub(crate) use self::doc::read as read_doc;
pub(crate) use self::docx::read as read_docx;
use super::prose::numeral;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NoteKind {
    Footnote,
    Endnote,
}

impl NoteKind {
    /// What stands in brackets for a note. As in Word, endnotes count in Roman numerals.
    pub(super) fn mark(self, number: usize) -> String {
        match self {
            Self::Footnote => format!("^{number}"),
            Self::Endnote => format!("^{}", numeral("lowerRoman", number as u32)),
        }
    }
}

/// The fields that the text has entered and not yet left, outermost first.
#[derive(Default)]
struct Fields(Vec<Field>);

#[derive(Default)]
struct Field {
    instruction: String,
    /// Its instruction is over, and what it shows has begun.
    is_showing: bool,
}

impl Fields {
    fn begin(&mut self) {
        self.0.push(Field::default());
    }

    fn separate(&mut self) {
        if let Some(field) = self.0.last_mut() {
            field.is_showing = true;
        }
    }

    /// Gives the field's address, if it is a link.
    fn end(&mut self) -> Option<String> {
        address_in(&self.0.pop()?.instruction)
    }

    /// The instruction that text now belongs to. While there is one, no text is shown.
    fn instruction(&mut self) -> Option<&mut String> {
        Some(&mut self.0.iter_mut().rfind(|field| !field.is_showing)?.instruction)
    }
}

/// The address in an instruction such as `HYPERLINK "https://example.org"`.
pub(super) fn address_in(instruction: &str) -> Option<String> {
    let arguments = instruction.trim().strip_prefix("HYPERLINK")?.trim();
    let address = match arguments.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => arguments.split(' ').next(),
    };
    // A switch comes first in a link to a place in the same document.
    address.filter(|address| !address.is_empty() && !address.starts_with('\\')).map(str::to_owned)
}
