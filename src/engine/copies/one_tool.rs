//! Signs that an edit, or a new skill, was meant for one tool alone. History cannot show that.

use rustc_hash::FxHashSet;

use super::home;
use crate::engine::merge::has_words;
use crate::engine::path;
use crate::engine::text::Text;

/// A tool's id, its name, and what only that tool has. Any tool can open a file in its folder.
#[rustfmt::skip]
const SIGNS: [(&str, &str, &[&str]); 5] = [
    ("claude", "Claude", &[
        "Haiku", "Sonnet", "Opus", "model: haiku", "model: sonnet", "model: opus",
        "Task tool", "subagent_type", "AskUserQuestion", "TodoWrite",
        ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/settings",
    ]),
    ("codex", "Codex", &["spawn_agent", "apply_patch", ".codex/agents", ".codex/config"]),
    ("gemini", "Gemini", &[".gemini/agents", ".gemini/commands", ".gemini/settings"]),
    ("copilot", "Copilot", &[".github/agents", ".github/prompts"]),
    ("cursor", "Cursor", &[".cursor/agents", ".cursor/commands"]),
];

/// The tool that a copy is for. `AGENTS.md` and `.agents/skills` are for many.
fn owner(place: &str) -> Option<&'static str> {
    let inner = path::below(home(place), place).unwrap_or(place);
    let own = inner.split("/skills/").next()?.to_lowercase();
    SIGNS.iter().map(|it| it.0).find(|id| own.contains(id))
}

fn names(text: &str, sign: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(sign).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + sign.len()..].starts_with(is_letter)
    })
}

/// What these new lines of the copy at `from` name of one tool, and the copy at `to` never does.
pub(super) fn in_lines(
    lines: &[&str],
    [from, to]: [&str; 2],
    other: &Text,
) -> Option<&'static str> {
    let (ours, theirs) = (owner(from), owner(to));
    let is_for_one = |line: &&&str| {
        let named = SIGNS.iter().filter(|(_, name, _)| names(line, name));
        named.count() < 2 && !line.contains(path::file_name(to))
    };
    let tools = SIGNS.iter();
    let tools = tools.filter(|(id, ..)| ours.is_none_or(|own| own == *id) && theirs != Some(*id));
    let mut signs = tools.flat_map(|(_, name, own)| own.iter().chain([name]).copied());
    signs.find(|sign| {
        (lines.iter().filter(is_for_one)).any(|line| names(line, sign))
            && !names(other.as_str(), sign)
    })
}

/// The same for a skill that only `from` has. Skills for any tool often call their reader by its name.
pub(super) fn in_skill([from, to]: [&str; 2], manifest: &Text) -> Option<&'static str> {
    let mut owners = [from, to].into_iter().filter_map(owner);
    owners
        .find(|id| names(path::file_name(from), id))
        .or_else(|| {
            let (.., own) = SIGNS.iter().find(|it| Some(it.0) == owner(from))?;
            own.iter().copied().find(|it| names(manifest.as_str(), it))
        })
}

/// When each line came to one copy or left it.
pub(super) struct Timeline<'t>(Vec<FxHashSet<&'t str>>);

impl<'t> Timeline<'t> {
    /// The oldest version comes first.
    pub(super) fn of(versions: impl Iterator<Item = &'t Text>) -> Self {
        Self(versions.map(|it| it.as_str().lines().collect()).collect())
    }

    /// The steps that made a difference between these lines. `None` if it moves a line, or has no words.
    pub(super) fn steps(&self, [one, other]: &[Vec<&'t str>; 2]) -> Option<FxHashSet<usize>> {
        let [one, other] = [one, other].map(|it| FxHashSet::from_iter(it.iter().copied()));
        let step = |line: &&str| {
            let mut pairs = self.0.windows(2);
            pairs.rposition(|pair| pair[0].contains(line) != pair[1].contains(line))
        };
        let differing = one.symmetric_difference(&other).filter(|it| has_words(it));
        let steps: Option<FxHashSet<usize>> = differing.map(step).collect();
        steps.filter(|steps| !steps.is_empty())
    }
}
