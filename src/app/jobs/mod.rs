//! What each job does. An event is only a hint: a job reads the current state, and may run twice.

mod checks;
mod commands;
mod installations;
mod recovery;
mod redeliver;
mod sweep;
mod unchecked;

use std::sync::Arc;

use super::App;
use super::analysis::Meter;
use super::failure::{Failure, Result};
use super::job::{Job, Target, Task};
use super::repository_job::{RepositoryJob, forget, wait_for_room};
use crate::store::{LeasedJob, PostedCheck};
pub(crate) use recovery::note_failure;

pub(crate) async fn run(app: &Arc<App>, leased: &LeasedJob, job: &Job) -> Result<()> {
    let started = crate::store::now();
    let mut posted = None;
    let result = perform(app, leased, job, &mut posted).await;
    recovery::after_attempt(app, leased, job, started, &result, posted).await?;
    result
}

async fn perform(
    app: &Arc<App>,
    leased: &LeasedJob,
    job: &Job,
    posted: &mut Option<PostedCheck>,
) -> Result<()> {
    match job {
        Job::Sweep => installations::sweep_all(app, &leased.delivery).await,
        Job::SweepInstallation {
            installation,
            afresh,
            ..
        } => installations::sweep_one(app, &leased.delivery, *installation, *afresh).await,
        Job::Uninstall { installation } => {
            app.store.mark_uninstalled(*installation).await?;
            forget(app, *installation, None).await
        }
        Job::Redeliver => redeliver::run(app).await,
        Job::Repository {
            target,
            task: Task::Leave,
        } => forget(app, target.installation, Some(target.id)).await,
        Job::Repository { target, task } => in_repository(app, leased, target, task, posted).await,
    }
}

async fn in_repository(
    app: &Arc<App>,
    leased: &LeasedJob,
    target: &Target,
    task: &Task,
    posted: &mut Option<PostedCheck>,
) -> Result<()> {
    let is_sweep = matches!(task, Task::Sweep { .. } | Task::Tick { .. });
    if is_sweep && let Some(until) = app.github.admit_sweep(target.installation).await {
        let reason = "the rest of this hour's requests to GitHub are kept for checks".to_owned();
        return Err(Failure::Postpone { until, reason });
    }
    if let Task::Sweep {
        listed: Some(listed),
    } = task
        && sweep::is_unchanged(app, target, listed).await?
    {
        return Ok(());
    }
    if is_sweep {
        wait_for_room(app, target, &leased.id).await?;
    }
    let is_change = matches!(task, Task::CheckPull { .. } | Task::CheckMergeGroup(_));
    let meter = Meter::start(app, leased, target, is_change).await?;
    let mut job = RepositoryJob::begin(app, leased, target).await?;
    job.meter = meter;
    if is_sweep {
        job.publisher.client.give_way();
    }
    let result = match task {
        Task::CheckDefaultBranch { pushed } => checks::after_push(&job, pushed.as_deref()).await,
        Task::CheckPull { number, announced } => {
            checks::after_pull_event(&job, *number, announced.as_ref()).await
        }
        Task::CheckMergeGroup(group) => checks::merge_group(&job, group, None).await,
        Task::Rerun(rerun) => checks::rerun(&job, rerun).await,
        Task::Command(request) => commands::run(&job, request).await,
        Task::Sweep { .. } => sweep::run(&job, None).await,
        Task::Tick { time } => sweep::run(&job, Some(*time)).await,
        // Beginning the job has brought the name on record up to date.
        Task::Rename | Task::Leave => Ok(()),
    };
    job.end().await?;
    match result {
        // That is the change's verdict, and no trouble of the server's: any stranger can bring it about.
        Err(failure @ (Failure::PastBound(_) | Failure::ChangePastBound(_))) if is_change => {
            tracing::warn!(cause = %failure, "a change is past a bound");
            unchecked::publish(&job, task, &failure, false).await?;
        }
        other => other?,
    }
    *posted = job.posted();
    Ok(job.publisher.cancel_abandoned_check().await?)
}

/// Shows that a job gave up, wherever somebody may be waiting for it.
pub(crate) async fn tell_failure(
    app: &Arc<App>,
    leased: &LeasedJob,
    job: &Job,
    failure: &Failure,
    comes_back: bool,
) -> Result<()> {
    recovery::before_giving_up(app, leased, job).await?;
    let Job::Repository { target, task } = job else {
        // No one is waiting, so the job may as well outlast an outage.
        return Ok(app.github.installations().await.map(drop)?);
    };
    let job = RepositoryJob::begin(app, leased, target).await?;
    job.end().await?;
    if let Task::Command(request) = task {
        return commands::tell_failure(&job, request, &failure.to_string()).await;
    }
    unchecked::publish(&job, task, failure, comes_back).await?;
    Ok(job.publisher.cancel_abandoned_check().await?)
}
