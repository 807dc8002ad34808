//! The places at which two copies of a text differ, each with what holds it back.

use rustc_hash::FxHashSet;

use super::evidence::{self, Place, Role};
use super::likeness::{are_one_title, is_adapted, is_respaced, is_same};
use super::past::Past;
use super::replay::{Hunk, Replay, filled};
use super::versions::State;
use super::wording::Source;
use super::{
    Agreement, Difference, Excerpt, Hold, Kind, Lag, Mend, Sign, adapted, amid, intent, reverts,
    wording,
};
use crate::engine::merge::{has_words, is_most_lost};
use crate::engine::text::{line_number, span_of};

/// Copies that disagree in more places are each being written in their own way.
const MOST_CONFLICTS: usize = 2;

/// `states` start with the oldest.
pub(super) fn compare(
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
    replay.realign();
    let merged = [0, 1].map(|side| {
        FxHashSet::from_iter(replay.hunks.iter().flat_map(|it| replay.lines(it, side)))
    });
    let adapted = adapted::edits(states, &|side, line| !merged[side].contains(line));
    // A doubt would hold the whole of a skill.
    let sides = (0..2).filter(|_| kind == Kind::Instructions);
    let amid = Vec::from_iter(sides.flat_map(|side| amid::items(&replay, states, side)));
    if replay.hunks.is_empty() && adapted.is_empty() && amid.is_empty() {
        return None;
    }
    let earlier = (adapted.iter().map(|it| it.agreed)).chain(amid.iter().map(|it| it.agreed));
    let agreed = &states[earlier.fold(agreed, usize::min)];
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
            && (new.iter()).any(|line| {
                !old.contains(line) && sources[leader].is_marker(line, &sources[1 - leader])
            });
        let sign = sign
            .or(is_by_block.then_some(Sign::WithGenerated))
            .or(is_marked.then_some(Sign::Marked))
            .or_else(|| {
                let mut written = new.iter().filter(|line| !old.contains(line));
                let ends = [paths[leader], paths[1 - leader]];
                let is_local = written.any(|line| intent::leads_astray(past.repo, ends, line));
                is_local.then_some(Sign::Linked)
            })
            .or_else(|| {
                let is_cut = |line: &&str| !texts[leader].as_str().contains(*line);
                let cut = || Vec::from_iter(old.iter().copied().filter(is_cut));
                let ends = [paths[leader], paths[1 - leader]];
                (kind == Kind::Instructions && intent::is_moved(past, ends, &cut()))
                    .then_some(Sign::Moved)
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
    let referrals = [0, 1].map(|side| {
        let (other, first) = (paths[1 - side], &states[0]);
        let mut earlier = (past.before(first.age, paths))
            .take_while(|&age| past.has(age, paths[side]))
            .map_while(|age| past.text(age, other));
        intent::referral(paths[side], texts[1 - side])
            .filter(|_| earlier.all(|text| is_same(&text, &first.texts[1 - side])))
    });
    reverts::mark(past, paths, states, &mut places);
    let (_, start) = past.moment(states[0].age);
    evidence::weigh(&mut places, states, &start, referrals, kind);
    let is_conflict = |it: &&Hunk| it.leader.is_none() && !it.is_spacing;
    if replay.hunks.iter().filter(is_conflict).count() > MOST_CONFLICTS {
        for place in &mut places {
            place.sign.get_or_insert(Sign::Parted);
        }
    }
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
    let mut add = |lines: [Vec<&str>; 2], leader, hold: Option<Hold>, excerpts, mends, can_join| {
        let agreed = (agreement, lag.agreed.1.as_str());
        let finding = wording::lines(&sources, &lines, leader, agreed, hold.as_ref());
        if !sources.iter().any(|source| source.ignores(&finding)) {
            lag.differences.push(Difference {
                finding,
                leader,
                hold,
                excerpts: Some(excerpts),
                mends,
                can_join,
                successor: None,
                needs: Vec::new(),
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
            (None, None) if intent::is_for_each_tool(&lines) => continue,
            (None, None) if matches!((&lines[0][..], &lines[1][..]), ([one], [other]) if are_one_title(one, other)) =>
            {
                continue;
            }
            (None, None) => Some(Hold::Conflict),
            (None, Some(place)) if is_rewritten[place.leader] => Some(Hold::Rewritten),
            (None, Some(place)) => place.sign.map(Hold::Unsure),
        };
        let excerpts = [0, 1].map(|side| replay.excerpt(hunk, side));
        // Two values of a key, or two ends of a command, make no sense together.
        let can_join = hold == Some(Hold::Conflict)
            && hunk.is_new
            && !(lines[0].iter())
                .any(|it| has_words(it) && !it.starts_with("```") && lines[1].contains(it))
            && (0..2).all(|side| {
                let start = replay.span(hunk, side).start;
                !sources[side].is_literal(&(start..start))
                    && matches!(replay.mend(hunk, side), Mend::Splice(it) if it.len() == 1)
            });
        add(lines, hunk.leader, hold, excerpts, mends(hunk), can_join);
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
            false,
        );
    }
    for items in amid {
        let (side, at) = (items.leader, items.offset);
        if is_entangled[side] || (items.lines.iter()).any(|it| sources[side].is_generated(it)) {
            continue;
        }
        let (own, other) = (texts[side].as_str(), texts[1 - side]);
        let before = &other.as_str()[..at];
        let is_open = !before.is_empty() && !before.ends_with(['\n', '\r']);
        let new = items.lines.iter().flat_map(|it| [*it, other.newline()]);
        let new = String::from_iter(is_open.then(|| other.newline()).into_iter().chain(new));
        let mut lines = [Vec::new(), Vec::new()];
        let mut starts = [at; 2];
        let mut mends = [Vec::new(), Vec::new()];
        (starts[side], mends[1 - side]) = (span_of(own, items.lines[0]).start, vec![(at..at, new)]);
        lines[side] = items.lines;
        let excerpts = [0, 1].map(|it| Excerpt {
            line: line_number(texts[it].as_str(), starts[it]),
            lines: lines[it].iter().map(|line| (*line).to_owned()).collect(),
        });
        let hold = Some(Hold::Unsure(Sign::AmidOwn));
        add(
            lines,
            Some(side),
            hold,
            excerpts,
            mends.map(Mend::Splice),
            false,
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
