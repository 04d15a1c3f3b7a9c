//! The event streams that are open.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use http::{Response, StatusCode};
use mcp_dispatch::Session;
use mcp_dispatch::sync::Mutex;

use crate::body::Body;
use crate::channel::{Channel, Receiver, Sender};
use crate::refusal::Refusal;

pub(crate) struct Streams {
    capacity: usize,
    open: Mutex<HashMap<String, Open>>,
}

#[derive(Clone)]
pub(crate) struct Open {
    channel: Arc<Channel>,
    /// A session that lasts as long as the stream.
    pub(crate) session: Option<Session>,
    /// Where replies go, for a stream that clients post to by its id.
    pub(crate) inbox: Option<Arc<Sender>>,
}

impl Streams {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, open: Mutex::default() }
    }

    /// Refuses a stream that would stay open, if there are enough of those. A call's own stream is
    /// bounded by the limits on calls.
    pub(crate) fn require_room(&self) -> Result<(), Refusal> {
        let mut open = self.open.lock();
        if open.len() >= self.capacity {
            open.retain(|_, stream| !stream.channel.has_ended());
        }
        if open.len() >= self.capacity { Err(Refusal::busy()) } else { Ok(()) }
    }

    /// Makes `receiver` a response, and gives the stream's unguessable id.
    pub(crate) fn respond(
        &self,
        receiver: Receiver,
        inbox: Option<Arc<Sender>>,
    ) -> (String, Response<Body>) {
        let id = BASE64.encode(crate::sessions::nonce());
        self.open.lock().insert(
            id.clone(),
            Open {
                channel: receiver.channel.clone(),
                session: receiver.owned_session.clone(),
                inbox,
            },
        );
        // The last header keeps nginx from holding events back.
        let headers = [
            ("content-type", "text/event-stream"),
            ("cache-control", "no-store"),
            ("x-accel-buffering", "no"),
        ];
        (id, crate::body::response(StatusCode::OK, &headers, Body::events(receiver)))
    }

    pub(crate) fn get(&self, id: &str) -> Option<Open> {
        self.open.lock().get(id).filter(|stream| !stream.channel.has_ended()).cloned()
    }

    /// Forgets streams that have ended, and keeps quiet ones alive.
    pub(crate) fn sweep(&self, heartbeat: Duration) {
        let ended: Vec<_> =
            self.open.lock().extract_if(|_, stream| stream.channel.has_ended()).collect();
        // A stream that overflowed has ended while its stalled connection lingers.
        ended.iter().filter_map(|(_, stream)| stream.session.as_ref()).for_each(Session::abort);
        for stream in self.all() {
            stream.session.inspect(Session::expire_waiting);
            Instant::now()
                .checked_sub(heartbeat)
                .inspect(|since| stream.channel.beat_if_quiet(*since));
        }
    }

    /// Ends every stream gracefully.
    pub(crate) fn close(&self) {
        for stream in self.all() {
            stream.session.inspect(Session::close);
            stream.channel.end();
        }
    }

    fn all(&self) -> Vec<Open> {
        self.open.lock().values().cloned().collect()
    }
}
