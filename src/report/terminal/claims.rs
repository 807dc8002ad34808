//! False claims with their source: one block for each cause.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::current;
use super::helps::Helps;
use crate::engine::finding::{Finding, Lead, LeadKind};
use crate::engine::plan::Plan;
use crate::report::causes::{self, Cause};
use crate::report::commands::Commands;
use crate::report::escape::plain;
use crate::report::remedy::Remedies;
use crate::report::wording::{doubt, excerpt, suggestions};

/// How many characters of a line are kept after the claim.
const MARGIN: usize = 200;
/// So many leads of one cause are shown, and so many names of one lead.
const LEADS: usize = 40;
const NAMES: usize = 40;
/// A longer note is printed once in a report.
const REPEATED_BYTES: usize = 200;
/// How many characters of a commit's id the evidence has at least.
const SHORT_ID: usize = 7;

pub(super) fn render(plan: &Plan, commands: &Commands) -> String {
    let (remedies, helps) = (Remedies::of(plan), Helps::of(plan, commands));
    let grade = |finding: &&Finding| (!finding.fails_check, finding.is_likely());
    let mut findings: Vec<&Finding> = current(plan).collect();
    findings.sort_by_key(grade);
    let mut told = HashSet::new();
    let block = |cause: Cause| {
        let label = |finding: &Finding| match (&finding.proposed_fix, remedies.get(finding)) {
            (Some(fix), _) => Some(format!("should be {}", plain(fix))),
            (None, Some(_)) => Some("this entry can be removed".to_owned()),
            (None, None) => suggestions(finding, plain).map(|new| format!("perhaps {new}")),
        };
        let mut open = cause.findings.clone();
        open.retain(|finding| remedies.get(finding).is_none());
        let own = helps.lines(&open).into_iter();
        let group =
            group(&cause, label, &mut told).elements(own.map(|help| Level::HELP.message(help)));
        let mentions = cause.findings.iter().flat_map(|it| &it.mentions);
        let mentions = helps.mentions(mentions).map(|it| Level::NOTE.message(it));
        draw(group.elements(mentions)) + "\n\n"
    };
    let grades = findings.chunk_by(|a, b| grade(a) == grade(b));
    let causes = grades.flat_map(|alike| causes::group(alike.iter().copied()));
    causes.map(block).collect()
}

/// The lines that still name what was mended.
pub(super) fn mentions(mentions: &[Finding], left: &Plan, commands: &Commands) -> String {
    let text = Helps::of(left, commands).mentions(mentions.iter());
    text.map_or(String::new(), |text| format!("note: {text}\n\n"))
}

/// One claim, for a person who is about to decide on it.
pub(crate) fn question(finding: &Finding) -> String {
    let causes = causes::group([finding]);
    let blocks = causes
        .iter()
        .map(|cause| draw(group(cause, |_| None, &mut HashSet::new())));
    blocks.collect()
}

fn draw(group: Group) -> String {
    Renderer::styled().hyperlink(false).render(&[group])
}

/// The first place with its source, and a line for each other.
fn group(
    cause: &Cause,
    label: impl Fn(&Finding) -> Option<String>,
    told: &mut HashSet<String>,
) -> Group<'static> {
    let (first, others) = (cause.findings[0], &cause.findings[1..]);
    let level = match first.fails_check {
        true => Level::ERROR,
        false => Level::WARNING,
    };
    let remarked = |finding: &Finding| {
        let parts = label(finding)
            .into_iter()
            .chain(cause.remark(finding).map(plain));
        parts.reduce(|label, remark| format!("{label}; {remark}"))
    };
    let group = level
        .primary_title(plain(&cause.summary))
        .id(first.pattern.to_string())
        .element(snippet(first, remarked(first)));
    let also = |finding: &&Finding| {
        let (file, claim) = (plain(&finding.file), plain(&finding.claim));
        if finding.source_line == first.source_line
            && finding.column == first.column
            && remarked(finding) == remarked(first)
        {
            return format!("{file}:{}: the same line", finding.line);
        }
        let label = remarked(finding).map_or(String::new(), |label| format!(": {label}"));
        // Whoever is to delete or rewrite it must see what else the line says.
        let line = excerpt(finding).filter(|_| finding.replacements().is_empty());
        let line = line.map_or(String::new(), |line| format!("\n    {}", plain(&line)));
        format!("{file}:{}: {claim}{label}{line}", finding.line)
    };
    let also: Vec<String> = others.iter().map(also).collect();
    let also = (!also.is_empty()).then(|| Level::NOTE.with_name("also").message(also.join("\n")));
    let is_open = |finding: &Finding| label(finding).is_none();
    let once = |note: String| match note.split_once(':') {
        Some((opening, _)) if note.len() > REPEATED_BYTES && !told.insert(note.clone()) => {
            format!("{opening}: as above")
        }
        _ => note,
    };
    let notes = notes(cause)
        .into_iter()
        .chain(leads(cause, is_open).into_iter().map(once));
    group
        .elements(also)
        .elements(notes.map(|note| Level::NOTE.message(note)))
}

fn snippet(
    finding: &Finding,
    label: Option<String>,
) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
    let characters = || finding.source_line.chars();
    let start = finding.column.saturating_sub(1);
    let before: String = characters().take(start).collect();
    let after = characters().skip(start + finding.claim.chars().count());
    let (before, claim) = (plain(&before), plain(&finding.claim));
    let source = before.clone() + &claim + &plain(&after.take(MARGIN).collect::<String>());
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + claim.len());
    Snippet::source(source)
        .path(plain(&finding.file))
        .line_start(finding.line)
        .annotation(mark.label(label))
}

/// The commit's subject, the doubts and the owners of the text, each once.
fn notes(cause: &Cause) -> Vec<String> {
    let commit = cause.commit.and_then(|commit| {
        let id = commit.id.get(..SHORT_ID)?;
        let subject = plain(&commit.title);
        (cause.summary.contains(id)).then(|| format!("{id} is \"{subject}\""))
    });
    let doubts = cause.findings.iter().filter_map(|finding| doubt(finding));
    let owners = cause.findings.iter().filter_map(|finding| {
        let source = plain(finding.managed_by.as_ref()?);
        let text = match cause.findings.len() {
            1 => "this text".to_owned(),
            _ => format!("the text in {}", plain(&finding.file)),
        };
        Some(format!("{text} comes from {source}, so fix it there"))
    });
    let mut notes = Vec::new();
    for note in commit.into_iter().chain(doubts).chain(owners) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

/// What a reader needs in order to choose a step: what may have taken the thing's place, and for a
/// step that takes their own words, what the repository has there today.
fn leads(cause: &Cause, is_open: impl Fn(&Finding) -> bool) -> Vec<String> {
    let listed = |texts: &[String]| {
        let shown: Vec<String> = texts.iter().take(NAMES).map(|it| plain(it)).collect();
        let rest = (texts.len() > NAMES).then(|| format!(" and {} more", texts.len() - NAMES));
        shown.join(", ") + &rest.unwrap_or_default()
    };
    let note = |lead: &Lead| {
        let place: String = lead
            .place
            .iter()
            .map(|it| format!(" {}", plain(it)))
            .collect();
        let texts = match lead.kind {
            LeadKind::Candidates | LeadKind::Contents | LeadKind::Caution => {
                format!(" {}", listed(&lead.texts))
            }
            LeadKind::Remarks | LeadKind::Nearby if lead.texts.len() == 1 => {
                format!(" {}", plain(&lead.texts[0]))
            }
            LeadKind::Source | LeadKind::Remarks | LeadKind::Nearby => {
                (lead.texts.iter().map(|it| format!("\n  {}", plain(it)))).collect()
            }
        };
        format!("{}{place}:{texts}", lead.label.to_lowercase())
    };
    let mut notes = Vec::new();
    for finding in &cause.findings {
        if finding.proposed_fix.is_some() {
            let nearby = finding
                .leads
                .iter()
                .filter(|it| it.kind == LeadKind::Nearby);
            notes.extend(nearby.map(note));
            continue;
        }
        let is_suggested = !finding.suggestions.is_empty();
        if !finding.heirs.is_empty() && !is_suggested {
            let (claim, heirs) = (plain(&finding.claim), listed(&finding.heirs));
            notes.push(format!("{claim} may live on in {heirs}"));
        }
        let needs_words = finding.steps.first().is_some_and(|it| it.how.is_unfilled());
        let is_lost = finding.need.is_none() && finding.moved_to.is_none() && is_open(finding);
        let helpful = finding.leads.iter().filter(|lead| match lead.kind {
            LeadKind::Remarks | LeadKind::Caution | LeadKind::Nearby => true,
            LeadKind::Candidates => !is_suggested,
            LeadKind::Source => needs_words,
            LeadKind::Contents => is_lost || needs_words,
        });
        notes.extend(helpful.map(note));
    }
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes.truncate(LEADS);
    notes
}
