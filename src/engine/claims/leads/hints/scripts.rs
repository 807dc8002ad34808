//! What the scripts and targets of a build file run today. A name alone does not tell which does the job.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Hints;
use crate::engine::claims::leads::source::excerpt;
use crate::engine::document::Document;
use crate::engine::facts::Script;
use crate::engine::facts::listings::{COMPOSER, DENO, JUST, MAKE, MISE, RAKE, SCRIPTS, TASK};
use crate::engine::finding::LeadKind::{Caution, Contents, Remarks};
use crate::engine::finding::{Finding, Lead, Sequel};
use crate::engine::path;
use crate::engine::source::words;

const MAX_QUOTED: usize = 6;
const MAX_NAMES: usize = 200;

impl Hints<'_> {
    pub(super) fn scripts(&self, document: &Document, file: &str, finding: &mut Finding) {
        let listings = [
            &SCRIPTS, &MAKE, &JUST, &TASK, &MISE, &RAKE, &COMPOSER, &DENO,
        ];
        // A project that changes its task runner keeps the names of its tasks.
        let beside = listings
            .iter()
            .flat_map(|it| it.files.iter().map(move |name| (it, name)));
        let moved = beside
            .filter(|_| finding.age.is_some())
            .find_map(|(listing, name)| {
                let other = path::join(path::parent(file), name)
                    .filter(|it| it != file && self.cx.tree.contains(it))?;
                let names = self.cx.facts.names(listing, &other, 0)?;
                let script = names.get(&finding.claim)?;
                let line = excerpt(&format!("{}: {}", script.name, work(script)));
                Lead::new(
                    Caution,
                    "Another runner has it today, in",
                    Some(other),
                    vec![line],
                )
            });
        if moved.is_some() {
            finding.sequel = Some(Sequel::Replaced);
            finding.leads.extend(moved);
        }
        let mut own = listings
            .iter()
            .filter(|it| it.files.contains(&path::file_name(file)));
        let Some((listing, today)) =
            own.find_map(|it| Some((it, self.cx.facts.names(it, file, 0)?)))
        else {
            return self.subcommand(document, file, finding);
        };
        let then = (finding.age).and_then(|age| self.cx.facts.names(listing, file, age + 1));
        let ran = then.as_ref().and_then(|it| it.get(&finding.claim));
        let lower = |text: &str| -> FxHashSet<String> {
            let long = words(text).filter(|it| it.len() > 1);
            long.map(str::to_ascii_lowercase).collect()
        };
        let (name, line) = (lower(&finding.claim), lower(&finding.source_line));
        let body = lower(&ran.map(work).unwrap_or_default());
        let shared = |a: &FxHashSet<String>, b: &FxHashSet<String>| a.intersection(b).count();
        let likeness =
            |own: &FxHashSet<String>| 10 * shared(own, &body) / own.len().max(body.len()).max(1);
        // It runs much of what the lost one ran, has a word of a name that never was, or runs the file
        // that was taken for a script.
        let does_its_job = |it: &Script| {
            likeness(&lower(&work(it))) >= 5
                || (then.is_none() && name.len() > 1 && shared(&lower(&it.name), &name) > 0)
                || (finding.claim.contains('.') && it.body.contains(&finding.claim))
        };
        if today.entries.iter().take(MAX_NAMES).any(does_its_job) {
            finding.sequel = Some(Sequel::Replaced);
        }
        let rank = |script: &Script| {
            let (own_name, own_body) = (lower(&script.name), lower(&work(script)));
            100 * usize::from(finding.suggestions.contains(&script.name))
                + 4 * shared(&own_name, &name)
                + 2 * (shared(&own_body, &name) + shared(&own_name, &line))
                + likeness(&own_body)
        };
        let all = today.entries.iter().take(MAX_NAMES);
        let mut ranked: Vec<(usize, &Script)> = all.map(|it| (rank(it), it)).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        let is_short = ranked.len() <= MAX_QUOTED;
        let near = ranked
            .iter()
            .filter(|(rank, it)| (is_short || *rank > 1) && !work(it).is_empty());
        let quoted = near.map(|(_, it)| excerpt(&format!("{}: {}", it.name, work(it))));
        let quoted = quoted.take(MAX_QUOTED).collect();
        let place = || Some(file.to_owned());
        let names = today
            .entries
            .iter()
            .take(MAX_NAMES)
            .map(|it| it.name.clone());
        let names = Lead::new(Contents, "All that is defined in", place(), names.collect());
        let quoted = Lead::new(Remarks, "The nearest commands today, in", place(), quoted);
        finding
            .leads
            .extend(quoted.into_iter().chain(names.filter(|_| !is_short)));
    }

    /// No command mends a line whose folders are not there.
    pub(super) fn missing_folders(&self, document: &Document, finding: &mut Finding) {
        let line = &document.line_at(finding.span.start).span;
        let quoted = document.code_spans_in(line).iter();
        let quoted = quoted.map(|it| document.slice(it).trim_matches('`'));
        let missing = quoted.filter(|it| {
            let name = it.strip_suffix('/').unwrap_or_default();
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_".contains(c))
                && self.cx.tree.ending_in(name).is_empty()
        });
        let label = "The line also names folders that git does not have";
        let missing = missing.take(MAX_QUOTED).map(str::to_owned).collect();
        finding
            .leads
            .extend(Lead::new(Caution, label, None, missing));
    }
}

/// What it runs, without the lines that only print.
pub(super) fn work(script: &Script) -> String {
    let lines = script
        .body
        .lines()
        .map(|it| it.trim().trim_start_matches('@'));
    let is_alone = script.body.trim().lines().count() == 1;
    let lines = lines.filter(|it| !it.is_empty() && (is_alone || !it.starts_with("echo")));
    Vec::from_iter(lines).join("; ")
}
