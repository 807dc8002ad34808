//! Runs jobs as workers come free, and decides what becomes of one that fails.

use std::collections::HashMap;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior};
use tracing::Instrument;

use super::App;
use super::failure::Failure;
use super::job::Job;
use super::jobs;
use crate::store::{self, JobOutcome, LeasedJob, Worker, now};

/// How soon a delayed job, or one that another server queued, is noticed.
const POLL: Duration = Duration::from_millis(500);
/// Under the 30 seconds that Kubernetes allows by default.
const DRAIN: Duration = Duration::from_secs(25);
const LONGEST_QUERY: Duration = Duration::from_secs(30);
const LONGEST_ATTEMPT: Duration = Duration::from_secs(60 * 60);
const LONGEST_BACK_OFF: i64 = 30 * 60;
/// A job that keeps taking its server down with it must not do so for ever.
const MOST_INTERRUPTIONS: u32 = 10;
/// Further attempts while GitHub cannot even be told of the failure: about six hours' worth.
const OUTAGE_ATTEMPTS: u32 = 16;
/// For so long after it was queued, a job that gave up on trouble that may pass gets further attempts.
const LONGEST_OUTAGE: i64 = store::DAY;
const SHORTEST_REST: i64 = 60;
const PAUSED_UNTIL: &str = "rate-limit/1";

pub(crate) async fn run(app: Arc<App>, worker: Worker, mut stopping: watch::Receiver<bool>) {
    let mut tasks = JoinSet::new();
    let mut running: HashMap<String, AbortHandle> = HashMap::new();
    let lease = app.settings.job_lease;
    let beat_every = lease / 4;
    let last_beat = watch::Sender::new(Instant::now());
    // The database dates a registration earlier than this, so only a heartbeat starts the lease.
    let mut has_lease = false;
    let mut poll = tokio::time::interval(POLL.min(beat_every));
    poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut deadline = None;
    loop {
        while tasks.try_join_next().is_some() {}
        running.retain(|_, task| !task.is_finished());
        if *stopping.borrow_and_update() {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + DRAIN);
            if tasks.is_empty() || Instant::now() > deadline {
                break;
            }
        }
        if !has_lease || last_beat.borrow().elapsed() >= beat_every {
            let (started, ids) = (Instant::now(), Vec::from_iter(running.keys().cloned()));
            if let Some(lost) = in_time("the heartbeat", worker.heartbeat(&ids)).await {
                lost.iter()
                    .filter_map(|id| running.get(id))
                    .for_each(AbortHandle::abort);
                last_beat.send_replace(started);
                has_lease = true;
            }
        }
        if deadline.is_none()
            && has_lease
            && tasks.len() < app.settings.workers
            && last_beat.borrow().elapsed() < lease
            && let Some(Some(leased)) = in_time("reading the queue", worker.take()).await
        {
            let id = leased.id.clone();
            let work = attempt(app.clone(), worker.clone(), leased);
            let task = tasks.spawn(while_leased(work, last_beat.subscribe(), lease));
            if let Some(earlier) = running.insert(id, task) {
                earlier.abort();
            }
            continue;
        }
        tokio::select! {
            _ = poll.tick() => {}
            () = worker.work_added() => {}
            Some(_) = tasks.join_next() => {}
            Ok(()) = stopping.changed() => {}
        }
    }
    tasks.shutdown().await;
    // With nothing running, a heartbeat hands every unfinished job back at once.
    in_time("handing back unfinished jobs", worker.heartbeat(&[])).await;
}

/// A connection that has gone silent must not stop the loop for good.
async fn in_time<T>(what: &str, query: impl Future<Output = store::Result<T>>) -> Option<T> {
    match tokio::time::timeout(LONGEST_QUERY, query).await {
        Ok(Ok(answer)) => return Some(answer),
        Ok(Err(error)) => tracing::error!(%error, "{what} failed"),
        Err(_) => tracing::error!("{what} got no answer from the database"),
    }
    None
}

/// Drops `work` before its next step once the lease has run out, as after a freeze or without the
/// database. Another server may have the job by then; if not, the next heartbeat queues it again.
async fn while_leased(
    work: impl Future<Output = ()>,
    last_beat: watch::Receiver<Instant>,
    lease: Duration,
) {
    let mut work = Box::pin(work);
    let step = poll_fn(|context| {
        let silence = last_beat.borrow().elapsed();
        if silence < lease {
            return work.as_mut().poll(context);
        }
        tracing::warn!(?silence, "the lease ran out; dropping a job");
        Poll::Ready(())
    });
    step.await;
}

async fn attempt(app: Arc<App>, worker: Worker, leased: LeasedJob) {
    let job = serde_json::from_str::<Job>(&leased.payload);
    let kind = job.as_ref().map_or("unknown", Job::kind);
    let target = job.as_ref().ok().and_then(Job::target);
    let repository = target.map(|target| target.full_name.as_str());
    let span = tracing::error_span!("job", delivery = leased.delivery, kind, repository);
    let work = async {
        let started = Instant::now();
        let outcome = match &job {
            Ok(job) => outcome(&app, &leased, job).await,
            // During an upgrade, a newer server may queue what only it understands.
            Err(error) if leased.failures < app.settings.job_attempts => {
                back_off(&leased, error.to_string())
            }
            Err(error) => JobOutcome::GiveUp {
                error: format!("unreadable job: {error}"),
                again_at: None,
            },
        };
        let (result, cause) = match &outcome {
            JobOutcome::Done => ("done", None),
            JobOutcome::Retry { error, .. } => ("retried", Some(error)),
            JobOutcome::Postpone { reason, .. } => ("postponed", Some(reason)),
            JobOutcome::GiveUp { error, .. } => ("failed", Some(error)),
        };
        let seconds = started.elapsed().as_secs_f64();
        app.counters.count_job(kind, result, seconds);
        match outcome {
            JobOutcome::Done | JobOutcome::Postpone { .. } => {
                tracing::info!(result, seconds, cause, "job ended")
            }
            _ => tracing::warn!(result, seconds, cause, "job ended"),
        }
        if let Err(error) = worker.finish(&leased, &outcome).await {
            tracing::error!(%error, "cannot record the job's end; it will run again");
        }
    };
    work.instrument(span).await;
}

async fn outcome(app: &Arc<App>, leased: &LeasedJob, job: &Job) -> JobOutcome {
    let values = app.store.installation_values(job.installation());
    let rate_limited = |until| JobOutcome::Postpone {
        until,
        reason: "waiting for GitHub's rate limit".to_owned(),
    };
    if let Ok(Some(until)) = values.get::<i64>(PAUSED_UNTIL).await
        && until > now()
        && !matches!(job, Job::Uninstall { .. })
    {
        return rate_limited(until);
    }
    let started = now();
    let result = if leased.interruptions >= MOST_INTERRUPTIONS {
        Err(Failure::GiveUp(
            "the server stopped during every attempt".to_owned(),
        ))
    } else {
        let work = AssertUnwindSafe(jobs::run(app, leased, job)).catch_unwind();
        match tokio::time::timeout(LONGEST_ATTEMPT, work).await {
            Ok(Ok(result)) => result,
            Ok(Err(_panic)) => Err(Failure::internal()),
            Err(_) => Err(Failure::GiveUp("it took more than an hour".to_owned())),
        }
    };
    let attempts = leased.failures + 1;
    let result = result.map_err(|failure| match failure {
        Failure::NotInstalled(_) => Failure::lagging(leased).unwrap_or(failure),
        other => other,
    });
    if let Err(failure) = &result
        && let Err(error) = jobs::note_failure(app, job, started, failure).await
    {
        tracing::warn!(%error, "cannot record the failure");
    }
    let failure = match result {
        Ok(()) => return JobOutcome::Done,
        Err(Failure::NoAccess(cause) | Failure::NotInstalled(cause)) => {
            tracing::info!(cause, "no access; nothing to do");
            return JobOutcome::Done;
        }
        Err(Failure::RateLimited { until }) => {
            // Shared, so that the other servers wait too.
            if let Err(error) = values.set(PAUSED_UNTIL, &until).await {
                tracing::warn!(%error, "cannot record the rate limit");
            }
            return rate_limited(until);
        }
        Err(Failure::Postpone { until, reason }) => return JobOutcome::Postpone { until, reason },
        Err(Failure::Retry(error)) if attempts < app.settings.job_attempts => {
            return back_off(leased, error);
        }
        Err(failure) => failure,
    };
    let error = failure.to_string();
    let comes_back = matches!(failure, Failure::Retry(_))
        && job.keeps()
        && now() - leased.queued_at < LONGEST_OUTAGE;
    match jobs::tell_failure(app, leased, job, &failure, comes_back).await {
        Err(Failure::RateLimited { until }) => rate_limited(until),
        Err(Failure::Retry(_))
            if attempts < app.settings.job_attempts.saturating_add(OUTAGE_ATTEMPTS) =>
        {
            back_off(leased, error)
        }
        _ => JobOutcome::GiveUp {
            error,
            again_at: comes_back.then(|| now() + rest(leased).max(SHORTEST_REST)),
        },
    }
}

/// In seconds, before the next attempt.
fn rest(leased: &LeasedJob) -> i64 {
    (1_i64 << leased.failures.min(20)).min(LONGEST_BACK_OFF)
}

fn back_off(leased: &LeasedJob, error: String) -> JobOutcome {
    JobOutcome::Retry {
        at: now() + rest(leased),
        error,
    }
}
