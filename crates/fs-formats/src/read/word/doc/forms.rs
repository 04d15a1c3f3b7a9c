//! What a form's tick box or list shows, which is in none of the file's characters.

use crate::read::binary::Fields;
use crate::read::prose::tick_box;
use crate::read::word::NO_CHOICE;

/// A field's settings are kept like a picture, behind an empty header.
const HEADER_BYTES: usize = 68;

const TICK_BOX: usize = 1;
const LIST: usize = 2;

/// A format, two help texts and the names of two macros lie between the default and the list.
const OTHER_TEXTS: usize = 5;

/// `stored` starts where the data stream has the field's settings, which MS-DOC calls `FFData`.
pub(super) fn value(stored: &[u8]) -> Option<String> {
    let settings = stored.after(HEADER_BYTES);
    // A link's settings are kept in the same way.
    if !settings.starts_with(&[0xff; 4]) {
        return None;
    }
    let kind = settings.word(4) & 0b11;
    let after_name = after_text(settings.after(10));
    let choice = match settings.word(4) >> 2 & 0b1_1111 {
        NO_CHOICE => after_name.word(0),
        choice => choice,
    };
    match kind {
        TICK_BOX => Some(tick_box(choice != 0).to_owned()),
        LIST => {
            entry((0..OTHER_TEXTS).fold(after_name.after(2), |rest, _| after_text(rest)), choice)
        }
        _ => None,
    }
}

/// What follows a text that has its length before it and a zero after it.
fn after_text(bytes: &[u8]) -> &[u8] {
    bytes.after(4 + 2 * bytes.word(0))
}

fn entry(list: &[u8], index: usize) -> Option<String> {
    if index >= list.word(2).min(NO_CHOICE) {
        return None;
    }
    let entry = (0..index).fold(list.after(6), |rest, _| rest.after(2 + 2 * rest.word(0)));
    // Word allows no more, and many fields could share one long entry.
    Some(entry.wide_text(2, entry.word(0).min(255)))
}
