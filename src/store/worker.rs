//! Hands jobs to one server: one per repository at a time, and a fair share per installation.
//!
//! A job that cannot start yet is parked, and released when the job in its way ends.

use std::time::Duration;

use apalis::prelude::WorkerContext;

use super::database::{Transaction, args};
use super::jobs::{self, priority};
use super::{Result, Store, Urgency, now, random_id, tasks};

/// Parked jobs are released explicitly. This only bounds the wait if that should ever fail.
const LONGEST_PARKING: i64 = 60 * 60;
const PARKED_PER_TRANSACTION: usize = 20;

#[derive(Debug, Clone)]
pub struct LeasedJob {
    pub id: String,
    pub delivery: String,
    pub payload: String,
    /// Attempts that ended in an error.
    pub failures: u32,
    /// Attempts whose server died.
    pub interruptions: u32,
    pub queued_at: i64,
    subject: Option<String>,
}

#[derive(Debug, Clone)]
pub enum JobOutcome {
    Done,
    /// Failed, and runs again at this time.
    Retry {
        at: i64,
        error: String,
    },
    /// Did not fail, but cannot go on before this time.
    Postpone {
        until: i64,
        reason: String,
    },
    GiveUp {
        error: String,
        /// When it gets one more attempt all the same.
        again_at: Option<i64>,
    },
}

#[derive(Clone)]
pub struct Worker {
    store: Store,
    context: WorkerContext,
    lease: Duration,
    share: i64,
}

impl Store {
    /// Whether a job that a person is watching waits for this repository to come free.
    pub(crate) async fn is_awaited(&self, installation: u64, repository: u64) -> Result<bool> {
        let sql = "SELECT id FROM acs_jobs WHERE installation_id = $1
                     AND state IN ('waiting', 'parked') AND urgency = $2 AND repository_id = $3 LIMIT 1";
        let values = args![installation, Urgency::Interactive as i64, repository];
        Ok(!self.database.read::<String>(sql, values).await?.is_empty())
    }

    /// Registers a worker that runs at most `share` jobs of one installation at a time.
    pub async fn worker(&self, lease: Duration, share: usize) -> Result<Worker> {
        let context = WorkerContext::new(&random_id());
        let mut tx = self.database.begin().await?;
        tasks::register(&mut tx, &context).await?;
        tx.commit().await?;
        Ok(Worker {
            store: self.clone(),
            context,
            lease,
            share: share.try_into().unwrap_or(i64::MAX),
        })
    }
}

impl Worker {
    /// Resolves when this server has queued something. Other servers' jobs are found by polling.
    pub(crate) async fn work_added(&self) {
        self.store.work_added.notified().await;
    }

    /// Takes back every started job at once, for a server that knows that it is the only one.
    pub(crate) async fn recover_all(&self) -> Result<()> {
        let mut tx = self.store.database.begin_serialised().await?;
        tasks::heartbeat(&mut tx, &self.context, Duration::ZERO).await?;
        tx.commit().await
    }

    /// Keeps this worker's jobs, and returns the ids of those in `running` that it has lost.
    ///
    /// Must not overlap `take`, whose job would look forgotten.
    pub async fn heartbeat(&self, running: &[String]) -> Result<Vec<String>> {
        let mut tx = self.store.database.begin_serialised().await?;
        tasks::heartbeat(&mut tx, &self.context, self.lease).await?;
        let sql = "SELECT id FROM acs_jobs WHERE state = 'running' AND worker = $1";
        let held: Vec<String> = tx.query(sql, args![self.context.name()]).await?;
        for job in &held {
            // The database failed just as this job was claimed or finished.
            if !running.contains(job) {
                jobs::release(&mut tx, job, "running").await?;
            }
        }
        // A share also comes free when a job is taken back, and not only when one ends.
        let sql = "SELECT DISTINCT installation_id FROM acs_jobs WHERE state = 'parked'";
        for installation in tx.query(sql, args![]).await? {
            self.unpark(&mut tx, installation).await?;
        }
        tx.commit().await?;
        let lost = |id: &&String| !held.contains(id);
        Ok(running.iter().filter(lost).cloned().collect())
    }

    /// The next job that may run, now leased to this worker.
    pub async fn take(&self) -> Result<Option<LeasedJob>> {
        let mut tx = self.store.database.begin_serialised().await?;
        for _ in 0..PARKED_PER_TRANSACTION {
            let Some(id) = tasks::take(&mut tx, &self.context).await? else {
                tx.commit().await?;
                return Ok(None);
            };
            if let Some(leased) = self.start_or_park(&mut tx, &id).await? {
                tx.commit().await?;
                return Ok(Some(leased));
            }
        }
        tx.commit().await?;
        self.store.work_added.notify_one();
        Ok(None)
    }

    async fn start_or_park(&self, tx: &mut Transaction, id: &str) -> Result<Option<LeasedJob>> {
        let sql = "SELECT installation_id, repository_id, urgency, turn, state, subject
                   FROM acs_jobs WHERE id = $1";
        let job: Option<(_, _, i64, _, String, _)> = tx.query(sql, args![id]).await?.pop();
        let Some((installation, repository, urgency, turn, state, subject)) = job else {
            tasks::remove(tx, id).await?;
            return Ok(None);
        };
        let interrupted = state == "running";
        let has_room = interrupted || urgency >= self.least_urgency(tx, installation).await?;
        if !(has_room && lease(tx, repository, id).await?) {
            tx.execute(
                "UPDATE acs_jobs SET state = 'parked' WHERE id = $1",
                args![id],
            )
            .await?;
            tasks::remove(tx, id).await?;
            let priority = priority(urgency, turn);
            tasks::push(tx, id, priority, Some(now() + LONGEST_PARKING)).await?;
            return Ok(None);
        }
        let sql = "UPDATE acs_jobs SET state = 'running', subject = NULL, worker = $2,
                     interruptions = interruptions + $3
                   WHERE id = $1 RETURNING delivery, payload, failures, interruptions, queued_at";
        let values = args![id, self.context.name(), i64::from(interrupted)];
        let started = tx.query(sql, values).await?.pop();
        let Some((delivery, payload, failures, interruptions, queued_at)) = started else {
            return Ok(None);
        };
        Ok(Some(LeasedJob {
            id: id.to_owned(),
            delivery,
            payload,
            failures,
            interruptions,
            queued_at,
            subject,
        }))
    }

    /// How urgent a job of this installation must be to start here now. The last place of its
    /// share is kept from background work, so a pull request never waits for a sweep.
    async fn least_urgency(&self, tx: &mut Transaction, installation: i64) -> Result<i64> {
        let sql = "SELECT COUNT(*) FROM acs_jobs
                   WHERE installation_id = $1 AND state = 'running' AND worker = $2";
        let values = args![installation, self.context.name()];
        let running: i64 = tx.query(sql, values).await?.pop().unwrap_or(0);
        Ok(if running >= self.share {
            i64::MAX
        } else if running > 0 && running + 1 == self.share {
            Urgency::Normal as i64
        } else {
            Urgency::Background as i64
        })
    }

    /// Releases the installation's next parked jobs whose repository is free.
    async fn unpark(&self, tx: &mut Transaction, installation: i64) -> Result<()> {
        let least = self.least_urgency(tx, installation).await?;
        // Two, so that a share that has emptied fills up again.
        let sql = "SELECT id FROM acs_jobs j
                   WHERE installation_id = $1 AND state = 'parked' AND urgency = $2 AND NOT EXISTS
                     (SELECT 1 FROM acs_leases l WHERE l.repository_id = j.repository_id)
                   ORDER BY turn LIMIT 2";
        for urgency in (least..=Urgency::Interactive as i64).rev() {
            let parked: Vec<String> = tx.query(sql, args![installation, urgency]).await?;
            for job in &parked {
                jobs::release(tx, job, "parked").await?;
            }
            if !parked.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Ends an attempt and frees its repository. Does nothing if another worker has the job now.
    pub async fn finish(&self, leased: &LeasedJob, outcome: &JobOutcome) -> Result<()> {
        let id = leased.id.as_str();
        let (state, due, failed, error) = match outcome {
            JobOutcome::Done => ("done", now(), 0_i64, None),
            JobOutcome::Retry { at, error } => ("delayed", *at, 1, Some(&**error)),
            JobOutcome::Postpone { until, reason } => ("delayed", *until, 0, Some(&**reason)),
            JobOutcome::GiveUp { error, .. } => ("failed", now(), 1, Some(&**error)),
        };
        let mut tx = self.store.database.begin_serialised().await?;
        let sql = "UPDATE acs_jobs
                   SET state = $3, due_at = $4, failures = failures + $5, error = $6, worker = NULL
                   WHERE id = $1 AND worker = $2 RETURNING installation_id, urgency, turn";
        let values = args![id, self.context.name(), state, due, failed, error];
        let Some((installation, urgency, turn)) = tx.query(sql, values).await?.pop() else {
            return Ok(());
        };
        tx.execute("DELETE FROM acs_leases WHERE job_id = $1", args![id])
            .await?;
        tasks::remove(&mut tx, id).await?;
        match outcome {
            JobOutcome::Done => {
                tx.execute("DELETE FROM acs_jobs WHERE id = $1", args![id])
                    .await?;
            }
            JobOutcome::Retry { .. } | JobOutcome::Postpone { .. } => {
                tasks::push(&mut tx, id, priority(urgency, turn), Some(due)).await?;
            }
            JobOutcome::GiveUp { again_at, .. } => {
                let sql = "UPDATE acs_jobs SET again_at = $2 WHERE id = $1";
                let again_at = again_at.map(i64::cast_unsigned);
                tx.execute(sql, args![id, again_at]).await?;
            }
        }
        if matches!(outcome, JobOutcome::Postpone { .. }) {
            // Or every event during a long rate limit would leave a job of its own.
            let sql = "UPDATE acs_jobs SET subject = $2
                       WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM acs_jobs WHERE subject = $2)";
            tx.execute(sql, args![id, leased.subject.as_deref()])
                .await?;
        }
        self.unpark(&mut tx, installation).await?;
        tx.commit().await?;
        self.store.work_added.notify_one();
        Ok(())
    }
}

/// Takes the repository for this job, or finds that the job has it from an interrupted attempt.
async fn lease(tx: &mut Transaction, repository: Option<i64>, job: &str) -> Result<bool> {
    let Some(repository) = repository else {
        return Ok(true);
    };
    let sql = "INSERT INTO acs_leases (repository_id, job_id) VALUES ($1, $2)
               ON CONFLICT DO NOTHING";
    if tx.execute(sql, args![repository, job]).await? == 1 {
        return Ok(true);
    }
    let sql = "SELECT job_id FROM acs_leases WHERE repository_id = $1 AND job_id = $2";
    let leases: Vec<String> = tx.query(sql, args![repository, job]).await?;
    Ok(!leases.is_empty())
}
