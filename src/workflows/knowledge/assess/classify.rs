//! Gives each difference its risk, its edits and the lines that it touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::super::compare::{Comparison, Difference, Gain, Ground, Revision, Swap, quotes};
use super::super::listed::{DOUBT, Mend, Touch};
use super::super::lists::{List, lists};
use super::super::mentions::{self, Binder, Doubt, Mention, Unit, template_of};
use super::super::passages::fields::Need;
use super::super::passages::{Kind, Passage, quoted, under};
use super::super::repeats::{Repeats, verbatim};
use super::super::tokens::{numbers, short_form, tokens, without_fragment, words};
use super::super::{Category, Change, Risk, Subject};
use crate::engine::document::{Document, Line};
use crate::engine::plan::Edit;
use crate::engine::text::is_one_of;

/// So many are named in one reason.
const MOST_FIELDS: usize = 6;

/// By file, the words that name a line of it which has the old version.
type Behind = BTreeMap<String, String>;

pub(super) struct Classifier<'a> {
    subject: &'a Subject<'a>,
    binder: &'a Binder<'a>,
    comparison: &'a Comparison,
    repeats: Repeats<'a>,
    lists: Vec<(&'a Document, Vec<List<'a>>)>,
}

impl<'a> Classifier<'a> {
    pub(super) fn new(binder: &'a Binder<'a>, comparison: &'a Comparison) -> Self {
        let affected = &binder.subject.affected;
        Self {
            subject: binder.subject,
            binder,
            comparison,
            repeats: Repeats::new(affected, comparison),
            lists: affected
                .documents
                .iter()
                .map(|it| (it, lists(it)))
                .collect(),
        }
    }

    /// `is_back` says that the page is as it was when it was last accepted.
    pub(super) fn changes(&self, is_back: bool) -> Vec<Change> {
        let comparison = self.comparison;
        let mut changes: Vec<Change> = comparison.swaps().map(|it| self.swap(it)).collect();
        // A file that still speaks of the old version must not get the new one's fields.
        let versions = comparison.swaps().zip(&changes);
        let versions = versions.filter(|it| it.1.kind == Category::Version);
        let mut behind = Behind::new();
        for (swap, change) in versions {
            let waiting = change.edits.iter().filter(|_| change.risk == Risk::High);
            let waiting = waiting.map(|it| (&it.file, it.line, &swap.old));
            let listed = change.touches.iter().map(|it| match &it.mend {
                Some(Mend::Swap { old, .. }) => (&it.file, it.line, old),
                _ => (&it.file, it.line, &swap.old),
            });
            for (file, line, old) in listed.chain(waiting) {
                let cause = || format!("line {line} of its file had the old version, {old}");
                behind.entry(file.clone()).or_insert_with(cause);
            }
        }
        // By the passage of a field that came or went, its change.
        let mut fields = HashMap::new();
        let (mut in_code, mut in_prose) = (None, comparison.is_reordered.then(Vec::new));
        for difference in &comparison.differences {
            match difference {
                Difference::Swap(_) => {}
                Difference::Gain(gain) if gain.member.need.is_none() => {
                    let touches = self.gain(gain, &behind).touches;
                    in_prose.get_or_insert_default().extend(touches);
                }
                Difference::Gain(gain) => {
                    fields.insert((&gain.passage.text, &gain.passage.under), changes.len());
                    changes.push(self.gain(gain, &behind));
                }
                Difference::RemovedField(passage) => {
                    fields.insert((&passage.text, &passage.under), changes.len());
                    changes.push(self.removed_field(passage));
                }
                Difference::RemovedSection(title) => changes.push(self.section(title, None)),
                Difference::RenamedSection { old, new } => {
                    changes.push(self.section(old, Some(new)))
                }
                Difference::Instructions => changes.push(Change::new(
                    Category::Instructions,
                    Risk::High,
                    "the page gained a passage addressed to an agent".into(),
                )),
            }
        }
        let mut in_notes = None;
        let told = changes.iter().flat_map(|it| &it.touches);
        let told = told.chain(in_prose.iter().flatten());
        let edits = changes.iter().flat_map(|it| &it.edits);
        let told = told
            .map(|it| (it.file.clone(), it.line))
            .chain(edits.map(|it| (it.file.clone(), it.line)));
        let told = told.collect();
        let change_of = |revision: Revision| {
            let (old, new) = comparison.sides(revision);
            let passage = new.or(old).filter(|_| revision.is_explained)?;
            fields.get(&(&passage.text, &passage.under)).copied()
        };
        // A field whose change has found its lines needs no hint.
        let is_unplaced = |it: &Revision| {
            change_of(*it)
                .is_some_and(|at| changes[at].edits.is_empty() && changes[at].touches.is_empty())
        };
        let unplaced = comparison
            .revisions
            .iter()
            .copied()
            .filter(is_unplaced)
            .collect();
        for (revision, found) in self.unexplained(told, unplaced, is_back) {
            if let Some(at) = change_of(revision) {
                changes[at].touches.extend(found);
                continue;
            }
            let (old, new) = comparison.sides(revision);
            let touches = match old.or(new) {
                _ if comparison.is_release_note(revision) => in_notes.get_or_insert_with(Vec::new),
                Some(it) if it.kind == Kind::Code => in_code.get_or_insert_with(Vec::new),
                _ => in_prose.get_or_insert_default(),
            };
            touches.extend(found);
        }
        let is_data = comparison.new.iter().any(|it| it.kind == Kind::Data);
        let rest = [
            (
                in_notes,
                Category::Unclear,
                "a new release has notes, which may tell of changed behaviour",
            ),
            (in_code, Category::Structure, "a code sample changed"),
            (
                in_prose,
                Category::Unclear,
                if is_data {
                    "the page's data changed"
                } else {
                    "the page's wording changed"
                },
            ),
        ];
        changes.extend(rest.into_iter().filter_map(|(touches, kind, summary)| {
            Some(Change {
                touches: touches?,
                ..Change::new(kind, Risk::High, summary.into())
            })
        }));
        changes
    }

    /// The revisions that no difference stands for, with their lines, and hints for the `unplaced`
    /// too. Those in `told` have a reason already.
    fn unexplained(
        &self,
        mut told: BTreeSet<(String, usize)>,
        mut unplaced: Vec<Revision>,
        is_back: bool,
    ) -> Vec<(Revision, Vec<Touch>)> {
        let (comparison, mut all) = (self.comparison, Vec::new());
        for &revision in comparison.revisions.iter().filter(|it| !it.is_explained) {
            let (_, new) = comparison.sides(revision);
            let mut found = self.repeats.of(revision);
            found.extend(new.iter().flat_map(|it| self.newcomers(it)));
            if !found.is_empty() || !comparison.is_link_to_release(revision) {
                all.push((revision, found));
            }
        }
        let revisions: Vec<Revision> = all.iter().map(|it| it.0).collect();
        let nearest = self.repeats.nearest(&revisions);
        for (_, found) in &mut all {
            found.retain(|it| nearest.bears_out(it));
            told.extend(found.iter().map(|it| (it.file.clone(), it.line)));
        }
        for (revision, touch) in verbatim::copies(&self.subject.affected, comparison, &told) {
            told.insert((touch.file.clone(), touch.line));
            all.push((revision, vec![touch]));
        }
        if !is_back {
            unplaced.extend(revisions);
            let hints = self.repeats.hints(&unplaced, &nearest, &told).into_iter();
            all.extend(hints.map(|(revision, touch)| (revision, vec![touch])));
        }
        all
    }

    fn swap(&self, swap: &Swap) -> Change {
        let Swap { old, new, .. } = swap;
        let (kind, risk) = match swap.kind {
            _ if swap.ground == Ground::Sample => (Category::Structure, Risk::High),
            Category::Version if swap.goes_back() => (swap.kind, Risk::High),
            Category::Version => (swap.kind, self.subject.version_risk()),
            kind => (kind, Risk::Low),
        };
        let mut change = Change::new(kind, risk, swap.summary());
        let short = short_form(old).zip(short_form(new));
        let short = short.filter(|(old, new)| old != new && swap.ground < Ground::Contested);
        let short = short.map(|(old, new)| Swap {
            quotes: swap.quotes.clone(),
            ..Swap::new(swap.kind, old, new, swap.ground)
        });
        for swap in [swap].into_iter().chain(&short) {
            for unit in self.binder.units(swap) {
                match (unit.binding, self.objection(swap, &unit)) {
                    (Some(binding), None) => {
                        let summary = format!("{} -> {}, since {binding}", swap.old, swap.new);
                        change.edits.extend(unit.mentions.into_iter().map(|it| {
                            Edit::within(it.document, it.span, swap.new.clone(), summary.clone())
                        }));
                    }
                    (_, objection) => {
                        let touch =
                            |it| touch(it, &unit, swap, &change.summary, objection.as_deref());
                        // What only trails or illustrates the version says nothing of "added in 1.5".
                        let is_firm = swap.ground < Ground::Contested;
                        let mentions = unit.mentions.iter().filter(|it| {
                            is_firm || !mentions::is_of_its_time(it.document, it.line, &it.span)
                        });
                        let mut touches: Vec<Touch> = mentions.map(touch).collect();
                        if self.is_outrun(swap) {
                            for it in &mut touches {
                                (it.mend, it.word, it.rank) = (None, Some(swap.old.clone()), 0.5);
                            }
                        }
                        change.touches.extend(touches);
                    }
                }
            }
        }
        if swap.kind == Category::Version && swap.ground <= Ground::Text {
            change.touches.extend(self.lagging(swap));
        }
        change
            .touches
            .dedup_by(|a, b| (&a.file, a.line, &a.mend) == (&b.file, b.line, &b.mend));
        change
    }

    /// Whether the page is at a later version than this one, which is then nothing to suggest. So it
    /// is with "changes from 1.4", which becomes 1.5 when the page's own version becomes 1.6.
    fn is_outrun(&self, swap: &Swap) -> bool {
        let own = numbers(&swap.new);
        let is_later = |other: &Swap| {
            let theirs = numbers(&other.new);
            other.kind == Category::Version
                && other.ground != Ground::Sample
                && (other.old == swap.new || (theirs.first() == own.first() && theirs > own))
        };
        swap.kind == Category::Version
            && swap.ground >= Ground::Contested
            && self.comparison.swaps().any(is_later)
    }

    /// Why mentions that follow the page are not edited this time.
    fn objection(&self, swap: &Swap, unit: &Unit) -> Option<String> {
        let Mention { document, line, .. } = unit.mentions[0];
        let is_template = template_of(document, line).is_some();
        unit.binding?;
        let objection = match swap.ground {
            Ground::Sample => "an example's value is no release",
            Ground::Contested if swap.goes_back() => "a version is never lowered unasked",
            Ground::Contested => "the page does not plainly replace the one with the other",
            _ if is_template && swap.kind == Category::Version => return self.reshaping(),
            _ => return None,
        };
        Some(objection.to_owned())
    }

    /// The fields for which a template may need more than a new number, if there are any.
    fn reshaping(&self) -> Option<String> {
        let fields = self
            .comparison
            .differences
            .iter()
            .filter_map(|it| match it {
                Difference::Gain(gain) => match gain.member.need? {
                    Need::Required => Some(format!("`{}` is required", gain.member.name)),
                    Need::Conditional => Some(format!("`{}` may be required", gain.member.name)),
                    Need::Optional => None,
                },
                Difference::RemovedField(passage) => Some(format!("`{}` is gone", passage.name()?)),
                _ => None,
            });
        let fields = fields.take(MOST_FIELDS).collect::<Vec<_>>().join(", ");
        (!fields.is_empty())
            .then(|| format!("this template may need more than a new number: {fields}"))
    }

    /// A line of each template that follows the page's version.
    fn templates(&self) -> impl Iterator<Item = (&'a Document, &'a Line)> {
        let versions = self.comparison.swaps();
        let versions =
            versions.filter(|it| it.kind == Category::Version && it.ground < Ground::Contested);
        let bound = versions
            .flat_map(|it| self.binder.units(it))
            .filter(|it| it.binding.is_some());
        let lines = bound.map(|it| (it.mentions[0].document, it.mentions[0].line));
        lines.filter(|it| template_of(it.0, it.1).is_some())
    }

    /// Lines that claim to be current, and were behind even before this change.
    fn lagging(&self, swap: &Swap) -> Vec<Touch> {
        let (old, mut touches) = (numbers(&swap.old), Vec::new());
        let bystander = self.binder.bystander(swap);
        for (document, line) in self.subject.affected.lines() {
            let text = document.line_text(line);
            let is_behind = |own: &[u64]| {
                own.len() == old.len() && own.first() == old.first() && own < &old[..]
            };
            // The page tells of that value in another change.
            let is_of_another = |own: &str| {
                let mut others = self.comparison.swaps();
                others.any(|it| it.old == own && it.new != swap.new && it.new != swap.old)
            };
            let mut all = tokens(text)
                .into_iter()
                .filter(|it| it.kind == Category::Version && !is_of_another(it.text));
            let Some(token) = all.find(|it| is_behind(&numbers(it.text))) else {
                continue;
            };
            let is_current = words(&text.to_lowercase())
                .any(|it| is_one_of(it, "latest newest current"))
                || self
                    .binder
                    .reach_of_mark(document, line)
                    .is_some_and(|reach| reach <= 2);
            let has = |value: &String| !mentions::find(document, line, value).is_empty();
            let names = |name: &String| {
                let title = document.headings_above(line).next();
                mentions::vocabulary(&[text, title.map_or("", |it| &it.title)]).contains(name)
            };
            if is_current && !has(&swap.old) && !has(&swap.new) && bystander.iter().all(names) {
                let (old, new) = (token.text.to_owned(), swap.new.clone());
                let mut reason = format!("it gives {old} as current, and the page has {new}");
                if self.binder.has_other_owner(&text[..token.span.start], swap) {
                    reason = format!("{reason}{DOUBT} about something else");
                }
                touches.push(Touch {
                    mend: Some(Mend::Swap { old, new }),
                    ..Touch::new(document, line, reason).quoting([None, swap.quotes[1].clone()])
                });
            }
        }
        touches
    }

    fn gain(&self, gain: &Gain, behind: &Behind) -> Change {
        let name = &gain.member.name;
        let (kind, risk) = match gain.member.need {
            Some(Need::Required | Need::Conditional) => (Category::RequiredField, Risk::High),
            Some(Need::Optional) => (Category::OptionalField, Risk::Low),
            None => (Category::Unclear, Risk::High),
        };
        let mut change = Change {
            quote: Some(with_lead(&gain.passage)),
            ..Change::new(kind, risk, gain.summary())
        };
        let touch = |(document, line): (&Document, &Line)| {
            Touch::new(document, line, change.summary.clone())
                .quoting(quotes(None, Some(&gain.passage)))
        };
        let mut touches = Vec::new();
        for (document, lists) in &self.lists {
            let lacks = lists
                .iter()
                .filter(|it| it.lack(gain, false).is_some())
                .count();
            for lack in lists.iter().filter_map(|it| it.lack(gain, lacks == 1)) {
                if lack.is_bound && !behind.contains_key(&document.path) {
                    change.edits.extend(lack.mend.edits(document, lack.line));
                } else {
                    let is_behind = behind
                        .get(&document.path)
                        .filter(|_| lack.is_bound)
                        .cloned();
                    let cause = is_behind.or(lack.doubt);
                    let held =
                        cause.map(|it| format!(", but this list was not edited, since {it}"));
                    touches.push(Touch {
                        mend: Some(lack.mend),
                        reason: change.summary.clone() + &held.unwrap_or_default(),
                        ..touch((document, lack.line))
                    });
                }
            }
        }
        // Accepting its new number must not leave a template without a word of the field.
        for (document, line) in self.templates().filter(|_| kind == Category::RequiredField) {
            let is_in_it = |it: &Touch| {
                let place = it
                    .place(&self.subject.affected)
                    .filter(|_| it.file == document.path);
                place.is_some_and(|it| template_of(it.0, it.1) == template_of(document, line))
            };
            if !touches.iter().any(is_in_it) {
                let reason = format!("{}, and this template does not have it", change.summary);
                let lack = Touch::lacking(document, line, name, false, reason);
                touches.extend(lack.map(|it| it.quoting(quotes(None, Some(&gain.passage)))));
            }
        }
        // What a file said of a field before the page did may differ from it.
        let lines = match gain.was_listed() {
            true => self.repeats.naming(name),
            false if gain.passage.name() == Some(name) => self.repeats.describing(&gain.passage),
            false => Vec::new(),
        };
        touches.extend(lines.into_iter().map(touch));
        Change { touches, ..change }
    }

    /// The lists that lack a name which a sentence brings in, as in "Added the `Idle` event".
    fn newcomers(&self, passage: &Passage) -> Vec<Touch> {
        let mut touches = Vec::new();
        for (name, kind) in self.repeats.introduced(passage) {
            for (document, lists) in &self.lists {
                let reason = format!("the page now names `{name}`, which may belong in this list");
                touches.extend(
                    lists
                        .iter()
                        .filter_map(|it| it.awaits(name, &kind))
                        .map(|line| Touch {
                            mend: Some(Mend::Add {
                                name: name.to_owned(),
                                after: None,
                                text: None,
                            }),
                            ..Touch::new(document, line, reason.clone())
                                .quoting(quotes(None, Some(passage)))
                        }),
                );
            }
        }
        touches
    }

    fn removed_field(&self, passage: &Passage) -> Change {
        let name = passage.name().unwrap_or_default();
        let summary = format!("{}the entry `{name}` is gone", under(passage));
        let touch = |(document, line, word)| Touch {
            word: Some(word),
            rank: 3.5,
            ..Touch::new(document, line, summary.clone()).quoting(quotes(Some(passage), None))
        };
        Change {
            touches: self.repeats.using(passage).into_iter().map(touch).collect(),
            quote: Some(with_lead(passage)),
            ..Change::new(Category::RemovedField, Risk::High, summary)
        }
    }

    fn section(&self, old: &str, new: Option<&str>) -> Change {
        let (affected, url) = (&self.subject.affected, &self.subject.source.url);
        let link = |title: &str| format!("{}#{}", without_fragment(url), slug(title));
        let (kind, fate) = match new {
            Some(new) => (Category::RenamedSection, format!("now {}", quoted(new))),
            None => (Category::RemovedSection, "gone".to_owned()),
        };
        let summary = format!("the section {} is {fate}", quoted(old));
        let is_linked =
            |it: &(&Document, &Line)| !mentions::find(it.0, it.1, &link(old)).is_empty();
        let links = affected.lines().filter(|it| new.is_none() && is_linked(it));
        let citing = self
            .repeats
            .citing(old)
            .into_iter()
            .filter(|it| !is_linked(it));
        let touch = |(document, line)| {
            Touch::new(document, line, summary.clone())
                .quoting([Some(old), new].map(|it| it.map(str::to_owned)))
        };
        Change {
            touches: citing.chain(links).map(touch).collect(),
            edits: new.map_or(Vec::new(), |new| affected.relink(&link(old), &link(new))),
            ..Change::new(kind, Risk::High, summary)
        }
    }
}

fn touch(
    mention: &Mention,
    unit: &Unit,
    swap: &Swap,
    summary: &str,
    objection: Option<&str>,
) -> Touch {
    // A line is as doubtful as its plainest mention.
    let mut beside = unit
        .mentions
        .iter()
        .filter(|it| it.line.number == mention.line.number);
    let doubt = mention
        .doubt
        .filter(|_| beside.all(|it| it.doubt.is_some()));
    let (rank, reason) = match (objection, doubt) {
        (Some(objection), _) => (4.0, format!("{summary}, but {objection}")),
        (_, Some(Doubt::Time)) => (
            0.2,
            format!("{summary}{DOUBT} a limit or the past, and still true"),
        ),
        (_, Some(Doubt::Foreign)) => (0.1, format!("{summary}{DOUBT} about something else")),
        (_, None) => (4.0, summary.to_owned()),
    };
    let (old, new) = (swap.old.clone(), swap.new.clone());
    Touch {
        rank,
        mend: Some(Mend::Swap { old, new }),
        ..Touch::new(mention.document, mention.line, reason).quoting(swap.quotes.clone())
    }
}

fn with_lead(passage: &Passage) -> String {
    let [text, _] = quotes(Some(passage), None);
    let lead: String = passage.lead.chars().take(300).collect();
    let gap = if lead.is_empty() { "" } else { " … " };
    format!("{lead}{gap}{}", text.unwrap_or_default())
}

fn slug(title: &str) -> String {
    let kept = title
        .chars()
        .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
