//! Hosts are held by name. The mock is the upstream proxy, so no connection leaves the machine.

use crate::mock::{GREETING, Mock};
use crate::site::Site;

const THROUGH_PROXY: &str = "curl -fsS";
const THROUGH_TUNNEL: &str = "curl -fsS --proxytunnel";
const DIRECT: &str = "curl -fsS --noproxy '*'";

fn behind_proxy() -> (Site, Mock) {
    let upstream = Mock::new();
    let url = format!("http://127.0.0.1:{}", upstream.port);
    let site = Site::new().with("http_proxy", &url).with("https_proxy", &url);
    site.policy("[[allow]]\nconnect = ['listed.example', 'one-port.example:8080']");
    (site, upstream)
}

/// Begins TLS with `name`, on a connection to the listed host. The mock hangs up after the first message.
fn greeting_as(name: &str, options: &str) -> String {
    format!("curl -fsS {options} --connect-to {name}:443:listed.example:443 https://{name}/")
}

#[test]
fn an_allowed_name_is_reached_through_the_upstream_proxy() {
    for client in [THROUGH_PROXY, THROUGH_TUNNEL, DIRECT] {
        let (site, upstream) = behind_proxy();
        assert_eq!(site.make(&format!("{client} http://listed.example/page")).passed(), GREETING);
        assert!(upstream.heard().contains("listed.example"), "{client}: {}", upstream.heard());
    }
}

#[test]
fn an_unlisted_name_never_reaches_the_proxy_until_its_row_is_added() {
    for client in [THROUGH_PROXY, THROUGH_TUNNEL, DIRECT] {
        let (site, upstream) = behind_proxy();
        let needs = site.refused(&site.make(&format!("{client} http://unlisted.example/")), "network");
        assert!(needs.starts_with("allow connect unlisted.example"), "{needs}");
        assert_eq!(upstream.heard(), "");
        site.allow(&needs);
        assert_eq!(site.run("make test").passed(), GREETING);
    }
}

#[test]
fn a_row_covers_neither_a_longer_name_nor_another_port() {
    let (site, upstream) = behind_proxy();
    for host in ["unlisted.example", "sub.listed.example", "listed.example.invalid", "one-port.example:8081"]
    {
        site.refused(&site.make(&format!("{THROUGH_PROXY} http://{host}/")), "network");
    }
    assert_eq!(upstream.heard(), "");
    assert_eq!(site.make(&format!("{THROUGH_PROXY} http://one-port.example:8080/")).passed(), GREETING);
}

#[test]
fn a_tls_name_passes_only_if_it_is_the_hosts() {
    for options in ["", "--noproxy '*'"] {
        let (site, upstream) = behind_proxy();
        site.make(&greeting_as("other.example", options)).says("asks there for other.example");
        assert!(!upstream.heard().contains("other.example"), "{}", upstream.heard());
        assert_eq!(site.ledger("refusal").len(), 1);

        let ran = site.make(&greeting_as("listed.example", options));
        assert!(ran.lines().is_empty(), "{}", ran.shown());
        // Only the handshake follows a head's blank line with the name and no port.
        assert!(upstream.heard().rsplit("\r\n\r\n").next().unwrap().contains("listed.example"));
    }
}

#[test]
fn the_upstream_proxy_is_not_the_commands_to_use() {
    let (site, upstream) = behind_proxy();
    let recipe = format!("curl -fsS --noproxy '' --proxy {} http://unlisted.example/", upstream.url());
    site.refused(&site.make(&recipe), "network");
    assert_eq!(upstream.heard(), "");
}

#[test]
fn the_upstream_proxys_password_stays_outside() {
    let upstream = Mock::new();
    let site = Site::new().with("http_proxy", &format!("http://user:made-up@127.0.0.1:{}", upstream.port));
    site.allow("allow connect listed.example");
    let ran = site.make(&format!("env; {THROUGH_PROXY} http://listed.example/"));
    assert!(ran.passed().ends_with(GREETING) && !ran.stdout.contains("made-up"), "{}", ran.stdout);
    assert!(upstream.heard().contains("Basic dXNlcjptYWRlLXVw"), "{}", upstream.heard());
}
