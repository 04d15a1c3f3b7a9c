//! Random changes to random trees, against a model in memory.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use super::*;

#[derive(Clone, Debug, PartialEq)]
enum Node {
    File(String, u32),
    Directory(u32),
}

#[derive(Clone, Debug, PartialEq)]
struct Model(BTreeMap<String, Node>);

fn snapshot(workspace: &Workspace) -> Model {
    let entries =
        walkdir::WalkDir::new(workspace.path("")).min_depth(1).into_iter().map(Result::unwrap);
    let node = |entry: walkdir::DirEntry| {
        let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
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

    fn transfer(
        &mut self,
        from: &str,
        to: &str,
        overwrite: bool,
        is_move: bool,
        mode: u32,
    ) -> Option<()> {
        let is_directory = |node: &Node| matches!(node, Node::Directory(_));
        let source = is_directory(self.0.get(from)?);
        if is_within(to, from)
            || is_within(from, to)
            || self.0.get(to).is_some_and(|old| !overwrite || is_directory(old) != source)
        {
            return None;
        }
        self.make_parents(to, mode)?;
        let replaced = self.0.get(to).cloned().filter(|_| !is_move);
        self.take_tree(to);
        let tree = if is_move { self.take_tree(from) } else { self.clone().take_tree(from) };
        self.0.extend(tree.into_iter().map(|(path, node)| (path.replacen(from, to, 1), node)));
        if let (Some(Node::File(_, kept)), Some(Node::File(_, mode))) =
            (replaced, self.0.get_mut(to))
        {
            *mode = kept;
        }
        Some(())
    }
}

#[test]
fn every_step_matches_the_model_and_undoing_all_restores_the_tree() {
    let mut made = [0; 7];
    for seed in 0..25 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let random_path = |rng: &mut fastrand::Rng| {
            (0..rng.usize(1..4))
                .map(|_| ["a", "b", "c"][rng.usize(..3)])
                .collect::<Vec<_>>()
                .join("/")
        };
        let workspace = Workspace::new(Limits::default());
        workspace.write("new/file", "");
        let [Node::Directory(directory_mode), Node::File(_, file_mode)] =
            Vec::from_iter(snapshot(&workspace).0.into_values())[..]
        else {
            panic!()
        };
        for _ in 0..8 {
            let path = workspace.path(&random_path(&mut rng));
            if fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(&path, "x y x\n"))
                .is_ok()
            {
                fs::set_permissions(
                    &path,
                    fs::Permissions::from_mode([0o600, 0o755][rng.usize(..2)]),
                )
                .unwrap();
                fs::set_permissions(
                    path.parent().unwrap(),
                    fs::Permissions::from_mode([0o700, 0o775][rng.usize(..2)]),
                )
                .unwrap();
            }
        }

        let (mut model, mut undoable) = (snapshot(&workspace), Vec::new());
        for step in 0..40 {
            let (path, other, flag, kind) =
                (random_path(&mut rng), random_path(&mut rng), rng.bool(), rng.usize(..7));
            let (text, mut next) = (format!("x{step}\n"), model.clone());
            let (real, expected) = match kind {
                0 | 1 => {
                    let real = workspace.change(|plan| {
                        if kind == 0 {
                            plan.append(&path, &text)
                        } else {
                            plan.write(&path, &text, flag)
                        }
                    });
                    let may = next
                        .make_parents(&path, directory_mode)
                        .filter(|()| kind == 0 || flag || !next.0.contains_key(&path));
                    next.0.entry(path.clone()).or_insert(Node::File(String::new(), file_mode));
                    (
                        real,
                        may.and(next.text(&path)).map(|old| {
                            *old = if kind == 0 { old.clone() + &text } else { text.clone() }
                        }),
                    )
                }
                2 => {
                    let edits = [fs_edit::Edit {
                        old_text: "x".into(),
                        new_text: "zx".into(),
                        replace_all: flag,
                    }];
                    let expected = next
                        .text(&path)
                        .filter(|old| flag || old.matches('x').count() == 1)
                        .map(|old| *old = old.replace('x', "zx"));
                    (workspace.change(|plan| plan.edit(&path, &edits)), expected)
                }
                3 => (
                    workspace.change(|plan| plan.create_directory(&path)),
                    next.make_parents(&format!("{path}/"), directory_mode),
                ),
                4 => {
                    let removed = next.take_tree(&path).len();
                    (
                        workspace.change(|plan| plan.delete(&path, flag)),
                        (removed == 1 || removed > 1 && flag).then_some(()),
                    )
                }
                5 => (
                    workspace.change(|plan| plan.rename(&path, &other, flag)),
                    next.transfer(&path, &other, flag, true, directory_mode),
                ),
                _ => (
                    workspace.change(|plan| plan.copy(&path, &other, flag)),
                    next.transfer(&path, &other, flag, false, directory_mode),
                ),
            };
            let context =
                format!("seed {seed}, step {step}: kind {kind} on {path}, {other}, {flag}");
            assert_eq!(real.is_ok(), expected.is_some(), "{context}: {real:?}");
            if let Ok(Some(id)) = real {
                made[kind] += 1;
                undoable.push((id, std::mem::replace(&mut model, next)));
            }
            assert_eq!(snapshot(&workspace), model, "{context}");
        }
        for (id, before) in undoable.into_iter().rev() {
            assert_eq!(
                workspace
                    .editor
                    .undo(&workspace.sandbox, &id)
                    .map(drop)
                    .map_err(|error| error.to_string()),
                Ok(()),
                "seed {seed}"
            );
            assert_eq!(snapshot(&workspace), before, "seed {seed}, undoing {id}");
        }
    }
    assert!(made.iter().all(|count| *count >= 10), "{made:?}");
}
