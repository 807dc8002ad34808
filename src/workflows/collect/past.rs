//! What recent commits say about a task: which were like it, and which files change together.

use rustc_hash::FxHashMap;

use super::files::{self, Role};
use super::index::{term_weights, weigh};
use super::query::{Query, Terms};
use crate::engine::history::History;
use crate::engine::repo::{Change, Commit};

/// How many first-parent commits are read.
pub(crate) const COMMITS: usize = 500;
/// A wider commit is a reformatting or a merge of many things, and links nothing.
const MAX_FILES_IN_COMMIT: usize = 40;
const MAX_FILES_IN_FIX: usize = 12;
const MAX_SOURCES_IN_FIX: usize = 3;

pub(crate) struct Step<'a> {
    pub commit: &'a Commit,
    pub changes: &'a [Change],
    pub terms: Terms,
    /// The share of the task's weight that the subject has, from 0 to 1.
    pub likeness: f64,
}

impl Step<'_> {
    pub(crate) fn touches(&self, file: &str) -> bool {
        let found = self
            .changes
            .binary_search_by(|change| change.path.as_str().cmp(file));
        found.is_ok()
    }
}

/// Newest first.
pub(crate) struct Past<'a>(pub Vec<Step<'a>>);

impl<'a> Past<'a> {
    pub(crate) fn read(history: &History<'a>, query: &Query) -> Self {
        let mut matcher = query.matcher();
        let committed = history.steps().filter(|(_, commit, _)| commit.id.is_some());
        let mut steps: Vec<Step> = committed
            .take(COMMITS)
            .map(|(_, commit, changes)| Step {
                commit,
                changes,
                terms: matcher.terms_in(commit.title()),
                likeness: 0.0,
            })
            .collect();
        let sets: Vec<Terms> = steps.iter().map(|step| step.terms).collect();
        let weights = term_weights(query, &sets, |term| term.weight);
        let whole = weights.iter().sum::<f64>().max(f64::EPSILON);
        steps.retain(|step| step.changes.len() <= MAX_FILES_IN_COMMIT);
        for step in &mut steps {
            step.likeness = weigh(step.terms, &weights) / whole;
        }
        Self(steps)
    }

    /// For each file, how much commits like the task have changed it.
    pub(crate) fn precedents(&self) -> FxHashMap<&'a str, f64> {
        let mut sums = FxHashMap::default();
        for step in self.0.iter().filter(|step| step.likeness > 0.0) {
            let share = step.likeness.powi(2) / (step.changes.len() as f64).sqrt();
            for change in step.changes {
                *sums.entry(change.path.as_str()).or_default() += share;
            }
        }
        sums
    }

    /// For each source file, how often a commit changed a test with it and little else, as a fix does.
    pub(crate) fn fixes(&self) -> FxHashMap<&'a str, f64> {
        let mut sums = FxHashMap::default();
        for step in self
            .0
            .iter()
            .filter(|step| step.changes.len() <= MAX_FILES_IN_FIX)
        {
            let with = |role| {
                let paths = step.changes.iter().map(|change| change.path.as_str());
                paths.filter(move |path| files::role(path) == Some(role))
            };
            let sources: Vec<&str> = with(Role::Source).collect();
            if sources.len() <= MAX_SOURCES_IN_FIX && with(Role::Test).next().is_some() {
                for source in &sources {
                    *sums.entry(*source).or_default() += 1.0 / sources.len() as f64;
                }
            }
        }
        sums
    }

    /// How many commits changed `file`, and how many of those changed each other file.
    pub(crate) fn companions(&self, file: &str) -> (usize, FxHashMap<&'a str, usize>) {
        let (mut commits, mut together) = (0, FxHashMap::default());
        for step in self.0.iter().filter(|step| step.touches(file)) {
            commits += 1;
            for change in step.changes.iter().filter(|change| change.path != file) {
                *together.entry(change.path.as_str()).or_default() += 1;
            }
        }
        (commits, together)
    }
}
