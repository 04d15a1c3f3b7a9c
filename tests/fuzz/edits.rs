//! An edit of any bytes is refused, or changes only what it matched.
#![no_main]

use fs_edit::{Edit, Editor};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: (bool, &str, &str, &[u8])| {
    let (replace_all, old, new, bytes) = input;
    let fuzz::World { home, sandbox, .. } = &*fuzz::WORLD;
    std::fs::write(home.path().join("R/f"), bytes).unwrap();
    let edits = [Edit { old_text: old.into(), new_text: new.into(), replace_all }];
    let editor = Editor::new(sandbox.clone(), home.path(), Default::default());
    if let Ok(difference) = editor.preview(sandbox, |plan| plan.edit("f", &edits)) {
        assert!(difference.count == 1 || replace_all);
        difference.hunks(2, fuzz::BUDGET);
    }

    // Putting back what was taken out must give the very same bytes.
    let Some(mut file) =
        fs_text::Editable::new(bytes.to_vec()).filter(|_| old.is_ascii() && new.is_ascii())
    else {
        return;
    };
    let Some(start) = file.text().find(old) else { return };
    let mut splice = |from: &str, to: &str| {
        file.splice(&[fs_text::Splice { range: start..start + from.len(), text: to.into() }])
    };
    if splice(old, new).is_ok() && splice(new, old).is_ok() {
        assert_eq!(file.into_bytes(), bytes);
    }
});
