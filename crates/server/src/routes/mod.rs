//! The routes. One table gives the router, who may call each, and the OpenAPI document.

mod call;
mod decide;
mod ledger;
mod policy;
mod processes;
mod questions;
mod status;
mod sync;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodFilter, get, on, post};
use sayso_store::Role::{self, Agent, Operator, Person};

pub use self::call::held_body;
use self::call::{Call, Reply};
pub use self::decide::verdict;
use crate::problem::Problem;
use crate::service::Service;
use crate::{guard, mcp, page};

const SMALL: usize = 16 << 10;
/// A command or a policy of 1 MiB, with room for its escapes.
const LARGE: usize = 2 << 20;
/// A machine's ledger, or an upload in base64.
pub const BATCH: usize = 16 << 20;
pub const TOOL: &str = "/v1/process/{tool}";

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    /// The least that the caller must be.
    pub role: Role,
    pub summary: &'static str,
    /// The name of its body's schema, and the most bytes that the body may have.
    pub takes: Option<(&'static str, usize)>,
    /// The name of its reply's schema.
    pub gives: &'static str,
    pub query: &'static [&'static str],
    handler: fn(&Call) -> Result<Reply, Problem>,
}

const fn reads(
    path: &'static str,
    role: Role,
    summary: &'static str,
    gives: &'static str,
    handler: fn(&Call) -> Result<Reply, Problem>,
) -> Route {
    Route { method: Method::GET, path, role, summary, takes: None, gives, query: &[], handler }
}

const fn sends(method: Method, takes: (&'static str, usize), mut route: Route) -> Route {
    // A `Method` has a destructor, which a constant may not run.
    std::mem::forget(std::mem::replace(&mut route.method, method));
    route.takes = Some(takes);
    route
}

const fn asks(query: &'static [&'static str], mut route: Route) -> Route {
    route.query = query;
    route
}

pub static ROUTES: [Route; 21] = [
    sends(
        Method::POST,
        ("Request", LARGE),
        reads("/v1/decide", Agent, "Decide a command or a tool call", "Verdict", decide::decide),
    ),
    sends(
        Method::POST,
        ("Object", LARGE),
        reads("/v1/hook/claude-code", Agent, "Answer Claude Code's HTTP hook", "Object", decide::hook),
    ),
    reads("/v1/questions", Person, "List the 200 newest open questions", "Questions", questions::list),
    reads(
        "/v1/questions/{id}",
        Agent,
        "Show a question and its answer; an agent sees only its own",
        "Question",
        questions::show,
    ),
    sends(
        Method::POST,
        ("Answer", SMALL),
        reads("/v1/questions/{id}/answer", Person, "Answer a question", "Question", questions::answer),
    ),
    asks(
        &["q", "decision", "caller", "before", "limit"],
        reads("/v1/ledger", Person, "Search the ledger, newest first", "Ledger", ledger::search),
    ),
    reads(
        guard::UNHURRIED,
        Operator,
        "Check the ledger's chain and signatures",
        "Verification",
        ledger::verify,
    ),
    asks(
        &["hours"],
        reads("/v1/stats", Person, "Count verdicts over time, and by cause", "Stats", ledger::stats),
    ),
    reads(
        "/v1/skills",
        Person,
        "List skills, with their attempts outside their rows",
        "Skills",
        ledger::skills,
    ),
    reads(
        "/v1/policy",
        Person,
        "Show the policy, what holds each row, and the rows that people added",
        "Object",
        policy::show,
    ),
    sends(
        Method::PUT,
        ("Policy", LARGE),
        reads("/v1/policy", Operator, "Publish a policy", "Version", policy::publish),
    ),
    sends(
        Method::POST,
        ("Row", SMALL),
        reads(
            "/v1/profiles/{id}/rows",
            Operator,
            "Promote a row into a shared profile",
            "Version",
            policy::promote,
        ),
    ),
    sends(
        Method::DELETE,
        ("Row", SMALL),
        reads(
            "/v1/profiles/{id}/rows",
            Operator,
            "Take a row out of a shared profile",
            "Version",
            policy::demote,
        ),
    ),
    sends(
        Method::DELETE,
        ("", 0),
        reads(
            "/v1/learned/{id}",
            Person,
            "Remove the rows that a question's answer added",
            "Object",
            policy::unlearn,
        ),
    ),
    reads(
        "/v1/organisation",
        Agent,
        "Get the service's public key and its signed policy",
        "Organisation",
        sync::organisation,
    ),
    sends(
        Method::POST,
        ("Sync", BATCH),
        reads(
            "/v1/sync",
            Agent,
            "Send a joined machine's ledger and questions, and fetch its answers",
            "Object",
            sync::sync,
        ),
    ),
    reads(
        "/v1/processes",
        Agent,
        "List the newest version of each process, with its map",
        "Objects",
        processes::list,
    ),
    asks(
        &["version"],
        reads("/v1/processes/{id}", Agent, "Show a process, with its map", "Object", processes::show),
    ),
    reads("/v1/me", Agent, "Show whose token it is", "Identity", status::me),
    reads(
        "/metrics",
        Agent,
        "Get this replica's metrics, in the OpenMetrics text format",
        "",
        status::metrics,
    ),
    reads("/openapi.json", Agent, "Get this document", "Object", status::openapi),
];

pub fn router(service: &Arc<Service>) -> Router {
    let add = |router: Router<Arc<Service>>, route: &'static Route| {
        let method = MethodFilter::try_from(route.method.clone()).unwrap_or(MethodFilter::GET);
        router.route(
            route.path,
            on(method, move |State(service), request: Request| call::answer(service, route, request)),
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
