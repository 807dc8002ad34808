//! Where the source uses a list's members: that tells a newcomer's URL or turn, and whether it belongs at all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Mirror;
use super::compare::Difference;
use super::written::Layout;
use crate::engine::claims::leads::{capped, excerpt};
use crate::engine::document::Zone;
use crate::engine::finding::{Lead, LeadKind, Placing};
use crate::engine::known::files::{is_code, is_test};
use crate::engine::path;
use crate::engine::runs::{Member, Run};
use crate::engine::source::{lines_with, words};
use crate::engine::text::{Span, find_whole, is_one_of, line_number};

const MAX_USERS: usize = 4;
const MAX_READ: usize = 40;
const MAX_MEMBERS: usize = 20;
const USES_OF_EACH: usize = 3;
const ENTRY_LINES: usize = 4;
const NEEDS: &str = "dependencies depends imports uses requires";

fn bare(member: &Member) -> &str {
    member.name.split('.').next().unwrap_or_default()
}

/// The line with a URL that belongs to this one: itself, or one above it in the same entry.
fn url_line<'t>(text: &'t str, line: &Span) -> Option<&'t str> {
    let has_url = |line: &&str| line.contains("'/") || line.contains("\"/");
    let above = text[..line.start].lines().rev().take(ENTRY_LINES);
    let above = above.take_while(|it| {
        !it.trim_end_matches([',', ';', ' ']).ends_with(['}', ')']) && !it.ends_with("/>")
    });
    std::iter::once(&text[line.clone()])
        .chain(above)
        .find(has_url)
}

impl Mirror<'_> {
    /// The newcomers' lines in the file that names most of the other members.
    pub(super) fn uses(&self, difference: &Difference) -> Option<Lead> {
        let source = self.cx.source;
        let mut users: BTreeMap<&str, usize> = BTreeMap::new();
        let known = difference.shared.iter().take(MAX_MEMBERS);
        for (_, member) in known.clone() {
            let word = words(bare(member)).max_by_key(|it| it.len());
            let holders = word
                .filter(|it| source.knows(it))
                .map(|it| source.holders(it));
            for file in holders.unwrap_or_default() {
                *users.entry(file).or_default() += 1;
            }
        }
        let mut users = Vec::from_iter(users.into_iter().filter(|it| 3 * it.1 > 2 * known.len()));
        users.sort_by_key(|it| Reverse(it.1));
        let quote = |(file, _): &(&str, usize)| {
            let text = source.text(0, file)?;
            let (mut found, mut members) = (BTreeMap::new(), 0);
            for member in difference.added.iter().take(MAX_MEMBERS) {
                let is_use = |line: &str| {
                    let first = words(line).next().unwrap_or_default();
                    !is_one_of(first, "import from use export mod")
                };
                let lines =
                    lines_with(&text, bare(member)).filter(|it| is_use(&text[it.1.clone()]));
                let lines = lines.take(MAX_MEMBERS).map(|(at, line)| {
                    let url = url_line(&text, &line);
                    (line_number(&text, at), url, &text[line])
                });
                let mut lines = Vec::from_iter(lines);
                if lines.iter().any(|it| it.1.is_some()) {
                    lines.retain(|it| it.1.is_some());
                }
                let before = found.len();
                for (number, url, line) in lines.into_iter().take(USES_OF_EACH) {
                    let above = url.filter(|it| *it != line).map(|it| format!("{it} … "));
                    found.insert(number, excerpt(&(above.unwrap_or_default() + line)));
                }
                members += usize::from(found.len() > before);
            }
            let lines = found
                .iter()
                .map(|(number, line)| format!("{number}: {line}"));
            let lines = capped(lines.collect(), MAX_MEMBERS);
            let place = Some((*file).to_owned());
            Some((
                members,
                Lead::new(LeadKind::Remarks, "Used beside the others in", place, lines)?,
            ))
        };
        let quoted = users.iter().take(MAX_USERS).filter_map(quote);
        Some(quoted.min_by_key(|it| Reverse(it.0))?.1)
    }

    /// Why the list may only pick from `folder`, and have had all of it by chance.
    pub(super) fn selection(&self, folder: &str, difference: &Difference) -> Option<Lead> {
        let (cx, document) = (self.cx, self.cx.document);
        let (line, home) = (
            document.line_at(self.list.span.start),
            path::parent(&document.path),
        );
        let caution = |label, place, texts| Lead::new(LeadKind::Caution, label, place, texts);
        if self.list.layout == Layout::Inline && line.zone == Zone::TableRow {
            let is_alike = |row: &str| {
                let named = self.names.written.iter();
                named
                    .filter(|it| find_whole(row, it).next().is_some())
                    .count()
                    > 1
            };
            let rows = document.lines[line.block.clone()].iter();
            let rows =
                rows.filter(|it| it.number != line.number && is_alike(document.line_text(it)));
            let rows = rows.map(|it| format!("{}: {}", it.number, excerpt(document.line_text(it))));
            let label = "Other rows pick from the same folder, and may lack it too";
            return caution(label, None, capped(rows.collect(), MAX_USERS));
        }
        let mut titles = document.above(line.span.start).filter(|it| it.0.is_near());
        let is_of_needs =
            titles.any(|it| words(it.1).any(|it| is_one_of(&it.to_lowercase(), NEEDS)));
        if !is_of_needs || home.is_empty() || home == folder || path::below(home, folder).is_some()
        {
            return None;
        }
        let files = cx.tree.entries().iter().map(|it| it.path.as_str());
        let own = files.filter(|it| path::below(home, it).is_some() && is_code(it) && !is_test(it));
        let texts = Vec::from_iter(own.take(MAX_READ).filter_map(|it| cx.source.text(0, it)));
        let is_used = |member: &&&Member| {
            let spellings =
                ["/", ".", "::"].map(|it| [path::file_name(folder), bare(member)].join(it));
            (texts.iter()).any(|text| {
                spellings
                    .iter()
                    .any(|it| lines_with(text, it).next().is_some())
            })
        };
        let mut used = Vec::from_iter(
            difference
                .added
                .iter()
                .filter(is_used)
                .map(|it| it.name.clone()),
        );
        used.extend(used.is_empty().then(|| "none".to_owned()));
        let label = "The list is of what this folder uses. Of the newcomers, these are named in";
        caution(label, Some(format!("{home}/")), used)
    }

    /// Where each newcomer goes, if the rows or bullets keep the source's order. `added` are their names.
    pub(super) fn placings(
        &self,
        run: &Run,
        difference: &Difference,
        added: &[String],
    ) -> Vec<Placing> {
        let document = self.cx.document;
        let rank = |member: &Member| run.members.iter().position(|it| it.key == member.key);
        let line = |position: usize| {
            document.line_text(document.line_at(self.list.members[position].name.start))
        };
        let is_numbered = line(0)
            .trim_start()
            .starts_with(|c: char| c.is_ascii_digit());
        if matches!(self.list.layout, Layout::Inline | Layout::Copy(_))
            || is_numbered
            || !difference.shared.is_sorted_by_key(|it| it.0)
        {
            return Vec::new();
        }
        let place = |(name, member): (&String, &&Member)| {
            let own = rank(member);
            let (next, _) = difference.shared.iter().find(|it| rank(it.1) > own)?;
            Some(Placing {
                name: name.clone(),
                above: line(*next).to_owned(),
            })
        };
        added
            .iter()
            .zip(&difference.added)
            .take(MAX_MEMBERS)
            .filter_map(place)
            .collect()
    }
}
