//! When two texts, or two lines, count as the same or as alike.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::skills::split;
use crate::engine::discovery::MAX_CONTEXT_BYTES;
use crate::engine::known::tools::TOOLS;
use crate::engine::lints::subject::words;
use crate::engine::merge::{has_words, lines};
use crate::engine::text::Text;

/// How much of the shorter text, and of the longer, two copies have in common at their start.
const SHARED_PERCENT: [usize; 2] = [80, 50];
/// Words that come and go with the name of a tool.
const BESIDE_NAMES: &str = "ai anthropic assistant assistants cli code coding github md openai";
/// So many words tell most lines apart.
const OPENING_WORDS: usize = 6;

/// Whether each of these words is a name. The others only go with one.
static OF_TOOLS: LazyLock<FxHashMap<&str, bool>> = LazyLock::new(|| {
    let names = TOOLS.iter().map(|it| it.id).chain(["agent", "agents"]);
    let beside = BESIDE_NAMES.split(' ').map(|it| (it, false));
    names.map(|it| (it, true)).chain(beside).collect()
});

/// Any other file is only ever compared and copied whole.
pub(super) fn has_lines(text: &Text) -> bool {
    text.is_unicode() && text.bytes().len() <= MAX_CONTEXT_BYTES && !text.as_str().contains('\0')
}

/// Encoding and line ends aside.
pub(crate) fn is_same(one: &Text, other: &Text) -> bool {
    let [ours, theirs] = [one, other].map(|text| || lines(text.as_str()).into_iter());
    one.bytes() == other.bytes()
        || (has_lines(one)
            && has_lines(other)
            && ours().map(|it| it.text).eq(theirs().map(|it| it.text)))
}

pub(super) fn is_alike(one: &Text, other: &Text) -> bool {
    shares(one, other, SHARED_PERCENT)
}

/// `percents` are of the shorter text and of the longer.
pub(super) fn shares(one: &Text, other: &Text, percents: [usize; 2]) -> bool {
    let is_near = || {
        let (shared, sizes) = overlap(one, other);
        let mut bounds = sizes.into_iter().zip(percents);
        shared > 0 && bounds.all(|(size, percent)| shared * 100 >= size * percent)
    };
    is_same(one, other) || (has_lines(one) && has_lines(other) && is_near())
}

/// How many distinct lines with words they share, and how many the shorter and the longer has.
pub(super) fn overlap(one: &Text, other: &Text) -> (usize, [usize; 2]) {
    let [ours, theirs] = [one, other].map(|text| -> FxHashSet<&str> {
        let lines = text.as_str().lines().map(str::trim);
        lines.filter(|line| has_words(line)).collect()
    });
    let only = [(&ours, &theirs), (&theirs, &ours)].map(|(own, others)| {
        Vec::from_iter(own.difference(others).map(|line| (opening(line), *line)))
    });
    // A line may be long, so it is read whole only if one of the other text opens like it.
    let [one, other] = [0, 1].map(|side| -> FxHashSet<String> {
        let openings = FxHashSet::from_iter(only[1 - side].iter().map(|it| &it.0));
        let near = only[side].iter().filter(|it| openings.contains(&it.0));
        near.filter_map(|it| Some(without_tools(it.1)?.0)).collect()
    });
    let shared = ours.intersection(&theirs).count() + one.intersection(&other).count();
    let sizes = [ours.len().min(theirs.len()), ours.len().max(theirs.len())];
    (shared, sizes)
}

/// Its first words, those of tools aside.
fn opening(line: &str) -> Vec<String> {
    let all = words(line).map(str::to_lowercase);
    let telling = all.filter(|word| !OF_TOOLS.contains_key(word.as_str()));
    telling.take(OPENING_WORDS).collect()
}

pub(super) fn only_in(texts: [&Text; 2], side: usize) -> impl Iterator<Item = &str> {
    let theirs: FxHashSet<&str> = texts[1 - side].as_str().lines().collect();
    let lines = texts[side].as_str().lines();
    lines.filter(move |line| !theirs.contains(line))
}

/// Whether one line may be a rewording of the other.
pub(super) fn resembles(one: &str, other: &str) -> bool {
    strsim::sorensen_dice(one, other) > 0.6
}

pub(super) fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Whether these lines of Markdown differ only in spaces, in where they break, or in the rule of a table.
pub(super) fn is_respaced(one: &[&str], other: &[&str]) -> bool {
    let is_rule = |line: &str| line.contains('|') && line.chars().all(|c| "|-: \t".contains(c));
    let [one, other] = [one, other].map(|lines| {
        let text = lines.iter().copied().filter(|line| !is_rule(line));
        Vec::from_iter(text).join(" ").replace('|', " | ")
    });
    one.split_whitespace().eq(other.split_whitespace())
}

/// Whether the copy at `path` only put its own tool's name in place of other words, as in a folder's name.
pub(super) fn is_adapted(path: &str, old: &[&str], new: &[&str]) -> bool {
    let [path, old, new] = [path, &old.join("\n"), &new.join("\n")].map(str::to_lowercase);
    let [old, new] = [&old, &new].map(|text| Vec::from_iter(words(text)));
    let owner = split(&path).map_or(&*path, |(root, _)| root);
    let is_own =
        |word: &str| TOOLS.iter().any(|it| it.id == word) && words(owner).any(|it| it == word);
    old != new
        && old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(old, new)| *old == new || is_own(new))
}

/// For a line that names an agent tool: its other words, and those names.
pub(super) fn without_tools(line: &str) -> Option<(String, String)> {
    let line = line.to_lowercase();
    let (mut names, mut rest) = (Vec::new(), Vec::new());
    for word in words(&line) {
        match OF_TOOLS.get(word) {
            Some(true) => names.push(word),
            Some(false) => {}
            None => rest.push(word),
        }
    }
    (!names.is_empty()).then(|| (rest.join(" "), names.join(" ")))
}

/// Whether two lines say the same of different tools.
pub(crate) fn differ_in_tool(one: &str, other: &str) -> bool {
    let both = without_tools(one).zip(without_tools(other));
    both.is_some_and(|(one, other)| one.0 == other.0 && one.1 != other.1)
}

/// Whether two headings are the same but for a tool's name, which one of them may do without.
pub(super) fn are_one_title(one: &str, other: &str) -> bool {
    let read = |line: &str| {
        without_tools(line).unwrap_or_else(|| {
            let all = line.to_lowercase();
            let rest = words(&all).filter(|it| !OF_TOOLS.contains_key(*it));
            (Vec::from_iter(rest).join(" "), String::new())
        })
    };
    let are_headings = [one, other].iter().all(|it| it.starts_with("# "));
    let (one, other) = (read(one), read(other));
    are_headings && one.0 == other.0 && one.1 != other.1
}
