use super::{ESTABLISHED, World, assert_receives, finish, rest, send};

const URL: &str = "http://me:p%40ss@127.0.0.1:PORT";
const AUTHORIZATION: &str = "Proxy-Authorization: Basic bWU6cEBzcw==\r\n";
const CONNECT: &str = "CONNECT upstream-only.invalid:443 HTTP/1.1\r\nHost: upstream-only.invalid:443\r\n";
const GET: &str = "GET http://upstream-only.invalid/a HTTP/1.1\r\nHost: upstream-only.invalid\r\n";

#[test]
fn a_tunnel_is_asked_for_by_name() {
    for variables in [
        &[("https_proxy", URL), ("HTTPS_PROXY", "socks5://no.invalid")][..],
        &[("https_proxy", ""), ("HTTPS_PROXY", "me:p%40ss@ok.example:PORT/")],
        &[("ALL_PROXY", URL)],
    ] {
        let world = World::new(variables);
        let (client, upstream) = (world.request(&format!("{CONNECT}\r\n")), world.accept());
        assert_receives(&upstream, format!("{CONNECT}{AUTHORIZATION}\r\n"));
        send(&upstream, "HTTP/1.0 200 OK\r\n\r\ngreeting");
        assert_receives(&client, format!("{ESTABLISHED}greeting"));
    }
}

#[test]
fn a_second_request_never_reaches_the_upstream() {
    let (world, second) = (World::new(&[("http_proxy", URL)]), "GET http://no.example/ HTTP/1.1\r\n\r\n");
    let (client, upstream) = (world.request(&format!("{GET}\r\n{second}")), world.accept());
    assert_receives(&upstream, format!("{GET}{AUTHORIZATION}Connection: close\r\n\r\n"));
    send(&upstream, "HTTP/1.1 204 No Content\r\n\r\n");
    assert_receives(&client, "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
    send(&client, second);
    finish(&client);
    assert_eq!(rest(&upstream), "");
}

#[test]
fn an_upgrade_is_tunnelled() {
    let world = World::new(&[("http_proxy", URL)]);
    let _client = world.request(&format!("{GET}Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n"));
    let upstream = world.accept();
    assert_receives(&upstream, format!("{}{AUTHORIZATION}\r\n", CONNECT.replace("443", "80")));
    send(&upstream, ESTABLISHED);
    assert_receives(&upstream, "GET /a HTTP/1.1\r\nHost: upstream-only.invalid\r\nConnection: Upgrade\r\n");
}

#[test]
fn localhost_and_no_proxy_go_direct() {
    for host in ["localhost", "ok.example"] {
        let world = World::new(&[("all_proxy", "socks5://no.invalid"), ("NO_PROXY", ".example")]);
        let client = world.tunnel(host);
        send(&client, "direct");
        assert_receives(&world.accept(), "direct");
    }
}

#[test]
fn an_unlisted_host_is_not_sent_upstream() {
    let world = World::new(&[("all_proxy", URL)]);
    assert!(rest(&world.request("CONNECT no.example:443 HTTP/1.1\r\n\r\n")).starts_with("HTTP/1.1 403 "));
    assert!(!world.was_dialled());
}

#[test]
fn an_unusable_upstream_is_named_without_its_password() {
    for (url, cause) in [
        ("socks5://me:secret@127.0.0.1:PORT", "socks5://"),
        ("https://me:secret@127.0.0.1:PORT", "https://"),
        ("http://me:secret@[", "malformed"),
        ("http://me:1/secret@127.0.0.1:PORT", "malformed"),
        ("http://me:secret@gone.example", "no such name"),
    ] {
        let world = World::new(&[("all_proxy", url)]);
        assert_eq!(rest(&world.tunnel("ok.example")), "");
        assert!(
            world.failure().contains(cause) && !world.failure().contains("secret"),
            "{}",
            world.failure()
        );
        assert!(!world.was_dialled());
    }
}

#[test]
fn an_upstream_that_wants_other_credentials_is_a_502() {
    for request in [CONNECT, GET] {
        let world = World::new(&[("all_proxy", URL)]);
        let (client, upstream) = (world.request(&format!("{request}\r\n")), world.accept());
        send(&upstream, "HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
        assert!(rest(&client).starts_with("HTTP/1.1 502 "));
        assert_eq!(world.failure(), "the upstream proxy failed: it answered 407");
    }
}
