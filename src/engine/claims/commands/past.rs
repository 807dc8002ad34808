//! Finds the step that took a name out of a build file, and the name that took its place.

use std::sync::Arc;

use super::lookup::homes;
use super::{Call, Place};
use crate::engine::facts::listings::GEMS;
use crate::engine::facts::{Listing, Names, Script};
use crate::engine::finding::Proof;
use crate::engine::grading::{Binding, Falsehood, Standing};
use crate::engine::history::Fate;
use crate::engine::path;

const MAX_RENAMES: usize = 8;
/// With more build files than this, the past of those that a command does not name is not read.
const MAX_FILES: usize = 200;

impl Call<'_, '_> {
    /// `read` holds today's files of the place.
    pub(super) fn removal(
        &self,
        name: &str,
        listing: &Listing,
        place: &Place,
        read: &[Arc<Names>],
    ) -> Option<Falsehood> {
        let from_file = |names: &Arc<Names>| {
            let file = &names.sources[0];
            let by_path = || {
                homes(name, listing, file)
                    .find_map(|home| self.removed_home(name, listing, file, &home))
            };
            self.removed_entry(name, listing, file).or_else(by_path)
        };
        let from_deleted_file = |folder: &String| {
            let has_file = read
                .iter()
                .any(|names| listing.folder_of(&names.sources[0]) == folder);
            let mut files = listing
                .files
                .iter()
                .filter(|_| !has_file)
                .filter_map(|file| path::join(folder, file));
            files.find_map(|file| {
                let age = self.cx.history.removal(&file)?.age;
                self.facts.names(listing, &file, age + 1)?.get(name)?;
                let how = format!("went with {file}");
                Some(self.describe(name, listing.noun, &how, age, None))
            })
        };
        read.iter()
            .find_map(from_file)
            .or_else(|| place.folders.iter().find_map(from_deleted_file))
            .or_else(|| self.vanished_folders().iter().find_map(from_deleted_file))
            .or_else(|| (!place.is_stated).then(|| self.removed_elsewhere(name, listing))?)
    }

    /// The folders that a `cd` or the text around the command names, and that are not in the tree.
    fn vanished_folders(&self) -> Vec<String> {
        let entered = [
            self.invocation.cd.join("/"),
            self.invocation.earlier_cd.join("/"),
        ];
        let named = self
            .cx
            .names_around(self.cx.document.span_of(self.program).start);
        let names = entered
            .iter()
            .map(String::as_str)
            .chain(named.into_iter().filter(|name| name.ends_with('/')));
        let folders = names.filter_map(|name| path::join(&self.cx.file.home, name));
        folders
            .filter(|folder| !self.cx.tree.is_folder(folder))
            .collect()
    }

    /// For a command that names no folder: the one file that had the name when it was written.
    fn removed_elsewhere(&self, name: &str, listing: &Listing) -> Option<Falsehood> {
        let files = listing
            .files
            .iter()
            .flat_map(|file| self.cx.tree.ending_in(file));
        let files: Vec<&str> = files.take(MAX_FILES + 1).collect();
        if files.is_empty()
            || files.len() > MAX_FILES
            || !self.other_definers(name, listing).is_empty()
        {
            return None;
        }
        let written = self.cx.written(&self.phrase(name)).max(1);
        let mut definers = files.into_iter().filter(|file| {
            let names = self.facts.names(listing, file, written);
            names.is_some_and(|names| names.get(name).is_some())
        });
        let removed = self.removed_entry(name, listing, definers.next()?)?;
        let is_only = definers.next().is_none() && !self.cx.file.may_describe_other_projects();
        Some(removed.bound(if is_only {
            Binding::Unique
        } else {
            Binding::Loose
        }))
    }

    fn removed_entry(&self, name: &str, listing: &Listing, file: &str) -> Option<Falsehood> {
        let (age, mut successor) = self.last_step_with(name, listing, file)?;
        let first = successor.clone();
        for _ in 0..MAX_RENAMES {
            match successor
                .as_deref()
                .filter(|next| !self.defines(next, listing, file))
            {
                Some(next) => {
                    successor = self
                        .last_step_with(next, listing, file)
                        .and_then(|(_, next)| next)
                }
                None => break,
            }
        }
        let how = match &successor {
            Some(next) if successor != first => format!("of {file}, now `{next}`, was renamed"),
            Some(next) => format!("of {file} became `{next}`"),
            None => format!("was removed from {file}"),
        };
        let mut removal = self.describe(name, listing.noun, &how, age, successor);
        // What hands its own name on to other packages has not been renamed while they answer to it.
        let earlier = self.facts.names(listing, file, age + 1)?;
        let hands_on = earlier.get(name).is_some_and(|it| it.body.ends_with(name));
        if removal.fix.is_some() && hands_on && !self.other_definers(name, listing).is_empty() {
            removal.withdraw_fix();
        }
        // No other gem is an alternative for its name alone.
        if removal.fix.is_none() && !std::ptr::eq(listing, &GEMS) {
            let today = self.facts.names(listing, file, 0)?;
            let known = today.entries.iter().map(|entry| entry.name.as_str());
            removal = super::lookup::with_alternatives(removal, name, known.collect());
        }
        Some(removal)
    }

    /// The age of the step that removed the name, and what that step left with the same body.
    fn last_step_with(
        &self,
        name: &str,
        listing: &Listing,
        file: &str,
    ) -> Option<(usize, Option<String>)> {
        let today = self.facts.names(listing, file, 0)?;
        let mut after = Arc::clone(&today);
        for (age, commit, changes) in self.cx.history.steps() {
            let is_changed = |source: &String| {
                changes
                    .binary_search_by(|change| change.path.cmp(source))
                    .is_ok()
            };
            // Uncommitted changes do not list the files that they modify.
            if commit.id.is_some() && !after.sources.iter().any(is_changed) {
                continue;
            }
            let Some(before) = self.facts.names(listing, file, age + 1) else {
                continue;
            };
            if let Some(entry) = before.get(name) {
                // A new rule that makes names at run time may have taken over.
                let may_live_on = today.open.iter().any(|cause| !before.open.contains(cause));
                return (!may_live_on).then(|| (age, successor(entry, &before, &after)));
            }
            after = before;
        }
        None
    }

    fn removed_home(
        &self,
        name: &str,
        listing: &Listing,
        file: &str,
        home: &str,
    ) -> Option<Falsehood> {
        let history = &self.cx.history;
        let removal = history.removal(home)?;
        let name_at = |moved: &str| {
            let relative = path::below(listing.folder_of(file), moved)?;
            let names = listing.homes.iter().filter_map(|home| {
                let (head, tail) = home.split_once('*')?;
                relative.strip_prefix(head)?.strip_suffix(tail)
            });
            names
                .filter(|name| !name.contains('/'))
                .map(str::to_owned)
                .next()
        };
        let successor = match history.fate(&removal) {
            Fate::Renamed(moved) => name_at(&moved),
            _ => None,
        };
        let how = match &successor {
            Some(next) => format!("became `{next}`"),
            None => format!("went with {home}"),
        };
        Some(self.describe(name, listing.noun, &how, removal.age, successor))
    }

    /// `name` is a slice of the document.
    pub(super) fn describe(
        &self,
        name: &str,
        noun: &str,
        how: &str,
        age: usize,
        successor: Option<String>,
    ) -> Falsehood {
        let evidence = format!(
            "the {noun} `{name}` {how} in {}",
            self.cx.history.label(age)
        );
        let was_true = self.cx.standing(&self.phrase(name), age) > Standing::Afterwards;
        Falsehood {
            proof: if was_true {
                Proof::History
            } else {
                Proof::Contradiction
            },
            ..Falsehood::since(age, &format!("the {noun} `{name}`"), evidence).fixed(successor)
        }
    }
}

/// The one name that runs what `removed` ran. A name that the same step added goes first.
fn successor(removed: &Script, before: &Names, after: &Names) -> Option<String> {
    let body = removed.body.as_str();
    if body.len() < 3
        || ["true", "exit 0", "null"].contains(&body)
        || body.starts_with("echo ") && !body.contains('&')
    {
        return None;
    }
    let is_new = |entry: &&Script| before.get(&entry.name).is_none();
    // A body may hold its own name, as in `turbo run lint`.
    let is_same = |entry: &&Script| entry.body == body || is_new(entry);
    let (new, old): (Vec<&Script>, Vec<&Script>) = after
        .running_like(removed)
        .into_iter()
        .filter(is_same)
        .partition(is_new);
    let (([only], _) | ([], [only])) = (&new[..], &old[..]) else {
        return None;
    };
    // Bodies that differ in their own names alone hand those on, so two that went cannot both be it.
    let went = |entry: &&Script| after.get(&entry.name).is_none();
    let is_sole = || {
        before
            .running_like(removed)
            .into_iter()
            .filter(went)
            .count()
            == 1
    };
    (only.body == body || is_sole()).then(|| only.name.clone())
}
