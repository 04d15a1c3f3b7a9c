//! Ignore files, read by handle.
//!
//! Those of the repository around a folder lie outside the sandbox. They are read, but all that
//! ever comes of them is whether an entry inside is ignored.

mod verdicts;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub(crate) use self::verdicts::Verdicts;
use crate::directory::{Handle, Source};
use crate::name::join;
use crate::root::Root;
use crate::spelling::names_of;
use crate::{Directory, Entry, Kind, ResolvedPath, Sandbox, sys};

pub(crate) const GIT: &str = ".git";
const GITIGNORE: &str = ".gitignore";
const IGNORE: &str = ".ignore";

/// The names whose contents decide what is ignored.
const SOURCES: [&str; 3] = [GIT, GITIGNORE, IGNORE];

/// A name that only a rule for all names matches.
const UNHEARD_OF: &str = "0 any name 0";

/// No more of an ignore file is read than this.
const MAX_IGNORE_BYTES: u64 = 1 << 20;

/// Compiling a repository's ignore files takes as long as walking it, so small ones are kept, by their text.
static COMPILED: Mutex<BTreeMap<String, Arc<Gitignore>>> = Mutex::new(BTreeMap::new());
const MAX_COMPILED: usize = 400;
const MAX_COMPILED_BYTES: usize = 8 << 10;

/// The ignore rules in force in one directory. Clones are cheap.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Ignores(Option<Arc<Layer>>);

/// One file's rules, on top of those that give way to it.
#[derive(PartialEq, Eq)]
struct Layer {
    below: Ignores,
    rules: Arc<Rules>,
    /// The outermost directory in the sandbox that they apply to.
    top: ResolvedPath,
    /// The names from the file's own directory to `top`, if the file is above the folder.
    lead_in: String,
}

struct Rules {
    text: String,
    /// They end where another repository begins.
    is_gits: bool,
    /// Compiling is slow, and a search by name never asks about most directories' files.
    matcher: OnceLock<Arc<Gitignore>>,
}

impl Ignores {
    /// The rules that the directories above `path` lay on it, up to the top of its repository.
    ///
    /// If they ignore `path` itself there are none, since whoever names it wants what is in it.
    pub fn above(sandbox: &Sandbox, path: &ResolvedPath) -> Self {
        let gather = || {
            let (root, relative) = sandbox.root_of(path)?;
            let mut ignores = Self::around(root);
            let mut handle = root.handle().ok()?;
            let mut directory = root.whole("");
            for name in relative.split('/').filter(|name| !name.is_empty()) {
                let has = |name: &str| handle.metadata(name).is_ok();
                ignores = ignores.with_files(root, &handle, &directory, has).ok()?;
                directory = directory.join(name);
                if ignores.ignores_path(&directory, Kind::Directory) {
                    ignores = Self::default();
                }
                handle = Arc::new(handle.enter(name).ok()?);
            }
            Some(ignores)
        };
        gather().unwrap_or_default()
    }

    /// These rules, and those of `directory`'s own ignore files.
    pub fn within(&self, directory: &Directory) -> Self {
        let Source::OnDisk(handle) = &directory.source else {
            // An ignore file speaks of what is on disk.
            return if directory.is_inside_a_file() { Self::default() } else { self.clone() };
        };
        let root = &handle.root;
        // Nothing above the list of folders could know of a folder's repository.
        let is_named_folder =
            !directory.path().is_top() && root.relative(directory.path()).is_empty();
        let above =
            if is_named_folder && self.0.is_none() { Self::around(root) } else { self.clone() };

        let kept = directory.view.ignored.lock().clone();
        let verdicts = match kept {
            Some(kept) if kept.above == above && kept.has_watched_sources(directory) => kept,
            _ => {
                let sources = Vec::from_iter(
                    SOURCES.into_iter().filter_map(|name| directory.listing.find(name).ok()),
                );
                // What couldn't be read this time must not be remembered as saying nothing.
                let Ok(rules) = above.with_files_at(directory, handle, &sources) else {
                    return above;
                };
                match kept {
                    Some(kept) if kept.above == above && kept.rules == rules => kept,
                    _ => Verdicts::keep(directory, above, rules, sources),
                }
            }
        };
        let rules = verdicts.rules.clone();
        _ = directory.ignored.set(verdicts);
        rules
    }

    /// Whether `entry` is ignored. `.git` always is, as it is for git.
    #[inline]
    pub fn ignores(&self, entry: &Entry<'_>) -> bool {
        if entry.name() == GIT {
            return true;
        }
        let judge = || self.ignores_path(entry.path(), entry.kind());
        match entry.directory.ignored.get() {
            _ if self.0.is_none() => false,
            Some(verdicts) if verdicts.rules == *self => verdicts.on(entry.index, judge),
            _ => judge(),
        }
    }

    /// Adds the ignore files of `directory`, which are its entries at `sources`.
    fn with_files_at(
        &self,
        directory: &Directory,
        handle: &Handle,
        sources: &[usize],
    ) -> io::Result<Self> {
        if sources.is_empty() {
            return Ok(self.clone());
        }
        let entries = Vec::from_iter(sources.iter().map(|index| directory.entry(*index)));
        if directory.listing.is_watched() {
            // From here on, the watch vouches for them.
            entries.iter().for_each(|entry| _ = entry.stamp());
        }
        let has = |name: &str| entries.iter().any(|entry| entry.name() == name);
        handle.with(|open| self.with_files(&handle.root, open, directory.path(), has)).flatten()
    }

    /// The rules of the repository that holds the folder, unless they ignore the folder itself.
    pub(crate) fn around(root: &Root) -> Self {
        let real = &root.location().real;
        let Some(repository) = real.ancestors().find(|path| sys::exists(&path.join(GIT))) else {
            return Self::default();
        };
        let names = &root.location().names[names_of(repository).len()..];
        let gather = || {
            let mut handle = sys::Dir::open_without_links(repository).ok()?;
            // Each file's rules, with how many of `names` lie above that file.
            let mut found = Vec::new();
            for (depth, name) in names.iter().enumerate() {
                let has = |name: &str| name != GIT || depth == 0;
                let here = Rules::of(&handle, repository, has).ok()?;
                found.extend(here.into_iter().map(|rules| (rules, depth)));
                let verdict = found.iter().rev().find_map(|(rules, above)| {
                    rules.verdict(&names[*above..=depth].join("/"), Kind::Directory)
                });
                if verdict == Some(true) {
                    return None;
                }
                handle = handle.enter(name).ok()?;
            }
            let mut ignores = Self::default();
            for (rules, above) in found {
                ignores = ignores.with(rules, root.whole(""), names[above..].join("/"));
            }
            // `data/*` ignores a folder as surely as `data/` does.
            let ignores_anything = ignores.ignores_path(&root.whole(UNHEARD_OF), Kind::File);
            (!ignores_anything).then_some(ignores)
        };
        gather().unwrap_or_default()
    }

    fn ignores_path(&self, path: &ResolvedPath, kind: Kind) -> bool {
        let verdict = self.layers().find_map(|layer| {
            let inside = path.below(&layer.top)?;
            if layer.lead_in.is_empty() {
                layer.rules.verdict(inside, kind)
            } else {
                layer.rules.verdict(&join(&layer.lead_in, inside), kind)
            }
        });
        verdict.unwrap_or(false)
    }

    /// Those that decide first come first.
    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::successors(self.0.as_deref(), |layer| layer.below.0.as_deref())
    }

    fn with(self, rules: Arc<Rules>, top: ResolvedPath, lead_in: String) -> Self {
        Self(Some(Arc::new(Layer { below: self, rules, top, lead_in })))
    }

    /// Adds the ignore files of `directory`, which `has` some names and not others.
    fn with_files(
        &self,
        root: &Root,
        handle: &sys::Dir,
        directory: &ResolvedPath,
        has: impl Fn(&str) -> bool,
    ) -> io::Result<Self> {
        if !SOURCES.into_iter().any(&has) {
            return Ok(self.clone());
        }
        let mut ignores = if has(GIT) { self.without_gits() } else { self.clone() };
        let relative = root.relative(directory);
        let may_read = |name: &str| has(name) && !root.policy.is_denied(&join(relative, name));
        for rules in Rules::of(handle, &root.real_path(relative), may_read)? {
            ignores = ignores.with(rules, directory.clone(), String::new());
        }
        Ok(ignores)
    }

    fn without_gits(&self) -> Self {
        let kept: Vec<_> = self.layers().filter(|layer| !layer.rules.is_gits).collect();
        let mut ignores = Self::default();
        for layer in kept.into_iter().rev() {
            ignores = ignores.with(layer.rules.clone(), layer.top.clone(), layer.lead_in.clone());
        }
        ignores
    }
}

/// Without the rules, which may come from outside the sandbox.
impl std::fmt::Debug for Ignores {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ignores").finish_non_exhaustive()
    }
}

impl Rules {
    /// The rules in the directory at `path`, in rising order of precedence.
    fn of(
        handle: &sys::Dir,
        path: &Path,
        may_read: impl Fn(&str) -> bool,
    ) -> io::Result<Vec<Arc<Self>>> {
        let mut found = Vec::new();
        for name in SOURCES.into_iter().filter(|name| may_read(name)) {
            let text = if name == GIT { excludes(handle, path) } else { read(handle, name) };
            if let Some(text) = sys::unless_short(text)? {
                found.push(Arc::new(Self {
                    text,
                    is_gits: name != IGNORE,
                    matcher: OnceLock::new(),
                }));
            }
        }
        Ok(found)
    }

    /// Whether they ignore `path`, if they say anything of it.
    fn verdict(&self, path: &str, kind: Kind) -> Option<bool> {
        let matcher = self.matcher.get_or_init(|| compile(&self.text));
        let matched = matcher.matched(path, kind == Kind::Directory);
        (!matched.is_none()).then_some(matched.is_ignore())
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.is_gits == other.is_gits
    }
}

impl Eq for Rules {}

fn compile(text: &str) -> Arc<Gitignore> {
    if let Some(known) = COMPILED.lock().ok().and_then(|compiled| compiled.get(text).cloned()) {
        return known;
    }
    let mut builder = GitignoreBuilder::new(".");
    // Git passes over a line that it can't read, too.
    text.lines().for_each(|line| _ = builder.add_line(None, line));
    let matcher = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
    if text.len() <= MAX_COMPILED_BYTES
        && let Ok(mut compiled) = COMPILED.lock()
    {
        if compiled.len() == MAX_COMPILED {
            compiled.clear();
        }
        compiled.insert(text.to_owned(), matcher.clone());
    }
    matcher
}

/// The `info/exclude` of the repository whose top is `handle`, at `path`.
fn excludes(handle: &sys::Dir, path: &Path) -> io::Result<String> {
    let data = match handle.enter(GIT) {
        Ok(data) => data,
        // In a work tree or a submodule, `.git` is a file that says where the data is.
        Err(_) => {
            let pointer = read(handle, GIT)?;
            let own_path = pointer.strip_prefix("gitdir:").ok_or(io::ErrorKind::InvalidData)?;
            let own_path = path.join(own_path.trim());
            let own = sys::open_on_same_disk(&own_path, path)?;
            match read(&own, "commondir") {
                Ok(common) => sys::open_on_same_disk(&own_path.join(common.trim()), path)?,
                Err(_) => own,
            }
        }
    };
    read(&data.enter("info")?, "exclude")
}

fn read(handle: &sys::Dir, name: &str) -> io::Result<String> {
    let file = handle.open_file(name)?;
    let metadata = sys::file_metadata(&file)?;
    if metadata.kind != Kind::File {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let length = metadata.size.min(MAX_IGNORE_BYTES);
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
