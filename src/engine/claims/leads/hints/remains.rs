//! What the source still has of a lost thing. A mend that overlooks it would say too much, or hide a bug.

use super::Hints;
use crate::engine::claims::leads::source::{capped, excerpt};
use crate::engine::claims::paths::shape;
use crate::engine::finding::LeadKind::{Caution, Remarks};
use crate::engine::finding::{Finding, Lead};
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::repo::Past;
use crate::engine::source::{lines_with, words};
use crate::engine::text::line_number;

const MAX_FILES: usize = 40;
const MAX_SHOWN: usize = 2;

impl Hints<'_> {
    /// The code that still names a file which was removed.
    pub(super) fn users(&self, old: &str) -> Option<Lead> {
        let name = path::file_name(old);
        let word = words(name).max_by_key(|it| it.len())?;
        if self.cx.repo.past() != Past::Commits
            || !has_file_extension(name)
            || shape::is_common_name(name)
            || !self.cx.tree.ending_in(name).is_empty()
            || !self.source.knows(word)
        {
            return None;
        }
        let holders = self.source.holders_anywhere(word).into_iter();
        let uses = holders.take(MAX_FILES).filter_map(|file| {
            let text = self.text(0, file)?;
            let is_whole = |at: usize| !text[..at].ends_with(['-', '.']);
            let (at, line) = lines_with(&text, name).find(|it| is_whole(it.0))?;
            Some(format!(
                "{file}:{}: {}",
                line_number(&text, at),
                excerpt(&text[line])
            ))
        });
        let uses = capped(uses.collect(), MAX_SHOWN);
        Lead::new(Remarks, "The code still has the old name", None, uses)
    }

    /// The lines that still join a lost member to its list, as one that is added under a condition.
    pub(super) fn rejoined(&self, finding: &Finding) -> Option<Lead> {
        let file = finding.subject.as_deref()?;
        let list = finding.evidence.strip_prefix('`')?.split('`').next()?;
        let text = self.text(0, file)?;
        let mut uses = lines_with(&text, &finding.claim);
        let (at, _) = uses.find(|it| words(&text[it.1.clone()]).any(|word| word == list))?;
        let number = line_number(&text, at);
        let lines = text.lines().take(number).skip(number.saturating_sub(2));
        let lines = Vec::from_iter(lines.map(excerpt)).join(" ⏎ ");
        let place = Some(format!("{file}:{number}"));
        Lead::new(Caution, "It may still be a member, by", place, vec![lines])
    }
}
