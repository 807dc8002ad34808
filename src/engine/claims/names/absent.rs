//! The names in some lines that no source file has. Without history that proves nothing, so it makes no claim.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::mentions::{self, Form, Mention};
use super::presence::{self, Reach};
use super::roles::has_segment;
use crate::engine::claims::paths::shape;
use crate::engine::claims::{Claim, FileContext};
use crate::engine::grading::{Cue, cues_in};
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::runs::spelling;
use crate::engine::source::{lines_with, words};
use crate::engine::text::{Span, is_one_of};

/// So many names are looked up for one finding.
const MAX_SOUGHT: usize = 60;
const ROUTING: &str = "route router routes path url get post put patch delete mapping controller resource resources prefix";

/// The first use of each. `has_left` may say so of a name that some file still has.
pub(in crate::engine::claims) fn among(
    cx: &FileContext,
    claims: &[Claim],
    lines: &Range<usize>,
    has_left: &dyn Fn(&str) -> bool,
) -> Vec<Span> {
    let (document, within) = (cx.document, cx.document.whole_lines(lines.clone()));
    let claims = claims
        .iter()
        .flat_map(|it| std::iter::once(it).chain(&it.repeats));
    let near = Vec::from_iter(claims.filter(|it| within.contains(&it.span.start)));
    let verdicts = |span: Span| {
        let overlaps = move |it: &&&Claim| it.span.start < span.end && span.start < it.span.end;
        near.iter().filter(overlaps).map(|it| &it.verdict)
    };
    let is_telling = |mention: &Mention| match mention.form {
        // In a sentence, `GitHub` looks like a type.
        Form::Symbol => {
            mention.is_marked
                || !document
                    .line_at(document.span_of(mention.text).start)
                    .is_text()
        }
        Form::Flag | Form::Route { .. } => true,
        Form::Member { .. } | Form::Subcommand => false,
        Form::Literal => {
            let text = mention.text;
            (text.ends_with('/') || has_file_extension(text))
                && !text.starts_with(['~', '.'])
                && !shape::is_placeholder(text)
                && !cx.gitignores.covers(text.trim_end_matches('/'))
        }
    };
    let mut seen = FxHashSet::default();
    let all = mentions::all(cx).into_iter();
    let own = all.filter(|it| within.contains(&document.span_of(it.text).start) && is_telling(it));
    let is_absent = |mention: &Mention| {
        let span = document.span_of(mention.text);
        let find = || presence::find(cx, mention, Reach::Everywhere);
        let is_found = || match mention.form {
            Form::Route { last } => {
                find().is_some_and(|it| it.contains(last) || is_routed(cx, last))
            }
            _ => verdicts(span.clone()).any(|it| it.holds()) || find().is_some(),
        };
        // A heading such as "Output" excuses a path as a program's, though git would then ignore it.
        let is_in_source = || {
            let line = document.line_text(document.line_at(span.start));
            let folder = path::parent(mention.text.trim_end_matches('/'));
            mention.form == Form::Literal
                && folder.contains('/')
                && cx.tree.is_folder(folder)
                && cues_in(
                    line,
                    &[Cue::Gone, Cue::Planned, Cue::Example, Cue::Forbidden],
                )
                .is_empty()
        };
        !verdicts(span.clone()).any(|it| it.is_false())
            && ((mention.form == Form::Symbol && has_left(mention.text)) || !is_found())
            && (cx.excuse(&span, mention.pattern()).is_none() || is_in_source())
    };
    let sought = own.filter(|it| seen.insert(it.text)).take(MAX_SOUGHT);
    let absent = sought.filter(is_absent).map(|it| document.span_of(it.text));
    absent.collect()
}

/// Whether some line has this segment as part of a URL, and not only as a word or a folder's name.
fn is_routed(cx: &FileContext, segment: &str) -> bool {
    let is_route = |line: &str| {
        let mut parts = words(line).flat_map(spelling::words);
        ["\"/", "'/", "`/", "}/", " /api", "://"]
            .iter()
            .any(|it| line.contains(it))
            || parts.any(|it| is_one_of(&it.to_lowercase(), ROUTING))
    };
    let word = words(segment).next().unwrap_or_default();
    let holders = cx.source.holders_anywhere(word);
    let mut texts = holders.iter().filter_map(|it| cx.source.text(0, it));
    holders.len() > MAX_SOUGHT
        || texts.any(|text| {
            lines_with(&text, segment)
                .any(|(_, line)| has_segment(&text[line.clone()], segment) && is_route(&text[line]))
        })
}
