//! One text from the plain and the rich form of a body, which needn't say the same.

use std::collections::HashSet;

/// How mail programs and we start a mark in brackets for a picture. Their words are not what the sender wrote.
const PICTURE_MARKS: [&str; 3] = ["cid:", "image:", "picture:"];

/// The plain form, if it says all that a mail program would show. Otherwise the rich one, and then
/// the lines that say something only in the plain one.
pub(super) fn all_that_is_said(plain: String, rich: String) -> String {
    // A program often gives one link another address in each form.
    let links =
        if plain.contains("://") && rich.contains("://") { Links::Alike } else { Links::Words };
    let shown = words(&rich, links);
    if shown.is_subset(&words(&plain, links)) {
        return plain;
    }
    let others = Vec::from_iter(plain.lines().filter(|line| !words(line, links).is_subset(&shown)));
    if others.is_empty() {
        return rich;
    }
    format!("{}\n\n[only in the plain-text version]\n{}", rich.trim_end(), others.join("\n"))
}

#[derive(Clone, Copy, PartialEq)]
enum Links {
    Alike,
    Words,
}

fn words(text: &str, links: Links) -> HashSet<String> {
    let mut words = HashSet::new();
    for piece in without_pictures(text).flat_map(str::split_whitespace) {
        if links == Links::Alike && piece.contains("://") {
            continue;
        }
        for word in piece.split(|character: char| !character.is_alphanumeric()) {
            // Chinese, Japanese and Thai have no spaces, and a line may end anywhere in them.
            let is_unspaced =
                |letter: &char| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
            words.extend(word.chars().filter(is_unspaced).map(String::from));
            words.extend(word.split(|letter| is_unspaced(&letter)).map(str::to_lowercase));
        }
    }
    // The last two are how a plain form writes a link to a person.
    words.retain(|word| !["", "mailto", "tel"].contains(&word.as_str()));
    words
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
}
