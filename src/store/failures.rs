//! Jobs that gave up: retrying them, and what became of each.

use serde::{Deserialize, Serialize};

use super::database::args;
use super::jobs::{COLUMNS, release};
use super::records::parsed;
use super::{JobRow, JobState, Result, Store, now};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    /// It was retried.
    Succeeded,
    /// It was retried, and the App no longer reaches what it was about.
    NoAccess,
    /// A later job did the same work.
    Superseded,
    /// A later job failed at the same work, and stands for both.
    Replaced,
    Dismissed,
}

/// The check run that a job posted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PostedCheck {
    pub conclusion: String,
    pub title: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EndedJob {
    /// As it was just before.
    pub job: JobRow,
    pub ending: Ending,
    pub at: i64,
    pub check: Option<PostedCheck>,
}

impl Store {
    /// Queues a failed job afresh. Returns `false` if no failed job has this id.
    ///
    /// With `retries`, only if it has been retried that often, so that a request counts once
    /// however often it is sent.
    pub async fn retry_job(&self, id: &str, retries: Option<u64>) -> Result<bool> {
        let mut tx = self.database.begin_serialised().await?;
        let sql = "UPDATE acs_jobs SET failures = 0, interruptions = 0, retries = retries + 1
                   WHERE id = $1 AND state = 'failed' AND retries = COALESCE($2, retries)";
        let is_due = tx.execute(sql, args![id, retries]).await? == 1;
        let released = is_due && release(&mut tx, id, "failed").await?;
        tx.commit().await?;
        self.work_added.notify_one();
        Ok(released)
    }

    /// Gives one more attempt to each failed job that is to have one by this time.
    pub(crate) async fn retry_due(&self, time: i64) -> Result<()> {
        let mut tx = self.database.begin_serialised().await?;
        let sql = "UPDATE acs_jobs SET retries = retries + 1
                   WHERE state = 'failed' AND again_at <= $1 RETURNING id";
        for id in tx.query::<String>(sql, args![time]).await? {
            release(&mut tx, &id, "failed").await?;
        }
        tx.commit().await?;
        self.work_added.notify_one();
        Ok(())
    }

    /// The failed jobs of a repository, or those of an installation that name none; and the job
    /// `running`, if it had failed before.
    pub(crate) async fn failures_beside(
        &self,
        running: &str,
        installation: u64,
        repository: Option<u64>,
    ) -> Result<Vec<JobRow>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM acs_jobs
               WHERE installation_id = $2 AND state = 'failed' AND COALESCE(repository_id, 0) = $3
             UNION ALL SELECT {COLUMNS} FROM acs_jobs WHERE id = $1 AND retries > 0"
        );
        let values = args![running, installation, repository.unwrap_or(0)];
        self.database.read(&sql, values).await
    }

    /// The installation's repositories in which a job of this kind has given up.
    pub(crate) async fn failed_in(&self, installation: u64, kind: &str) -> Result<Vec<u64>> {
        let sql = "SELECT repository_id FROM acs_jobs WHERE installation_id = $1
                     AND state = 'failed' AND kind = $2 AND repository_id IS NOT NULL";
        self.database.read(sql, args![installation, kind]).await
    }

    /// Records the ending. A failed job leaves the queue, unless it has been retried since it was read.
    pub(crate) async fn end_failure(
        &self,
        job: JobRow,
        ending: Ending,
        check: Option<PostedCheck>,
    ) -> Result<()> {
        let mut tx = self.database.begin().await?;
        let remove = "DELETE FROM acs_jobs WHERE id = $1 AND state = 'failed' AND retries = $2";
        if job.state == JobState::Failed
            && tx.execute(remove, args![&*job.id, job.retries]).await? == 0
        {
            return Ok(());
        }
        let at = now();
        let ended = EndedJob {
            job,
            ending,
            at,
            check,
        };
        let (job, entry) = (&ended.job, serde_json::to_string(&ended)?);
        let sql =
            "INSERT INTO acs_endings (job_id, installation_id, repository_id, ended_at, entry)
                   VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (job_id) DO UPDATE SET ended_at = $4, entry = $5";
        let values = args![&*job.id, job.installation, job.repository_id, at, &*entry];
        tx.execute(sql, values).await?;
        tx.commit().await
    }

    pub(crate) async fn ended_job(&self, id: &str) -> Result<Option<EndedJob>> {
        let sql = "SELECT entry FROM acs_endings WHERE job_id = $1";
        Ok(parsed(self.database.read(sql, args![id]).await?)?.pop())
    }

    /// Newest first. A retried job notes its ending while it runs, and may yet be tried again.
    pub(crate) async fn ended_jobs(&self) -> Result<Vec<EndedJob>> {
        let sql = "SELECT entry FROM acs_endings
                   WHERE NOT EXISTS (SELECT 1 FROM acs_jobs WHERE id = job_id)
                   ORDER BY ended_at DESC, job_id";
        parsed(self.database.read(sql, args![]).await?)
    }
}
