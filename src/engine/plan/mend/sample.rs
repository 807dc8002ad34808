//! Which statements of sample code stand or fall with a name.

use super::extent::{self, Lines};
use crate::engine::document::Document;
use crate::engine::source::words;

/// A longer sample is about more than one thing.
const MAX_LINES: usize = 60;

/// Whether each statement of the block that holds this line uses `name`, or what an earlier one made of it.
pub(super) fn is_all_about(document: &Document, index: usize, name: &str) -> bool {
    let block = document.lines[index].block.clone();
    if block.len() > MAX_LINES {
        return false;
    }
    let (mut made, mut next) = (Vec::new(), block.start);
    while let Some(start) = extent::filled_from(document, next).filter(|it| *it < block.end) {
        next = extent::entry(document, &[], start).end.max(start + 1);
        // What a longer statement has inside it is a detail of that.
        let head = extent::text(document, start);
        if extent::is_comment(head) || !head.contains(char::is_alphanumeric) {
            continue;
        }
        if !head.contains(name) && !words(head).any(|it| made.contains(&it)) {
            return false;
        }
        made.extend(declared(head));
    }
    true
}

/// Whether the rest of its block works without this statement, which uses `name`.
pub(super) fn can_spare(document: &Document, statement: &Lines, name: &str) -> bool {
    let head = extent::text(document, statement.start);
    let block = document.lines[statement.start].block.clone();
    let is_outermost = extent::filled_from(document, block.start).is_some_and(|first| {
        extent::indent(document, first) >= extent::indent(document, statement.start)
    });
    let is_used = |own: &str| {
        let mut others = block.clone().filter(|it| !statement.contains(it));
        own != name && others.any(|it| words(extent::text(document, it)).any(|word| word == own))
    };
    // A series may have names that stay.
    let is_series = extent::code_of(head)
        .split('(')
        .next()
        .is_some_and(|it| it.contains(','));
    is_outermost && head.contains(name) && !is_series && !declared(head).any(is_used)
}

/// The names that a line assigns to or imports.
fn declared(line: &str) -> impl Iterator<Item = &str> {
    const KEYWORDS: [&str; 9] = [
        "const", "let", "var", "val", "mut", "export", "import", "from", "use",
    ];
    let is_import = matches!(words(line).next(), Some("import" | "from" | "use"));
    let left = match line.split_once('=') {
        _ if is_import => line.split(['"', '\'']).next().unwrap_or_default(),
        Some((left, _)) if !left.contains('(') => left,
        _ => "",
    };
    words(left).filter(|it| !KEYWORDS.contains(it))
}
