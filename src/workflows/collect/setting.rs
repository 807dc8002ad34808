//! What a passage must be read with. It goes by the page's structure, and so works in any language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::found::Note;
use super::pattern;
use super::prose::{is_tag, shorten, words};
use super::query::lowercase_words;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::external::injection;

/// A longer lead-in is given as a note.
const MAX_LEAD_IN: usize = 200;
const MAX_NOTE: usize = 400;
/// A longer paragraph at the start or the end of a section is its content, and no remark on it.
const MAX_REMARK_BYTES: usize = 300;
/// So many paragraphs are searched for what introduces a passage.
const REACH: usize = 200;

/// A block quote, an alert, a warning sign, or a sentence that is stressed as a whole.
static STANDS_OUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:>|:::|!!!|[⚠❗🚧⛔🚫]|\*\*[^*]+[.!。！]\*\*|[*_][^*_]+[.!。！][*_]$|\**[A-Z]{4,}\**[:!])",
    )
});
/// Wording can only add a note, so a language that is not here loses nothing that its layout shows.
static DISCLAIMS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:status|note|warning)\W{0,3}:|\b(?:deprecated|obsolete|outdated|out of date|superseded|archived|no longer|not (?:yet )?implemented|proposal|do not follow|does not apply|anti-?patterns?)\b",
    )
});

/// A status that limits nothing.
static IN_FORCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\W*status\W{1,6}(?:active|stable|current|accepted|approved|final)\b")
});
/// An opening that makes no sense without what stands before it.
static REFERS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[*_]*(?:(?:both|these|those|such|they|or|then|alternatively|otherwise|instead,|however|therefore|the (?:above|former|latter))\W|(?:that|it) (?:is|was|means|also|applies|happens)\b|this (?:\w+s|also|will|can|may|must|should|would|way|approach)\b|(?:to \w+|in|for|because of) (?:this|that)(?: case| reason)?,|(?:why|reason|rationale|exceptions?)[*_]*[:?])",
    )
});
static LABELLED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\*\*[^*]+(?::\*\*|\*\*:)"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^<>]*>"));

static ENGLISH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:the|and|with|this|that|for|you|your|are|from)\b"));
static LIMITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)n['’]t\b|\b(?:not|no|none|never|only|except|unless|until|avoid|bad|wrong|mistakes?|forbidden|old|legacy|former\w*|historical|ignore|future|planned|draft|ideas?|rejected|examples?|optional|experimental|if|when)\b",
    )
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// It ends in a colon.
    Introduction,
    /// A bold line or an opening tag, which stands for a heading.
    Label,
    /// A closing tag.
    End,
    Warning,
}

/// A paragraph outside any list.
struct Paragraph {
    lines: Range<usize>,
    kind: Kind,
}

pub(crate) struct Outline<'d> {
    document: &'d Document,
    paragraphs: Vec<Paragraph>,
}

impl<'d> Outline<'d> {
    pub(crate) fn new(document: &'d Document) -> Self {
        let mut paragraphs: Vec<Paragraph> = Vec::new();
        let mut is_open = false;
        for (index, line) in document.lines.iter().enumerate() {
            let text = document.line_text(line).trim();
            let is_tag = is_tag(text);
            let has_words =
                text.contains(char::is_alphanumeric) || text.starts_with(['>', '❌', '✅']);
            if line.zone != Zone::Prose || line.item.is_some() || !(has_words || is_tag) {
                is_open = false;
                continue;
            }
            match paragraphs.last_mut().filter(|_| is_open && !is_tag) {
                Some(last) => last.lines.end = index + 1,
                None => paragraphs.push(Paragraph {
                    lines: index..index + 1,
                    kind: Kind::Plain,
                }),
            }
            is_open = !is_tag;
        }
        for paragraph in &mut paragraphs {
            paragraph.kind = kind(
                document
                    .slice(&document.whole_lines(paragraph.lines.clone()))
                    .trim(),
            );
        }
        Self {
            document,
            paragraphs,
        }
    }

    fn text(&self, lines: &Range<usize>) -> String {
        words(self.document, lines.clone())
    }

    fn raw(&self, paragraph: &Paragraph) -> &str {
        let lines = self.document.whole_lines(paragraph.lines.clone());
        self.document.slice(&lines)
    }

    /// False only for English that has no word of denial, condition or time.
    fn may_limit(&self, paragraph: &Paragraph) -> bool {
        let text = self.raw(paragraph);
        !ENGLISH.is_match(text) || LIMITS.is_match(text)
    }

    fn is_empty(&self, lines: Range<usize>) -> bool {
        self.document
            .lines
            .get(lines)
            .unwrap_or_default()
            .iter()
            .all(|line| {
                matches!(line.zone, Zone::Comment | Zone::FrontMatter)
                    || (line.zone == Zone::Prose
                        && !self
                            .document
                            .line_text(line)
                            .contains(char::is_alphanumeric))
            })
    }

    fn within(&self, lines: Range<usize>) -> &[Paragraph] {
        let from = |line: usize| self.paragraphs.partition_point(|it| it.lines.start < line);
        &self.paragraphs[from(lines.start)..from(lines.end.max(lines.start))]
    }

    /// The lines between a heading, or the start of the page, and the next heading of any level.
    fn own_lines(&self, heading: Option<usize>) -> Range<usize> {
        let headings = &self.document.headings;
        let next = headings.get(heading.map_or(0, |at| at + 1));
        heading.map_or(0, |at| headings[at].line + 1)
            ..next.map_or(self.document.lines.len(), |it| it.line)
    }

    /// The lines of each text that introduces the passage, the outermost first.
    fn introductions(&self, lines: &Range<usize>) -> Vec<Range<usize>> {
        let (document, line) = (self.document, &self.document.lines[lines.start]);
        let items: Vec<_> = document.items_around(line).collect();
        let parents = items.iter().filter(|item| item.lines.start < lines.start);
        let mut found = Vec::new();
        for item in parents {
            // An item may have several paragraphs, each with a list of its own.
            let first = &document.lines[item.lines.start];
            let is_own = |it: &&Line| {
                it.item == first.item
                    && it.zone == Zone::Prose
                    && document.line_text(it).contains(char::is_alphanumeric)
            };
            let last = document.lines[item.lines.start..lines.start]
                .iter()
                .rfind(is_own);
            let last = last.filter(|it| it.block != first.block && first.item != line.item);
            found.extend(last.into_iter().chain([first]).map(|it| it.block.clone()));
        }
        let (start, is_paragraph) = match (items.last(), line.zone) {
            (Some(outermost), _) => (document.items[outermost.first_sibling].lines.start, false),
            (_, Zone::TableRow) => (line.block.start, false),
            (_, zone) => (lines.start, zone == Zone::Prose),
        };
        let own_kind = self.within(lines.clone()).first().map(|it| it.kind);
        let earlier = self
            .within(self.own_lines(line.heading).start..start)
            .iter();
        let (mut closed, mut is_relabelled) = (0, false);
        for (far, paragraph) in earlier.rev().take(REACH).enumerate() {
            let touches = self.is_empty(paragraph.lines.end..start);
            let introduces = match paragraph.kind {
                Kind::End => {
                    closed += 1;
                    false
                }
                Kind::Label if closed > 0 => {
                    closed -= usize::from(is_tag(&self.text(&paragraph.lines)));
                    false
                }
                // "**Cases:**" ends where "**Fix:** …" begins.
                Kind::Label if is_relabelled && LABELLED.is_match(self.raw(paragraph)) => break,
                Kind::Label => own_kind != Some(Kind::Label),
                Kind::Introduction => far == 0 && (touches || !is_paragraph),
                Kind::Plain | Kind::Warning => touches && !is_paragraph,
            };
            found.extend(introduces.then(|| paragraph.lines.clone()));
            if introduces && paragraph.kind == Kind::Label {
                break;
            }
            is_relabelled |= LABELLED.is_match(self.raw(paragraph));
        }
        found.reverse();
        found
    }

    /// The item or paragraph before the one that starts on this line, if that refers back to it.
    fn antecedent(&self, start: usize) -> Option<Range<usize>> {
        let (document, line) = (self.document, &self.document.lines[start]);
        if line.zone != Zone::Prose || !REFERS_BACK.is_match(&self.text(&(start..start + 1))) {
            return None;
        }
        let Some(item) = line.item else {
            // Code is told by the words that lead into it.
            let has_words = |at: &usize| {
                !matches!(document.lines[*at].zone, Zone::Code(_) | Zone::FenceMarker)
                    && !self.is_empty(*at..at + 1)
            };
            let section = self.own_lines(line.heading).start;
            let last = (section..start).rfind(has_words)?;
            let list = document.items_around(&document.lines[last]).last();
            return Some(match list {
                Some(item) => document.items[item.first_sibling].lines.start..last + 1,
                None => document.lines[last].block.start.max(section)..last + 1,
            });
        };
        let first = document.items[item].first_sibling;
        let before = document.items[first..item]
            .iter()
            .rfind(|it| it.first_sibling == first)?;
        (document.items[item].lines.start == start)
            .then(|| document.lines[before.lines.start].block.clone())
    }

    /// The other row of this one's table that a remark below it speaks of.
    fn row_meant(&self, row: &Line, remark: &Range<usize>) -> Option<Range<usize>> {
        let mut said = lowercase_words(&self.text(remark));
        said.retain(|word| word.len() > 3);
        let shared = |at: &usize| {
            let own = lowercase_words(self.document.line_text(&self.document.lines[*at]));
            said.iter().filter(|word| own.contains(word)).count()
        };
        let rows = (row.block.start + 2..row.block.end).take(REACH);
        let meant = rows.max_by_key(shared)?;
        (shared(&meant) > shared(&(row.number - 1))).then(|| meant..meant + 1)
    }

    /// The lead-ins of the passage on these lines, and the notes that it stands under.
    pub(crate) fn setting(&self, lines: &Range<usize>) -> (Vec<String>, Vec<Note>) {
        let document = self.document;
        let (mut lead_ins, mut notes) = (Vec::new(), Vec::<Note>::new());
        let mut note = |at: &Range<usize>, is_warning: bool| {
            let text = shorten(&self.text(at), MAX_NOTE);
            let is_new = notes.iter().all(|known| known.line != at.start + 1);
            if is_new && is_remark(&text) && !lines.contains(&at.start) {
                notes.push(Note {
                    text,
                    line: at.start + 1,
                    is_warning,
                });
            }
        };
        let introductions = self.introductions(lines);
        for at in &introductions {
            let text = self.text(at);
            // "Example:" leads into its code or list. It only stands above a paragraph that follows that.
            let mut after = document.lines[at.end..].iter();
            let next = after.find(|it| !document.line_text(it).trim().is_empty());
            let first = &document.lines[lines.start];
            let next = next.filter(|it| it.number <= lines.start);
            let has_led = text.trim_end_matches(['*', '_']).ends_with([':', '：'])
                && next.is_some_and(|it| it.zone == Zone::FenceMarker || it.item.is_some());
            let is_sibling = next.is_some()
                && !is_tag(&text)
                && kind(document.line_text(first).trim()) == Kind::Label;
            let is_spent =
                (has_led || is_sibling) && first.zone == Zone::Prose && first.item.is_none();
            if is_spent {
                note(at, true);
            } else if text.chars().count() > MAX_LEAD_IN {
                note(at, true);
                if let Some((_, last)) = text.rsplit_once(". ").filter(|_| text.ends_with(':')) {
                    lead_ins.push(format!("… {}", shorten(last, MAX_LEAD_IN)));
                }
            } else {
                lead_ins.push(without_tags(&text));
            }
        }
        for at in introductions.iter().chain([lines]) {
            if let Some(before) = self
                .antecedent(at.start)
                .filter(|it| !it.is_empty() && !introductions.contains(it))
            {
                let is_warning = self
                    .within(before.clone())
                    .iter()
                    .any(|it| it.kind == Kind::Warning);
                note(&before, is_warning);
            }
        }
        lead_ins.retain(|text| !text.is_empty() && !text.contains(injection::PLACEHOLDER));

        let line = &document.lines[lines.start];
        let above = std::iter::successors(line.heading, |at| document.headings[*at].parent);
        for heading in above.map(Some).chain([None]) {
            let own = self.own_lines(heading);
            let paragraphs = self.within(own.clone());
            let mut start = own.start;
            for (place, it) in paragraphs.iter().take(3).enumerate() {
                let opens = self.is_empty(start..it.lines.start) && it.lines.start < lines.start;
                let is_short = document.whole_lines(it.lines.clone()).len() <= MAX_REMARK_BYTES;
                // What introduces a list or code speaks of that alone.
                let next = document.lines[it.lines.end..own.end]
                    .iter()
                    .find(|line| !line.span.is_empty());
                let is_taken = it.kind != Kind::Plain && next.is_some();
                let is_wanted = it.kind == Kind::Warning
                    || (place == 0 && is_short && !is_taken && self.may_limit(it));
                if opens && is_wanted && !introductions.contains(&it.lines) {
                    note(&it.lines, it.kind == Kind::Warning);
                }
                start = if opens { it.lines.end } else { own.start };
            }
        }

        // What follows a list or a table may take it back.
        let end = match document.items_around(line).last() {
            Some(outermost) => {
                let list = document.items[outermost.first_sibling..]
                    .iter()
                    .take(10 * REACH);
                let list = list.take_while(|item| {
                    item.parent.is_some() || item.first_sibling == outermost.first_sibling
                });
                list.map(|item| item.lines.end).max().unwrap_or(lines.end)
            }
            None => lines.end.max(line.block.end),
        };
        let own = self.own_lines(line.heading);
        if let Some(next) = self
            .within(end..own.end)
            .first()
            .filter(|it| self.is_empty(end..it.lines.start))
        {
            let closes = self.is_empty(next.lines.end..own.end)
                && document.whole_lines(next.lines.clone()).len() <= MAX_REMARK_BYTES
                && (line.item.is_some() || line.zone == Zone::TableRow);
            if next.kind == Kind::Warning
                || (next.kind == Kind::Plain && closes && self.may_limit(next))
            {
                note(&next.lines, next.kind == Kind::Warning);
                let row = Some(line).filter(|it| it.zone == Zone::TableRow);
                if let Some(meant) = row.and_then(|row| self.row_meant(row, &next.lines)) {
                    note(&meant, next.kind == Kind::Warning);
                }
            }
        }
        // And so may the items below an item.
        let item = line.item.map(|item| &document.items[item].lines);
        let below = item.filter(|it| it.start == lines.start).map(|it| {
            let has_words = |at: &usize| !self.is_empty(*at..at + 1);
            (lines.end..it.end).find(has_words).unwrap_or(it.end)..it.end
        });
        let is_prose = |at: &Range<usize>| {
            document
                .lines
                .get(at.clone())
                .is_some_and(|all| all.iter().all(|it| it.zone == Zone::Prose))
        };
        if let Some(below) = below.filter(|at| !at.is_empty() && is_prose(at)) {
            note(&below, false);
        }
        notes.sort_by_key(|note| note.line);
        (lead_ins, notes)
    }
}

fn kind(text: &str) -> Kind {
    let bare = text.trim_end_matches(['*', '_', ' ']);
    let unmarked = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '*');
    let is_bold = unmarked.starts_with("**")
        && text.trim_end_matches(':').ends_with("**")
        && text.matches("**").count() == 2;
    let is_layout = [
        "<img", "<a ", "<p", "<br", "<div", "</div", "</p", "<h", "<details", "<t", "</t",
    ]
    .iter()
    .any(|tag| text.starts_with(tag));
    match () {
        () if is_tag(text) && (is_layout || text.ends_with("/>")) => Kind::Plain,
        () if text == ":::" || text.starts_with("</") => Kind::End,
        // Several tags around no word, such as a badge.
        () if is_tag(text)
            && text.matches('<').count() > 1
            && TAG.replace_all(text, "").trim().is_empty() =>
        {
            Kind::Plain
        }
        () if is_tag(text) => Kind::Label,
        () if is_bold && !bare.ends_with(['.', '!', '。', '！']) => Kind::Label,
        () if bare.ends_with([':', '：']) && !text.starts_with('>') => Kind::Introduction,
        () if STANDS_OUT.is_match(text)
            || (text.len() <= MAX_REMARK_BYTES
                && DISCLAIMS.is_match(&IN_FORCE.replace(text, ""))) =>
        {
            Kind::Warning
        }
        () => Kind::Plain,
    }
}

/// `bad_example` for `<bad_example>`, and the words of a `<summary>`.
fn without_tags(text: &str) -> String {
    if !is_tag(text) {
        return text.to_owned();
    }
    let inner = TAG.replace_all(text, "");
    match inner.trim() {
        "" if kind(text) == Kind::Plain => String::new(),
        "" => text.trim_matches(['<', '>', ' ']).to_owned(),
        words => words.trim_start_matches(':').to_owned(),
    }
}

/// False for markup, a badge, and the line with which a tool starts every instruction file.
fn is_remark(text: &str) -> bool {
    let openings = [
        "<",
        "{{",
        "@",
        ":",
        "[![",
        "![",
        "import ",
        "This file provides guidance to",
    ];
    text.contains(char::is_alphabetic)
        && !openings.iter().any(|opening| text.starts_with(opening))
        && !text.contains(injection::PLACEHOLDER)
}
