//! Collects what an agent needs for one task. It quotes and points, and writes nothing of its own.

mod code;
mod conventions;
mod definitions;
mod docs;
pub mod draft;
mod external;
mod files;
pub mod filing;
pub mod found;
mod imports;
mod index;
mod libraries;
pub mod outline;
mod passages;
mod past;
mod privacy;
mod query;
mod rank;
mod readme;
mod rules;
mod testing;
pub mod update;

use std::collections::BTreeMap;

use regex::Regex;

pub use passages::shorten;
pub use past::COMMITS;

use crate::engine::facts::{Ecosystem, Package};
use crate::engine::glob::Glob;
use crate::engine::outside::Fetcher;
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::silence::IgnoreRule;
use crate::engine::survey::Survey;
use files::Role;
use found::{CodeFile, Found};
use index::Counted;
use past::{Past, Step};
use query::{Query, Terms};

/// A passage with this many of the task's heaviest words is wholly about it.
const DEFINING_TERMS: usize = 4;
/// In a small repository every word is common, and must still count.
const MIN_WEIGHT: f64 = 1.0;

#[derive(Clone, Debug)]
pub struct Analysis {
    /// Where it is in the repository, if it is there.
    pub path: Option<String>,
    pub text: String,
}

/// Everything that steers a search, besides the task.
pub struct Request {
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

/// A task's first line, and the rest.
pub fn split_task(task: &str) -> (&str, &str) {
    let task = task.trim();
    let (title, description) = task.split_once('\n').unwrap_or((task, ""));
    (title.trim(), description.trim())
}

/// `reason` is why a document is being updated, and is searched for with the task.
pub fn collect(
    repo: &dyn Repo,
    fetcher: Option<&dyn Fetcher>,
    task: &str,
    reason: &str,
    request: &Request,
) -> Found {
    let survey = Survey::new(repo);
    let search = Search::new(&survey, task, reason, request);
    let ranked = rank::rank(&search);
    let likely = code::likeliest(&ranked);
    let code: Vec<CodeFile> = likely
        .iter()
        .map(|it| code::describe(&search, it))
        .collect();
    let names = code_names(&search, &code);
    let rule_files = rules::files(repo, request);
    let (rules, rules_left_out) = rules::applicable(&search, request, &rule_files, &code, &names);
    let mut found = Found {
        excerpt: likely
            .first()
            .and_then(|it| code::nearest_definition(&search, it)),
        conventions: conventions::observe(survey.tree, likely),
        docs: docs::passages(&search, request, &rule_files, &names),
        rules,
        rules_left_out,
        tests: testing::detect(&search, &code),
        related_jobs: docs::related_jobs(&search, request, &names),
        related_commits: code::related_commits(&search, &code),
        code,
        ..Found::default()
    };
    let used = libraries::used(&search, request, likely);
    external::read(&search, request, fetcher, used, &mut found);
    found.problems.extend(survey.facts.problems());
    found
}

/// How prose would name the two likeliest files: by their path, or by a name that no other file has.
fn code_names(search: &Search, code: &[CodeFile]) -> Vec<String> {
    let name = |file: &CodeFile| {
        let name = path::file_name(&file.path);
        let is_unique = search.survey.tree.ending_in(name).len() == 1;
        if is_unique { name } else { &file.path }.to_owned()
    };
    code.iter().take(2).map(name).collect()
}

/// A task, and all that the repository's files and history have of its words.
struct Search<'a> {
    survey: &'a Survey<'a>,
    /// The task with its focus and analysis, as written.
    words: String,
    query: Query,
    files: Vec<Counted<'a>>,
    past: Past<'a>,
    /// Each term's weight in prose.
    weights: Vec<f64>,
    /// The weight of a passage that is wholly about the task.
    full_weight: f64,
}

impl<'a> Search<'a> {
    fn new(survey: &'a Survey<'a>, task: &str, reason: &str, request: &Request) -> Self {
        let (title, description) = split_task(task);
        let mut headlines = vec![title, reason];
        headlines.extend(request.focus.iter().map(String::as_str));
        let details = [
            description,
            request.analysis.as_ref().map_or("", |it| &it.text),
        ];
        let query = Query::new(&headlines, &details);
        let (files, past) = std::thread::scope(|scope| {
            let counting = scope.spawn(|| index::count(survey.repo, &query));
            let past = Past::read(&survey.history, &query);
            (
                counting
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                past,
            )
        });
        let sets: Vec<Terms> = files.iter().map(|file| file.present).collect();
        let known = sets.iter().fold(0, |all, set| all | set);
        let mut weights = index::term_weights(&query, &sets);
        // A word that the repository lacks would outweigh all the others, though nothing here can have it.
        let heaviest = query::members(known)
            .map(|term| weights[term])
            .fold(MIN_WEIGHT, f64::max);
        for (weight, term) in weights.iter_mut().zip(&query.terms) {
            *weight = if term.is_vague {
                0.0
            } else {
                weight.clamp(MIN_WEIGHT * term.emphasis, heaviest)
            };
        }
        let findable = query::members(if known & query.topical() == 0 {
            query.topical()
        } else {
            known
        });
        let defining = best(
            findable
                .map(|term| (weights[term], weights[term]))
                .collect(),
            DEFINING_TERMS,
        );
        Self {
            survey,
            words: [headlines.join("\n"), details.join("\n")].join("\n"),
            query,
            files,
            past,
            weights,
            full_weight: defining.iter().sum::<f64>().max(MIN_WEIGHT),
        }
    }

    fn weigh(&self, terms: Terms) -> f64 {
        index::weigh(terms, &self.weights)
    }

    /// About 1 for terms that say all that the task says.
    fn share(&self, terms: Terms) -> f64 {
        self.weigh(terms) / self.full_weight
    }

    fn is_like_task(&self, step: &Step) -> bool {
        (step.terms & self.query.topical()).count_ones() >= 2
            && self.share(step.terms) >= passages::MEDIUM
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.files
            .iter()
            .filter(move |file| file.role == role)
            .map(|file| file.path)
    }

    /// The packages of this ecosystem that hold the file, nearest first.
    fn packages_of(&self, file: &str, ecosystem: Ecosystem) -> Vec<&'a Package> {
        let facts = &self.survey.facts;
        let all = path::ancestors(path::parent(file)).flat_map(|folder| facts.packages_in(folder));
        all.filter(|package| package.ecosystem == ecosystem)
            .collect()
    }
}

/// The items with the highest scores, highest first. Ties keep their order.
fn best<T>(mut rated: Vec<(f64, T)>, most: usize) -> Vec<T> {
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    rated.into_iter().take(most).map(|(_, item)| item).collect()
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// One of this module's own patterns. Its words are ASCII, which compiles and runs much faster.
fn pattern(source: &str) -> Regex {
    let ascii = source
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\b", r"(?-u:\b)");
    Regex::new(&ascii).expect("a built-in pattern is valid")
}
