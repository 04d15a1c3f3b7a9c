//! What is protected without any rule from the operator. All names here are folded.

mod copies;
mod harmless;
mod pattern;
mod table;

use std::sync::LazyLock;

pub(crate) use self::harmless::Harmless;
use self::pattern::{Pattern, ends_with_names};

/// Starts the name of a file that is being written.
pub(crate) const TEMPORARY_PREFIX: &str = ".mcp-tmp-";

/// Names that are protected in the same way and for the same reason.
#[derive(Debug)]
pub(crate) struct Family {
    /// The reason, to follow "such a name holds".
    pub(crate) holds: &'static str,
    classes: &'static [Class],
    names: &'static [&'static str],
    /// Lists of patterns that are ordinary although `names` match them.
    except: &'static [&'static [&'static str]],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    /// Hidden and refused.
    Secret,
    /// Likewise, unless its contents are recognised.
    SecretUnless(Harmless),
    /// Not writable, because some program runs what it says without being asked.
    Runs,
    /// Likewise, but a rule that spells out `.git` is enough to lift it.
    GitData,
}

/// One pattern of a family.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) family: &'static Family,
    pattern: Pattern,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The rules that apply to one path, the outermost of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Protection {
    pub(crate) secret: Option<&'static Rule>,
    pub(crate) inspection: Option<Inspection>,
    pub(crate) runs: Option<&'static Rule>,
    pub(crate) is_git_data: bool,
}

/// A file is secret unless it passes this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inspection {
    pub(crate) rule: &'static Rule,
    pub(crate) harmless: Harmless,
}

/// The rules, filed by two bytes of their last name, since a walk asks about every entry it meets.
static RULES: LazyLock<[Vec<Rule>; 256]> = LazyLock::new(|| {
    let mut rules = [const { Vec::new() }; 256];
    for family in table::FAMILIES {
        for text in family.names {
            let pattern = Pattern::new(text);
            rules[usize::from(pattern.key())].push(Rule { family, pattern });
        }
    }
    rules
});

impl Protection {
    /// The protection of `path` in the folder at `folder`. The folder's own names count only as the
    /// start of a pattern: serving `.git` doesn't expose its `config`.
    pub(crate) fn of(folder: &str, path: &str) -> Self {
        let mut protection = Self::default();
        if path.is_empty() {
            return protection;
        }
        let whole = [folder, "/", path].concat();
        let slashes = whole.match_indices('/').map(|(at, _)| at);
        for end in slashes.chain([whole.len()]).filter(|end| *end >= folder.len()) {
            let is_inside_folder = end > folder.len();
            let is_last = end == whole.len();
            each_rule_for(&whole[..end], |rule, name| {
                let applies =
                    if rule.pattern.is_for_contents { !is_last } else { is_inside_folder };
                if !applies {
                    return;
                }
                for class in rule.family.classes {
                    match (*class, name) {
                        (Class::Secret, _) => _ = protection.secret.get_or_insert(rule),
                        (Class::SecretUnless(harmless), _) if is_last => {
                            protection.inspection.get_or_insert(Inspection { rule, harmless });
                        }
                        (Class::Runs, Name::Exact) => _ = protection.runs.get_or_insert(rule),
                        (Class::GitData, Name::Exact) => protection.is_git_data = true,
                        // Nothing runs a backup.
                        _ => {}
                    }
                }
            });
        }
        protection
    }
}

/// Whether `name` is the last name of any pattern. If not, its directory alone decides.
pub(crate) fn is_notable(name: &str) -> bool {
    copies::originals(name).any(|name| rules_named(&name).next().is_some())
}

/// Whether some pattern goes through a directory at `path`, so that a link there could give a
/// protected name to an ordinary file.
pub(crate) fn leads_to_protected(path: &str) -> bool {
    RULES.iter().flatten().any(|rule| rule.pattern.passes_through(path))
}

/// Whether the directory at `path` holds commands, so that its links pass on no protection.
pub(crate) fn holds_commands(path: &str) -> bool {
    table::COMMANDS.iter().any(|commands| ends_with_names(path, commands, pattern::matches))
}

/// Whether `path` is named as a file that shows settings without their values.
pub(crate) fn is_template(path: &str) -> bool {
    table::TEMPLATES.iter().any(|template| ends_with_names(path, template, pattern::matches))
}

#[derive(Clone, Copy)]
enum Name {
    Exact,
    /// It, or a directory in the pattern, is a backup of one that matches.
    Copy,
}

fn rules_named(name: &str) -> impl Iterator<Item = &'static Rule> {
    let candidates = Pattern::keys_of(name).flat_map(|key| &RULES[usize::from(key)]);
    candidates.filter(move |rule| rule.pattern.matches_name(name))
}

/// Calls `found` with each rule whose pattern matches the end of `path`.
fn each_rule_for(path: &str, mut found: impl FnMut(&'static Rule, Name)) {
    let (parent, name) = crate::name::split_last(path);
    for (index, original) in copies::originals(name).enumerate() {
        for rule in rules_named(&original) {
            let parents = rule.pattern.parents;
            if !ends_with_names(parent, parents, pattern::matches_or_is_copy)
                || is_exception(rule.family, path)
            {
                continue;
            }
            let is_exact = index == 0 && ends_with_names(parent, parents, pattern::matches);
            found(rule, if is_exact { Name::Exact } else { Name::Copy });
        }
    }
}

fn is_exception(family: &Family, path: &str) -> bool {
    let mut patterns = family.except.iter().copied().flatten();
    patterns.any(|except| ends_with_names(path, except, pattern::matches_or_is_copy))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_protects_a_path_that_it_spells() {
        for rule in RULES.iter().flatten() {
            let Pattern { parents, name, is_for_contents, .. } = rule.pattern;
            let contents = if is_for_contents { "/x" } else { "" };
            let path = format!("{}{contents}", crate::name::join(parents, name)).replace('*', "x");
            assert_eq!(crate::fold(&path), path);
            assert_ne!(Protection::of("", &path), Protection::default(), "{path}");
        }
    }

    /// A walk relies on it to pass on what it knows of a directory to those inside.
    #[test]
    fn a_directory_whose_name_is_not_notable_makes_nothing_in_it_secret() {
        let holds_secrets = |path: &str| Protection::of("", &format!("{path}/x")).secret.is_some();
        for rule in RULES.iter().flatten() {
            let Pattern { parents, name, .. } = rule.pattern;
            let mut path = "top".to_owned();
            for name in crate::name::join(parents, name).replace('*', "x").split('/').chain(["y"]) {
                let inner = format!("{path}/{name}");
                assert!(
                    is_notable(name) || holds_secrets(&path) == holds_secrets(&inner),
                    "{inner}"
                );
                path = inner;
            }
        }
    }

    #[test]
    fn a_temporary_file_is_secret() {
        assert!(Protection::of("", &format!("{TEMPORARY_PREFIX}0a")).secret.is_some());
    }
}
