//! Finding the protected links in one directory, and in the protected directories that it holds.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use super::found::Link;
use crate::ignores::GIT;
use crate::name::{below, fold, join, unescape};
use crate::protected::{self, Protection};
use crate::spelling::{Spelling, names_of};
use crate::{Kind, sys};

/// Reaches `.config/fish/conf.d/aliases.fish`.
const MAX_DEPTH: usize = 3;

/// An editor's plugins have thousands. The shallowest come first.
const MAX_DIRECTORIES: usize = 300;

/// Where a home keeps settings, besides in names that start with a dot.
const SETTINGS: [&str; 2] = ["Library", "AppData"];

#[derive(Default)]
pub(super) struct Scan {
    pub(super) links: Vec<Link>,
    pub(super) is_repository: bool,
    /// Those that it holds and that are neither hidden nor installed packages.
    pub(super) ordinary_directories: Vec<String>,
    /// How many were listed.
    pub(super) entries: usize,
}

/// A directory that is yet to be listed.
struct Inner {
    /// Where it really is.
    real: String,
    /// Its path from where the scan began, which may go through a link.
    relative: String,
    depth: usize,
}

struct Scanner<'a> {
    top: &'a str,
    folded_top: String,
    /// The names in `top` that are entered although they don't start with a dot.
    settings: &'a [&'a str],
    pending: VecDeque<Inner>,
    scan: Scan,
}

impl Scan {
    pub(super) fn of(path: &str, directory: sys::Dir) -> io::Result<Self> {
        Scanner::new(path, &[]).run(&directory)
    }

    pub(super) fn of_home(path: &str, directory: sys::Dir) -> io::Result<Self> {
        Scanner::new(path, &SETTINGS).run(&directory)
    }
}

/// Whether a directory that has such an entry is worth a scan.
pub(crate) fn is_candidate(name: &str, kind: Kind) -> bool {
    kind == Kind::Link || kind == Kind::Directory && name.starts_with('.')
}

/// Opens the directory at `path` for listing.
pub(super) fn open(path: &str) -> io::Result<sys::Dir> {
    sys::Dir::open_without_links(&system_path(path))?.open_dir(".")
}

impl<'a> Scanner<'a> {
    fn new(top: &'a str, settings: &'a [&'a str]) -> Self {
        let folded_top = fold(top).into_owned();
        Self { top, folded_top, settings, pending: VecDeque::new(), scan: Scan::default() }
    }

    fn run(mut self, top: &sys::Dir) -> io::Result<Scan> {
        self.list(top, &Inner { real: self.top.to_owned(), relative: String::new(), depth: 0 })?;
        for _ in 0..MAX_DIRECTORIES {
            let Some(inner) = self.pending.pop_front() else { break };
            if let Some(directory) = sys::unless_short(open(&inner.real))? {
                self.list(&directory, &inner)?;
            }
        }
        Ok(self.scan)
    }

    fn list(&mut self, directory: &sys::Dir, here: &Inner) -> io::Result<()> {
        let is_top = here.depth == 0;
        let mut entries = Vec::new();
        // What was listed before a failure is all that can be known.
        sys::unless_short(directory.list(&mut |name, kind| {
            self.scan.entries += 1;
            self.scan.is_repository |= is_top && name == GIT;
            if matches!(kind, Kind::Link | Kind::Directory) {
                entries.push((name.to_owned(), kind));
            }
        }))?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let is_commands = protected::holds_commands(&join(&self.folded_top, &fold(&here.relative)));
        for (name, kind) in entries {
            let may_lead_on = !is_top || name.starts_with('.') || self.settings.contains(&&*name);
            let entry = Inner {
                real: join(&here.real, &name),
                relative: join(&here.relative, &name),
                depth: here.depth + 1,
            };
            let leads_on = may_lead_on && self.leads_on(&entry.relative);
            if kind == Kind::Link {
                let protection = self.protection(&entry.relative);
                let is_ordinary = is_commands || protection == Protection::default() && !leads_on;
                if !is_ordinary && let Ok(text) = directory.read_link(&name) {
                    self.follow(entry, &text, protection, leads_on);
                }
            } else if leads_on {
                self.enter(entry);
            } else if !may_lead_on && name != "node_modules" {
                self.scan.ordinary_directories.push(name);
            }
        }
        Ok(())
    }

    fn enter(&mut self, directory: Inner) {
        if directory.depth <= MAX_DEPTH {
            self.pending.push_back(directory);
        }
    }

    fn protection(&self, relative: &str) -> Protection {
        Protection::of(&self.folded_top, &fold(relative))
    }

    /// Whether a directory at `relative` is one where protected names are usual.
    fn leads_on(&self, relative: &str) -> bool {
        let (parent, name) = crate::name::split_last(relative);
        let inside = self.protection(&join(relative, "x"));
        if inside.is_git_data {
            return name == GIT || inside.runs.is_some();
        }
        inside.runs.is_some()
            || parent == ".config"
            || protected::leads_to_protected(&join(&self.folded_top, &fold(relative)))
    }

    /// Adds `link`, with its target as written and with its real one, if links lie between them.
    fn follow(&mut self, link: Inner, text: &Path, protection: Protection, leads_on: bool) {
        let (parent, _) = crate::name::split_last(&link.real);
        let (written, anchor) = match Spelling::of_path(text) {
            Spelling::Absolute(names) => (names.join("/"), None),
            Spelling::Relative(names) => climb(parent, &names),
        };
        let real = sys::real_path_on_same_disk(&system_path(&link.real));
        let real = real.map_or(written.clone(), |real| names_of(&real).join("/"));
        // People link a plugin that they are writing into a directory of configs.
        let is_plugin = protection.runs.is_some() && protection.secret.is_none();
        if is_plugin && open(&real).is_ok() || protected::is_template(&fold(&real)) {
            return;
        }

        let mut targets = vec![fold(&written).into_owned(), fold(&real).into_owned()];
        targets.dedup();
        let is_direct = targets.len() == 1 && link.real == join(self.top, &link.relative);
        // A link to a directory above itself would close a whole folder.
        if targets.iter().any(|target| below(&fold(parent), target).is_some()) {
            return;
        }
        for target in targets {
            self.scan.links.push(Link {
                directory: self.top.to_owned(),
                relative: link.relative.clone(),
                target,
                anchor: anchor.clone().filter(|_| is_direct),
            });
        }
        if leads_on {
            self.enter(Inner { real, ..link });
        }
    }
}

/// Where `names` lead from `start`, and the highest directory on the way.
fn climb(start: &str, names: &[String]) -> (String, Option<String>) {
    let mut path = start.to_owned();
    let mut highest = path.clone();
    for name in names {
        if name == ".." {
            path.truncate(path.rfind('/').unwrap_or(0));
            highest.truncate(highest.len().min(path.len()));
        } else {
            path = join(&path, name);
        }
    }
    (path, Some(highest))
}

fn system_path(path: &str) -> PathBuf {
    let text = String::from_utf8_lossy(&unescape(path)).into_owned();
    match text.strip_prefix("///") {
        Some(share) => format!("//{share}").into(),
        None if cfg!(windows) => format!("{text}/").into(),
        None => format!("/{text}").into(),
    }
}
