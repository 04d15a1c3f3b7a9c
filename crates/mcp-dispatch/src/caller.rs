//! Who is calling: the program, and the user that it acts for.

use mcp_protocol::{ClientCapabilities, Implementation, Revision};
use serde_json::{Map, Value};

/// What a handshake settled, or what a stateless request says of its sender. None of it is proved.
#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    /// The revision it speaks.
    pub revision: Revision,
    /// What it can do.
    pub capabilities: ClientCapabilities,
    /// What it calls itself.
    pub info: Option<Implementation>,
}

/// The user that a transport has authenticated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Principal {
    /// Tells users apart. Sessions and signed state are bound to it.
    pub name: String,
    /// What their credentials allow, such as a token's OAuth scopes.
    pub scopes: Vec<String>,
    /// Whatever else is known of them, such as a token's claims.
    pub claims: Map<String, Value>,
}

/// A revision, capabilities, and a name with its version.
type Summary = (Revision, ClientCapabilities, Option<(String, String)>);

impl Client {
    /// A short text that [`Client::from_summary`] reads, for a transport that keeps no sessions.
    /// If it would pass `max_bytes`, the capabilities lose their settings.
    pub fn to_summary(&self, max_bytes: usize) -> String {
        let whole = self.summary_with(self.capabilities.clone());
        if whole.len() <= max_bytes {
            return whole;
        }
        let ClientCapabilities { elicitation, sampling, roots, .. } = &self.capabilities;
        self.summary_with(ClientCapabilities {
            elicitation: elicitation.as_ref().map(only_modes),
            sampling: sampling.as_ref().map(only_modes),
            roots: roots.as_ref().map(only_modes),
            ..ClientCapabilities::default()
        })
    }

    /// The client that `summary` describes, unless it is malformed.
    pub fn from_summary(summary: &str) -> Option<Self> {
        let (revision, capabilities, name): Summary = serde_json::from_str(summary).ok()?;
        let info = name.map(|(name, version)| Implementation::new(name, version));
        Some(Self { revision, capabilities, info })
    }

    fn summary_with(&self, capabilities: ClientCapabilities) -> String {
        let shortened =
            |info: &Implementation| (format!("{:.40}", info.name), format!("{:.20}", info.version));
        let summary: Summary = (self.revision, capabilities, self.info.as_ref().map(shortened));
        serde_json::to_string(&summary).expect("it came from JSON")
    }
}

/// Which modes a client has must survive, or it would be asked what it can't answer.
fn only_modes(settings: &Value) -> Value {
    let mut modes = Value::Object(Map::new());
    for mode in ["form", "url", "tools", "context"] {
        if settings.get(mode).is_some() {
            modes[mode] = Map::new().into();
        }
    }
    modes
}

impl Principal {
    /// A user with no scopes or claims.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), scopes: Vec::new(), claims: Map::new() }
    }

    /// Whether `scope` is among their scopes.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.iter().any(|own| own == scope)
    }
}
