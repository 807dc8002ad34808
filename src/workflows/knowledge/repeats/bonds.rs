//! Binds each statement to the part of the page that it most resembles, whether that changed or not.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::super::compare::Revision;
use super::super::passages::{Kind, Passage};
use super::Repeats;
use super::index::{Index, best};

/// A table, list, object or code block of the old page (0) or the new one (1).
pub(super) type Part = (usize, Kind, usize);

/// Each figure is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Bond {
    /// How well it matches a passage that stayed as it was, and so is as right as before.
    pub kept: f64,
    /// How firmly it is bound to a section with a change.
    pub section: f64,
    /// The same for a part with a change.
    pub part: Option<(Part, f64)>,
}

pub(super) struct Bonds {
    /// One for each statement.
    pub all: Vec<Bond>,
    pub revisions: HashMap<Part, Vec<Revision>>,
}

impl Bonds {
    pub(super) fn new(repeats: &Repeats, revised: &[Revision]) -> Self {
        let comparison = repeats.comparison;
        let pages = [&comparison.old, &comparison.new];
        let part = |page: usize, it: &Passage| (page, it.kind, it.group);
        let (mut revisions, mut sections) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for &revision in revised {
            for (page, index) in [revision.old, revision.new].into_iter().enumerate() {
                if let Some(passage) = index.map(|it| &pages[page][it]) {
                    sections.insert(&passage.under);
                    let own = revisions.entry(part(page, passage)).or_default();
                    own.push(revision);
                }
            }
        }
        revisions.retain(|it, _| !matches!(it.1, Kind::Prose | Kind::Heading));
        let came: HashSet<usize> = revised.iter().filter_map(|it| it.new).collect();
        let terms = repeats.earlier.iter().chain(&repeats.later);
        let index = Index::new(repeats, terms.map(|it| &it.all));
        // By the index's number: whether it stayed, whether its section changed, and its part if that did.
        let mut places: Vec<(bool, bool, Option<Part>)> = Vec::new();
        for (page, passages) in pages.into_iter().enumerate() {
            places.extend(passages.iter().enumerate().map(|(at, it)| {
                let own = Some(part(page, it)).filter(|own| revisions.contains_key(own));
                (
                    page == 1 && !came.contains(&at),
                    sections.contains(&it.under),
                    own,
                )
            }));
        }
        let bind = |terms: &BTreeSet<String>| {
            let alike = index.likenesses(terms);
            let alike = || alike.iter().map(|(&at, &value)| (places[at], value));
            let most = alike().map(|it| it.1).fold(0.01, f64::max);
            // Less so far as a passage elsewhere is more like it.
            let firmness = |value: f64| value * value / most;
            let kept = alike().filter(|it| it.0.0).map(|it| it.1);
            let section = alike().filter(|it| it.0.1).map(|it| it.1);
            Bond {
                kept: kept.fold(0.0, f64::max),
                section: firmness(section.fold(0.0, f64::max)),
                part: best(alike().filter_map(|it| Some((it.0.2?, firmness(it.1))))),
            }
        };
        let all = repeats.statements.iter().map(|it| bind(&it.terms.all));
        Self {
            all: all.collect(),
            revisions,
        }
    }
}
