//! The MCP library reads numbers as floats, and a run's data may not be rounded. So the process tools take their arguments
//! from the request's own bytes, and a result that the library would round is put back afterwards.

use std::sync::{Arc, OnceLock};

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;
use rmcp::model::{CallToolResult, ContentBlock};
use sayso_process::data::{self, Data, Object, RawValue};
use sayso_process::{Failure, envelope};
use serde_json::Value;

use crate::problem::Problem;
use crate::routes::{BATCH, held_body};

#[derive(Clone)]
pub struct Exact {
    request: Bytes,
    result: Arc<OnceLock<Data>>,
}

impl Exact {
    pub fn arguments(&self) -> Option<Data> {
        let message: &RawValue = serde_json::from_slice(&self.request).ok()?;
        data::member(data::member(message, "params")?, "arguments")
            .filter(|given| given.get() != "null")
            .map(ToOwned::to_owned)
    }

    pub fn result(&self, result: &Result<Data, Failure>) -> Result<CallToolResult, Problem> {
        let envelope = envelope(result);
        let value: Value = serde_json::from_str(envelope.get())?;
        let mut told = CallToolResult::success(vec![ContentBlock::text(envelope.get())]);
        if serde_json::to_string(&value)? != envelope.get() {
            self.result.get_or_init(|| envelope);
        }
        (told.structured_content, told.is_error) = (Some(value), Some(result.is_err()));
        Ok(told)
    }
}

fn replaced(object: &RawValue, key: &str, new: impl Fn(&RawValue) -> Option<Data>) -> Option<Data> {
    let member = |(name, value): (String, &RawValue)| {
        Some((name.clone(), if name == key { new(value)? } else { value.to_owned() }))
    };
    Some(data::data(&Object(data::members(object)?.into_iter().map(member).collect::<Option<_>>()?)))
}

pub async fn around(request: Request, next: Next) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let (request, _room) = held_body(&parts.headers, body, BATCH).await?;
    let exact = Exact { request: request.clone(), result: Arc::default() };
    parts.extensions.insert(exact.clone());
    let response = next.run(Request::from_parts(parts, request.into())).await;
    let Some(result) = exact.result.get() else { return Ok(response) };
    let (mut parts, body) = response.into_parts();
    let rounded = axum::body::to_bytes(body, usize::MAX).await.map_err(Problem::internal)?;
    let mended = replaced(serde_json::from_slice(&rounded)?, "result", |told| {
        replaced(told, "structuredContent", |_| Some(result.clone()))
    });
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(Response::from_parts(parts, mended.map_or(Body::from(rounded), |mended| mended.to_string().into())))
}
