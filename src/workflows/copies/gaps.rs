//! Gathers the differences into what a report says: what each copy lacks, and for which reason.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Barred, Options, can_overwrite, holds, is_among, is_entangled};
use crate::engine::copies::{self, Agreement, Difference, Excerpt, Hold, Lag, Sign};
use crate::engine::repo::Repo;

/// What one copy lacks of another, for one reason.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Gap {
    pub state: State,
    /// The copy that is behind, and the one that changed. In a conflict, both changed.
    pub path: String,
    pub source: String,
    /// The one of them that does not exist.
    pub missing: Option<String>,
    /// What `path` is to be called, where `source` was renamed.
    pub new_path: Option<String>,
    /// `None` if the history at hand does not show it.
    pub agreed_at: Option<String>,
    /// Whether each had lines of its own then.
    #[serde(skip)]
    pub had_own_lines: bool,
    /// The gains of a grant, a generator's notice, why a difference may be meant, when a conflict would arise, or why nothing can be written.
    pub detail: Option<String>,
    /// Whether `--take` made `source` the source.
    #[serde(skip)]
    pub is_taken: bool,
    /// Whether `--take` alone does not carry it, and whether it does with `--overwrite`.
    #[serde(skip)]
    pub is_entangled: bool,
    #[serde(skip)]
    pub can_overwrite: bool,
    /// Whether `--both` settles every place of a conflict, or has brought up a grant.
    #[serde(skip)]
    pub can_join: bool,
    /// For an edit that may be meant: what `--take` must name to carry it whole.
    #[serde(skip)]
    pub to_take: BTreeSet<String>,
    /// Whether the doubt is of more than this file: nobody keeps `path` up, or another edit holds its skill.
    #[serde(skip)]
    pub is_wholesale: bool,
    /// The lines of `path` and of `source`. Empty for a whole file or skill.
    pub places: Vec<[Excerpt; 2]>,
    /// The file and line at which `acs check` warns of each place, or of the whole.
    #[serde(skip)]
    pub warnings: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// A sync carries it.
    Behind,
    /// It could be carried, but another difference of the same copies comes first.
    Waiting,
    Conflict,
    Grant,
    Rewritten,
    Deleted,
    /// The difference may be meant.
    Unsure,
    Generated,
    Unwritable,
}

pub(super) fn gaps(repo: &dyn Repo, lags: &[Lag], barred: &Barred, options: &Options) -> Vec<Gap> {
    let mut gaps: BTreeMap<_, Gap> = BTreeMap::new();
    let is_held = |place: &String| {
        let mut own = lags.iter().filter(|lag| lag.paths.contains(place));
        !repo.tree().contains(place)
            && own.any(|lag| lag.differences.iter().any(|it| it.hold.is_some()))
    };
    for (index, lag) in lags.iter().chain(&barred.late).enumerate() {
        let late =
            (index >= lags.len()).then(|| "once the edits of a third copy are carried".to_owned());
        for difference in &lag.differences {
            let taken = options.chosen(lag, difference);
            let leader = taken.or(difference.leader).unwrap_or(1);
            let (path, source) = (&lag.paths[1 - leader], &lag.paths[leader]);
            let waits = is_among(&barred.places, path)
                || (difference.successor.as_ref())
                    .is_some_and(|new| barred.has(new) || is_held(new));
            let (state, detail) = match (&difference.hold, barred.gains(path)) {
                (Some(_), Some(gains)) if taken.is_some() => (State::Grant, Some(gains.join("; "))),
                (Some(Hold::Conflict), _) => (State::Conflict, late.clone()),
                (Some(Hold::Rewritten), _) => (State::Rewritten, None),
                (Some(Hold::Deleted), _) => (State::Deleted, None),
                (Some(Hold::Unsure(sign)), _) => (State::Unsure, Some(sign.to_string())),
                (Some(Hold::Generated(notice)), _) => (State::Generated, Some(notice.clone())),
                (Some(Hold::Unwritable(cause)), _) => (State::Unwritable, Some(cause.clone())),
                (None, _) if waits => (State::Waiting, None),
                (None, Some(gains)) => (State::Grant, Some(gains.join("; "))),
                (None, None) => (State::Behind, None),
            };
            let missing = lag.paths.iter().find(|it| !repo.tree().contains(it));
            // What several copies have, a mirror lacks once.
            let is_lacking =
                missing == Some(path) && matches!(state, State::Behind | State::Unsure);
            let of = (!is_lacking).then_some(source);
            let reason = detail
                .clone()
                .filter(|_| state == State::Unsure && !is_lacking);
            let is_entangled = is_entangled(difference);
            let gap = gaps
                .entry((state, path, of, reason))
                .or_insert_with(|| Gap {
                    state,
                    path: path.clone(),
                    source: source.clone(),
                    missing: missing.cloned(),
                    new_path: difference.successor.clone(),
                    agreed_at: (lag.agreement != Agreement::Unseen).then(|| lag.agreed.1.clone()),
                    had_own_lines: lag.agreement == Agreement::SharedText,
                    detail,
                    is_taken: taken.is_some(),
                    is_entangled,
                    can_overwrite: can_overwrite(lag),
                    can_join: state == State::Conflict || options.both,
                    to_take: match state {
                        State::Unsure => to_take(repo, lags, lag, leader),
                        _ => BTreeSet::new(),
                    },
                    is_wholesale: matches!(
                        difference.hold,
                        Some(Hold::Unsure(
                            Sign::Idle | Sign::Retired | Sign::Succeeded(_) | Sign::InSkill(..)
                        ))
                    ),
                    places: Vec::new(),
                    warnings: Vec::new(),
                });
            gap.can_join &= difference.can_join;
            (gap.warnings).push((difference.finding.file.clone(), difference.finding.line));
            let excerpts = difference.excerpts.as_ref();
            (gap.places).extend(excerpts.map(|it| [it[1 - leader].clone(), it[leader].clone()]));
        }
    }
    gaps.into_values().collect()
}

/// What to take so that these edits arrive whole: the skill that holds them, and what that needs.
fn to_take(repo: &dyn Repo, lags: &[Lag], lag: &Lag, leader: usize) -> BTreeSet<String> {
    let mut places = BTreeSet::new();
    let mut open = vec![lag.paths[leader].as_str()];
    while let Some(place) = open.pop() {
        let within = |folder| {
            let own = lags
                .iter()
                .filter(move |it| holds(folder, &it.paths[leader]));
            let own = own.filter(|it| {
                copies::root_of(&it.paths[1 - leader]) == copies::root_of(&lag.paths[1 - leader])
            });
            own.flat_map(|it| &it.differences)
        };
        // Taking a whole skill must not settle what a person has to choose by itself.
        let is_a_choice = |it: &Difference| {
            is_entangled(it) || matches!(it.hold, Some(Hold::Conflict | Hold::Rewritten))
        };
        let skill = copies::skill_of(repo, place).filter(|&it| !within(it).any(is_a_choice));
        let place = skill.unwrap_or(place);
        if places.insert(place.to_owned()) {
            open.extend(within(place).flat_map(|it| &it.needs).map(String::as_str));
        }
    }
    places
}
