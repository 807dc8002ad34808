//! Keeps instructions and skills that exist twice in step, or makes one stand for the other.

mod carry;
mod gaps;
mod keep;
pub(crate) mod link;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::engine::capabilities::review::widening;
use crate::engine::copies::{self, Copies, Difference, Hold, Lag, Reach, Sign, Survey, Synced};
use crate::engine::near_miss::{did_you_mean, nearest};
use crate::engine::path;
use crate::engine::plan::{self, Changes, FileWrite, Rules};
use crate::engine::repo::{Overlay, Repo};
use crate::engine::suppressions::IgnoreRule;
use carry::Carrier;
use gaps::gaps;
pub(crate) use gaps::{Gap, State};

/// Paths start at the repository's root, and each may be a file or a folder.
#[derive(Default)]
pub(crate) struct Options {
    /// Only the copies of what is at or below these.
    pub only: Vec<String>,
    /// The sides that are right where a person must choose.
    pub take: Vec<String>,
    pub allow_grants: bool,
    /// A side that is taken replaces the other whole, where its edit cannot be carried by itself.
    pub overwrite: bool,
    /// Where each copy added lines at one place, all are kept, those of the taken side first. Nothing else is settled.
    pub both: bool,
    /// A link may give a tool the original's wording of a line that names another tool.
    pub reword: bool,
    pub ignores: Vec<IgnoreRule>,
    pub synced: Synced,
    /// The fingerprints of edits that a person has turned down.
    pub refused: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{path} is not a copy of anything, and holds none{}", did_you_mean(meant.as_deref()))]
    NoCopy { path: String, meant: Option<String> },
    #[error(
        "{0} is no side of a conflict, a deletion or an edit that may be meant, so there is nothing to take"
    )]
    NothingToTake(String),
    #[error(
        "{0} and its copy have not each added lines at one place, so --both has nothing to keep"
    )]
    NothingToJoin(String),
    #[error("--take names both {0} and {1}, which differ")]
    BothTaken(String, String),
    #[error(
        "{0} has changes that git does not have, so it is not deleted or replaced; commit them first"
    )]
    Uncommitted(String),
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub copies: Vec<Copies>,
    /// Whether some of them differ, be it from the start or on purpose.
    pub may_differ: bool,
    /// What is out of step now, and what still is after `changes`.
    pub before: Vec<Gap>,
    pub after: Vec<Gap>,
    pub changes: Changes,
    pub carried: Vec<Carried>,
    pub notes: Vec<String>,
    pub history_ran_out: bool,
}

impl Outcome {
    /// Every copy of each file that `changes` write.
    pub(crate) fn copies_of_written(&self) -> BTreeSet<String> {
        let mut files = BTreeSet::new();
        for FileWrite { path, .. } in &self.changes.writes {
            for Copies { paths, .. } in &self.copies {
                if let Some(own) = paths.iter().find(|it| holds(it, path)) {
                    files.extend(paths.iter().map(|it| format!("{it}{}", &path[own.len()..])));
                }
            }
        }
        files
    }
}

/// What `changes` do to one file, or to a whole skill that comes or goes.
#[derive(Debug, Serialize)]
pub(crate) struct Carried {
    pub path: String,
    pub source: String,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Deed {
    Added,
    Updated,
    Deleted,
}

/// What a sync leaves alone.
#[derive(Default)]
struct Barred {
    /// Files with a conflict, skills of which a part is held, and their other copies.
    places: BTreeSet<String>,
    /// The conflicts that only show once an edit has been carried from a third copy.
    late: Vec<Lag>,
    /// Skills that would gain something, with the gains.
    grants: BTreeMap<String, Vec<String>>,
}

impl Barred {
    fn gains(&self, place: &str) -> Option<&Vec<String>> {
        path::ancestors(place).find_map(|folder| self.grants.get(folder))
    }

    fn has(&self, place: &str) -> bool {
        is_among(&self.places, place) || self.gains(place).is_some()
    }

    /// Returns whether there is anything new.
    fn add_conflicts(&mut self, repo: &dyn Repo, lags: &[Lag], options: &Options) -> bool {
        let known = self.places.len();
        let wholes = |lag: &Lag| {
            [0, 1].map(|side| {
                let place = lag.paths[side].as_str();
                copies::skill_of(repo, place).unwrap_or(place).to_owned()
            })
        };
        let is_open = |lag: &&Lag| (lag.differences.iter()).any(|it| options.bars(repo, lag, it));
        (self.places).extend(lags.iter().filter(is_open).flat_map(wholes));
        // A third copy would get one side of the conflict, by chance.
        let involved = |lag: &&Lag| lag.paths.iter().any(|it| is_among(&self.places, it));
        let others: Vec<&Lag> = lags.iter().filter(involved).collect();
        self.places.extend(others.into_iter().flat_map(wholes));
        self.places.len() > known
    }

    fn add_grants(&mut self, repo: &dyn Repo, after: &dyn Repo, writes: &[FileWrite]) -> bool {
        let known = self.grants.len();
        for write in writes {
            let before = repo.text(&write.path).ok();
            if let Some(found) = widening(after, &write.path, before.as_ref().map(|it| it.as_str()))
            {
                let skill = copies::skill_of(after, &write.path).unwrap_or(&write.path);
                let gains = self.grants.entry(skill.to_owned()).or_default();
                gains.extend(found.gains);
            }
        }
        self.grants.len() > known
    }
}

impl Options {
    fn survey(&self, repo: &dyn Repo) -> Survey {
        self.survey_of(repo, &|_| true)
    }

    /// What `found` becomes once these files are written. The rest is not compared again.
    fn lags_after(&self, repo: &dyn Repo, found: &[Lag], written: &[&str]) -> Vec<Lag> {
        let mut families = BTreeSet::from_iter(written.iter().map(|it| copies::family(it)));
        // Whether a skill is missed depends on what else its mirror has.
        let paths = found.iter().flat_map(|lag| &lag.paths);
        let missing = paths.filter(|it| !repo.tree().contains(it));
        families.extend(missing.map(|it| copies::family(it)));
        // So does whether a file is needed.
        let has_needs = |lag: &&Lag| lag.differences.iter().any(|it| !it.needs.is_empty());
        let dependent = found.iter().filter(has_needs);
        families.extend(dependent.map(|it| copies::family(&it.paths[0])));
        let is_stale = |place: &str| families.contains(&copies::family(place));
        let mut lags = self.survey_of(repo, &is_stale).lags;
        lags.extend(found.iter().filter(|it| !is_stale(&it.paths[0])).cloned());
        lags
    }

    fn survey_of(&self, repo: &dyn Repo, is_wanted: &dyn Fn(&str) -> bool) -> Survey {
        let mut survey = copies::survey(repo, Reach::Whole, &self.ignores, &self.synced, is_wanted);
        (survey.copies).retain(|copies| self.selects(&copies.paths));
        // What is named stands for all of its copies, also between two that are not named.
        let is_selected = |place: &String| {
            let mut sets = survey.copies.iter().map(|it| &it.paths);
            sets.any(|paths| {
                let inner = paths
                    .iter()
                    .find_map(|it| place.strip_prefix(it.as_str()).filter(|_| holds(it, place)));
                inner.is_some_and(|inner| {
                    self.selects(&Vec::from_iter(
                        paths.iter().map(|it| format!("{it}{inner}")),
                    ))
                })
            })
        };
        (survey.lags).retain(|lag| self.selects(&lag.paths) || lag.paths.iter().all(is_selected));
        survey
    }

    fn selects<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> bool {
        let is_named = |place: &String| self.only.iter().any(|named| meets(named, place));
        self.only.is_empty() || paths.into_iter().any(is_named)
    }

    fn takes(&self, place: &str) -> bool {
        self.take.iter().any(|named| holds(named, place))
    }

    /// The side of these two that a person has chosen.
    fn taken(&self, lag: &Lag) -> Option<usize> {
        (0..2).find(|&side| self.takes(&lag.paths[side]))
    }

    /// The same for one difference. What may be meant for one tool can be carried, but is never undone.
    fn chosen(&self, lag: &Lag, difference: &Difference) -> Option<usize> {
        self.taken(lag).filter(|&side| match difference.hold {
            Some(Hold::Unsure(_)) => {
                difference.leader == Some(side) && self.settles(lag, difference)
            }
            _ => self.settles(lag, difference),
        })
    }

    /// Whether `--take` settles it.
    fn settles(&self, lag: &Lag, difference: &Difference) -> bool {
        match difference.hold {
            _ if self.both => difference.can_join,
            Some(Hold::Unsure(Sign::Entangled)) => self.overwrite && can_overwrite(lag),
            Some(Hold::Conflict | Hold::Rewritten | Hold::Deleted | Hold::Unsure(_)) => true,
            _ => false,
        }
    }

    fn has_a_choice(&self, lag: &Lag) -> bool {
        lag.differences.iter().any(|it| self.settles(lag, it))
    }

    /// Whether these are two other copies of a file that overwrites. They hear from it alone, or its own
    /// lines would pass for an edit of the copy that it replaced.
    fn is_aside(&self, lag: &Lag) -> bool {
        let is_kin = |named: &String| copies::family(named) == copies::family(&lag.paths[0]);
        self.overwrite && self.taken(lag).is_none() && self.take.iter().any(is_kin)
    }

    /// Whether the rest must wait for this. A skill is carried whole or not at all.
    fn bars(&self, repo: &dyn Repo, lag: &Lag, difference: &Difference) -> bool {
        let is_in_skill =
            |place: &String| copies::skill_of(repo, place).is_some_and(|it| it != place);
        self.chosen(lag, difference).is_none()
            && !self.is_aside(lag)
            && match difference.hold {
                Some(Hold::Conflict) => true,
                Some(Hold::Unsure(Sign::Unneeded)) => false,
                // Whoever takes one side leaves the other its own edits.
                Some(Hold::Unsure(_))
                    if self
                        .taken(lag)
                        .is_some_and(|it| difference.leader != Some(it)) =>
                {
                    false
                }
                Some(Hold::Rewritten | Hold::Unsure(_)) => lag.paths.iter().all(is_in_skill),
                _ => false,
            }
    }

    /// A path that was mistyped must not pass for one with nothing to do.
    fn verify(&self, repo: &dyn Repo, survey: &Survey) -> Result<(), Error> {
        let in_lags = survey.lags.iter().flat_map(|lag| &lag.paths);
        let known = || (survey.copies.iter().flat_map(|it| &it.paths)).chain(in_lags.clone());
        let is_known = |named: &&String| {
            let is_there = repo.tree().contains(named);
            named.is_empty() || known().any(|it| holds(named, it) || (is_there && holds(it, named)))
        };
        if let Some(named) = self.only.iter().find(|named| !is_known(named)) {
            let all = copies::survey(repo, Reach::AtHand, &[], &self.synced, &|_| true).copies;
            let paths = all.iter().flat_map(|it| &it.paths).map(String::as_str);
            return Err(Error::NoCopy {
                path: named.clone(),
                meant: nearest(named, paths).map(str::to_owned),
            });
        }
        let mut open = (survey.lags.iter()).filter(|lag| self.has_a_choice(lag));
        match open.find(|lag| lag.paths.iter().all(|it| self.takes(it))) {
            Some(Lag {
                paths: [one, other],
                ..
            }) => Err(Error::BothTaken(one.clone(), other.clone())),
            None => Ok(()),
        }
    }
}

fn can_overwrite(lag: &Lag) -> bool {
    !(lag.differences.iter()).any(|it| matches!(it.hold, Some(Hold::Generated(_))))
}

fn is_entangled(difference: &Difference) -> bool {
    difference.hold == Some(Hold::Unsure(Sign::Entangled))
}

fn is_among(places: &BTreeSet<String>, place: &str) -> bool {
    path::ancestors(place).any(|it| places.contains(it))
}

/// Whether `place` is at or below `named`.
fn holds(named: &str, place: &str) -> bool {
    named == place || path::below(named, place).is_some()
}

fn meets(one: &str, other: &str) -> bool {
    holds(one, other) || holds(other, one)
}

fn with_writes<'a>(repo: &'a dyn Repo, writes: &[FileWrite]) -> Overlay<'a> {
    let files = writes.iter().map(|it| (it.path.clone(), it.after.clone()));
    Overlay::new(repo, files.collect())
}

/// Plans the edits that bring copies into step.
pub(crate) fn sync(repo: &dyn Repo, options: &Options) -> Result<Outcome, Error> {
    let found = options.survey(repo);
    options.verify(repo, &found)?;
    let mut barred = Barred::default();
    barred.add_conflicts(repo, &found.lags, options);
    let rules = Rules {
        refused: &options.refused,
        ..Rules::OPEN
    };
    let (mut sides, mut stopped) = (BTreeSet::new(), Vec::new());
    // Each turn bars more, so this ends.
    let (changes, left, carried, mut notes) = loop {
        let mut carrier = Carrier::new(repo, options, &barred);
        sides.extend(carrier.settle(&found.lags)?);
        let changes = plan::admit(repo, carrier.edits(), &rules);
        let (carried, notes) = (carrier.carried(&changes.writes), carrier.notes);
        if changes.writes.is_empty() {
            break (changes, found.lags.clone(), carried, notes);
        }
        let after = with_writes(repo, &changes.writes);
        if let Some((file, line)) = keep::first_loss(repo, &after, &changes.writes, &found, options)
        {
            let line = copies::quote(&line);
            stopped.push(format!(
                "{file} is not written: it would lose {line}, which no other copy ever had"
            ));
            let place = copies::skill_of(repo, file).unwrap_or(file);
            match barred.places.insert(place.to_owned()) {
                true => continue,
                false => break (Changes::default(), found.lags.clone(), Vec::new(), notes),
            }
        }
        let written = Vec::from_iter(changes.writes.iter().map(|it| it.path.as_str()));
        let left = options.lags_after(&after, &found.lags, &written);
        let widens = !options.allow_grants && barred.add_grants(repo, &after, &changes.writes);
        if widens {
            continue;
        }
        let known = barred.places.clone();
        if !barred.add_conflicts(&after, &left, options) {
            break (changes, left, carried, notes);
        }
        let is_new = |lag: &Lag| !lag.paths.iter().all(|it| is_among(&known, it));
        for mut lag in left.into_iter().filter(is_new) {
            let mut differences = std::mem::take(&mut lag.differences);
            differences.retain(|it| options.bars(&after, &lag, it));
            lag.differences = differences;
            barred.late.push(lag);
        }
    };
    let is_a_side = |named: &&String| sides.iter().any(|it| holds(named, it));
    if let Some(named) = options.take.iter().find(|named| !is_a_side(named)) {
        return Err(match options.both {
            true => Error::NothingToJoin(named.clone()),
            false => Error::NothingToTake(named.clone()),
        });
    }
    let unwritten = (changes.held.iter()).filter(|it| it.reason != plan::Hold::Refused);
    notes.extend(unwritten.map(|it| format!("{} is not written: {}", it.edit.file, it.reason)));
    notes.extend(found.notes.into_iter().chain(stopped));
    Ok(Outcome {
        may_differ: found.differing.iter().any(|it| options.selects([it])),
        copies: found.copies,
        before: gaps(repo, &found.lags, &barred, options),
        after: gaps(&with_writes(repo, &changes.writes), &left, &barred, options),
        changes,
        carried,
        notes: notes.into_iter().collect(),
        history_ran_out: repo.history_ran_out(),
    })
}
