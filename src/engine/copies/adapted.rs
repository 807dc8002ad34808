//! Lines that each copy words for its own tool. A merge never sees them, so their edits are found here.

use super::likeness::{differ_in_tool, only_in, resembles, without_tools};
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
    let edit = |leader: usize, theirs: &'t str| {
        let alike = Vec::from_iter(own[leader].iter().filter(|it| resembles(it, theirs)));
        if alike.is_empty() || own[leader].iter().any(|it| differ_in_tool(it, theirs)) {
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
        let written = alike.into_iter().filter(|it| !has(agreed, leader, it));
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
