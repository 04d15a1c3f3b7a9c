//! Getting a handler the input it asked for.
//!
//! A stateless client gets the questions as a result, and retries with the answers and our signed
//! [`Rounds`]. A handshake client gets them as requests, while the call waits in its session.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use mcp_protocol::{InputRequest, RawJson, RequestId, Response, RpcError, Stateless, encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::Call;
use crate::dispatcher::Server;
use crate::job::Step;
use crate::{InputNeeded, Reply, Session};

/// What earlier runs of one call have gathered.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rounds {
    count: u32,
    pub(crate) state: Option<String>,
    pub(crate) answers: BTreeMap<String, RawJson>,
}

impl Rounds {
    /// The rounds so far of a stateless call.
    pub(crate) fn resume(
        call: &Call,
        signed: Option<&str>,
        answers: Option<BTreeMap<String, RawJson>>,
    ) -> Result<Self, RpcError> {
        let mut rounds = match signed {
            Some(signed) => call.server.signer.open(signed, &binding(call))?,
            None => Self::default(),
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

    fn next(&self, needed: &InputNeeded) -> Self {
        let mut answers = self.answers.clone();
        answers.retain(|key, _| !needed.requests.contains_key(key));
        Self { count: self.count + 1, state: needed.state.clone(), answers }
    }
}

/// What makes a retry the same call. Clients may write the same arguments differently.
fn binding(call: &Call) -> Vec<u8> {
    let mut arguments: Value =
        call.operation.arguments().and_then(|json| json.parse().ok()).unwrap_or_default();
    arguments.sort_all_objects();
    serde_json::json!([call.operation.method(), call.operation.target(), arguments])
        .to_string()
        .into_bytes()
}

/// Refuses questions that the client can't answer, or that never end.
pub(crate) fn check(call: &Call, needed: &InputNeeded) -> Result<(), RpcError> {
    if call.rounds.count >= call.server.limits.input_rounds {
        return Err(RpcError::internal(format!(
            "The call still needs input after {} rounds",
            call.rounds.count
        )));
    }
    if !call.client.revision.is_stateless() && !call.outbox.can_send() {
        return Err(RpcError::invalid_request(
            "The call needs input, which takes a client that accepts a stream",
        ));
    }
    let mut missing = serde_json::Map::new();
    for request in needed.requests.values() {
        if let Some(Value::Object(capability)) =
            request.missing_capability(&call.client.capabilities)
        {
            missing.extend(capability);
        }
    }
    if missing.is_empty() { Ok(()) } else { Err(RpcError::missing_capability(missing.into())) }
}

pub(crate) fn input_required(call: &Call, needed: &InputNeeded) -> Reply {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct InputRequired<'a> {
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        input_requests: &'a BTreeMap<String, InputRequest>,
        request_state: String,
    }
    let server = &call.server;
    let request_state =
        server.signer.seal(&call.rounds.next(needed), &binding(call), server.limits.input_timeout);
    let result = InputRequired { input_requests: &needed.requests, request_state };
    let result = Stateless {
        result_type: "input_required",
        result,
        cache: None,
        meta: server.result_meta(),
    };
    Reply::success(Some(&call.id), encode::result(&call.id, &result), call.client.revision)
}

/// A handshake call that holds no thread until its questions are answered.
pub(crate) struct Waiting {
    pub(crate) call: Box<Call>,
    /// The key of each open question, by the id of the request that asked it.
    open: HashMap<RequestId, String>,
    pub(crate) deadline: Instant,
    _held: Held,
}

/// A waiting call's part of [`Server::waiting_bytes`].
struct Held(Arc<Server>, usize);

impl Held {
    fn by(call: &Call) -> Option<Self> {
        let bytes = call
            .operation
            .arguments()
            .into_iter()
            .chain(call.rounds.answers.values())
            .map(|json| json.as_str().len())
            .sum();
        let held = Self(call.server.clone(), bytes);
        (held.0.waiting_bytes.fetch_add(bytes, Relaxed) + bytes <= held.0.limits.waiting_bytes)
            .then_some(held)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.waiting_bytes.fetch_sub(self.1, Relaxed);
    }
}

impl Waiting {
    /// Takes back the open questions, so that the client can stop showing them.
    pub(crate) fn withdraw(&self) {
        for request_id in self.open.keys() {
            self.call.outbox.send(encode::notification(
                &mcp_protocol::ServerNotification::Cancelled { request_id },
            ));
        }
    }

    pub(crate) fn fail(self, why: &str) {
        self.withdraw();
        self.call.outbox.reply(self.call.failure(RpcError::internal(why)));
    }
}

pub(crate) fn ask_and_wait(mut call: Box<Call>, needed: InputNeeded) {
    call.rounds = call.rounds.next(&needed);
    if needed.requests.is_empty() {
        return call.run();
    }
    let (session, outbox, limits) = (call.session.clone(), call.outbox.clone(), call.server.limits);
    session.expire_waiting();

    let mut open = HashMap::new();
    let mut messages = Vec::new();
    for (key, request) in needed.requests {
        // Random, so that an answer that strays to another replica can match nothing there.
        let id =
            RequestId::String(format!("{:016x}", getrandom::u64().unwrap_or(call.ticket.serial)));
        messages.push(encode::request(&id, &request));
        open.insert(id, key);
    }

    let mut state = session.state();
    if call.is_cancelled() {
        return drop(state);
    }
    let Some(_held) = Held::by(&call)
        .filter(|_| !state.input_ended && state.waiting.len() < limits.waiting_calls)
    else {
        drop(state);
        let error = RpcError::internal(
            "The call needs input, but the client has left or has too many questions open",
        );
        return outbox.reply(call.failure(error));
    };
    state.waiting.push(Waiting {
        call,
        open,
        _held,
        deadline: Instant::now() + limits.input_timeout,
    });
    drop(state);
    messages.into_iter().for_each(|message| outbox.send(message));
}

/// Files a client's answer, and returns the call if that was the last one it waited for.
pub(crate) fn take_answer(session: &Session, response: Response) -> Option<Step> {
    let id = response.id?;
    let mut state = session.state();
    let index = state.waiting.iter().position(|waiting| waiting.open.contains_key(&id))?;
    let waiting = &mut state.waiting[index];
    let key = waiting.open.remove(&id)?;
    match response.outcome {
        Ok(answer) => {
            waiting.call.rounds.answers.insert(key, answer);
            waiting.open.is_empty().then(|| Step::Call(state.waiting.swap_remove(index).call))
        }
        Err(refusal) => {
            let Waiting { call, .. } = state.waiting.swap_remove(index);
            drop(state);
            let error = RpcError::internal(format!(
                "The client refused the request for input: {:.500}",
                refusal.message
            ));
            Some(Step::Reply(call.outbox.clone(), call.failure(error)))
        }
    }
}
