//! Every repository, worst first.

use axum::Extension;
use maud::{Markup, html};

use super::alarms::cut_off;
use super::estate::{Health, Repository};
use super::layout::{downloads, empty, figure, message, moment, outside_link, size, table};
use super::{PageResult, Section, Visit};
use crate::engine::text::count;

type Test = fn(&Repository) -> bool;

/// The value of `show`, its label, and which repositories it keeps.
const VIEWS: [(&str, &str, Test); 7] = [
    ("all", "All", |_| true),
    ("drift", "With false claims", |it| {
        it.health() == Health::Drift
    }),
    ("pulls", "With an open refresh PR", |it| {
        !it.record.pull_requests.is_empty()
    }),
    ("problems", "With a problem", Repository::has_problem),
    ("unread", "Not read", |it| it.health() == Health::NotRead),
    ("behind", "Behind", |it| it.why_behind().is_some()),
    ("bare", "Without a context file", |it| {
        it.health() == Health::NoContext
    }),
];

/// The test that the parameters `q`, `show`, `owner` and `repository` stand for.
pub(super) fn filter(visit: &Visit) -> impl Fn(&Repository) -> bool {
    let view = VIEWS
        .iter()
        .find(|(name, ..)| *name == visit.parameter("show"));
    let (_, _, in_view) = view.unwrap_or(&VIEWS[0]);
    let part = visit.parameter("q").to_lowercase();
    let (owner, id) = (visit.parameter("owner"), visit.parameter("repository"));
    move |it| {
        in_view(it)
            && it.record.full_name.to_lowercase().contains(&part)
            && (owner.is_empty() || it.record.owner().eq_ignore_ascii_case(owner))
            && (id.is_empty() || it.record.id.to_string() == id)
    }
}

pub(super) async fn show(Extension(visit): Extension<Visit>) -> PageResult {
    let all = Repository::all(&visit.app.store).await?;
    let failed_jobs = visit.app.store.queue_counts().await?.failed;
    let unswept = visit
        .app
        .store
        .unfinished_of_kind("sweep-repository")
        .await?;
    let keeps = filter(&visit);
    let matching: Vec<&Repository> = all.iter().filter(|it| keeps(it)).collect();
    let (shown, pages) = visit.paged("page", &matching);
    let content = html! {
        (cut_off(&visit, &all))
        @if failed_jobs > 0 {
            p.banner.bad {
                (failed_jobs) @if failed_jobs == 1 { " job has" } @else { " jobs have" } " given up. "
                a href="/queue" { "See why, and retry" }
            }
        }
        @if unswept > 0 {
            p.banner #sweep {
                "A sweep is under way, so these figures may change. " a href="/queue#unfinished" { "Repositories to go" } ": " (unswept)
            }
        }
        h1 { "Repositories" }
        p.faint { "What the context files on each default branch claim, and how much of it is false." }
        (totals(&all))
        form #page .toolbar action="/" role="search" {
            input.grow type="search" name="q" value=(visit.parameter("q")) placeholder="Filter by name" aria-label="Filter by name";
            select name="show" aria-label="Which repositories" {
                @for (name, label, _) in VIEWS { option value=(name) selected[name == visit.parameter("show")] { (label) } }
            }
            button { "Filter" }
        }
        @if all.is_empty() {
            (empty("No repository yet. Each one appears here once the App is installed on it."))
        } @else if matching.is_empty() {
            (empty("No repository matches this filter."))
        } @else {
            (table(["Repository", "False claims", "Context", "Refresh PR", "Last run"], shown.iter().map(|it| row(it))))
            (pages)
            (downloads("These repositories", "repositories", |path| visit.with_query(path)))
            (downloads("Their false claims", "findings", |path| visit.with_query(path)))
        }
    };
    Ok(visit.page(Section::Repositories, "Repositories", content))
}

fn totals(all: &[Repository]) -> Markup {
    let false_claims: u64 = all.iter().map(|it| it.record.false_claims).sum();
    let pulls: usize = all.iter().map(|it| it.record.pull_requests.len()).sum();
    let with = |health| all.iter().filter(|it| it.health() == health).count();
    let behind = all.iter().filter_map(Repository::why_behind).count();
    let tone = if false_claims > 0 { "bad" } else { "" };
    html! {
        div.figures {
            (figure("Repositories", all.len(), ""))
            (figure("With false claims", with(Health::Drift), tone))
            (figure("False claims", false_claims, tone))
            (figure("Open refresh PRs", pulls, ""))
            @if with(Health::NotRead) > 0 { (figure("Not read", with(Health::NotRead), "warn")) }
            @if behind > 0 { (figure("Behind", behind, "warn")) }
        }
    }
}

fn row(repository: &Repository) -> [Markup; 5] {
    let record = &repository.record;
    [
        html! {
            a href=(repository.page()) { strong { (record.full_name) } }
            @if let Some(remark) = repository.remark() { small.warn { (message(&remark)) } }
        },
        repository.verdict(),
        html! {
            @if record.context_files > 0 {
                span.tight { (size(record.context_bytes)) }
                small { (count(record.context_files as usize, "file")) }
            }
        },
        html! {
            @for pull in &record.pull_requests {
                div.tight {
                    (outside_link(pull.url.as_deref(), &format!("#{}", pull.number)))
                    " " span.faint { (pull.workflow) }
                }
            }
        },
        html! {
            @if let Some((at, run)) = repository.last_run() { (moment(at)) small.tight { (run) } }
        },
    ]
}
