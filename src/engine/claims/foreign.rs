//! Rules are copied from one project to the next, and whole guides are kept for reference. What never
//! was true in such a file says little about this repository.

use rustc_hash::FxHashSet;

use super::paths::{shape, skills};
use super::{Claim, FileContext, Verdict, is_any_folder};
use crate::engine::discovery::FileKind;
use crate::engine::document::Zone;
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Cue, Falsehood, Standing};
use crate::engine::known::files::is_source;
use crate::engine::path;
use crate::engine::text::{Span, is_one_of};

/// Fewer paths and commands that never were true are mistakes, and no sign of another project.
const MANY: usize = 6;
/// The other fields of a form stand within so many lines.
const FORM_LINES: usize = 3;
/// Folders whose rules and skills are not meant for today's tree.
const SHELVES: &str = "template templates example examples archive archived deprecated disabled";
/// Tools install a guide to themselves, the same in every project, in these folders.
const STOCK_GUIDES: &str = "openspec .taskmaster";

/// The distinct paths and commands of a file, by whether this repository ever had them.
#[derive(Default)]
struct Tally<'a> {
    own: FxHashSet<&'a str>,
    never: FxHashSet<&'a str>,
}

impl<'a> Tally<'a> {
    fn of(cx: &FileContext<'a>, claims: &[Claim], patterns: &[Pattern]) -> Self {
        let mut tally = Self::default();
        for claim in claims.iter().filter(|it| patterns.contains(&it.pattern)) {
            let text = cx.document.slice(&claim.span);
            let is_deep = text.trim_matches(['.', '/']).contains('/');
            let was_false_at_birth =
                (claim.grade.as_ref()).is_some_and(|it| it.standing == Standing::Afterwards);
            match &claim.verdict {
                Verdict::False(_) if was_false_at_birth && !cx.file.is_guide() => {
                    tally.never.insert(text)
                }
                Verdict::False(falsehood) if falsehood.step.is_none() => tally.never.insert(text),
                Verdict::Unverifiable(_) if is_deep => tally.never.insert(text),
                Verdict::False(_) | Verdict::Holds(_) => tally.own.insert(text),
                _ => false,
            };
        }
        tally
    }

    fn is_mostly_foreign(&self) -> bool {
        self.never.len() >= MANY && self.never.len() > self.own.len()
    }

    fn is_plainly_foreign(&self) -> bool {
        self.never.len() >= MANY && self.never.len() > 2 * self.own.len()
    }
}

pub(super) fn lower(cx: &FileContext, claims: &mut [Claim]) {
    if !claims.iter().any(|claim| claim.verdict.is_false()) {
        return;
    }
    let references = [Pattern::Command, Pattern::Path, Pattern::Link];
    let all = Tally::of(cx, claims, &references);
    lower_unbound(cx, claims, &all);
    let folder = path::parent(cx.file.path());
    let is_shelf = |name: &str| is_one_of(name.trim_start_matches(['.', '_']), SHELVES);
    let is_foreign = match cx.file.is_guide() {
        true => is_one_of(path::file_name(folder), STOCK_GUIDES),
        false => folder.split('/').any(is_shelf) || all.is_plainly_foreign(),
    };
    for claim in claims {
        if let (Some(grade), Some(falsehood)) = (&mut claim.grade, claim.verdict.falsehood()) {
            if falsehood.binding == Binding::Address {
                // A command includes what an earlier command of its workflow wrote.
                let is_included = claim.pattern == Pattern::Import && falsehood.fix.is_none();
                if is_included && grade.is_certain() && is_worked_on(cx, &claim.span, falsehood) {
                    grade.set_rule("worked-on");
                }
            } else if is_foreign {
                grade.set_rule("foreign-file");
            } else if grade.is_certain() && claim.pattern == Pattern::Path {
                if is_shown(cx, &claim.span) || is_in_form(cx, &claim.span) {
                    grade.set_rule("shown-in-a-block");
                } else if is_worked_on(cx, &claim.span, falsehood) {
                    grade.set_rule("worked-on");
                }
            }
        }
    }
}

/// Outside a guide, a block shows sample input and output as often as real paths. A diagram's entry
/// and a script in a command are exempt, but for a folder that any project has.
fn is_shown(cx: &FileContext, span: &Span) -> bool {
    let (document, line) = (cx.document, cx.document.line_at(span.start));
    let lead = document.slice(&(line.span.start..span.start)).trim_start();
    let text = document.slice(span).trim_start_matches('/');
    let is_command =
        lead.is_empty() || lead.starts_with(|c: char| c.is_ascii_lowercase() || "./$".contains(c));
    !cx.file.is_guide()
        && matches!(line.zone, Zone::Code(_))
        && (cx.node_at(span.start).is_none() || (lead.is_empty() && is_any_folder(text)))
        && !(is_command && is_source(text))
}

/// The form of an answer fills in one field as a sample, among others that are `[left blank]`.
fn is_in_form(cx: &FileContext, span: &Span) -> bool {
    let (document, own) = (cx.document, cx.document.line_index(span.start));
    let near = document.lines.iter().skip(own.saturating_sub(FORM_LINES));
    let is_blank = |text: &&str| {
        let value = text
            .split_once(':')
            .map(|(_, it)| it.trim_matches([' ', '*']));
        value.is_some_and(|it| it.starts_with('[') && it.ends_with(']'))
    };
    let fields = near
        .take(2 * FORM_LINES + 1)
        .map(|it| document.line_text(it));
    !cx.file.is_guide() && fields.filter(is_blank).count() > 1
}

/// A skill's steps write plans, reports and records, and name them as they name what they read.
fn is_worked_on(cx: &FileContext, span: &Span, falsehood: &Falsehood) -> bool {
    let text = cx.document.slice(span);
    cx.file.may_describe_other_projects()
        && shape::is_kind_of_document(text)
        && !(falsehood.subject.as_deref()).is_some_and(|place| skills::is_own(cx, place))
        && !cx.wording(span).says(Cue::Pointing)
}

fn lower_unbound(cx: &FileContext, claims: &mut [Claim], all: &Tally) {
    // An import fails to load, and an anchor is within a file, whoever wrote them and for whom.
    let never_held = |claim: &Claim| {
        !matches!(claim.pattern, Pattern::Import | Pattern::Anchor)
            && (claim.verdict.falsehood()).is_some_and(|it| it.step.is_none())
    };
    let is_rule = cx.file.kind == FileKind::Rule;
    let commands = Tally::of(cx, claims, &[Pattern::Command]);
    let is_foreign = (is_rule || !cx.file.home.is_empty()) && all.is_plainly_foreign();
    for claim in claims.iter_mut().filter(|claim| never_held(claim)) {
        let is_for_any_project = is_rule
            && all.own.is_empty()
            && matches!(claim.pattern, Pattern::Stack | Pattern::Version);
        if let Some(falsehood) = claim.verdict.falsehood()
            && claim.pattern != Pattern::Link
            && (is_foreign || is_for_any_project)
        {
            claim.verdict = unproven(&falsehood.evidence);
            (claim.grade, claim.removal) = (None, None);
        } else if let Some(falsehood) = claim.verdict.falsehood()
            && is_rule
            && cx.node_at(claim.span.start).is_some()
            && falsehood.replacements().next().is_none()
        {
            let evidence = &falsehood.evidence;
            let reason = format!("{evidence}, but a rule may say how things are to be");
            (claim.verdict, claim.grade) = (Verdict::Unverifiable(reason), None);
        } else if let Some(grade) = &mut claim.grade
            && (!cx.file.is_root_guide()
                || (claim.pattern == Pattern::Command && commands.is_mostly_foreign()))
        {
            grade.unbind();
        }
    }
}

pub(super) fn unproven(evidence: &str) -> Verdict {
    Verdict::Unverifiable(format!(
        "{evidence}, but this file may describe another project"
    ))
}
