//! Shared sections: who has which version, who refused it, and who is waiting.

use std::collections::BTreeMap;

use axum::Extension;
use maud::{Markup, html};

use super::estate::Repository;
use super::layout::{empty, message, table};
use super::{PageResult, Section, Visit};
use crate::config::Workflow;
use crate::store::{SectionRecord, SectionState};

type Row<'a> = (&'a Repository, &'a SectionRecord);

/// With the word for it in an address, its label and its tone.
const STATES: [(SectionState, &str, &str, &str); 5] = [
    (SectionState::Applied, "applied", "Up to date", "good"),
    (SectionState::Waiting, "waiting", "Waiting", "warn"),
    (SectionState::Refused, "refused", "Refused", "bad"),
    (SectionState::Blocked, "conflict", "In conflict", "bad"),
    (SectionState::OutOfScope, "out-of-scope", "Out of scope", ""),
];

pub(super) async fn show(Extension(visit): Extension<Visit>) -> PageResult {
    let all = Repository::all(&visit.app.store).await?;
    let mut rows: Vec<Row> = Vec::new();
    for repository in &all {
        let sections = repository.record.sections.iter();
        rows.extend(sections.map(|section| (repository, section)));
    }
    rows.sort_by_key(|(it, section)| (section.state, &section.id, &it.record.full_name));
    let mut versions: BTreeMap<[&str; 3], Vec<SectionState>> = BTreeMap::new();
    for (repository, section) in &rows {
        let key = [repository.record.owner(), &section.id, &section.version];
        versions.entry(key).or_default().push(section.state);
    }
    let count = rows.len();
    rows.retain(|row| is_chosen(&visit, row));
    let (shown, pages) = visit.paged("repositories", &rows);
    let [a, b, c, d, e] = STATES.map(|(_, _, label, _)| label);
    let content = html! {
        h1 { "Shared sections" }
        p.faint { "The sections that a delta log gives word for word, as of each repository's last sweep." }
        @if versions.is_empty() {
            div.card.padded {
                p { "No section is shared yet. An organisation can write a section of its instructions once, and have the App propose it to every repository." }
                p { (message("Keep the sections in `deltas.md` of the organisation's `.github` repository, and add this to its `.github/acs.yml`:")) }
                pre { "patch:\n  deltas: deltas.md" }
                (message("The next sweep fills this page. `docs/patch.md` in the source of acs gives the format of that file."))
            }
        } @else {
            div #versions {
                (table(["Section", "Owner", a, b, c, d, e], versions.iter().map(|(key, states)| totals(key, states))))
            }
            div #repositories {
                h2 { "Repositories" }
                @if rows.len() < count {
                    p.toolbar { span.faint { (rows.len()) " of " (count) } a.button href="/sections" { "Show all" } }
                }
                @if shown.is_empty() {
                    (empty("No repository matches."))
                } @else {
                    (table(["Repository", "Section", "Has", "State", "Next"], shown.iter().map(standing)))
                }
                (pages)
            }
        }
    };
    Ok(visit.page(Section::Shared, "Shared sections", content))
}

fn is_chosen(visit: &Visit, (repository, section): &Row) -> bool {
    let state = STATES.iter().find(|(state, ..)| *state == section.state);
    let values = [
        ("owner", repository.record.owner()),
        ("id", &section.id),
        ("version", &section.version),
        ("state", state.map_or("", |(_, word, ..)| word)),
    ];
    (values.iter()).all(|(name, value)| ["", value].contains(&visit.parameter(name)))
}

fn totals([owner, id, version]: &[&str; 3], states: &[SectionState]) -> [Markup; 7] {
    let [a, b, c, d, e] = STATES.map(|(state, word, label, _)| {
        let number = states.iter().filter(|own| **own == state).count();
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("owner", owner), ("id", id), ("version", version), ("state", &word)])
            .finish();
        html! {
            @if number == 0 { span.faint { "0" } } @else {
                a.button href={ "/sections?" (query) "#repositories" } aria-label={ (label) ": " (number) } { (number) }
            }
        }
    });
    let name = html! { code { (id) } " " (version) };
    [name, html! { (owner) }, a, b, c, d, e]
}

fn standing((repository, section): &Row) -> [Markup; 5] {
    let mut pulls = repository.record.pull_requests.iter();
    let pull = pulls.find(|pull| pull.workflow == Workflow::Patch.name());
    let state = STATES.iter().find(|(state, ..)| *state == section.state);
    let next = html! {
        @match (section.state, pull) {
            (SectionState::Waiting, Some(pull)) => { "Merge " (repository.numbered_link("pull", pull.number)) },
            (SectionState::Waiting, None) => "No pull request is open. The next sweep opens one, or sees how it ended.",
            (SectionState::Refused, _) => { "Reopen its pull request, or comment " code { "/acs patch approve " (section.id) } },
            (SectionState::Blocked, _) => { "Comment " code { "/acs patch" } " to see it: " (section.reason.as_deref().unwrap_or_default()) },
            _ => (section.reason.as_deref().unwrap_or_default()),
        }
    };
    [
        html! { a href=(repository.page()) { (repository.record.full_name) } },
        html! { code { (section.id) } " " (section.version) },
        html! { @if let Some(version) = &section.has { (version) } @else { span.faint { "none" } } },
        html! { @if let Some((_, _, label, tone)) = state { span class={ "pill " (tone) } { (label) } } },
        next,
    ]
}
