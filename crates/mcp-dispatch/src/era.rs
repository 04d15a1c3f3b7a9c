//! Deciding, per request, which revision it speaks.

use std::sync::Arc;

use mcp_protocol::{RequestMeta, Revision, RpcError, method};

use crate::mirror::{self, VERSION_HEADER};
use crate::{Client, Headers, Session};

/// The revision for answering input whose own cannot be told.
pub(crate) fn assumed_revision(session: &Session, headers: Option<&dyn Headers>) -> Revision {
    let declared = headers.and_then(|headers| Revision::from_date(&headers.get(VERSION_HEADER)?));
    declared.filter(|revision| revision.is_stateless()).unwrap_or_else(|| session.client().revision)
}

/// Whether anything about a request belongs to the stateless era.
pub(crate) fn is_stateless(
    method: &str,
    meta: &RequestMeta,
    headers: Option<&dyn Headers>,
) -> bool {
    let declared = headers.and_then(|headers| headers.get(VERSION_HEADER));
    // A version that we don't know gets the stateless era's error, which lists those we do. An
    // `initialize` can settle on one by itself.
    let stateless_header = declared.is_some_and(|date| {
        Revision::from_date(&date).map_or(method != method::INITIALIZE, Revision::is_stateless)
    });
    stateless_header || meta.is_stateless() || method == method::DISCOVER
}

/// The client that a stateless request describes.
pub(crate) fn stateless_client(
    meta: &mut RequestMeta,
    headers: Option<&dyn Headers>,
) -> Result<Arc<Client>, RpcError> {
    let missing =
        |key| RpcError::invalid_params(format!("`_meta` needs `io.modelcontextprotocol/{key}`"));
    let Some(version) = &meta.protocol_version else {
        let declared = headers.and_then(|headers| headers.get(VERSION_HEADER));
        return Err(match declared.filter(|date| Revision::from_date(date).is_none()) {
            Some(unknown) => RpcError::unsupported_version(&unknown),
            None => missing("protocolVersion"),
        });
    };
    if let Some(headers) = headers {
        mirror::expect(headers, VERSION_HEADER, version)?;
    }
    let revision = Revision::from_date(version)
        .filter(|revision| revision.is_stateless())
        .ok_or_else(|| RpcError::unsupported_version(version))?;
    let capabilities =
        meta.client_capabilities.take().ok_or_else(|| missing("clientCapabilities"))?;
    Ok(Arc::new(Client { revision, capabilities, info: meta.client_info.take() }))
}
