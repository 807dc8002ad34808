//! Where a path that is gone may be now.

mod likeness;
mod successors;
mod topic;

use crate::engine::claims::paths::{removed_path, shape};
use crate::engine::document::Document;
use crate::engine::finding::LeadKind::{Candidates, Caution, Contents};
use crate::engine::finding::{Finding, Lead, Pattern, Sequel};
use crate::engine::grading::{self, Falsehood};
use crate::engine::history::Fate;
use crate::engine::known::files::is_test;
use crate::engine::known::tools::config_format;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo_context::RepoContext;
use crate::engine::runs::spelling;
use crate::engine::text::find_whole;
pub(crate) use topic::home_of;
use topic::topic_folder;

/// More files of one name are a kind of file.
const MAX_NAMESAKES: usize = 5;
/// No more names are gathered for one lead.
const MAX_NAMES: usize = 200;
const MAX_SEARCHED: usize = 2_000;
/// A shorter word is in two names by chance.
const TELLING_LENGTH: usize = 4;

/// In bytes. Of a fuller folder, the names most like the lost one are shown.
const LONGEST_LISTING: usize = 320;

/// A path that is not there.
pub(super) struct Lost<'a> {
    cx: &'a RepoContext<'a>,
    document: &'a Document,
    /// From the root.
    pub old: String,
    /// The folder that a link or an import is read from.
    origin: Option<&'a str>,
    /// The age of the step that removed it, if it ever was there.
    pub removed: Option<usize>,
}

pub(super) fn add(
    cx: &RepoContext,
    document: &Document,
    falsehood: &Falsehood,
    finding: &mut Finding,
) {
    let Some(lost) = Lost::of(cx, document, finding) else {
        return;
    };
    let old = &lost.old;
    let removal = falsehood.step.and_then(|_| cx.history.removal(old));
    finding.moved_to = match removal.as_ref().map(|it| cx.history.fate(it)) {
        Some(Fate::Renamed(new)) if !grading::is_put_away(old, &new) => Some(new),
        _ => None,
    };
    lost.keep_bare(finding);
    // A folder that was shared out resembles the one above it, which names none of its pieces.
    let is_above = |new: &String| path::below(new.trim_end_matches('/'), old).is_some();
    if finding.is_likely() && finding.suggestions.first().is_some_and(is_above) {
        finding.suggestions.remove(0);
        finding.sequel = Some(Sequel::Replaced);
    }
    finding.leads.extend(lost.gone_beside(finding));
    if let Some(new) = finding.moved_to.clone() {
        return lost.add_siblings(&new, finding);
    }
    let pieces = falsehood.step.map(|age| cx.history.heirs(old, age));
    let namesakes = lost.namesakes();
    finding.heirs = lost.heirs(pieces.unwrap_or_default(), namesakes.is_empty());
    // Agent config may read its paths from another folder than the root.
    let is_placed = falsehood.subject.is_some() || config_format(&finding.file).is_none();
    let successor = lost.successor(&namesakes, &finding.heirs);
    if let Some(new) = successor.filter(|_| is_placed && finding.suggestions.is_empty()) {
        match lost.edit_to(&new, finding) {
            Some(Mend::Text(written)) => finding.suggestions.push(written),
            Some(_) => finding.moved_to = Some(new),
            None => {}
        }
    }
    let folder = lost.surviving_folder();
    let (akin, wordier) = (lost.added_akin(), lost.wordier(folder));
    if finding.suggestions.is_empty() && finding.moved_to.is_none() {
        let is_new = |it: &&str| lost.removed.is_some_and(|age| !existed(cx, age + 1, it));
        let sequel = match namesakes[..] {
            [only] if lost.is_same_folder(only) => Some(
                lost.edit_to(only, finding)
                    .map_or(Sequel::Replaced, Sequel::Edit),
            ),
            _ => {
                let is_folder = |it: &&str| cx.tree.is_folder(it) && !is_test(it);
                let has_namesake =
                    !shape::is_common_name(lost.name()) && namesakes.iter().any(is_folder);
                let is_renamed = !wordier.is_empty() && wordier.iter().all(is_new);
                (has_namesake || is_renamed || !akin.is_empty()).then_some(Sequel::Replaced)
            }
        };
        finding.sequel = sequel.or(finding.sequel.take());
    }
    let mut seen = finding.heirs.clone();
    for (label, mut places) in [
        ("Of the same name today", namesakes),
        ("Added by that commit, with a like name", akin),
        ("With all its words today", wordier),
        ("Added nearby by that commit", lost.added_nearby(folder)),
        ("Of a like name today", lost.lookalikes(folder)),
        ("Beside it, and not yet named here", lost.unnamed_siblings()),
    ] {
        places.retain(|it| *it != document.path && !seen.iter().any(|known| known == it));
        let places: Vec<String> = places.into_iter().map(str::to_owned).collect();
        seen.extend(places.iter().cloned());
        finding
            .leads
            .extend(Lead::new(Candidates, label, None, places));
    }
    let mut around = contents(cx, folder);
    if let Some(lead) = &mut around {
        let length: usize = lead.texts.iter().map(String::len).sum();
        let (own, is_long) = (name_words(lost.name()), length > LONGEST_LISTING);
        lead.texts.sort_by_cached_key(|it| {
            let is_alike = name_words(it).iter().any(|word| own.contains(word));
            (is_test(it) != is_test(lost.name()), is_long && !is_alike)
        });
        let mut length = 0;
        let fitting = lead.texts.iter().take_while(|it| {
            length += it.len();
            length <= LONGEST_LISTING
        });
        let shown = fitting.count().max(1);
        if lead.texts.len() > shown + 1 {
            let more = cx.tree.each_child(folder).count() - shown;
            lead.texts.truncate(shown);
            lead.texts.push(format!("and {more} more"));
        }
    }
    finding.leads.extend(around);
}

impl<'a> Lost<'a> {
    pub(super) fn of(
        cx: &'a RepoContext<'a>,
        document: &'a Document,
        finding: &Finding,
    ) -> Option<Self> {
        let (written, beside) = (finding.claim.as_str(), path::parent(&document.path));
        let is_rooted =
            written.starts_with('/') || document.content()[..finding.span.start].ends_with("mdc:");
        let is_address = matches!(finding.pattern, Pattern::Link | Pattern::Import);
        let origin = (is_address && !is_rooted).then_some(beside);
        let old = finding.subject.clone().or_else(|| {
            let from = |base| path::join(base, written.trim_start_matches('/'));
            let has_folder =
                |base| from(base).is_some_and(|it| cx.tree.is_folder(path::parent(&it)));
            let is_beside = !is_rooted && has_folder(beside) && !has_folder("");
            // The evidence names the folder in which a short path was looked for.
            let searched = finding.evidence.split_once("/ has no ");
            let searched =
                searched.filter(|(folder, _)| origin.is_none() && cx.tree.is_folder(folder));
            match searched {
                Some((folder, rest)) => path::join(folder, rest.split(';').next()?),
                None => {
                    let is_bare = finding.pattern == Pattern::Path && !written.contains('/');
                    let topic = is_bare
                        .then(|| topic_folder(cx, document, finding))
                        .flatten();
                    from(
                        origin
                            .or(topic)
                            .unwrap_or(if is_beside { beside } else { "" }),
                    )
                }
            }
        })?;
        let removed = finding
            .age
            .and_then(|_| Some(cx.history.removal(&old)?.age));
        Some(Self {
            cx,
            document,
            old,
            origin,
            removed,
        })
    }

    /// A file that the text does not name, but that held what it names.
    pub(super) fn file(cx: &'a RepoContext<'a>, document: &'a Document, old: &str) -> Option<Self> {
        Some(Self {
            cx,
            document,
            old: old.to_owned(),
            origin: None,
            removed: Some(cx.history.removal(old)?.age),
        })
    }

    pub(super) fn surviving_folder(&self) -> &str {
        let mut folders = path::ancestors(path::parent(&self.old));
        folders
            .find(|it| self.cx.tree.is_folder(it))
            .unwrap_or_default()
    }

    /// The few folders that came beside it as it went.
    pub(super) fn new_folders(&self) -> Vec<&'a str> {
        let (cx, Some(age)) = (self.cx, self.removed) else {
            return Vec::new();
        };
        let beside = cx.tree.children(self.surviving_folder()).into_iter();
        let folders = beside.filter(|it| it.is_folder).map(|it| it.path);
        let has_newcomer = |folder: &&str| {
            let mut new = cx.history.newcomers(age).take(MAX_SEARCHED);
            new.any(|it| path::below(folder, it).is_some())
        };
        let new = folders.take(MAX_NAMES).filter(has_newcomer);
        let new = new.filter(|it| !existed(cx, age + 1, it));
        new.take(MAX_NAMESAKES).collect()
    }

    /// A text that also names the other file means two.
    pub(super) fn names_other(&self, place: &str) -> bool {
        let tail = place
            .rmatch_indices('/')
            .nth(1)
            .map_or(place, |(at, _)| &place[at + 1..]);
        let is_own_end = path::ends_with(&self.old, tail);
        is_named(self.document, if is_own_end { place } else { tail })
    }

    fn name(&self) -> &str {
        path::file_name(&self.old)
    }

    /// Writes `new` as the claim writes its path. A diagram's entry may have to be drawn elsewhere.
    pub(super) fn edit_to(&self, new: &str, finding: &Finding) -> Option<Mend> {
        let (cx, written) = (self.cx, finding.claim.as_str());
        let line = self.document.line_at(finding.span.start);
        let before = self.document.slice(&(line.span.start..finding.span.start));
        let is_drawn = (before.contains(['├', '└', '┣', '┗']) || before.trim_end().ends_with("--"))
            && !before.contains(char::is_alphanumeric);
        let is_beside = path::parent(new) == path::parent(&self.old)
            && written.trim_end_matches('/') == self.name();
        let breaks_markup = [' ', '(', ')']
            .iter()
            .any(|it| new.contains(*it) && !written.contains(*it));
        let spelt = match self.origin {
            _ if is_drawn && is_beside => Some(path::file_name(new).to_owned()),
            _ if is_drawn => return Some(Mend::Move(Some(new.to_owned()))),
            _ if finding.pattern == Pattern::Glob || breaks_markup => None,
            Some(origin) => {
                removed_path::with_slashes_of(cx, written, &path::relative(origin, new), new)
            }
            None => {
                let base = self.old.strip_suffix(written.trim_matches('/'));
                removed_path::respell(
                    cx,
                    written,
                    base.unwrap_or_default().trim_end_matches('/'),
                    new,
                )
            }
        };
        spelt.filter(|it| it != written).map(Mend::Text)
    }

    /// The other names on its line that have left its folder too, and pass for true by a namesake elsewhere.
    fn gone_beside(&self, finding: &Finding) -> Option<Lead> {
        let (cx, document, age) = (self.cx, self.document, self.removed?);
        let base = self.old.strip_suffix(finding.claim.trim_end_matches('/'))?;
        let line = &document.line_at(finding.span.start).span;
        let names = document.code_spans_in(line).iter().take(MAX_NAMES);
        let gone = names
            .map(|it| document.slice(it).trim_matches('`'))
            .filter(|written| {
                let name = written.trim_end_matches('/');
                let place = format!("{base}{name}");
                place != self.old
                    && !cx.tree.contains(&place)
                    && !cx.tree.contains(name)
                    && !cx.tree.ending_in(name).is_empty()
                    && existed(cx, age + 1, &place)
            });
        let gone = gone.map(str::to_owned).collect();
        Lead::new(
            Caution,
            "Also on this line, and no longer in",
            Some(if base.is_empty() { "./" } else { base }.to_owned()),
            gone,
        )
    }

    /// A bare name that stood for a file far away stays bare.
    fn keep_bare(&self, finding: &mut Finding) {
        let is_far = ![path::parent(&self.document.path), ""].contains(&path::parent(&self.old));
        let is_text = self.document.line_at(finding.span.start).is_text();
        if finding.pattern != Pattern::Path || finding.claim != self.name() || !is_far || !is_text {
            return;
        }
        for new in &mut finding.suggestions {
            if self.cx.tree.get(new).is_some() && path::file_name(new) != self.name() {
                *new = path::file_name(new).to_owned();
            }
        }
    }
}

pub(super) fn existed(cx: &RepoContext, age: usize, place: &str) -> bool {
    cx.repo.id_at(age, place).is_some()
        || cx
            .repo
            .entries_at(age, place)
            .is_some_and(|it| !it.is_empty())
}

/// In lower case, and without the "s" of a plural.
pub(super) fn name_words(name: &str) -> Vec<String> {
    let words = spelling::words(path::without_extension(name)).into_iter();
    words
        .map(|it| it.strip_suffix('s').unwrap_or(it).to_lowercase())
        .collect()
}

/// The same, without a second ending such as `.instructions` or `.config`, which tells only its kind.
pub(super) fn first_words(name: &str) -> Vec<String> {
    name_words(name.split('.').find(|it| !it.is_empty()).unwrap_or(name))
}

fn is_named(document: &Document, file: &str) -> bool {
    find_whole(document.content(), file).next().is_some()
}

/// What a folder holds today.
pub(crate) fn contents(cx: &RepoContext, folder: &str) -> Option<Lead> {
    let children = cx.tree.each_child(folder).take(MAX_NAMES);
    let children = children.map(|it| format!("{}{}", it.name, if it.is_folder { "/" } else { "" }));
    let place = format!("{}/", if folder.is_empty() { "." } else { folder });
    Lead::new(Contents, "Today in", Some(place), children.collect())
}
