//! What this server has done since it started.

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

type Labels = Vec<(&'static str, &'static str)>;

pub(crate) struct Counters {
    /// By `result`: `stored`, `duplicate`, `ignored`, `unauthorized`, `malformed`, `too_large`
    /// or `failed`.
    pub deliveries: Family<Labels, Counter>,
    /// Attempts, by `kind` and by `result`: `done`, `retried`, `postponed` or `failed`.
    pub jobs: Family<Labels, Counter>,
    pub job_seconds: Histogram,
    /// Deliveries with a wrong signature, since the last with a right one.
    pub refused_in_a_row: AtomicU64,
}

impl Default for Counters {
    fn default() -> Self {
        Self {
            deliveries: Family::default(),
            jobs: Family::default(),
            refused_in_a_row: AtomicU64::new(0),
            job_seconds: Histogram::new(exponential_buckets(0.05, 2.0, 14)),
        }
    }
}

impl Counters {
    pub(super) fn count_delivery(&self, result: &'static str) {
        self.deliveries
            .get_or_create(&vec![("result", result)])
            .inc();
    }

    pub(super) fn count_job(&self, kind: &'static str, result: &'static str, seconds: f64) {
        self.jobs
            .get_or_create(&vec![("kind", kind), ("result", result)])
            .inc();
        self.job_seconds.observe(seconds);
    }
}
