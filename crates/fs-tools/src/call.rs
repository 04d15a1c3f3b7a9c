//! What a running tool has to work with.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fs_content::{Contents, Encodings, Named, Outliner, Portion};
use fs_edit::Editor;
use fs_outline::Outline;
use fs_sandbox::{AnyPath, File, Sandbox};
use fs_search::{Index, Ranker, Scope, Search};
use fs_text::{Buffer, Bytes, Format, Kind, Opened, PageSize};
use mcp_dispatch::Context;
use serde::Serialize;

use crate::cursor::Cursors;
use crate::error::{ErrorCode, Result, ToolError};
use crate::format::quoted;
use crate::items::Items;
use crate::limits::Limits;
use crate::reply::Reply;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// What all tools, resources and prompts have in common.
#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) limits: Limits,
    pub(crate) converter: Arc<fs_text::Converter>,
    pub(crate) encodings: Encodings,
    pub(crate) editor: Option<Editor>,
    pub(crate) outliner: Outliner,
    pub(crate) ranker: Ranker,
    /// A thread is reading files for the ranker.
    pub(crate) is_reading_ahead: AtomicBool,
}

impl Shared {
    pub(crate) fn contents(&self) -> Contents<'_> {
        Contents { converter: Some(&self.converter), encodings: &self.encodings }
    }
}

/// The encoding that an `encoding` argument names.
pub(crate) fn named_encoding(label: Option<&str>) -> Result<Option<Named>> {
    let Some(label) = label else { return Ok(None) };
    let unknown = || {
        ToolError::invalid(format!(
            "encoding {} is not one such as {}",
            quoted(label),
            Named::EXAMPLES
        ))
    };
    Named::of(label).map(Some).ok_or_else(unknown)
}

/// What one tool may reach.
pub(crate) struct ToolAccess {
    pub(crate) sandbox: Sandbox,
    pub(crate) index: Option<Arc<Index>>,
}

/// What a running file tool has to work with.
pub struct Call<'a> {
    index: Option<&'a Index>,
    /// The caller's, narrowed to what this tool may touch.
    pub sandbox: &'a Sandbox,
    /// The bounds on its reply and its time.
    pub limits: &'a Limits,
    /// The caller, progress and cancellation.
    pub context: &'a Context<'a>,
    pub(crate) shared: &'a Arc<Shared>,
    pub(crate) converter: &'a fs_text::Converter,
    pub(crate) encodings: &'a Encodings,
    pub(crate) editor: Option<Cow<'a, Editor>>,
    /// What the reply must say about the arguments.
    pub(crate) notes: Vec<String>,
    started: Instant,
    progress_reports: AtomicU64,
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        ToolAccess { sandbox, index }: &'a ToolAccess,
        shared: &'a Arc<Shared>,
        context: &'a Context<'a>,
    ) -> Self {
        let Shared { limits, converter, encodings, editor, .. } = &**shared;
        let editor = editor.as_ref().map(|editor| match context.principal() {
            Some(user) => Cow::Owned(editor.for_user(&user.name)),
            None => Cow::Borrowed(editor),
        });
        Self {
            sandbox,
            index: index.as_deref(),
            limits,
            context,
            shared,
            converter,
            encodings,
            editor,
            notes: Vec::new(),
            started: Instant::now(),
            progress_reports: 0.into(),
        }
    }

    /// A search of `scope`, with the index if there is one.
    pub fn search(&self, scope: &Scope) -> fs_sandbox::Result<Search<'a>> {
        let mut search = Search::new(self.sandbox, scope)?;
        if let Some(index) = self.index {
            search = search.indexed(index);
        }
        Ok(search)
    }

    /// The encodings for a call on one file, whose `encoding` argument is `label`.
    pub(crate) fn encodings_for_one(&self, label: Option<&str>) -> Result<Encodings> {
        Ok(self.encodings.for_one_file(named_encoding(label)?))
    }

    /// The encodings for a call on what `search` reaches.
    pub(crate) fn encodings_for(
        &self,
        search: &Search<'_>,
        label: Option<&str>,
    ) -> Result<Encodings> {
        if search.walk().single_entry().is_some() {
            return self.encodings_for_one(label);
        }
        Ok(self.encodings.for_many_files(named_encoding(label)?))
    }

    /// An empty reply, with the notes on the arguments.
    pub fn reply(&self) -> Reply {
        Reply::new(self.limits.reply_bytes, self.notes.clone())
    }

    /// Like [`Self::reply`], with the budget that a `max_bytes` argument asks for.
    pub(crate) fn reply_of_size(&self, max_bytes: Option<usize>) -> Result<Reply> {
        let mut reply = self.reply();
        if let Some(asked) = max_bytes {
            if asked < Limits::MIN_REPLY_BYTES {
                let least = Limits::MIN_REPLY_BYTES;
                return Err(ToolError::invalid(format!("max_bytes must be at least {least}")));
            }
            reply.budget = asked.min(self.limits.max_reply_bytes.max(reply.budget));
        }
        Ok(reply)
    }

    /// The page of `lines` that starts at `cursor`, with a cursor for the rest if they don't all fit.
    ///
    /// `identity` is the tool's name and the arguments that decide the lines. A cursor is good only
    /// with the same one.
    pub fn page_of(
        &self,
        identity: &impl Serialize,
        cursor: Option<&str>,
        lines: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Result<Reply> {
        let cursors = Cursors::of(identity);
        let start = cursors.read(cursor)?.unwrap_or(0);
        let mut page = Items::new(self.limits.reply_bytes, usize::MAX);
        for (index, line) in lines.into_iter().enumerate().skip(start) {
            if page.push(index, &format!("{line}\n")).is_break() {
                break;
            }
        }
        page.finish(|_, next| {
            let mut reply = self.reply();
            reply.cursor = next.map(|next| cursors.write(next));
            Ok(reply)
        })
    }

    /// All the text of the file at `path` as `read_file` gives it, so decoded, or extracted from a
    /// document. Fails if there is more than `max_bytes` of it.
    pub fn read_text<'p>(&self, path: impl Into<AnyPath<'p>>, max_bytes: usize) -> Result<String> {
        let file = self.sandbox.open(path)?;
        let path = file.path();
        let interrupt = || self.context.is_cancelled();
        let portion =
            Portion { enough_bytes: max_bytes, interrupt: &interrupt, ..Portion::default() };
        let contents = Contents { converter: Some(self.converter), encodings: self.encodings };
        let mut buffer = Buffer::default();
        let opened = contents.open(file.clone(), &mut buffer, &portion);
        let Opened::Text(mut text, _) =
            opened.map_err(|cause| ToolError::converting(path, cause))?
        else {
            return Err(ErrorCode::Unsupported.because(format!("{path} is not text")));
        };
        let page = text.page(text.start(), PageSize::bytes(max_bytes));
        let page = page.map_err(|cause| ToolError::converting(path, cause))?;
        if !page.is_last {
            let why = format!("{path} has over {max_bytes} bytes of text");
            return Err(ErrorCode::TooLarge.because(why));
        }
        Ok(page.text)
    }

    /// The definitions or headings of `file`, unless files of its kind have none.
    pub fn outline(&self, file: &File) -> Result<Option<Outline>> {
        self.outline_in(file, self.encodings)
    }

    pub(crate) fn outline_in(&self, file: &File, encodings: &Encodings) -> Result<Option<Outline>> {
        let contents = Contents { converter: Some(self.converter), encodings };
        let outline =
            contents.outline(file, &self.shared.outliner, &|| self.context.is_cancelled());
        outline.map_err(|cause| ToolError::converting(file.path(), cause))
    }

    /// Whether `file` is a folder in all but name.
    pub(crate) fn is_archive(&self, file: &File) -> bool {
        let has_no_text =
            |format: &dyn Format| matches!(format.kind(), Kind::Archive | Kind::Compressed(_));
        let format = fs_text::format_of(
            &mut Bytes::new(file.clone(), &mut Buffer::default()),
            file.path().name(),
        );
        format.is_ok_and(|format| format.is_some_and(has_no_text))
            && self.sandbox.list(file.path()).is_ok()
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether a search or listing should return what it has. Asking also reports progress.
    pub fn should_stop(&self) -> bool {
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

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("context", self.context).finish_non_exhaustive()
    }
}
