//! Numbers that stand before a noun and count nothing in today's repository.

use super::mention::{Mention, Precision, words};
use super::nouns::is_among;
use crate::engine::claims::FileContext;
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Pattern;

/// Words that may be capitalised before a count. Any other is a name, as in "Vue 3 components".
const OPENERS: &str = "all the these our its about around over roughly approximately nearly currently \
    has holds contains includes ships provides total with";
/// A list starts within so many lines of the one that introduces it.
const LIST_GAP: usize = 4;

pub(crate) fn reason(cx: &FileContext, mention: &Mention) -> Option<&'static str> {
    let touching = mention.before.trim_end_matches([' ', '*']);
    let last = words(touching)
        .next_back()
        .filter(|word| touching.ends_with(word))
        .unwrap_or_default();
    let is_name = last.starts_with(char::is_uppercase)
        && !is_among(OPENERS, &last.to_lowercase())
        && !mention.before.ends_with("** ");
    if touching.ends_with(['<', '≤', '≥', '→'])
        || (touching.ends_with('>') && touching.contains(char::is_alphanumeric))
    {
        return Some("it is a limit or a range");
    }
    // In "more than 5", the words that make it a minimum are no sign of a limit.
    let mut span = mention.span.clone();
    if mention.precision == Precision::AtLeast && !last.is_empty() {
        span.start = cx.document.span_of(last).start;
    }
    cx.excuse(&span, Pattern::Count)
        .or(is_name.then_some("the number is part of a name"))
}

/// Whether the number is the length of the list or table that its line introduces.
pub(crate) fn counts_list_below(document: &Document, mention: &Mention) -> bool {
    let line = document.line_at(mention.span.start);
    let mut below = document.lines.iter().skip(line.block.end).take(LIST_GAP);
    let first = below.find(|next| !document.line_text(next).trim().is_empty());
    let length = first
        .filter(|_| matches!(line.zone, Zone::Prose | Zone::Heading))
        .and_then(|first| match first.item {
            _ if first.zone == Zone::TableRow => Some(first.block.len().saturating_sub(2)),
            Some(item) if document.items[item].first_sibling == item => Some(
                document.items[item..]
                    .iter()
                    .filter(|other| other.first_sibling == item)
                    .count(),
            ),
            _ => None,
        });
    mention.precision == Precision::Exact && length == Some(mention.number)
}

/// The numbers in the brackets after it, if they add up to it, as in "9 agents (7 files + 2 roles)".
pub(super) fn parts(mention: &Mention) -> Vec<usize> {
    let rest = mention.after.trim_start_matches([' ', '*']);
    let inside = rest.strip_prefix(['(', '（']).unwrap_or_default();
    let inside = inside.split([')', '）']).next().unwrap_or_default();
    let numbers = inside.split(|c: char| !c.is_ascii_digit());
    let mut parts: Vec<usize> = (numbers.filter_map(|it| it.parse::<u16>().ok()))
        .map(usize::from)
        .collect();
    if parts.len() < 2 || parts.iter().sum::<usize>() != mention.number {
        parts.clear();
    }
    parts
}
