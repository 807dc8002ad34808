//! How a rule file reaches the files of a task. The agents' own ways of loading decide.

use rustc_hash::FxHashMap;

use super::search::MEDIUM;
use super::topics::{TESTING_WORDS, has_any, is_for_other_language};
use super::{Search, files, is_one_of};
use crate::engine::discovery::{self, ContextFile, FileKind};
use crate::engine::glob::Glob;
use crate::engine::known::tools;
use crate::engine::loads::{self, Way};
use crate::engine::path;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Glob,
    /// A glob for a kind of file in any folder, such as `**/*.ts`.
    Language,
    Folder,
    Always,
    /// An agent loads it when it seems useful, and its name or description suits the task.
    Described,
    Topic,
}

impl Reach {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Glob | Self::Language => "glob",
            Self::Folder => "folder",
            Self::Always => "always",
            Self::Described | Self::Topic => "topic",
        }
    }

    /// How many passages all files of this reach may give: on the task's topic, and besides those.
    pub(crate) fn room(self) -> (usize, usize) {
        match self {
            Self::Glob => (1_000, 1_000),
            Self::Language | Self::Described => (6, 12),
            Self::Folder => (10, 40),
            Self::Always => (10, 80),
            Self::Topic => (4, 0),
        }
    }
}

/// The files that bear on work on the `touched` ones, in their own order.
pub(crate) fn reaching<'f>(
    search: &Search,
    files: &'f [ContextFile],
    touched: &[&str],
) -> Vec<(Reach, &'f ContextFile)> {
    let parsed = files.iter().map(|file| &file.document);
    let ways = loads::ways(
        search.context.repo,
        parsed,
        if touched.is_empty() { &[""] } else { touched },
    );
    let mut reached: FxHashMap<&str, Reach> = FxHashMap::default();
    for file in files {
        let reach = |way: &Way| match way {
            Way::Always if is_on_request(file) => Some(requested(search, file, touched)),
            Way::Always => Some(everywhere(file)),
            Way::Glob(glob) => Some(by_glob(file, glob)),
            Way::OnRequest => Some(requested(search, file, touched)),
            Way::Not => None,
        };
        let is_rule = !matches!(file.kind, FileKind::Skill | FileKind::Subagent);
        let reach = match ways.get(file.path()) {
            Some(ways) => ways.iter().filter_map(reach).min(),
            None if file.kind == FileKind::Rule => unloaded(search, file, touched),
            None => None,
        };
        // A file that only links to another sends the agent there.
        let name = file.points_to.as_deref().unwrap_or(file.path());
        if let Some(reach) = reach.filter(|_| is_rule) {
            reached
                .entry(name)
                .and_modify(|known| *known = reach.min(*known))
                .or_insert(reach);
        }
    }
    let with_reach = |file: &'f ContextFile| Some((*reached.get(file.path())?, file));
    files
        .iter()
        .filter(|file| file.points_to.is_none())
        .filter_map(with_reach)
        .collect()
}

fn everywhere(file: &ContextFile) -> Reach {
    if file.home.is_empty() {
        Reach::Always
    } else {
        Reach::Folder
    }
}

fn by_glob(file: &ContextFile, glob: &str) -> Reach {
    match glob.trim_start_matches("**/") {
        "*" | "**" => everywhere(file),
        name if name.starts_with("*.") => Reach::Language,
        _ => Reach::Glob,
    }
}

fn value(file: &ContextFile, key: &str) -> String {
    let front_matter = file.document.front_matter.as_ref();
    front_matter.map_or_else(String::new, |found| {
        found.scalar(key, file.document.content())
    })
}

fn is_on_request(file: &ContextFile) -> bool {
    is_one_of(&value(file, "inclusion"), "manual auto")
}

/// A rule that no agent meets on its way, such as one in `rules/core/`, says itself where it applies.
fn unloaded(search: &Search, file: &ContextFile, touched: &[&str]) -> Option<Reach> {
    let home = discovery::classify(file.path()).map_or("", |_| &file.home);
    let inside: Vec<&str> = touched
        .iter()
        .filter_map(|it| path::below(home, it))
        .collect();
    if !home.is_empty() && inside.is_empty() {
        return None;
    }
    let (content, front_matter) = (file.document.content(), file.document.front_matter.as_ref());
    if front_matter.is_some_and(|found| tools::always_applies(found, content)) {
        return Some(if home.is_empty() {
            Reach::Always
        } else {
            Reach::Folder
        });
    }
    let globs = front_matter.map_or_else(Vec::new, |found| tools::rule_globs(found, content));
    if globs.is_empty() {
        return Some(requested(search, file, touched));
    }
    let covers = |written: &&&str| {
        Glob::new(written.trim_end_matches('/')).is_ok_and(|glob| {
            inside
                .iter()
                .any(|it| glob.covers(it) || glob.matches(path::file_name(it)))
        })
    };
    globs
        .iter()
        .filter(covers)
        .map(|glob| by_glob(file, glob))
        .min()
}

fn requested(search: &Search, file: &ContextFile, touched: &[&str]) -> Reach {
    let name = files::stem(file.path());
    let about = format!("{name} {}", value(file, "description"));
    let is_for_any_code = name.contains("code-style") && !is_for_other_language(&about, touched);
    let is_for_its_tests =
        has_any(name, TESTING_WORDS) && has_any(&search.headlines, TESTING_WORDS);
    let terms = search.query.matcher().terms_in(&about) & search.telling;
    // One word of a long description is in common by chance.
    let is_on_topic = search.share(terms) >= MEDIUM / 2.0
        && (terms.count_ones() > 1 || search.query.matcher().terms_in(name) & terms != 0);
    if is_for_any_code || is_for_its_tests || is_on_topic {
        Reach::Described
    } else {
        Reach::Topic
    }
}
