//! The words of a task, and how they are found in text.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::details::{Details, SAMPLE_SHARE, saturated};
use super::is_one_of;

/// A set of a query's terms, a bit for each.
pub(crate) type Terms = u64;

const MAX_TERMS: usize = Terms::BITS as usize;
const MAX_PAIRS: usize = 256;
/// A description that adds so many terms is a full one.
const FULL_DETAIL: f64 = 20.0;
const MAX_WORD_BYTES: usize = 40;
/// What a word of the description counts for, beside one of the title.
const DETAIL_EMPHASIS: f64 = 0.4;

const FILLER: &str = "a an the and or but of to in on at by for from with without as is are was \
    were be been it its this that these those when while if then than so not no into over after \
    before via do does should can we i you our up out all only also instead more s t have has had \
    will would could there their they them my me what which how why please about some any";
/// Words that any task may have. They can help to find code, but make no passage relevant.
const VAGUE: &str = "add added fix fixed support update updated use used using make allow improve \
    remove ensure handle new change need needs needed implement missing correct stop keep show \
    bug issue file files set get work found discovered during";
const COMMIT_TYPES: &str = "fix feat chore refactor perf style build ci";

/// Calls `each` with every word, splitting `parseHTTPHeader2` into `parse`, `HTTP`, `Header` and `2`.
/// Scripts that have no spaces give a word per character.
pub(crate) fn for_each_word<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    let bytes = text.as_bytes();
    let run = |mut end: usize, low: u8, high: u8| {
        while end < bytes.len() && low <= bytes[end] && bytes[end] <= high {
            end += 1;
        }
        end
    };
    // Looking a letter up is slow, so the ranges come first.
    let is_spaced = |c: char| {
        !matches!(c, '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2bff}' | '\u{2e80}'..='\u{d7ff}')
            && c.is_alphabetic()
    };
    let mut start = 0;
    while start < bytes.len() {
        let first = bytes[start];
        let mut end = match first {
            b'a'..=b'z' => run(start, b'a', b'z'),
            b'0'..=b'9' => run(start, b'0', b'9'),
            b'A'..=b'Z' => match run(start, b'A', b'Z') {
                end if !bytes.get(end).is_some_and(u8::is_ascii_lowercase) => end,
                end if end - start > 1 => end - 1,
                end => run(end, b'a', b'z'),
            },
            0..=127 => {
                start += 1;
                continue;
            }
            _ => {
                let c = text[start..].chars().next().unwrap_or_default();
                let end = start + c.len_utf8();
                if !is_spaced(c) {
                    if matches!(c, '\u{4e00}'..='\u{9fff}')
                        || (c >= '\u{2e80}' && c.is_alphabetic())
                    {
                        each(&text[start..end]);
                    }
                    start = end;
                    continue;
                }
                end
            }
        };
        if first > 127 || (end < bytes.len() && bytes[end] > 127) {
            let rest = text[end..].chars().take_while(|&c| is_spaced(c));
            end += rest.map(char::len_utf8).sum::<usize>();
        }
        each(&text[start..end]);
        start = end;
    }
}

pub(crate) fn lowercase_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_lowercase()));
    words
}

pub(crate) fn stem(lowercase: &str) -> String {
    Stemmer::create(Algorithm::English).stem(lowercase).into()
}

/// Each member of a set, in order.
pub(crate) fn members(mut terms: Terms) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (terms != 0).then(|| terms.trailing_zeros() as usize)?;
        terms &= terms - 1;
        Some(next)
    })
}

pub(crate) struct Term {
    /// As the task first wrote it, in lower case.
    pub word: String,
    stem: String,
    /// What it counts for in prose and in a path.
    pub emphasis: f64,
    /// What it counts for in code: more for each use in the description.
    pub weight: f64,
    pub is_vague: bool,
}

impl Term {
    pub(crate) fn in_headline(&self) -> bool {
        self.emphasis > DETAIL_EMPHASIS
    }
}

#[derive(Default)]
pub(crate) struct Query {
    pub terms: Vec<Term>,
    /// Terms that stand side by side in the task, the lower index first.
    pub pairs: Vec<(usize, usize)>,
    /// How many of the pairs, from the first, are from a headline.
    pub headline_pairs: usize,
}

impl Query {
    /// All of `headlines` counts in full. `details` fill the room that is left, commonest words first.
    pub(crate) fn new(headlines: &[&str], details: &Details) -> Self {
        let mut query = Self::default();
        for headline in headlines {
            let words = telling_words(without_commit_type(headline));
            let terms: Vec<_> = words.into_iter().map(|word| query.add(word, 1.0)).collect();
            query.add_pairs(&terms);
            // In `git remove`, the word is a name.
            for word in code_spans(headline).flat_map(lowercase_words) {
                let own = query.terms.iter_mut().filter(|term| term.word == word);
                own.for_each(|term| term.is_vague = false);
            }
        }
        query.headline_pairs = query.pairs.len();

        // Each stem's first spelling, and its uses.
        let (mut used, mut index) = (Vec::<(f64, String)>::new(), FxHashMap::default());
        for (text, share) in [(&details.prose, 1.0), (&details.samples, SAMPLE_SHARE)] {
            for word in telling_words(text) {
                if word.len() > 2 && !is_one_of(&word, VAGUE) && word.parse::<u64>().is_err() {
                    let at = *index.entry(stem(&word)).or_insert(used.len());
                    used.extend((at == used.len()).then_some((0.0, word)));
                    used[at].0 += share;
                }
            }
        }
        used.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (uses, word) in used {
            if let Some(term) = query.add(word, DETAIL_EMPHASIS) {
                query.terms[term].weight += saturated(uses);
            }
        }
        let mut matcher = query.matcher();
        let terms_of = |line| {
            telling_words(line)
                .iter()
                .map(|word| matcher.term(word))
                .collect()
        };
        let lines: Vec<Vec<_>> = details.prose.lines().map(terms_of).collect();
        lines.iter().for_each(|terms| query.add_pairs(terms));
        query
    }

    pub(crate) fn of_line(headline: &str) -> Self {
        Self::new(&[headline], &Details::default())
    }

    /// From 0 for a task of one line to 1 for one with a full description.
    pub(crate) fn detail(&self) -> f64 {
        let added = self.terms.iter().filter(|term| !term.in_headline());
        (added.count() as f64 / FULL_DETAIL).min(1.0)
    }

    fn add_pairs(&mut self, terms: &[Option<usize>]) {
        for neighbours in terms.windows(2) {
            if let [Some(a), Some(b)] = *neighbours {
                let pair = (a.min(b), a.max(b));
                if a != b && self.pairs.len() < MAX_PAIRS && !self.pairs.contains(&pair) {
                    self.pairs.push(pair);
                }
            }
        }
    }

    fn add(&mut self, word: String, emphasis: f64) -> Option<usize> {
        let stem = stem(&word);
        let known = self.terms.iter().position(|term| term.stem == stem);
        known.or_else(|| {
            (self.terms.len() < MAX_TERMS).then(|| {
                self.terms.push(Term {
                    is_vague: is_one_of(&word, VAGUE),
                    word,
                    stem,
                    emphasis,
                    weight: f64::from(emphasis > DETAIL_EMPHASIS),
                });
                self.terms.len() - 1
            })
        })
    }

    /// The terms that say what the task is about.
    pub(crate) fn topical(&self) -> Terms {
        let terms = self.terms.iter().enumerate();
        terms.fold(0, |set, (index, term)| {
            set | Terms::from(!term.is_vague) << index
        })
    }

    pub(crate) fn matcher(&self) -> Matcher<'_> {
        let mut openings = [0; 256];
        for term in &self.terms {
            let (first, second) = opening(&term.stem);
            openings[first] |= second;
        }
        Matcher {
            query: self,
            openings,
            known: FxHashMap::default(),
            lowercase: String::new(),
        }
    }
}

pub(crate) fn code_spans(line: &str) -> impl Iterator<Item = &str> {
    line.split('`').skip(1).step_by(2).map(str::trim)
}

fn without_commit_type(headline: &str) -> &str {
    let (kind, rest) = headline.split_at(headline.find([':', '(', '!']).unwrap_or(0));
    if is_one_of(kind, COMMIT_TYPES) {
        rest
    } else {
        headline
    }
}

/// Without filler, issue numbers and addresses.
fn telling_words(text: &str) -> Vec<String> {
    let is_reference = |piece: &&str| {
        let number = piece.trim_start_matches('(').strip_prefix('#');
        piece.contains("://") || number.is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let pieces = text.split_whitespace().filter(|piece| !is_reference(piece));
    let words = pieces.map(without_machine).flat_map(lowercase_words);
    words.filter(|word| !is_one_of(word, FILLER)).collect()
}

/// Of a path from the root of somebody's machine, only the file and its folder.
fn without_machine(piece: &str) -> &str {
    let path = piece.trim_start_matches(['"', '\'', '(', '`']);
    let is_rooted = path.starts_with(['/', '~']) || path.get(1..3) == Some(":\\");
    let mut slashes = piece.rmatch_indices(['/', '\\']).map(|(at, _)| at);
    match (is_rooted, slashes.nth(1), slashes.nth(1)) {
        (true, Some(at), Some(_)) if crate::engine::path::extension(path).is_some() => &piece[at..],
        _ => piece,
    }
}

/// Stemming keeps a word's first two letters, so they rule most words out.
fn opening(word: &str) -> (usize, u32) {
    match *word.as_bytes() {
        [first, ..] if !first.is_ascii() => (255, 1),
        [first, second, ..] if second.is_ascii() => (usize::from(first | 0x20), 1 << (second & 31)),
        [first, ..] => (usize::from(first | 0x20), 1),
        [] => (0, 0),
    }
}

/// Finds a query's terms. It stems each distinct word once, so a thread should keep its own.
pub(crate) struct Matcher<'q> {
    query: &'q Query,
    openings: [u32; 256],
    known: FxHashMap<String, Option<usize>>,
    lowercase: String,
}

impl Matcher<'_> {
    pub(crate) fn term(&mut self, word: &str) -> Option<usize> {
        let (first, second) = opening(word);
        if self.openings[first] & second == 0 || word.len() > MAX_WORD_BYTES {
            return None;
        }
        if let Some(&known) = self.known.get(word) {
            return known;
        }
        self.lowercase.clear();
        self.lowercase
            .extend(word.chars().flat_map(char::to_lowercase));
        let stem = stem(&self.lowercase);
        let term = self.query.terms.iter().position(|term| term.stem == stem);
        self.known.insert(word.to_owned(), term);
        term
    }

    pub(crate) fn terms_in(&mut self, text: &str) -> Terms {
        let mut terms = 0;
        for_each_word(text, |word| {
            terms |= self.term(word).map_or(0, |term| 1 << term);
        });
        terms
    }
}
