//! Signs that need no language: dates, marks, and a sentence that names the successor.

use std::sync::LazyLock;

use regex::Regex;

use super::lexicon::Cue;
use super::wording::mentions;
use crate::engine::document::{Document, Line, Zone};
use crate::engine::path;
use crate::engine::text::{Span, find_whole, is_one_of};

/// Only so much of a heading or a lead-in is read, in bytes.
const REACH: usize = 120;

/// A file with such a name is a log as a whole. In small letters, it may be a command that writes one.
const LOGS: &str = "CHANGELOG CHANGES HISTORY NEWS RELEASES RELEASE_NOTES";

/// A month or a day, as in `2025-03`, `2025/03/09`, `09.03.2025`, `Mar 9, 2025` and `2025年3月`.
const DATE: &str = r"20[0-9]{2}(-[01][0-9]|[/.][01]?[0-9][/.][0-3]?[0-9]|年 ?[01]?[0-9] ?月|년 ?[01]?[0-9] ?월)|[0-3]?[0-9][/.][0-3]?[0-9][/.]20[0-9]{2}|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* [0-3]?[0-9],? 20[0-9]{2}";

static DATED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DATE).ok());

fn date_in(text: &str) -> Option<usize> {
    // Most text has no year, and the pattern is slow to build.
    let dates = text.contains("20").then(|| DATED.as_ref())??;
    dates.find(text).map(|date| date.start())
}

/// Whether there is a date outside code spans and paths.
pub(crate) fn has_date(text: &str) -> bool {
    let mut prose = text.split('`').step_by(2);
    prose.any(|prose| {
        let words = prose.split(' ').filter(|word| {
            path::extension(word).is_none_or(|end| !end.starts_with(char::is_alphabetic))
        });
        date_in(&words.collect::<Vec<_>>().join(" ")).is_some()
    })
}

/// Whether it opens with the number of an issue or a pull request. `#1` is as often a rank.
fn opens_with_ticket(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '-', '*', '|', '[', '(']);
    let number = text.trim_start_matches("PR ").strip_prefix('#');
    let word = number.and_then(|it| it.split(|c: char| !c.is_alphanumeric()).next());
    // Six digits are a colour.
    word.is_some_and(|it| (2..6).contains(&it.len()) && it.bytes().all(|c| c.is_ascii_digit()))
}

/// Whether it opens with a date, a ticket or the number of a release, as an entry of a log does.
fn opens_entry(text: &str) -> bool {
    if opens_with_ticket(text) {
        return true;
    }
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
    let number = text.trim_start_matches('v');
    let number = &number[..number.len()
        - number
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.')
            .len()];
    let parts = number.split('.').filter(|part| !part.is_empty()).count();
    // A bare `2.1` or `2.1.3` numbers a section as often as a release.
    let is_dated_release = || {
        let rest = text[number.len()..].trim_start_matches(|c: char| !c.is_alphanumeric());
        date_in(rest) == Some(0)
    };
    date_in(text) == Some(0) || (parts > 1 && (text.starts_with('v') || is_dated_release()))
}

fn titles(document: &Document, offset: usize) -> impl Iterator<Item = &str> {
    let above = document.above(offset).filter(|(role, _)| role.is_title());
    above.map(|(_, text)| &text[..text.floor_char_boundary(REACH)])
}

/// Whether it stands in an entry of a log.
pub(super) fn is_logged(document: &Document, span: &Span) -> bool {
    let line = document.line_at(span.start);
    // An entry may be wrapped over several lines.
    let item = document.items_around(line).next();
    let first = item.and_then(|item| document.lines.get(item.lines.start));
    let own = document.slice(&(first.unwrap_or(line).span.start..span.start));
    is_one_of(
        path::without_extension(path::file_name(&document.path)),
        LOGS,
    ) || (line.is_text() && opens_entry(&own[..own.floor_char_boundary(REACH)]))
        || titles(document, span.start).any(opens_entry)
}

/// Whether the document lies in an archive of documents, such as `archive/` or `docs/old/`.
pub(super) fn is_archived(document: &Document) -> bool {
    let mut folders = path::parent(&document.path).split('/');
    // Elsewhere, `legacy/` and `backup/` hold live code.
    match folders.next() {
        Some("doc" | "docs") => folders.any(|it| mentions(it, Cue::Archive)),
        top => top.is_some_and(|it| it.trim_start_matches(['.', '_']).starts_with("archive")),
    }
}

/// Whether the document lies in a top folder such as `legacy/`, which may be retired or live code.
pub(super) fn may_be_retired(document: &Document) -> bool {
    let top = document.path.split_once('/');
    top.is_some_and(|(folder, _)| mentions(folder, Cue::Archive))
}

/// Whether its sentence, its table row or a title above it carries a date.
pub(super) fn is_dated(document: &Document, span: &Span) -> bool {
    let (before, after) = document.sentence(span);
    let line = document.line_at(span.start);
    let sentence = match line.zone {
        Zone::TableRow => line.span.clone(),
        _ => span.start - before.len()..span.end + after.len(),
    };
    (line.is_text() && has_date(document.slice(&sentence)))
        || titles(document, span.start).any(has_date)
        || opens_with_date_field(document, line)
}

/// Whether the line's section is a record that starts as `- Asked: 2026-07-06` does. Under the title
/// of the whole file, such a field only says when that was last revised.
fn opens_with_date_field(document: &Document, line: &Line) -> bool {
    let heading = line.heading.map(|index| &document.headings[index]);
    let Some(heading) = heading.filter(|it| it.parent.is_some()) else {
        return false;
    };
    let below = document.lines.iter().skip(heading.line + 1).take(2);
    let mut texts = below.map(|line| document.line_text(line).trim());
    let field = texts.find(|text| !text.is_empty());
    let value = field.and_then(|text| text.split_once([':', '：']));
    value.is_some_and(|(_, value)| date_in(value.trim_start_matches([' ', '*'])) == Some(0))
}

/// Whether the lines added and removed follow it, as in `+95/-12` and `| 7 +++--`.
pub(super) fn is_in_diffstat(document: &Document, span: &Span) -> bool {
    let rest = document.slice(&(span.end..document.line_at(span.start).span.end));
    let words = rest.split(|c: char| c.is_whitespace() || "`*()[]|,:/—–".contains(c));
    let words: Vec<&str> = words
        .filter(|word| !matches!(*word, "" | "-"))
        .take(2)
        .collect();
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    let [first, second] = words[..] else {
        return false;
    };
    match first.strip_prefix('+') {
        Some(added) => is_number(added) && second.strip_prefix(['-', '−']).is_some_and(is_number),
        None => {
            is_number(first)
                && second.starts_with('+')
                && second.trim_matches(['+', '-']).is_empty()
        }
    }
}

/// Whether it is struck out, or marked as wrong.
pub(super) fn is_crossed_out(document: &Document, span: &Span) -> bool {
    let (before, after) = document.sentence(span);
    let marked = before.rsplit(['✅', '✔', '✓']).next().unwrap_or(before);
    (before.matches("~~").count() % 2 == 1 && after.contains("~~"))
        || marked.contains(['❌', '🚫', '⛔', '✗'])
}

/// Whether quotation marks of its paragraph stand around it.
pub(super) fn is_quoted(document: &Document, span: &Span) -> bool {
    let line = document.line_at(span.start);
    let paragraph = document.whole_lines(line.block.clone());
    let start = paragraph.start.max(span.start.saturating_sub(4 * REACH));
    let before = document.slice(&(document.content().ceil_char_boundary(start)..span.start));
    let marks = before.split('`').step_by(2);
    let marks = marks.flat_map(|prose| prose.matches(['"', '“', '”']));
    // In HTML, the marks belong to an attribute.
    line.zone == Zone::Prose && marks.count() % 2 == 1 && !before.ends_with('"')
}

/// Whether an arrow stands beside it, as between an old value and a new one.
pub(super) fn is_beside_arrow(document: &Document, span: &Span) -> bool {
    let (before, after) = document.sentence(span);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = &after[..after.floor_char_boundary(16)];
    [before, after]
        .iter()
        .any(|text| text.contains('→') || text.contains("->"))
}

/// Whether its line of code ends in a comment with an aside or a condition, or is called planned, or its
/// paragraph has just pointed out of the repository.
pub(super) fn has_remark(document: &Document, span: &Span) -> bool {
    let line = document.line_at(span.start);
    if line.zone == Zone::Prose {
        let start = document.whole_lines(line.block.clone()).start;
        let before = document.slice(&(start..span.start));
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(4 * REACH))..];
        let leaves = |folder: &str| path::join(path::parent(&document.path), folder).is_none();
        return before
            .split('`')
            .any(|it| it.starts_with("../") && leaves(it));
    }
    let rest = document.slice(&(span.end.min(line.span.end)..line.span.end));
    let comment = rest.split_once(" #").filter(|_| !line.is_text());
    is_planned_above(document, line)
        || comment.is_some_and(|(_, comment)| {
            comment.contains(['(', '（', '?']) || mentions(comment, Cue::Condition)
        })
}

/// Whether the comment over its line of code has an aside which says that it is yet to come.
fn is_planned_above(document: &Document, line: &Line) -> bool {
    let index = document.line_index(line.span.start).wrapping_sub(1);
    let above = document.lines.get(index).filter(|it| !it.is_text());
    let comment = above.and_then(|it| document.line_text(it).trim_start().strip_prefix('#'));
    comment.is_some_and(has_planned_aside)
}

/// Whether the aside that ends its line, or the comment over it, says that it is yet to come.
pub(super) fn is_called_planned(document: &Document, span: &Span) -> bool {
    let line = document.line_at(span.start);
    let rest = document.slice(&(span.end.min(line.span.end)..line.span.end));
    has_planned_aside(rest) || is_planned_above(document, line)
}

fn has_planned_aside(text: &str) -> bool {
    let aside = text.rsplit_once(['(', '（']);
    aside.is_some_and(|(_, aside)| mentions(aside, Cue::Planned))
}

/// Whether the rest of the sentence names `new`, which took the place of the text at `span`. Where the
/// text was changed, so may its line, or a copy of that line.
pub(super) fn names_successor(
    document: &Document,
    span: &Span,
    new: &str,
    is_changed: bool,
) -> bool {
    let name = |text| path::file_name(str::trim_matches(text, ['/', '\'', '"']));
    let is_new_name = name(new) != name(document.slice(span));
    let wanted = if is_new_name { name(new) } else { new };
    let own = document.link_at(span.start).map_or(span, |link| &link.span);
    let (mut before, mut after) = document.sentence(own);
    if is_changed {
        let line = &document.line_at(span.start).span;
        let (head, tail) = (
            document.slice(&(line.start..span.start)),
            document.slice(&(span.end..line.end.max(span.end))),
        );
        if document
            .content()
            .contains([head, new, tail].concat().trim())
            && !(head.trim().is_empty() && tail.trim().is_empty())
        {
            return true;
        }
        before = document.slice(&(line.start.min(own.start - before.len())..own.start));
        after = document.slice(&(own.end..line.end.max(own.end + after.len())));
    }
    // A sentence that names the new folder is about where the thing lies.
    let folder = path::parent(new.trim_matches(['/', '\'', '"']));
    let is_new_folder =
        !folder.is_empty() && folder != path::parent(document.slice(span).trim_matches('/'));
    let code = format!("`{folder}/`");
    if is_new_folder && [before, after].iter().any(|text| text.contains(&code)) {
        return true;
    }
    // A plain word such as "build" is the successor only where it is written as code.
    let is_plain_word = wanted.chars().all(char::is_alphabetic);
    let is_number = wanted.starts_with(|c: char| c.is_ascii_digit());
    let release = is_number.then(|| format!("v{wanted}"));
    [before, after].iter().any(|text| {
        let as_release = release.iter().flat_map(|it| find_whole(text, it));
        find_whole(text, wanted).chain(as_release).any(|start| {
            !is_plain_word || document.in_code_span(document.span_of(text).start + start)
        })
    })
}

/// Whether the move from `old` to `new` put it in an archive or made it a backup.
pub(crate) fn is_put_away(old: &str, new: &str) -> bool {
    let marks = |path: &str| {
        let (folders, name) = (path::parent(path).split('/'), path::file_name(path));
        // `archive.ts` is about archives, and `archive/` is one.
        let endings = name.split(['.', '_', '-']);
        let endings = endings.skip(usize::from(name.contains(['.', '_', '-'])));
        let is_mark = |name: &&str| mentions(name, Cue::Archive);
        folders.chain(endings).filter(is_mark).count() + usize::from(path.ends_with('~'))
    };
    // As in `main.pyOLD`.
    let added = new
        .strip_prefix(old)
        .is_some_and(|ending| mentions(ending, Cue::Archive));
    added || marks(new) > marks(old)
}
