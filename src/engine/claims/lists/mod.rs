//! Lists that mirrored an enum, a union, a run of literals or a folder when they were written.

mod compare;
mod inline;
mod mend;
mod newcomers;
mod places;
mod report;
mod uses;
mod written;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use compare::{Difference, Names};
use places::Hints;
use written::{Layout, List};

use super::{Claim, FileContext, Verdict};
use crate::engine::document::Zone;
use crate::engine::finding::{Need, Pattern};
use crate::engine::repo::Past;
use crate::engine::runs::{Form, Member, Run};
use crate::engine::source::words;
use crate::engine::text::{Span, find_whole};

const CHECK: &str = "has the members of what it mirrors";
/// So many versions of a file are searched for changes to a list, and so many of those are tried.
const MAX_VERSIONS: usize = 20;
const MAX_BIRTHS: usize = 4;

type Place = (String, Arc<[Run]>);

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    if cx.repo.past() == Past::Unknown {
        return Vec::new();
    }
    let mut claims: Vec<Claim> = Vec::new();
    // A table's titles and its code may both mirror one thing.
    let mut reported = FxHashSet::default();
    for list in written::find(cx) {
        let Some(names) = Names::of(cx.document, &list) else {
            continue;
        };
        let hints = Hints::of(cx, &list, &names);
        let mut own = Mirror {
            cx,
            list: &list,
            names,
            hints,
        }
        .claims();
        let subject = |claim: &Claim| {
            let line = cx.document.line_index(claim.span.start);
            Some((line, claim.verdict.falsehood()?.subject.clone()))
        };
        own.retain(|claim| subject(claim).is_none_or(|it| !reported.contains(&it)));
        reported.extend(own.iter().filter_map(subject));
        claims.append(&mut own);
    }
    // A table that one column shows to be complete lacks no row for what another column names.
    let row = |claim: &Claim| {
        let line = cx.document.line_at(claim.span.start);
        (line.zone == Zone::TableRow).then_some(line.number)
    };
    let complete = claims.iter().filter(|it| it.verdict.holds());
    let complete: FxHashSet<usize> = complete.filter_map(row).collect();
    claims.retain(|claim| {
        let need = claim.verdict.falsehood().and_then(|it| it.need.as_ref());
        let lacks_rows = matches!(need, Some(Need::Members(lines, _)) if !lines.is_empty());
        !lacks_rows || row(claim).is_none_or(|it| !complete.contains(&it))
    });
    claims
}

struct Mirror<'a> {
    cx: &'a FileContext<'a>,
    list: &'a List,
    names: Names<'a>,
    hints: Hints,
}

/// Today's state of a run that had exactly the list's members.
struct Bound<'p> {
    place: &'p str,
    run: &'p Run,
    difference: Difference<'p>,
}

/// A literal may leave out fields, so only its type tells which there are.
fn is_literal_of(run: &Run, other: &Run) -> bool {
    (run.form, other.form) == (Form::Table, Form::Record)
        && !run.name.is_empty()
        && run.name == other.name
}

impl Mirror<'_> {
    fn claims(&self) -> Vec<Claim> {
        let whole = |verdict| vec![Claim::new(self.last_line(), Pattern::List, CHECK, verdict)];
        let places = match self.near_places(false) {
            Err(holds) => return whole(holds),
            Ok(places) if places.is_empty() => return Vec::new(),
            Ok(places) => places,
        };
        if let Some(reason) = self.excuse() {
            return whole(Verdict::NotAClaim(reason));
        }
        let bind = |age| {
            let all = places.iter().filter_map(|place| self.bind(age, place));
            Some((age, self.agreed(all.collect())?))
        };
        let bound = self.births().into_iter().find_map(bind);
        let bound = bound.or_else(|| self.earlier_births().into_iter().find_map(bind));
        let Some((birth, bound)) = bound else {
            return whole(Verdict::NotAClaim(
                "nothing had exactly these members when it was written",
            ));
        };
        // It may mirror another thing, which the change left alone.
        if self.cx.repo.past() == Past::Change
            && let Err(holds) = self.near_places(true)
        {
            return whole(holds);
        }
        self.report(birth, bound)
    }

    /// The places that have nearly these members today. The error is that one has exactly them.
    fn near_places(&self, is_thorough: bool) -> Result<Vec<Place>, Verdict> {
        let cx = self.cx;
        let mut near = Vec::new();
        for place in self.hints.places(cx, &self.names, is_thorough) {
            if !self.hints.is_worth_reading(cx, &place, &self.names) {
                continue;
            }
            let runs = cx.runs.at(0, &place).unwrap_or_default();
            let Some((run, difference)) = self.nearest(runs.iter()) else {
                continue;
            };
            if difference.size() == 0 {
                let evidence = format!("{} has these members", run.title(&place));
                return Err(Verdict::Holds(evidence));
            }
            if self.hints.allow(cx, &place, run, &self.names) {
                near.push(((run.form, difference.size()), (place, Arc::clone(&runs))));
            }
        }
        near.sort_by_key(|(rank, _)| *rank);
        Ok(near.into_iter().map(|(_, place)| place).collect())
    }

    /// Of several things that the list may have mirrored, the one that the text names, or else only
    /// what became of them all.
    fn agreed<'p>(&self, mut all: Vec<Bound<'p>>) -> Option<Bound<'p>> {
        let is_named = |bound: &Bound| self.hints.named.iter().any(|named| named == bound.place);
        if all.iter().any(is_named) {
            all.retain(is_named);
        }
        let runs: Vec<&Run> = all.iter().map(|it| it.run).collect();
        all.retain(|it| !runs.iter().any(|other| is_literal_of(it.run, other)));
        let mut all = all.into_iter();
        let mut first = all.next()?;
        for Bound { difference, .. } in all {
            let keys = difference
                .added
                .iter()
                .flat_map(|member| [member.key, member.core_key]);
            let keys: FxHashSet<_> = keys.collect();
            let own = &mut first.difference;
            own.lost
                .retain(|position| difference.lost.contains(position));
            own.added
                .retain(|member| keys.contains(&member.key) || keys.contains(&member.core_key));
        }
        Some(first)
    }

    fn nearest<'r>(
        &self,
        runs: impl Iterator<Item = &'r Run>,
    ) -> Option<(&'r Run, Difference<'r>)> {
        let compared = runs.filter_map(|run| Some((run, self.names.compare(run)?)));
        compared.min_by_key(|(run, difference)| (difference.size(), run.form))
    }

    /// Why the list is not meant to be complete, or to be about today.
    fn excuse(&self) -> Option<&'static str> {
        let (document, members) = (self.cx.document, &self.list.members);
        let after = document.slice(&(self.list.span.end..document.content().len()));
        let after = after.trim_start_matches([',', ' ', '、', '，', '/', '|', '`']);
        if after.starts_with("..") || after.starts_with('…') {
            return Some("it names only some members");
        }
        let ends = [members.first(), members.last()].into_iter().flatten();
        ends.into_iter()
            .find_map(|item| self.cx.excuse(&item.name, Pattern::List))
    }

    /// When its newest member was written, and when it last changed at all, since one may have been taken out.
    fn births(&self) -> Vec<usize> {
        let (cx, list) = (self.cx, self.list);
        let mut ages = vec![cx.written(&list.span)];
        if cx.document.slice(&list.span).contains('\n') {
            ages.extend(self.entries().map(|it| cx.written(&it)).min());
        }
        ages.dedup();
        ages.retain(|&age| age > 0);
        ages
    }

    /// The text of each member. A bare word may have stood elsewhere before, so an entry's has its bullet.
    fn entries(&self) -> impl Iterator<Item = Span> {
        self.list.members.iter().map(|item| {
            let line = self.cx.document.line_at(item.name.start).span.start;
            let is_entry = self.list.layout != Layout::Inline && item.marked.start - line < 8;
            let start = if is_entry { line } else { item.marked.start };
            start..item.marked.end
        })
    }

    /// Its lines in the file's version of that age, with any between them.
    fn text_at(&self, age: usize) -> Option<String> {
        let document = self.cx.document;
        let text = self.cx.history.text_at(age, &document.path)?;
        let entries = Vec::from_iter(self.entries().map(|it| document.slice(&it)));
        let held = |line: &str| entries.iter().filter(|it| line.contains(**it)).count();
        let lines = Vec::from_iter(text.lines());
        if self.list.layout == Layout::Inline {
            let own = lines.into_iter().max_by_key(|it| held(it))?;
            return (held(own) > 1).then(|| own.to_owned());
        }
        let blocks = lines.split(|it| it.trim().is_empty());
        let count = |block: &[&str]| block.iter().filter(|it| held(it) > 0).count();
        let own = blocks.max_by_key(|it| count(it))?;
        (count(own) > 1).then(|| own.join("\n"))
    }

    /// When each of its earlier versions was written. Mending one item must not unbind the others.
    fn earlier_births(&self) -> Vec<usize> {
        let (history, file) = (&self.cx.history, self.cx.file.path());
        let oldest = self.entries().map(|it| self.cx.written(&it)).max();
        let oldest = oldest.unwrap_or_default();
        let steps = history.steps().take(oldest).map(|(age, ..)| age);
        let edits = steps.filter(|&age| age > 0 && history.touches(age, file));
        let mut ages: Vec<usize> = (edits.take(MAX_VERSIONS))
            .filter(|&age| self.text_at(age) != self.text_at(age + 1))
            .take(MAX_BIRTHS)
            .collect();
        ages.extend((oldest > 0).then_some(oldest));
        ages
    }

    /// Whether the list had a run's members at that age, and has since only followed what became of the run.
    fn had_members(&self, age: usize, then: &Difference, now: &Difference) -> bool {
        let (document, members) = (self.cx.document, &self.list.members);
        then.size() == 0
            || self.text_at(age).is_some_and(|text| {
                let had = |name: &str| find_whole(&text, name).next().is_some();
                let came = |position: &usize| {
                    !had(document.slice(&members[*position].name)) && !now.lost.contains(position)
                };
                let went = |member: &&Member| {
                    let has_it = |word: &str| word == member.name;
                    (had(&member.name) || words(&text).any(has_it))
                        && now.added.iter().all(|it| it.key != member.key)
                };
                // Whoever adds one newcomer and not another may have chosen.
                let is_chosen = then.lost.len() > then.added.len() && !now.added.is_empty();
                !is_chosen && then.lost.iter().all(came) && then.added.iter().all(went)
            })
    }

    /// The run of that place which had exactly the list's members at that age.
    fn bind<'p>(&self, age: usize, (place, today): &'p Place) -> Option<Bound<'p>> {
        let earlier = self.cx.runs.at(age, place)?;
        let (then, exact) = self.nearest(earlier.iter())?;
        let types = earlier.iter().filter(|it| is_literal_of(then, it));
        let declared = self.nearest(types).filter(|(_, it)| it.size() == 0);
        let (then, exact) = declared.unwrap_or((then, exact));
        let (run, _) = self.nearest(today.iter().filter(|run| run.is_like(then)))?;
        // A namesake that is more like today's run is what became of that.
        let keys: FxHashSet<_> = run.members.iter().map(|member| member.key).collect();
        let distance = |old: &Run| {
            let kept = old
                .members
                .iter()
                .filter(|member| keys.contains(&member.key));
            keys.len() + old.members.len() - 2 * kept.count()
        };
        let mut namesakes = earlier.iter().filter(|old| old.is_like(run));
        let own = distance(then);
        let difference = self.names.compare_as(exact.reading, run)?;
        // A folder's glue, such as `utils`, is in too many folders to tell one.
        let telling = exact.shared.iter().filter(|(_, member)| !member.is_minor);
        let is_bound = telling.count() >= written::MIN_MEMBERS
            && namesakes.all(|old| distance(old) >= own)
            && difference.is_near()
            && self.had_members(age, &exact, &difference);
        is_bound.then_some(Bound {
            place,
            run,
            difference,
        })
    }
}
