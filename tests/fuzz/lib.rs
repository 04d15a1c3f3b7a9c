//! What the fuzz targets share: a small served folder, and a canary that must never be seen.

use std::sync::LazyLock;

use fs_sandbox::{Folder, Sandbox};
use mcp_dispatch::{Dispatcher, Session};
use serde_json::Value;

/// What the files hold that are outside the folder or denied.
pub const CANARY: &str = "canary-7f3a9c";

/// The most text in a reply.
pub const BUDGET: usize = 400;

/// A folder and a server of it.
#[derive(Debug)]
pub struct World {
    /// Holds the folder `R`, and the canary beside it.
    pub home: tempfile::TempDir,
    /// Of `R`, writable.
    pub sandbox: Sandbox,
    /// The reading tools.
    pub dispatcher: Dispatcher,
}

/// The one world of this process.
pub static WORLD: LazyLock<World> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(home.path().join("R/d")).unwrap();
    let long = "line é\r\n".repeat(200);
    for (path, bytes) in [
        ("out", CANARY.as_bytes()),
        ("R/.env", CANARY.as_bytes()),
        ("R/d/x", CANARY.as_bytes()),
        ("R/a", long.as_bytes()),
        ("R/d/b", b"\xff\xfea\0\n\0"),
        ("R/c", &[0; 999]),
    ] {
        std::fs::write(home.path().join(path), bytes).unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("R/l", "d"), ("R/o", ".."), ("R/e", ".env")] {
        std::os::unix::fs::symlink(target, home.path().join(link)).unwrap();
    }
    let sandbox = Sandbox::builder()
        .folder(Folder::new(home.path().join("R")).writable())
        .deny("d/x")
        .build()
        .unwrap();
    let tools = fs_tools::FileTools::new(sandbox.clone()).limits(fs_tools::Limits {
        reply_bytes: BUDGET,
        max_reply_bytes: BUDGET,
        ..Default::default()
    });
    World {
        home,
        sandbox,
        dispatcher: tools.add_to(Dispatcher::builder("fuzz", "0")).unwrap().build(),
    }
});

/// Calls a tool, which must answer within the budget and keep the canary to itself. Gives its text.
pub fn call(tool: &str, arguments: Value) -> String {
    let quotes_canary = arguments.to_string().contains(CANARY);
    let result = WORLD.dispatcher.call_tool(&Session::new("fuzz"), tool, arguments).unwrap();
    let text = result.first_text().unwrap();
    assert!(text.len() <= BUDGET && (quotes_canary || !text.contains(CANARY)), "{text}");
    assert!(
        !result.is_error || fs_tools::ErrorCode::of(&result).is_some() && !text.contains('\n'),
        "{text}"
    );
    text.to_owned()
}
