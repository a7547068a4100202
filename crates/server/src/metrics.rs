//! This replica's counts, for Prometheus.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use sayso_core::Decision;

type Counters<const LABELS: usize> = Family<[(&'static str, String); LABELS], Counter>;

pub struct Metrics {
    registry: Registry,
    verdicts: Counters<1>,
    requests: Counters<2>,
    failures: Counters<1>,
    seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let (verdicts, requests, failures) = (Counters::default(), Counters::default(), Counters::default());
        let (mut registry, seconds) =
            (Registry::with_prefix("sayso"), Histogram::new(exponential_buckets(0.0005, 2.0, 15)));
        registry.register("verdicts", "Verdicts that were stored and given", verdicts.clone());
        registry.register("requests", "HTTP requests", requests.clone());
        registry.register("request_seconds", "The time from a request to its reply", seconds.clone());
        registry.register("chore_failures", "Failures of work in the background", failures.clone());
        Self { registry, verdicts, requests, failures, seconds }
    }

    pub fn verdict(&self, decision: Decision) {
        self.verdicts.get_or_create(&[("decision", decision.as_str().to_owned())]).inc();
    }

    pub fn request(&self, route: &str, status: StatusCode, took: Duration) {
        self.requests
            .get_or_create(&[("route", route.to_owned()), ("status", status.as_str().to_owned())])
            .inc();
        self.seconds.observe(took.as_secs_f64());
    }

    pub fn failure(&self, chore: &str) {
        self.failures.get_or_create(&[("chore", chore.to_owned())]).inc();
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        encode(&mut text, &self.registry).map(|()| text)
    }
}
