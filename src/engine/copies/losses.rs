//! What every sync must keep: a line may leave a file only if another copy once had it too.
//! This reads the texts alone, and trusts nothing that the merge concluded.

use std::collections::BTreeSet;

use super::past::Past;
use super::versions::{MOST_VERSIONS, State, states};
use super::{Reach, Synced};
use crate::engine::merge::{has_words, lines};
use crate::engine::repo::Repo;

pub struct Losses<'a>(Past<'a>);

impl<'a> Losses<'a> {
    pub fn new(repo: &'a dyn Repo, synced: &'a Synced) -> Self {
        Self(Past::new(repo, Reach::Whole, synced))
    }

    /// A line of `file` that is in none of the `kept` texts, and that none of its `copies` ever had.
    pub fn first(&self, file: &str, kept: &[&str], copies: &BTreeSet<String>) -> Option<String> {
        let past = &self.0;
        let today = past.text(0, file)?;
        let mut lost = BTreeSet::from_iter(worded(today.as_str()));
        let mut strike = |text: &str| {
            for line in worded(text) {
                lost.remove(line);
            }
            lost.is_empty()
        };
        if kept.iter().any(|text| strike(text)) {
            return None;
        }
        for copy in copies {
            let unlisted = [past.synced.get(copy).cloned(), past.committed(copy)];
            let own = std::iter::once(0).chain(past.before(0, [copy; 2]));
            let own = own.take(MOST_VERSIONS).map(|age| past.text(age, copy));
            // Only these go on beyond a rename.
            let beside = past.text(0, copy).into_iter().flat_map(|other| {
                let today = State {
                    age: 0,
                    texts: [today.clone(), other],
                    is_committed: false,
                };
                let all = states(past, [file, copy], today).0.into_iter();
                all.map(|state| Some(state.texts[1].clone()))
            });
            let mut texts = unlisted.into_iter().chain(beside).chain(own).flatten();
            if texts.any(|text| strike(text.as_str())) {
                return None;
            }
        }
        lost.first().map(|line| (*line).to_owned())
    }
}

fn worded(text: &str) -> impl Iterator<Item = &str> {
    let all = lines(text).into_iter().map(|line| line.text.trim());
    all.filter(|line| has_words(line))
}
