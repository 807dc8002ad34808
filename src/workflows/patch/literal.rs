//! A section that the log gives word for word, and what becomes of the repository's own words in it.

use serde::Serialize;

use super::records::Record;
use super::section::{Section, normal};
use super::{Delta, DeltaOutcome, Project, Standing, State};
use crate::engine::document::Document;
use crate::engine::merge::{Conflict, has_words, merge_settling};

/// Shorter lines are alike by chance.
const SHORTEST_ALIKE: usize = 20;
const LEAST_LIKENESS: f64 = 0.7;
/// A line that is this much like another may be a rewording of it.
const LEAST_TRACE: f64 = 0.5;

/// The side that wins a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Log,
    Repository,
}

/// Lines that the repository and the log each want their own way.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Clash {
    pub repository: String,
    pub log: String,
}

/// A section before and after, with its heading.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Change {
    pub before: String,
    pub after: String,
}

struct Obstacle {
    state: State,
    reason: String,
    clashes: Vec<Clash>,
}

impl Obstacle {
    fn new(state: State, reason: impl ToString) -> Self {
        Self {
            state,
            reason: reason.to_string(),
            clashes: Vec::new(),
        }
    }

    fn conflict(reason: String, sides: Vec<(String, String)>) -> Self {
        let clash = |(repository, log)| Clash { repository, log };
        Self {
            clashes: sides.into_iter().map(clash).collect(),
            ..Self::new(State::Conflict, reason)
        }
    }
}

impl Project {
    /// The project with the delta's text in place, and recorded. `standing` learns how, or why not.
    pub(super) fn try_text(
        &self,
        delta: &Delta,
        take: Option<Side>,
        standing: &mut Standing,
    ) -> Option<Self> {
        let revised = match self.with_text(delta, take) {
            Ok(revised) => revised,
            Err(obstacle) => {
                (standing.state, standing.conflicts) = (obstacle.state, obstacle.clashes);
                standing.reason = Some(obstacle.reason);
                return None;
            }
        };
        let text = |it: &Self| it.given_section(delta).map_or(String::new(), |it| it.text);
        let (before, after) = (text(self), text(&revised));
        standing.change = (before != after).then_some(Change { before, after });
        (standing.state, standing.reason) = (State::Pending, None);
        standing.conflicts.clear();
        standing.amiss = false;
        Some(revised)
    }

    /// Like `try_text` for a delta that remains, and `standing` then says that it is applied.
    pub(crate) fn apply_text(
        &self,
        delta: &Delta,
        take: Option<Side>,
        standing: &mut Standing,
    ) -> Option<Self> {
        let revised = self.try_text(delta, take, standing)?;
        (standing.state, standing.applied_version) = (State::Applied, Some(delta.version.clone()));
        standing.outcome = Some(match standing.change {
            Some(_) => DeltaOutcome::Edited,
            None if revised.has_all_of(delta) => DeltaOutcome::AlreadySatisfied,
            None => DeltaOutcome::Kept,
        });
        Some(revised)
    }

    fn has_all_of(&self, delta: &Delta) -> bool {
        let mut given = filled(delta.text.as_deref().unwrap_or_default());
        let section = self.given_section(delta);
        section.is_ok_and(|own| given.all(|line| own.text.lines().any(|it| it == line)))
    }

    /// Why a text that is on record is not in the file, in its own words or in like ones.
    pub(super) fn absence(&self, delta: &Delta, record: &Record) -> Option<&'static str> {
        let text = record.text()?;
        match self.section_at(delta, &record.anchor) {
            Ok(section) => {
                let mut own = filled(&section.text).skip(1);
                let is_left = own.any(|line| resembles(line, &text, LEAST_TRACE));
                (!is_left).then_some("nothing of its text is left in the section")
            }
            Err(State::AnchorMissing) => Some("its heading is gone from the file"),
            Err(_) => None,
        }
    }

    /// A later version may reword the heading.
    fn given_section(&self, delta: &Delta) -> Result<Section<'_>, State> {
        match (self.section(delta), self.records.find(delta)) {
            (Err(State::AnchorMissing), Some(record)) => self.section_at(delta, &record.anchor),
            (found, _) => found,
        }
    }

    fn with_text(&self, delta: &Delta, take: Option<Side>) -> Result<Self, Obstacle> {
        let (text, anchor) = (
            delta.text.as_deref().unwrap_or_default(),
            delta.anchor.trim(),
        );
        let record = self.records.find(delta);
        let since = record.map_or("", |record| &record.version);
        let revised = match self.given_section(delta) {
            Ok(section) => {
                let own = normal(section.text.split_once('\n').unwrap_or_default().1);
                let mut earlier = delta.earlier.iter().rev();
                let base = (record.and_then(|record| record.text()))
                    .or_else(|| earlier.find(|text| place_of(text, &own).is_some()).cloned());
                let is_restored = take == Some(Side::Log)
                    && record.is_some_and(|record| self.absence(delta, record).is_some());
                let body = match base {
                    _ if is_restored => {
                        introduce(&own, text, None).unwrap_or_else(|| format!("{own}\n{text}"))
                    }
                    Some(base) => update(&base, &own, text, take).map_err(|sides| {
                        let reason = "the repository and the log have changed the same lines";
                        Obstacle::conflict(reason.to_owned(), sides)
                    })?,
                    None => introduce(&own, text, take).ok_or_else(|| {
                        let reason = "the section has some of this in its own words";
                        Obstacle::conflict(reason.to_owned(), vec![(own.clone(), text.to_owned())])
                    })?,
                };
                match body == own && section.text.lines().next().map(str::trim_end) == Some(anchor)
                {
                    true => Ok(self.clone()),
                    false => self.replacing(delta, &section, &format!("{anchor}\n\n{body}")),
                }
            }
            Err(State::AnchorMissing) if take == Some(Side::Repository) => Ok(self.clone()),
            Err(State::AnchorMissing) if record.is_some() && take.is_none() => {
                let reason = format!("the heading was removed or reworded after version {since}");
                let sides = vec![(String::new(), text.to_owned())];
                return Err(Obstacle::conflict(reason, sides));
            }
            Err(State::AnchorMissing) => match self.namesake(delta) {
                Some(line) => {
                    let reason = format!("line {line} is nearly that heading; make it exact");
                    return Err(Obstacle::new(State::AnchorMissing, reason));
                }
                None => self.appending(delta, &format!("{anchor}\n\n{text}")),
            },
            Err(state) => return Err(Obstacle::new(state, self.reason(delta, state))),
        };
        let mut revised = revised.map_err(|cause| Obstacle::new(State::Conflict, cause))?;
        revised.records.put(delta);
        Ok(revised)
    }

    /// The line of a heading that a reader would take for the anchor.
    fn namesake(&self, delta: &Delta) -> Option<usize> {
        let anchor = Document::parse("", delta.anchor.trim().into());
        let wanted = anchor.headings.first()?;
        let mut headings = self.files.get(&delta.file)?.headings.iter();
        let found = headings.find(|heading| {
            heading.level == wanted.level
                && heading.title.to_lowercase() == wanted.title.to_lowercase()
        });
        Some(found?.line + 1)
    }
}

/// Where `part` stands in `whole` as whole lines.
fn place_of(part: &str, whole: &str) -> Option<usize> {
    format!("\n{whole}").find(&format!("\n{part}"))
}

/// `own`, with the log's changes from `base` to `text`. An error holds the two sides of each conflict.
fn update(
    base: &str,
    own: &str,
    text: &str,
    take: Option<Side>,
) -> Result<String, Vec<(String, String)>> {
    if place_of(base, text).is_some() && place_of(text, own).is_some() {
        return Ok(own.to_owned());
    }
    // What was only added above or below is no change of the log's lines, however near it stands.
    if let Some(start) = place_of(base, own) {
        return Ok([&own[..start], text, &own[start + base.len()..]].concat());
    }
    let merged = merge_settling(base, own, text, &|conflict| settle(conflict, take));
    merged.map_err(|all| all.into_iter().map(|it| (it.ours, it.theirs)).collect())
}

/// Lines that both only added stay, the log's first, unless they would say one thing twice.
/// A side that is overruled keeps what it added beside the lines in conflict.
fn settle(conflict: &Conflict, take: Option<Side>) -> Option<String> {
    let Conflict {
        base, ours, theirs, ..
    } = conflict;
    let is_twice = filled(ours).any(|line| resembles(line, theirs, LEAST_LIKENESS));
    if base.trim().is_empty() && !is_twice {
        return Some(format!("{theirs}{ours}"));
    }
    let (winner, loser) = match take? {
        Side::Log => (theirs, ours),
        Side::Repository => (ours, theirs),
    };
    let (reworded, mut added): (Vec<&str>, Vec<&str>) =
        filled(loser).partition(|line| resembles(line, base, LEAST_TRACE));
    // Where a line has no likeness left, any of the new ones may stand for it.
    added.retain(|line| {
        reworded.len() >= filled(base).count() && !resembles(line, winner, LEAST_LIKENESS)
    });
    Some(winner.clone() + &String::from_iter(added.into_iter().flat_map(|line| [line, "\n"])))
}

fn filled(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| has_words(line))
}

fn resembles(line: &str, text: &str, least: f64) -> bool {
    filled(text).any(|other| strsim::sorensen_dice(line, other) >= least)
}

/// The first version, in a section that the repository wrote itself. `None` if it would say one thing twice.
fn introduce(own: &str, text: &str, take: Option<Side>) -> Option<String> {
    let mut lines = own.lines().filter(|line| !line.trim().is_empty());
    if take == Some(Side::Log) || lines.all(|line| text.lines().any(|given| given == line)) {
        return Some(text.to_owned());
    }
    if take == Some(Side::Repository) || place_of(text, own).is_some() {
        return Some(own.to_owned());
    }
    let is_long = |line: &&str| line.trim().len() >= SHORTEST_ALIKE;
    let is_alike = |line: &str| {
        let mut given = text.lines().filter(is_long);
        given.any(|given| strsim::sorensen_dice(line, given) >= LEAST_LIKENESS)
    };
    if own.lines().filter(is_long).any(is_alike) {
        return None;
    }
    // Between its own prose and its own subsections, so that nothing comes under another heading.
    let page = Document::parse("", format!("\n{own}").as_str().into());
    let first = page
        .headings
        .first()
        .map(|it| page.lines[it.line].span.start);
    let (prose, subsections) = own.split_at(first.map_or(own.len(), |at| at.saturating_sub(1)));
    let parts = [prose, text, subsections].map(normal).into_iter();
    Some(Vec::from_iter(parts.filter(|it| !it.is_empty())).join("\n"))
}
