//! Follows two copies from their start, and moves the base of the merge on wherever they agree.
//!
//! So each place has its own last agreement: one edit that was forgotten does not turn every later
//! edit of both copies into a conflict.

use std::ops::Range;

use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::likeness::is_blank;
use super::own_lines::Version;
use super::{Excerpt, Mend};
use crate::engine::merge::{Changed, Region, diff, has_words, regions, untangle};
use crate::engine::text::{Span, Text, span_of};

/// A merge that shows so many more lines than a plain diff has lost its way.
const MOST_SPURIOUS_LINES: usize = 4;

pub(super) struct Replay<'t> {
    versions: [Version<'t>; 2],
    /// Of each copy, the indexes of the lines that are not its own.
    shared: [Vec<usize>; 2],
    /// What both are known to have had.
    pub base: Vec<&'t str>,
    /// Since they last agreed: who changed which lines of the base to what.
    edits: FxHashSet<(usize, Vec<&'t str>, Vec<&'t str>)>,
    /// Empty while they agree.
    pub hunks: Vec<Hunk>,
}

/// A place at which the copies differ.
pub(super) struct Hunk {
    /// `None` if both changed.
    pub leader: Option<usize>,
    /// Into `shared`.
    ranges: [Range<usize>; 2],
    /// Only blank lines differ.
    pub is_spacing: bool,
    /// Whether the base is known to have no text here.
    pub is_new: bool,
}

impl<'t> Replay<'t> {
    pub(super) fn start(texts: [&'t Text; 2], path: &str) -> Self {
        let mut replay = Self {
            versions: Version::first(texts, path),
            shared: Default::default(),
            base: Vec::new(),
            edits: FxHashSet::default(),
            hunks: Vec::new(),
        };
        replay.agree();
        replay
    }

    pub(super) fn step(&mut self, texts: [&'t Text; 2], path: &str) {
        self.versions = Version::next(&self.versions, texts, path);
        self.shared = [0, 1].map(|side| self.versions[side].shared());
        let lines = [0, 1].map(|side| self.shared_lines(side));
        let (old, sides) = (std::mem::take(&mut self.base), [&*lines[0], &*lines[1]]);
        self.hunks.clear();
        for region in regions(&old, sides) {
            let parts = match region.changed {
                Changed::Conflict if self.behind(&region, &old, sides).is_none() => {
                    untangle(&region, &old, sides)
                }
                _ => None,
            };
            for part in parts.unwrap_or_else(|| vec![region]) {
                self.take(part, &old, sides);
            }
        }
        self.keep_what_both_added();
        if self.hunks.iter().all(|hunk| hunk.is_spacing) {
            self.agree();
        }
    }

    /// The copy that only took over an edit which the other has since edited again.
    fn behind(&self, region: &Region, old: &[&'t str], sides: [&[&'t str]; 2]) -> Option<usize> {
        let repeats = |&side: &usize| {
            let new = sides[side][region.sides[side].clone()].to_vec();
            (self.edits).contains(&(1 - side, old[region.base.clone()].to_vec(), new))
        };
        let mut behind = (0..2).filter(repeats);
        behind.next().filter(|_| behind.next().is_none())
    }

    fn take(&mut self, region: Region, old: &[&'t str], sides: [&[&'t str]; 2]) {
        let was = &old[region.base.clone()];
        let now = [0, 1].map(|side| &sides[side][region.sides[side].clone()]);
        let (leader, base) = match region.changed {
            Changed::Alike => return self.base.extend(now[0]),
            Changed::Only(side) => (Some(side), was),
            Changed::Conflict => match self.behind(&region, old, sides) {
                Some(behind) => (Some(1 - behind), now[behind]),
                // A change of blank lines gives way to one of text.
                None => (
                    (0..2).find(|&side| filled(now[1 - side]) == filled(was)),
                    was,
                ),
            },
        };
        self.base.extend(base);
        (self.edits).extend(leader.map(|side| (side, base.to_vec(), now[side].to_vec())));
        self.hunks.push(Hunk {
            leader,
            ranges: region.sides,
            is_spacing: filled(now[0]) == filled(now[1]),
            is_new: filled(was).is_empty(),
        });
    }

    /// Text that each copy got in another place is in both already.
    fn keep_what_both_added(&mut self) {
        let added = |hunk: &Hunk| {
            let side = hunk.leader.filter(|_| !hunk.is_spacing)?;
            let [new, old] = [side, 1 - side].map(|side| filled(&self.lines(hunk, side)));
            old.is_empty().then_some((side, new))
        };
        let all: FxHashSet<_> = self.hunks.iter().filter_map(added).collect();
        let is_twice = |hunk| added(hunk).is_some_and(|(side, new)| all.contains(&(1 - side, new)));
        let twice: Vec<bool> = self.hunks.iter().map(is_twice).collect();
        let mut twice = twice.into_iter();
        let kept = self.hunks.extract_if(.., |_| twice.next() == Some(true));
        for hunk in kept.collect::<Vec<_>>() {
            self.make_own(&hunk);
        }
    }

    fn make_own(&mut self, hunk: &Hunk) {
        for side in 0..2 {
            for &at in &self.shared[side][hunk.ranges[side].clone()] {
                self.versions[side].own[at] = true;
            }
        }
    }

    fn agree(&mut self) {
        for hunk in std::mem::take(&mut self.hunks) {
            self.make_own(&hunk);
        }
        self.shared = [0, 1].map(|side| self.versions[side].shared());
        self.base = self.shared_lines(0);
        self.edits.clear();
        (self.versions.iter_mut()).for_each(|it| it.entangled.clear());
    }

    /// After large edits of both copies the base misleads, and text that both have lands in a conflict.
    /// Then the places are those of a plain diff. One is an edit of one copy only if the merge said so too.
    pub(super) fn realign(&mut self) {
        if self.hunks.iter().all(|it| it.leader.is_some()) {
            return;
        }
        let text = |hunk: &Hunk| [0, 1].map(|side| filled(&self.lines(hunk, side)));
        let merged = Vec::from_iter(self.hunks.iter().map(|it| (text(it), it.leader)));
        let ops = diff(&self.versions[0].lines, &self.versions[1].lines).into_iter();
        let mut plain = Vec::new();
        for op in ops.filter(|op| op.tag() != DiffTag::Equal) {
            let ranges = [(0, op.old_range()), (1, op.new_range())].map(|(side, lines)| {
                let index = |line: usize| self.shared[side].partition_point(|&at| at < line);
                index(lines.start)..index(lines.end)
            });
            let mut hunk = Hunk {
                leader: None,
                ranges,
                is_spacing: false,
                is_new: false,
            };
            let lines = text(&hunk);
            if lines[0] != lines[1] {
                hunk.leader = merged.iter().find(|it| it.0 == lines).and_then(|it| it.1);
                plain.push(hunk);
            }
        }
        let size = |hunks: &[Hunk]| hunks.iter().flat_map(text).flatten().count();
        if size(&self.hunks) > size(&plain) + MOST_SPURIOUS_LINES {
            self.hunks = plain;
        }
    }

    /// Cuts off what people wrote before and after generated lines, so that it is judged by itself.
    /// Returns for each hunk whether it was cut off, and may stand for lines that the block replaced.
    pub(super) fn part_from(&mut self, is_generated: &dyn Fn(usize, &str) -> bool) -> Vec<bool> {
        let mut in_doubt = Vec::new();
        for mut hunk in std::mem::take(&mut self.hunks) {
            let side = hunk.leader.unwrap_or(0);
            let [lines, theirs] = [side, 1 - side].map(|it| self.lines(&hunk, it));
            let is_block = |line: &&str| hunk.leader.is_some() && is_generated(side, line);
            let (Some(first), Some(last)) = (
                lines.iter().position(is_block),
                lines.iter().rposition(is_block),
            ) else {
                self.hunks.push(hunk);
                in_doubt.push(false);
                continue;
            };
            let replaces = (theirs.iter()).any(|it| has_words(it) && !is_generated(1 - side, it));
            let (own, other) = (hunk.ranges[side].clone(), hunk.ranges[1 - side].clone());
            let part = |range: Range<usize>, at: usize| {
                let mut ranges = [at..at, at..at];
                ranges[side] = own.start + range.start..own.start + range.end;
                lines[range].iter().any(|it| has_words(it)).then_some(Hunk {
                    leader: Some(side),
                    ranges,
                    is_spacing: false,
                    is_new: false,
                })
            };
            let before = part(0..first, other.start);
            let after = part(last + 1..lines.len(), other.end);
            hunk.ranges[side] = before.as_ref().map_or(own.start, |it| it.ranges[side].end)
                ..after.as_ref().map_or(own.end, |it| it.ranges[side].start);
            self.hunks
                .extend(before.into_iter().chain([hunk]).chain(after));
            in_doubt.resize(self.hunks.len(), replaces);
        }
        in_doubt
    }

    /// Whether one of these lines came to that copy, or left it, in one edit with its own lines.
    pub(super) fn is_entangled(&self, side: usize, lines: &[Vec<&'t str>; 2]) -> bool {
        let entangled = &self.versions[side].entangled;
        lines.iter().flatten().any(|line| entangled.contains(line))
    }

    /// Whether each line of that copy is an item that only its neighbours make its own.
    pub(super) fn amid(&self, side: usize) -> Vec<bool> {
        let version = &self.versions[side];
        let lines = version.lines.iter().zip(&version.own);
        (lines.map(|(line, is_own)| *is_own && version.amid.contains(line))).collect()
    }

    fn shared_lines(&self, side: usize) -> Vec<&'t str> {
        let lines = &self.versions[side].lines;
        self.shared[side].iter().map(|&at| lines[at]).collect()
    }

    fn indexes(&self, hunk: &Hunk, side: usize) -> &[usize] {
        &self.shared[side][hunk.ranges[side].clone()]
    }

    /// Slices of that copy's text.
    pub(super) fn lines(&self, hunk: &Hunk, side: usize) -> Vec<&'t str> {
        let indexes = self.indexes(hunk, side).iter();
        indexes.map(|&at| self.versions[side].lines[at]).collect()
    }

    pub(super) fn excerpt(&self, hunk: &Hunk, side: usize) -> Excerpt {
        let lines = self.lines(hunk, side).into_iter();
        Excerpt {
            line: self.position(hunk, side) + 1,
            lines: lines.map(str::to_owned).collect(),
        }
    }

    /// What the hunk covers of that copy's text.
    pub(super) fn span(&self, hunk: &Hunk, side: usize) -> Span {
        let start = self.position(hunk, side);
        let end = self.indexes(hunk, side).last().map_or(start, |at| at + 1);
        self.offset(side, start)..self.offset(side, end)
    }

    /// The hunk's first line in that copy, or the one before which the other's lines belong.
    fn position(&self, hunk: &Hunk, side: usize) -> usize {
        if let Some(&first) = self.indexes(hunk, side).first() {
            return first;
        }
        let (version, source) = (&self.versions[side], &self.versions[1 - side]);
        let (shared, next) = (&self.shared[side], hunk.ranges[side].start);
        let after_own = shared.get(next).copied().unwrap_or(version.lines.len());
        let Some(before_own) = next.checked_sub(1).map(|previous| shared[previous] + 1) else {
            return after_own;
        };
        // Own lines in between must not end up under a new heading, nor new lines under theirs.
        let is_heading = |line: &&str| line.starts_with('#');
        let own = filled(&version.lines[before_own..after_own]);
        let first = self.indexes(hunk, 1 - side).first();
        let follows_own = first.is_some_and(|&at| at > 0 && source.own[at - 1]);
        let new = filled(&self.lines(hunk, 1 - side));
        let goes_before = match own.first().is_some_and(is_heading) {
            true => !(follows_own && new.first().is_some_and(is_heading)),
            false => !follows_own && !new.iter().any(is_heading),
        };
        if goes_before { before_own } else { after_own }
    }

    fn offset(&self, side: usize, line: usize) -> usize {
        let Version { text, lines, .. } = &self.versions[side];
        let start = |line: &&str| span_of(text.as_str(), line).start;
        lines.get(line).map_or(text.as_str().len(), start)
    }

    /// What gives that copy the other's lines here. Own lines in between stay where they are.
    pub(super) fn mend(&self, hunk: &Hunk, side: usize) -> Mend {
        let runs = |side| -> Vec<&[usize]> {
            let indexes = self.indexes(hunk, side);
            indexes.chunk_by(|a, b| a + 1 == *b).collect()
        };
        let mut places: Vec<Range<usize>> = (runs(side).iter())
            .map(|run| run[0]..run[0] + run.len())
            .collect();
        if places.is_empty() {
            let at = self.position(hunk, side);
            places.push(at..at);
        }
        let mut sources = runs(1 - side);
        if sources.len() != places.len() {
            sources = vec![self.indexes(hunk, 1 - side)];
        }
        let splice = |(index, place): (usize, Range<usize>)| {
            let span = self.offset(side, place.start)..self.offset(side, place.end);
            let new = self.written(side, &span, sources.get(index).unwrap_or(&&[][..]));
            (span, new)
        };
        Mend::Splice(places.into_iter().enumerate().map(splice).collect())
    }

    /// These lines of the other copy, as they are written at `span` of this one.
    fn written(&self, side: usize, span: &Span, indexes: &[usize]) -> String {
        let (text, source) = (self.versions[side].text, &self.versions[1 - side]);
        let (content, newline) = (text.as_str(), text.newline());
        let is_open = |text: &str| !text.is_empty() && !text.ends_with(['\n', '\r']);
        let lines = indexes.iter().flat_map(|&at| [source.lines[at], newline]);
        let mut new: String = lines.collect();
        if span.end == content.len()
            && indexes
                .last()
                .is_some_and(|at| at + 1 == source.lines.len())
            && is_open(source.text.as_str())
        {
            new.truncate(new.len() - newline.len());
        }
        // The blank line that sets them off may be the other copy's own.
        let is_set_off = indexes.first().is_some_and(|&at| {
            at > 0
                && source.own[at - 1]
                && is_blank(source.lines[at - 1])
                && !is_blank(source.lines[at])
        });
        if is_set_off
            && content[..span.start]
                .lines()
                .next_back()
                .is_some_and(|line| !is_blank(line))
        {
            new.insert_str(0, newline);
        }
        if !new.is_empty() && is_open(&content[..span.start]) {
            new.insert_str(0, newline);
        }
        new
    }
}

pub(super) fn filled<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let lines = lines.iter().copied();
    lines.filter(|line| !is_blank(line)).collect()
}
