//! Repositories as the pages, the exports and the metrics judge them: a record and its failed jobs.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::layout::outside_link;
use super::purpose::purpose;
use crate::app::job::Task;
use crate::app::repository_job::BROKEN_CONFIG;
use crate::store::{self, JobRow, JobState, RepositoryRecord, RunRecord, Store};

/// Far more than are kept, since they are pruned only once a minute.
pub(super) const MOST_FAILED_JOBS: u64 = 20_000;

pub(super) struct Repository {
    pub record: RepositoryRecord,
    /// Newest first.
    pub failed: Vec<JobRow>,
    pub is_suspended: bool,
    /// Why the check of a push has not run yet.
    delay: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Health {
    NotRead,
    /// Nothing was false in a commit that may no longer be the newest.
    Behind,
    NoContext,
    Incomplete,
    Healthy,
    Drift,
}

impl Health {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::NotRead => "not read",
            Self::Behind => "behind",
            Self::NoContext => "no context file",
            Self::Incomplete => RunRecord::INCOMPLETE,
            Self::Healthy => "healthy",
            Self::Drift => "drift",
        }
    }
}

impl Repository {
    /// Worst first.
    pub(super) async fn all(store: &Store) -> store::Result<Vec<Self>> {
        let mut jobs: BTreeMap<u64, Vec<JobRow>> = BTreeMap::new();
        let delayed = store.delayed_pushes(MOST_FAILED_JOBS).await?;
        for job in (store.failed_jobs(MOST_FAILED_JOBS).await?.into_iter()).chain(delayed) {
            if let Some(id) = job.repository_id {
                jobs.entry(id).or_default().push(job);
            }
        }
        let (mut all, suspended) = (Vec::new(), store.suspended().await?);
        for record in store.repositories().await? {
            let own = jobs.remove(&record.id).unwrap_or_default();
            all.extend(Self::of(Some(record), &own, &suspended));
        }
        all.extend(
            jobs.values()
                .filter_map(|own| Self::of(None, own, &suspended)),
        );
        all.sort_by_key(|it| {
            let has_context = it.record.context_files > 0;
            std::cmp::Reverse((it.record.false_claims, it.has_problem(), has_context))
        });
        Ok(all)
    }

    /// `jobs` are its own.
    pub(super) async fn one(
        store: &Store,
        id: u64,
        jobs: &[JobRow],
    ) -> store::Result<Option<Self>> {
        let record = store.repository(id).await?;
        Ok(Self::of(record, jobs, &store.suspended().await?))
    }

    /// One that no job has got far enough to record is known by its jobs alone.
    fn of(record: Option<RepositoryRecord>, jobs: &[JobRow], suspended: &[u64]) -> Option<Self> {
        let record = record.or_else(|| {
            let job = jobs.first()?;
            Some(RepositoryRecord {
                id: job.repository_id?,
                installation: job.installation,
                full_name: job.repository.clone()?,
                ..RepositoryRecord::default()
            })
        })?;
        let failed = jobs.iter().filter(|job| job.state == JobState::Failed);
        let is_delayed_push = |job: &&JobRow| {
            job.state == JobState::Delayed && job.kind == "check-branch" && job.failures == 0
        };
        Some(Self {
            failed: failed.cloned().collect(),
            is_suspended: suspended.contains(&record.installation),
            delay: jobs
                .iter()
                .filter(is_delayed_push)
                .find_map(|job| job.error.clone()),
            record,
        })
    }

    pub(super) fn health(&self) -> Health {
        let record = &self.record;
        let result = record.last_run.as_ref().map(|run| &*run.result);
        match record.commit {
            None => Health::NotRead,
            Some(_) if record.false_claims > 0 => Health::Drift,
            Some(_) if self.obstacle().is_some() => Health::Behind,
            Some(_) if result == Some(RunRecord::INCOMPLETE) => Health::Incomplete,
            Some(_) if record.context_files == 0 => Health::NoContext,
            Some(_) => Health::Healthy,
        }
    }

    pub(super) fn has_problem(&self) -> bool {
        let record = &self.record;
        record.problem.is_some()
            || record.read_failure.is_some()
            || self.is_suspended
            || !self.failed.is_empty()
    }

    /// The one thing to say in a list: why it was not read, what failed last, or what was skipped.
    pub(super) fn remark(&self) -> Option<String> {
        let failure = || {
            let job = self.failed.first()?;
            Some(format!("{}: {}", purpose(job), job.error.as_deref()?))
        };
        let unread = self.why_not_read().or(self.why_behind());
        let problem = unread.map(str::to_owned).or_else(failure);
        problem.or_else(|| {
            (self.record.problem.as_ref())
                .or(self.record.notes.first())
                .cloned()
        })
    }

    /// What keeps the App from reading the newest commit.
    fn obstacle(&self) -> Option<&str> {
        let record = &self.record;
        let suspension = self.is_suspended.then_some("its installation is suspended");
        let broken = (record.problem.as_deref()).filter(|it| it.starts_with(BROKEN_CONFIG));
        (suspension.or(broken))
            .or(record.read_failure.as_deref())
            .or(self.delay.as_deref())
    }

    /// `None` if it has no figures, or they are those of the newest commit that the App knows of.
    pub(super) fn why_behind(&self) -> Option<&str> {
        self.obstacle().filter(|_| self.record.commit.is_some())
    }

    /// `None` if it has been read.
    pub(super) fn why_not_read(&self) -> Option<&str> {
        if self.health() != Health::NotRead {
            return None;
        }
        // The first release kept the cause only with the job.
        let mut jobs = self.failed.iter();
        let failed = jobs.find(|job| Task::of(job).is_some_and(|task| task.reads_branch()));
        let cause = self.obstacle().or(self.record.not_read.as_deref());
        let cause = cause.or(failed.and_then(|job| job.error.as_deref()));
        Some(cause.unwrap_or("no sweep or push has checked its default branch yet"))
    }

    /// The number of false claims, or what stands in its place.
    pub(super) fn verdict(&self) -> Markup {
        html! {
            @match self.health() {
                Health::Drift => span.pill.bad { (self.record.false_claims) },
                Health::Healthy => span.pill.good { "none" },
                Health::NotRead => span.pill.warn { "Not read" },
                Health::Behind => span.pill.warn { "Behind" },
                Health::Incomplete => span.pill.warn { "Not fully checked" },
                Health::NoContext => span.faint { "No context file" },
            }
        }
    }

    /// The last run's result, unless it would be taken for today's.
    pub(super) fn last_run(&self) -> Option<(i64, String)> {
        let run = self.record.last_run.as_ref()?;
        Some(match self.why_behind() {
            Some(_) => (run.at, run.trigger.clone()),
            None => (run.at, format!("{}: {}", run.trigger, run.result)),
        })
    }

    pub(super) fn page(&self) -> String {
        format!("/repositories/{}", self.record.id)
    }

    /// An address within the repository on GitHub.
    pub(super) fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let mut url = url::Url::parse(self.record.html_url.as_deref()?).ok()?;
        url.path_segments_mut().ok()?.extend(segments);
        Some(url.into())
    }

    /// `kind` is `pull` or `issues`.
    pub(super) fn numbered_link(&self, kind: &str, number: u64) -> Markup {
        let url = self.url([kind, &number.to_string()]);
        outside_link(url.as_deref(), &format!("#{number}"))
    }

    pub(super) fn commit_link(&self, id: &str) -> Markup {
        let short = id.get(..7).unwrap_or(id);
        outside_link(self.url(["commit", id]).as_deref(), short)
    }
}
