//! One served folder: where it is, its handle and its policy.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::name::{escape, join, unescape};
use crate::policy::Policy;
use crate::spelling::{names_of, strip_names};
use crate::tree::Tree;
use crate::{Error, ErrorKind, FileId, ResolvedPath, Result, Unpacker, expand_home, sys};

/// Where a folder is. It is fixed at start-up, because overlaps and rules were checked against it.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) name: String,
    /// What its paths start with: its name if there are several folders, else nothing.
    pub(crate) prefix: String,
    /// With every link resolved.
    pub(crate) real: PathBuf,
    /// The names of `real`.
    pub(crate) names: Vec<String>,
    /// Spellings that the operator gave, each with the names it leads to inside the folder.
    aliases: Vec<(Vec<String>, Vec<String>)>,
}

impl Location {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let given = std::path::absolute(expand_home(path))?;
        let (real, _) = sys::real_path(&given)?;
        let names = names_of(&real);
        let given = Some(names_of(&given)).filter(|given| given.iter().all(|name| name != ".."));
        let aliases = vec![(given.unwrap_or_else(|| names.clone()), Vec::new())];
        Ok(Self { name: String::new(), prefix: String::new(), real, names, aliases })
    }

    /// Accepts the given spelling of a folder that is served through this one.
    pub(crate) fn adopt(&mut self, inner: &Self) {
        self.aliases.push((inner.given().to_vec(), inner.names[self.names.len()..].to_vec()));
    }

    pub(crate) fn given(&self) -> &[String] {
        &self.aliases[0].0
    }

    /// The absolute spellings of the folder itself.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &[String]> {
        let given =
            self.aliases.iter().filter(|(given, inside)| inside.is_empty() && *given != self.names);
        given.map(|(given, _)| given.as_slice()).chain([self.names.as_slice()])
    }

    /// An absolute path as names inside the folder, and how many of its names that accounts for.
    pub(crate) fn locate(&self, absolute: &[String]) -> Option<(usize, Vec<String>)> {
        let aliases =
            self.aliases.iter().map(|(given, inside)| (given.as_slice(), inside.as_slice()));
        aliases
            .chain([(self.names.as_slice(), &[][..])])
            .filter_map(|(spelling, inside)| {
                Some((spelling.len(), [inside, strip_names(absolute, spelling)?].concat()))
            })
            .max_by_key(|(matched, _)| *matched)
    }

    /// The real path as people write it.
    pub(crate) fn display(&self) -> String {
        let path = self.real.to_string_lossy();
        let path = path.strip_prefix(r"\\?\").map_or(path.to_string(), |path| {
            path.replacen(r"UNC\", r"\\", usize::from(path.starts_with(r"UNC\")))
        });
        escape(path.as_bytes()).into_owned()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub(crate) policy: Policy,
    /// No other policy has it.
    pub(crate) policy_id: u64,
    pub(crate) unpacker: Option<Arc<dyn Unpacker>>,
    pub(crate) tree: Option<Arc<Tree>>,
    shared: Arc<Shared>,
}

/// What a folder's narrower views have in common with it.
#[derive(Debug)]
struct Shared {
    location: Location,
    handle: Mutex<Option<(Arc<sys::Dir>, FileId)>>,
}

impl Root {
    pub(crate) fn new(policy: Policy, location: Location) -> Self {
        let shared = Arc::new(Shared { location, handle: Mutex::new(None) });
        Self { policy, policy_id: new_policy_id(), unpacker: None, tree: None, shared }
    }

    pub(crate) fn with_policy(&self, policy: Policy) -> Self {
        Self {
            policy,
            policy_id: new_policy_id(),
            unpacker: self.unpacker.clone(),
            tree: self.tree.clone(),
            shared: self.shared.clone(),
        }
    }

    pub(crate) fn with_unpacker(&self, unpacker: Arc<dyn Unpacker>) -> Self {
        Self { unpacker: Some(unpacker), ..self.clone() }
    }

    pub(crate) fn with_tree(&self, tree: Arc<Tree>) -> Self {
        Self { tree: Some(tree), ..self.clone() }
    }

    pub(crate) fn location(&self) -> &Location {
        &self.shared.location
    }

    /// The whole path of `relative`.
    pub(crate) fn whole(&self, relative: &str) -> ResolvedPath {
        ResolvedPath::from_names(join(&self.location().prefix, relative))
    }

    /// The inverse of [`Self::whole`].
    pub(crate) fn relative<'a>(&self, path: &'a ResolvedPath) -> &'a str {
        let prefix = self.location().prefix.len();
        path.names().get(prefix + usize::from(prefix > 0)..).unwrap_or_default()
    }

    /// The system's path for `relative`. It is for joining what git wrote, never for opening.
    pub(crate) fn real_path(&self, relative: &str) -> PathBuf {
        self.location().real.join(&*String::from_utf8_lossy(&unescape(relative)))
    }

    /// Looks for links with protected names in `directory`, which is at `relative`.
    pub(crate) fn survey_links(&self, relative: &str, directory: &sys::Dir) -> io::Result<()> {
        self.policy.links.survey(&self.policy.absolute(relative), directory)
    }

    /// The folder's handle, opened anew if the folder has been replaced or has come back.
    pub(crate) fn handle(&self) -> Result<Arc<sys::Dir>> {
        let held = self.shared.handle.lock().clone();
        if let Some((handle, id)) = held
            && sys::is_still_at(&self.location().real, id)
        {
            return Ok(handle);
        }
        let opened = self.open();
        *self.shared.handle.lock() = opened.as_ref().ok().cloned();
        opened.map(|(handle, _)| handle).map_err(|cause| {
            let location = self.location();
            let message = format!(
                "the folder {} ({}) is unavailable: {cause}",
                location.name,
                location.display()
            );
            Error::new(
                if cause.kind() == io::ErrorKind::NotFound {
                    ErrorKind::NotFound
                } else {
                    ErrorKind::Denied
                },
                message,
            )
        })
    }

    fn open(&self) -> io::Result<(Arc<sys::Dir>, FileId)> {
        let handle = sys::Dir::open_without_links(&self.location().real).map_err(|cause| {
            let is_link = sys::met_link(&cause) || cause.kind() == io::ErrorKind::NotADirectory;
            if is_link {
                io::Error::other(
                    "it is not a directory, or a link has taken its place since start-up",
                )
            } else {
                cause
            }
        })?;
        let id = handle.own_metadata()?.id;
        Ok((Arc::new(handle), id))
    }
}

fn new_policy_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
