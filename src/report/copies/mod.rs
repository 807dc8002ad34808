//! `acs copies` as text, JSON and Markdown.

mod gaps;
mod links;

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub(crate) use links::{linked, links_json};

use super::escape::{code, fenced, plain, prose};
use super::json::envelope;
use super::wording::agreeing;
use crate::engine::copies::Kind;
use crate::engine::path;
use crate::engine::text::count;
use crate::workflows::copies::{Carried, Deed, Gap, Outcome, State};
use gaps::{choices, dismissal, excerpts, headline, listing};

pub(crate) const TITLE: &str = "docs: bring copies of agent instructions into step";
const KEPT: &str = "Differences that were there from the start, or are ignored, are kept.";
const NONE: &str = "No instructions or skills exist twice, links and imports aside.\n";

pub(crate) fn caveats(outcome: &Outcome) -> impl Iterator<Item = &str> {
    const LIMITED: &str = "History was limited, so a copy that fell behind earlier goes unseen; in a shallow clone, run `git fetch --unshallow`";
    let notes = outcome.notes.iter().map(String::as_str);
    notes.chain(outcome.history_ran_out.then_some(LIMITED))
}

/// `gaps` are the outcome's, before or after its edits.
pub(crate) fn json(outcome: &Outcome, gaps: &[Gap]) -> Value {
    envelope(json!({
        "in_step": gaps.is_empty(),
        "copies": outcome.copies,
        "differences": gaps,
        "writes": outcome.carried,
        "notes": outcome.notes,
        "history_limited": outcome.history_ran_out,
    }))
}

pub(crate) fn status(outcome: &Outcome, verbose: bool) -> String {
    let mut text = String::new();
    for copies in outcome.copies.iter().filter(|_| verbose) {
        let paths: Vec<String> = copies.paths.iter().map(|it| plain(it)).collect();
        text += &format!("Copies: {}\n", paths.join(", "));
    }
    if outcome.before.is_empty() {
        return text + &in_step(outcome);
    }
    text += &listing(&outcome.before, verbose);
    let mut warnings = outcome.before.iter().flat_map(|gap| &gap.warnings);
    if let Some(first) = warnings.next().filter(|_| !verbose) {
        text += &match warnings.next() {
            None => format!("If the difference is meant: {}\n", dismissal(first)),
            Some(_) => "If a difference is meant, `acs copies status --verbose` gives the command that keeps it.\n".to_owned(),
        };
    }
    text += &relayed(outcome);
    text += &out_of_step(&outcome.before, "out of step");
    match outcome.changes.writes.len() {
        0 => text + "\n",
        files => format!(
            "{text} `acs copies sync` would write {}.\n",
            count(files, "file")
        ),
    }
}

/// The copies that lack nothing today, and that a sync reaches by way of another.
fn relayed(outcome: &Outcome) -> String {
    let is_named = |it: &Carried| {
        let mut due = outcome
            .before
            .iter()
            .filter(|gap| gap.state == State::Behind);
        due.any(|gap| gap.path == it.path || path::below(&gap.path, &it.path).is_some())
    };
    let line = |it: &Carried| {
        let (path, source) = (plain(&it.path), plain(&it.source));
        format!("A sync would also write {path}, as a copy of {source}.\n")
    };
    let others = outcome.carried.iter().filter(|it| !is_named(it));
    others.map(line).collect()
}

fn in_step(outcome: &Outcome) -> String {
    let of = |kind| outcome.copies.iter().filter(move |it| it.kind == kind);
    let files = of(Kind::Instructions).map(|it| it.paths.len()).sum();
    let parts = [
        (files, "instruction file"),
        (of(Kind::Skill).count(), "mirrored skill"),
    ];
    let parts = parts.iter().filter(|(number, _)| *number > 0);
    match &parts
        .map(|(number, noun)| count(*number, noun))
        .collect::<Vec<_>>()[..]
    {
        [] => NONE.to_owned(),
        parts if outcome.may_differ => format!("In step: {}. {KEPT}\n", parts.join(" and ")),
        parts => format!("In step: {}.\n", parts.join(" and ")),
    }
}

/// Such as "2 copies are out of step." Each counts once, and a conflict is of one of its two.
fn out_of_step(gaps: &[Gap], words: &str) -> String {
    let mut copies = [BTreeSet::new(), BTreeSet::new()];
    for gap in gaps {
        let is_counted = copies[0].contains(&gap.path)
            || (gap.state == State::Conflict && copies[0].contains(&gap.source));
        if !is_counted {
            copies[usize::from(gap.state == State::Unsure)].insert(&gap.path);
        }
    }
    let (sure, unsure) = (copies[0].len(), copies[1].difference(&copies[0]).count());
    let sentences = [
        (
            sure,
            format!("{} {words}", agreeing(sure, "copy is", "copies are")),
        ),
        (
            unsure,
            format!(
                "{} in a way that may be meant",
                agreeing(unsure, "copy differs", "copies differ")
            ),
        ),
    ];
    let sentences = sentences.iter().filter(|(number, _)| *number > 0);
    Vec::from_iter(sentences.map(|(number, rest)| format!("{number} {rest}."))).join(" ")
}

pub(crate) fn synced(outcome: &Outcome, is_dry_run: bool) -> String {
    let files = outcome.changes.writes.len();
    if files == 0 && outcome.after.is_empty() {
        return in_step(outcome);
    }
    let done = deeds(outcome, plain).into_iter().filter(|_| !is_dry_run);
    let mut text: String = done.map(|line| line + "\n").collect();
    if !text.is_empty() && !outcome.after.is_empty() {
        text.push('\n');
    }
    text += &listing(&outcome.after, false);
    text += &match (files, is_dry_run) {
        (0, _) => "Nothing was written.".to_owned(),
        (_, true) => format!("This would write {}.", count(files, "file")),
        (_, false) => format!("Wrote {}.", count(files, "file")),
    };
    match outcome.after.is_empty() {
        true => text + "\n",
        false => format!(
            "{text} {}\n",
            out_of_step(&outcome.after, "left out of step")
        ),
    }
}

fn deeds(outcome: &Outcome, name: fn(&str) -> String) -> Vec<String> {
    let deed = |Carried { path, source, deed }: &Carried| {
        let (path, source) = (name(path), name(source));
        match deed {
            Deed::Added => format!("Added {path} from {source}"),
            Deed::Updated => format!("Updated {path} from {source}"),
            Deed::Deleted => format!("Deleted {path}, like {source}"),
        }
    };
    outcome.carried.iter().map(deed).collect()
}

pub(crate) fn pull_request_body(outcome: &Outcome) -> String {
    let deeds = deeds(outcome, code).into_iter();
    format!(
        "These files are copies of each other, and only some were changed. This carries the changes over, and lets no skill do more than before.\n\n{}{}",
        deeds.map(|deed| format!("- {deed}\n")).collect::<String>(),
        open_markdown(outcome)
    )
}

/// What no pull request settles.
pub(crate) fn open_markdown(outcome: &Outcome) -> String {
    let mut text = String::new();
    for gap in outcome.after.iter().filter(|it| it.state != State::Behind) {
        text += &format!("\n{}.\n", headline(gap, code, prose));
        let lines: String = excerpts(gap, false)
            .iter()
            .map(|it| plain(it) + "\n")
            .collect();
        if !lines.is_empty() {
            text += &format!("\n{}", fenced("diff", &lines));
        }
        let choices = choices(gap).into_iter();
        let choices: String = choices
            .map(|(purpose, command)| format!("- {purpose}: {}\n", code(&command)))
            .collect();
        if !choices.is_empty() {
            text += &format!("\n{choices}");
        }
    }
    if !text.is_empty() {
        text.insert_str(0, "\n### For a person to decide\n");
    }
    text.extend(
        outcome
            .notes
            .iter()
            .map(|note| format!("\nNote: {}\n", prose(note))),
    );
    text
}
