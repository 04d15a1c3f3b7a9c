//! Word documents, new and old.

mod doc;
mod docx;
mod fields;

pub(crate) use self::doc::read as read_doc;
pub(crate) use self::docx::read as read_docx;
use self::fields::Fields;
pub(super) use self::fields::{Field, NO_CHOICE};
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
