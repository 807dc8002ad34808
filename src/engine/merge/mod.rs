//! The one three-way merge of text, line by line.

mod untangle;

use std::ops::Range;

use similar::{Algorithm, DiffOp, MergeResolution, TextMerge, capture_diff_slices};

pub(crate) use untangle::untangle;

/// In a shorter text, one edit may be most of it.
const FEWEST_LINES: usize = 8;

/// Lines that both sides changed, each in its own way. The texts have `\n` after every line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub base: String,
    pub ours: String,
    pub theirs: String,
    /// Where `ours` starts in its file, from 1.
    pub our_line: usize,
    pub their_line: usize,
}

type Settle<'a> = &'a dyn Fn(&Conflict) -> Option<String>;

/// `ours`, with the changes that lead from `base` to `theirs`.
///
/// Edits of neighbouring lines merge. How a line ends is no change. Our lines keep their ends,
/// theirs get the one that we use, and the result ends in a line break if `ours` does.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, Vec<Conflict>> {
    merge_settling(base, ours, theirs, &|_| None)
}

/// Like `merge`, but `settle` may give the lines that take the place of a conflict.
pub(crate) fn merge_settling(
    base: &str,
    ours: &str,
    theirs: &str,
    settle: Settle,
) -> Result<String, Vec<Conflict>> {
    let (merged, conflicts) = combine(base, ours, theirs, settle);
    match conflicts.is_empty() {
        true => Ok(merged),
        false => Err(conflicts),
    }
}

/// Like `merge`, but their lines win each conflict.
pub(crate) fn merge_preferring_theirs(base: &str, ours: &str, theirs: &str) -> String {
    combine(base, ours, theirs, &|_| None).0
}

fn combine(base: &str, ours: &str, theirs: &str, settle: Settle) -> (String, Vec<Conflict>) {
    let [base_lines, our_lines, their_lines] = [base, ours, theirs].map(lines);
    let [old, one, other] = [&base_lines, &our_lines, &their_lines]
        .map(|lines| Vec::from_iter(lines.iter().map(|line| line.text)));
    let sides = [&*one, &*other];
    let parts = |region: Region| untangle(&region, &old, sides).unwrap_or_else(|| vec![region]);
    let regions: Vec<Region> = regions(&old, sides).into_iter().flat_map(parts).collect();
    let conflict_in = |region: &Region| Conflict {
        base: joined(&old[region.base.clone()]),
        ours: joined(&one[region.sides[0].clone()]),
        theirs: joined(&other[region.sides[1].clone()]),
        our_line: region.sides[0].start + 1,
        their_line: region.sides[1].start + 1,
    };

    let mut conflicts = Vec::new();
    let mut ends = our_lines.iter().chain(&their_lines).map(|line| line.end);
    let newline = ends.find(|end| !end.is_empty()).unwrap_or("\n");
    let mut result = String::with_capacity(ours.len());
    let mut last_end = "";
    for region in regions {
        if region.changed == Changed::Conflict {
            let conflict = conflict_in(&region);
            if let Some(settled) = settle(&conflict) {
                for line in settled.lines() {
                    last_end = newline;
                    result.extend([line, newline]);
                }
                continue;
            }
            conflicts.push(conflict);
        }
        let Region { sides, changed, .. } = region;
        let is_theirs = matches!(changed, Changed::Only(1) | Changed::Conflict);
        let taken = match is_theirs {
            true => &their_lines[sides[1].clone()],
            false => &our_lines[sides[0].clone()],
        };
        for line in taken {
            last_end = match is_theirs || line.end.is_empty() {
                true => newline,
                false => line.end,
            };
            result.extend([line.text, last_end]);
        }
    }
    // An empty last line exists only through its line break.
    let unended = &result[..result.len() - last_end.len()];
    if our_lines.last().is_some_and(|line| line.end.is_empty())
        && !unended.is_empty()
        && !unended.ends_with(['\n', '\r'])
    {
        result.truncate(unended.len());
    }
    (result, conflicts)
}

/// The text as `merge` compares it: with `\n` after every line, the last one too.
pub(crate) fn with_line_feeds(text: &str) -> String {
    let lines = lines(text);
    lines.iter().flat_map(|line| [line.text, "\n"]).collect()
}

/// A stretch of a merge, as indexes of lines: those of the base, and of our side and theirs.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub base: Range<usize>,
    pub sides: [Range<usize>; 2],
    pub changed: Changed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Changed {
    /// In the same way on both sides, or not at all.
    Alike,
    /// On the side with this index.
    Only(usize),
    Conflict,
}

/// The same merge before [`untangle`], for a caller that decides region by region. The texts are given as [`lines`].
pub(crate) fn regions(base: &[&str], sides: [&[&str]; 2]) -> Vec<Region> {
    let [base, ours, theirs] = [base, sides[0], sides[1]].map(joined);
    let merged = TextMerge::from_lines(base.as_str(), ours.as_str(), theirs.as_str());
    let region = |region: &similar::MergeRegion| Region {
        base: region.base_range(),
        sides: [region.ours_range(), region.theirs_range()],
        changed: match region.resolution() {
            MergeResolution::Unchanged | MergeResolution::Both => Changed::Alike,
            MergeResolution::Ours => Changed::Only(0),
            MergeResolution::Theirs => Changed::Only(1),
            _ => Changed::Conflict,
        },
    };
    merged.regions().iter().map(region).collect()
}

fn joined(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

pub(crate) fn diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}

/// Whether a text lost so many of the lines that it had that a person should confirm it.
pub(crate) fn is_most_lost(lost: usize, had: usize, is_emptied: bool) -> bool {
    lost * 2 > had && (had >= FEWEST_LINES || is_emptied)
}

pub(crate) fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub end: &'a str,
}

/// A line ends in LF, CRLF or a lone CR.
pub(crate) fn lines(text: &str) -> Vec<Line<'_>> {
    let lines = similar::DiffableStr::tokenize_lines(text).into_iter();
    lines
        .map(|line| {
            let (text, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
            Line { text, end }
        })
        .collect()
}
