//! What the repository's other pages say today, of a successor and of the lost thing itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hints, topic_words};
use crate::engine::claims::leads::source::{capped, excerpt};
use crate::engine::discovery::classify;
use crate::engine::document::Document;
use crate::engine::finding::LeadKind::Remarks;
use crate::engine::finding::{Finding, Lead};
use crate::engine::grading;
use crate::engine::known::files::{is_foreign_folder, is_markdown, stem};
use crate::engine::repo::Past;
use crate::engine::text::{find_whole, is_one_of};

const MAX_PAGES: usize = 60;
const MAX_LINES: usize = 200;
const MAX_SHOWN: usize = 3;
/// So many lines on each side of a claim tell what it is about.
const REACH: usize = 3;
const LOGS: &str = "changelog changes history news releases";
const AGENTS_FOLDERS: &str = ".claude .cursor .agents .codex .gemini .windsurf";

impl Hints<'_> {
    /// The lines that name `heir`, and fit the claim's passage best.
    pub(super) fn usage(&self, document: &Document, heir: &str, finding: &Finding) -> Option<Lead> {
        let index = finding.line - 1;
        let near = index.saturating_sub(REACH)..document.lines.len().min(index + REACH + 1);
        let mut sought = topic_words(document.slice(&document.whole_lines(near)));
        let mut seen = FxHashSet::default();
        let mut lines = self.lines_naming(heir, &|_| true);
        let own = topic_words(heir);
        lines.retain(|(_, line)| {
            !line.contains(&finding.claim)
                && !topic_words(line).is_subset(&own)
                && seen.insert(excerpt(line))
        });
        let words = Vec::from_iter(lines.iter().map(|it| topic_words(&it.1)));
        let mut uses: FxHashMap<&String, usize> = FxHashMap::default();
        for word in words.iter().flatten() {
            *uses.entry(word).or_default() += 1;
        }
        // Each line is chosen for the words that the earlier ones lack. One that few lines have tells more.
        let (mut left, mut best) = (Vec::from_iter(lines.iter().zip(&words)), Vec::new());
        while best.len() < MAX_SHOWN {
            let fit = |own: &FxHashSet<String>| {
                let shared = own.intersection(&sought).map(|it| 1_000 / uses[it]);
                shared.sum::<usize>() / (own.len() + 8)
            };
            let indexes = (0..left.len()).rev();
            let Some(at) = indexes.max_by_key(|it| fit(left[*it].1)) else {
                break;
            };
            let ((place, line), own) = left.remove(at);
            if best.is_empty() || fit(own) > 0 {
                best.push(format!("{place}: {}", around(line, heir)));
            }
            sought.retain(|it| !own.contains(it));
        }
        Lead::new(Remarks, "Today's pages say of", Some(heir.to_owned()), best)
    }

    /// The pages in an agent's folder that name it, though they are no instructions that a check reads.
    pub(super) fn unread_mentions(&self, name: &str, finding: &Finding) -> Option<Lead> {
        let is_unread = |page: &str| {
            let top = page.split('/').next().unwrap_or_default();
            is_one_of(top, AGENTS_FOLDERS) && classify(page).is_none() && page != finding.file
        };
        let lines = self.lines_naming(name, &is_unread).into_iter();
        let lines = lines.map(|(place, line)| format!("{place}: {}", around(&line, name)));
        let label = "Other pages for agents name it too";
        Lead::new(Remarks, label, None, capped(lines.collect(), MAX_SHOWN))
    }

    /// Each after its place.
    fn lines_naming(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for page in self.pages().iter().filter(|it| is_wanted(it)) {
            let text = self
                .text(0, page)
                .filter(|it| it.contains(name))
                .unwrap_or_default();
            let lines = text.lines().zip(1_usize..);
            let own = lines.filter(|it| find_whole(it.0, name).next().is_some());
            let own = own.map(|(line, number)| (format!("{page}:{number}"), line.to_owned()));
            found.extend(own.take(MAX_LINES - found.len()));
        }
        found
    }

    /// Those nearest to the root, without logs of changes. None for a change, since a hook waits for it.
    fn pages(&self) -> &[&str] {
        self.pages.get_or_init(|| {
            if self.cx.repo.past() == Past::Change {
                return Vec::new();
            }
            let files = self.cx.tree.entries().iter().filter(|it| it.is_file());
            let pages = files.map(|it| it.path.as_str()).filter(|it| {
                is_markdown(it)
                    && !is_one_of(&stem(it).to_lowercase(), LOGS)
                    && !it.split('/').any(is_foreign_folder)
                    && !grading::is_put_away("", it)
            });
            let mut pages = Vec::from_iter(pages);
            pages.sort_by_cached_key(|it| it.matches('/').count());
            pages.truncate(MAX_PAGES);
            pages
        })
    }
}

/// A long line, from shortly before the name.
fn around(line: &str, name: &str) -> String {
    const KEPT_BYTES: usize = 60;
    let at = line.find(name).unwrap_or(0).saturating_sub(KEPT_BYTES);
    match line[..line.floor_char_boundary(at)].rfind(' ') {
        Some(start) => format!("…{}", excerpt(&line[start..])),
        None => excerpt(line),
    }
}
