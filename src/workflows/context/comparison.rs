//! Decides which false claims a change introduced, by checking the base's text against the base's tree.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::engine::claims::{self, Claim, Verdict};
use crate::engine::discovery::{self, ContextFile};
use crate::engine::document::Document;
use crate::engine::finding::{Finding, Pattern, Proof};
use crate::engine::history::Fate;
use crate::engine::known::tools::config_format;
use crate::engine::repo::{ChangeKind, Repo};
use crate::engine::repo_context::RepoContext;
use crate::engine::text::Span;

/// A shorter text may stand in an earlier line by chance, in bytes.
const TELLING_LENGTH: usize = 8;

/// The state that a change starts from.
pub(super) struct Base<'a> {
    /// It has the change as its only step of history.
    head: &'a RepoContext<'a>,
    context: RepoContext<'a>,
    /// The context files that the change edited or deleted, each checked when it is first needed.
    changed: BTreeMap<&'a str, OnceCell<Option<Earlier>>>,
}

/// A file as it was at the base.
struct Earlier {
    file: ContextFile,
    /// By pattern and text.
    claims: BTreeMap<(Pattern, String), Vec<Claim>>,
}

/// A line's text, and where in it a claim starts. Indentation is no part of either.
fn position<'d>(document: &'d Document, span: &Span) -> (&'d str, usize) {
    let line = document.line_text(document.line_at(span.start)).trim();
    (
        line,
        span.start.saturating_sub(document.span_of(line).start),
    )
}

/// The heading that a claim stands under.
fn section<'d>(document: &'d Document, span: &Span) -> Option<&'d str> {
    let heading = document
        .headings_above(document.line_at(span.start))
        .next()?;
    Some(&heading.title)
}

impl Earlier {
    fn read(context: &RepoContext, path: &str, like: Option<&ContextFile>) -> Option<Self> {
        context.tree.get(path)?;
        let mut file = match like.filter(|like| like.config_format().is_some()) {
            Some(like) => discovery::config::read_like(context.repo, path, like)?,
            None => discovery::read_one(context.repo, path)?,
        };
        if let Some(like) = like {
            file.kind = like.kind;
            if like.path() == path {
                (file.home, file.aliases) = (like.home.clone(), like.aliases.clone());
            }
        }
        let mut claims: BTreeMap<_, Vec<Claim>> = BTreeMap::new();
        for claim in claims::check(context, &file) {
            let text = file.document.slice(&claim.span).to_owned();
            claims.entry((claim.pattern, text)).or_default().push(claim);
        }
        Some(Self { file, claims })
    }

    fn alike(&self, finding: &Finding) -> &[Claim] {
        let claims = self.claims.get(&(finding.pattern, finding.claim.clone()));
        claims.map_or(&[], Vec::as_slice)
    }

    /// The same occurrence in the same line. Of equal lines, that in the same section goes first.
    fn unchanged(&self, head: &Document, finding: &Finding) -> Option<&Claim> {
        let (document, own) = (&self.file.document, &finding.span);
        let claims = self.alike(finding).iter();
        let same = claims.filter(|claim| position(document, &claim.span) == position(head, own));
        same.min_by_key(|claim| {
            let moved = document
                .line_at(claim.span.start)
                .number
                .abs_diff(finding.line);
            (section(document, &claim.span) != section(head, own), moved)
        })
    }

    /// The occurrence whose line is gone, and whose surroundings are most like the finding's.
    fn reworded(
        &self,
        head: &Document,
        lines: &BTreeSet<&str>,
        finding: &Finding,
    ) -> Option<&Claim> {
        let (line, column) = position(head, &finding.span);
        let claims = self.alike(finding).iter();
        let gone =
            claims.filter(|claim| !lines.contains(position(&self.file.document, &claim.span).0));
        gone.max_by_key(|claim| {
            let (old, at) = position(&self.file.document, &claim.span);
            let before = old
                .bytes()
                .take(at)
                .rev()
                .zip(line.bytes().take(column).rev());
            let after = old.bytes().skip(at).zip(line.bytes().skip(column));
            before.take_while(|(a, b)| a == b).count() + after.take_while(|(a, b)| a == b).count()
        })
    }
}

impl<'a> Base<'a> {
    pub(super) fn new(head: &'a RepoContext<'a>, base: &'a dyn Repo) -> Self {
        let changes = head.repo.changes(0).unwrap_or_default().iter();
        let changed = changes.filter(|change| {
            let path = &change.path;
            change.kind != ChangeKind::Added
                && (discovery::classify(path).is_some() || config_format(path).is_some())
        });
        Self {
            head,
            context: RepoContext::new(base),
            changed: changed
                .map(|change| (change.path.as_str(), OnceCell::new()))
                .collect(),
        }
    }

    pub(super) fn mark_introduced(&self, file: &ContextFile, false_claims: Vec<&mut Finding>) {
        if false_claims.is_empty() {
            return;
        }
        let head = &file.document;
        let earlier = Earlier::read(&self.context, self.earlier_path(file.path()), Some(file));
        let lines: BTreeSet<&str> = head.content().lines().map(str::trim).collect();
        let old_lines = earlier
            .iter()
            .flat_map(|earlier| earlier.file.document.content().lines());
        let old_lines: BTreeSet<&str> = old_lines.map(str::trim).collect();
        for finding in false_claims {
            let unchanged = earlier
                .as_ref()
                .and_then(|earlier| earlier.unchanged(head, finding));
            let then = unchanged
                .or_else(|| earlier.as_ref()?.reworded(head, &lines, finding))
                .or_else(|| self.moved(file, finding))
                .or_else(|| self.retold(file, finding));
            let is_new_line = !old_lines.contains(finding.source_line.trim());
            // A line may be changed so that old text in it is read as a claim for the first time.
            let mut replaced = old_lines
                .difference(&lines)
                .filter(|_| finding.claim.len() >= TELLING_LENGTH);
            let was_written = replaced.any(|old| old.contains(&finding.claim));
            // Without its own history the base cannot see all that the change's removals prove.
            let was_there = finding.proof == Some(Proof::History);
            finding.introduced = match then.map(|claim| &claim.verdict) {
                Some(Verdict::Holds(_)) => true,
                Some(Verdict::False(_)) => false,
                Some(Verdict::Unverifiable(_)) => was_there,
                Some(Verdict::NotAClaim(_)) | None => was_there || (is_new_line && !was_written),
            };
            // A dependency bump, or one more plugin, never turns a check red.
            let only_outdated = matches!(finding.pattern, Pattern::Version | Pattern::Count)
                && (!is_new_line || then.is_some_and(|claim| claim.verdict.holds()));
            finding.fails_check &= finding.introduced && !only_outdated;
        }
    }

    /// The occurrence in another file that the change took the line from.
    fn moved(&self, file: &ContextFile, finding: &Finding) -> Option<&Claim> {
        let line = finding.source_line.trim();
        self.changed.iter().find_map(|(path, earlier)| {
            let had_line = self.head.history.text_at(1, path)?.contains(line);
            let earlier = had_line
                .then(|| earlier.get_or_init(|| Earlier::read(&self.context, path, None)))?;
            earlier.as_ref()?.unchanged(&file.document, finding)
        })
    }

    /// A false occurrence that the change took out of another file, to write it here in other words.
    fn retold(&self, file: &ContextFile, finding: &Finding) -> Option<&Claim> {
        let others = self
            .changed
            .iter()
            .filter(|(path, _)| **path != file.path());
        let (head, claim) = (self.head, finding.claim.as_str());
        let gave_it_up = |path: &str| {
            (head.history.text_at(1, path)).is_some_and(|then| then.contains(claim))
                && !(head.repo.text(path)).is_ok_and(|now| now.as_str().contains(claim))
        };
        let mut sources = others.filter(|(path, _)| gave_it_up(path));
        sources.find_map(|(path, earlier)| {
            let earlier = earlier.get_or_init(|| Earlier::read(&self.context, path, None));
            let mut alike = earlier.as_ref()?.alike(finding).iter();
            alike.find(|claim| claim.verdict.is_false())
        })
    }

    /// Where the file was at the base. Moving a context file does not make its old drift new.
    fn earlier_path<'p>(&'p self, path: &'p str) -> &'p str {
        let (head, base) = (self.head, self.context.repo);
        let content = head.repo.stored(path).ok();
        let is_source = |old: &&str| {
            let fate = head
                .history
                .removal(old)
                .map(|removal| head.history.fate(&removal));
            matches!(fate, Some(Fate::Renamed(new) | Fate::Resembles(new)) if new == path)
                || base.stored(old).ok() == content
        };
        let mut sources = self
            .changed
            .keys()
            .copied()
            .filter(|_| base.tree().get(path).is_none());
        sources.find(is_source).unwrap_or(path)
    }
}
