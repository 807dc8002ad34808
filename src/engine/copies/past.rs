//! The states that two paths went through.

use std::sync::Arc;

use super::likeness::is_same;
use super::{Reach, Synced};
use crate::engine::cache::Cache;
use crate::engine::gitignore::Gitignores;
use crate::engine::path;
use crate::engine::repo::{self, Change, HORIZON, Repo, sorted_under};
use crate::engine::text::Text;

pub(super) struct Past<'a> {
    pub repo: &'a dyn Repo,
    pub reach: Reach,
    pub synced: &'a Synced,
    pub gitignores: Gitignores<'a>,
    /// Today's by path, and earlier ones by id.
    texts: [Cache<Text>; 2],
}

impl<'a> Past<'a> {
    pub(super) fn new(repo: &'a dyn Repo, reach: Reach, synced: &'a Synced) -> Self {
        Self {
            repo,
            reach,
            synced,
            gitignores: Gitignores::new(repo),
            texts: [Cache::new(), Cache::new()],
        }
    }

    /// Whether a long history is left unread for what no longer looks like a copy.
    pub(super) fn is_sparing(&self) -> bool {
        self.reach == Reach::AtHand && self.repo.past() == repo::Past::Commits
    }

    /// The ages beyond `from` at which something at or below these paths was otherwise than one step later.
    pub(super) fn before(&self, from: usize, paths: [&str; 2]) -> impl Iterator<Item = usize> {
        let has_parent = move |&age: &usize| {
            let has_parent = self.repo.commit(age + 1).is_some();
            if !has_parent && self.reach == Reach::Whole {
                // Asking for the last step is how a shallow clone learns that it is too short.
                self.repo.changes(age);
            }
            has_parent
        };
        self.changed_at((from..).take_while(has_parent), paths)
    }

    /// The same within so many commits. It never asks a shallow clone for more.
    pub(super) fn shortly_before(
        &self,
        from: usize,
        paths: [&str; 2],
        commits: usize,
    ) -> impl Iterator<Item = usize> {
        let has_parent = move |&age: &usize| self.repo.commit(age + 1).is_some();
        self.changed_at((from..from + commits).take_while(has_parent), paths)
    }

    fn changed_at(
        &self,
        steps: impl Iterator<Item = usize>,
        paths: [&str; 2],
    ) -> impl Iterator<Item = usize> {
        let touches = |changes: &[Change], path: &str| {
            let own = changes.binary_search_by(|change| change.path.as_str().cmp(path));
            own.is_ok() || !sorted_under(changes, path, |change| &change.path).is_empty()
        };
        // Edits that are not committed are not listed, so the newest step always counts.
        let matters = move |&age: &usize| {
            age == 0
                || (self.repo.changes(age))
                    .is_none_or(|changes| paths.iter().any(|path| touches(changes, path)))
        };
        steps.filter(matters).map(|age| age + 1)
    }

    /// The files at or below this path that a step changed, be it committed or not.
    pub(super) fn changed(&self, age: usize, place: &str) -> Option<Vec<String>> {
        let changes = self.repo.changes(age)?;
        let own = changes.binary_search_by(|change| change.path.as_str().cmp(place));
        let below = sorted_under(changes, place, |change| &change.path);
        let listed = own.ok().map(|at| &changes[at]).into_iter().chain(below);
        let mut files = Vec::from_iter(listed.map(|change| change.path.clone()));
        if !self.is_commit(age) {
            let is_edited = |file: &String| {
                (file == place || path::below(place, file).is_some())
                    && (self.text(age, file).zip(self.text(age + 1, file)))
                        .is_some_and(|(new, old)| !is_same(&new, &old))
            };
            let touched = self.repo.outdated(age + 1).into_iter().flatten();
            files.extend(touched.map(|entry| entry.path).filter(is_edited));
        }
        Some(files)
    }

    /// Whether the oldest commit at hand is known to be the first.
    pub(super) fn is_complete(&self) -> bool {
        let ages = || (0..).take_while(|&age| self.repo.commit(age).is_some());
        self.reach == Reach::Whole
            && (ages().last())
                .is_some_and(|age| age < HORIZON - 1 && self.repo.changes(age).is_some())
    }

    pub(super) fn has(&self, age: usize, file: &str) -> bool {
        match age {
            0 => self.repo.tree().get(file).is_some(),
            _ => self.repo.id_at(age, file).is_some(),
        }
    }

    pub(super) fn text(&self, age: usize, file: &str) -> Option<Arc<Text>> {
        let decode = |bytes| Arc::new(Text::decode(bytes));
        if age == 0 {
            return self.texts[0].get(file, &|| self.repo.stored(file).ok().map(decode));
        }
        self.stored_at(age, file)
    }

    /// What the commit at hand holds, whatever a sync has planned on top of it. `None` in a work tree.
    pub(super) fn committed(&self, file: &str) -> Option<Arc<Text>> {
        self.repo.commit(0)?.id?;
        self.stored_at(0, file)
    }

    /// Whether the step that led to this age is a commit.
    pub(super) fn is_commit(&self, age: usize) -> bool {
        self.repo.commit(age).is_some_and(|it| it.id.is_some())
    }

    fn stored_at(&self, age: usize, file: &str) -> Option<Arc<Text>> {
        let decode = |bytes| Arc::new(Text::decode(bytes));
        let id = self.repo.id_at(age, file)?;
        let text = self.texts[1].get(&id.to_string(), &|| self.repo.blob(id).ok().map(decode))?;
        // Git stores a symlink as its target, with no line end.
        let is_link = !text.as_str().contains('\n')
            && (self.repo.entries_at(age, file))
                .is_some_and(|it| it.iter().any(|it| !it.is_file()));
        (!is_link).then_some(text)
    }

    /// An age, and how evidence names it.
    pub(super) fn moment(&self, age: usize) -> (usize, String) {
        if age == 0 && !self.is_commit(0) {
            return (age, "the last sync".to_owned());
        }
        let label = self.repo.commit(age).map(|commit| commit.label.clone());
        (age, label.unwrap_or_else(|| "an earlier commit".to_owned()))
    }
}
