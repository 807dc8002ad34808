//! When a bound name went, and what took its place.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::birth::Bound;
use super::mentions::{Form, Mention, is_compound};
use super::near;
use super::presence::{self, Reach, is_named_after};
use super::roles::{self, Role};
use crate::engine::claims::{FileContext, Verdict};
use crate::engine::document::Document;
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::history::Fate;
use crate::engine::known::ecosystems::declares_package;
use crate::engine::known::files::stem;
use crate::engine::path;
use crate::engine::repo::{ChangeKind, Entry, EntryKind, sorted_under};
use crate::engine::source::{Scope, lines_with, words};
use crate::engine::text::{find_whole, span_of};

/// So many of a step's files are searched for a definition that moved.
const MAX_CHANGED_FILES: usize = 200;
/// Each search for a new name reads a file, so only so many are made for one document.
const MAX_SUCCESSORS: usize = 200;
/// So many lines of a definition must be the same for a rename to be certain. A function that got
/// another job with its new name often starts as before.
const SAME_LINES: usize = 12;
/// So many uses of a name are compared with the new text.
const MAX_USES: usize = 3;

pub(super) struct Loss {
    age: usize,
    /// The last file that defined it.
    file: String,
    /// The new name, and whether the definition is otherwise the same.
    successor: Option<(String, bool)>,
}

/// The loss, or else the verdict.
pub(super) fn follow(
    cx: &FileContext,
    mention: &Mention,
    bound: &Bound,
    earlier_losses: usize,
) -> Result<Loss, Verdict> {
    let defines = |file: &str, text: &Arc<str>| match bound.role {
        Role::File => true,
        _ => mention
            .role_in(cx, file, text, &bound.spelling)
            .is_some_and(|role| {
                // A field may share its name with a type of the same module.
                role <= bound.role || !matches!(mention.form, Form::Member { .. })
            }),
    };
    let defined = |age, file: &str| {
        cx.source
            .text(age, file)
            .is_some_and(|text| defines(file, &text))
    };
    let holder = match defined(0, &bound.file) {
        true => Some(bound.file.as_str()),
        false => presence::find(cx, mention, Reach::Everywhere),
    };
    if let Some(file) = holder {
        return Err(Verdict::Holds(format!("it is in {file}")));
    }
    if let Some(gap) = cx.source.gap() {
        return Err(Verdict::Unverifiable(gap.to_owned()));
    }
    let (mut file, mut had) = (bound.file.clone(), bound.born);
    let age = loop {
        let age = cx
            .history
            .breaking_step(&file, had, &|age| defined(age, &file));
        let changes = cx.repo.changes(age).unwrap_or_default().iter();
        let written = changes
            .filter(|it| it.kind != ChangeKind::Deleted && Scope::of(&it.path) == Scope::of(&file));
        let written = written.take(MAX_CHANGED_FILES).map(|it| Entry {
            path: it.path.clone(),
            kind: EntryKind::File,
            id: it.id,
        });
        let written: Vec<Entry> = written
            .filter(|_| age > 0 && bound.role != Role::File)
            .collect();
        let wanted: Vec<&str> = words(&bound.spelling).collect();
        let holders = cx
            .source
            .having(&written.iter().collect::<Vec<_>>(), &wanted);
        // A member that another type had before, or has today, is a namesake.
        let is_member = matches!(mention.form, Form::Member { .. });
        let has_moved = |it: &&Entry| {
            defined(age, &it.path)
                && !(is_member && (defined(age + 1, &it.path) || defined(0, &it.path)))
        };
        match holders.into_iter().find(has_moved) {
            Some(moved) => (file, had) = (moved.path.clone(), age),
            None => break age,
        }
    };
    if let Some(package) = departed_package(cx, &file, age + 1)
        .filter(|it| !is_named_after(&format!("{it}/-"), mention.text))
    {
        let reason = format!("all of {package} is gone, perhaps to another repository");
        return Err(Verdict::Unverifiable(reason));
    }
    let successor = (earlier_losses < MAX_SUCCESSORS).then(|| successor(cx, bound, &file, age));
    Ok(Loss {
        age,
        successor: successor.flatten(),
        file,
    })
}

/// A package that is split off keeps its names, and the text may rightly go on using them.
fn departed_package<'f>(cx: &FileContext, file: &'f str, age: usize) -> Option<&'f str> {
    let gone = path::ancestors(path::parent(file))
        .take_while(|folder| !cx.tree.is_folder(folder))
        .last()?;
    let outdated = cx.source.outdated(age);
    let inside = sorted_under(&outdated, gone, |entry| &entry.path);
    let manifest = inside.iter().find(|entry| declares_package(&entry.path))?;
    let fate = cx
        .history
        .removal(&manifest.path)
        .map(|removal| cx.history.fate(&removal));
    (!matches!(fate, Some(Fate::Renamed(_)))).then_some(gone)
}

/// The one new name that the step wrote where the old one stood, if the file still has it.
fn successor(cx: &FileContext, bound: &Bound, file: &str, age: usize) -> Option<(String, bool)> {
    let renamed = || match cx.history.fate(&cx.history.removal(file)?) {
        Fate::Renamed(new) | Fate::Resembles(new) => Some(new),
        _ => None,
    };
    let today = cx
        .tree
        .get(file)
        .map(|entry| entry.path.clone())
        .or_else(renamed)?;
    if bound.role == Role::File {
        return (stem(file) == bound.spelling).then(|| (stem(&today).to_owned(), false));
    }
    let old = cx.source.text(age + 1, file)?;
    let new = cx
        .source
        .text(age, file)
        .or_else(|| cx.source.text(age, &today))?;
    let name = bound.spelling.as_str();
    let new_lines = new.lines().map(str::trim).filter(|line| !line.is_empty());
    let new_lines: Vec<&str> = new_lines.collect();
    let is_new = |word: &str| {
        lines_with(cx.source.around(&old, word), word)
            .next()
            .is_none()
    };
    let old = cx.source.around(&old, name);
    let defined = roles::definitions(old, name).next();
    let uses = lines_with(old, name).filter(|(at, _)| defined.is_none_or(|it| it == *at));
    let mut found = FxHashSet::default();
    for (at, line) in uses.take(MAX_USES) {
        let (head, tail) = (
            old[line.start..at].trim_start(),
            old[at + name.len()..line.end].trim_end(),
        );
        let indent = |line: &str| line.len() - line.trim_start().len();
        let own = indent(&old[line.start..line.end]);
        let below = old[line.end..]
            .lines()
            .filter(|it| !it.trim().is_empty())
            .enumerate();
        // A short body is followed by the next lines, whatever they are.
        let body = below.take_while(|(count, it)| *count < 2 || indent(it) > own);
        let body: Vec<&str> = body.map(|(_, it)| it.trim()).take(SAME_LINES - 1).collect();
        for (index, line) in new_lines.iter().enumerate() {
            let is_name = |it: &&str| {
                it.chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '_' || name.contains(c))
                    && !it.is_empty()
                    && is_new(it)
            };
            let candidate = line.strip_prefix(head).and_then(|it| it.strip_suffix(tail));
            let is_same = || {
                new_lines[index + 1..]
                    .iter()
                    .take(body.len())
                    .eq(body.iter())
            };
            found.extend(
                candidate
                    .filter(is_name)
                    .map(|it| (it, defined.is_some() && is_same())),
            );
        }
    }
    // Of several new definitions, that with the same body is the one.
    if found.iter().any(|(_, is_same)| *is_same) {
        found.retain(|(_, is_same)| *is_same);
    }
    let (name, is_same) = found.iter().next().filter(|_| found.len() == 1)?;
    lines_with(&cx.source.text(0, &today)?, name).next()?;
    Some(((*name).to_owned(), *is_same))
}

fn cites_ticket(document: &Document, name: &str) -> bool {
    let (before, after) = document.sentence(&document.span_of(name));
    [before, after].iter().any(|text| {
        text.split(" #")
            .skip(1)
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    })
}

pub(super) fn verdict(
    cx: &FileContext,
    mention: &Mention,
    bound: &Bound,
    loss: &Result<Loss, Verdict>,
) -> Verdict {
    let Loss {
        age,
        file,
        successor,
    } = match loss {
        Err(verdict) => return verdict.clone(),
        Ok(_) if cites_ticket(cx.document, mention.text) => {
            return Verdict::NotAClaim("it tells of a past issue or pull request");
        }
        Ok(loss) => loss,
    };
    let (name, step) = (mention.text, cx.history.label(*age));
    let remains = match mention.form {
        Form::Member { owner, .. } => format!("{owner} has no such member now"),
        Form::Subcommand => "no such subcommand is declared now".to_owned(),
        _ => "no code has it now".to_owned(),
    };
    let is_kept = cx.tree.get(file).is_some();
    let evidence = match (successor, bound.role) {
        (_, Role::File) => format!("it named {file}, which went in {step}, and {remains}"),
        (Some((new, true)), _) if !is_kept => {
            format!("it was in {file}, was renamed to {new} in {step}, and {remains}")
        }
        (Some((new, true)), _) => format!("renamed to {new} in {file} in {step}, and {remains}"),
        (Some((new, false)), _) => {
            format!("removed from {file} in {step}, which wrote {new} in its place, and {remains}")
        }
        (None, _) => format!("removed from {file} in {step}, and {remains}"),
    };
    let piece = span_of(name, mention.piece());
    let new = successor.as_ref().map(|(new, _)| {
        let new = match bound.spelling == mention.piece() {
            true => new.clone(),
            false => new.to_ascii_lowercase().replace('_', "-"),
        };
        [&name[..piece.start], &new, &name[piece.end..]].concat()
    });
    let falsehood = Falsehood::since(*age, &format!("{name} in {file}"), evidence);
    let is_plain =
        mention.is_marked && mention.form == Form::Symbol && bound.role == Role::Definition;
    if !is_plain || Scope::of(file) != Some(Scope::Own) {
        return falsehood.bound(Binding::Untried).guessing(new).into();
    }
    // Another code base may use the same word, but hardly for a type with a file of its own.
    let has_own_file = is_named_after(path::file_name(file), name);
    let is_renamed = successor.as_ref().is_some_and(|(_, is_same)| *is_same);
    // `MailQueue` may go on naming the mechanism that `MailQueueWorker` belongs to.
    let names_a_family = || {
        let mut beside = cx.tree.each_child(path::parent(file));
        beside.any(|it| stem(it.name).contains(name) && Scope::of(it.path) == Some(Scope::Own))
    };
    let line = cx.document.line_at(cx.document.span_of(name).start);
    let binding = match () {
        () if near::near(cx, line).contains(file) => Binding::Exact,
        () if is_compound(name) && (is_renamed || (has_own_file && !names_a_family())) => {
            Binding::Unique
        }
        () => Binding::Loose,
    };
    // A text that has the new name already may describe two things.
    let is_new_to_text = || {
        new.iter()
            .all(|new| find_whole(cx.document.content(), new).next().is_none())
    };
    // Each of two namesakes may have got a new name of its own.
    match is_renamed && is_kept && !bound.has_namesake && is_new_to_text() {
        true => falsehood.bound(binding).fixed(new).into(),
        false => falsehood.bound(binding).guessing(new).into(),
    }
}
