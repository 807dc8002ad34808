//! Changelogs and feeds, where a new version replaces no text but stands above the old ones.

use std::collections::{BTreeMap, HashSet};

use super::super::Category;
use super::super::passages::{Kind, Passage};
use super::super::tokens::{numbers, shape, tokens, words};
use super::{Comparison, Ground, Revision, Swap, quotes};
use crate::engine::text::is_one_of;

const TITLE_KEYS: &str = "version tag tag_name name title number versions releases tags";

/// What is released, which is the text before the number, the version, and whether that is final.
fn release(passage: &Passage) -> Option<(String, &str, bool)> {
    let text = passage.text.as_str();
    let all = tokens(text);
    let version = all.iter().find(|token| token.kind == Category::Version)?;
    let (before, after) = (&text[..version.span.start], &text[version.span.end..]);
    let has_v = before.ends_with(['v', 'V']);
    let product = shape(before.trim_end_matches(['v', 'V']));
    let product = words(&product).collect::<Vec<_>>().join(" ").to_lowercase();
    let is_title = match passage.kind {
        Kind::Heading => true,
        Kind::Data => {
            product.is_empty() || words(&product).take(1).any(|it| is_one_of(it, TITLE_KEYS))
        }
        Kind::Item | Kind::Row => product.is_empty(),
        _ => false,
    };
    // "3.2 Limits" is the number of a section.
    let is_section = product.is_empty()
        && !has_v
        && version.text.matches('.').count() == 1
        && after.trim_start().starts_with(char::is_alphabetic);
    let is_early = (after.starts_with(['-', '.']) && after[1..].starts_with(char::is_alphanumeric))
        || words(&after.to_lowercase()).any(|it| {
            is_one_of(
                it,
                "alpha beta rc preview unreleased upcoming draft planned yanked",
            )
        });
    (is_title && !is_section).then_some((product, version.text, !is_early))
}

/// By product, the newest final release.
fn newest(passages: &[Passage]) -> BTreeMap<String, (&str, &Passage)> {
    let mut newest: BTreeMap<String, (&str, &Passage)> = BTreeMap::new();
    for passage in passages {
        if let Some((product, version, true)) = release(passage) {
            let known = newest.entry(product).or_insert((version, passage));
            if numbers(version) > numbers(known.0) {
                *known = (version, passage);
            }
        }
    }
    newest
}

/// Notes each newer release, and takes out the titles of releases and the entries that fell off the end.
pub(super) fn take(
    found: &mut Comparison,
    removed: &mut Vec<usize>,
    added: &mut Vec<(usize, usize)>,
) {
    let (before, after) = (newest(&found.old), newest(&found.new));
    let listed: HashSet<(String, &str, bool)> = found.new.iter().filter_map(release).collect();
    let (mut swaps, mut products) = (Vec::new(), HashSet::new());
    for (product, &(old, old_title)) in &before {
        let Some(&(new, new_title)) = after.get(product) else {
            continue;
        };
        // Where the old title is gone, it may just have been edited.
        let count = listed.iter().filter(|it| it.0 == *product).count();
        if count > 2 || listed.contains(&(product.clone(), old, true)) && count > 1 {
            products.insert(product.clone());
            swaps.extend((numbers(new) > numbers(old)).then(|| Swap {
                quotes: quotes(Some(old_title), Some(new_title)),
                ..Swap::new(Category::Version, old, new, Ground::Release)
            }));
        }
    }
    let had: HashSet<(String, &str, bool)> = found.old.iter().filter_map(release).collect();
    let is_only_in = |passage: &Passage, other: &HashSet<_>| {
        passage.kind != Kind::Row
            && release(passage).is_some_and(|it| products.contains(&it.0) && !other.contains(&it))
    };
    let fallen: HashSet<String> = (found.old.iter())
        .filter(|it| is_only_in(it, &listed))
        .map(Passage::key)
        .collect();
    removed.retain(|&index| {
        let passage = &found.old[index];
        !fallen.contains(&passage.key()) && !passage.under.iter().any(|it| fallen.contains(it))
    });
    added.retain(|&(index, _)| !is_only_in(&found.new[index], &had));
    swaps.into_iter().for_each(|swap| found.add(swap));
}

impl Comparison {
    fn is_new_release(&self, text: &str) -> bool {
        let mut releases = self.swaps().filter(|it| it.ground == Ground::Release);
        releases.any(|swap| {
            let mut versions = tokens(text)
                .into_iter()
                .filter(|it| it.kind == Category::Version);
            versions.any(|it| numbers(it.text) > numbers(&swap.old))
        })
    }

    /// Whether this is a new passage under the title of a new release.
    pub(crate) fn is_release_note(&self, revision: Revision) -> bool {
        matches!(self.sides(revision), (None, Some(new)) if new.under.iter().any(|it| self.is_new_release(it)))
    }

    /// Whether these are the link definitions that close a changelog, which grow with each release.
    pub(crate) fn is_link_to_release(&self, revision: Revision) -> bool {
        let (old, new) = self.sides(revision);
        let is_links = |it: &Passage| {
            it.text.contains("]: http")
                && it
                    .text
                    .split(' ')
                    .skip(1)
                    .filter(|word| word.starts_with(char::is_alphabetic))
                    .all(|word| word.starts_with("http"))
        };
        self.swaps().any(|it| it.ground == Ground::Release)
            && old.into_iter().chain(new).all(is_links)
    }
}
