//! `acs agents` as text, JSON and Markdown.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::diff;
use super::escape::{code, code_cell, fenced, markdown, plain};
use super::json::envelope;
use crate::engine::capabilities::SubagentTool;
use crate::engine::plan::FileWrite;
use crate::engine::text::count;
use crate::workflows::agents::classifier::{Action, SyncReport};
use crate::workflows::agents::{
    Direction, Field, Loss, Outcome, Request, Status, Step, is_baseline,
};

pub(crate) const TITLE: &str = "Bring subagent definitions into step";
const NAMED_AGENTS: usize = 4;
/// GitHub limits the size of a body.
const MOST_ROWS: usize = 60;

fn lines(lines: Vec<String>) -> String {
    lines.iter().map(|line| plain(line) + "\n").collect()
}

/// One tool's differences.
pub fn tool_text(report: &SyncReport) -> String {
    let mut text = vec![format!(
        "{} ({}) against {}: {}",
        report.tool,
        report.native_dir,
        report.canonical_dir,
        count(report.agent_reports.len(), "agent")
    )];
    if report.has_changes() {
        text[0] += &format!(
            ", {} to apply, {}",
            report.total(Action::Apply),
            count(report.total(Action::Proposal), "proposal")
        );
    }
    for agent in report.agent_reports.iter().filter(|agent| agent.differs()) {
        text.push(format!("  {}", agent.agent_slug));
        for result in agent.field_results.iter().filter(|result| result.differs()) {
            text.push(format!(
                "    {}: {}, {}: {}",
                result.field.name(),
                result.classification.name(),
                result.action.name(),
                result.notice
            ));
        }
    }
    if report.passed_over > 0 {
        text[0] += &format!(", and {} that cannot be read", report.passed_over);
    } else if text.len() == 1 {
        text[0] += ", nothing diverges";
    }
    lines(text)
}

/// One line, if all is in step.
pub fn status_text(status: &Status) -> String {
    if status.is_in_step() {
        let agents = status.results().map(|(agent, _)| &agent.agent_slug);
        let tools: Vec<&str> = status.reports.iter().map(|it| it.tool.id()).collect();
        let agents = count(agents.collect::<BTreeSet<_>>().len(), "agent");
        return format!("In step: {agents} in {}.\n", tools.join(", "));
    }
    let mut text = "Subagent sync report\n\n".to_owned();
    text.extend(status.reports.iter().map(tool_text));
    let problems = status.problems.iter().map(ToString::to_string);
    text += &section("Files that were passed over", problems.collect());
    if status.has_unresolved_merge {
        text += "\nResolve the conflict in one of an agent's files, and `acs agents sync` does the same in the others. A conflict about capabilities is resolved in each file, and so is one that was edited between its markers.\n";
    }
    text + &section("Next", hint_lines(status))
}

/// The effect is a comment, so that the whole line can be pasted.
fn hint_lines(status: &Status) -> Vec<String> {
    let hints = status.hints.iter();
    hints
        .map(|hint| format!("{}  # {}", hint.command, hint.effect))
        .collect()
}

/// What `status` prints, from what `sync` would do.
pub(crate) fn outlook(outcome: &Outcome, is_verbose: bool) -> String {
    let status = &outcome.before;
    let mut text = status_text(status);
    if !status.is_in_step() || is_verbose {
        text += &writes_text("`acs agents sync` would", &outcome.changes.writes);
    }
    text + &losses_text(status.losses.iter().filter(|_| is_verbose))
}

fn section(title: &str, items: Vec<String>) -> String {
    match items.is_empty() {
        true => String::new(),
        false => format!(
            "\n{title}:\n{}",
            lines(items.iter().map(|item| format!("  {item}")).collect())
        ),
    }
}

/// Agents with the same loss in the same tool share a line.
fn losses_text<'a>(losses: impl Iterator<Item = &'a Loss>) -> String {
    let mut groups: Vec<(SubagentTool, &str, Vec<&str>)> = Vec::new();
    for loss in losses {
        match groups
            .iter_mut()
            .find(|(tool, message, _)| *tool == loss.tool && *message == loss.message)
        {
            Some((.., agents)) => agents.push(&loss.agent),
            None => groups.push((loss.tool, &loss.message, vec![&loss.agent])),
        }
    }
    let line = |(tool, message, agents): &(SubagentTool, &str, Vec<&str>)| {
        let more = agents.len().saturating_sub(NAMED_AGENTS);
        let rest = if more > 0 {
            format!(" and {more} more")
        } else {
            String::new()
        };
        format!(
            "{tool}, {}{rest}: {message}",
            agents[..agents.len() - more].join(", ")
        )
    };
    section(
        "Where a tool cannot match the canonical agent",
        groups.iter().map(line).collect(),
    )
}

fn verb(write: &FileWrite) -> &'static str {
    match (&write.before, &write.after) {
        (None, _) => "create",
        (_, None) => "delete",
        _ => "update",
    }
}

fn writes_text(title: &str, writes: &[FileWrite]) -> String {
    section(
        title,
        writes
            .iter()
            .map(|write| format!("{} {}", verb(write), write.path))
            .collect(),
    )
}

/// `status` is the state to show, and `outcome` what is or would be done.
pub(crate) fn json(status: &Status, outcome: &Outcome, kept: &[(String, String)]) -> Value {
    let fields = status.results().map(|(agent, result)| {
        json!({
            "agent": agent.agent_slug,
            "framework": agent.tool,
            "field": result.field.name(),
            "classification": result.classification.name(),
            "action": result.action.name(),
            "capability": result.is_capability(),
            "notice": result.notice,
        })
    });
    let steps = outcome.steps.iter().map(|step| {
        let fields: Vec<&str> = step.fields.iter().map(|field| field.name()).collect();
        let (from, to) = sides(step);
        json!({"agent": step.agent, "fields": fields, "from": from, "to": to})
    });
    let writes = outcome
        .changes
        .writes
        .iter()
        .map(|write| json!({"path": write.path, "action": verb(write)}));
    envelope(json!({
        "in_step": status.is_in_step(),
        "fields": fields.collect::<Value>(),
        "losses": status.losses,
        "problems": outcome.after.problems,
        "steps": steps.collect::<Value>(),
        "writes": writes.collect::<Value>(),
        "next": status.hints,
        "withheld": outcome.withheld.iter().map(|(agent, tool)| json!({"agent": agent, "framework": tool})).collect::<Value>(),
        "renamed": outcome.renamed,
        "old_name_in": outcome.mentions,
        "kept": kept.iter().map(|(path, id)| json!({"path": path, "object": id})).collect::<Value>(),
    }))
}

fn sides(step: &Step) -> (&'static str, &'static str) {
    match step.direction {
        Direction::ToCanonical => (step.tool.id(), "canonical"),
        Direction::ToTool => ("canonical", step.tool.id()),
    }
}

fn table(title: &str, header: &str, rows: Vec<String>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let rule = "|---".repeat(header.matches('|').count() + 1);
    let shown: String = rows
        .iter()
        .take(MOST_ROWS)
        .map(|row| format!("| {row} |\n"))
        .collect();
    let rest = match rows.len().saturating_sub(MOST_ROWS) {
        0 => String::new(),
        more => format!("\nAnd {more} more.\n"),
    };
    format!("\n### {title}\n\n| {header} |\n{rule}|\n{shown}{rest}")
}

/// What is left for a person, or nothing.
pub(crate) fn open_markdown(status: &Status) -> String {
    let open = status.results().filter(|(_, result)| result.differs());
    let rows: Vec<String> = open
        .map(|(agent, result)| {
            let notice: String = result.notice.chars().take(400).collect();
            let (slug, field) = (code_cell(&agent.agent_slug), code(result.field.name()));
            format!(
                "{slug} | {} | {field} | {} | {}",
                agent.tool,
                result.classification.name(),
                markdown(&notice)
            )
        })
        .collect();
    let mut hints = hint_lines(status);
    hints.truncate(MOST_ROWS);
    let how = match rows.is_empty() {
        true => String::new(),
        false => format!(
            "\nSettle them in a checkout:\n\n{}\n",
            fenced("sh", &lines(hints)).trim_end()
        ),
    };
    let problems = status.problems.iter().map(|problem| {
        format!(
            "{} | {} | {}",
            code_cell(&problem.file),
            problem.line,
            markdown(&problem.cause)
        )
    });
    table(
        "For a person to decide",
        "Agent | Tool | Field | State | Why",
        rows,
    ) + &how
        + &table(
            "Files that were passed over",
            "File | Line | Cause",
            problems.collect(),
        )
}

pub(crate) fn pull_request_body(outcome: &Outcome) -> String {
    let row = |step: &Step| {
        let fields: Vec<String> = step
            .fields
            .iter()
            .map(|field: &Field| code(field.name()))
            .collect();
        let (from, to) = sides(step);
        format!(
            "{} | {} | {from} | {to}",
            code_cell(&step.agent),
            fields.join(", ")
        )
    };
    let files = outcome
        .changes
        .writes
        .iter()
        .filter(|write| !is_baseline(&write.path))
        .count();
    format!(
        "This carries edits of subagents to their other copies, in {}. It changes no tool, permission or other capability.\n{}{}",
        count(files, "file"),
        table(
            "Changes",
            "Agent | Fields | From | To",
            outcome.steps.iter().map(row).collect()
        ),
        open_markdown(&outcome.after),
    )
}

/// The diff of each file, unless an earlier one has shown the same lines.
fn distinct_changes(writes: &[FileWrite]) -> String {
    let (mut text, mut seen) = (String::new(), BTreeSet::new());
    for write in writes.iter().filter(|write| !is_baseline(&write.path)) {
        let patch = diff::patch(std::slice::from_ref(write));
        let changed = patch
            .lines()
            .skip(2)
            .filter(|it| it.starts_with(['+', '-']));
        let changed = changed.map(|line| (line.starts_with('+'), line[1..].trim().to_owned()));
        if seen.insert(changed.collect::<Vec<_>>()) {
            let line = |line: &str| line.split('\t').map(plain).collect::<Vec<_>>().join("\t");
            text.extend(patch.lines().map(|own| line(own) + "\n"));
        }
    }
    text
}

/// What a command other than `status` did. `kept` holds files, each with an object id.
pub(crate) fn done_text(
    request: &Request,
    outcome: &Outcome,
    kept: &[(String, String)],
    dry_run: bool,
) -> String {
    let mut writes = outcome.changes.writes.clone();
    // A whole new or deleted file says nothing that its name does not.
    writes.retain(|write| write.before.is_some() && write.after.is_some());
    let mut text = match request {
        Request::Init(_) => String::new(),
        _ => distinct_changes(&writes),
    };
    let title = if dry_run { "Would write" } else { "Written" };
    text += &match writes_text(title, &outcome.changes.writes) {
        writes if writes.is_empty() => "Nothing to write.\n".to_owned(),
        writes => writes,
    };
    let restore = |(file, id): &(String, String)| format!("git show {id:.12}  # {file}");
    let title = "Edits that were not committed were overruled. To see a file as it was";
    text += &section(title, kept.iter().map(restore).collect());
    if let Some(rename) = &outcome.renamed {
        let title = format!("These still name `{}`, so check their rules", rename.old);
        text += &section(&title, outcome.mentions.clone());
    }
    let include =
        |(slug, tool): &(String, SubagentTool)| format!("acs agents include {slug} {tool}");
    let title = "No copy is written where it would lose the agent's denylist and get every tool. To write it all the same";
    text += &section(title, outcome.withheld.iter().map(include).collect());
    // What a tool cannot express matters when its grant is written, and not at each edit of the text.
    let is_of_grants = |field: &Field| {
        use Field::{Agent, Capabilities, Handoffs, Settings};
        matches!(field, Agent | Capabilities | Handoffs | Settings)
    };
    // The losses of an agent in conflict could not be read, but are not new.
    let was_known =
        |loss: &Loss| outcome.before.has_unresolved_merge || outcome.before.losses.contains(loss);
    let is_news = |loss: &&Loss| {
        let mut steps = outcome.steps.iter().filter(|step| step.agent == loss.agent);
        outcome.renamed.is_none()
            && steps.any(|step| !was_known(loss) || step.fields.iter().any(is_of_grants))
    };
    let losses = losses_text(outcome.after.losses.iter().filter(is_news));
    let status = status_text(&outcome.after);
    format!("{}{losses}\n{status}", text.trim_start())
}
