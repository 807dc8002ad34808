//! Shows enough of a possible successor that a reader can tell whether the sentence is true of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Hints;
use super::content::statements;
use crate::engine::claims::leads::places::{contents, name_words};
use crate::engine::claims::leads::source::{capped, defined_names, excerpt, opening_comment};
use crate::engine::document::Document;
use crate::engine::finding::LeadKind::{Candidates, Caution, Remarks};
use crate::engine::finding::{Finding, Lead};
use crate::engine::known::files::{has_file_extension, is_code, is_markdown};
use crate::engine::path;
use crate::engine::runs::spelling;
use crate::engine::source::{code_lines, words};
use crate::engine::text::Text;

const MAX_PREVIEWS: usize = 3;
const MAX_NAMES: usize = 12;
/// So many lines of a file of settings are joined into its preview.
const OPENING_LINES: usize = 14;

impl Hints<'_> {
    /// `best` goes before the finding's other candidates. `then` is the lost file's last text.
    /// Returns the places that it shows.
    pub(super) fn preview_successors(
        &self,
        document: &Document,
        mut best: Vec<String>,
        then: Option<&str>,
        finding: &mut Finding,
    ) -> Vec<String> {
        let suggested = finding.suggestions.iter().filter_map(|it| {
            let end = it.trim_start_matches("../").trim_start_matches("./");
            match self.cx.tree.ending_in(end.trim_matches('/'))[..] {
                [only] => Some(only.to_owned()),
                _ => None,
            }
        });
        best.extend(finding.moved_to.iter().cloned().chain(suggested));
        if best.is_empty() && finding.suggestions.is_empty() {
            best.extend(finding.heirs.iter().cloned());
            // The first few of a long list are no likelier than the rest.
            let leads = finding.leads.iter().filter(|it| it.kind == Candidates);
            let short = leads.filter(|it| it.texts.len() <= MAX_PREVIEWS);
            let old = finding.subject.as_deref().unwrap_or(&finding.claim);
            // A newcomer elsewhere that shares no word with it is no more than that.
            let is_related = |it: &&String| {
                let own = name_words(path::file_name(old));
                path::parent(it).ends_with(path::parent(old))
                    || name_words(path::file_name(it))
                        .iter()
                        .any(|word| own.contains(word))
            };
            best.extend(short.flat_map(|it| &it.texts).filter(is_related).cloned());
        }
        let mut shown: Vec<&String> = Vec::new();
        for place in &best {
            if shown.len() < MAX_PREVIEWS && !shown.contains(&place) {
                shown.push(place);
                finding
                    .leads
                    .extend(self.preview_for(place, &finding.source_line));
            }
        }
        if let Some((then, new)) = then.zip(best.first()) {
            let caution = self.caution(document, then, new, finding);
            finding.leads.extend(caution);
        }
        shown.into_iter().cloned().collect()
    }

    /// What the sentence quotes besides the path, that the lost file had and `new` has not.
    fn caution(
        &self,
        document: &Document,
        then: &str,
        new: &str,
        finding: &Finding,
    ) -> Option<Lead> {
        let today = self.text(0, new)?;
        let line = &document.line_at(finding.span.start).span;
        let has_all = |text: &str, quoted: &str| words(quoted).all(|it| text.contains(it));
        let others = document.code_spans_in(line).iter();
        let others = others.filter(|it| !it.contains(&finding.span.start));
        let lost = others
            .map(|it| document.slice(it).trim_matches('`'))
            // Another path is a claim of its own.
            .filter(|it| !(it.contains('/') && has_file_extension(it)))
            .filter(|it| has_all(then, it) && !has_all(&today, it));
        let label = "The line also names what the old file had, and what is not in";
        let lost = capped(lost.map(str::to_owned).collect(), MAX_NAMES);
        Lead::new(Caution, label, Some(new.to_owned()), lost)
    }

    /// A folder's entries, a page's headings, what code defines, or how any other file begins.
    pub(super) fn preview(&self, place: &str) -> Option<Lead> {
        self.preview_for(place, "")
    }

    /// Where there are too many names, those that share most words with `claim` come first.
    fn preview_for(&self, place: &str, claim: &str) -> Option<Lead> {
        let parts = |text: &str| {
            let all = words(text).flat_map(spelling::words).map(str::to_lowercase);
            BTreeSet::from_iter(all)
        };
        let (known, mut sought) = (parts(place), parts(claim));
        sought.retain(|it| !known.contains(it));
        let best_of = |mut names: Vec<&str>, joint: &str| {
            if names.len() > MAX_NAMES {
                names.sort_by_cached_key(|it| Reverse(parts(it).intersection(&sought).count()));
            }
            let names = capped(names.into_iter().map(excerpt).collect(), MAX_NAMES);
            Some(names.join(joint)).filter(|it| !it.is_empty())
        };
        if self.cx.tree.is_folder(place) {
            let entries = contents(self.cx, place)?;
            return Lead::new(
                Remarks,
                "About",
                entries.place,
                vec![best_of(
                    entries.texts.iter().map(String::as_str).collect(),
                    ", ",
                )?],
            );
        }
        let text = self.text(0, place).filter(|_| !place.ends_with(".svg"))?;
        let filled = statements(place, &text);
        let filled = filled.filter(|it| it.contains(char::is_alphanumeric));
        let joined = |parts: Vec<&str>, joint: &str| {
            let parts: Vec<String> = parts.into_iter().map(excerpt).collect();
            Some(parts.join(joint)).filter(|it| !it.is_empty())
        };
        let mut lines = Vec::new();
        if is_markdown(place) {
            let page = Document::parse(place, Text::decode(text.as_bytes().to_vec()));
            let titles = page.headings.iter().map(|it| it.title.as_str());
            let titles = best_of(titles.collect(), " | ");
            lines.extend(titles.map(|it| format!("has the headings {it}")));
        } else if is_code(place) {
            lines.extend(opening_comment(&text));
            let code = Vec::from_iter(code_lines(place, text.as_bytes()).flat_map(str::from_utf8))
                .join("\n");
            lines.extend(best_of(defined_names(&code), ", ").map(|it| format!("defines {it}")));
        }
        if lines.is_empty() {
            let is_settings = matches!(path::extension(place), Some("yml" | "yaml" | "json"));
            let own = filled.filter(|it| !(is_settings && it.starts_with('#')));
            let count = OPENING_LINES / if is_settings { 1 } else { 3 };
            lines.extend(joined(own.take(count).collect(), " ⏎ ").map(|it| format!("begins {it}")));
        }
        Lead::new(Remarks, "About", Some(place.to_owned()), lines)
    }

    /// A count's noun may mean only some of a folder's files.
    pub(super) fn kinds_of_file(&self, finding: &mut Finding) {
        let Some(folder) = finding
            .subject
            .clone()
            .filter(|it| self.cx.tree.is_folder(it))
        else {
            return;
        };
        let mut kinds: BTreeMap<String, usize> = BTreeMap::new();
        for child in self.cx.tree.each_child(&folder) {
            let ending = ["_test.", "_spec.", "."]
                .iter()
                .find_map(|it| child.name.find(it));
            let kind = match ending {
                _ if child.is_folder => "*/".to_owned(),
                Some(at) if at > 0 => format!("*{}", &child.name[at..]),
                _ => child.name.to_owned(),
            };
            *kinds.entry(kind).or_default() += 1;
        }
        if finding.suggestions.is_empty() && (2..=MAX_NAMES).contains(&kinds.len()) {
            let counts = kinds.iter().map(|(kind, count)| format!("{count} {kind}"));
            let counts = vec![Vec::from_iter(counts).join(", ")];
            let place = Some(format!("{folder}/"));
            let lead = Lead::new(Remarks, "By kind, directly in", place, counts);
            finding.leads.extend(lead);
        }
    }
}
