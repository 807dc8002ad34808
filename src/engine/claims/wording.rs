//! Words around a candidate which show that it claims nothing about today's tree.

use crate::engine::document::{Document, Zone};
use crate::engine::text::Span;

/// Why a name may be missing although the text is right.
pub fn excuse(document: &Document, span: &Span) -> Option<&'static str> {
    let (before, after) = sentence(document, span);
    let (before, after) = (before.to_lowercase(), after.to_lowercase());
    let said = |phrases: &[&str]| {
        phrases
            .iter()
            .any(|phrase| before.contains(phrase) || after.contains(phrase))
    };
    if said(&[
        "removed",
        "retired",
        "no longer",
        "formerly",
        "deleted",
        "there is no",
    ]) {
        Some("it is described as gone")
    } else if said(&["e.g.", "for example", "such as"]) {
        Some("it is an example")
    } else {
        None
    }
}

/// The text of the sentence before and after `span`.
pub fn sentence<'a>(document: &'a Document, span: &Span) -> (&'a str, &'a str) {
    let line = document.line_at(span.start);
    let content = document.content();
    let whole = if line.zone == Zone::Prose {
        document.whole_lines(line.block.clone())
    } else {
        line.span.clone()
    };
    let before = content.get(whole.start..span.start).unwrap_or_default();
    let after = content.get(span.end..whole.end).unwrap_or_default();
    (
        before.rsplit("; ").next().unwrap_or(before),
        after.split("; ").next().unwrap_or(after),
    )
}
