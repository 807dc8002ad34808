//! What a line was before the claims in it, or near it, were mended.

use std::sync::Arc;

use super::History;
use crate::engine::repo::Repo;
use crate::engine::text::{Span, find_whole, span_of};

/// No more versions of a file are read for one line.
const MAX_VERSIONS: usize = 20;

/// An earlier version of a file.
pub(crate) struct Unmended {
    pub age: usize,
    pub text: Arc<str>,
    /// Where it has the piece that was asked for.
    pub span: Span,
}

impl<'a> History<'a> {
    /// As if nobody had edited `file` since the step of that age.
    pub(crate) fn holding(repo: &'a dyn Repo, file: &str, age: usize) -> Self {
        Self {
            held: Some((file.to_owned(), age)),
            ..Self::new(repo)
        }
    }

    /// The oldest version of the file, back to the age `limit`, since which `line` has held `piece` and
    /// gained no word: only names and figures were swapped, or something was cut. `None` if that is today's.
    pub(crate) fn unmended(
        &self,
        file: &str,
        piece: &str,
        line: &str,
        limit: usize,
    ) -> Option<Unmended> {
        let own = Vec::from_iter(wording(line));
        let is_forebear = |old: &&str| {
            let mut rest = wording(old);
            find_whole(old, piece).next().is_some()
                && own.iter().all(|word| rest.any(|it| it == *word))
        };
        let ages = self.steps().take(limit).map(|(age, ..)| age);
        let edits = ages.filter(|&age| self.touches(age, file));
        let versions = edits.take(MAX_VERSIONS).map_while(|edit| {
            let text = self.text_at(edit + 1, file)?;
            let same = text.lines().find(|it| *it == line);
            let old = same.or_else(|| text.lines().find(is_forebear))?;
            let start = span_of(&text, old).start + find_whole(old, piece).next()?;
            Some(Unmended {
                age: edit + 1,
                span: start..start + piece.len(),
                text,
            })
        });
        versions.last()
    }
}

/// A line's words, with an empty one for each piece of code, path or figure.
fn wording(line: &str) -> impl Iterator<Item = &str> {
    line.split('`').enumerate().flat_map(|(index, part)| {
        let is_code = index % 2 == 1;
        let words = part.split_whitespace();
        let words = words.map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
        let words = words.filter(move |it| !is_code && !it.is_empty());
        let is_name = |it: &str| it.contains(|c: char| c.is_ascii_digit() || "/._".contains(c));
        (words.map(move |it| if is_name(it) { "" } else { it })).chain(is_code.then_some(""))
    })
}
