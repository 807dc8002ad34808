//! A page's text as passages: sentences, rows, items and lines of code, each with its context.

mod data;
pub(super) mod fields;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::engine::document::{Document, Line, Zone};
use crate::engine::text::{Text, squeeze};
use fields::{Member, Need};

/// In bytes. The time for a passage grows with the square of its length.
const LONGEST_PASSAGE: usize = 4_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    #[default]
    Prose,
    Item,
    Row,
    Heading,
    Code,
    /// A value of a JSON or YAML page.
    Data,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Passage {
    pub kind: Kind,
    /// On one line, without link targets inside the site, emphasis or a list's marker.
    pub text: String,
    /// The titles that it stands under, outermost first, without that of the page.
    pub under: Vec<String>,
    /// The words that introduce its list or table.
    pub lead: String,
    /// With `kind`, names the table, list or object that it is in.
    pub group: usize,
    pub member: Option<Member>,
}

impl Passage {
    pub(super) fn name(&self) -> Option<&str> {
        self.member.as_ref().map(|member| member.name.as_str())
    }

    pub(super) fn need(&self) -> Option<Need> {
        self.member.as_ref()?.need
    }

    /// What stays the same when only the markup changes.
    pub(super) fn key(&self) -> String {
        self.text.replace('`', "")
    }
}

pub(super) fn read(url: &str, page: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    for mut passage in data::read(url, page).unwrap_or_else(|| markdown(page)) {
        let text = std::mem::take(&mut passage.text);
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let piece = opening(rest);
            passages.push(Passage {
                text: piece.to_owned(),
                ..passage.clone()
            });
            (rest, passage.member) = (&rest[piece.len()..], None);
        }
    }
    passages
}

/// As much of a text as is read as one passage.
fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_PASSAGE)]
}

fn markdown(page: &str) -> Vec<Passage> {
    let document = Document::parse("page.md", Text::from(&*with_delimiter_rows(page)));
    let mut passages = Vec::new();
    let has_one_title = document.headings.iter().filter(|it| it.level == 1).count() == 1;
    for line in &document.lines {
        let index = line.number - 1;
        let (kind, group) = place(&document, line);
        let is_wrapped = line.zone == Zone::Prose;
        if line.zone == Zone::FenceMarker || (is_wrapped && line.block.start < index) {
            continue;
        }
        let raw = match is_wrapped {
            true => document.slice(&document.whole_lines(line.block.clone())),
            false => document.line_text(line),
        };
        if !raw.contains(char::is_alphanumeric) {
            continue;
        }
        let headings = document.headings_above(line);
        let headings = headings.filter(|it| it.line != index && !(has_one_title && it.level == 1));
        let parents = document.items_around(line).skip(1).filter_map(|item| {
            let text = plain(document.line_text(&document.lines[item.lines.start]));
            fields::leading_name(&text).map(|(_, name)| name.to_owned())
        });
        let mut under: Vec<String> = parents
            .chain(headings.map(|heading| heading.title.clone()))
            .collect();
        under.reverse();
        let lead = document.lead_in(line).filter(|it| it.zone == Zone::Prose);
        let lead = lead.map_or(String::new(), |it| plain(document.line_text(it)));
        let lead = sentences(&lead).pop().unwrap_or_default().to_owned();
        let text = match kind {
            Kind::Code => squeeze(raw),
            Kind::Heading => plain(raw.trim_start().trim_start_matches('#')),
            _ => plain(raw),
        };
        let header = (kind == Kind::Row).then(|| &document.lines[line.block.start]);
        let header = header.map(|header| plain(document.line_text(header)));
        let member = match kind {
            Kind::Code => None,
            Kind::Row if line.block.start == index => None,
            Kind::Heading => Member::of_title(&text),
            _ => {
                let titles = [lead.as_str(), under.last().map_or("", String::as_str)];
                let labelled = || Member::of_labelled_row(&text).filter(|_| kind == Kind::Row);
                Member::read(opening(&text), header.as_deref(), titles).or_else(labelled)
            }
        };
        let mut passage = Passage {
            kind,
            text,
            under,
            lead: squeeze(&format!("{lead} {}", header.unwrap_or_default())),
            group,
            member,
        };
        if matches!(kind, Kind::Prose | Kind::Item) && passage.member.is_none() {
            let text = std::mem::take(&mut passage.text);
            passages.extend(sentences(&text).into_iter().map(|text| Passage {
                text: text.to_owned(),
                ..passage.clone()
            }));
        } else {
            passages.push(passage);
        }
    }
    passages
}

/// The tables of an HTML page are kept without the row that makes them tables in Markdown.
fn with_delimiter_rows(page: &str) -> String {
    // The empty line keeps a leading rule from being read as front matter.
    let mut text = String::from("\n");
    let (mut lines, mut previous) = (page.lines().peekable(), "");
    while let Some(line) = lines.next() {
        text.extend([line, "\n"]);
        let has_words = |next: &&str| next.starts_with('|') && next.contains(char::is_alphanumeric);
        if line.starts_with('|')
            && !previous.starts_with('|')
            && lines.peek().is_some_and(has_words)
        {
            text.extend([&"|-".repeat(fields::cells(line).len()), "|\n"]);
        }
        previous = line;
    }
    text
}

/// The kind of a line, and the index of the line that its table, list or section starts at.
pub(super) fn place(document: &Document, line: &Line) -> (Kind, usize) {
    let start = |heading: Option<usize>| heading.map_or(0, |it| document.headings[it].line);
    match (line.zone, line.item) {
        (Zone::Code(_), _) => (Kind::Code, line.block.start),
        (Zone::TableRow, _) => (Kind::Row, line.block.start),
        (Zone::Heading, _) => {
            let parent = line.heading.and_then(|own| document.headings[own].parent);
            (Kind::Heading, start(parent))
        }
        (_, Some(item)) if document.items[item].lines.start + 1 == line.number => {
            let first = document.items[item].first_sibling;
            (Kind::Item, document.items[first].lines.start)
        }
        _ => (Kind::Prose, start(line.heading)),
    }
}

/// Markdown as it reads. A link to another site keeps its address.
pub(super) fn plain(markdown: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`[^`]*`|^(?:> ?)*(?:[-*+]|[0-9]{1,3}[.)]) |^(?:> ?)+|\*\*|!?\[([^\[\]]*)\]\(([^()\s]*)\)|\\([_*\[\]<>])")
            .expect("a valid pattern")
    });
    let text = squeeze(markdown);
    let read = |found: &Captures| match (found.get(1), found.get(2), found.get(3)) {
        (Some(label), Some(target), _) if target.as_str().starts_with("http") => {
            format!("{} ({})", label.as_str(), target.as_str())
        }
        (Some(kept), ..) | (.., Some(kept)) => kept.as_str().to_owned(),
        _ if found[0].starts_with('`') => found[0].to_owned(),
        _ => String::new(),
    };
    MARKUP.replace_all(&text, read).into_owned()
}

pub(super) fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['.', '!', '?', '。']) {
        let end = at + mark.len();
        let word = text[start..at].rsplit([' ', '.', '(']).next();
        let starts_anew = text[end..]
            .strip_prefix(' ')
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        let is_letter = word.is_some_and(|it| it.len() == 1 && it.contains(char::is_alphabetic));
        if mark == "。" || (starts_anew && !is_letter) {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Where on the page a field stands, since it may be required in one object and unknown in the next.
pub(super) fn under(passage: &Passage) -> String {
    let titles = &passage.under[passage.under.len().saturating_sub(2)..];
    let titles: Vec<String> = titles.iter().map(|title| quoted(title)).collect();
    match titles.is_empty() {
        true => String::new(),
        false => format!("under {}, ", titles.join(" > ")),
    }
}

/// A heading's first words without markup, since a summary goes into the changelog.
pub(super) fn quoted(title: &str) -> String {
    const MOST_WORDS: usize = 8;
    let is_of_word = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    // None of these marks makes a link, a mention or markup.
    let is_kept = |c: char| is_of_word(c) || "&+#/:,'’?!()".contains(c);
    let kept = title.replace("://", " ").replace(|c| !is_kept(c), " ");
    let mut words = kept.split(|c| !is_of_word(c)).filter(|it| !it.is_empty());
    let shown = words.nth(MOST_WORDS).map_or(kept.as_str(), |next| {
        let end = next.as_ptr().addr() - kept.as_ptr().addr();
        kept[..end].trim_end_matches(|c| !is_of_word(c))
    });
    format!("\"{}\"", squeeze(shown))
}
