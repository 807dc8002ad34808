//! Adding jobs in a fair order, and looking at the queue.

use std::vec::IntoIter;

use serde::{Deserialize, Serialize};

use super::database::{Columns, Transaction, Value, args};
use super::{Result, Store, now, random_id, tasks};

/// apalis's priorities are 32-bit numbers, and each urgency has this many of them.
const TURNS: i64 = 500_000_000;
/// Those of a [`JobRow`].
pub(super) const COLUMNS: &str = "id, delivery, kind, repository, state, failures, error, \
    queued_at, due_at, installation_id, repository_id, payload, retries, again_at";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// Nobody waits for it.
    Background = 1,
    Normal = 2,
    /// A person is watching a pull request.
    Interactive = 3,
}

#[derive(Debug, Clone)]
pub struct NewJob {
    pub kind: &'static str,
    pub payload: String,
    /// Zero for work that belongs to the App as a whole.
    pub installation: u64,
    /// The id and name of the repository that the job needs to itself.
    pub repository: Option<(u64, String)>,
    /// While a job with this subject waits, another one is not added.
    pub subject: Option<String>,
    pub urgency: Urgency,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobState {
    Waiting,
    Running,
    /// Waits for a retry, a schedule, the end of a rate limit, or room for a new pull request.
    Delayed,
    Failed,
}

/// Stored in the record of a failure's ending, so a new field needs a default.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JobRow {
    pub id: String,
    pub delivery: String,
    pub kind: String,
    pub repository: Option<String>,
    pub state: JobState,
    pub failures: u32,
    /// Why it failed last, or why it is delayed.
    pub error: Option<String>,
    pub queued_at: i64,
    /// When a delayed job runs next, or when a failed one gave up.
    pub due_at: i64,
    pub installation: u64,
    pub repository_id: Option<u64>,
    pub payload: String,
    /// How often it has been queued again after giving up.
    pub retries: u64,
    /// When a failed job is tried again without an operator.
    pub again_at: Option<i64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct QueueCounts {
    pub waiting: u64,
    pub running: u64,
    pub delayed: u64,
    pub failed: u64,
}

impl JobState {
    fn from_stored(state: &str) -> Self {
        match state {
            "running" => Self::Running,
            "delayed" => Self::Delayed,
            "failed" => Self::Failed,
            _ => Self::Waiting,
        }
    }
}

pub(super) fn priority(urgency: i64, turn: i64) -> i64 {
    urgency * TURNS - turn.min(TURNS - 1)
}

/// An installation's jobs take successive turns, starting from the turn now being served. So a
/// newcomer's first job runs beside a busy installation's next one, not after its last.
///
/// Each state has a query of its own, so that it reads one entry of the index.
pub(super) async fn insert(
    tx: &mut Transaction,
    delivery: &str,
    job: &NewJob,
    due: Option<i64>,
) -> Result<()> {
    let id = random_id();
    let urgency = job.urgency as i64;
    let inserted = tx
        .query(
            "INSERT INTO acs_jobs (id, delivery, kind, payload, installation_id, repository_id,
               repository, subject, urgency, turn, state, failures, interruptions, queued_at, due_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, COALESCE(
               (SELECT MAX(turn) FROM (
                 SELECT MAX(turn) AS turn FROM acs_jobs
                   WHERE installation_id = $5 AND state = 'waiting' AND urgency = $9
                 UNION ALL SELECT MAX(turn) FROM acs_jobs
                   WHERE installation_id = $5 AND state = 'parked' AND urgency = $9) AS latest) + 1,
               (SELECT MIN(turn) FROM acs_jobs WHERE state = 'waiting' AND urgency = $9),
               0), $10, 0, 0, $11, $12)
             ON CONFLICT (subject) DO NOTHING RETURNING turn",
            args![
                &*id,
                delivery,
                job.kind,
                &*job.payload,
                job.installation,
                job.repository.as_ref().map(|(id, _)| *id),
                job.repository.as_ref().map(|(_, name)| name.as_str()),
                job.subject.as_deref(),
                urgency,
                due.map_or("waiting", |_| "delayed"),
                now(),
                due.unwrap_or_else(now),
            ],
        )
        .await?;
    match inserted.first() {
        Some(&turn) => tasks::push(tx, &id, priority(urgency, turn), due).await,
        None => Ok(()),
    }
}

/// Makes the job due now, if it is in the state given.
pub(super) async fn release(tx: &mut Transaction, id: &str, from: &str) -> Result<bool> {
    let sql = "UPDATE acs_jobs SET state = 'waiting', worker = NULL WHERE id = $1 AND state = $2
               RETURNING urgency, turn";
    let Some((urgency, turn)) = tx.query(sql, args![id, from]).await?.pop() else {
        return Ok(false);
    };
    tasks::remove(tx, id).await?;
    tasks::push(tx, id, priority(urgency, turn), None).await?;
    Ok(true)
}

impl Columns for JobRow {
    fn take(row: &mut IntoIter<Value>) -> Option<Self> {
        Some(Self {
            id: Columns::take(row)?,
            delivery: Columns::take(row)?,
            kind: Columns::take(row)?,
            repository: Columns::take(row)?,
            state: JobState::from_stored(&String::take(row)?),
            failures: Columns::take(row)?,
            error: Columns::take(row)?,
            queued_at: Columns::take(row)?,
            due_at: Columns::take(row)?,
            installation: Columns::take(row)?,
            repository_id: Columns::take(row)?,
            payload: Columns::take(row)?,
            retries: Columns::take(row)?,
            again_at: Columns::take(row)?,
        })
    }
}

impl Store {
    /// Adds the jobs that a running job gives rise to.
    pub async fn enqueue(&self, delivery: &str, jobs: &[NewJob]) -> Result<()> {
        // Short transactions leave room for incoming deliveries.
        for group in jobs.chunks(50) {
            let mut tx = self.database.begin().await?;
            for job in group {
                insert(&mut tx, delivery, job, None).await?;
            }
            tx.commit().await?;
            self.work_added.notify_one();
        }
        Ok(())
    }

    /// Adds a job that must not start before the time given.
    pub(crate) async fn enqueue_for(&self, delivery: &str, job: &NewJob, due: i64) -> Result<()> {
        let mut tx = self.database.begin().await?;
        insert(&mut tx, delivery, job, Some(due)).await?;
        tx.commit().await
    }

    pub async fn queue_counts(&self) -> Result<QueueCounts> {
        let mut counts = QueueCounts::default();
        let sql = "SELECT state, COUNT(*) FROM acs_jobs GROUP BY state";
        for (state, count) in self.database.read::<(String, u64)>(sql, args![]).await? {
            *match JobState::from_stored(&state) {
                JobState::Waiting => &mut counts.waiting,
                JobState::Running => &mut counts.running,
                JobState::Delayed => &mut counts.delayed,
                JobState::Failed => &mut counts.failed,
            } += count;
        }
        Ok(counts)
    }

    pub(crate) async fn unfinished_of_kind(&self, kind: &str) -> Result<u64> {
        let sql = "SELECT COUNT(*) FROM acs_jobs WHERE kind = $1 AND state <> 'failed'";
        Ok(self
            .database
            .read(sql, args![kind])
            .await?
            .pop()
            .unwrap_or(0))
    }

    /// Unfinished jobs: the running ones, then the others by urgency.
    pub async fn queued_jobs(&self, limit: u64) -> Result<Vec<JobRow>> {
        let order = "state <> 'failed' ORDER BY state <> 'running', urgency DESC, turn";
        self.jobs_where(order, limit).await
    }

    /// Jobs that gave up, newest first.
    pub async fn failed_jobs(&self, limit: u64) -> Result<Vec<JobRow>> {
        self.jobs_where("state = 'failed' ORDER BY due_at DESC, id", limit)
            .await
    }

    /// Checks of a push that wait, as for a rate limit.
    pub(crate) async fn delayed_pushes(&self, limit: u64) -> Result<Vec<JobRow>> {
        self.jobs_where("state = 'delayed' AND kind = 'check-branch'", limit)
            .await
    }

    async fn jobs_where(&self, clause: &str, limit: u64) -> Result<Vec<JobRow>> {
        let sql = format!("SELECT {COLUMNS} FROM acs_jobs WHERE {clause} LIMIT $1");
        self.database.read(&sql, args![limit]).await
    }

    pub(crate) async fn job(&self, id: &str) -> Result<Option<JobRow>> {
        let sql = format!("SELECT {COLUMNS} FROM acs_jobs WHERE id = $1");
        Ok(self.database.read(&sql, args![id]).await?.pop())
    }

    /// Failed and unfinished ones, newest first.
    pub(crate) async fn jobs_of_repository(&self, id: u64) -> Result<Vec<JobRow>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM acs_jobs WHERE repository_id = $1 ORDER BY queued_at DESC, id"
        );
        self.database.read(&sql, args![id]).await
    }
}
