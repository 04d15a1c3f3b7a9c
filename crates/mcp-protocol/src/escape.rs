//! Writing a text as a JSON string. `serde_json` goes byte by byte, which is a third of the work of reading a file.
#![expect(unsafe_code, reason = "checking the string again would cost all that was saved")]

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

pub(crate) fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut json = String::with_capacity(text.len() + text.len() / 8);
    json.push('"');
    json.extend(json_escape::escape_str(text));
    json.push('"');
    // SAFETY: an escaped text between quotes is one JSON value.
    unsafe { RawValue::from_string_unchecked(json) }.serialize(serializer)
}

#[cfg(test)]
mod tests {
    use crate::Content;

    #[test]
    fn any_text_is_written_as_serde_json_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let length = random.usize(..100);
            let character = |_| match random.u8(..10) {
                0 => random.char(..),
                1 => random.char(..'\u{80}'),
                2 => ['"', '\\', '\n'][random.usize(..3)],
                _ => random.alphanumeric(),
            };
            let text: String = (0..length).map(character).collect();
            let string = serde_json::to_string(&text).unwrap();
            let block = Content::text(&text);
            let written = serde_json::to_string(&block).unwrap();
            assert_eq!(written, format!(r#"{{"type":"text","text":{string}}}"#));
            assert_eq!(serde_json::to_value(&block).unwrap()["text"], text);
        }
    }
}
