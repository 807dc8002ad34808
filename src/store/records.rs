//! What the dashboard shows. Records are stored as JSON, and a field added later reads as empty.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::database::{Transaction, args};
use super::{Progress, Result, Store, trend};

/// The tables that keep a repository's newest entries, and how many.
const DRIFT: (&str, i64) = ("acs_drift", 200);
const OBSERVATIONS: (&str, i64) = ("acs_observations", 50);

/// The state of a repository's default branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepositoryRecord {
    pub id: u64,
    pub installation: u64,
    pub full_name: String,
    pub html_url: Option<String>,
    /// The commit that the figures and findings describe. `None` until one has been read.
    pub commit: Option<String>,
    /// The ref that it was read from.
    pub reference: Option<String>,
    /// Why there is nothing to read.
    pub not_read: Option<String>,
    /// Why the last attempt to read the branch failed. It outlives the job, and goes with the next reading.
    pub read_failure: Option<String>,
    /// Which files the check skipped or read only in part, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// False claims and advice beyond those that are stored.
    pub findings_left_out: u64,
    pub false_claims: u64,
    pub context_files: u64,
    pub context_bytes: u64,
    /// Open refresh pull requests, at most one per workflow.
    pub pull_requests: Vec<PullRequestLink>,
    /// The tracking issue, if it was open when we last looked.
    pub issue: Option<u64>,
    pub last_run: Option<RunRecord>,
    /// What an operator should know: a missing permission, a broken config, a refused branch.
    /// A job that gave up stands in the queue, and not here.
    #[serde(deserialize_with = "without_failed_job")]
    pub problem: Option<String>,
    /// The sections that its delta log gives word for word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<SectionRecord>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SectionRecord {
    pub id: String,
    /// The newest in the log.
    pub version: String,
    /// The version that the base branch has.
    pub has: Option<String>,
    pub state: SectionState,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SectionState {
    /// It conflicts, or its heading is not clear.
    Blocked,
    Refused,
    #[default]
    Waiting,
    Applied,
    OutOfScope,
}

impl RepositoryRecord {
    pub(crate) fn owner(&self) -> &str {
        self.full_name.split('/').next().unwrap_or_default()
    }
}

/// The first release also wrote `KIND failed: CAUSE` here, where it outlived the failure.
fn without_failed_job<'de, D: Deserializer<'de>>(
    stored: D,
) -> std::result::Result<Option<String>, D::Error> {
    let is_copy = |problem: &String| {
        let parts = problem.split_once(" failed: ");
        parts.is_some_and(|(kind, _)| kind.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
    };
    Ok(Option::deserialize(stored)?.filter(|problem| !is_copy(problem)))
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PullRequestLink {
    pub workflow: String,
    pub number: u64,
    pub url: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub at: i64,
    /// `push`, `sweep` or `command`.
    pub trigger: String,
    /// A few words, such as "healthy" or "no context file".
    pub result: String,
}

impl RunRecord {
    /// The result of a check that found nothing false, and did not see everything.
    pub(crate) const INCOMPLETE: &str = "not fully checked";
}

/// A false claim or a piece of advice. Fields without a comment are those of `acs check --format json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingRecord {
    pub file: String,
    pub line: u64,
    pub claim: String,
    pub pattern: String,
    pub status: String,
    pub evidence: String,
    pub proposed_fix: Option<String>,
    pub fingerprint: String,
    pub confidence: Option<String>,
    pub managed_by: Option<String>,
    pub commit: Option<CommitRecord>,
    /// When the App first found it.
    pub reported_at: Option<i64>,
    /// The newest refresh pull request that held its edit, open or not.
    pub proposed_in: Option<u64>,
    /// A closed pull request refuses its edit.
    pub turned_down: bool,
    /// If it has no certain edit, the comments that would finish it, as lines of Markdown.
    pub offers: Vec<String>,
}

impl FindingRecord {
    pub(crate) fn is_advice(&self) -> bool {
        self.status == "advisory"
    }

    /// The time of the commit that made it false.
    pub(crate) fn broken_at(&self) -> Option<i64> {
        let commit = self.commit.as_ref().filter(|commit| !commit.wrote_claim);
        commit.map(|commit| commit.at)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommitRecord {
    pub id: String,
    pub at: i64,
    pub subject: String,
    /// It wrote the claim, and is not known to have made it false.
    pub wrote_claim: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DriftPoint {
    pub at: i64,
    pub commit: String,
    pub false_claims: u64,
    pub context_bytes: u64,
}

/// A write that observe mode held back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub at: i64,
    /// One line, such as "Comment on pull request 7".
    pub action: String,
    /// The Markdown or the diff that would have been written.
    pub detail: String,
}

pub(super) fn parsed<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter()
        .map(|row| Ok(serde_json::from_str(row)?))
        .collect()
}

impl Store {
    /// Every repository, those with the most false claims first.
    pub async fn repositories(&self) -> Result<Vec<RepositoryRecord>> {
        let sql = "SELECT summary FROM acs_repositories";
        let mut all: Vec<RepositoryRecord> = parsed(self.database.read(sql, args![]).await?)?;
        all.sort_by(|a, b| (b.false_claims, &a.full_name).cmp(&(a.false_claims, &b.full_name)));
        Ok(all)
    }

    pub(crate) async fn repositories_of(&self, installation: u64) -> Result<Vec<RepositoryRecord>> {
        let sql = "SELECT summary FROM acs_repositories WHERE installation_id = $1";
        parsed(self.database.read(sql, args![installation]).await?)
    }

    /// Those that have a repository on record.
    pub(crate) async fn installations(&self) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT installation_id FROM acs_repositories";
        self.database.read(sql, args![]).await
    }

    pub async fn repository(&self, id: u64) -> Result<Option<RepositoryRecord>> {
        let sql = "SELECT summary FROM acs_repositories WHERE repository_id = $1";
        Ok(parsed(self.database.read(sql, args![id]).await?)?.pop())
    }

    pub async fn findings(&self, repository: u64) -> Result<Vec<FindingRecord>> {
        let sql = "SELECT findings FROM acs_repositories WHERE repository_id = $1";
        let rows = self.database.read(sql, args![repository]).await?;
        Ok(parsed(rows)?.pop().unwrap_or_default())
    }

    /// Saves the record. With no findings given, the stored ones stay.
    pub async fn save_repository(
        &self,
        record: &RepositoryRecord,
        findings: Option<&[FindingRecord]>,
    ) -> Result<()> {
        let mut tx = self.database.begin().await?;
        save(&mut tx, record, findings).await?;
        tx.commit().await
    }

    /// Saves a check that moved the figures. It is one transaction, so that a job that runs twice counts once.
    pub async fn save_progress(
        &self,
        record: &RepositoryRecord,
        findings: &[FindingRecord],
        point: &DriftPoint,
        progress: &Progress,
    ) -> Result<()> {
        let mut tx = self.database.begin().await?;
        save(&mut tx, record, Some(findings)).await?;
        append(&mut tx, DRIFT, record.installation, record.id, point).await?;
        trend::add(&mut tx, record, point.at, progress).await?;
        tx.commit().await
    }

    /// Oldest first.
    pub async fn drift(&self, repository: u64) -> Result<Vec<DriftPoint>> {
        let sql = "SELECT entry FROM acs_drift WHERE repository_id = $1 ORDER BY serial";
        parsed(self.database.read(sql, args![repository]).await?)
    }

    /// Newest first.
    pub async fn observations(&self, repository: u64) -> Result<Vec<Observation>> {
        let sql =
            "SELECT entry FROM acs_observations WHERE repository_id = $1 ORDER BY serial DESC";
        parsed(self.database.read(sql, args![repository]).await?)
    }

    pub(crate) async fn add_observation(
        &self,
        installation: u64,
        repository: u64,
        observation: &Observation,
    ) -> Result<()> {
        let mut tx = self.database.begin().await?;
        append(&mut tx, OBSERVATIONS, installation, repository, observation).await?;
        tx.commit().await
    }
}

async fn save(
    tx: &mut Transaction,
    record: &RepositoryRecord,
    findings: Option<&[FindingRecord]>,
) -> Result<()> {
    let summary = serde_json::to_string(record)?;
    let findings = findings.map(serde_json::to_string).transpose()?;
    let sql = "INSERT INTO acs_repositories (repository_id, installation_id, summary, findings)
               VALUES ($1, $2, $3, COALESCE($4, '[]')) ON CONFLICT (repository_id)
               DO UPDATE SET installation_id = $2, summary = $3,
                 findings = COALESCE($4, acs_repositories.findings)";
    let values = args![
        record.id,
        record.installation,
        &*summary,
        findings.as_deref()
    ];
    tx.execute(sql, values).await.map(drop)
}

async fn append(
    tx: &mut Transaction,
    (table, kept): (&str, i64),
    installation: u64,
    repository: u64,
    entry: &impl Serialize,
) -> Result<()> {
    let entry = serde_json::to_string(entry)?;
    let newest = format!("(SELECT COALESCE(MAX(serial), 0) FROM {table} WHERE repository_id = $1)");
    let insert = format!(
        "INSERT INTO {table} (repository_id, installation_id, serial, entry)
         VALUES ($1, $2, {newest} + 1, $3)"
    );
    tx.execute(&insert, args![repository, installation, &*entry])
        .await?;
    let trim = format!("DELETE FROM {table} WHERE repository_id = $1 AND serial <= {newest} - $2");
    tx.execute(&trim, args![repository, kept]).await.map(drop)
}
