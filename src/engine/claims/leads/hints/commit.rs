//! What the commit that removed a thing put in its place.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rewrites::{self, Rewrite};
use super::{Hints, hunks, nearness};
use crate::engine::claims::leads::message;
use crate::engine::claims::leads::source::excerpt;
use crate::engine::claims::names::roles::definitions;
use crate::engine::claims::paths::shape;
use crate::engine::document::Document;
use crate::engine::finding::LeadKind::{Caution, Remarks, Source};
use crate::engine::finding::{Finding, Lead, Pattern, Sequel};
use crate::engine::history::Fate;
use crate::engine::known::files::{has_file_extension, is_markdown, is_test, is_well_known};
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::ChangeKind;
use crate::engine::source::words;
use crate::engine::text::{find_whole, line_number};

/// So many of the files that it changed are compared.
const MAX_FILES: usize = 24;
const MAX_SEARCHED: usize = 200;
const MAX_REWRITES: usize = 2;
/// So many of those that had the name are read line by line.
const MAX_COMPARED: usize = 6;
const MAX_NEW_DEPENDENCIES: usize = 12;
/// A shorter name is in a line by chance.
const TELLING_LENGTH: usize = 5;

impl Hints<'_> {
    /// `names` are the thing's spellings, and `home` is the path at which it was.
    /// Returns what a rewritten line has in its place.
    pub(super) fn read_commit(
        &self,
        names: &[&str],
        home: &str,
        finding: &mut Finding,
    ) -> Option<String> {
        let age = finding.age?;
        let mut names = names.to_vec();
        names.retain(|it| {
            let is_common = shape::is_common_name(it) && !it.contains('/');
            it.len() >= TELLING_LENGTH && !is_common && !it.starts_with("__")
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
        if names.is_empty() {
            return None;
        }
        let versions = self.versions(age, &names, home);
        let pairs = versions.iter().flat_map(|(file, before, after)| {
            let found = rewrites::find(before, after, &names).into_iter();
            found.map(|it| ((*file).to_owned(), it))
        });
        let rewrites = Vec::from_iter(pairs);
        if matches!(finding.pattern, Pattern::Symbol | Pattern::Name) {
            self.follow_rewrites(age, &rewrites, finding);
        }
        let mut seen = FxHashSet::default();
        let files = rewrites.chunk_by(|a, b| a.0 == b.0).map(|own| &own[0]);
        // A page that only dropped the name tells nothing.
        let files = files.filter(|(file, it)| it.has_new_word() || !is_markdown(file));
        let distinct = files.filter(|(_, it)| seen.insert((&it.old, &it.new)));
        let paired = distinct.map(|(file, it)| {
            let (old, new) = from_difference(&it.old, &it.new);
            let lines = vec![format!("- {}", excerpt(old)), format!("+ {}", excerpt(new))];
            (file.as_str(), lines)
        });
        let mut quoted = Vec::from_iter(paired.take(MAX_REWRITES));
        // Where a pair names the successor, a passage would only say the same at length.
        if !matches!(finding.sequel, Some(Sequel::Edit(_))) {
            let unpaired = (versions.iter()).filter(|it| rewrites.iter().all(|own| own.0 != it.0));
            let unpaired = unpaired.filter(|it| !is_test(it.0) || it.0 == home);
            let passages = unpaired.filter_map(|(file, before, after)| {
                let texts = [&**before, &**after, &*self.text_today(file)?];
                let (fit, lines) = hunks::find(texts, &names, &finding.source_line)?;
                Some((
                    Reverse((is_markdown(file), *file == home, fit)),
                    *file,
                    lines,
                ))
            });
            let mut passages = Vec::from_iter(passages);
            passages.sort();
            let room = (MAX_REWRITES - quoted.len()).max(1);
            quoted.extend(passages.into_iter().take(room).map(|it| (it.1, it.2)));
        }
        for (file, lines) in quoted {
            let label = "Before and after that commit, in";
            (finding.leads).extend(Lead::new(Remarks, label, Some(file.to_owned()), lines));
        }
        rewrites
            .iter()
            .find_map(|it| it.1.heir(&names))
            .map(str::to_owned)
    }

    /// Where the lines that had a name got another in its place, that is a better step than a deletion.
    fn follow_rewrites(&self, age: usize, rewrites: &[(String, Rewrite)], finding: &mut Finding) {
        let mut changed = rewrites.iter().filter(|(_, it)| it.has_new_word());
        let mut swaps = changed.clone().filter(|(_, it)| it.swap.is_some());
        let Some((_, first)) = swaps.next().or_else(|| changed.next()) else {
            return;
        };
        // What merely stands in its place says less than these lines.
        finding.leads.retain(|it| it.kind != Source);
        // A line in which more changed agrees if it has the same new name.
        let agrees = |new: &str| {
            let mut changed = rewrites.iter().filter(|(_, it)| it.has_new_word());
            changed.all(|(_, it)| words(&it.new).any(|word| word == new))
        };
        let swap = first.swap.as_ref().filter(|(old, new)| {
            let has_it = |text: &str| words(text).any(|it| it == new);
            agrees(new)
                && finding.claim.matches(old.as_str()).count() == 1
                && rewrites
                    .iter()
                    .any(|(file, _)| self.text_today(file).is_some_and(|it| has_it(&it)))
        });
        // What the line says of the project's own thing need not hold for a library's.
        if let Some((_, new)) =
            swap.filter(|it| finding.pattern == Pattern::Symbol && !self.is_defined_by(age, &it.1))
        {
            let label = "Perhaps a library's, since no file of that commit defines it";
            finding
                .leads
                .extend(Lead::new(Caution, label, None, vec![new.clone()]));
        }
        finding.sequel = Some(match swap {
            Some((old, new)) => Sequel::Edit(Mend::Text(finding.claim.replace(old.as_str(), new))),
            None => Sequel::Replaced,
        });
    }

    /// Also true of a step that changed too many files to read.
    fn is_defined_by(&self, age: usize, name: &str) -> bool {
        let changes = self.cx.repo.changes(age).unwrap_or_default();
        let mut texts = changes.iter().filter_map(|it| self.text(age, &it.path));
        changes.len() > MAX_SEARCHED || texts.any(|it| definitions(&it, name).next().is_some())
    }

    pub(super) fn text_today(&self, file: &str) -> Option<Arc<str>> {
        self.text(0, file).or_else(
            || match self.cx.history.fate(&self.cx.history.removal(file)?) {
                Fate::Renamed(new) | Fate::Resembles(new) => self.text(0, &new),
                _ => None,
            },
        )
    }

    /// The files that named the thing and that the step changed, each with its text before and after.
    fn versions(&self, age: usize, names: &[&str], home: &str) -> Vec<(&str, Arc<str>, Arc<str>)> {
        let changes = self.cx.repo.changes(age).unwrap_or_default().iter();
        let modified = changes.filter(|it| it.kind == ChangeKind::Modified);
        let mut files: Vec<&str> = modified.map(|it| it.path.as_str()).collect();
        files.retain(|it| {
            let name = path::file_name(it);
            (has_file_extension(name) || is_well_known(name)) && !name.contains("lock")
        });
        files.sort_by_cached_key(|it| (is_test(it), Reverse(nearness(it, home))));
        // Pages say most, and in a large commit they lie far from the code.
        let (pages, code): (Vec<_>, Vec<_>) = files.into_iter().partition(|it| is_markdown(it));
        let has_name = |text: &str| names.iter().any(|it| text.contains(it));
        let read = |file| {
            let before = self.text(age + 1, file).filter(|it| has_name(it))?;
            Some((file, before, self.text(age, file)?))
        };
        let code = code.into_iter().take(MAX_FILES).filter_map(read);
        let pages = pages.into_iter().take(MAX_FILES).filter_map(read);
        code.take(MAX_COMPARED)
            .chain(pages.take(MAX_COMPARED))
            .collect()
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
        let is_named = |key: &&str| is_told(key) || is_told(path::file_name(key));
        if is_told(&finding.claim) && keys.iter().any(is_named) {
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

    /// A program that the step made a subcommand of a new one, as the text itself or the README calls it today.
    pub(super) fn subcommand(&self, document: &Document, manifest: &str, finding: &mut Finding) {
        let texts = (finding.age)
            .and_then(|age| self.text(age + 1, manifest).zip(self.text(age, manifest)));
        let Some((before, after)) = texts else { return };
        let readme = self.text(0, "README.md").unwrap_or_default();
        let added = added_lines(&before, &after).into_iter().filter_map(key);
        let call = added.take(MAX_NEW_DEPENDENCIES).find_map(|program| {
            let call = format!("{program} {}", finding.claim);
            let pages = [
                (&*document.path, document.content()),
                ("README.md", &readme),
            ];
            let lead = pages.into_iter().find_map(|(file, text)| {
                let line = line_number(text, find_whole(text, &call).next()?);
                let quoted = vec![excerpt(text.lines().nth(line - 1)?)];
                Lead::new(
                    Remarks,
                    "It is called like this at",
                    Some(format!("{file}:{line}")),
                    quoted,
                )
            })?;
            Some((call, lead))
        });
        if let Some((call, lead)) = call {
            finding.sequel = Some(Sequel::Edit(Mend::Text(call)));
            finding.leads.push(lead);
        }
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
