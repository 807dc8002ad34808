//! The other lines that name a thing which is gone. No kind of claim has judged them, so they are shown
//! beside the finding, and are never counted, edited unasked or held against a check.

mod along;
mod outputs;

use rustc_hash::FxHashSet;

use crate::engine::check_results::CheckedFile;
use crate::engine::claims::paths::shape;
use crate::engine::discovery::ContextFile;
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Pattern, Sequel, Status};
use crate::engine::grading::{self, Wording};
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::Tree;
use crate::engine::text::{Span, find_whole};

const MAX_MENTIONS: usize = 20;
/// So many uses of a name in one file are looked at.
const MAX_USES: usize = 200;
/// A shorter name is in a text by chance.
const TELLING_LENGTH: usize = 5;

/// How a name is looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// As the end of a path.
    Path,
    Exact,
    /// In any letter case.
    Word,
}

/// Gives each line that names a thing to the first finding about it.
pub(crate) struct Mentions<'a> {
    tree: &'a Tree,
    files: &'a [CheckedFile<'a>],
    sought: FxHashSet<(String, String, Form)>,
    taken: FxHashSet<(&'a str, usize, String)>,
}

impl<'a> Mentions<'a> {
    pub(crate) fn new(tree: &'a Tree, files: &'a [CheckedFile<'a>]) -> Self {
        Self {
            tree,
            files,
            sought: FxHashSet::default(),
            taken: FxHashSet::default(),
        }
    }

    pub(crate) fn of(&mut self, gone: &Finding) -> Vec<Finding> {
        // How Claude Code's users call on a subagent.
        let call = format!("agent-{}", gone.claim);
        let called = (gone.pattern == Pattern::Name).then_some((call.as_str(), Form::Exact));
        let names = [sought_name(gone), self.product(gone), called];
        let mut found = Vec::new();
        for (name, form) in names.into_iter().flatten() {
            found.extend(self.named(gone, name, form));
        }
        found.extend(self.along_with(gone));
        found
    }

    /// The name of a lost folder, where its commit's title has that word and no path has it today.
    fn product<'f>(&self, gone: &'f Finding) -> Option<(&'f str, Form)> {
        let is_path = matches!(gone.pattern, Pattern::Path | Pattern::Glob);
        let old = gone
            .subject
            .as_deref()
            .filter(|_| is_path && gone.moved_to.is_none())?;
        let folder = path::ancestors(old)
            .take_while(|it| !self.tree.contains(it))
            .last()?;
        let (name, title) = (path::file_name(folder), &gone.commit.as_ref()?.title);
        let word = name.to_ascii_lowercase();
        let has_it = |text: &str| text.to_ascii_lowercase().contains(&word);
        let is_telling = name.len() >= TELLING_LENGTH - 1
            && !name.contains('.')
            && gone.replacements().is_empty()
            && has_it(title)
            && !self.tree.entries().iter().any(|it| has_it(&it.path));
        is_telling.then_some((name, Form::Word))
    }

    fn named(&mut self, gone: &Finding, name: &str, form: Form) -> Vec<Finding> {
        let is_path = form == Form::Path;
        if !self
            .sought
            .insert((gone.file.clone(), name.to_owned(), form))
        {
            return Vec::new();
        }
        let mut found = Vec::new();
        for checked in self.files {
            let (file, document) = (checked.file, &checked.file.document);
            let is_own = file.path() == gone.file;
            if !is_own && file.may_describe_other_projects() {
                continue;
            }
            let starts: Vec<usize> = match form {
                Form::Word => {
                    let text = document.content().to_ascii_lowercase();
                    find_whole(&text, &name.to_ascii_lowercase())
                        .take(MAX_USES)
                        .collect()
                }
                _ => find_whole(document.content(), name)
                    .take(MAX_USES)
                    .collect(),
            };
            let spans = starts.into_iter().map(|start| start..start + name.len());
            for span in spans {
                let span = match is_path {
                    true => self.whole_path(document, span, name, is_own),
                    false => Some(span),
                };
                let Some(span) = span.filter(|it| is_unjudged(checked, it, gone)) else {
                    continue;
                };
                let line = document.line_index(span.start);
                if found.len() < MAX_MENTIONS
                    && !(is_own && line + 1 == gone.line)
                    && self
                        .taken
                        .insert((file.path(), line, name.to_ascii_lowercase()))
                {
                    let mut mention = mention_of(gone, file, span);
                    if form == Form::Word {
                        mention.pattern = Pattern::Dependency;
                        mention.sequel = gone.sequel.as_ref().map(|_| Sequel::Replaced);
                    }
                    found.push(mention);
                }
            }
        }
        found.retain(|it| !is_path || is_same_path(gone, &it.claim));
        found
    }

    /// The path that ends in the name at `span`, unless that is one of today's.
    fn whole_path(
        &self,
        document: &Document,
        span: Span,
        name: &str,
        is_own: bool,
    ) -> Option<Span> {
        let (before, after) = (
            &document.content()[..span.start],
            &document.content()[span.end..],
        );
        let start = before.trim_end_matches(is_part).len();
        // An alias of the build, or a package's scope.
        if before[..start].ends_with('@') && !has_file_extension(name) {
            return None;
        }
        let slash = after.strip_prefix('/');
        if slash.is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')) {
            return None;
        }
        let whole = start..span.end + usize::from(slash.is_some());
        let written = bare(document.slice(&whole));
        // A diagram's entry lies in the folder under which it is drawn.
        let is_drawn = before[..start].trim_end().ends_with('─');
        let is_telling = written.contains('/')
            || (is_own && slash.is_some() && !is_drawn)
            || (has_file_extension(name) && !shape::is_common_name(name));
        // A file's short paths are about its own folder.
        let home = path::parent(&document.path);
        let is_meant =
            |it: &&str| !is_own || home.starts_with('.') || path::below(home, it).is_some();
        let exists =
            self.tree.contains(written) || self.tree.ending_in(written).iter().any(is_meant);
        (is_telling && !exists).then_some(whole)
    }
}

fn is_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-./".contains(c)
}

fn bare(written: &str) -> &str {
    let written = written.trim_start_matches("../").trim_start_matches("./");
    written.trim_matches('/')
}

fn is_same_path(gone: &Finding, written: &str) -> bool {
    path::ends_with(lost_path(gone), bare(written))
}

fn lost_path(gone: &Finding) -> &str {
    gone.subject.as_deref().unwrap_or(bare(&gone.claim))
}

fn sought_name(gone: &Finding) -> Option<(&str, Form)> {
    let claim = gone.claim.as_str();
    let is_word = claim.chars().skip(1).all(|c| c.is_ascii_lowercase());
    let was_removed = gone.age.is_some();
    let form = match gone.pattern {
        _ if gone.need.is_some() => return None,
        Pattern::Path | Pattern::Link | Pattern::Import => {
            return Some((path::file_name(lost_path(gone)), Form::Path));
        }
        Pattern::Symbol | Pattern::Name if was_removed && !is_word => Form::Exact,
        // Another package may have a script of that name, which only its own kind can tell.
        Pattern::Command if was_removed && !is_word && !gone.file.contains('/') => Form::Exact,
        Pattern::Dependency | Pattern::Stack if was_removed && gone.replacements().is_empty() => {
            Form::Word
        }
        _ => return None,
    };
    (claim.len() >= TELLING_LENGTH).then_some((claim, form))
}

fn is_unjudged(checked: &CheckedFile, span: &Span, gone: &Finding) -> bool {
    let (file, document) = (checked.file, &checked.file.document);
    // The same words in the same file hold only for a namesake elsewhere.
    let is_same = file.path() == gone.file
        && gone.pattern == Pattern::Path
        && document.slice(span) == gone.claim;
    // A link's words go with its target.
    let whole = document.link_at(span.start).map_or(span, |it| &it.span);
    let all = checked.claims.iter();
    let mut all = all.flat_map(|it| std::iter::once(it).chain(&it.repeats));
    let is_judged = all.any(|it| {
        it.span.start < whole.end
            && whole.start < it.span.end
            && (it.verdict.is_false() || (it.verdict.holds() && !is_same))
    });
    let pattern = match gone.pattern {
        Pattern::Link | Pattern::Import => Pattern::Path,
        other => other,
    };
    !is_judged
        && document.is_read(span.start)
        && file.managed_by(span.start).is_none()
        && grading::excuse(&Wording::at(document, span), pattern, true).is_none()
        && !grading::is_output(&Wording::at(document, span))
}

fn mention_of(gone: &Finding, file: &ContextFile, span: Span) -> Finding {
    let mut mention = at(file, span);
    mention.proof = gone.proof;
    if gone.pattern != Pattern::Link && gone.pattern != Pattern::Import {
        mention.pattern = gone.pattern;
    }
    let new = match &gone.sequel {
        Some(Sequel::Edit(Mend::Text(new))) => Some(new),
        _ => gone.replacements().first(),
    };
    let is_same = mention.claim == gone.claim && mention.file == gone.file;
    let new = new.and_then(|new| match mention.pattern {
        Pattern::Path if !is_same && !mention.claim.contains('/') => Some(path::file_name(new)),
        Pattern::Path if mention.claim != gone.claim || new.starts_with("..") => None,
        _ => Some(new.as_str()),
    });
    mention.sequel = match new.filter(|it| !it.is_empty() && *it != mention.claim) {
        Some(new) => Some(Sequel::Edit(Mend::Text(new.to_owned()))),
        None => gone.lives_on().then_some(Sequel::Replaced),
    };
    mention
}

fn at(file: &ContextFile, span: Span) -> Finding {
    let (document, evidence) = (&file.document, "it names something that is gone");
    Finding {
        status: Status::Stale,
        managed_by: file.managed_by(span.start).map(str::to_owned),
        passage: document.passage(&span),
        neighbours: document.neighbours(&span),
        ..Finding::advisory(
            document,
            span,
            Pattern::Path,
            "is still there",
            evidence.to_owned(),
        )
    }
}

/// Each use of `name`, for a command that was printed while its finding was still reported.
pub(crate) fn uses(file: &ContextFile, name: &str) -> Vec<Finding> {
    let starts = find_whole(file.document.content(), name).take(MAX_USES);
    starts
        .map(|start| at(file, start..start + name.len()))
        .collect()
}

/// The `text` of one line that is nearest to one of these claims, and no part of them.
pub(crate) fn nearest(file: &ContextFile, text: &str, claims: &[&Finding]) -> Option<Finding> {
    let own = claims.iter().filter(|it| it.file == file.path());
    let distance = |start: &usize| own.clone().map(|it| it.span.start.abs_diff(*start)).min();
    let is_free = |start: &usize| {
        (own.clone()).all(|it| it.span.end <= *start || start + text.len() <= it.span.start)
    };
    let starts = find_whole(file.document.content(), text).filter(is_free);
    let start = starts.min_by_key(distance)?;
    Some(at(file, start..start + text.len())).filter(|it| it.claim == text)
}
