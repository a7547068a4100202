//! Starts the service, and stops it gently.

use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum_server::Handle;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use hyper_util::rt::TokioTimer;
use sayso_advisor::Advisor;
use sayso_engine::Folders;
use sayso_store::Address;
use tokio::signal::unix::{SignalKind, signal};
use url::Url;

use crate::guard::Guard;
use crate::runs::Runs;
use crate::service::{Records, Service};
use crate::{advice, chores, routes, webhook};

/// How long requests that have begun may take to end, after a signal.
const GRACE: Duration = Duration::from_secs(10);
const HEADERS_WITHIN: Duration = Duration::from_secs(30);
/// That of a main thread, which the limits on nesting are set for.
pub const STACK: usize = 8 << 20;
const THREADS_A_CORE: usize = 4;

pub struct Options {
    pub listen: SocketAddr,
    pub database: Address,
    pub folders: Folders,
    /// The certificate chain and its key, as PEM files.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// The names that it answers to. The first is used in links.
    pub hosts: Vec<String>,
    pub policy: Option<PathBuf>,
    pub webhook: Option<Url>,
    /// Requests a second, for each token.
    pub rate: NonZeroU32,
    /// Of an agent's claim on a step.
    pub lease_seconds: u32,
}

/// Serves until a signal. `ready` is given the address once requests are taken.
pub fn serve(options: Options, ready: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let listener =
        TcpListener::bind(options.listen).with_context(|| format!("cannot listen on {}", options.listen))?;
    listener.set_nonblocking(true)?;
    let url =
        format!("{}://{}", if options.tls.is_some() { "https" } else { "http" }, listener.local_addr()?);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK)
        .max_blocking_threads(cores * THREADS_A_CORE)
        .build()?;
    let tls = options.tls.as_ref().map(|(chain, key)| {
        let loaded = runtime.block_on(RustlsConfig::from_pem_chain_file(chain, key));
        loaded.with_context(|| format!("cannot use {} and {} for TLS", chain.display(), key.display()))
    });
    let (tls, service) = (tls.transpose()?, start(&options, &url, listener.local_addr()?.port())?);
    let app = routes::router(&service).into_make_service_with_connect_info::<SocketAddr>();
    let served = runtime.block_on(async {
        let (handle, mut terminate, mut interrupt) =
            (Handle::new(), signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut server = axum_server::from_tcp(listener)?.handle(handle.clone()).http1_only();
        server
            .http_builder()
            .http1()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADERS_WITHIN)
            .max_buf_size(64 << 10);
        tokio::spawn(async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            handle.graceful_shutdown(Some(GRACE));
        });
        ready(&url)?;
        Ok(match tls {
            Some(tls) => server.acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor)).serve(app).await,
            None => server.acceptor(NoDelayAcceptor).serve(app).await,
        }?)
    });
    runtime.shutdown_background();
    served
}

fn start(options: &Options, url: &str, port: u16) -> Result<Arc<Service>> {
    let Options { folders, hosts, .. } = options;
    let (records, local) = (
        Records::open(options.database.clone())?,
        (options.database == Address::local(&folders.state)).then(|| folders.clone()),
    );
    let (named, usual) = (options.policy.clone(), local.as_ref().map(Folders::user_policy));
    let publish = move |records: &Records| {
        let file = named.as_ref().or(usual.as_ref().filter(|file| file.exists()));
        file.map_or(Ok(()), |file| records.follow_file(file))
    };
    publish(&records)?;
    let mut processes = records.processes()?;
    (processes.advisor, processes.lease_seconds) =
        (Advisor::configured(&folders.config)?, options.lease_seconds);
    let runs = Runs::start(processes, options.tls.is_some())?;
    let service = Arc::new(Service::new(records, local, Guard::new(hosts.clone(), options.rate), runs)?);
    chores::start(&service, "timers", |service| Ok(service.runs.processes.wake()?))?;
    chores::start(&service, "policy", move |service| publish(&service.records).map(|()| false))?;
    chores::start(&service, "tidying", chores::tidy())?;
    if service.local.is_some() {
        chores::start(&service, "ledger", chores::copy_ledger(folders.state.clone()))?;
    }
    if let Some(listener) = &options.webhook {
        // With a name and no TLS of its own, it stands behind a proxy.
        let port = if options.tls.is_some() && port != 443 { format!(":{port}") } else { String::new() };
        let page = hosts.first().map_or(url.to_owned(), |host| format!("https://{host}{port}"));
        chores::start(&service, "webhook", webhook::announce(listener.clone(), page))?;
    }
    if service.runs.processes.advisor.is_some() {
        chores::start(&service, "advisor", advice::chore)?;
    }
    Ok(service)
}
