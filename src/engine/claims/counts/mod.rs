//! Claims about how many skills, packages, files and other things there are.

mod contents;
mod in_source;
mod lengths;
mod listing;
mod lookalike;
mod measure;
mod mention;
pub(super) mod named;
mod nouns;
mod subject;
mod things;

use std::collections::BTreeMap;

pub(super) use mention::COUNTERS;

use listing::{Fit, Listing};
use measure::Measure;
use mention::{Mention, Noun, Precision, SPELLED, words};
use nouns::{Kind, is_among};
use subject::{Subject, Tie};

use super::{Claim, Fact, FileContext, Verdict};
use crate::engine::document::Document;
use crate::engine::finding::Pattern;
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::known::files::is_test_folder;
use crate::engine::repo::Entry;
use crate::engine::text::Span;

/// A smaller number equals some listing by chance too often to tell what it counts.
const TELLING: usize = 5;
/// Words after the noun that leave its meaning whole.
const HARMLESS_SEQUELS: &str = "in under at across and for total live located";
const NO_PLACE: &str = "what it describes is no place in the tree";
const LIST_BELOW: &str = "it counts the list below it";

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let mut counter = Counter {
        cx,

        listings: BTreeMap::new(),
        earlier: BTreeMap::new(),
    };
    let mentions = mention::find(cx);
    let same_line = |a: &Mention, b: &Mention| {
        cx.document.line_index(a.span.start) == cx.document.line_index(b.span.start)
    };
    let mut claims = lengths::check(cx);
    for line in mentions.chunk_by(same_line) {
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for mention in line {
            *uses.entry(&mention.noun.word).or_default() += 1;
        }
        claims.extend(
            line.iter()
                .map(|mention| counter.claim(mention, uses[mention.noun.word.as_str()] == 1)),
        );
    }
    claims
}

struct Counter<'a> {
    cx: &'a FileContext<'a>,

    /// By noun, place, and whether the line describes that place.
    listings: BTreeMap<(String, String, bool), Vec<Listing>>,
    /// By age and place.
    earlier: BTreeMap<(usize, String), Option<Vec<Entry>>>,
}

impl Counter<'_> {
    /// `is_alone` says that its line counts this noun only once.
    fn claim(&mut self, mention: &Mention, is_alone: bool) -> Claim {
        if let Some(reason) = lookalike::reason(self.cx, mention) {
            return claim_of(mention, Verdict::NotAClaim(reason));
        }
        let listed = self.in_listings(mention, is_alone);
        // A folder that only bears the noun's name may have that many files by chance.
        let holds = listed.verdict.holds();
        if listed.verdict.is_false() || (holds && mention.noun.kind != Kind::Other) {
            return listed;
        }
        let is_elsewhere =
            mention.noun.kind != Kind::Other && listed.verdict == Verdict::NotAClaim(NO_PLACE);
        match in_source::verdict(self.cx, mention, !holds && !is_elsewhere) {
            Some(Verdict::False(_)) if lookalike::counts_list_below(self.cx.document, mention) => {
                claim_of(mention, Verdict::NotAClaim(LIST_BELOW))
            }
            Some(verdict) => claim_of(mention, verdict),
            None => listed,
        }
    }

    fn in_listings(&mut self, mention: &Mention, is_alone: bool) -> Claim {
        let claim = |verdict| claim_of(mention, verdict);
        if mention.noun.word == "tests" {
            return claim(Verdict::NotAClaim("a file may hold any number of tests"));
        }
        let Some(subject) = subject::find(self.cx, mention) else {
            return claim(Verdict::NotAClaim(NO_PLACE));
        };
        let (noun, tie) = (&mention.noun, subject.tie);
        // Skills and their like are declared one by one, so a small number of them is no accident.
        let may_be_small = !tie.is_near()
            || (tie == Tie::Listed
                && matches!(
                    noun.kind,
                    Kind::Agents | Kind::Commands | Kind::Plugins | Kind::Skills
                )
                && noun.modifiers.iter().all(|word| nouns::is_neutral(word))
                && is_unqualified(mention));
        if mention.number < TELLING && !may_be_small {
            return claim(Verdict::NotAClaim(
                "nothing ties this small number to a folder",
            ));
        }
        let (place, listings) = self.listings(noun, &subject);
        let narrowing: Vec<&str> = noun
            .modifiers
            .iter()
            .map(String::as_str)
            .filter(|word| {
                !nouns::is_neutral(word) && !place.split(['/', '-', '_']).any(|part| part == *word)
            })
            .collect();
        let is_whole =
            !tie.is_near() && is_alone && narrowing.is_empty() && is_unqualified(mention);
        let verdict = match self.verdict(mention, &listings, is_whole) {
            Verdict::Unverifiable(_)
                if noun.kind == Kind::Other || (tie.is_near() && listings.is_empty()) =>
            {
                return claim(Verdict::NotAClaim(
                    "no listing is known to hold what it counts",
                ));
            }
            Verdict::False(_) if lookalike::counts_list_below(self.cx.document, mention) => {
                return claim(Verdict::NotAClaim(LIST_BELOW));
            }
            // "All 33 trials" in a sentence about something else may tell of the time when there were 33.
            Verdict::False(falsehood)
                if falsehood.binding == Binding::Exact
                    && (tie == Tie::Loose || (tie != Tie::Named && noun.kind == Kind::Other)) =>
            {
                falsehood.bound(Binding::Loose).into()
            }
            verdict => verdict,
        };
        let is_comparable = mention.precision == Precision::Exact
            && noun.kind != Kind::Other
            && (is_whole || (narrowing.is_empty() && !matches!(verdict, Verdict::Unverifiable(_))));
        let fact = is_comparable.then(|| Fact {
            label: format!(
                "number of {} in {}",
                nouns::english(noun.kind),
                shown(place)
            ),
            value: mention.number.to_string(),
        });
        Claim {
            fact,
            ..claim(verdict)
        }
    }

    /// Those of the nearest place that has any. A place that is only near competes with the file's own.
    fn listings<'s>(&mut self, noun: &Noun, subject: &'s Subject) -> (&'s str, Vec<Listing>) {
        let (repo, is_named) = (self.cx.repo, subject.tie == Tie::Named);
        let mut search = |place: &String| {
            let known = self
                .listings
                .entry((noun.word.clone(), place.clone(), is_named));
            known
                .or_insert_with(|| listing::find(repo, noun, place, is_named))
                .clone()
        };
        let mut searches = subject.places.iter().map(|place| (place, search(place)));
        let Some((place, mut listings)) = searches.find(|(_, found)| !found.is_empty()) else {
            return (&subject.places[0], Vec::new());
        };
        if subject.tie.is_near() {
            listings.extend(searches.next_back().into_iter().flat_map(|(_, own)| own));
        }
        (place, listings)
    }

    /// `is_whole` says that the words can only mean all of that kind in that place.
    fn verdict(&mut self, mention: &Mention, listings: &[Listing], is_whole: bool) -> Verdict {
        if let Some(listing) = listings
            .iter()
            .find(|listing| allows(mention, listing.today))
        {
            return Verdict::Holds(state(listing));
        }
        let Some(first) = listings
            .iter()
            .min_by_key(|listing| listing.today.abs_diff(mention.number))
        else {
            return Verdict::Unverifiable("no listing holds what it counts".into());
        };
        let parts = lookalike::parts(mention);
        if let Some(part) = listings.iter().find(|it| parts.contains(&it.today)) {
            return Verdict::Unverifiable(format!("{}, which is one of its parts", state(part)));
        }
        if let Some(verdict) = self.by_history(mention, listings) {
            return verdict;
        }
        if !is_whole || listings[0].fit != Fit::Sure || !agree(listings.iter()) {
            return Verdict::Unverifiable(format!(
                "{}, but the line may count something else",
                state(first)
            ));
        }
        let is_clear = first.measure.is_declared() || first.today.abs_diff(mention.number) > 1;
        let fix = is_clear
            .then(|| corrected(self.cx.document, mention, first.today))
            .flatten();
        // Of anything but an agent tool's own definitions, the writer may have left some out.
        let is_plain = matches!(
            mention.noun.kind,
            Kind::Agents | Kind::Commands | Kind::Plugins | Kind::Skills
        ) && first.measure.is_declared();
        let binding = if is_plain {
            Binding::Statement
        } else {
            Binding::Unbound
        };
        Falsehood::contradicted(state(first))
            .bound(binding)
            .fixed(fix)
            .into()
    }

    /// A number that matched a listing when it was written has told what it counts.
    fn by_history(&mut self, mention: &Mention, listings: &[Listing]) -> Option<Verdict> {
        let is_exact = mention.precision == Precision::Exact;
        let telling: Vec<&Listing> = listings
            .iter()
            .filter(|listing| {
                listing.fit > Fit::Possible || (is_exact && mention.number >= TELLING)
            })
            .collect();
        if telling.is_empty() {
            return None;
        }
        for piece in pieces(self.cx.document, mention) {
            let age = self.cx.written(&piece);
            if age == 0 {
                continue;
            }
            let matched: Vec<(&Listing, usize)> = telling
                .iter()
                .filter_map(|listing| Some((*listing, self.count_at(age, listing)?)))
                .filter(|&(_, then)| describes(mention, then))
                .collect();
            if let Some(&(listing, then)) = matched.first() {
                let is_clear = agree(matched.iter().map(|(listing, _)| *listing));
                let evidence = format!(
                    "{}, and had {then} at {}",
                    state(listing),
                    self.cx.history.label(age)
                );
                let repo = self.cx.repo;
                let step = repo.bisect(&mut |since| {
                    since < age
                        && !self
                            .count_at(since, listing)
                            .is_some_and(|count| allows(mention, count))
                });
                let has_no_helpers = listing.measure.is_declared()
                    || (self.only_members_changed(age, listing)
                        && !self.counts_others(mention, listing));
                let is_sure = listing.measure.is_declared()
                    || (is_clear && has_no_helpers && mention.number >= TELLING);
                // Tests often come one to a file, so a count of them also matches a listing without them.
                let counts_tests = (mention.noun.modifiers.iter())
                    .any(|word| is_among("test spec", &word.to_lowercase()))
                    && !listing.place.split('/').any(is_test_folder);
                let falsehood = Falsehood::since(step, &listing.place, evidence)
                    .bound(if is_sure {
                        Binding::Exact
                    } else {
                        Binding::Loose
                    })
                    .fixed(
                        (is_clear && has_no_helpers && !counts_tests)
                            .then(|| corrected(self.cx.document, mention, listing.today))
                            .flatten(),
                    );
                return Some(
                    Falsehood {
                        phrase: Some(piece),
                        ..falsehood
                    }
                    .into(),
                );
            }
        }
        None
    }

    /// Whether all that came or went since `age` is like the rest, so that no helper is counted.
    fn only_members_changed(&self, age: usize, listing: &Listing) -> bool {
        let then = self
            .earlier
            .get(&(age, listing.place.clone()))
            .and_then(Option::as_ref);
        let today = self.cx.tree.at_or_under(&listing.place);
        then.is_some_and(|then| measure::are_alike(&listing.place, then, today))
    }

    /// Whether the listing has files that are none of the things that the noun names.
    fn counts_others(&self, mention: &Mention, listing: &Listing) -> bool {
        let entries = self.cx.tree.at_or_under(&listing.place);
        mention.noun.kind != Kind::Files && listing.measure.has_odd_ones(&listing.place, entries)
    }

    fn count_at(&mut self, age: usize, listing: &Listing) -> Option<usize> {
        let repo = self.cx.repo;
        let entries = self
            .earlier
            .entry((age, listing.place.clone()))
            .or_insert_with(|| repo.entries_at(age, &listing.place));
        let entries = entries.as_ref()?;
        let then = listing.measure.apply(repo, &listing.place, entries)?;
        // Fewer folders that hold no fewer files were only regrouped.
        let is_regrouped = matches!(
            listing.measure,
            Measure::Folders | Measure::MemberFolders | Measure::Children
        ) && listing.fit < Fit::Sure
            && listing.today < then
            && repo.tree().under(&listing.place).len() >= entries.len();
        (!is_regrouped).then_some(then)
    }
}

/// The claim with the true number, written as the old one was.
fn corrected(document: &Document, mention: &Mention, truth: usize) -> Option<String> {
    let numeral = document.slice(&mention.numeral);
    let rest = document.slice(&(mention.numeral.end..mention.span.end));
    let is_inflected = rest.ends_with(|c: char| c.is_alphabetic() && !nouns::is_unspaced(c));
    // The author chooses a new minimum, and one thing needs another sentence than many.
    if mention.precision == Precision::AtLeast || (truth == 1 && is_inflected) {
        return None;
    }
    // Its parts would no longer add up.
    if !lookalike::parts(mention).is_empty() {
        return None;
    }
    let spelled = SPELLED
        .get(truth.wrapping_sub(2))
        .filter(|_| numeral.starts_with(char::is_alphabetic));
    let mut number = spelled.map_or(truth.to_string(), |word| (*word).to_owned());
    if numeral.starts_with(char::is_uppercase) {
        number[..1].make_ascii_uppercase();
    }
    let plural = if mention.number == 1 && is_inflected {
        "s"
    } else {
        ""
    };
    Some(format!("{number}{rest}{plural}"))
}

/// The texts whose birth may be the number's. The rest of the line may have been edited since.
fn pieces(document: &Document, mention: &Mention) -> impl Iterator<Item = Span> {
    let line = document.line_text(document.line_at(mention.span.start));
    let has_noun = words(document.slice(&mention.span)).count() > 1;
    let phrase = has_noun.then(|| mention.span.clone());
    phrase.into_iter().chain([document.span_of(line.trim())])
}

fn claim_of(mention: &Mention, verdict: Verdict) -> Claim {
    let span = mention.span.clone();
    Claim::new(span, Pattern::Count, "matches the listing", verdict)
}

/// Whether the claim is true of this many.
fn allows(mention: &Mention, count: usize) -> bool {
    match mention.precision {
        Precision::Exact => count == mention.number,
        Precision::AtLeast => count >= mention.number,
        Precision::About => count.abs_diff(mention.number) <= (mention.number / 4).max(2),
    }
}

/// Whether someone who saw this many would have written the claim.
fn describes(mention: &Mention, count: usize) -> bool {
    allows(mention, count) && count.abs_diff(mention.number) <= (mention.number / 5).max(2)
}

fn agree<'a>(mut listings: impl Iterator<Item = &'a Listing>) -> bool {
    let first = listings.next().map(|listing| listing.today);
    listings.all(|listing| Some(listing.today) == first)
}

/// Not "3 agents that review code", nor "2 files are generated".
fn is_unqualified(mention: &Mention) -> bool {
    let after = mention.after.trim_start_matches([' ', '*']);
    !after.starts_with(|c: char| c.is_ascii_alphabetic())
        || [
            "are in ",
            "are defined in ",
            "are kept in ",
            "are stored in ",
        ]
        .iter()
        .any(|link| after.starts_with(link))
        || words(after)
            .next()
            .is_some_and(|word| is_among(HARMLESS_SEQUELS, word))
}

fn shown(place: &str) -> &str {
    if place.is_empty() {
        "the repository"
    } else {
        place
    }
}

fn state(listing: &Listing) -> String {
    let (place, unit) = (shown(&listing.place), listing.measure.unit());
    let singular = || {
        format!("{unit} ")
            .replacen("s ", " ", 1)
            .replace("and folders", "or folder")
    };
    match listing.today {
        1 => format!("{place} has 1 {}", singular().trim_end()),
        number => format!("{place} has {number} {unit}"),
    }
}
