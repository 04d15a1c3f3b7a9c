//! How a request shows who sent it.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::{fmt, io};

use hmac_sha256::Hash;
use http::request::Parts;
use http::{HeaderValue, StatusCode, Uri, header};
use mcp_dispatch::Principal;
use serde::Serialize;

use crate::refusal::Refusal;

/// Where RFC 9728 puts a protected resource's metadata.
pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// A request's user, if users are told apart.
pub(crate) type User = Option<Arc<Principal>>;

/// How clients prove that they may use the server.
#[derive(Clone)]
#[non_exhaustive]
pub enum Auth {
    /// They send `Authorization: Bearer` with this token, and are not told apart.
    Bearer(String),
    /// This says which user each request is from. See [`Self::by`].
    Users(Arc<dyn Authenticator>),
    /// They don't. Listeners accept this on loopback only, where every local user can still connect.
    None,
}

/// Turns a request into the [`Principal`] that handlers, hooks and lists see.
///
/// A function of `&Parts` is one. It runs on the server's I/O thread, so it must not block.
pub trait Authenticator: Send + Sync + 'static {
    /// Who sent `request`.
    fn authenticate<'a>(&'a self, request: &'a Parts) -> Verdict<'a>;

    /// Where clients get their tokens, if that is by OAuth. It is served without authentication,
    /// and every challenge points to it.
    fn resource_metadata(&self) -> Option<&ResourceMetadata> {
        None
    }
}

/// What an [`Authenticator`] makes of a request, once it knows.
pub type Verdict<'a> = Pin<Box<dyn Future<Output = Result<Principal, Rejection>> + Send + 'a>>;

/// Why a request is turned away. The texts go to the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// It has no credentials: 401.
    NoCredentials,
    /// Its token is no good: 401.
    InvalidToken(&'static str),
    /// Its token lacks one of the scopes in the [`ResourceMetadata`]: 403.
    InsufficientScope,
    /// Its sender is known, but not welcome: 403.
    Forbidden(&'static str),
    /// Credentials can't be checked just now: 503.
    Unavailable(&'static str),
}

/// What an OAuth client needs to know to get a token for this server, as in RFC 9728.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceMetadata {
    /// The URL at which clients reach the server, such as `https://files.example.com/mcp`.
    pub resource: String,
    /// The authorization server.
    pub issuer: String,
    /// The scopes that clients should ask for.
    pub scopes: Vec<String>,
    /// Where this document is served.
    url: String,
    /// The host in `resource`.
    pub(crate) host: String,
}

/// Users who each have a fixed bearer token. Only the tokens' digests are kept.
#[derive(Clone, Default)]
pub struct Tokens(HashMap<[u8; 32], Principal>);

/// The token in a request's `Authorization: Bearer` header.
pub fn bearer_token(request: &Parts) -> Option<&str> {
    let value = request.headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Auth {
    /// Has `authenticator` say which user each request is from.
    pub fn by(authenticator: impl Authenticator) -> Self {
        Self::Users(Arc::new(authenticator))
    }

    pub(crate) fn resource_metadata(&self) -> Option<&ResourceMetadata> {
        match self {
            Self::Users(authenticator) => authenticator.resource_metadata(),
            Self::Bearer(_) | Self::None => None,
        }
    }

    pub(crate) async fn check(&self, request: &Parts) -> Result<User, Refusal> {
        match self {
            Self::None => Ok(None),
            Self::Bearer(expected) => match bearer_token(request) {
                Some(token) if is_same_token(token, expected) => Ok(None),
                _ => Err(Rejection::NoCredentials.into_refusal(None)),
            },
            Self::Users(authenticator) => match authenticator.authenticate(request).await {
                Ok(principal) => Ok(Some(Arc::new(principal))),
                Err(rejection) => Err(rejection.into_refusal(authenticator.resource_metadata())),
            },
        }
    }
}

impl<F> Authenticator for F
where
    F: Fn(&Parts) -> Result<Principal, Rejection> + Send + Sync + 'static,
{
    fn authenticate<'a>(&'a self, request: &'a Parts) -> Verdict<'a> {
        Box::pin(std::future::ready(self(request)))
    }
}

impl Rejection {
    /// With the challenge of RFC 6750, where signing in again could help.
    fn into_refusal(self, metadata: Option<&ResourceMetadata>) -> Refusal {
        let (status, error, why) = match self {
            Self::NoCredentials => (
                StatusCode::UNAUTHORIZED,
                None,
                "Send a valid token as `Authorization: Bearer TOKEN`",
            ),
            Self::InvalidToken(why) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), why),
            Self::InsufficientScope => {
                (StatusCode::FORBIDDEN, Some("insufficient_scope"), "The token lacks a scope")
            }
            Self::Forbidden(why) => return Refusal::new(StatusCode::FORBIDDEN, why),
            Self::Unavailable(why) => return Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why),
        };
        let mut parameters = Vec::new();
        if let Some(error) = error {
            parameters.push(parameter("error", error));
            parameters.push(parameter("error_description", why));
        }
        if let Some(metadata) = metadata {
            parameters.push(parameter("resource_metadata", &metadata.url));
            if !metadata.scopes.is_empty() {
                parameters.push(parameter("scope", &metadata.scopes.join(" ")));
            }
        }
        let challenge = format!("Bearer {}", parameters.join(", "));
        let challenge = HeaderValue::try_from(challenge.trim_end()).expect("it is printable ASCII");
        Refusal::new(status, why).with_challenge(challenge)
    }
}

/// One part of a challenge, without the characters that RFC 6750 doesn't allow there.
fn parameter(name: &str, value: &str) -> String {
    let is_allowed = |character: &char| matches!(character, ' ' | '!' | '#'..='[' | ']'..='~');
    format!("{name}=\"{}\"", value.chars().filter(is_allowed).collect::<String>())
}

impl ResourceMetadata {
    /// Fails unless `resource` is an HTTP URL without a query or a fragment.
    pub fn new(resource: &str, issuer: &str) -> io::Result<Self> {
        let uri = resource.parse::<Uri>().ok().filter(|_| !resource.contains(['?', '#']));
        let (Some(scheme @ ("http" | "https")), Some(authority), Some(path)) = (
            uri.as_ref().and_then(Uri::scheme_str),
            uri.as_ref().and_then(Uri::authority),
            uri.as_ref().map(|uri| uri.path().trim_end_matches('/')),
        ) else {
            let why = format!("{resource:?} is not a URL such as https://files.example.com/mcp");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
        };
        // Under a prefix, only paths with that prefix reach the endpoint.
        let url = match path.strip_suffix("/mcp") {
            Some("") => format!("{scheme}://{authority}{METADATA_PATH}/mcp"),
            Some(prefix) => format!("{scheme}://{authority}{prefix}{METADATA_PATH}"),
            None => format!("{scheme}://{authority}{path}{METADATA_PATH}"),
        };
        let host = authority.host().to_owned();
        Ok(Self { resource: resource.into(), issuer: issuer.into(), scopes: Vec::new(), url, host })
    }

    pub(crate) fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Metadata<'a> {
            resource: &'a str,
            authorization_servers: [&'a str; 1],
            bearer_methods_supported: [&'a str; 1],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            scopes_supported: &'a [String],
        }
        let metadata = Metadata {
            resource: &self.resource,
            authorization_servers: [&self.issuer],
            bearer_methods_supported: ["header"],
            scopes_supported: &self.scopes,
        };
        serde_json::to_string(&metadata).expect("strings are valid JSON")
    }
}

impl Tokens {
    /// Lets `user` in with `token`. Fails if that is malformed, or is another user's.
    pub fn add(&mut self, token: &str, user: Principal) -> io::Result<()> {
        let invalid = |why| io::Error::new(io::ErrorKind::InvalidInput, why);
        check_token_form(token).map_err(invalid)?;
        if let Some(other) = self.user_of(token) {
            return Err(invalid(format!("the token is also that of {}", other.name)));
        }
        self.0.insert(Hash::hash(token.as_bytes()), user);
        Ok(())
    }

    /// Whose `token` it is.
    pub fn user_of(&self, token: &str) -> Option<&Principal> {
        self.0.get(&Hash::hash(token.as_bytes()))
    }
}

impl Authenticator for Tokens {
    fn authenticate<'a>(&'a self, request: &'a Parts) -> Verdict<'a> {
        Box::pin(async {
            let token = bearer_token(request).ok_or(Rejection::NoCredentials)?;
            self.user_of(token).cloned().ok_or(Rejection::InvalidToken("The token is not known"))
        })
    }
}

/// Refuses a token that no header could carry, or that would let anybody in.
pub(crate) fn check_token_form(token: &str) -> Result<(), String> {
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("the token must be printable ASCII without spaces, and not empty".into());
    }
    Ok(())
}

/// Digests are compared, so the time that it takes tells nothing of the token.
fn is_same_token(sent: &str, expected: &str) -> bool {
    Hash::verify(sent, &Hash::hash(expected.as_bytes()))
}

/// Tokens stay out of logs.
impl fmt::Debug for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bearer(_) => "Bearer(..)",
            Self::Users(_) => "Users(..)",
            Self::None => "None",
        })
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.values().map(|user| &user.name)).finish()
    }
}
