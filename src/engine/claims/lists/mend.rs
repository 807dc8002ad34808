//! Writes a new member as the list writes the others.

use super::compare::{Difference, Names, Reading};
use super::newcomers::Profile;
use super::written::{Item, Layout, List};
use crate::engine::document::{Document, Zone};
use crate::engine::known::files::stem;
use crate::engine::path;
use crate::engine::plan::PLACEHOLDER;
use crate::engine::runs::{Member, spelling};
use crate::engine::source::respellings;
use crate::engine::text::{Span, is_one_of};

const STYLES: usize = 7;
const SIGNS: [char; 4] = ['/', '-', '@', '$'];

fn styles(name: &str) -> [String; STYLES] {
    let [upper, snake, camel, pascal] = respellings(&spelling::words(name).join("_"));
    let (kebab, title) = (snake.replace('_', "-"), spelling::words(&pascal).join(" "));
    [name.to_owned(), snake, kebab, pascal, camel, upper, title]
}

/// The added members, in the style that gives most of the others.
pub(super) fn respell(names: &Names, difference: &Difference) -> Vec<String> {
    let write = |member: &Member| {
        let written = names.written[0];
        let (before, after) = match difference.reading {
            Reading::LongList => names.around_core(0),
            _ => ("", &written[names.wholes[0].len()..]),
        };
        let is_short = difference.reading == Reading::ShortList;
        let name = if is_short { &member.core } else { &member.name };
        styles(name).map(|name| format!("{before}{name}{after}"))
    };
    let mut misses = [0; STYLES];
    for (position, member) in &difference.shared {
        for (misses, styled) in misses.iter_mut().zip(write(member)) {
            *misses += usize::from(styled != names.written[*position]);
        }
    }
    let best = (0..STYLES).min_by_key(|&style| misses[style]).unwrap_or(0);
    // Where no style gives them all, the list has names of its own, and the source's are the only sure ones.
    let best = if misses[best] == 0 { best } else { 0 };
    let added = difference.added.iter();
    // Such as the slash of a command, or the hyphens of a flag.
    let sign = |name: &'_ str| name[..name.len() - name.trim_start_matches(SIGNS).len()].to_owned();
    let shared = sign(names.written[0]);
    let is_shared = names.written.iter().all(|it| sign(it) == shared);
    let signed = |name: &String| match is_shared && sign(name).is_empty() {
        true => format!("{shared}{name}"),
        false => name.clone(),
    };
    // Several words are no name, and another style would make them one that nothing has.
    let spelt = |member: &&Member| match member.name.contains(' ') {
        true => member.name.clone(),
        false => signed(&write(member)[best]),
    };
    added.map(spelt).collect()
}

/// A member that a list lacks, as the list would spell it.
type Newcomer<'a> = (&'a str, &'a Profile);
/// Some members of the list, each by its position, with the names that it defines or holds.
type Known = [(usize, Vec<String>)];

/// So many of the names that a new member defines describe it.
const DESCRIBING_NAMES: usize = 4;
/// A column with such a title may say in words what a member's name says.
const PROSE_TITLES: &str =
    "purpose description role responsibility responsibilities domain meaning summary contents";

fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut names = names.map(|name| format!("`{name}`"));
    let mut shown = Vec::from_iter(names.by_ref().take(DESCRIBING_NAMES));
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown
        .into_iter()
        .reduce(|all, name| format!("{all}, {name}"))
}

/// A name as a label: "Data table" for `components/data-table/`.
fn in_words(name: &str) -> String {
    let words = spelling::words(stem(path::file_name(name.trim_end_matches('/')))).join(" ");
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.collect::<String>() + letters.as_str()
}

/// A row, a bullet or a field for each added member, like the last but with what is known of its own.
pub(super) fn lines(
    document: &Document,
    list: &List,
    added: &[Newcomer],
    known: &Known,
) -> Vec<String> {
    const MARKS: [char; 2] = ['`', '*'];
    let Some(last) = list
        .members
        .last()
        .filter(|_| list.layout != Layout::Inline)
    else {
        return Vec::new();
    };
    let line = document.line_at(last.name.start);
    if matches!(list.layout, Layout::Copy(_)) {
        return fields(document, list, added).unwrap_or_default();
    }
    let lead = document.slice(&(line.span.start..last.marked.start));
    let lead = lead.trim_end_matches(MARKS);
    let opening = document.slice(&(line.span.start + lead.len()..last.name.start));
    let marks = opening.len() - opening.trim_start_matches(MARKS).len();
    let closing: String = opening[..marks].chars().rev().collect();
    let rest = document.slice(&(last.marked.end..line.span.end));
    let rest = rest.trim_start_matches(MARKS);
    let unbracketed = rest.strip_prefix(')').filter(|_| lead.contains("** ("));
    let joint = [": ", " - ", " — ", " – ", " → ", "："]
        .into_iter()
        .find(|it| unbracketed.unwrap_or(rest).starts_with(it));
    let joint = joint.map(|it| &rest[..rest.len() - unbracketed.unwrap_or(rest).len() + it.len()]);
    let (indent, lead) =
        lead.split_at(lead.len() - lead.trim_start_matches([' ', '\t', '>']).len());
    let has_words = |item: &&Item| {
        let end = document.line_at(item.name.start).span.end;
        document
            .slice(&(item.marked.end.min(end)..end))
            .contains(char::is_alphanumeric)
    };
    let are_described = 2 * list.members.iter().filter(has_words).count() > list.members.len();
    let write = |(index, new): (usize, &Newcomer)| {
        let mut member = format!("{opening}{}{closing}", new.0);
        if line.zone == Zone::TableRow {
            let cells = cells(document, list, *new, member.replace('|', "\\|"), known);
            return format!("{indent}| {} |", cells.join(" | "));
        }
        // The others say in words what each is for, and names would not.
        let names =
            quoted(new.1.names.iter().filter(|it| *it != new.0)).filter(|_| rest.contains('`'));
        let description = new.1.description.clone().or(names);
        let description = description.or(are_described.then(|| PLACEHOLDER.to_owned()));
        member.extend(
            joint
                .zip(description)
                .map(|(joint, it)| format!("{joint}{it}")),
        );
        if let Some((_, mark)) = lead
            .rsplit_once("**")
            .filter(|_| lead.matches("**").count() == 2)
        {
            let colon = if lead.contains(":**") { ":" } else { "" };
            member = format!("**{}{colon}**{mark}{member}", in_words(new.0));
            member.extend(
                mark.contains('(')
                    .then_some(')')
                    .filter(|_| joint.is_none()),
            );
        }
        let marker = lead.split([' ', '\t']).next().unwrap_or_default();
        let (digits, sign) = marker.split_at(marker.trim_end_matches(['.', ')']).len());
        let rest = &lead[marker.len()..];
        let gap = &rest[..rest.len() - rest.trim_start().len()];
        match digits.parse::<usize>() {
            Ok(number) => format!(
                "{indent}{}{sign}{gap}{member}",
                number.saturating_add(index)
            ),
            Err(_) => format!("{indent}{marker}{gap}{member}"),
        }
    };
    (1..).zip(added).map(write).collect()
}

/// A column gets what all its rows make of their names, or the description, or else a placeholder.
fn cells(
    document: &Document,
    list: &List,
    (name, profile): Newcomer,
    member: String,
    known: &Known,
) -> Vec<String> {
    let row = |item: &Item| {
        let line = document.line_text(document.line_at(item.name.start)).trim();
        let line = line.strip_prefix('|').unwrap_or(line);
        let line = line.strip_suffix('|').unwrap_or(line);
        let bars = line.match_indices('|').map(|(at, _)| at);
        let mut start = 0;
        let ends = bars
            .filter(|&at| !line[..at].ends_with('\\'))
            .chain([line.len()]);
        let cells = ends.map(|end| &line[std::mem::replace(&mut start, end + 1)..end]);
        cells.collect::<Vec<&str>>()
    };
    let rows: Vec<Vec<&str>> = list.members.iter().map(row).collect();
    let column = |index: usize| {
        rows.iter()
            .map(move |row| row.get(index).map_or("", |it| it.trim()))
    };
    let length = |index: usize| column(index).map(|it| it.split(' ').count()).sum::<usize>();
    let holds_name = |cell: &&str| document.span_of(cell).contains(&list.members[0].name.start);
    let own = rows[0].iter().position(holds_name);
    let others = (0..rows[0].len()).filter(|index| Some(*index) != own);
    let wordiest = others.max_by_key(|index| length(*index));
    let wordiest = wordiest.filter(|index| length(*index) >= 2 * rows.len());
    // In some columns, most rows open with a name that their member defines or holds.
    let defined = |index: usize| {
        let own_name = |(position, names): &(usize, Vec<String>)| {
            let name = rows[*position].get(index)?.split('`').nth(1)?;
            names
                .iter()
                .any(|it| it == name.trim_end_matches("()"))
                .then_some(name)
        };
        let found: Vec<&str> = known.iter().filter_map(own_name).collect();
        let ending = |name: &str| spelling::words(name).last().map(|it| it.to_string());
        let is_shared = |it: &String| found.iter().all(|own| ending(own).as_ref() == Some(it));
        let shared = ending(found.first()?).filter(|it| it.len() > 1 && is_shared(it));
        let is_alike = |it: &&String| shared.is_none() || ending(it) == shared;
        let mut alike: Vec<&String> = profile.names.iter().filter(is_alike).collect();
        // Functions where the others name functions, and types where they name types.
        let is_lower = |name: &str| name.starts_with(char::is_lowercase);
        alike.sort_by_key(|it| is_lower(it) != is_lower(found[0]));
        quoted(alike.into_iter()).filter(|_| 2 * found.len() >= known.len())
    };
    let cell = |index: usize| {
        let names = list.members.iter().map(|item| document.slice(&item.name));
        // A value that all rows merely share need not hold for the next.
        let mut derived = column(index).zip(names).map(|(cell, own)| {
            (cell.is_empty() || cell.contains(own)).then(|| cell.replace(own, name))
        });
        let first = derived.next().flatten();
        let derived = first.clone().filter(|_| derived.all(|it| it == first));
        let title = document.column_title(document.span_of(rows[0][index]).start);
        let is_prose = title.is_some_and(|it| is_one_of(&it.trim().to_lowercase(), PROSE_TITLES));
        let described = match defined(index) {
            Some(names) if !is_prose => Some(names),
            _ if is_prose => profile.description.clone(),
            _ => profile
                .description
                .clone()
                .filter(|_| Some(index) == wordiest),
        };
        match Some(index) == own {
            true => member.clone(),
            false => derived.or(described).unwrap_or(PLACEHOLDER.to_owned()),
        }
    };
    (0..rows[0].len()).map(cell).collect()
}

/// The source's own lines, for a copied type that gives each member a line.
fn fields(document: &Document, list: &List, added: &[Newcomer]) -> Option<Vec<String>> {
    let [.., previous, last] = &list.members[..] else {
        return None;
    };
    let [previous, last] = [previous, last].map(|it| document.line_at(it.name.start));
    let text = document.line_text(last);
    let indent = &text[..text.len() - text.trim_start().len()];
    let is_closed =
        |text: &str| text.matches(['(', '[', '{']).count() == text.matches([')', ']', '}']).count();
    let is_alone = previous.number != last.number && (is_closed(text) || text.ends_with('{'));
    let model = document.line_text(previous);
    let code = |line: &'_ str| {
        let starts = [" //", " #", " /*"].map(|mark| line.find(mark));
        line[..starts.into_iter().flatten().min().unwrap_or(line.len())]
            .trim_end()
            .len()
    };
    let ending = [";", ","]
        .into_iter()
        .find(|it| model[..code(model)].ends_with(it));
    let write = |new: &Newcomer| {
        let line = new
            .1
            .declaration
            .as_deref()
            .filter(|it| is_closed(it) && is_alone)?
            .trim();
        let (field, comment) = line.split_at(code(line));
        let is_shared = added
            .iter()
            .filter(|it| it.1.declaration == new.1.declaration)
            .count()
            > 1;
        let is_whole = !field.ends_with([':', '=', '|', '<']) && !is_shared;
        // A copy that leaves out Go's tags gets none.
        let tagged = field
            .split_once(" `")
            .filter(|(it, _)| !it.contains(['=', ':']));
        let untagged = tagged.filter(|_| !model.contains('`'));
        let field = untagged.map_or(field, |(it, _)| it.trim_end());
        let field = field.trim_end_matches([';', ',']);
        is_whole.then(|| format!("{indent}{field}{}{comment}", ending.unwrap_or_default()))
    };
    added.iter().map(write).collect()
}

/// The text at `span`, which ends an inline list, with these members too.
pub(super) fn extended(
    document: &Document,
    list: &List,
    span: &Span,
    added: &[String],
) -> Option<String> {
    let [first, second, ..] = &list.members[..] else {
        return None;
    };
    let [.., previous, last] = &list.members[..] else {
        return None;
    };
    let separator = document.slice(&(first.marked.end..second.marked.start));
    let closing = document.slice(&(previous.marked.end..last.marked.start));
    let is_plain = |text: &str| !text.contains(['(', '（', '\n']);
    let is_joined = closing.contains(char::is_alphabetic);
    let at = if is_joined { previous } else { last }.marked.end;
    let is_writable = list.layout == Layout::Inline
        && is_plain(separator)
        && is_plain(closing)
        && !separator.contains(char::is_alphabetic)
        && span.start < at;
    // What follows a member's name, such as its parameters, is its own.
    let before = document.slice(&(last.marked.start..last.name.start));
    let after: String = before.chars().rev().collect();
    let new: String = added
        .iter()
        .flat_map(|name| [separator, before, name, &after])
        .collect();
    is_writable.then(|| {
        [
            document.slice(&(span.start..at)),
            &new,
            document.slice(&(at..span.end)),
        ]
        .concat()
    })
}
