//! A check of pinned sources, for a terminal, as Markdown and as JSON.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::escape;
use super::json::envelope;
use super::outline::{Outline, Style};
use crate::engine::plan::{Action, Edit, FileWrite};
use crate::engine::text::count;
use crate::workflows::knowledge::{Change, Checked, Decision, Outcome, Risk, State, Target, Touch};

pub(crate) const TITLE: &str = "Refresh knowledge from pinned documentation";
const MOST_DIFF_LINES: usize = 200;
const MOST_LISTED: usize = 60;
const LONGEST_QUOTE: usize = 320;

/// How the run was started, which decides what the report tells its reader to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Written,
    DryRun,
    Consumer,
    App,
    AppDryRun,
}

impl Setting {
    fn is_on_github(self) -> bool {
        matches!(self, Self::App | Self::AppDryRun)
    }
}

pub(crate) fn json(outcome: &Outcome, setting: Setting, written: &[String]) -> Value {
    envelope(json!({
        "mode": if setting == Setting::Consumer { "consumer" } else { "maintainer" },
        "sources": outcome.sources,
        "written": written,
        "held": outcome.changes.held.iter().map(|held| json!({"file": held.edit.file, "reason": held.reason})).collect::<Vec<_>>(),
    }))
}

pub(crate) fn render(outcome: &Outcome, setting: Setting) -> String {
    let mut page = Outline::new(if setting.is_on_github() {
        Style::Markdown
    } else {
        Style::Terminal
    });
    let has_several_files = outcome
        .sources
        .iter()
        .any(|source| source.file != outcome.sources[0].file);
    let mut file = None;
    for source in &outcome.sources {
        if has_several_files && file.replace(&source.file) != Some(&source.file) {
            page.paragraph(&format!("`{}`", source.file));
        }
        describe(&mut page, source, setting);
    }
    for held in &outcome.changes.held {
        page.item(
            0,
            &format!("`{}` was not written: {}", held.edit.file, held.reason),
        );
    }
    page.paragraph(&tally(&outcome.sources));
    let mut lines = outcome
        .sources
        .iter()
        .flat_map(|source| &source.lines)
        .peekable();
    if lines.peek().is_some() && setting != Setting::Consumer {
        let command = if setting.is_on_github() {
            "/acs knowledge"
        } else {
            "acs knowledge"
        };
        let accept = match lines.any(|line| line.suggestion.is_some()) {
            true => format!(", take its suggestion with `{command} accept FILE:LINE`,"),
            false => String::new(),
        };
        page.paragraph(&format!(
            "A line stays listed until you mend it{accept} or keep it with `{command} dismiss FILE:LINE`."
        ));
    }
    page.finish()
}

fn describe(page: &mut Outline, source: &Checked, setting: Setting) {
    let state = match (source.state, source.due_on, &source.error) {
        (_, _, Some(cause)) => format!("failed: {cause}. Its state is as it was"),
        (State::NotDue, Some(day), _) => format!("not due until {day}"),
        (State::FirstSeen, ..) => "first seen".to_owned(),
        (State::Unchanged, ..) => "unchanged".to_owned(),
        (State::Changed, ..) => match (&source.old_signal, &source.new_signal) {
            (Some(old), Some(new)) if old != new => {
                format!("changed ({} -> {})", short(old), short(new))
            }
            _ => "changed".to_owned(),
        },
        _ => "due".to_owned(),
    };
    page.item(0, &format!("`{}`: {state}", source.id));
    for aim in &source.instructions {
        page.item(1, &format!("warning, prompt injection: a passage of the page {aim}. It was ignored, and is copied nowhere"));
    }
    for note in &source.notes {
        page.item(1, note);
    }
    if source.approval_outdated {
        page.item(1, "not approved: the page has changed again since it was proposed. This is the new proposal");
    }
    for change in &source.changes {
        describe_change(page, change, setting);
    }
    let is_risky = source
        .changes
        .iter()
        .any(|change| change.risk == Risk::High);
    if let Some(diff) = source.diff.as_ref().filter(|_| is_risky) {
        let lines: Vec<&str> = diff.lines().collect();
        page.block(
            "diff",
            &lines[..lines.len().min(MOST_DIFF_LINES)].join("\n"),
        );
        if lines.len() > MOST_DIFF_LINES {
            let more = count(lines.len() - MOST_DIFF_LINES, "more line");
            page.item(
                1,
                &format!("`acs knowledge --dry-run --format json` has {more} of this diff"),
            );
        }
    }
    for touch in once_each(&source.accepted) {
        let lead = format!("accepted `{}:{}`", touch.file, touch.line);
        page.quoting_item(
            1,
            &lead,
            &cut(touch.suggestion.as_ref().unwrap_or(&touch.text)),
        );
    }
    for touch in once_each(&source.dismissed) {
        let lead = format!("dismissed `{}:{}`", touch.file, touch.line);
        page.quoting_item(1, &lead, &cut(&touch.text));
    }
    describe_lines(page, &source.lines);
    if source.pending {
        let command = if setting.is_on_github() {
            "/acs knowledge approve"
        } else {
            "acs knowledge --approve"
        };
        let effect = if !is_risky {
            // This run did not read the page, so it cannot tell.
            "may edit lines: a check marks them \"on approval\""
        } else if source
            .changes
            .iter()
            .any(|it| it.risk == Risk::High && !it.edits.is_empty())
        {
            "makes the edits marked \"on approval\""
        } else {
            "edits no line as the files stand"
        };
        page.item(
            1,
            &format!(
                "pending until `{command} {}`. That takes the page as read, and {effect}",
                source.id
            ),
        );
    }
}

/// A line may have been listed for several reasons.
fn once_each(lines: &[Touch]) -> impl Iterator<Item = &Touch> {
    let mut seen = BTreeSet::new();
    lines
        .iter()
        .filter(move |it| seen.insert((it.file.clone(), it.line, it.suggestion.clone())))
}

fn describe_change(page: &mut Outline, change: &Change, setting: Setting) {
    let standing = match (change.risk, change.applied, setting) {
        (Risk::High, true, _) => "high risk, approved",
        (Risk::High, false, _) => "high risk, needs review",
        (Risk::Low, ..) if change.edits.is_empty() => "low risk, edits no line",
        (Risk::Low, true, Setting::Written | Setting::App) => "low risk, applied",
        (Risk::Low, ..) => "low risk, would be applied",
    };
    page.item(1, &format!("{standing}: {}", change.summary));
    let same = |one: &Edit, other: &Edit| {
        (&one.file, one.line, &one.summary) == (&other.file, other.line, &other.summary)
    };
    let waits = change.risk == Risk::High && !change.applied && setting != Setting::Consumer;
    let when = if waits { "on approval: " } else { "" };
    for edit in change.edits.chunk_by(same).map(|alike| &alike[0]) {
        page.item(
            2,
            &format!("{when}`{}:{}` {}", edit.file, edit.line, wording(edit)),
        );
    }
}

/// Lines that have one cause stand together, below the page's words.
fn describe_lines(page: &mut Outline, lines: &[Touch]) {
    let mut left: Vec<&Touch> = lines.iter().take(MOST_LISTED).collect();
    while let Some(&first) = left.first() {
        let verb = if first.is_hint() {
            "to glance at"
        } else {
            "to read"
        };
        page.item(1, &format!("{verb}: {}", first.reason));
        for (verb, quote) in [("said", &first.was), ("says", &first.now)] {
            if let Some(quote) = quote {
                page.quoting_item(2, &format!("the page {verb}"), quote);
            }
        }
        let is_alike = |it: &mut &Touch| {
            (&it.reason, &it.was, &it.now) == (&first.reason, &first.was, &first.now)
        };
        for touch in left.extract_if(.., is_alike) {
            let lead = format!("touches `{}:{}`", touch.file, touch.line);
            page.quoting_item(2, &lead, &cut(&touch.text));
            if let Some(suggestion) = &touch.suggestion {
                let verb = if touch.adds_a_line() {
                    "add below"
                } else if touch.is_doubtful() {
                    "only if it means the latest"
                } else {
                    "suggested"
                };
                page.quoting_item(3, verb, &cut(suggestion));
            }
        }
    }
    if lines.len() > MOST_LISTED {
        let more = count(lines.len() - MOST_LISTED, "more line");
        page.item(
            1,
            &format!("`acs knowledge --dry-run --format json` has {more} to read"),
        );
    }
}

fn cut(line: &str) -> String {
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// Why a decision names nothing.
pub(crate) fn unheeded(decision: &Decision, outcome: &Outcome) -> String {
    let mut lines = outcome.sources.iter().flat_map(|source| &source.lines);
    if let Some(cause) = outcome
        .sources
        .iter()
        .find_map(|source| source.error.as_ref())
    {
        return format!("a source failed: {cause}");
    }
    match &decision.target {
        Target::Line(file, line) if lines.any(|it| it.file == *file && it.line == *line) => {
            format!("`{file}:{line}` has no suggestion to accept; edit the line, or dismiss it")
        }
        Target::Line(file, line) => {
            format!("`{file}:{line}` is not listed; `acs knowledge` shows the lines that are")
        }
        Target::Source(id)
            if !decision.accepts && outcome.sources.iter().any(|it| it.id == *id) =>
        {
            format!("the source `{id}` has no listed line")
        }
        Target::Source(typed) | Target::Text(typed, ..) => {
            format!("`{typed}` is not FILE:LINE, such as AGENTS.md:12")
        }
    }
}

fn wording(edit: &Edit) -> String {
    match &edit.action {
        Action::Replace {
            expected,
            replacement,
            ..
        } if expected.is_empty() => format!("add {}", replacement.trim()),
        _ => edit.summary.clone(),
    }
}

fn short(signal: &str) -> String {
    signal
        .trim_start_matches("sha256:")
        .chars()
        .take(10)
        .collect()
}

fn tally(sources: &[Checked]) -> String {
    let number = |state| {
        sources
            .iter()
            .filter(|source| source.state == state)
            .count()
    };
    let parts = [
        (number(State::Due), "due"),
        (number(State::Changed), "changed"),
        (
            sources.iter().filter(|source| source.pending).count(),
            "waiting for review",
        ),
        (number(State::Failed), "failed"),
        (number(State::FirstSeen), "first seen"),
        (number(State::Unchanged), "unchanged"),
        (number(State::NotDue), "not due"),
    ];
    let parts = parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!(", {number} {what}"));
    let lines = sources.iter().flat_map(|source| &source.lines);
    let all: BTreeSet<_> = lines.clone().map(|it| (&it.file, it.line)).collect();
    let firm = lines.filter(|it| !it.is_hint());
    let firm: BTreeSet<_> = firm.map(|it| (&it.file, it.line)).collect();
    let tiers = [(firm.len(), "read"), (all.len() - firm.len(), "glance at")];
    let tiers = tiers.into_iter().filter(|it| it.0 > 0);
    let parts =
        parts.chain(tiers.map(|(number, verb)| format!(", {} to {verb}", count(number, "line"))));
    format!(
        "{}{}.",
        count(sources.len(), "source"),
        parts.collect::<String>()
    )
}

/// The closing action of a run on a writable copy.
pub(crate) fn closing_for_maintainer(writes: &[FileWrite], dry_run: bool) -> String {
    let verbs = match dry_run {
        true => [" A real run writes", " A real run removes"],
        false => [" Wrote", " Removed"],
    };
    let mut done = String::new();
    for (verb, is_kept) in verbs.into_iter().zip([true, false]) {
        let own = writes.iter().filter(|it| it.after.is_some() == is_kept);
        let files: Vec<&str> = own.map(|write| &*write.path).collect();
        if !files.is_empty() {
            done += &format!("{verb} {}.", escape::plain(&files.join(", ")));
        }
    }
    match (done.trim_start(), dry_run) {
        ("", _) => String::new(),
        (done, true) => format!("Dry run: nothing was written. {done}\n"),
        (done, false) => format!("{done} Read the diff, then commit and publish.\n"),
    }
}

/// `data` is the folder that was written to, if any.
pub(crate) fn closing_for_consumer(plugin: &str, data: Option<&str>, has_changes: bool) -> String {
    let records = match data {
        Some(folder) => format!("its records are in {}", escape::plain(folder)),
        None => "nothing was written".to_owned(),
    };
    let advice = match has_changes {
        true => format!(
            " To get the maintainer's edits, run: copilot plugin update {}",
            escape::plain(plugin)
        ),
        false => String::new(),
    };
    format!(
        "Consumer mode: this copy is installed, read-only or outside git, so it was not edited; {records}.{advice}\n"
    )
}
