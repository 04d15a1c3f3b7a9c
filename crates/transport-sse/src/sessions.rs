//! Handshake sessions over Streamable HTTP.
//!
//! A session id holds a nonce and all that the handshake settled, so any process can serve it at
//! any time. It isn't signed: altering it only lets a client misdescribe itself, as it could in the
//! handshake. The nonce keeps clients out of each other's cancellations and subscriptions. Where users
//! are told apart, a digest of the user's name follows it, so that no id is good for two of them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use mcp_dispatch::sync::Mutex;
use mcp_dispatch::{Client, Principal, Session};

pub(crate) const LABEL: &str = "http";

const NONCE_BYTES: usize = 16;
const OWNER_BYTES: usize = 16;

/// An id travels with every request, and proxies limit a header's length.
const MAX_SETTLED_BYTES: usize = 1024;

/// A session with no call or stream for this long is dropped from memory.
const IDLE_LIFETIME: Duration = Duration::from_secs(5 * 60);

pub(crate) fn nonce() -> [u8; NONCE_BYTES] {
    let mut nonce = [0; NONCE_BYTES];
    getrandom::fill(&mut nonce).expect("the operating system provides random bytes");
    nonce
}

/// What an id has after its nonce, if its session is this user's.
fn owner_mark(nonce: &[u8], user: Option<&Principal>) -> Vec<u8> {
    let Some(user) = user else { return Vec::new() };
    hmac_sha256::HMAC::mac(&user.name, nonce)[..OWNER_BYTES].to_vec()
}

pub(crate) fn new_id(client: &Client, user: Option<&Principal>) -> String {
    let settled = client.to_summary(MAX_SETTLED_BYTES);
    let nonce = nonce();
    BASE64.encode([&nonce[..], &owner_mark(&nonce, user), settled.as_bytes()].concat())
}

fn read_id(id: &[u8], user: Option<&Principal>) -> Option<Client> {
    let bytes = BASE64.decode(id).ok()?;
    let (nonce, rest) = bytes.split_at_checked(NONCE_BYTES)?;
    let settled = rest.strip_prefix(&owner_mark(nonce, user)[..])?;
    if settled.len() > MAX_SETTLED_BYTES {
        return None;
    }
    let client = Client::from_summary(str::from_utf8(settled).ok()?)?;
    (!client.revision.is_stateless()).then_some(client)
}

/// The sessions that this process has seen lately.
pub(crate) struct Sessions {
    capacity: usize,
    known: Mutex<HashMap<Vec<u8>, Known>>,
}

struct Known {
    /// Absent once the client has ended it.
    session: Option<Session>,
    owner: Option<String>,
    last_used: Instant,
}

impl Known {
    fn is_idle(&self) -> bool {
        !self.session.as_ref().is_some_and(Session::is_active)
    }
}

impl Sessions {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, known: Mutex::default() }
    }

    /// The session with this id, unless the id is malformed or another user's, or the session was
    /// ended here.
    pub(crate) fn get(&self, id: &[u8], user: Option<&Principal>) -> Option<Session> {
        let name = user.map(|user| &user.name);
        let mut known = self.known.lock();
        let now = Instant::now();
        if let Some(known) = known.get_mut(id) {
            if known.owner.as_ref() != name {
                return None;
            }
            known.last_used = now;
            return known.session.clone();
        }
        let session = Session::resume(LABEL, read_id(id, user)?);
        let mut forgotten = Vec::new();
        if known.len() >= self.capacity {
            // The older half at once, so that a flood of new ids doesn't cost a scan each.
            let mut times: Vec<_> = known.values().map(|known| known.last_used).collect();
            times.sort_unstable();
            let median = times.get(times.len() / 2).copied().unwrap_or(now);
            forgotten
                .extend(known.extract_if(|_, known| known.last_used <= median && known.is_idle()));
        }
        known.insert(
            id.to_vec(),
            Known { session: Some(session.clone()), owner: name.cloned(), last_used: now },
        );
        drop(known);
        close_all(forgotten);
        Some(session)
    }

    pub(crate) fn end(&self, id: &[u8]) {
        let session = self.known.lock().get_mut(id).and_then(|known| known.session.take());
        session.inspect(Session::abort);
    }

    /// Forgets idle sessions, and gives the rest.
    pub(crate) fn sweep(&self) -> Vec<Session> {
        let mut known = self.known.lock();
        let forgotten: Vec<_> = known
            .extract_if(|_, known| known.last_used.elapsed() > IDLE_LIFETIME && known.is_idle())
            .collect();
        let rest = known.values().filter_map(|known| known.session.clone()).collect();
        drop(known);
        close_all(forgotten);
        rest
    }
}

/// Not under the lock, since ending a subscription runs an embedder's code.
fn close_all(forgotten: Vec<(Vec<u8>, Known)>) {
    for session in forgotten.into_iter().filter_map(|(_, known)| known.session) {
        session.close();
    }
}
