use super::{World, assert_receives, finish, rest, send};
use crate::Refusal;

const POST: &str = "POST http://ok.example:PORT/ HTTP/1.1\r\n";
const POSTED: &str = "POST / HTTP/1.1\r\nHost: ok.example:PORT\r\n";
const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

#[test]
fn a_request_goes_on_in_origin_form_and_nothing_after_it() {
    for (request, forwarded) in [
        (
            "GET http://OK.example.:PORT/a/../%2f?q#f HTTP/1.1\r\nHost: ok.example\r\nProxy-Authorization: x\r\n\
             Connection: keep-alive\r\nAccept: */*\r\n\r\n",
            "GET /a/../%2f?q HTTP/1.1\r\nHost: ok.example:PORT\r\nAccept: */*\r\nConnection: close\r\n\r\n",
        ),
        (
            "\r\nGET http://app.localhost:PORT?q HTTP/1.0\n\n",
            "GET /?q HTTP/1.0\r\nHost: app.localhost:PORT\r\nConnection: close\r\n\r\n",
        ),
        (
            &format!(
                "{POST}Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: A\r\n\r\n"
            ),
            &format!("{POSTED}Connection: close\r\n\r\n"),
        ),
        (
            &format!("{POST}Content-Length: 2\r\n\r\nhi"),
            &format!("{POSTED}Content-Length: 2\r\nConnection: close\r\n\r\nhi"),
        ),
        (
            &format!("{POST}Transfer-Encoding: chunked\r\n\r\n02;a=b\r\nhi\r\n0\r\nSum: 1\r\n\r\n"),
            &format!("{POSTED}Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n2\r\nhi\r\n0\r\n\r\n"),
        ),
    ] {
        let world = World::new(&[]);
        let client = world.request(&format!("{request}GET http://no.example/ HTTP/1.1\r\n\r\n"));
        finish(&client);
        let server = world.accept();
        assert_eq!(rest(&server), world.fill(forwarded));
        send(&server, "HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok");
        drop(server);
        assert_eq!(rest(&client), "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok");
    }
}

#[test]
fn a_body_may_wait_for_the_server() {
    let (world, headers) = (World::new(&[]), "Expect: 100-continue\r\nContent-Length: 2\r\n");
    let (client, server) = (world.request(&format!("{POST}{headers}\r\n")), world.accept());
    assert_receives(&server, world.fill(&format!("{POSTED}{headers}Connection: close\r\n\r\n")));
    send(&server, "HTTP/1.1 100 Continue\r\n\r\n");
    assert_receives(&client, "HTTP/1.1 100 Continue\r\n\r\n");
    send(&client, "hi");
    assert_receives(&server, "hi");
}

#[test]
fn only_an_accepted_upgrade_opens_the_connection() {
    for (status, passed) in [("101 Switching Protocols", "frames"), ("200 OK", "")] {
        let world = World::new(&[]);
        let (client, server) = (world.request(&format!("{POST}{UPGRADE}frames")), world.accept());
        assert_receives(&server, world.fill(&format!("{POSTED}{UPGRADE}")));
        send(&server, format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\nback"));
        assert_receives(&client, format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\nback"));
        finish(&client);
        assert_eq!(rest(&server), passed);
    }
}

#[test]
fn another_host_header_is_refused() {
    let world = World::new(&[]);
    assert!(rest(&world.request(&format!("{POST}Host: no.example\r\n\r\n"))).starts_with("HTTP/1.1 403 "));
    let refusal =
        Refusal::OtherName { host: "ok.example".into(), port: world.port, named: "no.example".into() };
    assert_eq!((world.refusals(), world.was_dialled()), (vec![refusal], false));
}

#[test]
fn a_bad_answer_is_a_502() {
    for (answer, cause) in
        [("", "closed"), ("SSH-2.0\r\n\r\n", "not HTTP/1"), ("HTTP/1.1 101 \r\n\r\n", "unasked")]
    {
        let world = World::new(&[]);
        let (client, server) = (world.request(&format!("{POST}\r\n")), world.accept());
        send(&server, answer);
        finish(&server);
        assert!(rest(&client).starts_with("HTTP/1.1 502 ") && world.failure().contains(cause), "{answer}");
    }
}

#[test]
fn a_malformed_request_is_told_why() {
    let chunked = format!("{POST}Transfer-Encoding: chunked\r\n");
    for (request, cause) in [
        ("\x05\x01\0", "not HTTP/1"),
        ("GET / HTTP/1.1\r\n\r\n", "whole http:// URL"),
        ("GET https://ok.example/ HTTP/1.1\r\n\r\n", "CONNECT for anything else"),
        ("GET http://ok.example@no.example/ HTTP/1.1\r\n\r\n", "credentials"),
        ("CONNECT ok.example HTTP/1.1\r\n\r\n", "not a host and a port"),
        ("CONNECT ok.example:65536 HTTP/1.1\r\n\r\n", "not a host and a port"),
        (POST, "before the end of the head"),
        (&format!("{POST}A: {}\r\n\r\n", "a".repeat(70_000)), "larger than 64 KiB"),
        (&format!("{POST}A: b\r\n c\r\n\r\n"), "not HTTP/1"),
        (&format!("{POST}Host: ok.example\r\nHost: no.example\r\n\r\n"), "Host is repeated"),
        (&format!("{POST}Content-Length: +1\r\n\r\n"), "not a number"),
        (&format!("{POST}Content-Length: 5\r\n\r\nhi"), "ends early"),
        (&format!("{POST}Transfer-Encoding: gzip\r\n\r\n"), "only Transfer-Encoding"),
        (&format!("{chunked}Content-Length: 1\r\n\r\n"), "comes with Transfer-Encoding"),
        (&format!("{chunked}\r\nzz\r\n"), "size is malformed"),
        (&format!("{chunked}\r\n1\r\nhi\r\n"), "longer than its size"),
    ] {
        let world = World::new(&[]);
        let client = world.request(request);
        finish(&client);
        let answer = rest(&client);
        assert!(answer.starts_with("HTTP/1.1 400 ") && answer.contains(cause), "{cause}: {answer}");
    }
}
