//! A dead path warns its reader that a line is old. To mend it would hide what else is false there.

use std::cell::LazyCell;
use std::sync::Arc;

use super::removed_path::RemovedPath;
use super::shape;
use crate::engine::claims::{Claim, FileContext, Verdict};
use crate::engine::document::Line;
use crate::engine::document::diagram::{Diagram, diagrams};
use crate::engine::finding::Pattern;
use crate::engine::grading::Words;
use crate::engine::history::has_lost_most;
use crate::engine::known::files;
use crate::engine::path;
use crate::engine::plan::has_twin;
use crate::engine::text::{Span, find_whole};

/// A line with more paths is a list of them.
const MAX_CLAIMS: usize = 24;
/// A file of fewer bytes loses half its lines with any small change.
const SMALL_FILE: usize = 2_000;

/// The index of each claim whose fix should only be suggested, and why. `claims` are in order.
pub(in crate::engine::claims) fn doubts(
    cx: &FileContext,
    claims: &[Claim],
) -> Vec<(usize, String)> {
    let line_of = |claim: &Claim| cx.document.line_index(claim.span.start);
    let drawn = LazyCell::new(|| diagrams(cx.document));
    let (mut doubts, mut first) = (Vec::new(), 0);
    for on_line in claims.chunk_by(|a, b| line_of(a) == line_of(b)) {
        let fixed = (first..)
            .zip(on_line)
            .filter(|(_, claim)| is_moved_path(claim));
        let fixed: Vec<usize> = fixed.map(|(index, _)| index).collect();
        first += on_line.len();
        if !fixed.is_empty()
            && on_line.len() <= MAX_CLAIMS
            && let Some(doubt) = missing_path(cx, on_line)
                .or_else(|| missing_name(cx, on_line))
                .or_else(|| paired_name(cx, on_line))
                .or_else(|| on_line.iter().find_map(|claim| changed_file(cx, claim)))
                .or_else(|| stranded_name(cx, on_line))
                .or_else(|| {
                    on_line
                        .iter()
                        .find_map(|claim| second_entry(cx, &drawn, claim))
                })
        {
            doubts.extend(fixed.into_iter().map(|index| (index, doubt.clone())));
        }
    }
    doubts
}

fn is_moved_path(claim: &Claim) -> bool {
    let falsehood = claim.verdict.falsehood();
    matches!(claim.pattern, Pattern::Path | Pattern::Link)
        && falsehood.is_some_and(|it| it.fix.is_some() && it.step.is_some())
}

/// Another path that is not in the tree, and of which no finding tells. A bare name is as often a
/// file of the reader's own.
fn missing_path(cx: &FileContext, on_line: &[Claim]) -> Option<String> {
    let is_unproven = |claim: &&Claim| {
        matches!(claim.verdict, Verdict::Unverifiable(_))
            && cx.document.line_at(claim.span.start).is_text()
            && cx.document.slice(&claim.span).contains('/')
    };
    let text = cx.document.slice(&on_line.iter().find(is_unproven)?.span);
    Some(format!(
        "the line also names {text}, which is not in the tree"
    ))
}

/// What the moved path is mapped to, as an alias or a namespace is: it has the same words, or an
/// arrow joins the two. Nothing shows that the pair still holds.
fn paired_name(cx: &FileContext, on_line: &[Claim]) -> Option<String> {
    let document = cx.document;
    let moved = on_line.iter().find(|it| is_moved_path(it))?;
    let old = document.slice(&moved.span);
    let is_judged = |span: &Span| {
        let mut within = on_line.iter().filter(|it| span.contains(&it.span.start));
        within.any(|it| it.verdict.holds() || it.verdict.is_false())
    };
    let is_paired = |span: &Span| {
        let between = span.end.min(moved.span.end)..span.start.max(moved.span.start);
        let between = document.content().get(between).unwrap_or_default();
        let text = document.slice(span);
        let is_joined = matches!(between.trim_matches([' ', '`']), "→" | "->" | "=>" | "↔");
        let is_alias = text.contains('*') && text.contains('/') && old.contains('*');
        let is_echo = old.trim_matches('/').contains('/')
            && shape::name_words(text).eq(shape::name_words(path::without_extension(old)));
        is_alias || is_echo || (is_joined && text.contains(['/', '.', ':', '\\']))
    };
    let others = document.code_spans_in(&document.line_at(moved.span.start).span);
    let other = (others.iter().take(MAX_CLAIMS)).find(|it| !is_judged(it) && is_paired(it))?;
    Some(format!(
        "the line pairs it with {}, which may have changed too",
        document.slice(other)
    ))
}

/// A bare name that takes its folder from the path before it, as in "`a/x.go`, `y.go`".
fn stranded_name(cx: &FileContext, on_line: &[Claim]) -> Option<String> {
    on_line.windows(2).find_map(|pair| {
        let (moved, next) = (&pair[0], &pair[1]);
        let falsehood = moved.verdict.falsehood().filter(|_| is_moved_path(moved))?;
        let (old, name) = (
            cx.document.slice(&moved.span),
            cx.document.slice(&next.span),
        );
        let folder = path::parent(falsehood.subject.as_deref()?);
        let between = cx.document.content().get(moved.span.end..next.span.start)?;
        let is_stranded = old.trim_matches('/').contains('/')
            && path::parent(falsehood.fix.as_deref()?) != path::parent(old)
            && !name.contains('/')
            && Words::of(&between.replace('`', " ")).len() <= 1
            && cx.tree.get(&path::join(folder, name)?).is_some();
        is_stranded.then(|| format!("{name} after it is still in {folder}/"))
    })
}

/// What has happened to a renamed file that the line may not outlive.
fn changed_file(cx: &FileContext, claim: &Claim) -> Option<String> {
    let falsehood = claim.verdict.falsehood().filter(|_| is_moved_path(claim))?;
    let old = falsehood.subject.as_deref()?;
    let new = RemovedPath::of(cx, cx.history.removal(old)?).successor?;
    let (then, today) = (as_written(cx, claim)?, cx.source.text(0, &new)?);
    let last = cx.source.text(falsehood.step? + 1, old);
    let has_shrunk =
        files::is_code(&new) && then.len() > SMALL_FILE && 2 * today.len() < then.len();
    let (before, after) = cx.document.sentence(&claim.span);
    let is_cited = (after.strip_prefix(':')).is_some_and(|it| it.starts_with(char::is_numeric));
    let imports_siblings = |text: &str| text.lines().any(|line| line.starts_with("from ."));
    let is_run = ["python ", "python3 "]
        .iter()
        .any(|it| before.ends_with(it));
    if is_cited && then != today {
        Some(format!(
            "{new} has changed, so the line number may not hold"
        ))
    } else if is_run && imports_siblings(&today) && !imports_siblings(&then) {
        Some(format!(
            "{new} has become a module, and may not run as a script"
        ))
    } else if has_shrunk
        || last.is_some_and(|it| it.len() > SMALL_FILE && has_lost_most(&it, &today))
    {
        Some(format!(
            "{new} has lost most of its text, which may be elsewhere"
        ))
    } else {
        None
    }
}

/// The text of the file that a claim named, as its writer saw it, or else as it last was.
fn as_written(cx: &FileContext, claim: &Claim) -> Option<Arc<str>> {
    let falsehood = claim.verdict.falsehood()?;
    let (old, last) = (falsehood.subject.as_deref()?, falsehood.step? + 1);
    let born = cx.written_in_clone(&claim.span).max(last);
    (cx.source.text(born, old)).or_else(|| cx.source.text(last, old))
}

/// An entry of a list, a table or a diagram whose new name already has an entry close by.
fn second_entry(cx: &FileContext, drawn: &[Diagram], claim: &Claim) -> Option<String> {
    let falsehood = claim.verdict.falsehood().filter(|_| is_moved_path(claim))?;
    let (document, new) = (cx.document, falsehood.fix.as_deref()?);
    let line = document.line_at(claim.span.start);
    let lead = document.slice(&(line.span.start..claim.span.start));
    let is_entry = !lead.is_empty() && !lead.contains(char::is_alphanumeric);
    (is_entry && has_twin(document, drawn, &claim.span, new))
        .then(|| format!("{new} has an entry of its own"))
}

/// A name from code that no file of the line has.
fn missing_name(cx: &FileContext, on_line: &[Claim]) -> Option<String> {
    let names = names(cx, cx.document.line_at(on_line[0].span.start), on_line);
    names.first()?;
    let successor = |claim: &Claim| {
        let removal = cx
            .history
            .removal(claim.verdict.falsehood()?.subject.as_deref()?)?;
        RemovedPath::of(cx, removal).successor
    };
    let moved = on_line
        .iter()
        .filter(|claim| is_moved_path(claim))
        .filter_map(successor);
    let mut named: Vec<String> = moved.collect();
    let new = named.iter().find(|file| files::is_code(file))?.clone();
    for claim in on_line.iter().filter(|claim| claim.verdict.holds()) {
        let text = cx
            .document
            .slice(&claim.span)
            .trim_start_matches(['.', '/']);
        named.extend(
            cx.tree
                .ending_in(text)
                .into_iter()
                .take(2)
                .map(str::to_owned),
        );
    }
    let texts: Vec<_> = named
        .iter()
        .filter_map(|file| cx.source.text(0, file))
        .collect();
    let was_in_file = |name: &str| {
        let mut earlier = on_line.iter().filter_map(|claim| as_written(cx, claim));
        earlier.any(|text| text.contains(name))
    };
    let is_held = |name: &str| {
        named
            .iter()
            .any(|file| find_whole(file, name).next().is_some() || files::stem(file) == name)
            || texts.iter().any(|text| text.contains(name))
    };
    // A name that always stood in another file says nothing of the move.
    let is_lost = |name: &str| {
        !is_held(name)
            && (!cx.source.knows(name)
                || cx.source.holders_anywhere(name).is_empty()
                || was_in_file(name))
    };
    let name = names.into_iter().find(|name| is_lost(name))?;
    Some(format!("the line also names {name}, which {new} lacks"))
}

/// The calls on a line, and the words of its code spans that are spelt as only names in code are.
fn names<'a>(cx: &FileContext<'a>, line: &Line, on_line: &[Claim]) -> Vec<&'a str> {
    let document = cx.document;
    let is_name = |word: &&str| {
        let span = document.span_of(word);
        let is_in_path = |claim: &Claim| {
            let text = document.slice(&claim.span);
            claim.span.contains(&span.start) && (text.contains('/') || shape::is_clearly_path(text))
        };
        let rest = document.slice(&(span.end..line.span.end));
        let is_code = document.in_code_span(span.start);
        let is_call = rest.starts_with("()") || (is_code && rest.starts_with('('));
        let is_compound = word.contains(|c: char| c.is_ascii_lowercase() || c == '_')
            && shape::name_words(word).count() > 1;
        let is_variable = document.content()[..span.start].ends_with(['$', '{']);
        word.len() > 2
            && !is_variable
            && (is_call || (is_code && is_compound))
            && !on_line.iter().any(is_in_path)
    };
    let words = document
        .line_text(line)
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(is_name).take(MAX_CLAIMS).collect()
}
