//! The files that only resemble a lost one, by their name or their place.

use super::{
    Lost, MAX_NAMES, MAX_NAMESAKES, MAX_SEARCHED, TELLING_LENGTH, first_words, is_named, name_words,
};
use crate::engine::claims::paths::shape;
use crate::engine::grading;
use crate::engine::known::files::{has_file_extension, is_source, is_test};
use crate::engine::path;

/// A shorter name of one word is in another by chance.
const TELLING_ALONE: usize = 6;
/// So many files that one commit added are listed.
const MAX_ADDED: usize = 12;

impl<'a> Lost<'a> {
    /// The few files anywhere that its commit added, and that have half the words of its name.
    pub(super) fn added_akin(&self) -> Vec<&'a str> {
        let cx = self.cx;
        let mut own = name_words(self.name());
        // A word that is also its folder's is in many names.
        let folders = name_words(path::file_name(path::parent(&self.old)));
        own.retain(|it| it.contains(char::is_alphabetic) && !folders.contains(it));
        let is_akin = |file: &&str| {
            let name = path::file_name(file);
            let shared = name_words(name).into_iter();
            let shared = shared.filter(|it| it.len() >= TELLING_LENGTH && own.contains(it));
            2 * shared.count() >= own.len().max(1)
                && !name.starts_with('_')
                && (self.is_of_its_kind(file) || (is_source(&self.old) && is_source(file)))
                && is_test(file) == is_test(&self.old)
                && cx.tree.contains(file)
                && !grading::is_put_away(&self.old, file)
        };
        let new = self
            .removed
            .into_iter()
            .flat_map(|age| cx.history.newcomers(age));
        let found: Vec<&str> = new.take(MAX_SEARCHED).filter(is_akin).collect();
        Some(found)
            .filter(|it| it.len() <= MAX_NAMESAKES)
            .unwrap_or_default()
    }

    pub(super) fn is_of_its_kind(&self, file: &str) -> bool {
        has_file_extension(self.name()) && path::extension(file) == path::extension(&self.old)
    }

    pub(super) fn added_nearby(&self, folder: &str) -> Vec<&'a str> {
        let cx = self.cx;
        let is_beside =
            |it: &str| !folder.is_empty() && path::parent(it) == path::parent(&self.old);
        let new = self
            .removed
            .into_iter()
            .flat_map(|age| cx.history.newcomers(age));
        let mut near: Vec<&str> = new
            .filter(|it| cx.tree.contains(it) && path::below(path::parent(folder), it).is_some())
            .filter(|it| self.is_of_its_kind(it) || is_beside(it))
            .filter(|it| is_test(&self.old) || !is_test(it))
            .collect();
        near.sort_by_key(|it| (path::below(folder, it).is_none(), !self.is_of_its_kind(it)));
        near.truncate(MAX_ADDED);
        near
    }

    /// The files of `folder` that have most of the words of its name that few others have.
    pub(super) fn lookalikes(&self, folder: &str) -> Vec<&'a str> {
        let siblings = self.cx.tree.children(folder).into_iter().take(MAX_NAMES);
        let siblings = siblings
            .filter(|it| self.is_of_its_kind(it.name) && is_test(it.name) == is_test(self.name()));
        let siblings: Vec<_> = siblings.map(|it| (it.path, name_words(it.name))).collect();
        let mut own = first_words(self.name());
        let bearers = |word: &String| siblings.iter().filter(|(_, it)| it.contains(word)).count();
        own.retain(|word| word.len() >= TELLING_LENGTH && bearers(word) <= MAX_NAMESAKES);
        let shared = |words: &[String]| own.iter().filter(|it| words.contains(it)).count();
        let most = siblings.iter().map(|(_, it)| shared(it)).max().unwrap_or(0);
        let best = siblings
            .iter()
            .filter(|(_, it)| most > 0 && shared(it) == most);
        best.map(|(path, _)| *path).collect()
    }

    /// The few files around `folder` whose names have each of its words, and more.
    pub(super) fn wordier(&self, folder: &str) -> Vec<&'a str> {
        let own = name_words(self.name());
        let is_telling = own.len() > 1 || own.iter().any(|it| it.len() >= TELLING_ALONE);
        let tree = self.cx.tree;
        let further = tree.under(path::parent(folder)).iter();
        let further = further.filter(|it| path::below(folder, &it.path).is_none());
        let around = tree.under(folder).iter().chain(further).take(MAX_SEARCHED);
        let alike = around.map(|it| it.path.as_str()).filter(|it| {
            is_telling && self.is_of_its_kind(it) && is_test(it) == is_test(&self.old)
        });
        let mut found: Vec<(usize, &str)> = alike
            .filter_map(|it| {
                let words = name_words(path::file_name(it));
                own.iter()
                    .all(|word| words.contains(word))
                    .then_some((words.len(), it))
            })
            .collect();
        found.sort_unstable();
        found
            .into_iter()
            .take(MAX_NAMESAKES)
            .map(|(_, it)| it)
            .collect()
    }

    /// Where the text names a folder's other files, the one that it lacks may be the one that it means.
    pub(super) fn unnamed_siblings(&self) -> Vec<&'a str> {
        let mut siblings = self.cx.tree.children(path::parent(&self.old));
        siblings.retain(|it| {
            self.is_of_its_kind(it.name)
                && !shape::is_common_name(it.name)
                && !it.name.starts_with('_')
                && is_test(it.name) == is_test(self.name())
        });
        let siblings = siblings.into_iter().take(MAX_NAMES);
        let (named, others): (Vec<_>, Vec<_>) =
            siblings.partition(|it| is_named(self.document, it.name));
        let is_telling =
            others.len() == 1 || (named.len() > others.len() && others.len() <= MAX_NAMESAKES);
        others
            .iter()
            .map(|it| it.path)
            .filter(|_| is_telling)
            .collect()
    }
}
