//! The lines of the affected files that may repeat what a page said. Nothing here edits.

mod bonds;
mod choices;
pub(super) mod commands;
mod demands;
mod families;
mod flags;
mod hints;
mod index;
mod names;
mod nearest;
mod revisions;
mod spellings;
mod statements;
pub(super) mod subcommands;
pub(super) mod verbatim;

use std::collections::{BTreeSet, HashMap};

use super::affected::Affected;
use super::compare::{Comparison, Revision, quotes};
use super::listed::Touch;
use super::terms::{Terms, is_code, is_number};
use commands::Commands;
use families::Families;
use flags::Flags;
use spellings::Spellings;
use statements::{Statement, statements};
use subcommands::Subcommands;

/// So many lines are listed for one passage on likeness alone.
const MOST_ALIKE: usize = 8;
/// A name in more lines than this is too common for each of them to be listed on a hint.
const MOST_NAMED: usize = 12;
/// A section with this share of a passage's words says what that does.
const LEAST_SAID: f64 = 0.8;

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
    /// The terms of each old passage, and of each new one.
    earlier: Vec<Terms>,
    later: Vec<Terms>,
    spellings: Spellings<'a>,
    commands: Commands<'a>,
    subcommands: Subcommands<'a>,
    families: Families<'a>,
    flags: Flags<'a>,
    /// The new passages that no old one became.
    fresh: BTreeSet<usize>,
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
            later: Vec::new(),
            spellings: Spellings::default(),
            commands: Commands::default(),
            subcommands: Subcommands::default(),
            families: Families::default(),
            flags: Flags::default(),
            fresh: BTreeSet::new(),
            passages: Vec::new(),
        };
        if comparison.revisions.is_empty() && comparison.differences.is_empty() {
            return repeats;
        }
        repeats.statements = affected.lines().flat_map(statements).collect();
        repeats.spellings = Spellings::new(affected, comparison);
        repeats.commands = Commands::new(affected, comparison);
        repeats.subcommands = Subcommands::new(affected, comparison);
        repeats.families = Families::new(affected, comparison);
        repeats.flags = Flags::new(affected, comparison);
        let fresh = comparison.revisions.iter().filter(|it| it.old.is_none());
        repeats.fresh = fresh.filter_map(|it| it.new).collect();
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
            repeats.after.absorb(terms.clone());
            repeats.later.push(terms);
        }
        repeats
    }

    fn holding(&self, term: &str) -> impl Iterator<Item = &Statement<'a>> + use<'_, 'a> {
        let holders = self.holders.get(term).into_iter().flatten();
        holders.map(|&index| &self.statements[index])
    }

    /// The terms of a revision's passage, before and after.
    fn terms_of(&self, revision: Revision) -> [&BTreeSet<String>; 2] {
        static NONE: BTreeSet<String> = BTreeSet::new();
        [
            revision.old.map_or(&NONE, |it| &self.earlier[it].all),
            revision.new.map_or(&NONE, |it| &self.later[it].all),
        ]
    }

    /// Whether a section of an affected file says already what a new passage does.
    fn is_old_news(&self, revision: Revision) -> bool {
        let (None, [_, terms]) = (revision.old, self.terms_of(revision)) else {
            return false;
        };
        let mut sections: HashMap<_, BTreeSet<&String>> = HashMap::new();
        for term in terms {
            for it in self.holding(term) {
                let section = sections.entry((&it.document.path, it.line.heading));
                section.or_default().insert(term);
            }
        }
        let is_value = |term: &&String| is_number(term) || is_code(term);
        let says_it = |own: &BTreeSet<&String>| {
            terms.iter().filter(is_value).all(|it| own.contains(it))
                && self.sum(own.iter().copied()) >= self.sum(terms) * LEAST_SAID
        };
        terms.len() > 3 && sections.values().any(says_it)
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
        let is_news = !self.is_old_news(revision);
        let mut found = self.resembling(revision);
        found.retain(|it| is_news || it.rank >= 1.0);
        found.extend(old.iter().flat_map(|old| self.spellings.lost(old, new)));
        found.extend(old.iter().flat_map(|old| self.subcommands.lost(old)));
        if let Some(new) = new {
            // A block that copies the page's own is the better place for a new command.
            let mut copies = self.commands.lacking(new, old.is_some());
            let mut lists = self.subcommands.lacking(new);
            lists.retain(|it| copies.iter().all(|copy| copy.file != it.file));
            // And a list of its flags is a better place for a new flag than any example.
            let mut named = self.flags.lacking(new);
            named.extend(self.families.lacking(new));
            copies.retain(|it| named.iter().all(|list| list.file != it.file));
            found.extend([named, copies, lists].concat());
            found.extend(old.iter().flat_map(|old| self.short_of_choices(old, new)));
            found.extend(self.on_another_version(new));
            if is_news {
                found.extend(self.of_another_need(old, new));
                found.extend(self.foretelling(new));
            }
        }
        let quoted = |it: Touch| it.quoting(quotes(old, new));
        found.into_iter().map(quoted).collect()
    }
}
