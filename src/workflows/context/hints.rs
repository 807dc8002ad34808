//! Adds to the findings that will be shown what helps their reader, and chooses their steps again.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::engine::check_results::CheckedFile;
use crate::engine::claims::leads::Hints;
use crate::engine::claims::leads::mentions::Mentions;
use crate::engine::finding::Finding;
use crate::engine::repo_context::RepoContext;
use crate::engine::source::Source;
use crate::engine::suppressions::{IgnoreComments, IgnoreRule};

/// Each may read some dozens of files. Later findings get theirs once these are mended.
const MOST_FINDINGS: usize = 100;

/// `checked` holds the instructions, and then the agent config.
pub(super) fn add(
    context: &RepoContext,
    source: &Source,
    checked: [&[CheckedFile]; 2],
    mut findings: Vec<&mut Finding>,
    ignores: &[IgnoreRule],
) {
    if findings.is_empty() {
        return;
    }
    findings.truncate(MOST_FINDINGS);
    let all = checked.into_iter().flatten();
    let files: BTreeMap<&str, &CheckedFile> = all.map(|it| (it.file.path(), it)).collect();
    let hints = Hints::new(context, source);
    findings.par_iter_mut().for_each(|finding| {
        if let Some(own) = files.get(finding.file.as_str()) {
            let add = || hints.add(own, finding);
            context.crashes.contain(own.file.path(), add);
        }
    });

    let mut by_file: BTreeMap<String, Vec<&mut Finding>> = BTreeMap::new();
    for finding in &mut findings {
        by_file
            .entry(finding.file.clone())
            .or_default()
            .push(finding);
    }
    by_file.into_par_iter().for_each(|(path, mut own)| {
        if let Some(checked) = files.get(path.as_str()) {
            context
                .crashes
                .contain(&path, || hints.vet(checked.file, &mut own));
        }
    });

    let lazily = files
        .iter()
        .map(|(path, it)| (*path, (*it, OnceCell::new(), OnceCell::new())));
    let files: BTreeMap<_, _> = lazily.collect();
    let choose_steps = |finding: &mut Finding| {
        if let Some((own, steps, _)) = files.get(finding.file.as_str()) {
            finding.steps = steps.get_or_init(|| super::steps(own)).of(finding);
        }
    };
    let is_ignored = |mention: &Finding| {
        let by_comment = files
            .get(mention.file.as_str())
            .is_some_and(|(own, _, comments)| {
                let read = || IgnoreComments::read(&own.file.document);
                comments.get_or_init(read).matches(mention)
            });
        by_comment || ignores.iter().any(|rule| rule.matches(mention))
    };
    let mut mentions = Mentions::new(context.tree, checked[0]);
    for finding in findings {
        context.crashes.contain(&finding.file.clone(), || {
            mentions.note_output(finding);
            choose_steps(finding);
            for repeat in &mut finding.repeats {
                repeat.is_record = finding.is_record && repeat.line == finding.line;
            }
            for repeat in finding
                .repeats
                .iter_mut()
                .filter(|_| finding.sequel.is_some())
            {
                repeat.sequel.clone_from(&finding.sequel);
                choose_steps(repeat);
            }
            if !finding.is_expected {
                finding.mentions = mentions.of(finding);
            }
            finding.mentions.retain(|it| !is_ignored(it));
            finding.mentions.iter_mut().for_each(choose_steps);
        });
    }
}
