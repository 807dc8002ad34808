//! Whether text that names a thing's successor too was written to name both.

use super::binding::Falsehood;
use super::signs::names_successor;
use super::standing::Standing;
use crate::engine::document::Document;
use crate::engine::history::History;
use crate::engine::text::{Span, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Successor {
    Unnamed,
    /// A mend of another claim brought it, or it stands in another sentence and history has no word on either.
    Beside,
    Meant,
}

pub(super) fn successor(
    history: &History,
    document: &Document,
    span: &Span,
    falsehood: &Falsehood,
    standing: Standing,
) -> Successor {
    let is_changed = standing != Standing::Unchanged;
    let new = falsehood.replacements().next();
    let Some(new) = new.filter(|new| names_successor(document, span, new, is_changed)) else {
        return Successor::Unnamed;
    };
    if falsehood.step.is_none() && !names_successor(document, span, new, false) {
        return Successor::Beside;
    }
    let piece = document.slice(span);
    let line = document.line_text(document.line_at(span.start));
    let limit = falsehood.step.map_or(usize::MAX, |step| step + 1);
    let then = history.unmended(&document.path, piece, line, limit);
    let came_by_mend = then.is_some_and(|then| {
        let old = Document::parse(&document.path, Text::from(&*then.text));
        if old.content() != &*then.text {
            return false;
        }
        // A mend takes something away. Text that only gained the successor may set the two side by side.
        let is_swapped = old.line_text(old.line_at(then.span.start)) != line
            || then.text.matches(piece).count() > document.content().matches(piece).count();
        is_swapped && !names_successor(&old, &then.span, new, true)
    });
    match came_by_mend {
        true => Successor::Beside,
        false => Successor::Meant,
    }
}
