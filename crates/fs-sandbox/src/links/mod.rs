//! Links with protected names, whose targets are protected too.
//!
//! With `.bashrc -> dotfiles/bashrc`, a shell runs `dotfiles/bashrc`. A file can't tell what links
//! to it, so links are looked for where people put them: in each directory that a path or a walk
//! goes through, above the folders, in the home folder, and near the top of a project.
//!
//! Paths here are absolute, as joined names.

mod found;
mod scan;

use std::collections::{HashMap, VecDeque};
use std::io;
use std::time::Instant;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

pub(crate) use self::found::{Alias, Found};
pub(crate) use self::scan::is_candidate;
use self::scan::{Scan, open};
use crate::name::{below, join};
use crate::spelling::names_of;
use crate::sys;

/// A project's parts, such as `apps/web`, lie no further below its top.
const PROJECT_DEPTH: usize = 2;

/// The look at a project ends after this many directories or entries.
const PROJECT_DIRECTORIES: usize = 200;
const PROJECT_ENTRIES: usize = 20_000;

/// Forgetting when a directory was looked at costs only another look.
const MAX_REMEMBERED: usize = 10_000;

/// The links that have been found, for all of a sandbox's folders.
#[derive(Debug)]
pub(crate) struct Links {
    folders: Vec<String>,
    home: Option<String>,
    found: RwLock<Found>,
    next_look: Mutex<HashMap<Look, Instant>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Look {
    Directory(String),
    /// The directories near the top of a folder or a repository.
    Project(String),
    /// The folders, those above them, the home folder, and wherever links were found before.
    Surroundings,
}

impl Look {
    /// It is due again after this many times as long as it took. For an ordinary directory that
    /// is a few milliseconds.
    fn rest_factor(&self) -> u32 {
        match self {
            Self::Directory(_) => 100,
            Self::Project(_) | Self::Surroundings => 1000,
        }
    }
}

impl Links {
    pub(crate) fn new(folders: Vec<String>) -> Self {
        let home = std::env::home_dir().and_then(|home| sys::real_path(&home).ok());
        Self {
            folders,
            home: home.map(|(real, _)| names_of(&real).join("/")),
            found: RwLock::default(),
            next_look: Mutex::default(),
        }
    }

    pub(crate) fn found(&self) -> RwLockReadGuard<'_, Found> {
        self.found.read()
    }

    /// Looks for links in the directory `handle`, which is at `path`, unless it just has. It fails
    /// only for want of descriptors or memory, and nothing may then be taken as unprotected.
    pub(crate) fn survey(&self, path: &str, handle: &sys::Dir) -> io::Result<()> {
        self.survey_with(path, || handle.open_dir("."))
    }

    /// The same for the links that no path into a folder would come past.
    pub(crate) fn survey_surroundings(&self) -> io::Result<()> {
        self.when_due(Look::Surroundings, || {
            let mut directories = self.found().directories();
            directories.extend(self.home.clone());
            for folder in &self.folders {
                let above = folder.match_indices('/').map(|(end, _)| &folder[..end]);
                directories.extend(above.chain([folder.as_str()]).map(str::to_owned));
            }
            directories.iter().try_for_each(|path| self.survey_with(path, || open(path)))
        })?;
        Ok(())
    }

    /// Makes every look due, since a link has been made or removed.
    pub(crate) fn expire(&self) {
        self.next_look.lock().clear();
    }

    /// Follows the links that were at or under `from` to `to`.
    pub(crate) fn moved(&self, from: &str, to: &str) {
        self.expire();
        let directories = self.found().directories();
        for rest in directories.iter().filter_map(|directory| below(directory, from)) {
            let path = join(to, rest);
            // The move is made, and the next call to go through there will look again.
            _ = self.survey_with(&path, || open(&path));
        }
    }

    fn survey_with(
        &self,
        path: &str,
        open: impl FnOnce() -> io::Result<sys::Dir>,
    ) -> io::Result<()> {
        let look = Look::Directory(path.to_owned());
        let Some(scan) = self.when_due(look, || self.scan(path, open()))? else { return Ok(()) };
        let is_project = scan.is_repository || self.folders.iter().any(|folder| folder == path);
        // Listing a home's directories unasked would make macOS ask for permission to.
        if is_project && self.home.as_deref() != Some(path) {
            self.when_due(Look::Project(path.to_owned()), || self.survey_project(path, scan))?;
        }
        Ok(())
    }

    fn survey_project(&self, top: &str, scan: Scan) -> io::Result<()> {
        let mut pending: VecDeque<_> =
            scan.ordinary_directories.iter().map(|name| (join(top, name), 1)).collect();
        let mut entries = 0;
        for _ in 0..PROJECT_DIRECTORIES {
            let Some((path, depth)) = pending.pop_front() else { break };
            let scan = self.scan(&path, open(&path))?;
            entries += scan.entries;
            if entries > PROJECT_ENTRIES {
                break;
            }
            if depth < PROJECT_DEPTH {
                let names = scan.ordinary_directories.iter();
                pending.extend(names.map(|name| (join(&path, name), depth + 1)));
            }
        }
        Ok(())
    }

    /// A directory that is gone, or can't be listed, has no links.
    fn scan(&self, path: &str, directory: io::Result<sys::Dir>) -> io::Result<Scan> {
        let is_home = self.home.as_deref() == Some(path);
        let mut scan = match sys::unless_short(directory)? {
            Some(directory) if is_home => Scan::of_home(path, directory)?,
            Some(directory) => Scan::of(path, directory)?,
            None => Scan::default(),
        };
        let links = std::mem::take(&mut scan.links);
        if self.found().in_directory(path) != links {
            self.found.write().replace(path, links);
        }
        Ok(scan)
    }

    /// Threads that come meanwhile do the work too, rather than go on without its result.
    fn when_due<T>(
        &self,
        look: Look,
        work: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        let started = Instant::now();
        if self.next_look.lock().get(&look).is_some_and(|next| started < *next) {
            return Ok(None);
        }
        // The look that led to this one must be made again too.
        let outcome = work().inspect_err(|_| self.expire())?;
        let next = started + started.elapsed() * look.rest_factor();
        let mut next_look = self.next_look.lock();
        if next_look.len() >= MAX_REMEMBERED {
            next_look.clear();
        }
        next_look.insert(look, next);
        Ok(Some(outcome))
    }
}
