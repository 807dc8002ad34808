//! A finding as a row: where it stands, what proves it, and what to do next.

use std::sync::LazyLock;

use maud::{Markup, html};
use pulldown_cmark::{Event, Parser};
use regex::Regex;

use super::estate::Repository;
use super::layout::{command, day, outside_link, table};
use crate::store::FindingRecord;

/// The finding's line in the checked commit, on GitHub.
pub(super) fn line_url(repository: &Repository, finding: &FindingRecord) -> Option<String> {
    let start = ["blob", repository.record.commit.as_deref()?];
    let file = repository.url(start.into_iter().chain(finding.file.split('/')))?;
    Some(format!("{file}?plain=1#L{}", finding.line.max(1)))
}

/// The open refresh pull request that holds the finding's edit.
pub(super) fn open_pull(repository: &Repository, finding: &FindingRecord) -> Option<u64> {
    let mut open = repository
        .record
        .pull_requests
        .iter()
        .map(|pull| pull.number);
    open.find(|number| Some(*number) == finding.proposed_in)
}

fn place(repository: &Repository, finding: &FindingRecord) -> Markup {
    let label = format!("{}:{}", finding.file, finding.line.max(1));
    outside_link(line_url(repository, finding).as_deref(), &label)
}

pub(super) fn false_claim_table(repository: &Repository, findings: &[FindingRecord]) -> Markup {
    let row = |finding: &FindingRecord| {
        [
            html! { (place(repository, finding)) small { (finding.pattern) } },
            status(finding),
            html! { code { (finding.claim) } small { (finding.evidence) } (proof(repository, finding)) },
            next_step(repository, finding),
        ]
    };
    let headings = ["Where", "Status", "Claim and evidence", "What to do"];
    html! {
        p.faint #legend {
            strong { "Wrong" } " is false, with one clear replacement. " strong { "Stale" } " is false, with none. "
            strong { "Likely false" } " is not proven, and by default fails no check."
        }
        (table(headings, findings.iter().map(row)))
    }
}

pub(super) fn advice_table(repository: &Repository, advice: &[FindingRecord]) -> Markup {
    let row = |finding: &FindingRecord| {
        [
            place(repository, finding),
            html! { span.pill { (finding.pattern) } },
            html! { (finding.evidence) },
        ]
    };
    table(["Where", "Kind", "Advice"], advice.iter().map(row))
}

fn status(finding: &FindingRecord) -> Markup {
    html! {
        @match finding.confidence.as_deref() {
            Some("likely") => span.pill.warn { "likely false" },
            _ => span.pill.bad { (finding.status) },
        }
        @if let Some(at) = finding.broken_at() {
            small { "since " span.tight { (day(at)) } }
        } @else if let Some(at) = finding.reported_at {
            small { "since " span.tight { (day(at)) } " or earlier" }
        }
    }
}

/// The pull request that brought the proving commit.
pub(super) fn proving_pull(finding: &FindingRecord) -> Option<u64> {
    /// The subjects that GitHub gives to a merge and to a squash.
    static MERGED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^Merge pull request #(\d+)|\(#(\d+)\)$").expect("a valid pattern")
    });
    let found = MERGED.captures(finding.commit.as_ref()?.subject.trim())?;
    let (_, [number]) = found.extract();
    number.parse().ok()
}

fn proof(repository: &Repository, finding: &FindingRecord) -> Markup {
    let Some(commit) = &finding.commit else {
        return html! {};
    };
    html! {
        small {
            @if commit.wrote_claim { "Written in " } @else { "Commit " }
            (repository.commit_link(&commit.id))
            @if let Some(number) = proving_pull(finding) { ", from " (repository.numbered_link("pull", number)) }
            ": " q { (commit.subject) }
        }
    }
}

fn next_step(repository: &Repository, finding: &FindingRecord) -> Markup {
    let pull = |number| repository.numbered_link("pull", number);
    let by_hand = html! { "run " code { "acs fix" } " in a clone." };
    html! {
        @if let Some(fix) = finding.proposed_fix.as_deref().filter(|fix| !fix.is_empty()) {
            div { "It should be " code { (fix) } }
        }
        @if let Some(number) = open_pull(repository, finding) {
            div { "Merge " (pull(number)) ", which has the edit." }
        } @else if let Some(source) = &finding.managed_by {
            div { "This text is generated or vendored. Mend it at its source: " (source) }
        } @else if !finding.offers.is_empty() {
            (offers(repository, finding))
        } @else if let Some(number) = finding.proposed_in {
            div { "The edit was in " (pull(number)) ", which is closed. Reopen it, or " (by_hand) }
        } @else if finding.turned_down {
            div { "A pull request with the edit was closed. Reopen it, or " (by_hand) }
        } @else if finding.fingerprint.is_empty() {
            div { "An earlier release found this. The next sweep says what to do." }
        } @else {
            div { "No pull request has the edit yet. Comment " code { "/acs sync" } " on any issue, or " (by_hand) }
        }
    }
}

fn offers(repository: &Repository, finding: &FindingRecord) -> Markup {
    html! {
        div {
            "It has no certain edit. Mend the line, or comment on "
            @match repository.record.issue {
                Some(number) => (repository.numbered_link("issues", number)),
                None => (outside_link(repository.url(["issues"]).as_deref(), "any issue")),
            }
            ":"
        }
        ul.offers {
            @for offer in &finding.offers {
                li {
                    @for event in Parser::new(offer) {
                        @match event {
                            Event::Code(text) => (command(&text)),
                            Event::Text(text) => (&*text),
                            _ => {}
                        }
                    }
                }
            }
        }
    }
}
