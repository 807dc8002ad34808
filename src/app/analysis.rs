//! Runs a job's analyses within bounds of time and memory, and keeps heavy ones out of the others' way.
//!
//! Past a fifth of either bound a job is heavy. Only a few may be, and one for each installation.
//! Any other is stopped and put off, so a queue of them delays an ordinary job by seconds each.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::App;
use super::failure::{Failure, Result};
use super::job::Target;
use crate::engine::cache::lock;
use crate::git::Allowance;
use crate::store::{LeasedJob, now};

const LIGHT_SHARE: u32 = 5;
/// Other jobs read history, perhaps several times, and no stranger can start one.
const TIME_FOR_HISTORY: u32 = 4;
const TICK: Duration = Duration::from_millis(50);
/// A longer silence is the server's, as when it was frozen, and is not held against a job.
const LONGEST_TICK: Duration = Duration::from_secs(1);
const PUT_OFF_SECONDS: i64 = 10;
/// A job that was put off and has not come back by then has gone to another server.
const FORGET_AFTER: Duration = Duration::from_secs(60 * 60);
/// Many claims wait for history, so a few more threads than cores keep those busy.
const SPARE_THREADS: usize = 4;
const MOST_CORES: usize = 8;

/// The heavy jobs of this server.
#[derive(Default)]
pub(crate) struct HeavyJobs {
    /// The installations that have one running.
    running: Mutex<HashSet<u64>>,
    /// By id. These ask for a place before they start again.
    put_off: Mutex<HashMap<String, Instant>>,
}

struct Place {
    app: Arc<App>,
    installation: u64,
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.app.heavy.running).remove(&self.installation);
    }
}

/// What one job's analyses have used. A thread that is slow to stop keeps it, and so its place.
pub(crate) struct Meter {
    app: Arc<App>,
    job: String,
    target: Target,
    most_time: Duration,
    spent: Mutex<Duration>,
    /// Off the clock.
    waited: Mutex<Duration>,
    place: Mutex<Option<Place>>,
}

/// One analysis, as its own threads see it.
pub(crate) struct Analysis {
    pub allowance: Arc<Allowance>,
    is_waiting: AtomicBool,
    meter: Arc<Meter>,
}

impl Analysis {
    /// For work that waits for the network, which has limits of its own.
    pub(crate) fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        self.off_the_clock_if(true, work)
    }

    pub(crate) fn off_the_clock_if<T>(&self, waits: bool, work: impl FnOnce() -> T) -> T {
        let was_waiting = self.is_waiting.fetch_or(waits, Relaxed);
        let result = work();
        self.is_waiting.store(was_waiting, Relaxed);
        result
    }
}

/// An analysis must also end with its job, as when that loses its lease.
struct StopOnDrop(Arc<Analysis>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.allowance.stop();
    }
}

impl Meter {
    /// `is_change` is for a job that only compares the two trees of a pull request.
    pub(crate) fn new(
        app: &Arc<App>,
        leased: &LeasedJob,
        target: &Target,
        is_change: bool,
    ) -> Arc<Self> {
        Arc::new(Self {
            app: app.clone(),
            job: leased.id.clone(),
            target: target.clone(),
            most_time: app.settings.analysis_time * if is_change { 1 } else { TIME_FOR_HISTORY },
            spent: Mutex::default(),
            waited: Mutex::default(),
            place: Mutex::default(),
        })
    }

    /// Like `new`, but a job that has proved heavy is put off again, at no cost, while it has no place.
    pub(crate) async fn start(
        app: &Arc<App>,
        leased: &LeasedJob,
        target: &Target,
        is_change: bool,
    ) -> Result<Arc<Self>> {
        let meter = Self::new(app, leased, target, is_change);
        if lock(&app.heavy.put_off).remove(&leased.id).is_some() {
            meter.take_place().await?;
        }
        Ok(meter)
    }

    pub(crate) fn is_heavy(&self) -> bool {
        lock(&self.place).is_some()
    }

    pub(crate) fn is_put_off(&self) -> bool {
        lock(&self.app.heavy.put_off).contains_key(&self.job)
    }

    async fn take_place(&self) -> Result<()> {
        let (
            app,
            Target {
                installation, id, ..
            },
        ) = (&self.app, &self.target);
        // A job has its repository to itself, so it must not go on while a person waits for that.
        let is_in_the_way = app.store.is_awaited(*installation, *id).await?;
        let mut running = lock(&app.heavy.running);
        let has_room = running.len() < app.settings.workers.div_ceil(4);
        if !is_in_the_way && has_room && running.insert(*installation) {
            *lock(&self.place) = Some(Place {
                app: app.clone(),
                installation: *installation,
            });
            return Ok(());
        }
        let mut put_off = lock(&app.heavy.put_off);
        put_off.retain(|_, at| at.elapsed() < FORGET_AFTER);
        put_off.insert(self.job.clone(), Instant::now());
        Err(Failure::Postpone {
            until: now() + PUT_OFF_SECONDS,
            reason: "it is a heavy job, and waits for others to finish".to_owned(),
        })
    }

    /// Runs `work` on threads of its own: in a shared pool, its tasks would hold up every other job's.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Analysis>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let analysis = Arc::new(Analysis {
            allowance: Arc::default(),
            is_waiting: AtomicBool::new(false),
            meter: self.clone(),
        });
        let watched = StopOnDrop(analysis.clone());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(cores.min(MOST_CORES) + SPARE_THREADS);
        let pool = pool.build();
        let pool = pool
            .map_err(|error| Failure::Retry(format!("the server has no threads left: {error}")))?;
        let (done, mut result) = tokio::sync::oneshot::channel();
        let span = tracing::Span::current();
        pool.spawn(move || {
            let caught = span.in_scope(|| catch_unwind(AssertUnwindSafe(|| work(&analysis))));
            let _ = done.send(caught.unwrap_or_else(|_| Err(Failure::internal())));
        });
        loop {
            let last = Instant::now();
            if let Ok(ended) = tokio::time::timeout(TICK, &mut result).await {
                return ended.unwrap_or_else(|_| Err(Failure::internal()));
            }
            if let Err(failure) = watched.0.tick(last.elapsed().min(LONGEST_TICK)).await {
                tracing::info!(
                    analysis_seconds = lock(&self.spent).as_secs_f64(),
                    network_seconds = lock(&self.waited).as_secs_f64(),
                    megabytes = watched.0.allowance.bytes_held() >> 20,
                    "analysis stopped"
                );
                return Err(failure);
            }
        }
    }
}

impl Analysis {
    async fn tick(&self, passed: Duration) -> Result<()> {
        let (meter, bytes) = (&self.meter, self.allowance.bytes_held());
        *lock(match self.is_waiting.load(Relaxed) {
            true => &meter.waited,
            false => &meter.spent,
        }) += passed;
        let spent = *lock(&meter.spent);
        let (time, most_bytes) = (
            meter.app.settings.analysis_time,
            meter.app.settings.analysis_bytes,
        );
        if bytes > most_bytes {
            return Err(Failure::PastBound(format!(
                "the analysis needs more than the limit of {} MB of memory (`ACS_ANALYSIS_MEGABYTES`)",
                most_bytes >> 20
            )));
        }
        if spent > meter.most_time {
            return Err(Failure::PastBound(format!(
                "the analysis takes longer than the limit of {} s (`ACS_ANALYSIS_SECONDS`)",
                meter.most_time.as_secs()
            )));
        }
        let needs_place = spent > time / LIGHT_SHARE || bytes > most_bytes / u64::from(LIGHT_SHARE);
        if needs_place && !meter.is_heavy() {
            meter.take_place().await?;
        }
        Ok(())
    }
}
