//! Finding and fetching an issuer's keys, by RFC 8414 or OpenID Connect Discovery.

use std::time::Duration;

use http::Uri;
use serde_json::Value;
use ureq::tls::{RootCerts, TlsConfig};

use crate::guard::is_loopback;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: u64 = 1 << 20;

/// Whoever could alter the keys on their way could sign tokens.
pub(super) fn require_secure(url: &str) -> Result<Uri, String> {
    let uri: Uri = url.parse().unwrap_or_default();
    match (uri.scheme_str(), uri.host()) {
        (Some("https"), Some(_)) => Ok(uri),
        (Some("http"), Some(host)) if is_loopback(host) => Ok(uri),
        _ => Err(format!("{url:?} is not an HTTPS URL such as https://login.example.com")),
    }
}

/// The issuer's keys, as JSON.
pub(super) fn key_set(issuer: &str) -> Result<Vec<Value>, String> {
    let metadata = metadata_of(issuer)?;
    let url = metadata["jwks_uri"].as_str().unwrap_or_default();
    match get(url)?.get_mut("keys").map(Value::take) {
        Some(Value::Array(keys)) => Ok(keys),
        _ => Err(format!("{url:?} has no list of keys")),
    }
}

fn metadata_of(issuer: &str) -> Result<Value, String> {
    let uri = require_secure(issuer)?;
    let whole = issuer.trim_end_matches('/');
    let path = uri.path().trim_end_matches('/');
    let origin = whole.trim_suffix(path);
    let mut urls = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{whole}/.well-known/openid-configuration"),
    ];
    urls.dedup();
    let mut failures = Vec::new();
    for url in urls {
        match get(&url) {
            Ok(metadata) if !metadata["jwks_uri"].is_string() => {
                failures.push(format!("{url:?} has no jwks_uri"))
            }
            Ok(metadata) if metadata["issuer"] == issuer => return Ok(metadata),
            Ok(metadata) => {
                failures.push(format!("{url:?} names the issuer {}", metadata["issuer"]))
            }
            Err(why) => failures.push(why),
        }
    }
    Err(failures.join("; "))
}

fn get(url: &str) -> Result<Value, String> {
    let uri = require_secure(url)?;
    // The system's certificates, since a company's issuer may have one of its own.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let mut config = ureq::config::Config::builder()
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .tls_config(tls);
    if uri.host().is_some_and(is_loopback) {
        config = config.proxy(None);
    }
    let failed = |cause: &dyn std::fmt::Display| format!("{url:?}: {cause}");
    let mut response =
        config.build().new_agent().get(uri).call().map_err(|cause| failed(&cause))?;
    if response.status().is_redirection() {
        return Err(failed(&"it redirects, which is not followed"));
    }
    let body = response.body_mut().with_config().limit(MAX_DOCUMENT_BYTES).read_to_vec();
    serde_json::from_slice(&body.map_err(|cause| failed(&cause))?).map_err(|cause| failed(&cause))
}
