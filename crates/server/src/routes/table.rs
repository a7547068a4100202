//! One table gives the router, who may call each route, and the OpenAPI document.

use axum::routing::MethodFilter;
use sayso_store::Role::{self, Agent, Operator, Person};

use self::Method::{Delete, Get, Post, Put};
use super::call::{Call, Reply};
use super::{BATCH, LARGE, SMALL, decide, ledger, policy, processes, questions, status, sync};
use crate::guard;
use crate::problem::Problem;

type Handler = fn(&Call) -> Result<Reply, Problem>;

#[derive(Clone, Copy)]
pub enum Method {
    Get,
    Post,
    Put,
    Delete,
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    /// The least that the caller must be.
    pub role: Role,
    pub(super) handler: Handler,
    pub summary: &'static str,
    /// The name of its body's schema, and the most bytes that the body may have.
    pub takes: Option<(&'static str, usize)>,
    pub query: &'static [&'static str],
    /// The name of its reply's schema.
    pub gives: &'static str,
}

#[rustfmt::skip]
pub static ROUTES: [Route; 21] = [
    route(Post, "/v1/decide", Agent, decide::decide, "Decide a command or a tool call")
        .takes("Request", LARGE).gives("Verdict"),
    route(Post, "/v1/hook/claude-code", Agent, decide::hook, "Answer Claude Code's HTTP hook")
        .takes("Object", LARGE),
    route(Get, "/v1/questions", Person, questions::list, "List the 200 newest open questions")
        .gives("Questions"),
    route(Get, "/v1/questions/{id}", Agent, questions::show, "Show a question and its answer; an agent sees only its own")
        .gives("Question"),
    route(Post, "/v1/questions/{id}/answer", Person, questions::answer, "Answer a question")
        .takes("Answer", SMALL).gives("Question"),
    route(Get, "/v1/ledger", Person, ledger::search, "Search the ledger, newest first")
        .query(&["q", "decision", "caller", "before", "limit"]).gives("Ledger"),
    route(Get, guard::UNHURRIED, Operator, ledger::verify, "Check the ledger's chain and signatures")
        .gives("Verification"),
    route(Get, "/v1/stats", Person, ledger::stats, "Count verdicts over time, and by cause")
        .query(&["hours"]).gives("Stats"),
    route(Get, "/v1/skills", Person, ledger::skills, "List skills, with their attempts outside their rows")
        .gives("Skills"),
    route(Get, "/v1/policy", Person, policy::show, "Show the policy, what holds each row, and the rows that people added"),
    route(Put, "/v1/policy", Operator, policy::publish, "Publish a policy")
        .takes("Text", LARGE).gives("Version"),
    route(Post, "/v1/profiles/{id}/rows", Operator, policy::promote, "Promote a row into a shared profile")
        .takes("Row", SMALL).gives("Version"),
    route(Delete, "/v1/profiles/{id}/rows", Operator, policy::demote, "Take a row out of a shared profile")
        .takes("Row", SMALL).gives("Version"),
    route(Delete, "/v1/learned/{id}", Person, policy::unlearn, "Remove the rows that a question's answer added"),
    route(Get, "/v1/organisation", Agent, sync::organisation, "Get the service's public key and its signed policy")
        .gives("Organisation"),
    route(Post, "/v1/sync", Agent, sync::sync, "Send a joined machine's ledger and questions, and fetch its answers")
        .takes("Sync", BATCH),
    route(Get, "/v1/processes", Agent, processes::list, "List the newest version of each process, with its map")
        .gives("Objects"),
    route(Get, "/v1/processes/{id}", Agent, processes::show, "Show a process, with its map")
        .query(&["version"]),
    route(Get, "/v1/me", Agent, status::me, "Show whose token it is")
        .gives("Identity"),
    route(Get, "/metrics", Agent, status::metrics, "Get this replica's metrics, in the OpenMetrics text format")
        .gives("Text"),
    route(Get, "/openapi.json", Agent, status::openapi, "Get this document"),
];

const fn route(
    method: Method,
    path: &'static str,
    role: Role,
    handler: Handler,
    summary: &'static str,
) -> Route {
    Route { method, path, role, handler, summary, takes: None, query: &[], gives: "Object" }
}

impl Route {
    const fn takes(self, schema: &'static str, limit: usize) -> Self {
        Self { takes: Some((schema, limit)), ..self }
    }

    const fn query(self, query: &'static [&'static str]) -> Self {
        Self { query, ..self }
    }

    const fn gives(self, gives: &'static str) -> Self {
        Self { gives, ..self }
    }
}

impl Method {
    /// As OpenAPI writes it.
    pub fn name(self) -> &'static str {
        match self {
            Get => "get",
            Post => "post",
            Put => "put",
            Delete => "delete",
        }
    }

    pub fn filter(self) -> MethodFilter {
        match self {
            Get => MethodFilter::GET,
            Post => MethodFilter::POST,
            Put => MethodFilter::PUT,
            Delete => MethodFilter::DELETE,
        }
    }
}
