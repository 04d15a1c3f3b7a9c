//! The one way from a path to a handle.
//!
//! Each name is opened relative to its parent's handle, and the operating system is never asked to
//! follow a link or `..`. So whatever another program renames meanwhile, the handle reached lies at
//! the names that the policy was asked about.

use std::io;
use std::sync::Arc;

use crate::name::{self, join};
use crate::protected::Inspection;
use crate::root::Root;
use crate::spelling::{MAX_PATH_BYTES, Spelling};
use crate::{
    AnyPath, Error, ErrorKind, File, Kind, Metadata, ResolvedPath, Result, Sandbox, sys,
    windows_names,
};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Handles further up than this are closed, and reopened if `..` returns to them.
const OPEN_ANCESTORS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    /// Follow every link, and take a name that only looks the same if the exact one is missing.
    Read,
    /// Follow every link, and take names exactly.
    Change,
    /// Likewise, but a link at the end is itself the target.
    ChangeEntry,
}

/// Where a path leads.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub(crate) root: Arc<Root>,
    /// The deepest directory on the way that exists.
    pub(crate) parent: Arc<sys::Dir>,
    /// The names from `parent` to the target: none for a folder itself, several if parents are missing.
    pub(crate) rest: Vec<String>,
    /// The target, relative to the folder and free of links.
    pub(crate) path: String,
    /// The names that go on below the target, which is then a file.
    pub(crate) below: Vec<String>,
    /// Absent if the target doesn't exist.
    pub(crate) metadata: Option<Metadata>,
    /// A name was taken for one that looks the same.
    pub(crate) respelled: bool,
    /// What a file here must pass. One that exists has passed it.
    pub(crate) inspection: Option<Inspection>,
    /// Why it may not be changed, if a link on the way has a name that some program runs.
    pub(crate) link_refusal: Option<Error>,
}

impl Resolved {
    pub(crate) fn whole_path(&self) -> ResolvedPath {
        self.root.whole(&self.path)
    }

    /// The target's name in `parent`.
    pub(crate) fn name(&self) -> &str {
        self.rest.first().map_or(".", String::as_str)
    }

    /// Opens the target, whose rights the caller has checked.
    pub(crate) fn open(&self) -> Result<File> {
        let file = File::open(&self.parent, self.name(), self.whole_path(), self.respelled)?;
        // The handle decides, since the name may have come to mean another file.
        if let Some(inspection) = self.inspection {
            inspection.check(file.clone(), file.path())?;
        }
        Ok(file)
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.metadata.is_some_and(|metadata| metadata.kind == Kind::Directory)
    }
}

/// Resolves `path`. `None` stands for the list of folders, which is above them all.
pub(crate) fn resolve(
    sandbox: &Sandbox,
    path: AnyPath<'_>,
    intent: Intent,
) -> Result<Option<Resolved>> {
    let spelling = match path {
        AnyPath::Written(text) => Spelling::parse(text)?,
        AnyPath::System(path) => Spelling::of_given_path(path)?,
        AnyPath::Resolved(path) => Spelling::of_resolved(path)?,
    };
    let (root, names) = match spelling {
        Spelling::Absolute(names) => locate(sandbox, &names, path)?,
        Spelling::Relative(names) if !sandbox.named => (sandbox.roots[0].clone(), names),
        Spelling::Relative(names) => {
            let Some((first, rest)) = names.split_first() else { return Ok(None) };
            let root = sandbox
                .roots
                .iter()
                .find(|root| name::fold(&root.location().name) == name::fold(first));
            (root.ok_or_else(|| no_such_folder(sandbox, &names, path))?.clone(), rest.to_vec())
        }
    };
    let pending = names.into_iter().rev().collect();
    let resolver = Resolver {
        sandbox,
        requested: path,
        intent,
        root,
        pending,
        stack: Vec::new(),
        path: String::new(),
        top: None,
        links: 0,
        respelled: false,
        link_inspection: None,
        link_refusal: None,
    };
    resolver.run().map(Some)
}

struct Resolver<'a> {
    sandbox: &'a Sandbox,
    requested: AnyPath<'a>,
    intent: Intent,
    root: Arc<Root>,
    top: Option<Arc<sys::Dir>>,
    /// The names still to take, last first.
    pending: Vec<String>,
    /// The directories entered below the folder.
    stack: Vec<(String, Option<Arc<sys::Dir>>)>,
    /// The names on the stack, joined.
    path: String,
    links: usize,
    respelled: bool,
    /// What the names of the links that were followed ask of their target.
    link_inspection: Option<Inspection>,
    link_refusal: Option<Error>,
}

impl Resolver<'_> {
    fn run(mut self) -> Result<Resolved> {
        self.root.policy.links.survey_surroundings().map_err(|cause| self.io("", &cause))?;
        loop {
            // A path that ends at a directory already entered steps back, to take it as its target.
            let Some(name) = self.pending.pop().or_else(|| self.leave()) else {
                let metadata =
                    self.current()?.own_metadata().map_err(|cause| self.io("", &cause))?;
                return self.finish(Vec::new(), Some(metadata));
            };
            if name == ".." {
                if self.leave().is_none() {
                    self.climb_out()?;
                }
                continue;
            }
            let directory = self.current()?;
            self.admit(&self.path, &name)?;
            let keeps_last = self.intent == Intent::ChangeEntry && self.pending.is_empty();
            // Renaming a file to another case needs the name as it was given.
            let name = match directory
                .real_name(&name)
                .filter(|real| !keeps_last || name::fold(real) != name::fold(&name))
            {
                Some(real) => self.admit(&self.path, &real).map(|()| real)?,
                None => name,
            };
            // Most names on the way are directories, and trying that first saves a system call each.
            if !self.pending.is_empty()
                && let Ok(child) = directory.enter(&name)
            {
                self.enter(name, child)?;
                continue;
            }
            match directory.metadata(&name) {
                Ok(metadata) if metadata.kind == Kind::Link && !keeps_last => {
                    self.follow(&directory, &name)?
                }
                Ok(metadata) if self.pending.is_empty() => {
                    return self.finish(vec![name], Some(metadata));
                }
                Ok(metadata) if metadata.kind == Kind::Directory => {
                    let child = directory.enter(&name).map_err(|cause| self.io(&name, &cause))?;
                    self.enter(name, child)?;
                }
                Ok(metadata)
                    if self.root.policy.shows(
                        &directory,
                        &join(&self.path, &name),
                        metadata.kind,
                    ) =>
                {
                    let below = self.pending.drain(..).rev().collect();
                    return Ok(Resolved { below, ..self.finish(vec![name], Some(metadata))? });
                }
                Ok(_) => return self.missing(name),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(self.io(&name, &cause));
                }
                Err(_) => match self.look_alike(&directory, &name) {
                    Some(real) => {
                        self.respelled = true;
                        self.pending.push(real);
                    }
                    None => return self.missing(name),
                },
            }
        }
    }

    /// Applies the rules to a name before the file system is asked, so a refusal reveals nothing.
    fn admit(&self, parent: &str, name: &str) -> Result<()> {
        if let (true, Some(why)) = (cfg!(windows), windows_names::objection(name)) {
            return Err(Error::invalid(format!("{name} can't be used: {why}")));
        }
        let path = join(parent, name);
        if path.len() > MAX_PATH_BYTES {
            return Err(Error::invalid(format!(
                "the path leads deeper than {MAX_PATH_BYTES} bytes"
            )));
        }
        if self.root.policy.may_pass(&path) {
            Ok(())
        } else {
            Err(self.root.policy.refusal(&path, self.requested))
        }
    }

    fn enter(&mut self, name: String, handle: sys::Dir) -> Result<()> {
        self.path = join(&self.path, &name);
        self.root.survey_links(&self.path, &handle).map_err(|cause| self.io("", &cause))?;
        self.stack.push((name, Some(Arc::new(handle))));
        if let Some(distant) = self.stack.len().checked_sub(OPEN_ANCESTORS + 1) {
            self.stack[distant].1 = None;
        }
        Ok(())
    }

    fn leave(&mut self) -> Option<String> {
        let (name, _) = self.stack.pop()?;
        self.path.truncate(self.path.len().saturating_sub(name.len() + 1));
        Some(name)
    }

    /// The handle of the directory that `path` names.
    fn current(&mut self) -> Result<Arc<sys::Dir>> {
        if let Some((_, Some(handle))) = self.stack.last() {
            return Ok(handle.clone());
        }
        let top = match &self.top {
            Some(top) => top.clone(),
            None => {
                let top = self.root.handle()?;
                self.root.survey_links("", &top).map_err(|cause| self.io("", &cause))?;
                self.top.insert(top).clone()
            }
        };
        if self.stack.is_empty() {
            return Ok(top);
        }
        self.path.clear();
        for (name, _) in std::mem::take(&mut self.stack) {
            let child = self.current()?.enter(&name).map_err(|cause| self.io(&name, &cause))?;
            self.enter(name, child)?;
        }
        self.current()
    }

    fn follow(&mut self, directory: &sys::Dir, name: &str) -> Result<()> {
        let is_resolved = matches!(self.requested, AnyPath::Resolved(_));
        if is_resolved && self.links == 0 && !self.pending.is_empty() {
            return Err(Error::changed(self.requested));
        }
        self.apply_rules_through(name)?;
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(Error::new(
                ErrorKind::Io,
                format!("{} leads through a loop of links", self.requested),
            ));
        }
        match Spelling::of_path(&directory.read_link(name).map_err(|cause| self.io(name, &cause))?)
        {
            Spelling::Relative(names) => self.pending.extend(names.into_iter().rev()),
            Spelling::Absolute(names) => self.jump(names)?,
        }
        Ok(())
    }

    /// The rules on `link/file` hold although the file's real path has no `link` in it.
    fn apply_rules_through(&mut self, link: &str) -> Result<()> {
        let mut path = join(&self.path, link);
        for name in self.pending.iter().rev().take_while(|name| *name != "..") {
            path.extend(["/", name]);
        }
        let policy = &self.root.policy;
        if policy.is_refused(&path) {
            return Err(policy.refusal(&path, self.requested));
        }
        self.link_inspection = self.link_inspection.or(policy.inspection(&path));
        let protection = policy.protection(&path);
        if (protection.runs.is_some() || protection.is_git_data) && !policy.rights(&path).append {
            self.link_refusal = Some(policy.refusal_to_change(&path, self.requested));
        }
        Ok(())
    }

    /// Takes `..` from the top of a folder. The folder's real path has no links, so this is a matter
    /// of names alone, and it is allowed only if they lead straight back into a served folder.
    fn climb_out(&mut self) -> Result<()> {
        let mut names = self.root.location().names.clone();
        names.pop();
        while self.pending.pop_if(|name| name == "..").is_some() {
            names.pop();
        }
        self.jump(names)
    }

    /// Continues with the pending names from the absolute path `names`.
    fn jump(&mut self, mut names: Vec<String>) -> Result<()> {
        names.extend(self.pending.drain(..).rev());
        let (root, inside) = locate(self.sandbox, &names, self.requested)?;
        self.pending.extend(inside.into_iter().rev());
        self.root = root;
        self.top = None;
        self.stack.clear();
        self.path.clear();
        Ok(())
    }

    /// The one visible entry that looks like `name`.
    fn look_alike(&self, directory: &sys::Dir, name: &str) -> Option<String> {
        let is_exact =
            self.intent != Intent::Read || matches!(self.requested, AnyPath::Resolved(_));
        if is_exact || name.is_ascii() && !name.contains(' ') {
            return None;
        }
        let mut alike = Vec::new();
        let mut consider = |other: &str, kind| {
            if name::look_alike(name, other)
                && self.root.policy.shows(directory, &join(&self.path, other), kind)
            {
                alike.push(other.to_owned());
            }
        };
        directory.open_dir(".").and_then(|listable| listable.list(&mut consider)).ok()?;
        alike.pop().filter(|other| alike.is_empty() && other != name)
    }

    fn missing(mut self, name: String) -> Result<Resolved> {
        let mut rest = vec![name];
        while let Some(name) = self.pending.pop() {
            if name == ".." {
                rest.pop();
                if rest.is_empty() {
                    return self.run();
                }
            } else {
                self.admit(&join(&self.path, &rest.join("/")), &name)?;
                rest.push(name);
                self.require_possible(&rest)?;
            }
        }
        self.finish(rest, None)
    }

    /// Asks the nearest directory whether its file system takes the last of `rest` as a name. If that
    /// showed only once its parents were made, the change could neither go on nor be rolled back.
    fn require_possible(&mut self, rest: &[String]) -> Result<()> {
        let Some(name) = rest.last().filter(|_| self.intent != Intent::Read) else { return Ok(()) };
        match self.current()?.metadata(name) {
            Err(cause) if cause.kind() == io::ErrorKind::InvalidFilename => {
                Err(self.io(&rest.join("/"), &cause))
            }
            _ => Ok(()),
        }
    }

    fn finish(mut self, rest: Vec<String>, metadata: Option<Metadata>) -> Result<Resolved> {
        let parent = self.current()?;
        let path = join(&self.path, &rest.join("/"));
        let inspection = self.root.policy.inspection(&path).or(self.link_inspection);
        if let Some(inspection) = inspection {
            let passes = match metadata {
                Some(metadata) => inspection.passes(
                    &parent,
                    rest.first().map_or(".", String::as_str),
                    metadata.kind,
                ),
                // A refusal doesn't reveal whether the file exists. A harmless one may be made.
                None => self.intent != Intent::Read,
            };
            if !passes {
                return Err(self.root.policy.refusal_of_secret(
                    &path,
                    self.requested,
                    inspection.rule,
                ));
            }
        }
        Ok(Resolved {
            root: self.root,
            parent,
            rest,
            path,
            below: Vec::new(),
            metadata,
            respelled: self.respelled,
            inspection,
            link_refusal: self.link_refusal,
        })
    }

    fn io(&self, name: &str, cause: &io::Error) -> Error {
        Error::io(self.root.whole(&join(&self.path, name)), cause)
    }
}

/// The folder that holds an absolute path, and the names inside it.
fn locate(
    sandbox: &Sandbox,
    absolute: &[String],
    requested: AnyPath<'_>,
) -> Result<(Arc<Root>, Vec<String>)> {
    let located =
        sandbox.roots.iter().filter_map(|root| Some((root, root.location().locate(absolute)?)));
    let is_foreign = !cfg!(windows) && absolute.first().is_some_and(|first| first == "//");
    match located.max_by_key(|(_, (matched, _))| *matched) {
        Some((root, (_, inside))) if !is_foreign => Ok((root.clone(), inside)),
        _ => Err(outside(sandbox, requested)),
    }
}

fn outside(sandbox: &Sandbox, requested: AnyPath<'_>) -> Error {
    let folders: Vec<_> = sandbox.roots.iter().map(|root| root.location().display()).collect();
    Error::new(
        ErrorKind::OutsideRoot,
        format!("{requested} leads outside what is served: {}", folders.join(", ")),
    )
}

fn no_such_folder(sandbox: &Sandbox, given: &[String], requested: AnyPath<'_>) -> Error {
    let first = &given[0];
    if first == ".." {
        return outside(sandbox, requested);
    }
    let names: Vec<_> = sandbox.roots.iter().map(|root| root.location().name.as_str()).collect();
    let meant =
        sandbox.roots.iter().find_map(|root| crate::suggest::visible_in(root, &given.join("/")));
    let hint = meant.map(|path| format!("; did you mean {path}?")).unwrap_or_default();
    let message = format!(
        "there is no folder {first}; a path starts with one of: {}{hint}",
        names.join(", ")
    );
    Error::new(ErrorKind::NotFound, message)
}
