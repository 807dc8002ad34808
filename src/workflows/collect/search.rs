//! A task, and all that the repository's files and history have of its words.

use super::clues::Clues;
use super::details::Details;
use super::files::{self, Role};
use super::index::{self, Counted};
use super::past::{Past, Step};
use super::query::{self, Query, Terms};
use super::{Request, best, joined, split_task};
use crate::engine::facts::{Ecosystem, Package};
use crate::engine::path;
use crate::engine::repo_context::RepoContext;

/// A passage with this many of the task's heaviest words is wholly about it.
const DEFINING_TERMS: usize = 4;
/// In a small repository every word is common, and must still count.
const MIN_WEIGHT: f64 = 1.0;
/// The scope in `fix(core): …` says where, not what.
const SCOPE_SHARE: f64 = 0.3;
/// The shares of the task from which a text is of high and of medium relevance.
pub(crate) const HIGH: f64 = 0.7;
pub(crate) const MEDIUM: f64 = 0.4;

pub(crate) struct Search<'a> {
    pub context: &'a RepoContext<'a>,
    /// The title, the focus and the reason for an update, as written.
    pub headlines: String,
    /// Those with the description and the analysis.
    pub words: String,
    pub query: Query,
    pub clues: Clues<'a>,
    pub files: Vec<Counted<'a>>,
    pub past: Past<'a>,
    /// The terms that can make a passage relevant.
    pub telling: Terms,
    /// Each term's weight in prose.
    pub weights: Vec<f64>,
    /// The weight of a passage that is wholly about the task.
    full_weight: f64,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        context: &'a RepoContext<'a>,
        task: &str,
        reason: &str,
        request: &Request,
    ) -> Self {
        let (title, description) = split_task(task);
        let mut headlines = vec![title, reason];
        headlines.extend(request.focus.iter().map(String::as_str));
        let details = [
            description,
            request.analysis.as_ref().map_or("", |it| &it.text),
        ];
        let parts = Details::read(&details);
        let query = Query::new(&headlines, &parts);
        let headlines = headlines.join("\n");
        let clues = Clues::read(context, &headlines, &parts);
        let (mut files, past) = std::thread::scope(|scope| {
            let counting = scope.spawn(|| index::count(context.repo, &query, &clues));
            let past = Past::read(&context.history, &query);
            (joined(counting), past)
        });
        // A collected document must not change what the next search finds.
        let collected = format!("{}/context", request.docs_root);
        let is_output = |file: &str| {
            [&request.jobs_root, &collected]
                .iter()
                .any(|folder| path::below(folder, file).is_some())
        };
        files.retain(|file| file.role != Role::Doc || !is_output(file.path));
        let sets: Vec<Terms> = files.iter().map(|file| file.present).collect();
        let known = sets.iter().fold(0, |all, set| all | set);
        let in_scope = scope_terms(&query, title);
        let mut weights = index::term_weights(&query, &sets, |term| term.emphasis);
        // A word that the repository lacks must not outweigh all those that it has.
        let heaviest = query::members(known)
            .map(|term| weights[term])
            .fold(MIN_WEIGHT, f64::max);
        for (weight, term) in weights.iter_mut().zip(&query.terms) {
            *weight =
                f64::from(!term.is_vague) * weight.clamp(MIN_WEIGHT * term.emphasis, heaviest);
        }
        query::members(in_scope).for_each(|term| weights[term] *= SCOPE_SHARE);
        let telling = query.topical() & !in_scope;
        let findable = if known & telling == 0 { telling } else { known };
        let rated = query::members(findable).map(|term| (weights[term], weights[term]));
        let defining = best(rated.collect(), DEFINING_TERMS);
        Self {
            context,
            words: format!("{headlines}\n{}", details.join("\n")),
            headlines,
            query,
            clues,
            files,
            past,
            telling,
            weights,
            full_weight: defining.iter().sum::<f64>().max(MIN_WEIGHT),
        }
    }

    pub(crate) fn weigh(&self, terms: Terms) -> f64 {
        index::weigh(terms, &self.weights)
    }

    /// About 1 for terms that say all that the task says.
    pub(crate) fn share(&self, terms: Terms) -> f64 {
        self.weigh(terms) / self.full_weight
    }

    /// The commits whose subject is like the task.
    pub(crate) fn similar_steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.past.0.iter().filter(|step| {
            (step.terms & self.telling).count_ones() >= 2 && self.share(step.terms) >= MEDIUM
        })
    }

    pub(crate) fn with_role(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.files
            .iter()
            .filter(move |file| file.role == role)
            .map(|file| file.path)
    }

    /// The folder of the nearest package of a source file's own ecosystem.
    pub(crate) fn package_folder(&self, file: &str) -> &'a str {
        let packages = files::ecosystem(file).map(|ecosystem| self.packages_of(file, ecosystem));
        let nearest = packages.unwrap_or_default().into_iter().next();
        nearest.map_or("", |package| &package.folder)
    }

    /// The packages of this ecosystem that hold the file, nearest first.
    pub(crate) fn packages_of(&self, file: &str, ecosystem: Ecosystem) -> Vec<&'a Package> {
        let facts = &self.context.facts;
        let all = path::ancestors(path::parent(file)).flat_map(|folder| facts.packages_in(folder));
        all.filter(|package| package.ecosystem == ecosystem)
            .collect()
    }
}

/// The terms that stand only in the title's scope.
fn scope_terms(query: &Query, title: &str) -> Terms {
    let parts = title
        .split_once("):")
        .and_then(|(head, rest)| Some((head.split_once('(')?, rest)));
    let Some(((_, scope), rest)) = parts.filter(|((kind, _), _)| !kind.contains(' ')) else {
        return 0;
    };
    let mut matcher = query.matcher();
    matcher.terms_in(scope) & !matcher.terms_in(rest)
}
