//! Two copies of the same instructions, of which only one was updated.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::subject::{MOST_FINDINGS, Subject};
use crate::engine::copies::{self, Reach, Synced, quote, quote_difference};
use crate::engine::discovery::ContextFile;
use crate::engine::document::{Line, Zone};
use crate::engine::finding::{Finding, Pattern};
use crate::engine::known::tools::TOOLS;
use crate::engine::path;
use crate::engine::repo::Repo;

const FEWEST_LINES: usize = 8;
const SHARED_PERCENT: usize = 80;
/// A folder has one main file for each tool, so this is enough to compare them all.
const MOST_ORIGINALS: usize = 6;

/// `known` are the differences that are reported already.
pub(crate) fn check(
    Lagging(mut findings, lagging): Lagging,
    subjects: &[Subject],
    known: &[Finding],
) -> Vec<Finding> {
    let others = subjects
        .iter()
        .filter(|it| !lagging.contains(it.file.path()));
    findings.extend(near_copies(others, known));
    findings
}

/// What history shows that one copy lacks, and the paths that are out of step.
#[derive(Default)]
pub(crate) struct Lagging(Vec<Finding>, FxHashSet<String>);

/// It needs no claims, so it can run beside their check.
pub(crate) fn left_behind(repo: &dyn Repo, files: &[ContextFile]) -> Lagging {
    let skill_or_file = |file| copies::skill_of(repo, file).unwrap_or(file);
    let checked = files.iter().map(|it| skill_or_file(it.path()));
    let checked: FxHashSet<&str> = checked.collect();
    let is_checked = |path: &str| checked.contains(path);
    let lags = copies::survey(repo, Reach::AtHand, &[], &Synced::new(), &is_checked).lags;
    let (mut by_place, mut lagging) = (BTreeMap::new(), FxHashSet::default());
    for lag in lags {
        lagging.extend(lag.paths);
        for found in lag.differences.into_iter().take(MOST_FINDINGS) {
            let place = (found.finding.file.clone(), found.finding.line);
            let (_, copies) = by_place.entry(place).or_insert((found.finding, 0));
            *copies += 1;
        }
    }
    let finding = |(mut finding, copies): (Finding, usize)| {
        if copies > 1 {
            finding.evidence += &format!(" ({copies} copies differ here)");
        }
        finding
    };
    Lagging(by_place.into_values().map(finding).collect(), lagging)
}

/// Files that are much alike, where history does not say which is behind.
fn near_copies<'a>(
    subjects: impl Iterator<Item = &'a Subject<'a>>,
    known: &[Finding],
) -> Vec<Finding> {
    let known: FxHashSet<(&str, usize)> = known
        .iter()
        .map(|finding| (finding.file.as_str(), finding.line))
        .collect();
    let mut by_home: BTreeMap<&str, Vec<&Subject>> = BTreeMap::new();
    for subject in subjects.filter(|subject| subject.role.is_some()) {
        by_home.entry(&subject.file.home).or_default().push(subject);
    }
    let mut findings = Vec::new();
    for mut group in by_home.into_values() {
        group.sort_by_key(|subject| {
            let canonical = subject.results.canonical;
            canonical.is_none_or(|canonical| canonical.path() != subject.file.path())
        });
        for (index, copy) in group.iter().enumerate() {
            let mut originals = group[..index.min(MOST_ORIGINALS)].iter();
            findings.extend(originals.find_map(|original| compare(original, copy, &known)));
        }
    }
    findings
}

fn compare(
    original: &Subject,
    copy: &Subject,
    known: &FxHashSet<(&str, usize)>,
) -> Option<Finding> {
    let (theirs, ours) = (filled_lines(original), filled_lines(copy));
    let (only_theirs, only_ours) = (not_in(&theirs, &ours), not_in(&ours, &theirs));
    let shared = ours.len() - only_ours.len();
    if shared < FEWEST_LINES || shared * 100 < ours.len().max(theirs.len()) * SHARED_PERCENT {
        return None;
    }
    let matters = |(_, text): &(&Line, &str)| !names_a_tool(text);
    let only_theirs: Vec<_> = only_theirs.into_iter().filter(matters).collect();
    let only_ours: Vec<_> = only_ours.into_iter().filter(matters).collect();
    let is_known = |(line, _): &(&Line, &str)| known.contains(&(copy.file.path(), line.number));
    if only_theirs.len() <= only_ours.len() && only_ours.iter().all(is_known) {
        return None;
    }
    let source = original.file.path();
    let ours = only_ours.first();
    let theirs = match ours {
        Some((_, text)) => counterpart(text, &only_theirs),
        None => only_theirs.first(),
    };
    let difference = match (ours, theirs) {
        (Some((_, ours)), Some((line, theirs))) => {
            let (ours, theirs) = quote_difference(ours, theirs);
            format!("says {ours} where its line {} says {theirs}", line.number)
        }
        (Some((_, ours)), None) => format!("only this one says {}", quote(ours)),
        (None, Some((line, theirs))) => {
            format!("lacks its line {}, {}", line.number, quote(theirs))
        }
        (None, None) => return None,
    };
    let more = match only_ours.len().max(only_theirs.len()) - 1 {
        0 => String::new(),
        more => format!(" ({more} more differ)"),
    };
    let import = match path::file_name(source) {
        "CLAUDE.md" => path::relative(path::parent(source), copy.file.path()),
        _ => path::relative(path::parent(copy.file.path()), source),
    };
    let evidence = format!(
        "a near copy of {source}, but {difference}{more}; keep one text, and import it with @{import} or a symlink"
    );
    let span = ours.map_or(0..0, |(_, text)| copy.document.span_of(text));
    let check = "agrees with its copy";
    Some(Finding::advisory(
        copy.document,
        span,
        Pattern::Divergence,
        check,
        evidence,
    ))
}

/// Lines with words, but for the title.
fn filled_lines<'a>(subject: &Subject<'a>) -> Vec<(&'a Line, &'a str)> {
    let document = subject.document;
    let lines = document.lines.iter().filter(|line| match line.zone {
        Zone::Comment | Zone::FrontMatter => false,
        Zone::Heading => line.heading != Some(0),
        _ => true,
    });
    lines
        .map(|line| (line, document.line_text(line).trim()))
        .filter(|(_, text)| text.contains(char::is_alphanumeric))
        .collect()
}

fn not_in<'a>(lines: &[(&'a Line, &'a str)], others: &[(&Line, &str)]) -> Vec<(&'a Line, &'a str)> {
    let others: FxHashSet<&str> = others.iter().map(|(_, text)| *text).collect();
    let lines = lines.iter().copied();
    lines.filter(|(_, text)| !others.contains(text)).collect()
}

/// The line that `text` was most likely changed from. A sole candidate needs no likeness.
fn counterpart<'a, 'b>(
    text: &str,
    lines: &'b [(&'a Line, &'a str)],
) -> Option<&'b (&'a Line, &'a str)> {
    let text = quote(text);
    let is_alike = |(_, other): &&(&Line, &str)| strsim::sorensen_dice(&text, &quote(other)) > 0.5;
    lines.iter().find(|line| lines.len() == 1 || is_alike(line))
}

/// A line that names its own tool or file differs on purpose.
fn names_a_tool(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let is_tool = |word: &str| {
        TOOLS
            .iter()
            .any(|tool| tool.id == word.trim_end_matches("rules"))
    };
    line.contains("agents.md") || line.split(|c: char| !c.is_ascii_alphabetic()).any(is_tool)
}
