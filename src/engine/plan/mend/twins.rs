//! Whether the text already has an entry for what a claim would become.

use super::{drawing, extent};
use crate::engine::document::Document;
use crate::engine::document::diagram::Diagram;
use crate::engine::finding::Finding;
use crate::engine::text::Span;

/// So many lines on each side of an entry are compared with it.
const REACH: usize = 50;

/// Whether its list, table, code block or folder of a diagram has `new` where this line has `span`.
pub(crate) fn has_twin(document: &Document, drawn: &[Diagram], span: &Span, new: &str) -> bool {
    if let Some(siblings) = drawing::siblings(document, drawn, span) {
        return siblings.contains(&new.trim_end_matches('/'));
    }
    let index = document.line_index(span.start);
    let head = document.slice(&(document.lines[index].span.start..span.start));
    let twin = format!("{head}{new}");
    let block = extent::block(document, index);
    let near = block.start.max(index.saturating_sub(REACH))..block.end.min(index + REACH);
    near.filter(|it| *it != index).any(|it| {
        let rest = extent::text(document, it).strip_prefix(&twin);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '`', '*']))
    })
}

/// The name of the entry by which the claim's diagram already draws `new`, a path of the repository.
pub(crate) fn drawn_twin(
    document: &Document,
    drawn: &[Diagram],
    finding: &Finding,
    new: &str,
) -> Option<Span> {
    drawing::drawn_at(
        document,
        drawn,
        &finding.span,
        finding.subject.as_deref(),
        new,
    )
}
