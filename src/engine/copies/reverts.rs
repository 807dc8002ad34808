//! An edit that brings back an earlier difference may undo a copying, and so be meant for one copy.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Sign;
use super::evidence::{Place, Role};
use super::likeness::resembles;
use super::past::Past;
use super::versions::State;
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
    let at = |age| Some([past.text(age, paths[0])?, past.text(age, paths[1])?]);
    let ages = past.shortly_before(first.age, paths, MOST_COMMITS);
    let earlier: Vec<[Arc<Text>; 2]> = ages.take(MOST_VERSIONS).map_while(at).collect();
    let earlier = earlier.iter().map(|[one, other]| [&**one, &**other]);
    let newest_first = states.iter().rev().map(State::texts).chain(earlier);
    let versions: Vec<[FxHashSet<&str>; 2]> = newest_first
        .map(|texts| texts.map(|it| it.as_str().lines().collect()))
        .collect();
    // Each of `lines` comes with the copy that alone has it today.
    let is_back = |lines: &[(usize, &str)]| {
        let differs = |version: &[FxHashSet<&str>; 2], &(side, line): &(usize, &str)| {
            version[side].contains(line) && !version[1 - side].contains(line)
        };
        let mut before = (versions.iter()).skip_while(|it| lines.iter().any(|at| differs(it, at)));
        !lines.is_empty() && before.any(|it| lines.iter().all(|at| differs(it, at)))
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
        let is_revert = is_back(&dropped) || is_back(&[new, old].concat());
        if is_revert && narrows(past, paths, states, place) != Some(true) {
            place.sign = Some(Sign::Reverted);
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
