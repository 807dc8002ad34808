//! Sorts the differences between two texts of a page.

mod members;
mod releases;

use std::collections::{BTreeSet, HashMap, HashSet};

use similar::{Algorithm, DiffTag, TextDiff};

use super::Category;
use super::passages::{self, Kind, Passage};
use super::terms::{Terms, is_code};
use super::tokens::{
    is_bound_in_time, is_example, numbers, reads_as_version, same_host, shape, tokens,
    version_between,
};
use crate::engine::external::injection::PLACEHOLDER;
pub(super) use members::Gain;

/// With more changed passages the page was rewritten, and nothing in it counts as mechanical.
const MOST_MECHANICAL: usize = 1_000;
/// So many new passages, the nearest first, may be what an old one became.
const MOST_SUCCESSORS: usize = 400;
const LEAST_LIKENESS: f64 = 0.45;

/// An address, date or version of the page that has another value now.
#[derive(Clone, Debug)]
pub(crate) struct Swap {
    pub kind: Category,
    pub old: String,
    pub new: String,
    pub ground: Ground,
    /// The passage before and after.
    pub quotes: [Option<String>; 2],
}

/// How firmly the page says that one value took the place of the other, firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ground {
    /// The page's own address or date.
    Own,
    /// The newest entry of a list of releases.
    Release,
    /// A passage that is otherwise the same.
    Text,
    /// The words changed too, the old value is still in use, or it became several things.
    Contested,
    /// Only an example shows it.
    Sample,
}

#[derive(Clone, Debug)]
pub(crate) enum Difference {
    Swap(Swap),
    /// A name that is new in its list, or is required for the first time.
    Gain(Gain),
    RemovedField(Passage),
    RemovedSection(String),
    RenamedSection {
        old: String,
        new: String,
    },
    Instructions,
}

/// A passage that changed, went or came, by its indexes in the old and the new page.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Revision {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Whether a difference stands for it already.
    pub is_explained: bool,
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub old: Vec<Passage>,
    pub new: Vec<Passage>,
    pub differences: Vec<Difference>,
    pub revisions: Vec<Revision>,
    /// Whether passages changed their places.
    pub is_reordered: bool,
}

pub(crate) fn compare(url: &str, old_page: &str, new_page: &str) -> Comparison {
    let mut found = Comparison {
        old: passages::read(url, old_page),
        new: passages::read(url, new_page),
        ..Comparison::default()
    };
    let (mut removed, mut added) = found.changed();
    if added
        .iter()
        .any(|&(it, _)| found.new[it].text == PLACEHOLDER)
    {
        found.differences.push(Difference::Instructions);
        added.retain(|&(it, _)| found.new[it].text != PLACEHOLDER);
    }
    releases::take(&mut found, &mut removed, &mut added);
    found.pair(&removed, &added);
    for index in 0..found.revisions.len() {
        found.revisions[index].is_explained = found.explain(found.revisions[index]);
    }
    members::take(&mut found);
    found.contest(removed.len() + added.len() > MOST_MECHANICAL);
    found
}

impl Comparison {
    /// The passages that went, and those that came, each with its place in the old page.
    fn changed(&mut self) -> (Vec<usize>, Vec<(usize, usize)>) {
        let key = |passage: &Passage| match passage.kind {
            Kind::Data => format!("{} {}", passage.under.join("."), passage.key()),
            _ => passage.key(),
        };
        let [old, new] = [&self.old, &self.new].map(|all| all.iter().map(key).collect::<Vec<_>>());
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for step in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
            let (tag, from, to) = step.as_tag_tuple();
            if tag != DiffTag::Equal {
                let place = |index: usize| (from.start + index - to.start).min(from.end);
                added.extend(to.clone().map(|index| (index, place(index))));
                removed.extend(from);
            }
        }
        let mut by_key: HashMap<&str, Vec<usize>> = HashMap::new();
        for &index in removed.iter().rev() {
            by_key.entry(&old[index]).or_default().push(index);
        }
        let mut moved = HashSet::new();
        added.retain(|&(index, _)| {
            let before = by_key.get_mut(new[index].as_str()).and_then(Vec::pop);
            moved.extend(before);
            before.is_none()
        });
        removed.retain(|index| !moved.contains(index));
        self.is_reordered = moved.iter().any(|&it| self.old[it].kind != Kind::Data);
        (removed, added)
    }

    /// Finds what each old passage became. The likest pairs go first.
    fn pair(&mut self, removed: &[usize], added: &[(usize, usize)]) {
        let read = |it: &Passage| {
            (
                Terms::of(&it.text),
                shape(&it.key()),
                shape(&it.under.join(" ")),
            )
        };
        let later: Vec<_> = added.iter().map(|&(it, _)| read(&self.new[it])).collect();
        let mut pairs = Vec::new();
        for &from in removed {
            let (old, (terms, form, section)) = (&self.old[from], read(&self.old[from]));
            let nearest = added.partition_point(|&(_, place)| place < from);
            let start = nearest.saturating_sub(MOST_SUCCESSORS / 2);
            let candidates = added.iter().zip(&later).skip(start).take(MOST_SUCCESSORS);
            let mut own = Vec::new();
            for (&(to, place), (new_terms, new_form, new_section)) in candidates {
                let new = &self.new[to];
                let (is_in_section, is_in_place) =
                    (section == *new_section, from.abs_diff(place) < 2);
                let is_same = |kind| (old.kind == kind) == (new.kind == kind);
                let likeness = match (old.name(), new.name()) {
                    _ if !is_same(Kind::Code) || !is_same(Kind::Heading) => 0.0,
                    _ if old.kind == Kind::Data && !is_in_section => 0.0,
                    _ if form == *new_form && is_in_section => 2.0,
                    _ if form == *new_form && is_in_place => 1.5,
                    _ if old.kind == Kind::Heading && is_in_section && is_in_place => 1.0,
                    (Some(one), Some(other))
                        if one.trim_end_matches('s') != other.trim_end_matches('s') =>
                    {
                        0.0
                    }
                    (Some(_), Some(_)) if is_in_section => 1.0,
                    _ if is_in_section && sets_the_same(old, new) => {
                        terms.likeness(new_terms) + LEAST_LIKENESS
                    }
                    _ if is_in_section && is_in_place => terms.likeness(new_terms) + 0.15,
                    _ if is_in_section => terms.likeness(new_terms),
                    _ => terms.likeness(new_terms) - 0.15,
                };
                if likeness >= LEAST_LIKENESS {
                    own.push((likeness, from, to));
                }
            }
            own.sort_by(|one, other| other.0.total_cmp(&one.0));
            pairs.extend(own.into_iter().take(20));
        }
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut successors, mut taken) = (HashMap::new(), HashSet::new());
        for (_, from, to) in pairs {
            if !successors.contains_key(&from) && taken.insert(to) {
                successors.insert(from, to);
            }
        }
        let paired = removed
            .iter()
            .map(|it| (Some(*it), successors.get(it).copied()));
        let fresh = added.iter().filter(|(it, _)| !taken.contains(it));
        let all = paired.chain(fresh.map(|&(it, _)| (None, Some(it))));
        self.revisions.extend(all.map(|(old, new)| Revision {
            old,
            new,
            is_explained: false,
        }));
    }

    pub(super) fn sides(&self, revision: Revision) -> (Option<&Passage>, Option<&Passage>) {
        (
            revision.old.map(|index| &self.old[index]),
            revision.new.map(|index| &self.new[index]),
        )
    }

    /// Notes the swaps and the sections of one revision, and says whether they are all of it.
    fn explain(&mut self, revision: Revision) -> bool {
        let (Some(old), new) = self.sides(revision) else {
            return false;
        };
        let (swaps, is_all) = new.map_or((Vec::new(), false), |new| swaps(old, new));
        let is_heading = |it: &Passage| it.kind == Kind::Heading && it.key() == old.key();
        let is_gone = old.kind == Kind::Heading && !is_all && !self.new.iter().any(is_heading);
        let section = is_gone.then(|| match new {
            Some(new) => Difference::RenamedSection {
                old: old.text.clone(),
                new: new.text.clone(),
            },
            None => Difference::RemovedSection(old.text.clone()),
        });
        self.differences.extend(section);
        swaps.into_iter().for_each(|swap| self.add(swap));
        is_all || is_gone
    }

    /// A swap that the page shows in several places is listed once, on its firmest ground.
    pub(super) fn add(&mut self, swap: Swap) {
        let known = self.differences.iter_mut().find_map(|other| match other {
            Difference::Swap(other) if other.old == swap.old && other.new == swap.new => {
                Some(other)
            }
            _ => None,
        });
        match known {
            Some(known) if swap.ground < known.ground => *known = swap,
            Some(_) => {}
            None => self.differences.push(Difference::Swap(swap)),
        }
    }

    pub(super) fn swaps(&self) -> impl Iterator<Item = &Swap> {
        self.differences.iter().filter_map(|it| match it {
            Difference::Swap(swap) => Some(swap),
            _ => None,
        })
    }

    fn contest(&mut self, is_rewritten: bool) {
        let stated = self.swaps().filter(|swap| swap.ground != Ground::Sample);
        let all: Vec<(String, String)> =
            stated.map(|it| (it.old.clone(), it.new.clone())).collect();
        let revised: HashSet<usize> = self.revisions.iter().filter_map(|it| it.new).collect();
        let mut in_use = BTreeSet::new();
        for (index, passage) in self.new.iter().enumerate() {
            let text = passage.text.as_str();
            in_use.extend(tokens(text).into_iter().filter_map(|token| {
                let is_past = is_bound_in_time(text, &token.span) || is_example(text, &token.span);
                (!is_past && !revised.contains(&index)).then_some(token.text)
            }));
        }
        for difference in &mut self.differences {
            match difference {
                Difference::Swap(swap) if swap.ground == Ground::Text => {
                    // As in "changes from 1.4", which becomes 1.5 when 1.5 becomes 1.6.
                    let trails = all.iter().any(|(old, _)| *old == swap.new);
                    let has_rival = all
                        .iter()
                        .any(|(old, new)| *old == swap.old && *new != swap.new);
                    let is_kept = in_use.contains(swap.old.as_str());
                    if is_rewritten || trails || has_rival || is_kept || swap.goes_back() {
                        swap.ground = Ground::Contested;
                    }
                }
                Difference::Gain(gain) => gain.is_placed &= !is_rewritten,
                _ => {}
            }
        }
    }
}

impl Swap {
    pub(super) fn new(kind: Category, old: &str, new: &str, ground: Ground) -> Self {
        Self {
            kind,
            old: old.to_owned(),
            new: new.to_owned(),
            ground,
            quotes: [None, None],
        }
    }

    pub(super) fn summary(&self) -> String {
        let Self { old, new, .. } = self;
        match (self.kind, self.ground) {
            (_, Ground::Sample) => format!("an example has {new} in place of {old}"),
            (Category::Date, Ground::Own) => format!("the page's date {old} is now {new}"),
            (Category::Date, _) => format!("the date {old} is now {new}"),
            (Category::Url, _) => format!("the address {old} is now {new}"),
            _ if self.goes_back() => format!("version {old} has gone back to {new}"),
            (_, Ground::Release) => format!("the newest release was {old}, and is now {new}"),
            (_, Ground::Contested) => format!("a mention of version {old} is now {new}"),
            _ => format!("version {old} is now {new}"),
        }
    }

    pub(super) fn goes_back(&self) -> bool {
        self.kind == Category::Version && numbers(&self.new) < numbers(&self.old)
    }
}

/// Whether two lines of code are about one variable or flag.
fn sets_the_same(old: &Passage, new: &Passage) -> bool {
    let [one, other] = [old, new].map(|it| it.text.split([' ', '=']).next().unwrap_or_default());
    old.kind == Kind::Code && one == other && is_code(one)
}

/// The values that changed between two passages, and whether nothing else did.
fn swaps(old: &Passage, new: &Passage) -> (Vec<Swap>, bool) {
    let (before, after) = (old.key(), new.key());
    let (mut from, mut to) = (tokens(&before), tokens(&after));
    let mut is_all = shape(&before) == shape(&after);
    if !is_all {
        // In other words, only a lone value can be told to have moved.
        let had: Vec<&str> = from.iter().map(|token| token.text).collect();
        from.retain(|token| to.iter().all(|other| other.text != token.text));
        to.retain(|token| !had.contains(&token.text));
        if !matches!((&from[..], &to[..]), ([one], [other]) if one.kind == other.kind) {
            return (Vec::new(), false);
        }
    }
    let ground = if is_all {
        Ground::Text
    } else {
        Ground::Contested
    };
    let mut swaps = Vec::new();
    for (from, to) in from
        .iter()
        .zip(&to)
        .filter(|(one, other)| one.text != other.text)
    {
        let is_plain = match from.kind {
            // A heading may start with its own number.
            Category::Version if old.kind == Kind::Heading && from.span.start == 0 => {
                !before[from.span.end..].contains(char::is_alphabetic)
            }
            Category::Version => reads_as_version(&before, from),
            Category::Url => same_host(from.text, to.text),
            _ => true,
        };
        let is_sample = old.kind == Kind::Code
            || is_example(&before, &from.span)
            || old
                .under
                .last()
                .is_some_and(|it| it.to_lowercase().starts_with("example"));
        let ground = if is_sample { Ground::Sample } else { ground };
        is_all &= is_plain;
        let swap = match version_between(from.text, to.text) {
            Some((old, new)) => Swap::new(Category::Version, old, new, ground),
            None => Swap::new(from.kind, from.text, to.text, ground),
        };
        swaps.extend(is_plain.then(|| Swap {
            quotes: quotes(Some(old), Some(new)),
            ..swap
        }));
    }
    (swaps, is_all)
}

impl Passage {
    /// Whether `quotes` may have given this for it.
    pub(super) fn is_quoted_as(&self, quote: &str) -> bool {
        let owner = self.under.last().filter(|_| self.kind == Kind::Data);
        let own = owner.map_or(Some(quote), |it| {
            quote.strip_prefix(it)?.strip_prefix(" > ")
        });
        own.is_some_and(|own| match own.trim_matches('…') {
            cut if cut.len() < own.len() => self.text.contains(cut),
            whole => self.text == whole,
        })
    }
}

/// A revision's passages as evidence. A long one is cut around the place where the two differ.
pub(super) fn quotes(old: Option<&Passage>, new: Option<&Passage>) -> [Option<String>; 2] {
    const BEFORE: usize = 100;
    const LONGEST: usize = 300;
    let same = old.zip(new).map_or(0, |(old, new)| {
        let pairs = old.text.chars().zip(new.text.chars());
        pairs.take_while(|(one, other)| one == other).count()
    });
    [old, new].map(|passage| {
        let passage = passage?;
        let length = passage.text.chars().count();
        let start = same
            .saturating_sub(BEFORE)
            .min(length.saturating_sub(LONGEST));
        let kept: String = passage.text.chars().skip(start).take(LONGEST).collect();
        let mark = |is_cut| if is_cut { "…" } else { "" };
        // A value such as "default: 30" means nothing without its owner.
        let owner = passage.under.last().filter(|_| passage.kind == Kind::Data);
        let owner = owner.map_or(String::new(), |owner| format!("{owner} > "));
        Some(
            [
                &owner,
                mark(start > 0),
                &kept,
                mark(start + LONGEST < length),
            ]
            .concat(),
        )
    })
}

pub(super) fn unified(old_page: &str, new_page: &str) -> String {
    let diff = TextDiff::from_lines(old_page, new_page);
    diff.unified_diff()
        .context_radius(2)
        .header("last snapshot", "page")
        .to_string()
}
