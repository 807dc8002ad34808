//! What one copy lacks of another: the fact, the lines, and the commands that settle it.

use std::collections::{BTreeMap, BTreeSet};

use similar::DiffTag;

use crate::engine::copies::{Excerpt, root_of};
use crate::engine::merge::diff;
use crate::engine::path;
use crate::engine::text::count;
use crate::report::commands::Commands;
use crate::report::escape::plain;
use crate::workflows::copies::{Gap, State};

/// How many lines of a difference are shown unasked. What a person must decide gets more.
const SHOWN_LINES: [usize; 2] = [8, 40];
/// Of each side of one conflict.
const SHOWN_OF_A_SIDE: usize = 12;
const SHOWN_CHARACTERS: usize = 160;

pub(super) fn dismissal((file, line): &(String, usize)) -> String {
    Commands::default().acs(["ignore", &format!("{file}:{line}:divergence")])
}

pub(super) fn listing(gaps: &[Gap], verbose: bool) -> String {
    let is_unmirrored = |gap: &&Gap| {
        let is_lacking = gap.missing.as_ref() == Some(&gap.path);
        !verbose && gap.state == State::Unsure && (is_lacking || gap.is_wholesale)
    };
    let mut groups: BTreeMap<_, Vec<&Gap>> = BTreeMap::new();
    for gap in gaps.iter().filter(is_unmirrored) {
        groups.entry(group_of(gap)).or_default().push(gap);
    }
    let mut text = String::new();
    for (index, gap) in gaps.iter().enumerate() {
        let group = Some(gap)
            .filter(is_unmirrored)
            .map(|it| &groups[&group_of(it)]);
        if let Some(group) = group.filter(|it| it.len() > 1) {
            if group[0].path == gap.path {
                text += &match gap.is_wholesale {
                    true => wholesale(group),
                    false => unmirrored(group),
                };
            }
            continue;
        }
        // Edits of one pair that are held for several reasons are one report, with one command.
        let is_joined = |other: &Gap| {
            (other.state, &other.path, &other.source) == (State::Unsure, &gap.path, &gap.source)
                && gap.state == State::Unsure
                && ![gap, other].iter().any(is_unmirrored)
                && choices(other) == choices(gap)
        };
        text += &match gaps[..index].last().is_some_and(is_joined) {
            true => format!(
                "  This may be meant too, since {}\n",
                plain(gap.detail.as_deref().unwrap_or_default())
            ),
            false => headline(gap, plain, plain) + "\n",
        };
        let goes_on = gaps.get(index + 1).is_some_and(is_joined);
        let lines = excerpts(gap, verbose).into_iter();
        let choices = choices(gap).into_iter().filter(|_| !goes_on);
        let below: Vec<String> = (lines.map(|line| plain(&line)))
            .chain(choices.map(|(purpose, command)| format!("{purpose}: {command}")))
            .collect();
        text.extend(
            below
                .iter()
                .map(|line| format!("  {line}").trim_end().to_owned() + "\n"),
        );
        if !below.is_empty() && !goes_on {
            text.push('\n');
        }
    }
    match text.is_empty() || text.ends_with("\n\n") {
        true => text,
        false => text + "\n",
    }
}

fn group_of(gap: &Gap) -> (&str, &str, Option<&str>) {
    let folder = if gap.is_wholesale {
        root_of
    } else {
        path::parent
    };
    (
        folder(&gap.path),
        folder(&gap.source),
        gap.detail.as_deref(),
    )
}

/// What a folder of skills lacks for one reason that lies in none of these files.
fn wholesale(gaps: &[&Gap]) -> String {
    let (target, source, reason) = group_of(gaps[0]);
    format!(
        "{} changed in {}, and not in {}. That may be meant, since {}\n  `acs copies status --verbose` lists them.\n  To carry them over: {}\n\n",
        count(gaps.len(), "path"),
        plain(source),
        plain(target),
        plain(reason.unwrap_or_default()),
        taking(&gaps.iter().flat_map(|it| &it.to_take).cloned().collect()),
    )
}

/// The command that carries all edits of these places, and syncs nothing else.
fn taking(places: &BTreeSet<String>) -> String {
    let places = places.iter().map(String::as_str);
    let taken = places.clone().flat_map(|it| ["--take", it]);
    Commands::default().acs(["copies", "sync"].into_iter().chain(places).chain(taken))
}

/// What one folder alone has gained, for one reason.
fn unmirrored(gaps: &[&Gap]) -> String {
    let (target, source, reason) = group_of(gaps[0]);
    let names = Vec::from_iter(gaps.iter().map(|it| plain(path::file_name(&it.path))));
    format!(
        "Added to {}, and not to {}: {} in all. For each, that may be meant, since {}\n  {}\n  To add them all: {}\n\n",
        plain(source),
        plain(target),
        gaps.len(),
        plain(reason.unwrap_or_default()),
        names.join(", "),
        taking(&gaps.iter().flat_map(|it| &it.to_take).cloned().collect()),
    )
}

/// `name` writes a path, and `words` any other text from the repository.
pub(super) fn headline(gap: &Gap, name: fn(&str) -> String, words: fn(&str) -> String) -> String {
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
        Some(missing)
            if *missing == gap.path && matches!(gap.state, State::Unsure | State::Waiting) =>
        {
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
pub(super) fn excerpts(gap: &Gap, verbose: bool) -> Vec<String> {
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
pub(super) fn choices(gap: &Gap) -> Vec<(String, String)> {
    let sync =
        |words: &[&str]| Commands::default().acs(["copies", "sync"].iter().chain(words).copied());
    let take = |purpose: &str, path: &str| (purpose.to_owned(), sync(&[path, "--take", path]));
    let (path, source) = (&gap.path, &gap.source);
    match gap.state {
        State::Conflict => {
            let mut choices = vec![
                take("Make them agree here by hand, or keep the first", path),
                take("Or keep the second", source),
            ];
            // The other's lines must not end up under a new heading.
            let opens_section = |[own, _]: &[Excerpt; 2]| {
                let first = own.lines.iter().find(|it| !it.trim().is_empty());
                first.is_some_and(|it| it.starts_with('#'))
            };
            let first = match gap.places.iter().any(opens_section) {
                true => source,
                false => path,
            };
            let both = sync(&[first, "--take", first, "--both"]);
            choices.extend(gap.can_join.then(|| ("Or keep both".to_owned(), both)));
            choices
        }
        State::Rewritten => vec![take("To carry that over", source), take("To undo it", path)],
        State::Unsure if !gap.is_entangled => {
            let purpose = match gap.to_take.iter().eq([source]) {
                true => "To carry its edits over",
                false => "To carry it over, with the other edits of its skill",
            };
            vec![(purpose.to_owned(), taking(&gap.to_take))]
        }
        State::Unsure if gap.can_overwrite => vec![(
            "Carry it by hand, or replace the whole copy, its own lines too".to_owned(),
            sync(&[source, "--take", source, "--overwrite"]),
        )],
        State::Deleted => vec![
            take("To delete it too", source),
            take("To bring it back", path),
        ],
        State::Grant if gap.is_taken && gap.can_join => vec![(
            "To allow it".to_owned(),
            sync(&[path, "--take", source, "--both", "--allow-grants"]),
        )],
        State::Grant if gap.is_taken => vec![(
            "To allow it".to_owned(),
            sync(&[path, "--take", source, "--allow-grants"]),
        )],
        State::Grant => vec![("To allow it".to_owned(), sync(&[path, "--allow-grants"]))],
        _ => Vec::new(),
    }
}
