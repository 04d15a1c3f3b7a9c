//! A tool's arguments, declared once for its schema and for reading calls.
//!
//! Schemas stay flat, with no unions or references, because some clients reject anything richer.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

/// A file's or a directory's path.
pub const PATH: Parameter = required("path", Type::String, "");

/// The cursor of a tool whose replies have pages.
pub const CURSOR: Parameter = optional("cursor", Type::String, "From the last note");

/// What an argument holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Type {
    /// A string that means nothing when empty.
    String,
    /// A string that may be empty, and is taken exactly as sent.
    Text,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    /// True or false.
    Boolean,
    /// A whole number from 0, where 0 means the default.
    Count,
    /// A whole number of either sign, where 0 means the default.
    Offset,
    /// A list of strings.
    Strings,
    /// A list of objects with these members.
    Objects(&'static [Parameter]),
}

/// One argument of a tool.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) kind: Type,
    pub(crate) required: bool,
    pub(crate) description: &'static str,
}

/// An argument that must be given. Leave its `description` empty where the name says it all: every
/// byte of it is in the model's context on every turn.
pub const fn required(name: &'static str, kind: Type, description: &'static str) -> Parameter {
    Parameter { name, kind, required: true, description }
}

/// An argument that may be left out. Its field is an `Option`, or has a serde default.
pub const fn optional(name: &'static str, kind: Type, description: &'static str) -> Parameter {
    Parameter { name, kind, required: false, description }
}

/// The JSON Schema of an object with these members, in the order declared.
pub(crate) struct Schema(pub(crate) &'static [Parameter]);

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Properties(&'static [Parameter]);
        impl Serialize for Properties {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|parameter| (parameter.name, parameter)))
            }
        }
        let required: Vec<_> = self
            .0
            .iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| parameter.name)
            .collect();
        let mut schema = serializer.serialize_map(None)?;
        schema.serialize_entry("type", "object")?;
        schema.serialize_entry("properties", &Properties(self.0))?;
        if !required.is_empty() {
            schema.serialize_entry("required", &required)?;
        }
        schema.end()
    }
}

impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut schema = serializer.serialize_map(None)?;
        let type_name = match self.kind {
            Type::String | Type::Text | Type::Choice(_) => "string",
            Type::Boolean => "boolean",
            Type::Count | Type::Offset => "integer",
            Type::Strings | Type::Objects(_) => "array",
        };
        schema.serialize_entry("type", type_name)?;
        match self.kind {
            Type::Choice(choices) => schema.serialize_entry("enum", choices)?,
            Type::Strings => schema.serialize_entry("items", &optional("", Type::String, ""))?,
            Type::Objects(members) => schema.serialize_entry("items", &Schema(members))?,
            _ => {}
        }
        if !self.description.is_empty() {
            schema.serialize_entry("description", self.description)?;
        }
        schema.end()
    }
}
