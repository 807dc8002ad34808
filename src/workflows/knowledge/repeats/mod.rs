//! The lines of the affected files that may repeat what a page said. Nothing here edits.

pub(super) mod commands;
mod names;
mod nearest;
mod revisions;
mod spellings;
mod statements;
pub(super) mod subcommands;

use std::collections::{BTreeSet, HashMap};

use super::affected::Affected;
use super::compare::{Comparison, Revision, quotes};
use super::listed::Touch;
use super::terms::Terms;
use commands::Commands;
use spellings::Spellings;
use statements::{Statement, statements};
use subcommands::Subcommands;

/// So many lines are listed for one passage on likeness alone.
const MOST_ALIKE: usize = 8;
/// A name in more lines than this is too common for each of them to be listed on a hint.
const MOST_NAMED: usize = 12;

pub(super) struct Repeats<'a> {
    comparison: &'a Comparison,
    statements: Vec<Statement<'a>>,
    /// By term, the statements that have it.
    holders: HashMap<String, Vec<usize>>,
    /// By term, how many statements and old passages have it.
    counts: HashMap<String, usize>,
    /// The terms of the old page and of the new one.
    before: Terms,
    after: Terms,
    /// The terms of each old passage.
    earlier: Vec<Terms>,
    spellings: Spellings<'a>,
    commands: Commands<'a>,
    subcommands: Subcommands<'a>,
    /// The terms of each new passage with its heading.
    passages: Vec<BTreeSet<String>>,
}

impl<'a> Repeats<'a> {
    pub(super) fn new(affected: &'a Affected, comparison: &'a Comparison) -> Self {
        let mut repeats = Self {
            comparison,
            statements: Vec::new(),
            holders: HashMap::new(),
            counts: HashMap::new(),
            before: Terms::default(),
            after: Terms::default(),
            earlier: Vec::new(),
            spellings: Spellings::default(),
            commands: Commands::default(),
            subcommands: Subcommands::default(),
            passages: Vec::new(),
        };
        if comparison.revisions.is_empty() && comparison.differences.is_empty() {
            return repeats;
        }
        repeats.statements = affected.lines().flat_map(statements).collect();
        repeats.spellings = Spellings::new(affected, comparison);
        repeats.commands = Commands::new(affected, comparison);
        repeats.subcommands = Subcommands::new(affected, comparison);
        for (index, statement) in repeats.statements.iter().enumerate() {
            for term in statement.terms.all.union(&statement.terms.written) {
                repeats.holders.entry(term.clone()).or_default().push(index);
                *repeats.counts.entry(term.clone()).or_default() += 1;
            }
        }
        for passage in &comparison.old {
            let terms = Terms::of(&passage.text);
            for term in &terms.all {
                *repeats.counts.entry(term.clone()).or_default() += 1;
            }
            repeats.before.absorb(terms.clone());
            repeats.earlier.push(terms);
        }
        for passage in &comparison.new {
            let terms = Terms::of(&passage.text);
            let title = Terms::of(passage.under.last().map_or("", String::as_str));
            repeats.passages.push(&terms.all | &title.all);
            repeats.after.absorb(terms);
        }
        repeats
    }

    /// From 1 for a term that stands once, down to 0 for one that stands everywhere.
    fn weight(&self, term: &str) -> f64 {
        // In a short text, a word that stands twice is not thereby common.
        let all = (self.statements.len() + self.comparison.old.len() + 100) as f64;
        let count = self
            .counts
            .get(term)
            .map_or(1, |count| count.saturating_sub(1).max(1));
        (all / count as f64).ln() / all.ln()
    }

    fn sum<'t>(&self, terms: impl IntoIterator<Item = &'t String>) -> f64 {
        terms.into_iter().map(|term| self.weight(term)).sum()
    }

    /// The cosine of two texts.
    fn likeness(&self, one: &Terms, other: &Terms) -> f64 {
        let square = |term: &String| self.weight(term).powi(2);
        let [first, second] = [one, other].map(|it| it.all.iter().map(square).sum::<f64>());
        one.all.intersection(&other.all).map(square).sum::<f64>()
            / (first * second).sqrt().max(0.01)
    }

    /// The lines that one revision may have made false, each with how likely that is.
    pub(super) fn of(&self, revision: Revision) -> Vec<Touch> {
        let (old, new) = self.comparison.sides(revision);
        let mut found = self.resembling(revision);
        found.extend(old.iter().flat_map(|old| self.spellings.lost(old, new)));
        found.extend(old.iter().flat_map(|old| self.subcommands.lost(old)));
        if let Some(new) = new {
            // A block that copies the page's own is the better place for a new command.
            let copies = self.commands.lacking(new, old.is_some());
            let mut lists = self.subcommands.lacking(new);
            lists.retain(|it| copies.iter().all(|copy| copy.file != it.file));
            found.extend(copies.into_iter().chain(lists).chain(self.foretelling(new)));
        }
        let quoted = |it: Touch| it.quoting(quotes(old, new));
        found.into_iter().map(quoted).collect()
    }
}
