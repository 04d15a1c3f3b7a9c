//! A tool's schemas from Rust types, with `schemars`.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{RawJson, Tool, ToolResult};

/// What a typed tool returns.
///
/// A struct becomes structured content with an output schema, a string becomes text, and any other
/// value becomes its JSON as text. A [`ToolResult`] is sent as it is. JSON has no NaN or infinity, so
/// those become null.
pub trait ToolOutput {
    /// The schema of its structured content, if it has any.
    fn schema() -> Option<RawJson>;

    /// What the client is sent.
    fn into_result(self) -> ToolResult;
}

impl ToolOutput for ToolResult {
    fn schema() -> Option<RawJson> {
        None
    }

    fn into_result(self) -> ToolResult {
        self
    }
}

impl<T: Serialize + JsonSchema> ToolOutput for T {
    fn schema() -> Option<RawJson> {
        // Clients check results against it, so it keeps the nulls and unions that the type has.
        let schema = schema_of::<T>(settings().for_serialize());
        (schema["type"] == "object").then(|| schema.into())
    }

    fn into_result(self) -> ToolResult {
        // By way of text, an `f32` keeps its shortest digits.
        result_from(serde_json::to_string(&self))
    }
}

fn result_from(json: serde_json::Result<String>) -> ToolResult {
    match json.and_then(|json| serde_json::from_str(&json)) {
        Ok(Value::Null) => ToolResult::new(Vec::new()),
        Ok(Value::String(text)) => ToolResult::text(text),
        Ok(object @ Value::Object(_)) => ToolResult::structured(object),
        Ok(other) => ToolResult::text(other.to_string()),
        Err(cause) => ToolResult::error(format!("The tool's result is not JSON: {cause}")),
    }
}

impl Tool {
    /// This tool with the schemas of its `Arguments` and its `Output`. Unless it has a description,
    /// it takes the doc comment of `Arguments`, and an output schema that it has is kept.
    ///
    /// The input schema is flat, since strict clients reject anything else: nested types are written
    /// in place, an `Option` is a member that isn't required, and an enum without data is a list of
    /// strings. Only recursive types and enums with data keep references and unions.
    #[must_use]
    pub fn typed<Arguments: JsonSchema, Output: ToolOutput>(self) -> Self {
        self.with_schemas(schema_of::<Arguments>(input_settings()), Output::schema())
    }

    fn with_schemas(mut self, mut input: Value, output: Option<RawJson>) -> Self {
        if let Some(members) = input.as_object_mut() {
            if let Some(Value::String(description)) = members.remove("description")
                && self.description.is_empty()
            {
                self.description = description;
            }
            members.entry("properties").or_insert_with(|| Map::new().into());
        }
        self.input_schema = input.into();
        self.output_schema = self.output_schema.or(output);
        self
    }
}

fn input_settings() -> SchemaSettings {
    settings().for_deserialize().with_transform(RecursiveTransform(flatten))
}

fn settings() -> SchemaSettings {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.with_transform(RecursiveTransform(drop_number_format))
}

fn schema_of<T: JsonSchema>(settings: SchemaSettings) -> Value {
    without_title(settings.into_generator().into_root_schema_for::<T>())
}

fn without_title(mut schema: Schema) -> Value {
    // It is only the name of the Rust type.
    schema.remove("title");
    schema.to_value()
}

/// `uint32` and the like are no formats of JSON Schema, and validators complain of them.
fn drop_number_format(schema: &mut Schema) {
    let is_number = |format: &str| {
        ["int", "uint", "float", "double"].iter().any(|start| format.starts_with(start))
    };
    if schema.get("format").and_then(Value::as_str).is_some_and(is_number) {
        schema.remove("format");
    }
}

fn flatten(schema: &mut Schema) {
    // A value of any type has the schema `true`, where clients expect an object.
    if schema.as_bool() == Some(true) {
        schema.ensure_object();
    }
    let Some(schema) = schema.as_object_mut() else { return };
    drop_null(schema);
    list_choices(schema);
}

fn drop_null(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(options)) = schema.get_mut("anyOf") {
        options.retain(|option| option["type"] != "null");
        if let [Value::Object(only)] = &mut options[..] {
            let only = std::mem::take(only);
            schema.remove("anyOf");
            for (key, value) in only {
                schema.entry(key).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &mut types[..] {
            let only = only.take();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}

/// An enum whose variants have doc comments comes as a union. Their comments go to its description.
fn list_choices(schema: &mut Map<String, Value>) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else { return };
    let mut choices = Vec::new();
    let mut lines =
        Vec::from_iter(schema.get("description").and_then(Value::as_str).map(String::from));
    for variant in variants {
        match (&variant["const"], &variant["enum"]) {
            (Value::String(choice), _) => {
                choices.push(Value::from(choice.as_str()));
                lines.extend(
                    variant["description"].as_str().map(|text| format!("{choice}: {text}")),
                );
            }
            (_, Value::Array(more)) if variant["type"] == "string" => choices.extend(more.clone()),
            _ => return,
        }
    }
    schema.remove("oneOf");
    schema.insert("type".into(), "string".into());
    schema.insert("enum".into(), choices.into());
    if !lines.is_empty() {
        schema.insert("description".into(), lines.join("\n").into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Book a room.
    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Book {
        /// How many.
        guests: u8,
        size: Option<Size>,
        address: Option<Address>,
        tags: Vec<Option<String>>,
    }

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Size {
        /// One bed.
        Single,
        Double,
    }

    #[derive(JsonSchema, Serialize)]
    struct Address {
        city: Option<String>,
    }

    #[test]
    fn an_input_schema_has_no_references_unions_or_nulls() {
        let tool = Tool::named("book").typed::<Book, String>();
        assert_eq!((tool.description.as_str(), &tool.output_schema), ("Book a room.", &None));
        assert_eq!(
            tool.input_schema.parse::<Value>().unwrap(),
            json!({
                "type": "object",
                "properties": {
                    "guests": { "type": "integer", "minimum": 0, "maximum": 255, "description": "How many." },
                    "size": { "type": "string", "enum": ["Double", "Single"], "description": "Single: One bed." },
                    "address": { "type": "object", "properties": { "city": { "type": "string" } } },
                    "tags": { "type": "array", "items": { "type": "string" } },
                },
                "required": ["guests", "tags"],
            })
        );
    }

    #[test]
    fn an_output_schema_allows_the_nulls_that_its_results_have() {
        let schema: Value = Address::schema().unwrap().parse().unwrap();
        assert_eq!(schema["properties"]["city"]["type"], json!(["string", "null"]));
        let result = Address { city: None }.into_result();
        assert_eq!(result.structured_content, Some(json!({ "city": null })));
        assert_eq!(19.99_f32.into_result(), ToolResult::text("19.99"));
        assert_eq!((0.1 + 0.2).into_result(), ToolResult::text("0.30000000000000004"));
    }
}
