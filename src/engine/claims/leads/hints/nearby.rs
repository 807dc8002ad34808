//! The lines near a claim that its mend may leave false, though they make no claim that can be checked.

use super::absent;
use crate::engine::claims::leads::source::{capped, excerpt};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::finding::{DENIAL_CHECK, Finding, Lead, LeadKind, Need};
use crate::engine::grading::{Cue, mentions};
use crate::engine::plan::{Mend, Part, Step};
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
    finding.leads.extend(outer_section(document, line, finding));
    let gains = matches!(finding.need, Some(Need::Members(..)));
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
    // Where more of the list is in doubt, so is its new size.
    let is_sure = finding.leads.iter().all(|it| it.label != absent::LABEL);
    let new = match finding.missing_lines().len() {
        0 => size.checked_sub(1).filter(|_| !gains),
        more => Some(size + more),
    };
    for line in above.into_iter().filter(counts) {
        finding
            .leads
            .extend(lead(document, "Its list is counted at", line));
        let option = new
            .filter(|_| is_sure)
            .and_then(|new| recount(document, line, size, new));
        let label = "To count it anew, add";
        (finding.leads).extend(Lead::new(
            LeadKind::Nearby,
            label,
            None,
            Vec::from_iter(option),
        ));
    }
}

/// The option that writes `new` for `old` in this line, with enough words to fit no other.
fn recount(document: &Document, line: &Line, old: usize, new: usize) -> Option<String> {
    let spelt = |number: usize| NUMBERS.get(number.checked_sub(2)?).copied();
    // One thing takes another form of its noun.
    let word = spelt(new).map_or_else(
        || (new > 1).then(|| new.to_string()),
        |it| Some(it.to_owned()),
    )?;
    let text = document.line_text(line);
    let lower = text.to_ascii_lowercase();
    let find = |number: &str| Some((find_whole(&lower, number).next()?, number.len()));
    let (start, length) = spelt(old)
        .and_then(find)
        .or_else(|| find(&old.to_string()))?;
    let number = match text[start..].chars().next()? {
        '0'..='9' => new.to_string(),
        'A'..='Z' => word[..1].to_uppercase() + &word[1..],
        _ => word,
    };
    let rest = &text[start + length..];
    let plain = rest
        .split(|c: char| !c.is_alphanumeric() && c != ' ')
        .next()?
        .trim_end();
    let ends = plain.match_indices(' ').map(|it| it.0).chain([plain.len()]);
    let mut phrases = ends
        .filter(|it| *it > 0)
        .map(|end| &text[start..start + length + end]);
    let phrase = phrases.find(|it| find_whole(document.content(), it).count() == 1)?;
    Some(format!("--also '{phrase}' '{number}{}'", &phrase[length..]))
}

/// For a claim in the only subsection of a section: what its deletion would leave of that.
fn outer_section(document: &Document, line: &Line, finding: &Finding) -> Option<Lead> {
    let deletes = |it: &Step| it.how == Mend::Delete(Part::Section);
    let may_go = finding.steps.iter().any(deletes)
        || (line.zone == Zone::Heading
            && finding.leads.iter().any(|it| it.kind == LeadKind::Caution));
    let own = line.heading.filter(|_| may_go)?;
    let outer = document.headings[own]
        .parent
        .filter(|it| it + 1 == own && *it > 0)?;
    let (outer, own) = (document.section(outer), document.section(own));
    let left = document.lines[outer.start..own.start].iter();
    let left = left.filter(|it| outer.end == own.end && !document.line_text(it).trim().is_empty());
    let left = left.map(|it| format!("{}: {}", it.number, excerpt(document.line_text(it))));
    let left = Some(capped(left.collect(), MAX_LINES)).filter(|it| it.len() > 1)?;
    let label = "Without this section, the one around it has only";
    Lead::new(LeadKind::Nearby, label, None, left)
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
