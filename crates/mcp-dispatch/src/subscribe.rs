//! Beginning and ending subscriptions.

use std::sync::Arc;

use mcp_protocol::{
    CommonMembers, Meta, ResultMeta, RpcError, ServerNotification, SubscriptionFilter, encode,
};

use crate::invocation::Invocation;
use crate::limits::Limits;
use crate::listener::{Listener, Notifier, Watch};
use crate::outbox::{Outbox, Reply};
use crate::server::Server;
use crate::session::Session;
use crate::subscriptions::Listen;
use crate::sync::Mutex;

/// A subscription keeps its URI for as long as it lasts.
const MAX_URI_BYTES: usize = 8 << 10;

pub(crate) fn attach(server: &Server, session: &Session, outbox: Arc<dyn Outbox>) {
    let listener = session.state().subscriptions.listener();
    let earlier = listener.outbox.lock().replace(outbox);
    if earlier.is_none() && server.lists_change {
        server.catalog.add_listener(&listener);
    }
}

/// A subscription's place from when its request arrives. It is given up unless it gets filled.
pub(crate) struct Reservation {
    session: Session,
    pub(crate) uri: String,
}

impl Reservation {
    pub(crate) fn new(session: &Session, uri: String, limits: &Limits) -> Result<Self, RpcError> {
        let mut state = session.state();
        if state.input_ended {
            return Err(RpcError::invalid_request("Subscribing takes a session; initialize first"));
        }
        if uri.len() > MAX_URI_BYTES {
            return Err(RpcError::invalid_params(format!(
                "A URI may be {MAX_URI_BYTES} bytes at most"
            )));
        }
        if !state.subscriptions.resources.contains_key(&uri) {
            state.subscriptions.check_room(1, limits)?;
            state.subscriptions.resources.insert(uri.clone(), None);
        }
        Ok(Self { session: session.clone(), uri })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.session
            .state()
            .subscriptions
            .resources
            .retain(|uri, watch| watch.is_some() || *uri != self.uri);
    }
}

pub(crate) fn subscribe(
    server: &Server,
    invocation: &Invocation,
    Reservation { session, uri }: &Reservation,
) -> Result<(), RpcError> {
    let listener = session.state().subscriptions.listener();
    let mut watch = Some(start_watch(server, invocation, &listener, uri)?);
    // Whichever watch is left over is dropped after the lock, since that runs an embedder's code.
    if let Some(place) = session.state().subscriptions.resources.get_mut(uri) {
        std::mem::swap(place, &mut watch);
    }
    Ok(())
}

pub(crate) fn unsubscribe(session: &Session, uri: &str) {
    let watch = session.state().subscriptions.resources.remove(uri);
    drop(watch);
}

/// Begins a stateless subscription with the part of `wanted` that the server can honour.
pub(crate) fn listen(
    server: &Server,
    invocation: &Invocation,
    wanted: &SubscriptionFilter,
) -> Result<(), RpcError> {
    let Invocation { id, session, .. } = invocation;
    let room = wanted.resource_subscriptions.len().max(1);
    session.state().subscriptions.check_room(room, &server.limits)?;

    let mut agreed = SubscriptionFilter {
        tools_list_changed: wanted.tools_list_changed && server.lists_change,
        prompts_list_changed: wanted.prompts_list_changed && server.lists_change,
        resources_list_changed: wanted.resources_list_changed
            && server.lists_change
            && !server.resources.is_empty(),
        resource_subscriptions: Vec::new(),
    };
    let listener = Arc::new(Listener {
        id: Some(id.clone()),
        lists: Mutex::new(agreed.clone()),
        outbox: Mutex::new(None),
    });
    let mut watches = Vec::new();
    for uri in wanted.resource_subscriptions.iter().filter(|uri| uri.len() <= MAX_URI_BYTES) {
        if let Ok(watch) = start_watch(server, invocation, &listener, uri) {
            watches.push(watch);
            agreed.resource_subscriptions.push(uri.clone());
        }
    }
    if server.lists_change {
        server.catalog.add_listener(&listener);
    }
    acknowledge(invocation, &listener, &agreed);

    let serial = invocation.ticket.serial;
    let ending = ending(server, invocation);
    let listen = Listen { id: id.clone(), serial, listener, watches, ending };
    let mut state = session.state();
    if invocation.is_cancelled() {
        drop(state);
    } else if state.input_ended {
        drop(state);
        listen.finish();
    } else {
        state.subscriptions.listens.push(listen);
    }
    Ok(())
}

fn start_watch(
    server: &Server,
    invocation: &Invocation,
    listener: &Arc<Listener>,
    uri: &str,
) -> Result<Watch, RpcError> {
    let provider = server.resources.for_uri(uri)?;
    provider.subscribe(uri, Notifier::new(listener, uri), &server.context(invocation))
}

/// Under the lock, so that no notification precedes the acknowledgement and none after it is lost.
fn acknowledge(invocation: &Invocation, listener: &Listener, agreed: &SubscriptionFilter) {
    let mut outbox = listener.outbox.lock();
    let meta = listener.meta().unwrap_or_default();
    let acknowledgement = ServerNotification::Acknowledged { notifications: agreed, meta };
    invocation.outbox.send(encode::notification(&acknowledgement));
    *outbox = Some(invocation.outbox.clone());
}

fn ending(server: &Server, Invocation { id, client, .. }: &Invocation) -> Reply {
    let meta = ResultMeta { subscription_id: Some(id), ..server.result_meta() };
    let common = CommonMembers { result_type: Some("complete"), cache: None, meta };
    Reply::success(Some(id), encode::result_with(id, &Meta::new(), Some(&common)), client.revision)
}
