//! Follows a removed file or folder to where it went.

use std::collections::BTreeMap;
use std::sync::PoisonError;

use rustc_hash::FxHashMap;

use super::{History, Removal};
use crate::engine::path;
use crate::engine::repo::{Change, ChangeKind, sorted_under};

/// The share of content, in percent, that proves a rename. Below it a split looks the same.
const SURE: usize = 75;
/// Less is enough when the name is kept too.
const SURE_WITH_SAME_NAME: usize = 50;
const HINT: usize = 30;
const MAX_COMPARISONS: usize = 40;
const MAX_FOLDER_SAMPLE: usize = 200;
const MAX_HOPS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is now at this path, after one rename or several.
    Renamed(String),
    /// Something like it is at this path: a hint, never an edit.
    Resembles(String),
    /// It moved in pieces, or its content cannot be read.
    Unclear,
    Deleted,
}

impl History<'_> {
    pub fn fate(&self, removal: &Removal) -> Fate {
        let fates = || self.fates.lock().unwrap_or_else(PoisonError::into_inner);
        let known = fates().get(&removal.path).cloned();
        known.unwrap_or_else(|| {
            let fate = self.follow(removal);
            fates().insert(removal.path.clone(), fate.clone());
            fate
        })
    }

    fn follow(&self, removal: &Removal) -> Fate {
        let mut current = removal.clone();
        let mut sure = true;
        for _ in 0..MAX_HOPS {
            let changes = self.repo.changes(current.age).unwrap_or_default();
            let step = if current.was_folder {
                folder_fate(&current.path, changes)
            } else {
                self.file_fate(&current.path, changes)
            };
            sure &= matches!(step, Fate::Renamed(_));
            let (Fate::Renamed(next) | Fate::Resembles(next)) = step else {
                return step;
            };
            if self.repo.tree().contains(&next) {
                return if sure {
                    Fate::Renamed(next)
                } else {
                    Fate::Resembles(next)
                };
            }
            match self.removal(&next) {
                Some(later) if later.age < current.age => current = later,
                _ => break,
            }
        }
        Fate::Unclear
    }

    fn file_fate(&self, old_path: &str, changes: &[Change]) -> Fate {
        let Some(old) = changes.iter().find(|change| change.path == old_path) else {
            return Fate::Unclear;
        };
        let mut added: Vec<&Change> = changes
            .iter()
            .filter(|change| change.kind == ChangeKind::Added)
            .collect();
        if added.is_empty() {
            return Fate::Deleted;
        }
        let Some(old_content) = self.content(old) else {
            return Fate::Unclear;
        };
        added.sort_by_cached_key(|new| {
            std::cmp::Reverse((new.id == old.id, path_likeness(old_path, &new.path)))
        });
        let old_lines = line_counts(&old_content);
        let mut scored: Vec<(usize, usize, &str)> = Vec::new();
        for new in added.into_iter().take(MAX_COMPARISONS) {
            let same_name = path::file_name(&new.path) == path::file_name(old_path);
            let share = match self.content(new) {
                // An empty file is identical to every other empty file.
                _ if old_lines.is_empty() && !same_name => 0,
                Some(content) if content == old_content => 100,
                Some(content) => shared_percent(&old_lines, &line_counts(&content)),
                None => 0,
            };
            let rank = if same_name {
                share + SURE - SURE_WITH_SAME_NAME
            } else {
                share
            };
            scored.push((rank, path_likeness(old_path, &new.path), &new.path));
        }
        scored.sort_by(|a, b| b.cmp(a));
        match scored[..] {
            [(rank, likeness, new), ref others @ ..] if rank >= SURE => {
                let rival = others
                    .first()
                    .is_some_and(|other| other.0 + 10 > rank && other.1 >= likeness);
                if rival {
                    Fate::Resembles(new.to_owned())
                } else {
                    Fate::Renamed(new.to_owned())
                }
            }
            [(rank, _, new), ..] if rank >= HINT => Fate::Resembles(new.to_owned()),
            _ => Fate::Deleted,
        }
    }

    fn content(&self, change: &Change) -> Option<Vec<u8>> {
        match change.id {
            Some(id) => self.repo.blob(id).ok(),
            None => self.repo.stored(&change.path).ok(),
        }
    }
}

/// A folder moved when most of its files turned up, with the same names, below one other folder.
fn folder_fate(folder: &str, changes: &[Change]) -> Fate {
    let mut added_by_name: FxHashMap<&str, Vec<&Change>> = FxHashMap::default();
    for change in changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Added)
    {
        added_by_name
            .entry(path::file_name(&change.path))
            .or_default()
            .push(change);
    }
    let files = sorted_under(changes, folder, |change| &change.path);
    let sample: Vec<&Change> = files
        .iter()
        .step_by(files.len() / MAX_FOLDER_SAMPLE + 1)
        .collect();
    // Per destination: the files that arrived there, and how many of those are unchanged.
    let mut votes: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for old in &sample {
        let inner = &old.path[folder.len()..];
        for new in added_by_name
            .get(path::file_name(inner))
            .into_iter()
            .flatten()
        {
            if let Some(destination) = new.path.strip_suffix(inner) {
                let vote = votes.entry(destination).or_default();
                *vote = (vote.0 + 1, vote.1 + usize::from(new.id == old.id));
            }
        }
    }
    let mut ranked: Vec<_> = votes
        .into_iter()
        .map(|(destination, vote)| (vote, destination))
        .collect();
    ranked.sort_by(|a, b| b.cmp(a));
    let Some(&((arrived, unchanged), destination)) = ranked.first() else {
        let moved_apart = changes
            .iter()
            .any(|new| new.kind == ChangeKind::Added && sample.iter().any(|old| old.id == new.id));
        return if moved_apart {
            Fate::Unclear
        } else {
            Fate::Deleted
        };
    };
    let runner_up = ranked.get(1).map_or(0, |((arrived, _), _)| *arrived);
    let same_name = path::file_name(destination) == path::file_name(folder);
    // One `index.ts` here and one there is no move.
    let corroborated = same_name || unchanged > 0 || arrived >= 2;
    if corroborated && arrived * 3 >= sample.len() * 2 && arrived > runner_up {
        Fate::Renamed(destination.to_owned())
    } else if corroborated && arrived * 3 >= sample.len() {
        Fate::Resembles(destination.to_owned())
    } else {
        Fate::Unclear
    }
}

/// Orders the files worth comparing: the same ending first, then the same stem, kind and folder.
fn path_likeness(old: &str, new: &str) -> usize {
    let same_tail = old
        .rsplit('/')
        .zip(new.rsplit('/'))
        .take_while(|(a, b)| a == b)
        .count();
    let same_head = old
        .split('/')
        .zip(new.split('/'))
        .take_while(|(a, b)| a == b)
        .count();
    let stem = |path| path::file_name(path::without_extension(path));
    let same_kind = path::extension(old) == path::extension(new);
    same_tail * 1000
        + usize::from(stem(old) == stem(new)) * 500
        + usize::from(same_kind) * 100
        + same_head
}

type LineCounts<'a> = FxHashMap<&'a [u8], usize>;

fn line_counts(content: &[u8]) -> LineCounts<'_> {
    let mut counts = LineCounts::default();
    for line in content
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
    {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

/// The bytes in common lines, as a share of the larger file.
fn shared_percent(old: &LineCounts, new: &LineCounts) -> usize {
    let size = |counts: &LineCounts| {
        counts
            .iter()
            .map(|(line, count)| line.len() * count)
            .sum::<usize>()
    };
    let shared: usize = old
        .iter()
        .map(|(line, &count)| line.len() * count.min(new.get(line).copied().unwrap_or(0)))
        .sum();
    100 * shared / size(old).max(size(new)).max(1)
}
