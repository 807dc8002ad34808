//! What a reader would otherwise search for to mend a false claim. It is found after the claim is
//! graded, so it never makes or raises a finding.

mod anchors;
mod calls;
mod hints;
pub(crate) mod mentions;
mod message;
mod places;
mod source;

use super::Claim;
use crate::engine::document::Document;
use crate::engine::facts::given_to;
use crate::engine::finding::{Finding, LeadKind, Need, Pattern, ProvingCommit};
use crate::engine::path;
use crate::engine::repo_context::RepoContext;

pub(crate) use hints::Hints;
pub(super) use places::{contents, home_of};
pub(super) use source::{
    capped, description, excerpt, first_sentence, opening_comment, outline, quote,
};

/// Adds to a finding without a proven fix what stands in the place of its subject today.
pub(crate) fn add(cx: &RepoContext, document: &Document, claim: &Claim, finding: &mut Finding) {
    let Some(falsehood) = claim.verdict.falsehood() else {
        return;
    };
    finding.subject.clone_from(&falsehood.subject);
    finding.age = falsehood.step;
    if finding.pattern == Pattern::Value {
        cite_last_change(cx, finding);
    }
    match finding.pattern {
        _ if claim.fix().is_some() || matches!(finding.need, Some(Need::Executable(_))) => {}
        Pattern::Path | Pattern::Link | Pattern::Import | Pattern::Glob => {
            places::add(cx, document, falsehood, finding);
        }
        Pattern::Anchor => anchors::headings(cx, document, finding),
        Pattern::Name if calls::is_call(cx, finding) => calls::add(cx, document, finding),
        Pattern::Count
            if falsehood
                .subject
                .as_ref()
                .is_some_and(|it| cx.tree.is_folder(it)) =>
        {
            let folder = falsehood.subject.as_deref().unwrap_or_default();
            finding.leads.extend(places::contents(cx, folder));
        }
        _ => source::add(cx, falsehood, finding),
    }
    // A list that only picks from a folder must not get all of it.
    if finding.pattern == Pattern::List
        && finding.leads.iter().any(|it| it.kind == LeadKind::Caution)
    {
        finding.suggestions.clear();
    }
    if finding.pattern == Pattern::Name && finding.claim.ends_with('/') {
        let bare = finding.suggestions.iter_mut();
        bare.filter(|it| !it.ends_with('/'))
            .for_each(|it| it.push('/'));
    }
    // What a commit says of itself does not help to count.
    let is_open = finding.replacements().is_empty()
        && finding.moved_to.is_none()
        && finding.need.is_none()
        && finding.pattern != Pattern::Count;
    if let Some(age) = finding.age.filter(|_| is_open) {
        let claim = finding.claim.replace('\\', "/");
        let name = path::file_name(claim.trim_end_matches(['/', '(', ')']));
        finding.leads.splice(..0, message::remarks(cx, age, name));
    }
}

/// The search that dates a claim skips steps, so it can miss a value that came back for a while.
fn cite_last_change(cx: &RepoContext, finding: &mut Finding) -> Option<()> {
    let (found, (name, file)) = (finding.age?, source::name_and_file(cx, finding));
    let (name, file) = (name.trim_matches('`'), file?);
    let had_it = |age| {
        let text = cx.repo.text_at(age, file);
        text.is_some_and(|it| {
            given_to(name, it.as_str())
                .iter()
                .any(|it| it.text == finding.claim)
        })
    };
    let changed = |age: &usize| cx.repo.id_at(*age, file) != cx.repo.id_at(age + 1, file);
    let last = (0..found)
        .filter(changed)
        .find(|age| had_it(age + 1) && !had_it(*age))?;
    finding.evidence = finding
        .evidence
        .replace(cx.history.label(found), cx.history.label(last));
    finding.commit = cx.repo.commit(last).and_then(ProvingCommit::of);
    finding.age = Some(last);
    Some(())
}
