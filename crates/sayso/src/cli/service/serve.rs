//! `sayso serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_engine::Folders;
use sayso_server::{Options, serve};
use serde_json::json;
use url::{Host, Url};

use super::DatabaseFlag;
use crate::cli::output::Output;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso serve\n  sayso serve --listen 0.0.0.0:443 --host sayso.example --tls-cert chain.pem --tls-key key.pem --database postgres://sayso@db/sayso"
)]
pub struct Arguments {
    /// The address and port, or a port on loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7477", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    database: DatabaseFlag,
    /// A name that it is reached by, besides localhost and addresses; can be repeated
    #[arg(long, value_name = "NAME", value_parser = host)]
    host: Vec<String>,
    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Publish this policy, and again whenever it changes [default: your own, with the local database]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Post each new question to this URL
    #[arg(long, value_name = "URL", env = "SAYSO_WEBHOOK", hide_env_values = true)]
    webhook: Option<String>,
    /// The requests that one token may send in a second
    #[arg(long, value_name = "N", default_value = "10000")]
    rate: NonZeroU32,
    /// How long an agent's claim on a process's step lasts, unless it is renewed
    #[arg(long, value_name = "N", default_value_t = sayso_process::DEFAULT_LEASE_SECONDS, value_parser = clap::value_parser!(u32).range(1..))]
    lease_seconds: u32,
}

fn address(text: &str) -> Result<SocketAddr> {
    let on_loopback = text.parse().ok().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    on_loopback
        .or_else(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6))
        .context("write an address and a port, such as 127.0.0.1:7477")
}

fn host(text: &str) -> Result<String> {
    Ok(Host::parse(text).context("write a bare name, such as sayso.example")?.to_string())
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let Arguments { listen, database, host: hosts, tls_cert, tls_key, policy, webhook, rate, lease_seconds } =
        arguments;
    let webhook = webhook.map(|url| Url::parse(&url)).transpose().context("--webhook is not a URL")?;
    ensure!(
        webhook.as_ref().is_none_or(|url| matches!(url.scheme(), "http" | "https")),
        "--webhook is not an http or https URL"
    );
    let (folders, tls) = (Folders::from_environment()?, tls_cert.zip(tls_key));
    if tls.is_none() && !listen.ip().is_loopback() {
        crate::complain("without --tls-cert, tokens travel in the clear unless a proxy in front adds TLS.");
    }
    let options = Options {
        listen,
        database: database.address(&folders)?,
        folders,
        tls,
        hosts,
        policy,
        webhook,
        rate,
        lease_seconds,
    };
    serve(options, |url| {
        output.print(
            &json!({ "url": url }),
            [
                format!("Listening on {url}"),
                "`sayso token create --role person NAME` gives a token to sign in with.".to_owned(),
            ],
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
