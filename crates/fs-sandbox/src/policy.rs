//! What one folder's rules allow at a path. Paths here are relative to the folder.

use std::fmt::Display;
use std::sync::Arc;

use crate::links::{Alias, Links};
use crate::name::{below, fold, join};
use crate::protected::{self, Inspection, Protection, Rule};
use crate::{Access, Error, ErrorKind, Globs, Result};

#[derive(Clone, Debug)]
pub(crate) struct Policy {
    /// The folder's own path, folded.
    pub(crate) folder: String,
    /// The same as it is spelled.
    pub(crate) real_folder: String,
    pub(crate) links: Arc<Links>,
    /// A directory that is being moved or copied, whose own links go along and so count for nothing.
    pub(crate) moving_tree: Option<String>,
    /// The read, write, append, deny and reveal rules as text, for telling the operator.
    pub(crate) rules: [Vec<String>; 5],
    pub(crate) read: Globs,
    pub(crate) write: Grant,
    pub(crate) append: Grant,
    /// Folded.
    pub(crate) deny: Globs,
    pub(crate) reveal: Globs,
    /// The server's own files, folded. Nothing reveals these.
    pub(crate) own_files: Vec<String>,
    /// Each narrows every right.
    pub(crate) scopes: Vec<Globs>,
    /// Each narrows the right to a file's contents.
    pub(crate) content_scopes: Vec<Globs>,
    /// It belongs to a [`crate::Recovery`].
    pub(crate) is_for_recovery: bool,
}

/// The rules that grant one kind of change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grant {
    all: Globs,
    /// Those that end in a plain name, which alone reach a file that some program runs.
    outright: Globs,
    /// Those that spell out `.git`, which alone reach into it.
    git: Globs,
}

/// What may be done with one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rights {
    /// Know its name and metadata.
    pub(crate) see: bool,
    pub(crate) read: bool,
    pub(crate) write: bool,
    pub(crate) append: bool,
}

/// What a change is made to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The entry itself.
    Entry,
    /// A whole directory above it. A config that some program runs goes along, since its contents
    /// stay as they are.
    Tree,
}

impl Grant {
    pub(crate) fn new(globs: &[String]) -> Result<Self> {
        let ends_in_name = |glob: &&String| {
            let last = glob.rsplit('/').next().unwrap_or_default();
            !last.is_empty() && !last.contains(['*', '?'])
        };
        let spells_git = |glob: &&String| glob.split('/').any(|name| name == ".git");
        Ok(Self {
            all: Globs::new(globs)?,
            outright: Globs::new(globs.iter().filter(ends_in_name))?,
            git: Globs::new(globs.iter().filter(spells_git))?,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether a rule singles out `path`.
    fn names(&self, path: &str) -> bool {
        self.outright.matches(path)
    }

    fn allows(&self, path: &str, protection: &Protection, subject: Subject) -> bool {
        if protection.is_git_data {
            self.git.covers(path)
        } else if protection.runs.is_some() && subject == Subject::Entry {
            self.names(path)
        } else {
            self.all.covers(path)
        }
    }

    fn reaches_into(&self, path: &str, protection: &Protection) -> bool {
        if protection.is_git_data { &self.git } else { &self.all }.reaches_into(path)
    }
}

impl Rights {
    pub(crate) fn allow(&self, access: Access) -> bool {
        match access {
            Access::Read => self.read,
            Access::Append => self.append,
            Access::Write => self.write,
        }
    }
}

impl Policy {
    pub(crate) fn forbid_changes(&mut self) {
        self.write = Grant::default();
        self.append = Grant::default();
        let [_, write, append, ..] = &mut self.rules;
        write.clear();
        append.clear();
    }

    /// The rights by name. A file must pass its [`Self::inspection`] too.
    pub(crate) fn rights(&self, path: &str) -> Rights {
        self.rights_as(path, Subject::Entry)
    }

    pub(crate) fn rights_as(&self, path: &str, subject: Subject) -> Rights {
        let protection = self.protection(path);
        let is_secret = protection.secret.is_some() && !self.reveal.covers(path);
        if is_secret || self.is_denied(path) || !all_cover(&self.scopes, path) {
            return Rights::default();
        }
        let subject = if self.is_for_recovery { Subject::Tree } else { subject };
        let see = self.read.covers(path);
        let write = self.write.allows(path, &protection, subject);
        let append = write || self.append.allows(path, &protection, subject);
        if self.is_for_recovery && append {
            return Rights { see, read: true, write: true, append };
        }
        Rights { see, read: see && all_cover(&self.content_scopes, path), write, append }
    }

    /// What the built-in table says of `path` and of the links to it, before any rule on `path`
    /// lifts that. A rule that lifts a link's protection does so for its target too.
    pub(crate) fn protection(&self, path: &str) -> Protection {
        let mut protection = self.own_protection(path);
        for alias in self.aliases(path) {
            let relative = below(&alias.path, &self.real_folder);
            if !relative.is_some_and(|link| self.reveal.covers(link)) {
                protection.secret = protection.secret.or(alias.protection.secret);
                protection.inspection = protection.inspection.or(alias.protection.inspection);
            }
            if !relative.is_some_and(|link| self.write.names(link) || self.append.names(link)) {
                protection.runs = protection.runs.or(alias.protection.runs);
                // A hook's script is an ordinary config, which a rule of its own name lifts.
                protection.is_git_data |= alias.protection.is_git_data
                    && alias.protection.runs.is_none()
                    && !relative.is_some_and(|link| self.write.git.covers(link));
            }
        }
        protection
    }

    /// The system's names for `path`, joined.
    pub(crate) fn absolute(&self, path: &str) -> String {
        join(&self.real_folder, path)
    }

    /// Whether links with protected names were in the directory `path` when it was last looked at.
    pub(crate) fn had_links_in(&self, path: &str) -> bool {
        let links = self.links.found();
        !links.is_empty() && links.has_any_in(&self.absolute(path))
    }

    fn own_protection(&self, path: &str) -> Protection {
        Protection::of(&self.folder, &fold(path))
    }

    fn aliases(&self, path: &str) -> Vec<Alias> {
        let links = self.links.found();
        if links.is_empty() {
            return Vec::new();
        }
        links.aliases(&self.absolute(path), self.moving_tree.as_deref())
    }

    fn holds_link_target(&self, folded: &str) -> bool {
        let links = self.links.found();
        !links.is_empty() && links.leads_into(&join(&self.folder, folded))
    }

    /// What a file at `path` must pass so as not to be secret.
    pub(crate) fn inspection(&self, path: &str) -> Option<Inspection> {
        self.protection(path).inspection.filter(|_| !self.reveal.covers(path))
    }

    /// Whether a link at `path` could give a protected name to an ordinary file.
    pub(crate) fn leads_to_protected(&self, path: &str) -> bool {
        let leads_on = |absolute: &str| protected::leads_to_protected(&fold(absolute));
        leads_on(&self.absolute(path))
            || self.aliases(path).iter().any(|alias| leads_on(&alias.path))
    }

    /// Whether a path may lead through `path`, because something in it may be allowed.
    pub(crate) fn may_pass(&self, path: &str) -> bool {
        let granted = [&self.read, &self.write.all, &self.append.all];
        self.may_enter(path) && granted.iter().any(|globs| globs.reaches_into(path))
    }

    /// Whether `access` could be allowed on anything in the directory `path`.
    pub(crate) fn may_hold_changes(&self, path: &str, access: Access) -> bool {
        let protection = self.protection(path);
        let appending_counts = access == Access::Append || self.is_for_recovery;
        self.may_enter(path)
            && (self.write.reaches_into(path, &protection)
                || appending_counts && self.append.reaches_into(path, &protection))
    }

    /// Whether the directory `path` may be seen and listed.
    pub(crate) fn may_list(&self, path: &str) -> bool {
        self.read.reaches_into(path) && self.may_enter(path)
    }

    /// Whether every entry of the directory `path` is shown unless the table has its name.
    ///
    /// That holds for most directories, and spares a walk matching each entry's whole path.
    pub(crate) fn is_plain(&self, path: &str) -> bool {
        self.has_plain_rules(path) && self.protection(&join(path, "x")).secret.is_none()
    }

    /// The same where the parent is known to be plain. Matching the table against every name above
    /// again would take time by the square of a tree's depth.
    pub(crate) fn is_plain_like_its_parent(&self, path: &str) -> bool {
        let (_, name) = crate::name::split_last(path);
        let may_hold_secrets = protected::is_notable(&fold(name)) || !self.links.found().is_empty();
        if may_hold_secrets { self.is_plain(path) } else { self.has_plain_rules(path) }
    }

    fn has_plain_rules(&self, path: &str) -> bool {
        let folded = fold(path);
        self.read.covers(path)
            && all_cover(&self.scopes, path)
            && !self.deny.reaches_into(&folded)
            && self.own_files.iter().all(|own| below(own, &folded).is_none())
            && !self.holds_link_target(&folded)
    }

    /// Whether a deny rule matches `path`, or it is the server's own.
    pub(crate) fn is_denied(&self, path: &str) -> bool {
        self.deny.covers(&fold(path)) || self.is_own_file(path)
    }

    pub(crate) fn is_own_file(&self, path: &str) -> bool {
        let folded = fold(path);
        self.own_files.iter().any(|own| below(&folded, own).is_some())
    }

    /// Whether a deny rule or the table closes `path` and all that is under it.
    pub(crate) fn is_refused(&self, path: &str) -> bool {
        self.is_denied(path)
            || self.protection(path).secret.is_some()
                && !self.reveal.covers(path)
                && !self.reveal.passes_through(path)
    }

    /// Says why `path` may not be reached, calling it `requested`, and which rule would lift that.
    pub(crate) fn refusal(&self, path: &str, requested: impl Display) -> Error {
        let secret = self.protection(path).secret.filter(|_| !self.reveal.covers(path));
        let why = if self.is_own_file(path) {
            "it is one of the server's own files, which no rule opens"
        } else if self.is_denied(path) {
            "a `deny` rule matches it"
        } else if let Some(rule) = secret {
            return self.refusal_of_secret(path, requested, rule);
        } else if !self.read.covers(path) {
            "no `read` rule of its folder matches it"
        } else {
            "it is outside the `paths` that this tool or read_file is given"
        };
        Error::new(ErrorKind::Denied, format!("{requested} is off limits: {why}"))
    }

    /// Says that `path`, called `requested`, is secret by `rule`.
    pub(crate) fn refusal_of_secret(
        &self,
        path: &str,
        requested: impl Display,
        rule: &Rule,
    ) -> Error {
        let own = self.own_protection(path);
        if own.secret.is_some() || own.inspection.is_some() {
            return Error::secret(requested, rule);
        }
        let message = format!(
            "{requested} is off limits, because a link to it has a name that usually holds {}; a `reveal` rule for it in the config file lifts that",
            rule.family.holds
        );
        Error::new(ErrorKind::Denied, message)
    }

    /// Says why `path` may not be changed, calling it `requested`, and which rule would lift that.
    pub(crate) fn refusal_to_change(&self, path: &str, requested: impl Display) -> Error {
        let refusal = |kind, why: &str| Error::new(kind, format!("{requested} {why}"));
        let rights = self.rights(path);
        let protection = self.protection(path);
        let is_on_the_way = self.scopes.is_empty() && self.read.passes_through(path);
        if rights.append {
            refusal(
                ErrorKind::ReadOnly,
                "may only be appended to; anything else takes a `write` rule",
            )
        } else if !rights.see && !is_on_the_way {
            self.refusal(path, requested)
        } else if protection.is_git_data {
            refusal(
                ErrorKind::Denied,
                "is git's own data; only a `write` rule that spells out .git allows a change",
            )
        } else if let Some(rule) = protection.runs {
            let mut aliases = self.aliases(path).into_iter();
            let name = match aliases.find(|alias| alias.protection.runs.is_some()) {
                Some(alias) => format!("the link {} leads to it, and such a name", alias.link),
                None => "such a name".to_owned(),
            };
            let why = format!(
                "is not changed, because {name} holds {}; only a `write` rule in the config file that names this very file allows that",
                rule.family.holds
            );
            refusal(ErrorKind::Denied, &why)
        } else {
            refusal(ErrorKind::ReadOnly, "is read-only: no `write` rule of its folder matches it")
        }
    }

    fn may_enter(&self, path: &str) -> bool {
        !self.is_refused(path) && self.scopes.iter().all(|scope| scope.reaches_into(path))
    }
}

fn all_cover(scopes: &[Globs], path: &str) -> bool {
    scopes.iter().all(|scope| scope.covers(path))
}
