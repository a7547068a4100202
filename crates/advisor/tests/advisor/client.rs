//! What goes over the wire, and what a bad server can do to a call.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use sayso_advisor::{Advisor, AdvisorError};
use serde_json::json;

use crate::fixture::{KEY, KEY_LINE, Server, configured, settings, token};

fn failure(server: &Server, kind: &str, more: &str) -> String {
    server.advisor(kind, more).complete("rules", "text", 9).unwrap_err().to_string()
}

#[test]
fn an_advisor_can_be_shared_by_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<Advisor>();
    shared::<AdvisorError>();
}

#[test]
fn an_openai_call_has_no_tools_and_no_secret() {
    let server = Server::saying(" hello\n");
    let text = format!("use {} or {KEY}", token());
    assert_eq!(server.advisor("openai", KEY_LINE).complete("rules", &text, 9).unwrap(), "hello");
    let call = server.call();
    assert_eq!(call.headers["authorization"], format!("Bearer {KEY}"));
    let messages = json!([
        { "role": "system", "content": "rules" },
        { "role": "user", "content": "use [masked] or [masked]" },
    ]);
    assert_eq!(
        call.body,
        json!({ "model": "small", "max_tokens": 9, "temperature": 0, "messages": messages })
    );
}

#[test]
fn an_anthropic_call_has_no_tools_and_no_secret() {
    let content = json!([
        { "type": "thinking", "thinking": "hm" },
        { "type": "text", "text": "hel" },
        { "type": "tool_use", "name": "allow", "text": "no" },
        { "type": "text", "text": "lo" },
    ]);
    let server = Server::answering(200, json!({ "content": content }));
    assert_eq!(server.advisor("anthropic", KEY_LINE).complete("rules", &token(), 9).unwrap(), "hello");
    let call = server.call();
    assert_eq!(call.headers["x-api-key"], KEY);
    assert_eq!(call.headers["anthropic-version"], "2023-06-01");
    let messages = json!([{ "role": "user", "content": "[masked]" }]);
    assert_eq!(
        call.body,
        json!({
            "model": "small", "max_tokens": 9, "temperature": 0, "system": "rules", "messages": messages,
        })
    );
}

#[test]
fn a_url_may_be_a_host_a_base_or_the_endpoint() {
    let server = Server::saying("hello");
    for (kind, written, path) in [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/api/v4?version=2", "/api/v4/chat/completions?version=2"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("anthropic", "/", "/v1/messages"),
        ("anthropic", "/v1", "/v1/messages"),
        ("anthropic", "/gateway", "/gateway/v1/messages"),
        ("anthropic", "/v1/messages", "/v1/messages"),
    ] {
        let advisor = configured(settings(kind, &format!("{}{written}", server.url), "")).unwrap();
        advisor.complete("rules", "text", 9).unwrap();
        let call = server.call();
        assert_eq!(call.path, path);
        assert!(!call.headers.contains_key("authorization") && !call.headers.contains_key("x-api-key"));
    }
}

#[test]
fn a_silent_server_times_out() {
    let server = Server::playing(|stream| stream.read(&mut [0]).map(drop));
    assert!(failure(&server, "openai", "timeout_seconds = 1").contains("within 1 s"));
}

fn drip(stream: &mut impl Write, start: &[u8]) -> io::Result<()> {
    stream.write_all(start)?;
    loop {
        stream.write_all(b"a")?;
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_server_that_drips_its_headers_or_its_body_times_out() {
    for start in ["HTTP/1.1 200 OK\r\nx: ", "HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n"] {
        let server = Server::playing(|stream| drip(stream, start.as_bytes()));
        assert!(failure(&server, "openai", "timeout_seconds = 1").contains("within 1 s"), "{start}");
    }
}

#[test]
fn a_server_that_drips_its_tls_handshake_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    // The header of a handshake record of 16,000 bytes.
    thread::spawn(move || drip(&mut listener.accept()?.0, &[22, 3, 3, 0x3e, 0x80]));
    let advisor = configured(settings("openai", &url, "timeout_seconds = 1")).unwrap();
    let error = advisor.complete("rules", "text", 9).unwrap_err();
    assert!(matches!(error, AdvisorError::TimedOut { seconds: 1 }), "{error}");
}

#[test]
fn an_endless_reply_is_cut_off() {
    let server = Server::playing(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")?;
        io::copy(&mut io::repeat(b' '), stream).map(drop)
    });
    assert!(failure(&server, "openai", "").contains("over 1 MiB"));
}

#[test]
fn a_server_that_hangs_up_or_speaks_no_http_is_named() {
    for said in ["", "SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"] {
        let server = Server::playing(|stream| stream.write_all(said.as_bytes()));
        assert!(failure(&server, "openai", "").contains(&server.url), "{said}");
    }
}

#[test]
fn a_failure_gives_its_cause_and_never_the_key() {
    let hostile = format!("\x1b[2J{KEY} {}", token());
    for (status, body, cause) in [
        (404, json!({ "error": { "message": "no such model" } }), "404: no such model"),
        (404, json!("<html>"), "404: check `kind`, `url` and `model`"),
        (401, json!({ "error": format!("bad key {KEY}") }), "401: it wants another key"),
        (429, json!(null), "429: try again later"),
        (500, json!({ "error": hostile }), r"500: \u{1b}[2J[masked] [masked]"),
    ] {
        let message = failure(&Server::answering(status, body), "openai", KEY_LINE);
        assert!(message.contains(cause) && !message.contains(KEY), "{message}");
    }
    let advisor = Server::saying(KEY).advisor("openai", KEY_LINE);
    assert_eq!(advisor.complete("rules", "text", 9).unwrap(), "[masked]");
    assert!(!format!("{advisor:?}").contains(KEY));
}

#[test]
fn a_reply_without_words_is_an_error() {
    let message = |message| json!({ "choices": [{ "message": message }] }).to_string();
    for (kind, body, cause) in [
        ("openai", String::new(), "is not JSON"),
        ("openai", "<html>".to_owned(), "is not JSON"),
        ("openai", "[".repeat(100_000), "is not JSON"),
        ("openai", r#"{"choices": []}"#.to_owned(), "holds no message"),
        ("anthropic", message(json!({ "content": "hello" })), "check `kind`"),
        ("openai", message(json!({ "content": " \n" })), "has no text"),
        ("openai", message(json!({ "content": null, "tool_calls": [{ "id": "1" }] })), "has no text"),
        ("openai", message(json!({ "content": "<tool_call>{}</tool_call>" })), "has no text"),
        ("openai", message(json!({ "content": "<think>Let me see" })), "has no text"),
        ("anthropic", r#"{"content": [{"type": "tool_use"}]}"#.to_owned(), "has no text"),
    ] {
        let message = failure(&Server::answering(200, body), kind, "");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::saying("hello");
    for status in [302, 307] {
        let head = format!("HTTP/1.1 {status} X\r\nlocation: {}\r\ncontent-length: 0\r\n\r\n", elsewhere.url);
        let server = Server::playing(move |stream| stream.write_all(head.as_bytes()));
        assert!(failure(&server, "anthropic", KEY_LINE).contains("redirects are not followed"));
    }
    assert!(elsewhere.calls.try_recv().is_err());
}

#[test]
fn loopback_is_reached_without_the_proxy() {
    let proxy = Server::answering(502, "");
    let run = Command::new(env::current_exe().unwrap())
        .args(["--exact", "client::an_openai_call_has_no_tools_and_no_secret"])
        .env_clear()
        .envs([("ALL_PROXY", proxy.url.as_str()), ("CARGO_PKG_NAME", KEY)])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("1 passed"));
    assert!(proxy.calls.try_recv().is_err());
}
