//! The labels of numbered paragraphs, which a file doesn't hold but leaves to be counted.

use std::collections::{HashMap, HashSet};

use super::numeral;

/// How deep a list goes.
pub(crate) const LEVELS: usize = 9;

/// How one level of a list is labelled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Level {
    /// The name of its [`numeral`]s, or `bullet`.
    pub(crate) numerals: String,
    /// The label, with `%1` for the outermost level's number, and so on.
    pub(crate) pattern: String,
    pub(crate) start: u32,
    /// The count goes back to `start` if this use of the list begins at this level.
    pub(crate) starts_afresh: bool,
    /// Only so many of the outer levels restart it. By default, all do.
    pub(crate) restarted_by: Option<usize>,
    /// Every number in its label is in digits.
    pub(crate) is_legal: bool,
}

/// Where each of a document's lists has got to.
#[derive(Default)]
pub(crate) struct Counters {
    lists: HashMap<u32, [Option<u32>; LEVELS]>,
    /// An instance restarts its list once, at whichever level it is first used.
    restarted: HashSet<u32>,
}

impl Counters {
    pub(crate) fn restart(&mut self, list: u32, depth: usize) {
        if let Some(count) = self.lists.get_mut(&list).and_then(|counts| counts.get_mut(depth)) {
            *count = None;
        }
    }

    /// The next label at `depth`. Every `instance` of one `list` goes on with the same count.
    pub(crate) fn next(
        &mut self,
        list: u32,
        instance: u32,
        levels: &[Level],
        depth: usize,
    ) -> String {
        let levels = &levels[..levels.len().min(LEVELS)];
        let Some(level) = levels.get(depth) else { return String::new() };
        let counts = self.lists.entry(list).or_default();
        for (index, other) in levels.iter().enumerate() {
            if index > depth {
                if other.restarted_by.is_none_or(|outer| depth < outer) {
                    counts[index] = None;
                }
                continue;
            }
            if index == depth && other.starts_afresh && self.restarted.insert(instance) {
                counts[index] = None;
            }
            // An outer level that was skipped counts as having had its first item.
            let step = u32::from(index == depth);
            counts[index] =
                Some(counts[index].map_or(other.start, |count| count.saturating_add(step)));
        }

        if level.numerals == "bullet" {
            return if level.pattern.trim().is_empty() { String::new() } else { "-".to_owned() };
        }
        let mut label = level.pattern.clone();
        for (index, other) in levels.iter().enumerate() {
            let placeholder = format!("%{}", index + 1);
            if label.contains(&placeholder) {
                let is_forced = level.is_legal && other.numerals != "decimalZero";
                let numerals = if is_forced { "decimal" } else { &other.numerals };
                let number = numeral(numerals, counts[index].unwrap_or(other.start));
                label = label.replace(&placeholder, &number);
            }
        }
        super::on_one_line(&label)
    }
}
