//! The place that has probably taken over from a lost path.

use super::{Lost, MAX_NAMES, MAX_NAMESAKES, TELLING_LENGTH, existed};
use crate::engine::claims::paths::shape;
use crate::engine::finding::LeadKind::Remarks;
use crate::engine::finding::{Finding, Lead, Pattern};
use crate::engine::grading;
use crate::engine::known::files::{
    has_file_extension, is_foreign_folder, is_markdown, is_source, is_test, stem,
};
use crate::engine::path;
use crate::engine::repo_context::RepoContext;
use crate::engine::runs::spelling;

impl<'a> Lost<'a> {
    /// Few, or else those that only lie deeper than it was said to.
    pub(super) fn namesakes(&self) -> Vec<&'a str> {
        let mut all = self.cx.tree.ending_in(self.name());
        all.retain(|it| {
            *it != self.old
                && !it.split('/').any(is_foreign_folder)
                && !grading::is_put_away(&self.old, it)
        });
        if all.len() > MAX_NAMESAKES {
            all.retain(|it| self.is_shortened(it));
        }
        all.truncate(MAX_NAMES);
        all
    }

    /// Whether it is `place` without some of its folders.
    fn is_shortened(&self, place: &str) -> bool {
        let mut folders = place.split('/');
        self.old.contains('/') && self.old.split('/').all(|own| folders.any(|it| it == own))
    }

    pub(super) fn heirs(&self, pieces: Vec<String>, is_only_one: bool) -> Vec<String> {
        let (cx, bare) = (self.cx, path::without_extension(self.name()));
        let mut heirs = match self.removed {
            Some(_) => pieces,
            None => longer_names(cx, &self.old),
        };
        heirs.retain(|it| is_test(&self.old) || !is_test(it));
        if heirs.is_empty() {
            heirs = ported(cx, &self.old);
            // A folder may become a module, but hardly a file of settings.
            heirs.retain(|it| {
                bare != self.name() || is_source(it) || is_markdown(it) || cx.tree.is_folder(it)
            });
        }
        // A program that has outgrown one file often has a folder of that name.
        if is_only_one && bare != self.name() && bare.contains(['-', '_']) {
            let mut folders = cx.tree.ending_in(bare);
            folders.retain(|it| cx.tree.is_folder(it) && !heirs.iter().any(|heir| heir == it));
            heirs.extend(folders.into_iter().take(MAX_NAMESAKES).map(str::to_owned));
        }
        heirs
    }

    /// The one place that is probably meant.
    pub(super) fn successor(&self, namesakes: &[&str], heirs: &[String]) -> Option<String> {
        let (cx, name) = (self.cx, self.name());
        let is_free = |place: &str| !self.names_other(place);
        let is_telling = !shape::is_common_name(name) && has_file_extension(name);
        let deeper: Vec<&str> = namesakes
            .iter()
            .copied()
            .filter(|it| self.is_shortened(it))
            .collect();
        // A file that stood beside it, or came much later, only shares its name.
        let came_as_it_went = |new: &str| {
            let was_there = |age| cx.repo.id_at(age, new).is_some();
            self.removed
                .is_none_or(|age| (age == 0 || was_there(age)) && !was_there(age + 1))
        };
        let is_port = |new: &str| match self.removed {
            Some(age) => stem(new) == stem(name) && cx.history.newcomers(age).any(|it| it == new),
            None => cx.tree.get(new).is_some() && is_free(new),
        };
        let respelt = ported(cx, &self.old).into_iter().find(|new| {
            let is_new = |age| cx.history.newcomers(age).any(|it| it == new);
            self.is_of_its_kind(new) && self.removed.is_some_and(is_new)
        });
        if respelt.is_some() {
            return respelt;
        }
        let only: &str = match (namesakes, &deeper[..], heirs) {
            ([only], ..) if is_telling && is_free(only) && came_as_it_went(only) => only,
            (_, [only], _) if is_free(only) && came_as_it_went(only) => only,
            (.., [only]) if path::file_name(only) == name || is_port(only) => only,
            _ => return None,
        };
        Some(only.to_owned())
    }

    /// Git pairs a path with one successor. Its commit may have made several, as `v1/x` and `v2/x`.
    pub(super) fn add_siblings(&self, new: &str, finding: &mut Finding) {
        let (cx, name) = (self.cx, path::file_name(new));
        let Some(age) = self.removed.filter(|_| !shape::is_common_name(name)) else {
            return;
        };
        let other_folder = |place: &'a str| {
            let pairs = new.split('/').zip(place.split('/'));
            let is_as_deep = new.matches('/').count() == place.matches('/').count();
            match Vec::from_iter(pairs.filter(|(own, other)| own != other))[..] {
                [only] if is_as_deep => Some(only),
                _ => None,
            }
        };
        let mut all = cx.tree.ending_in(name);
        all.retain(|it| other_folder(it).is_some());
        let came_with_it = |it: &&str| existed(cx, age, it) && !existed(cx, age + 1, it);
        if all.is_empty() || all.len() > MAX_NAMESAKES || !all.iter().all(came_with_it) {
            return;
        }
        let folders = Vec::from_iter(all.iter().filter_map(|it| other_folder(it)));
        let own = folders[0].0;
        let shared = (TELLING_LENGTH..own.len()).rev().find_map(|length| {
            let start = own.get(..length)?;
            (folders
                .iter()
                .all(|it| it.0 == own && it.1.starts_with(start)))
            .then_some(start)
        });
        // Only a reader expands a star, and no link or command.
        let is_read =
            finding.pattern == Pattern::Path && self.document.line_at(finding.span.start).is_text();
        let first = finding
            .suggestions
            .first()
            .filter(|it| is_read && it.matches(own).count() == 1);
        let glob = (first.zip(shared)).map(|(it, start)| it.replace(own, &format!("{start}*")));
        finding.suggestions.splice(..0, glob);
        let all = vec![all.join(", ")];
        let lead = Lead::new(Remarks, "That commit also made", None, all);
        finding.leads.extend(lead);
    }

    /// Whether `place` is a folder that has a file of the lost one's, by name.
    pub(super) fn is_same_folder(&self, place: &str) -> bool {
        let cx = self.cx;
        let files = (self.removed).and_then(|age| cx.repo.entries_at(age + 1, &self.old));
        let files = files.unwrap_or_default();
        let mut names = files
            .iter()
            .filter_map(|it| path::below(&self.old, &it.path));
        !shape::is_common_name(self.name())
            && !self.names_other(place)
            && names
                .any(|it| !shape::is_common_name(it) && cx.tree.contains(&format!("{place}/{it}")))
    }
}

/// The files beside `place` that have its name in another spelling or with another extension.
fn ported(cx: &RepoContext, place: &str) -> Vec<String> {
    let key = |file: &str| spelling::key(path::without_extension(path::file_name(file)));
    let siblings = cx.tree.each_child(path::parent(place)).take(MAX_NAMES);
    let same = siblings
        .filter(|it| it.path != place && !stem(place).is_empty() && key(it.name) == key(place));
    same.take(MAX_NAMESAKES)
        .map(|it| it.path.to_owned())
        .collect()
}

/// The files beside `place` whose names only add a word to its own.
fn longer_names(cx: &RepoContext, place: &str) -> Vec<String> {
    let name = path::file_name(place);
    let siblings = cx.tree.each_child(path::parent(place)).take(MAX_NAMES);
    let longer = siblings.filter(|it| {
        let (own, other) = (
            path::without_extension(name),
            path::without_extension(it.name),
        );
        let before = other
            .strip_suffix(own)
            .is_some_and(|word| word.ends_with(['_', '-']));
        let after = other
            .strip_prefix(own)
            .is_some_and(|word| word.starts_with(['_', '-']));
        (before || after)
            && has_file_extension(name)
            && path::extension(name) == path::extension(it.name)
            && is_test(it.name) == is_test(name)
    });
    longer
        .take(MAX_NAMESAKES)
        .map(|it| it.path.to_owned())
        .collect()
}
