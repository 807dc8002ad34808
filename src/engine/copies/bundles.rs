//! The files of a skill work together, so no edit travels without the files and edits that it may need.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::has_lines;
use super::past::Past;
use super::skills::{has_room, is_litter_in};
use super::wording::whole;
use super::{Agreement, Difference, Hold, Lag, Sign, skill_of};
use crate::engine::known::files::{is_code, may_be_built};
use crate::engine::path;
use crate::engine::repo::Repo;

/// Holds each edit that names a file which the other folder lacks, and which no plain sync would bring.
/// Returns a lag for each such file that has none, so that it can be taken along.
pub(super) fn hold_dependent(past: &Past, roots: [&str; 2], lags: &mut [Lag]) -> Vec<Lag> {
    let (repo, mut needed) = (past.repo, BTreeMap::new());
    for side in 0..2 {
        let is_led = |it: &Difference| {
            it.leader == Some(side) && matches!(it.hold, None | Some(Hold::Unsure(_)))
        };
        if !lags.iter().flat_map(|it| &it.differences).any(is_led) {
            continue;
        }
        // For each file or skill that is reported as missing, whether it is held.
        let reported: BTreeMap<String, bool> = (lags.iter())
            .filter(|lag| !repo.tree().contains(&lag.paths[1 - side]))
            .map(|lag| {
                let is_plain = |it: &Difference| is_led(it) && it.hold.is_none();
                let is_held = !lag.differences.iter().any(is_plain);
                (lag.paths[side].clone(), is_held)
            })
            .collect();
        let is_due = |file: &str| path::ancestors(file).any(|it| reported.get(it) == Some(&false));
        let lone = Lone::read(repo, [roots[side], roots[1 - side]], &is_due);
        for lag in lags
            .iter_mut()
            .filter(|_| !(lone.by_name.is_empty() && lone.by_folder.is_empty()))
        {
            let (source, agreed) = (lag.paths[side].as_str(), lag.agreed.0);
            for difference in lag.differences.iter_mut().filter(|it| is_led(it)) {
                for file in lone.named_by(past, source, difference, side) {
                    let known = path::ancestors(file).find_map(|it| reported.get_key_value(it));
                    match known {
                        Some((place, _)) if place == source => continue,
                        Some((place, _)) => difference.needs.push(place.clone()),
                        None => {
                            let lag = lone_file(past, roots, side, file, agreed);
                            difference
                                .needs
                                .extend(lag.as_ref().map(|_| file.to_owned()));
                            needed.extend(lag.map(|it| (file, it)));
                        }
                    }
                    if difference.hold.is_none() {
                        difference.hold_for(Hold::Unsure(Sign::Depends));
                    }
                }
            }
        }
    }
    needed.into_values().collect()
}

/// `None` if the other folder lacks the whole skill, or has no room for the file.
fn lone_file(past: &Past, roots: [&str; 2], side: usize, file: &str, agreed: usize) -> Option<Lag> {
    let paths = roots.map(|root| format!("{root}{}", &file[roots[side].len()..]));
    skill_of(past.repo, &paths[1 - side]).filter(|_| has_room(past, &paths[1 - side]))?;
    let hold = Some(Hold::Unsure(Sign::Needed));
    let lag = whole(past, [&paths[0], &paths[1]], agreed, Some(side), hold);
    Some(Lag {
        agreement: Agreement::Unseen,
        ..lag
    })
}

/// The files that only the first of two folders of skills has, and that no plain sync would bring.
struct Lone<'a> {
    /// Code is also listed without its extension, as an import names it.
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// By the name of each folder of a skill that holds them, and that the other copy lacks.
    by_folder: FxHashMap<&'a str, Vec<&'a str>>,
    /// The names of the other folder's files. From another skill, such a name may mean any of them.
    common: FxHashSet<&'a str>,
}

impl<'a> Lone<'a> {
    fn read(repo: &'a dyn Repo, [own, other]: [&str; 2], is_due: &dyn Fn(&str) -> bool) -> Self {
        let (tree, mut by_name) = (repo.tree(), FxHashMap::<_, Vec<_>>::default());
        let mut by_folder = FxHashMap::<_, Vec<_>>::default();
        for entry in tree.under(own) {
            let (file, name) = (entry.path.as_str(), path::file_name(&entry.path));
            let twin = format!("{other}{}", &file[own.len()..]);
            // A link on the way leads to the file all the same.
            if entry.is_file()
                && !is_due(file)
                && !is_litter_in(own, file)
                && path::ancestors(&twin).all(|it| tree.get(it).is_none())
            {
                let stem = name.rsplit_once('.').filter(|_| is_code(file));
                let names = stem.map(|it| it.0).into_iter();
                for name in names.chain(name.contains('.').then_some(name)) {
                    by_name.entry(name).or_default().push(file);
                }
                let is_lacking = |folder: &&str| {
                    folder.len() > own.len()
                        && !may_be_built(&file[own.len()..])
                        && !tree.contains(&format!("{other}{}", &folder[own.len()..]))
                };
                for folder in path::ancestors(path::parent(file)).take_while(is_lacking) {
                    by_folder
                        .entry(path::file_name(folder))
                        .or_default()
                        .push(file);
                }
            }
        }
        let common = tree.under(other).iter().map(|it| path::file_name(&it.path));
        Self {
            by_name,
            by_folder,
            common: common.collect(),
        }
    }

    /// Those that the new lines of this edit name. `source` is the edited file, or a new file or skill.
    fn named_by(
        &self,
        past: &Past,
        source: &str,
        difference: &Difference,
        side: usize,
    ) -> BTreeSet<&'a str> {
        let skill = skill_of(past.repo, source).unwrap_or(source);
        let named = |from: &str, text: &str| {
            let names = text.split(|c| !is_part(c));
            let names = names.map(|it| it.trim_end_matches('.'));
            let names = names
                .filter(|it| it.contains('.'))
                .chain(imported(from, text));
            let files = names.filter_map(|it| self.by_name.get(it)).flatten();
            let is_inside = |file: &str| path::below(skill, file).is_some();
            let files =
                files.filter(|it| is_inside(it) || !self.common.contains(path::file_name(it)));
            let held = folders(text)
                .filter_map(|it| self.by_folder.get(it))
                .flatten();
            BTreeSet::from_iter(files.chain(held.filter(|it| is_inside(it))).copied())
        };
        match &difference.excerpts {
            Some(both) => {
                let [new, old] =
                    [side, 1 - side].map(|it| named(source, &both[it].lines.join("\n")));
                &new - &old
            }
            None => (past.repo.tree().at_or_under(source).iter())
                .filter(|it| !is_litter_in(source, &it.path))
                .filter_map(|it| Some((&it.path, past.text(0, &it.path)?)))
                .filter(|(_, text)| has_lines(text))
                .flat_map(|(file, text)| named(file, text.as_str()))
                .collect(),
        }
    }
}

fn is_part(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

/// What may be a folder's name: the end of a path, a word in backticks, or one beside "folder" or "directory".
fn folders(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c| c != '/' && !is_part(c));
    let paths = tokens.filter(|it| it.contains('/'));
    let ends = paths.map(|it| path::file_name(it.trim_end_matches(['.', '/'])));
    let called = [" folder", " directory"].into_iter().flat_map(move |noun| {
        let places = text.match_indices(noun);
        places.filter_map(move |(at, _)| text[..at].rsplit(|c| !is_part(c)).next())
    });
    ends.chain(text.split('`')).chain(called)
}

/// The words of the lines with which this file loads others.
pub(super) fn imported<'t>(file: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let lines = is_code(file).then(|| text.lines()).into_iter().flatten();
    let lines = lines.filter(|line| ["import", "require"].iter().any(|it| line.contains(it)));
    lines.flat_map(|line| line.split(|c| c == '.' || !is_part(c)))
}

/// If one edit of a skill may be meant, so may all that the same copy of it has for the other.
/// A file that nothing leads to is no such edit.
pub(super) fn hold_together(repo: &dyn Repo, lags: &mut [Lag]) {
    let way = |paths: &[String; 2], difference: &Difference| {
        let side = difference.leader?;
        let skill = |at: usize| skill_of(repo, &paths[at]).map(str::to_owned);
        Some([skill(side)?, skill(1 - side)?])
    };
    // For each way, the first edit that is in doubt by itself, if there is one.
    let mut doubted: BTreeMap<[String; 2], Sign> = BTreeMap::new();
    for lag in &*lags {
        for difference in &lag.differences {
            if let Some(Hold::Unsure(sign)) = &difference.hold
                && *sign != Sign::Unneeded
                && let Some(way) = way(&lag.paths, difference)
            {
                let known = doubted.entry(way).or_insert(Sign::Attached);
                if *known == Sign::Attached && *sign != Sign::Attached {
                    *known = Sign::InSkill(place(difference), Box::new(sign.clone()));
                }
            }
        }
    }
    for lag in lags.iter_mut().filter(|_| !doubted.is_empty()) {
        for difference in lag.differences.iter_mut().filter(|it| it.hold.is_none()) {
            if let Some(sign) = way(&lag.paths, difference).and_then(|it| doubted.get(&it)) {
                difference.hold_for(Hold::Unsure(sign.clone()));
            }
        }
    }
}

/// Tells each edit that is held only along with others of its file where those begin.
pub(super) fn point_to_causes(lag: &mut Lag) {
    let is_attached = |it: &Difference| it.hold == Some(Hold::Unsure(Sign::Attached));
    for side in [Some(0), Some(1)] {
        let mut own = lag.differences.iter().filter(|it| it.leader == side);
        let cause = own.find(|it| matches!(it.hold, Some(Hold::Unsure(_))) && !is_attached(it));
        let Some(cause) = cause.map(place) else {
            continue;
        };
        for difference in &mut lag.differences {
            if difference.leader == side && is_attached(difference) {
                difference.hold_for(Hold::Unsure(Sign::InFile(cause.clone())));
            }
        }
    }
}

fn place(difference: &Difference) -> String {
    let finding = &difference.finding;
    match difference.excerpts {
        Some(_) => format!("{}:{}", finding.file, finding.line),
        None => finding.file.clone(),
    }
}
