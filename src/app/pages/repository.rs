//! One repository: its jobs, its findings, its drift over time, and what observe mode held back.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::chart::{Point, steps};
use super::estate::{Health, Repository};
use super::findings::{advice_table, false_claim_table};
use super::job::job_table;
use super::layout::{date, downloads, empty, figure, message, moment, outside_link, size, table};
use super::{PageResult, Section, Visit, not_found};
use crate::app::Mode;
use crate::store::{DriftPoint, FindingRecord, JobState};

pub(super) async fn show(Extension(visit): Extension<Visit>, Path(id): Path<String>) -> PageResult {
    // No repository has the id 0.
    let (store, id) = (&visit.app.store, id.parse().unwrap_or(0));
    let mut jobs = store.jobs_of_repository(id).await?;
    jobs.sort_by_key(|job| job.state != JobState::Failed);
    let Some(repository) = Repository::one(store, id, &jobs).await? else {
        let text =
            "The App has no record of it. Records go when the App is removed from a repository.";
        return Ok(not_found("No such repository", text));
    };
    let findings = store.findings(id).await?;
    let drift = store.drift(id).await?;
    let observations = store.observations(id).await?;
    let (jobs_shown, job_pages) = visit.paged("jobs", &jobs);
    let content = html! {
        (heading(&repository))
        @if !jobs.is_empty() {
            section #jobs { h2 { "Jobs" } (job_table(&visit, jobs_shown)) (job_pages) }
        }
        @if repository.health() != Health::NotRead {
            (listed(&visit, &repository, findings))
            @if drift.iter().any(|point| point.false_claims > 0) { (over_time(&repository, &drift)) }
        }
        @if visit.app.settings.mode == Mode::Observe || !observations.is_empty() {
            h2 { "Held back by observe mode" }
            div.card {
                @for observation in &observations {
                    details.entry {
                        summary { (observation.action) " " span.faint { (moment(observation.at)) } }
                        pre { (observation.detail) }
                    }
                }
                @if observations.is_empty() { p.empty { "The App would not have written anything." } }
            }
        }
    };
    Ok(visit.page(Section::Repositories, &repository.record.full_name, content))
}

fn heading(repository: &Repository) -> Markup {
    let record = &repository.record;
    html! {
        h1 { (record.full_name) }
        p.facts.faint {
            @if record.html_url.is_some() { span { (outside_link(record.html_url.as_deref(), "On GitHub")) } }
            @if let Some(commit) = &record.commit { span { "Read at " (repository.commit_link(commit)) } }
            @if let Some((at, run)) = repository.last_run() { span { "Last run " (moment(at)) " (" (run) ")" } }
            @for pull in &record.pull_requests {
                span { (outside_link(pull.url.as_deref(), &format!("{} refresh #{}", pull.workflow, pull.number))) }
            }
            @if let Some(issue) = record.issue { span { "Tracking issue " (repository.numbered_link("issues", issue)) } }
        }
        @let not_read = repository.why_not_read();
        @let behind = repository.why_behind();
        @if let Some(cause) = not_read { p.banner { strong { "Not read: " } (message(cause)) } }
        @if let Some(cause) = behind {
            p.banner { strong { "Behind: " } (message(cause)) br; "What follows may not be true of its newest commit." }
        }
        @if let Some(problem) = record.problem.as_deref().filter(|it| Some(*it) != not_read.or(behind)) { p.banner { (message(problem)) } }
        @if !record.notes.is_empty() {
            div.banner #notes { @for note in &record.notes { div { (message(note)) } } }
        }
        @if not_read.is_none() {
            div.figures {
                (figure(if record.false_claims == 1 { "False claim" } else { "False claims" }, record.false_claims, if record.false_claims > 0 { "bad" } else { "" }))
                (figure(if record.context_files == 1 { "Context file" } else { "Context files" }, record.context_files, ""))
                (figure("Context size", size(record.context_bytes), ""))
            }
        }
    }
}

fn listed(visit: &Visit, repository: &Repository, findings: Vec<FindingRecord>) -> Markup {
    let (record, kept) = (&repository.record, findings.len());
    let (advice, false_claims): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(FindingRecord::is_advice);
    // The first release did not count what it left out.
    let left_out = (record.findings_left_out).max(
        record
            .false_claims
            .saturating_sub(false_claims.len() as u64),
    );
    let (claims_shown, claim_pages) = visit.paged("page", &false_claims);
    let (advice_shown, advice_pages) = visit.paged("advice", &advice);
    let of_this = |path: &str| format!("{path}?repository={}", record.id);
    html! {
        section #page {
            h2 { "False claims" }
            @if left_out > 0 {
                p.banner { "Only the first " (kept) " findings are kept here. " code { "acs check" } " in a clone also lists the other " (left_out) "." }
            }
            @match repository.health() {
                Health::Drift => {
                    (false_claim_table(repository, claims_shown))
                    (claim_pages)
                    (downloads("These false claims", "findings", of_this))
                }
                Health::Behind => (empty("Not known, until its newest commit is read.")),
                Health::Incomplete => (empty("Not fully checked. Nothing was false in the part that was.")),
                Health::Healthy => (empty("Nothing in the context files is known to be false.")),
                Health::NoContext | Health::NotRead => (empty("It has no context file.")),
            }
        }
        @if !advice.is_empty() {
            section #advice {
                h2 { "Advice" }
                (advice_table(repository, advice_shown))
                (advice_pages)
                (downloads("This advice", "advice", of_this))
            }
        }
    }
}

fn over_time(repository: &Repository, drift: &[DriftPoint]) -> Markup {
    let point = |it: &DriftPoint| Point {
        at: it.at,
        count: it.false_claims,
    };
    let row = |it: &DriftPoint| {
        [
            html! { (date(it.at)) },
            html! { @if it.commit.is_empty() { "not read" } @else { (it.false_claims) } },
            html! { @if !it.commit.is_empty() { (repository.commit_link(&it.commit)) } },
        ]
    };
    html! {
        section #drift {
            h2 { "False claims over time" }
            (steps(&drift.iter().map(point).collect::<Vec<_>>()))
            details {
                summary { "The same as a table" }
                (table(["Checked", "False claims", "Commit"], drift.iter().rev().map(row)))
            }
        }
    }
}
