//! Checks the text that a step would write, as the next run would.

use super::Hints;
use crate::engine::claims::{Claim, FileContext, REFERENCES, Verdict, grade};
use crate::engine::discovery::ContextFile;
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Lead, LeadKind, Pattern, Sequel};
use crate::engine::history::Fate;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::ChangeKind;
use crate::engine::text::{Span, Text};

/// Each round checks the file once, and may bring up the next suggestion.
const ROUNDS: usize = 3;
const MAX_RIVALS: usize = 8;

impl Hints<'_> {
    /// Withdraws each replacement of a path or a command that would be a false claim in its place.
    /// Those of other kinds are read from today's source. `findings` are all in `file`.
    pub(crate) fn vet(&self, file: &ContextFile, findings: &mut [&mut Finding]) {
        if file.config_format().is_some() {
            return;
        }
        findings.sort_by_key(|it| it.span.start);
        for _ in 0..ROUNDS {
            let refuted = self.refuted(file, findings);
            let mut is_settled = true;
            for (index, is_fatal, note) in refuted {
                let finding = &mut *findings[index];
                let mut label = "The replacement needs one more step";
                if is_fatal {
                    label = "Not offered, since it would be false here too";
                    finding
                        .suggestions
                        .drain(..finding.suggestions.len().min(1));
                    finding.sequel = Some(Sequel::Replaced);
                    is_settled = false;
                }
                let lead = Lead::new(LeadKind::Remarks, label, None, vec![note]);
                let lead = lead.filter(|it| !finding.leads.contains(it));
                finding.leads.extend(lead);
            }
            if is_settled {
                break;
            }
        }
    }

    /// A file that only resembles the lost one, and is another's new name, need not do the job of both.
    pub(super) fn rival(&self, old: &str, finding: &Finding) -> Option<Lead> {
        let history = &self.cx.history;
        let removal = history
            .removal(old)
            .filter(|_| !finding.suggestions.is_empty())?;
        let Fate::Resembles(new) = history.fate(&removal) else {
            return None;
        };
        let changes = self.cx.repo.changes(removal.age)?.iter();
        let deleted = changes.filter(|it| it.kind == ChangeKind::Deleted && it.path != old);
        let namesakes = deleted.filter(|it| path::file_name(&it.path) == path::file_name(&new));
        let rival = namesakes.take(MAX_RIVALS).find(|it| {
            let fate = history.removal(&it.path).map(|it| history.fate(&it));
            matches!(fate, Some(Fate::Renamed(own)) if own == new)
        })?;
        let label = "The suggestion may not do its job, since it is the new name of";
        Lead::new(LeadKind::Caution, label, None, vec![rival.path.clone()])
    }

    /// The indexes of the findings whose first replacement would be reported, each with whether the text is at
    /// fault, and the cause.
    fn refuted(&self, file: &ContextFile, findings: &[&mut Finding]) -> Vec<(usize, bool, String)> {
        let content = file.document.content();
        let (mut text, mut copied) = (String::new(), 0);
        let mut tried: Vec<(usize, Span)> = Vec::new();
        for (index, finding) in findings.iter().enumerate() {
            if let Some((new, unchanged)) =
                offer(finding).zip(content.get(copied..finding.span.start))
            {
                text.extend([unchanged, new]);
                copied = finding.span.end;
                let is_guess = finding.proposed_fix.is_none();
                tried.extend(is_guess.then(|| (index, text.len() - new.len()..text.len())));
            }
        }
        if tried.is_empty() {
            return Vec::new();
        }
        text.push_str(&content[copied..]);
        let document = Document::parse(file.path(), Text::from(text.as_str()));
        let cx = FileContext::new(self.cx, self.source, file, &document);
        let claims = REFERENCES.iter().flat_map(|kind| kind(&cx));
        let refute = |mut claim: Claim| {
            let (index, span) = tried.iter().find(|it| it.1 == claim.span)?;
            grade(&cx, &mut claim);
            let (is_fatal, cause) = match &claim.verdict {
                Verdict::False(it) => (it.need.is_none(), &it.evidence),
                // A glob is offered for the files that it matches, so it must match one.
                Verdict::Unverifiable(cause) if claim.pattern == Pattern::Glob => (true, cause),
                _ => return None,
            };
            Some((
                *index,
                is_fatal,
                format!("{}: {cause}", document.slice(span)),
            ))
        };
        let mut refuted = Vec::from_iter(claims.filter_map(refute));
        refuted.sort();
        refuted.dedup_by_key(|it| it.0);
        refuted
    }
}

fn offer(finding: &Finding) -> Option<&str> {
    let is_reference = matches!(
        finding.pattern,
        Pattern::Path | Pattern::Link | Pattern::Import | Pattern::Glob | Pattern::Command
    );
    match (finding.replacements().first(), &finding.sequel) {
        _ if !is_reference || finding.need.is_some() => None,
        (Some(new), _) | (None, Some(Sequel::Edit(Mend::Text(new)))) => Some(new),
        _ => None,
    }
}
