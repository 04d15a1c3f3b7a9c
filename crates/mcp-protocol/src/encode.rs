//! Writing JSON-RPC messages. Each is one line of compact JSON, without the line end.

use serde::Serialize;

use crate::{CommonMembers, InputRequest, RequestId, Revision, RpcError, ServerNotification};

const USUAL_BYTES: usize = 512;

#[derive(Serialize)]
struct Envelope<'a, T> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Option<&'a RequestId>>,
    #[serde(flatten)]
    body: T,
}

/// A successful response. A result that can't be written as JSON gives an internal error.
pub fn result(id: &RequestId, result: &impl Serialize) -> Vec<u8> {
    result_with(id, result, None)
}

/// Like [`result`], with `common` among the members of the result, which must then be an object.
pub fn result_with(
    id: &RequestId,
    result: &impl Serialize,
    common: Option<&CommonMembers<'_>>,
) -> Vec<u8> {
    response(id, &|line| write(line, result), common).unwrap_or_else(|cause| not_json(id, &cause))
}

/// Not generic, so that each type of result adds only its own serializer to a program.
fn response(
    id: &RequestId,
    write_result: &dyn Fn(&mut Vec<u8>) -> serde_json::Result<()>,
    common: Option<&CommonMembers<'_>>,
) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(USUAL_BYTES);
    line.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
    write(&mut line, id)?;
    line.extend_from_slice(br#","result":"#);
    write_result(&mut line)?;
    if let Some(common) = common {
        // Two objects become one: `{"a":1}` and `{"b":2}` give `{"a":1,"b":2}`.
        if line.pop() != Some(b'}') {
            return Err(serde::ser::Error::custom("it is not an object"));
        }
        let is_empty = line.trim_ascii_end().ends_with(b"{");
        let opening = line.len();
        write(&mut line, common)?;
        if is_empty {
            line.remove(opening);
        } else {
            line[opening] = b',';
        }
    }
    line.push(b'}');
    Ok(line)
}

fn not_json(id: &RequestId, cause: &serde_json::Error) -> Vec<u8> {
    let failure = RpcError::internal(format!("The result is not JSON: {cause}"));
    error(Some(id), &failure, Revision::NEWEST_HANDSHAKE)
}

/// An error response.
///
/// An id that couldn't be read is left out from 2025-11-25, as its schema asks, and is `null`
/// before that, as JSON-RPC asks.
pub fn error(id: Option<&RequestId>, error: &RpcError, revision: Revision) -> Vec<u8> {
    #[derive(Serialize)]
    struct Failure<'a> {
        error: &'a RpcError,
    }
    let id = (id.is_some() || revision < Revision::V2025_11_25).then_some(id);
    encode(id, Failure { error })
}

/// A request to the client.
pub fn request(id: &RequestId, request: &InputRequest) -> Vec<u8> {
    encode(Some(Some(id)), request)
}

/// A notification to the client.
pub fn notification(notification: &ServerNotification<'_>) -> Vec<u8> {
    encode(None, notification)
}

fn encode(id: Option<Option<&RequestId>>, body: impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(USUAL_BYTES);
    let envelope = Envelope { jsonrpc: "2.0", id, body };
    write(&mut line, &envelope).expect("this crate's types are always valid JSON");
    line
}

fn write(line: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(line, NoLineBreaks))
}

/// Raw JSON may have been pretty-printed, and a line break would split the message in two.
struct NoLineBreaks;

impl serde_json::ser::Formatter for NoLineBreaks {
    fn write_raw_fragment<W: ?Sized + std::io::Write>(
        &mut self,
        out: &mut W,
        json: &str,
    ) -> std::io::Result<()> {
        let json = json.as_bytes();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', json) {
            out.write_all(&json[start..end])?;
            start = end + 1;
        }
        out.write_all(&json[start..])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::RawJson;

    #[test]
    fn common_members_join_those_of_any_object() {
        let common = CommonMembers { result_type: Some("complete"), ..CommonMembers::default() };
        let joined = |json: &str| {
            let raw: RawJson = serde_json::from_str(json).unwrap();
            let line = result_with(&RequestId::Number(0.into()), &raw, Some(&common));
            serde_json::from_slice::<Value>(&line).unwrap()
        };
        let alone = json!({ "resultType": "complete", "_meta": {} });
        assert_eq!(joined("{}")["result"], alone);
        assert_eq!(joined("{ \n }")["result"], alone);
        let both = json!({ "a": {}, "b": "{", "resultType": "complete", "_meta": {} });
        assert_eq!(joined(r#"{"a":{},"b":"{"}"#)["result"], both);
        assert_eq!(joined("[]")["error"]["code"], -32603);
    }

    #[test]
    fn pretty_printed_raw_json_stays_on_one_line() {
        let raw: RawJson = serde_json::from_str("{\r\n\"a\": \"x\\ny\"\n}").unwrap();
        let line = result(&RequestId::Number(0.into()), &raw);
        assert_eq!(line, br#"{"jsonrpc":"2.0","id":0,"result":{"a": "x\ny"}}"#);
    }
}
