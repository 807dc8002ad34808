//! Looks for a written path in the tree.

use unicode_normalization::UnicodeNormalization;

use super::shape;
use crate::engine::claims::Verdict;
use crate::engine::grading::{Binding, Falsehood};
use crate::engine::path;
use crate::engine::repo::Resolved;
use crate::engine::repo_context::RepoContext;

pub(crate) const SHORTHAND: &str = "it is short for a longer name, or for several";
pub(crate) const SUPPLIED_LOCALLY: &str = "git ignores it, or it is supplied locally";
/// No larger folder is searched for a similar name.
const MAX_SIBLINGS: usize = 2_000;

/// A written path, taken from one folder.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub base: String,
    pub path: String,
}

pub(crate) fn readings(bases: &[String], text: &str) -> Vec<Reading> {
    let mut readings: Vec<Reading> = Vec::new();
    for base in bases {
        if let Some(path) =
            path::join(base, text).filter(|path| readings.iter().all(|known| known.path != *path))
        {
            readings.push(Reading {
                base: base.clone(),
                path,
            });
        }
    }
    readings
}

/// The verdict on a path that is there, or that lies where nothing can be seen. `None` if it is missing.
pub(crate) fn presence(cx: &RepoContext, place: &str) -> Option<Verdict> {
    match cx.repo.resolve(place) {
        Resolved::Found(_) => Some(exists(place)),
        Resolved::InSubmodule => Some(Verdict::Unverifiable(format!(
            "{place} lies in a submodule"
        ))),
        Resolved::Outside => Some(Verdict::Unverifiable(format!(
            "{place} lies behind a link that leaves the repository"
        ))),
        Resolved::Missing(_) => is_composed_otherwise(cx, place).then(|| {
            Verdict::Unverifiable(format!(
                "{place} is there, but its letters are stored in another Unicode form (NFC or NFD), \
                 which macOS takes for the same name and Linux does not"
            ))
        }),
    }
}

/// Whether a real path looks the same, with `é` as one character where this has two, or the reverse.
fn is_composed_otherwise(cx: &RepoContext, place: &str) -> bool {
    let step = |folder: String, name: &str| {
        let forms = [name.to_owned(), name.nfc().collect(), name.nfd().collect()];
        let mut places = forms.iter().filter_map(|form| path::join(&folder, form));
        places.find(|place| cx.repo.exists(place))
    };
    !place.is_ascii() && place.split('/').try_fold(String::new(), step).is_some()
}

/// The file that `place` is short for. Imports, class names and routes leave the extension out.
pub(crate) fn with_extension<'a>(cx: &RepoContext<'a>, place: &str) -> Option<&'a str> {
    let (entries, stem) = (cx.tree.entries(), format!("{place}."));
    let later = &entries[entries.partition_point(|entry| entry.path < stem)..];
    let mut files = later
        .iter()
        .map(|entry| entry.path.as_str())
        .take_while(|file| file.starts_with(&stem));
    let is_ending = |file: &&str| {
        !file[stem.len()..].contains('/')
            && !crate::engine::known::files::is_test(&file[path::parent(file).len()..])
    };
    files
        .find(is_ending)
        .filter(|_| !shape::has_file_extension(place))
}

/// Whether a real name goes on from there, as `adr/0007-queues.md` does from `adr/0007`, and
/// `cart_test.rb` from `cart`.
pub(crate) fn starts_a_name(cx: &RepoContext, place: &str) -> bool {
    let stem = path::without_extension(place);
    let start = match path::file_name(stem) {
        name if name.starts_with(char::is_numeric) && name.ends_with(char::is_numeric) => stem,
        _ => place,
    };
    let entries = cx.tree.entries();
    ['-', '_', ' '].into_iter().any(|separator| {
        let prefix = format!("{start}{separator}");
        let next = entries.get(entries.partition_point(|entry| entry.path < prefix));
        next.is_some_and(|entry| entry.path.starts_with(&prefix))
    })
}

pub(crate) fn exists(place: &str) -> Verdict {
    Verdict::Holds(format!(
        "{} exists",
        folder_label(place).trim_end_matches('/')
    ))
}

/// A folder as evidence names it.
pub(crate) fn folder_label(folder: &str) -> String {
    if folder.is_empty() {
        "the repository's root".to_owned()
    } else {
        format!("{folder}/")
    }
}

/// The deepest folder of `place` that exists.
pub(crate) fn real_part<'a>(cx: &RepoContext, place: &'a str) -> &'a str {
    path::ancestors(path::parent(place))
        .find(|folder| cx.repo.exists(folder))
        .unwrap_or_default()
}

/// "docs/ has no setup.md".
pub(crate) fn absence_evidence(cx: &RepoContext, place: &str) -> String {
    let real = real_part(cx, place);
    format!(
        "{} has no {}",
        folder_label(real),
        path::below(real, place).unwrap_or(place)
    )
}

pub(crate) fn unproven(evidence: &str) -> Verdict {
    Verdict::Unverifiable(format!(
        "{evidence}, and nothing shows that it is meant to be there"
    ))
}

pub(crate) enum NearMiss {
    /// Letter case, or `.js` for `.ts`: there is no doubt which file is meant.
    Spelling(String),
    Similar(String),
}

impl NearMiss {
    /// `write` spells a path of the repository as the text would.
    pub(crate) fn falsehood(
        &self,
        cx: &RepoContext,
        place: &str,
        write: impl Fn(&str) -> Option<String>,
    ) -> Falsehood {
        let evidence = absence_evidence(cx, place);
        match self {
            Self::Spelling(real) => {
                let absent = Falsehood::absent(format!("{evidence}; it is spelt {real}"));
                let is_case = real.eq_ignore_ascii_case(place);
                let binding = if is_case {
                    Binding::LetterCase
                } else {
                    Binding::Unbound
                };
                absent.bound(binding).fixed(write(real))
            }
            Self::Similar(real) => {
                Falsehood::absent(format!("{evidence}; {real} is similar")).guessing(write(real))
            }
        }
    }
}

/// A real path that differs from `place` only by a typo in one segment.
pub(crate) fn near_miss(cx: &RepoContext, place: &str) -> Option<NearMiss> {
    if let Some(real) = other_spelling(cx, place) {
        return Some(NearMiss::Spelling(real));
    }
    let (missing, rest) = first_missing(cx, place);
    let siblings = cx.tree.each_child(path::parent(missing)).take(MAX_SIBLINGS);
    siblings
        .filter(|sibling| shape::is_near_miss(path::file_name(missing), sibling.name))
        .map(|sibling| format!("{}{rest}", sibling.path))
        .find(|real| cx.tree.contains(real))
        .map(NearMiss::Similar)
}

/// The only real path that is `place` in other letter case, or with a related extension.
pub(crate) fn other_spelling(cx: &RepoContext, place: &str) -> Option<String> {
    let alike = cx.tree.ending_in_any_case(place);
    if let Some(real) = only(alike.filter(|real| real.len() == place.len())) {
        return Some(real.to_owned());
    }
    let (missing, rest) = first_missing(cx, place);
    let stem = path::without_extension(missing);
    let related = shape::related_extensions(missing).map(|end| format!("{stem}.{end}{rest}"));
    only(related.filter(|real| cx.tree.contains(real)))
}

/// `place` up to the end of its first segment that does not exist, and the rest.
fn first_missing<'a>(cx: &RepoContext, place: &'a str) -> (&'a str, &'a str) {
    let missing = path::below(real_part(cx, place), place).unwrap_or(place);
    let rest = missing.find('/').map_or(0, |slash| missing.len() - slash);
    place.split_at(place.len() - rest)
}

pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The only other place with this name, if its path just adds or drops folders.
pub(crate) fn only_namesake<'a>(cx: &RepoContext<'a>, place: &str) -> Option<&'a str> {
    let name = path::file_name(place);
    let holds_in_order = |long: &str, short: &str| {
        let mut segments = long.split('/');
        short
            .split('/')
            .all(|wanted| segments.any(|segment| segment == wanted))
    };
    let namesakes = cx.tree.ending_in_any_case(name);
    only(namesakes.filter(|real| real.ends_with(name))).filter(|real| {
        !shape::is_common_name(name) && (holds_in_order(real, place) || holds_in_order(place, real))
    })
}

/// Whether a build or a person's own set-up is meant to supply it: git ignores it, it has a sample,
/// or it is named as `CLAUDE.local.md` is.
pub(crate) fn is_supplied_locally(cx: &RepoContext, place: &str) -> bool {
    let stem = path::without_extension(place);
    let has_sample = ["example", "sample", "template", "dist", "in"]
        .iter()
        .any(|mark| {
            let inside = format!("{stem}.{mark}{}", &place[stem.len()..]);
            cx.tree
                .get(&format!("{place}.{mark}"))
                .or(cx.tree.get(&inside))
                .is_some()
        });
    has_sample
        || path::extension(stem) == Some("local")
        || place
            .split('/')
            .any(|segment| matches!(segment, "node_modules" | ".git"))
        || cx.gitignores.covers(place)
        || (!shape::has_file_extension(place) && cx.gitignores.covers(&format!("{place}/any")))
}
