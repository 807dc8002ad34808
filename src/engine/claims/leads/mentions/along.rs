//! The lines that name what went along with a lost path: the rest of its folder, and its neighbours in a series.

use super::{MAX_MENTIONS, MAX_USES, Mentions, at, bare, is_part, is_unjudged};
use crate::engine::check_results::CheckedFile;
use crate::engine::document::diagram::diagrams;
use crate::engine::finding::{Finding, Pattern, Proof, Sequel};
use crate::engine::path;
use crate::engine::plan::{Mend, drawn_twin};
use crate::engine::text::{Span, find_whole};

impl<'a> Mentions<'a> {
    pub(super) fn along_with(&mut self, gone: &Finding) -> Vec<Finding> {
        let mut files = self.files.iter();
        let own = files.find(|it| it.file.path() == gone.file);
        let Some(own) = own.filter(|_| gone.pattern == Pattern::Path && gone.need.is_none()) else {
            return Vec::new();
        };
        let mut found = Vec::from_iter(twin(own, gone));
        found.extend(self.next_to_it(own, gone));
        if gone.proof == Some(Proof::History) {
            found.extend(self.in_its_folder(gone));
            found.extend(self.in_its_series(own, gone));
        }
        found
    }

    /// In its own block, the type that a lost file was named for. Below a lost folder, the items that it introduces.
    fn next_to_it(&mut self, own: &'a CheckedFile<'a>, gone: &Finding) -> Vec<Finding> {
        let (document, mut spans) = (&own.file.document, Vec::new());
        let line = document.line_at(gone.span.start);
        let name = path::without_extension(path::file_name(&gone.claim));
        let is_kept = gone.replacements().iter().any(|it| it.contains(name));
        if name.chars().skip(1).any(char::is_uppercase)
            && name.contains(char::is_lowercase)
            && !is_kept
        {
            let block = document.whole_lines(line.block.clone());
            let starts = find_whole(document.slice(&block), name).map(|at| block.start + at);
            spans.extend(starts.map(|start| start..start + name.len()));
        }
        let lead = document.line_text(line);
        if gone.claim.ends_with('/')
            && !gone.lives_on()
            && line.item.is_none()
            && lead.trim_end().ends_with(':')
        {
            let below = document.lines[line.number..].iter().take(MAX_MENTIONS);
            let below = below.filter(|it| !document.line_text(it).trim().is_empty());
            let items = below.take_while(|it| it.item.is_some());
            let names = items.filter_map(|item| {
                let code = document.code_spans_in(&item.span).first()?;
                let name = document.slice(code).trim_matches('`');
                let opens = !document
                    .slice(&(item.span.start..code.start.max(item.span.start)))
                    .contains(char::is_alphabetic);
                (opens && self.tree.ending_in(bare(name)).is_empty())
                    .then(|| document.span_of(name))
            });
            spans.extend(names);
        }
        let spans = spans.into_iter().take(MAX_MENTIONS);
        spans
            .filter_map(|span| self.take(own, span, gone, Some(Sequel::Replaced)))
            .collect()
    }

    /// The paths that start with a folder which is gone as a whole.
    fn in_its_folder(&mut self, gone: &Finding) -> Vec<Finding> {
        let (tree, written) = (self.tree, bare(&gone.claim));
        let Some(base) = (gone.subject.as_deref()).and_then(|it| it.strip_suffix(written)) else {
            return Vec::new();
        };
        let is_there = |it: &str| tree.contains(it) || tree.contains(&format!("{base}{it}"));
        let inside = gone.claim.rsplit_once('/').map_or("", |it| bare(it.0));
        let lost = path::ancestors(inside).filter(|it| !it.is_empty() && !is_there(it));
        // A folder of that name elsewhere may be what the other lines mean.
        let lost = lost.filter(|it| it.contains('/') || tree.ending_in(it).is_empty());
        let Some(folder) = lost.last() else {
            return Vec::new();
        };
        let depth = written[folder.len()..].matches('/').count();
        let new = gone.replacements().first().and_then(|new| {
            let new = path::ancestors(bare(new)).nth(depth)?;
            Some(new).filter(|it| !it.is_empty())
        });
        let (start, mut found) = (format!("{folder}/"), Vec::new());
        for checked in self.files {
            let (is_own, text) = (
                checked.file.path() == gone.file,
                checked.file.document.content(),
            );
            if !is_own && checked.file.may_describe_other_projects() {
                continue;
            }
            for (offset, _) in text.match_indices(&start).take(MAX_USES) {
                let before = text[..offset].strip_suffix("./").unwrap_or(&text[..offset]);
                let rest = text[offset..]
                    .split(|c| !is_part(c))
                    .next()
                    .unwrap_or_default();
                let named = rest.trim_end_matches('.');
                let is_elsewhere =
                    named.len() > start.len() && !tree.ending_in(bare(named)).is_empty();
                if before.ends_with(|c| is_part(c) || "@~}>".contains(c)) || is_elsewhere {
                    continue;
                }
                let moved = new.map(|new| format!("{new}{}", &named[folder.len()..]));
                let sequel = match moved.filter(|it| is_there(bare(it))) {
                    Some(moved) => Some(Sequel::Edit(Mend::Text(moved))),
                    None if is_own => gone.lives_on().then_some(Sequel::Replaced),
                    None => continue,
                };
                if found.len() < MAX_MENTIONS {
                    found.extend(self.take(checked, offset..offset + named.len(), gone, sequel));
                }
            }
        }
        found
    }

    /// The file names on its line that got the same new extension.
    fn in_its_series(&mut self, own: &'a CheckedFile<'a>, gone: &Finding) -> Vec<Finding> {
        let document = &own.file.document;
        let new = gone
            .replacements()
            .first()
            .and_then(|it| path::extension(it));
        let endings = path::extension(&gone.claim).zip(new);
        let Some((old, new)) = endings.filter(|(old, new)| old != new) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        let line = &document.line_at(gone.span.start).span;
        for code in document.code_spans_in(line).iter().take(MAX_MENTIONS) {
            let name = document.slice(code).trim_matches('`');
            let renamed = format!("{}.{new}", path::without_extension(name));
            if path::extension(name) == Some(old)
                && self.tree.ending_in(name).is_empty()
                && !self.tree.ending_in(&renamed).is_empty()
            {
                let sequel = Some(Sequel::Edit(Mend::Text(renamed)));
                found.extend(self.take(own, document.span_of(name), gone, sequel));
            }
        }
        found
    }

    /// `None` if it is judged, or shown already.
    fn take(
        &mut self,
        checked: &'a CheckedFile<'a>,
        span: Span,
        gone: &Finding,
        sequel: Option<Sequel>,
    ) -> Option<Finding> {
        let document = &checked.file.document;
        let name = path::file_name(bare(document.slice(&span))).to_ascii_lowercase();
        let key = (checked.file.path(), document.line_index(span.start), name);
        (is_unjudged(checked, &span, gone) && self.taken.insert(key)).then(|| Finding {
            proof: gone.proof,
            sequel,
            ..at(checked.file, span)
        })
    }
}

/// The entry by which its diagram draws the new place, where that has a comment from before the move.
fn twin(own: &CheckedFile, gone: &Finding) -> Option<Finding> {
    let document = &own.file.document;
    let new = match &gone.sequel {
        Some(Sequel::Edit(Mend::Move(Some(new)))) => new,
        _ => gone.moved_to.as_ref()?,
    };
    let span = drawn_twin(document, &diagrams(document), gone, new)?;
    let note = document.slice(&(span.end..document.line_at(span.start).span.end));
    note.contains(char::is_alphanumeric).then(|| Finding {
        sequel: Some(Sequel::Replaced),
        ..at(own.file, span)
    })
}
