//! Commands that have neither backticks nor a fence, as in a plain-text `.cursorrules`.

use super::is_among;
use crate::engine::document::shell::{Invocation, read_block};
use crate::engine::document::{Document, Line, Zone};

/// After `npm run` in a sentence, these go on with the sentence.
const SENTENCE_WORDS: &str = "scripts commands tasks targets and or to for in on at as by from with without \
    instead is are will can cannot does doesn't should must may when if so but not only also here directly \
    before after unless works fails which rather over than via vs them";

pub(super) fn invocations(document: &Document) -> Vec<Invocation<'_>> {
    let mut found = Vec::new();
    for paragraph in document.lines.chunk_by(|a, b| a.block == b.block) {
        let span = document.whole_lines(paragraph[0].block.clone());
        let is_indented = |line: &Line| {
            let text = document.line_text(line);
            line.zone == Zone::Prose
                && line.item.is_none()
                && (text.starts_with("    ") || text.starts_with('\t'))
                && !text.contains('`')
        };
        if paragraph.iter().all(is_indented) {
            read_block(document, &span, true, &mut found);
            continue;
        }
        for line in paragraph.iter().filter(|line| line.is_text()) {
            for command in script_runs(document.line_text(line)) {
                let span = document.span_of(command);
                if document.code_spans_in(&span).is_empty() {
                    read_block(document, &span, false, &mut found);
                }
            }
        }
    }
    found
}

/// Only `npm run NAME` and its like cannot be taken for ordinary words.
fn script_runs(text: &str) -> impl Iterator<Item = &str> {
    let is_name_part = |c: char| c.is_ascii_alphanumeric() || ":-_.".contains(c);
    text.match_indices(" run ").filter_map(move |(at, run)| {
        let start = text[..at].trim_end_matches(is_name_part).len();
        let rest = &text[at + run.len()..];
        let written = rest.split(|c| !is_name_part(c)).next()?;
        let name = written.trim_end_matches(['.', ':']);
        // Options may move it elsewhere, and `test:*` is a family of names.
        let after = &rest[written.len()..];
        let is_whole = !after.starts_with(" -")
            && !after.starts_with(['/', '<', '{', '[', '$'])
            && (name == written || !after.starts_with('*'));
        (is_among(&text[start..at], "npm pnpm yarn bun")
            && !name.is_empty()
            && is_whole
            && !is_among(name, SENTENCE_WORDS))
        .then(|| &text[start..at + run.len() + name.len()])
    })
}
