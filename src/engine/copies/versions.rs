//! The texts that two files went through, side by side and across renames.

use std::sync::Arc;

use super::likeness::{is_alike, is_same};
use super::past::Past;
use super::skills;
use crate::engine::path;
use crate::engine::repo::ChangeKind;
use crate::engine::text::Text;

/// What differed before so many versions counts as having differed from the start.
pub(super) const MOST_VERSIONS: usize = 300;

pub(super) struct State {
    pub age: usize,
    pub texts: [Arc<Text>; 2],
    pub is_committed: bool,
}

impl State {
    pub(super) fn texts(&self) -> [&Text; 2] {
        [&self.texts[0], &self.texts[1]]
    }

    pub(super) fn is_same(&self) -> bool {
        is_same(&self.texts[0], &self.texts[1])
    }
}

/// From today back to when they were last the same, or to when the later one came.
/// Also whether history gave out before that.
pub(super) fn states(past: &Past, paths: [&str; 2], today: State) -> (Vec<State>, bool) {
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
                // What differed when the later one came was never an agreement.
                _ => return (states, false),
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
