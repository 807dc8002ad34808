//! New items of a shared list that stand between a copy's own. Their place does not say whom they are
//! for, so a merge never sees them, and they are offered here.

use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::intent::in_line;
use super::replay::Replay;
use super::versions::State;
use crate::engine::merge::{self, diff};
use crate::engine::text::span_of;

/// Items in a row that only one copy got.
pub(super) struct Items<'t> {
    pub leader: usize,
    /// Slices of today's text.
    pub lines: Vec<&'t str>,
    /// The start of the line of the other copy before which they would stand.
    pub offset: usize,
    /// The index of the last state without them.
    pub agreed: usize,
}

/// `states` start with the oldest, and `replay` has followed them all.
pub(super) fn items<'t>(replay: &Replay<'t>, states: &'t [State], leader: usize) -> Vec<Items<'t>> {
    let (amid, mut found) = (replay.amid(leader), Vec::new());
    let Some(today) = states.last().filter(|_| amid.contains(&true)) else {
        return found;
    };
    let texts = [leader, 1 - leader].map(|side| today.texts()[side].as_str());
    let [ours, theirs] = texts.map(|it| Vec::from_iter(merge::lines(it).iter().map(|it| it.text)));
    let known = FxHashSet::from_iter(theirs.iter().map(|it| it.trim()));
    for op in diff(&theirs, &ours) {
        let (tag, old, new) = op.as_tag_tuple();
        let indexes = Vec::from_iter(new.filter(|&at| tag != DiffTag::Equal && amid[at]));
        let next = theirs.get(old.start);
        let mut offset = next.map_or(texts[1].len(), |it| span_of(texts[1], it).start);
        // Nothing can be put inside what a merge may replace.
        for span in replay.hunks.iter().map(|it| replay.span(it, 1 - leader)) {
            if span.start < offset && offset < span.end {
                offset = span.end;
            }
        }
        for run in indexes.chunk_by(|a, b| a + 1 == *b) {
            let lines = Vec::from_iter(run.iter().map(|&at| ours[at]));
            let is_own = |line: &&str| known.contains(line.trim()) || !in_line(line).is_empty();
            let lacks_all = |state: &State| {
                let text = state.texts()[leader].as_str();
                !lines.iter().any(|line| text.contains(line))
            };
            if !lines.iter().any(is_own) {
                found.push(Items {
                    leader,
                    agreed: states.iter().rposition(lacks_all).unwrap_or(0),
                    lines,
                    offset,
                });
            }
        }
    }
    found
}
