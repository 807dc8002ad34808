//! Whether anybody still keeps a copy up. A side is a file of instructions, or a whole folder of skills.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::intent::names;
use super::past::Past;
use super::skills::is_litter_in;
use super::{Hold, Lag, Sign, home, instructions, root_of};
use crate::engine::document::{Document, Line, Zone};
use crate::engine::known::tools::TOOLS;
use crate::engine::lints::subject::words;
use crate::engine::path;
use crate::engine::text::is_one_of;

/// So many commits to one side, and none to the other, are no oversight.
pub(super) const IDLE_COMMITS: usize = 10;
const OF_RETIREMENT: &str = "deprecated legacy obsolete retired superseded";

/// A side that may have been given up is not called behind, nor for a skill that is said to be the other's.
pub(super) fn hold_for_the_given_up(past: &Past, lags: &mut [Lag]) {
    let guides = LazyCell::new(|| instructions(past.repo));
    let mut known: BTreeMap<[String; 2], Option<Sign>> = BTreeMap::new();
    for lag in lags {
        let is_skill = root_of(&lag.paths[0]) != lag.paths[0];
        for difference in lag.differences.iter_mut().filter(|it| it.hold.is_none()) {
            let Some(side) = difference.leader else {
                continue;
            };
            let sides = [side, 1 - side].map(|it| root_of(&lag.paths[it]).to_owned());
            let sign = known.entry(sides).or_insert_with_key(|[edited, other]| {
                let home = home(&lag.paths[side]);
                let readme = is_skill.then(|| format!("{}/README.md", path::parent(edited)));
                let files = guides.get(home).into_iter().flatten().copied();
                let name = path::below(home, other).unwrap_or(other);
                let mut files = files.chain(readme.as_deref());
                match files.any(|file| retires(past, file, name)) {
                    true => Some(Sign::Retired),
                    false => neglect(past, [edited, other], is_skill),
                }
            });
            let is_reserved = || {
                let (tree, skill) = (past.repo.tree(), &lag.paths[side]);
                let mut files = guides.get(home(skill)).into_iter().flatten();
                tree.is_folder(skill)
                    && !tree.contains(&lag.paths[1 - side])
                    && files.any(|file| reserves(past, file, skill))
            };
            if let Some(sign) = sign
                .clone()
                .or_else(|| is_reserved().then_some(Sign::Reserved))
            {
                difference.hold_for(Hold::Unsure(sign));
            }
        }
    }
}

/// What the steps since the last change of `other` say of it.
fn neglect(past: &Past, [edited, other]: [&str; 2], is_skill: bool) -> Option<Sign> {
    // A skill that only one folder has says nothing of the other.
    let is_shared = |file: &String| {
        let skill = path::below(edited, file).and_then(|it| it.split('/').next());
        skill.is_none_or(|it| past.repo.tree().is_folder(&format!("{other}/{it}")))
    };
    let mut alone = 0;
    for age in (0..).take_while(|&age| past.repo.commit(age + 1).is_some()) {
        // What a sync wrote shows nobody's care until it is committed, and litter never does.
        let is_by_hand = |file: &String| {
            !is_litter_in(other, file) && (past.is_commit(age) || !past.synced.contains_key(file))
        };
        if past.changed(age, other)?.iter().any(is_by_hand) {
            return None;
        }
        let files = past.changed(age, edited)?;
        let is_first = || {
            past.repo
                .entries_at(age + 1, edited)
                .is_some_and(|it| it.is_empty())
        };
        if is_skill && !files.is_empty() && is_first() {
            return Some(Sign::Succeeded(past.moment(age + 1).1));
        }
        alone += usize::from(files.iter().any(is_shared));
        if alone == IDLE_COMMITS {
            return Some(Sign::Idle);
        }
    }
    None
}

/// Whether a sentence of this file has the name, and not of something inside, beside a word such as "legacy".
fn retires(past: &Past, file: &str, name: &str) -> bool {
    says(past, file, name, &|sentence| {
        let is_whole = |rest: &str| {
            !rest
                .trim_start_matches('/')
                .starts_with(char::is_alphanumeric)
        };
        sentence.split(name).skip(1).any(is_whole)
            && words(sentence).any(|it| is_one_of(&it.to_lowercase(), OF_RETIREMENT))
    })
}

/// Whether a sentence of this file names the skill beside words such as "Codex-only".
fn reserves(past: &Past, file: &str, skill: &str) -> bool {
    says(past, file, path::file_name(skill), &|sentence| {
        let sentence = sentence.to_lowercase();
        let words = Vec::from_iter(words(&sentence).filter(|it| *it != "code"));
        words.windows(2).any(|pair| {
            TOOLS.iter().any(|it| it.id == pair[0]) && is_one_of(pair[1], "only specific")
        })
    })
}

/// Whether a sentence of this file has the name, and passes the test.
fn says(past: &Past, file: &str, name: &str, test: &dyn Fn(&str) -> bool) -> bool {
    let text = past.has(0, file).then(|| past.text(0, file)).flatten();
    let Some(text) = text.filter(|it| it.as_str().contains(name)) else {
        return false;
    };
    let document = Document::parse(file, (*text).clone());
    let says_so = |line: &Line| {
        let own = document.line_text(line);
        let passage = match document.lines.get(line.block.clone()) {
            Some(block) if !matches!(line.zone, Zone::Code(_)) && !own.contains('|') => {
                Vec::from_iter(block.iter().map(|it| document.line_text(it))).join(" ")
            }
            _ => own.to_owned(),
        };
        passage.split(". ").any(|it| names(it, name) && test(it))
    };
    let mut lines = document.lines.iter();
    lines.any(|line| document.line_text(line).contains(name) && says_so(line))
}
