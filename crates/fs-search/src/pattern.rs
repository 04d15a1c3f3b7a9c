//! What to look for in a file's lines.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::OnceLock;

use fs_sandbox::{Error, ErrorKind, Result};
use grep_matcher::{Captures, LineMatchKind, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use regex_syntax::ast::{self, Ast};
use unicode_normalization::UnicodeNormalization;

use crate::index::Grams;
use crate::loose::{self, Flow};

/// Longer patterns take seconds to compile, and no line that long is shown whole.
const MAX_PATTERN_BYTES: usize = 16 << 10;

const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];

/// A compiled query. It matches in linear time, and takes an accented letter in either Unicode form.
/// Only a literal one can span lines.
///
/// `case_sensitive: None` means sensitive only if the query has a capital.
#[derive(Clone, Debug)]
pub struct Pattern {
    matcher: RegexMatcher,
    /// The alternatives that `matcher` was built from.
    regexes: Vec<String>,
    grams: OnceLock<Grams>,
    /// It could take too long over a longer line.
    pub(crate) max_line_bytes: usize,
    /// The text of a literal query.
    literal: Option<String>,
    options: Options,
    /// For each [`Flow`], compiled when the first such document is met.
    loose: [OnceLock<Option<Box<Pattern>>>; 2],
    /// In a pattern for documents or of several lines, what finds the matches that go on past the end of their line.
    across_lines: Option<RegexMatcher>,
}

/// How a query is to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// It is a regular expression, in the syntax of the `regex` crate. Default: it is literal.
    pub is_regex: bool,
    /// Default: only if the query has a capital.
    pub case_sensitive: Option<bool>,
    /// No letter, digit or underscore may be beside a match.
    pub whole_word: bool,
}

impl Pattern {
    /// Finds `text` as it stands, with a no-break space for any space. In a document it also
    /// matches across line ends, hyphens at line ends, ligatures and kinds of quote.
    pub fn literal(text: &str, case_sensitive: Option<bool>) -> Result<Self> {
        Self::new(text, Options { case_sensitive, ..Options::default() })
    }

    /// Finds a regular expression, in the syntax of the `regex` crate.
    pub fn regex(regex: &str, case_sensitive: Option<bool>) -> Result<Self> {
        Self::new(regex, Options { is_regex: true, case_sensitive, whole_word: false })
    }

    /// Finds `query`, read as `options` say.
    pub fn new(query: &str, options: Options) -> Result<Self> {
        if options.is_regex {
            let pattern = Self::compile(query, options, Span::OneLine)?;
            return Ok(Self { max_line_bytes: crate::cost::max_line_bytes(query), ..pattern });
        }
        let escaped = |line: &str| {
            let regex = regex_syntax::escape(line.trim_suffix('\r'));
            let any_space = format!("[{}]", String::from_iter(SPACES));
            if query.len() <= MAX_PATTERN_BYTES / 16 {
                regex.replace(SPACES, &any_space)
            } else {
                regex
            }
        };
        let case_sensitive =
            options.case_sensitive.unwrap_or_else(|| query.contains(char::is_uppercase));
        let options = Options { case_sensitive: Some(case_sensitive), ..options };
        let lines = Vec::from_iter(query.split('\n').map(escaped));
        let span = if lines.len() > 1 { Span::Lines } else { Span::OneLine };
        let mut pattern =
            Self::compile(&bounded(&lines.join(r"\r?\n"), query, options), options, span)?;
        if span == Span::Lines {
            pattern.across_lines = Some(pattern.matcher.clone());
            // The index knows only what is within a line.
            let longest = lines.iter().max_by_key(|line| line.len()).map_or("", String::as_str);
            pattern.regexes = Self::compile(longest, options, Span::OneLine)?.regexes;
        }
        Ok(Self { literal: Some(query.to_owned()), ..pattern })
    }

    /// Whether a match in a text file may go on past the end of its line.
    pub(crate) fn spans_lines(&self) -> bool {
        self.across_lines.is_some()
    }

    fn of(matcher: RegexMatcher, regexes: Vec<String>, options: Options) -> Self {
        Self {
            options,
            matcher,
            regexes,
            grams: OnceLock::new(),
            max_line_bytes: usize::MAX,
            literal: None,
            loose: Default::default(),
            across_lines: None,
        }
    }

    /// The pattern to look for in a document's text.
    pub(crate) fn for_documents(&self, flow: Flow) -> &Self {
        let compile = || {
            let text = self.literal.as_ref()?;
            let matcher_for = |flow| {
                let regexes = [loose::regex(text, flow)?, regex_syntax::escape(text)];
                let regexes = regexes.map(|regex| bounded(&regex, text, self.options));
                let mut builder = RegexMatcherBuilder::new();
                builder.case_insensitive(self.options.case_sensitive == Some(false));
                builder.build_many(&regexes).ok()
            };
            let matcher = matcher_for(Flow::Text)?;
            let may_wrap = flow == Flow::Cells && loose::is_long_enough_for_cells(text);
            let across_lines = if may_wrap { matcher_for(flow)? } else { matcher.clone() };
            Some(Box::new(Self {
                across_lines: Some(across_lines),
                ..Self::of(matcher, Vec::new(), self.options)
            }))
        };
        self.loose[flow as usize].get_or_init(compile).as_deref().unwrap_or(self)
    }

    /// Whether a wrong guess at a file's encoding could hide a match.
    pub(crate) fn depends_on_encoding(&self) -> bool {
        match &self.literal {
            Some(text) => !text.is_ascii(),
            None => !self.regexes.iter().all(|regex| regex.is_ascii()),
        }
    }

    /// Every match in one line.
    pub(crate) fn matches<'a>(&'a self, line: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
        let line = line.trim_suffix(b"\r");
        let from = move |at: usize| {
            let found = self.matcher.find_at((at <= line.len()).then_some(line)?, at).ok()??;
            Some(found.start()..found.end())
        };
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let found = from(next.take()?)?;
            next = Some(found.end.max(found.start + 1));
            Some(found)
        })
    }

    /// What each match in one line counts as: its first group that took part, or else all of it.
    pub(crate) fn values(&self, line: &[u8], mut take: impl FnMut(&[u8])) {
        let line = line.trim_suffix(b"\r");
        if self.matcher.capture_count() == 1 {
            let mut matches = self.matches(line).peekable();
            // A match that goes on in the next line isn't found in this one.
            if let (None, Some(text)) = (matches.peek(), &self.literal) {
                take(text.as_bytes());
            }
            return matches.for_each(|found| take(&line[found]));
        }
        let Ok(mut groups) = self.matcher.new_captures() else { return };
        _ = self.matcher.captures_iter(line, &mut groups, |groups| {
            let first = (1..groups.len()).find_map(|index| groups.get(index)).or(groups.get(0));
            take(first.map_or(&[], |found| &line[found]));
            true
        });
    }

    fn compile(regex: &str, options: Options, span: Span) -> Result<Self> {
        let Options { is_regex, case_sensitive, whole_word } = options;
        let invalid = |why: String| Error::new(ErrorKind::InvalidArgument, why);
        if regex.len() > MAX_PATTERN_BYTES {
            return Err(invalid(format!(
                "the query is over {MAX_PATTERN_BYTES} bytes; search for a part of it"
            )));
        }
        // Some scripts are usually typed in neither normal form, so the query as it stands counts too.
        let as_typed = (!unicode_normalization::is_nfc(regex)).then(|| regex.to_owned());
        let regex: String = regex.nfc().collect();
        let syntax = ast::parse::Parser::new().parse(&regex).map_err(|error| {
            invalid(format!(
                "the regex is not valid at character {}: {}",
                error.span().start.column,
                error.kind()
            ))
        })?;
        let Ok(regex) =
            ast::visit(&syntax, EitherForm { source: &regex, copied: 0, output: String::new() });

        let regexes = Vec::from_iter([regex].into_iter().chain(as_typed));
        let matcher = RegexMatcherBuilder::new()
            .multi_line(true)
            .crlf(span == Span::OneLine)
            .word(whole_word && is_regex)
            .case_smart(case_sensitive.is_none())
            .case_insensitive(case_sensitive == Some(false))
            .size_limit(32 << 20)
            .dfa_size_limit(16 << 20)
            .build_many(&regexes);
        matcher.map(|matcher| Self::of(matcher, regexes, options)).map_err(|error| {
            match error.kind() {
                grep_regex::ErrorKind::NotAllowed(_) => invalid(
                    "a regex matches within one line; only a literal query can span lines".into(),
                ),
                _ => invalid(format!(
                    "the regex can't be used: {}",
                    error.to_string().lines().last().unwrap_or_default()
                )),
            }
        })
    }

    /// What any text with a match must hold.
    pub(crate) fn grams(&self) -> &Grams {
        self.grams.get_or_init(|| Grams::needed_by(&self.regexes))
    }

    /// The first line from `from` that matches, without its LF. `from` is at the start of a line.
    pub(crate) fn next_line(&self, text: &[u8], mut from: usize) -> Option<Range<usize>> {
        while from < text.len() {
            // `\A` and `\z` mean a line's ends, so such a pattern must be shown one line at a time.
            let found = match (&self.across_lines, self.matcher.line_terminator()) {
                (Some(wide), _) => {
                    LineMatchKind::Confirmed(self.start_across(wide, &text[from..])?)
                }
                (None, Some(_)) => self.matcher.find_candidate_line(&text[from..]).ok()??,
                (None, None) => LineMatchKind::Candidate(0),
            };
            let (LineMatchKind::Confirmed(at) | LineMatchKind::Candidate(at)) = found;
            let start =
                memchr::memrchr(b'\n', &text[from..from + at]).map_or(from, |end| from + end + 1);
            let end =
                memchr::memchr(b'\n', &text[from + at..]).map_or(text.len(), |end| from + at + end);
            let is_match = matches!(found, LineMatchKind::Confirmed(_))
                || self.matches(&text[start..end]).next().is_some();
            if is_match && start < text.len() {
                return Some(start..end);
            }
            from = end + 1;
        }
        None
    }

    /// Where the first match of `wide` starts that follows the order of the text, or one column.
    fn start_across(&self, wide: &RegexMatcher, text: &[u8]) -> Option<usize> {
        let mut from = 0;
        loop {
            let found = wide.find_at(text, from).ok()??;
            let span = found.start()..found.end();
            let in_order = self.matcher.find(&text[span.clone()]).ok()?;
            if in_order.is_some_and(|it| it.start() == 0) || loose::stays_in_column(text, span) {
                return Some(found.start());
            }
            from = found.start() + 1;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Span {
    OneLine,
    Lines,
}

/// Rewrites a regex so that each composed letter outside brackets also matches its decomposed form.
struct EitherForm<'a> {
    source: &'a str,
    copied: usize,
    output: String,
}

impl ast::Visitor for EitherForm<'_> {
    type Output = String;
    type Err = Infallible;

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        let Ast::Literal(literal) = node else { return Ok(()) };
        let decomposed: String = [literal.c].into_iter().nfd().collect();
        if literal.kind == ast::LiteralKind::Verbatim && decomposed.chars().count() > 1 {
            self.output += &self.source[self.copied..literal.span.start.offset];
            self.output += &format!("(?:{}|{})", literal.c, regex_syntax::escape(&decomposed));
            self.copied = literal.span.end.offset;
        }
        Ok(())
    }

    fn finish(self) -> Result<String, Infallible> {
        Ok(self.output + &self.source[self.copied..])
    }
}

/// `regex`, which stands for `literal`, held to whole words if `options` ask for that. An end that is
/// no part of a word, as in `run(`, may have anything beside it.
fn bounded(regex: &str, literal: &str, options: Options) -> String {
    if !options.whole_word {
        return regex.to_owned();
    }
    let is_in_word = regex_syntax::is_word_character;
    let start = if literal.starts_with(is_in_word) { r"\b{start-half}" } else { "" };
    let end = if literal.ends_with(is_in_word) { r"\b{end-half}" } else { "" };
    format!("{start}(?:{regex}){end}")
}
