//! What the source has today, where it had a name, a member or a script.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::engine::claims::names::roles::{defines, definitions};
use crate::engine::coverage::is_inert;
use crate::engine::finding::LeadKind::{Candidates, Contents, Remarks, Source};
use crate::engine::finding::{Finding, Lead, Pattern};
use crate::engine::grading::Falsehood;
use crate::engine::history::Fate;
use crate::engine::known::files::{ecosystem, is_code, is_test};
use crate::engine::repo_context::RepoContext;
use crate::engine::runs::spelling;
use crate::engine::source::{lines_with, words};
use crate::engine::text::{is_one_of, line_number, span_of, squeeze};

/// So many lines of source are quoted.
const QUOTED_LINES: usize = 8;
/// So many lines above a loss are searched for one that is still there.
const REACH: usize = 40;
const COMMENT_LINES: usize = 4;
const QUOTED_CHARACTERS: usize = 160;
const MAX_NAMES: usize = 200;
const MAX_FILES: usize = 30;
/// A shorter name is part of another by chance.
const TELLING_LENGTH: usize = 6;
/// A longer comment is no description for a list, in characters.
const LONGEST_DESCRIPTION: usize = 120;

pub(super) fn add(cx: &RepoContext, falsehood: &Falsehood, finding: &mut Finding) {
    finding.leads.clone_from(&falsehood.leads);
    let is_answered = !finding.suggestions.is_empty() && finding.pattern != Pattern::Signature;
    let Some(age) = falsehood
        .step
        .filter(|_| !is_answered && finding.leads.is_empty())
    else {
        return;
    };
    let (name, Some(file)) = name_and_file(cx, finding) else {
        return;
    };
    let (name, file) = (name.to_owned(), file.to_owned());
    let (Some(name), file) = (words(&name).next_back(), file.as_str()) else {
        return;
    };
    if matches!(finding.pattern, Pattern::Symbol | Pattern::Name) {
        relatives(cx, age, name, file, finding);
    }
    let now = match cx.history.removal(file).filter(|_| !cx.tree.contains(file)) {
        None => file.to_owned(),
        Some(removal) => match cx.history.fate(&removal) {
            Fate::Renamed(new) | Fate::Resembles(new) => new,
            _ => {
                finding.heirs = cx.history.heirs(file, removal.age);
                let gone = Lead::new(
                    Contents,
                    "Its file is gone too",
                    None,
                    vec![file.to_owned()],
                );
                return finding.leads.extend(gone);
            }
        },
    };
    let Ok(today) = cx.repo.text(&now) else {
        return;
    };
    let today = today.as_str();
    if finding.pattern == Pattern::Signature {
        return finding.leads.extend(signature(&now, today, name));
    }
    let Some(then) = cx.history.text_at(age + 1, file) else {
        return;
    };
    // What a script ran can be run without it.
    if finding.pattern == Pattern::Command {
        let ran = former_script(&then, &finding.claim);
        finding
            .leads
            .extend(Lead::new(Remarks, "It was", None, ran));
    }
    // A manifest's neighbours only follow the alphabet.
    let successor =
        in_its_place(&then, today, name).filter(|_| finding.pattern != Pattern::Dependency);
    let quoted = successor.and_then(|index| {
        quote(
            "Today's lines where it stood, at",
            &now,
            today,
            index,
            QUOTED_LINES,
        )
    });
    finding.leads.extend(quoted);
    let known: FxHashSet<&str> = words(&then).collect();
    // The new keys of a manifest are mostly settings. What came with the commit is told elsewhere.
    let is_listed = finding.pattern != Pattern::Dependency;
    let new = defined_among(today, &|it| is_listed && !known.contains(it));
    let new = new.into_iter().map(str::to_owned).collect();
    finding.leads.extend(Lead::new(
        Candidates,
        "Defined since then in",
        Some(now),
        new,
    ));
}

/// The definition of `name` in a file's text, from its comment to the end of its parameters.
pub(super) fn signature(file: &str, text: &str, name: &str) -> Option<Lead> {
    let index = line_number(text, definitions(text, name).next()?) - 1;
    // Other parameters often mean other behaviour, which its comment tells.
    let (mut lines, mut open) = (with_comment(text, index, 0), 0_usize);
    for line in text.lines().skip(index).take(2 * QUOTED_LINES) {
        lines.push(excerpt(line));
        open = (open + line.matches('(').count()).saturating_sub(line.matches(')').count());
        if open == 0 {
            break;
        }
    }
    let place = format!("{file}:{}", index + 1);
    Lead::new(Remarks, "Today's definition, at", Some(place), lines)
}

/// What a false claim about a name is about, and the file that had it.
pub(super) fn name_and_file<'f>(
    cx: &RepoContext,
    finding: &'f Finding,
) -> (&'f str, Option<&'f str>) {
    match finding
        .subject
        .as_deref()
        .and_then(|it| it.rsplit_once(" in "))
    {
        Some((name, file)) => (name, Some(file)),
        None => {
            let mut named = finding.evidence.split([' ', ',', ';']);
            (&finding.claim, named.find(|it| cx.tree.get(it).is_some()))
        }
    }
}

/// The names that a file of code defines, in order.
pub(super) fn defined_names(text: &str) -> Vec<&str> {
    defined_among(text, &|_| true)
}

fn defined_among<'t>(text: &'t str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<&'t str> {
    /// No more words stand before a name in its definition.
    const LEADING_WORDS: usize = 8;
    /// These stand before a bracket or after a keyword, as a name does.
    const KEYWORDS: &str = "if for while switch catch return constexpr constructor static void \
        let match ref when readonly mut fn in";
    let is_guard = |word: &str| {
        ["_H", "_HPP"]
            .iter()
            .any(|it| word.trim_end_matches('_').ends_with(it))
    };
    // As `bool` in `static bool ready`.
    let is_type = |before: &str, after: &str| {
        let after = after.trim_start();
        ["static ", "const "].iter().any(|it| before.ends_with(it))
            && after.starts_with(|c: char| c.is_alphabetic() || c == '*')
    };
    let mut seen = FxHashSet::default();
    let defined = text.lines().filter_map(|line| {
        let is_defined = |word: &&str| {
            let at = span_of(line, word);
            is_wanted(word)
                && defines(&line[..at.start], line[at.end..].trim())
                && !is_one_of(word, KEYWORDS)
                && !is_guard(word)
                && !word.starts_with("__")
                && !word.starts_with("test_")
                && !is_type(&line[..at.start], &line[at.end..])
        };
        // In `pub const fn`, a keyword follows another.
        words(line).take(LEADING_WORDS).filter(is_defined).last()
    });
    defined
        .filter(|it| seen.insert(*it))
        .take(MAX_NAMES)
        .collect()
}

/// What the files that the step touched define today under that name in another spelling, or under a longer one.
fn relatives(cx: &RepoContext, age: usize, name: &str, file: &str, finding: &mut Finding) {
    let plain = |word: &str| word.replace('_', "").to_lowercase();
    let own = plain(name);
    if own.len() < TELLING_LENGTH {
        return;
    }
    let changes = cx.repo.changes(age).unwrap_or_default().iter();
    let files = changes.map(|it| it.path.as_str()).filter(|it| {
        is_code(it) && !is_test(it) && ecosystem(it) == ecosystem(file) && cx.tree.contains(it)
    });
    // One word, such as `Factory`, ends many names.
    let is_compound = spelling::words(name).len() > 1;
    let is_alike = |other: &str| other == own || (is_compound && other.contains(&own));
    let mut found: Vec<(String, &str)> = Vec::new();
    for file in files.take(MAX_FILES) {
        let Ok(text) = cx.repo.text(file) else {
            continue;
        };
        let alike = words(text.as_str())
            .filter(|it| it.len() >= own.len() && *it != name && is_alike(&plain(it)));
        let alike: BTreeSet<&str> = alike.collect();
        let defined = alike
            .into_iter()
            .take(MAX_NAMES)
            .filter(|it| definitions(text.as_str(), it).next().is_some());
        found.extend(defined.map(|it| (it.to_owned(), file)));
    }
    let mut respelt = found.iter().map(|(it, _)| it).filter(|it| plain(it) == own);
    if let Some(new) = respelt
        .next()
        .filter(|_| finding.claim.matches(name).count() == 1)
    {
        finding.suggestions.push(finding.claim.replace(name, new));
    }
    let named = found.iter().map(|(name, file)| format!("{name} in {file}"));
    let lead = Lead::new(Candidates, "Of a like name today", None, named.collect());
    finding.leads.extend(lead);
}

/// The line that defined a script or a target, with those indented below it.
fn former_script(then: &str, name: &str) -> Vec<String> {
    let is_start = |line: &str| {
        let rest = line
            .trim_start()
            .trim_start_matches(['"', '\''])
            .strip_prefix(name);
        let value = rest.and_then(|it| {
            it.trim_start_matches(['"', '\'', ' '])
                .strip_prefix([':', '='])
        });
        // `build:docs` is not `build`.
        value.is_some_and(|it| !it.starts_with(char::is_alphanumeric))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = then.lines().skip_while(|line| !is_start(line));
    let Some(first) = lines.next() else {
        return Vec::new();
    };
    let body = lines.take_while(|line| indent(line) > indent(first));
    let all = std::iter::once(first).chain(body).take(QUOTED_LINES);
    all.map(excerpt).collect()
}

/// The first of them, and how many more there are.
pub(crate) fn capped(mut texts: Vec<String>, most: usize) -> Vec<String> {
    let more = texts.len().saturating_sub(most);
    texts.truncate(most);
    texts.extend((more > 0).then(|| format!("and {more} more")));
    texts
}

pub(crate) fn excerpt(line: &str) -> String {
    let line = squeeze(line);
    match line.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// The index of today's line after the last one that stood above `name` and is still there, once.
fn in_its_place(then: &str, today: &str, name: &str) -> Option<usize> {
    let used = || Some(lines_with(then, name).next()?.0);
    let at = definitions(then, name).next().or_else(used)?;
    let above = then[..then[..at].rfind('\n')?].lines().rev().take(REACH);
    let telling = above
        .map(str::trim)
        .filter(|it| it.contains(char::is_alphanumeric));
    telling.into_iter().find_map(|anchor| {
        let mut same = today
            .lines()
            .enumerate()
            .filter(|(_, it)| it.trim() == anchor);
        Some(same.next().filter(|_| same.next().is_none())?.0 + 1)
    })
}

/// So many lines of a file, from the one with this index.
pub(crate) fn quote(
    label: &'static str,
    file: &str,
    text: &str,
    index: usize,
    count: usize,
) -> Option<Lead> {
    let lines = text
        .lines()
        .skip(index)
        .filter(|it| it.contains(char::is_alphanumeric));
    let place = format!("{file}:{}", index + 1);
    Lead::new(
        Source,
        label,
        Some(place),
        lines.take(count).map(excerpt).collect(),
    )
}

/// What a file of code defines for others, each after its comment.
pub(crate) fn outline(label: &'static str, file: &str, text: &str) -> Option<Lead> {
    let mut lines = Vec::from_iter(opening_comment(text));
    let mut comment = Vec::new();
    let has_exports = text
        .lines()
        .any(|it| it.starts_with("export ") && !defined_names(it).is_empty());
    for line in text.lines() {
        let words = line.trim();
        if ["//", "/*", "*", "# "]
            .iter()
            .any(|it| words.starts_with(it))
        {
            comment.push(words);
        } else if !words.starts_with('@') && !words.starts_with("#[") {
            let is_outer = !line.starts_with("     ") && !line.starts_with("\t\t");
            let is_public = |name: &&str| !name.starts_with('_') && !words.starts_with("private");
            let is_exported = !has_exports || line.starts_with("export ");
            if is_outer && is_exported && defined_names(line).iter().any(is_public) {
                let above = squeeze(&without_marks(&comment));
                let is_told = lines
                    .first()
                    .is_some_and(|it| above.starts_with(it.as_str()));
                lines.extend(Some(above).filter(|it| !it.is_empty() && !is_told));
                let result = comment.iter().find(|it| it.contains("@return"));
                lines.extend(result.map(|it| without_marks(&[it])));
                lines.push(words.to_owned());
            }
            comment.clear();
        }
    }
    lines.dedup();
    // A lone type is told by its members.
    if let [.., last] = &lines[..lines.len().min(2)]
        && lines.last() == Some(last)
        && last.ends_with('{')
        && !last.contains('(')
    {
        let body = text.lines().map(str::trim).skip_while(|it| it != last);
        let body = body.skip(1).take_while(|it| *it != "}");
        let members = body.filter(|it| it.contains(char::is_alphabetic));
        let members = Vec::from_iter(members.take(QUOTED_LINES / 2).map(str::to_owned));
        lines.extend(members);
    }
    let lines = capped(
        lines.iter().map(|it| excerpt(it)).collect(),
        2 * QUOTED_LINES,
    );
    Lead::new(Source, label, Some(file.to_owned()), lines)
}

/// The first sentence of the comment beside, above or as a docstring below the line at `offset`.
pub(crate) fn description(text: &str, offset: usize) -> Option<String> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[start..].lines();
    let (line, next) = (lines.next()?, lines.next().unwrap_or_default());
    let beside = [" // ", " ///", " # ", " /*"]
        .iter()
        .find_map(|mark| Some(line.split_once(mark)?.1));
    let is_comment = |it: &&str| {
        ["//", "/*", "*", "# "]
            .iter()
            .any(|mark| it.starts_with(mark))
    };
    let above = text[..start].lines().rev().map(str::trim);
    let above = above.skip_while(|it| it.starts_with('@') || it.starts_with("#["));
    let mut above: Vec<&str> = above.take_while(is_comment).collect();
    above.reverse();
    let docstring = next
        .trim()
        .strip_prefix("\"\"\"")
        .filter(|_| line.trim_end().ends_with(':'));
    let comment = beside.or(docstring).map_or(above, |it| vec![it]);
    first_sentence(&without_marks(&comment))
}

/// The first sentence of the comment or docstring that a file opens with, unless that is its licence.
pub(crate) fn opening_comment(text: &str) -> Option<String> {
    let lines = text.lines().map(str::trim);
    let mut lines = lines
        .skip_while(|it| it.is_empty() || it.starts_with("#!"))
        .peekable();
    let is_docstring = lines.peek()?.starts_with("\"\"\"");
    let is_comment = |it: &&str| {
        is_docstring
            || ["//", "/*", "*", "# "]
                .iter()
                .any(|mark| it.starts_with(mark))
    };
    let has_words = |it: &&str| it.contains(char::is_alphabetic);
    let mut own = lines.take_while(is_comment).take(QUOTED_LINES);
    let first = own.find(has_words)?;
    let goes_on = |it: &&str| without_marks(&[it]).starts_with(char::is_lowercase);
    let is_closed = first.ends_with("\"\"\"") || first.ends_with('.');
    let rest = own.take_while(|it| !is_closed && goes_on(it));
    let words = without_marks(&Vec::from_iter(std::iter::once(first).chain(rest)));
    let is_notice = [
        "copyright",
        "license",
        "spdx",
        "eslint",
        "@",
        "coding:",
        "©",
    ];
    let is_notice = is_notice.iter().any(|it| words.to_lowercase().contains(it));
    first_sentence(&words).filter(|it| !is_notice && it.contains(' '))
}

fn without_marks(comment: &[&str]) -> String {
    let marks = ['/', '*', '#', '<', '!', '"', ' '];
    Vec::from_iter(comment.iter().map(|it| it.trim_matches(marks))).join(" ")
}

/// `None` unless it fits into a row of a table.
pub(crate) fn first_sentence(text: &str) -> Option<String> {
    let text = squeeze(text);
    let sentence = text.split(". ").next()?.trim_end_matches('.');
    let is_usable = sentence.starts_with(char::is_alphanumeric)
        && sentence.chars().count() <= LONGEST_DESCRIPTION
        && is_inert(sentence);
    is_usable.then(|| sentence.to_owned())
}

/// So many lines from the one with this index, after the comment above it.
pub(super) fn with_comment(text: &str, index: usize, count: usize) -> Vec<String> {
    let lines = Vec::from_iter(text.lines().map(str::trim).take(index + count));
    let is_comment = |it: &&&str| {
        ["//", "/*", "*", "# "]
            .iter()
            .any(|mark| it.starts_with(mark))
    };
    let comment = lines
        .iter()
        .take(index)
        .rev()
        .take_while(is_comment)
        .count();
    let (above, own) = lines.split_at(index.min(lines.len()));
    let above = above[above.len() - comment..].iter().take(COMMENT_LINES);
    let filled = above
        .chain(own)
        .filter(|it| it.contains(char::is_alphanumeric));
    filled.map(|it| excerpt(it)).collect()
}
