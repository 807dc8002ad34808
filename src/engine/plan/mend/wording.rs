//! The pieces of prose that can go without breaking what stays: a sentence, or an aside.

use super::Splice;
use super::extent::{self, Lines, starts_item, text, without_marker};
use crate::engine::document::{Document, Zone};
use crate::engine::text::{Span, is_one_of};

/// A shorter line was ended on purpose, unless the next goes on in lower case.
const WRAPPED_WIDTH: usize = 60;
/// Or unless it breaks off, and the next word would have run past this column.
const NARROWEST_PAGE: usize = 70;
/// `Document::sentence` reads little further, so such a sentence may have been cut short.
const LONGEST_HALF: usize = 310;
const PRONOUNS: &str = "It Its It's This That They These Their Each Both";
const STOPS: [char; 6] = ['.', '!', '?', '。', ';', '；'];

/// The lines that are wrapped from one. People also write a fact to a line, with no blank between.
pub(super) fn paragraph(document: &Document, index: usize) -> Lines {
    let goes_on = |index: usize| {
        let (line, next) = (
            text(document, index),
            without_marker(text(document, index + 1)),
        );
        let is_labelled = next.starts_with("**") && (next.contains("**:") || next.contains(":**"));
        let first_word = next.split(' ').next().unwrap_or_default();
        let is_open = line.ends_with(char::is_lowercase) || line.ends_with(['(', '—', '-', '+']);
        let is_full = line.chars().count() + first_word.chars().count() >= NARROWEST_PAGE;
        let is_in_item = document.lines[index].item.is_some();
        !line.ends_with("  ")
            && !starts_item(document, index + 1)
            && !is_labelled
            && !next.starts_with('@')
            && next.contains(char::is_alphanumeric)
            && (next.starts_with(char::is_lowercase)
                || line.ends_with(',')
                || (is_open && (is_full || is_in_item))
                || line.chars().count() >= WRAPPED_WIDTH)
    };
    let block = &document.lines[index].block;
    let earlier = (block.start..index).rev().take_while(|&it| goes_on(it));
    let later = (index + 1..block.end).take_while(|&it| goes_on(it - 1));
    earlier.last().unwrap_or(index)..later.last().unwrap_or(index) + 1
}

/// The words of the paragraph, heading or table cell that holds `span`.
pub(super) fn field(document: &Document, span: &Span) -> Option<Span> {
    let index = document.line_index(span.start);
    let line = &document.lines[index];
    let words = match line.zone {
        Zone::Prose => {
            let lines = document.whole_lines(paragraph(document, index));
            without_marker(document.slice(&lines))
        }
        Zone::Heading => document.line_text(line).trim_start_matches('#'),
        Zone::TableRow => {
            let bars = document.line_text(line).match_indices('|');
            let bars = bars.map(|(at, _)| line.span.start + at);
            let mut bars = bars.filter(|&at| !document.content()[..at].ends_with('\\'));
            let start = bars.clone().rfind(|&at| at < span.start);
            let end = bars.find(|&at| at >= span.end).unwrap_or(line.span.end);
            document.slice(&(start.map_or(line.span.start, |at| at + 1)..end))
        }
        _ => return None,
    };
    let words = Some(words.trim()).filter(|it| !it.is_empty())?;
    Some(document.span_of(words)).filter(|it| it.start <= span.start && span.end <= it.end)
}

/// What follows a bold label such as `**Tests:**`.
pub(super) fn after_label(words: &str) -> &str {
    let label = words.strip_prefix("**").and_then(|it| it.split_once("**"));
    let rest = label.and_then(|(label, rest)| {
        let mark = rest.trim_start().strip_prefix([':', '：', '-', '–', '—']);
        mark.or(label.ends_with([':', '：', '.']).then_some(rest))
    });
    rest.map_or(words, str::trim_start)
}

/// The sentence around `span` with its stop, and the words of its field after any label.
fn bounds(document: &Document, span: &Span) -> Option<(Span, Span)> {
    let field = field(document, span)?;
    let start = field.end - after_label(document.slice(&field)).len();
    let field = if start <= span.start {
        start..field.end
    } else {
        field
    };
    let (before, after) = document.sentence(span);
    let start = (span.start - before.trim_start().len()).max(field.start);
    let mut end = (span.end + after.len()).min(field.end);
    // The later clauses of a sentence lean on its first.
    let is_first = !document
        .slice(&(field.start..start))
        .trim_end()
        .ends_with([';', '；']);
    while is_first && document.slice(&(end..field.end)).starts_with("; ") {
        let (_, clause) = document.sentence(&(end + 2..end + 2));
        if clause.len() > LONGEST_HALF {
            return None;
        }
        end = (end + 2 + clause.len()).min(field.end);
    }
    let is_cut_short = (before.len() > LONGEST_HALF && start > field.start)
        || (after.len() > LONGEST_HALF && end < field.end);
    let stop = document.slice(&(end..field.end)).chars().next();
    let stop = stop.filter(|it| STOPS.contains(it));
    (!is_cut_short).then(|| (start..end + stop.map_or(0, char::len_utf8), field))
}

pub(super) fn is_only_sentence(document: &Document, span: &Span) -> bool {
    bounds(document, span).is_some_and(|(sentence, field)| sentence == field)
}

/// Whether `span` opens a sentence, and not an entry, and the next sentence does not speak of it.
pub(super) fn opens_own_sentence(document: &Document, span: &Span) -> bool {
    bounds(document, span).is_some_and(|(own, field)| {
        let rest = document.slice(&(span.end..own.end));
        let rest = rest
            .trim_start_matches("()")
            .trim_start_matches(['`', '*', ')', ' ']);
        let next = document
            .slice(&(own.end..field.end))
            .split_whitespace()
            .next();
        let is_new = |word: &str| word.is_ascii() && !is_one_of(word, PRONOUNS);
        rest.starts_with(char::is_lowercase) && next.is_some_and(is_new)
    })
}

fn is_balanced(text: &str) -> bool {
    let count = |mark: &str| text.matches(mark).count();
    ["`", "**", "\""]
        .iter()
        .all(|it| count(it).is_multiple_of(2))
        && [("(", ")"), ("[", "]"), ("（", "）")]
            .iter()
            .all(|(open, close)| count(open) == count(close))
}

/// Takes out the sentence, or a clause of it after a semicolon. `None` unless others stay.
pub(super) fn sentence(document: &Document, span: &Span) -> Option<Vec<Splice>> {
    let (own, field) = bounds(document, span).filter(|(own, field)| own != field)?;
    let words = document.slice(&own);
    if !is_balanced(words) || !is_balanced(document.slice(&(field.start..own.start))) {
        return None;
    }
    let is_gap = |c: char| c.is_whitespace() || c == '>';
    let before = document.slice(&(field.start..own.start));
    let before = before.trim_end_matches(is_gap);
    let after = document.slice(&(own.end..field.end));
    let after = after.trim_start_matches(is_gap);
    let (gap_start, gap_end) = (field.start + before.len(), field.end - after.len());
    let cut = |span: Span| (span, String::new());
    if let Some(head) = before.strip_suffix([';', '；']) {
        let end = own.start + words.trim_end_matches(STOPS).len();
        return Some(vec![cut(field.start + head.len()..end)]);
    }
    let ends_line = document.slice(&(own.end..gap_end)).contains('\n');
    Some(vec![
        match after.is_empty() || (ends_line && !before.is_empty()) {
            true => cut(gap_start..own.end),
            false => cut(own.start..gap_end),
        },
    ])
}

/// The brackets around `span` with the space before them, or in a code block the comment that holds it.
pub(super) fn aside(document: &Document, span: &Span) -> Option<Span> {
    let line = document.line_at(span.start);
    let code = extent::code_of(document.line_text(line));
    let within = match line.zone {
        Zone::Code(_) if span.start > line.span.start + code.len() => {
            line.span.start + code.len()..line.span.end
        }
        _ => field(document, span)?,
    };
    let is_bracket = |at: usize| {
        let link = document.link_at(at);
        !document.in_code_span(at) && link.is_none()
    };
    let unmatched = |marks: &mut dyn Iterator<Item = (usize, char)>, ends: [char; 2]| {
        let mut depth = 0;
        let mut brackets = marks.filter(|(at, c)| "()（）".contains(*c) && is_bracket(*at));
        brackets.find(|(_, c)| {
            depth += if ends.contains(c) { -1 } else { 1 };
            depth < 0
        })
    };
    let characters = |part: Span| {
        let found = document.slice(&part).char_indices();
        found.map(move |(at, c)| (part.start + at, c))
    };
    let open = unmatched(&mut characters(within.start..span.start).rev(), ['(', '（']);
    let close = unmatched(&mut characters(span.end..within.end), [')', '）']);
    let start = |at: usize| document.content()[..at].trim_end().len();
    match open.zip(close) {
        Some(((open, _), (close, mark))) if open > within.start => {
            let whole = start(open)..close + mark.len_utf8();
            is_balanced(document.slice(&whole)).then_some(whole)
        }
        _ if line.is_text() || !code.contains(char::is_alphanumeric) => None,
        _ => Some(start(within.start)..within.end),
    }
}

/// The claim with its backticks, where `new` is prose or has backticks of its own.
pub(super) fn unquoted(document: &Document, span: &Span, new: &str) -> Option<Span> {
    const FUNCTION_WORDS: &str = "the a an its our of and or in for with via from to \
        der die das ein eine und el la los las le les un una une de du y et o os um uma";
    const LONGEST_NAME: usize = 3;
    let code = document.code_spans_in(span).first()?;
    let marks = |text: &str| text.len() - text.trim_end_matches('`').len();
    let marks = marks(&document.content()[..code.start]);
    let words = Vec::from_iter(new.split_whitespace());
    let is_prose = match new.split_once('`') {
        // As in "a` and `b", the writer may count on the backticks that are there.
        Some((head, _)) => head.is_empty() || head.ends_with([' ', '(']),
        None => {
            let is_word = |it: &&str| it.chars().all(char::is_alphabetic);
            let is_function_word = |it: &&str| is_one_of(&it.to_lowercase(), FUNCTION_WORDS);
            let is_code = new.contains(['=', '{', '|', '$', '<']) || new.contains(" -");
            words.len() > 1
                && !is_code
                && !document.slice(span).contains(' ')
                && (words.iter().any(is_function_word)
                    || (words.len() > LONGEST_NAME && words.iter().all(is_word)))
        }
    };
    let is_all = matches!(
        document.slice(code).strip_prefix(document.slice(span)),
        Some("" | "()")
    );
    (is_prose && is_all).then(|| code.start - marks..code.end + marks)
}
