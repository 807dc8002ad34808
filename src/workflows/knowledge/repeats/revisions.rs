//! The lines that resemble a passage which changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::super::compare::{Difference, Revision};
use super::super::listed::{RESEMBLES, Touch};
use super::super::passages::{Kind, Passage};
use super::super::terms::{Terms, is_code, is_number};
use super::super::tokens::words;
use super::hints::hint;
use super::statements::Statement;
use super::{MOST_ALIKE, MOST_NAMED, Repeats};
use crate::engine::document::Zone;
use crate::engine::text::{find_whole, is_one_of};

/// Words with which a page withdraws something.
const WITHDRAWN: &str = "deprecated deprecate removed renamed replaced replaces retired obsolete \
    discontinued superseded unsupported longer legacy breaking";
/// Words with which it says that something behaves in a new way.
const ALTERED: &str = "now changed instead default defaults must required requires only not cannot \
    ignored increased raised reduced lowered limit maximum";
/// A reason quotes so many words of the page, each of at most so many bytes.
const MOST_WORDS: usize = 3;
const LONGEST_WORD: usize = 40;
/// What is said of a passage where no word can be quoted.
const CHANGED: &str = "has changed";
/// With less, a line only shares some words with a passage that is gone.
const LEAST_RESEMBLANCE: f64 = 0.35;

/// How likely a line is to be stale, and whether only ordinary words say so.
type Rank = (f64, bool);

/// One revision as terms.
struct Delta<'a> {
    revision: Revision,
    old: Option<&'a Passage>,
    new: Option<&'a Passage>,
    was: Terms,
    now: Terms,
    dropped: BTreeSet<String>,
    gained: BTreeSet<String>,
    /// The terms of its headings, and those of the passages before it in its section.
    context: BTreeSet<String>,
    nearby: BTreeSet<String>,
    /// The name that it is about, and the terms of the names that it dropped.
    subject: Option<String>,
    dropped_names: Vec<(String, BTreeSet<String>)>,
    withdraws: bool,
    alters: bool,
}

impl<'a> Repeats<'a> {
    pub(super) fn resembling(&self, revision: Revision) -> Vec<Touch> {
        let delta = self.delta(revision);
        let subject = Terms::of(
            delta
                .new
                .or(delta.old)
                .and_then(subject_of)
                .unwrap_or_default(),
        );
        let terms = [
            &delta.was.all,
            &delta.was.names,
            &delta.now.all,
            &subject.all,
        ];
        let holders = terms
            .into_iter()
            .flatten()
            .filter_map(|it| self.holders.get(it));
        let candidates: BTreeSet<usize> = holders.flatten().copied().collect();
        let mut found: BTreeMap<(&str, usize), Touch> = BTreeMap::new();
        for statement in candidates.into_iter().map(|index| &self.statements[index]) {
            let Some(touch) = self.judge(&delta, statement) else {
                continue;
            };
            let key = (statement.document.path.as_str(), statement.line.number);
            if found.get(&key).is_none_or(|known| known.rank < touch.rank) {
                found.insert(key, touch);
            }
        }
        let mut found: Vec<Touch> = found.into_values().collect();
        found.sort_by(|one, other| other.rank.total_cmp(&one.rank));
        let named = found.iter().filter(|it| it.word.is_some()).count();
        found.truncate(named + MOST_ALIKE);
        found
    }

    fn delta(&self, revision: Revision) -> Delta<'a> {
        let (old, new) = self.comparison.sides(revision);
        let read = |passage: &Passage| match passage.kind {
            Kind::Code => Terms::of_code(&passage.text),
            _ => Terms::of(&passage.text),
        };
        let [was, now] = [old, new].map(|it| it.map(read).unwrap_or_default());
        let titles = old
            .or(new)
            .into_iter()
            .flat_map(|it| it.under.iter().rev().take(2))
            .cloned();
        let (all, index) = match (revision.old, revision.new) {
            (Some(index), _) => (&self.comparison.old, index),
            (_, index) => (&self.comparison.new, index.unwrap_or_default()),
        };
        let earlier = all[..index].iter().rev().take(12);
        let earlier = earlier.take_while(|it| it.under == all[index].under);
        let subject = new.or(old).and_then(subject_of);
        let says_anew = |wanted| {
            let text = new
                .filter(|it| it.kind != Kind::Code)
                .map(|it| it.text.to_lowercase());
            let is_fresh = |word: &str| is_one_of(word, wanted) && !was.written.contains(word);
            text.is_some_and(|text| words(&text).any(is_fresh))
        };
        let dropped_names = was.names.difference(&now.written);
        // A sentence that was split in two has dropped nothing.
        let beside = revision
            .new
            .into_iter()
            .flat_map(|at| [at.wrapping_sub(1), at + 1]);
        let beside = beside.filter(|at| self.fresh.contains(at));
        let mut dropped = &was.all - &now.all;
        for half in beside.map(|at| read(&self.comparison.new[at]).all) {
            if (&half & &was.all).len() * 3 >= half.len() * 2 {
                dropped = &dropped - &half;
            }
        }
        // One sample does without a flag that the page keeps: that says nothing of its many uses.
        for flag in was.names.iter().filter(|it| it.starts_with("--")) {
            if self.after.written.contains(flag) && self.holding(flag).count() > MOST_NAMED {
                dropped = &dropped - &Terms::of(flag).all;
            }
        }
        Delta {
            revision,
            old,
            new,
            dropped,
            gained: &now.all - &was.all,
            context: Terms::of(&titles.collect::<Vec<_>>().join(" ")).all,
            nearby: earlier.flat_map(|it| Terms::of(&it.text).all).collect(),
            subject: subject.map(str::to_lowercase),
            dropped_names: dropped_names
                .map(|it| (it.clone(), Terms::of(it).all))
                .collect(),
            withdraws: says_anew(WITHDRAWN),
            alters: says_anew(ALTERED),
            was,
            now,
        }
    }

    fn judge(&self, delta: &Delta, statement: &Statement) -> Option<Touch> {
        let touch = |(rank, is_faint), reason, word| {
            Some(Touch {
                rank,
                is_faint,
                word,
                ..Touch::new(statement.document, statement.line, reason)
            })
        };
        let mut gone = delta.was.names.difference(&self.after.written);
        // A file's title is its own name, and no claim about the page.
        let text = statement.document.line_text(statement.line);
        if statement.line.zone == Zone::Heading
            && text.trim_end().ends_with(".md")
            && statement.terms.written.len() == 1
        {
            return None;
        }
        if let Some(name) = gone.find(|name| statement.names(name)) {
            let written = as_written(&delta.old?.text, name);
            let reason = format!("the page no longer has `{written}`");
            return touch((3.0, false), reason, Some(name.clone()));
        }
        let names = delta.now.names.iter().chain(&delta.subject);
        let names = names.filter(|it| statement.names(it) && !is_one_of(it, "true false null"));
        let uses = |name: &&String| self.holders.get(*name).map_or(0, Vec::len);
        let shares_a_name = names.clone().next().is_some();
        let said = delta.new.map_or("", |it| &it.text);
        let withdrawn = names.filter(|it| delta.withdraws && !is_successor(said, it));
        if let Some(name) = withdrawn
            .min_by_key(uses)
            .filter(|it| uses(it) <= MOST_NAMED)
        {
            let word = Some(name.clone()).filter(|it| statement.terms.written.contains(it));
            let written = as_written(said, name);
            let reason = format!("the page may withdraw something where it names `{written}`");
            return touch((2.5, false), reason, word);
        }
        let own = &statement.terms.all;
        if let Some(rank) = self.repeats(delta, statement) {
            let fate = match delta.new {
                Some(new) => {
                    let dropped = self.fate("dropped", delta.old?, &(&delta.dropped & own));
                    match self.fate("gained", new, &delta.gained) {
                        gained if gained == CHANGED => dropped,
                        gained => format!("{dropped}, and {gained}"),
                    }
                }
                None if statement.is_about(delta)
                    || self.likeness(&statement.terms, &delta.was) >= LEAST_RESEMBLANCE =>
                {
                    "is gone".to_owned()
                }
                // The lines that use such a field are listed for its name.
                None if self.is_of_lost_field(delta.old?) => return None,
                None => return touch((0.1, rank.1), hint(delta.revision), None),
            };
            return touch(rank, format!("{RESEMBLES} {fate}"), None);
        }
        let rank = self.lacks(delta, statement, shares_a_name)?;
        let reason = match delta.old {
            Some(_) => format!(
                "{RESEMBLES} {}",
                self.fate("gained", delta.new?, &(&delta.gained - own))
            ),
            None => hint(delta.revision),
        };
        touch(rank, reason, None)
    }

    /// Whether it is a value of a field that is gone, such as its description.
    fn is_of_lost_field(&self, passage: &Passage) -> bool {
        let holds_it = |it: &Difference| match it {
            Difference::RemovedField(field) => {
                let own = passage.under.strip_prefix(&field.under[..]);
                own.and_then(<[String]>::first).map(String::as_str) == field.name()
            }
            _ => false,
        };
        passage.kind == Kind::Data && self.comparison.differences.iter().any(holds_it)
    }

    /// A verb with the rarest words of the passage that have one of these terms.
    fn fate(&self, verb: &str, passage: &Passage, terms: &BTreeSet<String>) -> String {
        let all = passage
            .text
            .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let all = BTreeSet::from_iter(all.map(|it| it.trim_end_matches('.')));
        let rate = |word| (self.sum(Terms::of(word).all.intersection(terms)), word);
        let mut rated: Vec<(f64, &str)> = all.into_iter().map(rate).collect();
        rated.retain(|(weight, word)| *weight > 0.0 && word.len() <= LONGEST_WORD);
        rated.sort_by(|one, other| other.0.total_cmp(&one.0));
        let quoted = |&(_, word): &(f64, &str)| {
            let is_kept = (word.starts_with("--") || is_code(word))
                && self.after.written.contains(&word.to_lowercase());
            match verb {
                "dropped" if is_kept => format!("\"{word}\" (still elsewhere on the page)"),
                _ => format!("\"{word}\""),
            }
        };
        let words = rated.iter().take(MOST_WORDS).map(quoted);
        match words.collect::<Vec<_>>().join(", ") {
            words if words.is_empty() => CHANGED.to_owned(),
            words => format!("{verb} {words}"),
        }
    }

    /// From 1 up, if the line has words that the passage dropped, and is on the same topic.
    fn repeats(&self, delta: &Delta, statement: &Statement) -> Option<Rank> {
        let own = &statement.terms.all;
        let hits: Vec<&String> = own.intersection(&delta.dropped).collect();
        let stays = |term: &&String| {
            (delta.was.all.contains(*term) && delta.now.all.contains(*term))
                || delta.context.contains(*term)
        };
        let is_around =
            |term: &&String| !own.contains(*term) && (stays(term) || delta.dropped.contains(*term));
        let topic = self.sum(own.iter().filter(stays))
            + self.sum(statement.context.iter().filter(is_around)) / 2.0;
        let is_named = |term: &String| {
            let mut names = delta.dropped_names.iter();
            names.any(|(name, terms)| terms.contains(term) && statement.names(name))
        };
        let has_value = hits
            .iter()
            .any(|it| is_number(it) || !self.after.all.contains(*it) || is_named(it));
        let is_near =
            |term: &&String| delta.nearby.contains(*term) && !delta.was.all.contains(*term);
        let topic = match has_value {
            true => topic + self.sum(own.iter().filter(is_near)).min(1.5) / 2.0,
            false => topic,
        };
        let evidence = self.sum(hits.iter().copied()) + topic;
        let likeness = self.likeness(&statement.terms, &delta.was);
        let repeats = (statement.is_about(delta) && (has_value || !statement.is_code))
            || (has_value && evidence >= 1.2 && topic >= 0.3)
            || (evidence >= 1.5 && likeness >= 0.3);
        (!hits.is_empty() && repeats && !self.is_still_said(delta, statement)).then(|| {
            let signs = likeness + evidence.min(4.0) / 4.0 + f64::from(u8::from(has_value));
            (1.0 + signs / 3.0, !has_value)
        })
    }

    /// Whether a passage that went lives on elsewhere, as far as this line is concerned.
    fn is_still_said(&self, delta: &Delta, statement: &Statement) -> bool {
        let shared = &statement.terms.all & &delta.was.all;
        let has_number = shared.iter().any(|it| is_number(it));
        // With other numbers beside it, a number may now stand for something else.
        let is_rival =
            |term: &String| has_number && is_number(term) && !statement.terms.all.contains(term);
        let is_edit = delta.was.likeness(&delta.now) >= 0.6
            || delta.new.is_some_and(|it| it.name().is_some());
        !is_edit
            && self
                .passages
                .iter()
                .any(|it| shared.is_subset(it) && !it.iter().any(is_rival))
    }

    /// Below 1, if the line says what the passage does, and is silent on what that has gained.
    fn lacks(&self, delta: &Delta, statement: &Statement, shares_a_name: bool) -> Option<Rank> {
        let own = &statement.terms;
        let is_statement =
            own.all.len() > 2 && own.written.len() > 1 && statement.line.zone != Zone::Heading;
        if delta.gained.is_subset(&own.all) || !is_statement {
            return None;
        }
        let is_about = statement.is_about(delta) && !statement.is_code;
        let shared = |other: &Terms| self.sum(own.all.intersection(&other.all));
        if delta.old.is_some() {
            // With nothing of the line left in it, the new passage is on something else.
            if own.all.is_disjoint(&delta.now.all) && !is_about {
                return None;
            }
            let has_news = delta
                .gained
                .iter()
                .any(|it| is_number(it) || !self.before.all.contains(it))
                || !delta.now.names.is_subset(&delta.was.names)
                || delta.alters
                || delta.withdraws;
            let likeness = self.likeness(own, &delta.was);
            let least = if has_news && !statement.is_code {
                0.4
            } else {
                0.75
            };
            let is_alike = likeness >= least && shared(&delta.was) >= 1.5;
            return (is_alike || (is_about && has_news)).then_some((likeness / 2.0, true));
        }
        let likeness = self.likeness(own, &delta.now);
        let is_alike = match shares_a_name {
            true => likeness >= 0.25 && shared(&delta.now) >= 1.2,
            false => likeness >= 0.3 && shared(&delta.now) >= 1.6,
        };
        let is_prose = delta.new?.kind != Kind::Code && !statement.is_code;
        let is_news = delta.alters || delta.withdraws || likeness >= 0.45;
        // A limit or a default is often a bare number below a heading that says what it is.
        let has_other_number = |one: &Terms, other: &Terms| {
            // 0 and 1 turn things off and on.
            let mut own = one.all.difference(&other.all);
            own.any(|it| is_number(it) && !is_one_of(it, "0 1"))
        };
        let around = statement
            .context
            .difference(&own.all)
            .filter(|it| delta.now.all.contains(*it));
        let is_rival = delta.alters
            && has_other_number(own, &delta.now)
            && has_other_number(&delta.now, own)
            && shared(&delta.now) >= 0.7
            && shared(&delta.now) + self.sum(around) >= 1.3;
        (is_prose && ((is_alike && is_news) || is_rival)).then_some((likeness / 2.0, !is_rival))
    }
}

impl Statement<'_> {
    fn is_about(&self, delta: &Delta) -> bool {
        let shared = || {
            self.terms
                .all
                .iter()
                .filter(|it| delta.was.all.contains(*it) || delta.now.all.contains(*it))
        };
        let is_written_as_name = |name: &str| {
            self.terms.names.contains(name) || self.is_code || self.line.zone == Zone::TableRow
        };
        delta
            .subject
            .as_ref()
            .is_some_and(|name| match (&self.subject, &self.section) {
                (Some(own), _) if own == name => is_written_as_name(name) || shared().count() > 2,
                (_, Some(section)) if section == name => {
                    !self.is_code
                        && (shared().count() > 2 || !self.terms.names.is_disjoint(&delta.was.names))
                }
                _ => false,
            })
    }
}

/// Whether a passage has this name only as what takes the place of something else.
fn is_successor(text: &str, name: &str) -> bool {
    // The last cue before a name decides.
    static CUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?x) (?<successor> \bin\ favou?r\ of\b | \balias\ (?:for|of)\b | \b(?:migrate|switch)\ to\b
                | \b(?:replaced?|renamed?|superseded)\b [^;]*? \ (?:by|with|to|->|→)\x20
                | (?:^|[;,:(—-])\ ?(?:please\ )?(?:use|prefer)\b )
            | ; | \b(?:instead\ of|rather\ than|deprecated?|removed|replaces|no\ longer)\b",
        )
        .expect("a valid pattern")
    });
    // "Use of" is no advice.
    let text = text.to_lowercase().replace("use of ", "");
    let succeeds = |at: usize| {
        let cue = CUE.captures_iter(&text[..at]).last();
        let after = text[at + name.len()..].trim_start_matches(['`', ' ']);
        cue.is_some_and(|it| it.name("successor").is_some())
            || after.trim_start_matches("now ").starts_with("replaces")
    };
    let mut mentions = find_whole(&text, name).peekable();
    mentions.peek().is_some() && mentions.all(succeeds)
}

/// A name in lower case, as this text has it.
fn as_written<'t>(text: &'t str, name: &'t str) -> &'t str {
    let lowered = text.to_ascii_lowercase();
    let at = find_whole(&lowered, name).next();
    at.map_or(name, |at| &text[at..at + name.len()])
}

/// The name that a passage is about.
fn subject_of(passage: &Passage) -> Option<&str> {
    let owner = passage.under.last().filter(|_| passage.kind == Kind::Data);
    passage.name().or(owner.map(String::as_str))
}
