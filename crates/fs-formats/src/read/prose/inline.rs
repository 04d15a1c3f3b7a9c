//! The styles that change what a paragraph's words mean, as marks in its text.

/// Raised, these are read as part of their number.
const ORDINAL_ENDINGS: [&str; 13] =
    ["st", "nd", "rd", "th", "er", "re", "e", "ème", "ère", "o", "a", "º", "ª"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) script: Script,
    pub(crate) revision: Revision,
    pub(crate) is_struck: bool,
    pub(crate) is_hidden: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Script {
    #[default]
    Baseline,
    Raised,
    Lowered,
}

/// A tracked change that hasn't been accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Revision {
    #[default]
    None,
    Inserted,
    Deleted,
}

/// One paragraph's text, in spans of one style each.
#[derive(Debug, Default)]
pub(crate) struct Inline {
    spans: Vec<Span>,
    /// That of the latest link.
    address: String,
}

#[derive(Debug)]
struct Span {
    style: Style,
    text: String,
}

impl Inline {
    pub(crate) fn push(&mut self, style: Style, text: &str) {
        match self.spans.last_mut() {
            Some(last) if last.style == style => last.text += text,
            _ if text.is_empty() => {}
            _ => self.spans.push(Span { style, text: text.to_owned() }),
        }
    }

    /// Adds a mark of ours, such as a footnote's, which is never raised.
    pub(crate) fn push_mark(&mut self, style: Style, mark: &str) {
        self.push(Style { script: Script::Baseline, ..style }, mark);
    }

    /// Adds a link's address after its text, unless that shows it already.
    pub(crate) fn push_address(&mut self, address: &str) {
        // One link is often saved in several pieces.
        let is_new = std::mem::replace(&mut self.address, address.to_owned()) != address;
        if let Some(last) =
            self.spans.last().filter(|last| is_new && !ends_with_address(&last.text, address))
        {
            self.push_mark(last.style, &format!(" ({})", super::on_one_line(address)));
        }
    }

    /// Whether more text would need no space before it.
    fn ends_with_space(&self) -> bool {
        self.spans.last().is_none_or(|last| last.text.ends_with([' ', '\n', '\t']))
    }

    /// Adds `text` as markup means it, with each run of white space as one space.
    pub(crate) fn push_collapsed(&mut self, style: Style, text: &str) {
        for (index, word) in text.split([' ', '\t', '\n', '\r']).enumerate() {
            if index > 0 && !self.ends_with_space() {
                self.push(style, " ");
            }
            self.push(style, word);
        }
    }

    /// How many insertions and deletions it shows.
    pub(crate) fn tracked_changes(&self) -> u32 {
        let changes = self.spans.chunk_by(|a, b| a.style.revision == b.style.revision);
        changes.filter(|spans| spans[0].style.revision != Revision::None).count() as u32
    }

    pub(crate) fn into_text(mut self) -> String {
        if self.spans.len() == 1 && self.spans[0].style == Style::default() {
            return self.spans.remove(0).text;
        }
        for index in 0..self.spans.len() {
            self.mark_script(index);
        }
        let mut text = String::new();
        for change in self.spans.chunk_by(|a, b| a.style.revision == b.style.revision) {
            let (open, close) = match change[0].style.revision {
                Revision::None => ("", ""),
                Revision::Inserted => ("[+", "+]"),
                Revision::Deleted => ("[-", "-]"),
            };
            text += open;
            let look = |span: &Span| (span.style.is_hidden, span.style.is_struck);
            for spans in change.chunk_by(|a, b| look(a) == look(b)) {
                let words: String = spans.iter().map(|span| span.text.as_str()).collect();
                text += &match look(&spans[0]) {
                    (true, _) => enclose(&words, "[hidden: ", "]"),
                    (_, true) => enclose(&words, "~~", "~~"),
                    _ => words,
                };
            }
            text += close;
        }
        text
    }

    /// Writes 10⁶ as `10^6`. A lowered span is marked only where digits would run together.
    fn mark_script(&mut self, index: usize) {
        let span = &self.spans[index];
        let core = span.text.trim();
        let before = self.spans[..index].last().and_then(|before| before.text.chars().next_back());
        let after = self.spans.get(index + 1).and_then(|after| after.text.chars().next());
        let follows_digit = before.is_some_and(char::is_numeric);
        let precedes_digit = !span.text.ends_with(' ') && after.is_some_and(char::is_numeric);
        let sign = match span.style.script {
            _ if !core.contains(char::is_alphanumeric) => return,
            Script::Raised if follows_digit && ORDINAL_ENDINGS.contains(&core) => return,
            Script::Raised => "^",
            Script::Lowered if follows_digit && core.starts_with(char::is_numeric) => "_",
            Script::Lowered if precedes_digit && core.ends_with(char::is_numeric) => "_",
            _ => return,
        };
        let runs_on = !span.text.ends_with(' ') && after.is_some_and(char::is_alphanumeric);
        let is_one_word = core.trim_start_matches(['-', '−']).chars().all(char::is_alphanumeric);
        self.spans[index].text = if is_one_word && !runs_on {
            enclose(&span.text, sign, "")
        } else {
            enclose(&span.text, &format!("{sign}("), ")")
        };
    }
}

/// Whether `text` ends with all of `address` and no more: `jo@a.example` doesn't end with `a.example`.
fn ends_with_address(text: &str, address: &str) -> bool {
    let is_closing = |end: char| end.is_whitespace() || "/.,;)>".contains(end);
    let is_in_name = |last: char| last.is_ascii_alphanumeric() || "@.-".contains(last);
    let bare = address.split_once("://").map_or(address, |(_, rest)| rest);
    let bare = bare.trim_prefix("mailto:").trim_end_matches(is_closing);
    let before = text.trim_end_matches(is_closing).strip_suffix(bare);
    before.is_some_and(|before| !before.trim_suffix("www.").ends_with(is_in_name))
}

/// Puts marks around `text`, inside any white space at its ends.
fn enclose(text: &str, open: &str, close: &str) -> String {
    let core = text.trim();
    if core.is_empty() {
        return text.to_owned();
    }
    let start = text.len() - text.trim_start().len();
    [&text[..start], open, core, close, &text[start + core.len()..]].concat()
}
