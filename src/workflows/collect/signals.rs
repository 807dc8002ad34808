//! The signals that need a file's text, and so are read only for the shortlist.

use std::ops::Range;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::Search;
use super::files::Role;
use super::found::Definition;
use super::query::{Matcher, for_each_word, members};
use super::{definitions, index, strings};
use crate::engine::source;

/// The length of an ordinary definition.
const USUAL_LINES: f64 = 30.0;

#[derive(Default)]
pub(crate) struct Reading {
    pub content: String,
    /// For each line, whether it is neither a comment nor inside a long string.
    pub is_code: Vec<bool>,
    pub definitions: Vec<Definition>,
    /// BM25 of the task's words in all the names that it defines.
    pub defined_words: f64,
    /// The weight of the one name that is most nearly made of the task's words.
    pub best_name: f64,
    /// BM25 of the headlines in the definition that has most of them.
    pub best_body: f64,
    /// The indexes of the task's names that it defines.
    pub defined: Vec<usize>,
    /// The names that it defines outside any class or function.
    pub outermost: Vec<String>,
    /// Where it holds one of the task's quotes, each once.
    pub quoted: Vec<Range<usize>>,
}

impl Reading {
    /// `weights` are those of all terms, and `headline` the same with only the headlines' left.
    pub(crate) fn of(
        search: &Search,
        file: &index::Counted,
        [weights, headline]: [&[f64]; 2],
        quotes: Option<&Regex>,
    ) -> Self {
        let text = index::read(search.context.repo, file.path);
        let mut reading = Self {
            content: text.map(|text| text.into_string()).unwrap_or_default(),
            ..Self::default()
        };
        reading.is_code = strings::code(file.path, &reading.content);
        if file.role != Role::Settings {
            reading.definitions = definitions::find(file.path, &reading.content, &reading.is_code);
        }
        let mut matcher = search.query.matcher();
        let mut counts = vec![0; weights.len()];
        for definition in &reading.definitions {
            let (mut terms, mut words) = (0, 0);
            for_each_word(&definition.name, |word| {
                words += 1;
                terms |= matcher.term(word).map_or(0, |term| 1 << term);
            });
            members(terms).for_each(|term| counts[term] += 1);
            let share = f64::from(terms.count_ones()) / f64::from(words.max(1));
            reading.best_name = reading.best_name.max(share * index::weigh(terms, weights));
            let own = source::words(&definition.name)
                .next_back()
                .unwrap_or_default();
            let known = search.clues.index.get(own);
            let is_new =
                |name: &&usize| file.role == Role::Source && !reading.defined.contains(name);
            let name = known.filter(is_new).copied();
            reading.defined.extend(name);
        }
        reading.defined_words = index::bm25(&counts, weights, index::half_way(1.0, 0.0));

        let all: Vec<&str> = reading.content.lines().collect();
        let outermost = reading
            .definitions
            .iter()
            .filter(|it| file.role == Role::Source && !all[it.line - 1].starts_with([' ', '\t']));
        reading.outermost = outermost.map(|it| it.name.clone()).collect();

        // It counts for nothing in a task of one line.
        if search.query.detail() > 0.0 {
            reading.best_body = reading.rate_bodies(&mut matcher, headline);
        }

        let mut seen = FxHashSet::default();
        let found = quotes
            .into_iter()
            .flat_map(|any| any.find_iter(&reading.content));
        let new = found.filter(|found| seen.insert(found.as_str()));
        reading.quoted = new.map(|found| found.range()).collect();
        reading
    }

    fn rate_bodies(&self, matcher: &mut Matcher, headline: &[f64]) -> f64 {
        let mut lines = self.content.lines();
        let ends = self.definitions.iter().map(|it| it.line - 1);
        let (mut start, mut best) = (0, 0.0_f64);
        for end in ends.chain([usize::MAX]) {
            let mut counts = vec![0; headline.len()];
            let mut length = 0.0;
            for line in lines.by_ref().take(end - start) {
                length += 1.0 / USUAL_LINES;
                for_each_word(line, |word| {
                    matcher
                        .term(word)
                        .into_iter()
                        .for_each(|term| counts[term] += 1)
                });
            }
            let score = index::bm25(&counts, headline, index::half_way(length, 0.5));
            best = best.max(score);
            start = end;
        }
        best
    }

    pub(crate) fn quotes(&self) -> impl Iterator<Item = &str> {
        self.quoted.iter().map(|span| &self.content[span.clone()])
    }
}

/// The words of the lines that bring in other files.
pub(crate) fn imported_words(content: &str) -> FxHashSet<&str> {
    const OPENINGS: [&str; 9] = [
        "import ", "from ", "} from ", "use ", "using ", "#include", "mod ", "alias ", "require",
    ];
    let lines = content.lines().map(str::trim_start).filter(|line| {
        OPENINGS.iter().any(|opening| line.starts_with(opening)) || line.contains(" require(")
    });
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    lines
        .flat_map(|line| line.split(move |c| !is_part(c)))
        .collect()
}
