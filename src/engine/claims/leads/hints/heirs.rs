//! Today's definitions of what may have taken a lost name's place.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hints;
use crate::engine::claims::leads::source::{capped, defined_names, excerpt, with_comment};
use crate::engine::claims::names::roles::definitions;
use crate::engine::document::Document;
use crate::engine::finding::LeadKind::{Candidates, Caution, Remarks};
use crate::engine::finding::{Finding, Lead, Pattern, Sequel};
use crate::engine::known::files::is_code;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::ChangeKind;
use crate::engine::runs::spelling;
use crate::engine::source::words;
use crate::engine::text::{is_one_of, line_number};

const MAX_FILES: usize = 40;
const MAX_HEIRS: usize = 2;
const MAX_GAINED: usize = 4;
/// So many lines of a definition are quoted.
const DEFINITION_LINES: usize = 4;
const MAX_MEMBERS: usize = 20;
const TYPES: &str = "class struct interface enum type message trait record protocol";
/// A name that a commit wrote less often does not stand in for what it took out.
const LEAST_USES: isize = 3;

impl Hints<'_> {
    /// Quotes the name that is offered, or else the candidates that have every word of the lost one.
    pub(super) fn define_heirs(&self, document: &Document, home: &str, finding: &mut Finding) {
        let offered = match &finding.sequel {
            Some(Sequel::Edit(Mend::Text(new))) => Some(new),
            _ => finding.suggestions.first(),
        };
        let offered = offered.and_then(|it| words(it).next_back());
        let parts = |name: &str| {
            let all = spelling::words(name).into_iter();
            all.map(str::to_lowercase).collect::<FxHashSet<_>>()
        };
        let own = parts(words(&finding.claim).next_back().unwrap_or_default());
        let candidates = finding.leads.iter().filter(|it| it.kind == Candidates);
        let candidates = candidates.flat_map(|it| &it.texts);
        let alike = candidates.filter_map(|it| it.split(' ').next());
        let mut names = match offered {
            Some(new) => vec![new],
            None => Vec::from_iter(alike.filter(|it| own.len() > 1 && own.is_subset(&parts(it)))),
        };
        let mut seen = FxHashSet::default();
        names.retain(|it| seen.insert(*it));
        let (files, mut leads) = (self.likely_homes(home, finding), Vec::new());
        for name in names.into_iter().take(MAX_HEIRS) {
            let found = files.iter().find_map(|file| {
                let text = self.text(0, file)?;
                let line = line_number(&text, definitions(&text, name).next()?);
                Some((file, line, text))
            });
            let Some((file, line, text)) = found else {
                continue;
            };
            let place = Some(format!("{file}:{line}"));
            let members = members(&text, line - 1);
            let count = if members.is_empty() {
                DEFINITION_LINES
            } else {
                1
            };
            let mut lines = with_comment(&text, line - 1, count);
            lines.extend(capped(
                members.iter().map(|it| excerpt(it)).collect(),
                MAX_MEMBERS,
            ));
            leads.extend(Lead::new(Remarks, "Today's definition, at", place, lines));
            let label = "The text copies its old body, and today's definition lacks";
            let stale = copied(document, finding).filter(|_| offered.is_some());
            let has = |name: &&str| members.iter().any(|it| words(it).any(|it| it == *name));
            let stale = stale
                .into_iter()
                .flatten()
                .filter_map(field)
                .filter(|it| !has(it));
            let stale = capped(stale.map(str::to_owned).collect(), MAX_MEMBERS);
            leads.extend(Lead::new(Caution, label, None, stale));
            let (old, new) = (path::file_name(home), path::file_name(file));
            if offered.is_some() && old != new && is_placed_in(document, finding, old) {
                let label = "The text places it in its old file, and the new name is in";
                leads.extend(Lead::new(Caution, label, None, vec![file.clone()]));
                let lead_in = document.lead_in(document.line_at(finding.span.start));
                leads.extend(
                    lead_in.and_then(|it| super::nearby::lead(document, "It stands under", it)),
                );
            }
        }
        finding.leads.extend(leads);
    }

    /// Its own file, those that its leads name, those that its commit touched, and its neighbours.
    pub(super) fn likely_homes(&self, home: &str, finding: &Finding) -> Vec<String> {
        let cx = self.cx;
        let named = finding.leads.iter().filter_map(|it| it.place.as_deref());
        let changes = finding.age.and_then(|age| cx.repo.changes(age));
        let touched = changes.unwrap_or_default().iter().take(MAX_FILES);
        let beside = cx.tree.each_child(path::parent(home)).take(MAX_FILES);
        let mut all: Vec<&str> = [home].into_iter().chain(named).collect();
        all.extend(touched.map(|it| it.path.as_str()));
        all.extend(beside.map(|it| it.path));
        let mut seen = FxHashSet::default();
        all.retain(|it| is_code(it) && cx.tree.contains(it) && seen.insert(*it));
        all.into_iter().take(MAX_FILES).map(str::to_owned).collect()
    }

    /// For a dependency: the project's own names that its commit wrote most, in the files that had used it.
    pub(super) fn gained(&self, name: &str, home: &str, finding: &mut Finding) {
        let Some(age) = finding
            .age
            .filter(|_| finding.pattern == Pattern::Dependency)
        else {
            return;
        };
        let changes = self.cx.repo.changes(age).unwrap_or_default().iter();
        let changed = changes.filter(|it| it.kind == ChangeKind::Modified && is_code(&it.path));
        let (mut gains, mut user) = (FxHashMap::<String, isize>::default(), home);
        for file in changed.take(MAX_FILES).map(|it| it.path.as_str()) {
            let before = self.text(age + 1, file).filter(|it| it.contains(name));
            let Some((before, after)) = before.zip(self.text(age, file)) else {
                continue;
            };
            user = file;
            let counted = words(&before)
                .map(|it| (it, -1))
                .chain(words(&after).map(|it| (it, 1)));
            for (word, count) in counted.filter(|it| spelling::words(it.0).len() > 1) {
                *gains.entry(word.to_owned()).or_default() += count;
            }
        }
        gains.retain(|_, count| *count >= LEAST_USES);
        if gains.is_empty() {
            return;
        }
        let mut found = Vec::new();
        for file in self.likely_homes(user, finding) {
            let text = self.text(0, &file).unwrap_or_default();
            for name in defined_names(&text) {
                let gain = gains.remove(name);
                found.extend(gain.map(|count| (Reverse(count), format!("{name} in {file}"))));
            }
        }
        found.sort();
        let most = found.into_iter().take(MAX_GAINED).map(|it| it.1).collect();
        let label = "What that commit used most, where it had been used";
        finding.leads.extend(Lead::new(Remarks, label, None, most));
    }
}

/// The first line of each field or method of the type that is defined on the line with this index.
pub(super) fn members(text: &str, index: usize) -> Vec<&str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().skip(index).filter(|it| !it.trim().is_empty());
    let Some(head) = lines
        .next()
        .filter(|it| words(it).any(|it| is_one_of(it, TYPES)))
    else {
        return Vec::new();
    };
    let body = lines.skip_while(|it| it.trim() == "{");
    let mut body = body.take_while(|it| indent(it) > indent(head)).peekable();
    let (depth, mut in_docstring) = (body.peek().map(|it| indent(it)), false);
    let is_member = |line: &&str| {
        let marks = line.matches("\"\"\"").count();
        in_docstring ^= marks % 2 == 1;
        let starts_well = |c: char| c.is_alphabetic() || "_|".contains(c);
        marks == 0
            && !in_docstring
            && Some(indent(line)) == depth
            && line.trim_start().starts_with(starts_well)
    };
    body.filter(is_member).collect()
}

/// The members of the claim's type, where its section has a copy of that.
fn copied<'d>(document: &'d Document, finding: &Finding) -> Option<Vec<&'d str>> {
    let lines = super::absent::section(document, &finding.span);
    let text = document.slice(&document.whole_lines(lines));
    let at = definitions(text, &finding.claim).next()?;
    Some(members(text, line_number(text, at) - 1))
}

/// The name that a member's line declares.
fn field(line: &str) -> Option<&str> {
    match line.split_once([':', '=', '(', ';']) {
        Some((head, _)) => words(head).next_back(),
        None => words(line).next(),
    }
}

/// Whether its line, or the one that introduces its list, names this file.
fn is_placed_in(document: &Document, finding: &Finding, file: &str) -> bool {
    let line = document.line_at(finding.span.start);
    let mut lines = [line].into_iter().chain(document.lead_in(line));
    !file.is_empty() && lines.any(|it| document.line_text(it).contains(file))
}
