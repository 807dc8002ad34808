//! The lines near a claim that its mend may leave false, though they make no claim that can be checked.

use crate::engine::claims::leads::source::excerpt;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::finding::{DENIAL_CHECK, Finding, Lead, LeadKind, Need};
use crate::engine::grading::{Cue, mentions};
use crate::engine::plan::{Mend, Part};
use crate::engine::text::{find_whole, is_one_of};

/// So many lines after a denial may build on it.
const REACH: usize = 8;
const MAX_LINES: usize = 4;
const NUMBERS: [&str; 8] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine",
];
const SEVERAL: &str = "both multiple several variants alternatives either";

pub(super) fn add(document: &Document, finding: &mut Finding) {
    let line = document.line_at(finding.span.start);
    if finding.check == DENIAL_CHECK {
        let later = document.lines.iter().skip(line.number).take(REACH);
        let planned =
            later.filter(|it| it.is_text() && mentions(document.line_text(it), Cue::Planned));
        let leads = planned.filter_map(|it| lead(document, "Still a plan, at", it));
        return finding.leads.extend(leads.take(MAX_LINES));
    }
    let gains = matches!(finding.need, Some(Need::Members(_)));
    let mut steps = finding.steps.iter();
    let loses = steps.any(|it| matches!(it.how, Mend::Delete(Part::Line | Part::Entry)));
    let Some(size) = entries(document, line).filter(|_| gains || loses) else {
        return;
    };
    let counts = |it: &&Line| {
        let text = document
            .line_text(it)
            .trim_start_matches(['#', ' ', '*'])
            .to_lowercase();
        // The number of a section or a step counts nothing.
        let is_counted = |number: &str| {
            find_whole(&text, number).any(|at| !text[at + number.len()..].starts_with(['.', ':']))
        };
        let is_several = || {
            text.split(|c: char| !c.is_alphabetic())
                .any(|it| is_one_of(it, SEVERAL))
        };
        size > 1
            && (is_counted(&size.to_string())
                || NUMBERS.get(size - 2).is_some_and(|it| is_counted(it))
                || (size == 2 && !gains && is_several()))
    };
    let heading = line
        .heading
        .map(|it| &document.lines[document.headings[it].line]);
    let mut above = Vec::from_iter(document.lead_in(line).into_iter().chain(heading));
    above.dedup_by_key(|it| it.number);
    let leads = above.into_iter().filter(counts);
    (finding.leads).extend(leads.filter_map(|it| lead(document, "Its list is counted at", it)));
}

pub(super) fn lead(document: &Document, label: &'static str, line: &Line) -> Option<Lead> {
    let place = Some(format!("{}:{}", document.path, line.number));
    let text = vec![excerpt(document.line_text(line))];
    Lead::new(LeadKind::Nearby, label, place, text)
}

/// How many items its list has, or rows its table.
fn entries(document: &Document, line: &Line) -> Option<usize> {
    match document.items_around(line).next() {
        Some(own) => {
            let later = document.items[own.first_sibling..].iter();
            Some(
                later
                    .filter(|it| it.first_sibling == own.first_sibling)
                    .count(),
            )
        }
        None => (line.zone == Zone::TableRow).then(|| line.block.len().saturating_sub(2)),
    }
}
