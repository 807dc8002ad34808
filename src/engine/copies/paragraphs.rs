//! A paragraph is read as one, so no part of it travels while the rest differs between the copies.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::likeness::{differ_in_tool, has_lines};
use super::past::Past;
use super::{Difference, Hold, Lag, Mend, Sign, skills};
use crate::engine::document::{Document, Zone};
use crate::engine::known::files::is_markdown;
use crate::engine::merge::has_words;
use crate::engine::text::{Span, squeeze};

/// Holds all that a copy has for the other, if a part of it lies in a paragraph that would still differ.
pub(super) fn hold_parts(past: &Past, lag: &mut Lag) {
    let is_prose = skills::split(&lag.paths[0]).is_none() || is_markdown(&lag.paths[0]);
    if !is_prose || lag.differences.iter().all(|it| it.excerpts.is_none()) {
        return;
    }
    let read = |path: &String| {
        let text = past.text(0, path).filter(|it| has_lines(it))?;
        Some(Document::parse(path, (*text).clone()))
    };
    let [Some(one), Some(other)] = lag.paths.each_ref().map(read) else {
        return;
    };
    let pair = Pair::new([&one, &other]);
    // `--take` would write half a sentence as well.
    let own = pair.left_by(&lag.differences, &|it| {
        !matches!(it.hold, Some(Hold::Generated(_)))
    });
    for leader in [Some(0), Some(1)] {
        let can_be_taken = |it: &Difference| {
            it.leader == leader && matches!(it.hold, None | Some(Hold::Unsure(_)))
        };
        let mut edits = lag.differences.iter().filter(|it| can_be_taken(it));
        if edits.any(|it| pair.cuts_a_sentence(it, &own)) {
            for difference in lag.differences.iter_mut().filter(|it| can_be_taken(it)) {
                difference.hold_for(Hold::Unsure(Sign::Entangled));
            }
        }
    }
    // What is held of one copy stays behind in turn, so the first is asked again.
    for leader in [Some(0), Some(1), Some(0)] {
        // A conflict holds the file by itself.
        let left = pair.left_by(&lag.differences, &|it| {
            matches!(it.hold, None | Some(Hold::Conflict))
        });
        let plain = lag.differences.iter_mut();
        let plain = Vec::from_iter(plain.filter(|it| it.leader == leader && it.hold.is_none()));
        let signs = Vec::from_iter(plain.iter().map(|it| pair.rest_of(it, &left)));
        if signs.iter().any(Option::is_some) {
            for (difference, sign) in plain.into_iter().zip(signs) {
                difference.hold_for(Hold::Unsure(sign.unwrap_or(Sign::Attached)));
            }
        }
    }
}

/// For each copy, the indexes of some of its lines.
type Lines = [FxHashSet<usize>; 2];

struct Pair<'a> {
    documents: [&'a Document; 2],
    /// What the other copy has nowhere, spacing aside.
    differing: Lines,
}

impl<'a> Pair<'a> {
    fn new(documents: [&'a Document; 2]) -> Self {
        let texts = documents.map(|document| {
            let lines = document.lines.iter();
            Vec::from_iter(lines.map(|it| squeeze(document.line_text(it))))
        });
        let differing = [0, 1].map(|side| {
            let (own, theirs) = (&texts[side], FxHashSet::from_iter(&texts[1 - side]));
            let is_alone = |&at: &usize| has_words(&own[at]) && !theirs.contains(&own[at]);
            (0..own.len()).filter(is_alone).collect()
        });
        Self {
            documents,
            differing,
        }
    }

    /// The lines that still differ once these differences are settled.
    fn left_by(&self, all: &[Difference], is_settled: &dyn Fn(&Difference) -> bool) -> Lines {
        [0, 1].map(|side| {
            let mut left = self.differing[side].clone();
            let settled = all.iter().filter(|it| is_settled(it));
            for at in settled.flat_map(|it| self.places(it, side)).flatten() {
                left.remove(&at);
            }
            left
        })
    }

    /// The lines that a difference covers in that copy. An empty range is where the other's would stand.
    fn places(&self, difference: &Difference, side: usize) -> Vec<Range<usize>> {
        let Mend::Splice(splices) = &difference.mends[side] else {
            return Vec::new();
        };
        let lines = &self.documents[side].lines;
        let index = |offset: usize| lines.partition_point(|it| it.span.start < offset);
        let range = |(span, _): &(Span, String)| index(span.start)..index(span.end);
        splices.iter().map(range).collect()
    }

    /// Whether this line is left, and differs in more than the tool that it names.
    fn differs(&self, side: usize, at: usize, left: &Lines) -> bool {
        let text = |side: usize, at: usize| {
            let document = self.documents[side];
            document.line_text(&document.lines[at])
        };
        left[side].contains(&at)
            && !(left[1 - side].iter())
                .any(|&it| differ_in_tool(text(side, at), text(1 - side, it)))
    }

    /// Whether `runs_on` holds, in either copy, where a difference starts and where it ends.
    fn ends(&self, difference: &Difference, runs_on: fn(&Document, usize) -> bool) -> [bool; 2] {
        let mut ends = [false; 2];
        for (side, document) in self.documents.into_iter().enumerate() {
            for place in self.places(difference, side) {
                ends[0] |= runs_on(document, place.start);
                ends[1] |= runs_on(document, place.end);
            }
        }
        ends
    }

    /// Whether a sentence runs between the difference and a line that is left.
    fn cuts_a_sentence(&self, difference: &Difference, left: &Lines) -> bool {
        (self.documents.into_iter().enumerate()).any(|(side, document)| {
            self.places(difference, side).iter().any(|place| {
                (continues_sentence(document, place.start)
                    && self.differs(side, place.start - 1, left))
                    || (continues_sentence(document, place.end)
                        && self.differs(side, place.end, left))
            })
        })
    }

    /// Names a line that is left in a paragraph which the difference changes or adds to.
    fn rest_of(&self, difference: &Difference, left: &Lines) -> Option<Sign> {
        let [before, after] = self.ends(difference, continues_paragraph).map(usize::from);
        (self.documents.into_iter().enumerate()).find_map(|(side, document)| {
            let places = self.places(difference, side).into_iter();
            let touched = places.flat_map(|it| it.start.saturating_sub(before)..it.end + after);
            let mut paragraphs = Vec::from_iter(touched.filter_map(|at| paragraph(document, at)));
            paragraphs.dedup();
            let mut lines = paragraphs.into_iter().flatten();
            let at = lines.find(|&at| self.differs(side, at, left))?;
            Some(Sign::InParagraph(format!("{}:{}", document.path, at + 1)))
        })
    }
}

/// The lines of the paragraph, the text of an item or the `description` that holds this one.
fn paragraph(document: &Document, at: usize) -> Option<Range<usize>> {
    let line = document.lines.get(at)?;
    match line.zone {
        Zone::Prose => has_words(document.line_text(line)).then(|| line.block.clone()),
        Zone::FrontMatter => {
            let fields = document.front_matter.iter().flat_map(|it| &it.fields);
            let mut ranges = fields.map(|it| {
                let last = document.line_index(it.span.end.saturating_sub(1));
                document.line_index(it.span.start)..last + 1
            });
            let lines = ranges.find(|it| it.contains(&at))?;
            let key = document.line_text(&document.lines[lines.start]);
            key.starts_with("description:").then_some(lines)
        }
        _ => None,
    }
}

fn continues_paragraph(document: &Document, at: usize) -> bool {
    paragraph(document, at).is_some_and(|lines| lines.start < at)
}

/// Lines that each open with a capital or a bold label are entries, though no full stop divides them.
fn continues_sentence(document: &Document, at: usize) -> bool {
    continues_paragraph(document, at) && {
        let [before, line] = [at - 1, at].map(|it| document.line_text(&document.lines[it]).trim());
        let before = before.trim_end_matches(['*', '_', ')', '"']);
        let is_entry = line.starts_with(char::is_uppercase) || line.starts_with("**");
        !is_entry && !before.ends_with(['.', '!', '?', '。', '！', '？'])
    }
}
