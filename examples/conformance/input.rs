//! Handlers that ask the client for input. Each is written once and serves every revision.

use mcp_dispatch::protocol::{
    Content, Elicitation, InputRequest, Prompt, PromptResult, Roots, Sampling, ToolResult,
};
use mcp_dispatch::{Builder, Context, InputNeeded, Outcome};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::{add_fixtures, tool};

#[derive(Deserialize)]
struct Question {
    #[serde(alias = "prompt")]
    message: String,
}

pub(crate) fn add(builder: Builder) -> Builder {
    let builder = builder
        .tool(tool("test_sampling", &["prompt"]), |Question { message }, context| {
            sample(context, &message)
        })
        .tool(tool("test_elicitation", &["message"]), |Question { message }, context| {
            report(context.ask("user", text_form(&message, &["username", "email"]))?)
        })
        .prompt(
            Prompt::new("test_input_required_result_prompt", "Asks for context first"),
            |_: IgnoredAny, context| {
                let answer: Elicitation = context.ask(
                    "user_context",
                    text_form("What context should the prompt use?", &["context"]),
                )?;
                Ok(PromptResult::from_user([Content::text(format!(
                    "Context: {}",
                    answer.content["context"]
                ))]))
            },
        );
    add_fixtures(
        builder,
        &[
            ("test_input_required_result_elicitation", greet),
            ("test_streaming_elicitation", greet),
            ("test_input_required_result_sampling", ask_the_capital),
            ("test_missing_capability", ask_the_capital),
            ("test_input_required_result_list_roots", |context| {
                let Roots { roots } = context.ask("client_roots", InputRequest::roots())?;
                Ok(ToolResult::text(
                    roots.into_iter().map(|root| root.uri + "\n").collect::<String>(),
                ))
            }),
            ("test_input_required_result_request_state", confirm),
            ("test_input_required_result_tampered_state", confirm),
            ("test_input_required_result_multi_round", |context| {
                let name: Elicitation =
                    context.ask("step1", text_form("Step 1: What is your name?", &["name"]))?;
                let color: Elicitation = context
                    .ask("step2", text_form("Step 2: What is your favorite color?", &["color"]))?;
                Ok(ToolResult::text(format!(
                    "{} likes {}",
                    name.content["name"], color.content["color"]
                )))
            }),
            ("test_input_required_result_multiple_inputs", |context| {
                ask_together(context, |_| true)
            }),
            ("test_input_required_result_capabilities", |context| {
                ask_together(context, |request| {
                    request.missing_capability(&context.client().capabilities).is_none()
                })
            }),
            ("test_elicitation_sep1034_defaults", |context| {
                report(context.ask("defaults", form_with_defaults())?)
            }),
            ("test_elicitation_sep1330_enums", |context| {
                report(context.ask("choices", form_with_choices())?)
            }),
        ],
    )
}

fn greet(context: &Context<'_>) -> Outcome<ToolResult> {
    let answer: Elicitation =
        context.ask("user_name", text_form("What is your name?", &["name"]))?;
    Ok(ToolResult::text(format!(
        "Hello, {}!",
        answer.content["name"].as_str().unwrap_or("stranger")
    )))
}

fn ask_the_capital(context: &Context<'_>) -> Outcome<ToolResult> {
    sample(context, "What is the capital of France?")
}

fn sample(context: &Context<'_>, prompt: &str) -> Outcome<ToolResult> {
    let answer: Sampling = context.ask("capital_question", InputRequest::sample(prompt, 100))?;
    Ok(ToolResult::text(format!("LLM response: {}", answer.text().unwrap_or_default())))
}

fn confirm(context: &Context<'_>) -> Outcome<ToolResult> {
    if let (Some(state), Some(_)) = (context.state(), context.answer::<Elicitation>("confirm")) {
        return Ok(ToolResult::text(state));
    }
    let form = InputRequest::form(
        "Please confirm",
        json!({ "type": "object", "properties": { "ok": { "type": "boolean" } } }),
    );
    Err(InputNeeded::default().ask("confirm", form).with_state("state-ok").into())
}

/// Asks, in one round, each of three questions that `should_ask` picks and that has no answer yet.
fn ask_together(
    context: &Context<'_>,
    should_ask: impl Fn(&InputRequest) -> bool,
) -> Outcome<ToolResult> {
    let mut questions = vec![
        ("user_name", text_form("What is your name?", &["name"])),
        ("greeting", InputRequest::sample("Generate a greeting", 50)),
        ("client_roots", InputRequest::roots()),
    ];
    questions.retain(|(key, request)| {
        should_ask(request) && context.answer::<IgnoredAny>(key).is_none()
    });
    if questions.is_empty() {
        return Ok(ToolResult::text("All answered"));
    }
    Err(questions
        .into_iter()
        .fold(InputNeeded::default(), |needed, (key, request)| needed.ask(key, request))
        .into())
}

fn report(answer: Elicitation) -> Outcome<ToolResult> {
    Ok(ToolResult::text(format!(
        "Elicitation completed: action={}, content={}",
        json!(answer.action),
        answer.content
    )))
}

fn text_form(message: &str, fields: &[&str]) -> InputRequest {
    let properties: Value =
        fields.iter().map(|field| (*field, json!({ "type": "string" }))).collect();
    InputRequest::form(
        message,
        json!({ "type": "object", "properties": properties, "required": fields }),
    )
}

fn form_with_defaults() -> InputRequest {
    let properties = json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    });
    InputRequest::form("Check these details", json!({ "type": "object", "properties": properties }))
}

fn form_with_choices() -> InputRequest {
    let plain = ["option1", "option2", "option3"];
    let titled = [1, 2, 3].map(
        |number| json!({ "const": format!("value{number}"), "title": format!("Choice {number}") }),
    );
    let properties = json!({
        "untitledSingle": { "type": "string", "enum": plain },
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"] },
        "untitledMulti": { "type": "array", "items": { "type": "string", "enum": plain } },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    });
    InputRequest::form("Make your choices", json!({ "type": "object", "properties": properties }))
}
