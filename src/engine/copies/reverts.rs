//! An edit that brings back an earlier difference may undo a copying, and so be meant for one copy.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Sign;
use super::evidence::{Place, Role};
use super::likeness::resembles;
use super::past::Past;
use super::versions::State;
use super::wording::quote;
use crate::engine::capabilities::review::widening;
use crate::engine::merge::has_words;
use crate::engine::text::{Text, span_of};

/// How far the search goes beyond the start of the merge.
const MOST_VERSIONS: usize = 20;
const MOST_COMMITS: usize = 200;
/// More pairs of lines than this are not searched for a likeness.
const MOST_PAIRS: usize = 2_500;

/// Gives a sign to each edit that does so. `states` start with the oldest.
pub(super) fn mark(past: &Past, paths: [&str; 2], states: &[State], places: &mut [Place]) {
    let is_open = |place: &Place| place.role == Role::Edit && place.sign.is_none();
    let Some(first) = states.first().filter(|_| places.iter().any(is_open)) else {
        return;
    };
    let at = |age| Some((age, [past.text(age, paths[0])?, past.text(age, paths[1])?]));
    let ages = past.shortly_before(first.age, paths, MOST_COMMITS);
    let earlier: Vec<(usize, [Arc<Text>; 2])> = ages.take(MOST_VERSIONS).map_while(at).collect();
    let earlier = earlier
        .iter()
        .map(|(age, [one, other])| (*age, [&**one, &**other]));
    let newest_first = states
        .iter()
        .rev()
        .map(|it| (it.age, it.texts()))
        .chain(earlier);
    let (ages, versions): (Vec<usize>, Vec<[FxHashSet<&str>; 2]>) = newest_first
        .map(|(age, texts)| {
            (
                age,
                texts.map(|it| FxHashSet::from_iter(it.as_str().lines())),
            )
        })
        .unzip();
    // Each of `lines` comes with the copy that alone has it today.
    let revert = |lines: &[(usize, &str)]| {
        let &(side, line) = lines.first()?;
        let differs = |version: &[FxHashSet<&str>; 2], &(side, line): &(usize, &str)| {
            version[side].contains(line) && !version[1 - side].contains(line)
        };
        let mut before = (versions.iter().zip(&ages))
            .skip_while(|(it, _)| lines.iter().any(|at| differs(it, at)));
        let (_, &age) = before.find(|(it, _)| lines.iter().all(|at| differs(it, at)))?;
        Some(Sign::Reverted {
            at: past.moment(age).1,
            file: paths[side].to_owned(),
            line: quote(line.trim()),
        })
    };
    for place in places.iter_mut().filter(|it| is_open(it)) {
        let [new, old] = [place.leader, 1 - place.leader].map(|side| {
            let lines = place.lines[side].iter().copied();
            let alone = lines.filter(|it| has_words(it) && !versions[0][1 - side].contains(it));
            Vec::from_iter(alone.map(|line| (side, line)))
        });
        // New text beside a revert must not hide it, but a rewording is no revert.
        let is_searched = new.len() * old.len() <= MOST_PAIRS;
        let is_reworded = |line| is_searched && new.iter().any(|it| resembles(it.1, line));
        let dropped = Vec::from_iter(old.iter().copied().filter(|it| !is_reworded(it.1)));
        let sign = revert(&dropped).or_else(|| revert(&[new, old].concat()));
        if sign.is_some() && narrows(past, paths, states, place) != Some(true) {
            place.sign = sign;
        }
    }
}

/// Whether carrying it takes a grant away. One that was withdrawn must not live on in a copy.
fn narrows(past: &Past, paths: [&str; 2], states: &[State], place: &Place) -> Option<bool> {
    let side = 1 - place.leader;
    let (text, old) = (states.last()?.texts()[side].as_str(), &place.lines[side]);
    let start = span_of(text, old.first()?).start;
    let end = span_of(text, old.last()?).end;
    let new = place.lines[place.leader].join("\n");
    let after = [text.get(..start)?, &new, text.get(end..)?].concat();
    Some(widening(past.repo, paths[side], Some(&after)).is_some())
}
