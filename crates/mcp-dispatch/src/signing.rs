//! State that passes through the client and must come back unaltered.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac_sha256::HMAC;
use mcp_protocol::RpcError;
use serde::Serialize;
use serde::de::DeserializeOwned;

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
        let tag = self.mac(&payload, binding).finalize();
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
            let tag = BASE64.decode(tag).ok()?.try_into().ok()?;
            if !self.mac(&payload, binding).finalize_verify(&tag) {
                return None;
            }
            serde_json::from_str::<(Duration, T)>(str::from_utf8(&payload).ok()?).ok()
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

    fn mac(&self, payload: &[u8], binding: &[u8]) -> HMAC {
        let secret = self.secret.get_or_init(|| {
            let mut secret = vec![0; 32];
            getrandom::fill(&mut secret).expect("the operating system provides random bytes");
            secret
        });
        let mut mac = HMAC::new(secret);
        mac.update((binding.len() as u64).to_le_bytes());
        mac.update(binding);
        mac.update(payload);
        mac
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
