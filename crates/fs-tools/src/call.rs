//! What a running tool has to work with.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fs_sandbox::Sandbox;
use mcp_dispatch::Context;

use crate::Limits;
use crate::changes::Changes;
use crate::reply::Reply;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// What all tools, resources and prompts have in common.
#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) limits: Limits,
    pub(crate) converter: fs_text::Converter,
    pub(crate) changes: Option<Changes>,
}

pub(crate) struct Call<'a> {
    /// Narrowed to what this tool may touch.
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) limits: &'a Limits,
    pub(crate) context: &'a Context<'a>,
    pub(crate) converter: &'a fs_text::Converter,
    pub(crate) changes: Option<&'a Changes>,
    /// What the reply must say about the arguments.
    pub(crate) notes: Vec<String>,
    started: Instant,
    progress_reports: AtomicU64,
}

impl<'a> Call<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, shared: &'a Shared, context: &'a Context<'a>) -> Self {
        let Shared { limits, converter, changes } = shared;
        Self {
            sandbox,
            limits,
            context,
            converter,
            changes: changes.as_ref(),
            notes: Vec::new(),
            started: Instant::now(),
            progress_reports: 0.into(),
        }
    }

    /// An empty reply, with the notes on the arguments.
    pub(crate) fn reply(&self) -> Reply {
        Reply::new(self.limits.reply_bytes, self.notes.clone())
    }

    /// Whether a search or listing should return what it has. Asking also reports progress.
    pub(crate) fn should_stop(&self) -> bool {
        let elapsed = self.started.elapsed();
        let due = (elapsed.as_millis() / PROGRESS_INTERVAL.as_millis()) as u64;
        if due > self.progress_reports.load(Relaxed)
            && due > self.progress_reports.fetch_max(due, Relaxed)
        {
            self.context.progress(elapsed.as_secs_f64(), None, Some("Searching"));
        }
        elapsed >= self.limits.search_time || self.context.is_cancelled()
    }
}
