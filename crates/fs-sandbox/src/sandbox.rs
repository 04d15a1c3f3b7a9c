//! The permission to use some folders.

use std::sync::Arc;
use std::time::SystemTime;

use crate::members::{Container, Inside};
use crate::name::fold;
use crate::policy::Policy;
use crate::resolve::{Intent, Resolved, resolve};
use crate::root::Root;
use crate::{
    AnyPath, Builder, Directory, Error, ErrorKind, File, Globs, Kind, Metadata, ResolvedPath,
    Result, rule, spelling, suggest,
};

/// The permission to use some folders under some rules. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Sandbox {
    /// In order of name.
    pub(crate) roots: Arc<[Arc<Root>]>,
    /// Paths start with a folder's name.
    pub(crate) named: bool,
    /// The folders that it was first built with, against which rules are checked for mistakes.
    pub(crate) built_with: Arc<[Arc<Root>]>,
}

/// One folder, and whether it can be served just now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FolderStatus {
    /// Its name.
    pub name: String,
    /// Its real path, fit for a message.
    pub location: String,
    /// Some rule lets files in it be changed.
    pub may_write: bool,
    /// Some rule lets files in it grow.
    pub may_append: bool,
    /// Its read, write, append, deny and reveal rules, in that order.
    pub rules: [Vec<String>; 5],
    /// Why it can't be served, if it can't.
    pub problem: Option<Error>,
}

/// What is known of a path without reading it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// Where it really is, after links.
    pub path: ResolvedPath,
    /// A name in it was taken for one that looks the same.
    pub respelled: bool,
    /// Its kind, size and times.
    pub metadata: Metadata,
    /// When it was made, where the file system records that.
    pub created: Option<SystemTime>,
    /// The rules and the operating system both let it be read.
    pub readable: bool,
    /// The rules and the operating system both let it be changed.
    pub writable: bool,
}

/// What a path for reading leads to.
pub(crate) enum Target {
    /// The list of folders.
    Folders,
    OnDisk(Resolved),
    Inside(Inside),
}

impl Sandbox {
    /// Starts describing a sandbox.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The folders, in order of name.
    pub fn folders(&self) -> Vec<FolderStatus> {
        let status = |root: &Arc<Root>| FolderStatus {
            name: root.location().name.clone(),
            location: root.location().display(),
            may_write: !root.policy.write.is_empty(),
            may_append: !root.policy.write.is_empty() || !root.policy.append.is_empty(),
            rules: root.policy.rules.clone(),
            problem: root.handle().err(),
        };
        self.roots.iter().map(status).collect()
    }

    /// Whether this and `other` are clones of one sandbox.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.roots, &other.roots)
    }

    /// Whether some rule lets files be changed.
    pub fn may_write(&self) -> bool {
        self.roots.iter().any(|root| !root.policy.write.is_empty())
    }

    /// Whether some rule lets files be created and grow.
    pub fn may_append(&self) -> bool {
        self.may_write() || self.roots.iter().any(|root| !root.policy.append.is_empty())
    }

    /// Whether paths start with a folder's name, as they do when there are several.
    pub fn names_folders(&self) -> bool {
        self.named
    }

    /// A sandbox that allows what this one does, but only where one of `rules` matches.
    pub fn narrow<S: AsRef<str>>(&self, rules: &[S]) -> Result<Self> {
        self.with_scope(rules, |policy| &mut policy.scopes)
    }

    /// A sandbox that sees what this one does, but reads files only where one of `rules` matches.
    pub fn narrow_contents<S: AsRef<str>>(&self, rules: &[S]) -> Result<Self> {
        self.with_scope(rules, |policy| &mut policy.content_scopes)
    }

    /// A sandbox that reads what this one does, and changes nothing.
    #[must_use]
    pub fn read_only(&self) -> Self {
        self.with_policies(Policy::forbid_changes)
    }

    /// A sandbox with only the folders that have these `names`. Paths are spelled as before.
    pub fn only_folders<S: AsRef<str>>(&self, names: &[S]) -> Result<Self> {
        let is_named = |root: &Root, name: &S| fold(&root.location().name) == fold(name.as_ref());
        let is_known = |name: &&S| self.roots.iter().any(|root| is_named(root, name));
        let unknown = names.iter().find(|name| !is_known(name)).map(AsRef::as_ref);
        if unknown.is_some() || names.is_empty() {
            let known: Vec<_> = self.roots.iter().map(|root| &*root.location().name).collect();
            let problem = match unknown {
                Some(name) => format!("there is no folder {name:?}"),
                None => "no folder is named".to_owned(),
            };
            return Err(Error::invalid(format!(
                "{problem}; the folders are: {}",
                known.join(", ")
            )));
        }
        let kept = self.roots.iter().filter(|root| names.iter().any(|name| is_named(root, name)));
        Ok(Self { roots: kept.cloned().collect(), ..self.clone() })
    }

    /// Opens a regular file for reading.
    pub fn open<'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<File> {
        let path = path.into();
        match self.find(path)? {
            Target::Folders => Err(crate::file::not_a_file(&ResolvedPath::TOP, Kind::Directory)),
            Target::OnDisk(resolved) => self.open_on_disk(&resolved, path),
            Target::Inside(member) => member.open(),
        }
    }

    /// Resolves a path to a regular file on disk that may be read, and that holds what the path names.
    pub(crate) fn readable(&self, path: AnyPath<'_>) -> Result<(Resolved, Metadata)> {
        let resolved = resolve(self, path, Intent::Read)?
            .ok_or_else(|| crate::file::not_a_file(&ResolvedPath::TOP, Kind::Directory))?;
        let metadata = self.require_readable(&resolved, path)?;
        if !resolved.below.is_empty() {
            self.find(path)?;
        }
        Ok((resolved, metadata))
    }

    /// Reads a directory, or a file that holds files. With several folders, the empty path lists them.
    pub fn list<'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<Directory> {
        let path = path.into();
        let (root, file) = match self.find_visible(path)? {
            Target::Folders => return Directory::of_folders(self),
            Target::OnDisk(resolved) if resolved.is_directory() => {
                return Directory::open(&resolved);
            }
            Target::Inside(member) if member.kind() == Kind::Directory => {
                return Ok(Directory::of_members(member));
            }
            Target::OnDisk(resolved) => (resolved.root.clone(), self.open_on_disk(&resolved, path)),
            Target::Inside(member) => (member.root().clone(), member.open()),
        };
        let container = match file {
            Ok(file) => Container::open(&root, file)?,
            Err(error) if error.kind() == ErrorKind::NotAFile => None,
            Err(error) => return Err(error),
        };
        let not_a_directory =
            || Error::new(ErrorKind::NotADirectory, format!("{path} is not a directory"));
        Ok(Directory::of_members(container.ok_or_else(not_a_directory)?.top()))
    }

    /// Describes a path, following links.
    pub fn info<'p>(&self, path: impl Into<AnyPath<'p>>) -> Result<Info> {
        let path = path.into();
        let resolved = match self.find(path)? {
            Target::Folders => {
                return Err(Error::invalid("name one of the folders, or a path in one"));
            }
            Target::OnDisk(resolved) => resolved,
            Target::Inside(member) => {
                return Ok(Info {
                    respelled: member.respelled,
                    metadata: member.metadata(),
                    created: None,
                    readable: member.may_read() || member.kind() == Kind::Directory,
                    writable: false,
                    path: member.path,
                });
            }
        };
        let policy = &resolved.root.policy;
        let rights = policy.rights(&resolved.path);
        let metadata = self.existing(&resolved, path, rights.see || rights.append)?;
        let may_read =
            if resolved.is_directory() { policy.may_list(&resolved.path) } else { rights.read };
        let parent = &resolved.parent;
        let name = resolved.name();
        Ok(Info {
            path: resolved.whole_path(),
            respelled: resolved.respelled,
            metadata,
            created: parent.created(name),
            readable: may_read && parent.can_read(name),
            writable: rights.write && resolved.link_refusal.is_none() && parent.can_write(name),
        })
    }

    /// The `file://` URI of a path in one of the folders.
    pub fn uri(&self, path: &ResolvedPath) -> Option<String> {
        let (root, relative) = self.root_of(path)?;
        let inside = relative.split('/').filter(|name| !name.is_empty()).map(str::to_owned);
        Some(spelling::uri_of(
            &root.location().names.iter().cloned().chain(inside).collect::<Vec<_>>(),
        ))
    }

    /// What an absolute path is called here, if it leads inside. The disk is not asked.
    pub fn path_of(&self, absolute: &std::path::Path) -> Option<ResolvedPath> {
        let names = spelling::names_of(absolute);
        self.roots
            .iter()
            .find_map(|root| Some(root.whole(&root.location().locate(&names)?.1.join("/"))))
    }

    /// `glob` over paths as this sandbox gives them. An absolute one is rebased if it leads inside.
    pub fn rebase_glob(&self, glob: &str) -> String {
        let Ok(spelling::Spelling::Absolute(names)) = spelling::Spelling::parse(glob) else {
            return glob.to_owned();
        };
        let inside = |root: &Arc<Root>| {
            let (_, inside) = root.location().locate(&names)?;
            Some(format!("/{}", root.whole(&inside.join("/")).names()))
        };
        self.roots.iter().find_map(inside).unwrap_or_else(|| glob.to_owned())
    }

    pub(crate) fn root_of<'a>(&self, path: &'a ResolvedPath) -> Option<(&Arc<Root>, &'a str)> {
        self.roots.iter().find_map(|root| {
            Some((root, crate::name::below(path.names(), &root.location().prefix)?))
        })
    }

    /// Resolves a path for changing, which can't go through a file.
    pub(crate) fn resolve(&self, path: AnyPath<'_>, intent: Intent) -> Result<Option<Resolved>> {
        let Some(resolved) = resolve(self, path, intent)? else { return Ok(None) };
        if resolved.below.is_empty() {
            return Ok(Some(resolved));
        }
        let container = resolved.whole_path();
        let file = self.open_on_disk(&resolved, path);
        if file.is_ok_and(|file| Inside::top_of(&resolved.root, file).is_ok()) {
            let message =
                format!("what is inside {container} is read-only; copy it out to change it");
            return Err(Error::new(ErrorKind::ReadOnly, message));
        }
        let message = format!("{container} is a file, so nothing lies under it");
        Err(Error::new(ErrorKind::NotADirectory, message))
    }

    /// Resolves a path for reading. A member that it gives exists and may be seen.
    pub(crate) fn find(&self, path: AnyPath<'_>) -> Result<Target> {
        let Some(resolved) = resolve(self, path, Intent::Read)? else { return Ok(Target::Folders) };
        if resolved.below.is_empty() {
            return Ok(Target::OnDisk(resolved));
        }
        let file = self.open_on_disk(&resolved, path)?;
        Inside::find(&resolved.root, file, &resolved.below, path).map(Target::Inside)
    }

    /// Resolves a path to something that exists and may be seen.
    pub(crate) fn find_visible(&self, path: AnyPath<'_>) -> Result<Target> {
        let target = self.find(path)?;
        if let Target::OnDisk(resolved) = &target {
            self.existing(resolved, path, resolved.root.policy.rights(&resolved.path).see)?;
        }
        Ok(target)
    }

    fn open_on_disk(&self, resolved: &Resolved, requested: AnyPath<'_>) -> Result<File> {
        self.require_readable(resolved, requested)?;
        resolved.open()
    }

    fn require_readable(&self, resolved: &Resolved, requested: AnyPath<'_>) -> Result<Metadata> {
        let may_read = resolved.root.policy.rights(&resolved.path).read;
        let metadata = self.existing(resolved, requested, may_read)?;
        if metadata.kind != Kind::File {
            return Err(crate::file::not_a_file(&resolved.whole_path(), metadata.kind));
        }
        Ok(metadata)
    }

    /// The target's metadata. A path that isn't `allowed` is denied whether or not it exists, unless
    /// it is a directory that listings show.
    fn existing(
        &self,
        resolved: &Resolved,
        requested: AnyPath<'_>,
        allowed: bool,
    ) -> Result<Metadata> {
        if !(allowed || resolved.is_directory() && resolved.root.policy.may_list(&resolved.path)) {
            return Err(resolved.root.policy.refusal(&resolved.path, requested));
        }
        resolved.metadata.ok_or_else(|| suggest::not_found(resolved))
    }

    fn with_scope<S: AsRef<str>>(
        &self,
        rules: &[S],
        scopes: fn(&mut Policy) -> &mut Vec<Globs>,
    ) -> Result<Self> {
        rule::check_reach(rules, self.built_with.iter().map(|root| root.location()))?;
        let narrowed = self.roots.iter().map(|root| {
            let mut policy = root.policy.clone();
            scopes(&mut policy).push(Globs::new(rule::rebase_shared(rules, root.location())?)?);
            Ok(Arc::new(root.with_policy(policy)))
        });
        Ok(Self { roots: narrowed.collect::<Result<_>>()?, ..self.clone() })
    }

    /// The same folders, each under its policy as `change` leaves it.
    pub(crate) fn with_policies(&self, change: impl Fn(&mut Policy)) -> Self {
        let changed = self.roots.iter().map(|root| {
            let mut policy = root.policy.clone();
            change(&mut policy);
            Arc::new(root.with_policy(policy))
        });
        Self { roots: changed.collect(), ..self.clone() }
    }
}
