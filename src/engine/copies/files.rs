//! Whether two files are copies, and since when.

use rustc_hash::FxHashSet;

use super::likeness::{has_lines, is_alike, is_same, only_in, overlap, shares};
use super::past::Past;
use super::versions::{State, states};
use super::{Agreement, Hold, Kind, Lag, Survey, blocks, home, intent, lines, wording};
use crate::engine::known::tools::{FileKind, classify};
use crate::engine::merge::{has_words, is_most_lost};
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::text::Text;

/// Instructions that both changed, and that share less than this, have gone their own ways.
const PARTED_PERCENT: usize = 20;
/// Of the shorter and the longer: enough for instructions that then get the same edit.
const NEAR_PERCENT: [usize; 2] = [70, 50];
const MOST_POINTER_WORDS: usize = 25;
/// A longer file that still shares text with its copy is no pointer, though it may name that.
const MOST_POINTER_LINES: usize = 30;

impl State {
    /// Files that only send the reader on, or hold the block that a tool adds to each, are alike by chance.
    fn can_start(&self, kind: Kind) -> bool {
        let are_alike_by_hand =
            || (self.by_hand()).is_some_and(|[one, other]| is_alike(&one, &other));
        is_alike(&self.texts[0], &self.texts[1]) && (kind == Kind::Skill || are_alike_by_hand())
    }

    /// Whether they are nearly alike, and people gave both the same new line in the `next` state.
    fn is_edited_alike(&self, next: &Self) -> bool {
        let is_near = |[one, other]: [&Text; 2]| shares(one, other, NEAR_PERCENT);
        let texts = || Some((self.by_hand()?, next.by_hand()?));
        is_near(self.texts())
            && texts().is_some_and(|(old, new)| {
                let [one, other] =
                    [0, 1].map(|it| FxHashSet::from_iter(only_in([&new[it], &old[it]], 0)));
                is_near(old.each_ref()) && one.intersection(&other).any(|it| has_words(it))
            })
    }

    /// The texts without generated blocks, unless that leaves a stub.
    fn by_hand(&self) -> Option<[Text; 2]> {
        let texts = self.texts().map(|it| match has_lines(it) {
            true => blocks::without(it),
            false => it.clone(),
        });
        (!texts.iter().any(is_stub)).then_some(texts)
    }
}

/// Whether they are copies. If they are out of step, the survey is told how.
pub(super) fn compare(past: &Past, paths: [&str; 2], kind: Kind, survey: &mut Survey) -> bool {
    if kind == Kind::Skill && are_equal(past.repo, paths) {
        return true;
    }
    let [Some(one), Some(other)] = paths.map(|path| past.text(0, path)) else {
        let fault = |path: &&str| {
            Some(format!(
                "{path} was skipped: {}",
                past.repo.stored(path).err()?
            ))
        };
        survey.notes.extend(paths.iter().filter_map(fault));
        return false;
    };
    let today = State {
        age: 0,
        texts: [one, other],
        is_committed: false,
    };
    if today.is_same() {
        return today.can_start(kind);
    }
    let (shared, [shorter, _]) = overlap(&today.texts[0], &today.texts[1]);
    let have_parted = kind == Kind::Instructions && shared * 100 < shorter * PARTED_PERCENT;
    let is_ended = |side: usize| {
        ((have_parted || shorter <= MOST_POINTER_LINES)
            && points_to_other(paths, today.texts(), side))
            || match kind {
                Kind::Instructions => points_elsewhere(today.texts(), side),
                Kind::Skill => shared * 2 < shorter && defers(paths, today.texts(), side),
            }
    };
    if (have_parted && past.is_sparing()) || (0..2).any(is_ended) {
        return false;
    }
    let (mut states, is_cut_short) = states(past, paths, today);
    states.reverse();
    let start = (states.iter().position(|state| state.can_start(kind))).or_else(|| {
        let mut steps = states.windows(2);
        steps.position(|it| kind == Kind::Instructions && it[0].is_edited_alike(&it[1]))
    });
    let Some(start) = start else {
        return false;
    };
    let states = &states[start..];
    let lag = match states.iter().flat_map(State::texts).all(has_lines) {
        true => lines::compare(past, paths, kind, states, is_cut_short && start == 0),
        false if states[0].is_same() => as_wholes(past, paths, states),
        false => {
            let [one, other] = paths;
            survey.notes.insert(format!("{one} and {other} were not compared: a version of one has a NUL byte, is not Unicode or is too large"));
            return false;
        }
    };
    let led_by = |side: usize| {
        let mut differences = lag.iter().flat_map(|lag| &lag.differences);
        differences.any(|it| it.leader != Some(1 - side))
    };
    // A line that changed on both sides long ago must not make a conflict of a rewrite.
    let is_mutual = kind == Kind::Instructions && led_by(0) && led_by(1);
    let lag = match is_mutual.then(|| rewritten(past, paths, states)).flatten() {
        None if is_mutual && have_parted => return false,
        found => found.or(lag),
    };
    survey.differing.extend(paths.map(str::to_owned));
    survey.lags.extend(lag);
    true
}

/// If one copy has lost most of the shared text, and the other is as it was when they were last alike.
fn rewritten(past: &Past, paths: [&str; 2], states: &[State]) -> Option<Lag> {
    let last = states.iter().rfind(|it| it.can_start(Kind::Instructions))?;
    let today = states.last()?;
    let [had, has] = [last, today].map(|it| overlap(&it.texts[0], &it.texts[1]).0);
    let kept = (0..2).find(|&side| is_same(&last.texts[side], &today.texts[side]));
    let kept = kept.filter(|_| is_most_lost(had.saturating_sub(has), had, false))?;
    let mut lag = wording::whole(past, paths, last.age, Some(1 - kept), Some(Hold::Rewritten));
    if !last.is_same() {
        lag.agreement = Agreement::SharedText;
    }
    Some(lag)
}

/// Most files of a mirror are, so they are neither decoded nor kept.
fn are_equal(repo: &dyn Repo, paths: [&str; 2]) -> bool {
    match paths.map(|path| repo.tree().get(path).and_then(|entry| entry.id)) {
        [Some(one), Some(other)] => one == other,
        _ => matches!(paths.map(|it| repo.stored(it)), [Ok(one), Ok(other)] if one == other),
    }
}

/// Whether it has no words beside headings, or only a few that name a file.
fn is_stub(text: &Text) -> bool {
    let body = text.as_str().lines().filter(|line| !line.starts_with('#'));
    let words = body.flat_map(str::split_whitespace);
    let words: Vec<&str> = words.take(MOST_POINTER_WORDS + 1).collect();
    let names_a_file = words.iter().any(|word| word.contains(".md"));
    words.is_empty() || (words.len() <= MOST_POINTER_WORDS && names_a_file)
}

/// Whether this one is far shorter than the other, and names it. That is how a copy is ended.
fn points_to_other(paths: [&str; 2], texts: [&Text; 2], side: usize) -> bool {
    let (own, other) = (texts[side].as_str(), texts[1 - side].as_str());
    let target = path::relative(path::parent(paths[side]), paths[1 - side]);
    let name = target.trim_start_matches("../");
    own.len() * 2 < other.len() && only_in(texts, side).any(|line| line.contains(name))
}

/// Whether this file of a skill tells its reader to read the other, which it names with its tool's folder.
fn defers(paths: [&str; 2], texts: [&Text; 2], side: usize) -> bool {
    let other = paths[1 - side];
    let name = path::below(home(other), other).unwrap_or(other);
    only_in(texts, side).any(|line| line.contains(name) && intent::sends(line))
}

/// Whether this one alone imports other instructions, or does no more than name a file.
fn points_elsewhere(texts: [&Text; 2], side: usize) -> bool {
    let mut imports = only_in(texts, side).filter_map(|line| line.trim().strip_prefix('@'));
    imports.any(|file| classify(path::file_name(file)) == Some(FileKind::Instructions))
        || (is_stub(texts[side])
            && only_in(texts, side).any(|it| !it.starts_with('#') && it.contains(".md")))
}

/// For files that have no lines to merge. `states` start with the oldest.
fn as_wholes(past: &Past, paths: [&str; 2], states: &[State]) -> Option<Lag> {
    let (base, today) = (states.first()?, states.last()?);
    let was_the_others = |side: usize| {
        let mut earlier = states.iter().map(|state| &state.texts[1 - side]);
        earlier.any(|text| is_same(text, &today.texts[side]))
    };
    let leader = match [0, 1].map(|side| is_same(&base.texts[side], &today.texts[side])) {
        [true, _] => Some(1),
        [_, true] => Some(0),
        _ => (0..2).find(|&side| was_the_others(1 - side) && !was_the_others(side)),
    };
    let hold = leader.is_none().then_some(Hold::Conflict);
    Some(wording::whole(past, paths, base.age, leader, hold))
}
