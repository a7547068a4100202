//! The service's tools, over Streamable HTTP. It keeps no protocol session, so any replica takes any request.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::middleware::from_fn;
use axum::routing::{MethodRouter, post_service};
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sayso_process::data::data;
use sayso_process::tools::{TOOLS, Tool};
use serde_json::{Value, json};

use super::exact::{self, Exact};
use super::{Context, Offered, Toolbox, described, parsed};
use crate::problem::Problem;
use crate::routes;
use crate::service::{Caller, Service, blocking};

/// Both Sayso and Agent Process have a tool of this name. Their arguments tell them apart.
const SHARED: &str = "decide";

struct Remote {
    service: Arc<Service>,
    decides_actions: bool,
}

fn merged(of_steps: &Value, of_actions: &Value) -> Value {
    let both = [of_actions, of_steps];
    let properties =
        both.into_iter().filter_map(|tool| tool.pointer("/inputSchema/properties")?.as_object().cloned());
    let [first, second] =
        both.map(|tool| tool.get("description").and_then(Value::as_str).unwrap_or_default());
    json!({
        "name": SHARED, "description": format!("With `command` or `tool`: {first} With `runId`: {second}"),
        "inputSchema": { "type": "object", "properties": JsonObject::from_iter(properties.flatten()) },
    })
}

impl Toolbox for Remote {
    fn tools(&self) -> serde_json::Result<Vec<Value>> {
        let of_actions = described(&[SHARED])?.pop().filter(|_| self.decides_actions);
        let listed = |tool: &Tool| match &of_actions {
            Some(of_actions) if tool.name == SHARED => merged(&tool.described(), of_actions),
            _ => tool.described(),
        };
        Ok(TOOLS.iter().map(listed).collect())
    }

    fn has(&self, tool: &str) -> bool {
        Tool::named(tool).is_some()
    }

    async fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
        context: Context,
    ) -> Result<CallToolResult, Problem> {
        let parts = context.extensions.get::<Parts>();
        let found = parts.and_then(|parts| {
            Some((parts, parts.extensions.get::<Caller>()?.clone(), parts.extensions.get::<Exact>()?))
        });
        let (parts, caller, exact) = found.ok_or_else(|| Problem::internal("the route is not guarded"))?;
        let is_action = ["command", "tool", "cwd"].iter().any(|key| arguments.contains_key(*key))
            && !arguments.contains_key("runId");
        if self.decides_actions && tool == SHARED && is_action {
            let (service, request) = (Arc::clone(&self.service), parsed(arguments)?);
            let (verdict, entry) =
                blocking(move || routes::verdict(&service, &caller, &request, false)).await?;
            self.service.store_verdict(verdict.decision, entry).await?;
            return Ok(CallToolResult::structured(json!(verdict)));
        }
        let (runs, given) = (&self.service.runs, exact.arguments().unwrap_or_else(move || data(&arguments)));
        exact.result(&runs.call(runs.actor(&caller.token, &parts.headers), tool.to_owned(), given).await)
    }
}

/// It must stand behind the guard, which checks the host, the origin and the token.
pub fn endpoint(service: &Arc<Service>, decides_actions: bool) -> MethodRouter<Arc<Service>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(routes::BATCH)
        .disable_allowed_hosts();
    let service = Arc::clone(service);
    let tools = move || Ok(Offered(Remote { service: Arc::clone(&service), decides_actions }));
    post_service(StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config))
        .layer(from_fn(exact::around))
}
