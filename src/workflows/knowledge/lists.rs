//! Lists of names in an affected file, and what becomes of them when the page's list grows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::affected::is_template;
use super::compare::Gain;
use super::listed::Mend;
use super::passages::fields::{Member, Need, cells, leading_name, titled};
use super::passages::{Kind, place};
use super::terms::{Terms, is_code};
use super::tokens::words;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::grading::{Cue, Wording};
use crate::engine::text::{find_whole, is_one_of};

const COUNTS: &str = "both two three four five six seven eight nine ten eleven twelve";

pub(super) struct List<'a> {
    document: &'a Document,
    form: Form,
    /// Each name with its line and the markup before it.
    entries: Vec<(&'a Line, &'a str, &'a str)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Rows,
    Items,
    Headings,
    /// Names between commas, in one line.
    Sentence,
    /// The keys of an object in a template, by their indentation.
    Keys(usize),
}

/// A list that lacks a name which the page's list has gained.
pub(super) struct Lack<'a> {
    pub line: &'a Line,
    /// How to add it, if that can be done in the list's form.
    pub mend: Mend,
    /// Whether the list had exactly the names of the page's, and so is a copy of it.
    pub is_bound: bool,
    /// Why it is not, if it could have been edited.
    pub doubt: Option<String>,
}

pub(super) fn lists(document: &Document) -> Vec<List<'_>> {
    let mut found: BTreeMap<(usize, Form), Vec<_>> = BTreeMap::new();
    let is_template = is_template(&document.path);
    // The object that the keys of each indentation are in.
    let mut objects: BTreeMap<usize, usize> = BTreeMap::new();
    for line in &document.lines {
        let (text, (kind, start)) = (document.line_text(line), place(document, line));
        let names = runs_of_names(text).into_iter().max_by_key(Vec::len);
        let names = names.unwrap_or_default();
        if names.len() > 1 {
            let entries = names.into_iter().map(|(lead, name)| (line, lead, name));
            found.insert((line.number, Form::Sentence), entries.collect());
        }
        let is_code = is_template || kind == Kind::Code || line.zone == Zone::FrontMatter;
        let (text, form, start) = match kind {
            _ if line.zone == Zone::FenceMarker => {
                objects.clear();
                continue;
            }
            _ if text.trim().is_empty() => continue,
            _ if is_code && keys_in(text).len() > 2 => {
                let keys = keys_in(text).into_iter().map(|key| (line, "", key));
                found.insert((line.number, Form::Keys(text.len())), keys.collect());
                continue;
            }
            _ if is_code => {
                let key = text.trim_start();
                let indent = text.len() - key.len();
                objects.split_off(&(indent + 1));
                let object = *objects.entry(indent).or_insert(line.number);
                let key = key.split_once(':').map_or("", |(key, _)| key);
                (
                    key.trim_matches(['"', '\'', '?']),
                    Form::Keys(indent),
                    object,
                )
            }
            Kind::Row if start + 1 < line.number => (text, Form::Rows, start),
            Kind::Item => (text, Form::Items, start),
            Kind::Heading => (text.trim_start_matches('#'), Form::Headings, start),
            _ => continue,
        };
        let entries = found.entry((start, form)).or_default();
        entries.extend(leading_name(text).map(|(lead, name)| (line, lead, name)));
    }
    let list = |((_, form), entries): (_, Vec<_>)| {
        (!entries.is_empty()).then_some(List {
            document,
            form,
            entries,
        })
    };
    found.into_iter().filter_map(list).collect()
}

/// The keys of an object that is written on one line.
fn keys_in(text: &str) -> Vec<&str> {
    let pieces: Vec<&str> = text.split('"').skip(1).collect();
    let keys = pieces.chunks_exact(2).filter(|it| it[1].starts_with(':'));
    keys.map(|it| it[0]).collect()
}

/// The runs of single names between commas, slashes or bars, each with its opening quotes.
pub(super) fn runs_of_names(text: &str) -> Vec<Vec<(&str, &str)>> {
    static RUN: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let name = r#"([`"']{0,2})(-{0,2}[A-Za-z_$][\w$-]*(?:\.\w+)*)[`"']{0,2}"#;
        let gap = r"(?: \([^()]*\))?(?:,? (?:and|or) |, ?| ?/ ?|\\?\|)";
        [
            format!("{name}(?:{gap}{name})+"),
            format!(r"\([^()]*\)|{name}"),
        ]
        .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
    });
    let is_in_address = |at: usize| {
        text[..at]
            .rsplit(' ')
            .next()
            .is_some_and(|it| it.contains(":/"))
    };
    let runs = RUN[0]
        .find_iter(text)
        .filter(|run| !is_in_address(run.start()));
    let runs = runs.map(|run| {
        let names = RUN[1].captures_iter(run.as_str());
        let names = names.filter_map(|it| Some((it.get(1)?.as_str(), it.get(2)?.as_str())));
        names
            .filter(|(_, name)| !is_one_of(name, "and or"))
            .collect::<Vec<_>>()
    });
    runs.collect()
}

impl<'a> List<'a> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.entries
            .iter()
            .any(|it| it.2.eq_ignore_ascii_case(name))
    }

    /// Whether its section has a row or an item that starts with the name: in a form that was not
    /// read as an entry, or in a second part of the list.
    pub(super) fn is_beside(&self, name: &str) -> bool {
        let (document, first) = (self.document, self.entries[0].0);
        let is_marked = |line: &Line| {
            let text = document.line_text(line);
            let opening = text.trim_start_matches(|c: char| !c.is_alphanumeric());
            find_whole(text, name).any(|at| {
                let is_first = at + opening.len() == text.len();
                (line.zone == Zone::TableRow || line.item.is_some()) && is_first
            })
        };
        let mut section = document
            .lines
            .iter()
            .filter(|it| it.heading == first.heading);
        matches!(self.form, Form::Rows | Form::Items) && section.any(is_marked)
    }

    pub(super) fn holds(&self, line: &Line) -> bool {
        self.entries.iter().any(|it| it.0.number == line.number)
    }

    /// The words that introduce it, nearest first.
    fn titles(&self) -> Vec<&'a str> {
        let (document, (first, _, name)) = (self.document, self.entries[0]);
        let own = document.slice(&(first.span.start..document.span_of(name).start));
        let own = Some(own).filter(|_| self.form == Form::Sentence);
        let above = document
            .above(first.span.start)
            .filter(|it| it.0.is_near() && it.0.is_outline());
        own.into_iter().chain(above.map(|it| it.1)).collect()
    }

    /// The last line, if a name that a sentence introduces would belong here: it is written as the
    /// others are, and `kind`, the words after it, is what the list's title says that they are.
    pub(super) fn awaits(&self, name: &str, kind: &Terms) -> Option<&'a Line> {
        let peers = self
            .entries
            .iter()
            .filter(|it| style(it.2) == style(name))
            // "Cleanup, logging and state" are words, and so is the title "Architecture".
            .filter(|it| {
                !matches!(self.form, Form::Sentence | Form::Headings)
                    || !it.1.trim().is_empty()
                    || is_code(it.2)
            })
            .count();
        let is_alike = peers > 2 && peers * 2 > self.entries.len();
        let is_there = find_whole(self.document.content(), name).next().is_some();
        if !is_alike || is_there || matches!(self.form, Form::Keys(_)) {
            return None;
        }
        let &(line, _, last) = self.entries.last()?;
        let header = (self.form == Form::Rows).then(|| &self.document.lines[line.block.start]);
        let column = header.map(|it| cells(self.document.line_text(it)).swap_remove(0));
        let parent = self
            .document
            .headings_above(line)
            .nth(1)
            .filter(|_| self.form == Form::Headings);
        let titles = [
            self.titles().join(" "),
            column.unwrap_or_default(),
            parent.map_or(String::new(), |it| it.title.clone()),
        ];
        let is_partial = self.form == Form::Sentence
            && Wording::at(self.document, &self.document.span_of(last)).says(Cue::Partial);
        (!is_partial && !Terms::of(&titles.join(" ")).all.is_disjoint(&kind.all)).then_some(line)
    }

    /// `is_alone` says that the file has no other list which could be the page's.
    pub(super) fn lack(&self, gain: &Gain, is_alone: bool) -> Option<Lack<'a>> {
        let (member, titles) = (&gain.member, self.titles());
        let is_keys = matches!(self.form, Form::Keys(_));
        let title = titles
            .iter()
            .find_map(|title| titled(title))
            .filter(|_| !is_keys);
        // A list of required fields is no place for an optional one, and nor is a template.
        let suits = match is_keys {
            true => matches!(member.need, Some(Need::Required | Need::Conditional)),
            false => title.is_none() || title == member.need,
        };
        let is_expected =
            |it: &&Member| it.name != member.name && (title.is_none() || it.need == title);
        let expected: Vec<&Member> = gain.siblings.iter().filter(is_expected).collect();
        let known = expected.iter().filter(|it| self.has(&it.name)).count();
        let shared = |names: &BTreeSet<String>| names.iter().filter(|it| self.has(it)).count();
        let rival = gain.rivals.iter().map(shared).max().unwrap_or_default();
        let is_whole = known == expected.len() && known > 0 && (known > 1 || title.is_some());
        // A list that has fallen behind holds ever less of the page's.
        let is_most = match self.form {
            Form::Sentence => {
                let is_quoted = self.entries.iter().all(|it| it.1 == "`");
                known > 3 || (known * 2 >= expected.len() && known > 2 - usize::from(is_quoted))
            }
            _ => known > 2 || (known == 2 && (expected.len() <= 4 || is_keys)),
        };
        let is_this_list = (is_whole || is_most) && known * 2 >= self.entries.len();
        let is_of_a_rival = rival > known && (is_keys || known * 4 < rival * 3);
        // A list of required fields lacks one that is still among the optional ones.
        let is_there = self.has(&member.name) || (title.is_none() && self.is_beside(&member.name));
        if !suits || is_there || !is_this_list || is_of_a_rival {
            return None;
        }
        let &(line, lead, last) = self.entries.last()?;
        let span = self.document.span_of(last);
        if self.form == Form::Sentence && Wording::at(self.document, &span).says(Cue::Partial) {
            return None;
        }
        let is_count = |word: &str| {
            word == self.entries.len().to_string() || is_one_of(&word.to_lowercase(), COUNTS)
        };
        let addition = self.addition(member, lead, last).filter(|_| rival <= known);
        let is_copy = known == expected.len()
            && self.entries.iter().all(|it| gain.names.contains(it.2))
            && (known > 2 || (known == 2 && is_alone))
            && gain
                .rivals
                .iter()
                .all(|names| shared(names) < known || names.len() > gain.siblings.len());
        let is_counted = titles.iter().any(|title| {
            // The digits of a version count nothing.
            let plain = title
                .split(' ')
                .filter(|it| !it.trim_end_matches('.').contains('.'));
            plain.flat_map(words).any(is_count)
        });
        let is_bound =
            is_copy && gain.is_placed && addition.is_some() && member.need.is_some() && !is_counted;
        let lacked = expected.iter().find(|it| !self.has(&it.name));
        let lacked = lacked.filter(|_| member.need.is_some());
        let doubt = match self.entries.iter().find(|it| !gain.names.contains(it.2)) {
            _ if addition.is_none() => None,
            _ if known < expected.len() => lacked.map(|it| format!("it also lacked `{}`", it.name)),
            Some((.., name)) => Some(format!("it had `{name}`, unlike the page's")),
            None if is_counted => Some("its lead-in may count its entries".to_owned()),
            None if !is_bound => Some("the field may belong in another one".to_owned()),
            None => None,
        };
        let (after, text) = addition.unzip();
        let mend = Mend::Add {
            name: member.name.clone(),
            after: after.flatten(),
            text,
        };
        Some(Lack {
            line,
            mend,
            is_bound,
            doubt,
        })
    }

    /// The text that lists the member as the others are, and in a sentence the words that it follows.
    fn addition(
        &self,
        member: &Member,
        lead: &str,
        last: &str,
    ) -> Option<(Option<String>, String)> {
        let (document, line) = (self.document, self.entries.last()?.0);
        let need = match member.need {
            Some(Need::Conditional) => return None,
            Some(Need::Required) => Some("required"),
            Some(Need::Optional) => Some("optional"),
            None => None,
        };
        let closing = lead.chars().rev().take_while(|c| matches!(c, '`' | '*'));
        let closing: String = closing.collect();
        let name = format!("{lead}{}{closing}", member.name);
        match self.form {
            _ if is_template(&document.path) => None,
            Form::Rows if lead.contains('|') => {
                Some((None, row(document, line, &name, member, need?)))
            }
            Form::Items if !lead.trim_start().starts_with(|c: char| c.is_ascii_digit()) => {
                let facts: Vec<&str> = member.type_name.into_iter().chain([need?]).collect();
                Some((None, format!("{name} ({})", facts.join(", "))))
            }
            Form::Sentence if lead == "`" && line.is_text() => {
                let names: Vec<String> = self
                    .entries
                    .iter()
                    .map(|it| format!("`{}`", it.2))
                    .collect();
                let (_, rest) = document.line_text(line).split_once(&names.join(", "))?;
                let ends = rest
                    .trim_start()
                    .chars()
                    .next()
                    .is_none_or(|c| ".|".contains(c));
                ends.then(|| (Some(format!("`{last}`")), format!(", {name}")))
            }
            _ => None,
        }
    }
}

/// How a name is written: as a flag, a constant, a type, or else as a key.
fn style(name: &str) -> u8 {
    match name.chars().next() {
        Some('-') => 0,
        _ if !name.contains(char::is_lowercase) => 1,
        Some(first) if first.is_uppercase() => 2,
        _ => 3,
    }
}

fn row(document: &Document, sibling: &Line, first: &str, member: &Member, need: &str) -> String {
    let titles = cells(document.line_text(&document.lines[sibling.block.start]));
    let uses_words = document.lines[sibling.block.start + 1..sibling.block.end]
        .iter()
        .flat_map(|line| cells(document.line_text(line)))
        .any(|cell| cell == "optional" || cell == "required");
    let has_column = titles.iter().any(|title| titled(title).is_some());
    let mut row = format!("{first} |");
    for (index, title) in titles.iter().enumerate().skip(1) {
        let cell = match titled(title) {
            Some(_) if uses_words => need,
            Some(asks) if Some(asks) == member.need => "Yes",
            Some(_) => "No",
            None if title == "type" => member.type_name.unwrap_or(""),
            None if !has_column && index + 1 == titles.len() => need,
            None => "",
        };
        row += &format!(" {cell} |");
    }
    row
}
