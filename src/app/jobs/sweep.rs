//! A sweep of one repository: run each workflow, unless nothing that they read has changed.

use std::collections::HashMap;
use std::sync::Arc;

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::app::failure::{Failure, Result};
use crate::app::job::{Job, Listed, Target, Task};
use crate::app::repository_job::{BROKEN_CONFIG, RepositoryJob, owner};
use crate::app::workflows::{self, Start};
use crate::config::{Config, Workflow};
use crate::delivery::digest;
use crate::delivery::refresh::Record;
use crate::engine::plan::Plan;
use crate::github::types::{Pull, Repository};
use crate::store::{RepositoryRecord, now};

pub(super) const LAST_SWEEP: &str = "sweep/1";
/// Raise it when a sweep finds or records more than it did, so that an upgrade sweeps everything once.
const EDITION: &str = "2";
/// GitHub gives the time of a push in seconds, its API can lag, and its clock is not ours.
const PUSH_SETTLES_SECONDS: i64 = 10 * 60;

/// What the last sweep's results rest on.
#[derive(Serialize, Deserialize)]
struct LastSweep {
    settings: String,
    /// The default branch, and the base branch if that is another, each with its head.
    heads: Vec<(String, Option<String>)>,
    /// When a workflow has to look again even if nothing has changed here.
    again_at: Option<i64>,
    /// A last push that `heads` are sure to include.
    pushed_at: Option<String>,
}

impl LastSweep {
    /// Whether only a branch could have changed.
    fn still_applies(&self, app: &App, repository: &Repository, owner_config: &str) -> bool {
        self.settings == settings_digest(app, repository, owner_config)
            && self.again_at.is_none_or(|time| time > now())
    }
}

/// The repository's last push, if branches that are read from now on are sure to include it.
fn settled_push(repository: &Repository) -> Option<String> {
    let is_settled = |time: Timestamp| time.as_second() + PUSH_SETTLES_SECONDS <= now();
    let pushed_at = repository.pushed_at.clone();
    pushed_at.filter(|time| time.parse().is_ok_and(is_settled))
}

/// Tells from an installation's listing alone which repositories need no job.
pub(super) struct Untouched(HashMap<u64, LastSweep>);

impl Untouched {
    pub(super) async fn load(
        app: &App,
        installation: u64,
        records: &[RepositoryRecord],
    ) -> Result<Self> {
        let mut swept: HashMap<u64, LastSweep> =
            app.store.values_named(installation, LAST_SWEEP).await?;
        // Only a job's success takes a failure off the queue.
        for id in app
            .store
            .failed_in(installation, "sweep-repository")
            .await?
        {
            swept.remove(&id);
        }
        // Where an event has shown another commit, the listing is not believed.
        let believed = records.iter().filter_map(|record| {
            let last = swept.remove(&record.id)?;
            let is_swept = last.heads.iter().any(|(_, head)| *head == record.commit);
            (is_swept || record.commit.is_none()).then_some((record.id, last))
        });
        Ok(Self(believed.collect()))
    }

    pub(super) fn includes(&self, app: &App, repository: &Repository, owner_config: &str) -> bool {
        self.0.get(&repository.id).is_some_and(|last| {
            last.pushed_at.is_some()
                && last.pushed_at == repository.pushed_at
                && last.still_applies(app, repository, owner_config)
        })
    }
}

fn settings_digest(app: &App, repository: &Repository, owner_config: &str) -> String {
    let mode = format!("{:?}", app.settings.mode);
    let mut parts = vec![
        env!("CARGO_PKG_VERSION"),
        EDITION,
        &mode,
        &repository.full_name,
        repository.default_branch(),
        owner_config,
    ];
    parts.extend((repository.has_issues == Some(false)).then_some("no issues"));
    digest(&parts)
}

/// Costs one request for each branch that matters, and no fetch.
pub(crate) async fn is_unchanged(app: &App, target: &Target, listed: &Listed) -> Result<bool> {
    let values = app.store.repository_values(target.installation, target.id);
    let Some(mut last) = values.get::<LastSweep>(LAST_SWEEP).await? else {
        return Ok(false);
    };
    if !last.still_applies(app, &listed.repository, &listed.owner_config) {
        return Ok(false);
    }
    let pushed_at = settled_push(&listed.repository);
    for (branch, head) in &last.heads {
        match app
            .github
            .branch_head(target.installation, &listed.repository, branch)
            .await
        {
            Ok(current) if current == *head => {}
            Err(error) if error.is_temporary() => return Err(error.into()),
            _ => return Ok(false),
        }
    }
    if last.pushed_at != pushed_at {
        last.pushed_at = pushed_at;
        values.set(LAST_SWEEP, &last).await?;
    }
    Ok(true)
}

/// `tick` is the time of the repository's own schedule that this sweep is for.
pub(crate) async fn run(job: &RepositoryJob, tick: Option<i64>) -> Result<()> {
    let repository = &job.publisher.repository;
    if repository.fork {
        return Ok(());
    }
    let values = job.publisher.values();
    values.remove(LAST_SWEEP).await?;
    job.record(|record| record.problem = None);
    let pushed_at = settled_push(repository);
    let owner = job.owner_layer().await?;
    let head = job.default_branch().await?;
    let owner_config = match owner::holds_config(&repository.full_name) {
        true => owner::config(&job.app, job.publisher.installation, repository.owner()).await?,
        false => owner.0.as_ref().map(|source| source.text.clone()),
    };
    let installation = job.publisher.installation;
    let owner_config =
        workflows::patch::owner_digest(&job.app, installation, repository.owner(), owner_config);
    let mut swept = LastSweep {
        settings: settings_digest(&job.app, repository, &owner_config.await?),
        heads: vec![(
            repository.default_branch().to_owned(),
            head.as_ref().map(|head| head.commit.clone()),
        )],
        again_at: None,
        pushed_at,
    };
    match head {
        None => job.record_empty("sweep").await?,
        Some(head)
            if job.record(|record| record.pull_requests.is_empty())
                && job.lacks_context(&head.commit, &owner).await?.is_some() =>
        {
            job.record_plan("sweep", &head, &Plan::default()).await?;
        }
        Some(head) => match Start::at(job, head, owner).await? {
            Err(error) => job.record_problem(format!("{BROKEN_CONFIG}: {error}")),
            Ok(start) => {
                if start.branch != repository.default_branch() {
                    swept
                        .heads
                        .push((start.branch.clone(), Some(start.revision.commit.clone())));
                }
                let next_tick = arm_schedule(job, &start.config, tick).await?;
                let again_at = run_workflows(job, &start, tick).await?;
                // Should that tick be lost, as to a suspension, a later sweep sets a new one.
                swept.again_at = again_at.into_iter().chain(next_tick).min();
            }
        },
    }
    Ok(values.set(LAST_SWEEP, &swept).await?)
}

/// Returns the time at which one of them wants to look again.
async fn run_workflows(
    job: &RepositoryJob,
    start: &Start,
    tick: Option<i64>,
) -> Result<Option<i64>> {
    let config: &Arc<Config> = &start.config;
    if !config.runs(Workflow::Context) {
        job.record_turned_off("sweep").await?;
    }
    let is_due = match (&config.schedule, tick) {
        (None, tick) => tick.is_none(),
        (Some(_), None) => false,
        (Some(_), Some(tick)) => next_tick(config, tick - 1) == Some(tick),
    };
    if !is_due {
        if config.runs(Workflow::Context) {
            workflows::refresh::update_dashboard(&start.context(job, Workflow::Context, None))
                .await?;
        }
        return Ok(None);
    }
    let (mut again_at, mut first_failure) = (None, None);
    for workflow in Workflow::ALL {
        if config.runs(workflow) {
            let context = start.context(job, workflow, None);
            // One workflow's trouble must not hold up the others.
            match workflows::scheduled(&context).await {
                Err(limited @ Failure::RateLimited { .. }) => return Err(limited),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
                Ok(()) => {}
            }
            again_at = [again_at, context.again_at()].into_iter().flatten().min();
        }
    }
    first_failure.map_or(Ok(again_at), Err)
}

fn next_tick(config: &Config, after: i64) -> Option<i64> {
    let schedule: Cron = config.schedule.as_ref()?.0.parse().ok()?;
    let after = Timestamp::from_second(after)
        .ok()?
        .to_zoned_datetime(TimeZone::UTC);
    Some(
        schedule
            .find_next_occurrence(&after, false)
            .ok()?
            .timestamp()
            .as_second(),
    )
}

/// Queues the next tick of a repository that has a schedule of its own, and returns its time.
pub(crate) async fn arm_schedule(
    job: &RepositoryJob,
    config: &Config,
    last_tick: Option<i64>,
) -> Result<Option<i64>> {
    // At most one tick a minute, so that no repository can keep a worker to itself.
    let after = last_tick.map_or(now(), |_| now() / 60 * 60 + 59);
    let next = next_tick(config, after).filter(|_| !job.publisher.repository.fork);
    if let Some(time) = next {
        let Repository { id, full_name, .. } = &job.publisher.repository;
        let task = Task::Tick { time };
        let next = Job::in_repository(job.publisher.installation, *id, full_name, task);
        job.app
            .store
            .enqueue_for(&format!("schedule-{time}"), &next.queued(), time)
            .await?;
    }
    Ok(next)
}

/// Keeps up with what people do to a refresh pull request, which moves no branch that a sweep watches.
pub(crate) async fn notice_own_pull(job: &RepositoryJob, pull: &Pull) -> Result<()> {
    let Some(workflow) = job.publisher.workflow_of(pull) else {
        return Ok(());
    };
    let was_open = job.record(|record| {
        record
            .pull_requests
            .iter()
            .any(|link| link.number == pull.number)
    });
    if pull.is_open() {
        workflows::record_pull(job, workflow, Some(&pull.into()));
    } else if was_open {
        workflows::record_pull(job, workflow, None);
    }
    let (record, _) = Record::split(pull.body.as_deref());
    if !was_open || !pull.is_open() || record.commit != pull.head.sha {
        job.publisher.values().remove(LAST_SWEEP).await?;
    }
    Ok(())
}
