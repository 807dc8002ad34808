//! Lists of variables, flags or folders that lack one which the page has gained. Such a name shows
//! its kind by its form, so the page and the file may each list it in any way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::super::affected::Affected;
use super::super::compare::Comparison;
use super::super::listed::Touch;
use super::super::passages::{Kind, Passage, place};
use super::super::tokens::words;
use crate::engine::document::{Document, Line};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Flag,
    Variable,
    Folder,
}

/// A code block, a table or a list, and the kind of name that is read from it.
type Run = (Kind, usize, Family);
/// The entries of one file, by run.
type Runs<'a> = BTreeMap<Run, Vec<(&'a Line, &'a str)>>;

#[derive(Default)]
pub(super) struct Families<'a> {
    /// The names that open an entry of the old page, and the variables anywhere on it.
    old: BTreeSet<&'a str>,
    new: BTreeMap<Run, BTreeSet<&'a str>>,
    files: Vec<(&'a Document, Runs<'a>)>,
}

impl<'a> Families<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &'a Comparison) -> Self {
        let mut found = Self::default();
        for passage in &comparison.old {
            let entry = opening(passage.kind, &passage.text);
            found.old.extend(entry.map(|it| it.0));
            found.old.extend(variables(&passage.text));
        }
        for passage in &comparison.new {
            if let Some((name, family)) = opening(passage.kind, &passage.text) {
                let run = (passage.kind, passage.group, family);
                found.new.entry(run).or_default().insert(name);
            }
        }
        for document in &affected.documents {
            let mut runs: BTreeMap<Run, Vec<_>> = BTreeMap::new();
            for line in &document.lines {
                let (kind, start) = place(document, line);
                if let Some((name, family)) = opening(kind, document.line_text(line)) {
                    let run = runs.entry((kind, start, family)).or_default();
                    run.push((line, name));
                }
            }
            found.files.push((document, runs));
        }
        found
    }

    /// For each name that a passage brings in, the list of each file that has most of its peers.
    pub(super) fn lacking(&self, passage: &'a Passage) -> Vec<Touch> {
        let is_new = |name: &&str| !self.old.contains(name);
        let mut touches = Vec::new();
        let entry = opening(passage.kind, &passage.text).filter(|it| is_new(&it.0));
        if let Some((name, family)) = entry {
            let beside = self.new.get(&(passage.kind, passage.group, family));
            let peers = beside.map(|all| all & &self.old).unwrap_or_default();
            touches.extend(self.lists(name, &peers, peers.len()));
        }
        // Variables with one prefix belong together, wherever on the page each stands.
        for name in variables(&passage.text).filter(is_new) {
            let is_peer =
                |it: &&str| is_variable(it) && it.split('_').next() == name.split('_').next();
            let peers = self.old.iter().copied().filter(is_peer).collect();
            touches.extend(self.lists(name, &peers, 0));
        }
        touches
    }

    /// `whole` is how many peers the page lists together. A list must have half of them.
    fn lists(&self, name: &str, peers: &BTreeSet<&str>, whole: usize) -> Vec<Touch> {
        let fullest = |(document, runs): &(&Document, Runs<'a>)| {
            let lists = runs.values().filter_map(|run| {
                let own = BTreeSet::from_iter(run.iter().map(|it| it.1));
                let known = own.iter().filter(|it| peers.contains(**it)).count();
                let is_it =
                    (known > 2 || (known == 2 && whole == 2)) && known * 2 >= own.len().max(whole);
                is_it.then_some((known, run.last()?.0))
            });
            let (_, line) = lists.max_by_key(|it| it.0)?;
            let reason = format!("the page now has `{name}`, and this list does not");
            let is_there = runs.values().flatten().any(|it| it.1 == name);
            Touch::lacking(document, line, name, false, reason).filter(|_| !is_there)
        };
        self.files.iter().filter_map(fullest).collect()
    }
}

/// The name that a line of code, a row or an item opens with, after any markup or short flag.
pub(super) fn opening(kind: Kind, text: &str) -> Option<(&str, Family)> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^(?:[0-9]+[.)] |export |- |[^\w-])*(?:-\w`?, `?)?((?:--)?[A-Za-z_][\w.-]*(?:/\w?)?)",
        )
        .expect("a valid pattern")
    });
    let text = Some(text).filter(|_| matches!(kind, Kind::Code | Kind::Row | Kind::Item))?;
    let name = OPENING.captures(text)?.get(1)?.as_str();
    let family = match name {
        _ if name.starts_with("--") => Family::Flag,
        _ if name.ends_with('/') => Family::Folder,
        _ if is_variable(name) => Family::Variable,
        _ => return None,
    };
    Some((name, family))
}

fn variables(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|it| is_variable(it))
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.contains('_')
        && !name.ends_with('_')
        && !name.contains(|c: char| c.is_lowercase() || ".-/".contains(c))
}
