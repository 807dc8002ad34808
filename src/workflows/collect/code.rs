//! Describes the ranked files: why each is there, what it defines and what tests it.

use super::found::{Code, CodeFile, Definition, Excerpt, Place, RelatedCommit};
use super::query::{Terms, for_each_word, members};
use super::rank::Ranked;
use super::test_files::{Tests, inline_tests};
use super::{Search, best};
use crate::engine::path;
use crate::engine::text::{count, line_number};

const MAX_FILES: usize = 8;
const FIRST_PLACES: usize = 5;
/// A file is listed if it has this share of the best score. Those after the first places need more.
const SHARE_OF_BEST: [f64; 2] = [0.3, 0.65];
const MAX_LEADING: usize = 3;
const LEADING_SHARE: f64 = 0.8;
const MAX_DEFINITIONS: usize = 5;
/// A long body holds many words by chance, so a word in the name counts for more.
const NAME_WEIGHT: f64 = 2.0;
const MAX_NAMES: usize = 3;
const MAX_WORDS: usize = 5;
const MAX_COMMITS: usize = 3;
const EXCERPT_LINES: usize = 14;
const DECORATOR_LINES: usize = 40;

/// A test that is given with its file is not listed again.
pub(crate) fn likeliest<'a>(
    search: &'a Search<'a>,
    ranked: Vec<Ranked<'a>>,
) -> Vec<(Ranked<'a>, CodeFile)> {
    let best = ranked.first().map_or(0.0, |first| first.score);
    let mut likely: Vec<(Ranked, CodeFile)> = Vec::new();
    let mut tests = Tests::new(search);
    for it in ranked {
        let needed = best * SHARE_OF_BEST[usize::from(likely.len() >= FIRST_PLACES)];
        if likely.len() == MAX_FILES || (it.score < needed && !likely.is_empty()) {
            break;
        }
        // One word in common fills the first places if need be, but no more.
        let has_reason = it.is_named
            || it.companion.is_some()
            || it.file.in_path & search.telling != 0
            || (it.file.present & search.telling).count_ones()
                >= search.telling.count_ones().min(2);
        if likely.len() >= FIRST_PLACES && !has_reason {
            continue;
        }
        let mut given = likely.iter().flat_map(|(_, file)| &file.tests);
        if it.is_named || given.all(|test| test != it.file.path) {
            let described = describe(search, &it, tests.of(&it));
            likely.push((it, described));
        }
    }
    likely
}

/// How many files are so near the best that they decide which rules and test framework apply.
pub(crate) fn leading(likely: &[Ranked]) -> usize {
    let is_near =
        |&(place, it): &(usize, &Ranked)| place == 0 || it.score >= likely[0].score * LEADING_SHARE;
    likely
        .iter()
        .enumerate()
        .take(MAX_LEADING)
        .take_while(is_near)
        .count()
}

fn describe(search: &Search, it: &Ranked, tests: Vec<(String, String)>) -> CodeFile {
    let (tests, test_ties) = tests.into_iter().unzip();
    let mut definitions = main_definitions(search, it);
    definitions.sort_by_key(|definition| definition.line);
    CodeFile {
        path: it.file.path.to_owned(),
        why: why(search, it),
        definitions,
        tests,
        test_ties,
    }
}

fn why(search: &Search, it: &Ranked) -> String {
    let words = |terms: Terms, text: &str| {
        let telling = members(terms & search.query.topical());
        let rated = telling.map(|term| (search.weights[term], term)).collect();
        let mut terms = best(rated, MAX_WORDS);
        terms.sort_unstable();
        let spelt = spellings(search, text);
        let quoted = terms
            .iter()
            .filter_map(|&term| Some(format!("\"{}\"", spelt[term].as_ref()?)));
        Some(quoted.collect::<Vec<_>>().join(", ")).filter(|words| !words.is_empty())
    };
    let mut reasons = Vec::new();
    let clues = &search.clues;
    let frame = clues.depth(it.file.path).map(|depth| &clues.frames[depth]);
    for (mention, verb) in [
        (clues.naming(it.file.path), "the task names"),
        (frame, "the traceback passes through"),
    ] {
        reasons.extend(mention.map(|mention| match mention.doubtful_end {
            Some(end) => format!("{verb} a `{end}`"),
            None => format!("{verb} it"),
        }));
    }
    let defined = it.reading.defined.iter().map(|name| &clues.names[*name]);
    let defined = defined.filter(|name| name.is_code && (name.in_headline || name.in_prose > 0));
    let defined = best(
        defined
            .map(|name| (name.weight(), format!("`{}`", name.text)))
            .collect(),
        MAX_NAMES,
    );
    reasons.extend((!defined.is_empty()).then(|| format!("it defines {}", defined.join(", "))));
    let quoted = it.reading.quoted.iter().max_by_key(|span| span.len());
    reasons.extend(quoted.map(|span| {
        let content = &it.reading.content;
        format!(
            "line {} has the task's `{}`",
            line_number(content, span.start),
            &content[span.clone()]
        )
    }));
    reasons.extend(
        words(it.file.in_path, it.file.path).map(|words| format!("its path matches {words}")),
    );
    reasons.extend(
        words(it.file.present & !it.file.in_path, &it.reading.content)
            .map(|words| format!("its text matches {words}")),
    );
    let alike = search
        .similar_steps()
        .filter(|step| step.touches(it.file.path));
    reasons.extend(match alike.count() {
        0 => None,
        commits => Some(format!(
            "at least {} with words of the task in the message changed it",
            count(commits, "commit")
        )),
    });
    reasons.extend(
        it.companion.map(|(leader, times)| {
            format!("it changed with `{leader}` in at least {times} commits")
        }),
    );
    if reasons.is_empty() {
        reasons.push("it has a word of the task".to_owned());
    }
    reasons.extend(
        it.file
            .is_generated
            .then(|| "its first lines have the mark of a generated file".to_owned()),
    );
    reasons.join("; ")
}

/// By term, a word that the text really has: the task's own if it can be. Unrelated words may share a stem.
fn spellings(search: &Search, text: &str) -> Vec<Option<String>> {
    let (terms, mut matcher) = (&search.query.terms, search.query.matcher());
    let mut spelt = vec![None; terms.len()];
    for_each_word(text, |word| {
        if let Some(term) = matcher.term(word) {
            let word = word.to_lowercase();
            if spelt[term].is_none() || word == terms[term].word {
                spelt[term] = Some(word);
            }
        }
    });
    spelt
}

/// Those that speak most of the task, by name and then by body. The best is first.
fn main_definitions(search: &Search, it: &Ranked) -> Vec<Definition> {
    let mut matcher = search.query.matcher();
    let lines: Vec<&str> = it.reading.content.lines().collect();
    let own_end = inline_tests(it).unwrap_or(lines.len());
    // The comments and attributes above a definition are its own.
    let start = |definition: &Definition| {
        let above = lines[..definition.line - 1].iter().rev();
        let is_preface = |line: &&&str| line.trim_start().starts_with(['/', '*', '#', '@']);
        definition.line - 1 - above.take_while(is_preface).count()
    };
    let ends = it
        .reading
        .definitions
        .iter()
        .skip(1)
        .map(start)
        .chain([own_end]);
    let mut rated: Vec<(f64, Definition)> = Vec::new();
    for (definition, end) in it.reading.definitions.iter().zip(ends) {
        if definition.line <= own_end {
            let body = lines[start(definition)..end.clamp(definition.line, own_end)].iter();
            let in_body = body.fold(0, |terms, line| terms | matcher.terms_in(line));
            let in_name = matcher.terms_in(&definition.name);
            // Of two that say the same, a function is likelier to change than a type.
            let preference = if lines[definition.line - 1].contains('(') {
                1.2
            } else {
                1.0
            };
            let written = search.clues.index.get(&definition.name);
            let is_written = written.is_some_and(|name| search.clues.names[*name].is_code);
            let name_weight = NAME_WEIGHT * (1.0 + f64::from(is_written));
            let score = name_weight * search.weigh(in_name) + search.weigh(in_body);
            rated.push((preference * score, definition.clone()));
        }
    }
    let top = rated.iter().map(|(score, _)| *score).fold(0.0, f64::max);
    if rated.len() > MAX_DEFINITIONS {
        rated.retain(|(score, _)| *score >= top / 2.0);
    }
    let mut chosen: Vec<Definition> = Vec::new();
    for definition in best(rated, 4 * MAX_DEFINITIONS) {
        if chosen.len() < MAX_DEFINITIONS
            && chosen.iter().all(|known| known.name != definition.name)
        {
            chosen.push(definition);
        }
    }
    chosen
}

/// The opening of the definition that is nearest to the task. One line alone shows no pattern.
pub(crate) fn nearest_definition(search: &Search, it: &Ranked) -> Option<Excerpt> {
    let definitions = main_definitions(search, it).into_iter();
    definitions
        .map(|definition| excerpt(it.file.path, &it.reading.content, definition.line))
        .min_by_key(|excerpt| !excerpt.code.text.contains('\n'))
}

fn depth(text: &str) -> usize {
    text.len() - text.trim_start_matches([' ', '\t']).len()
}

/// The lines of the decorators, annotations or attributes right above this one.
fn decorators<'c>(file: &str, content: &'c str, line: usize) -> Vec<&'c str> {
    let mut above: Vec<&str> = content.lines().take(line).collect();
    let margin = above.pop().map_or(0, depth);
    let mut start = above.len();
    for (index, text) in above.iter().enumerate().rev().take(DECORATOR_LINES) {
        let own = text.trim();
        let opens = own.starts_with('@')
            || own.starts_with("#[")
            || (own.starts_with('[') && path::extension(file) == Some("cs"));
        let goes_on = depth(text) > margin || own.starts_with([')', ']']) || own.starts_with("})");
        if opens && depth(text) == margin {
            start = index;
        } else if own.is_empty() || !goes_on {
            break;
        }
    }
    let bare = |text: &&'c str| text[depth(text).min(margin)..].trim_end();
    above[start..].iter().map(bare).collect()
}

/// The block that starts on this line, as far as it fits, below its decorators.
pub(crate) fn excerpt(file: &str, content: &str, line: usize) -> Excerpt {
    let above = decorators(file, content, line);
    let lines = content
        .lines()
        .skip(line - 1)
        .filter(|text| !text.trim().is_empty());
    let mut kept: Vec<&str> = Vec::new();
    let (mut margin, mut is_open) = (0, false);
    for text in lines {
        if kept.is_empty() {
            margin = depth(text);
        }
        let rest = text[depth(text).min(margin)..].trim_end();
        if is_open && depth(text) <= margin && !rest.starts_with([')', '{']) {
            kept.extend((rest.starts_with('}') || rest == "end").then_some(rest));
            break;
        }
        if kept.len() == EXCERPT_LINES {
            kept.push("…");
            break;
        }
        kept.push(rest);
        is_open = !rest.starts_with(['@', '#', '[']);
    }
    Excerpt {
        place: Place {
            file: file.to_owned(),
            line: line - above.len(),
        },
        code: Code {
            language: path::extension(file).unwrap_or_default().to_owned(),
            text: [above, kept].concat().join("\n"),
        },
    }
}

/// Commits with a subject like the task's that changed one of these files.
pub(crate) fn related_commits(search: &Search, code: &[CodeFile]) -> Vec<RelatedCommit> {
    let related = search.similar_steps().filter_map(|step| {
        let changed = code.iter().filter(|file| step.touches(&file.path));
        let commit = RelatedCommit {
            id: step.commit.label.clone(),
            subject: step.commit.title().to_owned(),
            files: changed.map(|file| file.path.clone()).collect(),
        };
        (!commit.files.is_empty()).then_some((step.likeness, commit))
    });
    best(related.collect(), MAX_COMMITS)
}
