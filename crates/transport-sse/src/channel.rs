//! The way from the dispatcher to one HTTP response.
//!
//! Sending never blocks. While a stream is backed up its calls are refused. A small reply always
//! goes out, since it may be all that tells of a change, and a large one with no room becomes an
//! error. Only a client whose queue overflows with other messages loses its stream.

use std::collections::VecDeque;
use std::sync::{Arc, MutexGuard};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use bytes::Bytes;
use mcp_dispatch::protocol::{RpcError, encode};
use mcp_dispatch::sync::Mutex;
use mcp_dispatch::{Outbox, Reply, Session};

use crate::budget::Budget;

const SMALL_EVENT_BYTES: usize = 2048;

/// What a response is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// One request's reply, as plain JSON. Anything sent before it is dropped.
    Reply,
    /// One request's reply: as plain JSON, unless something is sent before it.
    ReplyOrStream,
    /// Any number of messages and replies.
    Stream,
}

pub(crate) struct Channel {
    purpose: Purpose,
    budget: Arc<Budget>,
    max_queued_bytes: usize,
    state: Mutex<State>,
}

struct State {
    reply: Option<Start>,
    is_stream: bool,
    events: VecDeque<Bytes>,
    queued_bytes: usize,
    /// Nothing more will be queued.
    ended: bool,
    last_event: Instant,
    waker: Option<Waker>,
}

/// How a response begins.
pub(crate) enum Start {
    /// A reply, and the JSON to send for it.
    Json(Reply, Bytes),
    Stream,
    Nothing,
}

/// The dispatcher's end. Dropping it ends the response.
pub(crate) struct Sender(pub(crate) Arc<Channel>);

/// The client's end. Dropping it means that the client has gone.
pub(crate) struct Receiver {
    pub(crate) channel: Arc<Channel>,
    /// A session that exists only for this response.
    pub(crate) owned_session: Option<Session>,
}

impl Channel {
    pub(crate) fn open(
        purpose: Purpose,
        budget: &Arc<Budget>,
        max_queued_bytes: usize,
    ) -> (Arc<Sender>, Receiver) {
        let state = State {
            reply: None,
            is_stream: purpose == Purpose::Stream,
            events: VecDeque::new(),
            queued_bytes: 0,
            ended: false,
            last_event: Instant::now(),
            waker: None,
        };
        let channel = Arc::new(Self {
            purpose,
            budget: budget.clone(),
            max_queued_bytes,
            state: Mutex::new(state),
        });
        (Arc::new(Sender(channel.clone())), Receiver { channel, owned_session: None })
    }

    /// Queues one server-sent event. `data` must be one line.
    pub(crate) fn event(&self, name: &str, data: &[u8]) {
        if !self.push(event(name, data)) {
            #[cfg(feature = "tracing")]
            tracing::debug!("dropping a stream that isn't being read");
            self.state.lock().discard();
            self.end();
        }
    }

    /// Queues a comment if nothing has been queued since `since`.
    pub(crate) fn beat_if_quiet(&self, since: Instant) {
        let state = self.state.lock();
        if state.last_event <= since && state.events.is_empty() {
            drop(state);
            self.comment();
        }
    }

    pub(crate) fn comment(&self) {
        self.push(b":\n\n".to_vec());
    }

    /// Ends the response after what is queued.
    pub(crate) fn end(&self) {
        let mut state = self.state.lock();
        state.ended = true;
        wake(state);
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.state.lock().ended
    }

    /// Whether there was room. Large events leave some, for the errors that take their place.
    fn push(&self, event: Vec<u8>) -> bool {
        let mut state = self.state.lock();
        if state.ended {
            return true;
        }
        let room = if event.len() > SMALL_EVENT_BYTES {
            self.max_queued_bytes / 8 * 7
        } else {
            self.max_queued_bytes
        };
        let has_room = state.events.is_empty() || state.queued_bytes + event.len() <= room;
        state.is_stream = true;
        let Some(event) = has_room.then(|| self.budget.hold(event).ok()).flatten() else {
            return false;
        };
        enqueue(state, event);
        true
    }
}

fn event(name: &str, data: &[u8]) -> Vec<u8> {
    [b"event: ", name.as_bytes(), b"\ndata: ", data, b"\n\n"].concat()
}

fn enqueue(mut state: MutexGuard<'_, State>, event: Bytes) {
    state.queued_bytes += event.len();
    state.last_event = Instant::now();
    state.events.push_back(event);
    wake(state);
}

/// What is sent outside the budget when that has no room for `reply`. The limit on requests in
/// flight bounds how many of these there are.
fn in_place_of(reply: &Reply, json: &[u8]) -> Vec<u8> {
    if json.len() <= SMALL_EVENT_BYTES {
        return json.to_vec();
    }
    let error = RpcError::internal(
        "The call ran, and any change was made, but its reply was dropped because too many are waiting to be read",
    );
    encode::error(reply.id.as_ref(), &error, reply.revision)
}

impl State {
    fn discard(&mut self) {
        self.ended = true;
        self.queued_bytes = 0;
        self.events.clear();
    }
}

fn wake(mut state: MutexGuard<'_, State>) {
    let waker = state.waker.take();
    drop(state);
    if let Some(waker) = waker {
        waker.wake();
    }
}

impl Outbox for Sender {
    fn send(&self, message: Vec<u8>) {
        if self.0.purpose != Purpose::Reply {
            self.0.event("message", &message);
        }
    }

    fn reply(&self, mut reply: Reply) {
        let channel = &self.0;
        if channel.state.lock().is_stream {
            if !channel.push(event("message", &reply.json)) {
                enqueue(
                    channel.state.lock(),
                    event("message", &in_place_of(&reply, &reply.json)).into(),
                );
            }
            return;
        }
        let json = match channel.budget.hold(std::mem::take(&mut reply.json)) {
            Ok(json) => json,
            Err(json) => in_place_of(&reply, &json).into(),
        };
        let mut state = channel.state.lock();
        state.reply = Some(Start::Json(reply, json));
        state.ended = true;
        wake(state);
    }

    fn is_closed(&self) -> bool {
        self.0.has_ended()
    }

    fn is_full(&self) -> bool {
        self.0.state.lock().queued_bytes > self.0.max_queued_bytes / 2
    }

    fn can_send(&self) -> bool {
        self.0.purpose != Purpose::Reply
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl Receiver {
    pub(crate) async fn start(&self) -> Start {
        std::future::poll_fn(|context| {
            let mut state = self.channel.state.lock();
            match state.reply.take() {
                Some(reply) => Poll::Ready(reply),
                None if state.is_stream => Poll::Ready(Start::Stream),
                None if state.ended => Poll::Ready(Start::Nothing),
                None => {
                    state.waker = Some(context.waker().clone());
                    Poll::Pending
                }
            }
        })
        .await
    }

    pub(crate) fn poll_event(&self, context: &Context<'_>) -> Poll<Option<Bytes>> {
        let mut state = self.channel.state.lock();
        let event = state.events.pop_front();
        state.queued_bytes -= event.as_ref().map_or(0, Bytes::len);
        if event.is_some() || state.ended {
            return Poll::Ready(event);
        }
        state.waker = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.channel.state.lock().discard();
        if let Some(session) = &self.owned_session {
            session.abort();
        }
    }
}
