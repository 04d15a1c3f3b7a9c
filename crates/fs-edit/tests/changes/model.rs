//! Random changes to random trees, against a model in memory.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;
use fs_edit::FileEdit;

use super::*;

#[derive(Clone, Debug, PartialEq)]
enum Node {
    File(String, u32),
    Directory(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Model(BTreeMap<String, Node>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Append,
    Write,
    Edit,
    CreateDirectory,
    Delete,
    Move,
    Copy,
    /// Several edits, moves or deletions as one change.
    Several,
}

const VERBS: [Verb; 8] = [
    Verb::Append,
    Verb::Write,
    Verb::Edit,
    Verb::CreateDirectory,
    Verb::Delete,
    Verb::Move,
    Verb::Copy,
    Verb::Several,
];

/// One change, which its seed describes in full.
#[derive(Debug)]
pub(crate) struct Step {
    verb: Verb,
    path: String,
    other: String,
    text: String,
    /// Overwrite, replace all or delete recursively.
    is_forceful: bool,
    parts: Vec<Step>,
}

/// The modes that new entries get under this process's umask.
#[derive(Clone, Copy)]
pub(crate) struct Modes {
    file: u32,
    directory: u32,
}

pub(crate) fn snapshot(workspace: &Workspace) -> Model {
    let entries =
        walkdir::WalkDir::new(workspace.path("")).min_depth(1).into_iter().map(Result::unwrap);
    let node = |entry: walkdir::DirEntry| {
        let mode = fs::symlink_metadata(entry.path()).unwrap().permissions().mode() & 0o777;
        let node = fs::read_to_string(entry.path())
            .map_or(Node::Directory(mode), |text| Node::File(text, mode));
        (entry.path().strip_prefix(workspace.path("")).unwrap().to_str().unwrap().to_owned(), node)
    };
    Model(entries.map(node).collect())
}

fn is_within(path: &str, top: &str) -> bool {
    format!("{path}/").starts_with(&format!("{top}/"))
}

/// Each method gives `None` where the real change must be refused.
impl Model {
    fn make_parents(&mut self, path: &str, mode: u32) -> Option<()> {
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        parents
            .all(|parent| {
                matches!(
                    self.0.entry(parent.into()).or_insert(Node::Directory(mode)),
                    Node::Directory(_)
                )
            })
            .then_some(())
    }

    fn take_tree(&mut self, top: &str) -> BTreeMap<String, Node> {
        let (taken, kept) =
            std::mem::take(&mut self.0).into_iter().partition(|(path, _)| is_within(path, top));
        self.0 = kept;
        taken
    }

    fn text(&mut self, path: &str) -> Option<&mut String> {
        if let Node::File(text, _) = self.0.get_mut(path)? { Some(text) } else { None }
    }

    fn transfer(&mut self, step: &Step, modes: Modes) -> Option<()> {
        let from = step.path.as_str();
        let to = step.other.as_str();
        let is_directory = |node: &Node| matches!(node, Node::Directory(_));
        let is_source_directory = is_directory(self.0.get(from)?);
        if is_within(to, from) || is_within(from, to) {
            return None;
        }
        self.make_parents(to, modes.directory)?;
        let mut replaced = self.take_tree(to);
        let old = replaced.remove(to);
        let is_replaceable = |old| step.is_forceful && is_directory(old) == is_source_directory;
        if !replaced.is_empty() || !old.as_ref().is_none_or(is_replaceable) {
            return None;
        }
        let tree = if step.verb == Verb::Move {
            self.take_tree(from)
        } else {
            self.clone().take_tree(from)
        };
        self.0.extend(tree.into_iter().map(|(path, node)| (path.replacen(from, to, 1), node)));
        if let (Verb::Copy, Some(Node::File(_, kept)), Some(Node::File(_, mode))) =
            (step.verb, old, self.0.get_mut(to))
        {
            *mode = kept;
        }
        Some(())
    }

    /// The tree after `step`.
    pub(crate) fn after(&self, step: &Step, modes: Modes) -> Option<Self> {
        let Step { path, text, is_forceful, .. } = step;
        let mut next = self.clone();
        match step.verb {
            Verb::Write if !is_forceful && next.0.contains_key(path) => return None,
            Verb::Append | Verb::Write => {
                next.make_parents(path, modes.directory)?;
                next.0.entry(path.clone()).or_insert(Node::File(String::new(), modes.file));
                let old = next.text(path)?;
                if step.verb == Verb::Write {
                    old.clear();
                }
                *old += text;
            }
            Verb::Edit => {
                let old =
                    next.text(path).filter(|old| *is_forceful || old.matches('x').count() == 1)?;
                *old = old.replace('x', "zx");
            }
            Verb::CreateDirectory => next.make_parents(&format!("{path}/"), modes.directory)?,
            Verb::Delete => {
                let removed = next.take_tree(path).len();
                if removed == 0 || removed > 1 && !is_forceful {
                    return None;
                }
            }
            Verb::Move | Verb::Copy => next.transfer(step, modes)?,
            Verb::Several => {
                let paths = Vec::from_iter(step.parts.iter().flat_map(Step::paths));
                let overlaps = |(index, a): (usize, &&str)| {
                    paths[..index].iter().any(|b| is_within(a, b) || is_within(b, a))
                };
                if paths.iter().enumerate().any(overlaps) {
                    return None;
                }
                next = step.parts.iter().try_fold(next, |model, part| model.after(part, modes))?;
            }
        }
        Some(next)
    }
}

impl Step {
    pub(crate) fn of(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let verb = VERBS[rng.usize(..VERBS.len())];
        let mut step = Self::random(verb, seed, &mut rng);
        if verb == Verb::Several {
            let verb = rng.choice([Verb::Edit, Verb::Move, Verb::Delete]).unwrap();
            step.parts = (0..rng.usize(2..4)).map(|_| Self::random(verb, seed, &mut rng)).collect();
        }
        step
    }

    /// A change of several parts that `model` allows, and its seed. Few random ones are.
    pub(crate) fn several(model: &Model, modes: Modes, rng: &mut Rng) -> Option<u64> {
        let is_fit = |step: Self| step.verb == Verb::Several && model.after(&step, modes).is_some();
        std::iter::repeat_with(|| rng.u64(..)).take(2000).find(|seed| is_fit(Self::of(*seed)))
    }

    /// The path of its first part, and the tree that the others alone would make of `before`.
    pub(crate) fn without_first_part(&self, before: &Model, modes: Modes) -> Option<(&str, Model)> {
        let (first, others) = self.parts.split_first()?;
        Some((
            &first.path,
            others.iter().try_fold(before.clone(), |model, part| model.after(part, modes))?,
        ))
    }

    fn random(verb: Verb, seed: u64, rng: &mut Rng) -> Self {
        Self {
            verb,
            path: random_path(rng),
            other: random_path(rng),
            text: format!("x{seed}\n"),
            is_forceful: rng.bool(),
            parts: Vec::new(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        [&*self.path].into_iter().chain((self.verb == Verb::Move).then_some(&*self.other))
    }

    fn edit(&self) -> FileEdit {
        let edit = fs_edit::Edit {
            old_text: "x".into(),
            new_text: "zx".into(),
            replace_all: self.is_forceful,
        };
        FileEdit { path: self.path.clone(), edit, through: None }
    }

    pub(crate) fn plan(&self, plan: &mut Plan<'_>) -> fs_edit::Result<()> {
        let Self { path, other, text, is_forceful, .. } = self;
        let overwrite = Overwrite::from(*is_forceful);
        match self.verb {
            Verb::Append => plan.append(path, text).map(drop),
            Verb::Write => plan.write(path, text, overwrite).map(drop),
            Verb::Edit => plan.edit_files(&[self.edit()]).map(drop),
            Verb::Several => self.parts.iter().try_for_each(|part| part.plan(plan)),
            Verb::CreateDirectory => plan.create_directory(path).map(drop),
            Verb::Delete if *is_forceful => plan.delete(path, NonEmpty::Delete).map(drop),
            Verb::Delete => plan.delete(path, NonEmpty::Refuse).map(drop),
            Verb::Move => plan.rename(path, other, overwrite).map(drop),
            Verb::Copy => plan.copy(path, other, overwrite).map(drop),
        }
    }
}

fn random_path(rng: &mut Rng) -> String {
    let names: Vec<_> = (0..rng.usize(1..4)).map(|_| ["a", "b", "c"][rng.usize(..3)]).collect();
    names.join("/")
}

/// A workspace with a few files and directories of various modes.
pub(crate) fn random_workspace(rng: &mut Rng) -> (Workspace, Modes) {
    let workspace = Workspace::new(Limits::default());
    workspace.write("new/file", "");
    let mode_of = |path| fs::metadata(workspace.path(path)).unwrap().permissions().mode() & 0o777;
    let modes = Modes { file: mode_of("new/file"), directory: mode_of("new") };
    for _ in 0..8 {
        let path = workspace.path(&random_path(rng));
        let parent = path.parent().unwrap();
        if fs::create_dir_all(parent).is_ok() && fs::write(&path, "x y x\n").is_ok() {
            for (path, modes) in [(&*path, [0o600, 0o755]), (parent, [0o700, 0o775])] {
                fs::set_permissions(path, fs::Permissions::from_mode(modes[rng.usize(..2)]))
                    .unwrap();
            }
        }
    }
    (workspace, modes)
}

#[test]
fn every_step_matches_the_model_and_undoing_all_restores_the_tree() {
    let mut made = [0; VERBS.len()];
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (workspace, modes) = random_workspace(&mut rng);
        let mut model = snapshot(&workspace);
        let mut undoable = Vec::new();
        for round in 0..40 {
            let several =
                (round % 8 == 0).then(|| Step::several(&model, modes, &mut rng)).flatten();
            let step = Step::of(several.unwrap_or(rng.u64(..)));
            let real = workspace.change(|plan| step.plan(plan));
            let expected = model.after(&step, modes);
            assert_eq!(real.is_ok(), expected.is_some(), "seed {seed}, {step:?}: {real:?}");
            if let (Ok(Some(id)), Some(next)) = (real, expected) {
                made[step.verb as usize] += 1;
                let before = std::mem::replace(&mut model, next);
                if let Some((path, rest)) =
                    step.without_first_part(&before, modes).filter(|_| rng.bool())
                {
                    workspace.editor.undo_part(&workspace.sandbox, &id, path).unwrap();
                    model = rest;
                }
                undoable.push((id, before));
            }
            assert_eq!(snapshot(&workspace), model, "seed {seed}, {step:?}");
        }
        for (id, before) in undoable.into_iter().rev() {
            workspace.editor.undo(&workspace.sandbox, &id).unwrap();
            assert_eq!(snapshot(&workspace), before, "seed {seed}, undoing {id}");
        }
    }
    assert!(made.iter().all(|count| *count >= 10), "{made:?}");
}
