//! Lines that give a run of choices, such as `html|text`, to which the page has added one.

use std::collections::BTreeSet;

use super::super::listed::Touch;
use super::super::lists::runs_of_names;
use super::super::passages::Passage;
use super::super::terms::Terms;
use super::{MOST_ALIKE, Repeats};
use crate::engine::text::find_whole;

type Choices = BTreeSet<String>;

impl Repeats<'_> {
    pub(super) fn short_of_choices(&self, old: &Passage, new: &Passage) -> Vec<Touch> {
        let (before, was) = (choices(&old.text), Terms::of(&old.text));
        let mut touches = Vec::new();
        for run in runs_of_names(&new.text) {
            let now = lowered(&run);
            let earlier = before.iter().max_by_key(|it| (*it & &now).len());
            let earlier = earlier.filter(|it| (*it & &now).len() > 1);
            let kept = earlier.map_or_else(|| &now & &was.written, |it| it & &now);
            let is_fresh = |name: &&str| !has(&old.text, name);
            let fresh: Vec<&str> = run.iter().map(|it| it.1).filter(is_fresh).collect();
            let is_longer = match earlier {
                Some(earlier) => kept.len() * 3 >= earlier.len() * 2,
                // One proper name has become two, as in "Chrome/Firefox".
                None => {
                    run.len() == 2
                        && run.iter().all(|it| it.1.starts_with(char::is_uppercase))
                        && fresh
                            .iter()
                            .all(|it| !self.before.written.contains(&it.to_lowercase()))
                }
            };
            let Some(first) = kept.first().filter(|_| is_longer && !fresh.is_empty()) else {
                continue;
            };
            let around = &was.all - &Terms::of(first).all;
            let holders = kept.iter().filter_map(|it| self.holders.get(it)).flatten();
            let holders = BTreeSet::from_iter(holders).into_iter();
            let giving = holders
                .map(|&it| &self.statements[it])
                .filter(|it| match earlier {
                    Some(earlier) => choices(it.document.line_text(it.line)).iter().any(|own| {
                        let shared = (own & &kept).len();
                        (shared > 2 || own == earlier)
                            && shared * 3 >= own.len().max(kept.len()) * 2
                    }),
                    None => {
                        it.terms.all.len() > 3
                            && self.sum(it.terms.all.intersection(&around)) >= 0.5
                    }
                });
            for it in giving.take(MOST_ALIKE) {
                touches.extend(fresh.iter().filter_map(|name| {
                    let reason = format!("the page has added `{name}` beside what this line names");
                    Touch::lacking(it.document, it.line, name, true, reason)
                }));
            }
        }
        touches
    }
}

fn has(text: &str, name: &str) -> bool {
    find_whole(&text.to_lowercase(), &name.to_lowercase()).count() > 0
}

fn lowered(run: &[(&str, &str)]) -> Choices {
    run.iter().map(|it| it.1.to_lowercase()).collect()
}

fn choices(text: &str) -> Vec<Choices> {
    runs_of_names(text).iter().map(|it| lowered(it)).collect()
}
