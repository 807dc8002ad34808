//! The last guard of a sync: no copy loses words that both had and that the other still has,
//! and none gets a line that it has already.

use rustc_hash::{FxHashMap, FxHashSet};

use super::intent::Sign;
use super::own_lines::BORROWED_WORDS;
use super::past::Past;
use super::{Difference, Hold, Lag, Mend};
use crate::engine::known::files::is_code;
use crate::engine::lints::subject::words;
use crate::engine::text::{Span, Text};

/// So many words in a row are the same passage wherever they stand. Fewer count only in a line that is new.
const PASSAGE: usize = 4;

/// Holds all that a copy has for the other, if carrying what can be carried would take such words away,
/// or double a line.
pub(super) fn protect(past: &Past, lag: &mut Lag) {
    for leader in 0..2 {
        let is_plain = |it: &Difference| it.leader == Some(leader) && it.hold.is_none();
        let is_optional = |it: &Difference| {
            it.leader == Some(leader)
                && matches!(&it.hold, Some(Hold::Unsure(sign)) if *sign != Sign::Entangled)
        };
        let can_be_taken = |it: &Difference| is_plain(it) || is_optional(it);
        let is_any_optional = lag.differences.iter().any(is_optional);
        if loses_words(past, lag, leader, 1, &can_be_taken) == Some(true)
            || doubles_a_line(past, lag, leader, &can_be_taken) == Some(true)
        {
            for difference in lag.differences.iter_mut().filter(|it| can_be_taken(it)) {
                difference.hold_for(Hold::Unsure(Sign::Entangled));
            }
        } else if is_any_optional
            && loses_words(past, lag, leader, BORROWED_WORDS, &is_plain) == Some(true)
        {
            for difference in lag.differences.iter_mut().filter(|it| is_plain(it)) {
                difference.hold_for(Hold::Unsure(Sign::Attached));
            }
        }
        if let Some(signs) = repeats(past, lag, leader, &is_plain) {
            let plain = lag.differences.iter_mut().filter(|it| is_plain(it));
            for (difference, sign) in plain.zip(signs) {
                difference.hold_for(Hold::Unsure(sign));
            }
        }
    }
}

/// A sign for each carried difference, if one would have the copy say again what it says already.
/// The edited copy may do so itself, as after an installer has run twice.
fn repeats(
    past: &Past,
    lag: &Lag,
    leader: usize,
    is_carried: &dyn Fn(&Difference) -> bool,
) -> Option<Vec<Sign>> {
    let carried = Vec::from_iter(lag.differences.iter().filter(|it| is_carried(it)));
    let splices = Vec::from_iter(carried.iter().flat_map(|it| splices_of(it, 1 - leader)));
    let path = &lag.paths[1 - leader];
    if splices.is_empty() || is_code(path) {
        return None;
    }
    let copy = past.text(0, path)?;
    let after = Text::decode(copy.splice(&splices));
    let [before, after] = [&*copy, &after].map(|text| {
        let mut counts: FxHashMap<Vec<String>, usize> = FxHashMap::default();
        for line in text.as_str().lines() {
            *counts.entry(folded(line)).or_default() += 1;
        }
        counts
    });
    let sign = |difference: &&Difference| {
        let new = splices_of(difference, 1 - leader).flat_map(|(_, new)| new.lines());
        let long = new.map(folded).filter(|it| it.len() >= PASSAGE);
        let again = Vec::from_iter(
            long.map(|line| before.contains_key(&line) && before.get(&line) < after.get(&line)),
        );
        // A new section may well share a line or two with an old one.
        let number = again.iter().filter(|it| **it).count();
        let is_repeated = (number > 0 && number * 2 >= again.len())
            || again.windows(PASSAGE).any(|run| !run.contains(&false));
        match is_repeated {
            true => Sign::Repeated,
            false => Sign::Attached,
        }
    };
    let signs = Vec::from_iter(carried.iter().map(sign));
    signs.contains(&Sign::Repeated).then_some(signs)
}

fn splices_of(difference: &Difference, side: usize) -> impl Iterator<Item = (Span, &str)> {
    let splices = match &difference.mends[side] {
        Mend::Splice(splices) => splices.as_slice(),
        Mend::Whole => &[],
    };
    splices.iter().map(|(at, new)| (at.clone(), new.as_str()))
}

/// Only `fewest` words in a row count. `None` if no words are replaced or removed.
fn loses_words(
    past: &Past,
    lag: &Lag,
    leader: usize,
    fewest: usize,
    is_carried: &dyn Fn(&Difference) -> bool,
) -> Option<bool> {
    let mut splices: Vec<(Span, &str)> = Vec::new();
    let mut removed: Vec<Vec<String>> = Vec::new();
    for difference in lag.differences.iter().filter(|it| is_carried(it)) {
        let (Mend::Splice(own), Some(excerpts)) =
            (&difference.mends[1 - leader], &difference.excerpts)
        else {
            continue;
        };
        splices.extend(own.iter().map(|(at, new)| (at.clone(), new.as_str())));
        removed.extend(excerpts[1 - leader].lines.iter().map(|it| folded(it)));
    }
    removed.retain(|line| !line.is_empty());
    removed.first()?;
    let (source, copy) = (&lag.paths[leader], &lag.paths[1 - leader]);
    let after = Text::decode(past.text(0, copy)?.splice(&splices));
    let (after, today) = (folded(after.as_str()), past.text(0, source)?);
    let then = match lag.agreed.0 {
        0 => (past.synced.get(source).cloned()).or_else(|| past.committed(source)),
        age => past.text(age, source),
    };
    let old: FxHashSet<&str> = then.iter().flat_map(|it| it.as_str().lines()).collect();
    let new = today.as_str().lines().filter(|it| !old.contains(it));
    let new: Vec<Vec<String>> = new.map(folded).collect();
    let whole = folded(today.as_str());
    Some((fewest..=PASSAGE).any(|length| {
        let runs = removed.iter().flat_map(|line| line.windows(length));
        let mut gone: FxHashSet<&[String]> = runs.collect();
        for run in after.windows(length) {
            gone.remove(run);
        }
        let is_passage =
            |run: &[String]| length == PASSAGE || removed.iter().any(|line| line == run);
        (new.iter().flat_map(|line| line.windows(length))).any(|run| gone.contains(run))
            || (whole.windows(length)).any(|run| gone.contains(run) && is_passage(run))
    }))
}

/// Whether the copy would have a line more often than either has it now, its spacing aside.
fn doubles_a_line(
    past: &Past,
    lag: &Lag,
    leader: usize,
    is_carried: &dyn Fn(&Difference) -> bool,
) -> Option<bool> {
    let carried = lag.differences.iter().filter(|it| is_carried(it));
    let splices = Vec::from_iter(carried.flat_map(|it| splices_of(it, 1 - leader)));
    splices.first()?;
    let source = past.text(0, &lag.paths[leader])?;
    let copy = past.text(0, &lag.paths[1 - leader])?;
    let after = Text::decode(copy.splice(&splices));
    let [source, copy, after] = [&*source, &*copy, &after].map(|text| {
        let mut counts: FxHashMap<Vec<&str>, usize> = FxHashMap::default();
        for line in text
            .as_str()
            .lines()
            .filter(|it| words(it).count() >= PASSAGE)
        {
            *counts.entry(line.split_whitespace().collect()).or_default() += 1;
        }
        counts
    });
    Some(after.iter().any(|(line, times)| {
        [&source, &copy]
            .iter()
            .all(|it| it.get(line).is_some_and(|had| had < times))
    }))
}

fn folded(text: &str) -> Vec<String> {
    words(text).map(str::to_lowercase).collect()
}
