//! The definitions of a document's lists.

use std::collections::HashMap;

use roxmltree::Node;

use crate::read::ooxml::Element;
use crate::read::prose::{LEVELS, Level};

#[derive(Default)]
pub(super) struct Lists {
    by_id: HashMap<u32, Instance>,
    /// The first use of each definition that has a name, by that in lower case.
    by_name: HashMap<String, u32>,
}

/// One use of a definition, with any levels that it overrides.
#[derive(Clone, Default)]
pub(super) struct Instance {
    pub(super) definition: u32,
    pub(super) levels: [Level; LEVELS],
    /// The paragraph style that each level is tied to.
    styles: [Option<String>; LEVELS],
}

impl Lists {
    pub(super) fn of(root: Node<'_, '_>) -> Self {
        let mut definitions = HashMap::new();
        let mut by_list_style = HashMap::new();
        for definition in root.named("abstractNum") {
            definitions.insert(definition.number("abstractNumId"), definition);
            by_list_style.extend(definition.value("styleLink").map(|style| (style, definition)));
        }

        let mut by_id = HashMap::new();
        let mut by_name = HashMap::new();
        for list in root.named("num") {
            let id = list.child("abstractNumId").and_then(|id| id.number("val"));
            let Some(definition) = definitions.get(&id) else { continue };
            // A definition may only point to a list style, whose own definition has the levels.
            let linked =
                definition.value("numStyleLink").and_then(|style| by_list_style.get(style));
            let Some(id) = list.number("numId") else { continue };
            by_id.insert(id, Instance::of(list, *linked.unwrap_or(definition)));
            if let Some(name) = definition.value("name") {
                by_name.entry(name.to_lowercase()).or_insert(id);
            }
        }
        Self { by_id, by_name }
    }

    /// A use of the definition with this name: `preferred`, if that is one.
    pub(super) fn named(&self, name: &str, preferred: Option<u32>) -> Option<u32> {
        let first = *self.by_name.get(&name.to_lowercase())?;
        let definition = |id| self.get(id).map(|instance| instance.definition);
        Some(preferred.filter(|id| definition(*id) == definition(first)).unwrap_or(first))
    }

    /// For a document that isn't in English, where "First" would be a word that it doesn't print.
    pub(super) fn count_in_digits(&mut self) {
        for level in self.by_id.values_mut().flat_map(|instance| &mut instance.levels) {
            if matches!(level.numerals.as_str(), "ordinal" | "ordinalText" | "cardinalText") {
                level.numerals = "decimal".to_owned();
            }
        }
    }

    pub(super) fn get(&self, id: u32) -> Option<&Instance> {
        self.by_id.get(&id)
    }
}

impl Instance {
    fn of(list: Node<'_, '_>, definition: Node<'_, '_>) -> Self {
        let id = definition.number("abstractNumId").unwrap_or_default();
        let mut instance = Self { definition: id, ..Self::default() };
        for level in definition.named("lvl") {
            let Some(depth) = depth_of(level) else { continue };
            instance.levels[depth] = level_of(level);
            instance.styles[depth] = level.value("pStyle").map(str::to_owned);
        }
        for change in list.named("lvlOverride") {
            let Some(depth) = depth_of(change) else { continue };
            if let Some(level) = change.child("lvl") {
                instance.levels[depth] = level_of(level);
            }
            if let Some(start) = change.child("startOverride").and_then(|start| start.number("val"))
            {
                instance.levels[depth].start = start;
                instance.levels[depth].starts_afresh = true;
            }
        }
        instance
    }

    /// The level that is tied to a paragraph style.
    pub(super) fn depth_of_style(&self, style: &str) -> Option<usize> {
        self.styles.iter().position(|tied| tied.as_deref() == Some(style))
    }
}

fn depth_of(level: Node<'_, '_>) -> Option<usize> {
    Some(level.number("ilvl")? as usize).filter(|depth| *depth < LEVELS)
}

fn level_of(level: Node<'_, '_>) -> Level {
    let number = |name| level.child(name).and_then(|child| child.number("val"));
    // A custom system is given by its first few numbers.
    let example = level.child("numFmt").and_then(|format| format.attribute("format"));
    let numerals = match example.and_then(|example| example.split(',').next()) {
        Some("001") => "decimalZero3",
        Some("0001") => "decimalZero4",
        Some("00001") => "decimalZero5",
        Some("α") => "greekLower",
        Some("Α") => "greekUpper",
        Some("а") => "russianLower",
        Some("А") => "russianUpper",
        _ => level.value("numFmt").unwrap_or("decimal"),
    };
    Level {
        numerals: numerals.to_owned(),
        pattern: level.value("lvlText").unwrap_or_default().to_owned(),
        start: number("start").unwrap_or(0),
        starts_afresh: false,
        restarted_by: number("lvlRestart").map(|levels| levels as usize),
        is_legal: level.switch("isLgl").unwrap_or(false),
    }
}
