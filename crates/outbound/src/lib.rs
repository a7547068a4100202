//! The HTTP client for a joined service, a webhook and a model. It goes only where a person pointed it.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};
use url::{Host, Url};

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// The certificates in `pem`, to trust in place of the system's. `None` if it holds none.
pub fn authority(pem: &str) -> Option<RootCerts> {
    let found = parse_pem(pem.as_bytes())
        .filter_map(|item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None });
    Some(Vec::from_iter(found)).filter(|found| !found.is_empty()).map(RootCerts::from)
}

/// It follows no redirect, which could carry a token elsewhere.
pub fn agent(url: &Url, authority: Option<RootCerts>, patience: Duration) -> Agent {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter than aws-lc")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(authority.unwrap_or(RootCerts::PlatformVerifier));
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(if is_loopback(url) { None } else { Proxy::try_from_env() })
        .timeout_global(Some(patience))
        .max_redirects(0)
        .http_status_as_error(false)
        // Calls are far apart, and one on a connection that the server has just closed would be lost.
        .max_idle_connections(0)
        .user_agent(concat!("sayso/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}
