//! The leads that take reading other files. They are sought only for a finding that a person or an
//! agent will be shown, and change neither its grade nor its suggestions.

mod commit;
mod content;
mod preview;
mod scripts;

use std::sync::Arc;

use super::places::{Lost, contents};
use super::source::name_and_file;
use crate::engine::cache::Cache;
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Pattern, Sequel};
use crate::engine::known::files::{is_code, stem};
use crate::engine::path;
use crate::engine::repo_context::RepoContext;

/// A larger file is data, or was generated.
const MAX_BYTES: usize = 256 << 10;

/// Reads each file once, however many findings ask for it.
pub(crate) struct Hints<'a> {
    cx: &'a RepoContext<'a>,
    texts: Cache<str>,
}

impl<'a> Hints<'a> {
    pub(crate) fn new(cx: &'a RepoContext<'a>) -> Self {
        Self {
            cx,
            texts: Cache::new(),
        }
    }

    /// `finding` has the leads of [`super::add`] already.
    pub(crate) fn add(&self, document: &Document, finding: &mut Finding) {
        if finding.proposed_fix.is_some() || finding.need.is_some() {
            return;
        }
        match finding.pattern {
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
    }

    fn for_path(&self, document: &Document, finding: &mut Finding) {
        let Some(lost) = Lost::of(self.cx, document, finding) else {
            return;
        };
        let then = lost.removed.and_then(|age| self.text(age + 1, &lost.old));
        let mut best = Vec::new();
        if finding.suggestions.is_empty() && finding.moved_to.is_none() {
            (best, finding.sequel) = self.follow_content(&lost, then.as_deref(), finding);
            if !finding.heirs.is_empty() {
                finding.sequel.get_or_insert(Sequel::Replaced);
            }
            let name = path::file_name(&lost.old);
            self.read_commit(&[name, stem(name)], &lost.old, finding);
        }
        self.preview_successors(document, best, then.as_deref(), finding);
    }

    fn for_name(&self, document: &Document, finding: &mut Finding) {
        let (name, file) = name_and_file(self.cx, finding);
        let (name, file) = (name.to_owned(), file.unwrap_or_default().to_owned());
        match finding.pattern {
            Pattern::Command => {
                self.scripts(&file, finding);
                self.missing_folders(document, finding);
            }
            Pattern::Dependency | Pattern::Stack => self.new_dependencies(&file, finding),
            _ if finding.suggestions.is_empty() => self.follow_file(document, &file, finding),
            _ => self.preview_definition(&file, finding),
        }
        if finding.suggestions.is_empty() {
            let claim = finding.claim.clone();
            self.read_commit(&[&claim, &name], &file, finding);
        }
    }

    /// What the file that had a name holds today. If that is gone too, where the rest of it went.
    fn follow_file(&self, document: &Document, file: &str, finding: &mut Finding) {
        if file.is_empty() || self.cx.tree.contains(file) {
            let own = is_code(file).then(|| self.preview(file));
            return finding.leads.extend(own.flatten());
        }
        let Some(lost) = Lost::file(self.cx, document, file) else {
            return;
        };
        let then = lost.removed.and_then(|age| self.text(age + 1, file));
        let (mut best, _) = self.follow_content(&lost, then.as_deref(), finding);
        best.extend(finding.heirs.iter().cloned());
        finding
            .leads
            .extend(best.first().and_then(|it| self.preview(it)));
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

/// How many folders two paths share, from the root.
fn nearness(one: &str, other: &str) -> usize {
    let pairs = one.split('/').zip(other.split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}
