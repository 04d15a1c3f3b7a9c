//! Streamable HTTP at `/mcp`, in both eras.

use http::{HeaderMap, HeaderValue, Response, StatusCode};
use mcp_dispatch::protocol::{ErrorCode, Incoming, Message, Revision, method};
use mcp_dispatch::{DeclaredRevision, Headers as _, Reply, Session};

use crate::auth::User;
use crate::body::{self, Body};
use crate::channel::{Purpose, Start};
use crate::refusal::Refusal;
use crate::request::{Headers, accepts, read_message};
use crate::sessions::{self, LABEL};
use crate::shared::Shared;

const SESSION_HEADER: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";

pub(crate) async fn post<B: http_body::Body>(
    shared: &Shared,
    user: User,
    headers: &HeaderMap,
    body: B,
) -> Result<Response<Body>, Refusal> {
    let (incoming, lease) = read_message(shared, headers, body).await?;
    let method = match &incoming {
        Incoming::One(Ok(Message::Request(request))) => Some(request.method.as_str()),
        _ => None,
    };
    let is_request = method.is_some();
    let is_handshake = method == Some(method::INITIALIZE);
    let declared = Headers(headers).revision();
    if !is_request {
        // The dispatcher answers a request with an error that lists the versions.
        require_known(&declared)?;
    }
    let (sender, mut receiver) = shared.channel(purpose_of(shared, headers, method)?);

    let is_stateless = matches!(declared, DeclaredRevision::Stateless(_));
    let session = match headers.get(SESSION_HEADER) {
        Some(id) if !is_handshake && !is_stateless => known_session(shared, id, user)?,
        _ => {
            let session = session_for_one_request(&declared).acting_for(user);
            receiver.owned_session = Some(session.clone());
            session
        }
    };
    let job = shared.dispatcher.accept(&session, incoming, Some(&Headers(headers)), sender);
    let reached_handler = !job.is_immediate();
    shared.pool.submit(job, lease).await;

    match receiver.start().await {
        Start::Json(reply, json) => {
            let mut response = body::json(status_of(&reply, reached_handler), json);
            if is_handshake && reply.error.is_none() {
                let id = sessions::new_id(&session.client(), session.principal());
                let id = HeaderValue::try_from(id).expect("base64 is a valid header value");
                response.headers_mut().insert(SESSION_HEADER, id);
            }
            Ok(response)
        }
        Start::Nothing if !is_request => Ok(body::empty(StatusCode::ACCEPTED)),
        // A cancelled request has no reply, which only an empty stream can express.
        Start::Stream | Start::Nothing => Ok(shared.streams.respond(receiver, None).1),
    }
}

/// Opens a handshake session's stream for notifications that belong to no request.
pub(crate) fn get(
    shared: &Shared,
    user: User,
    headers: &HeaderMap,
) -> Result<Response<Body>, Refusal> {
    let session = known_session(shared, session_id(headers)?, user)?;
    if !accepts(headers, EVENT_STREAM) {
        return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, "Accept text/event-stream"));
    }
    shared.streams.require_room()?;
    let (sender, receiver) = shared.channel(Purpose::Stream);
    // Some clients and proxies wait for the first byte of the body.
    sender.0.comment();
    let (_, response) = shared.streams.respond(receiver, None);
    shared.dispatcher.attach(&session, sender);
    Ok(response)
}

pub(crate) fn delete(
    shared: &Shared,
    user: User,
    headers: &HeaderMap,
) -> Result<Response<Body>, Refusal> {
    let id = session_id(headers)?;
    known_session(shared, id, user)?;
    shared.sessions.end(id.as_bytes());
    Ok(body::empty(StatusCode::OK))
}

/// What the response to a message with this `method` may be.
fn purpose_of(
    shared: &Shared,
    headers: &HeaderMap,
    method: Option<&str>,
) -> Result<Purpose, Refusal> {
    let is_listen = method == Some(method::SUBSCRIPTIONS_LISTEN);
    if accepts(headers, EVENT_STREAM) {
        // Now or never: once a call has run, a 503 would have the client repeat it.
        if is_listen {
            shared.streams.require_room()?;
        }
        return Ok(Purpose::ReplyOrStream);
    }
    if is_listen || !accepts(headers, "application/json") {
        let why = "Accept both application/json and text/event-stream";
        return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, why));
    }
    Ok(Purpose::Reply)
}

fn session_for_one_request(declared: &DeclaredRevision) -> Session {
    let revision = match declared {
        DeclaredRevision::Stateless(_) => return Session::new(LABEL),
        DeclaredRevision::Handshake(revision) => *revision,
        // The last revision that had no such header.
        DeclaredRevision::Absent | DeclaredRevision::Unknown(_) => Revision::V2025_03_26,
    };
    let session = Session::assuming(LABEL, revision);
    // No later message can reach it, so nothing may wait for one.
    session.close();
    session
}

fn require_known(declared: &DeclaredRevision) -> Result<(), Refusal> {
    if let DeclaredRevision::Unknown(_) = declared {
        return Err(Refusal::new(StatusCode::BAD_REQUEST, "Unsupported protocol version"));
    }
    Ok(())
}

fn session_id(headers: &HeaderMap) -> Result<&HeaderValue, Refusal> {
    let declared = Headers(headers).revision();
    require_known(&declared)?;
    match headers.get(SESSION_HEADER) {
        Some(id) if !matches!(declared, DeclaredRevision::Stateless(_)) => Ok(id),
        _ => {
            let why = "Without a session, only POST is allowed";
            Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, why))
        }
    }
}

fn known_session(shared: &Shared, id: &HeaderValue, user: User) -> Result<Session, Refusal> {
    match shared.sessions.get(id.as_bytes(), user.as_deref()) {
        Some(session) => Ok(session.acting_for(user)),
        None => {
            Err(Refusal::new(StatusCode::NOT_FOUND, "There is no such session; initialize again"))
        }
    }
}

fn status_of(reply: &Reply, reached_handler: bool) -> StatusCode {
    match (reply.error, reply.revision.is_stateless()) {
        (Some(ErrorCode::METHOD_NOT_FOUND), true) => StatusCode::NOT_FOUND,
        (Some(ErrorCode::MISSING_CAPABILITY), true) => StatusCode::BAD_REQUEST,
        (Some(_), true) | (Some(ErrorCode::PARSE_ERROR | ErrorCode::INVALID_REQUEST), false)
            if !reached_handler =>
        {
            StatusCode::BAD_REQUEST
        }
        _ => StatusCode::OK,
    }
}
