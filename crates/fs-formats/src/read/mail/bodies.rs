//! One text from the plain and the rich form of a body, which needn't say the same.

use std::collections::HashSet;

/// How mail programs and we start a mark in brackets for a picture. Their words are not what the sender wrote.
const PICTURE_MARKS: [&str; 3] = ["cid:", "image:", "picture:"];

/// The plain form, if it says all that a mail program would show. Otherwise the rich one, and then
/// the lines that say something only in the plain one.
pub(super) fn all_that_is_said(plain: String, rich: String) -> String {
    let in_plain = Said::of(&plain);
    let in_rich = Said::of(&rich);
    if in_plain.stands_for(&in_rich) {
        return plain;
    }
    if in_rich.stands_for(&in_plain) {
        return rich;
    }
    let others = Vec::from_iter(plain.lines().filter(|line| !in_rich.includes(&Said::of(line))));
    if others.is_empty() {
        return rich;
    }
    format!("{}\n\n[only in the plain-text version]\n{}", rich.trim_end(), others.join("\n"))
}

/// What a text says, whatever its order and layout.
#[derive(Default)]
struct Said<'a> {
    words: HashSet<String>,
    /// Addresses without their scheme.
    links: HashSet<&'a str>,
}

impl<'a> Said<'a> {
    fn of(text: &'a str) -> Self {
        let mut said = Self::default();
        for piece in without_pictures(text).flat_map(str::split_whitespace) {
            match piece.split_once("://") {
                Some((_, address)) => {
                    said.links.insert(address.trim_end_matches(|end: char| !end.is_alphanumeric()));
                }
                None => said.add_words(piece),
            }
        }
        // The last two are how a plain form writes a link to a person.
        said.words.retain(|word| !["", "mailto", "tel"].contains(&word.as_str()));
        said
    }

    fn includes(&self, other: &Said<'a>) -> bool {
        self.words.is_superset(&other.words) && self.links.is_superset(&other.links)
    }

    /// Links are only counted, since a program often gives one link another address in each form.
    fn stands_for(&self, other: &Said<'a>) -> bool {
        self.words.is_superset(&other.words) && self.links.len() >= other.links.len()
    }

    fn add_words(&mut self, piece: &str) {
        for word in piece.split(|character: char| !character.is_alphanumeric()) {
            // Chinese, Japanese and Thai have no spaces, and a line may end anywhere in them.
            let is_unspaced =
                |letter: &char| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
            self.words.extend(word.chars().filter(is_unspaced).map(String::from));
            self.words.extend(word.split(|letter| is_unspaced(&letter)).map(str::to_lowercase));
        }
    }
}

fn without_pictures(text: &str) -> impl Iterator<Item = &str> {
    let is_picture = |piece: &str| PICTURE_MARKS.iter().any(|mark| piece.starts_with(mark));
    text.split('[').map(move |piece| match piece.split_once(']') {
        Some((_, after)) if is_picture(piece) => after,
        _ => piece,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(plain: &str, rich: &str) -> String {
        all_that_is_said(plain.into(), rich.into())
    }

    #[test]
    fn the_same_words_come_once() {
        for (plain, rich) in [
            ("See you\nthen. [cid:image1.png@01D9]", "See you then. [picture: A logo]"),
            ("请各部门负\n责人参加", "请各部门负责人参加"),
            (
                "Jo<mailto:jo@a.example> https://a.example/1",
                "Jo (jo@a.example) (https://t.example/2)",
            ),
        ] {
            assert_eq!(text_of(plain, rich), plain);
        }
    }

    #[test]
    fn nothing_that_only_one_form_says_is_lost() {
        assert_eq!(text_of("Dear Jo,", "Dear Jo, your code is 4829"), "Dear Jo, your code is 4829");
        assert_eq!(
            text_of("View it", "View it (https://a.example)"),
            "View it (https://a.example)"
        );
        assert_eq!(
            text_of("Dear Jo,\nPay 100.", "Dear Jo,\nPay 900."),
            "Dear Jo,\nPay 900.\n\n[only in the plain-text version]\nPay 100."
        );
    }

    #[test]
    fn a_link_that_only_one_form_has_is_kept() {
        let both = "Pay (https://a.example/1) or leave (https://a.example/2)";
        assert_eq!(text_of("Pay https://a.example/1 or leave", both), both);
        assert_eq!(text_of(both, "Pay (https://a.example/1) or leave"), both);
        assert_eq!(
            text_of(
                "<https://a.example/1>\nLeave:\nhttps://a.example/2",
                "News (https://a.example/1)"
            ),
            "News (https://a.example/1)\n\n[only in the plain-text version]\nLeave:\nhttps://a.example/2"
        );
    }
}
