//! Getting a handler the input it asked for.
//!
//! A stateless client gets the questions as a result, and retries with the answers and our signed
//! [`Rounds`]. A handshake client gets them as requests, while the call waits in its session.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use mcp_protocol::{CommonMembers, InputRequest, RequestId, RpcError, encode};
use serde::Serialize;
use serde_json::Value;

use crate::invocation::{Invocation, Rounds};
use crate::operation::Operation;
use crate::outbox::Reply;
use crate::outcome::InputNeeded;
use crate::server::Server;
use crate::waiting::{Answers, Waiting};

/// The rounds so far of a stateless call.
pub(crate) fn resume(
    server: &Server,
    invocation: &Invocation,
    operation: &Operation,
    signed: Option<String>,
    answers: Option<Answers>,
) -> Result<Rounds, RpcError> {
    let mut rounds = match signed {
        Some(signed) => server.signer.open(&signed, &binding(invocation, operation))?,
        None => Rounds::default(),
    };
    for (key, answer) in answers.unwrap_or_default() {
        if !answer.is_object() {
            return Err(RpcError::invalid_params("Each of `inputResponses` must be an object"));
        }
        // An answer that a run has already seen is settled: later runs may rest on it.
        rounds.answers.entry(key).or_insert(answer);
    }
    Ok(rounds)
}

/// What the run after one that `needed` input starts with.
pub(crate) fn next(rounds: &Rounds, needed: &InputNeeded) -> Rounds {
    let mut answers = Answers::new();
    for (key, answer) in &rounds.answers {
        if !needed.requests.contains_key(key) {
            answers.insert(key.clone(), answer.clone());
        }
    }
    Rounds { count: rounds.count + 1, state: needed.state.clone(), answers }
}

/// What makes a retry the same user's same call. Clients may write the same arguments differently.
fn binding(invocation: &Invocation, operation: &Operation) -> Vec<u8> {
    let mut arguments: Value =
        operation.arguments().and_then(|json| json.parse().ok()).unwrap_or_default();
    if let (Operation::Custom { .. }, Some(params)) = (operation, arguments.as_object_mut()) {
        for key in ["_meta", "inputResponses", "requestState"] {
            params.remove(key);
        }
    }
    arguments.sort_all_objects();
    let user = invocation.session.principal().map(|principal| &principal.name);
    let binding = (user, operation.method(), operation.target(), arguments);
    serde_json::to_vec(&binding).expect("it came from JSON")
}

/// Refuses questions that the client can't answer, or that never end.
pub(crate) fn check(
    server: &Server,
    invocation: &Invocation,
    needed: &InputNeeded,
) -> Result<(), RpcError> {
    let Invocation { rounds, client, outbox, .. } = invocation;
    if rounds.count >= server.limits.input_rounds {
        let why = format!("The call still needs input after {} rounds", rounds.count);
        return Err(RpcError::internal(why));
    }
    if !client.revision.is_stateless() && !outbox.can_send() {
        let why = "The call needs input, which takes a client that accepts a stream";
        return Err(RpcError::invalid_request(why));
    }
    let mut missing = serde_json::Map::new();
    for request in needed.requests.values() {
        if let Some(Value::Object(capability)) = request.missing_capability(&client.capabilities) {
            missing.extend(capability);
        }
    }
    if missing.is_empty() { Ok(()) } else { Err(RpcError::missing_capability(missing.into())) }
}

/// The questions for a stateless client.
pub(crate) fn input_required(
    server: &Server,
    invocation: &Invocation,
    operation: &Operation,
    needed: &InputNeeded,
) -> Reply {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct InputRequired<'a> {
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        input_requests: &'a BTreeMap<String, InputRequest>,
        request_state: String,
    }
    let Invocation { id, client, rounds, .. } = invocation;
    let binding = binding(invocation, operation);
    let request_state =
        server.signer.seal(&next(rounds, needed), &binding, server.limits.input_timeout);
    let result = InputRequired { input_requests: &needed.requests, request_state };
    let meta = server.result_meta();
    let common = CommonMembers { result_type: Some("input_required"), cache: None, meta };
    Reply::success(Some(id), encode::result_with(id, &result, Some(&common)), client.revision)
}

/// Sends a handshake client the questions, and has its session `run` the call once all are answered.
/// Meanwhile the call holds `argument_bytes`, and the answers so far.
pub(crate) fn ask_and_wait(
    server: &Arc<Server>,
    mut invocation: Invocation,
    requests: BTreeMap<String, InputRequest>,
    argument_bytes: usize,
    run: impl FnOnce(Invocation) + Send + 'static,
) {
    let session = invocation.session.clone();
    let outbox = invocation.outbox.clone();
    session.expire_waiting();

    let mut open = HashMap::new();
    let mut messages = Vec::new();
    for (key, request) in requests {
        // Random, so that an answer that strays to another replica can match nothing there.
        let number = getrandom::u64().unwrap_or(invocation.ticket.serial);
        let id = RequestId::String(format!("{number:016x}"));
        messages.push(encode::request(&id, &request));
        open.insert(id, key);
    }
    let answers = std::mem::take(&mut invocation.rounds.answers);
    let answer_bytes: usize = answers.values().map(|answer| answer.as_str().len()).sum();
    let held = HeldBytes::of(server, argument_bytes + answer_bytes);

    let mut state = session.state();
    if invocation.is_cancelled() {
        return drop(state);
    }
    if held.is_none() || state.input_ended || state.waiting.len() >= server.limits.waiting_calls {
        drop(state);
        let why = "The call needs input, but the client has left or has too many questions open";
        return outbox.reply(invocation.failure(RpcError::internal(why)));
    }
    state.waiting.push(Waiting {
        id: invocation.id.clone(),
        revision: invocation.client.revision,
        outbox: outbox.clone(),
        open,
        answers,
        deadline: Instant::now() + server.limits.input_timeout,
        run: Box::new(move |answers| {
            drop(held);
            invocation.rounds.answers = answers;
            run(invocation);
        }),
    });
    drop(state);
    messages.into_iter().for_each(|message| outbox.send(message));
}

/// A waiting call's part of [`Server::waiting_bytes`], given back when dropped.
struct HeldBytes {
    server: Arc<Server>,
    bytes: usize,
}

impl HeldBytes {
    fn of(server: &Arc<Server>, bytes: usize) -> Option<Self> {
        let held = Self { server: server.clone(), bytes };
        let total = server.waiting_bytes.fetch_add(bytes, Relaxed) + bytes;
        (total <= server.limits.waiting_bytes).then_some(held)
    }
}

impl Drop for HeldBytes {
    fn drop(&mut self) {
        self.server.waiting_bytes.fetch_sub(self.bytes, Relaxed);
    }
}
