//! Text that records a past stage of the project. Today's facts would make it false.

use crate::engine::claims::leads::source::excerpt;
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Lead, LeadKind};
use crate::engine::text::is_one_of;

const STAGES: &str =
    "stage phase sprint milestone iteration wave session round ticket issue pr story epic task";
const CHANGES: &str = "added removed gained bumped raised renamed replaced dropped introduced \
    landed shipped migrated fixed implemented completed deleted";
/// No more of an entry is read, in lines.
const REACH: usize = 12;
/// A label names its stage within so many words.
const LABEL_WORDS: usize = 3;

pub(super) fn add(document: &Document, finding: &mut Finding) {
    let Some(sign) = sign(document, finding) else {
        return;
    };
    let label = "It reads as a record of a past stage, which today's facts would make false";
    (finding.leads).splice(..0, Lead::new(LeadKind::Remarks, label, None, vec![sign]));
    finding.is_record = true;
}

fn sign(document: &Document, finding: &Finding) -> Option<String> {
    let line = Some(document.line_at(finding.span.start)).filter(|it| it.is_text())?;
    let after = document.slice(&(finding.span.end..line.span.end.max(finding.span.end)));
    if finding.claim.ends_with(|c: char| c.is_ascii_digit()) && leads_to_figure(after) {
        return Some("it is the old value before an arrow".to_owned());
    }
    let (before, after) = document.sentence(&finding.span);
    // A sentence without a subject, as in a log: "Removed the cache".
    if tokens(before)
        .next()
        .is_some_and(|it| is_one_of(&it, "added removed renamed dropped"))
    {
        return Some(format!("it tells of a change: {}", excerpt(before)));
    }
    let index = line.number - 1;
    let near = line.block.start.max(index.saturating_sub(REACH))..line.block.end.min(index + REACH);
    let entry =
        match line.block.contains(&index) && document.column_title(line.span.start).is_none() {
            true => document.slice(&document.whole_lines(near)),
            false => after,
        };
    let has_step = entry
        .char_indices()
        .any(|(at, c)| c.is_ascii_digit() && leads_to_figure(&entry[at + 1..]));
    // The stages of a pipeline are numbered too, and are told in the present.
    let is_past = has_step || tokens(entry).any(|it| is_one_of(&it, CHANGES));
    let items = document.items_around(line).map(|it| it.lines.start);
    let heading = document.headings_above(line).take(1).map(|it| it.line);
    let labels = items
        .chain(heading)
        .map(|it| document.line_text(&document.lines[it]));
    let label = labels.into_iter().find(|it| is_past && names_stage(it))?;
    Some(format!("it tells of changes under {}", excerpt(label)))
}

fn leads_to_figure(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '`']);
    let rest = ["→", "->"].iter().find_map(|it| text.strip_prefix(it));
    rest.is_some_and(|it| {
        it.trim_start_matches([' ', '`', 'v'])
            .starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The words outside code spans.
fn tokens(text: &str) -> impl Iterator<Item = String> {
    let all = text
        .split('`')
        .step_by(2)
        .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
    all.filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// As "Stage 4b", "Issue #12" and "SHOP-12" do.
fn names_stage(label: &str) -> bool {
    let words = Vec::from_iter(tokens(label).take(LABEL_WORDS));
    let is_numbered = |pair: &[String]| {
        is_one_of(&pair[0], STAGES) && pair[1].contains(|c: char| c.is_ascii_digit())
    };
    let first = label.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_ticket = first.split_once('-').is_some_and(|(project, rest)| {
        project.len() > 1
            && project.chars().all(|c| c.is_ascii_uppercase())
            && rest.starts_with(|c: char| c.is_ascii_digit())
    });
    is_ticket || words.windows(2).any(is_numbered)
}
