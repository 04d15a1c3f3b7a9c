//! Completing an argument of a prompt or resource template as a person types it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The parameters of `completion/complete`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct CompletionRequest {
    /// What the argument belongs to.
    #[serde(rename = "ref")]
    pub reference: Reference,
    /// The argument being typed.
    pub argument: CompletionArgument,
    /// The arguments that are settled.
    #[serde(default)]
    pub context: CompletionContext,
}

/// A prompt or a resource template.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "TaggedReference")]
pub enum Reference {
    /// A prompt.
    Prompt {
        /// Its name.
        name: String,
    },
    /// A resource template.
    Resource {
        /// Its URI template.
        uri: String,
    },
}

/// `#[serde(tag)]` would add a second, buffering parser to every program.
#[derive(Deserialize)]
struct TaggedReference {
    r#type: String,
    name: Option<String>,
    uri: Option<String>,
}

impl TryFrom<TaggedReference> for Reference {
    type Error = &'static str;

    fn try_from(tagged: TaggedReference) -> Result<Self, Self::Error> {
        match (tagged.r#type.as_str(), tagged.name, tagged.uri) {
            ("ref/prompt", Some(name), _) => Ok(Self::Prompt { name }),
            ("ref/resource", _, Some(uri)) => Ok(Self::Resource { uri }),
            _ => Err("`ref` must be a `ref/prompt` with a `name` or a `ref/resource` with a `uri`"),
        }
    }
}

/// The argument being typed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct CompletionArgument {
    /// Its name.
    pub name: String,
    /// What has been typed so far.
    pub value: String,
}

/// What else the person has filled in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct CompletionContext {
    /// Values by name.
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
}

/// Suggestions, best first. Collecting into it keeps the 100 that the protocol allows and counts
/// the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    values: Vec<String>,
    total: usize,
    has_more: bool,
}

/// The protocol allows no more.
const MAX_VALUES: usize = 100;

impl Completion {
    /// Adds `other` after these suggestions.
    pub fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        self.values.truncate(MAX_VALUES);
        self.total += other.total;
        self.has_more = self.total > self.values.len();
    }
}

impl FromIterator<String> for Completion {
    fn from_iter<I: IntoIterator<Item = String>>(suggestions: I) -> Self {
        let mut suggestions = suggestions.into_iter().fuse();
        let values: Vec<_> = suggestions.by_ref().take(MAX_VALUES).collect();
        let rest = suggestions.count();
        Self { total: values.len() + rest, has_more: rest > 0, values }
    }
}
