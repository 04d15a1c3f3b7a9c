//! Reading JSON-RPC messages.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{ErrorCode, RawJson, RpcError};

/// Pairs a response with its request. Progress tokens have the same shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum RequestId {
    /// A numeric id.
    Number(serde_json::Number),
    /// A string id.
    String(String),
}

impl TryFrom<Value> for RequestId {
    type Error = &'static str;

    fn try_from(json: Value) -> Result<Self, Self::Error> {
        match json {
            Value::Number(number) => Ok(Self::Number(number)),
            Value::String(text) => Ok(Self::String(text)),
            _ => Err("an id must be a string or an integer"),
        }
    }
}

impl RequestId {
    /// The longest id that is accepted. One is kept for as long as its request lasts.
    pub const MAX_BYTES: usize = 1024;
}

/// A message that expects a response.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The id that the response must carry.
    pub id: RequestId,
    /// One of [`crate::method`], or anything else the client made up.
    pub method: String,
    /// The parameters; an empty object if there were none.
    pub params: RawJson,
}

/// A message that expects no response.
#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    /// What is being announced.
    pub method: String,
    /// The parameters; an empty object if there were none.
    pub params: RawJson,
}

/// The answer to a request that this side sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The request's id; absent if the peer couldn't read it.
    pub id: Option<RequestId>,
    /// The result, or why there is none.
    pub outcome: Result<RawJson, RpcError>,
}

/// One well-formed JSON-RPC message.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// It has a method and an id.
    Request(Request),
    /// It has a method and no id.
    Notification(Notification),
    /// It has a result or an error.
    Response(Response),
}

/// Input that is not a message, and the error that answers it.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    /// The id, if one could be read.
    pub id: Option<RequestId>,
    /// What is wrong.
    pub error: RpcError,
}

/// Bounds on one incoming message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageLimits {
    /// Its size. Default: 16 MiB.
    pub bytes: usize,
    /// How deeply arrays and objects nest. Default: 128.
    pub nesting: usize,
    /// How many values it holds. A parsed value takes many times its two bytes of JSON, so the
    /// size alone doesn't bound memory. Default: 100,000.
    pub values: usize,
    /// How many messages a batch holds. Default: 64.
    pub batch: usize,
}

impl Default for MessageLimits {
    fn default() -> Self {
        Self { bytes: 16 << 20, nesting: 128, values: 100_000, batch: 64 }
    }
}

impl MessageLimits {
    /// The error for a message over [`Self::bytes`], for transports that refuse one unread.
    pub fn too_large(&self) -> RpcError {
        RpcError::invalid_request(format!("The message is over the limit of {} bytes", self.bytes))
    }

    fn check(&self, json: &[u8]) -> Result<(), RpcError> {
        if json.len() > self.bytes {
            return Err(self.too_large());
        }
        let mut depth = 0_usize;
        let mut values = 0_usize;
        let mut in_string = false;
        let mut bytes = json.iter();
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' if in_string => drop(bytes.next()),
                _ if in_string => {}
                b'[' | b'{' => {
                    depth += 1;
                    values += 1;
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                b',' => values += 1,
                _ => {}
            }
            if depth > self.nesting || values > self.values {
                return Err(RpcError::invalid_request(format!(
                    "The message is over the limit of {} levels of nesting or {} values",
                    self.nesting, self.values
                )));
            }
        }
        Ok(())
    }
}

/// One line or HTTP body.
#[derive(Clone, Debug, PartialEq)]
pub enum Incoming {
    /// A single message.
    One(Result<Message, Malformed>),
    /// A non-empty array of messages.
    Batch(Vec<Result<Message, Malformed>>),
}

impl Incoming {
    /// Reads `json` under the default limits.
    pub fn parse(json: &[u8]) -> Self {
        Self::parse_within(json, &MessageLimits::default())
    }

    /// Reads `json`. Whatever is wrong with it becomes a [`Malformed`].
    pub fn parse_within(json: &[u8], limits: &MessageLimits) -> Self {
        let parsed = limits.check(json).and_then(|()| Self::try_parse(json, limits));
        parsed.unwrap_or_else(|error| Self::refused(error, json, json))
    }

    /// Stands for input that was refused unread, of which only the `start` and `end` need be at
    /// hand. Clients put the id at one or the other, and without it would wait for an answer.
    pub fn refused(error: RpcError, start: &[u8], end: &[u8]) -> Self {
        let id = (error.code != ErrorCode::PARSE_ERROR)
            .then(|| id_at_start(start).or_else(|| id_at_end(end)))
            .flatten();
        Self::One(Err(Malformed { id, error }))
    }

    fn try_parse(json: &[u8], limits: &MessageLimits) -> Result<Self, RpcError> {
        let json = std::str::from_utf8(json).map_err(parse_error)?;
        // PowerShell puts a byte-order mark before what it pipes to a program.
        let json = json.trim_start_matches('\u{feff}').trim_ascii_start();
        if !json.starts_with('[') {
            return Ok(Self::One(parse_message(json)));
        }
        let items: Vec<&RawValue> = serde_json::from_str(json).map_err(parse_error)?;
        if items.is_empty() || items.len() > limits.batch {
            return Err(RpcError::invalid_request(format!(
                "A batch holds 1 to {} messages",
                limits.batch
            )));
        }
        Ok(Self::Batch(items.into_iter().map(|item| parse_message(item.get())).collect()))
    }
}

/// Every member is read loosely, so that a bad one still leaves the id for the error.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    params: Option<RawJson>,
    #[serde(default, deserialize_with = "even_if_null")]
    result: Option<RawJson>,
    error: Option<RawJson>,
}

fn even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    json: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(json).map(Some)
}

fn parse_message(json: &str) -> Result<Message, Malformed> {
    let envelope = match serde_json::from_str::<Envelope>(json) {
        Ok(envelope) if json.starts_with('{') => envelope,
        _ => {
            let error = match serde_json::from_str::<&RawValue>(json) {
                Ok(_) => RpcError::invalid_request("A message is a JSON object with each key once"),
                Err(error) => parse_error(error),
            };
            return Err(Malformed { id: None, error });
        }
    };
    let id: Option<RequestId> = envelope
        .id
        .filter(|id| id.get().len() <= RequestId::MAX_BYTES)
        .and_then(|id| serde_json::from_str(id.get()).ok());
    let invalid = |why: &str| Malformed { id: id.clone(), error: RpcError::invalid_request(why) };

    if envelope.jsonrpc.map(RawValue::get) != Some("\"2.0\"") {
        return Err(invalid("`jsonrpc` must be \"2.0\""));
    }
    let Some(method) = envelope.method else {
        let outcome = match (envelope.result, envelope.error) {
            (_, Some(error)) => {
                Err(error.parse().unwrap_or_else(|_| RpcError::internal("Unreadable error")))
            }
            (Some(result), None) => Ok(result),
            (None, None) => return Err(invalid("A message needs a `method`, `result` or `error`")),
        };
        return Ok(Message::Response(Response { id, outcome }));
    };
    let method =
        serde_json::from_str(method.get()).map_err(|_| invalid("`method` must be a string"))?;
    let params = envelope.params.unwrap_or_default();
    if id.is_none() && envelope.id.is_some() {
        return Err(invalid("`id` must be a short string or an integer"));
    }
    Ok(match id {
        Some(id) => Message::Request(Request { id, method, params }),
        None => Message::Notification(Notification { method, params }),
    })
}

#[derive(Deserialize)]
struct OnlyId {
    id: RequestId,
}

/// Closes the object before `params`, and sees if that leaves an id.
fn id_at_start(json: &[u8]) -> Option<RequestId> {
    let start = String::from_utf8_lossy(&json[..json.len().min(RequestId::MAX_BYTES)]);
    let before = start.split_once("\"params\"")?.0.trim_end().trim_end_matches(',');
    serde_json::from_str(&format!("{before}}}")).ok().map(|OnlyId { id }| id)
}

/// Opens an object before the last `"id"`, which parses only if that was a top-level member.
fn id_at_end(json: &[u8]) -> Option<RequestId> {
    let end = String::from_utf8_lossy(&json[json.len().saturating_sub(RequestId::MAX_BYTES)..]);
    serde_json::from_str(&format!("{{{}", &end[end.rfind("\"id\"")?..]))
        .ok()
        .map(|OnlyId { id }| id)
}

fn parse_error(cause: impl std::fmt::Display) -> RpcError {
    RpcError::new(ErrorCode::PARSE_ERROR, format!("The message is not JSON: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(json: &[u8]) -> (i32, bool) {
        match Incoming::parse(json) {
            Incoming::One(Err(malformed)) => (malformed.error.code.0, malformed.id.is_some()),
            other => panic!("accepted: {other:?}"),
        }
    }

    #[test]
    fn bad_input_gets_its_code_and_keeps_a_readable_id() {
        assert_eq!(refusal(b"hello"), (-32700, false));
        assert_eq!(refusal(b"{\"a\":\"\xff\"}"), (-32700, false));
        assert_eq!(refusal(b"[1,"), (-32700, false));
        assert_eq!(refusal(b"42"), (-32600, false));
        assert_eq!(refusal(b"[]"), (-32600, false));
        assert_eq!(refusal(br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#), (-32600, false));
        assert_eq!(refusal(br#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#), (-32600, true));
        assert_eq!(refusal(br#"{"jsonrpc":"2.0","id":1,"method":5}"#), (-32600, true));
        assert_eq!(refusal(br#"{"jsonrpc":"2.0","id":1}"#), (-32600, true));
    }

    #[test]
    fn limits_count_structure_but_not_text() {
        let with = |params: String| {
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"m","params":{params}}}"#)
        };
        let nested = |depth| with("[".repeat(depth) + &"]".repeat(depth));
        assert!(matches!(Incoming::parse(nested(127).as_bytes()), Incoming::One(Ok(_))));
        assert_eq!(refusal(nested(128).as_bytes()), (-32600, true));
        let deep = "[".repeat(200) + &"]".repeat(200);
        assert_eq!(refusal(format!(r#"{{"params":{deep},"id":1}}"#).as_bytes()), (-32600, true));
        assert_eq!(
            refusal(format!(r#"{{"params":{{"a":{deep},"id":1}}}}"#).as_bytes()),
            (-32600, false)
        );
        assert_eq!(refusal(with(format!("[{}0]", "0,".repeat(100_000))).as_bytes()).0, -32600);
        let text = with(format!(r#""\"{}""#, "[,".repeat(200_000)));
        assert!(matches!(Incoming::parse(text.as_bytes()), Incoming::One(Ok(_))));
    }

    #[test]
    fn a_damaged_message_is_a_parse_error_exactly_when_it_is_not_json() {
        let valid = br#"{"jsonrpc":"2.0","id":"a","method":"m","params":{"x":[1,true,"\n"]}}"#;
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut json = valid.to_vec();
            for _ in 0..rng.usize(1..4) {
                json[rng.usize(..valid.len())] = valid[rng.usize(..valid.len())];
            }
            let is_parse_error = matches!(
                Incoming::parse(&json),
                Incoming::One(Err(Malformed { error, .. })) if error.code == ErrorCode::PARSE_ERROR
            );
            let is_json = serde_json::from_slice::<Value>(&json).is_ok();
            assert_eq!(is_parse_error, !is_json, "{}", String::from_utf8_lossy(&json));
        }
    }
}
