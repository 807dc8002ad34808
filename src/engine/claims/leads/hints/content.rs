//! Finds the files that have today what a lost file had, or what its line says that it has.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hints, nearness};
use crate::engine::claims::leads::places::{Lost, name_words};
use crate::engine::claims::leads::source::defined_names;
use crate::engine::claims::names::roles::definitions;
use crate::engine::finding::LeadKind::{Candidates, Remarks};
use crate::engine::finding::{Finding, Lead, Sequel};
use crate::engine::known::files::{ecosystem, is_code, is_foreign_folder, is_test, stem};
use crate::engine::path;
use crate::engine::repo::ChangeKind;
use crate::engine::runs::spelling;
use crate::engine::source::{code_lines, words};

/// So many files are read for one lost path, and so many are ranked to choose those.
const MAX_READ: usize = 40;
const MAX_RANKED: usize = 2_000;
const MAX_NAMES: usize = 16;
const MAX_SHOWN: usize = 3;
/// A shorter line is in two files by chance.
const TELLING_LINE: usize = 24;
/// Fewer lines in common are boilerplate.
const LEAST_LINES: usize = 3;
/// A line that more files have comes from a licence or a template.
const MOST_HOLDERS: usize = 3;
/// Shares of the lost file, in percent: one that is worth telling, and one that makes a successor.
const SOME: usize = 30;
const MOST: usize = 60;

/// What one of today's files has of the lost one.
struct Trace<'t> {
    file: &'t str,
    /// Of the names that the lost file defined.
    names: Vec<&'t str>,
    /// Of the names in the claim's own line.
    told: Vec<&'t str>,
    /// Of its lines, in percent.
    lines: usize,
}

impl Hints<'_> {
    /// Returns the files that have most of it, best first, and what that shows. `then` is the lost file's last text.
    pub(super) fn follow_content(
        &self,
        lost: &Lost,
        then: Option<&str>,
        finding: &mut Finding,
    ) -> (Vec<String>, Option<Sequel>) {
        let (old, line) = (lost.old.as_str(), finding.source_line.clone());
        let then = then.unwrap_or_default();
        let (mut had, mut told) = (Vec::new(), Vec::new());
        let as_type = as_type(stem(old));
        if is_code(old) {
            // Many files define a `main` or a `Props`.
            had = defined_names(then);
            had.retain(|it| spelling::words(it).len() > 1 || it.eq_ignore_ascii_case(stem(old)));
            had.truncate(MAX_NAMES);
            let is_name = |it: &&str| {
                it.len() > 3 && !it.starts_with('_') && !it.chars().all(|c| c.is_ascii_lowercase())
            };
            told.extend(words(&line).chain([as_type.as_str()]).filter(is_name));
            let mut seen = FxHashSet::default();
            told.retain(|it| !had.contains(it) && seen.insert(*it));
            told.truncate(MAX_NAMES);
        }
        let mut lines = telling_lines(old, then);
        if had.is_empty() && told.is_empty() && lines.len() < LEAST_LINES {
            return (Vec::new(), None);
        }
        let pool = self.pool(lost, finding);
        let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
        for text in pool.iter().filter_map(|it| self.text(0, it)) {
            let own = text.lines().filter_map(|it| lines.get(it.trim()).copied());
            for line in own.collect::<FxHashSet<_>>() {
                *holders.entry(line).or_default() += 1;
            }
        }
        lines.retain(|it| holders.get(it).is_none_or(|count| *count <= MOST_HOLDERS));
        let around = path::parent(lost.surviving_folder());
        let trace = |file| {
            let text = self.text(0, file)?;
            let is_defined = |name: &&str| definitions(&text, name).next().is_some();
            // Far away, a word of the line is defined by chance.
            let is_near = path::below(around, file).is_some();
            let own = text.lines().filter_map(|it| lines.get(it.trim()));
            let shared = own.collect::<FxHashSet<_>>().len();
            Some(Trace {
                file,
                names: had.iter().copied().filter(is_defined).collect(),
                told: told
                    .iter()
                    .copied()
                    .filter(|it| is_near && is_defined(it))
                    .collect(),
                lines: if shared < LEAST_LINES {
                    0
                } else {
                    100 * shared / lines.len()
                },
            })
        };
        let mut traces: Vec<Trace> = pool.iter().filter_map(|it| trace(it)).collect();
        traces.retain(|it| it.lines >= SOME || !it.names.is_empty() || !it.told.is_empty());
        traces.sort_by_key(|it| Reverse((it.names.len() + it.told.len(), it.lines)));
        traces.truncate(MAX_SHOWN);

        let has_most = |it: &&Trace| {
            let has_names = !had.is_empty() && 100 * it.names.len() >= MOST * had.len();
            has_names || (had.is_empty() && it.lines >= MOST)
        };
        let is_free = |it: &str| !lost.names_other(it);
        let has_some = |it: &Trace| {
            let is_own = |name: &&str| name.eq_ignore_ascii_case(&as_type);
            it.lines >= SOME
                || (!had.is_empty() && 100 * it.names.len() >= SOME * had.len())
                || it.names.iter().chain(&it.told).any(is_own)
                || (then.is_empty() && !it.told.is_empty())
        };
        // One name among many is shared by chance.
        traces.retain(|it| has_some(it) || it.names.len() > 1 || !it.told.is_empty());
        let sequel = match Vec::from_iter(traces.iter().filter(has_most))[..] {
            [] => traces.iter().any(has_some).then_some(Sequel::Replaced),
            [only] if is_free(only.file) => Some(
                lost.edit_to(only.file, finding)
                    .map_or(Sequel::Replaced, Sequel::Edit),
            ),
            _ => Some(Sequel::Replaced),
        };
        let said = traces.iter().map(|it| {
            let names = [&it.names[..], &it.told].concat().join(", ");
            let names = (!names.is_empty()).then(|| format!("defines {names}"));
            let lines = (it.lines >= SOME).then(|| format!("has {}% of its lines", it.lines));
            let parts = Vec::from_iter(names.into_iter().chain(lines));
            format!("{} {}", it.file, parts.join(", and "))
        });
        let place = || Some(old.to_owned());
        let found = Lead::new(Remarks, "Today's traces of", place(), said.collect());
        let unfound = had.iter().take(2 * MAX_SHOWN).map(|it| (*it).to_owned());
        let label = "The nearest files have little or nothing of";
        let unfound = Lead::new(
            Remarks,
            label,
            place(),
            vec![Vec::from_iter(unfound).join(", ")],
        );
        let unfound = unfound.filter(|_| !had.is_empty() && finding.sequel.is_none());
        finding.leads.splice(..0, found.or(unfound));
        let firm = traces
            .iter()
            .filter(|it| has_some(it) || !it.told.is_empty());
        (firm.map(|it| it.file.to_owned()).collect(), sequel)
    }

    /// Its candidates, and then the files of its kind that its commit touched or that lie near it.
    fn pool(&self, lost: &Lost, finding: &Finding) -> Vec<String> {
        let (cx, old) = (self.cx, lost.old.as_str());
        let is_alike = |it: &&str| {
            (path::extension(it) == path::extension(old)
                || (ecosystem(old).is_some() && ecosystem(it) == ecosystem(old)))
                && is_test(it) == is_test(old)
                && *it != finding.file
                && cx.tree.get(it).is_some()
                && !it.split('/').any(is_foreign_folder)
        };
        let changes = lost.removed.and_then(|age| cx.repo.changes(age));
        let touched = changes.unwrap_or_default().iter();
        let touched = touched.filter(|it| it.kind != ChangeKind::Deleted);
        let touched = touched.map(|it| (it.path.as_str(), 2));
        let folder = lost.surviving_folder();
        let near = [folder, path::parent(folder)].into_iter();
        let near = near.flat_map(|it| cx.tree.under(it).iter().take(MAX_RANKED / 2));
        let near = near.map(|it| (it.path.as_str(), 0));
        let own = name_words(path::file_name(old));
        let rank = |(file, bonus): (&str, usize)| {
            let words = name_words(path::file_name(file));
            let shared = own.iter().filter(|it| words.contains(it)).count();
            bonus + 2 * shared + nearness(file, old)
        };
        let others = touched.take(MAX_RANKED).chain(near);
        let mut others: Vec<_> = others.filter(|it| is_alike(&it.0)).collect();
        others.sort_by_cached_key(|it| Reverse(rank(*it)));
        let leads = finding.leads.iter().filter(|it| it.kind == Candidates);
        let known = finding.heirs.iter().chain(leads.flat_map(|it| &it.texts));
        let known = known.map(String::as_str).filter(is_alike);
        let mut seen = FxHashSet::default();
        let all = known.chain(others.into_iter().map(|it| it.0));
        let distinct = all.filter(|it| seen.insert(*it));
        distinct.take(MAX_READ).map(str::to_owned).collect()
    }
}

/// `PriceList` for `price_list`.
fn as_type(stem: &str) -> String {
    let capital = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    spelling::words(stem).into_iter().map(capital).collect()
}

/// Without imports and comments, which a licence or a template puts into every file.
fn telling_lines<'t>(file: &str, text: &'t str) -> FxHashSet<&'t str> {
    let common = [
        "import ", "from ", "use ", "using ", "#include", "//", "/*", "* ", "# ",
    ];
    statements(file, text)
        .filter(|it| it.len() >= TELLING_LINE && !common.iter().any(|start| it.starts_with(start)))
        .collect()
}

/// A file's lines without their indentation, and for code without its comments and docstrings.
pub(super) fn statements<'t>(file: &str, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
    let lines: Vec<&str> = match is_code(file) {
        true => code_lines(file, text.as_bytes())
            .flat_map(str::from_utf8)
            .collect(),
        false => text.lines().collect(),
    };
    lines.into_iter().map(str::trim)
}
