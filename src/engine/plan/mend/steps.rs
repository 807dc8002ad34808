//! Chooses what finishes a false claim: the edit that takes all that is false, and nothing that is true.

use super::reach::Reach;
use super::twins::{drawn_twin, has_twin};
use super::{Mend, PLACEHOLDER, Part, drawing};
use crate::engine::discovery::ContextFile;
use crate::engine::document::Zone;
use crate::engine::finding::{DENIAL_CHECK, Finding, LeadKind, Need, Pattern, Proof, Sequel};
use crate::engine::text::Span;

/// One way to finish a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub how: Mend,
    /// The numbers of the first and the last line that it deletes, where those are more than one.
    pub lines: Option<(usize, usize)>,
}

impl From<Mend> for Step {
    fn from(how: Mend) -> Self {
        Self { how, lines: None }
    }
}

fn own_words(how: fn(String) -> Mend) -> Step {
    how(PLACEHOLDER.to_owned()).into()
}

/// Chooses the steps for the findings of one file.
pub(crate) struct Steps<'d> {
    reach: Reach<'d>,
}

impl<'d> Steps<'d> {
    /// `truths` are in order.
    pub(crate) fn new(
        file: &'d ContextFile,
        truths: Vec<(Span, Pattern)>,
        falsehoods: Vec<Span>,
    ) -> Self {
        Self {
            reach: Reach::new(&file.document, truths, falsehoods),
        }
    }

    /// Best first. None where the text is not what is wrong.
    pub(crate) fn of(&self, finding: &Finding) -> Vec<Step> {
        let is_suggested = !finding.replacements().is_empty();
        let mut steps = Vec::from_iter(is_suggested.then(|| Step::from(Mend::Suggestion(1))));
        let is_figure = matches!(
            finding.pattern,
            Pattern::Version | Pattern::Count | Pattern::Value | Pattern::Signature
        );
        match &finding.need {
            Some(Need::Executable(_) | Need::Entries) => return Vec::new(),
            _ if finding.is_symlink() => {
                steps.extend((!is_suggested && finding.lives_on()).then(|| own_words(Mend::Text)));
                steps.push(Mend::Delete(Part::Entry).into());
                steps.extend((steps.len() == 1).then(|| own_words(Mend::Text)));
                return steps;
            }
            Some(Need::Members(..)) if is_suggested => {}
            Some(Need::Members(lines, _)) if lines.is_empty() => steps.push(own_words(Mend::Line)),
            Some(Need::Members(lines, _)) => steps.push(Mend::AddLines(lines.clone()).into()),
            // What was only renamed is still there to be told of.
            None if is_suggested && (is_figure || finding.moved_to.is_some()) => {}
            None if finding.proposed_fix.is_some() => {}
            None if is_figure => steps.push(own_words(Mend::Text)),
            // What was denied is there now, and is worth telling of.
            None if finding.check == DENIAL_CHECK => {
                steps.push(own_words(Mend::Line));
                steps.extend(self.reach.deletions(finding).all().next().cloned());
            }
            // Without its anchor, a link still leads to its page.
            None if finding.pattern == Pattern::Anchor && !is_suggested => {
                steps = vec![own_words(Mend::Text), Mend::Delete(Part::Name).into()];
            }
            None if (finding.moved_to.as_ref()).is_some_and(|it| self.can_move(finding, it)) => {
                steps.push(Mend::Move(None).into());
            }
            None => steps = self.for_lost_thing(finding),
        }
        if !is_figure && finding.proposed_fix.is_none() && finding.need.is_none() {
            self.avoid_twin(finding, &mut steps);
        }
        // Another name alone, or none, would leave the rest of the line false.
        if finding.leads.iter().any(|it| it.kind == LeadKind::Caution) {
            let swaps = |it: &Step| {
                matches!(
                    it.how,
                    Mend::Suggestion(_) | Mend::Text(_) | Mend::Delete(Part::Name)
                )
            };
            let rewrite = own_words(Mend::Line);
            if let Some(at) = steps
                .iter()
                .position(swaps)
                .filter(|at| !steps[..*at].contains(&rewrite))
            {
                steps.retain(|it| *it != rewrite);
                steps.insert(at, rewrite);
            }
            // A section that is about the lost thing may be false as a whole.
            let is_section = |it: &&Step| it.how == Mend::Delete(Part::Section);
            if finding.need.is_none() && !steps.iter().any(|it| is_section(&it)) {
                let section = self
                    .reach
                    .deletions(finding)
                    .all()
                    .find(is_section)
                    .cloned();
                let at = steps.len().min(1);
                steps.splice(at..at, section);
            }
        }
        if self.may_lose_truth(finding, steps.first()) {
            steps.retain(|it| *it != own_words(Mend::Line));
            steps.insert(0, own_words(Mend::Line));
        }
        // Another figure may change what the rest of its line means.
        if is_figure && steps.len() == 1 && finding.proposed_fix.is_none() {
            steps.push(own_words(Mend::Line));
        }
        steps
    }

    /// Whether the step deletes words that may be true: a note that the thing is gone, a description that
    /// fits what came after it, or what other lines lean on.
    fn may_lose_truth(&self, finding: &Finding, step: Option<&Step>) -> bool {
        let Some(Mend::Delete(part)) = step.map(|it| &it.how) else {
            return false;
        };
        let has = |kind: LeadKind| finding.leads.iter().any(|it| it.kind == kind);
        let line = self.reach.document.line_at(finding.span.start);
        let was_written_since = matches!(finding.rule, Some("written-afterwards" | "rewritten"));
        !matches!(part, Part::Name | Part::Aside)
            && line.is_text()
            && finding.replacements().is_empty()
            && ((was_written_since && line.zone == Zone::Prose)
                || has(LeadKind::Caution)
                || (has(LeadKind::Candidates) && self.reach.is_described(&finding.span)))
    }

    /// For a thing that is gone: a replacement where something may do its job now, and else a deletion.
    fn for_lost_thing(&self, finding: &Finding) -> Vec<Step> {
        let Reach {
            document, drawn, ..
        } = &self.reach;
        let deletions = self.reach.deletions(finding);
        let deletion = deletions.all().next().cloned();
        if let Some(new) = finding.replacements().first() {
            let suggestion = Step::from(Mend::Suggestion(1));
            return match deletion {
                Some(deletion) if has_twin(document, drawn, &finding.span, new) => {
                    vec![deletion, suggestion]
                }
                Some(_) if finding.is_expected => vec![suggestion],
                // In a series, what only resembles the thing need not belong.
                Some(deletion)
                    if finding.proof != Some(Proof::History)
                        || deletion.how == Mend::Delete(Part::Name) =>
                {
                    vec![suggestion, deletion]
                }
                _ => vec![suggestion],
            };
        }
        let is_drawn = drawing::shares_line(document, drawn, &finding.span).is_some();
        let has_candidates = !finding.heirs.is_empty()
            || finding.pattern == Pattern::Command
            || (finding.leads.iter()).any(|it| it.kind == LeadKind::Candidates);
        let is_place = matches!(
            finding.pattern,
            Pattern::Path | Pattern::Link | Pattern::Import
        );
        // A diagram's entry and a list's describe their file, so those words go with the name.
        let rewrite = own_words(match is_drawn || self.reach.is_subject(&finding.span) {
            true => Mend::Line,
            false => Mend::Text,
        });
        let (edit, new) = match &finding.sequel {
            Some(Sequel::Edit(Mend::Move(Some(new)))) if !self.can_move(finding, new) => {
                (None, Some(new))
            }
            Some(Sequel::Edit(how)) => (Some(Step::from(how.clone())), None),
            _ => (None, finding.moved_to.as_ref()),
        };
        let is_drawn_twice =
            new.is_some_and(|new| drawn_twin(document, drawn, finding, new).is_some());
        let is_one_line = deletion.as_ref().is_some_and(|it| it.lines.is_none());
        let ways = match &deletions.safe[..] {
            _ if edit.is_some() => [edit, deletion.or(Some(own_words(Mend::Line)))],
            _ if is_drawn_twice && is_one_line => [deletion, Some(rewrite)],
            _ if finding.heirs.len() > 1 && is_place && !is_drawn && finding.sequel.is_none() => {
                [Some(own_words(Mend::Text)), deletion]
            }
            _ if finding.lives_on() => [Some(rewrite), deletion.or(Some(own_words(Mend::Line)))],
            [] => [Some(own_words(Mend::Line)), deletion],
            // The list's other members stand in the same brackets.
            [best, ..]
                if finding.pattern == Pattern::List && best.how == Mend::Delete(Part::Aside) =>
            {
                [Some(own_words(Mend::Line)), deletion]
            }
            [_, ..] if has_candidates => [deletion, Some(rewrite)],
            [best, ..] => {
                let other = deletions.all().find(|it| it.how != best.how).cloned();
                [deletion, other.or(Some(own_words(Mend::Line)))]
            }
        };
        let mut ways: Vec<Step> = ways.into_iter().flatten().collect();
        ways.dedup();
        ways
    }

    /// Takes out a swap that would give its series, list or diagram the same entry twice.
    fn avoid_twin(&self, finding: &Finding, steps: &mut Vec<Step>) {
        let doubles = |step: &Step| match &step.how {
            Mend::Suggestion(_) => self.is_listed(finding, &finding.replacements()[0]),
            Mend::Text(new) => !step.how.is_unfilled() && self.is_listed(finding, new),
            _ => false,
        };
        if steps.iter().any(doubles) {
            let deletion = self.reach.deletions(finding).safe.into_iter().take(1);
            *steps = deletion.chain([own_words(Mend::Line)]).collect();
        }
    }

    fn is_listed(&self, finding: &Finding, new: &str) -> bool {
        let (
            Reach {
                document, drawn, ..
            },
            span,
        ) = (&self.reach, &finding.span);
        let line = document.line_at(span.start);
        if drawing::shares_line(document, drawn, span).is_some() || self.reach.is_subject(span) {
            if has_twin(document, drawn, span, new) {
                return true;
            }
        } else if !line.is_text() {
            // The label of a flow chart's node.
            let block = document.slice(&document.whole_lines(line.block.clone()));
            return document.content()[..span.start].ends_with('[')
                && block.contains(&format!("[{new}]"));
        }
        let mut quoted = document.code_spans_in(&line.span).iter();
        quoted.any(|it| document.slice(it).trim_matches('`') == new)
            && self.reach.is_one_of_several(finding, false)
    }

    fn can_move(&self, finding: &Finding, new: &str) -> bool {
        let (
            Reach {
                document, drawn, ..
            },
            old,
        ) = (&self.reach, finding.subject.as_deref());
        drawing::moved(document, drawn, &finding.span, old, new).is_some()
    }
}
