//! Skills that are mirrored between tools' folders, with the files that they bundle.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};

use super::likeness::{has_lines, is_alike, is_same};
use super::past::Past;
use super::wording::{Source, whole};
use super::{Hold, Kind, Lag, Sign, Survey, bundles, files, intent, pairs};
use crate::engine::known::files::{is_foreign_folder, is_litter, may_be_built};
use crate::engine::known::tools::skill_readers;
use crate::engine::path;
use crate::engine::repo::{Entry, EntryKind, Repo};
use crate::engine::text::is_one_of;

const MANIFEST: &str = "SKILL.md";
/// Only Codex reads it.
const CODEX_SETTINGS: &str = "agents/openai.yaml";
/// A folder is a mirror once this much of the larger one is in both.
const MIRRORED_PERCENT: usize = 80;
/// One skill in both folders may be a download, and one in a single folder an oversight.
const HABIT: usize = 2;
/// Keys of front matter that publishers and generators write.
const OF_PUBLISHERS: &str = "author generatedBy license";

/// By their paths in a folder of skills: whether each is only a link.
type Skills = BTreeMap<String, bool>;

/// A folder of skills, such as `.claude/skills`, and the path inside it.
/// Tools that are not known yet keep their skills in a dot folder too.
pub(super) fn split(file: &str) -> Option<(&str, &str)> {
    let mut ends = file.match_indices("/skills/").map(|(at, _)| at);
    let end = ends.find(|&at| {
        let folder = path::file_name(&file[..at]);
        folder.starts_with('.') && folder != ".well-known"
    })? + "/skills".len();
    Some((&file[..end], &file[end + 1..]))
}

pub(super) fn home(root: &str) -> &str {
    path::parent(path::parent(root))
}

pub(super) fn manifest(skill: &str) -> String {
    format!("{skill}/{MANIFEST}")
}

/// The folder of skills and the name of the skill that this entry makes, if it makes one.
fn skill(entry: &Entry) -> Option<(&str, &str)> {
    let is_manifest = path::file_name(&entry.path) == MANIFEST;
    let (root, inner) = (is_manifest || !entry.is_file()).then(|| split(&entry.path))??;
    let name = if is_manifest {
        path::parent(inner)
    } else {
        inner
    };
    (!name.is_empty() && (is_manifest || !name.contains('/'))).then_some((root, name))
}

/// By their folder. A skill inside another is part of it.
fn listing(entries: &[Entry]) -> BTreeMap<&str, Skills> {
    let mut roots: BTreeMap<&str, Skills> = BTreeMap::new();
    for entry in entries {
        if let Some((root, name)) = skill(entry) {
            let skills = roots.entry(root).or_default();
            skills.insert(name.to_owned(), !entry.is_file());
        }
    }
    for skills in roots.values_mut() {
        let all = skills.clone();
        skills
            .retain(|name, _| !path::ancestors(path::parent(name)).any(|it| all.contains_key(it)));
    }
    roots
}

pub(super) fn compare(past: &Past, is_wanted: &dyn Fn(&str) -> bool, survey: &mut Survey) {
    let mut by_home: BTreeMap<&str, Vec<(&str, Skills)>> = BTreeMap::new();
    for (root, skills) in listing(past.repo.tree().entries()) {
        if !home(root).split('/').any(is_foreign_folder) {
            by_home.entry(home(root)).or_default().push((root, skills));
        }
    }
    for [one, other] in by_home.values().flat_map(|roots| pairs(roots)) {
        let (roots, today) = ([one.0, other.0], [&one.1, &other.1]);
        if past.is_sparing() && !today[0].keys().any(|name| today[1].contains_key(name)) {
            continue;
        }
        let first = survey.lags.len();
        let mirror = LazyCell::new(|| Mirror::read(past, roots, today));
        let real = today
            .iter()
            .flat_map(|it| it.iter().filter(|(_, is_link)| !**is_link));
        for name in real.map(|(name, _)| name).collect::<BTreeSet<_>>() {
            let folders = within(roots, name);
            let folders = [&*folders[0], &*folders[1]];
            if !folders.into_iter().any(is_wanted) {
                continue;
            }
            if today.iter().all(|it| it.get(name) == Some(&false)) {
                compare_skill(past, folders, survey);
            } else if let Some(lacking) = (0..2).find(|&side| has_room(past, folders[side])) {
                survey.lags.extend(mirror.lack(past, name, 1 - lacking));
            }
        }
        let needed = bundles::hold_dependent(past, roots, &mut survey.lags[first..]);
        survey.lags.extend(needed);
    }
}

fn within(folders: [&str; 2], name: &str) -> [String; 2] {
    folders.map(|folder| format!("{folder}/{name}"))
}

/// Nothing is there, no link leads elsewhere on the way, and git would not ignore it.
pub(super) fn has_room(past: &Past, place: &str) -> bool {
    let tree = past.repo.tree();
    !tree.is_folder(place)
        && path::ancestors(place).all(|it| tree.get(it).is_none())
        && !past.gitignores.covers(place)
}

fn compare_skill(past: &Past, folders: [&str; 2], survey: &mut Survey) {
    let (tree, first) = (past.repo.tree(), survey.lags.len());
    let manifests = within(folders, MANIFEST);
    if !files::compare(past, [&manifests[0], &manifests[1]], Kind::Skill, survey) {
        return;
    }
    survey.join(Kind::Skill, folders);
    let names = folders.iter().flat_map(|folder| {
        let files = tree.under(folder).iter().filter(|entry| entry.is_file());
        files.filter_map(|entry| path::below(folder, &entry.path))
    });
    let mut lone: Vec<(usize, Lag)> = Vec::new();
    let mut has_new_backup = [false; 2];
    for name in names.filter(|it| *it != MANIFEST).collect::<BTreeSet<_>>() {
        let paths = within(folders, name);
        let paths = [&*paths[0], &*paths[1]];
        if paths
            .iter()
            .all(|it| tree.get(it).is_some_and(Entry::is_file))
        {
            if !is_litter(name) {
                files::compare(past, paths, Kind::Skill, survey);
            }
        } else if let Some(lacking) = (0..2).find(|&side| has_room(past, paths[side])) {
            let side = 1 - lacking;
            let lag = lone_file(past, folders, paths, side);
            if is_backup(past, folders[side], name) {
                has_new_backup[side] |= lag.is_some();
            } else if name != CODEX_SETTINGS && !is_litter(name) {
                lone.extend(lag.map(|lag| (lacking, lag)));
            }
        }
    }
    for (lacking, mut lag) in lone {
        for difference in &mut lag.differences {
            if difference.leader == Some(lacking) && has_new_backup[lacking] {
                difference.hold_for(Hold::Unsure(Sign::BackedUp));
            }
        }
        survey.lags.push(lag);
    }
    for lag in &mut survey.lags[first..] {
        let is_built = path::below(folders[0], &lag.paths[0]).is_some_and(may_be_built);
        let plain = lag.differences.iter_mut().filter(|it| it.hold.is_none());
        for difference in plain.filter(|_| is_built) {
            difference.hold_for(Hold::Unsure(Sign::Built));
        }
    }
    // Whoever owns the whole of SKILL.md owns what comes with it.
    let owner = LazyCell::new(|| manifests.iter().find_map(|file| owner(past, file)));
    for difference in survey.lags[first..]
        .iter_mut()
        .flat_map(|it| &mut it.differences)
    {
        if let Some(notice) = &*owner {
            difference.hold_for(Hold::Generated(notice.clone()));
        }
    }
}

/// Whether this file of a skill is named like an old version of another, and the skill does not link to it.
fn is_backup(past: &Past, skill: &str, name: &str) -> bool {
    let (file, full) = (path::file_name(name), format!("{skill}/{name}"));
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    let is_marked = |(rest, mark): (&str, &str)| {
        let (mark, folder) = (mark.to_lowercase(), path::parent(&full));
        let sibling = format!("{folder}/{rest}.{extension}");
        is_one_of(&mark, "bak old orig original")
            || (is_one_of(&mark, "backup copy") && past.has(0, &sibling))
    };
    let is_linked = || {
        let text = past.text(0, &manifest(skill));
        text.is_some_and(|it| it.as_str().replace(&full, "").contains(name))
    };
    (file.starts_with("OLD")
        || file.ends_with('~')
        || is_one_of(extension, "backup bak old orig rej swp")
        || (stem.rsplit_once(['-', '_', '.', ' '])).is_some_and(is_marked))
        && !is_linked()
}

fn owner(past: &Past, manifest: &str) -> Option<String> {
    let text = past.text(0, manifest);
    Source::read(past.repo, manifest, text.as_deref()).generator(&(0..0))
}

/// A bundled file that only `side` has. `None` if that has been so since the skills were copies.
fn lone_file(past: &Past, folders: [&str; 2], paths: [&str; 2], side: usize) -> Option<Lag> {
    let manifests = within(folders, MANIFEST);
    let mut ages = (past.before(0, folders))
        .take_while(|&age| manifests.iter().all(|file| past.has(age, file)));
    let age = ages.find(|&age| !past.has(age, paths[side]) || past.has(age, paths[1 - side]))?;
    if !past.has(age, paths[1 - side]) {
        let text = past.text(0, paths[side]).filter(|it| has_lines(it));
        let sign = text.and_then(|it| intent::in_skill([paths[side], paths[1 - side]], &it));
        let hold = sign.map(|it| Hold::Unsure(Sign::Names(it)));
        return Some(whole(past, paths, age, Some(side), hold));
    }
    let (last, then) = (
        past.text(age, paths[1 - side])?,
        past.text(age, paths[side])?,
    );
    match past.text(0, paths[side]) {
        Some(now) if is_same(&now, &last) => Some(whole(past, paths, age, Some(1 - side), None)),
        _ => is_alike(&then, &last).then(|| whole(past, paths, age, None, Some(Hold::Conflict))),
    }
}

/// Two folders of skills, for as long as they have been mirrors.
struct Mirror<'a> {
    roots: [&'a str; 2],
    /// By age, from today on. Empty if they never were mirrors.
    states: Vec<(usize, [Skills; 2])>,
    /// Whether enough skills of the project's own have been in both.
    has_habit: OnceCell<bool>,
}

impl<'a> Mirror<'a> {
    fn read(past: &Past, roots: [&'a str; 2], today: [&Skills; 2]) -> Self {
        let at = |age, root| listing(&past.repo.entries_at(age, root)?).remove(root);
        let earlier = (past.before(0, roots))
            .map_while(|age| Some((age, [at(age, roots[0])?, at(age, roots[1])?])));
        let mut states = vec![(0, today.map(Skills::clone))];
        states.extend(earlier);
        let is_mirror = |(age, [one, other]): &(usize, [Skills; 2])| {
            let is_enough = |shared| shared * 100 >= one.len().max(other.len()) * MIRRORED_PERCENT;
            let in_both = || one.keys().filter(|name| other.contains_key(*name));
            let is_copy = |name: &&String| {
                let folders = within(roots, name);
                one[*name]
                    || other[*name]
                    || are_alike(past, [(*age, &folders[0]), (*age, &folders[1])])
            };
            is_enough(in_both().count()) && is_enough(in_both().filter(is_copy).count())
        };
        states.truncate(
            states
                .iter()
                .rposition(is_mirror)
                .map_or(0, |start| start + 1),
        );
        Self {
            roots,
            states,
            has_habit: OnceCell::new(),
        }
    }

    /// Whether a new skill of `side` is known to belong in both. At `states[before]` neither had it.
    fn expects(&self, past: &Past, name: &str, side: usize, before: usize) -> bool {
        let today = &self.states[0].1;
        let is_alone = |side: usize, name: &str| {
            today[side].contains_key(name)
                && !today[1 - side].contains_key(name)
                && !is_a_command(past, self.roots[1 - side], name)
        };
        let alone =
            [side, 1 - side].map(|at| today[at].keys().filter(|it| is_alone(at, it)).count());
        // A skill that one side has since renamed or deleted was mirrored all the same.
        let was_shared = |name: &&String| {
            let mut states = self.states.iter();
            states.any(|(_, both)| both.iter().all(|it| it.contains_key(*name)))
        };
        let all = BTreeSet::from_iter(today.iter().flat_map(Skills::keys));
        let shared = || all.iter().copied().filter(was_shared);
        let was_full = self.states[before..].iter().any(|(_, then)| {
            let mut skills = then[side].keys();
            skills.all(|it| then[1 - side].contains_key(it) || !is_alone(side, it))
        });
        // What an installer does says nothing of the skills that people write.
        let has_habit = || match owner(past, &manifest(&within(self.roots, name)[side])) {
            Some(_) => shared().count() >= HABIT,
            None => *self.has_habit.get_or_init(|| {
                let is_own = |name: &&String| {
                    !within(self.roots, name)
                        .iter()
                        .any(|it| is_published(past, it))
                };
                shared().filter(is_own).take(HABIT).count() == HABIT
            }),
        };
        was_full && alone[0] <= shared().count() && alone[0].min(alone[1]) < HABIT && has_habit()
    }

    /// A skill that only `side` has. `None` if it was never mirrored, or was moved there.
    fn lack(&self, past: &Past, name: &str, side: usize) -> Option<Lag> {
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
                let is_selective = || !self.expects(past, name, side, index);
                let sign = sign.or_else(|| is_selective().then_some(Sign::Selective));
                let hold = obstacle(past, own).or(sign.map(Hold::Unsure));
                Some(whole(past, folders, *age, Some(side), hold))
            }
            [true, true] if are_alike(past, [(*age, own), (*age, gone)]) => {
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

/// Whether this file is litter, by its path inside a skill or a folder of skills.
pub(crate) fn is_litter_in(folder: &str, file: &str) -> bool {
    path::below(folder, file).is_some_and(is_litter)
}

/// Whether a new skill arrives without this file: litter, or Codex's settings in a folder that has no use for them.
pub(crate) fn is_left_behind(repo: &dyn Repo, skill: &str, file: &str) -> bool {
    let has_some = |(root, _): (&str, &str)| {
        let mut files = repo.tree().under(root).iter();
        files.any(|it| it.path.ends_with(CODEX_SETTINGS))
    };
    is_litter_in(skill, file)
        || (path::below(skill, file) == Some(CODEX_SETTINGS)
            && !skill_readers(&manifest(skill)).any(|tool| tool.id == "codex")
            && !split(skill).is_some_and(has_some))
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
