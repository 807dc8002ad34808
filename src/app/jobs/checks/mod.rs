//! Check runs for the default branch, pull requests and merge groups.

mod comparison;
mod lag;

pub(super) use comparison::{Comparison, compare_pull};
pub(super) use lag::{after_pull_event, after_push};

use super::sweep;
use crate::app::dismissals::Dismissals;
use crate::app::failure::{Failure, Result};
use crate::app::job::{MergeGroup, Rerun};
use crate::app::repository_job::{BROKEN_CONFIG, Checkout, RepositoryJob, Revision};
use crate::app::workflows::tracking;
use crate::config::{CONFIG_PATH, Config, Ignore, Workflow};
use crate::delivery::check::{Annotation, Check, Conclusion, Level, Subject};
use crate::delivery::findings::{Audience, Venue};
use crate::delivery::{self, findings};
use crate::engine::error::FileError;
use crate::engine::plan::Plan;
use crate::github::{self, types::Pull};
use crate::report::escape;
use crate::report::links::Links;
use crate::run::{self, Request};
use comparison::{Change, Comments, Configured, Texts, compare};

const COMMENT_KEY: &str = "check";

/// Checks `commit` of the default branch, or else its `head`.
async fn branch_at(
    job: &RepositoryJob,
    head: Revision,
    commit: Option<&str>,
    rerun: Option<&str>,
) -> Result<()> {
    let is_head = commit.is_none_or(|commit| commit == head.commit);
    let revision = Revision {
        commit: commit.map_or(head.commit, str::to_owned),
        ..head
    };
    let commit = revision.commit.clone();
    let mut dismissals = Dismissals::load(job).await?;
    dismissals.follow_open_pulls().await?;
    let checked = check_commit(job, revision.clone(), dismissals.entries(|_| false)).await?;
    let audience = Audience {
        links: job.publisher.links(&commit),
        ..Audience::default()
    };
    let mut check = match &checked {
        Ok((_, config)) if !config.runs(Workflow::Context) => turned_off(config),
        Ok((plan, config)) => findings::branch_check(plan, config, &audience),
        Err(error) => broken_config(job, &commit, error),
    };
    match checked {
        Ok((plan, config)) if is_head => {
            job.record(|record| {
                record
                    .problem
                    .take_if(|problem| problem.starts_with(BROKEN_CONFIG))
            });
            match config.runs(Workflow::Context) {
                true => job.record_plan("push", &revision, &plan).await?,
                false => job.record_turned_off("push").await?,
            }
            dismissals.forget_written(&config).await?;
            sweep::arm_schedule(job, &config, None).await?;
            tracking::after_push(job, &commit, &plan, &config, &mut check).await?;
        }
        Err(error) if is_head => job.record_problem(format!("{BROKEN_CONFIG}: {error}")),
        _ => {}
    }
    job.publish_check(&commit, &Subject::Branch, &check, rerun)
        .await
}

/// Checks with history, leaving out `ignored`. The config that it returns lacks those entries.
async fn check_commit(
    job: &RepositoryJob,
    revision: Revision,
    ignored: Vec<Ignore>,
) -> Result<Configured<(Plan, Config)>> {
    let owner = job.owner_layer().await?;
    if let Some(config) = job.lacks_context(&revision.commit, &owner).await? {
        return Ok(Ok((Plan::default(), config)));
    }
    let check = move |checkout: &Checkout| {
        checkout.with_history(&revision, |view| {
            Ok(match owner.under(view) {
                Ok(config) if !config.runs(Workflow::Context) => Ok((Plan::default(), config)),
                Ok(config) => {
                    let lenient = config.ignoring(&ignored);
                    Ok((
                        run::check_view(view, &lenient, &Request::default())?,
                        config,
                    ))
                }
                Err(error) => Err(error),
            })
        })
    };
    job.in_clone(check).await
}

/// A new pull request may not be found at first.
pub(super) async fn find_pull(job: &RepositoryJob, number: u64) -> Result<Pull> {
    let missing = || Failure::Retry(format!("GitHub does not find pull request {number}"));
    job.client().pull(number).await?.ok_or_else(missing)
}

pub(crate) async fn pull(job: &RepositoryJob, number: u64, rerun: Option<&str>) -> Result<()> {
    pull_as_shown(job, &find_pull(job, number).await?, rerun).await
}

async fn pull_as_shown(job: &RepositoryJob, pull: &Pull, rerun: Option<&str>) -> Result<()> {
    sweep::notice_own_pull(job, pull).await?;
    let mut dismissals = Dismissals::load(job).await?;
    dismissals.follow(pull).await?;
    job.publisher.withdraw_announcement(pull).await?;
    if !pull.is_open() {
        return Ok(());
    }
    let ignored = dismissals.entries(|other| other == pull.number);
    let checked = check_pull(job, pull, ignored, true, rerun).await;
    if checked.is_err() && job.meter.is_put_off() {
        (job.publisher.announce_check(&pull.head.sha, pull.number)).await?;
    }
    checked
}

async fn check_pull(
    job: &RepositoryJob,
    pull: &Pull,
    ignored: Vec<Ignore>,
    may_comment: bool,
    rerun: Option<&str>,
) -> Result<()> {
    let head = Revision::of_pull(pull.number, &pull.head.sha);
    let check = match compare_pull(job, pull, head, ignored).await? {
        Err(error) => broken_config(job, &pull.head.sha, &error),
        Ok(comparison) => {
            let Texts {
                mut check,
                comments,
            } = comparison.texts(job).await?;
            // The check goes last, so that a finished one means that everything is there.
            let commented = match may_comment {
                true => comment(job, pull, &comments).await,
                false => Ok(()),
            };
            match commented {
                Err(delivery::Error::GitHub(error))
                    if error.is_denial()
                        || (job.is_last_attempt()
                            && matches!(error, github::Error::Unavailable { .. })) =>
                {
                    tracing::warn!(%error, "cannot comment");
                    let cause = escape::markdown(&error.to_string());
                    check.summary = format!(
                        "I could not comment on the pull request ({cause}).\n\n{}",
                        check.summary
                    );
                }
                other => other?,
            }
            check
        }
    };
    let subject = Subject::Pull(pull.number);
    job.publish_check(&pull.head.sha, &subject, &check, rerun)
        .await
}

async fn comment(job: &RepositoryJob, pull: &Pull, comments: &Comments) -> delivery::Result<()> {
    let (publisher, number) = (&job.publisher, pull.number);
    let are_all_placed = publisher
        .review(pull, &comments.on_lines, comments.are_all)
        .await?;
    match &comments.on_pull {
        // The review says it all, except that a fork's author needs the patch.
        Some(text) if are_all_placed && pull.comes_from(publisher.repository.id) => {
            publisher.amend_comment(number, COMMENT_KEY, text).await
        }
        Some(text) => publisher.upsert_comment(number, COMMENT_KEY, text).await,
        None if !comments.are_all => Ok(()),
        None => {
            publisher
                .amend_comment(number, COMMENT_KEY, findings::RESOLVED)
                .await
        }
    }
}

pub(crate) async fn merge_group(
    job: &RepositoryJob,
    group: &MergeGroup,
    rerun: Option<&str>,
) -> Result<()> {
    let revision = |commit: &String, reference: &Option<String>| Revision {
        commit: commit.clone(),
        reference: reference.clone(),
    };
    let change = Change {
        head: revision(&group.head, &group.head_ref),
        base: revision(&group.base, &group.base_ref),
        merge_base: Some(group.base.clone()),
        venue: Venue::MergeQueue,
        // A group does not say which pull requests it holds. Each has passed on its own entries.
        ignored: Dismissals::load(job).await?.entries(|_| true),
    };
    let check = match compare(job, job.owner_layer().await?, change).await? {
        Ok(comparison) => comparison.texts(job).await?.check,
        Err(error) => broken_config(job, &group.head, &error),
    };
    let base = group.base.clone();
    let subject = Subject::MergeGroup { base };
    job.publish_check(&group.head, &subject, &check, rerun)
        .await
}

/// What a request to run the checks on this commit again refers to.
pub(super) async fn rerun_subjects(job: &RepositoryJob, rerun: &Rerun) -> Result<Vec<Subject>> {
    let commit = &*rerun.commit;
    let mut subjects = Vec::from_iter(rerun.external_id.as_deref().and_then(Subject::parse));
    if subjects.is_empty() {
        let runs = job.publisher.check_runs(commit).await?;
        for subject in runs.iter().filter_map(Subject::of) {
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
    }
    if subjects.is_empty() {
        subjects.extend(rerun.pulls.iter().copied().map(Subject::Pull));
        let head = job.default_branch().await?;
        subjects.extend(
            head.filter(|head| head.commit == commit)
                .map(|_| Subject::Branch),
        );
    }
    Ok(subjects)
}

pub(crate) async fn rerun(job: &RepositoryJob, rerun: &Rerun) -> Result<()> {
    let token = Some(&*job.leased.id);
    for subject in rerun_subjects(job, rerun).await? {
        match subject {
            Subject::Branch => {
                if let Some(head) = job.default_branch().await? {
                    branch_at(job, head, Some(&rerun.commit), token).await?;
                }
            }
            Subject::Pull(number) => pull(job, number, token).await?,
            Subject::MergeGroup { base } => {
                let group = MergeGroup {
                    head: rerun.commit.clone(),
                    head_ref: None,
                    base,
                    base_ref: None,
                };
                merge_group(job, &group, token).await?;
            }
        }
    }
    Ok(())
}

/// A required check must be reported even when there is nothing to do.
fn turned_off(config: &Config) -> Check {
    let summary = format!(
        "`workflows` does not list `context`. {}",
        findings::config_line(config)
    );
    Check::plain(Conclusion::Success, "Turned off", summary)
}

fn config_annotation(error: &FileError) -> Option<Annotation> {
    (error.file == CONFIG_PATH).then(|| Annotation {
        path: error.file.clone(),
        line: error.line,
        level: Level::Warning,
        title: "Broken config".to_owned(),
        message: escape::plain(&error.cause),
    })
}

pub(super) fn describe_broken(error: &FileError) -> String {
    broken_at(error, &Links::default())
}

fn broken_at(error: &FileError, links: &Links) -> String {
    let place = links.line(&error.file, error.line);
    let cause = escape::prose(&error.cause);
    format!(
        "The config is broken. {place}: {cause}\n\nNothing is checked or refreshed until it is fixed.\n"
    )
}

fn broken_config(job: &RepositoryJob, commit: &str, error: &FileError) -> Check {
    // The owner's config lies in another repository.
    let links = (error.file == CONFIG_PATH).then(|| job.publisher.links(commit));
    let summary = broken_at(error, &links.unwrap_or_default());
    let mut check = Check::plain(Conclusion::Neutral, "The config is broken", summary);
    check.annotations.extend(config_annotation(error));
    check
}
