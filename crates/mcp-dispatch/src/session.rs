//! All that the dispatcher knows about one client.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, MutexGuard};
use std::time::Instant;

use mcp_protocol::{ClientCapabilities, LogLevel, RequestId, Response, Revision};

use crate::caller::{Client, Principal};
use crate::cancellation::Cancellation;
use crate::job::{Step, Work};
use crate::lane::Lane;
use crate::subscriptions::Subscriptions;
use crate::sync::Mutex;
use crate::waiting::Waiting;

/// One client's handshake, calls in flight, open questions and subscriptions. Clones share them.
///
/// Waiting calls and subscriptions keep a session alive, so end it with [`Self::close`] or
/// [`Self::abort`].
#[derive(Clone)]
pub struct Session {
    shared: Arc<Shared>,
    principal: Option<Arc<Principal>>,
}

struct Shared {
    label: &'static str,
    state: Mutex<State>,
    /// Apart from the state, which a call may hold when it is dropped.
    in_flight: Mutex<HashMap<u64, (RequestId, Arc<Cancellation>)>>,
    /// The calls to tools that run in order.
    lane: Arc<Lane<Work>>,
}

pub(crate) struct State {
    client: Arc<Client>,
    pub(crate) log_level: LogLevel,
    pub(crate) input_ended: bool,
    pub(crate) waiting: Vec<Waiting>,
    pub(crate) subscriptions: Subscriptions,
    /// What handlers keep here, by its type.
    values: HashMap<TypeId, Arc<dyn Any + Send + Sync>>,
}

/// A call's place among those in flight, given up when it is dropped.
pub(crate) struct Ticket {
    session: Session,
    pub(crate) serial: u64,
    pub(crate) cancellation: Arc<Cancellation>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.session.shared.in_flight.lock().remove(&self.serial);
    }
}

impl Session {
    /// A session with no handshake yet, served as the newest handshake revision until there is one.
    /// `label` names the transport to hooks.
    pub fn new(label: &'static str) -> Self {
        Self::assuming(label, Revision::NEWEST_HANDSHAKE)
    }

    /// A session with no handshake yet, served as `revision` until there is one.
    pub fn assuming(label: &'static str, revision: Revision) -> Self {
        let state = State {
            client: Arc::new(Client {
                revision,
                capabilities: ClientCapabilities::default(),
                info: None,
            }),
            log_level: LogLevel::Info,
            input_ended: false,
            waiting: Vec::new(),
            subscriptions: Subscriptions::default(),
            values: HashMap::new(),
        };
        let shared = Shared {
            label,
            state: Mutex::new(state),
            in_flight: Mutex::default(),
            lane: Lane::new(),
        };
        Self { shared: Arc::new(shared), principal: None }
    }

    /// The same session, for messages that `principal` sent.
    ///
    /// A transport calls this for each message, since a user's scopes can change. It must let no
    /// user into a session that another began.
    #[must_use]
    pub fn acting_for(&self, principal: Option<Arc<Principal>>) -> Self {
        Self { shared: self.shared.clone(), principal }
    }

    /// The user that its messages come from, if the transport tells users apart.
    pub fn principal(&self) -> Option<&Principal> {
        self.principal.as_deref()
    }

    /// A session whose handshake took place elsewhere.
    pub fn resume(label: &'static str, client: Client) -> Self {
        let session = Self::assuming(label, client.revision);
        session.settle(client);
        session
    }

    /// What the handshake settled.
    pub fn client(&self) -> Arc<Client> {
        self.state().client.clone()
    }

    /// Whether a call is in flight, or a stream is open for notifications.
    pub fn is_active(&self) -> bool {
        !self.shared.in_flight.lock().is_empty() || self.state().subscriptions.has_open_stream()
    }

    /// The client will send no more. Running calls finish, those waiting for input fail, and
    /// subscriptions end gracefully.
    pub fn close(&self) {
        let mut state = self.state();
        state.input_ended = true;
        let waiting = std::mem::take(&mut state.waiting);
        let subscriptions = std::mem::take(&mut state.subscriptions);
        drop(state);
        for call in waiting {
            call.fail("The session ended before the client answered");
        }
        subscriptions.finish();
    }

    /// The client is gone. Every call is cancelled, and then the session is closed.
    pub fn abort(&self) {
        self.cancel_calls(|_| true);
        self.close();
    }

    /// Fails the calls whose client has taken too long to answer, or has left.
    pub fn expire_waiting(&self) {
        let now = Instant::now();
        let overdue = |waiting: &mut Waiting| waiting.deadline <= now || waiting.outbox.is_closed();
        let expired: Vec<_> = self.state().waiting.extract_if(.., overdue).collect();
        expired.into_iter().for_each(|waiting| waiting.fail("The client did not answer in time"));
    }

    pub(crate) fn label(&self) -> &'static str {
        self.shared.label
    }

    pub(crate) fn lane(&self) -> &Arc<Lane<Work>> {
        &self.shared.lane
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock()
    }

    pub(crate) fn settle(&self, client: Client) {
        let mut state = self.state();
        state.client = Arc::new(client);
        state.subscriptions.handshake_done();
    }

    pub(crate) fn admit(&self, id: RequestId) -> Ticket {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        let cancellation = Arc::new(Cancellation::default());
        self.shared.in_flight.lock().insert(serial, (id, cancellation.clone()));
        Ticket { session: self.clone(), serial, cancellation }
    }

    /// Its one value of the type `T`, made when first asked for.
    pub(crate) fn value<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let known = self.state().values.get(&TypeId::of::<T>()).cloned();
        let value = known.unwrap_or_else(|| {
            // An embedder's code, so not under the lock.
            let fresh = Arc::new(T::default());
            self.state().values.entry(TypeId::of::<T>()).or_insert(fresh).clone()
        });
        value.downcast().expect("values are filed by their type")
    }

    /// Files a client's answer, and gives the call's next step if it waits for no other.
    pub(crate) fn take_answer(&self, response: Response) -> Option<Step> {
        let id = response.id?;
        let mut state = self.state();
        let index = state.waiting.iter().position(|waiting| waiting.has_asked(&id))?;
        match response.outcome {
            Ok(answer) => {
                state.waiting[index].file(&id, answer);
                state.waiting[index]
                    .is_answered()
                    .then(|| state.waiting.swap_remove(index).resume())
            }
            Err(refusal) => {
                let waiting = state.waiting.swap_remove(index);
                drop(state);
                Some(waiting.refused(&refusal))
            }
        }
    }

    fn cancel_calls(&self, is_meant: impl Fn(&RequestId) -> bool) {
        let in_flight = self.shared.in_flight.lock();
        let meant = in_flight.values().filter(|(id, _)| is_meant(id));
        let cancellations: Vec<_> = meant.map(|(_, cancellation)| cancellation.clone()).collect();
        // Waking a future runs an embedder's runtime, so not under the lock.
        drop(in_flight);
        cancellations.iter().for_each(|cancellation| cancellation.cancel());
    }

    pub(crate) fn cancel(&self, id: &RequestId) {
        self.cancel_calls(|other| other == id);
        let mut state = self.state();
        let waiting: Vec<_> = state.waiting.extract_if(.., |waiting| waiting.id == *id).collect();
        let listens = state.subscriptions.remove_listens(|listen| listen.id == *id);
        // Embedders' code runs when a subscription is dropped, so not under the lock.
        drop(state);
        drop(listens);
        waiting.iter().for_each(Waiting::withdraw);
    }

    pub(crate) fn end_listen(&self, serial: u64) {
        let listens = self.state().subscriptions.remove_listens(|listen| listen.serial == serial);
        drop(listens);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut session = f.debug_struct("Session");
        session.field("label", &self.label()).field("principal", &self.principal);
        session.finish_non_exhaustive()
    }
}
