//! Turning a request away before the dispatcher sees it.

use http::{HeaderValue, Response, StatusCode, header};
use mcp_dispatch::protocol::{Revision, RpcError, encode};

use crate::Body;

/// A status and why. It never repeats anything that the client sent.
pub(crate) struct Refusal(pub(crate) StatusCode, pub(crate) String);

impl Refusal {
    pub(crate) fn new(status: StatusCode, why: &str) -> Self {
        Self(status, why.to_owned())
    }

    pub(crate) fn busy() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "The server is busy or shutting down; try again")
    }

    pub(crate) fn into_response(self) -> Response<Body> {
        let Self(status, why) = self;
        tracing::debug!(%status, why, "refused");
        let error =
            encode::error(None, &RpcError::invalid_request(why), Revision::NEWEST_HANDSHAKE);
        let mut response = crate::body::json(status, error);
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE => {
                (header::CONNECTION, "close")
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
