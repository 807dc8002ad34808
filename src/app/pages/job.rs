//! One job: how the lists show it, and its own page, which follows a retry to its result.

use axum::Extension;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::cures::cure;
use super::estate::Repository;
use super::layout::{message, moment, table};
use super::purpose::purpose;
use super::{PageResult, Section, Visit, not_found};
use crate::app::job::Task;
use crate::store::{EndedJob, Ending, JobRow, JobState, PostedCheck, now};

const RELOAD_SECONDS: &str = "3";

pub(super) async fn show(Extension(visit): Extension<Visit>, Path(id): Path<String>) -> PageResult {
    let store = &visit.app.store;
    let (job, ended) = match store.job(&id).await? {
        Some(job) => (job, None),
        None => match store.ended_job(&id).await? {
            Some(ended) => (ended.job.clone(), Some(ended)),
            None => return Ok(unknown()),
        },
    };
    let repository = Repository::one(store, job.repository_id.unwrap_or(0), &[]).await?;
    let check = ended.as_ref().and_then(|ended| ended.check.as_ref());
    let is_under_way = ended.is_none() && job.state != JobState::Failed;
    let title = purpose(&job);
    let content = html! {
        h1 { (title) }
        @if let Some(ended) = &ended {
            @let (_, tone, text) = wording(ended.ending);
            p.banner.(tone) role="status" { (text) }
        } @else if is_under_way {
            p.banner role="status" { "This job has not ended yet. The page reloads until it has." }
        } @else {
            p.banner.bad role="status" { @if job.retries > 0 { "The retry failed too." } @else { "This job gave up." } }
        }
        @match &ended {
            Some(ended) => (ended_table(std::slice::from_ref(ended))),
            None => (job_table(&visit, std::slice::from_ref(&job))),
        }
        @if let Some(repository) = &repository {
            h2 { "Result" }
            div.card.padded { (outcome(repository, &job, check)) }
        }
        p.toolbar { a.button href="/queue" { "Back to the queue" } }
    };
    let reload = is_under_way.then_some([("refresh", RELOAD_SECONDS)]);
    Ok((reload, visit.page(Section::Queue, &title, content)).into_response())
}

/// A second press, or a press on a stale page, changes nothing and leads to the same result.
pub(super) async fn retry(
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> PageResult {
    if (visit.app.store.retry_job(&id, visit.number("retries"))).await? {
        tracing::info!(job = id, "a failed job was queued again from the dashboard");
    }
    to_its_page(&visit, &id).await
}

pub(super) async fn dismiss(
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> PageResult {
    let store = &visit.app.store;
    if let Some(job) = store
        .job(&id)
        .await?
        .filter(|job| job.state == JobState::Failed)
    {
        store.end_failure(job, Ending::Dismissed, None).await?;
        tracing::info!(job = id, "a failed job was dismissed from the dashboard");
    }
    to_its_page(&visit, &id).await
}

async fn to_its_page(visit: &Visit, id: &str) -> PageResult {
    let store = &visit.app.store;
    let job = match store.job(id).await? {
        Some(job) => Some(job),
        None => store.ended_job(id).await?.map(|ended| ended.job),
    };
    Ok(job.map_or_else(unknown, |job| Redirect::to(&page(&job)).into_response()))
}

fn unknown() -> Response {
    let text = "It has left the queue. Only a job that once gave up leaves a record, for 30 days \
                or until the App is removed from its repository.";
    not_found("No such job", text)
}

fn page(job: &JobRow) -> String {
    format!("/queue/{}", job.id)
}

/// The job's own result. The default branch's figures would be taken for that of a pull request.
fn outcome(repository: &Repository, job: &JobRow, check: Option<&PostedCheck>) -> Markup {
    let on_github = match Task::of(job) {
        Some(Task::CheckPull { number, .. }) => Some(repository.numbered_link("pull", number)),
        Some(Task::Command(request)) => Some(repository.numbered_link("issues", request.issue)),
        Some(Task::CheckMergeGroup(group)) => Some(repository.commit_link(&group.head)),
        Some(Task::Rerun(rerun)) => Some(repository.commit_link(&rerun.commit)),
        _ => None,
    };
    let Some(link) = on_github else {
        return html! {
            p.outcome {
                "False claims in " a href=(repository.page()) { (repository.record.full_name) } " now: "
                (repository.verdict())
                @if let Some(cause) = repository.why_not_read().or(repository.why_behind()) { " " span.faint { (message(cause)) } }
            }
        };
    };
    html! {
        @if let Some(check) = check {
            @let tone = match &*check.conclusion { "success" => "good", "neutral" => "warn", _ => "bad" };
            p.outcome { "The check: " span.pill.(tone) { (check.conclusion) } " " (check.title) }
        }
        p.outcome { "This job writes its result on GitHub, at " (link) "." }
    }
}

fn name(job: &JobRow) -> Markup {
    html! {
        a href=(page(job)) { strong { (purpose(job)) } }
        div {
            span.faint { (job.kind) } " "
            @if let Some((id, name)) = job.repository_id.zip(job.repository.as_deref()) {
                a href={ "/repositories/" (id) } { (name) }
            }
        }
        small { "Delivery " (job.delivery) }
    }
}

pub(super) fn job_table(visit: &Visit, jobs: &[JobRow]) -> Markup {
    let row = |job: &JobRow| {
        let (state, tone) = match job.state {
            JobState::Running => ("running", "good"),
            JobState::Waiting => ("waiting", ""),
            JobState::Delayed => ("delayed", "warn"),
            JobState::Failed => ("failed", "bad"),
        };
        let has_failed = job.state == JobState::Failed;
        let retries = job.retries.to_string();
        [
            name(job),
            html! {
                span.pill.(tone) { (state) }
                @if has_failed || job.state == JobState::Delayed { small { (moment(job.due_at)) } }
                small { "queued " (moment(job.queued_at)) }
            },
            html! {
                @if let Some(error) = &job.error {
                    @if matches!(job.state, JobState::Waiting | JobState::Running) { span.faint { "Last time: " } }
                    (message(error))
                    @if has_failed { small.cure { (cure(error)) } }
                }
                @if let Some(at) = job.again_at.filter(|_| has_failed) {
                    small.again { "It is tried again by itself " @if at > now() { (moment(at)) } @else { "in a moment" } }
                }
                @if job.failures > 0 { small { "Failed attempts: " (job.failures) } }
            },
            html! {
                @if has_failed {
                    div.actions {
                        (visit.button("Retry", &format!("{}/retry", page(job)), &[("retries", &retries)]))
                        (visit.button("Dismiss", &format!("{}/dismiss", page(job)), &[]))
                    }
                }
            },
        ]
    };
    table(["Job", "State", "Cause", ""], jobs.iter().map(row))
}

/// A label, a tone and a sentence.
fn wording(ending: Ending) -> (&'static str, &'static str, &'static str) {
    match ending {
        Ending::Succeeded => ("succeeded", "good", "The retry succeeded."),
        Ending::Superseded => (
            "superseded",
            "good",
            "A later job has done this work, or found that it is no longer needed.",
        ),
        Ending::Replaced => (
            "replaced",
            "warn",
            "A later job failed at the same work, and has taken this one's place in the queue.",
        ),
        Ending::NoAccess => (
            "no access",
            "warn",
            "The retry did nothing: the installation is suspended or gone, or no longer reaches the repository.",
        ),
        Ending::Dismissed => (
            "dismissed",
            "",
            "This job was dismissed, and its work was not done.",
        ),
    }
}

pub(super) fn ended_table(jobs: &[EndedJob]) -> Markup {
    let row = |ended: &EndedJob| {
        let (label, tone, _) = wording(ended.ending);
        [
            name(&ended.job),
            html! { span.pill.(tone) { (label) } small { (moment(ended.at)) } },
            html! { span.faint { (message(ended.job.error.as_deref().unwrap_or_default())) } },
        ]
    };
    table(
        ["Job", "Result", "It had failed with"],
        jobs.iter().map(row),
    )
}
