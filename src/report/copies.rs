//! `acs copies` as text, JSON and Markdown.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use similar::DiffTag;

use super::commands::Commands;
use super::escape::{code, fenced, plain, prose};
use super::json::envelope;
use super::wording::agreeing;
use crate::engine::copies::{Excerpt, Kind, quote_difference};
use crate::engine::merge::diff;
use crate::engine::path;
use crate::engine::text::count;
use crate::workflows::copies::link::{self, Form};
use crate::workflows::copies::{Carried, Deed, Gap, Outcome, State};

pub(crate) const TITLE: &str = "docs: bring copies of agent instructions into step";
/// How many lines of a difference are shown unasked. What a person must decide gets more.
const SHOWN_LINES: [usize; 2] = [8, 40];
/// Of each side of one conflict.
const SHOWN_OF_A_SIDE: usize = 12;
const SHOWN_CHARACTERS: usize = 160;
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

fn dismissal((file, line): &(String, usize)) -> String {
    Commands::default().acs(["ignore", &format!("{file}:{line}:divergence")])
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
    let [sure, unsure] = copies.map(|it| it.len());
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

fn listing(gaps: &[Gap], verbose: bool) -> String {
    let is_unmirrored = |gap: &&Gap| {
        !verbose && gap.state == State::Unsure && gap.missing.as_ref() == Some(&gap.path)
    };
    let mut groups: BTreeMap<_, Vec<&Gap>> = BTreeMap::new();
    for gap in gaps.iter().filter(is_unmirrored) {
        groups.entry(group_of(gap)).or_default().push(gap);
    }
    let mut text = String::new();
    for gap in gaps {
        let group = Some(gap)
            .filter(is_unmirrored)
            .map(|it| &groups[&group_of(it)]);
        if let Some(group) = group.filter(|it| it.len() > 1) {
            if group[0].path == gap.path {
                text += &unmirrored(group);
            }
            continue;
        }
        text += &(headline(gap, plain, plain) + "\n");
        let lines = excerpts(gap, verbose).into_iter();
        let choices = choices(gap).into_iter();
        let below: Vec<String> = (lines.map(|line| plain(&line)))
            .chain(choices.map(|(purpose, command)| format!("{purpose}: {command}")))
            .collect();
        text.extend(
            below
                .iter()
                .map(|line| format!("  {line}").trim_end().to_owned() + "\n"),
        );
        if !below.is_empty() {
            text.push('\n');
        }
    }
    match text.is_empty() || text.ends_with("\n\n") {
        true => text,
        false => text + "\n",
    }
}

fn group_of(gap: &Gap) -> (&str, &str, Option<&str>) {
    (
        path::parent(&gap.path),
        path::parent(&gap.source),
        gap.detail.as_deref(),
    )
}

/// What one folder alone has gained, for one reason.
fn unmirrored(gaps: &[&Gap]) -> String {
    let (target, source, reason) = group_of(gaps[0]);
    let names = Vec::from_iter(gaps.iter().map(|it| plain(path::file_name(&it.path))));
    let taken = gaps.iter().flat_map(|it| ["--take", it.source.as_str()]);
    format!(
        "Added to {}, and not to {}: {} in all. For each, that may be meant, since {}\n  {}\n  To add them all, and sync that folder: {}\n\n",
        plain(source),
        plain(target),
        gaps.len(),
        plain(reason.unwrap_or_default()),
        names.join(", "),
        Commands::default().acs(["copies", "sync"].into_iter().chain([source]).chain(taken)),
    )
}

/// `name` writes a path, and `words` any other text from the repository.
fn headline(gap: &Gap, name: fn(&str) -> String, words: fn(&str) -> String) -> String {
    let (path, source) = (name(&gap.path), name(&gap.source));
    let after = (gap.agreed_at.as_ref()).map_or(String::new(), |at| format!(" after {at}"));
    let agreement = match &gap.agreed_at {
        Some(at) if gap.had_own_lines => {
            format!("apart from their own lines, they last agreed at {at}")
        }
        Some(at) => format!("they last agreed at {at}"),
        None => "the history at hand does not show when they last agreed".to_owned(),
    };
    let fact = match &gap.missing {
        Some(missing) if gap.state == State::Conflict => {
            let kept = if *missing == gap.path { &source } else { &path };
            format!(
                "Conflict: {} was deleted, and {kept} differs from what it held",
                name(missing)
            )
        }
        None if gap.state == State::Conflict => match &gap.detail {
            Some(when) => format!("Conflict: {path} and {source} would disagree {when}"),
            None => format!("Conflict: {path} and {source} both changed{after}"),
        },
        Some(missing) if *missing == gap.path && gap.state == State::Unsure => {
            format!("{source} was added{after}, and {path} was not")
        }
        Some(missing) if *missing == gap.path => {
            format!("{path} is missing; {source} was added{after}")
        }
        Some(_) => match gap.new_path.as_deref().map(name) {
            Some(new) => format!("{path} is to become {new}; {source} was renamed{after}"),
            None => format!("{path} is still there; {source} was deleted{after}"),
        },
        None if gap.state == State::Generated => format!("{path} and {source} differ; {agreement}"),
        None if matches!(gap.state, State::Unsure | State::Rewritten | State::Waiting) => {
            format!("{source} was edited{after}, and {path} was not edited alike")
        }
        None => format!("{path} is behind {source}; {agreement}"),
    };
    let detail = words(gap.detail.as_deref().unwrap_or_default());
    match gap.state {
        State::Behind | State::Conflict | State::Deleted => fact,
        State::Waiting => format!("{fact}. It waits until the rest is settled"),
        State::Unsure if gap.is_entangled && !gap.can_overwrite => {
            format!("{fact}. That may be meant, and can only be carried by hand, since {detail}")
        }
        State::Unsure => {
            format!("{fact}. That may be meant, since {detail}")
        }
        State::Grant => format!("{fact}. The skill would gain: {detail}"),
        State::Rewritten => format!("{fact}. Most of their text is gone from {source}"),
        State::Generated => {
            format!("{fact}. Another program writes this text, so a sync leaves it: {detail}")
        }
        State::Unwritable => format!("{fact}. Copy it by hand, since {detail}"),
    }
}

/// As in a diff: `-` for the lines of the copy that is behind, and `+` for those that it would get.
fn excerpts(gap: &Gap, verbose: bool) -> Vec<String> {
    let mut lines = Vec::new();
    let kept = |warning| format!("If this is meant: {}", dismissal(warning));
    for (place, warning) in gap.places.iter().zip(&gap.warnings) {
        let [old, new] = match verbose {
            true => place.clone(),
            false => abridged(place, gap.state == State::Conflict),
        };
        if gap.state == State::Conflict {
            for (path, excerpt) in [(&gap.path, old), (&gap.source, new)] {
                let mut shown = excerpt.lines;
                let nothing = if shown.is_empty() { " (no lines)" } else { "" };
                lines.push(format!("{path}:{}{nothing}", excerpt.line));
                if !verbose && shown.len() > SHOWN_OF_A_SIDE + 1 {
                    let more = shown.split_off(SHOWN_OF_A_SIDE).len();
                    shown.push(format!("… {}", count(more, "more line")));
                }
                lines.extend(shown.iter().map(|line| format!("| {line}")));
            }
        } else {
            lines.push(format!("{}:{}", gap.path, old.line));
            lines.extend(old.lines.iter().map(|line| format!("- {line}")));
            lines.extend(new.lines.iter().map(|line| format!("+ {line}")));
        }
        lines.extend(verbose.then(|| kept(warning)));
    }
    if verbose && gap.places.is_empty() {
        lines.extend(gap.warnings.iter().map(kept));
    }
    let shown = SHOWN_LINES[usize::from(matches!(gap.state, State::Conflict | State::Grant))];
    if !verbose && lines.len() > shown + 1 {
        let more = count(lines.split_off(shown).len(), "more line");
        lines.push(format!(
            "… {more}, which `acs copies status --verbose` shows"
        ));
    }
    lines
}

/// Both sides, without the lines that they share, and with long lines from where they part.
fn abridged(place: &[Excerpt; 2], marks_gaps: bool) -> [Excerpt; 2] {
    let sides = [0, 1].map(|side| Vec::from_iter(place[side].lines.iter().map(String::as_str)));
    let mut ops = diff(&sides[0], &sides[1]);
    ops.retain(|op| op.tag() != DiffTag::Equal);
    [0, 1].map(|side| {
        let ranges = ops.iter().map(|op| [op.old_range(), op.new_range()]);
        let start = ranges.clone().next().map_or(0, |first| first[side].start);
        let mut lines = Vec::new();
        for (index, range) in ranges.enumerate() {
            let [own, others] = [side, 1 - side].map(|it| &sides[it][range[it].clone()]);
            lines.extend((marks_gaps && index > 0 && !own.is_empty()).then(|| "…".to_owned()));
            let others = others.iter().chain(std::iter::repeat(&""));
            lines.extend(
                own.iter()
                    .zip(others)
                    .map(|(line, other)| shortened(line, other)),
            );
        }
        let line = place[side].line + start;
        Excerpt { line, lines }
    })
}

fn shortened(line: &str, other: &str) -> String {
    let same = line.chars().zip(other.chars()).take_while(|(a, b)| a == b);
    let (same, lead) = (same.count(), SHOWN_CHARACTERS / 4);
    let skipped = if same > 3 * lead { same - lead } else { 0 };
    let mut rest = line.chars().skip(skipped);
    let shown: String = rest.by_ref().take(SHOWN_CHARACTERS).collect();
    let [before, after] =
        [skipped > 0, rest.next().is_some()].map(|cut| if cut { "…" } else { "" });
    format!("{before}{shown}{after}")
}

/// What a person may do about it, each with a command that does no more than that.
fn choices(gap: &Gap) -> Vec<(String, String)> {
    let sync =
        |words: &[&str]| Commands::default().acs(["copies", "sync"].iter().chain(words).copied());
    let take = |purpose: &str, path: &str| (purpose.to_owned(), sync(&[path, "--take", path]));
    let (path, source) = (&gap.path, &gap.source);
    match gap.state {
        State::Conflict => vec![
            take("Make them agree here by hand, or keep the first", path),
            take("Or keep the second", source),
        ],
        State::Rewritten => vec![take("To carry that over", source), take("To undo it", path)],
        State::Unsure if !gap.is_entangled => vec![take("To carry its edits over", source)],
        State::Unsure if gap.can_overwrite => vec![(
            "Carry it by hand, or replace the whole copy, its own lines too".to_owned(),
            sync(&[source, "--take", source, "--overwrite"]),
        )],
        State::Deleted => vec![
            take("To delete it too", source),
            take("To bring it back", path),
        ],
        State::Grant if gap.is_taken => vec![(
            "To allow it".to_owned(),
            sync(&[path, "--take", source, "--allow-grants"]),
        )],
        State::Grant => vec![("To allow it".to_owned(), sync(&[path, "--allow-grants"]))],
        _ => Vec::new(),
    }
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

pub(crate) fn links_json(outcome: &link::Outcome) -> Value {
    envelope(json!({"links": outcome.links, "refused": outcome.refusals, "loads": outcome.loads}))
}

pub(crate) fn linked(outcome: &link::Outcome, is_dry_run: bool) -> String {
    let mut text = String::new();
    for link in &outcome.links {
        let verb = match (link.form, is_dry_run) {
            (Form::Import, false) => "now imports",
            (Form::Import, true) => "would import",
            (Form::Symlink, false) => "is now a symlink to",
            (Form::Symlink, true) => "would be a symlink to",
        };
        text += &format!("{} {verb} {}\n", plain(&link.path), plain(&link.original));
        for line in &link.renamed {
            let (own, original) = quote_difference(&line.own, &line.original);
            let place = if line.is_kept {
                "beside"
            } else {
                "in place of"
            };
            text += &plain(&format!("  Its tool gets {original} {place} {own}"));
            text.push('\n');
        }
    }
    for refusal in &outcome.refusals {
        let [path, original, cause] =
            [&refusal.path, &refusal.original, &refusal.cause].map(|it| plain(it));
        text += &format!("{path} stays a copy of {original}: {cause}\n");
    }
    for tools in outcome.loads.chunk_by(|a, b| a.folder == b.folder) {
        let folder = Some(&*tools[0].folder).filter(|it| !it.is_empty());
        let command = Commands::default().acs(["loads"].into_iter().chain(folder));
        let is_exact = outcome.links.iter().all(|it| it.renamed.is_empty());
        let aside = if is_exact { "" } else { ", those lines aside" };
        text += &format!("\nEach tool gets the same text as before{aside} (`{command}`):\n");
        let width = tools.iter().map(|it| it.name.len()).max().unwrap_or(0);
        for tool in tools {
            let lines = format!(
                "{} from {}",
                count(tool.lines, "line"),
                plain(&tool.files.join(", "))
            );
            let parts = [
                (tool.lines, lines),
                (tool.skills, count(tool.skills, "skill")),
            ];
            let parts: Vec<String> = parts
                .into_iter()
                .filter(|it| it.0 > 0)
                .map(|it| it.1)
                .collect();
            text += &format!("  {:width$}  {}\n", tool.name, parts.join("; "));
        }
    }
    if outcome.links.iter().any(|it| it.form == Form::Symlink) {
        text += "\nOn Windows, git checks a symlink out as a plain file unless `core.symlinks` is on.\n";
    }
    if text.is_empty() {
        NONE.to_owned()
    } else {
        text
    }
}
