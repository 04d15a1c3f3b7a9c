//! The routes.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use mcp_dispatch::Dispatcher;

use crate::auth::METADATA_PATH;
use crate::body::{self, Body};
use crate::config::Config;
use crate::refusal::Refusal;
use crate::shared::Shared;
use crate::{guard, http_sse, streamable};

/// `/mcp`, `/sse`, `/message` and `/health` for one dispatcher. Clones share it.
///
/// It runs calls on threads of its own, so it never blocks the caller's runtime. The server it is
/// mounted in must bound connections, and time out slow ones.
#[derive(Clone)]
pub struct Endpoint(Arc<Shared>);

/// Where an endpoint is in its server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mount {
    Top,
    /// Under a prefix that it doesn't know, which a router may or may not have taken off the path.
    Anywhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Mcp,
    Sse,
    Message,
    Health,
    ResourceMetadata,
    Unknown,
}

impl Endpoint {
    /// Fails if the token, a host or an origin in `config` is malformed.
    pub fn new(dispatcher: Dispatcher, mut config: Config) -> io::Result<Self> {
        // Clients that were given the resource's URL will name its host.
        if let Some(metadata) = config.auth.resource_metadata() {
            config.allowed_hosts.push(metadata.host.clone());
        }
        guard::check_config(&config)
            .map_err(|why| io::Error::new(io::ErrorKind::InvalidInput, why))?;
        let pause =
            (config.limits.heartbeat / 5).clamp(Duration::from_millis(1), Duration::from_secs(3));
        let shared = Arc::new(Shared::new(dispatcher, config));
        let weak = Arc::downgrade(&shared);
        std::thread::Builder::new().name("sweeper".into()).spawn(move || {
            loop {
                std::thread::sleep(pause);
                let Some(shared) = weak.upgrade() else { break };
                shared.sweep();
            }
        })?;
        Ok(Self(shared))
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Answers one request to a route at the top of its server. Dropping the future or the
    /// response's body cancels a stateless call.
    pub async fn handle<B: http_body::Body>(&self, request: Request<B>) -> Response<Body> {
        self.respond(request, Mount::Top).await
    }

    /// Refuses new requests, waits up to `patience` for calls in flight, and then ends every stream.
    pub fn shut_down(&self, patience: Duration) {
        self.0.shut_down(patience);
    }

    pub(crate) async fn respond<B: http_body::Body>(
        &self,
        request: Request<B>,
        mount: Mount,
    ) -> Response<Body> {
        let (head, body) = request.into_parts();
        let cors_origin = match guard::check_source(self.config(), &head) {
            Ok(origin) => origin,
            Err(refusal) => return refusal.into_response(),
        };
        let outcome = self.route(&head, body, mount).await;
        let mut response = outcome.unwrap_or_else(Refusal::into_response);
        if response.status() == StatusCode::METHOD_NOT_ALLOWED {
            let allowed = match Route::of(head.uri.path(), mount) {
                Route::Mcp | Route::Message => "POST",
                _ => "GET",
            };
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
        }
        if let Some(origin) = cors_origin {
            let preflight = (head.method == Method::OPTIONS).then_some(&head.headers);
            guard::add_cors(response.headers_mut(), origin, preflight);
        }
        response
    }

    async fn route<B: http_body::Body>(
        &self,
        head: &Parts,
        body: B,
        mount: Mount,
    ) -> Result<Response<Body>, Refusal> {
        let shared = &*self.0;
        let headers = &head.headers;
        let header_bytes: usize =
            headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum();
        if header_bytes > shared.config.limits.header_bytes {
            let why = "The headers are too large";
            return Err(Refusal::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, why));
        }
        if shared.is_closing() {
            return Err(Refusal::busy());
        }

        let route = Route::of(head.uri.path(), mount);
        let auth = &shared.config.auth;
        let user = match (&head.method, route) {
            (&Method::OPTIONS, _) => return Ok(body::empty(StatusCode::NO_CONTENT)),
            (&Method::GET | &Method::HEAD, Route::Health) => {
                return Ok(body::json(StatusCode::OK, r#"{"status":"ok"}"#));
            }
            (&Method::GET | &Method::HEAD, Route::ResourceMetadata) => {
                let metadata = auth.resource_metadata().ok_or_else(no_such_route)?;
                return Ok(body::json(StatusCode::OK, metadata.to_json()));
            }
            _ => auth.check(head).await?,
        };
        match (&head.method, route) {
            (&Method::POST, Route::Mcp) => streamable::post(shared, user, headers, body).await,
            (&Method::GET, Route::Mcp) => streamable::get(shared, user, headers),
            (&Method::DELETE, Route::Mcp) => streamable::delete(shared, user, headers),
            (&Method::GET, Route::Sse) => http_sse::open(shared, user, mount.message_url(head)),
            (&Method::POST, Route::Message) => http_sse::post(shared, user, head, body).await,
            (_, Route::Unknown) => Err(no_such_route()),
            _ => {
                Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "This method is not allowed here"))
            }
        }
    }
}

impl Route {
    fn of(path: &str, mount: Mount) -> Self {
        // Clients and proxies add a slash to the address that they were given.
        let path = path.trim_suffix('/');
        let (prefix, last) = path.rsplit_once('/').unwrap_or(("", path));
        match last {
            _ if path.contains(METADATA_PATH) => Self::ResourceMetadata,
            _ if mount == Mount::Top && !prefix.is_empty() => Self::Unknown,
            "" if mount == Mount::Anywhere => Self::Mcp,
            "mcp" => Self::Mcp,
            "sse" => Self::Sse,
            "message" => Self::Message,
            "health" => Self::Health,
            _ => Self::Unknown,
        }
    }
}

impl Mount {
    /// The URL of `/message`, as a client reads it against that of its request to `/sse`.
    fn message_url(self, head: &Parts) -> &'static str {
        match self {
            Self::Top => "/message",
            Self::Anywhere if head.uri.path().ends_with('/') => "../message",
            Self::Anywhere => "message",
        }
    }
}

fn no_such_route() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "The routes are /mcp, /sse, /message and /health")
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("config", self.config()).finish_non_exhaustive()
    }
}
