//! Definitions in source code, with tree-sitter.

mod grammars;
mod macros;
mod names;
mod recover;

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use self::grammars::{Meaning, is_function_value, is_preamble, is_wrapper};
use crate::span::Span;
use crate::{Error, Language, Role};

/// Each level of macros is parsed once more.
const MAX_MACRO_DEPTH: usize = 6;

const MAX_BYTES_BEFORE_NAME: usize = 80;

pub(crate) fn spans(language: Language, text: &str, deadline: Instant) -> Result<Vec<Span>, Error> {
    let (grammar, table) = grammars::of(language).ok_or(Error::NotBuiltIn)?;
    let mut meanings = vec![None; grammar.node_kind_count()];
    for (meaning, kinds) in table {
        for id in kinds.split(' ').map(|kind| grammar.id_for_node_kind(kind, true)) {
            meanings[usize::from(id)] = (id != 0).then_some(*meaning);
        }
    }
    let mut parser = Parser::new();
    parser.set_language(&grammar).map_err(|_| Error::NotBuiltIn)?;
    let blanked = matches!(language, Language::C | Language::Cpp).then(|| macros::blanked(text));
    let source = blanked.as_deref().unwrap_or(text.as_bytes());

    let mut spans = Vec::new();
    let mut stretches = vec![(0..text.len(), 0)];
    while let Some((bytes, macro_depth)) = stretches.pop() {
        let tree = parse(&mut parser, &source[bytes.clone()], deadline)?;
        let text = &text[bytes.clone()];
        let mut walk = Walk {
            text,
            meanings: &meanings,
            levels: Vec::new(),
            spans: Vec::new(),
            macros: Vec::new(),
        };
        walk.run(&tree);
        // A macro's contents need not be Rust at all.
        if tree.root_node().has_error() && macro_depth == 0 {
            recover::add_missed(&tree, text, &mut walk.spans, deadline);
        }
        let shift = |range: Range<usize>| range.start + bytes.start..range.end + bytes.start;
        for span in walk.spans {
            spans.push(Span {
                name_at: span.name_at + bytes.start,
                bytes: shift(span.bytes.clone()),
                ..span
            });
        }
        if macro_depth < MAX_MACRO_DEPTH {
            stretches.extend(walk.macros.into_iter().map(|body| (shift(body), macro_depth + 1)));
        }
    }
    Ok(spans)
}

fn parse(parser: &mut Parser, source: &[u8], deadline: Instant) -> Result<Tree, Error> {
    let mut check = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut check);
    let mut read = |at: usize, _| source.get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(Error::TimedOut)
}

/// A pass over a tree. It keeps what it needs of a node's parents and siblings, since asking
/// tree-sitter for those takes a search from the root.
struct Walk<'a, 'tree> {
    text: &'a str,
    /// By the id of a node's kind.
    meanings: &'a [Option<Meaning>],
    /// The nodes that the walk is inside.
    levels: Vec<Level<'tree>>,
    spans: Vec<Span>,
    /// The insides of macros that stand where an item could.
    macros: Vec<Range<usize>>,
}

struct Level<'tree> {
    node: Node<'tree>,
    /// Where it starts, with the comments and attributes just above it.
    start: usize,
    /// It is a function, or inside one.
    is_local: bool,
    /// It was listed.
    is_definition: bool,
}

impl<'tree> Walk<'_, 'tree> {
    fn run(&mut self, tree: &'tree Tree) {
        let mut cursor = tree.walk();
        // The comments and attributes since the last code.
        let mut preamble: Option<Range<usize>> = None;
        loop {
            let node = cursor.node();
            let above =
                preamble.take().filter(|above| self.is_next_line(above.end, node.start_byte()));
            let start = above.as_ref().map_or(node.start_byte(), |above| above.start);
            if node.is_named() && is_preamble(node.kind()) {
                // One that follows code on its line is about that code.
                if above.is_some() || self.starts_line(node.start_byte()) {
                    preamble = Some(start..node.end_byte());
                }
            } else if node.child_count() > 0 {
                self.enter(node, start);
                cursor.goto_first_child();
                // In some grammars a body starts after the comment on its first definition.
                preamble = above;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.levels.pop();
            }
        }
    }

    fn is_next_line(&self, end: usize, start: usize) -> bool {
        let gap = self.text.as_bytes().get(end.saturating_sub(1)..start).unwrap_or_default();
        memchr::memchr_iter(b'\n', gap).nth(1).is_none()
    }

    fn starts_line(&self, at: usize) -> bool {
        let mut before = self.text.as_bytes()[..at].iter().rev();
        before.find(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|byte| *byte == b'\n')
    }

    fn enter(&mut self, node: Node<'tree>, start: usize) {
        let meaning = self.meanings.get(usize::from(node.kind_id())).copied().flatten();
        let is_local = self.levels.last().is_some_and(|outer| outer.is_local);
        let span = match meaning {
            None => None,
            Some(Meaning::Macro) => {
                let body = node.named_child(1).map(|body| body.byte_range()).unwrap_or_default();
                if !is_local && body.len() > 2 && self.text.as_bytes()[body.start] == b'{' {
                    self.macros.push(body.start + 1..self.text.floor_char_boundary(body.end - 1));
                }
                None
            }
            Some(meaning) => self
                .role_of(node, meaning, is_local)
                .and_then(|role| self.span_of(node, start, role)),
        };
        let is_local = is_local || meaning == Some(Meaning::Function);
        self.levels.push(Level { node, start, is_local, is_definition: span.is_some() });
        self.spans.extend(span);
    }

    fn role_of(&self, node: Node<'_>, meaning: Meaning, is_local: bool) -> Option<Role> {
        let parent = self.levels.last();
        let is_listed = match meaning {
            Meaning::Companion => return Some(Role::Accompanies),
            Meaning::Namespace => return Some(Role::Namespace),
            Meaning::Prototype => {
                return (!is_local && names::declares_function(node)).then_some(Role::Accompanies);
            }
            // `const start = function start() {}` is one definition.
            Meaning::Function | Meaning::Type => {
                !(is_function_value(node.kind())
                    && parent.is_some_and(|parent| {
                        parent.is_definition && value_of(parent.node) == Some(node)
                    }))
            }
            Meaning::TypeWithBody => node.child_by_field_name("body").is_some(),
            Meaning::Constant => !is_local,
            Meaning::Binding => {
                let value = value_of(node)?;
                // At the top, a value of several lines is a table, a schema or a wrapped function.
                let is_top = self.levels.iter().skip(1).all(|outer| is_wrapper(outer.node.kind()));
                let is_long = value.end_position().row >= value.start_position().row + 2;
                let is_exported =
                    self.levels.get(1).is_some_and(|top| top.node.kind() == "export_statement");
                is_function_value(value.kind()) || is_top && (is_long || is_exported)
            }
            Meaning::Alias => {
                let method = self.text.get(node.child_by_field_name("method")?.byte_range())?;
                matches!(method, "alias_method" | "define_method")
            }
            Meaning::Macro => false,
        };
        is_listed.then_some(Role::Defines)
    }

    fn span_of(&self, node: Node<'_>, start: usize, role: Role) -> Option<Span> {
        let parent = self.levels.last().map(|parent| parent.node);
        let (name, name_at) = names::of(node, parent, self.text)?;
        let mut whole = (node, start);
        for outer in self.levels.iter().rev().take_while(|outer| is_wrapper(outer.node.kind())) {
            // As in Go's `type ( … )`, it is not this definition's alone.
            let is_list = outer.node.kind().ends_with("_declaration")
                && outer.node.kind() != "template_declaration";
            if is_list && outer.node.named_child_count() > 1 {
                break;
            }
            whole = (outer.node, outer.start);
        }
        let (whole, start) = whole;
        let signature_start = signature_start(whole).min(name_at);
        let signature = self.text.get(signature_start..signature_end(node))?;
        let mut signature = without_comments(&format!("{signature:.2000}"));
        // A long template header or result type must not push the name out.
        let before_name = self.text.get(signature_start..name_at)?;
        if before_name.len() > MAX_BYTES_BEFORE_NAME {
            signature =
                format!("… {:.600}", self.text.get(name_at..signature_end(node)).unwrap_or(&name));
        }
        // The name of a C typedef comes after its members.
        if let ("type_definition", Some((before, _))) = (node.kind(), before_name.split_once('{')) {
            let names =
                node.child_by_field_name("declarator").map_or(name_at, |first| first.start_byte());
            signature = format!("{before} {{…}} {:.200}", self.text.get(names..node.end_byte())?);
        }
        let signature = signature
            .trim_end_matches([' ', '\t', '\r', '\n', '{', ':', ';', '=', '\\'])
            .to_owned();
        Some(Span { bytes: start..whole.end_byte(), name, name_at, signature, role })
    }
}

fn without_comments(signature: &str) -> String {
    let mut plain = String::new();
    let mut rest = signature;
    while let Some((before, comment)) = rest.split_once("/*") {
        let Some((_, after)) = comment.split_once("*/") else { break };
        plain += before;
        rest = after;
    }
    plain + rest
}

fn value_of(binding: Node<'_>) -> Option<Node<'_>> {
    binding.child_by_field_name("value").or_else(|| binding.child_by_field_name("right"))
}

/// After any decorators and annotations.
fn signature_start(whole: Node<'_>) -> usize {
    let mut cursor = whole.walk();
    for child in whole.children(&mut cursor) {
        if child.kind() == "modifiers" {
            let first = child.children(&mut child.walk()).find(|part| !is_preamble(part.kind()));
            if let Some(first) = first {
                return first.start_byte();
            }
        } else if !is_preamble(child.kind()) {
            return child.start_byte();
        }
    }
    whole.start_byte()
}

/// Before the body or the value.
fn signature_end(node: Node<'_>) -> usize {
    let node = value_of(node).filter(|value| is_function_value(value.kind())).unwrap_or(node);
    let inner = node.child_by_field_name("type").filter(|_| matches!(node.kind(), "type_spec"));
    let body = node.child_by_field_name("body").or_else(|| value_of(node));
    let node = inner.unwrap_or(node);
    let mut end = node.start_byte();
    for child in node.children(&mut node.walk()) {
        let kind = child.kind();
        let starts_body = Some(child) == body
            || kind.ends_with("_body")
            || kind.ends_with("comment") && end > node.start_byte() && !is_before_name(node, child)
            || matches!(
                kind,
                "{" | "do_block"
                    | "block"
                    | "constructor_delegation_call"
                    | "default"
                    | "end"
                    | "accessor_list"
                    | "field_declaration_list"
                    | "field_initializer_list"
            );
        if starts_body {
            break;
        }
        end = child.end_byte();
    }
    end.max(inner.filter(|inner| inner.child_count() == 0).map_or(0, |inner| inner.end_byte()))
}

fn is_before_name(node: Node<'_>, child: Node<'_>) -> bool {
    node.child_by_field_name("name").is_some_and(|name| child.start_byte() < name.start_byte())
}
