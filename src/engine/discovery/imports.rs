//! `@path` imports, and Kiro's `#[[file:path]]`.

use crate::engine::document::Document;
use crate::engine::text::starts_word;

/// Each imported path as it is written, as a slice of the document. Code imports nothing.
///
/// Mentions of people and scoped packages look the same and are included.
pub(crate) fn imports(document: &Document) -> Vec<&str> {
    let content = document.content();
    let may_start =
        |at: usize| starts_word(content, at) || content[..at].ends_with(['(', '*', '_', '>']);
    let at_signs = content
        .match_indices('@')
        .filter(|&(at, _)| may_start(at))
        .map(|(at, _)| at + 1);
    let kiro = content
        .match_indices("#[[file:")
        .map(|(at, mark)| at + mark.len());
    let mut starts: Vec<usize> = at_signs.chain(kiro).collect();
    starts.sort_unstable();
    starts
        .into_iter()
        .filter(|&start| {
            document.line_at(start).is_text()
                && !document.in_code_span(start)
                && !document.in_comment(start)
        })
        .filter_map(|start| {
            content[start..]
                .split(|c: char| c.is_whitespace() || "()]`<|@，。（）、".contains(c))
                .next()
        })
        .map(|target| target.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '"', '\'']))
        .filter(|target| !target.is_empty())
        .collect()
}
