//! The issuer's signing keys, which it may change at any time.

use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{AlgorithmParameters, Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use mcp_dispatch::sync::Mutex;
use serde_json::Value;

use super::discovery;
use crate::auth::Rejection;

/// After this, the keys are fetched again, so that one which was withdrawn stops working.
const LIFETIME: Duration = Duration::from_secs(10 * 60);

/// While the issuer can't be reached, the keys that it last had are used for this long.
const LIFETIME_WITHOUT_ISSUER: Duration = Duration::from_secs(24 * 3600);

/// Anybody can send a token that names a new key, so the issuer is asked no more often than this.
const FETCH_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Keys {
    issuer: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    keys: Vec<Key>,
    fetched: Option<Instant>,
    /// When the last fetch ended, whether or not it worked.
    tried: Option<Instant>,
    has_failed: bool,
    /// Those who wait for the fetch that is under way, if one is.
    waiting: Option<Vec<Waker>>,
}

struct Key {
    id: Option<String>,
    /// The one algorithm that it is for, if it says.
    algorithm: Option<Value>,
    decoding: DecodingKey,
}

impl Keys {
    pub(super) fn of(issuer: &str) -> Arc<Self> {
        Arc::new(Self { issuer: issuer.to_owned(), state: Mutex::default() })
    }

    /// The keys that could have signed a token with this header.
    pub(super) async fn for_token(
        self: &Arc<Self>,
        header: &Header,
    ) -> Result<Vec<DecodingKey>, Rejection> {
        let must_wait = {
            let mut state = self.state.lock();
            let age = state.tried.map_or(Duration::MAX, |tried| tried.elapsed());
            if age > LIFETIME {
                self.start_fetch(&mut state);
            }
            // A busy server doesn't wait for a slow issuer, and an idle one doesn't trust old keys.
            age > 2 * LIFETIME && !state.has_failed || state.matching(header).is_empty()
        };
        if must_wait {
            self.refresh().await;
        }
        let state = self.state.lock();
        let keys = state.matching(header);
        if keys.is_empty() && state.has_failed {
            return Err(Rejection::Unavailable("The issuer's keys can't be fetched; try again"));
        }
        Ok(keys)
    }

    /// Waits for a fetch, which runs on a thread of its own and serves all who wait.
    pub(super) async fn refresh(self: &Arc<Self>) {
        let tried_before = self.state.lock().tried;
        std::future::poll_fn(|task| {
            let mut state = self.state.lock();
            if state.tried != tried_before {
                return Poll::Ready(());
            }
            self.start_fetch(&mut state);
            let Some(waiting) = &mut state.waiting else { return Poll::Ready(()) };
            waiting.push(task.waker().clone());
            Poll::Pending
        })
        .await;
    }

    fn start_fetch(self: &Arc<Self>, state: &mut State) {
        if state.waiting.is_none() {
            let keys = self.clone();
            let tried = state.tried;
            let thread = std::thread::Builder::new().name("keys".into());
            state.waiting = thread.spawn(move || keys.fetch(tried)).ok().map(|_| Vec::new());
        }
    }

    fn fetch(&self, tried_before: Option<Instant>) {
        if let Some(tried) = tried_before {
            std::thread::sleep(FETCH_INTERVAL.saturating_sub(tried.elapsed()));
        }
        let outcome = discovery::key_set(&self.issuer);
        let mut state = self.state.lock();
        state.tried = Some(Instant::now());
        state.has_failed = outcome.is_err();
        match outcome {
            Ok(keys) => {
                state.keys = keys.iter().filter_map(Key::of).collect();
                state.fetched = state.tried;
            }
            Err(why) => tracing::warn!("the keys of {} can't be fetched: {why}", self.issuer),
        }
        let waiting = state.waiting.take().unwrap_or_default();
        drop(state);
        waiting.into_iter().for_each(Waker::wake);
    }
}

impl State {
    fn matching(&self, header: &Header) -> Vec<DecodingKey> {
        if self.fetched.is_none_or(|fetched| fetched.elapsed() > LIFETIME_WITHOUT_ISSUER) {
            return Vec::new();
        }
        let algorithm = serde_json::json!(header.alg);
        let fits = |key: &&Key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.algorithm.as_ref().is_none_or(|own| *own == algorithm)
        };
        self.keys.iter().filter(fits).map(|key| key.decoding.clone()).collect()
    }
}

impl Key {
    /// A public key for signatures. One of another kind is passed over, and spoils none of the rest.
    fn of(json: &Value) -> Option<Self> {
        let key: Jwk = serde_json::from_value(json.clone()).ok()?;
        // With a shared secret that is published, anybody could sign.
        let is_secret = matches!(key.algorithm, AlgorithmParameters::OctetKey(_));
        if is_secret || key.common.public_key_use == Some(PublicKeyUse::Encryption) {
            return None;
        }
        let decoding = DecodingKey::from_jwk(&key).ok()?;
        Some(Self { id: key.common.key_id, algorithm: json.get("alg").cloned(), decoding })
    }
}
