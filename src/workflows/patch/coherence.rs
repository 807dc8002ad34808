//! The closing read of each edited file. It reports, and never edits.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Delta, Project};
use crate::engine::copies::{self, Reach, Synced};
use crate::engine::document::{Document, Zone};
use crate::engine::external::Judge;
use crate::engine::repo::Repo;
use crate::engine::text::squeeze;

/// A shorter sentence can well be said twice.
const SHORTEST_REPEAT: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Concern {
    pub file: String,
    pub text: String,
}

/// What the edits from `before` to `after` made worse: what can be proven, then what the judge sees.
pub(crate) fn concerns(
    before: &Project,
    after: &Project,
    deltas: &[Delta],
    judge: Option<&dyn Judge>,
) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for ((name, old), new) in before.files.iter().zip(after.files.values()) {
        if old.content() == new.content() {
            continue;
        }
        let mut texts: Vec<String> = faults(new).difference(&faults(old)).cloned().collect();
        let text_in = |project: &Project, delta: &Delta| {
            project.section(delta).ok().map(|section| section.text)
        };
        let edited = deltas
            .iter()
            .filter(|delta| !delta.is_literal())
            .filter(|delta| delta.file == *name && text_in(before, delta) != text_in(after, delta));
        let anchors: BTreeSet<&str> = edited.map(|delta| delta.anchor.as_str()).collect();
        // A text that is given word for word needs no judge, here either.
        let is_judged = !anchors.is_empty();
        let read =
            |judge: &dyn Judge| judge.concerns(&new.path, new.content(), &Vec::from_iter(anchors));
        match judge.filter(|_| is_judged).map(read) {
            None if !is_judged => {}
            Some(Ok(mut seen)) => texts.append(&mut seen),
            Some(Err(error)) => {
                texts.push(format!("it was not read whole for contradictions: {error}"))
            }
            None => texts.push("it was not read whole for contradictions".to_owned()),
        }
        concerns.extend(texts.into_iter().map(|text| Concern {
            file: new.path.clone(),
            text,
        }));
    }
    concerns
}

/// Each file of the project with a copy of it, which an edit would leave behind.
pub(crate) fn twins(repo: &dyn Repo, project: &Project) -> Vec<(String, String)> {
    let files = project.paths();
    let is_own = |place: &str| files.iter().any(|file| file == place);
    let mut twins = Vec::new();
    for set in copies::survey(repo, Reach::AtHand, &[], &Synced::new(), &is_own).copies {
        for file in set.paths.iter().filter(|it| is_own(it)) {
            let others = set.paths.iter().filter(|it| *it != file);
            twins.extend(others.map(|other| (file.clone(), other.clone())));
        }
    }
    twins
}

/// Sentences that stand twice, and references to a numbered step that no heading has.
fn faults(skill: &Document) -> BTreeSet<String> {
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[Ss]tep ([0-9]+)\b").expect("a valid pattern"));
    let steps: HashSet<&str> = skill
        .headings
        .iter()
        .filter_map(|heading| {
            heading
                .title
                .split(|c: char| !c.is_ascii_digit())
                .find(|digits| !digits.is_empty())
        })
        .collect();
    let mut faults = BTreeSet::new();
    let mut seen = HashSet::new();
    for line in &skill.lines {
        if line.zone != Zone::Prose || line.block.start + 1 != line.number {
            continue;
        }
        let paragraph = squeeze(skill.slice(&skill.whole_lines(line.block.clone())));
        for sentence in paragraph
            .split(". ")
            .map(|sentence| sentence.trim_matches(['-', '*', '.', ' ']))
        {
            if sentence.len() >= SHORTEST_REPEAT && !seen.insert(sentence.to_owned()) {
                faults.insert(format!("this now stands twice: \"{sentence}\""));
            }
        }
        for (_, [number]) in STEP.captures_iter(&paragraph).map(|found| found.extract()) {
            if !steps.is_empty() && !steps.contains(number) {
                faults.insert(format!("it refers to step {number}, which no heading has"));
            }
        }
    }
    faults
}
