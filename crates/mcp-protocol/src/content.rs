//! The blocks that tool results and prompts are made of.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::{ForRevision, Resource, ResourceContents, Revision};

/// A party to a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
}

/// Hints on how to use a block or a resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    /// Who it is meant for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub audience: Vec<Role>,
    /// From 0, optional, to 1, essential.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<f64>,
    /// When it last changed, in ISO 8601.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
}

impl ForRevision for Annotations {
    fn fit(&mut self, revision: Revision) {
        revision.keep_since(Revision::V2025_06_18, &mut self.last_modified);
    }
}

/// A picture that a client may show beside a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Icon {
    /// An `https:` or `data:` URI.
    pub src: String,
    /// Its media type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// Sizes such as `48x48` or `any`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<String>,
    /// `light` or `dark`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theme: Option<String>,
}

/// One block of a result or prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Content {
    /// What the block holds.
    #[serde(flatten)]
    pub body: ContentBody,
    /// Hints on its use. A link carries its resource's own instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Annotations>,
}

/// What a [`Content`] block holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ContentBody {
    /// Plain text.
    Text {
        /// The text.
        #[cfg_attr(feature = "long-texts", serde(serialize_with = "crate::escape::serialize"))]
        text: String,
    },
    /// A picture.
    Image {
        /// Its bytes, in base64.
        data: String,
        /// Its media type.
        mime_type: String,
    },
    /// A sound.
    Audio {
        /// Its bytes, in base64.
        data: String,
        /// Its media type.
        mime_type: String,
    },
    /// A resource that the client may read.
    ResourceLink(Box<Resource>),
    /// A resource's contents.
    Resource {
        /// The contents.
        resource: ResourceContents,
    },
}

impl Content {
    /// A text block.
    pub fn text(text: impl Into<String>) -> Self {
        ContentBody::Text { text: text.into() }.into()
    }

    /// An image block.
    pub fn image(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        ContentBody::Image { data: BASE64_STANDARD.encode(bytes), mime_type: mime_type.into() }
            .into()
    }

    /// An audio block.
    pub fn audio(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        ContentBody::Audio { data: BASE64_STANDARD.encode(bytes), mime_type: mime_type.into() }
            .into()
    }

    /// A link to a resource.
    pub fn link(resource: Resource) -> Self {
        ContentBody::ResourceLink(Box::new(resource)).into()
    }

    /// An embedded resource.
    pub fn resource(resource: ResourceContents) -> Self {
        ContentBody::Resource { resource }.into()
    }

    /// The text, if this is a text block.
    pub fn as_text(&self) -> Option<&str> {
        match &self.body {
            ContentBody::Text { text } => Some(text),
            _ => None,
        }
    }
}

impl From<ContentBody> for Content {
    fn from(body: ContentBody) -> Self {
        Self { body, annotations: None }
    }
}

impl ForRevision for Content {
    fn fit(&mut self, revision: Revision) {
        self.annotations.fit(revision);
        let stand_in = match &mut self.body {
            ContentBody::Audio { mime_type, .. } if revision < Revision::V2025_03_26 => {
                format!("[{mime_type} audio, which protocol revision {revision} cannot carry]")
            }
            ContentBody::ResourceLink(link) if revision < Revision::V2025_06_18 => {
                format!("[resource {}: {}]", link.name, link.uri)
            }
            ContentBody::ResourceLink(link) => {
                link.annotations = link.annotations.take().or(self.annotations.take());
                self.annotations = None;
                return link.fit(revision);
            }
            _ => return,
        };
        self.body = ContentBody::Text { text: stand_in };
    }
}
