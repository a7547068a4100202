//! Calls out: to a service that this machine has joined, and to a webhook.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};
use url::Url;

pub fn is_loopback(url: &Url) -> bool {
    url.host_str().is_some_and(|host| {
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

/// It follows no redirect, which could carry a token elsewhere. `authority` is PEM to trust in place of the system's.
pub fn agent(url: &Url, authority: Option<&str>, patience: Duration) -> Result<Agent> {
    let roots = match authority {
        None => RootCerts::PlatformVerifier,
        Some(pem) => {
            let items = parse_pem(pem.as_bytes()).filter_map(|item| {
                if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None }
            });
            let certificates = Vec::from_iter(items);
            ensure!(!certificates.is_empty(), "the authority's file holds no PEM certificate");
            RootCerts::from(certificates)
        }
    };
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter than aws-lc")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = Agent::config_builder()
        .tls_config(
            TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build(),
        )
        .proxy(if is_loopback(url) { None } else { Proxy::try_from_env() })
        .timeout_global(Some(patience))
        .max_redirects(0)
        .http_status_as_error(false);
    Ok(config.build().new_agent())
}
