//! Finds the texts that share words with another, without reading them all.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Repeats;

/// A term in more texts points at none of them.
const MOST_HOLDERS: usize = 200;

pub(super) struct Index<'r> {
    repeats: &'r Repeats<'r>,
    /// By term, the numbers of the texts that have it.
    holders: HashMap<&'r str, Vec<usize>>,
    lengths: Vec<f64>,
}

impl<'r> Index<'r> {
    pub(super) fn new(
        repeats: &'r Repeats<'r>,
        texts: impl Iterator<Item = &'r BTreeSet<String>>,
    ) -> Self {
        let (mut holders, mut lengths) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (number, terms) in texts.enumerate() {
            lengths.push(length(repeats, terms));
            for term in terms {
                holders.entry(term.as_str()).or_default().push(number);
            }
        }
        holders.retain(|_, all| all.len() <= MOST_HOLDERS);
        Self {
            repeats,
            holders,
            lengths,
        }
    }

    /// By text, the weight of the terms that it shares with these.
    pub(super) fn overlaps(&self, terms: &BTreeSet<String>) -> BTreeMap<usize, f64> {
        let mut sums: BTreeMap<usize, f64> = BTreeMap::new();
        for term in terms {
            if let Some(holders) = self.holders.get(term.as_str()) {
                let weight = self.repeats.weight(term).powi(2);
                for &number in holders {
                    *sums.entry(number).or_default() += weight;
                }
            }
        }
        sums
    }

    /// The same as a cosine.
    pub(super) fn likenesses(&self, terms: &BTreeSet<String>) -> BTreeMap<usize, f64> {
        let (mut all, own) = (self.overlaps(terms), length(self.repeats, terms));
        for (&number, sum) in &mut all {
            *sum /= (own * self.lengths[number]).max(0.01);
        }
        all
    }
}

fn length(repeats: &Repeats, terms: &BTreeSet<String>) -> f64 {
    let squares = terms.iter().map(|term| repeats.weight(term).powi(2));
    squares.sum::<f64>().sqrt()
}

/// The entry with the highest value.
pub(super) fn best<T>(all: impl IntoIterator<Item = (T, f64)>) -> Option<(T, f64)> {
    all.into_iter()
        .max_by(|one, other| one.1.total_cmp(&other.1))
}
