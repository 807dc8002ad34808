//! What a commit made of the lines that had a name. A wrong pair misleads, so a doubtful one is left out.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::engine::runs::spelling;
use crate::engine::source::words;
use crate::engine::text::is_one_of;

/// In a longer run of changed lines, two are alike by chance.
const LONGEST_HUNK: usize = 8;
const MAX_FOUND: usize = 4;
pub(super) const MAX_LINES: usize = 5_000;
/// Lines that share only these have nothing to do with each other.
const KEYWORDS: &str = "pub mod use crate super self this import from export default const let var val \
    fn fun func function def class struct type private public static final override async await \
    return new null nil None";

pub(super) struct Rewrite {
    pub old: String,
    pub new: String,
    /// The name and the one in its place, where nothing else changed.
    pub swap: Option<(String, String)>,
}

impl Rewrite {
    /// The name, path or module that starts where one of `names` did.
    pub(super) fn heir(&self, names: &[&str]) -> Option<&str> {
        let (head, _) = names.iter().find_map(|it| self.old.split_once(it))?;
        let mut parts = (self.new.strip_prefix(head)?)
            .split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        let heir = parts.next()?.trim_end_matches('.');
        Some(heir).filter(|it| spelling::words(it).len() > 1 && !self.old.contains(it))
    }

    /// Whether it did more than drop the name.
    pub(super) fn has_new_word(&self) -> bool {
        !telling(&self.new).is_subset(&telling(&self.old))
    }
}

/// Each pair stands at one place of the diff, and neither line has a rival there. The likest comes first.
pub(super) fn find(before: &str, after: &str, names: &[&str]) -> Vec<Rewrite> {
    let [before, after] = [before, after].map(|it| Vec::from_iter(it.lines().map(str::trim)));
    if before.len().max(after.len()) > MAX_LINES {
        return Vec::new();
    }
    let mut found = Vec::new();
    for change in capture_diff_slices(Algorithm::Patience, &before, &after) {
        let (tag, old, new) = change.as_tag_tuple();
        if tag != DiffTag::Replace || old.len().max(new.len()) > LONGEST_HUNK {
            continue;
        }
        let (olds, news) = (&before[old], &after[new]);
        for &old in olds {
            let Some(name) = names.iter().find(|it| has(old, it)) else {
                continue;
            };
            let new = likest(old, news).filter(|new| likest(new, olds) == Some(old));
            let Some(new) = new.filter(|new| !names.iter().any(|it| has(new, it))) else {
                continue;
            };
            let swap = swapped(old, new, name);
            let (shared, percent) = likeness(old, new);
            let is_akin = |other: &str| {
                let own = spelling::words(name);
                shared > 0 || spelling::words(other).iter().any(|it| own.contains(it))
            };
            if (shared > 1 && percent >= 50) || swap.is_some_and(is_akin) {
                let rewrite = Rewrite {
                    old: old.to_owned(),
                    new: new.to_owned(),
                    swap: swap.map(|it| ((*name).to_owned(), it.to_owned())),
                };
                found.push((percent, rewrite));
            }
        }
    }
    found.sort_by_key(|(percent, _)| std::cmp::Reverse(*percent));
    found.into_iter().take(MAX_FOUND).map(|it| it.1).collect()
}

/// In code, a name may follow a dot.
pub(super) fn has(line: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(is_part) && !line[at + name.len()..].starts_with(is_part)
    })
}

/// The one word that `new` has where `old` has `name`.
fn swapped<'t>(old: &str, new: &'t str, name: &str) -> Option<&'t str> {
    let (head, tail) = old.split_once(name)?;
    let word = new.strip_prefix(head)?.strip_suffix(tail)?;
    (words(word).next() == Some(word)).then_some(word)
}

/// `None` if two are as like it.
fn likest<'t>(line: &str, others: &[&'t str]) -> Option<&'t str> {
    let best = others.iter().map(|it| likeness(line, it)).max()?;
    let mut all = others.iter().filter(|it| likeness(line, it) == best);
    all.next().copied().filter(|_| all.next().is_none())
}

/// How many words two lines have in common, and their share in percent.
fn likeness(one: &str, other: &str) -> (usize, usize) {
    let (one, other) = (telling(one), telling(other));
    let shared = one.intersection(&other).count();
    (shared, 100 * shared / one.len().max(other.len()).max(1))
}

fn telling(line: &str) -> FxHashSet<&str> {
    words(line).filter(|it| !is_one_of(it, KEYWORDS)).collect()
}
