//! Where a path that is gone may be now.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::claims::paths::{removed_path, shape};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::LeadKind::{Candidates, Caution, Contents, Remarks};
use crate::engine::finding::{Finding, Lead, Pattern, Sequel};
use crate::engine::grading::{self, Falsehood};
use crate::engine::history::Fate;
use crate::engine::known::files::{
    has_file_extension, is_foreign_folder, is_markdown, is_source, is_test, stem,
};
use crate::engine::known::tools::config_format;
use crate::engine::path;
use crate::engine::plan::Mend;
use crate::engine::repo::Tree;
use crate::engine::repo_context::RepoContext;
use crate::engine::runs::spelling;
use crate::engine::text::{Span, find_whole};

/// More files of one name are a kind of file.
const MAX_NAMESAKES: usize = 5;
/// No more names are gathered for one lead.
const MAX_NAMES: usize = 200;
const MAX_SEARCHED: usize = 2_000;
/// A shorter word is in two names by chance.
const TELLING_LENGTH: usize = 4;
/// The same for a name of one word.
const TELLING_ALONE: usize = 6;

/// So much text on each side of a bare name may show its folder, in bytes.
const REACH: usize = 1_000;

/// So many files that one commit added are listed.
const MAX_ADDED: usize = 12;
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
        let label = "The suggestion is only the folder that held it";
        let above = finding.suggestions[..1].to_vec();
        finding.leads.extend(Lead::new(Caution, label, None, above));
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
        finding.sequel = match namesakes[..] {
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

    /// Few, or else those that only lie deeper than it was said to.
    fn namesakes(&self) -> Vec<&'a str> {
        let mut all = self.cx.tree.ending_in(self.name());
        all.retain(|it| {
            *it != self.old
                && !it.split('/').any(is_foreign_folder)
                && !grading::is_put_away(&self.old, it)
        });
        if all.len() > MAX_NAMESAKES {
            all.retain(|it| self.is_shortened(it));
        }
        all.truncate(MAX_NAMES);
        all
    }

    /// Whether it is `place` without some of its folders.
    fn is_shortened(&self, place: &str) -> bool {
        let mut folders = place.split('/');
        self.old.contains('/') && self.old.split('/').all(|own| folders.any(|it| it == own))
    }

    fn heirs(&self, pieces: Vec<String>, is_only_one: bool) -> Vec<String> {
        let (cx, bare) = (self.cx, path::without_extension(self.name()));
        let mut heirs = match self.removed {
            Some(_) => pieces,
            None => longer_names(cx, &self.old),
        };
        heirs.retain(|it| is_test(&self.old) || !is_test(it));
        if heirs.is_empty() {
            heirs = ported(cx, &self.old);
            // A folder may become a module, but hardly a file of settings.
            heirs.retain(|it| {
                bare != self.name() || is_source(it) || is_markdown(it) || cx.tree.is_folder(it)
            });
        }
        // A program that has outgrown one file often has a folder of that name.
        if is_only_one && bare != self.name() && bare.contains(['-', '_']) {
            let mut folders = cx.tree.ending_in(bare);
            folders.retain(|it| cx.tree.is_folder(it) && !heirs.iter().any(|heir| heir == it));
            heirs.extend(folders.into_iter().take(MAX_NAMESAKES).map(str::to_owned));
        }
        heirs
    }

    /// The one place that is probably meant.
    fn successor(&self, namesakes: &[&str], heirs: &[String]) -> Option<String> {
        let (cx, name) = (self.cx, self.name());
        let is_free = |place: &str| !self.names_other(place);
        let is_telling = !shape::is_common_name(name) && has_file_extension(name);
        let deeper: Vec<&str> = namesakes
            .iter()
            .copied()
            .filter(|it| self.is_shortened(it))
            .collect();
        // A file that stood beside it, or came much later, only shares its name.
        let came_as_it_went = |new: &str| {
            let was_there = |age| cx.repo.id_at(age, new).is_some();
            self.removed
                .is_none_or(|age| (age == 0 || was_there(age)) && !was_there(age + 1))
        };
        let is_port = |new: &str| match self.removed {
            Some(age) => stem(new) == stem(name) && cx.history.newcomers(age).any(|it| it == new),
            None => cx.tree.get(new).is_some() && is_free(new),
        };
        let respelt = ported(cx, &self.old).into_iter().find(|new| {
            let is_new = |age| cx.history.newcomers(age).any(|it| it == new);
            self.is_of_its_kind(new) && self.removed.is_some_and(is_new)
        });
        if respelt.is_some() {
            return respelt;
        }
        let only: &str = match (namesakes, &deeper[..], heirs) {
            ([only], ..) if is_telling && is_free(only) && came_as_it_went(only) => only,
            (_, [only], _) if is_free(only) && came_as_it_went(only) => only,
            (.., [only]) if path::file_name(only) == name || is_port(only) => only,
            _ => return None,
        };
        Some(only.to_owned())
    }

    /// Writes `new` as the claim writes its path. A diagram's entry may have to be drawn elsewhere.
    pub(super) fn edit_to(&self, new: &str, finding: &Finding) -> Option<Mend> {
        let (cx, written) = (self.cx, finding.claim.as_str());
        let line = self.document.line_at(finding.span.start);
        let before = self.document.slice(&(line.span.start..finding.span.start));
        let is_drawn = before.contains(['├', '└']) && !before.contains(char::is_alphanumeric);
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

    /// Git pairs a path with one successor. Its commit may have made several, as `v1/x` and `v2/x`.
    fn add_siblings(&self, new: &str, finding: &mut Finding) {
        let (cx, name) = (self.cx, path::file_name(new));
        let Some(age) = self.removed.filter(|_| !shape::is_common_name(name)) else {
            return;
        };
        let other_folder = |place: &'a str| {
            let pairs = new.split('/').zip(place.split('/'));
            let is_as_deep = new.matches('/').count() == place.matches('/').count();
            match Vec::from_iter(pairs.filter(|(own, other)| own != other))[..] {
                [only] if is_as_deep => Some(only),
                _ => None,
            }
        };
        let mut all = cx.tree.ending_in(name);
        all.retain(|it| other_folder(it).is_some());
        let came_with_it = |it: &&str| existed(cx, age, it) && !existed(cx, age + 1, it);
        if all.is_empty() || all.len() > MAX_NAMESAKES || !all.iter().all(came_with_it) {
            return;
        }
        let folders = Vec::from_iter(all.iter().filter_map(|it| other_folder(it)));
        let own = folders[0].0;
        let shared = (TELLING_LENGTH..own.len()).rev().find_map(|length| {
            let start = own.get(..length)?;
            (folders
                .iter()
                .all(|it| it.0 == own && it.1.starts_with(start)))
            .then_some(start)
        });
        // Only a reader expands a star, and no link or command.
        let is_read =
            finding.pattern == Pattern::Path && self.document.line_at(finding.span.start).is_text();
        let first = finding
            .suggestions
            .first()
            .filter(|it| is_read && it.matches(own).count() == 1);
        let glob = (first.zip(shared)).map(|(it, start)| it.replace(own, &format!("{start}*")));
        finding.suggestions.splice(..0, glob);
        let all = vec![all.join(", ")];
        let lead = Lead::new(Remarks, "That commit also made", None, all);
        finding.leads.extend(lead);
    }

    /// Whether `place` is a folder that has a file of the lost one's, by name.
    fn is_same_folder(&self, place: &str) -> bool {
        let cx = self.cx;
        let files = (self.removed).and_then(|age| cx.repo.entries_at(age + 1, &self.old));
        let files = files.unwrap_or_default();
        let mut names = files
            .iter()
            .filter_map(|it| path::below(&self.old, &it.path));
        !shape::is_common_name(self.name())
            && !self.names_other(place)
            && names
                .any(|it| !shape::is_common_name(it) && cx.tree.contains(&format!("{place}/{it}")))
    }

    /// The few files anywhere that its commit added, and that have half the words of its name.
    fn added_akin(&self) -> Vec<&'a str> {
        let cx = self.cx;
        let mut own = name_words(self.name());
        // A word that is also its folder's is in many names.
        let folders = name_words(path::file_name(path::parent(&self.old)));
        own.retain(|it| it.contains(char::is_alphabetic) && !folders.contains(it));
        let is_akin = |file: &&str| {
            let name = path::file_name(file);
            let shared = name_words(name).into_iter();
            let shared = shared.filter(|it| it.len() >= TELLING_LENGTH && own.contains(it));
            2 * shared.count() >= own.len().max(1)
                && !name.starts_with('_')
                && (self.is_of_its_kind(file) || (is_source(&self.old) && is_source(file)))
                && is_test(file) == is_test(&self.old)
                && cx.tree.contains(file)
                && !grading::is_put_away(&self.old, file)
        };
        let new = self
            .removed
            .into_iter()
            .flat_map(|age| cx.history.newcomers(age));
        let found: Vec<&str> = new.take(MAX_SEARCHED).filter(is_akin).collect();
        Some(found)
            .filter(|it| it.len() <= MAX_NAMESAKES)
            .unwrap_or_default()
    }

    fn is_of_its_kind(&self, file: &str) -> bool {
        has_file_extension(self.name()) && path::extension(file) == path::extension(&self.old)
    }

    fn added_nearby(&self, folder: &str) -> Vec<&'a str> {
        let cx = self.cx;
        let is_beside =
            |it: &str| !folder.is_empty() && path::parent(it) == path::parent(&self.old);
        let new = self
            .removed
            .into_iter()
            .flat_map(|age| cx.history.newcomers(age));
        let mut near: Vec<&str> = new
            .filter(|it| cx.tree.contains(it) && path::below(path::parent(folder), it).is_some())
            .filter(|it| self.is_of_its_kind(it) || is_beside(it))
            .filter(|it| is_test(&self.old) || !is_test(it))
            .collect();
        near.sort_by_key(|it| (path::below(folder, it).is_none(), !self.is_of_its_kind(it)));
        near.truncate(MAX_ADDED);
        near
    }

    /// The files of `folder` that have most of the words of its name that few others have.
    fn lookalikes(&self, folder: &str) -> Vec<&'a str> {
        let siblings = self.cx.tree.children(folder).into_iter().take(MAX_NAMES);
        let siblings = siblings
            .filter(|it| self.is_of_its_kind(it.name) && is_test(it.name) == is_test(self.name()));
        let siblings: Vec<_> = siblings.map(|it| (it.path, name_words(it.name))).collect();
        let mut own = name_words(self.name());
        let bearers = |word: &String| siblings.iter().filter(|(_, it)| it.contains(word)).count();
        own.retain(|word| word.len() >= TELLING_LENGTH && bearers(word) <= MAX_NAMESAKES);
        let shared = |words: &[String]| own.iter().filter(|it| words.contains(it)).count();
        let most = siblings.iter().map(|(_, it)| shared(it)).max().unwrap_or(0);
        let best = siblings
            .iter()
            .filter(|(_, it)| most > 0 && shared(it) == most);
        best.map(|(path, _)| *path).collect()
    }

    /// The few files around `folder` whose names have each of its words, and more.
    fn wordier(&self, folder: &str) -> Vec<&'a str> {
        let own = name_words(self.name());
        let is_telling = own.len() > 1 || own.iter().any(|it| it.len() >= TELLING_ALONE);
        let tree = self.cx.tree;
        let further = tree.under(path::parent(folder)).iter();
        let further = further.filter(|it| path::below(folder, &it.path).is_none());
        let around = tree.under(folder).iter().chain(further).take(MAX_SEARCHED);
        let alike = around.map(|it| it.path.as_str()).filter(|it| {
            is_telling && self.is_of_its_kind(it) && is_test(it) == is_test(&self.old)
        });
        let mut found: Vec<(usize, &str)> = alike
            .filter_map(|it| {
                let words = name_words(path::file_name(it));
                own.iter()
                    .all(|word| words.contains(word))
                    .then_some((words.len(), it))
            })
            .collect();
        found.sort_unstable();
        found
            .into_iter()
            .take(MAX_NAMESAKES)
            .map(|(_, it)| it)
            .collect()
    }

    /// Where the text names a folder's other files, the one that it lacks may be the one that it means.
    fn unnamed_siblings(&self) -> Vec<&'a str> {
        let mut siblings = self.cx.tree.children(path::parent(&self.old));
        siblings.retain(|it| {
            self.is_of_its_kind(it.name)
                && !shape::is_common_name(it.name)
                && !it.name.starts_with('_')
                && is_test(it.name) == is_test(self.name())
        });
        let siblings = siblings.into_iter().take(MAX_NAMES);
        let (named, others): (Vec<_>, Vec<_>) =
            siblings.partition(|it| is_named(self.document, it.name));
        let is_telling =
            others.len() == 1 || (named.len() > others.len() && others.len() <= MAX_NAMESAKES);
        others
            .iter()
            .map(|it| it.path)
            .filter(|_| is_telling)
            .collect()
    }
}

/// The folder that a bare name's section is about: that of the files which it names, or its heading's.
fn topic_folder<'t>(
    cx: &RepoContext<'t>,
    document: &Document,
    finding: &Finding,
) -> Option<&'t str> {
    let (tree, start) = (cx.tree, finding.span.start);
    let heading = document.line_at(start).heading;
    let near = document.code_spans_in(&(start.saturating_sub(REACH)..start + REACH));
    let own = near
        .iter()
        .filter(|it| document.line_at(it.start).heading == heading);
    let name = |code: &Span| document.slice(code).trim_matches('`');
    let is_alike =
        |it: &&str| !it.contains('/') && path::extension(it) == path::extension(&finding.claim);
    let titled = || {
        let mut titles = own
            .clone()
            .filter(|it| document.line_at(it.start).zone == Zone::Heading);
        titles.find_map(|it| match tree.ending_in(name(it).trim_matches('/'))[..] {
            [only] if tree.is_folder(only) => Some(only),
            _ => None,
        })
    };
    home_of(tree, own.clone().map(name).filter(is_alike)).or_else(titled)
}

/// The one folder that has the most of these files, if that is more than one.
pub(crate) fn home_of<'t, 'n>(
    tree: &'t Tree,
    names: impl Iterator<Item = &'n str>,
) -> Option<&'t str> {
    let names = BTreeSet::from_iter(names.filter(|it| has_file_extension(it)).take(MAX_NAMES));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in names.into_iter().flat_map(|it| tree.ending_in(it)) {
        *counts.entry(path::parent(file)).or_default() += 1;
    }
    let most = *counts.values().max().filter(|it| **it > 1)?;
    let mut best = counts.into_iter().filter(|it| it.1 == most).map(|it| it.0);
    best.next().filter(|_| best.next().is_none())
}

fn existed(cx: &RepoContext, age: usize, place: &str) -> bool {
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

/// The files beside `place` that have its name in another spelling or with another extension.
fn ported(cx: &RepoContext, place: &str) -> Vec<String> {
    let key = |file: &str| spelling::key(path::without_extension(path::file_name(file)));
    let siblings = cx.tree.each_child(path::parent(place)).take(MAX_NAMES);
    let same = siblings
        .filter(|it| it.path != place && !stem(place).is_empty() && key(it.name) == key(place));
    same.take(MAX_NAMESAKES)
        .map(|it| it.path.to_owned())
        .collect()
}

/// The files beside `place` whose names only add a word to its own.
fn longer_names(cx: &RepoContext, place: &str) -> Vec<String> {
    let name = path::file_name(place);
    let siblings = cx.tree.each_child(path::parent(place)).take(MAX_NAMES);
    let longer = siblings.filter(|it| {
        let (own, other) = (
            path::without_extension(name),
            path::without_extension(it.name),
        );
        let before = other
            .strip_suffix(own)
            .is_some_and(|word| word.ends_with(['_', '-']));
        let after = other
            .strip_prefix(own)
            .is_some_and(|word| word.starts_with(['_', '-']));
        (before || after)
            && has_file_extension(name)
            && path::extension(name) == path::extension(it.name)
            && is_test(it.name) == is_test(name)
    });
    longer
        .take(MAX_NAMESAKES)
        .map(|it| it.path.to_owned())
        .collect()
}

/// The headings of the file that a dead anchor points into.
pub(super) fn headings(cx: &RepoContext, document: &Document, finding: &mut Finding) {
    let link = document.link_at(finding.span.start);
    let target = link.and_then(|it| document.slice(&it.target).split('#').next());
    let file = match target {
        None => return,
        Some("") => Some(finding.file.clone()),
        Some(file) => path::join(path::parent(&finding.file), file),
    };
    let Some((text, file)) = file.and_then(|it| Some((cx.repo.text(&it).ok()?, it))) else {
        return;
    };
    let headings = Document::parse(&file, text).headings.into_iter();
    let titles = headings.take(MAX_NAMES).map(|it| it.title).collect();
    finding.leads.extend(Lead::new(
        Contents,
        "Today's headings of",
        Some(file),
        titles,
    ));
}
