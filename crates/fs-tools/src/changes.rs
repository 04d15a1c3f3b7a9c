//! What the writing tools share: the editor, and this process's own changes.

use fs_edit::{Change, Editor, Plan};
use parking_lot::Mutex;

use crate::ErrorCode;
use crate::call::Call;
use crate::error::Result;

/// `undo` without an id walks back no further than this.
const MAX_REMEMBERED: usize = 10_000;

pub(crate) struct Changes {
    pub(crate) editor: Editor,
    /// The ids of the changes made over stdio and not undone, oldest first.
    pub(crate) own: Mutex<Vec<String>>,
}

impl Changes {
    pub(crate) fn new(editor: Editor) -> Self {
        Self { editor, own: Mutex::default() }
    }
}

impl Call<'_> {
    pub(crate) fn changes(&self) -> Result<&Changes> {
        self.changes.ok_or_else(|| ErrorCode::ReadOnly.because("this server changes nothing"))
    }

    /// Whether this process serves one client, so that its latest change is the caller's.
    pub(crate) fn is_sole_client(&self) -> bool {
        self.context.transport() == "stdio"
    }

    /// Makes the change that `describe` plans, or only plans it in a `dry_run`.
    pub(crate) fn change<T>(
        &self,
        dry_run: bool,
        mut describe: impl FnMut(&mut Plan<'_>) -> fs_sandbox::Result<T>,
    ) -> Result<(Option<Change>, T)> {
        let Changes { editor, own } = self.changes()?;
        if dry_run {
            return Ok((None, editor.preview(self.sandbox, describe)?));
        }
        // Held throughout, so that ids are remembered in the order the changes were made.
        let mut own = self.is_sole_client().then(|| own.lock());
        let (change, report) = editor.change(self.sandbox, |plan| {
            let report = describe(plan)?;
            // The last moment at which a client that has given up can be spared the change.
            if self.context.is_cancelled() {
                Err(fs_sandbox::Error::new(fs_sandbox::ErrorKind::Io, "the call was cancelled"))
            } else {
                Ok(report)
            }
        })?;
        if let (Some(own), Some(change)) = (&mut own, &change) {
            own.push(change.id.clone());
            let excess = own.len().saturating_sub(MAX_REMEMBERED);
            own.drain(..excess);
        }
        Ok((change, report))
    }
}
