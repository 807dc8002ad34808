//! What else a claim's section names that is not in the source. A thing seldom goes alone.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Hints, topic_words};
use crate::engine::check_results::CheckedFile;
use crate::engine::claims::leads::source::{capped, excerpt, name_and_file};
use crate::engine::claims::names::roles::definitions;
use crate::engine::claims::{FileContext, names};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::{Finding, Lead, LeadKind, Need, Pattern};
use crate::engine::path;
use crate::engine::repo::Past;
use crate::engine::source::{Scope, lines_with, words};
use crate::engine::text::{Span, find_whole};

pub(super) const LABEL: &str = "Not in the source either";
/// So many lines on each side of a claim are read.
const REACH: usize = 40;
const MAX_NAMES: usize = 10;
const MAX_LINES: usize = 6;
const MAX_FILES: usize = 12;

impl Hints<'_> {
    pub(super) fn absent(&self, checked: &CheckedFile, finding: &Finding) -> Vec<Lead> {
        let (file, document) = (checked.file, &checked.file.document);
        // The check of a change reads only that change's files, and a hook waits for it.
        if self.cx.repo.past() == Past::Change
            || file.may_describe_other_projects()
            || file.config_format().is_some()
            || matches!(finding.need, Some(Need::Executable(_)))
        {
            return Vec::new();
        }
        let former = self.former_home(finding);
        // In a monorepo, another package may keep a name that this one has dropped.
        let has_left = |name: &str| {
            former.as_ref().is_some_and(|(package, then)| {
                let is_inside = |it: &&str| path::below(package, it).is_some();
                lines_with(then, name).next().is_some()
                    && !self.source.holders_anywhere(name).iter().any(is_inside)
            })
        };
        let cx = FileContext::new(self.cx, self.source, file, document);
        let lines = section(document, &finding.span);
        let mut spans = names::absent::among(&cx, &checked.claims, &lines, &has_left);
        // In a diagram's comment, as in a sentence, `SQLite` only looks like a type.
        let is_label = |span: &Span| {
            let (name, index) = (document.slice(span), document.line_index(span.start));
            name.starts_with(char::is_uppercase)
                && name.chars().all(char::is_alphanumeric)
                && cx.diagrams.iter().any(|it| it.lines.contains(&index))
        };
        spans.retain(|it| {
            find_whole(&finding.claim, document.slice(it))
                .next()
                .is_none()
                && !is_label(it)
        });
        let own = group(document, &finding.span);
        spans.sort_by_key(|it| (!own.contains(&document.line_index(it.start)), it.start));
        let describe = |span: &Span| {
            let (name, line) = (document.slice(span), document.line_at(span.start));
            let uses = find_whole(document.content(), name).map(|it| document.line_at(it).number);
            let mut others = Vec::from_iter(uses.filter(|it| *it != line.number));
            others.dedup();
            let others = capped(others.iter().map(usize::to_string).collect(), MAX_LINES);
            let also = match others.is_empty() {
                true => String::new(),
                false => format!(" (also {})", others.join(", ")),
            };
            let kept = former
                .as_ref()
                .filter(|_| !self.source.holders_anywhere(name).is_empty());
            let kept = kept.map_or(String::new(), |it| format!(", only outside {}/", it.0));
            let text = excerpt(document.line_text(line));
            format!("{name}{kept}, on line {}{also}: {text}", line.number)
        };
        let texts = capped(spans.iter().map(describe).collect(), MAX_NAMES);
        let names = Vec::from_iter(spans.iter().take(MAX_NAMES).map(|it| document.slice(it)));
        let heirs = self.like_names(document, &names, finding);
        let lead = Lead::new(LeadKind::Nearby, LABEL, None, texts);
        lead.into_iter().chain(heirs).collect()
    }

    /// The names like these in the first file that has any, of those that the finding shows or its commit touched.
    /// Without them, a reader could only delete what is still needed under another name.
    fn like_names(&self, document: &Document, lost: &[&str], finding: &Finding) -> Option<Lead> {
        let lost = lost.iter().filter(|it| words(it).next() == Some(it));
        let lost = Vec::from_iter(lost.map(|it| (*it, topic_words(it))));
        lost.first()?;
        let is_upper = |name: &str| !name.contains(char::is_lowercase);
        let is_like = |name: &&str| {
            let own = topic_words(name);
            let is_near = |(old, parts): &(&str, FxHashSet<String>)| {
                let shared = parts.intersection(&own).count();
                shared > 1
                    && 2 * shared >= parts.len().max(own.len())
                    && is_upper(old) == is_upper(name)
            };
            lost.iter().any(is_near)
        };
        let shown = finding
            .leads
            .iter()
            .filter_map(|it| it.place.as_deref()?.split(':').next());
        let changes = finding.age.and_then(|age| self.cx.repo.changes(age));
        let touched = changes
            .unwrap_or_default()
            .iter()
            .map(|it| it.path.as_str());
        let files = shown
            .chain(touched)
            .filter(|it| Scope::of(it) == Some(Scope::Own));
        files.take(MAX_FILES).find_map(|file| {
            let text = self.text(0, file)?;
            let mut seen = FxHashSet::default();
            let all = Vec::from_iter(words(&text).filter(|it| seen.insert(*it)));
            let like = Vec::from_iter(all.iter().copied().filter(is_like));
            // Variables of the environment come in families.
            let family = |name: &'_ str| {
                name.rfind('_')
                    .filter(|_| is_upper(name))
                    .map(|at| name[..at].to_owned())
            };
            let families: FxHashSet<String> = like.iter().filter_map(|it| family(it)).collect();
            let is_akin = |name: &&str| {
                (like.contains(name) || family(name).is_some_and(|it| families.contains(&it)))
                    && !document.content().contains(*name)
                    && (is_upper(name) || definitions(&text, name).next().is_some())
            };
            let quoted = all.iter().copied().filter(is_akin).filter_map(|name| {
                let (_, line) = lines_with(&text, name).min_by_key(|it| it.1.len())?;
                Some(excerpt(&text[line]))
            });
            let mut seen = FxHashSet::default();
            let quoted = quoted.filter(|it| seen.insert(it.clone())).take(MAX_LINES);
            let label = "Names like those today, in";
            Lead::new(
                LeadKind::Remarks,
                label,
                Some(file.to_owned()),
                quoted.collect(),
            )
        })
    }

    /// The package below the root that had the lost thing, and the last text of its file.
    fn former_home(&self, finding: &Finding) -> Option<(String, std::sync::Arc<str>)> {
        let file = match finding.pattern {
            Pattern::Path | Pattern::Link => finding.subject.as_deref(),
            Pattern::Symbol | Pattern::Name => name_and_file(self.cx, finding).1,
            _ => None,
        }?;
        let is_package = |it: &&str| !it.is_empty() && !self.cx.facts.packages_in(it).is_empty();
        let package = path::ancestors(path::parent(file)).find(is_package)?;
        // A file above the package speaks of the others too.
        path::below(package, &finding.file)?;
        Some((package.to_owned(), self.text(finding.age? + 1, file)?))
    }
}

/// The indexes of the lines near `span` under its own heading. A heading has its subsections too.
pub(super) fn section(document: &Document, span: &Span) -> Range<usize> {
    let (line, index) = (
        document.line_at(span.start),
        document.line_index(span.start),
    );
    let next = document.headings.get(line.heading.map_or(0, |it| it + 1));
    let own_end = next.map_or(document.lines.len(), |it| it.line);
    let all = line.heading.map_or(0..own_end, |it| document.section(it));
    let end = if line.zone == Zone::Heading {
        all.end
    } else {
        own_end
    };
    all.start.max(index.saturating_sub(REACH))..end.min(index + REACH).max(index + 1)
}

/// The indexes of the lines of its list, table, code block or paragraph.
fn group(document: &Document, span: &Span) -> Range<usize> {
    let line = document.line_at(span.start);
    let Some(own) = document.items_around(line).next() else {
        return line.block.clone();
    };
    let last = (document.items.iter()).rfind(|it| it.first_sibling == own.first_sibling);
    document.items[own.first_sibling].lines.start..last.unwrap_or(own).lines.end
}
