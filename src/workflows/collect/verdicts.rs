//! Marks the quoted rules that `acs check` reports. Checking is as slow as ranking, so it runs beside it.

use rayon::prelude::*;

use super::Request;
use super::found::{FalseClaim, Quote};
use super::rules::Chosen;
use crate::engine::check_results::CheckedFile;
use crate::engine::claims;
use crate::engine::discovery::ContextFile;
use crate::engine::finding::{Confidence, Finding};
use crate::engine::repo_context::RepoContext;
use crate::engine::source::Source;
use crate::engine::suppressions::IgnoreComments;
use crate::engine::text::Span;

pub(crate) struct Checker<'a> {
    context: &'a RepoContext<'a>,
    source: Source<'a>,
    checked: Vec<CheckedFile<'a>>,
}

impl<'a> Checker<'a> {
    /// Checks the root's instructions, which are quoted whatever the task is.
    pub(crate) fn start(context: &'a RepoContext<'a>, files: &'a [ContextFile]) -> Self {
        let own = files.iter().filter(|it| !it.may_describe_other_projects());
        let mut checker = Self {
            context,
            source: Source::new(context.repo, own.clone().map(|it| &it.document).collect()),
            checked: Vec::new(),
        };
        // Another tool's file is often a copy, of which nothing is quoted.
        let mut roots = own.filter(|it| it.is_root_guide() && it.points_to.is_none());
        checker.check(roots.next().into_iter().collect());
        checker
    }

    fn check(&mut self, mut files: Vec<&'a ContextFile>) {
        files.retain(|file| self.checked.iter().all(|it| it.file.path() != file.path()));
        let check = |file: &'a ContextFile| {
            let claims = || claims::claims(self.context, &self.source, file);
            let claims = self.context.crashes.contain(file.path(), claims)?;
            Some(CheckedFile { file, claims })
        };
        let checked: Vec<CheckedFile> = files.into_par_iter().filter_map(check).collect();
        self.checked.extend(checked);
    }

    /// Fills in each rule's false claims, and the rules with a certain one for which there was no room.
    pub(crate) fn mark(mut self, request: &Request, chosen: &mut Chosen<'a>) {
        let mut quoted: Vec<&ContextFile> = chosen.quoted.iter().map(|it| it.file).collect();
        quoted.sort_by_key(|file| file.path());
        quoted.dedup_by_key(|file| file.path());
        self.check(quoted);
        claims::reconcile(&mut self.checked);
        for checked in &mut self.checked {
            claims::faint::set_aside(self.context, checked);
            let file = checked.file;
            let comments = IgnoreComments::read(&file.document);
            let findings = checked.claims.iter().filter(|it| it.verdict.is_false());
            let findings: Vec<Finding> = findings
                .filter_map(|claim| claim.finding(self.context.repo, file))
                .filter(|finding| finding.is_false() && !comments.matches(finding))
                .filter(|finding| !request.ignores.iter().any(|rule| rule.matches(finding)))
                .collect();
            let all = chosen.quoted.iter_mut().chain(&mut chosen.left_out);
            for it in all.filter(|it| it.file.path() == file.path()) {
                it.rule.false_claims = false_claims(&findings, &it.span, &it.rule.quote);
            }
        }
        chosen.left_out.retain(|it| {
            let mut claims = it.rule.false_claims.iter();
            claims.any(|claim| claim.confidence == Confidence::Certain)
        });
    }
}

/// Those in a passage, or in what is quoted with it.
fn false_claims(findings: &[Finding], span: &Span, quote: &Quote) -> Vec<FalseClaim> {
    let notes = quote.notes.iter().map(|note| &note.text);
    let around = quote.headings.iter().chain(&quote.lead_ins).chain(notes);
    let is_quoted = |finding: &&Finding| {
        let line = finding
            .source_line
            .trim()
            .trim_start_matches(['-', '*', '>', '#', ' ']);
        span.contains(&finding.span.start)
            || (!line.is_empty() && around.clone().any(|it| it.contains(line)))
    };
    let claim = |finding: &Finding| FalseClaim {
        claim: finding.claim.clone(),
        confidence: finding.confidence.unwrap_or(Confidence::Likely),
        evidence: finding.evidence.clone(),
    };
    findings.iter().filter(is_quoted).map(claim).collect()
}
