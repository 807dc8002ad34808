//! Verifies folder diagrams. Each tree is first placed where most of its entries are real.

use rustc_hash::FxHashMap;

use super::lookup;
use super::removed_path::{self, RemovedPath};
use super::{EXISTS, inventory, shape};
use crate::engine::claims::{Claim, FileContext, Verdict};
use crate::engine::document::diagram::{Diagram, Node};
use crate::engine::finding::{Need, Pattern};
use crate::engine::glob::has_wildcard;
use crate::engine::grading::{Binding, Falsehood, Standing};
use crate::engine::history::Removal;
use crate::engine::path;
use crate::engine::repo::Past;

const MAX_PLACES: usize = 24;
/// Only so many entries are asked where a tree belongs.
const MAX_SAMPLE: usize = 60;
/// Fewer entries that never existed are mistakes, and no pattern.
const PATTERN_ENTRIES: usize = 3;

pub(crate) fn check(cx: &FileContext) -> Vec<Claim> {
    cx.diagrams
        .iter()
        .flat_map(|diagram| check_diagram(cx, diagram))
        .collect()
}

fn check_diagram(cx: &FileContext, diagram: &Diagram) -> Vec<Claim> {
    let nodes = &diagram.nodes;
    let Some(first) = nodes.first() else {
        return Vec::new();
    };
    let mut bases = cx.own_folders();
    bases.extend(cx.named_folders(first.name.start));
    let shared = best_folder(cx, nodes, "", &bases);
    let mut claims = Vec::new();
    // A root and its descendants stand together.
    let mut start = 0;
    for tree in nodes.chunk_by(|_, next| next.parent.is_some()) {
        let placed = Placed::new(cx, tree, start, &bases, &shared);
        claims.extend(placed.claims());
        start += tree.len();
    }
    claims
}

/// Where most entries of one folder never existed, they show what such a folder may hold.
fn excuse_patterns(claims: Vec<(Option<usize>, Claim)>) -> Vec<Claim> {
    let never_was = |claim: &Claim| {
        let falsehood = claim.verdict.falsehood();
        falsehood.is_some_and(|it| it.binding == Binding::Unbound && it.replacements().count() == 0)
    };
    let mut tallies: FxHashMap<Option<usize>, (usize, usize)> = FxHashMap::default();
    for (parent, claim) in &claims {
        let (missing, all) = tallies.entry(*parent).or_default();
        *missing += usize::from(never_was(claim));
        *all += 1;
    }
    let excuse = |(parent, mut claim): (Option<usize>, Claim)| {
        let (missing, all) = tallies[&parent];
        if never_was(&claim) && missing >= PATTERN_ENTRIES && 2 * missing >= all {
            claim.verdict = Verdict::NotAClaim("most entries of its folder never existed");
        }
        claim
    };
    claims.into_iter().map(excuse).collect()
}

/// A folder, and how many of the entries that were asked are real when they are read from it.
#[derive(Clone, Default)]
struct Fit {
    folder: String,
    real: usize,
    asked: usize,
}

impl Fit {
    /// Most entries are real, so the diagram is a picture of this repository and no template.
    fn is_picture(&self) -> bool {
        self.real >= 2 && self.real * 5 >= self.asked * 3
    }
}

fn is_checkable(cx: &FileContext, node: &Node) -> bool {
    let name = cx.document.slice(&node.name);
    !node.is_phrase
        && name.contains(char::is_alphanumeric)
        && shape::lookalike(name).is_none()
        && !name.contains(['*', '?', '{'])
}

/// As `[name].tool.ts` and `<feature>/`. A route's folder has its brackets in the tree too.
fn is_blank(cx: &FileContext, node: &Node) -> bool {
    let name = cx.document.slice(&node.name).trim_matches('/');
    let was_real = || !cx.history.removals_ending_in(name).is_empty();
    name.starts_with(['[', '<']) && cx.tree.ending_in(name).is_empty() && !was_real()
}

/// The folder from which most of `nodes` exist, once `prefix` is taken off their paths.
fn best_folder(cx: &FileContext, nodes: &[Node], prefix: &str, bases: &[String]) -> Fit {
    let tree = cx.tree;
    let checkable = nodes.iter().filter(|node| is_checkable(cx, node));
    let paths: Vec<String> = checkable
        .filter_map(|node| path::join("", path::below(prefix, &node.path)?))
        .take(MAX_SAMPLE)
        .collect();
    let mut folders: Vec<String> = bases.to_vec();
    // An entry with a rare name shows where a tree without a usable root belongs.
    for entry in paths
        .iter()
        .filter(|entry| !entry.is_empty() && !shape::is_common_name(entry))
        .take(6)
    {
        let places = tree.ending_in(entry).into_iter().take(4);
        folders.extend(places.map(|place| {
            place[..place.len() - entry.len()]
                .trim_end_matches('/')
                .to_owned()
        }));
    }
    let fit = |folder: String| {
        let is_real = |entry: &&String| {
            path::join(&folder, entry).is_some_and(|place| cx.repo.exists(&place))
        };
        Fit {
            real: paths.iter().filter(is_real).count(),
            asked: paths.len(),
            folder,
        }
    };
    let fits: Vec<Fit> = folders
        .into_iter()
        .take(MAX_PLACES + bases.len())
        .map(fit)
        .collect();
    // A folder that the text does not suggest must be borne out by more than one entry.
    let credible = fits
        .into_iter()
        .enumerate()
        .filter(|(index, fit)| *index < bases.len() || fit.is_picture());
    let best = credible
        .rev()
        .map(|(_, fit)| fit)
        .max_by_key(|fit| fit.real)
        .unwrap_or_default();
    // A tree that has moved since it was drawn is not made true by its new place.
    let was_drawn_from = |base: &&String| {
        let root = nodes
            .first()
            .filter(|root| root.has_children && prefix.is_empty());
        root.is_some_and(|root| {
            let removal = path::join(base, &root.path).and_then(|place| cx.history.removal(&place));
            removal
                .is_some_and(|removal| cx.standing(&root.name, removal.age) > Standing::Afterwards)
        })
    };
    let mut guessed = bases.iter().filter(|_| !bases.contains(&best.folder));
    let folder = guessed.find(was_drawn_from).unwrap_or(&best.folder).clone();
    Fit { folder, ..best }
}

/// Where an entry is now, and where the diagram has it. They differ below a renamed folder.
#[derive(Clone)]
struct Place {
    now: String,
    drawn: String,
}

impl Place {
    fn at(folder: &str) -> Self {
        Self {
            now: folder.to_owned(),
            drawn: folder.to_owned(),
        }
    }
}

/// One root and its descendants, with the place of the root in the repository.
struct Placed<'a> {
    cx: &'a FileContext<'a>,
    nodes: &'a [Node],
    /// The index of the root in its diagram.
    start: usize,
    /// The folder that holds the root, or that the root is another name for.
    folder: String,
    root_is_alias: bool,
    is_picture: bool,
    /// Whether folders end in a slash, so that a bare name with children is a label.
    marks_folders: bool,
    /// Whether it has blanks to fill in, and so draws what any such project holds.
    is_layout: bool,
}

impl<'a> Placed<'a> {
    fn new(
        cx: &'a FileContext<'a>,
        nodes: &'a [Node],
        start: usize,
        bases: &[String],
        shared: &Fit,
    ) -> Self {
        let root = &nodes[0];
        let mut placed = Self {
            cx,
            nodes,
            start,
            folder: shared.folder.clone(),
            root_is_alias: false,
            is_picture: shared.is_picture(),
            is_layout: nodes.iter().filter(|it| is_blank(cx, it)).count() >= PATTERN_ENTRIES,
            marks_folders: nodes[1..]
                .iter()
                .any(|node| node.has_children && cx.document.slice(&node.name).ends_with('/')),
        };
        let is_outside = root.path.starts_with(['~', '$'])
            || (shape::lookalike(&root.path).is_some() && root.path.contains('/'));
        if nodes.len() == 1 || is_outside {
            return placed;
        }
        let mut parents = vec![shared.folder.clone()];
        parents.extend_from_slice(bases);
        let named = best_folder(cx, nodes, "", &parents);
        let was_removed = || {
            path::join(&named.folder, &root.path)
                .is_some_and(|place| cx.history.removal(&place).is_some())
        };
        // The root may be the repository's name, `.`, or the name of the package that the file is in.
        let alias = best_folder(cx, &nodes[1..], &root.path, bases);
        let is_alias = alias.real > named.real
            && alias.is_picture()
            // What a build writes has the layout of its source.
            && !bases.iter().filter_map(|base| path::join(base, &root.path)).any(|place| lookup::is_supplied_locally(cx, &place))
            && (bases.contains(&alias.folder) || !was_removed());
        let is_title = root.is_phrase
            || matches!(root.path.as_str(), "" | ".")
            || root
                .path
                .eq_ignore_ascii_case(path::file_name(cx.repo.name()));
        placed.root_is_alias = is_alias || (is_title && alias.real >= named.real);
        let fit = if placed.root_is_alias { alias } else { named };
        // A root such as `your-app/` announces the layout of any project.
        let is_generic = placed.root_is_alias
            && !is_title
            && (root.path == "project" || shape::is_placeholder(&root.path));
        // Packages are alike, so another one's files may fit a nested file's diagram by chance.
        let is_near =
            bases.contains(&fit.folder) || path::below(&cx.file.home, &fit.folder).is_some();
        placed.is_picture = is_near
            && !is_generic
            && (fit.is_picture() || (placed.is_picture && fit.folder == shared.folder));
        placed.folder = fit.folder;
        placed
    }

    fn claims(&self) -> Vec<Claim> {
        // Where each node's children are looked for. `None` when nothing can be said of them.
        let mut places: Vec<Option<Place>> = Vec::new();
        let top = Place::at(&self.folder);
        let mut claims = Vec::new();
        for node in self.nodes {
            let parent = node.parent.map_or(Some(&top), |parent| {
                places.get(parent.checked_sub(self.start)?)?.as_ref()
            });
            let (verdict, place) = match parent {
                _ if node.parent.is_none() && self.root_is_alias => (None, Some(top.clone())),
                Some(parent) => self
                    .entry(node, parent)
                    .map_or((None, None), |(claim, place)| (Some(claim), place)),
                None => (None, None),
            };
            claims.extend(verdict.map(|claim| (node.parent, claim)));
            places.push(place);
        }
        excuse_patterns(claims)
    }

    fn entry(&self, node: &Node, parent: &Place) -> Option<(Claim, Option<Place>)> {
        let (cx, document) = (self.cx, self.cx.document);
        let name =
            Some(document.slice(&node.name)).filter(|name| name.contains(char::is_alphanumeric))?;
        let claim =
            |verdict: Verdict| Claim::new(node.name.clone(), Pattern::Path, EXISTS, verdict);
        let place = Place {
            now: path::join(&parent.now, name)?,
            drawn: path::join(&parent.drawn, name)?,
        };
        if let Some(verdict) = lookup::presence(cx, &place.now) {
            // What is drawn below a file is what it holds or calls.
            let is_file = cx.tree.get(&place.now).is_some_and(|entry| entry.is_file());
            return Some((claim(verdict), Some(place).filter(|_| !is_file)));
        }
        // The lines of a sketch need not all start in the same folder.
        let mut starts = cx
            .own_folders()
            .into_iter()
            .filter(|_| node.parent.is_none());
        let from_own =
            starts.find_map(|folder| path::join(&folder, name).filter(|real| cx.repo.exists(real)));
        let shortened = lookup::with_extension(cx, &place.now).filter(|_| !name.ends_with('/'));
        if let Some(real) = from_own.as_deref().or(shortened) {
            return Some((claim(lookup::exists(real)), Some(Place::at(real))));
        }
        let lookalike = shape::lookalike(name)
            .or((!is_checkable(self.cx, node)).then_some("it is a label or a pattern"));
        let is_local =
            || lookup::is_supplied_locally(cx, &place.now).then_some(lookup::SUPPLIED_LOCALLY);
        if let Some(reason) = lookalike.or_else(is_local) {
            return Some((claim(Verdict::NotAClaim(reason)), None));
        }
        let is_own_picture = self.is_picture && !self.cx.file.may_describe_other_projects();
        let is_meant = |removal: &Removal| {
            is_own_picture || cx.standing(&node.name, removal.age) > Standing::Afterwards
        };
        if let Some(removal) = cx
            .history
            .removal(&place.now)
            .or_else(|| cx.history.removal(&place.drawn))
            .filter(is_meant)
        {
            if removed_path::is_scratch(cx, &removal) {
                return Some((claim(Verdict::NotAClaim(removed_path::SCRATCH)), None));
            }
            let went_along = |child: &Node| {
                let inner = path::below(&node.path, &child.path).filter(|inner| !inner.is_empty());
                inner
                    .and_then(|inner| cx.history.removal(&path::join(&removal.path, inner)?))
                    .is_some()
            };
            // Beside entries that never existed, it may be a layout to follow. A change alone
            // cannot tell those from earlier drift, which is the likelier only in a guide.
            let never_was = |other: &Node| {
                let place = path::join(&parent.now, document.slice(&other.name));
                (cx.repo.past() == Past::Commits || !cx.file.is_guide())
                    && other.parent == node.parent
                    && is_checkable(cx, other)
                    && place
                        .is_some_and(|it| !cx.repo.exists(&it) && cx.history.removal(&it).is_none())
            };
            let is_placed = self.is_picture
                || (removal.path.contains('/')
                    && !self.nodes.iter().take(MAX_SAMPLE).any(never_was))
                || self.nodes.iter().take(MAX_SAMPLE).any(went_along);
            let removed = RemovedPath::of(cx, removal);
            // A name with no folder above it still fits a file that has only moved.
            let is_still_named = node.parent.is_none()
                && !node.has_children
                && !self.is_picture
                && (removed.successor.as_ref()).is_some_and(|new| path::ends_with(new, name));
            let write = |new: &str| {
                let is_in_place = node.parent.is_none() || path::below(&parent.now, new).is_some();
                is_in_place.then(|| removed_path::respell(cx, name, &parent.now, new))?
            };
            let mut falsehood = removed.falsehood(
                if is_placed && !is_still_named && !self.is_layout {
                    Binding::Exact
                } else {
                    Binding::Loose
                },
                write,
            );
            let is_removable = removed.left_no_trace
                && !node.has_children
                && node.parent.is_some()
                && !cx.file.may_describe_other_projects()
                && cx.tree.is_folder(&parent.drawn);
            let removal = is_removable
                .then(|| inventory::leaf(document, &node.name, &node.note))
                .flatten();
            // Entries below a renamed folder are checked where it went, since one fix mends them all.
            let now = removed
                .successor
                .clone()
                .filter(|_| falsehood.fix.is_some())
                .unwrap_or(place.now);
            // Under the new name they would be entries that never existed, which prove little.
            if falsehood.fix.is_some() && self.mostly_stayed_behind(node, &place.drawn, &now) {
                falsehood = falsehood.fixed(None).needing(Need::Entries);
                falsehood.evidence += ", without most of the entries below it";
            }
            return Some((
                Claim {
                    removal,
                    ..claim(falsehood.into())
                },
                Some(Place { now, ..place }),
            ));
        }
        // Diagrams skip levels, such as the folders of a Java package.
        let mut deeper = cx.tree.ending_in(name.trim_matches('/'));
        deeper.retain(|real| path::below(&parent.now, real).is_some());
        Some(match deeper.iter().min_by_key(|real| real.len()) {
            Some(real) => (
                claim(lookup::exists(real)),
                (deeper.len() == 1).then(|| Place::at(real)),
            ),
            None => (claim(self.never_there(node, &parent.now, &place.now)), None),
        })
    }

    /// Whether most of what is drawn below `folder`, and was in `old`, is not in `new`.
    fn mostly_stayed_behind(&self, folder: &Node, old: &str, new: &str) -> bool {
        let followed = |node: &Node| {
            let inner = path::below(&folder.path, &node.path).filter(|it| !it.is_empty())?;
            let is_there = self.cx.repo.exists(&path::join(new, inner)?);
            (is_there || self.cx.history.removal(&path::join(old, inner)?).is_some())
                .then_some(is_there)
        };
        let all: Vec<bool> = self
            .nodes
            .iter()
            .filter_map(followed)
            .take(MAX_SAMPLE)
            .collect();
        2 * all.iter().filter(|it| !**it).count() > all.len()
    }

    fn never_there(&self, node: &Node, parent: &str, place: &str) -> Verdict {
        let (cx, document) = (self.cx, self.cx.document);
        let name = document.slice(&node.name);
        if !self.is_picture {
            return Verdict::NotAClaim("the diagram is no picture of this repository");
        } else if !(shape::is_clearly_path(name) || (node.has_children && !self.marks_folders))
            || shape::is_placeholder(name)
            || has_wildcard(name)
        {
            return Verdict::NotAClaim("it is a label or a made-up name");
        } else if shape::is_shorthand(name) {
            return Verdict::NotAClaim(lookup::SHORTHAND);
        } else if cx.gitignores.reaches_into(place) {
            return Verdict::NotAClaim(lookup::SUPPLIED_LOCALLY);
        }
        // What a folder that is planned or optional holds is planned or optional too.
        let above = |node: &&Node| self.nodes.get(node.parent?.checked_sub(self.start)?);
        let mut line = std::iter::successors(Some(node), above).take(MAX_SAMPLE);
        if let Some(reason) = line.find_map(|it| cx.excuse(&it.name, Pattern::Path)) {
            return Verdict::NotAClaim(reason);
        }
        let evidence = lookup::absence_evidence(cx, place);
        match lookup::near_miss(cx, place) {
            Some(miss) => miss
                .falsehood(cx, place, |real| {
                    removed_path::respell(cx, name, parent, real)
                })
                .into(),
            None if node.parent.is_none() && node.has_children || !cx.repo.exists(parent) => {
                lookup::unproven(&evidence)
            }
            None => Falsehood {
                subject: Some(place.to_owned()),
                ..Falsehood::absent(evidence)
            }
            .into(),
        }
    }
}
