//! Whether one folder of skills is meant to have a skill that only the other has.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::evidence::TIMES_LEFT_OUT;
use super::likeness::{is_alike, is_same};
use super::past::Past;
use super::skills::{Skills, home, is_litter_in, listing, manifest, owner, within};
use super::wording::whole;
use super::{Hold, Lag, Sign, intent, needs};
use crate::engine::known::tools::skill_readers;
use crate::engine::path;
use crate::engine::repo::{self, Entry, EntryKind};
use crate::engine::text::is_one_of;

/// A folder is a mirror once this much of the larger one is in both, and a partial one with this much of the smaller.
const MIRRORED_PERCENT: usize = 80;
/// One skill in both folders may be a download, and one in a single folder an oversight.
const HABIT: usize = 2;
/// Keys of front matter that publishers and generators write.
const OF_PUBLISHERS: &str = "author generatedBy license";

/// An age, and the skills of each folder then.
type State = (usize, [Skills; 2]);

/// Two folders of skills, for as long as they have been mirrors.
pub(super) struct Mirror<'a> {
    roots: [&'a str; 2],
    /// From today on. Empty if they never were mirrors.
    states: Vec<State>,
    /// Whether one has never had more than a part of the other's skills.
    is_partial: bool,
    /// The indexes of the states in which neither lacked a skill.
    whole: OnceCell<Vec<usize>>,
    /// For skills that people write, and for installed ones.
    habits: [OnceCell<bool>; 2],
}

impl<'a> Mirror<'a> {
    pub(super) fn read(past: &Past, roots: [&'a str; 2], today: [&Skills; 2]) -> Self {
        let at = |age, root| listing(&past.repo.entries_at(age, root)?).remove(root);
        let earlier = (past.before(0, roots))
            .map_while(|age| Some((age, [at(age, roots[0])?, at(age, roots[1])?])));
        let mut states = vec![(0, today.map(Skills::clone))];
        states.extend(earlier);
        let is_mirror = |(age, [one, other]): &State, is_partial: bool| {
            // What the other folder's tool has as a command, that folder does not lack.
            let size = |own: &Skills, theirs: &Skills, root: &str| {
                let counts =
                    |it: &&String| theirs.contains_key(*it) || !is_a_command(past, root, it);
                own.keys().filter(counts).count()
            };
            let sizes = [size(one, other, roots[1]), size(other, one, roots[0])];
            let is_enough = |shared: usize| match is_partial {
                true => {
                    shared >= HABIT && shared * 100 >= sizes[0].min(sizes[1]) * MIRRORED_PERCENT
                }
                false => shared > 0 && shared * 100 >= sizes[0].max(sizes[1]) * MIRRORED_PERCENT,
            };
            let in_both = || one.keys().filter(|name| other.contains_key(*name));
            let is_copy = |name: &&String| {
                let folders = within(roots, name);
                one[*name]
                    || other[*name]
                    || are_alike(past, [(*age, &folders[0]), (*age, &folders[1])])
            };
            is_enough(in_both().count()) && is_enough(in_both().filter(is_copy).count())
        };
        let start = |is_partial| states.iter().rposition(|it| is_mirror(it, is_partial));
        let full = start(false);
        let start = full.or_else(|| start(true));
        states.truncate(start.map_or(0, |start| start + 1));
        Self {
            roots,
            states,
            is_partial: full.is_none(),
            whole: OnceCell::new(),
            habits: Default::default(),
        }
    }

    fn whole(&self, past: &Past) -> &[usize] {
        self.whole.get_or_init(|| {
            let names = |side: usize| self.states.iter().flat_map(move |it| it.1[side].keys());
            // What a tool gets in another way, its folder does not lack.
            let needless = [0, 1].map(|side| {
                let mut names = BTreeSet::from_iter(names(1 - side));
                names.retain(|name| {
                    let folders = within(self.roots, name);
                    !self.states[0].1[side].contains_key(*name)
                        && (is_a_command(past, self.roots[side], name)
                            || is_installed_for_both(past, &folders[1 - side], &folders[side]))
                });
                names
            });
            let is_whole = |&index: &usize| {
                let skills = &self.states[index].1;
                (0..2).all(|side| {
                    let mut others = skills[1 - side].keys();
                    others.all(|it| skills[side].contains_key(it) || needless[side].contains(it))
                })
            };
            (0..self.states.len()).filter(is_whole).collect()
        })
    }

    fn shared(&self, index: usize) -> impl Iterator<Item = &String> {
        let [one, other] = &self.states[index].1;
        one.keys().filter(|name| other.contains_key(*name))
    }

    /// Whether the folders were whole, and were so again with one more skill. One copying of them all
    /// shows no more than what there was that day, and what an installer does says nothing of what people write.
    fn has_habit(&self, past: &Past, is_installed: bool) -> bool {
        *self.habits[usize::from(is_installed)].get_or_init(|| {
            let counts = |name: &&String| {
                let folders = within(self.roots, name);
                is_installed || !folders.iter().any(|it| is_published(past, it))
            };
            self.whole(past).windows(2).any(|pair| {
                let older = &self.states[pair[1]].1;
                let is_new = |name: &&String| !older.iter().any(|it| it.contains_key(*name));
                let mut gained = self.shared(pair[0]).filter(is_new);
                gained.any(|it| counts(&it))
                    && self.shared(pair[0]).filter(counts).take(HABIT).count() == HABIT
            })
        })
    }

    /// Whether the folder that lacks skills of `side` has been kept up without them since `states[last]`.
    fn is_passed_by(&self, past: &Past, side: usize, last: usize) -> bool {
        let root = self.roots[1 - side];
        let gains = |index: usize| {
            let ((age, _), (_, older)) = (&self.states[index], &self.states[index + 1]);
            let mut came = self
                .shared(index)
                .filter(|it| !older[1 - side].contains_key(*it));
            // A sync of one skill that is not committed yet says nothing of the next.
            came.any(|name| {
                let file = manifest(&format!("{root}/{name}"));
                *age > 0 || !older[side].contains_key(name) || past.committed(&file).is_some()
            })
        };
        // The step that parted them is no later one.
        let steps = self.states[1..last].iter().map(|(age, _)| age - 1);
        let updates = steps.filter(|&age| {
            let files = past.changed(age, root).filter(|_| past.is_commit(age));
            files.is_some_and(|files| files.iter().any(|it| !is_litter_in(root, it)))
        });
        (0..last).any(gains) || updates.take(TIMES_LEFT_OUT).count() == TIMES_LEFT_OUT
    }

    /// Why a new skill of `side` is not known to belong in both. At `states[before]` neither had it.
    fn doubt(&self, past: &Past, name: &str, side: usize, before: usize) -> Option<Sign> {
        let is_installed = owner(past, &manifest(&within(self.roots, name)[side])).is_some();
        let last = self.whole(past).iter().find(|&&index| index >= before);
        let Some(&last) = last.filter(|_| self.has_habit(past, is_installed)) else {
            return Some(match past.repo.past() {
                repo::Past::Commits => Sign::Selective,
                _ => Sign::Unread,
            });
        };
        let (today, then) = (&self.states[0].1, &self.states[last].1);
        let alone = [side, 1 - side].map(|at| {
            let names = today[at].keys().filter(|it| !then[at].contains_key(*it));
            let names = names.filter(|it| !today[1 - at].contains_key(*it));
            (names.filter(|it| !is_a_command(past, self.roots[1 - at], it))).count()
        });
        if alone[0] > self.shared(last).count() || alone[0].min(alone[1]) >= HABIT {
            return Some(Sign::Selective);
        }
        let since = || past.moment(self.states[last].0).1;
        (self.is_passed_by(past, side, last)).then(|| Sign::PassedBy(since()))
    }

    /// A skill that only `side` has. `None` if it was never mirrored, or was moved there.
    pub(super) fn lack(&self, past: &Past, name: &str, side: usize) -> Option<Lag> {
        let has = |skills: &[Skills; 2]| [side, 1 - side].map(|it| skills[it].contains_key(name));
        let index = (self.states.iter()).position(|(_, skills)| has(skills) != [true, false])?;
        let (newer, (age, skills)) = (self.states.get(index.checked_sub(1)?)?, &self.states[index]);
        let folders = within(self.roots, name);
        let folders = [&*folders[0], &*folders[1]];
        let (own, gone) = (folders[side], folders[1 - side]);
        match has(skills) {
            [false, false] if !is_read(own) => None,
            [false, false] if is_installed_for_both(past, own, gone) => None,
            [false, false] if is_a_command(past, self.roots[1 - side], name) => None,
            [false, false] => {
                let text = past.text(0, &manifest(own));
                let place = path::below(home(self.roots[side]), own).unwrap_or(own);
                let sign = text.and_then(|text| {
                    let named = intent::in_skill([own, gone], &text).map(Sign::Names);
                    named.or(text.as_str().contains(place).then_some(Sign::Placed))
                });
                let sign = sign.or_else(|| self.doubt(past, name, side, index));
                let sign = sign.or_else(|| {
                    let (named, _) = needs::built(past.repo, own);
                    Some(Sign::HasBuilt((*named.first()?).to_owned()))
                });
                let hold = obstacle(past, own).or(sign.map(Hold::Unsure));
                Some(whole(past, folders, *age, Some(side), hold))
            }
            [true, true] if !self.is_partial && are_alike(past, [(*age, own), (*age, gone)]) => {
                let mut came = (newer.1[1 - side].keys())
                    .filter(|new| !skills[1 - side].contains_key(*new))
                    .map(|new| within(self.roots, new));
                let renamed =
                    came.find(|new| is_renamed(past, (*age, gone), (newer.0, &new[1 - side])));
                let renamed = renamed.filter(|new| {
                    is_read(&new[1 - side])
                        && is_within(past, own, [(*age, gone), (newer.0, &new[1 - side])])
                });
                let hold = renamed.is_none().then_some(Hold::Deleted);
                let mut lag = whole(past, folders, *age, Some(1 - side), hold);
                for difference in &mut lag.differences {
                    difference.successor = renamed.as_ref().map(|new| new[side].clone());
                }
                Some(lag)
            }
            _ => None,
        }
    }
}

/// Whether a known tool loads this skill. Any other folder may be the store of a generator.
fn is_read(skill: &str) -> bool {
    skill_readers(&manifest(skill)).next().is_some()
}

/// Whether this skill may have come from elsewhere.
fn is_published(past: &Past, skill: &str) -> bool {
    let file = manifest(skill);
    let is_signed = past.text(0, &file).is_some_and(|text| {
        let head = text.as_str().lines().skip(1);
        let mut keys =
            (head.take_while(|it| it.trim() != "---")).filter_map(|it| it.split_once(':'));
        keys.any(|(key, _)| is_one_of(key.trim(), OF_PUBLISHERS))
    });
    is_signed || owner(past, &file).is_some()
}

/// An installer puts a skill only where it is needed, and many tools read more than one folder.
fn is_installed_for_both(past: &Past, skill: &str, absent: &str) -> bool {
    let [own, other] = [skill, absent]
        .map(|it| -> BTreeSet<&str> { skill_readers(&manifest(it)).map(|tool| tool.id).collect() });
    !other.is_empty() && other.is_subset(&own) && owner(past, &manifest(skill)).is_some()
}

/// Whether the tool of this folder has the skill as a command. Codex imports commands under a prefix.
fn is_a_command(past: &Past, root: &str, name: &str) -> bool {
    let name = name.strip_prefix("source-command-").unwrap_or(name);
    let folder = format!("{}/commands", path::parent(root));
    past.repo.tree().under(&folder).iter().any(|entry| {
        let stem = path::below(&folder, &entry.path).and_then(|it| it.rsplit_once('.'));
        stem.is_some_and(|(stem, _)| stem.replace('/', "-") == name)
    })
}

fn are_alike(past: &Past, skills: [(usize, &str); 2]) -> bool {
    let [one, other] = skills.map(|(age, folder)| past.text(age, &manifest(folder)));
    one.zip(other)
        .is_some_and(|(one, other)| is_alike(&one, &other))
}

/// A short skill is hardly alike once its name has changed, so the name is changed back first.
fn is_renamed(past: &Past, old: (usize, &str), new: (usize, &str)) -> bool {
    let [one, other] = [old, new].map(|(age, folder)| past.text(age, &manifest(folder)));
    let [old_name, new_name] =
        [old, new].map(|(_, folder)| format!("name: {}", path::file_name(folder)));
    one.zip(other).is_some_and(|(one, other)| {
        is_alike(
            &one,
            &other
                .as_str()
                .replacen(&new_name, &old_name, 1)
                .as_str()
                .into(),
        )
    })
}

/// Whether each file of the skill is what one of these folders held at its age, so that it has no edit to lose.
fn is_within(past: &Past, skill: &str, copies: [(usize, &str); 2]) -> bool {
    let is_in = |entry: &Entry, (age, copy): (usize, &str)| {
        let old = past.text(age, &format!("{copy}/{}", path::below(skill, &entry.path)?))?;
        Some(entry.is_file() && is_same(&old, &*past.text(0, &entry.path)?))
    };
    let mut entries = past.repo.tree().under(skill).iter();
    entries.all(|entry| copies.iter().any(|copy| is_in(entry, *copy) == Some(true)))
}

/// Why this skill cannot be copied whole.
fn obstacle(past: &Past, skill: &str) -> Option<Hold> {
    let mut entries = past.repo.tree().under(skill).iter();
    let odd = entries.find(|entry| !entry.is_file() && !is_litter_in(skill, &entry.path))?;
    let noun = if odd.kind == EntryKind::Symlink {
        "link"
    } else {
        "submodule"
    };
    Some(Hold::Unwritable(format!("{} is a {noun}", odd.path)))
}
