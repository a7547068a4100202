//! The routes: those of the `table`, and the few that are open to all or speak a protocol of their own.

mod call;
mod decide;
mod ledger;
mod policy;
mod processes;
mod questions;
mod status;
mod sync;
mod table;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, on, post};

pub use self::call::held_body;
pub use self::decide::verdict;
pub use self::table::{ROUTES, Route};
use crate::problem::Problem;
use crate::service::Service;
use crate::{guard, mcp, page};

const SMALL: usize = 16 << 10;
/// A command or a policy of 1 MiB, with room for its escapes.
const LARGE: usize = 2 << 20;
/// A machine's ledger, or an upload in base64.
pub const BATCH: usize = 16 << 20;
pub const TOOL: &str = "/v1/process/{tool}";

pub fn router(service: &Arc<Service>) -> Router {
    let add = |router: Router<Arc<Service>>, route: &'static Route| {
        router.route(
            route.path,
            on(route.method.filter(), move |State(service), request: Request| {
                call::answer(service, route, request)
            }),
        )
    };
    let no_method = async || {
        Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "method_not_allowed",
            "this route takes another method; /openapi.json lists them",
        )
    };
    let guarded = ROUTES
        .iter()
        .fold(Router::new(), add)
        .route("/mcp", mcp::endpoint(service, true))
        .route("/mcp/process", mcp::endpoint(service, false))
        .route(TOOL, post(processes::tool))
        .method_not_allowed_fallback(no_method)
        .fallback(async || Problem::not_found("there is no such route; /openapi.json lists them"))
        .layer(from_fn_with_state(Arc::clone(service), guard::with_token));
    let open = page::router()
        .route("/healthz", get(status::health))
        .route("/files/{link}", get(processes::file))
        .route("/v1/sign-in", post(status::sign_in))
        .method_not_allowed_fallback(no_method);
    open.merge(guarded)
        .layer(from_fn_with_state(Arc::clone(service), guard::around))
        .with_state(Arc::clone(service))
}
