//! Applying a scope's globs to the entries of a walk.

use fs_sandbox::{Entry, Globs, Reach, ResolvedPath, Result, Sandbox, fold};

use crate::Scope;

pub(crate) struct Filter {
    /// Where the walk starts, folded, with a closing slash. Empty at the top.
    start: String,
    /// The walk starts at the list of folders.
    spans_folders: bool,
    /// There are no globs.
    pub(crate) takes_all: bool,
    include: Globs,
    /// Those of `include` that take in all of a directory. `*.js` doesn't, even in `chart.js/`.
    directories: Globs,
    exclude: Globs,
    named: NamedOutright,
}

impl Filter {
    pub(crate) fn new(sandbox: &Sandbox, scope: &Scope, start: &ResolvedPath) -> Result<Self> {
        let start = start.names();
        let fold_glob = |glob: &str| fold(&sandbox.rebase_glob(glob)).into_owned();
        let (negated, include): (Vec<_>, Vec<_>) =
            scope.globs.iter().partition(|glob| glob.starts_with('!'));
        let exclude =
            scope.exclude.iter().chain(negated).map(|glob| fold_glob(glob.trim_prefix('!')));
        let include: Vec<_> = include.into_iter().map(|glob| fold_glob(glob)).collect();
        let is_plain_name = |glob: &&String| {
            glob.ends_with('/') || !glob.rsplit('/').next().unwrap_or_default().contains(['*', '?'])
        };
        Ok(Self {
            start: if start.is_empty() { String::new() } else { format!("{}/", fold(start)) },
            directories: Globs::new(include.iter().filter(is_plain_name))?,
            spans_folders: sandbox.names_folders() && start.is_empty(),
            takes_all: scope.globs.is_empty() && scope.exclude.is_empty(),
            include: Globs::new(&include)?,
            exclude: Globs::new(exclude)?,
            named: NamedOutright::new(include.iter().flat_map(|glob| glob.split('/'))),
        })
    }

    #[inline]
    pub(crate) fn wants(&self, entry: &Entry<'_>) -> bool {
        self.takes_all || self.matches(entry)
    }

    fn matches(&self, entry: &Entry<'_>) -> bool {
        if entry.is_member() {
            // `*.eml` takes in a message with its attachments.
            return self.passes(entry, |path| self.include.covers(path));
        }
        self.passes(entry, |path| self.include.matches(path) || self.directories.covers(path))
    }

    pub(crate) fn enters(&self, entry: &Entry<'_>) -> bool {
        self.takes_all || self.passes(entry, |path| self.include.reaches_into(path))
    }

    pub(crate) fn reach(&self, entry: &Entry<'_>) -> Reach {
        if self.named.holds(entry) { Reach::Contents } else { Reach::None }
    }

    /// The part of a folded path below the start, or below its folder if all are searched.
    pub(crate) fn relative<'p>(&self, path: &'p str) -> &'p str {
        if self.spans_folders {
            path.split_once('/').map_or("", |(_, inside)| inside)
        } else {
            path.strip_prefix(&self.start).unwrap_or(path)
        }
    }

    /// Whether `test` holds for a folded path in either form. Models write globs both from the
    /// search's start and from the top.
    pub(crate) fn either_form(&self, path: &str, test: impl Fn(&str) -> bool) -> bool {
        let relative = self.relative(path);
        test(relative) || relative.len() != path.len() && test(path)
    }

    fn passes(&self, entry: &Entry<'_>, included: impl Fn(&str) -> bool) -> bool {
        let path = fold(entry.path().names());
        // An excluded directory is never entered, so only the entry itself can be excluded here.
        !self.either_form(&path, |path| !path.is_empty() && self.exclude.matches(path))
            && (self.include.is_empty() || self.either_form(&path, included))
    }
}

/// The components of globs that ask for an entry even if it is hidden or ignored: those without
/// wildcards, and those that start with a dot.
pub(crate) struct NamedOutright(Globs);

impl NamedOutright {
    pub(crate) fn new<'a>(components: impl Iterator<Item = &'a str>) -> Self {
        let is_outright = |name: &&str| {
            !matches!(*name, "" | ".") && (name.starts_with('.') || !name.contains(['*', '?']))
        };
        // Half of a brace group that spans a slash is no glob, and names nothing.
        Self(
            Globs::new(
                components
                    .filter(is_outright)
                    .filter(|name| name.contains('{') == name.contains('}')),
            )
            .unwrap_or_default(),
        )
    }

    pub(crate) fn holds(&self, entry: &Entry<'_>) -> bool {
        self.0.matches(&fold(entry.name()))
    }
}

/// The globs in a list such as `*.js,*.ts`, `*.js|*.ts` or `*.js *.ts`. Anything else is one glob.
pub(crate) fn each_of(list: &str) -> Vec<String> {
    let parts = Vec::from_iter(list.split([',', '|', ' ']).filter(|part| !part.is_empty()));
    let is_by_extension = |part: &&str| part.trim_start_matches("**/").starts_with("*.");
    if parts.len() > 1 && parts.iter().all(is_by_extension) && !list.contains(['{', '[']) {
        parts.into_iter().map(str::to_owned).collect()
    } else {
        vec![list.to_owned()]
    }
}
