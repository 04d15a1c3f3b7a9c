//! Reading a request's headers and body.

use std::borrow::Cow;
use std::future::poll_fn;
use std::pin::pin;

use bytes::{Buf, BufMut};
use http::{HeaderMap, StatusCode, header};
use mcp_dispatch::protocol::Incoming;

use crate::budget::Lease;
use crate::refusal::Refusal;
use crate::shared::Shared;

/// What holding a request costs beyond its body.
const REQUEST_OVERHEAD_BYTES: usize = 2048;

pub(crate) struct Headers<'a>(pub(crate) &'a HeaderMap);

impl mcp_dispatch::Headers for Headers<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let values =
            self.0.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.reduce(|all, value| format!("{all}, {value}").into())
    }
}

/// Whether the client takes `media_type`. One that doesn't say takes anything.
pub(crate) fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let covers = |range: &str| {
        range == "*/*"
            || range.eq_ignore_ascii_case(media_type)
            || range.strip_suffix('*').is_some_and(|kind| media_type.starts_with(kind))
    };
    let mut ranges = headers
        .get_all(header::ACCEPT)
        .into_iter()
        .flat_map(|value| value.to_str().unwrap_or_default().split(','));
    !headers.contains_key(header::ACCEPT) || ranges.any(|range| covers(without_parameters(range)))
}

/// Reads a JSON body within the limits. The lease should last as long as the request is held.
pub(crate) async fn read_message<B: http_body::Body>(
    shared: &Shared,
    headers: &HeaderMap,
    body: B,
) -> Result<(Incoming, Lease), Refusal> {
    // Browsers send other types across origins without asking first.
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !without_parameters(content_type).eq_ignore_ascii_case("application/json") {
        return Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "The Content-Type must be application/json",
        ));
    }
    let limits = &shared.config.limits.message;
    let too_large = || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, &limits.too_large().message);
    if body.size_hint().lower() > limits.bytes as u64 {
        return Err(too_large());
    }

    // The lease follows what has arrived, so declaring a length reserves nothing.
    let mut lease = shared.requests.lease(REQUEST_OVERHEAD_BYTES).ok_or_else(Refusal::busy)?;
    let mut body = pin!(body);
    let mut json = Vec::new();
    while let Some(frame) = poll_fn(|context| body.as_mut().poll_frame(context)).await {
        let frame = frame.map_err(|_| {
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "The body was cut short or came too slowly")
        })?;
        let Ok(data) = frame.into_data() else { continue };
        if json.len() + data.remaining() > limits.bytes {
            return Err(too_large());
        }
        if !lease.grow(data.remaining()) {
            return Err(Refusal::busy());
        }
        json.put(data);
    }
    // Better to refuse now than to run a call whose reply has nowhere to wait.
    if shared.replies.is_spent() || shared.is_closing() {
        return Err(Refusal::busy());
    }
    Ok((Incoming::parse_within(&json, limits), lease))
}

fn without_parameters(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
