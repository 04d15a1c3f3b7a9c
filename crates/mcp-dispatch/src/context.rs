//! What a running handler can see and do.

use std::sync::atomic::Ordering;

use mcp_protocol::{ForRevision, InputRequest, LogLevel, ServerNotification, encode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::call::Call;
use crate::{Catalog, Client, InputNeeded, Outcome};

/// The call that a handler is serving. It can be shared among the handler's threads.
pub struct Context<'a> {
    pub(crate) call: &'a Call,
}

impl Context<'_> {
    /// Who is calling, and what they can do.
    pub fn client(&self) -> &Client {
        &self.call.client
    }

    /// The label of the caller's [`crate::Session`], such as `stdio`.
    pub fn transport(&self) -> &str {
        self.call.session.label()
    }

    /// The server's tools and prompts.
    pub fn catalog(&self) -> &Catalog {
        &self.call.server.catalog
    }

    /// Whether the client no longer wants the result. Cheap enough to ask in a loop.
    pub fn is_cancelled(&self) -> bool {
        self.call.ticket.cancelled.load(Ordering::Relaxed)
    }

    /// Reports progress, if the client asked for that. A value that hasn't grown is not sent, since
    /// the protocol forbids it.
    pub fn progress(&self, progress: f64, total: Option<f64>, message: Option<&str>) {
        let Some(progress_token) = &self.call.progress_token else { return };
        let mut last = self.call.last_progress.lock();
        if progress.is_finite() && progress > *last {
            *last = progress;
            self.notify(ServerNotification::Progress { progress_token, progress, total, message });
        }
    }

    /// Sends a log message, if the client wants those of this level.
    pub fn log(&self, level: LogLevel, data: impl Into<Value>) {
        if self.call.log_level().is_some_and(|least| level >= least) {
            self.notify(ServerNotification::Log { level, data: data.into() });
        }
    }

    /// The answer to `request`, asking for it first if an earlier run hasn't.
    ///
    /// With `?`, the handler stops here and is run again from the top once the client has answered.
    /// So ask everything before changing anything.
    ///
    /// ```
    /// # use mcp_dispatch::{Context, Outcome, protocol::*};
    /// fn greet(context: &Context<'_>) -> Outcome<ToolResult> {
    ///     let form = serde_json::json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    ///     let answer: Elicitation = context.ask("name", InputRequest::form("Who are you?", form))?;
    ///     Ok(ToolResult::text(format!("Hello, {}", answer.content["name"])))
    /// }
    /// ```
    pub fn ask<T: DeserializeOwned>(&self, key: &str, request: InputRequest) -> Outcome<T> {
        self.answer(key).ok_or_else(|| InputNeeded::default().ask(key, request).into())
    }

    /// The answer under `key` from any earlier round, if there is one that reads as a `T`.
    pub fn answer<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.call.rounds.answers.get(key)?.parse().ok()
    }

    /// The state that the last run left with [`InputNeeded::with_state`].
    pub fn state(&self) -> Option<&str> {
        self.call.rounds.state.as_deref()
    }

    fn notify(&self, mut notification: ServerNotification<'_>) {
        if !self.is_cancelled() {
            notification.fit(self.client().revision);
            self.call.outbox.send(encode::notification(&notification));
        }
    }
}
