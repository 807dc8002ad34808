//! The leads that take reading other files. They are sought only for a finding that a person or an
//! agent will be shown. They never change its grade, and add no suggestion.

mod absent;
mod arrivals;
mod commit;
mod content;
mod heirs;
mod hunks;
mod kin;
mod members;
mod nearby;
mod pages;
mod plans;
mod preview;
mod record;
mod remains;
mod rest;
mod rewrites;
mod scripts;
mod vetting;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::places::{Lost, contents, name_words};
use super::source::{name_and_file, signature};
use crate::engine::cache::Cache;
use crate::engine::check_results::CheckedFile;
use crate::engine::claims::paths::shape;
use crate::engine::document::Document;
use crate::engine::finding::{DENIAL_CHECK, Finding, Lead, LeadKind, Pattern, Sequel};
use crate::engine::glob::Glob;
use crate::engine::known::files::{has_file_extension, is_code, is_foreign_folder, stem};
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo_context::RepoContext;
use crate::engine::runs::spelling;
use crate::engine::source::{Source, words};
use crate::engine::text::is_one_of;

/// A larger file is data, or was generated.
const MAX_BYTES: usize = 256 << 10;
const MAX_IGNORE_RULES: usize = 6;

/// Reads each file once, however many findings ask for it.
pub(crate) struct Hints<'a> {
    cx: &'a RepoContext<'a>,
    source: &'a Source<'a>,
    texts: Cache<str>,
    pages: OnceLock<Vec<&'a str>>,
}

impl<'a> Hints<'a> {
    pub(crate) fn new(cx: &'a RepoContext<'a>, source: &'a Source<'a>) -> Self {
        Self {
            cx,
            source,
            texts: Cache::new(),
            pages: OnceLock::new(),
        }
    }

    /// `finding` has the leads of [`super::add`] already.
    pub(crate) fn add(&self, checked: &CheckedFile, finding: &mut Finding) {
        let (document, is_open) = (&checked.file.document, finding.proposed_fix.is_none());
        if is_open && finding.pattern == Pattern::List {
            self.for_list(document, finding);
        }
        if is_open && finding.need.is_none() {
            self.for_claim(document, finding);
        }
        finding.leads.extend(self.absent(checked, finding));
        if is_open {
            nearby::add(document, finding);
            record::add(document, finding);
        }
    }

    fn for_claim(&self, document: &Document, finding: &mut Finding) {
        match finding.pattern {
            Pattern::Dependency if finding.check == DENIAL_CHECK => self.arrivals(finding),
            Pattern::Value => self.setting(finding),
            Pattern::Path | Pattern::Link | Pattern::Import | Pattern::Glob => {
                self.for_path(document, finding)
            }
            Pattern::Count => self.kinds_of_file(finding),
            Pattern::Symbol
            | Pattern::Name
            | Pattern::Command
            | Pattern::Dependency
            | Pattern::Stack => self.for_name(document, finding),
            _ => {}
        }
        self.rest_of_line(document, finding);
    }

    fn for_path(&self, document: &Document, finding: &mut Finding) {
        let Some(lost) = Lost::of(self.cx, document, finding) else {
            return;
        };
        let then = lost.removed.and_then(|age| self.text(age + 1, &lost.old));
        let (mut best, mut heir) = (Vec::new(), None);
        if finding.suggestions.is_empty() && finding.moved_to.is_none() {
            self.kin(&lost, finding);
            let sequel;
            (best, sequel) = self.follow_content(&lost, then.as_deref(), finding);
            finding.sequel = sequel.or(finding.sequel.take());
            if lost.removed.is_none() && finding.is_likely() {
                self.planned(&lost.old, finding);
            }
            if !finding.heirs.is_empty() {
                finding.sequel.get_or_insert(Sequel::Replaced);
            }
            let name = path::file_name(&lost.old);
            // With its folder, even a common name tells.
            let folder = path::file_name(path::parent(&lost.old));
            let (tail, module) = (
                format!("{folder}/{name}"),
                format!("{folder}.{}", stem(name)),
            );
            let placed = [tail.as_str(), &module]
                .into_iter()
                .filter(|_| !folder.is_empty());
            let names = Vec::from_iter([name, stem(name)].into_iter().chain(placed));
            heir = self.read_commit(&names, &lost.old, finding);
            finding.leads.extend(self.ignoring(&lost.old));
            if then.is_none() && !has_file_extension(name) {
                let new = lost.new_folders();
                let shown = new.iter().filter_map(|it| self.preview(it));
                let label = "That commit made";
                let shown = shown.map(|it| Lead { label, ..it });
                finding.leads.extend(shown);
            }
        }
        if let Some(new) = (finding.moved_to.as_ref()).and_then(|it| deepened(&finding.claim, it)) {
            finding.sequel = Some(Sequel::Edit(Mend::Text(new)));
        } else if finding.pattern == Pattern::Glob && !finding.lives_on() {
            finding.sequel = self
                .rerooted(&finding.claim)
                .map(|it| Sequel::Edit(Mend::Text(it)));
        }
        let previewed = self.preview_successors(document, best, then.as_deref(), finding);
        if finding.suggestions.is_empty() && !matches!(finding.sequel, Some(Sequel::Edit(_))) {
            let names = previewed.iter().map(|it| match path::file_name(it) {
                name if shape::is_common_name(name) || !has_file_extension(name) => it,
                name => name,
            });
            let names = heir.as_deref().into_iter().chain(names);
            let mut names = names.filter(|it| *it != path::file_name(&lost.old));
            let usage = names.find_map(|it| self.usage(document, it, finding));
            finding.leads.extend(usage);
        }
        let name = path::file_name(&lost.old);
        if lost.removed.is_some() {
            finding.leads.extend(self.users(&lost.old));
            finding.leads.extend(self.rival(&lost.old, finding));
            if has_file_extension(name) && self.cx.tree.ending_in(name).is_empty() {
                finding.leads.extend(self.unread_mentions(name, finding));
            }
        }
    }

    /// A glob for files anywhere below a folder, moved to the folder of a like name, or else to the one that has them all.
    fn rerooted(&self, glob: &str) -> Option<String> {
        let (old, rest) = glob.split_once("/**/")?;
        let anywhere = Glob::new(&format!("**/{rest}")).ok()?;
        let all = self.cx.tree.entries().iter().map(|it| it.path.as_str());
        let own = all.filter(|it| anywhere.matches(it) && !it.split('/').any(is_foreign_folder));
        let own = Vec::from_iter(own);
        let name = name_words(path::file_name(old));
        let mut folders = own.iter().flat_map(|it| path::ancestors(path::parent(it)));
        let respelt = folders.find(|it| {
            path::parent(it) == path::parent(old)
                && !name.is_empty()
                && name_words(path::file_name(it)) == name
        });
        // The rest of the glob needs its own folders below the new one.
        let mut above = path::ancestors(path::parent(own.first()?));
        let holds_all = |folder: &&str| {
            own.iter()
                .all(|it| path::below(folder, it).is_some_and(|it| anywhere.matches(it)))
        };
        let folder = respelt
            .or_else(|| above.find(holds_all))
            .unwrap_or_default();
        let slash = if folder.is_empty() { "" } else { "/" };
        Some(format!("{folder}{slash}**/{rest}"))
    }

    /// Whether git ignores a folder, or something like it. What a program makes is absent from any checkout.
    fn ignoring(&self, place: &str) -> Option<Lead> {
        let name = path::file_name(place);
        let rules = self.text(0, ".gitignore").unwrap_or_default();
        let near = rules.lines().map(str::trim);
        let near = near.filter(|it| !it.starts_with('#') && it.split('/').any(|it| it == name));
        let near = Vec::from_iter(near.take(MAX_IGNORE_RULES)).join(", ");
        let answer = match near.is_empty() {
            _ if self.cx.gitignores.covers(place) => "yes".to_owned(),
            true if has_file_extension(name) || name.contains('*') => return None,
            true => "no".to_owned(),
            false => format!("no, but .gitignore has {near}"),
        };
        Lead::new(LeadKind::Remarks, "Ignored by git", None, vec![answer])
    }

    fn for_name(&self, document: &Document, finding: &mut Finding) {
        let (name, file) = name_and_file(self.cx, finding);
        // A module or a skill is bound to its whole file.
        let whole = finding.subject.as_deref().filter(|it| {
            finding.age.is_some()
                && has_file_extension(it)
                && !it.contains(' ')
                && !self.cx.tree.contains(it)
        });
        let is_whole = file.is_none() && whole.is_some();
        let (name, file) = (
            name.to_owned(),
            file.or(whole).unwrap_or_default().to_owned(),
        );
        if is_whole && finding.sequel.is_some() {
            return;
        }
        match finding.pattern {
            Pattern::Command if is_whole => self.follow_file(document, &file, finding),
            Pattern::Command => {
                self.scripts(document, &file, finding);
                self.missing_folders(document, finding);
            }
            Pattern::Dependency | Pattern::Stack => self.new_dependencies(&file, finding),
            _ if finding.suggestions.is_empty() => self.follow_file(document, &file, finding),
            _ => {}
        }
        if finding.suggestions.is_empty() {
            let claim = finding.claim.clone();
            let mut names = vec![claim.as_str(), &name];
            // A target's plain name tells only after its runner's.
            let line = finding.source_line.clone();
            let runner = line
                .split_once(&format!(" {claim}"))
                .and_then(|it| words(it.0).next_back());
            let call = runner
                .filter(|_| finding.pattern == Pattern::Command)
                .map(|it| format!("{it} {claim}"));
            names.extend(call.as_deref());
            // Its own file calls a member without the name of its owner.
            let member = words(&claim).next_back();
            names.extend(member.filter(|_| finding.pattern == Pattern::Symbol));
            let heir = self.read_commit(&names, &file, finding);
            if !matches!(finding.sequel, Some(Sequel::Edit(_))) {
                let usage = heir.and_then(|it| self.usage(document, &it, finding));
                finding.sequel = finding
                    .sequel
                    .take()
                    .or(usage.as_ref().map(|_| Sequel::Replaced));
                finding.leads.extend(usage);
            }
            self.gained(&name, &file, finding);
        }
        if matches!(finding.pattern, Pattern::Symbol | Pattern::Name) {
            self.define_heirs(document, &file, finding);
            if finding.age.is_some() && spelling::words(&finding.claim).len() > 1 {
                finding
                    .leads
                    .extend(self.unread_mentions(&finding.claim, finding));
            }
        }
    }

    /// What the file that had a name holds today. If that is gone too, where the rest of it went.
    fn follow_file(&self, document: &Document, file: &str, finding: &mut Finding) {
        if file.is_empty() || self.cx.tree.contains(file) {
            let is_listed = |it: &Lead| it.place.as_deref() == Some(file);
            let is_new = is_code(file) && !finding.leads.iter().any(is_listed);
            let own = is_new.then(|| self.preview(file));
            return finding.leads.extend(own.flatten());
        }
        let Some(lost) = Lost::file(self.cx, document, file) else {
            return;
        };
        let then = lost.removed.and_then(|age| self.text(age + 1, file));
        let (mut best, _) = self.follow_content(&lost, then.as_deref(), finding);
        best.extend(finding.heirs.iter().cloned());
        // A member that lives on under another owner may take other parameters there.
        let name = words(&finding.claim).next_back().unwrap_or_default();
        let defined = (best.iter()).find_map(|it| signature(it, &self.text(0, it)?, name));
        if defined.is_some() {
            finding.sequel = Some(Sequel::Replaced);
        }
        let shown = || self.preview(best.first()?);
        finding.leads.extend(defined.or_else(shown));
        finding
            .leads
            .extend(contents(self.cx, lost.surviving_folder()));
    }

    /// A file's text once the step of that age was done.
    fn text(&self, age: usize, file: &str) -> Option<Arc<str>> {
        self.texts.get(&format!("{age} {file}"), &|| {
            let text = self.cx.repo.text_at(age, file)?;
            let text = text.as_str();
            (text.len() <= MAX_BYTES && !text.contains('\0')).then(|| text.into())
        })
    }
}

/// `docs/**/*.md` for `docs/*.md`, whose last match has moved into a folder below.
fn deepened(glob: &str, new: &str) -> Option<String> {
    let (folder, name) = glob.rsplit_once('/')?;
    let (start, end) = name.split_once('*')?;
    let rest = path::below(folder, new)?;
    let own = path::file_name(rest);
    (rest.contains('/') && own.starts_with(start) && own.ends_with(end))
        .then(|| format!("{folder}/**/{name}"))
}

/// The words of a text and of the names in it that may tell its subject, in lower case.
fn topic_words(text: &str) -> FxHashSet<String> {
    const FILLERS: &str =
        "the and for with from that this are not use all its has import const let return";
    let all = words(text).flat_map(spelling::words).map(str::to_lowercase);
    all.filter(|it| it.len() > 2 && !is_one_of(it, FILLERS))
        .collect()
}

/// How many folders two paths share, from the root.
fn nearness(one: &str, other: &str) -> usize {
    let pairs = one.split('/').zip(other.split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}
