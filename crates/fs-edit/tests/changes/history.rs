use std::time::Duration;

use super::*;

#[test]
fn undo_never_overwrites_later_work() {
    type Change = fn(&mut Plan<'_>) -> fs_sandbox::Result<()>;
    let changes: [(Change, &str); 7] = [
        (|plan| plan.write("d/a", "new", true).map(drop), "d/a"),
        (|plan| plan.append("d/a", "er").map(drop), "d/a"),
        (|plan| plan.delete("d", true).map(drop), "d/a"),
        (|plan| plan.rename("d/a", "b", false).map(drop), "b"),
        (|plan| plan.rename("d/a", "b", false).map(drop), "d/a"),
        (|plan| plan.copy("d", "e", false).map(drop), "e/later"),
        (|plan| plan.create_directory("e").map(drop), "e/later"),
    ];
    for (change, later) in changes {
        let workspace = Workspace::new(Limits::default());
        workspace.write("d/a", "old");
        let id = workspace.change(change).unwrap().unwrap();
        workspace.write(later, "own");
        assert_eq!(workspace.undo(&id), Err(ErrorKind::Changed), "{later}");
        assert_eq!(fs::read_to_string(workspace.path(later)).unwrap(), "own");
    }
}

#[test]
fn a_file_changed_after_planning_fails_the_whole_change() {
    let workspace = Workspace::new(Limits::default());
    workspace.write("a", "old");
    let outcome = workspace.change(|plan| {
        plan.write("a", "new", true)?;
        plan.write("b", "new", false)?;
        workspace.write("b", "new");
        Ok(())
    });
    assert_eq!(outcome, Err(ErrorKind::Changed));
    assert_eq!(
        ["a", "b"].map(|name| fs::read_to_string(workspace.path(name)).unwrap()),
        ["old", "new"]
    );
}

#[test]
fn old_changes_make_way_but_deletions_do_not() {
    let workspace = Workspace::new(Limits { history_bytes: 100_000, ..Limits::default() });
    ["a", "b", "c"].iter().for_each(|name| workspace.write(name, &"x".repeat(40_000)));
    let rewrite = |name| workspace.change(|plan| plan.write(name, &"y".repeat(40_000), true));
    let deletion = workspace.change(|plan| plan.delete("a", false)).unwrap().unwrap();
    let dropped = rewrite("b").unwrap().unwrap();
    workspace.change(|plan| plan.delete("c", false)).unwrap();
    assert_eq!(workspace.undo(&dropped), Err(ErrorKind::NotFound));
    assert_eq!(rewrite("b"), Err(ErrorKind::TooLarge));
    assert_eq!(workspace.undo(&deletion), Ok(()));
    assert!(rewrite("b").is_ok());
}

#[test]
fn expired_changes_go_and_a_lost_ledger_is_rebuilt() {
    let workspace = Workspace::new(Limits::default());
    let ids = ["a", "b"]
        .map(|name| workspace.change(|plan| plan.write(name, "", false)).unwrap().unwrap());
    let history = workspace.home.path().join("state/undo");
    let long_ago = std::time::SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    fs::File::options()
        .write(true)
        .open(history.join("done/1.change"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    fs::write(history.join("ledger"), "torn").unwrap();
    assert_eq!(ids.map(|id| workspace.undo(&id)), [Err(ErrorKind::NotFound), Ok(())]);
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
    let record = r#"{"id":"7-00ab","time":1800000000,"summary":"several","tag":171,"steps":[
        {"put":{"uri":"TOP/edited","before":{"file":{"contents":{"offset":24,"digest":OLD},"attributes":
            {"mode":420,"owner":null,"extended":[],"modified":{"secs":1,"nanos":0}}}},"after":{"file":BOTH}}},
        {"append":{"uri":"TOP/log","length":3,"added":{"offset":27,"digest":NEW}}},
        {"put":{"uri":"TOP/gone","before":{"directory":{"mode":493}},"after":null}},
        {"parent":{"uri":"TOP/made"}},
        {"rename":{"from":"TOP/moved","to":"TOP/made/moved","moved":{"file":BOTH},"replaced":null}}]}"#;
    let record = record
        .replace("OLD", &digest("old"))
        .replace("NEW", &digest("new"))
        .replace("BOTH", &digest("oldnew"));
    let record = record.replace("TOP", &workspace.sandbox.uri("").unwrap()).into_bytes();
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
