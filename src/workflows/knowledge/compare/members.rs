//! The tables, lists and objects of a page, and the names that each has gained or lost.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::super::passages::fields::{self, Member, Need};
use super::super::passages::{Kind, Passage, under};
use super::super::terms::{Terms, is_code};
use super::super::tokens::shape;
use super::{Comparison, Difference};

#[derive(Clone, Debug)]
pub(crate) struct Gain {
    pub member: Member,
    pub passage: Passage,
    /// The members that its list had before, and the names that it has now.
    pub siblings: Vec<Member>,
    pub names: BTreeSet<String>,
    /// The names in each other list of the old page.
    pub rivals: Vec<BTreeSet<String>>,
    /// Whether the page leaves no doubt about which list it is in.
    pub is_placed: bool,
    /// Whether the accepted page had it like this, and only a later one did not.
    pub is_back: bool,
}

impl Gain {
    /// Whether its list had it before, as an optional one.
    pub(crate) fn was_listed(&self) -> bool {
        self.siblings.iter().any(|it| it.name == self.member.name)
    }

    pub(crate) fn summary(&self) -> String {
        let name = &self.member.name;
        let news = match (self.member.need, self.was_listed()) {
            (_, false) if self.is_back => format!("the entry `{name}` is back"),
            (Some(Need::Required), true) => format!("the field `{name}` is now required"),
            (Some(Need::Required), _) => format!("there is a new required field `{name}`"),
            (Some(Need::Conditional), true) => {
                format!("the field `{name}` is now required in some cases")
            }
            (Some(Need::Conditional), _) => {
                format!("there is a new field `{name}`, required in some cases")
            }
            (Some(Need::Optional), _) => format!("there is a new optional field `{name}`"),
            (None, _) => format!("the page now lists `{name}` too"),
        };
        under(&self.passage) + &news
    }
}

impl Comparison {
    /// Marks the gains that only restore an entry of the accepted page.
    pub(crate) fn recall(&mut self, accepted: &[Passage]) {
        for difference in &mut self.differences {
            if let Difference::Gain(Gain {
                passage, is_back, ..
            }) = difference
            {
                let is_it = |it: &Passage| it.text == passage.text && it.under == passage.under;
                *is_back = accepted.iter().any(is_it);
            }
        }
    }
}

struct Group {
    section: String,
    /// By name, the index of its passage.
    members: BTreeMap<String, usize>,
}

fn groups(passages: &[Passage]) -> Vec<Group> {
    let mut groups: BTreeMap<(usize, Kind), Group> = BTreeMap::new();
    for (index, passage) in passages.iter().enumerate() {
        if let Some(name) = passage.name() {
            let group = groups.entry((passage.group, passage.kind));
            let group = group.or_insert_with(|| Group {
                section: shape(&passage.under.join("\n")),
                members: BTreeMap::new(),
            });
            group.members.entry(name.to_owned()).or_insert(index);
        }
    }
    groups.into_values().collect()
}

/// Each old list with the new one that it became. A list that is new altogether has no old one.
fn successors(old: &[Group], new: &[Group]) -> Vec<(usize, usize)> {
    let mut holders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, group) in new.iter().enumerate() {
        for name in group.members.keys() {
            holders.entry(name).or_default().push(index);
        }
    }
    let sections: HashSet<&str> = old.iter().map(|group| &*group.section).collect();
    let mut pairs = Vec::new();
    for (from, group) in old.iter().enumerate() {
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        for to in group
            .members
            .keys()
            .filter_map(|it| holders.get(&**it))
            .flatten()
        {
            *shared.entry(*to).or_default() += 1;
        }
        for (to, count) in shared {
            let is_in_place = new[to].section == group.section;
            let is_renamed = !sections.contains(&*new[to].section)
                && count > 1
                && count * 2 > group.members.len();
            if is_in_place || is_renamed {
                pairs.push((std::cmp::Reverse((is_in_place, count)), from, to));
            }
        }
    }
    pairs.sort();
    let (mut olds, mut news) = (HashSet::new(), HashSet::new());
    pairs.retain(|&(_, from, to)| !olds.contains(&from) && news.insert(to) && olds.insert(from));
    pairs.into_iter().map(|(_, from, to)| (from, to)).collect()
}

pub(super) fn take(found: &mut Comparison) {
    let (old, new) = (groups(&found.old), groups(&found.new));
    let names = |group: &Group| group.members.keys().cloned().collect::<BTreeSet<_>>();
    let gain = |member: &Member, passage: &Passage, from: Option<usize>| {
        let own = from.iter().flat_map(|&from| old[from].members.values());
        let others = old.iter().enumerate().filter(|(it, _)| Some(*it) != from);
        Gain {
            member: member.clone(),
            passage: passage.clone(),
            siblings: own.filter_map(|&it| found.old[it].member.clone()).collect(),
            names: from.map(|from| names(&old[from])).unwrap_or_default(),
            rivals: others.map(|(_, group)| names(group)).collect(),
            is_placed: true,
            is_back: false,
        }
    };
    let mut differences = Vec::new();
    let (mut lost, mut gained) = (HashSet::new(), HashSet::new());
    for (from, to) in successors(&old, &new) {
        let (before, after) = (&old[from].members, &new[to].members);
        for (name, &index) in after {
            let passage = &found.new[index];
            let earlier = before.get(name).map(|&it| found.old[it].need());
            let is_needed = matches!(passage.need(), Some(Need::Required | Need::Conditional));
            let is_news = earlier.is_none_or(|need| is_needed && need == Some(Need::Optional));
            // Sections are a list only where their titles are names.
            let is_news = is_news && (passage.kind != Kind::Heading || is_code(name));
            let is_news = is_news && !is_respelt(found, index);
            if let Some(member) = passage.member.as_ref().filter(|_| is_news) {
                gained.extend(member.need.map(|_| index));
                differences.push(Difference::Gain(Gain {
                    names: names(&new[to]),
                    ..gain(member, passage, Some(from))
                }));
            }
        }
        for (name, &index) in before.iter().filter(|(it, _)| !after.contains_key(*it)) {
            let passage = &found.old[index];
            let is_field = passage.need().is_some()
                || passage.text.contains(&format!("`{name}`"))
                || (passage.kind != Kind::Prose && !name.starts_with(char::is_uppercase));
            let is_moved = |it: &Passage| it.name() == Some(name) && it.under == passage.under;
            if is_field && passage.kind != Kind::Heading && !found.new.iter().any(is_moved) {
                lost.insert(index);
                differences.push(Difference::RemovedField(passage.clone()));
            }
        }
    }
    let is_told = |differences: &[Difference], name: &str| {
        let is_it =
            |it: &Difference| matches!(it, Difference::Gain(gain) if gain.member.name == name);
        differences.iter().any(is_it)
    };
    let mut known = None;
    for &revision in &found.revisions {
        let (before, Some(after)) = found.sides(revision) else {
            continue;
        };
        if let Some(gains) = before.and_then(|before| lengthened(before, after)) {
            gained.extend(revision.new.filter(|_| gains[0].member.need.is_some()));
            differences.extend(gains.into_iter().map(Difference::Gain));
        } else if let Some((member, is_elsewhere)) = fields::announced(&after.text) {
            // A name that the page had before is not new, whatever is now said of it.
            let read = |it: &Passage| Terms::of(&it.text).written;
            let known: &BTreeSet<String> =
                known.get_or_insert_with(|| found.old.iter().flat_map(read).collect());
            if after.kind == Kind::Code || known.contains(&member.name.to_lowercase()) {
                continue;
            }
            gained.extend(revision.new.filter(|_| before.is_none()));
            let section = shape(&after.under.join("\n"));
            let beside: Vec<usize> = (0..old.len())
                .filter(|&it| old[it].section == section)
                .collect();
            let own = beside.first().copied().filter(|_| beside.len() == 1);
            // A sentence after it may say where it belongs.
            let next = revision.new.map(|it| it + 1);
            let goes_on = found
                .revisions
                .iter()
                .any(|it| it.new == next && it.old.is_none());
            if !is_told(&differences, &member.name) {
                differences.push(Difference::Gain(Gain {
                    is_placed: !is_elsewhere && !goes_on,
                    ..gain(&member, after, own)
                }));
            }
        }
    }
    found.differences.extend(differences);
    for revision in &mut found.revisions {
        revision.is_explained |= revision.new.is_some_and(|it| gained.contains(&it))
            || (revision.new.is_none() && revision.old.is_some_and(|it| lost.contains(&it)));
    }
}

/// Whether a new entry is an old one whose opening did not read as a name, as `P` for `Ctrl+P`.
fn is_respelt(found: &Comparison, index: usize) -> bool {
    let new = &found.new[index];
    let revision = found.revisions.iter().find(|it| it.new == Some(index));
    let old = revision.and_then(|it| found.sides(*it).0);
    old.is_some_and(|old| {
        new.need().is_none()
            && (old.kind, old.name()) == (new.kind, None)
            && Terms::of(&old.text).likeness(&Terms::of(&new.text)) >= 0.7
    })
}

/// The names that a sentence such as "Optional fields: a, b." has gained, if nothing else in it changed.
fn lengthened(old: &Passage, new: &Passage) -> Option<Vec<Gain>> {
    let (lead, before) = fields::enumerated(&old.text)?;
    let (same_lead, after) = fields::enumerated(&new.text)?;
    let member = |name: &&str| Member {
        name: (*name).to_owned(),
        type_name: None,
        need: fields::titled(lead),
    };
    let gain = |name| Gain {
        member: member(name),
        passage: new.clone(),
        siblings: before.iter().map(member).collect(),
        names: after.iter().map(|&name| name.to_owned()).collect(),
        rivals: Vec::new(),
        is_placed: new.kind != Kind::Code,
        is_back: false,
    };
    let fresh = after.iter().filter(|name| !before.contains(name));
    let gains: Vec<Gain> = fresh.map(gain).collect();
    let keeps_all = before.iter().all(|name| after.contains(name));
    (lead == same_lead && keeps_all && !gains.is_empty()).then_some(gains)
}
