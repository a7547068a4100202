//! Health, identity and self-description.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};

use super::SMALL;
use super::call::{Call, Reply, parsed, read_body};
use crate::guard;
use crate::problem::Problem;
use crate::service::{Caller, Records, Service, blocking};

fn as_json(value: &Value) -> impl IntoResponse + use<> {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string())
}

fn identity(caller: &Caller) -> Value {
    json!({ "name": caller.token.name, "role": caller.token.role })
}

/// Anyone may ask, so it names no cause.
pub async fn health(State(service): State<Arc<Service>>) -> Result<impl IntoResponse, Problem> {
    let reached = blocking(move || Ok(service.records.pool.read(Records::version)?)).await;
    reached
        .map(|_| as_json(&json!({ "ok": true })))
        .map_err(|_| Problem::unavailable("the database does not answer"))
}

pub async fn sign_in(
    State(service): State<Arc<Service>>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    #[derive(Deserialize)]
    struct Given {
        token: String,
    }
    let (peer, (parts, body)) = (guard::peer_of(&request), request.into_parts());
    let Given { token } = parsed(&read_body(&parts.headers, body, SMALL).await?)?;
    Ok(as_json(&identity(&guard::admit(&service, Some(token.trim().to_owned()), peer).await?)))
}

pub fn me(call: &Call) -> Result<Reply, Problem> {
    Reply::json(&identity(&call.caller))
}

pub fn metrics(call: &Call) -> Result<Reply, Problem> {
    let body = call.service.metrics.text().map_err(Problem::internal)?.into_bytes();
    Ok(Reply {
        content_type: "application/openmetrics-text; version=1.0.0; charset=utf-8",
        body,
        verdict: None,
    })
}

pub fn openapi(_: &Call) -> Result<Reply, Problem> {
    Reply::json(&crate::openapi::document()?)
}
