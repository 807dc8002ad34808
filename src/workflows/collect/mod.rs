//! Collects what an agent needs for one task. It quotes and points, and calls a guess a guess.

mod clues;
mod code;
mod contributing;
mod conventions;
mod definitions;
pub(crate) mod destination;
mod details;
mod dialects;
mod docs;
mod draft;
mod duties;
mod external;
mod files;
pub(crate) mod filing;
pub(crate) mod found;
mod imports;
mod index;
mod libraries;
pub(crate) mod outline;
mod passages;
mod past;
mod privacy;
mod prose;
mod query;
mod rank;
mod reach;
mod readme;
mod rules;
mod search;
mod setting;
mod signals;
mod strings;
mod test_commands;
mod test_files;
mod test_imports;
mod testing;
mod topics;
pub(crate) mod update;
mod verdicts;

use std::collections::BTreeMap;
use std::thread::ScopedJoinHandle;

use regex::Regex;

pub(crate) use past::COMMITS;
pub(crate) use prose::shorten;

use crate::engine::discovery::ContextFile;
use crate::engine::external::{Fetcher, ReviewService};
use crate::engine::facts::Ecosystem;
use crate::engine::glob::Glob;
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::repo_context::RepoContext;
use crate::engine::suppressions::IgnoreRule;
use crate::engine::text::is_one_of;

use files::Role;
use found::{CodeFile, Found, Reference};
use search::Search;
use verdicts::Checker;

#[derive(Clone, Debug)]
pub(crate) struct Analysis {
    /// Where it is in the repository, if it is there.
    pub path: Option<String>,
    pub text: String,
}

/// Everything that steers a search, besides the task.
pub(crate) struct Request {
    pub focus: Vec<String>,
    pub libraries: Vec<String>,
    pub analysis: Option<Analysis>,
    pub job: Option<String>,
    /// The names of all job folders.
    pub jobs: Vec<String>,
    pub jobs_root: String,
    pub docs_root: String,
    pub extra_rules: Vec<String>,
    pub ignores: Vec<IgnoreRule>,
    pub sites: BTreeMap<Ecosystem, String>,
    pub library_sites: BTreeMap<String, String>,
    pub default_sites: bool,
    pub private_packages: Vec<Glob>,
    pub public_packages: Vec<Glob>,
}

/// What may be read besides the repository.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sources<'a> {
    pub pages: Option<&'a dyn Fetcher>,
    pub reviews: Option<&'a dyn ReviewService>,
}

/// What was found, and the document that it became.
pub(crate) struct Outcome {
    pub found: Found,
    pub filed: filing::Filed,
    pub path: String,
}

/// A task's first line, and the rest.
pub(crate) fn split_task(task: &str) -> (&str, &str) {
    let task = task.trim();
    let (title, description) = task.split_once('\n').unwrap_or((task, ""));
    (title.trim(), description.trim())
}

/// `reason` is why a document is being updated, and is searched for with the task.
pub(crate) fn collect(
    repo: &dyn Repo,
    sources: Sources,
    task: &str,
    reason: &str,
    request: &Request,
) -> Found {
    let context = RepoContext::new(repo);
    let rule_files = rules::files(repo, request);
    let mut found = std::thread::scope(|scope| {
        let checker = scope.spawn(|| Checker::start(&context, &rule_files));
        let search = Search::new(&context, task, reason, request);
        gather(&search, sources, request, &rule_files, checker)
    });
    if let Some(service) = sources.reviews {
        let title = match reason {
            "" => split_task(task).0,
            reason => reason,
        };
        let focus = Some(request.focus.join(" ")).filter(|focus| !focus.is_empty());
        match service.search(title, focus.as_deref().unwrap_or(title)) {
            Ok(reviews) => found.greptile = Some(reviews),
            Err(cause) => found.references.push(Reference {
                source: "Greptile".to_owned(),
                url: service.url().to_owned(),
                relevance: None,
                unavailable: Some(cause),
            }),
        }
    }
    found.problems.extend(context.facts.problems());
    found
}

fn gather<'a>(
    search: &Search,
    sources: Sources,
    request: &Request,
    rule_files: &'a [ContextFile],
    checker: ScopedJoinHandle<Checker<'a>>,
) -> Found {
    let (likely, code): (Vec<_>, Vec<CodeFile>) = code::likeliest(search, rank::rank(search))
        .into_iter()
        .unzip();
    let leading = &code[..code::leading(&likely)];
    let names = code_names(search, leading);
    let work = rules::Work::new(search, &likely[..leading.len()], leading);
    let guides = contributing::guides(search, &work, rule_files);
    let mut found = std::thread::scope(|scope| {
        let rules = scope.spawn(|| {
            let mut chosen = rules::choose(search, rule_files, &work, &names);
            joined(checker).mark(request, &mut chosen);
            chosen
        });
        let ruling = rule_files.iter().map(ContextFile::path);
        let ruling: Vec<&str> = ruling.chain(guides.iter().copied()).collect();
        let (docs, nearest_pages) = docs::passages(search, request, &ruling, leading, &names);
        let mut found = Found {
            // A test is shown with the test framework.
            excerpt: likely[..leading.len()]
                .iter()
                .min_by_key(|it| it.file.role == Role::Test)
                .and_then(|it| code::nearest_definition(search, it)),
            conventions: conventions::observe(search.context.tree, &likely),
            docs,
            nearest_pages,
            tests: testing::detect(search, leading, &code),
            related_jobs: docs::related_jobs(search, request, &names),
            related_commits: code::related_commits(search, &code),
            ..Found::default()
        };
        let mut used = libraries::used(search, request, &likely);
        for it in &mut used {
            it.library.private = privacy::is_private(search, request, it);
        }
        external::read(search, request, sources.pages, used, &mut found);
        joined(rules).add_to(&mut found);
        contributing::add_rules(search, &guides, &work, &names, &mut found);
        found
    });
    found.code = code;
    found
}

/// How prose would name the code that the headlines name, and the two likeliest files: by their path,
/// or by a name that no other file has.
fn code_names(search: &Search, code: &[CodeFile]) -> Vec<String> {
    let name = |file: &CodeFile| {
        let name = path::file_name(&file.path);
        let is_unique = search.context.tree.ending_in(name).len() == 1;
        if is_unique { name } else { &file.path }.to_owned()
    };
    let names = search.clues.names.iter();
    let names = names.filter(|it| it.in_headline && query::lowercase_words(&it.text).len() > 1);
    // "GitHub" and "iOS" are written like names, so one with no underscore must be defined.
    let is_defined = |name: &str| {
        let mut all = code.iter().flat_map(|file| &file.definitions);
        all.any(|it| passages::has_word(&it.name, name))
    };
    let names = names.map(|it| it.text.as_str());
    let names = names.filter(|it| it.contains('_') || is_defined(it));
    // A command is often given without its program.
    let commands = query::code_spans(&search.headlines).filter_map(|span| {
        let (_, rest) = span.split_once(' ')?;
        Some(if rest.contains(' ') { rest } else { span })
    });
    let written = names.chain(commands).map(str::to_owned);
    code.iter().take(2).map(name).chain(written).collect()
}

/// Passes a panic on as it is, since the App ends an analysis by unwinding.
fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    let result = thread.join();
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The items with the highest scores, highest first. Ties keep their order.
fn best<T>(mut rated: Vec<(f64, T)>, most: usize) -> Vec<T> {
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    rated.into_iter().take(most).map(|(_, item)| item).collect()
}

/// One of this module's own patterns. Its words are ASCII, which compiles and runs much faster.
fn pattern(source: &str) -> Regex {
    let ascii = source
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\b", r"(?-u:\b)");
    Regex::new(&ascii).expect("a built-in pattern is valid")
}
