//! The end of a report: what to do next. Each command ends its line, so that it is easy to copy.

use super::{BOLD, Done, current};
use crate::engine::plan::Plan;
use crate::engine::text::count;
use crate::report::commands::Commands;
use crate::report::escape::plain;
use crate::report::remedy::Remedies;

#[derive(Default)]
pub(super) struct Steps {
    /// What each does, and its command.
    steps: Vec<(String, String)>,
    /// The commit that the commands need in the work tree.
    rev: Option<String>,
}

impl Steps {
    pub(super) fn of(plan: &Plan, commands: &Commands) -> Self {
        let remedies = Remedies::of(plan);
        let (proven, open): (Vec<_>, Vec<_>) =
            current(plan).partition(|it| remedies.get(it).is_some());
        let edits = match plan.compared {
            true => proven.len(),
            false => plan.changes.edits.len(),
        };
        let older = plan.false_claims().count() - proven.len() - open.len();
        let mut steps = Vec::new();
        if plan.skeleton.is_some() {
            steps.push((
                "Write a first context file".to_owned(),
                commands.without_change().acs(["init"]),
            ));
        }
        if edits > 0 {
            steps.push((
                format!("Apply {}", count(edits, "proven edit")),
                commands.acs(["fix"]),
            ));
        }
        if !open.is_empty() {
            let claims = count(open.len(), if edits > 0 { "other claim" } else { "claim" });
            steps.push((
                format!("Decide on {claims}"),
                commands.acs(["fix", "--interactive"]),
            ));
        }
        if open
            .iter()
            .any(|it| it.managed_by.is_none() && it.need.is_none())
        {
            for (what, words) in [
                ("Or write a replacement", &["--with", "TEXT"][..]),
                ("Or rewrite a line", &["--line", "TEXT"]),
                ("Or delete a line", &["--delete-line"]),
                ("Or a whole section", &["--delete-section"]),
                ("With text nearby", &["--also", "OLD", "NEW"]),
            ] {
                let words = ["accept", "FILE:LINE:CLAIM"].iter().chain(words);
                steps.push((what.to_owned(), commands.acs(words.copied())));
            }
        }
        // With proven edits at hand, dismissing all would throw those away too.
        if open.len() > 1 && edits == 0 {
            steps.push((
                "Or dismiss them all".to_owned(),
                commands.acs(["ignore", "--all"]),
            ));
        }
        if older > 0 {
            let command = commands.without_change().acs(["check"]);
            steps.push(("Look into the older drift".to_owned(), command));
        }
        let rev = commands.rev.clone();
        Self { steps, rev }
    }

    /// With the steps that follow a write.
    pub(super) fn after(
        mut self,
        done: &Done,
        left: &Plan,
        commands: &Commands,
        is_listed: bool,
    ) -> Self {
        if !is_listed && current(left).next().is_some() {
            let step = ("See what is left".to_owned(), commands.acs(["check"]));
            self.steps.insert(0, step);
        }
        if !done.to_stage.is_empty() {
            let command = commands.git_add(done.to_stage.iter().map(String::as_str));
            self.steps
                .insert(0, ("Stage the result".to_owned(), command));
        }
        self
    }

    pub(super) fn render(&self) -> String {
        let Some(width) = self.steps.iter().map(|(what, _)| what.len() + 1).max() else {
            return String::new();
        };
        let line = |(what, command): &(String, String)| {
            format!("  {:width$}  {command}\n", format!("{what}:"))
        };
        let place = (self.rev.iter()).map(|rev| format!(", in a checkout of {}", plain(rev)));
        let (place, lines): (String, String) =
            (place.collect(), self.steps.iter().map(line).collect());
        format!("\n{BOLD}Next{place}{BOLD:#}\n{lines}")
    }
}
