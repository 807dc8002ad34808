//! Cuts a document into passages that can be quoted, and rates them for a task.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::found::{Code, Place, Quote, Relevance, Stance};
use super::prose::{is_tag, shorten, words};
use super::query::{Terms, for_each_word, lowercase_words};
use super::search::{HIGH, MEDIUM};
use super::setting::Outline;
use super::{Search, files, pattern};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::external::injection;
use crate::engine::path;
use crate::engine::text::{Span, is_one_of, squeeze};

/// A cut may drop an exception, so only a very long passage is cut.
const MAX_CHARACTERS: usize = 1_200;
/// The first release cut there, and saved documents know a quote by those words.
const MAX_BARE: usize = 500;
const MAX_HEADING: usize = 160;
const MIN_CHARACTERS: usize = 12;
const MAX_CODE_LINES: usize = 12;
/// A list this short is quoted with the line that introduces it.
const MAX_JOINED_LINES: usize = 8;
/// What a term in a heading above a passage counts for, beside one in the passage.
const HEADING_SHARE: f64 = 0.6;
/// What a term counts for in a passage's code, or far from its other terms.
const ASIDE_SHARE: f64 = 0.3;
/// Terms further apart than this many words are seldom in one statement.
const STATEMENT_WORDS: usize = 25;
/// Terms within so many words make a phrase.
const PHRASE_WORDS: usize = 3;
/// A passage of so few words is one phrase.
const SHORT_WORDS: usize = 12;
/// What the task's words count for in a passage that has none of its phrases.
const SCATTERED_SHARE: f64 = 0.65;

/// A heading of only these words cannot turn the sense of what stands under it.
const NEUTRAL_WORDS: &str = "code coding style styles conventions rules guidelines standards naming formatting \
    tests testing general and do best practices";

static CHECKBOX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[.:;,] )\[[ xX]\] "));
static FORBIDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[^a-z`]*(?:never|do not|don['’]t|avoid|no )"));
static ASKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[^a-z`]*(?:always|use|prefer|keep|run|write|follow|make sure|ensure|put|add|do|update|maintain|make|wrap|guard|validate|treat|include|return|document|place|mention|fix|preserve)\b",
    )
});
/// Advice that does not open its passage, as in "Tests: prefer tables".
static ADVISES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:should|needs?|prefer|avoid)\b|[:;,.—]\**\s+(?:use|keep|run|read|write|follow|add|put|update)\s",
    )
});
static BINDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:must|never|always|do not|don['’]t|required|forbidden)\b"));
/// Words that leave the substance to what comes next.
static POINTS_ON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:the following|as follows|(?:shown|listed|see|table|list|commands?|steps|rules) below)\b",
    )
});

pub(crate) struct Passage {
    /// It has a place, and no setting or relevance yet.
    pub quote: Quote,
    /// All that was quoted, its code block included.
    pub span: Span,
    lines: Range<usize>,
    pub is_item: bool,
    /// Every heading above it.
    pub headings: String,
}

impl Passage {
    /// Whether it says what must or must not be done.
    pub(crate) fn is_binding(&self) -> bool {
        BINDS.is_match(&self.quote.text)
    }

    /// Whether it, or what introduces it, tells the reader what to do.
    pub(crate) fn is_directive(&self) -> bool {
        let Quote {
            text,
            heading,
            lead_ins,
            ..
        } = &self.quote;
        let tells = |text: &String| FORBIDS.is_match(text) || BINDS.is_match(text);
        ASKS.is_match(text)
            || ADVISES.is_match(text)
            || tells(text)
            || (self.is_item && lead_ins.iter().chain([heading]).any(tells))
    }

    /// With all that it must be read with.
    pub(crate) fn in_setting(mut self, outline: &Outline) -> Self {
        let quote = &mut self.quote;
        (quote.lead_ins, quote.notes) = outline.setting(&self.lines);
        let is_neutral = |word: &String| is_one_of(word, NEUTRAL_WORDS);
        let stands_alone = quote.lead_ins.is_empty()
            && quote.notes.is_empty()
            && lowercase_words(&quote.heading).iter().all(is_neutral)
            && quote.headings.len() <= 2;
        quote.stance = match () {
            () if !stands_alone => None,
            () if FORBIDS.is_match(&quote.text) => Some(Stance::Dont),
            () => ASKS.is_match(&quote.text).then_some(Stance::Do),
        };
        self
    }

    pub(crate) fn rated(self, score: f64) -> Quote {
        let relevance = match score {
            HIGH.. => Some(Relevance::High),
            MEDIUM.. => Some(Relevance::Medium),
            _ => None,
        };
        Quote {
            relevance,
            ..self.quote
        }
    }
}

/// Each paragraph, list item and table row, with the code block or short list that it introduces.
pub(crate) fn split(document: &Document) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut next = 0;
    while let Some(line) = document.lines.get(next) {
        let start = next;
        next += 1;
        if let Zone::FenceMarker = line.zone {
            // Code that nothing introduces is told by its heading.
            if let Some((code, end)) = code_at(document, start) {
                passages.push(passage(document, start..end, String::new(), Some(code)));
                next = end;
            }
            continue;
        }
        let is_table_head = line.zone == Zone::TableRow && start < line.block.start + 2;
        if !matches!(line.zone, Zone::Prose | Zone::TableRow)
            || is_table_head
            || is_tag(document.line_text(line))
            || is_blank(document, start)
        {
            continue;
        }
        let continues = |index: &usize| {
            let other = &document.lines[*index];
            (line.zone, other.zone) == (Zone::Prose, Zone::Prose)
                && other.item == line.item
                && !is_tag(document.line_text(other))
                && !is_blank(document, *index)
        };
        next += (next..document.lines.len()).take_while(continues).count();
        let mut text = words(document, start..next);
        let following = (next..document.lines.len()).find(|index| !is_blank(document, *index));
        let mut code = None;
        // Code below a list or a table is not about its last line alone.
        let is_its_own = |index: &usize| {
            (line.item.is_none() && line.zone == Zone::Prose)
                || text.trim_end_matches('*').ends_with(':')
                || document
                    .line_text(&document.lines[*index])
                    .starts_with([' ', '\t'])
        };
        let is_listing = |index: usize| {
            let next = &document.lines[index];
            next.zone == Zone::TableRow || next.item.is_some()
        };
        let points_on = line.zone == Zone::Prose
            && line.item.is_none()
            && following.is_some_and(is_listing)
            && POINTS_ON.is_match(&text);
        if let Some((block, end)) = following
            .filter(is_its_own)
            .and_then(|index| code_at(document, index))
        {
            (code, next) = (Some(block), end);
        } else if points_on || text.trim_end_matches('*').ends_with([':', '：']) {
            let Some(list) = following.and_then(|index| short_list(document, line.item, index))
            else {
                continue;
            };
            next = list.end;
            text = format!("{text} {}", words(document, list));
        }
        if (code.is_some() || is_substantial(&text)) && !text.contains(injection::PLACEHOLDER) {
            passages.push(passage(document, start..next, text, code));
        }
    }
    passages
}

fn is_blank(document: &Document, index: usize) -> bool {
    let text = document.line_text(&document.lines[index]);
    !text.contains(char::is_alphanumeric) && document.lines[index].zone != Zone::FenceMarker
}

/// False for a label, a badge, markup, and a line that is only a link.
fn is_substantial(text: &str) -> bool {
    let is_link = text.trim_start_matches('*').starts_with(['[', '!'])
        && text.trim_end_matches('*').ends_with(')');
    text.chars().count() >= MIN_CHARACTERS
        && !is_link
        && !text.starts_with(['<', ':'])
        && !text.starts_with("import ")
}

/// The lines of the list that starts at `index` below a line of `owner`.
fn short_list(document: &Document, owner: Option<usize>, index: usize) -> Option<Range<usize>> {
    let first = &document.items[document.lines[index].item?];
    let siblings = document.items[first.first_sibling..]
        .iter()
        .take(MAX_JOINED_LINES + 1);
    let last = siblings
        .rev()
        .find(|item| item.first_sibling == first.first_sibling)?;
    let lines = index..last.lines.end;
    let is_prose = document
        .lines
        .get(lines.clone())?
        .iter()
        .all(|line| line.zone == Zone::Prose);
    let fits =
        lines.len() <= MAX_JOINED_LINES && document.whole_lines(lines.clone()).len() <= MAX_BARE;
    // On one line, an item below another would lose what it belongs to.
    let is_flat = document.lines[lines.clone()]
        .iter()
        .filter_map(|line| line.item)
        .all(|item| document.items[item].parent == owner);
    let is_whole = document.items[first.first_sibling..]
        .iter()
        .find(|item| item.lines.start >= lines.end)
        .is_none_or(|next| next.first_sibling != first.first_sibling);
    (first.parent == owner && is_flat && is_whole && is_prose && fits && !lines.is_empty())
        .then_some(lines)
}

/// The start of the code block that opens at `index`, and the index of the line after the block.
fn code_at(document: &Document, index: usize) -> Option<(Code, usize)> {
    let (marker, first) = (&document.lines[index], document.lines.get(index + 1)?);
    let (Zone::FenceMarker, Zone::Code(fence)) = (marker.zone, first.zone) else {
        return None;
    };
    let fence = &document.fences[fence];
    let margin = document
        .line_text(marker)
        .bytes()
        .take_while(|byte| *byte == b' ')
        .count();
    let lines = document.lines[fence.lines.clone()].iter().map(|line| {
        let text = document.line_text(line);
        &text[text
            .bytes()
            .take(margin)
            .take_while(|byte| *byte == b' ')
            .count()..]
    });
    let mut kept: Vec<&str> = lines
        .filter(|text| !text.trim().is_empty())
        .take(MAX_CODE_LINES + 1)
        .collect();
    if let Some(excess) = kept.get_mut(MAX_CODE_LINES) {
        *excess = "…";
    }
    let code = Code {
        language: fence.language.clone(),
        text: kept.join("\n"),
    };
    Some((code, fence.lines.end))
}

fn passage(document: &Document, lines: Range<usize>, text: String, code: Option<Code>) -> Passage {
    let line = &document.lines[lines.start];
    let mut titles: Vec<&str> = document
        .headings_above(line)
        .map(|heading| &*heading.title)
        .collect();
    // A site's page has its title in the front matter.
    let front_matter = document.front_matter.as_ref();
    let page = front_matter.map_or_else(String::new, |it| it.scalar("title", document.content()));
    if !page.is_empty() && !titles.contains(&page.as_str()) {
        titles.push(&page);
    }
    // A title that only repeats the file's name says nothing that the citation does not.
    let (name, stem) = (path::file_name(&document.path), files::stem(&document.path));
    let repeats = |title: &str| title == stem || (!name.is_empty() && title.starts_with(name));
    let telling = titles
        .iter()
        .rev()
        .filter(|title| !title.is_empty() && !repeats(title));
    // The words that were cut may be those that say what the code shows.
    let code = code.filter(|_| squeeze(&text).chars().count() <= MAX_CHARACTERS);
    Passage {
        is_item: line.item.is_some(),
        lines: lines.clone(),
        quote: Quote {
            bare_text: shorten(&CHECKBOX.replace_all(&text, "$1"), MAX_BARE),
            text: shorten(
                &with_columns(document, line).unwrap_or(text),
                MAX_CHARACTERS,
            ),
            headings: telling.map(|title| shorten(title, MAX_HEADING)).collect(),
            lead_ins: Vec::new(),
            notes: Vec::new(),
            heading: titles
                .first()
                .map_or_else(String::new, |title| shorten(title, 80)),
            code,
            place: Some(Place {
                file: document.path.clone(),
                line: line.number,
            }),
            stance: None,
            relevance: None,
        },
        span: document.whole_lines(lines),
        headings: titles.join("\n"),
    }
}

/// A table's row, with each cell after the title of its column.
fn with_columns(document: &Document, line: &Line) -> Option<String> {
    let cells = |line: &Line| {
        let row = document.line_text(line).trim().replace(r"\|", "\0");
        let row = row.strip_prefix('|').unwrap_or(&row);
        row.split('|')
            .map(|cell| cell.trim().replace('\0', "|"))
            .collect::<Vec<_>>()
    };
    if line.zone != Zone::TableRow || document.line_text(line).contains("<!--") {
        return None;
    }
    let titles = cells(&document.lines[line.block.start])
        .into_iter()
        .chain(std::iter::repeat(String::new()));
    let filled = titles.zip(cells(line)).filter(|(_, cell)| !cell.is_empty());
    let titled = filled.map(|(title, cell)| {
        if title.is_empty() {
            cell
        } else {
            format!("{title}: {cell}")
        }
    });
    Some(titled.collect::<Vec<_>>().join(" — "))
}

/// Rates passages by the share of the task's weight that they hold.
pub(crate) struct Rater<'a> {
    search: &'a Search<'a>,
    matcher: super::query::Matcher<'a>,
    /// Terms that tell nothing here, such as a library's name in its own manual.
    pub ignored: Terms,
    /// Names of code. A passage that has one needs few of the task's words.
    names: Vec<String>,
    /// Whether it then needs none.
    pub names_suffice: bool,
}

impl<'a> Rater<'a> {
    pub(crate) fn new(search: &'a Search<'a>, names: Vec<String>) -> Self {
        Self {
            search,
            matcher: search.query.matcher(),
            ignored: 0,
            names,
            names_suffice: false,
        }
    }

    pub(crate) fn score(&mut self, passage: &Passage) -> f64 {
        let quote = &passage.quote;
        let code = quote.code.as_ref().map_or("", |code| &code.text);
        let file = quote
            .place
            .as_ref()
            .map_or("", |place| files::stem(&place.file));
        let telling = self.search.telling & !self.ignored;
        let [in_text, in_headings, in_name, in_code] =
            [&quote.bare_text, &passage.headings, file, code]
                .map(|text| self.matcher.terms_in(text) & !self.ignored);
        let own = match in_text.count_ones() {
            ..2 => in_text,
            _ => self.together(&quote.bare_text),
        };
        let around = (in_headings | in_name) & !own;
        let share = |terms| self.search.share(terms);
        let mut score = share(own)
            + HEADING_SHARE * share(around)
            + ASIDE_SHARE * share((in_text | in_code) & !own & !around);
        let beside = own & self.search.query.topical();
        let (own, around) = (own & telling, around & telling);
        // One word in common is chance, unless the task has hardly any others.
        if (beside | around).count_ones() < 2 && telling.count_ones() > 2 {
            score = score.min(MEDIUM * 0.9);
        }
        let is_named = |name: &String| {
            [&quote.text, &passage.headings, code]
                .iter()
                .any(|text| has_word(text, name))
        };
        if self.names.iter().any(is_named) {
            score += if own | around == 0 && !self.names_suffice {
                MEDIUM * 0.75
            } else {
                MEDIUM
            };
            // It is the name's own entry, and no mention in passing.
            let opening = quote.bare_text.trim_start_matches(['*', '`']);
            let is_its_own = |name: &String| {
                (opening.starts_with(name) && has_word(opening, name))
                    || has_word(&passage.headings, name)
            };
            if own != 0 && !self.names_suffice && self.names.iter().any(is_its_own) {
                score += MEDIUM;
            }
        } else if score >= MEDIUM && telling.count_ones() > 3 && !self.has_phrase(quote) {
            score *= SCATTERED_SHARE;
        }
        score
    }

    /// Whether a page's passage is about the task, where a score says only that it has its words.
    pub(crate) fn is_on_topic(&mut self, passage: &Passage) -> bool {
        let (quote, search) = (&passage.quote, self.search);
        let title = self.matcher.terms_in(&search.headlines) & search.telling;
        let page = quote.place.as_ref().map_or("", |it| files::stem(&it.file));
        let [own, above, in_page] = [&quote.bare_text, &passage.headings, page]
            .map(|text| self.matcher.terms_in(text) & title);
        if 3 * own.count_ones() >= 2 * title.count_ones() {
            return true;
        }
        let code = quote.code.as_ref().map_or("", |code| &code.text);
        let is_named = |name: &&String| {
            let texts = [&quote.text, &passage.headings, code];
            texts.iter().any(|text| has_word(text, name))
        };
        let Some(name) = self.names.iter().find(is_named) else {
            return above | in_page != 0;
        };
        // A page about some code names it in every section, whatever that is about.
        (own | above) & !self.matcher.terms_in(name) != 0
            || has_word(&quote.heading.to_lowercase(), &name.to_lowercase())
            || (quote.bare_text.trim_start_matches(['*', '`'])).starts_with(name)
    }

    /// Whether two terms that stand side by side in the task do so here.
    fn has_phrase(&mut self, quote: &Quote) -> bool {
        let words = self.terms(&format!("{} {}", quote.heading, quote.bare_text));
        if words.len() <= SHORT_WORDS {
            return true;
        }
        let topical = self.search.query.topical();
        words.windows(PHRASE_WORDS).any(|near| {
            let set = near.iter().fold(0, |set, term| set | term) & topical;
            let mut pairs = self.search.query.pairs.iter();
            set.count_ones() > 1 && pairs.any(|(a, b)| set >> a & set >> b & 1 == 1)
        })
    }

    /// For each word, the set of its term.
    fn terms(&mut self, text: &str) -> Vec<Terms> {
        let mut words = Vec::new();
        for_each_word(text, |word| {
            words.push(self.matcher.term(word).map_or(0, |term| 1 << term));
        });
        words
    }

    /// The weightiest terms that stand within one statement's length.
    fn together(&mut self, text: &str) -> Terms {
        let words = self.terms(text);
        let stretches = words.windows(STATEMENT_WORDS.min(words.len()).max(1));
        let sets = stretches.map(|words| words.iter().fold(0, |set, term| set | term));
        sets.map(|set| set & !self.ignored)
            .max_by(|a, b| self.search.weigh(*a).total_cmp(&self.search.weigh(*b)))
            .unwrap_or(0)
    }
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part)
    })
}

/// Whether it names a file below one of the repository's folders that is not there.
pub(crate) fn names_missing_file(search: &Search, document: &Document, passage: &Passage) -> bool {
    let context = search.context;
    document.code_spans_in(&passage.span).iter().any(|span| {
        let written = document.slice(span);
        let is_path = written
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let top = written.split_once('/').map_or("", |(top, _)| top);
        is_path
            && !top.is_empty()
            && path::extension(written).is_some()
            && context.tree.is_folder(top)
            && context.tree.ending_in(written).is_empty()
            && !context.gitignores.covers(written)
    })
}
