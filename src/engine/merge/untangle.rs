//! Takes apart what a line merge calls one conflict, where the edits only touch or one holds the other.
//!
//! Instructions are mostly lists, in which neighbouring lines have nothing to do with each other.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::{Changed, Region, diff, has_words, regions};

/// A longer conflict is not compared word by word.
const MOST_WORDS: usize = 2_000;

/// Lines of the base, and what one side has in their place.
type Piece = (Range<usize>, Range<usize>);

/// Regions that cover the lines of a conflict, and leave less of it or none, if there are such.
pub(crate) fn untangle(whole: &Region, base: &[&str], sides: [&[&str]; 2]) -> Option<Vec<Region>> {
    if whole.changed != Changed::Conflict {
        return None;
    }
    if let Some(parts) = one_holds_other(whole, base, sides) {
        return Some(parts);
    }
    let mut parts: Vec<Region> = Vec::new();
    let cells = cells(whole, base, sides)?;
    // Where lines came or went, it is not known which of them belong to the conflict.
    let is_line_for_line = (cells.iter())
        .all(|cell| (cell.sides.iter().chain([&cell.base])).all(|lines| lines.len() == 1));
    for mut cell in cells {
        let [ours, theirs] = [0, 1].map(|side| &sides[side][cell.sides[side].clone()]);
        let old = &base[cell.base.clone()];
        cell.changed = match (ours == old, theirs == old) {
            _ if ours == theirs => Changed::Alike,
            (false, true) => Changed::Only(0),
            (true, false) => Changed::Only(1),
            _ => {
                if let Some(inner) = one_holds_other(&cell, base, sides) {
                    parts.extend(inner);
                    continue;
                }
                let leader = leader_by_words(old, [ours, theirs]).map(Changed::Only);
                leader.or(is_line_for_line.then_some(Changed::Conflict))?
            }
        };
        match parts.last_mut().filter(|last| last.changed == cell.changed) {
            Some(last) => {
                last.base.end = cell.base.end;
                (0..2).for_each(|side| last.sides[side].end = cell.sides[side].end);
            }
            None => parts.push(cell),
        }
    }
    // A line that both wrote, however each spaced it, would come out twice.
    let written = |side: usize| -> FxHashSet<Vec<&str>> {
        let own = parts.iter().filter(|it| it.changed == Changed::Only(side));
        let lines = own.flat_map(|it| &sides[side][it.sides[side].clone()]);
        let worded = lines.filter(|line| has_words(line));
        worded
            .map(|line| line.split_whitespace().collect())
            .collect()
    };
    // What is added beside lines that the other side removed may have belonged to them.
    let growth = |part: &Region| match part.changed {
        Changed::Only(side) => Some(part.sides[side].len().cmp(&part.base.len()) as i8),
        _ => None,
    };
    let strands = |pair: &[Region]| {
        let growths = growth(&pair[0]).zip(growth(&pair[1]));
        growths.is_some_and(|(one, other)| one * other < 0)
    };
    (written(0).is_disjoint(&written(1)) && !parts.windows(2).any(strands)).then_some(parts)
}

/// Both made the same change, and one added more to it.
fn one_holds_other(whole: &Region, base: &[&str], sides: [&[&str]; 2]) -> Option<Vec<Region>> {
    let old: FxHashSet<&str> = base[whole.base.clone()].iter().copied().collect();
    (0..2).find_map(|more| {
        let less = 1 - more;
        let [longer, shorter] = [more, less].map(|side| &sides[side][whole.sides[side].clone()]);
        let is_new = |line: &&str| has_words(line) && !old.contains(line);
        shorter.iter().copied().find(is_new)?;
        let mut left = whole.base.clone();
        let part = |op: similar::DiffOp| {
            let (tag, in_shorter, in_longer) = op.as_tag_tuple();
            let mut added = longer[in_longer.clone()].iter().copied();
            let (changed, end) = match tag {
                DiffTag::Equal => (Changed::Alike, left.end),
                DiffTag::Insert if added.all(|line| is_new(&line) || !has_words(line)) => {
                    (Changed::Only(more), left.start)
                }
                _ => return None,
            };
            let mut sides = whole.sides.clone();
            sides[more] = shifted(in_longer, sides[more].start);
            sides[less] = shifted(in_shorter, sides[less].start);
            let base = std::mem::replace(&mut left.start, end)..end;
            Some(Region {
                base,
                sides,
                changed,
            })
        };
        diff(shorter, longer).into_iter().map(part).collect()
    })
}

/// The side that has made every change of the other's, word for word, and more. A paragraph is often one line.
fn leader_by_words(base: &[&str], sides: [&[&str]; 2]) -> Option<usize> {
    fn words<'t>(lines: &[&'t str]) -> Option<Vec<&'t str>> {
        let ended = |line: &&'t str| line.split(' ').chain(["\0"]);
        let words: Vec<&str> = lines.iter().flat_map(ended).take(MOST_WORDS).collect();
        (words.len() < MOST_WORDS).then_some(words)
    }
    let regions = regions(&words(base)?, [&words(sides[0])?, &words(sides[1])?]);
    (0..2).find(|&side| {
        let is_its = |it: &Region| [Changed::Alike, Changed::Only(side)].contains(&it.changed);
        regions.iter().all(is_its)
    })
}

/// The region, cut wherever both sides' edits allow it.
fn cells(whole: &Region, base: &[&str], sides: [&[&str]; 2]) -> Option<Vec<Region>> {
    let mut pieces = [0, 1].map(|side| pieces(whole, base, sides[side], side));
    let (mut start, mut at) = (whole.base.start, [0, 1].map(|it| whole.sides[it].start));
    let mut cells = Vec::new();
    while pieces.iter().any(|left| !left.is_empty()) {
        let (mut ends, from) = ([start; 2], at);
        let inserts = [0, 1].map(|it| pieces[it].front().is_some_and(|(old, _)| old.is_empty()));
        let mut take = |side: usize, ends: &mut [usize; 2]| {
            let (old, new) = pieces[side].pop_front()?;
            (ends[side], at[side]) = (old.end, new.end);
            Some(())
        };
        for side in (0..2).filter(|&side| inserts[side] || inserts == [false; 2]) {
            take(side, &mut ends)?;
        }
        while ends[0] != ends[1] {
            take(usize::from(ends[1] < ends[0]), &mut ends)?;
        }
        cells.push(Region {
            base: start..ends[0],
            sides: [0, 1].map(|side| from[side]..at[side]),
            changed: Changed::Conflict,
        });
        start = ends[0];
    }
    Some(cells)
}

/// One side's edits, line by line where its lines answer to those of the base.
fn pieces(whole: &Region, base: &[&str], lines: &[&str], side: usize) -> VecDeque<Piece> {
    let (mut old, mut new) = (whole.base.start, whole.sides[side].start);
    let mut pieces = VecDeque::new();
    for op in diff(&base[whole.base.clone()], &lines[whole.sides[side].clone()]) {
        let (times, lengths) = match (op.old_range().len(), op.new_range().len()) {
            (before, after) if before == after || after == 0 => (before, (1, after.min(1))),
            lengths => (1, lengths),
        };
        for _ in 0..times {
            pieces.push_back((old..old + lengths.0, new..new + lengths.1));
            (old, new) = (old + lengths.0, new + lengths.1);
        }
    }
    pieces
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
