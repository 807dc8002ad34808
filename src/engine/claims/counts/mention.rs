//! Finds a number together with what it counts.

use super::nouns::{self, Kind, is_among};
use crate::engine::claims::FileContext;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::text::Span;

pub(crate) const SPELLED: [&str; 19] = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
pub(crate) const COUNTERS: [char; 9] = ['个', '個', '개', '件', 'つ', '本', '张', '種', '种'];
const MAX_MODIFIERS: usize = 3;
/// A noun phrase ends before these.
const LINKING_WORDS: &str = "a an the of in on at to for from by with and or as is are was were has \
    have if that which when per each more fewer less new other additional remaining this its";
/// Only so much text on either side of a number is read.
const REACH: usize = 240;
const MAX_ROW: usize = 4_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Exact,
    AtLeast,
    About,
}

pub(crate) struct Mention<'a> {
    /// From the number to its noun, or the number alone where the noun stands elsewhere.
    pub span: Span,
    pub numeral: Span,
    pub number: usize,
    pub precision: Precision,
    pub noun: Noun,
    /// The line's text on either side of `span`.
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Clone)]
pub(crate) struct Noun {
    pub kind: Kind,
    /// A lower-case plural. Empty after a counter that stands alone.
    pub word: String,
    pub modifiers: Vec<String>,
}

impl Mention<'_> {
    /// The words before the number, in lower case, nearest first.
    pub(crate) fn words_before(&self) -> Vec<String> {
        let sentence = self.before.rsplit(['|', ';']).next().unwrap_or_default();
        let sentence = sentence.rsplit(". ").next().unwrap_or_default();
        words(sentence).rev().map(str::to_lowercase).collect()
    }
}

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_word_part(c))
        .filter(|word| word.contains(char::is_alphanumeric))
}

fn is_word_part(c: char) -> bool {
    (c.is_alphanumeric() && !nouns::is_unspaced(c)) || matches!(c, '-' | '_' | '\'')
}

/// Those in prose, headings, tables and the notes of diagrams.
pub(crate) fn find<'a>(cx: &FileContext<'a>) -> Vec<Mention<'a>> {
    let document = cx.document;
    let mut mentions = Vec::new();
    for line in &document.lines {
        let searched = match line.zone {
            _ if line.is_text() => line.span.clone(),
            Zone::Code(_) => match cx.node_at(line.span.start) {
                Some(node) => node.note.clone(),
                None => continue,
            },
            _ => continue,
        };
        let numerals = words(document.slice(&searched)).map(|word| document.span_of(word));
        mentions.extend(numerals.filter_map(|numeral| read(document, line, numeral)));
    }
    mentions
}

fn value(word: &str) -> Option<usize> {
    if word.starts_with(|c: char| matches!(c, '1'..='9')) {
        return word.parse().ok().filter(|number| *number < 1_000_000);
    }
    let spelled = SPELLED
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word));
    spelled.map(|index| index + 2)
}

fn read<'a>(document: &'a Document, line: &Line, numeral: Span) -> Option<Mention<'a>> {
    let number = value(document.slice(&numeral))?;
    let content = document.content();
    let start =
        content.ceil_char_boundary(numeral.start.saturating_sub(REACH).max(line.span.start));
    let end = content.floor_char_boundary((numeral.end + REACH).min(line.span.end));
    let (before, rest) = (&content[start..numeral.start], &content[numeral.end..end]);
    if before.ends_with(['.', ',', '#', '/', ':', '$', '=', '@', '+', '–', '第'])
        || document.in_code_span(numeral.start)
    {
        return None;
    }
    let (is_minimum, rest) = rest
        .strip_prefix('+')
        .map_or((false, rest), |rest| (true, rest));
    let (noun, last) = counter(rest)
        .or_else(|| noun_phrase(rest, number))
        .map(|(noun, last)| (noun, document.span_of(last).end))
        .or_else(|| {
            let noun = label(before, rest).or_else(|| column(document, line, before, rest))?;
            Some((noun, document.span_of(rest).start))
        })?;
    let after = &content[last..end];
    Some(Mention {
        span: numeral.start..last,
        numeral,
        number,
        precision: if is_minimum {
            Precision::AtLeast
        } else {
            precision(before, after)
        },
        noun,
        before,
        after,
    })
}

fn precision(before: &str, after: &str) -> Precision {
    let before = before.trim_end_matches([' ', '*']).to_lowercase();
    let follows = |phrases: &[&str]| phrases.iter().any(|phrase| before.ends_with(phrase));
    let precedes = |phrases: &[&str]| {
        phrases
            .iter()
            .any(|phrase| after.trim_start().starts_with(phrase))
    };
    if follows(&["at least", "more than", " over", "超过", "至少"])
        || before == "over"
        || precedes(&["or more", "以上", "이상"])
    {
        Precision::AtLeast
    } else if follows(&[
        "~",
        "≈",
        "about",
        "around",
        "roughly",
        "approximately",
        "approx.",
        "nearly",
        "almost",
        "some",
        "约",
        "約",
        "약",
    ]) || precedes(&["or so", "左右", "정도"])
    {
        Precision::About
    } else {
        Precision::Exact
    }
}

/// `12个文件`, `12 個のスキル`, `12개`. Also returns the counter, with which the claim ends.
fn counter(rest: &str) -> Option<(Noun, &str)> {
    let rest = rest.trim_start_matches(' ');
    let named = rest.strip_prefix(COUNTERS)?;
    let counter = &rest[..rest.len() - named.len()];
    let named = named.trim_start_matches([' ', 'の', '의']);
    let noun = if let Some((kind, _)) = nouns::starting(named) {
        Noun {
            kind,
            word: nouns::english(kind).to_owned(),
            modifiers: Vec::new(),
        }
    } else if named.starts_with(char::is_alphanumeric) {
        let word = named
            .split(|c: char| !c.is_alphanumeric())
            .next()?
            .to_lowercase();
        Noun {
            kind: nouns::kind_of(&word).unwrap_or(Kind::Other),
            word,
            modifiers: Vec::new(),
        }
    } else {
        Noun {
            kind: Kind::Other,
            word: String::new(),
            modifiers: Vec::new(),
        }
    };
    Some((noun, counter))
}

/// `12 specialized agents`. Also returns the last word.
fn noun_phrase(rest: &str, number: usize) -> Option<(Noun, &str)> {
    let mut rest = rest
        .trim_start_matches('*')
        .strip_prefix([' ', '\t', '\u{a0}'])?;
    let mut modifiers: Vec<String> = Vec::new();
    while modifiers.len() <= MAX_MODIFIERS {
        rest = rest.trim_start_matches([' ', '*']);
        let written = rest.split(|c| !is_word_part(c)).next()?;
        let word = written.to_lowercase();
        if !word.starts_with(char::is_alphabetic) || is_among(LINKING_WORDS, &word) {
            return None;
        }
        rest = &rest[written.len()..];
        if number == 1 && nouns::kind_of(&word).is_some() && !nouns::is_plural(&word) {
            return Some((noun(word + "s", modifiers)?, written));
        }
        // In "6 sales skills" the first plural is not the noun.
        let next = rest
            .strip_prefix(' ')
            .and_then(|rest| rest.split(|c| !is_word_part(c)).next());
        let is_modifier = next
            .map(str::to_lowercase)
            .is_some_and(|next| nouns::is_plural(&next) && nouns::kind_of(&next).is_some());
        if number > 1 && nouns::is_plural(&word) && !is_modifier {
            return Some((noun(word, modifiers)?, written));
        }
        modifiers.push(word);
    }
    None
}

fn noun(word: String, mut modifiers: Vec<String>) -> Option<Noun> {
    // "20 agent definitions" counts agents.
    let is_container = is_among("definitions files directories folders packages", &word);
    let contained = modifiers
        .last()
        .and_then(|last| nouns::kind_of(last))
        .filter(|kind| {
            is_container
                && matches!(
                    kind,
                    Kind::Agents | Kind::Commands | Kind::Skills | Kind::Plugins
                )
        });
    if let Some(kind) = contained {
        modifiers.pop();
        return Some(Noun {
            kind,
            word: nouns::english(kind).to_owned(),
            modifiers,
        });
    }
    let kind = nouns::kind_of(&word).unwrap_or(Kind::Other);
    (!nouns::is_unit(&word)).then_some(Noun {
        kind,
        word,
        modifiers,
    })
}

/// The noun that a short title such as "Review agents" ends in.
fn title_noun(title: &str) -> Option<Noun> {
    let mut modifiers: Vec<String> = words(title).map(str::to_lowercase).collect();
    let word = modifiers.pop().filter(|word| nouns::is_plural(word))?;
    modifiers.retain(|word| !is_among("available all of number", word));
    (modifiers.len() <= MAX_MODIFIERS).then(|| noun(word, modifiers))?
}

/// `Skills (12)`, `Skills (12 total)`, `**Skills:** 12`.
fn label(before: &str, rest: &str) -> Option<Noun> {
    let before = before.trim_end_matches([' ', '*', '~']);
    let rest = rest.trim_start_matches([' ', '*']);
    let rest = rest.strip_prefix("total").unwrap_or(rest);
    let title = match before.strip_suffix('(') {
        Some(title) if rest.starts_with(')') => title,
        _ if rest.is_empty() || rest.starts_with(['·', '|', '(']) => before.strip_suffix(':')?,
        _ => return None,
    };
    let title = title.rsplit(['·', '|', ',', '#', '.', ':', '/']).next()?;
    title_noun(title).filter(|noun| noun.kind != Kind::Other)
}

/// A cell that holds only a number takes its noun from its column, or from its row under "Count".
fn column(document: &Document, line: &Line, before: &str, rest: &str) -> Option<Noun> {
    let padding = [' ', '\t', '*', '~'];
    if line.zone != Zone::TableRow
        || line.span.len() > MAX_ROW
        || !before.trim_end_matches(padding).ends_with('|')
        || !rest.trim_start_matches(padding).starts_with('|')
    {
        return None;
    }
    let cells = |text| str::trim_start(text).trim_start_matches('|').split('|');
    let row = document.slice(&(line.span.start..document.span_of(before).end));
    let header =
        cells(document.line_text(&document.lines[line.block.start])).nth(cells(row).count() - 1)?;
    if is_among(
        "count total number #",
        &header.trim_matches(padding).to_lowercase(),
    ) {
        title_noun(cells(row).next()?)
    } else {
        title_noun(header)
    }
}
