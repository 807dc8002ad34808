//! The claim of a symlink that stands in the place of a context file: that it leads somewhere.

use super::places::OUTSIDE;
use super::verdict::{gone, why_untracked};
use crate::engine::claims::{Claim, Verdict};
use crate::engine::document::Document;
use crate::engine::finding::{Pattern, SYMLINK_CHECK};
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::path;
use crate::engine::repo::Resolved;
use crate::engine::repo_context::RepoContext;

/// The document's text is the link's target.
pub(super) fn check(cx: &RepoContext, document: &Document) -> Option<Claim> {
    let (link, written) = (&document.path, document.content().lines().next()?);
    let verdict = match cx.repo.resolve(link) {
        Resolved::Found(real) => Verdict::Holds(format!("it leads to {real}")),
        Resolved::Outside | Resolved::InSubmodule => Verdict::NotAClaim(OUTSIDE),
        Resolved::Missing(target) => match why_untracked(cx, "", &target) {
            Some(reason) => Verdict::NotAClaim(reason),
            None => dangling(cx, link, written, &target).into(),
        },
    };
    let span = document.span_of(written);
    Some(Claim::new(span, Pattern::Link, SYMLINK_CHECK, verdict))
}

fn dangling(cx: &RepoContext, link: &str, written: &str, target: &str) -> Falsehood {
    let write = |new: &str| (new != link).then(|| path::relative(path::parent(link), new));
    // A target is often written from the root by mistake, or with one `..` too few.
    let meant = || {
        let tail = written.trim_start_matches("../");
        let mut places = path::ancestors(path::parent(link)).filter_map(|it| path::join(it, tail));
        write(&places.find(|place| cx.repo.exists(place))?)
    };
    let mut falsehood = match cx.history.removal(target) {
        Some(removal) => gone(cx, removal, write),
        None => Falsehood::absent(format!("there is no {target}"))
            .bound(Binding::Untried)
            .guessing(meant()),
    };
    falsehood.evidence = format!("this symlink leads nowhere: {}", falsehood.evidence);
    falsehood
}
