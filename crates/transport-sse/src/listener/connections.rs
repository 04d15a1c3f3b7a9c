//! Keeping count of connections, and choosing one to close when there are too many.
//!
//! Turning newcomers away would let silent connections lock everyone out. So the connection that
//! has gone longest without a request in progress makes way instead.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mcp_dispatch::sync::Mutex;
use tokio::sync::Notify;

#[derive(Default)]
pub(super) struct Connections(Mutex<State>);

#[derive(Default)]
struct State {
    open: usize,
    /// By when they became idle.
    idle: BTreeMap<u64, Arc<Notify>>,
    clock: u64,
}

/// One connection's place in the count.
pub(super) struct Connection {
    all: Arc<Connections>,
    pub(super) evicted: Arc<Notify>,
    idle_since: AtomicU64,
}

/// Keeps a connection from being evicted.
pub(super) struct Busy(Arc<Connection>);

impl Connections {
    pub(super) fn count(&self) -> usize {
        self.0.lock().open
    }

    pub(super) fn add(self: &Arc<Self>) -> Arc<Connection> {
        self.0.lock().open += 1;
        let connection = Connection {
            all: self.clone(),
            evicted: Arc::default(),
            idle_since: AtomicU64::new(0),
        };
        connection.become_idle();
        Arc::new(connection)
    }

    /// Whether there was an idle connection to close.
    pub(super) fn evict_one(&self) -> bool {
        self.0.lock().idle.pop_first().inspect(|(_, evicted)| evicted.notify_one()).is_some()
    }
}

impl Connection {
    pub(super) fn busy(self: &Arc<Self>) -> Busy {
        self.all.0.lock().idle.remove(&self.idle_since.load(Relaxed));
        Busy(self.clone())
    }

    fn become_idle(&self) {
        let mut state = self.all.0.lock();
        state.clock += 1;
        let now = state.clock;
        state.idle.remove(&self.idle_since.swap(now, Relaxed));
        state.idle.insert(now, self.evicted.clone());
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.become_idle();
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut state = self.all.0.lock();
        state.open -= 1;
        state.idle.remove(self.idle_since.get_mut());
    }
}
