//! The files of any kind, anywhere in the tree, that may do a lost file's job: a script becomes a
//! workflow, and a rule moves to another tool's folder.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Hints, nearness};
use crate::engine::claims::leads::places::{Lost, first_words};
use crate::engine::claims::leads::source::capped;
use crate::engine::claims::paths::shape;
use crate::engine::finding::LeadKind::{Candidates, Contents};
use crate::engine::finding::{Finding, Lead, Sequel};
use crate::engine::grading;
use crate::engine::known::files::{has_file_extension, is_foreign_folder, is_markdown, is_test};
use crate::engine::path;
use crate::engine::text::is_one_of;

const MAX_SEARCHED: usize = 20_000;
const MAX_SHOWN: usize = 3;
/// More files with its words are a kind of file.
const MAX_BEARERS: usize = 12;
const MAX_ADDED: usize = 8;
/// A name with more other words is about something else.
const MORE_WORDS: usize = 2;
/// A shorter word is in two names by chance.
const TELLING_LENGTH: usize = 4;

impl Hints<'_> {
    pub(super) fn kin(&self, lost: &Lost, finding: &mut Finding) {
        let (cx, old) = (self.cx, lost.old.as_str());
        let name = path::file_name(old);
        let shown = finding.leads.iter().filter(|it| it.kind == Candidates);
        let shown = shown.flat_map(|it| &it.texts).chain(&finding.heirs);
        let mut seen: FxHashSet<String> = shown.cloned().collect();
        let is_own = |file: &&str| {
            *file != finding.file
                && is_test(file) == is_test(old)
                && !file.split('/').any(is_foreign_folder)
                && !grading::is_put_away(old, file)
        };
        let added = lost
            .removed
            .into_iter()
            .flat_map(|age| cx.history.newcomers(age));
        let added = added.take(MAX_SEARCHED).filter(|it| cx.tree.contains(it));
        let added = Vec::from_iter(added.filter(is_own));
        let own = first_words(name);
        let longest = own.iter().max_by_key(|it| it.len());
        let mut alike = Vec::new();
        if let Some(longest) = longest.filter(|it| it.len() >= TELLING_LENGTH) {
            let all = cx.tree.entries().iter().take(MAX_SEARCHED);
            let all = all.map(|it| it.path.as_str());
            let bearers = all.filter(|it| path::file_name(it).to_lowercase().contains(longest));
            alike.extend(bearers.filter(is_own).filter_map(|file| {
                let words = first_words(path::file_name(file));
                let has_all = own.iter().all(|it| words.contains(it))
                    && words.len() <= own.len() + MORE_WORDS;
                has_all.then_some((file, words.len() == own.len()))
            }));
        }
        let is_new = |file: &str| added.contains(&file);
        let is_rare = alike.len() <= MAX_BEARERS && !shape::is_common_name(name);
        // A page or a picture does not do a program's job. Without history, only the same name tells.
        alike.retain(|(file, is_same)| {
            let is_its_like =
                is_markdown(old) == is_markdown(file) && is_picture(old) == is_picture(file);
            let is_told = match lost.removed {
                _ if !has_file_extension(name) => *is_same && is_new(file),
                Some(_) => is_new(file) || is_rare,
                None => is_rare && *is_same,
            };
            is_told && is_its_like
        });
        if alike.iter().any(|it| it.1) {
            alike.retain(|it| it.1);
            // The name was made anew, or lives on in another form, so a deletion would lose the pointer.
            let is_port = matches!(alike[..], [(only, _)] if path::file_name(only) != name);
            if alike.iter().any(|it| is_new(it.0)) || (is_port && lost.removed.is_some()) {
                finding.sequel.get_or_insert(Sequel::Replaced);
            }
        }
        alike.retain(|it| !seen.contains(it.0));
        alike.sort_by_cached_key(|(it, _)| Reverse((is_new(it), nearness(it, old))));
        let alike = Vec::from_iter(alike.iter().take(MAX_SHOWN).map(|it| it.0.to_owned()));
        let has_candidates = !seen.is_empty();
        seen.extend(alike.iter().cloned());
        let lead = Lead::new(Candidates, "Of a like name elsewhere", None, alike);
        finding.leads.extend(lead);
        if !has_candidates && added.len() <= 2 * MAX_ADDED {
            let others = added.iter().filter(|it| !seen.contains(**it));
            let others = capped(others.map(|it| (*it).to_owned()).collect(), MAX_ADDED);
            let listed = finding.leads.iter().flat_map(|it| &it.texts);
            let listed: FxHashSet<&String> = listed.collect();
            let others = others
                .into_iter()
                .filter(|it| !listed.contains(it))
                .collect();
            let lead = Lead::new(Contents, "That commit added", None, others);
            finding.leads.extend(lead);
        }
    }
}

fn is_picture(file: &str) -> bool {
    path::extension(file).is_some_and(|it| is_one_of(it, "png jpg jpeg gif webp svg ico"))
}
