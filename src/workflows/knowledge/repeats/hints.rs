//! The lines that no rule lists, and that are likeliest to be stale all the same.
//!
//! A rule knows one shape of change, and pages keep finding new ones. This knows none: it asks what
//! each line, its section and its list are bound to on the page, and whether that has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::super::compare::{Revision, quotes};
use super::super::listed::{MOST_HINTS, PARALLEL, SAME_SUBJECT, Touch};
use super::super::passages::{Kind, place};
use super::Repeats;
use super::bonds::Bonds;
use super::index::{Index, best};
use super::nearest::Nearest;
use super::statements::Statement;
use crate::engine::document::Zone;

/// For one change of a page.
const MOST_LISTS: usize = 2;
/// To list more than one line in so many is to say no more than "read the file".
const LINES_FOR_ONE: usize = 5;
/// Only so many candidates are checked for being up to date.
const SHORTLIST: usize = 40;

// Logistic regressions on model-labelled lines gave these. Their sum is the log odds of being stale.
const BASE: f64 = -6.5;
const LEAST_ODDS: f64 = -5.0;
/// What it shares with both sides of one revision.
const OVERLAP: f64 = 3.8;
/// It is like a line that a rule lists.
const KIN: f64 = 4.2;
/// It has two words in a row that the page dropped.
const DROPPED: f64 = 2.9;
/// It is like a passage that stayed.
const KEPT: f64 = -3.2;
/// The lines of its section are bound to a section that changed.
const SECTION: f64 = 2.7;
/// A large change shares words with any line.
const SIZE: f64 = -0.5;

// The same for a list as a whole.
const LIST_BASE: f64 = -7.6;
const LEAST_LIST_ODDS: f64 = -5.0;
/// Its entries are bound to a part of the page that changed.
const LIST_BOND: f64 = 6.3;
/// A long list is meant to be whole, and a code block is often a recipe.
const LIST_LENGTH: f64 = 1.0;
const LIST_IN_CODE: f64 = -1.7;

type Place = (String, usize);

/// The reason for a line of which no more is known than that it is near.
pub(super) fn hint(revision: Revision) -> String {
    let fate = match (revision.old, revision.new) {
        (None, _) => "is new",
        (_, None) => "is gone",
        _ => "has changed",
    };
    format!("{SAME_SUBJECT} {fate}")
}

impl Statement<'_> {
    pub(super) fn place(&self) -> Place {
        (self.document.path.clone(), self.line.number)
    }
}

impl Repeats<'_> {
    /// Each with the revision that it is nearest to. Those in `told` have a reason already.
    pub(crate) fn hints(
        &self,
        revisions: &[Revision],
        nearest: &Nearest,
        told: &BTreeSet<Place>,
    ) -> Vec<(Revision, Touch)> {
        let room = (nearest.lines / LINES_FOR_ONE).saturating_sub(told.len());
        if revisions.is_empty() || room == 0 {
            return Vec::new();
        }
        let bonds = Bonds::new(self, revisions);
        let mut found = self.parallel_lists(&bonds, told);
        found.extend(self.near_lines(revisions, nearest, &bonds, told));
        found.sort_by(|one, other| other.1.rank.total_cmp(&one.1.rank));
        let mut seen = HashSet::new();
        found.retain(|(_, it)| seen.insert((it.file.clone(), it.line)));
        found.truncate(room);
        found
    }

    fn near_lines(
        &self,
        revisions: &[Revision],
        nearest: &Nearest,
        bonds: &Bonds,
        told: &BTreeSet<Place>,
    ) -> Vec<(Revision, Touch)> {
        let both = revisions.iter().map(|&it| self.terms_of(it));
        let both: Vec<_> = both.map(|[was, now]| was | now).collect();
        let changed = Index::new(self, both.iter());
        let listed = self
            .statements
            .iter()
            .filter(|it| told.contains(&it.place()));
        let listed = Index::new(self, listed.map(|it| &it.terms.all));
        let mut sections: HashMap<_, [f64; 2]> = HashMap::new();
        for (it, bond) in self.statements.iter().zip(&bonds.all) {
            let sums = sections.entry((&it.document.path, it.line.heading));
            let sums = sums.or_insert([0.0, 1.0]);
            *sums = [sums[0] + bond.section, sums[1] + 1.0];
        }
        let sides = revisions
            .iter()
            .flat_map(|it| it.old.into_iter().chain(it.new));
        let size = (sides.count() as f64).ln();
        let mut rated: Vec<(&Statement, Revision, f64)> = Vec::new();
        for (at, it) in self.statements.iter().enumerate() {
            let closest = best(changed.overlaps(&it.terms.all));
            let Some((closest, overlap)) = closest.filter(|_| !told.contains(&it.place())) else {
                continue;
            };
            let kin = best(listed.likenesses(&it.terms.all)).map_or(0.0, |it| it.1);
            let [sum, count] = sections[&(&it.document.path, it.line.heading)];
            let dropped = nearest.dropped.get(&at).copied().unwrap_or_default();
            let odds = BASE
                + OVERLAP * overlap.ln_1p()
                + KIN * kin
                + DROPPED * dropped
                + KEPT * bonds.all[at].kept
                + SECTION * sum / count
                + SIZE * size;
            // A title claims nothing.
            if it.line.zone != Zone::Heading && odds >= LEAST_ODDS {
                rated.push((it, revisions[closest], odds));
            }
        }
        rated.sort_by(|one, other| other.2.total_cmp(&one.2));
        let mut seen = HashSet::new();
        let open = rated
            .into_iter()
            .take(SHORTLIST)
            .filter(|&(it, revision, _)| {
                !self.is_in_step(it, revision)
                    && !self.is_old_news(revision)
                    && seen.insert(it.place())
            });
        let touch = |(it, revision, odds): (&Statement, Revision, f64)| {
            let touch = Touch::new(it.document, it.line, hint(revision));
            self.weak(touch, revision, odds)
        };
        open.take(MOST_HINTS).map(touch).collect()
    }

    /// One line of each table, list or code block whose entries are bound to a part that changed.
    fn parallel_lists(&self, bonds: &Bonds, told: &BTreeSet<Place>) -> Vec<(Revision, Touch)> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (it, bond) in self.statements.iter().zip(&bonds.all) {
            let (kind, start) = place(it.document, it.line);
            if matches!(kind, Kind::Row | Kind::Item | Kind::Code) {
                let list = lists.entry((&it.document.path, kind, start)).or_default();
                list.push((it, bond.part));
            }
        }
        let mut rated = Vec::new();
        for ((_, kind, _), entries) in lists {
            let mut parts: BTreeMap<_, f64> = BTreeMap::new();
            for (part, firmness) in entries.iter().filter_map(|it| it.1) {
                *parts.entry(part).or_default() += firmness;
            }
            let length = entries.len() as f64;
            let bond = parts.values().sum::<f64>() / (length + 1.0);
            let odds = LIST_BASE
                + LIST_BOND * bond
                + LIST_LENGTH * length.ln()
                + LIST_IN_CODE * f64::from(kind == Kind::Code);
            let is_told = entries.iter().any(|it| told.contains(&it.0.place()));
            let is_list = entries
                .iter()
                .any(|it| it.0.line.number != entries[0].0.line.number);
            let part = best(parts).filter(|_| is_list && !is_told);
            let entries: Vec<&Statement> = entries.into_iter().map(|it| it.0).collect();
            if let Some((part, _)) = part.filter(|_| odds >= LEAST_LIST_ODDS) {
                rated.push((entries, kind, &bonds.revisions[&part], odds));
            }
        }
        rated.sort_by(|one, other| other.3.total_cmp(&one.3));
        let rated = rated.into_iter().take(SHORTLIST);
        let found = rated.filter_map(|it| self.parallel(&it.0, it.1, it.2, it.3));
        found.take(MOST_LISTS).collect()
    }

    /// The revision that a list follows least, at the entry that is most like it.
    fn parallel(
        &self,
        entries: &[&Statement],
        kind: Kind,
        revisions: &[Revision],
        odds: f64,
    ) -> Option<(Revision, Touch)> {
        let own: BTreeSet<&String> = entries.iter().flat_map(|it| &it.terms.all).collect();
        let lag = |&revision: &Revision| {
            let [was, now] = self.terms_of(revision);
            let lacked = now.difference(was).filter(|it| !own.contains(it));
            let dropped = was.difference(now).filter(|it| own.contains(it));
            // A new entry comes first, since the other lines can only be hints on their own words.
            let weight = self.sum(lacked.chain(dropped));
            (revision, weight * if was.is_empty() { 2.0 } else { 1.0 })
        };
        let open = revisions.iter().take(SHORTLIST);
        let open = open.filter(|&&it| !self.is_old_news(it));
        let (revision, _) = best(open.map(lag)).filter(|it| it.1 > 0.0)?;
        let [was, now] = self.terms_of(revision);
        let both = was | now;
        let shared = |it: &Statement| self.sum(it.terms.all.intersection(&both));
        let (entry, _) = best(entries.iter().map(|&it| (it, shared(it))))?;
        let form = match kind {
            Kind::Row => "table",
            Kind::Code => "code block",
            _ => "list",
        };
        let fate = match (revision.old, revision.new) {
            (None, _) => "something is new",
            (_, None) => "something is gone",
            _ => "something has changed",
        };
        let reason = format!("its {form} {PARALLEL} {fate}");
        let touch = Touch::new(entry.document, entry.line, reason);
        Some(self.weak(touch, revision, odds))
    }

    /// With its evidence, and ranked below every line that a rule lists.
    fn weak(&self, touch: Touch, revision: Revision, odds: f64) -> (Revision, Touch) {
        let (old, new) = self.comparison.sides(revision);
        let rank = 0.1 / (1.0 + (-odds).exp());
        (revision, Touch { rank, ..touch }.quoting(quotes(old, new)))
    }
}
