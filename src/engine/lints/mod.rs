//! Advisory checks, one to a file. A lint cannot carry an edit.

mod catalogue;
mod copies;
mod divergence;
mod fluff;
mod length;
mod manifest_copy;
mod marketing;
mod recipes;
pub(super) mod references;
mod repetition;
mod sections;
mod sources;
mod style;
pub(super) mod subject;
mod todo;

use super::check_results::CheckResults;
use super::finding::{Finding, Pattern};
pub(crate) use copies::{Lagging, left_behind};
use subject::Subject;

pub(crate) const ANTI_PATTERN: Pattern = Pattern::Lint("anti-pattern");

const LINTS: [fn(&Subject) -> Vec<Finding>; 9] = [
    sections::check,
    length::check,
    catalogue::check,
    fluff::check,
    style::check,
    manifest_copy::check,
    todo::check,
    marketing::check,
    repetition::check,
];

pub(crate) fn run(results: &CheckResults, lagging: Lagging) -> Vec<Finding> {
    let subjects = Subject::all(results);
    let (crashes, mut findings) = (&results.context.crashes, Vec::new());
    for subject in &subjects {
        let found = LINTS
            .iter()
            .filter_map(|lint| crashes.contain(subject.file.path(), || lint(subject)))
            .flatten();
        // Advice on generated text could not be taken here.
        findings.extend(found.filter(|found| subject.file.managed_by(found.span.start).is_none()));
    }
    let differences = crashes.contain_across_files(|| {
        let mut differences = divergence::check(results);
        differences.extend(recipes::check(results, &differences));
        differences.extend(copies::check(lagging, &subjects, &differences));
        differences
    });
    findings.extend(differences.into_iter().flatten());
    findings
}
