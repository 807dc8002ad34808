//! Warnings that are wrong about as often as right. They are off unless the config asks for them.

use rustc_hash::FxHashSet;

use super::{Claim, Verdict};
use crate::engine::check_results::CheckedFile;
use crate::engine::grading;

/// Makes each faint claim of the file `Unverifiable`, unless a certain one bears it out.
pub(crate) fn set_aside(checked: &mut CheckedFile) {
    let file = checked.file;
    let step = |claim: &Claim| claim.verdict.falsehood()?.step;
    let certain = checked.claims.iter().filter(|claim| claim.is_certain());
    // The file is known to describe what these steps changed.
    let proven: FxHashSet<usize> = certain.filter_map(step).collect();
    for claim in &mut checked.claims {
        let (Some(grade), Some(falsehood)) = (&claim.grade, claim.verdict.falsehood()) else {
            continue;
        };
        if grading::is_faint(grade, claim.pattern, &file.document, file.is_guide())
            && !falsehood.step.is_some_and(|step| proven.contains(&step))
        {
            claim.verdict = Verdict::Unverifiable(format!(
                "{}, but the sign is faint ({}), and only `all_warnings` reports it",
                falsehood.evidence, grade.rule.id
            ));
            (claim.grade, claim.removal) = (None, None);
            claim.repeats.clear();
        }
    }
}
