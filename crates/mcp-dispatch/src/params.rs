//! Reading a request's parameters.

use mcp_protocol::{LogLevel, RawJson, RequestId, RpcError, SubscriptionFilter};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The members that several methods share. To the others they are extra keys, of any type.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Params {
    #[serde(rename = "_meta")]
    pub(crate) meta: Option<RawJson>,
    #[serde(deserialize_with = "if_string")]
    pub(crate) name: Option<String>,
    #[serde(deserialize_with = "if_string")]
    pub(crate) uri: Option<String>,
    cursor: Option<RawJson>,
    level: Option<RawJson>,
    notifications: Option<RawJson>,
    request_id: Option<RawJson>,
    pub(crate) arguments: Option<RawJson>,
    pub(crate) input_responses: Option<RawJson>,
    pub(crate) request_state: Option<RawJson>,
}

impl Params {
    pub(crate) fn of(json: &RawJson) -> Result<Self, RpcError> {
        if json.is_object() { parse(json) } else { Ok(Self::default()) }
    }

    pub(crate) fn cursor(&self) -> Result<Option<String>, RpcError> {
        member(self.cursor.as_ref(), "cursor")
    }

    pub(crate) fn level(&self) -> Result<LogLevel, RpcError> {
        required_member(self.level.as_ref(), "level")
    }

    pub(crate) fn notifications(&self) -> Result<SubscriptionFilter, RpcError> {
        required_member(self.notifications.as_ref(), "notifications")
    }

    pub(crate) fn request_id(&self) -> Result<RequestId, RpcError> {
        required_member(self.request_id.as_ref(), "requestId")
    }

    pub(crate) fn take_name(&mut self) -> Result<String, RpcError> {
        required(self.name.take(), "name")
    }

    pub(crate) fn take_uri(&mut self) -> Result<String, RpcError> {
        required(self.uri.take(), "uri")
    }

    pub(crate) fn take_arguments(&mut self) -> Result<RawJson, RpcError> {
        let arguments = self.arguments.take().unwrap_or_default();
        if !arguments.is_object() {
            return Err(RpcError::invalid_params("`arguments` must be an object"));
        }
        Ok(arguments)
    }
}

/// Reads parameters or arguments, which must be an object.
pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a RawJson) -> Result<T, RpcError> {
    if !json.is_object() {
        return Err(RpcError::invalid_params("`params` must be an object"));
    }
    json.parse().map_err(|cause| {
        RpcError::invalid_params(format!("Invalid params: {:.500}", cause.to_string()))
    })
}

/// Reads a member that this method does use.
pub(crate) fn member<T: DeserializeOwned>(
    json: Option<&RawJson>,
    key: &str,
) -> Result<Option<T>, RpcError> {
    let parsed = json.map(RawJson::parse).transpose();
    parsed.map_err(|cause| {
        RpcError::invalid_params(format!("`{key}` has the wrong type: {:.200}", cause.to_string()))
    })
}

fn required_member<T: DeserializeOwned>(json: Option<&RawJson>, key: &str) -> Result<T, RpcError> {
    member(json, key)?.ok_or_else(|| RpcError::invalid_params(format!("`{key}` is missing")))
}

pub(crate) fn foreign_cursor() -> RpcError {
    RpcError::invalid_params("The cursor is not one that this server gave")
}

fn required(value: Option<String>, key: &str) -> Result<String, RpcError> {
    value.ok_or_else(|| RpcError::invalid_params(format!("`{key}` must be a string")))
}

fn if_string<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
    Ok(RawJson::deserialize(json)?.parse().ok())
}
