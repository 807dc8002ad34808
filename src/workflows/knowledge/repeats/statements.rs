//! The sentences, rows and lines of code of an affected file, as terms.

use std::collections::BTreeSet;

use super::super::mentions::template_of;
use super::super::passages::fields::leading_name;
use super::super::passages::{plain, sentences};
use super::super::terms::{Terms, pairs};
use crate::engine::document::{Document, Line, MAX_LINE_BYTES, Zone};

pub(super) struct Statement<'a> {
    pub document: &'a Document,
    pub line: &'a Line,
    pub terms: Terms,
    pub pairs: BTreeSet<String>,
    /// The name that it starts with, in lower case.
    pub subject: Option<String>,
    /// The name that its heading is.
    pub section: Option<String>,
    pub is_code: bool,
    /// The terms of its heading, its lead-in and the lines beside it.
    pub context: BTreeSet<String>,
}

impl Statement<'_> {
    /// Whether it has a long key such as `sessionname` as a flag or a variable: `APP_SESSION_NAME`.
    fn spells(&self, key: &str) -> bool {
        let is_it =
            |own: &String| own.contains(['-', '_']) && own.replace(['-', '_'], "").ends_with(key);
        key.len() > 8 && self.terms.names.iter().any(is_it)
    }

    /// Whether it has this name as code.
    pub(super) fn names(&self, name: &str) -> bool {
        self.terms.names.contains(name)
            || self.subject.as_deref() == Some(name)
            || self.spells(name)
            || (self.terms.written.contains(name) && (self.is_code || name.contains(['-', '/'])))
    }
}

pub(super) fn statements<'a>((document, line): (&'a Document, &'a Line)) -> Vec<Statement<'a>> {
    let raw = document.line_text(line);
    if line.zone == Zone::FenceMarker {
        return Vec::new();
    }
    let is_code = template_of(document, line).is_some();
    let text = if is_code { raw.to_owned() } else { plain(raw) };
    let key = text
        .split_once(':')
        .map(|(key, _)| key.trim_matches([' ', '\t', '"', '?']));
    let subject = match is_code {
        true => key.and_then(leading_name),
        false => leading_name(text.trim_start_matches(['#', ' '])),
    };
    let section = document
        .headings_above(line)
        .next()
        .and_then(|it| leading_name(&it.title));
    let above = document.above(line.span.start).filter(|it| it.0.is_near());
    let mut around: Vec<&str> = above.map(|it| it.1).collect();
    if line.zone == Zone::Prose || is_code {
        let index = line.number - 1;
        let beside = [index.wrapping_sub(1), index + 1].into_iter();
        let beside = beside.filter(|it| is_code || line.block.contains(it));
        around.extend(beside.filter_map(|it| Some(document.line_text(document.lines.get(it)?))));
    }
    around.retain(|text| text.len() <= MAX_LINE_BYTES);
    let pieces = match line.zone {
        Zone::Prose if !is_code && subject.is_none() => sentences(&text),
        _ => vec![text.as_str()],
    };
    around.extend((pieces.len() > 1).then_some(text.as_str()));
    let context = Terms::of(&around.join(" ")).all;
    let statement = |piece: &str| Statement {
        document,
        line,
        terms: Terms::of(piece),
        pairs: pairs(piece),
        subject: subject.map(|(_, name)| name.to_lowercase()),
        section: section.map(|(_, name)| name.to_lowercase()),
        is_code,
        context: context.clone(),
    };
    let all = pieces.into_iter().map(statement);
    all.filter(|it| !it.terms.all.is_empty()).collect()
}
