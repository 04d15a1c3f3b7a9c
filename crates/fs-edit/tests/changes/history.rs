use std::time::Duration;

use super::*;

#[test]
fn undo_never_overwrites_later_work() {
    type Change = fn(&mut Plan<'_>) -> fs_edit::Result<()>;
    let changes: [(Change, &str); 7] = [
        (|plan| plan.write("d/a", "new", Overwrite::Yes).map(drop), "d/a"),
        (|plan| plan.append("d/a", "er").map(drop), "d/a"),
        (|plan| plan.delete("d", NonEmpty::Delete).map(drop), "d/a"),
        (|plan| plan.rename("d/a", "b", Overwrite::No).map(drop), "b"),
        (|plan| plan.rename("d/a", "b", Overwrite::No).map(drop), "d/a"),
        (|plan| plan.copy("d", "e", Overwrite::No).map(drop), "e/later"),
        (|plan| plan.create_directory("e").map(drop), "e/later"),
    ];
    for (change, later) in changes {
        let workspace = Workspace::new(Limits::default());
        workspace.write("d/a", "old");
        let id = workspace.change(change).unwrap().unwrap();
        workspace.write(later, "own");
        assert_eq!(workspace.undo(&id), Err(CHANGED), "{later}");
        assert_eq!(fs::read_to_string(workspace.path(later)).unwrap(), "own");
    }
}

#[test]
fn a_file_changed_after_planning_fails_the_whole_change() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("a", "old");
    let outcome = workspace.change(|plan| {
        plan.write("a", "new", Overwrite::Yes)?;
        plan.write("b", "new", Overwrite::No)?;
        workspace.write("b", "new");
        Ok(())
    });
    assert_eq!(outcome, Err(CHANGED));
    assert_eq!(
        ["a", "b"].map(|name| fs::read_to_string(workspace.path(name)).unwrap()),
        ["old", "new"]
    );
}

#[test]
fn deletions_have_room_of_their_own_and_never_stop_small_changes() {
    let limits = Limits { history_bytes: 200_000, ..Limits::default() };
    let workspace = Workspace::new(limits);
    for (name, length) in [("a", 90_000), ("huge", 195_000), ("large", 50_000), ("small", 10)] {
        workspace.write(name, &"x".repeat(length));
    }
    let rewrite = || workspace.change(|plan| plan.write("a", &"y".repeat(90_000), Overwrite::Yes));
    let delete = |name| workspace.change(|plan| plan.delete(name, NonEmpty::Refuse));

    let earlier = rewrite().unwrap().unwrap();
    let deletion = delete("huge").unwrap().unwrap();
    assert_eq!(workspace.undo(&earlier), Ok(()));
    assert!(delete("small").is_ok());
    assert_eq!(delete("large"), Err(ErrorKind::HistoryFull));

    let rewrites = [(); 3].map(|()| rewrite().unwrap().unwrap());
    assert_eq!(workspace.undo(&rewrites[0]), Err(ErrorKind::NoSuchChange));
    let history = fs_edit::History::new(&workspace.home.path().join("state"), limits);
    assert_eq!(history.forget(&deletion).unwrap().summary, "delete huge");
    assert!(delete("large").is_ok());
}

#[test]
fn a_refused_undo_names_the_obstacle_and_the_change_that_caused_it() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("a/x", "old");
    workspace.write("a/y", "old");
    let refusal = |id: &str| workspace.editor.undo(&workspace.sandbox, id).unwrap_err().to_string();
    let deletion = workspace.change(|plan| plan.delete("a/x", NonEmpty::Refuse)).unwrap().unwrap();
    let edit = workspace.change(|plan| plan.write("a/y", "new", Overwrite::Yes)).unwrap().unwrap();
    let moved = workspace.change(|plan| plan.rename("a", "b", Overwrite::No)).unwrap().unwrap();

    let advice = format!("is no longer there; first undo the later change {moved} (move a to b)");
    assert!(refusal(&deletion).ends_with(&format!("the directory a {advice}")));
    assert!(refusal(&edit).ends_with(&format!("a/y {advice}")));

    assert_eq!(workspace.undo(&moved), Ok(()));
    workspace.write("a/y", "own");
    assert!(refusal(&edit).contains("a/y has changed since; no later change"));
}

#[test]
fn undoing_a_move_leaves_alone_another_directory_of_that_name() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("m/a", "old");
    let moved = workspace.change(|plan| plan.rename("m", "n", Overwrite::No)).unwrap().unwrap();
    let deletion = workspace.change(|plan| plan.delete("n", NonEmpty::Delete)).unwrap().unwrap();
    workspace.write("n/other", "unrelated");

    let refusal = workspace.editor.undo(&workspace.sandbox, &moved).unwrap_err().to_string();
    assert!(refusal.contains(&format!("first undo the later change {deletion}")), "{refusal}");
    assert!(workspace.path("n/other").exists());
}

#[test]
fn a_deletion_is_undone_although_its_directory_has_gone() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("a/x", "old");
    let moved = workspace.change(|plan| plan.rename("a", "b", Overwrite::No)).unwrap().unwrap();
    let deletion = workspace.change(|plan| plan.delete("b/x", NonEmpty::Refuse)).unwrap().unwrap();
    assert_eq!(workspace.undo(&moved), Ok(()));

    let undone = workspace.editor.undo(&workspace.sandbox, &deletion).unwrap();
    assert_eq!(undone.remarks[0].to_string(), "b/ was gone, so it was made again");
    assert_eq!(fs::read_to_string(workspace.path("b/x")).unwrap(), "old");
}

/// Makes the finished change `id` look as if its process had died just before the end.
pub(super) fn interrupt(workspace: &Workspace, id: &str) {
    let history = workspace.home.path().join("state/undo");
    let name = format!("{}.change", id.split_once('-').unwrap().0);
    fs::rename(history.join("done").join(&name), history.join("unfinished").join(&name)).unwrap();
}

#[test]
fn a_rolled_back_change_is_listed_only_while_it_holds_something_that_is_not_back() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("d/a", "old");
    let recent = || workspace.editor.recent(&workspace.sandbox, 10).unwrap();

    let copy = workspace.change(|plan| plan.copy("d", "e", Overwrite::No)).unwrap().unwrap();
    interrupt(&workspace, &copy);
    workspace.write("e/.DS_Store", "");
    workspace.editor.recover().unwrap();
    assert!(recent().is_empty() && !workspace.path("e/a").exists());

    let write = workspace.change(|plan| plan.write("d/a", "new", Overwrite::Yes)).unwrap().unwrap();
    interrupt(&workspace, &write);
    workspace.write("d/a", "own");
    workspace.editor.recover().unwrap();
    assert_eq!(recent()[0].summary, "interrupted: write d/a");
    assert_eq!(workspace.undo(&write), Err(CHANGED));
    workspace.write("d/a", "new");
    assert_eq!(workspace.undo(&write), Ok(()));
    assert_eq!(fs::read_to_string(workspace.path("d/a")).unwrap(), "old");
}

#[test]
fn changes_expire_as_their_own_server_promised_and_a_lost_ledger_is_rebuilt() {
    let mut workspace = Workspace::new(Limits::default());
    let kept = workspace.change(|plan| plan.write("a", "", Overwrite::No)).unwrap().unwrap();
    let hasty = Limits { history_time: Duration::ZERO, ..Limits::default() };
    workspace.editor =
        Editor::new(workspace.sandbox.clone(), &workspace.home.path().join("state"), hasty);
    let expired = workspace.change(|plan| plan.write("b", "", Overwrite::No)).unwrap().unwrap();
    let history = workspace.home.path().join("state/undo");

    fs::write(history.join("ledger"), "torn").unwrap();
    assert_eq!(
        [expired, kept].map(|id| workspace.undo(&id)),
        [Err(ErrorKind::NoSuchChange), Ok(())]
    );
}

/// The bytes here are format 1 as it was released. They must stay undoable, so never edit them.
#[test]
fn a_change_stored_in_format_1_can_be_undone() {
    let workspace = Workspace::new(Limits::default());
    ["edited", "log", "made/moved"].iter().for_each(|name| workspace.write(name, "oldnew"));
    let digest = |text: &str| {
        format!(
            r#"{{"length":{},"hash":{}}}"#,
            text.len(),
            xxhash_rust::xxh3::xxh3_128(text.as_bytes())
        )
    };
    let record = r#"{"id":"7-00ab","time":1800000000,"expires":4000000000,"summary":"several","tag":171,"steps":[
        {"put":{"uri":"TOP/edited","before":{"file":{"contents":{"offset":24,"digest":OLD},"attributes":
            {"mode":420,"owner":null,"extended":[],"modified":{"secs":1,"nanos":0}}}},"after":{"file":BOTH}}},
        {"append":{"uri":"TOP/log","length":3,"added":{"offset":27,"digest":NEW}}},
        {"put":{"uri":"TOP/gone","before":{"directory":{"mode":493,"owner":null,"extended":[],"modified":null}},"after":null}},
        {"parent":{"uri":"TOP/made"}},
        {"rename":{"from":"TOP/moved","to":"TOP/made/moved","moved":{"file":BOTH},"replaced":null}}]}"#;
    let record = record
        .replace("OLD", &digest("old"))
        .replace("NEW", &digest("new"))
        .replace("BOTH", &digest("oldnew"));
    let record = record
        .replace("TOP", &workspace.sandbox.uri(&fs_sandbox::ResolvedPath::TOP).unwrap())
        .into_bytes();
    let ending =
        [record.len() as u64, xxhash_rust::xxh3::xxh3_64(&record)].map(u64::to_le_bytes).concat();
    let done = workspace.home.path().join("state/undo/done");
    fs::create_dir_all(&done).unwrap();
    fs::write(
        done.join("7.change"),
        [b"local-mcp-server undo 1\noldnew", &record[..], &ending].concat(),
    )
    .unwrap();

    assert_eq!(workspace.undo("7-00ab"), Ok(()));
    assert_eq!(
        ["edited", "log", "moved"].map(|name| fs::read_to_string(workspace.path(name)).unwrap()),
        ["old", "old", "oldnew"]
    );
    assert!(workspace.path("gone").is_dir() && !workspace.path("made").exists());
}

#[test]
fn a_change_to_many_files_that_fails_late_leaves_none_changed_and_nothing_behind() {
    for spoilt in [0, 15, 16, 39] {
        let workspace = Workspace::new(Limits::default());
        let names = Vec::from_iter((0..40).map(|number| format!("d/{number}")));
        names
            .iter()
            .filter(|name| **name != names[spoilt])
            .for_each(|name| workspace.write(name, "old"));
        let outcome = workspace.change(|plan| {
            for name in &names {
                plan.write(name.as_str(), "new", Overwrite::Yes)?;
            }
            workspace.write(&names[spoilt], "own");
            Ok(())
        });
        assert_eq!(outcome, Err(CHANGED));
        for name in &names {
            let expected = if *name == names[spoilt] { "own" } else { "old" };
            assert_eq!(fs::read_to_string(workspace.path(name)).unwrap(), expected);
        }
        assert_eq!(fs::read_dir(workspace.path("d")).unwrap().count(), 40);
    }
}
