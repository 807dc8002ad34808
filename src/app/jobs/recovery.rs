//! A failure goes when its work is done, and repeated failures of one piece of work stand as one.

use super::sweep::LAST_SWEEP;
use crate::app::App;
use crate::app::failure::{Failure, Result};
use crate::app::job::{Job, Task};
use crate::delivery::check::Subject;
use crate::store::{Ending, JobRow, LeasedJob, PostedCheck, RepositoryRecord};

/// What a job is to bring about, within its repository or installation.
#[derive(PartialEq)]
enum Work {
    Check(Subject),
    /// The queue's own name for it.
    Other(Option<String>),
    /// All jobs of this kind do the same.
    Kind(&'static str),
}

impl Work {
    fn of(job: &Job) -> Self {
        let other = || Self::Other(job.queued().subject);
        let Job::Repository { task, .. } = job else {
            return other();
        };
        match task {
            Task::CheckDefaultBranch { .. } => Self::Check(Subject::Branch),
            Task::CheckPull { number, .. } => Self::Check(Subject::Pull(*number)),
            Task::Rerun(_) => match rerun_subject(job) {
                Some(pull @ Subject::Pull(_)) => Self::Check(pull),
                _ => other(),
            },
            Task::Sweep { .. } | Task::Tick { .. } => Self::Kind(job.kind()),
            _ => other(),
        }
    }

    fn of_row(row: &JobRow) -> Option<Self> {
        Some(Self::of(&serde_json::from_str(&row.payload).ok()?))
    }
}

fn rerun_subject(job: &Job) -> Option<Subject> {
    match job {
        Job::Repository {
            task: Task::Rerun(rerun),
            ..
        } => Subject::parse(rerun.external_id.as_deref()?),
        _ => None,
    }
}

async fn failures(app: &App, leased: &LeasedJob, job: &Job) -> Result<Vec<JobRow>> {
    let repository = job.target().map(|target| target.id);
    let found = (app.store).failures_beside(&leased.id, job.installation(), repository);
    Ok(found.await?)
}

pub(super) async fn after_attempt(
    app: &App,
    leased: &LeasedJob,
    job: &Job,
    started: i64,
    result: &Result<()>,
    posted: Option<PostedCheck>,
) -> Result<()> {
    let ending = match result {
        Ok(()) => Ending::Succeeded,
        Err(Failure::NoAccess(_) | Failure::NotInstalled(_)) => Ending::NoAccess,
        Err(_) => return Ok(()),
    };
    for row in failures(app, leased, job).await? {
        if row.id == leased.id {
            app.store.end_failure(row, ending, posted.clone()).await?;
        } else if result.is_ok() && has_done(app, job, started, &row).await? {
            app.store.end_failure(row, Ending::Superseded, None).await?;
        }
    }
    Ok(())
}

async fn has_done(app: &App, job: &Job, started: i64, failed: &JobRow) -> Result<bool> {
    let Some(work) = Work::of_row(failed) else {
        return Ok(false);
    };
    // Re-run may have been pressed on an older commit. Only a check of the newest is recorded.
    if work == Work::Check(Subject::Branch) && rerun_subject(job) == Some(Subject::Branch) {
        let record = app.store.repository(failed.repository_id.unwrap_or(0));
        let run = record.await?.and_then(|record| record.last_run);
        return Ok(run.is_some_and(|run| run.trigger == "push" && run.at >= started));
    }
    Ok(work == Work::of(job))
}

pub(super) async fn before_giving_up(app: &App, leased: &LeasedJob, job: &Job) -> Result<()> {
    for row in failures(app, leased, job).await? {
        if row.id != leased.id && Work::of_row(&row) == Some(Work::of(job)) {
            app.store.end_failure(row, Ending::Replaced, None).await?;
        }
    }
    Ok(())
}

/// Notes that the figures may have fallen behind. It needs no answer from GitHub, which may be the cause.
pub(crate) async fn note_failure(
    app: &App,
    job: &Job,
    started: i64,
    failure: &Failure,
) -> Result<()> {
    let cause = match failure {
        Failure::NoAccess(cause) if cause.to_lowercase().contains("suspended") => {
            return Ok(app.store.set_suspended(job.installation(), true).await?);
        }
        Failure::Retry(cause) | Failure::GiveUp(cause) | Failure::PastBound(cause) => cause,
        _ => return Ok(()),
    };
    let (target, task) = match job {
        Job::Repository { target, task } if task.reads_branch() => (target, task),
        _ => return Ok(()),
    };
    let record = app.store.repository(target.id).await?;
    let mut record = record.unwrap_or_else(|| RepositoryRecord {
        id: target.id,
        installation: target.installation,
        full_name: target.full_name.clone(),
        ..RepositoryRecord::default()
    });
    // A job may also fail later, as when it writes.
    let has_read = match task {
        Task::CheckDefaultBranch { pushed } if pushed.is_some() => *pushed == record.commit,
        _ => record
            .last_run
            .as_ref()
            .is_some_and(|run| run.at >= started),
    };
    if has_read {
        return Ok(());
    }
    // So that the next sweep reads it, whatever the listing says.
    let values = app.store.repository_values(target.installation, target.id);
    values.remove(LAST_SWEEP).await?;
    record.read_failure = Some(cause.clone());
    Ok(app.store.save_repository(&record, None).await?)
}
