//! What the commit that removed a thing put in its place.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Hints, nearness};
use crate::engine::claims::leads::message;
use crate::engine::claims::leads::source::excerpt;
use crate::engine::claims::paths::shape;
use crate::engine::finding::LeadKind::Remarks;
use crate::engine::finding::{Finding, Lead, Sequel};
use crate::engine::known::files::{has_file_extension, is_test, is_well_known};
use crate::engine::path;
use crate::engine::repo::ChangeKind;
use crate::engine::source::words;
use crate::engine::text::find_whole;

/// So many of the files that it changed are compared.
const MAX_FILES: usize = 24;
const MAX_REWRITES: usize = 2;
/// So many lines of one file that lost the name are followed, and so many new lines are tried.
const MAX_LINES: (usize, usize) = (4, 400);
const MAX_NEW_DEPENDENCIES: usize = 12;
/// A shorter name is in a line by chance.
const TELLING_LENGTH: usize = 5;

impl Hints<'_> {
    /// `names` are the thing's spellings, and `home` is the path at which it was.
    pub(super) fn read_commit(&self, names: &[&str], home: &str, finding: &mut Finding) {
        let Some(age) = finding.age else { return };
        let mut names = names.to_vec();
        names.retain(|it| {
            it.len() >= TELLING_LENGTH && !shape::is_common_name(it) && !it.starts_with("__")
        });
        if let Some(said) = message::replacement(self.cx, age, &names) {
            finding.sequel.get_or_insert(Sequel::Replaced);
            let title = finding.commit.iter().map(|it| &it.title);
            let mut shown = finding.leads.iter().flat_map(|it| &it.texts).chain(title);
            if !shown.any(|it| it.contains(&said)) {
                let lead = Lead::new(Remarks, "That commit also says", None, vec![said]);
                finding.leads.extend(lead);
            }
        }
        // A plain word stands in many lines that have nothing to do with the thing.
        names.retain(|it| !it.chars().all(|c| c.is_ascii_lowercase()));
        if !names.is_empty() {
            let rewrites = self.rewrites(age, &names, home);
            finding.leads.extend(rewrites);
        }
    }

    /// Lines that named the thing, each with the line that the step made of it.
    fn rewrites(&self, age: usize, names: &[&str], home: &str) -> Vec<Lead> {
        let changes = self.cx.repo.changes(age).unwrap_or_default().iter();
        let modified = changes.filter(|it| it.kind == ChangeKind::Modified);
        let mut files: Vec<&str> = modified.map(|it| it.path.as_str()).collect();
        files.retain(|it| {
            let name = path::file_name(it);
            (has_file_extension(name) || is_well_known(name)) && !name.contains("lock")
        });
        files.sort_by_cached_key(|it| (is_test(it), Reverse(nearness(it, home))));
        let has_name = |text: &str| names.iter().any(|it| text.contains(it));
        // In code, a name may follow a dot.
        let is_named = |line: &&str| {
            let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            let mut uses = names.iter().flat_map(|it| line.match_indices(it));
            uses.any(|(at, name)| {
                !line[..at].ends_with(is_part) && !line[at + name.len()..].starts_with(is_part)
            })
        };
        let rewrite = |file: &str| {
            let before = self.text(age + 1, file).filter(|it| has_name(it))?;
            let after = self.text(age, file)?;
            let mut new = added_lines(&before, &after);
            new.retain(|it| !is_named(it));
            new.truncate(MAX_LINES.1);
            let lost = added_lines(&after, &before).into_iter().filter(is_named);
            let pairs = lost.take(MAX_LINES.0).flat_map(|old| {
                let own: FxHashSet<&str> = words(old).collect();
                new.iter().map(move |new| (likeness(&own, new), old, *new))
            });
            let (_, old, new) = pairs
                .filter(|it| it.0 >= 50)
                .min_by_key(|it| Reverse(it.0))?;
            let (old, new) = from_difference(old, new);
            let lines = vec![format!("- {}", excerpt(old)), format!("+ {}", excerpt(new))];
            let label = "Before and after that commit, in";
            Lead::new(Remarks, label, Some(file.to_owned()), lines)
        };
        let mut seen = FxHashSet::default();
        let found = files.into_iter().take(MAX_FILES).filter_map(rewrite);
        let distinct = found.filter(|it| seen.insert(it.texts.clone()));
        distinct.take(MAX_REWRITES).collect()
    }

    /// What the step added to the manifest, and the files that it added for those.
    pub(super) fn new_dependencies(&self, manifest: &str, finding: &mut Finding) {
        let Some(age) = finding.age.filter(|_| finding.suggestions.is_empty()) else {
            return;
        };
        let (Some(before), Some(after)) = (self.text(age + 1, manifest), self.text(age, manifest))
        else {
            return;
        };
        let today = self.text(0, manifest).unwrap_or_default();
        let mut new = added_lines(&before, &after);
        // A line that only has another version names nothing new.
        new.retain(|line| key(line).is_some_and(|it| !before.contains(it) && today.contains(it)));
        new.retain(|line| !line.ends_with("// indirect"));
        new.truncate(MAX_NEW_DEPENDENCIES);
        let lines = new.iter().map(|it| excerpt(it)).collect();
        let place = Some(manifest.to_owned());
        let lead = Lead::new(Remarks, "That commit added to", place, lines);
        finding.leads.extend(lead);
        let keys: Vec<&str> = new.iter().filter_map(|it| key(it)).collect();
        let message = self
            .cx
            .repo
            .message(age)
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_told = |name: &str| {
            find_whole(&message, &name.to_ascii_lowercase())
                .next()
                .is_some()
        };
        // A commit that speaks of both has probably swapped them.
        if is_told(&finding.claim) && keys.iter().any(|it| is_told(it)) {
            finding.sequel = Some(Sequel::Replaced);
        }
        let settings = self.cx.history.newcomers(age).filter(|file| {
            let name = path::file_name(file).trim_start_matches('.');
            path::parent(file) == path::parent(manifest)
                && (keys.iter()).any(|it| it.len() >= TELLING_LENGTH && name.starts_with(it))
        });
        let previews = settings
            .take(MAX_REWRITES)
            .filter_map(|it| self.preview(it));
        finding.leads.extend(previews);
    }
}

/// Two long lines, from shortly before the place where they part.
fn from_difference<'t>(old: &'t str, new: &'t str) -> (&'t str, &'t str) {
    const KEPT_BYTES: usize = 80;
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b);
    let start = old.floor_char_boundary(same.count().saturating_sub(KEPT_BYTES));
    let start = old[..start].rfind(' ').unwrap_or(0);
    (&old[start..], &new[start..])
}

/// The name that a manifest's line starts with.
fn key(line: &str) -> Option<&str> {
    let mut parts = line.split(|c: char| !c.is_alphanumeric() && !"@/-_.".contains(c));
    parts.find(|it| it.contains(char::is_alphabetic))
}

/// The lines of `after` that `before` lacks, without their indentation. Other quotes make no new line.
fn added_lines<'t>(before: &str, after: &'t str) -> Vec<&'t str> {
    let same: FxHashSet<&str> = before.lines().map(str::trim).collect();
    let lines = after.lines().map(str::trim);
    let requoted = |line: &str| [line.replace('"', "'"), line.replace('\'', "\"")];
    let is_known = |line: &str| {
        same.contains(line) || requoted(line).iter().any(|it| same.contains(it.as_str()))
    };
    lines.filter(|it| !is_known(it)).collect()
}

/// The share of words that two lines have in common, in percent. One word in common is none.
fn likeness(own: &FxHashSet<&str>, line: &str) -> usize {
    let other: FxHashSet<&str> = words(line).collect();
    match own.intersection(&other).count() {
        0 | 1 => 0,
        shared => 100 * shared / own.len().max(other.len()),
    }
}
