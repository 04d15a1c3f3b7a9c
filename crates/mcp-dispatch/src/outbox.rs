//! Where the dispatcher's messages go.

use std::sync::Arc;

use crate::sync::Mutex;

use mcp_protocol::{ErrorCode, ForRevision, RequestId, Revision, RpcError, encode};

/// Once a batch's replies come to this, its remaining calls are refused.
const MAX_BATCH_REPLY_BYTES: usize = 4 << 20;

/// The way back to a client, provided by a transport.
///
/// The dispatcher holds an outbox for as long as it may have something to say through it. One made
/// for a single request is therefore dropped when that request is over, replied to or not.
pub trait Outbox: Send + Sync + 'static {
    /// Sends a notification or a request.
    fn send(&self, message: Vec<u8>);

    /// Sends a response, or a batch of them.
    fn reply(&self, reply: Reply) {
        self.send(reply.json);
    }

    /// Whether the client has gone, so that nothing should wait on its behalf.
    fn is_closed(&self) -> bool {
        false
    }

    /// Whether so much is waiting to be sent that a further call should be refused, not run.
    fn is_full(&self) -> bool {
        false
    }

    /// Whether [`Self::send`] reaches the client, as a question must.
    fn can_send(&self) -> bool {
        true
    }
}

/// A response, with what a transport needs to choose a status for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// One line of JSON.
    pub json: Vec<u8>,
    /// The error's code, if it is an error.
    pub error: Option<ErrorCode>,
    /// The revision that it is written in.
    pub revision: Revision,
    /// The request that it answers, for a transport that must send an error in its place.
    pub id: Option<RequestId>,
}

impl Reply {
    pub(crate) fn success(id: Option<&RequestId>, json: Vec<u8>, revision: Revision) -> Self {
        Self { json, error: None, revision, id: id.cloned() }
    }

    pub(crate) fn failure(id: Option<&RequestId>, mut error: RpcError, revision: Revision) -> Self {
        error.fit(revision);
        Self {
            json: encode::error(id, &error, revision),
            error: Some(error.code),
            revision,
            id: id.cloned(),
        }
    }
}

/// Gathers the replies to a batch, and sends them as one array once no call holds it any more.
pub(crate) struct BatchOutbox {
    outbox: Arc<dyn Outbox>,
    revision: Revision,
    array: Mutex<Vec<u8>>,
}

impl BatchOutbox {
    pub(crate) fn new(outbox: Arc<dyn Outbox>, revision: Revision) -> Self {
        Self { outbox, revision, array: Mutex::default() }
    }
}

impl Outbox for BatchOutbox {
    fn send(&self, message: Vec<u8>) {
        self.outbox.send(message);
    }

    fn reply(&self, reply: Reply) {
        let mut array = self.array.lock();
        let separator = if array.is_empty() { b'[' } else { b',' };
        array.push(separator);
        array.extend(reply.json);
    }

    fn is_closed(&self) -> bool {
        self.outbox.is_closed()
    }

    fn is_full(&self) -> bool {
        self.array.lock().len() > MAX_BATCH_REPLY_BYTES || self.outbox.is_full()
    }

    fn can_send(&self) -> bool {
        self.outbox.can_send()
    }
}

impl Drop for BatchOutbox {
    fn drop(&mut self) {
        let mut array = std::mem::take(self.array.get_mut());
        if !array.is_empty() {
            array.push(b']');
            self.outbox.reply(Reply::success(None, array, self.revision));
        }
    }
}

/// Keeps messages in memory.
#[derive(Default)]
pub(crate) struct MemoryOutbox(pub(crate) Mutex<Vec<String>>);

impl Outbox for MemoryOutbox {
    fn send(&self, message: Vec<u8>) {
        self.0.lock().push(String::from_utf8(message).expect("JSON is UTF-8"));
    }
}
