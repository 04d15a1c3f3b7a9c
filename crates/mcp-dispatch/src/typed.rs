//! Tools whose description and schemas come from their types.

use mcp_protocol::{Tool, ToolOutput};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::builder::{BuildError, Builder};
use crate::context::Context;
use crate::outcome::Outcome;

impl Builder {
    /// Adds a tool that its types describe; see [`Tool::typed`] and [`ToolOutput`].
    ///
    /// `tool` is its name, or a [`Tool`] with more to say, such as `Tool::named("sum").read_only()`.
    ///
    /// ```
    /// /// Read a number.
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Parse {
    ///     /// Decimal digits.
    ///     text: String,
    /// }
    ///
    /// let dispatcher = mcp_dispatch::Dispatcher::builder("demo", "1.0")
    ///     .typed_tool("parse", |Parse { text }, _| Ok(text.parse::<u32>()?))
    ///     .build();
    ///
    /// let client = mcp_dispatch::testing::TestClient::connect(&dispatcher)?;
    /// assert_eq!(client.call_tool("parse", serde_json::json!({ "text": "07" }))?.text(), "7");
    /// assert!(client.call_tool("parse", serde_json::json!({ "text": "x" }))?.is_error());
    /// # Ok::<(), mcp_dispatch::testing::TestError>(())
    /// ```
    pub fn typed_tool<A: DeserializeOwned + JsonSchema, R: ToolOutput>(
        mut self,
        tool: impl Into<Tool>,
        handler: impl Fn(A, &Context<'_>) -> Outcome<R> + Send + Sync + 'static,
    ) -> Self {
        let tool = tool.into().typed::<A, R>();
        if !takes_an_object(&tool) {
            self.fail(BuildError::ArgumentsNotAnObject(tool.name.clone()));
        }
        self.tool(tool, move |arguments, context| handler(arguments, context).map(R::into_result))
    }

    /// Like [`Self::typed_tool`], for an async function. It is run by [`Context::block_on`], so a call
    /// holds one of the transport's threads, and cancelling the call drops the future.
    ///
    /// If it uses tokio's timers or I/O, name the [runtime](Self::runtime).
    pub fn async_tool<A: DeserializeOwned + JsonSchema, R: ToolOutput>(
        self,
        tool: impl Into<Tool>,
        handler: impl AsyncFn(A, &Context<'_>) -> Outcome<R> + Send + Sync + 'static,
    ) -> Self {
        self.typed_tool(tool, move |arguments, context| {
            context.block_on(handler(arguments, context))?
        })
    }
}

fn takes_an_object(tool: &Tool) -> bool {
    tool.input_schema.parse::<Value>().is_ok_and(|schema| schema["type"] == "object")
}
