//! Signs that take a file's other claims: its writer may know that a thing left, and mean it still.

use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::{Binding, Falsehood};
use super::excuses::OPTIONAL;
use super::rules::Grade;
use crate::engine::document::Document;
use crate::engine::history::History;
use crate::engine::text::Span;

/// So many things that left in one step are a part of the project, and no oversight.
const MANY: usize = 6;

/// A block with so many optional entries draws a layout to follow, and not one folder.
const OPTIONAL_IN_LAYOUT: usize = 2;

/// A certain claim, with its place.
pub(crate) type Graded<'a> = (&'a Span, &'a Falsehood, &'a mut Grade);

/// `excused` has the place and the reason of each lookalike in the file.
pub(crate) fn lower_among<'a>(
    history: &History,
    document: &Document,
    mut certain: Vec<Graded>,
    excused: impl Iterator<Item = (&'a Span, &'static str)>,
) {
    certain.retain(|(_, falsehood, _)| {
        falsehood.replacements().next().is_none() && falsehood.binding != Binding::Address
    });
    if certain.is_empty() {
        return;
    }
    let optional = excused.filter(|&(_, reason)| reason == OPTIONAL);
    let block = |span: &Span| {
        let line = document.line_at(span.start);
        (!line.is_text()).then_some(line.block.start)
    };
    let (mut names, mut by_block) = (FxHashSet::default(), FxHashMap::default());
    for (span, _) in optional {
        names.insert(document.slice(span));
        if let Some(block) = block(span) {
            *by_block.entry(block).or_insert(0) += 1;
        }
    }
    let mut left: FxHashMap<usize, FxHashSet<&str>> = FxHashMap::default();
    for &(span, falsehood, _) in &certain {
        if let Some(step) = falsehood.step {
            left.entry(step).or_default().insert(document.slice(span));
        }
    }
    // Under review, a change that drops a part is to fail until the text follows.
    left.retain(|&step, _| (0..step).any(|age| history.touches(age, &document.path)));
    for (span, falsehood, grade) in certain {
        let beside = block(span).and_then(|it| by_block.get(&it));
        let is_short = falsehood.binding == Binding::Unique;
        let along = falsehood.step.and_then(|step| left.get(&step));
        if along.is_some_and(|texts| is_short || texts.len() >= MANY) {
            grade.set_rule("left-standing");
        } else if names.contains(document.slice(span)) || beside >= Some(&OPTIONAL_IN_LAYOUT) {
            grade.set_rule("optional-elsewhere");
        }
    }
}
