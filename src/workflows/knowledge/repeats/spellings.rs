//! Code that the page now writes in another way, though its words may all still be there: `bd pour`
//! has become `bd mol pour`, or `gh:*` has become `gh *`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::super::affected::Affected;
use super::super::compare::Comparison;
use super::super::listed::Touch;
use super::super::mentions::template_of;
use super::super::passages::{Kind, Passage};
use super::super::tokens::words;
use crate::engine::document::{Document, Line};
use crate::engine::text::{find_whole, squeeze};

const MOST_LINES: usize = 24;
/// Any code has these beside anything.
const PLAIN_MARKS: &str = "\"'(){}[]<>,;";

/// Two neighbouring pieces of code.
struct Pair {
    /// In lower case.
    text: String,
    written: String,
    /// How many pieces stand before it.
    place: usize,
    is_words: bool,
}

#[derive(Default)]
pub(super) struct Spellings<'a> {
    /// By pair, how often the old page has it, and the new one.
    uses: HashMap<String, [usize; 2]>,
    holders: HashMap<String, Vec<(&'a Document, &'a Line)>>,
    /// The new page in lower case, and the code spans of its prose.
    page: String,
    spans: String,
}

impl<'a> Spellings<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &Comparison) -> Self {
        let mut found = Self::default();
        for (document, line) in affected.lines() {
            let is_code = template_of(document, line).is_some();
            for pair in pairs(&squeeze(document.line_text(line)), is_code) {
                let holders = found.holders.entry(pair.text).or_default();
                if holders.last().is_none_or(|it| !std::ptr::eq(it.1, line)) {
                    holders.push((document, line));
                }
            }
        }
        for (side, page) in [&comparison.old, &comparison.new].into_iter().enumerate() {
            for pair in page.iter().flat_map(pairs_of) {
                found.uses.entry(pair.text).or_default()[side] += 1;
            }
        }
        for passage in &comparison.new {
            let text = passage.text.to_lowercase();
            let spans = text.split('`').skip(1).step_by(2);
            let spans = spans.filter(|_| passage.kind != Kind::Code);
            found.spans.extend(spans.flat_map(|it| [it, "\n"]));
            found.page.extend([text.as_str(), "\n"]);
        }
        found
    }

    /// The lines with a pair that this passage lost, and that the page has mostly given up.
    pub(super) fn lost(&self, old: &Passage, new: Option<&Passage>) -> Vec<Touch> {
        let kept = new.map(pairs_of).unwrap_or_default();
        let has_same_words = new.is_some_and(|new| words(&old.text).eq(words(&new.text)));
        let mut touches = Vec::new();
        for pair in pairs_of(old) {
            let [before, after] = self.uses.get(&pair.text).copied().unwrap_or_default();
            let is_given_up = |after: usize| match (pair.is_words, new) {
                (true, Some(_)) => after * 2 < before,
                // Of a sample that went, only the command counts, and not what it was given.
                (true, None) => after == 0 && pair.place == 0,
                (false, _) => after == 0 && has_same_words,
            };
            if !is_given_up(after)
                || kept.iter().any(|it| it.text == pair.text)
                || !self.holders.contains_key(&pair.text)
            {
                continue;
            }
            // The page may still have the words outside its code.
            let after = after.max(find_whole(&self.page, &pair.text).count());
            if !is_given_up(after) {
                continue;
            }
            let last = pair.text.rsplit_once(' ').map_or("", |it| it.1);
            let has_last = |text: &str| find_whole(text, last).next().is_some();
            let typed = pair.written.rsplit(' ').next().unwrap_or_default();
            let is_placeholder = !typed.contains(char::is_lowercase);
            let is_named = !is_placeholder
                && has_last(&self.spans)
                && new.is_none_or(|it| !has_last(&it.text));
            let reason = match after {
                0 if pair.is_words && is_named => format!(
                    "the page no longer has `{}`, though it still names `{last}`",
                    pair.written
                ),
                0 => format!("the page no longer has `{}`", pair.written),
                _ => format!("the page has dropped most uses of `{}`", pair.written),
            };
            let holders = self.holders.get(&pair.text).into_iter().flatten();
            touches.extend(holders.take(MOST_LINES).map(|(document, line)| Touch {
                rank: 2.8,
                word: Some(pair.text.clone()),
                ..Touch::new(document, line, reason.clone())
            }));
        }
        touches
    }
}

fn pairs_of(passage: &Passage) -> Vec<Pair> {
    pairs(&passage.text, passage.kind == Kind::Code)
}

/// Those in a line of code before its comment, or else in the code spans of prose.
fn pairs(text: &str, is_code: bool) -> Vec<Pair> {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-{0,2}\w+(?:[-.]\w+)*|\S").expect("a valid pattern"));
    let spans: Vec<&str> = match is_code {
        true if text.starts_with('#') || text.starts_with("//") => Vec::new(),
        true => text.split(" # ").take(1).collect(),
        false => text.split('`').skip(1).step_by(2).collect(),
    };
    let mut pairs = Vec::new();
    for code in spans {
        let code = code.trim_start_matches("$ ");
        let pieces: Vec<_> = PIECE.find_iter(code).collect();
        for (place, both) in pieces.windows(2).enumerate() {
            let text = &code[both[0].start()..both[1].end()];
            let is_words = both
                .iter()
                .all(|it| it.as_str().contains(char::is_alphabetic));
            let is_telling = match is_words {
                true => !text.contains(|c: char| c.is_ascii_digit()),
                false => {
                    let is_mark = |c: char| c.is_ascii_punctuation() && !PLAIN_MARKS.contains(c);
                    let has_mark = both.iter().any(|it| it.as_str().chars().all(is_mark));
                    has_mark && !text.contains([' ', '`'])
                }
            };
            pairs.extend(is_telling.then(|| Pair {
                text: text.to_lowercase(),
                written: text.to_owned(),
                place,
                is_words,
            }));
        }
    }
    pairs
}
