//! A page's lines as running text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::engine::document::{Document, Zone};
use crate::engine::text::squeeze;

static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:>\s*)*(?:(?:[-*+]|\d+[.)])\s+)?"));

/// The lines on one line, without list markers, table bars and comments. A box stays, ticked or not.
pub(crate) fn words(document: &Document, lines: Range<usize>) -> String {
    let mut joined = String::new();
    let mut item = document.lines[lines.start].item;
    for line in &document.lines[lines] {
        let characters = document.line_text(line).char_indices();
        let visible: String = characters
            .filter(|(offset, _)| !document.in_comment(line.span.start + offset))
            .map(|(_, c)| c)
            .collect();
        let text = match line.zone {
            Zone::TableRow => {
                let cells = visible.trim().trim_matches('|').split(" | ").map(str::trim);
                cells
                    .filter(|cell| !cell.is_empty())
                    .collect::<Vec<_>>()
                    .join(" — ")
            }
            _ => MARKER.replace(visible.trim(), "").into_owned(),
        };
        if text.is_empty() {
            continue;
        }
        if !joined.is_empty() {
            let last = joined.trim_end_matches('*');
            let is_next_item = line.item != item && !last.ends_with(['.', ':', ';', ',']);
            joined.push_str(if is_next_item { "; " } else { " " });
        }
        joined.push_str(&text);
        item = line.item;
    }
    joined
}

/// At most about so many characters on one line, cut after a sentence or a word.
pub(crate) fn shorten(text: &str, characters: usize) -> String {
    let text = squeeze(text);
    let Some((limit, _)) = text.char_indices().nth(characters) else {
        return text;
    };
    let late = |end: &usize| *end > limit / 2;
    let sentence = text[..limit].rfind(". ").map(|stop| stop + 1).filter(late);
    let end = sentence.or(text[..limit].rfind(' ').filter(late));
    format!("{} …", &text[..end.unwrap_or(limit)])
}

/// A line that only opens or closes a block, as `<example>` and `:::tip` do.
pub(crate) fn is_tag(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with('<') && line.ends_with('>')) || line.starts_with(":::")
}
