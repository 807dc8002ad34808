//! Makes sure that a line still works once its false claim is replaced.

use super::paths::rest_of_line;
use super::{Claim, FileContext, Kind, Verdict};
use crate::engine::document::Document;
use crate::engine::finding::Pattern;
use crate::engine::glob::Glob;
use crate::engine::path;
use crate::engine::source::Source;
use crate::engine::text::{Span, Text};

/// So many code spans of a line are searched for a pattern.
const MAX_SPANS: usize = 24;

/// Whether a shell gives this character a meaning of its own.
fn is_special(c: char) -> bool {
    c.is_whitespace() || "()[]{}<>&|;$*?!#'\"".contains(c)
}

/// `new` as it must be written at `span`: in quotes, where that is a word of a command and needs
/// them. `None` where it cannot be written.
fn quoted(cx: &FileContext, span: &Span, new: &str) -> Option<String> {
    let (document, old) = (cx.document, cx.document.slice(span));
    if !new.contains(|c| is_special(c) && !old.contains(c)) {
        return Some(new.to_owned());
    }
    let start_of = |word: &str| document.span_of(word).start;
    let started = cx
        .invocations
        .partition_point(|call| start_of(call.words[0]) <= span.start);
    let call = cx.invocations[..started].last().filter(|call| {
        let is_run = call.words.len() > 1 || (call.in_fence && old.starts_with("./"));
        is_run && cx.node_at(span.start).is_none()
    });
    let mut words = call.into_iter().flat_map(|call| &call.words);
    let Some(word) = words.find(|word| document.span_of(word).contains(&span.start)) else {
        // Outside a command, only backticks keep the words of a name together.
        let is_whole_code = document.code_spans_in(span) == [span.clone()];
        return (is_whole_code || old.contains(' ') || !new.contains(' ')).then(|| new.to_owned());
    };
    match document.content()[..start_of(word)].chars().next_back() {
        Some('\'') => (!new.contains('\'')).then(|| new.to_owned()),
        Some('"') => (!new.contains(['"', '$', '!'])).then(|| new.to_owned()),
        // Quotes would stop a pattern from being expanded.
        _ if old.contains(is_special) || word.contains(['"', '\'']) || new.contains('\'') => None,
        _ => Some(format!("'{new}'")),
    }
}

/// Applies the fixes to a copy of the text, checks it again, and makes a guess of each that did not
/// help, or whose line may still be false.
pub(super) fn verify(cx: &FileContext, kind: Kind, claims: &mut [Claim]) {
    let mut doubts = rest_of_line::doubts(cx, claims);
    let broken = |(index, claim)| Some((index, broken_pattern(cx, claim)?));
    doubts.extend(claims.iter().enumerate().filter_map(broken));
    verify_fixes(cx, kind, claims);
    for (index, doubt) in doubts {
        if let Verdict::False(falsehood) = &mut claims[index].verdict {
            falsehood.evidence += &format!("; {doubt}");
            falsehood.withdraw_fix();
        }
    }
}

/// A pattern on its line, such as `make*()`, which the old name shows and the new one would not.
fn broken_pattern(cx: &FileContext, claim: &Claim) -> Option<String> {
    let (document, new) = (cx.document, claim.verdict.falsehood()?.fix.as_deref()?);
    let old = document.slice(&claim.span);
    let spans = document.code_spans_in(&document.line_at(claim.span.start).span);
    let texts = spans.iter().take(MAX_SPANS).map(|it| document.slice(it));
    let pattern = texts.filter(|it| it.contains('*')).find(|text| {
        let fits = |name: &str| {
            let glob = Glob::new(text.trim_end_matches("()"));
            glob.is_ok_and(|glob| glob.matches(name) || glob.matches(path::file_name(name)))
        };
        !old.contains('*') && fits(old) && !fits(new)
    })?;
    Some(format!("{new} does not fit {pattern} on that line"))
}

fn verify_fixes(cx: &FileContext, kind: Kind, claims: &mut [Claim]) {
    let content = cx.document.content();
    let (mut fixed, mut copied) = (String::new(), 0);
    let mut new_spans: Vec<(usize, Option<Span>)> = Vec::new();
    for (index, claim) in claims.iter_mut().enumerate() {
        let Verdict::False(falsehood) = &mut claim.verdict else {
            continue;
        };
        let write = |new: &str| match claim.pattern {
            Pattern::Path | Pattern::Glob => quoted(cx, &claim.span, new),
            _ => Some(new.to_owned()),
        };
        falsehood.guesses = falsehood
            .guesses
            .iter()
            .filter_map(|new| write(new))
            .collect();
        falsehood.fix = falsehood.fix.as_deref().and_then(write);
        let Some(fix) = falsehood.fix.as_deref() else {
            continue;
        };
        let new_span = content.get(copied..claim.span.start).map(|unchanged| {
            fixed.extend([unchanged, fix]);
            copied = claim.span.end;
            fixed.len() - fix.len()..fixed.len()
        });
        new_spans.push((index, new_span));
    }
    if new_spans.is_empty() {
        return;
    }
    fixed.push_str(&content[copied..]);
    let document = Document::parse(cx.file.path(), Text::from(fixed.as_str()));
    // A command that names no folder is no better known under its new name than under its old one.
    let is_mended = |claim: &Claim| match claim.verdict {
        Verdict::Unverifiable(_) => claim.pattern == Pattern::Command,
        ref verdict => verdict.holds(),
    };
    let source = Source::new(cx.repo, vec![&document]);
    let checked = kind(&FileContext::new(
        cx.repo_context,
        &source,
        cx.file,
        &document,
    ));
    let mut mended: Vec<Span> = checked
        .into_iter()
        .filter(is_mended)
        .map(|claim| claim.span)
        .collect();
    mended.sort_by_key(|span| span.end);
    for (index, new_span) in new_spans {
        let holds = new_span.is_some_and(|span| {
            let next = mended.get(mended.partition_point(|held| held.end <= span.start));
            next.is_some_and(|held| held.start < span.end)
        });
        if let (false, Verdict::False(falsehood)) = (holds, &mut claims[index].verdict) {
            falsehood.withdraw_fix();
        }
    }
}
