//! The lines that belong to one copy alone: those that it had from the start, and what grew out of them.
//! A merge never sees them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffTag;

use super::likeness::{are_one_title, is_blank, resembles, without_tools};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Pattern;
use crate::engine::known::files::is_code;
use crate::engine::lints::subject::words;
use crate::engine::merge::{self, diff, has_words};
use crate::engine::suppressions::IgnoreComments;
use crate::engine::text::{Text, is_one_of, span_of};

/// A shorter line may come twice by chance, in bytes.
pub(super) const TELLING_LENGTH: usize = 16;
/// More pairs of lines than this are not searched for a likeness.
const MOST_PAIRS: usize = 2_500;
/// So many words in a row were taken from another line.
pub(super) const BORROWED_WORDS: usize = 3;
/// Keys of a skill's front matter that steer one tool, and that the others pass over.
const KEYS_OF_ONE_TOOL: &str = "agent agents alwaysApply argument-hint arguments context \
    disable-model-invocation effort globs hooks model paths shell user-invocable when_to_use";

/// One copy at one time.
pub(super) struct Version<'t> {
    pub text: &'t Text,
    /// Slices of the text, without their ends.
    pub lines: Vec<&'t str>,
    pub own: Vec<bool>,
    /// Which lines the last step wrote.
    fresh: Vec<bool>,
    /// Which of those may be shared text, reworded or moved. As own lines they would count as its deletion.
    was_shared: Vec<bool>,
    /// The lines that came or went in one edit with own lines, so that a merge sees only part of that edit.
    pub entangled: FxHashSet<&'t str>,
    /// The items of a section with shared text that are own only because their neighbours are.
    pub amid: FxHashSet<&'t str>,
}

impl<'t> Version<'t> {
    fn of(text: &'t Text, is_own: bool) -> Self {
        let lines = merge::lines(text.as_str());
        Self {
            text,
            own: vec![is_own; lines.len()],
            fresh: vec![false; lines.len()],
            was_shared: vec![false; lines.len()],
            entangled: FxHashSet::default(),
            amid: FxHashSet::default(),
            lines: lines.into_iter().map(|line| line.text).collect(),
        }
    }

    /// Whatever differs at the start is a copy's own.
    pub(super) fn first(texts: [&'t Text; 2], path: &str) -> [Self; 2] {
        let mut pair = texts.map(|text| Self::of(text, true));
        reconcile(&mut pair);
        pair.iter_mut().for_each(|it| it.keep_tool_keys(path));
        pair
    }

    pub(super) fn next(pair: &[Self; 2], texts: [&'t Text; 2], path: &str) -> [Self; 2] {
        let own = pair.iter().flat_map(|it| it.lines.iter().zip(&it.own));
        let known: FxHashSet<&str> = own
            .filter(|(line, is_own)| **is_own && line.trim().len() >= TELLING_LENGTH)
            .map(|(line, _)| *line)
            .collect();
        let mut next = [0, 1].map(|side| pair[side].followed_by(texts[side], &known));
        for side in 0..2 {
            if pair.iter().any(|it| it.own.contains(&true)) || next[side].has_ignore_comment() {
                next[side].extend_own(path, &pair[1 - side].own_keys());
            }
        }
        reconcile(&mut next);
        next.iter_mut().for_each(|it| it.keep_tool_keys(path));
        next
    }

    /// The indexes of the lines that are not its own.
    pub(super) fn shared(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| !self.own[at]).collect()
    }

    /// An own line stays so when it is reworded or moved. `known` are the own lines of both copies.
    fn followed_by(&self, text: &'t Text, known: &FxHashSet<&str>) -> Self {
        let mut next = Self::of(text, false);
        let shared_lines: FxHashSet<&str> = (self.shared().into_iter())
            .map(|at| self.lines[at])
            .filter(|line| line.trim().len() >= TELLING_LENGTH)
            .collect();
        let mut edits = Vec::new();
        next.amid.clone_from(&self.amid);
        for op in diff(&self.lines, &next.lines) {
            let (tag, old, new) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                next.own[new].copy_from_slice(&self.own[old]);
                continue;
            }
            edits.push([old.clone(), new.clone()]);
            let (own, shared): (Vec<usize>, Vec<usize>) =
                self.filled(old).partition(|&at| self.own[at]);
            let written: Vec<usize> = next.filled(new.clone()).collect();
            let is_in_their_place = shared.is_empty() && written.len() <= own.len();
            let is_searched = own.len() * written.len() <= MOST_PAIRS;
            for at in written {
                let line = next.lines[at];
                let resembles = |&old: &usize| resembles(self.lines[old], line);
                next.was_shared[at] = !shared.is_empty() || shared_lines.contains(line);
                next.own[at] = is_in_their_place
                    || known.contains(line)
                    || (is_searched && own.iter().any(resembles) && !shared.iter().any(resembles));
                let was_amid = |old: &usize| self.amid.contains(self.lines[*old]) && resembles(old);
                if next.own[at] && is_searched && own.iter().any(was_amid) {
                    next.amid.insert(line);
                }
            }
            next.fresh[new].fill(true);
        }
        next.entangled = self.entangled_by(&edits, &next);
        next
    }

    /// `edits` are the lines that changed, here and in `next`. One is entangled if it replaces own and
    /// shared lines at once, as a new wrapping does, or gives a shared line the words of an own one.
    fn entangled_by(&self, edits: &[[Range<usize>; 2]], next: &Self) -> FxHashSet<&'t str> {
        let body = self.front_matter().end;
        let replaced = |old: &Range<usize>, is_own: bool| -> Vec<&'t str> {
            let indexes = old.clone().filter(|&at| self.own[at] == is_own);
            let indexes = indexes.filter(|&at| !is_own || at >= body);
            let lines = indexes.map(|at| self.lines[at]);
            lines.filter(|line| has_words(line)).collect()
        };
        let [own, shared] = [true, false].map(|is_own| -> Vec<&str> {
            let lines = edits.iter().flat_map(|[old, _]| replaced(old, is_own));
            lines.flat_map(words).collect()
        });
        let [own, shared] = [&own, &shared].map(|all| -> FxHashSet<&[&str]> {
            let lengths = (1..=BORROWED_WORDS).filter(|_| !own.is_empty());
            lengths.flat_map(|length| all.windows(length)).collect()
        });
        let borrows = |at: usize| {
            let line: Vec<&str> = words(next.lines[at]).collect();
            let mut runs = line.windows(line.len().clamp(1, BORROWED_WORDS));
            !next.own[at] && runs.any(|run| own.contains(run) && !shared.contains(run))
        };
        let mut entangled = self.entangled.clone();
        for [old, new] in edits {
            let gone = replaced(old, false);
            if (!gone.is_empty() && !replaced(old, true).is_empty())
                || gone.iter().any(|line| self.entangled.contains(line))
                || (!own.is_empty() && new.clone().any(&borrows))
            {
                let written = next.lines[new.clone()].iter().copied();
                entangled.extend(gone.into_iter().chain(written.filter(|it| has_words(it))));
            }
        }
        entangled
    }

    /// The lines between its two rules.
    fn front_matter(&self) -> Range<usize> {
        let end = match self.lines.first() {
            Some(&"---") => self.lines[1..].iter().position(|line| *line == "---"),
            _ => None,
        };
        end.map_or(0..0, |end| 1..end + 1)
    }

    /// A key that only one tool reads is each copy's own, whatever the other has.
    fn keep_tool_keys(&mut self, path: &str) {
        let mut is_own = false;
        for at in self.front_matter().filter(|_| path.ends_with("/SKILL.md")) {
            let line = self.lines[at];
            if line.starts_with(char::is_alphabetic) {
                let key = line.split_once(':').map_or(line, |(key, _)| key);
                is_own = is_one_of(key, KEYS_OF_ONE_TOOL);
            }
            self.own[at] |= is_own;
        }
    }

    fn filled(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        range.filter(|&at| !is_blank(self.lines[at]))
    }

    fn has_ignore_comment(&self) -> bool {
        self.fresh.contains(&true) && self.text.as_str().contains("acs-ignore-start")
    }

    /// The keys of the front matter that are its own.
    fn own_keys(&self) -> Vec<&'t str> {
        let own = self.front_matter().filter(|&at| self.own[at]);
        own.filter_map(|at| Some(self.lines[at].split_once(':')?.0))
            .collect()
    }

    /// New text is its own too in an own section, preamble or key, between own lines, as the heading
    /// of own lines, or between ignore comments.
    fn extend_own(&mut self, path: &str, their_keys: &[&str]) {
        if !self.fresh.contains(&true) {
            return;
        }
        let document = match is_code(path) {
            true => Document::of_code(path, self.text.clone()),
            false => Document::parse(path, self.text.clone()),
        };
        let offsets = self.lines.iter().map(|it| span_of(self.text.as_str(), it));
        let places: Vec<usize> = offsets.map(|it| document.line_index(it.start)).collect();
        let (comments, parents) = (IgnoreComments::read(&document), parents(&document));
        let zone = |at: usize| document.lines[places[at]].zone;
        let parent = |at: usize| places.binary_search(&parents[places[at]]?).ok();
        let count = self.lines.len();
        let settled = |at: &usize| !self.fresh[*at];
        let with_shared_text: FxHashSet<usize> = (self.filled(0..count).filter(settled))
            .filter_map(|at| parent(at).filter(|_| !self.own[at]))
            .collect();
        // What a copy has above the shared title has no place in the other.
        let is_text = |at: usize| !matches!(zone(at), Zone::FrontMatter | Zone::Comment);
        let title = (self.filled(0..count).filter(settled))
            .find(|&at| !self.own[at] && is_text(at))
            .filter(|&at| zone(at) == Zone::Heading && self.lines[at].starts_with("# "))
            .filter(|&title| self.filled(0..title).any(|at| self.own[at] && is_text(at)));
        let indexes: Vec<usize> = (0..count).collect();
        let runs = indexes.chunk_by(|&a, &b| self.fresh[a] == self.fresh[b]);
        let runs: Vec<&[usize]> = runs.filter(|run| self.fresh[run[0]]).collect();
        for run in runs {
            let (start, end) = (run[0], run[0] + run.len());
            let around = [
                self.filled(0..start).next_back(),
                self.filled(end..count).next(),
            ];
            let is_new = run.iter().all(|&at| !self.was_shared[at]);
            let is_enclosed = is_new
                && around.iter().all(|at| at.is_some_and(|at| self.own[at]))
                && around[1].is_some_and(|at| zone(at) != Zone::Heading);
            let opens_block = |&at: &usize| self.lines[at].contains("acs-ignore-start");
            let block = run.iter().copied().find(opens_block);
            for at in self.filled(start..end).collect::<Vec<_>>() {
                let key = self.lines[at].split_once(':').map(|(key, _)| key);
                let heads_own = zone(at) == Zone::Heading
                    && !with_shared_text.contains(&at)
                    && (self.filled(at + 1..count).next()).is_some_and(|next| {
                        self.own[next] && parent(next) == Some(at) && zone(next) != Zone::Heading
                    });
                let is_preamble = is_text(at) && title.is_some_and(|title| at < title);
                self.own[at] |= (is_new && (heads_own || is_preamble))
                    || parent(at).is_some_and(|it| self.own[it] && !with_shared_text.contains(&it))
                    || (zone(at) == Zone::FrontMatter
                        && key.is_some_and(|key| their_keys.contains(&key)))
                    || (block.is_some_and(|opener| opener <= at)
                        && comments.cover(places[at], Pattern::Divergence));
                if is_enclosed && !self.own[at] {
                    self.own[at] = true;
                    let item = |at: usize| document.lines[places[at]].item;
                    // A line that is added to an own item is no item of the list.
                    if item(at).is_some() && around.iter().all(|it| it.and_then(item) != item(at)) {
                        self.amid.insert(self.lines[at]);
                    }
                }
            }
            // A blank line goes with the text after it, or else with that before it.
            for at in (start..end).filter(|&at| is_blank(self.lines[at])) {
                let beside = self.filled(at..end).next();
                let beside = beside.or_else(|| self.filled(start..at).next_back());
                self.own[at] = beside.map_or(is_enclosed, |beside| self.own[beside]);
            }
        }
    }
}

/// For each line, that of the heading or the key that it belongs to. The title leads nothing.
fn parents(document: &Document) -> Vec<Option<usize>> {
    let heading = |index: usize| {
        let heading = &document.headings[index];
        (index > 0 || heading.level > 1).then_some(heading.line)
    };
    let mut parents: Vec<Option<usize>> = (document.lines.iter())
        .map(|line| match line.zone {
            Zone::Heading => heading(document.headings[line.heading?].parent?),
            _ => heading(line.heading?),
        })
        .collect();
    for field in document.front_matter.iter().flat_map(|it| &it.fields) {
        let key = document.line_index(field.span.start);
        let last = document.line_index(field.span.end.saturating_sub(1));
        (key + 1..=last).for_each(|line| parents[line] = Some(key));
    }
    parents
}

/// An own line that the other copy has as well is shared. Lines that differ only in the tool that they name are not.
fn reconcile([one, other]: &mut [Version; 2]) {
    for op in diff(&one.lines, &other.lines) {
        let (tag, ours, theirs) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            // Any two texts have blank lines and fences in common.
            let is_telling = one.lines[ours.clone()].iter().any(|line| has_words(line));
            for (a, b) in ours.zip(theirs).filter(|_| is_telling) {
                if (one.own[a] || one.fresh[a]) && (other.own[b] || other.fresh[b]) {
                    (one.own[a], other.own[b]) = (false, false);
                }
            }
        } else if tag == DiffTag::Replace {
            let titles = [one.lines[ours.start], other.lines[theirs.start]];
            let are_titles = (ours.start, theirs.start) == (0, 0)
                && titles.iter().all(|line| line.starts_with("# "))
                && (titles.iter().any(|line| line.contains(".md"))
                    || are_one_title(titles[0], titles[1]));
            let mut pairs = Vec::from_iter(are_titles.then_some((0, 0)));
            let mut named: FxHashMap<String, Vec<(usize, String)>> = FxHashMap::default();
            for b in theirs.rev() {
                if let Some((rest, names)) = without_tools(other.lines[b]) {
                    named.entry(rest).or_default().push((b, names));
                }
            }
            pairs.extend(ours.filter_map(|a| {
                let (rest, names) = without_tools(one.lines[a])?;
                let (b, their_names) = named.get_mut(&rest)?.pop()?;
                (names != their_names).then_some((a, b))
            }));
            for (a, b) in pairs {
                if one.fresh[a] || other.fresh[b] {
                    (one.own[a], other.own[b]) = (true, true);
                }
            }
        }
    }
}
