//! Processes for the page: their maps, their tools over plain HTTP, and their files.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use sayso_process::{Download, Map, Published, envelope};
use serde_json::{Value, json};

use super::BATCH;
use super::call::{Call, Reply, held_body, parsed};
use crate::problem::{Problem, status_of};
use crate::service::{Caller, Service, blocking};

fn described(Published { document, version, roles }: &Published) -> Value {
    json!({
        "name": document.name, "version": version, "description": document.description, "hash": document.hash,
        "requires": document.systems(), "roles": roles, "map": Map::of(document),
    })
}

pub fn list(call: &Call) -> Result<Reply, Problem> {
    Reply::json(&Value::from_iter(
        call.service.runs.processes.all()?.iter().map(|published| described(published)),
    ))
}

pub fn show(call: &Call) -> Result<Reply, Problem> {
    Reply::json(&described(&*call.service.runs.processes.published(&call.id, call.number("version")?)?))
}

pub async fn tool(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(tool): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let (body, _room) = held_body(&headers, body, BATCH).await?;
    let result = service.runs.call(service.runs.actor(&caller.token, &headers), tool, parsed(&body)?).await;
    let status = result.as_ref().err().map_or(StatusCode::OK, status_of);
    Ok((status, [(header::CONTENT_TYPE, "application/json")], envelope(&result).to_string()).into_response())
}

/// Its link is its authority. It is never shown in place, since this origin holds people's tokens.
pub async fn file(
    State(service): State<Arc<Service>>,
    Path(link): Path<String>,
) -> Result<Response, Problem> {
    let Download { name, bytes } = blocking(move || Ok(service.runs.processes.download(&link)?)).await?;
    let name = String::from_iter(url::form_urlencoded::byte_serialize(name.as_bytes()))
        .replace('+', "%20")
        .replace('*', "%2A");
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
    ];
    Ok((headers, bytes).into_response())
}
