//! Instructions and skills that exist twice, and what one copy has that the other lacks.
//!
//! History says which files were copies, and their last agreement is the base of a merge.

mod adapted;
mod amid;
mod blocks;
mod bundles;
mod evidence;
mod files;
mod guard;
mod intent;
mod likeness;
mod lines;
mod losses;
mod mirror;
mod needs;
mod own_lines;
mod paragraphs;
mod past;
mod replay;
mod reverts;
mod skills;
mod upkeep;
mod versions;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

pub(crate) use intent::Sign;
pub(crate) use likeness::{differ_in_tool, is_same};
pub use losses::Losses;
pub(crate) use needs::built;
pub(crate) use skills::{is_left_behind, is_litter_in};
pub(crate) use wording::{CHECK, quote, quote_difference};

use super::finding::Finding;
use super::known::tools::{self, FileKind};
use super::path;
use super::repo::Repo;
use super::suppressions::IgnoreRule;
use super::text::{Span, Text};
use past::Past;

/// These add to a folder's instructions, or stand in for them, on purpose.
const PERSONAL: [&str; 2] = ["CLAUDE.local.md", "AGENTS.override.md"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Instructions,
    Skill,
}

/// Files, or folders of a skill, that are copies of each other.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Copies {
    pub kind: Kind,
    pub paths: BTreeSet<String>,
}

/// Two copies of a file or a skill that are out of step. Wherever there are two of something, the
/// order is that of `paths`.
#[derive(Clone, Debug)]
pub(crate) struct Lag {
    /// One of them may not exist.
    pub paths: [String; 2],
    /// The age of their last agreement, and how evidence names it.
    pub agreed: (usize, String),
    pub agreement: Agreement,
    pub differences: Vec<Difference>,
    /// Changes of spacing, by who made them. They are carried only along with others.
    pub spacing: Vec<(usize, [Mend; 2])>,
}

/// How far two copies agreed, when they last did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Agreement {
    Whole,
    /// Each had lines of its own.
    SharedText,
    /// They differed where the history at hand begins, so one may have been behind already.
    Unseen,
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub finding: Finding,
    /// The copy that changed. `None` if both did.
    pub leader: Option<usize>,
    pub hold: Option<Hold>,
    /// What each copy has here, where the difference is one of lines.
    pub excerpts: Option<[Excerpt; 2]>,
    /// What makes each copy agree with the other.
    pub mends: [Mend; 2],
    /// Whether it is a conflict in which each copy only added lines, so that both can be kept.
    pub can_join: bool,
    /// For the old name of a renamed skill: the folder that must be there before it goes.
    pub successor: Option<String>,
    /// The files of the edited folder of skills that the edit names, and that the other has yet to get.
    pub needs: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Excerpt {
    /// Of the first line, or of the line before which the other copy's would stand.
    pub line: usize,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Mend {
    Splice(Vec<(Span, String)>),
    /// The file or folder becomes what the other is, or is deleted like it.
    Whole,
}

/// Why a difference is not carried unasked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Conflict,
    /// Most of the text is gone from one copy, which may mean that it is no longer meant as one.
    Rewritten,
    /// A skill was deleted from one folder, perhaps only so that it exists once.
    Deleted,
    /// Nothing shows that the edit is meant for both copies.
    Unsure(Sign),
    /// With the notice that names the generator or the upstream.
    Generated(String),
    Unwritable(String),
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub copies: Vec<Copies>,
    pub lags: Vec<Lag>,
    /// The files whose text is not that of a copy, be they in step or not.
    pub differing: BTreeSet<String>,
    /// Each file that could not be compared, with the cause.
    pub notes: BTreeSet<String>,
}

/// How much a survey may ask of history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// A shallow clone that ends too soon is marked as such.
    Whole,
    /// For advice: only the commits at hand, and only for files that still resemble each other.
    AtHand,
}

/// By path: what a sync that is not committed yet left in a file.
pub(crate) type Synced = BTreeMap<String, Arc<Text>>;

/// A difference whose finding one of `ignores` matches is meant, and left out.
/// Two files, or two folders of a skill, are compared only if one `is_wanted`.
pub(crate) fn survey(
    repo: &dyn Repo,
    reach: Reach,
    ignores: &[IgnoreRule],
    synced: &Synced,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Survey {
    let (past, mut survey) = (Past::new(repo, reach, synced), Survey::default());
    for group in instructions(repo).values() {
        let mut in_step = Vec::new();
        for paths in pairs(group).filter(|paths| paths.iter().any(|it| is_wanted(it))) {
            let (paths, known) = (paths.map(|it| *it), survey.lags.len());
            if files::compare(&past, paths, Kind::Instructions, &mut survey) {
                survey.join(Kind::Instructions, paths);
                if survey.lags[known..]
                    .iter()
                    .all(|it| it.differences.is_empty())
                {
                    in_step.extend([paths, [paths[1], paths[0]]]);
                }
            }
        }
        // A file that took another's whole text has that one's own lines, which are no edit for a third.
        survey.lags.retain(|lag| {
            !in_step.iter().any(|&[third, source]| {
                (0..2).any(|side| {
                    lag.paths[side] == third
                        && versions::was_replaced(&past, [&lag.paths[1 - side], source])
                })
            })
        });
    }
    let is_ignored = |it: &Difference| ignores.iter().any(|rule| rule.matches(&it.finding));
    skills::compare(&past, is_wanted, &|it| !is_ignored(it), &mut survey);
    for lag in &mut survey.lags {
        if lag.differences.extract_if(.., |it| is_ignored(it)).count() > 0 {
            lag.spacing.clear();
        }
    }
    survey.lags.retain(|lag| !lag.differences.is_empty());
    upkeep::hold_for_the_given_up(&past, &mut survey.lags);
    evidence::hold_for_every_source(&mut survey.lags);
    for lag in &mut survey.lags {
        guard::protect(&past, lag);
        paragraphs::hold_parts(&past, lag);
    }
    bundles::hold_together(repo, &mut survey.lags);
    survey.lags.iter_mut().for_each(bundles::point_to_causes);
    survey
}

impl Survey {
    fn join(&mut self, kind: Kind, pair: [&str; 2]) {
        let has_one = |set: &mut Copies| pair.iter().any(|path| set.paths.contains(*path));
        let known = self
            .copies
            .extract_if(.., has_one)
            .flat_map(|set| set.paths);
        let paths = known.chain(pair.map(str::to_owned)).collect();
        self.copies.push(Copies { kind, paths });
    }
}

/// The folder of the skill that holds this path, if it lies in a tool's folder of skills.
pub(crate) fn skill_of<'a>(repo: &dyn Repo, file: &'a str) -> Option<&'a str> {
    let (root, _) = skills::split(file)?;
    let inside = path::ancestors(file).take_while(|folder| folder.len() > root.len());
    let has_manifest = |folder: &&str| repo.tree().get(&skills::manifest(folder)).is_some();
    inside.filter(has_manifest).last()
}

/// The folder of skills that holds this path, or else the path itself.
pub(crate) fn root_of(place: &str) -> &str {
    skills::split(place).map_or(place, |(root, _)| root)
}

/// The folder whose work a file of instructions or a skill guides.
pub(crate) fn home(place: &str) -> &str {
    match (skills::split(place), tools::in_tool_folder(place)) {
        (Some((root, _)), _) => skills::home(root),
        // `.claude/plans/CLAUDE.md` is about the plans.
        (_, Some((_, inner))) if inner.contains('/') => path::parent(place),
        _ => tools::home(place),
    }
}

/// The same for a file and for all that may be compared with it.
pub(crate) fn family(place: &str) -> (&str, &str) {
    let inner = skills::split(place).and_then(|(_, inner)| inner.split('/').next());
    (home(place), inner.unwrap_or_default())
}

/// By the folder that they guide.
fn instructions(repo: &dyn Repo) -> BTreeMap<&str, Vec<&str>> {
    let mut by_home: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for entry in repo.tree().entries() {
        let (file, name) = (entry.path.as_str(), path::file_name(&entry.path));
        if (name.ends_with(".md") || name.starts_with('.'))
            && entry.is_file()
            && !PERSONAL.contains(&name)
            && tools::classify(file) == Some(FileKind::Instructions)
            && skills::split(file).is_none()
        {
            by_home.entry(home(file)).or_default().push(file);
        }
    }
    by_home
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = [&T; 2]> {
    let with_later = |(index, one)| items[index + 1..].iter().map(move |other| [one, other]);
    items.iter().enumerate().flat_map(with_later)
}
