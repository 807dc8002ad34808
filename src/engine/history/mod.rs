//! Questions that claims put to history. Each step is read at most once, and only when asked for.

mod birth;
mod definitions;
mod heirs;
mod mends;
mod removals;
mod renames;
mod side;
mod texts;

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

pub(crate) use definitions::definition_name;
pub(crate) use removals::Removal;
pub(crate) use renames::Fate;
pub(crate) use side::has_lost_most;

use self::texts::PastText;
use super::repo::{Change, Commit, ObjectId, Repo};

pub(crate) struct History<'a> {
    repo: &'a dyn Repo,
    definitions: OnceLock<definitions::Removed>,
    removals: Mutex<removals::Index>,
    texts: Mutex<FxHashMap<ObjectId, Arc<PastText>>>,
    /// By age, the indexes of the changes that are deletions.
    deletions: Mutex<FxHashMap<usize, Arc<[usize]>>>,
    fates: Mutex<FxHashMap<String, Fate>>,
    /// By age, and whether they are the added files.
    sides: Mutex<FxHashMap<(usize, bool), Arc<side::Index>>>,
    /// A file, and the age of the version of it that is taken for today's.
    held: Option<(String, usize)>,
}

impl<'a> History<'a> {
    pub(crate) fn new(repo: &'a dyn Repo) -> Self {
        Self {
            repo,
            definitions: OnceLock::new(),
            removals: Mutex::default(),
            texts: Mutex::default(),
            deletions: Mutex::default(),
            fates: Mutex::default(),
            sides: Mutex::default(),
            held: None,
        }
    }

    /// Each known step with its age and what it did, newest first.
    pub(crate) fn steps(
        &self,
    ) -> impl Iterator<Item = (usize, &'a Commit, &'a [Change])> + use<'a> {
        let repo = self.repo;
        (0..).map_while(move |age| Some((age, repo.commit(age)?, repo.changes(age)?)))
    }

    /// The same without the oldest commit on disk, so that a shallow clone is not found too short.
    fn steps_in_clone(&self) -> impl Iterator<Item = (usize, &'a [Change])> + use<'a> {
        let repo = self.repo;
        (0..).map_while(move |age| {
            repo.commit(age + 1)?;
            Some((age, repo.changes(age)?))
        })
    }

    pub(crate) fn touches_in_clone(&self, age: usize, path: &str) -> bool {
        self.repo.commit(age + 1).is_some() && self.touches(age, path)
    }

    /// The step that last changed this file from what `held`, given that it did at the age `born`.
    /// It asks about a few versions only, so a short return may go unseen.
    pub(crate) fn breaking_step(
        &self,
        path: &str,
        born: usize,
        held: &dyn Fn(usize) -> bool,
    ) -> usize {
        // Uncommitted edits are not listed, so today is always a version of its own.
        let ages = (0..born).filter(|&age| age == 0 || self.touches_in_clone(age, path));
        let ages: Vec<usize> = ages.collect();
        let broken = ages.partition_point(|&age| !held(age));
        ages[..broken].last().copied().unwrap_or_default()
    }

    /// The ages of the steps that added, changed or deleted this file, newest first.
    pub(crate) fn touching(&self, path: &str) -> impl Iterator<Item = usize> {
        self.steps()
            .map(|(age, ..)| age)
            .filter(move |&age| self.touches(age, path))
    }

    pub(crate) fn touches(&self, age: usize, path: &str) -> bool {
        if (self.held.as_ref()).is_some_and(|(file, since)| age < *since && file == path) {
            return false;
        }
        match self.repo.commit(age).and_then(|commit| commit.id) {
            None => self.repo.id_at(age, path) != self.repo.id_at(age + 1, path),
            Some(_) => {
                let changes = self.repo.changes(age).unwrap_or_default();
                changes
                    .binary_search_by(|change| change.path.as_str().cmp(path))
                    .is_ok()
            }
        }
    }

    /// The newest commit that changed this file.
    pub(crate) fn last_commit(&self, path: &str) -> Option<(usize, &'a Commit)> {
        self.touching(path)
            .filter_map(|age| Some((age, self.repo.commit(age)?)))
            .find(|(_, commit)| commit.id.is_some())
    }

    /// How evidence names the step of this age.
    pub(crate) fn label(&self, age: usize) -> &'a str {
        self.repo
            .commit(age)
            .map_or("an earlier commit", |commit| &commit.label)
    }
}
