//! The service's tools, over Streamable HTTP. It keeps no protocol session, so any replica takes any request.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use super::{Context, Offered, Toolbox, parsed};
use crate::problem::Problem;
use crate::routes;
use crate::service::{Caller, Service, blocking};

struct Remote(Arc<Service>);

impl Toolbox for Remote {
    const TOOLS: &[&str] = &["decide"];

    async fn call(
        &self,
        _: &str,
        arguments: JsonObject,
        context: Context,
    ) -> Result<CallToolResult, Problem> {
        let caller = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Caller>());
        let caller = caller.cloned().ok_or_else(|| Problem::internal("the route is not guarded"))?;
        let (service, request) = (Arc::clone(&self.0), parsed(arguments)?);
        let (verdict, entry) = blocking(move || routes::verdict(&service, &caller, &request, false)).await?;
        self.0.store_verdict(verdict.decision, entry).await?;
        Ok(CallToolResult::structured(json!(verdict)))
    }
}

/// It must stand behind the guard, which checks the host, the origin and the token.
pub fn endpoint(service: &Arc<Service>) -> axum::routing::MethodRouter<Arc<Service>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(routes::LARGE)
        .disable_allowed_hosts();
    let service = Arc::clone(service);
    let tools = move || Ok(Offered(Remote(Arc::clone(&service))));
    axum::routing::post_service(StreamableHttpService::new(
        tools,
        Arc::new(NeverSessionManager::default()),
        config,
    ))
}
