//! Rules are copied from one project to the next, and whole guides are kept for reference. What never
//! was true in such a file says little about this repository.

use rustc_hash::FxHashSet;

use super::{Claim, FileContext, Verdict};
use crate::engine::discovery::FileKind;
use crate::engine::finding::Pattern;
use crate::engine::known::files::is_test_folder;
use crate::engine::path;

/// Fewer paths and commands that never were true are mistakes, and no sign of another project.
const MANY: usize = 6;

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
            match &claim.verdict {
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
}

pub(super) fn lower(cx: &FileContext, claims: &mut [Claim]) {
    let never_held = |claim: &Claim| {
        let is_address = matches!(
            claim.pattern,
            Pattern::Link | Pattern::Import | Pattern::Anchor
        );
        !is_address && (claim.verdict.falsehood()).is_some_and(|it| it.step.is_none())
    };
    if !claims.iter().any(never_held) {
        return;
    }
    let is_rule = cx.file.kind == FileKind::Rule;
    let commands = Tally::of(cx, claims, &[Pattern::Command]);
    let all = Tally::of(
        cx,
        claims,
        &[Pattern::Command, Pattern::Path, Pattern::Link],
    );
    // Every agent here obeys the root's guide, wherever that came from.
    let is_foreign = (is_rule || !cx.file.home.is_empty())
        && all.never.len() > 2 * all.own.len()
        && all.is_mostly_foreign();
    // What lies deep among the tests may be their input or output.
    let is_among_tests = path::parent(&cx.file.home).split('/').any(is_test_folder);
    let has_foreign_commands =
        commands.is_mostly_foreign() || is_among_tests || (is_rule && commands.own.is_empty());
    for claim in claims.iter_mut().filter(|claim| never_held(claim)) {
        let is_for_any_project = is_rule
            && all.own.is_empty()
            && matches!(claim.pattern, Pattern::Stack | Pattern::Version);
        if let Some(falsehood) = claim.verdict.falsehood()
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
            && has_foreign_commands
            && claim.pattern == Pattern::Command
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
