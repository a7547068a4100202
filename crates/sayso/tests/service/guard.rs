//! Who may call what, and requests that are refused.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::server::{CWD, Reply, Server, send, text};
use crate::world::World;

/// Every method and path of the OpenAPI document.
fn routes(server: &Server) -> Vec<(String, String)> {
    let document = server.get("/openapi.json");
    let paths = document["paths"].as_object().unwrap().iter();
    paths
        .flat_map(|(path, methods)| {
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(|method| (method.to_uppercase(), path.replace("{id}", "x")))
        })
        .collect()
}

#[test]
fn only_health_and_sign_in_need_no_token() {
    let server = Server::new();
    let mut routes = routes(&server);
    routes.extend(
        [("POST", "/mcp"), ("GET", "/no-such-route")]
            .map(|(method, path)| (method.to_owned(), path.to_owned())),
    );
    let open = routes.iter().filter(|(method, path)| {
        send(method, &format!("{}{path}", server.url), &[], "").unwrap().status != 401
    });
    assert_eq!(Vec::from_iter(open.map(|(_, path)| path)), ["/healthz", "/v1/sign-in"]);
}

#[test]
fn an_agent_reaches_only_what_deciding_needs() {
    let server = Server::new();
    let reached = |token: &str| {
        let open = routes(&server)
            .into_iter()
            .filter(|(method, path)| server.call(token, method, path, "").status != 403);
        Vec::from_iter(open.filter(|(method, _)| method != "GET").map(|(_, path)| path))
    };
    // Each process tool checks its caller's role itself.
    assert_eq!(
        reached(&server.agent),
        [
            "/v1/sign-in",
            "/mcp",
            "/mcp/process",
            "/v1/process/{tool}",
            "/v1/decide",
            "/v1/hook/claude-code",
            "/v1/sync"
        ]
    );
    assert!(!reached(&server.person).iter().any(|path| path.contains("policy") || path.contains("profiles")));

    let question = format!("/v1/questions/{}", text(&server.decide("rm -rf src")["id"]));
    server
        .call(&server.agent, "POST", &format!("{question}/answer"), r#"{"answer":"once"}"#)
        .fails(403, "role `person`");
    assert_eq!(server.call(&server.agent, "GET", &question, "").ok()["state"], "open");
    server.call(&server.token("agent", "other"), "GET", &question, "").fails(404, "no question");
}

#[test]
fn a_token_is_stored_hashed_and_ends_when_revoked() {
    let server = Server::new();
    server.decide(&format!("echo {}", server.agent));
    let search = format!("! grep -rqF {} '{}'", server.agent, server.world.state.display());
    server.world.sh(&search);
    server.verb(&["token", "revoke", "ci"]);
    server.call(&server.agent, "GET", "/v1/me", "").fails(401, "revoked");
    assert_eq!(server.get("/v1/me"), json!({ "name": "admin", "role": "operator" }));
}

#[test]
fn an_agent_on_the_same_machine_cannot_make_a_token() {
    World::new().expect(
        "
        deny   sayso token create --role operator me
        deny   sayso org promote 'allow connect *'
        deny   sayso leave",
    );
}

#[test]
fn other_sites_and_names_are_refused() {
    let server = Server::start(World::new(), &["--host", "sayso.example"]);
    let (url, bearer) = (format!("{}/v1/me", server.url), format!("Bearer {}", server.person));
    let with = |name, value| send("GET", &url, &[("authorization", &bearer), (name, value)], "").unwrap();
    with("host", "rebound.example").fails(403, "unknown_host");
    with("host", "localhost.rebound.example").fails(403, "unknown_host");
    with("origin", "https://other.example").fails(403, "cross_site");
    with("origin", "http://127.0.0.1:1").fails(403, "cross_site");
    with("origin", "null").fails(403, "cross_site");
    with("sec-fetch-site", "same-site").fails(403, "cross_site");
    with("host", "SAYSO.example:443").ok();
    with("origin", &server.url).ok();
    send("GET", &url, &[("cookie", &format!("token={}", server.person))], "").unwrap().fails(401, "Bearer");
}

#[test]
fn malformed_requests_name_their_fault() {
    let server = Server::new();
    for (body, cause) in [
        ("", "not a JSON object"),
        ("[1]", "not a JSON object"),
        ("{\"command\":", "EOF"),
        (r#"{"command":"ls"}"#, "cwd"),
        (r#"{"command":"ls","cwd":"here"}"#, "absolute"),
        (r#"{"command":"ls","cwd":"/app","v":2}"#, "`v`"),
        (r#"{"command":7,"cwd":"/app"}"#, "expected a string"),
        (&format!(r#"{{"cwd":"/app","input":{{"a":{}"#, "[".repeat(100_000)), "JSON"),
    ] {
        server.call(&server.agent, "POST", "/v1/decide", body).fails(400, cause);
    }
    server.call(&server.agent, "GET", "/v1/decide", "").fails(405, "method");
    server.call(&server.person, "GET", "/v1/ledger?limit=many", "").fails(400, "`limit`");
    let saved = format!("\u{feff}{}\r\n", json!({ "command": "ls", "cwd": CWD }));
    assert_eq!(server.call(&server.agent, "POST", "/v1/decide", &saved).ok()["decision"], "allow");
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    let server = Server::new();
    let (mut stream, mut text) = (TcpStream::connect(server.address()).unwrap(), String::new());
    let head =
        format!("host: localhost\r\nauthorization: Bearer {}\r\ncontent-length: 999999999", server.agent);
    write!(stream, "POST /v1/decide HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    stream.read_to_string(&mut text).unwrap();
    Reply { status: text[9..12].parse().unwrap(), text }.fails(413, "at most 2097152 bytes");
}

#[test]
fn one_tokens_flood_is_refused_and_leaves_others_alone() {
    let server = Server::start(World::new(), &["--rate", "1"]);
    let mut replies = (0..1000).map(|_| server.call(&server.agent, "GET", "/v1/me", ""));
    replies.find(|reply| reply.status != 200).unwrap().fails(429, "1 requests a second");
    server.get("/v1/me");
}
