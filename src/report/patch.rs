//! A patch run, and what it offers for one delta, for a terminal and as Markdown.

use std::path::Path;

use serde_json::{Value, json};

use super::escape::plain;
use super::json::envelope;
use super::outline::{Outline, Style, whole_diff};
use crate::engine::external::Question;
use crate::engine::text::{count, squeeze};
use crate::workflows::patch::{DeltaOutcome, Offer, Standing, State, Summary};

const TITLE: &str = "Apply template deltas to the generated skills";
/// The limit of commitlint's conventional rules.
const LONGEST_SUBJECT: usize = 100;
pub(crate) const NO_PROJECT: &str = "There is no `.commons.yml`, so this project has no knowledge graph, and no delta log names another file. There is nothing to patch.";
pub(crate) const HOW_TO_NAME_A_LOG: &str = "pass --deltas FILE, set `patch.deltas` in .github/acs.yml, or set CLAUDE_PLUGIN_ROOT to a plugin that has references/deltas.md";

pub(crate) fn title(summary: &Summary) -> String {
    match (&summary.given()[..], summary.stamped().is_empty()) {
        ([], _) => TITLE.to_owned(),
        ([only], true) => format!("Apply the shared section {} {}", only.id, only.version),
        (all, true) => format!("Apply {}", count(all.len(), "shared section")),
        (_, false) => "Apply shared sections and template deltas".to_owned(),
    }
}

pub(crate) fn conflicts_markdown(summary: &Summary) -> String {
    let conflicts = summary.deltas.iter().filter(|it| !it.conflicts.is_empty());
    let line = |delta: &Standing| {
        format!(
            "\nTo settle `{0}`, run `acs patch {0} --take log` or `--take repository` in a checkout, with the log's file as `--deltas`.\n",
            delta.id
        )
    };
    conflicts.map(line).collect()
}

/// For each conflict, the two commands that settle it. `log` is the path that was typed.
pub(crate) fn remedies(summary: &Summary, log: Option<&Path>) -> String {
    let log = log.map(|log| log.to_string_lossy());
    let log = log.as_deref().and_then(|log| shlex::try_quote(log).ok());
    let log = log.map_or(String::new(), |log| format!(" --deltas {}", plain(&log)));
    let mut text = String::new();
    for delta in summary.deltas.iter().filter(|it| !it.conflicts.is_empty()) {
        let command = format!("acs patch {}{log} --take", delta.id);
        text += &format!("  {command} log  # the log's lines win\n");
        text += &format!("  {command} repository  # yours win, as they are now\n");
    }
    if !text.is_empty() {
        text.insert_str(0, "\nTo settle a conflict:\n");
    }
    for delta in (summary.deltas.iter()).filter(|it| it.amiss && it.state == State::Applied) {
        text += &format!(
            "\nTo put the log's text in place:\n  acs patch {}{log} --take log\n",
            delta.id
        );
    }
    text
}

pub(crate) fn json(summary: &Summary, dry_run: bool, commit: Option<&str>) -> Value {
    envelope(json!({
        "dry_run": dry_run,
        "bootstrapped": summary.bootstrapped,
        "deltas": summary.deltas,
        "concerns": summary.concerns,
        "commit": commit,
    }))
}

pub(crate) fn commit_message(summary: &Summary) -> String {
    let (stamped, given) = (summary.stamped(), summary.given());
    if !given.is_empty() {
        let given = given.iter().map(|it| format!("{} {}", it.id, it.version));
        let all: Vec<String> = given
            .chain(stamped.iter().map(|id| id.to_string()))
            .collect();
        match format!("docs: apply {}", all.join(", ")) {
            subject if subject.len() <= LONGEST_SUBJECT => subject,
            _ => format!(
                "docs: apply {}\n\n- {}",
                count(all.len(), "delta"),
                all.join("\n- ")
            ),
        }
    } else if !stamped.is_empty() {
        let subject = format!("chore(graph): apply template deltas {}", stamped.join(", "));
        if subject.len() <= LONGEST_SUBJECT {
            return subject;
        }
        let list: String = stamped.iter().map(|id| format!("\n- {id}")).collect();
        format!(
            "chore(graph): apply {}\n{list}",
            count(stamped.len(), "template delta")
        )
    } else if summary.deltas.iter().any(|delta| delta.written.is_some()) {
        "chore(graph): keep template edits that did not verify".to_owned()
    } else {
        "chore(graph): start recording template deltas".to_owned()
    }
}

pub(crate) fn render(summary: &Summary, style: Style, dry_run: bool) -> String {
    let mut page = Outline::new(style);
    if summary.bootstrapped {
        page.paragraph(match dry_run {
            true => "`.commons.yml` has no `generated:` block. Applying deltas will bootstrap it, at template version 0.1.8.",
            false => "Bootstrapped the `generated:` block of `.commons.yml`, at template version 0.1.8.",
        });
    }
    let mut groups: Vec<(&str, Vec<&Standing>)> =
        TITLES.iter().map(|title| (*title, Vec::new())).collect();
    for delta in &summary.deltas {
        groups[group_of(delta)].1.push(delta);
    }
    for (title, mut deltas) in groups.into_iter().filter(|(_, deltas)| !deltas.is_empty()) {
        page.paragraph(&format!("{title} ({}):", deltas.len()));
        deltas.sort_by_key(|delta| &delta.file);
        for delta in deltas {
            let reason = delta
                .reason
                .as_ref()
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            page.item(
                0,
                &format!(
                    "`{}`{} in `{}` at `{}`{reason}",
                    delta.id,
                    version_of(delta),
                    delta.file,
                    delta.anchor
                ),
            );
            show_text(&mut page, delta);
            if let Some(written) = &delta.written {
                page.item(1, "this is in the file now, and is not stamped:");
                page.block("markdown", written);
            }
        }
    }
    if !summary.concerns.is_empty() {
        page.paragraph("Concerns from reading the edited files whole, left for you to decide:");
    }
    for concern in &summary.concerns {
        page.item(0, &format!("`{}`: {}", concern.file, concern.text));
    }
    let remaining: Vec<String> = summary
        .deltas
        .iter()
        .filter(|delta| delta.remains())
        .map(|delta| &delta.id)
        .chain(&summary.others_remaining)
        .map(|id| format!("`{id}`"))
        .collect();
    page.paragraph(&match remaining.len() {
        0 => "There are no pending deltas.".to_owned(),
        number if dry_run && summary.others_remaining.is_empty() => {
            format!("Still to apply: {number} of {}.", summary.deltas.len())
        }
        _ => format!("Still pending: {}.", remaining.join(", ")),
    });
    let amiss = summary.deltas.iter().filter(|it| it.amiss);
    let amiss = Vec::from_iter(amiss.map(|it| format!("`{}`", it.id))).join(", ");
    if !amiss.is_empty() {
        page.paragraph(&format!(
            "Not in place, so `acs patch --check` fails: {amiss}."
        ));
    }
    page.finish()
}

fn version_of(delta: &Standing) -> String {
    match &delta.applied_version {
        _ if !delta.literal => String::new(),
        Some(own) if *own != delta.version => format!(" {} (it has {own})", delta.version),
        _ => format!(" {}", delta.version),
    }
}

/// What a text that is given word for word changes, or where it conflicts.
fn show_text(page: &mut Outline, delta: &Standing) {
    if (delta.change.is_some() || !delta.conflicts.is_empty()) && !delta.rationale.is_empty() {
        page.item(1, &format!("Why: {}", squeeze(&delta.rationale)));
    }
    if let Some(change) = &delta.change {
        page.block("diff", &whole_diff(&change.before, &change.after));
    }
    for clash in &delta.conflicts {
        let (ours, theirs) = (&clash.repository, &clash.log);
        let marked = format!("<<<<<<< repository\n{ours}=======\n{theirs}>>>>>>> log\n");
        page.block("text", &marked);
    }
}

const TITLES: [&str; 11] = [
    "Applied",
    "Already satisfied, and stamped without an edit",
    "Failed",
    "Skipped by the reader",
    "Pending",
    "Out of scope",
    "Already applied",
    "Superseded",
    "In conflict",
    "Recorded, with the repository's own words kept in place of the log's",
    "On record, but not in the file as the log gives it",
];

/// An index into [`TITLES`].
fn group_of(delta: &Standing) -> usize {
    match (delta.outcome, delta.state) {
        (Some(DeltaOutcome::Edited), _) => 0,
        (Some(DeltaOutcome::AlreadySatisfied), _) => 1,
        (Some(DeltaOutcome::Failed), _) | (_, State::AnchorMissing | State::AnchorAmbiguous) => 2,
        (Some(DeltaOutcome::Skipped), _) => 3,
        (Some(DeltaOutcome::Kept), _) => 9,
        (_, State::Applied) if delta.amiss => 10,
        (_, State::Pending) => 4,
        (_, State::OutOfScope) => 5,
        (_, State::Applied) => 6,
        (_, State::Superseded) => 7,
        (_, State::Conflict) => 8,
    }
}

/// What a delta asks for, and why.
pub(crate) fn introduction(question: &Question, style: Style) -> String {
    let mut page = Outline::new(style);
    page.paragraph(&format!("Delta `{}` for `{}`", question.id, question.file));
    page.item(0, &format!("Instruction: {}", question.instruction));
    page.item(0, &format!("Rationale: {}", question.rationale));
    page.item(0, &format!("Test: {}", question.test));
    page.finish()
}

/// The whole section, so that a new line can be read against those around it.
pub(crate) fn offer(question: &Question, offer: &Offer, style: Style) -> String {
    let mut page = Outline::new(style);
    match offer {
        Offer::Stamp(reason) => {
            page.block("markdown", question.section);
            page.paragraph(&format!(
                "The model finds that this passes the test as it is. {reason}"
            ));
        }
        Offer::Draft(draft) => {
            page.paragraph("Before (-) and after (+):");
            page.block("diff", &whole_diff(question.section, draft));
        }
    }
    page.finish()
}
