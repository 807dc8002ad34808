//! Lines that each copy words for its own tool. A merge never sees them, so their edits are found here.

use rustc_hash::FxHashMap;

use super::likeness::{only_in, resembles, without_tools};
use super::versions::State;
use crate::engine::merge::{Changed, regions};

/// An edit of such a line in one copy alone.
pub(super) struct Edit<'t> {
    pub leader: usize,
    /// Slices of today's texts.
    pub lines: [&'t str; 2],
    /// The other copy's line, with the edit.
    pub merged: String,
    /// The index of the last state in which the lines differed only in the tool.
    pub agreed: usize,
}

/// `states` start with the oldest. `is_own` says of today's lines that no merge covers them.
pub(super) fn edits<'t>(
    states: &'t [State],
    is_own: &dyn Fn(usize, &str) -> bool,
) -> Vec<Edit<'t>> {
    let own = [0, 1].map(|side| {
        let lines = states
            .last()
            .into_iter()
            .flat_map(|it| only_in(it.texts(), side));
        Vec::from_iter(lines.filter(|line| without_tools(line).is_some() && is_own(side, line)))
    });
    // Each line is read once, though it stands in many versions and meets many others.
    let mut read: FxHashMap<&str, Option<(String, String)>> = FxHashMap::default();
    let versions = states
        .iter()
        .filter(|_| own.iter().all(|it| !it.is_empty()));
    for line in versions.flat_map(|it| (0..2).flat_map(|side| only_in(it.texts(), side))) {
        read.entry(line).or_insert_with(|| without_tools(line));
    }
    let differ_in_tool = |one: &str, other: &str| match (read.get(one), read.get(other)) {
        (Some(Some(one)), Some(Some(other))) => one.0 == other.0 && one.1 != other.1,
        _ => false,
    };
    let edit = |leader: usize, theirs: &'t str| {
        if own[leader].is_empty() || own[leader].iter().any(|it| differ_in_tool(it, theirs)) {
            return None;
        }
        let has = |at: usize, side: usize, line: &str| {
            states[at].texts()[side]
                .as_str()
                .lines()
                .any(|it| it == line)
        };
        let mut earlier = (0..states.len())
            .rev()
            .take_while(|&at| has(at, 1 - leader, theirs));
        let (agreed, old) = earlier.find_map(|at| {
            let old = only_in(states[at].texts(), leader).find(|it| differ_in_tool(it, theirs));
            Some((at, old?))
        })?;
        let likeness = |line: &str| strsim::sorensen_dice(old, line);
        let alike = own[leader].iter().filter(|it| resembles(it, theirs));
        let written = alike.filter(|it| !has(agreed, leader, it));
        let new = *written.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        let mut lines = [theirs; 2];
        lines[leader] = new;
        let merged = merge_words(old, [new, theirs]);
        (merged != theirs).then_some(Edit {
            leader,
            lines,
            merged,
            agreed,
        })
    };
    let of_side = |side: usize| own[1 - side].iter().filter_map(move |it| edit(side, it));
    (0..2).flat_map(of_side).collect()
}

/// Where both changed the same words, the first side wins.
fn merge_words(old: &str, sides: [&str; 2]) -> String {
    let [old, new, theirs] = [old, sides[0], sides[1]]
        .map(|line| Vec::from_iter(line.split_inclusive(|c: char| !c.is_alphanumeric())));
    let sides = [&*new, &*theirs];
    let parts = regions(&old, sides).into_iter().map(|region| {
        let side = usize::from(matches!(region.changed, Changed::Only(1)));
        sides[side][region.sides[side].clone()].concat()
    });
    parts.collect()
}
