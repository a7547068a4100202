//! The Model Context Protocol: `sayso mcp` on standard streams, and the service's `/mcp`. `tools.json` describes the tools.

mod exact;
mod local;
mod output;
mod remote;
mod run;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::local::{Local, serve};
pub(crate) use self::remote::endpoint;
use crate::problem::Problem;

type Context = RequestContext<RoleServer>;

trait Toolbox: Send + Sync + 'static {
    /// As they are listed.
    fn tools(&self) -> serde_json::Result<Vec<Value>>;

    fn has(&self, tool: &str) -> bool;

    /// `tool` is one that it has.
    fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
        context: Context,
    ) -> impl Future<Output = Result<CallToolResult, Problem>> + Send;
}

struct Offered<T>(T);

fn parsed<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, Problem> {
    serde_json::from_value(Value::Object(arguments))
        .map_err(|error| Problem::bad_request(format!("the arguments are not what this tool takes: {error}")))
}

fn described(names: &[&str]) -> serde_json::Result<Vec<Value>> {
    let mut all: JsonObject = serde_json::from_str(include_str!("../../tools.json"))?;
    let tool = |name: &&str| {
        let mut fields: JsonObject = serde_json::from_value(all.remove(*name).unwrap_or_default())?;
        fields.insert("name".to_owned(), json!(name));
        Ok(Value::Object(fields))
    };
    names.iter().map(tool).collect()
}

impl<T: Toolbox> ServerHandler for Offered<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sayso", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        self.0
            .tools()
            .and_then(|tools| serde_json::from_value::<Vec<Tool>>(tools.into()))
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.0.has(&request.name) {
            return Err(ErrorData::invalid_params("there is no such tool here; tools/list names them", None));
        }
        // A model gets to read a tool's error, and not the protocol's.
        let done = self.0.call(&request.name, request.arguments.unwrap_or_default(), context).await;
        Ok(done
            .unwrap_or_else(|problem| CallToolResult::error(vec![ContentBlock::text(problem.message)]))
            .into())
    }
}
