//! Pads a file's edited text, so that what stood in columns still does. The padding is no part of
//! any edit, so it changes no fingerprint and uses no budget.

mod branches;
mod notes;
mod tables;

use std::collections::HashSet;

use super::{Action, Edit, FileWrite};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::text::{Span, Text};

/// A span of the edited text, and the spaces, dashes or branch mark that take its place.
type Padding = (Span, String);

/// `after` is `before` with the edits.
pub(super) fn keep(before: &Text, after: Text, edits: &[&Edit]) -> Text {
    let Some(first) = edits.iter().find(|edit| edit.keeps_columns) else {
        return after;
    };
    let old = Document::parse(&first.file, before.clone());
    let new = Document::parse(&first.file, after);
    let moves = Moves::of(edits);
    let is_filled = |line: &Line| !old.line_text(line).trim().is_empty();
    let belong_together = |a: &Line, b: &Line| match a.zone {
        _ if a.zone != b.zone => false,
        Zone::Code(_) => true,
        _ => is_filled(a) && is_filled(b),
    };
    let mut paddings = Vec::new();
    for block in old.lines.chunk_by(belong_together) {
        // An added row may follow the last line's end.
        let end = old.whole_lines(0..block[block.len() - 1].number).end;
        if !moves.within(block[0].span.start..end).is_empty() {
            let table = tables::pad(&old, block, &new, &moves);
            paddings.extend(table.unwrap_or_else(|| notes::pad(&old, block, &new, &moves)));
        }
    }
    // Only padding may give way, whatever a strange layout was taken for.
    let is_padding = |(span, _): &Padding| {
        let text = new.content().get(span.clone());
        text.is_some_and(|text| text.trim_matches([' ', '-', '\r', '\n']).is_empty())
    };
    let is_safe = paddings.iter().all(is_padding);
    let redrawn = moves.0.iter().filter_map(|it| branches::close(it, &new));
    paddings.extend(redrawn.flatten());
    paddings.sort_by_key(|(span, _)| (span.start, span.end));
    // Neighbours that are removed together ask for the same.
    paddings.dedup();
    let are_apart = paddings.is_sorted_by(|a, b| a.0.end <= b.0.start);
    if paddings.is_empty() || !are_apart || !is_safe {
        return new.text;
    }
    let paddings = paddings.iter().map(|(span, pad)| (span.clone(), &**pad));
    Text::decode(new.text.splice(&paddings.collect::<Vec<_>>()))
}

/// How many lines a write changes that none of the edits does.
pub(crate) fn adjusted_lines(write: &FileWrite, edits: &[Edit]) -> usize {
    let [old, new] =
        [&write.before, &write.after].map(|it| Text::decode(it.clone().unwrap_or_default()));
    let Some(edited) = old.apply(edits.iter().filter(|edit| edit.file == write.path)) else {
        return 0;
    };
    let [old, new] = [&old, &new].map(|text| text.as_str().lines().collect::<HashSet<_>>());
    let is_adjusted = |line: &&str| old.contains(line) && !new.contains(line);
    edited.as_str().lines().filter(is_adjusted).count()
}

/// One replacement: its span in the old text, and where its new text starts in the new one.
struct Move<'a> {
    span: Span,
    old: &'a str,
    new: &'a str,
    start: usize,
}

/// In order.
struct Moves<'a>(Vec<Move<'a>>);

impl<'a> Moves<'a> {
    fn of(edits: &[&'a Edit]) -> Self {
        let replacements = edits.iter().filter_map(|edit| match &edit.action {
            Action::Replace {
                span,
                expected,
                replacement,
            } => Some((span.clone(), expected, replacement)),
            _ => None,
        });
        let mut replacements: Vec<_> = replacements.collect();
        replacements.sort_by_key(|(span, ..)| (span.start, span.end));
        let (mut added, mut removed) = (0, 0);
        let moves = replacements.into_iter().map(|(span, old, new)| {
            let start = span.start + added - removed;
            (added, removed) = (added + new.len(), removed + old.len());
            Move {
                span,
                old,
                new,
                start,
            }
        });
        Self(moves.collect())
    }

    /// Those that start in this part of the old text, or at its end.
    fn within(&self, span: Span) -> &[Move<'a>] {
        let rest = &self.0[self.0.partition_point(|it| it.span.start < span.start)..];
        &rest[..rest.partition_point(|it| it.span.start <= span.end)]
    }

    /// Where `rest`, the old text from `offset` to its line's end, starts now. `None` if it is gone.
    fn find(&self, offset: usize, rest: &str) -> Option<usize> {
        let earlier = &self.0[..self.0.partition_point(|it| it.span.start < offset)];
        match earlier.last() {
            None => Some(offset),
            // The line above a removed leaf is written again, to close its branch.
            Some(last) if last.span.end > offset => Some(last.start + last.new.rfind(rest)?),
            Some(last) => Some(last.start + last.new.len() + offset - last.span.end),
        }
    }
}

/// How many cells of a terminal the text takes.
fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

fn length(text: &str) -> usize {
    text.chars().count()
}
