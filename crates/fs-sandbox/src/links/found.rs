//! The links that are known, by where they are and by where they lead.

use std::collections::{BTreeMap, HashMap};

use crate::name::{below, fold, join};
use crate::protected::Protection;

#[derive(Debug, Default)]
pub(crate) struct Found {
    by_directory: HashMap<String, Vec<Link>>,
    by_target: BTreeMap<String, Vec<Link>>,
    version: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Link {
    /// The directory whose scan found it.
    pub(super) directory: String,
    /// Its path from there.
    pub(super) relative: String,
    /// Folded.
    pub(super) target: String,
    /// The deepest directory that can be moved without changing what it leads to.
    pub(super) anchor: Option<String>,
}

/// Another path to an entry, which goes through a link.
pub(crate) struct Alias {
    pub(crate) path: String,
    /// The link's last few names.
    pub(crate) link: String,
    pub(crate) protection: Protection,
}

impl Found {
    pub(crate) fn is_empty(&self) -> bool {
        self.by_target.is_empty()
    }

    /// Differs after every change.
    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// Whether the last scan of the directory at `path` found any.
    pub(crate) fn has_any_in(&self, path: &str) -> bool {
        self.by_directory.contains_key(path)
    }

    /// Whether one leads to something under the folded `directory`.
    pub(crate) fn leads_into(&self, directory: &str) -> bool {
        let start = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let next = self.by_target.range(start.clone()..).next();
        next.is_some_and(|(target, _)| target.starts_with(&start))
    }

    /// The aliases of `path`, but for those whose link would move along with the directory `tree`.
    pub(crate) fn aliases(&self, path: &str, tree: Option<&str>) -> Vec<Alias> {
        let folded = fold(path);
        let names: Vec<&str> = path.split('/').collect();
        let ends = folded.match_indices('/').map(|(at, _)| at).chain([folded.len()]);
        let mut aliases: Vec<Alias> = Vec::new();
        for (index, end) in ends.enumerate() {
            let first = aliases.len();
            for link in self.by_target.get(&folded[..end]).into_iter().flatten() {
                // Every package of a repository may have the same link.
                let is_repeat = aliases[first..].iter().any(|alias| alias.link == link.relative);
                if is_repeat || tree.is_some_and(|tree| link.moves_along_with(tree)) {
                    continue;
                }
                let relative = join(&link.relative, &names[index + 1..].join("/"));
                aliases.push(Alias {
                    path: join(&link.directory, &relative),
                    link: link.relative.clone(),
                    protection: Protection::of(&fold(&link.directory), &fold(&relative)),
                });
            }
        }
        aliases
    }

    pub(super) fn directories(&self) -> Vec<String> {
        self.by_directory.keys().cloned().collect()
    }

    pub(super) fn in_directory(&self, path: &str) -> &[Link] {
        self.by_directory.get(path).map_or(&[], Vec::as_slice)
    }

    /// Puts `links` in place of those that the directory at `path` had.
    pub(super) fn replace(&mut self, path: &str, links: Vec<Link>) {
        self.version += 1;
        for old in self.by_directory.remove(path).unwrap_or_default() {
            let Some(alike) = self.by_target.get_mut(&old.target) else { continue };
            alike.retain(|link| link.directory != path);
            if alike.is_empty() {
                self.by_target.remove(&old.target);
            }
        }
        for link in &links {
            self.by_target.entry(link.target.clone()).or_default().push(link.clone());
        }
        if !links.is_empty() {
            self.by_directory.insert(path.to_owned(), links);
        }
    }
}

impl Link {
    fn moves_along_with(&self, tree: &str) -> bool {
        self.anchor.as_ref().is_some_and(|anchor| below(anchor, tree).is_some())
    }
}
