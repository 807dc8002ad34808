//! Skills that are mirrored between tools' folders, with the files that they bundle.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::likeness::{has_lines, is_alike, is_same};
use super::mirror::Mirror;
use super::past::Past;
use super::wording::{Source, whole};
use super::{Difference, Hold, Kind, Lag, Sign, Survey, bundles, files, intent, needs, pairs};
use crate::engine::known::files::{is_foreign_folder, is_litter, may_be_built};
use crate::engine::known::tools::skill_readers;
use crate::engine::path;
use crate::engine::repo::{Entry, Repo};

const MANIFEST: &str = "SKILL.md";
/// Only Codex reads it.
const CODEX_SETTINGS: &str = "agents/openai.yaml";

/// By their paths in a folder of skills: whether each is only a link.
pub(super) type Skills = BTreeMap<String, bool>;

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
pub(super) fn listing(entries: &[Entry]) -> BTreeMap<&str, Skills> {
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

/// A difference `counts` unless it was dismissed.
pub(super) fn compare(
    past: &Past,
    is_wanted: &dyn Fn(&str) -> bool,
    counts: &dyn Fn(&Difference) -> bool,
    survey: &mut Survey,
) {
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
                compare_skill(past, folders, counts, survey);
            } else if let Some(lacking) = (0..2).find(|&side| has_room(past, folders[side])) {
                survey.lags.extend(mirror.lack(past, name, 1 - lacking));
            }
        }
        let needed = bundles::hold_dependent(past, roots, &mut survey.lags[first..]);
        survey.lags.extend(needed);
    }
}

pub(super) fn within(folders: [&str; 2], name: &str) -> [String; 2] {
    folders.map(|folder| format!("{folder}/{name}"))
}

/// Nothing is there, no link leads elsewhere on the way, and git would not ignore it.
pub(super) fn has_room(past: &Past, place: &str) -> bool {
    let tree = past.repo.tree();
    !tree.is_folder(place)
        && path::ancestors(place).all(|it| tree.get(it).is_none())
        && !past.gitignores.covers(place)
}

fn compare_skill(
    past: &Past,
    folders: [&str; 2],
    counts: &dyn Fn(&Difference) -> bool,
    survey: &mut Survey,
) {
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
    for name in BTreeSet::from_iter(names.filter(|it| *it != MANIFEST && !is_litter(it))) {
        let paths = within(folders, name);
        let paths = [&*paths[0], &*paths[1]];
        if paths
            .iter()
            .all(|it| tree.get(it).is_some_and(Entry::is_file))
        {
            files::compare(past, paths, Kind::Skill, survey);
        } else if name != CODEX_SETTINGS
            && let Some(lacking) = (0..2).find(|&side| has_room(past, paths[side]))
        {
            survey
                .lags
                .extend(lone_file(past, folders, paths, 1 - lacking));
        }
    }
    needs::hold_unneeded(past, folders, &mut survey.lags[first..], counts);
    // A skill also names the files that it writes.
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

pub(super) fn owner(past: &Past, manifest: &str) -> Option<String> {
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
