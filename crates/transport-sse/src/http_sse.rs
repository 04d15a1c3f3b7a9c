//! The 2024-11-05 transport: a stream at `/sse`, and messages posted to the URL that it announces.

use http::request::Parts;
use http::{Response, StatusCode};
use mcp_dispatch::protocol::{Incoming, Message, Revision};
use mcp_dispatch::{Outbox, Session};

use crate::auth::User;
use crate::body::{self, Body};
use crate::channel::Purpose;
use crate::refusal::Refusal;
use crate::request::read_message;
use crate::shared::Shared;

/// Opens a stream, which announces `message_url` as the one to post to.
pub(crate) fn open(
    shared: &Shared,
    user: User,
    message_url: &str,
) -> Result<Response<Body>, Refusal> {
    shared.streams.require_room()?;
    let session = Session::assuming("sse", Revision::V2024_11_05).acting_for(user);
    let (sender, mut receiver) = shared.channel(Purpose::Stream);
    receiver.owned_session = Some(session.clone());
    let (id, response) = shared.streams.respond(receiver, Some(sender.clone()));
    sender.0.event("endpoint", format!("{message_url}?sessionId={id}").as_bytes());
    shared.dispatcher.attach(&session, sender);
    Ok(response)
}

pub(crate) async fn post<B: http_body::Body>(
    shared: &Shared,
    user: User,
    head: &Parts,
    body: B,
) -> Result<Response<Body>, Refusal> {
    // An id has no character that needs escaping.
    let mut query = head.uri.query().unwrap_or_default().split('&');
    let id = query.find_map(|pair| pair.strip_prefix("sessionId=")).ok_or_else(|| {
        Refusal::new(StatusCode::BAD_REQUEST, "Post to the URL that /sse announces")
    })?;
    let stream = shared.streams.get(id).and_then(|stream| stream.session.zip(stream.inbox));
    let is_own = |(session, _): &(Session, _)| {
        session.principal().map(|owner| &owner.name) == user.as_ref().map(|user| &user.name)
    };
    let (session, inbox) = stream.filter(is_own).ok_or_else(|| {
        Refusal::new(StatusCode::NOT_FOUND, "There is no such session; connect to /sse again")
    })?;
    let session = session.acting_for(user);

    let (incoming, lease) = read_message(shared, &head.headers, body).await?;
    if let Incoming::One(Err(malformed)) = &incoming
        && malformed.id.is_none()
    {
        // On the stream, the client couldn't tell which message this is about.
        let error = mcp_dispatch::protocol::encode::error(
            None,
            &malformed.error,
            session.client().revision,
        );
        return Ok(body::json(StatusCode::BAD_REQUEST, error));
    }
    if inbox.is_full()
        && !matches!(incoming, Incoming::One(Ok(Message::Notification(_) | Message::Response(_))))
    {
        return Err(Refusal::busy());
    }
    shared.pool.submit(shared.dispatcher.accept(&session, incoming, None, inbox), lease).await;
    Ok(body::empty(StatusCode::ACCEPTED))
}
