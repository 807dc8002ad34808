//! Each candidate on one line, and why it was or was not reported.

use serde::Serialize;

use super::comparison::Base;
use super::{Error, Options};
use crate::engine::check_results::{CheckResults, CheckedFile};
use crate::engine::claims::source_for;
use crate::engine::claims::{Claim, Verdict};
use crate::engine::crash::Crashes;
use crate::engine::discovery::{self, ContextFile, Discovered};
use crate::engine::document::Line;
use crate::engine::finding::{Confidence, Finding, Pattern};
use crate::engine::lints;
use crate::engine::loads;
use crate::engine::repo::Repo;
use crate::engine::repo_context::RepoContext;
use crate::engine::suppressions::IgnoreComments;

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// Whether `acs check` reads this file without being told to.
    pub discovered: bool,
    pub candidates: Vec<Candidate>,
    pub advice: Vec<Candidate>,
    /// Where this line has nothing to show: the nearest line of the file with a false claim.
    pub nearest_line: Option<usize>,
    /// Whether there was a base, so that `introduced` means something.
    pub compared: bool,
}

impl Explanation {
    /// Whether the line has findings, and all of them are ignored.
    pub(crate) fn is_all_ignored(&self) -> bool {
        let claims = self.candidates.iter();
        let mut findings = claims
            .filter(|it| it.grading.is_some())
            .chain(&self.advice)
            .peekable();
        findings.peek().is_some() && findings.all(|finding| !finding.reported)
    }
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub claim: String,
    pub pattern: Pattern,
    /// Whether it is reported: a claim as false, or advice at all.
    pub reported: bool,
    pub reason: String,
    /// `None` for a lookalike.
    pub finding: Option<Finding>,
    /// `None` unless the claim is false.
    pub grading: Option<Grading>,
    /// The reason that the config gives for ignoring it.
    pub ignored_because: Option<String>,
}

/// How a false claim came by its grade.
#[derive(Debug, Serialize)]
pub struct Grading {
    /// What the text is tied to, and how firmly.
    pub binding: String,
    pub rule: &'static str,
    pub confidence: Confidence,
    /// What the rule says.
    pub reason: &'static str,
    /// The words that cast doubt.
    pub wording: Option<String>,
}

pub(crate) fn explain(
    repo: &dyn Repo,
    path: &str,
    line: usize,
    options: &Options,
) -> Result<Explanation, Error> {
    let Discovered {
        mut files, config, ..
    } = discovery::discover(repo, &options.extra_files);
    let misnamed = loads::misnamed_rules(repo, &config, &files);
    let context_files = files.len();
    files.extend(config);
    let known = files
        .iter()
        .position(|file| file.names().any(|name| name == path));
    let index = known.unwrap_or(files.len());
    if known.is_none() {
        repo.tree()
            .get(path)
            .ok_or_else(|| Error::no_such_file(repo, path))?;
        let mut read = discovery::read_only(repo, &[path.to_owned()]);
        ensure_whole(&read.crashes)?;
        let skipped = Error::Skipped(read.notes.concat());
        files.push(read.files.pop().or(read.config.pop()).ok_or(skipped)?);
    }
    let lines = &files[index].document.lines;
    let wanted = line.checked_sub(1).and_then(|index| lines.get(index));
    let wanted = wanted.ok_or_else(|| Error::NoSuchLine {
        file: path.to_owned(),
        line,
        lines: lines.len(),
    })?;
    // Another file may show that a rename is certain.
    let context = RepoContext::new(repo);
    let checked = super::check_claims(&context, &source_for(&context, &files), &files, options);
    ensure_whole(&context.crashes)?;
    let (own, comments) = (
        &checked[index],
        IgnoreComments::read(&files[index].document),
    );
    let mut explanation = explain_line(repo, own, wanted, &comments, options);
    if let Some(base) = options.base {
        let findings = explanation
            .candidates
            .iter_mut()
            .filter_map(|it| it.finding.as_mut());
        let false_claims = findings.filter(|finding| finding.is_false()).collect();
        Base::new(&context, base).mark_introduced(own.file, false_claims);
    }

    let canonical = options.canonical.as_deref();
    let so_far = CheckResults {
        context: &context,
        files: &checked[..context_files],
        canonical: discovery::canonical(&files[..context_files], canonical, &context.history),
        since: options.since,
    };
    let lagging = (context.crashes)
        .contain_across_files(|| lints::left_behind(repo, &files[..context_files]));
    let advice = super::advice(&so_far, lagging.unwrap_or_default())
        .into_iter()
        .map(|(finding, _)| finding);
    let advice = advice
        .chain(misnamed)
        .filter(|finding| finding.file == explanation.file && finding.line == line);
    explanation.advice = advice
        .map(|finding| piece_of_advice(finding, &comments, options))
        .collect();
    ensure_whole(&context.crashes)?;

    let claims = own
        .claims
        .iter()
        .filter_map(|claim| claim.finding(repo, own.file));
    let reported =
        claims.filter(|it| it.is_false() && ignored_by(it, &comments, options).is_none());
    let is_empty = explanation.candidates.is_empty() && explanation.advice.is_empty();
    let others = reported.map(|finding| finding.line).filter(|_| is_empty);
    Ok(Explanation {
        discovered: known.is_some(),
        nearest_line: others.min_by_key(|other| other.abs_diff(line)),
        ..explanation
    })
}

/// Every line that has a candidate, in every file that `acs check` reads.
pub(crate) fn explain_all(repo: &dyn Repo, options: &Options) -> Result<Vec<Explanation>, Error> {
    let Discovered {
        mut files,
        config,
        crashes,
        ..
    } = discovery::discover(repo, &options.extra_files);
    files.extend(config);
    let context = RepoContext {
        crashes,
        ..RepoContext::new(repo)
    };
    let mut explanations = Vec::new();
    for checked in super::check_claims(&context, &source_for(&context, &files), &files, options) {
        let document = &checked.file.document;
        let comments = IgnoreComments::read(document);
        let lines = document.lines.iter();
        let all = lines.map(|line| explain_line(repo, &checked, line, &comments, options));
        explanations.extend(all.filter(|line| !line.candidates.is_empty()));
    }
    ensure_whole(&context.crashes)?;
    Ok(explanations)
}

/// An explanation has no notes in which to own up to a crash.
fn ensure_whole(crashes: &Crashes) -> Result<(), Error> {
    let first = crashes.list().into_iter().next();
    first.map_or(Ok(()), |crash| Err(Error::Skipped(crash.to_string())))
}

fn explain_line(
    repo: &dyn Repo,
    checked: &CheckedFile,
    line: &Line,
    comments: &IgnoreComments,
    options: &Options,
) -> Explanation {
    let (file, document) = (checked.file, &checked.file.document);
    let claims = checked.claims.iter();
    let on_line = claims.filter(|claim| document.line_at(claim.span.start).number == line.number);
    Explanation {
        file: file.path().to_owned(),
        line: line.number,
        text: document.line_text(line).to_owned(),
        discovered: true,
        candidates: on_line
            .map(|claim| candidate(repo, file, claim, comments, options))
            .collect(),
        advice: Vec::new(),
        nearest_line: None,
        compared: options.base.is_some(),
    }
}

/// What silences the finding, and the reason that the config gives.
fn ignored_by(
    finding: &Finding,
    comments: &IgnoreComments,
    options: &Options,
) -> Option<(&'static str, Option<String>)> {
    if comments.matches(finding) {
        return Some(("a comment", None));
    }
    let rule = options.ignores.iter().find(|rule| rule.matches(finding))?;
    Some(("the config", rule.reason.clone()))
}

fn piece_of_advice(finding: Finding, comments: &IgnoreComments, options: &Options) -> Candidate {
    let (source, because) = ignored_by(&finding, comments, options).unzip();
    let ignored = source.map_or(String::new(), |source| format!(", but ignored by {source}"));
    Candidate {
        claim: finding.claim.clone(),
        pattern: finding.pattern,
        reported: source.is_none(),
        reason: format!("advice{ignored}: {}", finding.evidence),
        finding: Some(finding),
        grading: None,
        ignored_because: because.flatten(),
    }
}

fn candidate(
    repo: &dyn Repo,
    file: &ContextFile,
    claim: &Claim,
    comments: &IgnoreComments,
    options: &Options,
) -> Candidate {
    let finding = super::finding(repo, file, claim, options.fail_on);
    let own = finding.as_ref().filter(|finding| finding.is_false());
    let (ignored_by, because) = own.and_then(|it| ignored_by(it, comments, options)).unzip();
    let reason = match (&claim.verdict, ignored_by) {
        (Verdict::NotAClaim(reason), _) => format!("not a claim: {reason}"),
        (Verdict::Holds(evidence), _) => format!("true: {evidence}"),
        (Verdict::Unverifiable(reason), _) => format!("no proof either way: {reason}"),
        (Verdict::False(falsehood), Some(source)) => {
            format!("false, but ignored by {source}: {}", falsehood.evidence)
        }
        (Verdict::False(falsehood), None) => format!("false: {}", falsehood.evidence),
    };
    Candidate {
        claim: file.document.slice(&claim.span).to_owned(),
        pattern: claim.pattern,
        reported: claim.verdict.is_false() && ignored_by.is_none(),
        reason,
        finding,
        ignored_because: because.flatten(),
        grading: claim
            .verdict
            .falsehood()
            .zip(claim.grade.as_ref())
            .map(|(falsehood, grade)| Grading {
                binding: falsehood.describe_binding(grade.standing),
                rule: grade.rule.id,
                confidence: grade.rule.confidence,
                reason: grade.rule.summary,
                wording: grade.doubt.clone(),
            }),
    }
}
