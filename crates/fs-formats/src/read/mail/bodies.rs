//! One text from the plain and the rich form of a body, which needn't say the same.

use std::collections::HashSet;

/// How mail programs and we start a mark in brackets for a picture. Their words are not what the sender wrote.
const PICTURE_MARKS: [&str; 3] = ["cid:", "image:", "picture:"];

/// The rich form, which is what a mail program shows, and then the lines that say something only in the plain one.
pub(super) fn all_that_is_said(plain: String, rich: String) -> String {
    if rich.trim().is_empty() {
        return plain;
    }
    let shown = Said::of(&rich);
    // A program often gives one link another address in each form, so a new address alone says nothing.
    let has_more_links = split_links(&plain).1.len() > shown.links.len();
    let mut others = Vec::new();
    let mut follows_other = false;
    for line in plain.lines().filter(|line| !line.trim().is_empty()) {
        let said = Said::of(line);
        let do_links_matter = has_more_links || follows_other && said.words.is_empty();
        follows_other = !said.words.is_subset(&shown.words)
            || do_links_matter && !said.links.is_subset(&shown.links);
        if follows_other {
            others.push(line);
        }
    }
    if others.is_empty() {
        return rich;
    }
    format!("{}\n\n[only in the plain-text version]\n{}", rich.trim_end(), others.join("\n"))
}

/// What a text says, whatever its order and layout.
struct Said<'a> {
    words: HashSet<String>,
    /// Addresses without their scheme.
    links: HashSet<&'a str>,
}

impl<'a> Said<'a> {
    fn of(text: &'a str) -> Self {
        let (pieces, links) = split_links(text);
        let is_gap = |character: char| !character.is_alphanumeric();
        let mut words = HashSet::new();
        for word in pieces.iter().flat_map(|piece| piece.split(is_gap)) {
            // Chinese, Japanese and Thai have no spaces, and a line may end anywhere in them.
            let is_unspaced =
                |letter: &char| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
            words.extend(word.chars().filter(is_unspaced).map(String::from));
            words.extend(word.split(|letter| is_unspaced(&letter)).map(str::to_lowercase));
        }
        // The last two are how a plain form writes a link to a person.
        words.retain(|word| !["", "mailto", "tel"].contains(&word.as_str()));
        Self { words, links }
    }
}

/// The text between the links, and their addresses.
fn split_links(text: &str) -> (Vec<&str>, HashSet<&str>) {
    let ends_address = |end: char| !end.is_ascii_graphic() || "<>\")]".contains(end);
    let mut pieces = Vec::new();
    let mut links = HashSet::new();
    for mut rest in without_pictures(text) {
        while let Some((before, after)) = rest.split_once("://") {
            pieces.push(before.trim_end_matches(|scheme: char| scheme.is_ascii_alphabetic()));
            let address;
            (address, rest) = after.split_at(after.find(ends_address).unwrap_or(after.len()));
            links.insert(address.trim_end_matches(['/', '.', ',']));
        }
        pieces.push(rest);
    }
    (pieces, links)
}

fn without_pictures(text: &str) -> impl Iterator<Item = &str> {
    let is_picture = |piece: &str| PICTURE_MARKS.iter().any(|mark| piece.starts_with(mark));
    text.split('[').map(move |piece| match piece.split_once(']') {
        Some((_, after)) if is_picture(piece) => after,
        _ => piece,
    })
}

/// Joins the lines that `format=flowed; delsp=yes` has broken, even inside a word, by ending them with a space.
pub(super) fn unflowed(text: &str) -> String {
    let mut joined = String::new();
    // The quote marks of the line before, if that goes on.
    let mut open = None;
    for line in text.lines() {
        let (marks, words) = line.split_at(line.len() - line.trim_start_matches('>').len());
        let mut addition = line;
        if open == Some(marks) {
            joined.pop();
            addition = words.trim_prefix(' ');
        }
        let goes_on = line.ends_with(' ') && !matches!(words.trim(), "" | "--");
        open = goes_on.then_some(marks);
        joined += if goes_on { addition.trim_suffix(' ') } else { addition };
        joined.push('\n');
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What follows the rich form.
    fn others(plain: &str, rich: &str) -> String {
        let text = all_that_is_said(plain.into(), rich.into());
        let rest = text.strip_prefix(rich).unwrap();
        rest.trim_prefix("\n\n[only in the plain-text version]\n").to_owned()
    }

    #[test]
    fn the_same_words_come_once_and_as_they_are_shown() {
        for (plain, rich) in [
            ("See you\nthen. [cid:image1.png@01D9]", "See you then. [picture: A logo]"),
            ("请各部门负\n责人参加", "请各部门负责人参加"),
            ("Pay 60 30 EUR, 250.00", "Pay ~~60~~ 30 EUR, -£250.00"),
            (
                "Jo<mailto:jo@a.example> site<https://a.example/1>",
                "Jo (jo@a.example) site (https://t.example/2)",
            ),
        ] {
            assert_eq!(others(plain, rich), "");
        }
    }

    #[test]
    fn what_only_the_plain_form_says_follows() {
        assert_eq!(others("Dear Jo,\nPay 100.", "Dear Jo,\nPay 900."), "Pay 100.");
        assert_eq!(
            others("码4829见https://a.example/1，", "码见https://a.example/1"),
            "码4829见https://a.example/1，"
        );
        let linked = "Pay (https://a.example/1) or leave (https://a.example/2)";
        assert_eq!(others(linked, "Pay (https://a.example/1) or leave"), linked);
        assert_eq!(
            others(
                "News <https://t.example/1>\nLeave:\nhttps://a.example/2",
                "News (https://t.example/3) (https://t.example/4)"
            ),
            "Leave:\nhttps://a.example/2"
        );
    }

    #[test]
    fn flowed_lines_are_joined_within_one_depth_of_quoting() {
        assert_eq!(unflowed("agree \nment and  \nmore\n-- \nJo"), "agreement and more\n-- \nJo\n");
        assert_eq!(unflowed("> ye \r\n> s \r\nNo"), "> yes\nNo\n");
    }
}
