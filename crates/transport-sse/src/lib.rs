//! Serves a dispatcher over Streamable HTTP (`/mcp`) and the older HTTP+SSE (`/sse`, `/message`).
//!
//! An [`Endpoint`] works on [`http`] types and needs no particular server or runtime:
//!
//! ```
//! use transport_sse::{Auth, Config, Endpoint};
//!
//! let dispatcher = mcp_dispatch::Dispatcher::builder("demo", "1.0").build();
//! let endpoint = Endpoint::new(dispatcher, Config::new(Auth::Bearer("secret".into())))?;
//!
//! let request = http::Request::post("http://localhost/mcp")
//!     .header("authorization", "Bearer secret")
//!     .header("content-type", "application/json")
//!     .body(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#.to_owned())?;
//! assert_eq!(pollster::block_on(endpoint.handle(request)).status(), 200);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Mount it in a server of your own, or start a [`Listener`] with one of two features:
//!
//! - `hyper` bounds every client, and is the one to expose to others.
//! - `tiny-http` needs no async runtime, but cannot bound a client's headers or connections, so it
//!   listens on loopback only.

mod body;
mod budget;
mod channel;
mod config;
mod endpoint;
mod guard;
mod http_sse;
mod listener;
mod pool;
mod refusal;
mod request;
mod sessions;
mod streamable;
mod streams;

pub use body::Body;
pub use config::{Auth, Config, Limits};
pub use endpoint::Endpoint;
pub use listener::Listener;
