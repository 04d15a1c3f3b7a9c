//! What a server can ask of a client, and the answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{ClientCapabilities, Role};

/// A question for the client. Each variant holds its parameters as the specification spells them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "method", content = "params")]
pub enum InputRequest {
    /// Ask the user; the answer is an [`Elicitation`].
    #[serde(rename = "elicitation/create")]
    Elicit(Value),
    /// Ask the model; the answer is a [`Sampling`].
    #[serde(rename = "sampling/createMessage")]
    Sample(Value),
    /// Ask for the client's folders; the answer is [`Roots`].
    #[serde(rename = "roots/list")]
    ListRoots(Map<String, Value>),
}

impl InputRequest {
    /// Asks the user to fill in a form with this JSON Schema.
    pub fn form(message: &str, schema: Value) -> Self {
        Self::Elicit(json!({ "message": message, "requestedSchema": schema }))
    }

    /// Asks the model to answer `prompt`.
    pub fn sample(prompt: &str, max_tokens: u32) -> Self {
        let message = json!({ "role": Role::User, "content": { "type": "text", "text": prompt } });
        Self::Sample(json!({ "messages": [message], "maxTokens": max_tokens }))
    }

    /// Asks for the client's folders.
    pub fn roots() -> Self {
        Self::ListRoots(Map::new())
    }

    /// The capability that this request needs and `client` lacks, if any.
    pub fn missing_capability(&self, client: &ClientCapabilities) -> Option<Value> {
        let has = |settings: &Option<Value>, key| {
            settings.as_ref().is_some_and(|it| it.get(key).is_some())
        };
        match self {
            Self::Elicit(params) if params["mode"] == "url" => {
                (!has(&client.elicitation, "url")).then(|| json!({ "elicitation": { "url": {} } }))
            }
            Self::Elicit(_) if client.elicitation.is_none() => Some(json!({ "elicitation": {} })),
            // A client that names no mode supports forms.
            Self::Elicit(_) => (has(&client.elicitation, "url")
                && !has(&client.elicitation, "form"))
            .then(|| json!({ "elicitation": { "form": {} } })),
            Self::Sample(params) if params.get("tools").is_some() => {
                (!has(&client.sampling, "tools")).then(|| json!({ "sampling": { "tools": {} } }))
            }
            Self::Sample(_) => client.sampling.is_none().then(|| json!({ "sampling": {} })),
            Self::ListRoots(_) => client.roots.is_none().then(|| json!({ "roots": {} })),
        }
    }
}

/// What the user did with a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElicitAction {
    /// Answered it.
    Accept,
    /// Refused it.
    Decline,
    /// Dismissed it.
    Cancel,
}

/// The user's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elicitation {
    /// What the user did.
    pub action: ElicitAction,
    /// The form's values by name; null unless a form was accepted.
    #[serde(default)]
    pub content: Value,
}

/// The model's answer.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampling {
    /// Who speaks.
    pub role: Role,
    /// One block, or an array of them.
    pub content: Value,
    /// The model that answered.
    pub model: String,
    /// Why it stopped.
    pub stop_reason: Option<String>,
}

impl Sampling {
    /// The first text in the answer.
    pub fn text(&self) -> Option<&str> {
        let blocks =
            self.content.as_array().map_or(std::slice::from_ref(&self.content), Vec::as_slice);
        blocks.iter().find_map(|block| block["text"].as_str())
    }
}

/// The client's folders.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Roots {
    /// The folders.
    pub roots: Vec<Root>,
}

/// One of the client's folders.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Root {
    /// A `file://` URI.
    pub uri: String,
    /// The name that people see.
    pub name: Option<String>,
}
