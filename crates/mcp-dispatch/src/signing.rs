//! State that passes through the client and must come back unaltered.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::{Hmac, KeyInit, Mac};
use mcp_protocol::RpcError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

/// Seals a value as `base64(expiry and value) . base64(HMAC-SHA256)`.
#[derive(Default)]
pub(crate) struct Signer {
    secret: OnceLock<Vec<u8>>,
}

impl Signer {
    pub(crate) fn with_secret(secret: &[u8]) -> Self {
        Self { secret: secret.to_vec().into() }
    }

    /// The result opens only with the same `binding`, and only for `lifetime`.
    pub(crate) fn seal(
        &self,
        value: &impl Serialize,
        binding: &[u8],
        lifetime: Duration,
    ) -> String {
        let expiry = now().saturating_add(lifetime);
        let payload = serde_json::to_vec(&(expiry, value)).expect("request state is plain JSON");
        let tag = self.mac(&payload, binding).finalize().into_bytes();
        format!("{}.{}", BASE64.encode(payload), BASE64.encode(tag))
    }

    pub(crate) fn open<T: DeserializeOwned>(
        &self,
        sealed: &str,
        binding: &[u8],
    ) -> Result<T, RpcError> {
        let verified = || {
            let (payload, tag) = sealed.split_once('.')?;
            let payload = BASE64.decode(payload).ok()?;
            self.mac(&payload, binding).verify_slice(&BASE64.decode(tag).ok()?).ok()?;
            serde_json::from_slice::<(Duration, T)>(&payload).ok()
        };
        match verified() {
            Some((expiry, value)) if now() < expiry => Ok(value),
            Some(_) => {
                Err(RpcError::invalid_params("`requestState` has expired; start the call again"))
            }
            None => Err(RpcError::invalid_params(
                "`requestState` was altered, or belongs to another call",
            )),
        }
    }

    fn mac(&self, payload: &[u8], binding: &[u8]) -> Hmac<Sha256> {
        let secret = self.secret.get_or_init(|| {
            let mut secret = vec![0; 32];
            getrandom::fill(&mut secret).expect("the operating system provides random bytes");
            secret
        });
        Hmac::<Sha256>::new_from_slice(secret)
            .expect("HMAC takes a key of any length")
            .chain_update((binding.len() as u64).to_le_bytes())
            .chain_update(binding)
            .chain_update(payload)
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
