//! Claims about names: one that the project defined or read when the text was written, and that is gone.
//!
//! Most names are found in today's source, and cost no more than that. The others are looked for in the
//! files that have changed since their text was written.

pub(super) mod absent;
mod birth;
mod loss;
pub(super) mod mentions;
mod near;
mod presence;
mod programs;
pub(super) mod roles;
mod skills;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Claim, FileContext, Verdict};
use crate::engine::finding::Pattern;
use crate::engine::repo::Past;
use mentions::{Form, Mention};
use presence::Reach;

const CHECK: &str = "occurs in the source";

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let past = cx.repo.past();
    if past == Past::Unknown {
        return Vec::new();
    }
    let mut claims = skills::check(cx);
    if past == Past::Change && cx.source.outdated(1).is_empty() {
        return claims;
    }
    let mut mentions = mentions::all(cx);
    mentions.retain(|mention| {
        let span = cx.document.span_of(mention.text);
        let next = claims.partition_point(|claim| claim.span.end <= span.start);
        claims.get(next).is_none_or(|it| it.span.start >= span.end)
    });
    let mut report = |mention: &Mention, pattern, verdict: Verdict| {
        // Every word of a sample is looked up, and only a false one is worth a finding.
        if mention.is_marked || verdict.is_false() {
            let span = cx.document.span_of(mention.text);
            claims.push(Claim::new(span, pattern, CHECK, verdict));
        }
    };
    let mut today = FxHashMap::default();
    let mut by_birth: BTreeMap<usize, Vec<&Mention>> = BTreeMap::new();
    for mention in &mentions {
        let (pattern, span) = (mention.pattern(), cx.document.span_of(mention.text));
        let found = today
            .entry(mention.key())
            .or_insert_with(|| presence::find(cx, mention, Reach::Cheap));
        if let Some(file) = found {
            report(mention, pattern, Verdict::Holds(format!("it is in {file}")));
        } else if past == Past::Change {
            // The base stands in for every birth. Grading tells text that is newer.
            by_birth.entry(1).or_default().push(mention);
        } else {
            let born = cx.written_in_clone(&span);
            by_birth.entry(born).or_default().push(mention);
        }
    }
    let bind = |(born, mentions): (usize, Vec<_>)| {
        let earlier = birth::Earlier::new(cx, born, &mentions);
        mentions.into_iter().map(move |mention| {
            let bound = earlier.bind(mention);
            if bound.is_none() {
                earlier.ask_for_history(mention);
            }
            (mention, bound)
        })
    };
    let bindings: Vec<_> = by_birth.into_par_iter().flat_map_iter(bind).collect();
    let mut losses = FxHashMap::default();
    for (mention, bound) in bindings {
        let Some(bound) = bound else {
            let reason =
                "no definition from when it was written was found in a file that has changed";
            report(mention, mention.pattern(), Verdict::NotAClaim(reason));
            continue;
        };
        let earlier_losses = losses.len();
        let loss = losses
            .entry((mention.key(), bound.file.clone()))
            .or_insert_with(|| loss::follow(cx, mention, &bound, earlier_losses));
        let pattern = match (bound.role, &mention.form) {
            (roles::Role::Variable, Form::Symbol) => Pattern::Name,
            _ => mention.pattern(),
        };
        report(mention, pattern, loss::verdict(cx, mention, &bound, loss));
    }
    one_for_each_place(claims)
}

/// `Cart.add_item` is looked up by its parts and whole. The shortest that is false speaks for all.
fn one_for_each_place(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.sort_by_key(|claim| {
        let is_lookalike = matches!(claim.verdict, Verdict::NotAClaim(_));
        (!claim.verdict.is_false(), is_lookalike, claim.span.len())
    });
    let mut kept: BTreeMap<usize, Claim> = BTreeMap::new();
    for claim in claims {
        let before = kept.range(..claim.span.end).next_back();
        if before.is_none_or(|(_, other)| other.span.end <= claim.span.start) {
            kept.insert(claim.span.start, claim);
        }
    }
    kept.into_values().collect()
}
