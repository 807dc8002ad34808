//! The blocks that programs keep in instruction files.

use crate::engine::discovery::{Managed, managed};
use crate::engine::document::Document;
use crate::engine::text::Text;

/// These programs set their block off with a tag, and not with comments.
const TAGS: [&str; 2] = ["claude-mem-context", "laravel-boost-guidelines"];

pub(super) fn tagged(content: &str) -> impl Iterator<Item = Managed> {
    TAGS.into_iter().filter_map(move |tag| {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let start = content.find(&open)?;
        let end = start + content[start..].find(&close)? + close.len();
        Some(Managed {
            span: start..end,
            source: open,
        })
    })
}

/// What people wrote.
pub(super) fn without(text: &Text) -> Text {
    let cut = |text: &Text, blocks: Vec<Managed>| {
        let cuts = Vec::from_iter(blocks.into_iter().map(|it| (it.span, "")));
        Text::decode(text.splice(&cuts))
    };
    let mut text = text.clone();
    // One at a time, since a block may stand in another.
    for _ in TAGS {
        let first = Vec::from_iter(tagged(text.as_str()).next());
        if !first.is_empty() {
            text = cut(&text, first);
        }
    }
    match ["<!--", "# =="].iter().any(|it| text.as_str().contains(it)) {
        true => cut(&text, managed::blocks(&Document::parse("", text.clone()))),
        false => text,
    }
}

/// Whether the line is addressed to a program: a comment, a lone tag, a banner or an import.
pub(super) fn is_marker(line: &str) -> bool {
    let line = line.trim();
    let is_one_word = !line.contains(' ');
    line.starts_with("<!--")
        || (line.starts_with('<') && line.ends_with('>') && is_one_word && !line.contains(':'))
        || (line.starts_with('@') && is_one_word && line.contains(['.', '/']))
        || (line.ends_with("===") && line.contains(char::is_alphabetic))
}

/// The name in a line such as `[memory-mcp]`, with which an installer finds its block again.
/// A formatter may have escaped the brackets.
pub(super) fn label(line: &str) -> Option<&str> {
    let inner = line.trim().trim_start_matches('\\').strip_prefix('[')?;
    let name = inner.strip_suffix(']')?.trim_end_matches('\\');
    let is_part = |c: char| c.is_alphanumeric() || "-_./:@".contains(c);
    (name.len() > 1 && name.chars().all(is_part)).then_some(name)
}
