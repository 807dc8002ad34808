//! `--format github`: workflow commands, which GitHub Actions turns into annotations.

use super::escape::plain;
use super::wording::{explanation, headline, verdict};
use crate::engine::finding::{Finding, Status};
use crate::engine::plan::Plan;

/// Advice is left out unless `verbose`. Actions shows few annotations, so failures come first.
pub(crate) fn render(plan: &Plan, verbose: bool) -> String {
    let is_shown = |finding: &&Finding| {
        finding.is_false()
            || (plan.compared && finding.is_lagging_copy())
            || (verbose && finding.status == Status::Advisory)
    };
    let mut findings: Vec<&Finding> = plan.findings.iter().filter(is_shown).collect();
    findings.sort_by_key(|finding| (!finding.fails_check, !finding.introduced));
    let mut commands: String = findings.into_iter().map(command).collect();
    for found in &plan.widenings {
        commands += &format!(
            "::warning file={},line={},title=This {} may do more than before::It gains: {}.\n",
            property(&found.file),
            found.line,
            found.noun,
            message(&found.gains.join("; "))
        );
    }
    let crashes = plan.crashes.iter();
    let crashes = crashes.map(|crash| format!("::warning::{}\n", message(&crash.to_string())));
    commands + &crashes.collect::<String>() + &verdict(plan) + "\n"
}

fn command(finding: &Finding) -> String {
    let level = match finding.status {
        _ if finding.fails_check => "error",
        Status::Advisory if !finding.is_lagging_copy() => "notice",
        _ => "warning",
    };
    let marked = if finding.span.is_empty() {
        ""
    } else {
        &finding.claim
    };
    format!(
        "::{level} file={},line={},col={},endColumn={},title={}::{}\n",
        property(&finding.file),
        finding.line,
        finding.column,
        finding.column + marked.chars().count(),
        property(&headline(finding)),
        message(&explanation(finding))
    )
}

fn message(text: &str) -> String {
    plain(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
