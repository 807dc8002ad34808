//! What the App keeps: deliveries, jobs, leases and records, on SQLite or PostgreSQL.

mod database;
mod failures;
mod health;
mod intake;
mod jobs;
mod key_value;
mod records;
mod sign_outs;
mod tasks;
mod trend;
mod worker;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{Notify, mpsc};

use database::{Database, args};
pub(crate) use failures::{EndedJob, Ending, PostedCheck};
pub(crate) use health::{examine_postgres, examine_sqlite};
pub(crate) use jobs::JobRow;
pub use jobs::{JobState, NewJob, QueueCounts, Urgency};
pub use key_value::Cap;
pub(crate) use key_value::KeyValueStore;
pub(crate) use records::{CommitRecord, FindingRecord, Observation, PullRequestLink, RunRecord};
pub use records::{DriftPoint, RepositoryRecord};
pub(crate) use records::{SectionRecord, SectionState};
pub use trend::Progress;
pub use worker::{JobOutcome, LeasedJob, Worker};

pub(crate) const DAY: i64 = 24 * 60 * 60;
/// GitHub redelivers for at most seven days, so an older delivery cannot come again.
const DELIVERY_LIFETIME: i64 = 8 * DAY;
const FAILED_JOB_LIFETIME: i64 = 30 * DAY;
const SUSPENDED: &str = "suspended/1";
const FAILED_JOBS_KEPT: i64 = 1000;
/// A year can be shown, with something to spare.
const TREND_LIFETIME: i64 = 400 * DAY;

#[derive(Debug, Clone, thiserror::Error)]
#[error("database: {0}")]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            // sqlx would add a line number of PostgreSQL's own source.
            sqlx::Error::Database(refusal) => Self::other(refusal.message()),
            other => Self::other(other),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self(format!("unreadable record: {error}"))
    }
}

impl Error {
    fn other(error: impl std::fmt::Display) -> Self {
        Self(error.to_string())
    }
}

/// The current time in Unix seconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// Hexadecimal text that nobody can guess.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

#[derive(Clone)]
pub struct Store {
    database: Database,
    intake: mpsc::Sender<intake::Delivery>,
    work_added: Arc<Notify>,
}

impl Store {
    /// Opens the embedded database in this file, creating and migrating it as needed.
    pub async fn sqlite(file: &Path) -> Result<Self> {
        Ok(Self::over(Database::sqlite(file).await?))
    }

    /// Connects to a database that several servers may share, and migrates it.
    pub async fn postgres(url: &str) -> Result<Self> {
        Ok(Self::over(Database::postgres(url).await?))
    }

    fn over(database: Database) -> Self {
        let work_added = Arc::new(Notify::new());
        Self {
            intake: intake::start(database.clone(), work_added.clone()),
            database,
            work_added,
        }
    }

    pub async fn ping(&self) -> Result<()> {
        let answer = self.database.read::<String>("SELECT 'up'", args![]);
        answer.await.map(drop)
    }

    /// Drops what is too old to matter, so that the database stays bounded.
    pub async fn prune(&self) -> Result<()> {
        let mut tx = self.database.begin_serialised().await?;
        tx.execute(
            "DELETE FROM acs_deliveries WHERE received_at < $1",
            args![now() - DELIVERY_LIFETIME],
        )
        .await?;
        tx.execute(
            "DELETE FROM acs_jobs WHERE state = 'failed' AND (due_at < $1 OR id NOT IN
               (SELECT id FROM acs_jobs WHERE state = 'failed' ORDER BY due_at DESC LIMIT $2))",
            args![now() - FAILED_JOB_LIFETIME, FAILED_JOBS_KEPT],
        )
        .await?;
        tx.execute(
            "DELETE FROM acs_uninstalled WHERE uninstalled_at < $1",
            args![now() - DELIVERY_LIFETIME],
        )
        .await?;
        tx.execute(
            "DELETE FROM acs_endings WHERE ended_at < $1 OR job_id NOT IN
               (SELECT job_id FROM acs_endings ORDER BY ended_at DESC LIMIT $2)",
            args![now() - FAILED_JOB_LIFETIME, FAILED_JOBS_KEPT],
        )
        .await?;
        for (rows, oldest) in [
            // With room for a server whose clock is behind.
            ("acs_sign_outs WHERE ends_at", now() - DAY),
            ("acs_mends WHERE mended_at", now() - TREND_LIFETIME),
            ("acs_days WHERE day_number", (now() - TREND_LIFETIME) / DAY),
        ] {
            tx.execute(&format!("DELETE FROM {rows} < $1"), args![oldest])
                .await?;
        }
        tasks::forget_dead_workers(&mut tx).await?;
        tx.commit().await
    }

    pub(crate) async fn mark_uninstalled(&self, installation: u64) -> Result<()> {
        let sql = "INSERT INTO acs_uninstalled (installation_id, uninstalled_at) VALUES ($1, $2)
                   ON CONFLICT DO NOTHING";
        self.database
            .write(sql, args![installation, now()])
            .await
            .map(drop)
    }

    pub(crate) async fn unmark_uninstalled(&self, installation: u64) -> Result<()> {
        let sql = "DELETE FROM acs_uninstalled WHERE installation_id = $1";
        self.database
            .write(sql, args![installation])
            .await
            .map(drop)
    }

    pub(crate) async fn set_suspended(&self, installation: u64, is_suspended: bool) -> Result<()> {
        let values = self.installation_values(installation);
        match is_suspended {
            true => values.set(SUSPENDED, &true).await,
            false => values.remove(SUSPENDED).await,
        }
    }

    /// The installations that were suspended when we last looked.
    pub(crate) async fn suspended(&self) -> Result<Vec<u64>> {
        let sql = "SELECT installation_id FROM acs_values WHERE repository_id = 0 AND name = $1";
        self.database.read(sql, args![SUSPENDED]).await
    }

    /// The installations that were deleted in the last days.
    pub async fn uninstalled(&self) -> Result<Vec<u64>> {
        let sql = "SELECT installation_id FROM acs_uninstalled";
        self.database.read(sql, args![]).await
    }

    /// Deletes the records, and the failed and delayed jobs, of an installation or one repository.
    pub(crate) async fn forget(&self, installation: u64, repository: Option<u64>) -> Result<()> {
        let scope = "installation_id = $1 AND ($2 = 0 OR repository_id = $2)";
        let ids = args![installation, repository.unwrap_or(0)];
        let mut tx = self.database.begin_serialised().await?;
        for table in [
            "acs_values",
            "acs_repositories",
            "acs_drift",
            "acs_observations",
            "acs_days",
            "acs_mends",
            "acs_endings",
        ] {
            tx.execute(&format!("DELETE FROM {table} WHERE {scope}"), ids)
                .await?;
        }
        // A waiting job may be for an installation that has the repository again by now.
        let jobs = format!(
            "DELETE FROM acs_jobs WHERE {scope} AND state IN ('failed', 'delayed') RETURNING id"
        );
        for job in tx.query::<String>(&jobs, ids).await? {
            tasks::remove(&mut tx, &job).await?;
        }
        if repository.is_none() {
            tx.execute(
                "DELETE FROM acs_openings WHERE installation_id = $1",
                args![installation],
            )
            .await?;
        }
        tx.commit().await
    }
}
