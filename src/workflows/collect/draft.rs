//! Merges entries into a document, and leaves every byte that a person wrote.
//!
//! A comment at the end records a short digest of each entry's key and text. An entry whose text is
//! recorded is still ours. One that is recorded and not found was edited or deleted, and stays so.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use super::outline::{Entry, REFERENCES_HEAD, REVIEWS_TOPIC, Section};
use crate::engine::document::{Document, Zone};
use crate::engine::text::{Span, Text};

const RECORD_START: &str = "<!-- acs-collect/1 ";
const METADATA_MARK: &str = "<!-- Document Metadata -->";
const LOG_HEADING: &str = "Update Log";
const TITLE_KEY: &str = "title";

/// Three bytes of a hash, in base 64.
type Mark = String;

fn mark(text: &str) -> Mark {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    BASE64_STANDARD.encode(&Sha256::digest(lines.join("\n"))[..3])
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Blank,
    Heading(usize, String),
    Text,
}

/// A heading, a blank line, or a line with the indented ones below it.
struct Piece {
    text: String,
    /// That of `text`.
    mark: Mark,
    kind: Kind,
    /// Where it was read. `None` for a new one.
    origin: Option<Span>,
}

impl Piece {
    fn new(text: &str) -> Self {
        let level = text.bytes().take_while(|byte| *byte == b'#').count();
        let kind = match text {
            "" => Kind::Blank,
            _ if level > 0 => Kind::Heading(level, text[level..].trim().to_owned()),
            _ => Kind::Text,
        };
        Self {
            text: format!("{text}\n"),
            mark: mark(text),
            kind,
            origin: None,
        }
    }

    fn level(&self) -> usize {
        match self.kind {
            Kind::Heading(level, _) => level,
            _ => usize::MAX,
        }
    }

    fn is_heading(&self, level: usize, title: &str) -> bool {
        matches!(&self.kind, Kind::Heading(own, text) if *own == level && text == title)
    }

    fn is_row(&self, key: &str) -> bool {
        self.text.starts_with('|')
            && self
                .text
                .split('|')
                .nth(1)
                .is_some_and(|cell| cell.trim() == key)
    }
}

pub struct Draft<'a> {
    original: &'a Text,
    pieces: Vec<Piece>,
    /// The marks of each key and of its text.
    record: Vec<(Mark, Mark)>,
}

impl<'a> Draft<'a> {
    pub fn read(original: &'a Text) -> Self {
        let document = Document::parse("", original.clone());
        let (mut pieces, mut record) = (Vec::<Piece>::new(), Vec::new());
        for (index, line) in document
            .lines
            .iter()
            .enumerate()
            .filter(|_| !original.as_str().is_empty())
        {
            let span = document.whole_lines(index..index + 1);
            let text = document.slice(&span);
            if let Some(marks) = text.strip_prefix(RECORD_START) {
                let marks = marks.split(' ').next().unwrap_or_default().as_bytes();
                let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
                record.extend(
                    marks
                        .chunks_exact(8)
                        .map(|pair| (text(&pair[..4]), text(&pair[4..]))),
                );
            }
            let kind = match Piece::new(text.trim_end()).kind {
                Kind::Heading(..) if line.zone != Zone::Heading => Kind::Text,
                kind => kind,
            };
            let is_inside = matches!(line.zone, Zone::Code(_)) || text.starts_with([' ', '\t']);
            match pieces.last_mut() {
                Some(last) if last.kind == Kind::Text && is_inside && kind != Kind::Blank => {
                    last.text.push_str(text);
                    last.origin
                        .iter_mut()
                        .for_each(|origin| origin.end = span.end);
                }
                _ => pieces.push(Piece {
                    text: text.to_owned(),
                    mark: Mark::new(),
                    kind,
                    origin: Some(span),
                }),
            }
        }
        pieces
            .iter_mut()
            .for_each(|piece| piece.mark = mark(&piece.text));
        Self {
            original,
            pieces,
            record,
        }
    }

    pub fn lines(&self) -> usize {
        self.pieces
            .iter()
            .map(|piece| piece.text.lines().count())
            .sum()
    }

    /// Whether an entry with this key was ever written here.
    pub fn knows(&self, key: &str) -> bool {
        let key = mark(key);
        self.record.iter().any(|(known, _)| *known == key)
    }

    /// The text of each entry that nobody has edited.
    pub fn own_entries(&self) -> impl Iterator<Item = &str> {
        let own = self
            .pieces
            .iter()
            .filter(|piece| self.key_of(piece).is_some());
        own.map(|piece| piece.text.as_str())
    }

    /// Whether it holds what another server said.
    pub fn has_outside_sources(&self) -> bool {
        let is_fetched = |text: &str| text.contains("| <http") && !text.contains("| unavailable");
        self.own_entries().any(is_fetched)
            || self
                .pieces
                .iter()
                .any(|piece| piece.is_heading(3, REVIEWS_TOPIC))
    }

    fn key_of(&self, piece: &Piece) -> Option<&Mark> {
        self.record
            .iter()
            .find(|(_, known)| *known == piece.mark)
            .map(|(key, _)| key)
    }

    fn find(&self, key: &Mark) -> Option<usize> {
        let (_, text) = self.record.iter().find(|(known, _)| known == key)?;
        self.pieces
            .iter()
            .position(|piece| piece.kind != Kind::Blank && piece.mark == *text)
    }

    fn remember(&mut self, key: Mark, text: &str) {
        match self.record.iter_mut().find(|(known, _)| *known == key) {
            Some((_, known)) => *known = mark(text),
            None => self.record.push((key, mark(text))),
        }
    }

    fn replace(&mut self, index: usize, text: &str) {
        if self.pieces[index].mark != mark(text) {
            self.pieces[index] = Piece::new(text);
        }
    }

    /// Gives a new document its title, and changes one that is still ours.
    pub fn set_title(&mut self, title: &str) {
        let (key, text) = (mark(TITLE_KEY), format!("# {title}"));
        match self.find(&key) {
            Some(index) => self.replace(index, &text),
            None if self.pieces.is_empty() => self.pieces.push(Piece::new(&text)),
            None => return,
        }
        self.remember(key, &text);
    }

    /// Adds and replaces `entries`. Where `is_redone`, our entries that are not among them go.
    pub fn merge(&mut self, entries: &[&Entry], is_redone: &dyn Fn(Section, &str) -> bool) {
        let wanted: Vec<Mark> = entries.iter().map(|entry| mark(&entry.key)).collect();
        for index in (0..self.pieces.len()).rev() {
            let Some(key) = self
                .pieces
                .get(index)
                .filter(|piece| piece.kind == Kind::Text)
                .and_then(|piece| self.key_of(piece))
            else {
                continue;
            };
            let is_outdated = |(section, topic)| is_redone(section, topic) && !wanted.contains(key);
            if self.place_of(index).is_some_and(is_outdated) {
                self.remove(index);
            }
        }
        let mut previous: Option<(&Entry, usize)> = None;
        for (entry, key) in entries.iter().zip(wanted) {
            let place = (entry.section, entry.topic.as_str());
            let index = match self.find(&key) {
                None if entry.text.is_empty() || self.knows(&entry.key) => continue,
                Some(index) if entry.text.is_empty() => {
                    self.remove(index);
                    previous = None;
                    continue;
                }
                // A person may have moved it to a section of their own.
                Some(index)
                    if self
                        .place_of(index)
                        .is_none_or(|own| own == place || own.0 != place.0) =>
                {
                    self.replace(index, &entry.text);
                    index
                }
                Some(index) => {
                    self.remove(index);
                    self.add(entry)
                }
                None => match previous.filter(|(before, index)| {
                    self.place_of(*index) == Some(place)
                        && before.text.chars().next() == entry.text.chars().next()
                        && entry.text.starts_with(['-', '|'])
                }) {
                    Some((_, index)) => {
                        self.pieces.insert(index + 1, Piece::new(&entry.text));
                        index + 1
                    }
                    None => self.add(entry),
                },
            };
            self.remember(key, &entry.text);
            previous = Some((entry, index));
        }
    }

    fn place_of(&self, index: usize) -> Option<(Section, &str)> {
        let mut topic = None;
        for piece in self.pieces[..index].iter().rev() {
            match &piece.kind {
                Kind::Heading(3, title) => topic = topic.or(Some(title.as_str())),
                Kind::Heading(2, title) => {
                    let section = Section::ALL
                        .into_iter()
                        .find(|section| section.title() == title)?;
                    return Some((section, topic.unwrap_or_default()));
                }
                _ => {}
            }
        }
        None
    }

    /// Where the metadata, the update log or the record starts.
    fn footer(&self) -> usize {
        let first_row = self.metadata_row("Version").map(|row| {
            row - self.pieces[..row]
                .iter()
                .rev()
                .take_while(|piece| piece.text.starts_with('|'))
                .count()
        });
        let starts_footer = |piece: &Piece| {
            piece.is_heading(2, LOG_HEADING) || piece.text.starts_with(RECORD_START)
        };
        let starts = first_row
            .into_iter()
            .chain(self.pieces.iter().position(starts_footer));
        let start = starts.min().unwrap_or(self.pieces.len());
        let leads_in = |piece: &&Piece| matches!(piece.text.trim(), "" | "---" | METADATA_MARK);
        start
            - self.pieces[..start]
                .iter()
                .rev()
                .take_while(leads_in)
                .count()
    }

    /// The index after the last text that stands under this heading, before one of `level` or higher.
    fn end_of(&self, heading: usize, level: usize) -> usize {
        let footer = Some(self.footer()).filter(|footer| *footer > heading);
        let rest = &self.pieces[heading + 1..footer.unwrap_or(self.pieces.len())];
        let body = &rest[..rest
            .iter()
            .position(|piece| piece.level() <= level)
            .unwrap_or(rest.len())];
        heading
            + 1
            + body
                .iter()
                .rposition(|piece| piece.kind != Kind::Blank)
                .map_or(0, |last| last + 1)
    }

    /// Inserts after a blank line, and returns the index of the last piece.
    fn insert_block(&mut self, index: usize, lines: &[&str]) -> usize {
        let block = std::iter::once("")
            .chain(lines.iter().copied())
            .map(Piece::new);
        self.pieces.splice(index..index, block);
        let last = index + lines.len();
        if self
            .pieces
            .get(last + 1)
            .is_some_and(|next| next.kind != Kind::Blank)
        {
            self.pieces.insert(last + 1, Piece::new(""));
        }
        last
    }

    fn section_heading(&mut self, section: Section) -> usize {
        let position = |section: Section| {
            self.pieces
                .iter()
                .position(|piece| piece.is_heading(2, section.title()))
        };
        if let Some(index) = position(section) {
            return index;
        }
        let footer = self.footer();
        let later = Section::ALL
            .into_iter()
            .filter(|later| *later > section)
            .find_map(position);
        let next = later.unwrap_or(footer).min(footer);
        let blanks = self.pieces[..next]
            .iter()
            .rev()
            .take_while(|piece| piece.kind == Kind::Blank)
            .count();
        self.insert_block(next - blanks, &[&format!("## {}", section.title())])
    }

    /// Puts it after the last of its kind under its heading, and returns its index.
    fn add(&mut self, entry: &Entry) -> usize {
        let mut heading = self.section_heading(entry.section);
        if !entry.topic.is_empty() {
            let end = self.end_of(heading, 2);
            let known =
                (heading..end).find(|index| self.pieces[*index].is_heading(3, &entry.topic));
            heading =
                known.unwrap_or_else(|| self.insert_block(end, &[&format!("### {}", entry.topic)]));
        }
        let end = self.end_of(heading, 3);
        let opening = ["- ", "| "]
            .into_iter()
            .find(|opening| entry.text.starts_with(opening));
        let is_alike = |index: &usize| {
            opening.is_some_and(|opening| self.pieces[*index].text.starts_with(opening))
        };
        match (heading + 1..end).rev().find(is_alike) {
            Some(last) => {
                self.pieces.insert(last + 1, Piece::new(&entry.text));
                last + 1
            }
            None if opening == Some("| ") => {
                let lines: Vec<&str> = REFERENCES_HEAD.lines().chain([&*entry.text]).collect();
                self.insert_block(end, &lines)
            }
            None => self.insert_block(
                if opening.is_some() { end } else { heading + 1 },
                &[&entry.text],
            ),
        }
    }

    /// Takes out an entry, with the headings that it leaves empty.
    fn remove(&mut self, index: usize) {
        let text = self.pieces.remove(index).mark;
        self.record.retain(|(_, known)| *known != text);
        let is_blank = |index: usize| {
            self.pieces
                .get(index)
                .is_none_or(|piece| piece.kind == Kind::Blank)
        };
        let mut index = index;
        if index > 0 && is_blank(index - 1) && is_blank(index) {
            index -= 1;
            self.pieces.remove(index);
        }
        for level in [3, 2] {
            let above = self.pieces[..index]
                .iter()
                .rposition(|piece| piece.level() <= level);
            let Some(heading) = above.filter(|heading| self.pieces[*heading].level() == level)
            else {
                continue;
            };
            let end = self.end_of(heading, level);
            let is_frame = |piece: &Piece| {
                piece.kind == Kind::Blank
                    || REFERENCES_HEAD
                        .lines()
                        .any(|line| line == piece.text.trim())
            };
            if self.pieces[heading + 1..end].iter().all(is_frame) {
                index = heading
                    - usize::from(heading > 0 && self.pieces[heading - 1].kind == Kind::Blank);
                self.pieces.drain(index..end);
            }
        }
    }

    /// Other tables may come before the metadata, so its rows are sought from the end.
    fn metadata_row(&self, key: &str) -> Option<usize> {
        let version = self
            .pieces
            .iter()
            .rposition(|piece| piece.is_row("Version"))?;
        let in_table = |index: &usize| self.pieces[*index].text.starts_with('|');
        let rows = (0..version)
            .rev()
            .take_while(in_table)
            .chain((version..self.pieces.len()).take_while(in_table));
        let rows: Vec<usize> = rows.collect();
        let row = |key: &str| {
            rows.iter()
                .copied()
                .find(|index| self.pieces[*index].is_row(key))
        };
        row("Created").or(row("Agent")).and(row(key))
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        Some(
            self.pieces[self.metadata_row(key)?]
                .text
                .split('|')
                .nth(2)?
                .trim(),
        )
    }

    /// Writes the whole table if there is none, and otherwise the rows named in `changing`.
    pub fn set_metadata(&mut self, rows: &[(&str, &str)], changing: &[&str]) {
        let row = |(key, value): &(&str, &str)| format!("| {key} | {value} |");
        if self.metadata_row("Version").is_none() {
            let rows: Vec<String> = rows.iter().map(row).collect();
            let head = ["---", "", METADATA_MARK, "| Key | Value |", "|---|---|"];
            let lines: Vec<&str> = head
                .into_iter()
                .chain(rows.iter().map(String::as_str))
                .collect();
            self.insert_block(self.footer(), &lines);
            return;
        }
        for pair in rows.iter().filter(|(key, _)| changing.contains(key)) {
            match (
                self.metadata_row(pair.0),
                self.metadata_row("Created")
                    .or(self.metadata_row("Version")),
            ) {
                (Some(index), _) => self.replace(index, &row(pair)),
                (None, Some(above)) => self.pieces.insert(above + 1, Piece::new(&row(pair))),
                (None, None) => {}
            }
        }
    }

    /// The newest line goes first.
    pub fn log(&mut self, line: &str) {
        let heading = self
            .pieces
            .iter()
            .rposition(|piece| piece.is_heading(2, LOG_HEADING));
        let heading = heading.unwrap_or_else(|| {
            self.insert_block(self.pieces.len(), &[&format!("## {LOG_HEADING}")])
        });
        let mut below = self
            .pieces
            .iter()
            .enumerate()
            .skip(heading + 1)
            .take_while(|(_, piece)| piece.level() > 2);
        match below.find(|(_, piece)| piece.text.starts_with("- ")) {
            Some((first, _)) => self.pieces.insert(first, Piece::new(line)),
            None => drop(self.insert_block(heading + 1, &[line])),
        }
    }

    pub fn write_record(&mut self) {
        let marks: String = self
            .record
            .iter()
            .flat_map(|(key, text)| [key.as_str(), text])
            .collect();
        let line = format!("{RECORD_START}{marks} -->");
        match self
            .pieces
            .iter()
            .rposition(|piece| piece.text.starts_with(RECORD_START))
        {
            Some(index) => self.replace(index, &line),
            None => drop(self.insert_block(self.pieces.len(), &[&line])),
        }
    }

    /// What turns the original into this, in its own line ends.
    pub fn replacements(&self) -> Vec<(Span, String)> {
        let content = self.original.as_str();
        let (mut replacements, mut kept_to, mut added) = (Vec::new(), 0, String::new());
        let end = Piece {
            origin: Some(content.len()..content.len()),
            ..Piece::new("")
        };
        for piece in self.pieces.iter().chain([&end]) {
            let Some(origin) = &piece.origin else {
                added.push_str(&piece.text);
                continue;
            };
            if kept_to < origin.start || !added.is_empty() {
                let lacks_line_end = kept_to > 0 && !content[..kept_to].ends_with('\n');
                let text = format!("{}{added}", if lacks_line_end { "\n" } else { "" });
                replacements.push((
                    kept_to..origin.start,
                    text.replace('\n', self.original.newline()),
                ));
                added.clear();
            }
            kept_to = origin.end;
        }
        replacements
    }

    pub fn text(&self) -> String {
        let lines = self.pieces.iter().flat_map(|piece| piece.text.lines());
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}
