//! Compares two files that may be copies.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::evidence::{self, Place, Role};
use super::likeness::{has_lines, is_adapted, is_alike, is_respaced, is_same, overlap, shares};
use super::past::Past;
use super::replay::{Hunk, Replay, filled};
use super::wording::Source;
use super::{
    Agreement, Difference, Excerpt, Hold, Kind, Lag, Mend, Sign, Survey, adapted, blocks, intent,
    reverts, skills, wording,
};
use crate::engine::known::tools::{FileKind, classify};
use crate::engine::merge::{has_words, is_most_lost};
use crate::engine::path;
use crate::engine::repo::{ChangeKind, Repo};
use crate::engine::text::{Text, line_number, span_of};

/// What differed before so many versions counts as having differed from the start.
const MOST_VERSIONS: usize = 300;
/// How far back the original is searched for the version that a new copy was made from.
const MOST_ORIGINALS: usize = 20;
/// Instructions that both changed, and that share less than this, have gone their own ways.
const PARTED_PERCENT: usize = 20;
/// Of the shorter and the longer: enough for instructions that then get the same edit.
const NEAR_PERCENT: [usize; 2] = [70, 50];
const MOST_POINTER_WORDS: usize = 25;
/// A longer file that still shares text with its copy is no pointer, though it may name that.
const MOST_POINTER_LINES: usize = 30;

pub(super) struct State {
    pub age: usize,
    texts: [Arc<Text>; 2],
    pub is_committed: bool,
}

impl State {
    pub(super) fn texts(&self) -> [&Text; 2] {
        [&self.texts[0], &self.texts[1]]
    }

    fn is_same(&self) -> bool {
        is_same(&self.texts[0], &self.texts[1])
    }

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
            || (kind == Kind::Instructions && points_elsewhere(today.texts(), side))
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
        true => by_lines(past, paths, kind, states, is_cut_short && start == 0),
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

/// Whether the two are the same, and became so when the first took the text of the second.
pub(super) fn was_replaced(past: &Past, paths: [&str; 2]) -> bool {
    let at = |age| paths.map(|path| past.text(age, path));
    let committed = Some(paths.map(|path| past.committed(path))).filter(|it| it[0].is_some());
    let earlier = past.before(0, paths).take(MOST_VERSIONS).map(at);
    let mut newer: Option<Arc<Text>> = None;
    for texts in [at(0)].into_iter().chain(committed).chain(earlier) {
        let [Some(copy), Some(source)] = texts else {
            break;
        };
        if !is_same(&copy, &source) {
            return newer.is_some_and(|it| is_same(&it, &source));
        }
        newer = Some(source);
    }
    false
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

/// Whether this one alone imports other instructions, or does no more than name a file.
fn points_elsewhere(texts: [&Text; 2], side: usize) -> bool {
    let mut imports = only_in(texts, side).filter_map(|line| line.trim().strip_prefix('@'));
    imports.any(|file| classify(path::file_name(file)) == Some(FileKind::Instructions))
        || (is_stub(texts[side])
            && only_in(texts, side).any(|it| !it.starts_with('#') && it.contains(".md")))
}

pub(super) fn only_in(texts: [&Text; 2], side: usize) -> impl Iterator<Item = &str> {
    let theirs: FxHashSet<&str> = texts[1 - side].as_str().lines().collect();
    let lines = texts[side].as_str().lines();
    lines.filter(move |line| !theirs.contains(line))
}

/// From today back to when they were last the same, or to when the later one came.
/// Also whether history gave out before that.
fn states(past: &Past, paths: [&str; 2], today: State) -> (Vec<State>, bool) {
    let mut states = vec![today];
    let synced = paths.map(|path| past.synced.get(path).cloned());
    let is_committed = synced.iter().any(Option::is_none);
    let settled = match is_committed {
        true => paths.map(|path| past.committed(path)),
        false => synced,
    };
    if let [Some(one), Some(other)] = settled {
        let state = State {
            age: 0,
            texts: [one, other],
            is_committed,
        };
        if is_committed && (0..2).all(|it| state.texts[it].bytes() == states[0].texts[it].bytes()) {
            states.clear();
        }
        let is_same = state.is_same();
        states.push(state);
        if is_same {
            return (states, false);
        }
    }
    let (mut from, mut paths) = (0, paths.map(str::to_owned));
    loop {
        let (names, mut renamed) = ([&*paths[0], &*paths[1]], None);
        for age in past.before(from, names) {
            let newer = &states[states.len() - 1];
            let state = match names.map(|path| past.text(age, path)) {
                [Some(one), Some(other)] => State {
                    age,
                    texts: [one, other],
                    is_committed: true,
                },
                [None, None] => {
                    let Some(old) = former_paths(past, names, age, newer) else {
                        return (states, false);
                    };
                    renamed = Some((age - 1, old));
                    break;
                }
                [one, _] => {
                    states.extend(original(
                        past,
                        names,
                        usize::from(one.is_none()),
                        age,
                        newer,
                    ));
                    return (states, false);
                }
            };
            let is_same = state.is_same();
            states.push(state);
            if is_same || states.len() > MOST_VERSIONS {
                return (states, !is_same);
            }
        }
        match renamed {
            Some(former) => (from, paths) = former,
            None => return (states, !past.is_complete()),
        }
    }
}

/// A copy that was made on a branch, or in a commit that also edits the original, starts out behind.
fn original(
    past: &Past,
    paths: [&str; 2],
    side: usize,
    age: usize,
    first: &State,
) -> Option<State> {
    let (path, copy) = (paths[side], &first.texts[1 - side]);
    let ages = std::iter::once(age).chain(past.before(age, [path; 2]));
    let mut versions =
        (ages.take(MOST_ORIGINALS)).map_while(|age| Some((age, past.text(age, path)?)));
    let (age, _) = versions.find(|(_, text)| is_same(text, copy))?;
    Some(State {
        age,
        texts: [copy.clone(), copy.clone()],
        is_committed: true,
    })
}

/// Where two files of a skill were at this age, if the next step moved both.
fn former_paths(past: &Past, paths: [&str; 2], age: usize, first: &State) -> Option<[String; 2]> {
    let roots = [skills::split(paths[0])?.0, skills::split(paths[1])?.0];
    let changes = past.repo.changes(age - 1)?.iter();
    let mut gone = changes.filter(|change| {
        change.kind == ChangeKind::Deleted
            && path::file_name(&change.path) == path::file_name(paths[0])
    });
    gone.find_map(|change| {
        let inner = path::below(roots[0], &change.path)?;
        let old = roots.map(|root| format!("{root}/{inner}"));
        let was_it = |side: usize| {
            let text = past.text(age, &old[side]);
            !past.has(age - 1, &old[side])
                && text.is_some_and(|it| is_alike(&it, &first.texts[side]))
        };
        (was_it(0) && was_it(1)).then_some(old)
    })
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

fn by_lines(
    past: &Past,
    paths: [&str; 2],
    kind: Kind,
    states: &[State],
    is_cut_short: bool,
) -> Option<Lag> {
    let (mut replay, mut agreed) = (Replay::start(states[0].texts(), paths[0]), 0);
    for (index, state) in states.iter().enumerate().skip(1) {
        replay.step(state.texts(), paths[0]);
        if replay.hunks.is_empty() {
            agreed = index;
        }
    }
    let merged = [0, 1].map(|side| {
        FxHashSet::from_iter(replay.hunks.iter().flat_map(|it| replay.lines(it, side)))
    });
    let adapted = adapted::edits(states, &|side, line| !merged[side].contains(line));
    if replay.hunks.is_empty() && adapted.is_empty() {
        return None;
    }
    let agreed = &states[adapted.iter().map(|it| it.agreed).fold(agreed, usize::min)];
    let agreement = match agreed.is_same() {
        true => Agreement::Whole,
        false if is_cut_short => Agreement::Unseen,
        false => Agreement::SharedText,
    };
    let texts = states.last()?.texts();
    let sources = [0, 1].map(|side| Source::read(past.repo, paths[side], Some(texts[side])));
    let by_blocks = replay.part_from(&|side, line| sources[side].is_generated(line));
    let generator =
        |hunk: &Hunk| (0..2).find_map(|side| sources[side].generator(&replay.span(hunk, side)));
    let is_spacing = |hunk: &Hunk, lines: &[Vec<&str>; 2]| {
        let is_prose = |side: usize| {
            (kind == Kind::Instructions || paths[side].ends_with(".md"))
                && !sources[side].is_literal(&replay.span(hunk, side))
        };
        hunk.is_spacing || (is_respaced(&lines[0], &lines[1]) && (0..2).all(is_prose))
    };
    let place = |((hunk, sign), is_by_block): ((&Hunk, Option<Sign>), bool)| {
        let (leader, lines) = (hunk.leader?, [0, 1].map(|side| replay.lines(hunk, side)));
        let (new, old) = (&lines[leader], &lines[1 - leader]);
        let role = match is_spacing(hunk, &lines) || is_adapted(paths[leader], old, new) {
            true => Role::Passed,
            false if generator(hunk).is_some() => Role::Generated,
            false => Role::Edit,
        };
        let is_marked = kind == Kind::Instructions
            && role == Role::Edit
            && (new.iter()).any(|line| !old.contains(line) && sources[leader].is_marker(line));
        let sign = sign
            .or(is_by_block.then_some(Sign::WithGenerated))
            .or(is_marked.then_some(Sign::Marked))
            .or_else(|| {
                let mut written = new.iter().filter(|line| !old.contains(line));
                let ends = [paths[leader], paths[1 - leader]];
                let is_local = written.any(|line| intent::leads_astray(past.repo, ends, line));
                is_local.then_some(Sign::Linked)
            });
        Some(Place {
            leader,
            lines,
            role,
            sign,
        })
    };
    let hunks = replay
        .hunks
        .iter()
        .zip(intent::signs(&replay, paths, texts));
    let mut places: Vec<Place> = hunks.zip(by_blocks).filter_map(place).collect();
    // Where both changed a block, either may have edited other lines along with it.
    let of_both = replay.hunks.iter().filter(|it| it.leader.is_none());
    places.extend(
        of_both
            .filter(|it| generator(it).is_some())
            .flat_map(|hunk| {
                [0, 1].map(|leader| Place {
                    leader,
                    lines: [0, 1].map(|side| replay.lines(hunk, side)),
                    role: Role::Generated,
                    sign: None,
                })
            }),
    );
    let is_referred = [0, 1].map(|side| {
        let (other, first) = (paths[1 - side], &states[0]);
        let mut earlier = (past.before(first.age, paths))
            .take_while(|&age| past.has(age, paths[side]))
            .map_while(|age| past.text(age, other));
        intent::refers_to(paths[side], texts[1 - side])
            && earlier.all(|text| is_same(&text, &first.texts[1 - side]))
    });
    reverts::mark(past, paths, states, &mut places);
    evidence::weigh(&mut places, states, is_referred, kind);
    let is_entangled = [0, 1].map(|side| {
        (places.iter()).any(|it| it.leader == side && it.sign == Some(Sign::Entangled))
    });
    let mut places = places.into_iter();
    let is_rewritten = [0, 1].map(|side| is_rewritten(&replay, side, kind));
    let mends = |hunk: &Hunk| -> [Mend; 2] { [0, 1].map(|side| replay.mend(hunk, side)) };
    let mut lag = Lag {
        paths: paths.map(str::to_owned),
        agreed: past.moment(agreed.age),
        agreement,
        differences: Vec::new(),
        spacing: Vec::new(),
    };
    let mut add = |lines: [Vec<&str>; 2], leader, hold: Option<Hold>, excerpts, mends| {
        let agreed = (agreement, lag.agreed.1.as_str());
        let finding = wording::lines(&sources, &lines, leader, agreed, hold.as_ref());
        if !sources.iter().any(|source| source.ignores(&finding)) {
            lag.differences.push(Difference {
                finding,
                leader,
                hold,
                excerpts: Some(excerpts),
                mends,
                successor: None,
            });
        }
    };
    for hunk in &replay.hunks {
        let lines = [0, 1].map(|side| replay.lines(hunk, side));
        let place = hunk.leader.and_then(|_| places.next());
        if is_spacing(hunk, &lines) {
            lag.spacing
                .extend(hunk.leader.map(|side| (side, mends(hunk))));
            continue;
        }
        let hold = match (generator(hunk), place) {
            (_, Some(place)) if place.role == Role::Passed => continue,
            (Some(notice), _) => Some(Hold::Generated(notice)),
            (None, None) => Some(Hold::Conflict),
            (None, Some(place)) if is_rewritten[place.leader] => Some(Hold::Rewritten),
            (None, Some(place)) => place.sign.map(Hold::Unsure),
        };
        let excerpts = [0, 1].map(|side| replay.excerpt(hunk, side));
        add(lines, hunk.leader, hold, excerpts, mends(hunk));
    }
    for edit in adapted {
        let spans = [0, 1].map(|side| span_of(texts[side].as_str(), edit.lines[side]));
        let mut new = [edit.merged.clone(), edit.merged];
        new[1 - edit.leader] = edit.lines[1 - edit.leader].to_owned();
        let excerpts = [0, 1].map(|side| Excerpt {
            line: line_number(texts[side].as_str(), spans[side].start),
            lines: vec![new[side].clone()],
        });
        let mends = [0, 1].map(|it| Mend::Splice(vec![(spans[it].clone(), new[1 - it].clone())]));
        let notice = (0..2).find_map(|side| sources[side].generator(&spans[side]));
        let sign = if is_entangled[edit.leader] {
            Sign::Entangled
        } else {
            Sign::Adapted
        };
        let hold = notice.map_or(Hold::Unsure(sign), Hold::Generated);
        add(
            edit.lines.map(|it| vec![it]),
            Some(edit.leader),
            Some(hold),
            excerpts,
            mends,
        );
    }
    Some(lag)
}

/// Whether that copy lost most of what both had. A skill's next version may replace it all, so there it must have shrunk.
fn is_rewritten(replay: &Replay, side: usize, kind: Kind) -> bool {
    let is_edit = |it: &&Hunk| !is_respaced(&replay.lines(it, 0), &replay.lines(it, 1));
    let own = || (replay.hunks.iter().filter(|it| it.leader == Some(side))).filter(is_edit);
    let lines = |side| {
        own()
            .flat_map(move |hunk| filled(&replay.lines(hunk, side)))
            .map(str::trim)
    };
    let written: FxHashSet<&str> = lines(side).collect();
    let lost = match kind {
        Kind::Instructions => lines(1 - side).filter(|it| !written.contains(it)).count(),
        Kind::Skill => lines(1 - side).count().saturating_sub(lines(side).count()),
    };
    let had = filled(&replay.base).len();
    let is_emptied = lost == had && !written.iter().any(|line| has_words(line));
    is_most_lost(lost, had, is_emptied)
}
