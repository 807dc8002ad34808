//! What history must show before an edit of one copy is called a lag of the other: that the two are
//! kept equal, and that the edit is of an ordinary sort. An edit is one commit's, and is held whole.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::overlap;
use super::own_lines::TELLING_LENGTH;
use super::versions::State;
use super::{Difference, Hold, Kind, Lag, Sign};
use crate::engine::merge::has_words;

/// Copies that began with less of the longer one in common must have shared an edit since.
const EQUAL_PERCENT: usize = 75;
/// Once may be an oversight.
pub(super) const TIMES_LEFT_OUT: usize = 2;
/// So many lines may be added to any text, or cut from it. More must not double it.
const FEW_LINES: usize = 20;
/// In place of a step, for a line that only changed its place.
const MOVED: usize = usize::MAX;

/// A place at which one copy was edited.
pub(super) struct Place<'t> {
    pub leader: usize,
    pub lines: [Vec<&'t str>; 2],
    pub role: Role,
    /// What its text suggests, and after `weigh` also what its history does.
    pub sign: Option<Sign>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Edit,
    /// Only spacing or a tool's name changed, or the other copy has the text elsewhere.
    Passed,
    Generated,
}

/// The versions of two copies, oldest first. A step leads from the version with its index to the next.
struct Record<'t> {
    states: &'t [State],
    /// How evidence names the first of them.
    start: String,
    /// For each copy and version, how often each line with words stands in it.
    counts: [Vec<FxHashMap<&'t str, usize>>; 2],
    /// For each copy, the commits in which it got an edit that the other has too.
    shared_edits: [Vec<usize>; 2],
}

impl<'t> Record<'t> {
    fn read(states: &'t [State], start: &str) -> Self {
        let counts = [0, 1].map(|side| {
            Vec::from_iter(states.iter().map(|state| {
                let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
                let lines = state.texts()[side].as_str().lines();
                for line in lines.filter(|line| has_words(line)) {
                    *counts.entry(line).or_default() += 1;
                }
                counts
            }))
        });
        let shared_edits = [0, 1].map(|side| {
            let (own, other) = (&counts[side], &counts[1 - side]);
            let is_shared = |&step: &usize| {
                let mut came = (own[step + 1].keys()).filter(|it| !own[step].contains_key(*it));
                states[step + 1].is_committed && came.any(|it| other[step + 1].contains_key(it))
            };
            (0..states.len() - 1).filter(is_shared).collect()
        });
        Self {
            states,
            start: start.to_owned(),
            counts,
            shared_edits,
        }
    }

    /// How often that copy has the line today.
    fn times(&self, side: usize, line: &str) -> Option<usize> {
        self.counts[side].last()?.get(line).copied()
    }

    /// For each line that differs here, the step that made it so, and whether it came or went.
    fn changes(&self, place: &Place<'t>) -> Vec<(usize, bool)> {
        let [new, old] = [place.leader, 1 - place.leader].map(|side| {
            let lines = place.lines[side].iter().copied();
            FxHashSet::from_iter(lines.filter(|line| has_words(line)))
        });
        let change = |line: &&str| {
            let mut pairs = self.counts[place.leader].windows(2);
            let step = pairs.rposition(|pair| pair[0].get(line) != pair[1].get(line));
            // A line that both have as often was moved, and came long before that.
            let step = step.filter(|_| self.times(0, line) != self.times(1, line));
            (step.unwrap_or(MOVED), new.contains(line))
        };
        match new == old && !new.is_empty() {
            true => vec![(MOVED, true)],
            false => new.symmetric_difference(&old).map(change).collect(),
        }
    }

    /// Whether the other copy has a line here that the edited one never had.
    fn is_contested(&self, place: &Place<'t>) -> bool {
        let mut theirs = (place.lines[1 - place.leader].iter()).filter(|line| has_words(line));
        let versions = &self.counts[place.leader];
        theirs.any(|line| !versions.iter().any(|it| it.contains_key(line)))
    }

    /// Whether this only adds a passage that the other copy has as often, apart from `replaced` lines.
    fn is_there(&self, place: &Place<'t>, replaced: &FxHashSet<&str>) -> bool {
        let worded = |side: usize| place.lines[side].iter().filter(|line| has_words(line));
        let side = place.leader;
        worded(1 - side).next().is_none()
            && worded(side).any(|line| line.trim().len() >= TELLING_LENGTH)
            && worded(side).all(|&line| {
                !replaced.contains(line) && self.times(1 - side, line) >= self.times(side, line)
            })
    }

    fn began_equal(&self) -> bool {
        let [one, other] = self.states[0].texts();
        let (shared, [_, longer]) = overlap(one, other);
        shared * 100 >= longer * EQUAL_PERCENT
    }

    /// Why the edit of this step, which left its copy `growth` lines longer, is not known to be for both.
    fn doubt(
        &self,
        side: usize,
        step: usize,
        growth: isize,
        referral: Option<usize>,
        kind: Kind,
    ) -> Option<Sign> {
        let has_precedent = self.shared_edits.iter().flatten().any(|&it| it < step);
        if !has_precedent && !self.began_equal() {
            return Some(Sign::NeverKept(self.start.clone()));
        }
        let had = self.counts[side].get(step)?.len();
        let since = self.shared_edits[1 - side].iter().filter(|&&it| it > step);
        let size = growth.unsigned_abs();
        // Part of a cut may lie in a conflict, which `growth` leaves out.
        let shrunk = had.saturating_sub(self.counts[side][step + 1].len());
        let cut = shrunk.max(growth.min(0).unsigned_abs());
        match kind {
            _ if since.count() >= TIMES_LEFT_OUT => Some(Sign::LeftOut),
            _ if cut > FEW_LINES => Some(Sign::Cut),
            Kind::Instructions if size > had.max(FEW_LINES) => Some(Sign::Doubled),
            Kind::Instructions if !has_precedent => {
                referral.map(|line| Sign::Referred(line, self.start.clone()))
            }
            _ => None,
        }
    }
}

/// Gives a sign to each place that history does not vouch for. `states` start with the oldest.
/// `referrals` has for each copy the line at which the other sends its reader there, if that was not edited before `states`.
pub(super) fn weigh<'t>(
    places: &mut [Place<'t>],
    states: &'t [State],
    start: &str,
    referrals: [Option<usize>; 2],
    kind: Kind,
) {
    let record = Record::read(states, start);
    for (side, referral) in referrals.into_iter().enumerate() {
        let mut own = Vec::from_iter(places.iter_mut().filter(|it| it.leader == side));
        let replaced = FxHashSet::from_iter(own.iter().flat_map(|it| &it.lines[1 - side]).copied());
        for place in own.iter_mut().filter(|it| it.role == Role::Edit) {
            if record.is_there(place, &replaced) {
                (place.role, place.sign) = (Role::Passed, None);
            } else if place.sign.is_none() && record.is_contested(place) {
                place.sign = Some(Sign::Contested);
            }
        }
        let changes = Vec::from_iter(own.iter().map(|it| record.changes(it)));
        let mut growth: BTreeMap<usize, isize> = BTreeMap::new();
        for (place, changes) in own.iter().zip(&changes) {
            for &(step, came) in changes.iter().filter(|_| place.role == Role::Edit) {
                *growth.entry(step).or_default() += if came { 1 } else { -1 };
            }
        }
        // A new block may bring its heading along, and text that went may have moved into a block.
        let is_of_a_block = |step: usize, growth: isize| {
            own.iter().zip(&changes).any(|(place, changes)| {
                let is_new = || !place.lines[1 - side].iter().any(|it| has_words(it));
                place.role == Role::Generated
                    && changes.iter().any(|it| it.0 == step)
                    && (growth < 0 || is_new())
            })
        };
        let doubt = |(step, growth): (usize, isize)| {
            let sign = is_of_a_block(step, growth).then_some(Sign::WithGenerated);
            Some((
                step,
                sign.or_else(|| record.doubt(side, step, growth, referral, kind))?,
            ))
        };
        let doubts: BTreeMap<usize, Sign> = growth.into_iter().filter_map(doubt).collect();
        let steps = changes.iter().map(|it| it.iter().map(|(step, _)| *step));
        let steps = Vec::from_iter(steps.map(BTreeSet::from_iter));
        for (place, steps) in own.iter_mut().zip(&steps) {
            place.sign = match place.role {
                Role::Generated => None,
                Role::Edit => (place.sign.take())
                    .or_else(|| steps.iter().find_map(|it| doubts.get(it).cloned())),
                Role::Passed => place.sign.take(),
            };
        }
        hold_whole(&mut own, &steps);
    }
}

/// A part of an edit may make no sense alone, so a sign holds for every place of the same steps.
fn hold_whole(places: &mut [&mut Place], steps: &[BTreeSet<usize>]) {
    let mut held: BTreeMap<usize, Sign> = BTreeMap::new();
    for (place, steps) in places.iter().zip(steps) {
        let Some(sign) = place.sign.clone() else {
            continue;
        };
        // Where two edits meet, the sign may be of either.
        let is_theirs = steps.len() == 1 || sign == Sign::Entangled;
        let sign = if is_theirs { sign } else { Sign::Attached };
        for &step in steps {
            let known = held.entry(step).or_insert_with(|| sign.clone());
            if *known == Sign::Attached || sign == Sign::Entangled {
                *known = sign.clone();
            }
        }
    }
    let is_any_held = places.iter().any(|it| it.sign.is_some());
    loop {
        let known = held.len();
        for (place, steps) in places.iter_mut().zip(steps) {
            let signs = Vec::from_iter(steps.iter().filter_map(|it| held.get(it).cloned()));
            place.sign = match signs.first() {
                _ if signs.contains(&Sign::Entangled) => Some(Sign::Entangled),
                // A fence or a rule belongs to some edit, and nothing says to which.
                None if steps.is_empty() && is_any_held => {
                    place.sign.take().or(Some(Sign::Attached))
                }
                first => place.sign.take().or_else(|| first.cloned()),
            };
            for &step in steps.iter().filter(|_| !signs.is_empty()) {
                held.entry(step).or_insert(Sign::Attached);
            }
        }
        if held.len() == known {
            return;
        }
    }
}

/// What is in doubt for one copy must not reach it by way of a third.
pub(super) fn hold_for_every_source(lags: &mut [Lag]) {
    // An empty line stands for a whole file or skill.
    let lines = |difference: &Difference| -> Vec<String> {
        let Some([one, other]) = &difference.excerpts else {
            return vec![String::new()];
        };
        let [one, other] = [one, other].map(|it| FxHashSet::from_iter(&it.lines));
        let differing = one.symmetric_difference(&other).filter(|it| has_words(it));
        differing.map(|it| (*it).clone()).collect()
    };
    let mut doubted: FxHashMap<(String, String), String> = FxHashMap::default();
    for lag in &*lags {
        for difference in &lag.differences {
            if let (Some(Hold::Unsure(sign)), Some(side)) = (&difference.hold, difference.leader)
                && matches!(
                    sign,
                    Sign::Idle
                        | Sign::Retired
                        | Sign::Succeeded(_)
                        | Sign::LeftOut
                        | Sign::NeverKept(_)
                        | Sign::Reverted { .. }
                        | Sign::Selective
                        | Sign::PassedBy(_)
                )
            {
                let entry = |line| {
                    let (path, source) = (lag.paths[1 - side].clone(), lag.paths[side].clone());
                    ((path, line), source)
                };
                doubted.extend(lines(difference).into_iter().map(entry));
            }
        }
    }
    for lag in lags.iter_mut().filter(|_| !doubted.is_empty()) {
        for side in 0..2 {
            let is_plain = |it: &Difference| it.leader == Some(side) && it.hold.is_none();
            let mut own = lag
                .differences
                .iter()
                .filter(|it| is_plain(it))
                .flat_map(lines);
            let is_doubted = own.any(|line| {
                let found = doubted.get(&(lag.paths[1 - side].clone(), line));
                found.is_some_and(|source| *source != lag.paths[side])
            });
            let held = lag.differences.iter_mut();
            for difference in held.filter(|it| is_doubted && is_plain(it)) {
                difference.hold_for(Hold::Unsure(Sign::Elsewhere));
            }
        }
    }
}
