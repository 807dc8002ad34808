//! Finds the claims in a context file and verifies them. Each kind of claim is one module.

mod anchors;
mod claim;
mod commands;
mod config;
mod counts;
mod dependencies;
pub(crate) mod faint;
mod foreign;
pub(crate) mod leads;
mod lists;
mod manifest_past;
mod names;
mod not_unicode;
mod paths;
mod place;
mod repeats;
mod replacement;
mod signatures;
mod stack;
mod values;
mod versions;

pub(crate) use claim::Claim;
pub(crate) use claim::{Fact, Verdict};

use std::ops::Deref;

use super::check_results::CheckedFile;
use super::discovery::{ContextFile, FileKind};
use super::document::Document;
use super::document::diagram::{Diagram, diagrams};
use super::document::shell::{Invocation, invocations};
use super::finding::{Pattern, Proof};
use super::grading::{self, Binding, Standing, Wording};
use super::repo_context::RepoContext;
use super::source::{self, Source};
use super::text::Span;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

type Kind = fn(&FileContext) -> Vec<Claim>;

/// Kinds that history can prove false, and so apply to skills and subagents too.
const REFERENCES: &[Kind] = &[paths::check, commands::check];
/// Kinds that hold only where the text is surely about this repository. The slowest start first.
const STATEMENTS: &[Kind] = &[
    names::check,
    lists::check,
    anchors::check,
    versions::check,
    counts::check,
    stack::check,
    signatures::check,
    dependencies::check,
    values::check,
];

/// One file in one repository, as each kind of claim sees it.
pub(crate) struct FileContext<'a> {
    pub repo_context: &'a RepoContext<'a>,
    pub source: &'a Source<'a>,
    pub file: &'a ContextFile,
    pub document: &'a Document,
    pub diagrams: Vec<Diagram>,
    pub invocations: Vec<Invocation<'a>>,
}

impl<'a> Deref for FileContext<'a> {
    type Target = RepoContext<'a>;

    fn deref(&self) -> &Self::Target {
        self.repo_context
    }
}

impl<'a> FileContext<'a> {
    fn new(
        repo_context: &'a RepoContext<'a>,
        source: &'a Source<'a>,
        file: &'a ContextFile,
        document: &'a Document,
    ) -> Self {
        Self {
            repo_context,
            source,
            file,
            document,
            diagrams: diagrams(document),
            invocations: invocations(document),
        }
    }

    /// The age of the step since which the text at `span` has stood.
    fn written(&self, span: &Span) -> usize {
        let line = self.document.line_text(self.document.line_at(span.start));
        self.history
            .written(self.file.path(), self.document.slice(span), line)
    }

    /// The same, without asking for a deeper clone.
    fn written_in_clone(&self, span: &Span) -> usize {
        let line = self.document.line_text(self.document.line_at(span.start));
        self.history
            .written_in_clone(self.file.path(), self.document.slice(span), line)
    }

    fn standing(&self, span: &Span, step: usize) -> Standing {
        grading::standing(&self.history, self.document, span, step)
    }

    fn wording(&self, span: &Span) -> Wording<'a> {
        Wording::at(self.document, span)
    }

    /// Why text that history has not bound is no claim. Asking early spares a kind its search.
    fn excuse(&self, span: &Span, pattern: Pattern) -> Option<&'static str> {
        grading::excuse(&self.wording(span), pattern, false)
    }
}

/// The claims of each file, without a file that crashes. One rename gets one verdict, wherever it is named.
pub(crate) fn check_all<'a>(
    repo_context: &RepoContext,
    files: &'a [ContextFile],
) -> Vec<CheckedFile<'a>> {
    check_all_in(repo_context, &source_for(repo_context, files), files)
}

/// The one search for the words of these files.
pub(crate) fn source_for<'a>(cx: &RepoContext<'a>, files: &'a [ContextFile]) -> Source<'a> {
    let own = files.iter().filter(|it| !it.may_describe_other_projects());
    Source::new(cx.repo, own.map(|file| &file.document).collect())
}

/// [`check_all`], for a caller that goes on to use the search.
pub(crate) fn check_all_in<'a>(
    repo_context: &RepoContext,
    source: &Source,
    files: &'a [ContextFile],
) -> Vec<CheckedFile<'a>> {
    let check = |file: &'a ContextFile| {
        let crashes = &repo_context.crashes;
        let claims = crashes.contain(file.path(), || claims(repo_context, source, file))?;
        Some(CheckedFile { file, claims })
    };
    let mut checked: Vec<CheckedFile> = files.par_iter().filter_map(check).collect();
    reconcile(&mut checked);
    checked
}

/// Lets the claims of files that were checked one by one bear on each other.
pub(crate) fn reconcile(checked: &mut [CheckedFile]) {
    lower_outputs(checked);
    let rename = |claim: &Claim| {
        let is_number = matches!(claim.pattern, Pattern::Version | Pattern::Count);
        let falsehood = claim.verdict.falsehood().filter(|_| !is_number)?;
        Some((falsehood.subject.clone()?, falsehood.step?))
    };
    let claims = checked.iter().flat_map(|file| &file.claims);
    let certain: FxHashMap<_, String> = claims
        .filter_map(|claim| Some((rename(claim)?, claim.fix()?.to_owned())))
        .collect();
    // A short name in a skill is about this project only if the skill knows its paths.
    let is_own = |own: &&mut CheckedFile| {
        let is_real_path = |claim: &Claim| {
            let is_deep = own
                .file
                .document
                .slice(&claim.span)
                .trim_matches(['.', '/'])
                .contains('/');
            claim.pattern == Pattern::Path && is_deep && claim.verdict.holds()
        };
        !own.file.may_describe_other_projects() || own.claims.iter().any(is_real_path)
    };
    for own in checked.iter_mut().filter(is_own) {
        // A rule's samples show a technique, with any path in them.
        let has_own_samples =
            !own.file.may_describe_other_projects() && own.file.kind != FileKind::Rule;
        for claim in &mut own.claims {
            if let Some(fix) = rename(claim).and_then(|rename| certain.get(&rename))
                && let (Some(grade), Verdict::False(falsehood)) =
                    (&mut claim.grade, &mut claim.verdict)
                && (has_own_samples || falsehood.binding != Binding::Sample)
                && !is_any_folder(own.file.document.slice(&claim.span))
                && !is_label(&own.file.document, &claim.span, falsehood.fix.as_deref())
            {
                // A name outside backticks has only a guess, which the certain one bears out.
                if falsehood.binding == Binding::Untried && falsehood.guesses == [fix.as_str()] {
                    falsehood.fix = falsehood.guesses.pop();
                }
                grading::share_rename(grade, falsehood);
            }
        }
    }
}

/// What one line calls an output is one wherever it is named.
fn lower_outputs(checked: &mut [CheckedFile]) {
    let output = |claim: &Claim| {
        claim.grade.as_ref().filter(|grade| grade.is_output)?;
        claim.verdict.falsehood()?.subject.clone()
    };
    let claims = checked.iter().flat_map(|file| &file.claims);
    let outputs: FxHashSet<String> = claims.filter_map(output).collect();
    for claim in checked.iter_mut().flat_map(|file| &mut file.claims) {
        if let (Some(grade), Verdict::False(falsehood)) = (&mut claim.grade, &claim.verdict)
            && (falsehood.subject.as_ref()).is_some_and(|it| outputs.contains(it))
        {
            grading::share_output(grade, falsehood);
        }
    }
}

/// A name in plain words says what a thing is called, and a path in its place would not.
fn is_label(document: &Document, span: &Span, fix: Option<&str>) -> bool {
    document.line_at(span.start).is_text()
        && !document.in_code_span(span.start)
        && !document.slice(span).contains('/')
        && fix.is_some_and(|it| it.contains('/'))
}

/// A bare `src/` or `tests/` also stands for that folder of any project.
fn is_any_folder(text: &str) -> bool {
    let name = text.strip_suffix('/').filter(|name| !name.contains('/'));
    name.is_some_and(paths::shape::is_common_name)
}

/// Every candidate in the file, in order.
pub(crate) fn check(repo_context: &RepoContext, file: &ContextFile) -> Vec<Claim> {
    let source = Source::new(repo_context.repo, vec![&file.document]);
    claims(repo_context, &source, file)
}

/// The same, with a search of the source that several files share.
pub(crate) fn claims(
    repo_context: &RepoContext,
    source: &Source,
    file: &ContextFile,
) -> Vec<Claim> {
    if let Some(format) = file.config_format() {
        let mut claims = config::check(repo_context, file, format);
        not_unicode::keep_to_ascii(&file.document, &mut claims);
        return claims;
    }
    let cx = FileContext::new(repo_context, source, file, &file.document);
    let statements = if file.may_describe_other_projects() {
        &[]
    } else {
        STATEMENTS
    };
    let of_kind = |kind: &Kind| {
        let mut found = kind(&cx);
        found.retain(|claim| file.document.is_read(claim.span.start));
        found.sort_by_key(|claim| claim.span.start);
        found.iter_mut().for_each(|claim| grade(&cx, claim));
        replacement::verify(&cx, *kind, &mut found);
        found
    };
    // Most repositories have one large file, so its kinds share the cores.
    let kinds = REFERENCES.par_iter().chain(statements).with_max_len(1);
    let mut claims: Vec<Claim> = kinds.flat_map_iter(of_kind).collect();
    claims.sort_by_key(|claim| (claim.span.start, claim.pattern));
    not_unicode::keep_to_ascii(&file.document, &mut claims);
    drop_covered_names(&mut claims);
    foreign::lower(&cx, &mut claims);
    lower_from_package(&file.document, &mut claims);
    grade_together(&cx, &mut claims);
    repeats::fold(&file.document, &mut claims);
    claims
}

/// Where a file's paths may start in the package that they moved into, so may a diagram's root.
fn lower_from_package(document: &Document, claims: &mut [Claim]) {
    let falsehoods = claims.iter().filter_map(|it| it.verdict.falsehood());
    let relative = falsehoods.filter(|it| it.binding == Binding::Relative);
    let steps: FxHashSet<usize> = relative.filter_map(|it| it.step).collect();
    for claim in claims.iter_mut().filter(|it| it.is_certain()) {
        if let (Some(grade), Some(falsehood)) = (&mut claim.grade, claim.verdict.falsehood())
            && claim.pattern == Pattern::Path
            && falsehood.step.is_some_and(|it| steps.contains(&it))
            && (falsehood.fix.as_ref()).is_some_and(|it| it.ends_with(document.slice(&claim.span)))
        {
            grade.set_rule("from-its-package");
        }
    }
}

fn grade_together(cx: &FileContext, claims: &mut [Claim]) {
    let (mut certain, mut excused) = (Vec::new(), Vec::new());
    for claim in claims {
        match (&claim.verdict, &mut claim.grade) {
            (Verdict::False(falsehood), Some(grade)) if grade.is_certain() => {
                certain.push((&claim.span, &**falsehood, grade));
            }
            (Verdict::NotAClaim(reason), _) => excused.push((&claim.span, *reason)),
            _ => {}
        }
    }
    grading::lower_among(&cx.history, cx.document, certain, excused.into_iter());
}

/// Any text may be a name, so one that another kind has settled is not reported as a name too.
fn drop_covered_names(claims: &mut Vec<Claim>) {
    let is_name = |claim: &Claim| matches!(claim.pattern, Pattern::Name | Pattern::Symbol);
    let is_settled = |claim: &&Claim| match claim.pattern {
        Pattern::Path | Pattern::Link | Pattern::Command | Pattern::Dependency
            if claim.verdict.holds() =>
        {
            true
        }
        _ => claim.verdict.is_false() && !is_name(claim),
    };
    let settled: Vec<Span> = claims
        .iter()
        .filter(is_settled)
        .map(|it| it.span.clone())
        .collect();
    claims.retain(|claim| {
        let started = settled.partition_point(|other| other.start < claim.span.end);
        let is_covered = settled[..started]
            .last()
            .is_some_and(|other| other.end > claim.span.start);
        !(is_covered && is_name(claim))
            || claim.is_certain()
            || (claim.verdict.holds() && claim.pattern == Pattern::Symbol)
    });
}

/// A number that its own line spells out, member by member, cannot be mended alone.
fn is_spelt_out(cx: &FileContext, claim: &Claim) -> bool {
    let (document, line) = (cx.document, cx.document.line_at(claim.span.start));
    let members = document.code_spans_in(&(claim.span.end..line.span.end.max(claim.span.end)));
    let number = source::words(document.slice(&claim.span)).find_map(|it| it.parse::<usize>().ok());
    claim.pattern == Pattern::Count
        && number.is_some_and(|number| (2..=members.len()).contains(&number))
}

fn grade(cx: &FileContext, claim: &mut Claim) {
    if claim.verdict.is_false()
        && is_spelt_out(cx, claim)
        && let Verdict::False(falsehood) = &mut claim.verdict
    {
        falsehood.withdraw_fix();
    }
    let Verdict::False(falsehood) = &claim.verdict else {
        return;
    };
    if cx.file.may_describe_other_projects()
        && falsehood.proof != Proof::History
        && claim.pattern != Pattern::Link
        && !(falsehood.subject.as_deref()).is_some_and(|place| paths::skills::is_own(cx, place))
    {
        claim.verdict = foreign::unproven(&falsehood.evidence);
        return;
    }
    match grading::grade(
        &cx.history,
        cx.document,
        &claim.span,
        claim.pattern,
        falsehood,
        cx.file.is_guide(),
    ) {
        Ok(grade) => {
            // Only the lack of a word of guidance shows that a line is a bare entry.
            // Under a label that is newer than the loss, the entry may be kept on purpose.
            claim
                .removal
                .take_if(|_| !grade.is_understood || grade.standing == Standing::Reworded);
            claim.grade = Some(grade);
        }
        Err(reason) => claim.verdict = Verdict::NotAClaim(reason),
    }
}
