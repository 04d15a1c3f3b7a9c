//! Telling from one line alone whether it starts a definition, in any common language.

use crate::Language;

/// Picks out the lines that look like definitions or headings.
#[derive(Clone, Debug)]
pub struct Guesser {
    is_markdown: bool,
    is_in_fence: bool,
}

impl Guesser {
    /// A guesser for the lines of one file, from its first.
    pub fn new(language: Option<Language>) -> Self {
        Self { is_markdown: language == Some(Language::Markdown), is_in_fence: false }
    }

    /// The name that the next line defines, or its words if it is a heading.
    pub fn name_in<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let line = line.trim_ascii();
        if !self.is_markdown {
            return defined_name(line);
        }
        self.is_in_fence ^= line.starts_with("```") || line.starts_with("~~~");
        let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
        (!self.is_in_fence).then_some(title)
    }
}

/// How far `line` is indented, in bytes.
pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// What a line's leading word says of it.
enum Keyword {
    /// It can stand before any definition.
    Modifier,
    Function,
    Type,
    Variable,
    /// It starts a statement.
    Statement,
    Other,
}

fn keyword(word: &str) -> Keyword {
    match word {
        "pub" | "export" | "default" | "async" | "static" | "public" | "private" | "protected"
        | "internal" | "abstract" | "final" | "sealed" | "open" | "override" | "unsafe"
        | "extern" | "inline" | "data" | "partial" | "suspend" | "virtual" | "typedef"
        | "local" | "declare" | "readonly" | "actual" | "expect" | "operator" => Keyword::Modifier,
        "fn" | "def" | "defp" | "func" | "function" | "fun" | "sub" => Keyword::Function,
        "class" | "struct" | "enum" | "union" | "trait" | "interface" | "impl" | "type"
        | "module" | "defmodule" | "object" | "record" | "protocol" | "extension"
        | "macro_rules" => Keyword::Type,
        "const" | "let" | "var" => Keyword::Variable,
        "if" | "else" | "elif" | "elsif" | "for" | "foreach" | "while" | "do" | "switch"
        | "case" | "match" | "when" | "return" | "yield" | "await" | "throw" | "raise" | "try"
        | "catch" | "except" | "new" | "delete" | "assert" | "with" | "using" | "lock"
        | "synchronized" | "go" | "defer" | "and" | "or" | "not" | "in" | "import" | "from"
        | "use" | "unless" | "val" | "echo" => Keyword::Statement,
        _ => Keyword::Other,
    }
}

/// The identifier that `text` starts with, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// `line` is trimmed.
pub(crate) fn defined_name(line: &str) -> Option<&str> {
    let mut rest = line;
    loop {
        let (word, after) = split_word(rest);
        if word.is_empty() {
            return None;
        }
        let next = after.strip_prefix(' ').map(split_word).unwrap_or_default();
        match keyword(word) {
            Keyword::Modifier if word == "pub" && after.starts_with('(') => {
                rest = after.split_once(") ")?.1
            }
            Keyword::Modifier if after.starts_with(' ') => rest = after.trim_ascii_start(),
            Keyword::Variable if next.0 == "fn" => rest = &after[1..],
            Keyword::Variable if next.1.starts_with(" =") || next.1.starts_with(':') => {
                return is_function_value(next.1.split_once("= ")?.1).then_some(next.0);
            }
            Keyword::Function if after.starts_with([' ', '*']) => return function_name(after),
            Keyword::Type if after.starts_with([' ', '<', '!']) => {
                return type_name(word, after).or_else(|| name_before_parameters(line));
            }
            Keyword::Statement => return None,
            _ => return assigned_function(rest).or_else(|| name_before_parameters(line)),
        }
    }
}

/// From what follows `fn` or the like.
fn function_name(text: &str) -> Option<&str> {
    let mut text = text.trim_start_matches([' ', '*', '&']);
    // Go has the receiver first, and Kotlin the type parameters.
    if text.starts_with('(') {
        text = text.split_once(") ")?.1;
    } else if text.starts_with('<') {
        text = text.split_once("> ")?.1;
    }
    let (mut name, mut after) = split_word(text);
    while let Some(member) = after.strip_prefix(['.', ':']) {
        (name, after) = split_word(member);
    }
    let is_followed_rightly = after.is_empty()
        || after.trim_ascii_start().starts_with(['(', '<', '[', '{', '?', '!', '=']);
    (!name.is_empty() && is_followed_rightly).then_some(name)
}

/// From what follows `class` or the like.
fn type_name<'a>(keyword: &str, text: &'a str) -> Option<&'a str> {
    let mut text = text.trim_start_matches(['!', ' ']);
    if keyword == "impl" {
        let type_at =
            text.rsplit_once(" for ").or_else(|| text.strip_prefix('<')?.split_once("> "));
        text = type_at.map_or(text, |(_, rest)| rest);
    }
    let (name, after) = split_word(text.trim_prefix("class "));
    let after = after.trim_ascii_start();
    // In C, `struct stat info;` is a variable, and in prose these are ordinary words.
    let is_followed_rightly = after.is_empty()
        || after.starts_with(['{', '(', '<', ':', '=', '['])
        || after.ends_with('{') && !after.contains(['(', '='])
        || matches!(
            split_word(after).0,
            "extends" | "implements" | "struct" | "interface" | "func"
        );
    (!name.is_empty() && is_followed_rightly).then_some(name)
}

/// As in `app.listen = function (` or `start: async () =>`.
fn assigned_function(text: &str) -> Option<&str> {
    let (mut name, mut after) = split_word(text);
    while let Some(member) = after.strip_prefix('.') {
        (name, after) = split_word(member);
    }
    let value = after.strip_prefix(" = ").or_else(|| after.strip_prefix(": "))?;
    is_function_value(value).then_some(name)
}

fn is_function_value(value: &str) -> bool {
    let value = value.trim_prefix("async ");
    value.starts_with("function")
        || value.starts_with(['(', '<']) && (value.contains("=>") || value.ends_with('('))
}

/// As in `static int *parse(` or `render(props) {`.
fn name_before_parameters(line: &str) -> Option<&str> {
    if !line.ends_with(['{', '(', ')', ',']) {
        return None;
    }
    let (before, parameters) = line.split_once('(')?;
    let is_type_byte = |byte| is_word_byte(byte) || b" \t*&<>[],:?~".contains(&byte);
    if !before.bytes().all(is_type_byte)
        || parameters.contains(['"', '\'']) && !parameters.contains('=')
    {
        return None;
    }
    let start = before.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |last| last + 1);
    let (result, name) = before.split_at(start);
    let has_result = result.contains([' ', '\t'])
        && !result.trim_ascii_end().ends_with(',')
        && !result.ends_with(": ");
    // Otherwise it is a call, unless a body follows that isn't an argument.
    let has_body = line.ends_with('{')
        && parameters.matches(')').count() == parameters.matches('(').count() + 1;
    (!name.is_empty() && (has_result || has_body)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_statements_and_prose() {
        for line in [
            "pub(crate) const fn it<T>(a: T) {",
            "impl<T: Clone> Display for it<T> {",
            "async def it(self):",
            "def self.it",
            "func (s *Server) it(a int) error {",
            "export const it = async (a) => {",
            "app.it = function () {",
            "it(props) {",
            "static struct page *it(struct zone *zone,",
            "public Map<String, Object> it() throws IOException {",
            "void Server::it(int port)",
            "data class it(val a: Int)",
            "type it struct {",
        ] {
            assert_eq!(defined_name(line), Some("it"), "{line}");
        }
        for line in [
            "struct stat info;",
            "return parse(text,",
            "if (ready) {",
            "parse(text)",
            "describe('it', () => {",
            "key: value(a),",
            "const size = count(items)",
            "class sizes are small",
            "function calls are slow",
        ] {
            assert_eq!(defined_name(line), None, "{line}");
        }
    }
}
