//! The jobs that wait, run, or have given up, and what became of those that had.

use axum::Extension;
use axum::response::{IntoResponse, Redirect};
use maud::html;

use super::alarms::cut_off;
use super::estate::{MOST_FAILED_JOBS, Repository};
use super::job::{ended_table, job_table};
use super::layout::{empty, figure};
use super::{PageResult, Section, Visit};
use crate::store::{self, Ending, JobRow};

const UNFINISHED_SHOWN: u64 = 100;

pub(super) async fn show(Extension(visit): Extension<Visit>) -> PageResult {
    let store = &visit.app.store;
    let counts = store.queue_counts().await?;
    let failed = store.failed_jobs(MOST_FAILED_JOBS).await?;
    let queued = store.queued_jobs(UNFINISHED_SHOWN).await?;
    let ended = store.ended_jobs().await?;
    let unfinished = counts.running + counts.waiting + counts.delayed;
    let (failed_shown, failed_pages) = visit.paged("page", &failed);
    let (ended_shown, ended_pages) = visit.paged("ended", &ended);
    let content = html! {
        (cut_off(&visit, &Repository::all(store).await?))
        h1 { "Queue" }
        p.faint { "The work of every server on this database. A job leaves the list when it is done." }
        div.figures {
            (figure("Running", counts.running, ""))
            (figure("Waiting", counts.waiting, ""))
            (figure("Delayed", counts.delayed, ""))
            (figure("Failed", counts.failed, if counts.failed > 0 { "bad" } else { "" }))
        }
        section #page {
            h2 { "Failed jobs" }
            @if let Some(newest) = failed.first() {
                @let through = newest.due_at.to_string();
                div.toolbar {
                    span.faint.grow { "A failure goes by itself once a later job does its work." }
                    (visit.button("Retry all", "/queue/retry", &[("through", &through)]))
                    (visit.button("Dismiss all", "/queue/dismiss", &[("through", &through)]))
                }
                (job_table(&visit, failed_shown))
                (failed_pages)
            } @else {
                (empty("No job has given up."))
            }
        }
        section #unfinished {
            h2 { "Unfinished jobs" }
            @if queued.is_empty() { (empty("There is nothing to do.")) } @else { (job_table(&visit, &queued)) }
            @if unfinished > UNFINISHED_SHOWN {
                p.toolbar.faint { "The first " (UNFINISHED_SHOWN) " of " (unfinished) ". A repository's page has all of its own." }
            }
        }
        @if !ended.is_empty() {
            section #ended { h2 { "Earlier failures" } (ended_table(ended_shown)) (ended_pages) }
        }
    };
    Ok(visit.page(Section::Queue, "Queue", content))
}

/// Oldest first, and none that gave up after the page with the button was made.
async fn seen(visit: &Visit) -> store::Result<Vec<JobRow>> {
    let mut failed = visit.app.store.failed_jobs(MOST_FAILED_JOBS).await?;
    let through = visit.number("through").unwrap_or(i64::MAX);
    failed.retain(|job| job.due_at <= through);
    failed.reverse();
    Ok(failed)
}

pub(super) async fn retry_all(Extension(visit): Extension<Visit>) -> PageResult {
    let failed = seen(&visit).await?;
    for job in &failed {
        (visit.app.store.retry_job(&job.id, Some(job.retries))).await?;
    }
    tracing::info!(
        jobs = failed.len(),
        "failed jobs were queued again from the dashboard"
    );
    Ok(Redirect::to("/queue").into_response())
}

pub(super) async fn dismiss_all(Extension(visit): Extension<Visit>) -> PageResult {
    let failed = seen(&visit).await?;
    let jobs = failed.len();
    for job in failed {
        visit
            .app
            .store
            .end_failure(job, Ending::Dismissed, None)
            .await?;
    }
    tracing::info!(jobs, "failed jobs were dismissed from the dashboard");
    Ok(Redirect::to("/queue").into_response())
}
