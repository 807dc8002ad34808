//! For a list that has changed: what its newcomers are for, and which other lines must follow it.

use super::heirs::members;
use super::{Hints, nearby};
use crate::engine::claims::leads::places::existed;
use crate::engine::claims::leads::source::{capped, excerpt, outline};
use crate::engine::claims::names::roles::definitions;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::finding::LeadKind::{Caution, Contents, Remarks, Source};
use crate::engine::finding::{Finding, Lead};
use crate::engine::known::files::is_code;
use crate::engine::path;
use crate::engine::plan::PLACEHOLDER;
use crate::engine::source::words;
use crate::engine::text::{find_whole, line_number};

const MAX_NEWCOMERS: usize = 10;
const MAX_LINES: usize = 3;
/// A shorter name is in a line by chance.
const TELLING_LENGTH: usize = 5;

impl Hints<'_> {
    pub(super) fn for_list(&self, document: &Document, finding: &mut Finding) {
        finding.leads.extend(self.other_type(document, finding));
        if finding.need.is_none() {
            finding.leads.extend(self.rejoined(finding));
            return finding.leads.extend(moved_in(document, finding));
        }
        if finding
            .missing_lines()
            .iter()
            .any(|it| it.contains(PLACEHOLDER))
        {
            self.introduce(finding);
        }
        finding.leads.extend(parallel(document, finding));
    }

    /// The line may be about a type beside the one that had the same members, which need not have changed.
    fn other_type(&self, document: &Document, finding: &Finding) -> Option<Lead> {
        let bound = finding.evidence.strip_prefix('`')?.split('`').next()?;
        let line = document.line_at(finding.span.start);
        let first = document
            .code_spans_in(&(line.span.start..finding.span.start))
            .first()?;
        let name = document.slice(first).trim_matches('`');
        if names(document, line, bound) || !(name.contains(bound) || bound.contains(name)) {
            return None;
        }
        let homes = self.likely_homes(finding.subject.as_deref()?, finding);
        let mut texts = homes.iter().filter_map(|it| self.text(0, it));
        let (at, text) = texts.find_map(|text| {
            let at = definitions(&text, name).next()?;
            Some((at, text))
        })?;
        let own = members(&text, line_number(&text, at) - 1);
        let mut gained = finding
            .evidence
            .split_once("has gained")?
            .1
            .split('`')
            .skip(1)
            .step_by(2);
        if gained.all(|new| own.iter().any(|it| words(it).any(|word| word == new))) {
            return None;
        }
        let own = capped(own.into_iter().map(excerpt).collect(), 2 * MAX_NEWCOMERS);
        let label = "The line names another type, and these are the members of";
        Lead::new(Caution, label, Some(name.to_owned()), own)
    }

    /// A file without comments says little of itself, but the commit that added it says what it is for.
    fn introduce(&self, finding: &mut Finding) {
        let (cx, home) = (self.cx, finding.subject.clone().unwrap_or_default());
        let leads = finding
            .leads
            .iter()
            .filter(|it| matches!(it.kind, Source | Contents));
        let places = leads.filter_map(|it| Some(it.place.as_deref()?.trim_end_matches('/')));
        let places = places.filter(|it| path::parent(it) == home && cx.tree.contains(it));
        let (mut titles, mut outlines) = (Vec::<(Vec<&str>, &str)>::new(), Vec::new());
        for place in places.take(MAX_NEWCOMERS) {
            let age = cx.repo.oldest_where(0, &mut |age| existed(cx, age, place));
            let commit = cx
                .repo
                .commit(age)
                .filter(|_| cx.repo.commit(age + 1).is_some());
            if let Some(commit) = commit.filter(|it| it.id.is_some()) {
                let name = path::file_name(place);
                match titles.iter_mut().find(|it| it.1 == commit.title()) {
                    Some((names, _)) => names.push(name),
                    None => titles.push((vec![name], commit.title())),
                }
            }
            let mut code = cx.tree.under(place).iter().filter(|it| is_code(&it.path));
            if let Some(only) = code.next().filter(|_| code.next().is_none()) {
                let text = self.text(0, &only.path).unwrap_or_default();
                let own = outline("New, at", &only.path, &text);
                outlines.extend(own.filter(|it| it.texts.len() > 1));
            }
        }
        let titles =
            (titles.iter()).map(|(names, it)| format!("{}: {}", names.join(", "), excerpt(it)));
        let titles = Lead::new(
            Remarks,
            "The commits that added them",
            None,
            titles.collect(),
        );
        finding.leads.extend(outlines.into_iter().chain(titles));
    }
}

/// The section's other lines that name what took a member's place. It may have left their list for this one.
fn moved_in(document: &Document, finding: &Finding) -> Vec<Lead> {
    let Some(new) = finding.suggestions.first() else {
        return Vec::new();
    };
    let section = document.lines[super::absent::section(document, &finding.span)].iter();
    let others = section.filter(|it| it.number != finding.line && names(document, it, new));
    let label = "The newcomer is named already, at";
    let leads = others.filter_map(|it| nearby::lead(document, label, it));
    leads.take(MAX_LINES).collect()
}

/// The entries of other lists, tables and diagrams that open with this list's last member.
fn parallel(document: &Document, finding: &Finding) -> Vec<Lead> {
    let name = words(&finding.claim).next().unwrap_or_default();
    if name.len() < TELLING_LENGTH || finding.missing_lines().is_empty() {
        return Vec::new();
    }
    let own = document.line_at(finding.span.start);
    let is_entry = |line: &&Line| {
        let text = document.line_text(line);
        let mut pieces = text
            .split_whitespace()
            .filter(|it| it.contains(char::is_alphabetic));
        (line.item.is_some() || line.zone == Zone::TableRow)
            && line.heading != own.heading
            && pieces
                .next()
                .is_some_and(|it| words(it).any(|word| word == name))
    };
    let label = "Another list may lack them too, at";
    let entries = document.lines.iter().filter(is_entry);
    let leads = entries.filter_map(|it| nearby::lead(document, label, it));
    leads.take(MAX_LINES).collect()
}

fn names(document: &Document, line: &Line, name: &str) -> bool {
    find_whole(document.line_text(line), name).next().is_some()
}
