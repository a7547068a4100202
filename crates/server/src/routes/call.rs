//! From an HTTP request to its route's handler, and back.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path, Query, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use sayso_core::Decision;
use sayso_store::NewEntry;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Route;
use crate::guard::PATIENCE;
use crate::problem::Problem;
use crate::service::{Caller, Service, blocking};

/// In KiB, the bodies that are held at one time, so that many large ones wait instead of filling the memory.
static ROOM: Semaphore = Semaphore::const_new(48 << 10);

pub struct Call {
    pub service: Arc<Service>,
    pub caller: Caller,
    /// The `{id}` in its path.
    pub id: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Reply {
    pub content_type: &'static str,
    pub body: Vec<u8>,
    /// The reply is given only once this is in the ledger.
    pub verdict: Option<(Decision, NewEntry)>,
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self, Problem> {
        Ok(Self { content_type: "application/json", body: serde_json::to_vec(value)?, verdict: None })
    }
}

pub fn parsed<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    // A derived reader would take an array for an object's fields.
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::bad_request("the body is not a JSON object"));
    }
    serde_json::from_slice(json).map_err(|error| {
        Problem::bad_request(format!("the body is not the JSON that this route takes: {error}"))
    })
}

impl Call {
    pub fn number(&self, name: &str) -> Result<Option<i64>, Problem> {
        let parsed = self.query.get(name).map(|text| text.parse().ok().filter(|number| *number > 0));
        parsed
            .map(|number| {
                number.ok_or_else(|| Problem::bad_request(format!("`{name}` is not a whole number above 0")))
            })
            .transpose()
    }
}

fn stated_length(headers: &HeaderMap) -> Option<usize> {
    headers.get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes, Problem> {
    let too_large = || {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "too_large",
            format!("the body is too large: this route takes at most {limit} bytes"),
        )
    };
    match stated_length(headers) {
        Some(length) if length > limit => Err(too_large()),
        Some(_) => axum::body::to_bytes(body, limit)
            .await
            .map_err(|error| Problem::bad_request(format!("the body cannot be read: {error}"))),
        None => axum::body::to_bytes(body, limit).await.map_err(|_| too_large()),
    }
}

/// The body, and the room that it takes in memory. Where a route may wait long, its body still may not.
pub async fn held_body(
    headers: &HeaderMap,
    body: Body,
    limit: usize,
) -> Result<(Bytes, Option<SemaphorePermit<'static>>), Problem> {
    let reading = async {
        let room = ROOM.acquire_many((stated_length(headers).unwrap_or(limit).min(limit) >> 10) as u32).await;
        let (body, mut room) = (read_body(headers, body, limit).await?, room.ok());
        Ok((body.clone(), room.as_mut().and_then(|room| room.split(body.len() >> 10))))
    };
    tokio::time::timeout(PATIENCE, reading)
        .await
        .map_err(|_| Problem::unavailable("the body took over 20 seconds"))?
}

pub async fn answer(
    service: Arc<Service>,
    route: &'static Route,
    request: Request,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let caller =
        parts.extensions.remove::<Caller>().ok_or_else(|| Problem::internal("the route is not guarded"))?;
    if caller.token.role < route.role {
        let why = format!(
            "this takes a token with the role `{}`, and this one has `{}`",
            route.role.as_str(),
            caller.token.role.as_str()
        );
        return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", why));
    }
    let id = Path::<String>::from_request_parts(&mut parts, &()).await.map(|id| id.0).unwrap_or_default();
    let Query::<HashMap<String, String>>(query) =
        Query::try_from_uri(&parts.uri).map_err(Problem::bad_request)?;
    if let Some(unknown) = query.keys().find(|name| !route.query.contains(&name.as_str())) {
        return Err(Problem::bad_request(format!("this route has no parameter `{unknown}`")));
    }
    let limit = route.takes.map_or(0, |(_, limit)| limit);
    let (body, _room) = held_body(&parts.headers, body, limit).await?;
    let call = Call { service: Arc::clone(&service), caller, id, query, headers: parts.headers, body };
    let reply = blocking(move || (route.handler)(&call)).await?;
    if let Some((decision, entry)) = reply.verdict {
        service.store_verdict(decision, entry).await?;
    }
    Ok(([(header::CONTENT_TYPE, reply.content_type)], reply.body).into_response())
}
