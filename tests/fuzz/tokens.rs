//! A token is accepted only if the issuer signed it and every claim is right.
#![no_main]

use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};
use std::time::SystemTime;

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use transport_sse::OAuth;

const AUDIENCE: &str = "https://files.example/mcp";
const CLAIMS: [&str; 8] = ["iss", "aud", "sub", "exp", "nbf", "scope", "scp", "cnf"];

/// It only publishes its key, on the loopback interface.
struct Issuer {
    url: String,
    key: EncodingKey,
    verifier: OAuth,
}

static ISSUER: LazyLock<Issuer> = LazyLock::new(|| {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    let key = EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref());
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let keys = [Jwk::from_encoding_key(&key, Algorithm::ES256).unwrap()];
    let answer = json!({ "issuer": url, "jwks_uri": url, "keys": keys }).to_string();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            _ = request.respond(tiny_http::Response::from_string(&answer));
        }
    });
    let verifier = OAuth::new(&url, AUDIENCE).unwrap().require_scope("files");
    let issuer = Issuer { url, key, verifier };
    pollster::block_on(issuer.verifier.verify(&issuer.sign(&issuer.claims()))).unwrap();
    issuer
});

impl Issuer {
    fn claims(&self) -> Value {
        json!({ "iss": self.url, "aud": AUDIENCE, "sub": "u", "exp": u32::MAX, "scope": "files" })
    }

    fn sign(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::ES256), claims, &self.key).unwrap()
    }

    /// One that has to wait for the keys to be fetched again has failed with these very keys.
    fn accepts(&self, token: &str) -> bool {
        let verdict = pin!(self.verifier.verify(token));
        matches!(verdict.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok(_)))
    }
}

/// Whether `claim` is `wanted`, or a list that has it.
fn has(claim: &Value, wanted: &str) -> bool {
    claim == wanted || claim.as_array().is_some_and(|list| list.iter().any(|item| item == wanted))
}

fn are_right(claims: &Value) -> bool {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    let scopes = claims.get("scope").unwrap_or(&claims["scp"]);
    let words = scopes.as_str().unwrap_or_default().split_whitespace();
    has(&claims["iss"], &ISSUER.url)
        && (has(&claims["aud"], AUDIENCE) || has(&claims["aud"], &format!("{AUDIENCE}/")))
        && claims["sub"].as_str().is_some_and(|subject| !subject.is_empty())
        && claims["exp"].as_f64().is_some_and(|end| end > now - 2.0)
        && claims["nbf"].as_f64().is_none_or(|start| start < now + 62.0)
        && claims.get("cnf").is_none()
        && (has(scopes, "files") || words.into_iter().any(|word| word == "files"))
}

/// Which claim, and its new value if it keeps one.
type Change<'a> = (u8, Option<&'a str>);

fuzz_target!(|input: (Vec<Change<'_>>, u16, u8, &str)| {
    let (changes, start, length, inserted) = input;
    let mut claims = ISSUER.claims();
    for (claim, text) in changes {
        let claim = CLAIMS[usize::from(claim) % CLAIMS.len()];
        match text {
            Some(text) => claims[claim] = text.parse().unwrap_or_else(|_| Value::from(text)),
            None => _ = claims.as_object_mut().unwrap().remove(claim),
        }
    }
    let signed = ISSUER.sign(&claims);
    if ISSUER.accepts(&signed) {
        assert!(are_right(&claims), "{claims}");
    } else {
        assert_ne!(claims, ISSUER.claims());
    }

    let start = usize::from(start) % signed.len();
    let mut altered = signed.clone();
    altered.replace_range(start..signed.len().min(start + usize::from(length)), inserted);
    assert!(altered == signed || !ISSUER.accepts(&altered), "{altered}");
});
