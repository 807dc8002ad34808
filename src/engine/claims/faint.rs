//! Warnings that are wrong about as often as right. They are off unless the config asks for them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Verdict};
use crate::engine::check_results::CheckedFile;
use crate::engine::discovery::ContextFile;
use crate::engine::document::Document;
use crate::engine::grading;
use crate::engine::history::History;
use crate::engine::repo_context::RepoContext;
use crate::engine::text::Text;

/// Each costs a check of the whole file.
const MAX_VERSIONS: usize = 3;

/// Makes each faint claim of the file `Unverifiable`, unless a certain one bears it out, or did until it was mended.
pub(crate) fn set_aside(cx: &RepoContext, checked: &mut CheckedFile) {
    let (file, document) = (checked.file, &checked.file.document);
    let proven = proven_steps(&checked.claims);
    let mut earlier: FxHashMap<usize, FxHashSet<usize>> = FxHashMap::default();
    for claim in &mut checked.claims {
        let (Some(grade), Some(falsehood)) = (&claim.grade, claim.verdict.falsehood()) else {
            continue;
        };
        let mut was_proven = |step: usize| {
            let line = document.line_text(document.line_at(claim.span.start));
            let piece = document.slice(&claim.span);
            let then = cx.history.unmended(file.path(), piece, line, step + 1)?;
            if earlier.len() < MAX_VERSIONS {
                let check = || proven_in(cx, file, then.age, &then.text);
                earlier.entry(then.age).or_insert_with(check);
            }
            Some(earlier.get(&then.age)?.contains(&step))
        };
        if grading::is_faint(grade, claim.pattern, document, file.is_guide())
            && !(falsehood.step)
                .filter(|_| grading::can_be_borne_out(grade, document))
                .is_some_and(|it| proven.contains(&it) || was_proven(it) == Some(true))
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

/// The file is known to describe what these steps changed.
fn proven_steps(claims: &[Claim]) -> FxHashSet<usize> {
    let certain = claims.iter().filter(|claim| claim.is_certain());
    (certain.filter_map(|claim| claim.verdict.falsehood()?.step)).collect()
}

/// The same for the text that the file had at that age, against today's repository.
fn proven_in(cx: &RepoContext, file: &ContextFile, age: usize, text: &str) -> FxHashSet<usize> {
    let today: FxHashSet<&str> = file.document.content().lines().collect();
    if text.lines().all(|line| today.contains(line)) {
        return FxHashSet::default();
    }
    let then = ContextFile {
        document: Document::parse(file.path(), Text::from(text)),
        managed: Vec::new(),
        ..file.clone()
    };
    let held = RepoContext {
        history: History::holding(cx.repo, file.path(), age),
        ..RepoContext::new(cx.repo)
    };
    let claims = (cx.crashes).contain(file.path(), || super::check(&held, &then));
    proven_steps(&claims.unwrap_or_default())
}
