//! One request that runs a handler: who sent it, and the way back to them.

use std::sync::Arc;
use std::time::Instant;

use mcp_protocol::{LogLevel, RawJson, RequestId, RpcError};
use serde::{Deserialize, Serialize};

use crate::caller::Client;
use crate::outbox::{Outbox, Reply};
use crate::session::{Session, Ticket};
use crate::sync::Mutex;
use crate::waiting::Answers;

pub(crate) struct Invocation {
    pub(crate) id: RequestId,
    pub(crate) session: Session,
    pub(crate) client: Arc<Client>,
    pub(crate) outbox: Arc<dyn Outbox>,
    pub(crate) ticket: Ticket,
    pub(crate) arrived: Instant,
    pub(crate) meta: Option<RawJson>,
    pub(crate) rounds: Rounds,
    pub(crate) progress_token: Option<RequestId>,
    pub(crate) last_progress: Mutex<f64>,
    pub(crate) stateless_log_level: Option<LogLevel>,
}

/// What earlier runs of one call have gathered.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rounds {
    pub(crate) count: u32,
    pub(crate) state: Option<String>,
    pub(crate) answers: Answers,
}

impl Invocation {
    pub(crate) fn new(
        id: RequestId,
        session: &Session,
        client: Arc<Client>,
        outbox: Arc<dyn Outbox>,
    ) -> Self {
        Self {
            ticket: session.admit(id.clone()),
            id,
            session: session.clone(),
            client,
            outbox,
            arrived: Instant::now(),
            meta: None,
            rounds: Rounds::default(),
            progress_token: None,
            last_progress: Mutex::new(f64::NEG_INFINITY),
            stateless_log_level: None,
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.ticket.cancellation.is_cancelled()
    }

    pub(crate) fn log_level(&self) -> Option<LogLevel> {
        if self.client.revision.is_stateless() {
            self.stateless_log_level
        } else {
            Some(self.session.state().log_level)
        }
    }

    pub(crate) fn failure(&self, error: RpcError) -> Reply {
        Reply::failure(Some(&self.id), error, self.client.revision)
    }
}
