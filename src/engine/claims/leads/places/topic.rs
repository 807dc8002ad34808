//! The folder in which a bare file name is meant.

use std::collections::{BTreeMap, BTreeSet};

use super::MAX_NAMES;
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Finding;
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::repo::Tree;
use crate::engine::repo_context::RepoContext;
use crate::engine::text::Span;

/// So much text on each side of a bare name may show its folder, in bytes.
const REACH: usize = 1_000;

/// The folder that a bare name's section is about: that of the files which it names, or its heading's.
pub(super) fn topic_folder<'t>(
    cx: &RepoContext<'t>,
    document: &Document,
    finding: &Finding,
) -> Option<&'t str> {
    let (tree, start) = (cx.tree, finding.span.start);
    let heading = document.line_at(start).heading;
    let near = document.code_spans_in(&(start.saturating_sub(REACH)..start + REACH));
    let own = near
        .iter()
        .filter(|it| document.line_at(it.start).heading == heading);
    let name = |code: &Span| document.slice(code).trim_matches('`');
    let is_alike =
        |it: &&str| !it.contains('/') && path::extension(it) == path::extension(&finding.claim);
    let titled = || {
        let mut titles = own
            .clone()
            .filter(|it| document.line_at(it.start).zone == Zone::Heading);
        titles.find_map(|it| match tree.ending_in(name(it).trim_matches('/'))[..] {
            [only] if tree.is_folder(only) => Some(only),
            _ => None,
        })
    };
    home_of(tree, own.clone().map(name).filter(is_alike)).or_else(titled)
}

/// The one folder that has the most of these files, if that is more than one.
pub(crate) fn home_of<'t, 'n>(
    tree: &'t Tree,
    names: impl Iterator<Item = &'n str>,
) -> Option<&'t str> {
    let names = BTreeSet::from_iter(names.filter(|it| has_file_extension(it)).take(MAX_NAMES));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in names.into_iter().flat_map(|it| tree.ending_in(it)) {
        *counts.entry(path::parent(file)).or_default() += 1;
    }
    let most = *counts.values().max().filter(|it| **it > 1)?;
    let mut best = counts.into_iter().filter(|it| it.1 == most).map(|it| it.0);
    best.next().filter(|_| best.next().is_none())
}
