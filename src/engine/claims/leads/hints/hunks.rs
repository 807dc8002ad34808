//! What a commit wrote in place of a passage that had a name, where no line pairs with another.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::rewrites::{MAX_LINES, has};
use super::topic_words;
use crate::engine::claims::leads::source::excerpt;

const OLD_LINES: usize = 2;
const NEW_LINES: usize = 5;
/// A passage with fewer of the old words is about something else.
const LEAST_SHARED: usize = 2;

/// The best hunk as lines of a diff, after the number of words by which it fits.
/// Only new lines that `today` still has are quoted. `claim` is the line of the instructions.
pub(super) fn find(
    [before, after, today]: [&str; 3],
    names: &[&str],
    claim: &str,
) -> Option<(usize, Vec<String>)> {
    let filled = |text| {
        let lines = str::lines(text).map(str::trim);
        Vec::from_iter(lines.filter(|it| it.contains(char::is_alphanumeric)))
    };
    let (before, after) = (filled(before), filled(after));
    if before.len().max(after.len()) > MAX_LINES {
        return None;
    }
    let today: FxHashSet<&str> = today.lines().map(str::trim).collect();
    let has_name = |line: &&str| names.iter().any(|it| has(line, it));
    let changes = capture_diff_slices(Algorithm::Patience, &before, &after);
    let hunks = changes.iter().filter_map(|change| {
        let (tag, old, new) = change.as_tag_tuple();
        let olds = before[old].iter().copied().filter(has_name).take(OLD_LINES);
        let olds = Vec::from_iter(olds);
        let news = after[new].iter().copied().filter(|it| today.contains(it));
        let news = Vec::from_iter(news);
        if tag != DiffTag::Replace
            || olds.is_empty()
            || news.is_empty()
            || news.iter().any(has_name)
        {
            return None;
        }
        let sought = topic_words(&format!("{claim} {}", olds.join(" ")));
        let fit = |lines: &[&str]| topic_words(&lines.join(" ")).intersection(&sought).count();
        // The last of equals wins, so the earliest comes last.
        let windows = news.windows(NEW_LINES.min(news.len())).rev();
        let (shared, best) = windows
            .map(|it| (fit(it), it))
            .max_by_key(|(shared, lines)| (*shared, lines.chunks(1).map(fit).sum::<usize>()))?;
        let olds = olds.iter().map(|it| format!("- {}", excerpt(it)));
        let lines = olds.chain(best.iter().map(|it| format!("+ {}", excerpt(it))));
        (shared >= LEAST_SHARED).then(|| (shared, lines.collect()))
    });
    hunks.max_by_key(|it| it.0)
}
