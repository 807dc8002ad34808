//! Claims that a file or folder exists: in text, commands, diagrams, links, imports and globs.

mod diagrams;
mod inventory;
pub(super) mod links;
mod lookup;
mod loss;
mod mentions;
mod shape;
mod wildcards;
mod written;

use rustc_hash::FxHashSet;

use super::{Claim, Scope};

const EXISTS: &str = "exists in the tree";
const MAX_STATED_BASES: usize = 4;

pub(super) fn check(scope: &Scope) -> Vec<Claim> {
    let document = scope.document;
    let mut claims = diagrams::check(scope);
    claims.extend(links::in_links(scope));
    claims.extend(links::in_imports(scope));
    claims.extend(wildcards::in_front_matter(scope));

    let names = scope
        .diagrams
        .iter()
        .flat_map(|diagram| &diagram.nodes)
        .map(|node| node.name.start);
    // An import's word starts at its `@`.
    let taken: FxHashSet<usize> = claims
        .iter()
        .flat_map(|claim| [claim.span.start, claim.span.start.saturating_sub(1)])
        .chain(names)
        .collect();
    let mentions = mentions::mentions(scope, |offset| {
        taken.contains(&offset) || document.link_at(offset).is_some()
    });
    claims.extend(written::check(scope, &mentions, &stated_bases(scope)));
    claims
}

/// The folders of sentences such as "paths are relative to `app/`", which hold for the whole file.
fn stated_bases(scope: &Scope) -> Vec<String> {
    let document = scope.document;
    let statements = document
        .content()
        .match_indices("relative to")
        .take(MAX_STATED_BASES);
    statements
        .flat_map(|(offset, _)| {
            scope.named_folders(
                document
                    .whole_lines(document.line_at(offset).block.clone())
                    .end
                    .saturating_sub(1),
            )
        })
        .collect()
}
