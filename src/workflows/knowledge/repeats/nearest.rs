//! The lines that are nearest to a change as a whole, which bears out a faint likeness.
//!
//! A behaviour often changes in a sentence that the line never repeated. What they share is its
//! subject: words that are rare in the affected files, and that the page has mostly in the change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::super::compare::Revision;
use super::super::listed::Touch;
use super::super::terms::{Terms, pairs};
use super::Repeats;
use super::statements::Statement;

/// Only so many lines are compared with every passage of the old page.
const SHORTLIST: usize = 40;
/// A term in more of the changed passages points at none of them.
const MOST_HOLDERS: usize = 200;

// A logistic regression on model-labelled lines gave these. Their sum is the log odds of being stale.
const BASE: f64 = -6.5;
/// Enough for a line that also resembles a passage, if only faintly.
const FAINT_ODDS: f64 = -5.5;
/// What it shares with one changed passage.
const OVERLAP: f64 = 2.3;
/// It restates an old passage that changed, and no other as closely.
const BOND: f64 = 1.4;
/// Its word, and its two words in a row, that most belong to the change.
const SUBJECT: [f64; 2] = [1.2, 3.4];
/// The same of those that the page has dropped.
const DROPPED: [f64; 2] = [2.2, 2.7];
/// The words of its heading belong to the change.
const TITLE: f64 = 1.1;
/// A large change shares words with any line.
const SIZE: f64 = -0.7;

pub(crate) struct Nearest {
    /// How many lines have words.
    pub(super) lines: usize,
    near: BTreeSet<(String, usize)>,
    /// By statement, how far the page has dropped two of its words in a row.
    pub(super) dropped: HashMap<usize, f64>,
}

impl Nearest {
    /// In a long text some line resembles any passage, so a faint likeness needs this second sign.
    pub(crate) fn bears_out(&self, touch: &Touch) -> bool {
        !touch.is_faint
            || self.lines <= SHORTLIST
            || self.near.contains(&(touch.file.clone(), touch.line))
    }
}

/// How many texts have a term.
#[derive(Default)]
struct Spread {
    statements: f64,
    /// Of both pages.
    passages: [f64; 2],
    /// Those of them that went, and that came.
    changed: [f64; 2],
}

/// One side of a revision.
struct Side {
    revision: Revision,
    terms: Terms,
    is_old: bool,
}

struct Subjects {
    /// For the words and pairs of words of the affected files.
    spreads: HashMap<String, Spread>,
    statements: f64,
    sides: Vec<Side>,
    /// By term, the sides that have it.
    holders: HashMap<String, Vec<usize>>,
}

struct Rated<'r> {
    statement: &'r Statement<'r>,
    odds: f64,
    dropped: f64,
    /// The side that best shows why.
    side: &'r Side,
    /// The old one that it shares most with.
    source: Option<&'r Side>,
}

impl Subjects {
    fn new(repeats: &Repeats, revisions: &[Revision]) -> Self {
        let mut spreads: HashMap<String, Spread> = HashMap::new();
        for statement in &repeats.statements {
            for term in statement.terms.all.iter().chain(&statement.pairs) {
                spreads.entry(term.clone()).or_default().statements += 1.0;
            }
        }
        let (mut sides, mut holders) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let pages = [&repeats.comparison.old, &repeats.comparison.new];
        for (page, passages) in pages.into_iter().enumerate() {
            let revised = revisions.iter();
            let revised: HashMap<usize, Revision> = revised
                .filter_map(|&it| Some(([it.old, it.new][page]?, it)))
                .collect();
            for (index, passage) in passages.iter().enumerate() {
                let (terms, revision) = (Terms::of(&passage.text), revised.get(&index));
                for term in terms.all.iter().chain(&pairs(&passage.text)) {
                    let Some(spread) = spreads.get_mut(term) else {
                        continue;
                    };
                    spread.passages[page] += 1.0;
                    if revision.is_some() {
                        spread.changed[page] += 1.0;
                        holders.entry(term.clone()).or_default().push(sides.len());
                    }
                }
                sides.extend(revision.map(|&revision| Side {
                    revision,
                    terms,
                    is_old: page == 0,
                }));
            }
        }
        holders.retain(|_, all| all.len() <= MOST_HOLDERS);
        Self {
            spreads,
            // In a short file, a word that stands twice is not thereby common.
            statements: (repeats.statements.len() + 50) as f64,
            sides,
            holders,
        }
    }

    /// From 0 to 1: how far a term belongs to the change, and how far the page has dropped it.
    fn shares(&self, term: &str) -> [f64; 2] {
        self.spreads.get(term).map_or([0.0; 2], |it| {
            let rarity = (self.statements / it.statements).ln() / self.statements.ln();
            let ([before, after], [went, came]) = (it.passages, it.changed);
            [
                rarity * (went + came) / (before + after + 1.0),
                rarity * (went - came).max(0.0) / (before + 0.5),
            ]
        })
    }

    /// All but the bond. `None` if it shares no word with the change.
    fn rate<'r>(&'r self, repeats: &Repeats, statement: &'r Statement<'r>) -> Option<Rated<'r>> {
        let mut odds = BASE + SIZE * (self.sides.len() as f64).ln();
        // By side, the weight of the words that both have, and how far those belong to the change.
        let mut shared: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
        let mut lost_shares = [0.0; 2];
        let both = [&statement.terms.all, &statement.pairs];
        for (length, terms) in both.into_iter().enumerate() {
            let (mut subject, mut dropped) = (0.0, 0.0);
            for term in terms {
                let [own, lost] = self.shares(term);
                (subject, dropped) = (own.max(subject), lost.max(dropped));
                for &side in self.holders.get(term).into_iter().flatten() {
                    let sums = shared.entry(side).or_default();
                    sums[0] += f64::from(length == 0) * repeats.weight(term).powi(2);
                    sums[1] += own + lost;
                }
            }
            odds += SUBJECT[length] * subject + DROPPED[length] * dropped;
            lost_shares[length] = dropped;
        }
        let sides = || shared.iter().map(|(&at, sums)| (&self.sides[at], sums));
        let (side, _) = sides().max_by(|a, b| (a.1[0] + a.1[1]).total_cmp(&(b.1[0] + b.1[1])))?;
        let older = sides().filter(|it| it.0.is_old);
        let source = older.max_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        let overlap = sides().map(|it| it.1[0]).fold(0.0, f64::max);
        let heading = statement.document.headings_above(statement.line).next();
        let title = Terms::of(heading.map_or("", |it| &it.title)).all;
        let title: f64 = title.iter().map(|term| self.shares(term)[0]).sum();
        Some(Rated {
            statement,
            odds: odds + OVERLAP * overlap.ln_1p() + TITLE * title.ln_1p(),
            dropped: lost_shares[1],
            side,
            source: source.map(|it| it.0),
        })
    }
}

impl Repeats<'_> {
    pub(crate) fn nearest(&self, revisions: &[Revision]) -> Nearest {
        let lines: HashSet<_> = self.statements.iter().map(Statement::place).collect();
        let subjects = Subjects::new(self, revisions);
        let (mut rated, mut dropped) = (Vec::new(), HashMap::new());
        for (at, statement) in self.statements.iter().enumerate() {
            if let Some(it) = subjects.rate(self, statement) {
                dropped.insert(at, it.dropped);
                rated.push(it);
            }
        }
        rated.sort_by(|one, other| other.odds.total_cmp(&one.odds));
        rated.truncate(SHORTLIST);
        rated.retain(|it| {
            !self.is_in_step(it.statement, it.side.revision) && !self.is_old_news(it.side.revision)
        });
        for it in &mut rated {
            let bond = it.source.map_or(0.0, |old| self.bond(it.statement, old));
            it.odds += BOND * bond;
        }
        rated.retain(|it| it.odds >= FAINT_ODDS);
        Nearest {
            lines: lines.len(),
            near: rated.iter().map(|it| it.statement.place()).collect(),
            dropped,
        }
    }

    /// Its likeness to this passage, less so far as another of the old page is more like it.
    fn bond(&self, statement: &Statement, old: &Side) -> f64 {
        let own = &statement.terms;
        let rivals = self
            .earlier
            .iter()
            .filter(|it| !it.all.is_disjoint(&own.all));
        let best = rivals.map(|it| self.likeness(own, it)).fold(0.01, f64::max);
        self.likeness(own, &old.terms).powi(2) / best
    }

    /// Whether it has all that the passage gained and nothing that it dropped.
    pub(super) fn is_in_step(&self, statement: &Statement, revision: Revision) -> bool {
        let ([was, now], own) = (self.terms_of(revision), &statement.terms.all);
        revision.new.is_some() && (now - was).is_subset(own) && (was - now).is_disjoint(own)
    }
}
