//! The OAuth resource server, against an issuer that only publishes keys.

use std::time::SystemTime;

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use mcp_dispatch::sync::Mutex;
use transport_sse::OAuth;

use super::*;
use crate::users::serve;

const AUDIENCE: &str = "https://files.example/mcp";

struct Issuer {
    url: String,
    keys: Arc<Mutex<Value>>,
    server: Arc<tiny_http::Server>,
}

struct Key {
    id: &'static str,
    secret: EncodingKey,
}

impl Key {
    fn new(id: &'static str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self { id, secret: EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()) }
    }

    fn public(&self) -> Value {
        let mut key = json!(Jwk::from_encoding_key(&self.secret, Algorithm::ES256).unwrap());
        key["kid"] = self.id.into();
        key
    }

    fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.id.into()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.secret).unwrap()
    }
}

impl Issuer {
    /// It has a path, and OpenID's discovery only, as Keycloak's realms have.
    fn publishing(keys: Value) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}/realm", server.server_addr());
        let issuer =
            Self { url: url.clone(), keys: Arc::new(Mutex::new(keys)), server: server.clone() };
        let keys = issuer.keys.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let (status, body) = match request.url() {
                    "/realm/.well-known/openid-configuration" => {
                        (200, json!({ "issuer": url, "jwks_uri": format!("{url}/keys") }))
                    }
                    "/realm/keys" => (200, json!({ "keys": *keys.lock() })),
                    _ => (404, json!({})),
                };
                let response = tiny_http::Response::from_string(body.to_string());
                _ = request.respond(response.with_status_code(status));
            }
        });
        issuer
    }

    fn claims(&self) -> Value {
        json!({ "iss": self.url, "aud": AUDIENCE, "sub": "u1", "exp": now() + 3600, "scope": "files other" })
    }

    fn resource_server(&self) -> Server {
        serve(Auth::by(OAuth::new(&self.url, AUDIENCE).unwrap().require_scope("files")))
    }
}

impl Drop for Issuer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

fn call_with(server: &Server, token: &str) -> Response {
    let authorization = format!("Bearer {token}");
    server.send("POST /mcp", &[("Authorization", &authorization), JSON], &call("who").to_string())
}

#[test]
fn the_challenge_leads_to_the_metadata() {
    let issuer = Issuer::publishing(json!([]));
    let server = issuer.resource_server();
    let refusal = server.send("POST /mcp", &[JSON], "{}");
    let path = "/.well-known/oauth-protected-resource/mcp";
    assert_eq!(
        (refusal.status, &refusal.headers["www-authenticate"]),
        (401, &format!(r#"Bearer resource_metadata="https://files.example{path}", scope="files""#))
    );
    let metadata = server.send(&format!("GET {path}"), &[], "").json();
    assert_eq!(metadata["resource"], AUDIENCE);
    assert_eq!(metadata["authorization_servers"], json!([issuer.url]));
}

#[test]
fn a_token_is_refused_if_anything_about_it_is_wrong() {
    let key = Key::new("k");
    let shared_secret = json!({ "kty": "oct", "kid": "shared", "k": "c2VjcmV0" });
    let issuer = Issuer::publishing(json!([{ "kty": "new" }, shared_secret, key.public()]));
    let server = issuer.resource_server();
    assert_eq!(text(call_with(&server, &key.sign(&issuer.claims())).json()), "u1");

    let with = |claim: &str, value: Value| {
        let mut claims = issuer.claims();
        claims[claim] = value;
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        key.sign(&claims)
    };
    let with_secret = |id: &str| {
        let header = Header { kid: Some(id.into()), ..Header::new(Algorithm::HS256) };
        jsonwebtoken::encode(
            &header,
            &issuer.claims(),
            &EncodingKey::from_secret(b"secret").unwrap(),
        )
        .unwrap()
    };
    let unsigned =
        format!("eyJhbGciOiJub25lIn0.{}.", with("sub", "u2".into()).split('.').nth(1).unwrap());
    for (token, why) in [
        (with("exp", (now() - 2).into()), "expired"),
        (with("exp", Value::Null), "lacks"),
        (with("nbf", (now() + 600).into()), "not valid yet"),
        (with("aud", "https://other.example/mcp".into()), "another audience"),
        (with("aud", Value::Null), "lacks"),
        (with("iss", "https://other.example".into()), "another issuer"),
        (with("cnf", json!({ "jkt": "x" })), "bound"),
        (Key::new("k").sign(&issuer.claims()), "signature"),
        (with_secret("shared"), "key"),
        (with_secret("k"), "key"),
        (unsigned, "not a JWT"),
    ] {
        let refusal = call_with(&server, &token);
        let challenge = &refusal.headers["www-authenticate"];
        assert_eq!(refusal.status, 401, "{why}");
        assert!(
            challenge.contains("invalid_token") && challenge.contains(why),
            "{why}: {challenge}"
        );
    }
    let refusal = call_with(&server, &with("scope", "other".into()));
    assert!(
        refusal.status == 403 && refusal.headers["www-authenticate"].contains("insufficient_scope")
    );
}

#[test]
fn a_new_key_is_fetched_and_a_withdrawn_one_then_stops_working() {
    let old = Key::new("old");
    let new = Key::new("new");
    let issuer = Issuer::publishing(json!([old.public()]));
    let server = issuer.resource_server();
    let status = |key: &Key| call_with(&server, &key.sign(&issuer.claims())).status;
    assert_eq!(status(&old), 200);
    *issuer.keys.lock() = json!([new.public()]);
    assert_eq!([status(&new), status(&old)], [200, 401]);

    let new = Key::new("new");
    *issuer.keys.lock() = json!([new.public()]);
    assert_eq!(status(&new), 200, "a key may also change under its old name");

    // The issuer now fails, which spoils no key that is known.
    *issuer.keys.lock() = Value::Null;
    assert_eq!([status(&old), status(&new)], [503, 200]);
}

#[test]
fn an_issuer_elsewhere_must_use_https() {
    assert!(OAuth::new("http://login.example", AUDIENCE).is_err());
    assert!(OAuth::new("https://login.example", "files").is_err());
    assert!(OAuth::new("https://login.example", AUDIENCE).is_ok());
}
