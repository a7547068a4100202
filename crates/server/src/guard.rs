//! What every request must pass: its host, its origin, its token and its rate.
//!
//! A token is only ever taken from a header. A browser adds none by itself, as it would a cookie, which on loopback it would
//! also send to whatever an agent serves on another port.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use crate::problem::Problem;
use crate::service::{Caller, Service, blocking};

const MAX_AT_ONCE: usize = 512;
const FAILURES_A_SECOND: NonZeroU32 = NonZeroU32::MIN.saturating_add(49);
pub const PATIENCE: Duration = Duration::from_secs(20);
/// Checking the whole ledger takes as long as the ledger is.
pub const UNHURRIED: &str = "/v1/ledger/verify";

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Guard {
    /// The names that it answers to, besides `localhost` and addresses.
    hosts: Vec<String>,
    rate: NonZeroU32,
    by_token: DefaultKeyedRateLimiter<String>,
    failures: DefaultKeyedRateLimiter<IpAddr>,
    at_once: Semaphore,
}

fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

fn too_many(why: String) -> Problem {
    Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", why)
}

impl Guard {
    pub fn new(hosts: Vec<String>, rate: NonZeroU32) -> Self {
        let (by_token, failures) = (
            RateLimiter::keyed(Quota::per_second(rate)),
            RateLimiter::keyed(Quota::per_second(FAILURES_A_SECOND)),
        );
        Self { hosts, rate, by_token, failures, at_once: Semaphore::new(MAX_AT_ONCE) }
    }

    pub fn forget_the_idle(&self) {
        self.by_token.retain_recent();
        self.failures.retain_recent();
    }

    /// Another site's page can make a browser call this one, under a name of its own that it then points here.
    fn check_site(&self, request: &Request) -> Result<(), Problem> {
        let (headers, forbidden) =
            (request.headers(), |code, why| Err(Problem::new(StatusCode::FORBIDDEN, code, why)));
        let named =
            text(headers, "host").or(request.uri().authority().map(Authority::as_str)).unwrap_or_default();
        let is_listed = |name: &str| self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name));
        let is_own = |name: &str| {
            is_listed(name)
                || name.eq_ignore_ascii_case("localhost")
                || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        };
        if !named.parse::<Authority>().is_ok_and(|authority| is_own(authority.host()) && !named.contains('@'))
        {
            return forbidden(
                "unknown_host",
                format!(
                    "this service does not answer to the host `{named}`; `sayso serve --host NAME` adds a name"
                ),
            );
        }
        // A proxy in front may put its own address in `Host`.
        let is_same = |origin: &str| {
            origin
                .split_once("://")
                .is_some_and(|(_, site)| site.eq_ignore_ascii_case(named) || is_listed(site))
        };
        let is_fetched = text(headers, "sec-fetch-site")
            .is_some_and(|site| !matches!(site, "same-origin" | "none"))
            && request.uri().path() != "/";
        match text(headers, "origin").is_some_and(|origin| !is_same(origin)) || is_fetched {
            true => forbidden("cross_site", "a page of another site may not call this service".to_owned()),
            false => Ok(()),
        }
    }
}

/// Wraps every route.
pub async fn around(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let (began, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    let answered = async {
        service.guard.check_site(&request)?;
        let _turn = service
            .guard
            .at_once
            .try_acquire()
            .map_err(|_| too_many(format!("over {MAX_AT_ONCE} requests are waiting")))?;
        // A step's check waits for a model, which has a limit of its own.
        let may_wait = route == UNHURRIED || route == crate::routes::TOOL || route.starts_with("/mcp");
        let patience = if may_wait { Duration::from_hours(24) } else { PATIENCE };
        tokio::time::timeout(patience, next.run(request))
            .await
            .map_err(|_| Problem::unavailable("the request took over 20 seconds, so nothing is acknowledged"))
    };
    let mut response = answered.await.into_response();
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    service.metrics.request(route, response.status(), began.elapsed());
    response
}

/// Wraps the routes that need a token, and gives them the [`Caller`].
pub async fn with_token(
    State(service): State<Arc<Service>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let given =
        text(request.headers(), header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let secret = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, secret)| secret.trim().to_owned());
    let caller = admit(&service, secret, peer_of(&request)).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub fn peer_of(request: &Request) -> IpAddr {
    request.extensions().get::<ConnectInfo<SocketAddr>>().map_or(IpAddr::from([0; 4]), |peer| peer.ip())
}

pub async fn admit(service: &Arc<Service>, secret: Option<String>, peer: IpAddr) -> Result<Caller, Problem> {
    let (guard, shared) = (&service.guard, Arc::clone(service));
    let (found, why) = match secret {
        Some(secret) => {
            (blocking(move || shared.identify(&secret)).await?, "the token is unknown, or was revoked")
        }
        None => {
            (None, "this needs a token: send `Authorization: Bearer TOKEN`, which `sayso token create` gives")
        }
    };
    match found {
        Some(caller) if guard.by_token.check_key(&caller.token.id).is_ok() => Ok(caller),
        Some(_) => Err(too_many(format!("this token sends over {} requests a second", guard.rate))),
        None if guard.failures.check_key(&peer).is_ok() => {
            Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", why))
        }
        None => Err(too_many("too many requests without a valid token come from this address".to_owned())),
    }
}
