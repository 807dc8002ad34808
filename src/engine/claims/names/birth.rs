//! What a name that is missing today matched when it was written.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::mentions::{Form, Mention, is_compound};
use super::near;
use super::presence::{is_named_after, spellings};
use super::roles::{self, Role};
use crate::engine::claims::FileContext;
use crate::engine::claims::counts::named::path_words;
use crate::engine::grading::{Cue, mentions};
use crate::engine::known::files::{is_code, stem};
use crate::engine::path;
use crate::engine::repo::{Entry, Past};
use crate::engine::source::{Scope, lines_with, words};
use crate::engine::text::{is_one_of, span_of};

/// So many earlier files are read for the names of one birth, the likeliest first.
const MAX_FILES: usize = 300;
/// Fewer are read for each name, since most missing names are a library's.
const FILES_PER_NAME: usize = 60;
/// And fewer still for a word of prose or of a sample.
const FILES_PER_WORD: usize = 15;
/// So many of those that have a name are searched for its definition.
const MAX_HOLDERS: usize = 40;

/// A file that defined the name.
pub(super) struct Bound {
    pub file: String,
    pub role: Role,
    /// The name as that file spelt it.
    pub spelling: String,
    pub born: usize,
    /// Whether another of the project's files defined that name too.
    pub has_namesake: bool,
}

/// The files of one earlier state that are not the same today.
pub(super) struct Earlier<'a> {
    cx: &'a FileContext<'a>,
    born: usize,
    files: Arc<[Entry]>,
    /// Positions in `files`.
    searched: Vec<usize>,
}

/// The words of an identifier or a path, in lower case and without plural endings.
fn parts(text: &str) -> impl Iterator<Item = String> {
    let mut parts = vec![String::new()];
    let mut was_lower = false;
    for c in text.chars() {
        if !c.is_ascii_alphabetic() || (was_lower && c.is_ascii_uppercase()) {
            parts.push(String::new());
        }
        was_lower = c.is_ascii_lowercase();
        if let Some(part) = parts.last_mut().filter(|_| c.is_ascii_alphabetic()) {
            part.push(c.to_ascii_lowercase());
        }
    }
    let singular = parts
        .into_iter()
        .map(|part| part.trim_end_matches('s').to_owned());
    singular.filter(|part| part.len() > 2)
}

impl<'a> Earlier<'a> {
    pub(super) fn new(cx: &'a FileContext<'a>, born: usize, mentions: &[&Mention]) -> Self {
        let files = cx.source.outdated(born);
        let mut searched: Vec<usize> = (0..files.len()).collect();
        let share = |it: &&Mention| {
            if it.is_marked {
                FILES_PER_NAME
            } else {
                FILES_PER_WORD
            }
        };
        let most = MAX_FILES.min(mentions.iter().map(share).sum());
        // A change is always read whole.
        if files.len() > most && cx.repo.past() == Past::Commits {
            let line_of = |it: &Mention| cx.document.line_index(cx.document.span_of(it.text).start);
            let mut lines: Vec<usize> = mentions.iter().map(|it| line_of(it)).collect();
            lines.dedup();
            let lines = lines
                .iter()
                .take(MAX_FILES)
                .map(|&index| &cx.document.lines[index]);
            let named: FxHashSet<String> = lines.flat_map(|line| near::near(cx, line)).collect();
            let wanted: FxHashSet<String> = mentions.iter().flat_map(|it| parts(it.text)).collect();
            let likelihood = |file: &str| {
                let shared = |text| {
                    parts(text)
                        .filter(|part| wanted.contains(part))
                        .count()
                        .min(2)
                };
                let is_named = path::ancestors(file).any(|place| named.contains(place));
                4 * usize::from(is_named)
                    + 2 * shared(stem(file))
                    + shared(path::parent(file)).min(1)
                    + 2 * usize::from(cx.history.touches_in_clone(born, file))
                    + 2 * usize::from(path::below(&cx.file.home, file).is_some())
                    + 2 * usize::from(is_code(file))
                    + 3 * usize::from(Scope::of(file) == Some(Scope::Own))
                    + usize::from(cx.tree.get(file).is_none())
            };
            searched.sort_by_cached_key(|&index| Reverse(likelihood(&files[index].path)));
            searched.truncate(most);
        }
        Self {
            cx,
            born,
            files,
            searched,
        }
    }

    pub(super) fn bind(&self, mention: &Mention) -> Option<Bound> {
        let source = self.cx.source;
        let searched: Vec<&Entry> = self
            .searched
            .iter()
            .map(|&index| &self.files[index])
            .collect();
        let owner = self.qualifier(mention);
        let mut found = Vec::new();
        for spelling in spellings(mention) {
            let mut holders = source.having(&searched, &words(&spelling).collect::<Vec<_>>());
            holders.retain(|entry| !is_sample(&entry.path));
            holders.sort_by_cached_key(|entry| !is_named_after(&entry.path, &spelling));
            for entry in holders.into_iter().take(MAX_HOLDERS) {
                let text = source.blob_text(entry.id?)?;
                let role = mention.role_in(self.cx, &entry.path, &text, &spelling);
                if let Some(role) = role.filter(|&role| binds(mention, role, &entry.path, &text)) {
                    let is_test = Scope::of(&entry.path) == Some(Scope::Test);
                    let is_other =
                        owner.is_some_and(|it| roles::definitions(&text, it).next().is_none());
                    found.push(((is_test, role), is_other, &entry.path, spelling.clone()));
                }
            }
        }
        let definers = found.iter().filter(|it| it.0 == (false, Role::Definition));
        let has_namesake = definers.count() > 1;
        let by_content = found
            .into_iter()
            .min()
            .map(|((_, role), _, file, spelling)| (role, file.clone(), spelling));
        let by_name = || {
            Some((
                Role::File,
                self.named_file(mention)?,
                mention.piece().to_owned(),
            ))
        };
        let (role, file, spelling) = by_content.or_else(by_name)?;
        Some(Bound {
            file,
            role,
            spelling,
            born: self.born,
            has_namesake,
        })
    }

    /// `Cart`, for the `total` of `Cart.total`.
    fn qualifier(&self, mention: &Mention) -> Option<&'a str> {
        let document = self.cx.document;
        let before = &document.content()[..document.span_of(mention.text).start];
        let lead = before
            .strip_suffix("::")
            .or(before.strip_suffix(['.', '#']))?;
        words(lead).next_back().filter(|it| lead.ends_with(it))
    }

    /// A module, a workflow or a route that was a file of that name.
    fn named_file(&self, mention: &Mention) -> Option<String> {
        let name = mention.piece();
        let is_named = |file: &&Entry| match mention.form {
            Form::Route { .. } => {
                let is_handler =
                    ["route", "page", "+server", "+page", "index"].contains(&stem(&file.path));
                let own = if is_handler {
                    path::parent(&file.path)
                } else {
                    path::without_extension(&file.path)
                };
                let route = mention.text.trim_matches('/');
                path::ends_with(own, route)
                    && ["app/", "pages/", "routes/"]
                        .iter()
                        .any(|it| own.contains(it))
            }
            Form::Symbol if !is_compound(name) => false,
            Form::Symbol | Form::Literal => mention.is_marked && stem(&file.path) == name,
            _ => false,
        };
        let gone = self
            .searched
            .iter()
            .map(|&index| &self.files[index])
            .filter(is_named);
        let mut gone = gone.filter(|file| self.cx.tree.get(&file.path).is_none());
        gone.next().map(|file| file.path.clone())
    }

    /// Marks a shallow clone as too short, if the name is older than the clone and stands beside a
    /// file of the project. Any other unknown word is not worth a fetch.
    pub(super) fn ask_for_history(&self, mention: &Mention) {
        let (cx, document) = (self.cx, self.cx.document);
        let span = document.span_of(mention.text);
        let is_tied = || {
            let mut named = path_words(document.line_text(document.line_at(span.start)));
            named.any(|it| is_code(it) && !cx.tree.ending_in(it).is_empty())
        };
        if mention.is_marked
            && mention.form == Form::Symbol
            && cx.repo.commit(self.born + 1).is_none()
            && cx.excuse(&span, mention.pattern()).is_none()
            && is_tied()
        {
            cx.repo.changes(self.born);
        }
    }
}

/// What an example defines is not the project's.
fn is_sample(file: &str) -> bool {
    let mut folders = path::parent(file).split('/');
    folders.any(|folder| {
        is_one_of(folder, "example examples sample samples demo demos docs")
            || mentions(folder, Cue::Archive)
    })
}

/// Whether that role is firm enough for this mention.
fn binds(mention: &Mention, role: Role, file: &str, text: &str) -> bool {
    let is_own = Scope::of(file) == Some(Scope::Own);
    match mention.form {
        Form::Member { owner, .. } => {
            let is_owner =
                is_named_after(file, owner) || roles::definitions(text, owner).next().is_some();
            is_own && is_owner && matches!(role, Role::Definition | Role::Member)
        }
        // Tests have mocks, and samples have words of their own.
        Form::Symbol if !is_own => {
            mention.is_marked && is_compound(mention.text) && role <= Role::Variable
        }
        Form::Symbol if !mention.is_marked => role <= Role::Variable,
        Form::Symbol => role == Role::Definition || is_compound(mention.text),
        Form::Route { last } => {
            // Routers nest, so the segment before it may stand in another line.
            let head = &mention.text[..span_of(mention.text, last).start];
            let parent = head
                .rsplit('/')
                .find(|it| it.starts_with(char::is_alphabetic));
            is_own
                && parent
                    .is_none_or(|it| file.contains(it) || lines_with(text, it).next().is_some())
        }
        _ => is_own,
    }
}
