//! `--format text`: false claims by cause, advice in brief, then what to do next. The output stream
//! drops the colour where it is not wanted.

mod claims;
mod helps;
mod next;

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};

pub(crate) use claims::question;

use super::advice::{brief, by_pattern, rank};
use super::causes;
use super::commands::Commands;
use super::escape::plain;
use super::remedy::Remedies;
use super::wording::{explanation, tally, verdict};
use crate::config::CONFIG_PATH;
use crate::engine::finding::{Finding, Status};
use crate::engine::plan::{Action, Edit, Plan, Purpose};
use crate::engine::text::count;
use next::Steps;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// `verbose` lists all advice, and the unverifiable claims.
pub(crate) fn render(plan: &Plan, verbose: bool, commands: &Commands) -> String {
    let remedies = Remedies::of(plan);
    let mut text = claims::render(plan, commands) + &older(plan);

    let with_status = |status| -> Vec<&Finding> {
        let findings = plan.findings.iter();
        findings.filter(|found| found.status == status).collect()
    };
    let mut advice = with_status(Status::Advisory);
    advice.sort_by_key(|finding| {
        (
            remedies.get(finding).is_none(),
            !finding.is_lagging_copy(),
            rank(finding.pattern),
        )
    });
    if verbose {
        let unverifiable = with_status(Status::Unverifiable);
        text += &list("Unverifiable", &unverifiable, &[], &remedies);
        text += &list("Advice", &advice, &[], &remedies);
    } else if !plan.compared {
        let (shown, rest) = brief(&advice);
        text += &list("Advice", &shown, &rest, &remedies);
    } else {
        advice.retain(|finding| finding.is_lagging_copy());
        text += &list(
            "Copies that this change leaves behind",
            &advice,
            &[],
            &remedies,
        );
    }

    if !plan.widenings.is_empty() {
        text += &format!("{BOLD}Wider access{BOLD:#}\n");
        for found in &plan.widenings {
            let (file, gains) = (plain(&found.file), plain(&found.gains.join("; ")));
            text += &format!(
                "  {file}:{}: this {} gains {gains}\n",
                found.line, found.noun
            );
        }
        text.push('\n');
    }

    let colour = match plan.false_claims().next() {
        _ if plan.fails_check() => AnsiColor::Red,
        Some(_) => AnsiColor::Yellow,
        None if !plan.has_read_all() || plan.has_only_skipped_files() => AnsiColor::Yellow,
        None => AnsiColor::Green,
    };
    let style = colour.on_default().bold();
    text += &format!("{style}{}{style:#}\n", verdict(plan));
    text + &Steps::of(plan, commands).render()
}

/// What a command that writes has done.
#[derive(Default)]
pub(crate) struct Done {
    pub edits: Vec<Edit>,
    /// The file, the line and the words of each finding that was dismissed.
    pub dismissed: Vec<(String, usize, String)>,
    /// The other lines that name what the edits mended.
    pub mentions: Vec<Finding>,
    /// The files that the check will see only once they are staged.
    pub to_stage: Vec<String>,
    /// By file: how many lines were changed only to keep the layout.
    pub adjusted: BTreeMap<String, usize>,
    /// The edits are shown as a diff, and nothing was written.
    pub is_dry_run: bool,
}

impl Done {
    pub(crate) fn dismiss(&mut self, findings: &[&Finding]) {
        self.dismissed.extend(findings.iter().map(|finding| {
            let words = format!("{} [{}]", finding.claim, finding.pattern);
            (finding.file.clone(), finding.line, words)
        }));
    }

    fn lines(&self) -> String {
        let dismissed = self.dismissed.iter().map(|(file, line, words)| {
            format!("{}:{line}: ignored {}\n", plain(file), plain(words.trim()))
        });
        let adjusted = self.adjusted.iter().filter(|(_, lines)| **lines > 0);
        let adjusted = adjusted.map(|(file, lines)| {
            let (file, lines) = (plain(file), count(*lines, "other line"));
            format!("{file}: re-padded or redrew {lines}, to keep the layout\n")
        });
        let edits = self.edits.iter().map(applied);
        let record = (!self.dismissed.is_empty())
            .then(|| format!("{CONFIG_PATH}: written; commit it, so that every check agrees\n"));
        let lines: String = edits
            .chain(adjusted)
            .chain(dismissed)
            .chain(record)
            .collect();
        match lines.is_empty() || self.is_dry_run {
            true => String::new(),
            false => lines + "\n",
        }
    }

    fn summary(&self, nothing: &str) -> String {
        let edits = count(self.edits.len(), "edit");
        let findings = count(self.dismissed.len(), "finding");
        match (self.edits.len(), self.dismissed.len(), self.is_dry_run) {
            (0, 0, _) => nothing.to_owned(),
            (_, 0, true) => format!("Would apply {edits}"),
            (_, 0, false) => format!("Applied {edits}"),
            (0, _, true) => format!("Would ignore {findings}"),
            (0, _, false) => format!("Ignored {findings}"),
            _ => format!("Applied {edits} and ignored {findings}"),
        }
    }
}

/// What `acs fix` did, and each claim that `left`, the plan after it, still holds.
pub(crate) fn fixed(done: &Done, left: &Plan, commands: &Commands) -> String {
    // In a dry run the lines of `left` are those of files that were not written.
    let claims = match done.is_dry_run {
        true => String::new(),
        false => claims::render(left, commands),
    };
    let heading = match claims.is_empty() {
        true => String::new(),
        false => format!("{BOLD}Left to you{BOLD:#}\n\n"),
    };
    let nothing = match done.to_stage.is_empty() {
        true => "Nothing to fix",
        false => "The files on disk are mended already, but not staged",
    };
    let mentions = claims::mentions(&done.mentions, left, commands);
    done.lines() + &mentions + &heading + &claims + &ending(done, nothing, left, commands, true)
}

/// The same for a command on chosen findings, with the others only counted.
pub(crate) fn decided(done: &Done, left: &Plan, commands: &Commands) -> String {
    done.lines() + &ending(done, "Nothing was changed", left, commands, false)
}

fn ending(done: &Done, nothing: &str, left: &Plan, commands: &Commands, is_listed: bool) -> String {
    let mut text = done.summary(nothing) + ".";
    let scope = if left.compared {
        " from this change"
    } else {
        ""
    };
    if let Some(claims) = tally(current(left), "") {
        let verb = if done.is_dry_run {
            "would leave"
        } else {
            "leaves"
        };
        text = match is_listed && done.edits.is_empty() {
            true => format!("No edit is certain for {claims}{scope}."),
            false => format!("{text} That {verb} {claims}{scope}."),
        };
    }
    let steps = match done.is_dry_run {
        true => Steps::default(),
        false => Steps::of(left, commands).after(done, left, commands, is_listed),
    };
    format!("{BOLD}{text}{BOLD:#}\n{}", steps.render())
}

/// The false claims that are the reader's: all, or those that the change introduces.
pub(crate) fn current(plan: &Plan) -> impl Iterator<Item = &Finding> {
    plan.false_claims()
        .filter(|finding| finding.introduced || !plan.compared)
}

fn applied(edit: &Edit) -> String {
    let deed = match (&edit.action, edit.purpose) {
        (
            Action::Replace {
                expected,
                replacement,
                ..
            },
            Purpose::Correction,
        ) => format!("{expected} -> {replacement}"),
        (
            Action::Replace {
                expected,
                replacement,
                ..
            },
            Purpose::Removal,
        ) => {
            let lines = expected.lines().map(str::trim).filter(|it| !it.is_empty());
            // The line above a diagram's last leaf is only redrawn.
            let lines: Vec<&str> = lines.skip(replacement.lines().count()).collect();
            let all = expected.lines().skip(replacement.lines().count()).count();
            match lines[..] {
                [first, _, ..] => format!("removed {all} lines, from: {first}"),
                _ => format!("removed: {}", lines.concat()),
            }
        }
        (Action::Replace { replacement, .. }, Purpose::Addition) => {
            format!("added: {}", replacement.trim())
        }
        _ => edit.summary.clone(),
    };
    format!("{}:{}: {}\n", plain(&edit.file), edit.line, plain(&deed))
}

/// A line for each cause of the drift that was there before the change.
fn older(plan: &Plan) -> String {
    let older = plan.false_claims().filter(|finding| !finding.introduced);
    let mut older: Vec<&Finding> = older.filter(|_| plan.compared).collect();
    if older.is_empty() {
        return String::new();
    }
    older.sort_by_key(|finding| finding.is_likely());
    let line = |cause: causes::Cause| match cause.findings[..] {
        [only] => row(&[only], &explanation(only)),
        _ => row(&cause.findings, &format!("{}.", cause.summary)),
    };
    let lines: String = causes::group(older).into_iter().map(line).collect();
    format!("{BOLD}False before this change{BOLD:#}\n{lines}\n")
}

/// A line for each finding, and one that counts the `rest`.
fn list(heading: &str, findings: &[&Finding], rest: &[&Finding], remedies: &Remedies) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let mut text = format!("{BOLD}{heading}{BOLD:#}\n");
    for finding in findings {
        let mut words = explanation(finding);
        if let Some(added) = remedies.get(finding).and_then(|remedy| remedy.added()) {
            words += &format!(" `acs fix` adds: {added}");
        }
        text += &row(&[finding], &words);
    }
    if !rest.is_empty() {
        let (more, counts) = (rest.len(), by_pattern(rest));
        text += &format!("  {DIM}and {more} more, which --verbose shows: {counts}{DIM:#}\n");
    }
    text + "\n"
}

fn row(findings: &[&Finding], words: &str) -> String {
    let place = |finding: &&Finding| format!("{}:{}", plain(&finding.file), finding.line);
    let mut places: Vec<String> = findings.iter().map(place).collect();
    places.dedup();
    let (places, pattern) = (places.join(", "), findings[0].pattern);
    format!("  {places}: {} {DIM}[{pattern}]{DIM:#}\n", plain(words))
}
