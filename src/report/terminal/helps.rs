//! The commands under a cause, each of which finishes some of its findings.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::current;
use crate::engine::finding::{Finding, LeadKind, Need, Pattern};
use crate::engine::plan::{Mend, Part, Plan, Step};
use crate::report::commands::{Commands, lasting_name, line_name, mention_name};
use crate::report::escape::plain;
use crate::report::offers::{deed, options};
use crate::report::wording::excerpt;

/// A longer claim, such as a whole list, would bury its command.
const LONGEST_NAME: usize = 80;

pub(super) struct Helps<'a> {
    commands: &'a Commands,
    /// By file and false claim: where it stands.
    places: HashMap<(&'a str, &'a str), BTreeSet<(usize, usize)>>,
    /// Those whose best step deletes several lines, widest first.
    wide: Vec<&'a Finding>,
}

impl<'a> Helps<'a> {
    pub(super) fn of(plan: &'a Plan, commands: &'a Commands) -> Self {
        let mut places: HashMap<_, BTreeSet<_>> = HashMap::new();
        for it in plan.false_claims().flat_map(Finding::with_repeats) {
            let own = places.entry((it.file.as_str(), it.claim.as_str()));
            own.or_default().insert((it.line, it.column));
        }
        let mut wide: Vec<&Finding> = current(plan)
            .filter(|it| lines(it).is_some() && it.managed_by.is_none())
            .collect();
        wide.sort_by_key(|it| lines(it).map(|(first, last)| Reverse(last - first)));
        Self {
            commands,
            places,
            wide,
        }
    }

    /// For the findings of one cause that `acs fix` leaves.
    pub(super) fn lines(&self, open: &[&Finding]) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for finding in open {
            if let Some(Need::Executable(file)) = &finding.need {
                lines.push(format!(
                    "to make it executable: {}",
                    self.commands.chmod(file)
                ));
            }
        }
        lines.dedup();
        let waits = open.iter().any(|it| it.need == Some(Need::Entries));
        let fix = self.commands.acs(["fix"]);
        lines.extend(waits.then(|| format!("once the entries below it are mended: {fix}")));
        let all: Vec<&Finding> = open.iter().flat_map(|it| it.with_repeats()).collect();
        let mut own: Vec<&Finding> = Vec::new();
        for &finding in &all {
            let mut outer = self
                .wide
                .iter()
                .copied()
                .filter(|other| takes(other, finding));
            let finding = outer.next().unwrap_or(finding);
            if !own.iter().any(|it| std::ptr::eq(*it, finding)) {
                own.push(finding);
            }
        }
        for (rank, lead) in ["to", "or to"].into_iter().enumerate() {
            let mut ways: Vec<(&Step, Vec<&Finding>)> = Vec::new();
            for &finding in &own {
                let Some(step) = finding.steps.get(rank) else {
                    continue;
                };
                let is_shared = matches!(
                    step.how,
                    Mend::Suggestion(_) | Mend::Delete(_) | Mend::Move(_)
                );
                let is_same_line = |it: &Finding| {
                    step.how.is_for_line() && (&it.file, it.line) == (&finding.file, finding.line)
                };
                // One text mends the same claim wherever it stands, and the same line in a copy.
                let is_same_text = |it: &Finding| match step.how {
                    Mend::Text(_) => it.claim == finding.claim,
                    _ => it.source_line == finding.source_line,
                };
                let joins = |(other, findings): &&mut (&Step, Vec<&Finding>)| {
                    *other == step
                        && findings[0].managed_by == finding.managed_by
                        && (is_shared || is_same_line(findings[0]) || is_same_text(findings[0]))
                };
                match ways.iter_mut().find(joins) {
                    Some((_, findings)) => findings.push(finding),
                    None => ways.push((step, vec![finding])),
                }
            }
            let mends = ways
                .iter()
                .map(|(step, findings)| self.mend(step, findings));
            lines.extend(mends.map(|mend| format!("{lead} {mend}")));
        }
        let mut leads = open.iter().flat_map(|it| &it.leads);
        if leads.any(|it| it.kind == LeadKind::Nearby) && own.iter().any(|it| !it.steps.is_empty())
        {
            lines.push(
                "add `--also OLD NEW` to mend other text in the same step, or `--also-delete TEXT` to delete the item, row or section with TEXT"
                    .to_owned(),
            );
        }
        let (meant, others): (Vec<&Finding>, Vec<&Finding>) =
            all.iter().partition(|it| it.is_probably_meant());
        let dismiss = |findings: &[&Finding]| {
            let reasons = if findings.iter().any(|it| it.is_expected) {
                ", as something yet to be made"
            } else if findings.iter().any(|it| it.is_record) {
                ", as history"
            } else if findings.iter().any(|it| it.may_be_meant()) {
                ", as an example, a plan or history"
            } else {
                ""
            };
            let command = (!findings.is_empty()).then(|| self.command("ignore", findings, &[]))?;
            Some(format!("if the text is right{reasons}: {command}"))
        };
        lines.splice(..0, dismiss(&meant));
        lines.extend(dismiss(&others));
        lines
    }

    /// Each line that also names a lost thing, with its best step.
    pub(super) fn mentions<'f>(&self, all: impl Iterator<Item = &'f Finding>) -> Option<String> {
        let all = all.filter(|it| !self.wide.iter().any(|outer| takes(outer, it)));
        let row = |it: &Finding| {
            let line = excerpt(it).unwrap_or_else(|| it.claim.clone());
            let step = it.steps.first().map_or(String::new(), |step| {
                let (verb, object) = deed(step);
                let (place, options) = (mention_name(it), options(&step.how));
                let words = ["accept", &place].into_iter();
                let command = self
                    .commands
                    .acs(words.chain(options.iter().map(String::as_str)));
                format!("\n    to {verb} {object}: {command}")
            });
            format!("\n{}:{}: {}{step}", plain(&it.file), it.line, plain(&line))
        };
        let rows: String = all.map(row).collect();
        let opening =
            "these lines name it too, and no check will report them; mend those that are false:";
        (!rows.is_empty()).then(|| format!("{opening}{rows}"))
    }

    fn mend(&self, step: &Step, findings: &[&Finding]) -> String {
        let (verb, mut object) = deed(step);
        let mut words = options(&step.how);
        let is_plural = findings
            .iter()
            .any(|it| (&it.file, it.line) != (&findings[0].file, findings[0].line));
        match step.how {
            Mend::Delete(_) if findings[0].is_symlink() => "the symlink".clone_into(&mut object),
            Mend::Text(_) if findings[0].is_symlink() => "its target".clone_into(&mut object),
            Mend::Suggestion(_) if findings.iter().any(|it| it.replacements().len() > 1) => {
                (object, words) = ("suggestion 1".to_owned(), vec!["1".to_owned()]);
            }
            Mend::AddLines(_) if step.how.is_unfilled() => object += ", with your words for TEXT",
            Mend::Delete(Part::Name) if findings[0].pattern == Pattern::Anchor => {
                "the anchor".clone_into(&mut object);
            }
            Mend::Delete(Part::Aside) | Mend::Text(_) => {}
            _ if is_plural && step.lines.is_none() => object = object.replacen("the", "each", 1),
            _ => {}
        }
        if findings[0].managed_by.is_some() {
            object += " here, until its source overwrites that";
            words.push("--anyway".to_owned());
        }
        format!(
            "{verb} {object}: {}",
            self.command("accept", findings, &words)
        )
    }

    fn command(&self, name: &str, findings: &[&Finding], last: &[String]) -> String {
        // Once lines have moved, another with the same claim may have this number.
        let place = |it: &&Finding| {
            let named = findings
                .iter()
                .filter(|own| (&own.file, &own.claim) == (&it.file, &it.claim));
            match self.places.get(&(&*it.file, &*it.claim)) {
                Some(all) if all.len() > named.count() => line_name(it),
                _ if it.claim.chars().count() > LONGEST_NAME => line_name(it),
                _ => lasting_name(it),
            }
        };
        let mut places: Vec<String> = findings.iter().map(place).collect();
        places.dedup();
        let words = places.iter().chain(last).map(String::as_str);
        self.commands.acs([name].into_iter().chain(words))
    }
}

fn lines(finding: &Finding) -> Option<(usize, usize)> {
    finding.steps.first()?.lines
}

/// Whether the best step of `outer` deletes the line of `inner`, which has nothing better to do with it.
fn takes(outer: &Finding, inner: &Finding) -> bool {
    let is_mended = |step: &Step| {
        matches!(
            step.how,
            Mend::Suggestion(_) | Mend::Move(_) | Mend::Text(_)
        ) && !step.how.is_unfilled()
    };
    lines(outer).is_some_and(|(first, last)| {
        let (own_first, own_last) = lines(inner).unwrap_or((inner.line, inner.line));
        outer.file == inner.file
            && (first, last) != (own_first, own_last)
            && (first <= own_first && own_last <= last)
            && !inner.steps.first().is_some_and(is_mended)
    })
}
