//! The words, numbers and names of a text, in a form in which two texts can be compared.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};

use crate::engine::text::is_one_of;

/// Words that tell no two statements apart. "Not", "only" and "must" do.
const FILLER: &str = "a an the and or of to in on at by for from with as is are be been was were it \
    its this that these those you your we our they their them which who what how can will would do \
    does has have had if then than so into also there here such e g eg ie etc s t ll via see use \
    uses used using when where while but about http https www com";

#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    /// Stems of words and of the parts of names, numbers, and whole names.
    pub all: BTreeSet<String>,
    /// What is written as code, or can only be code, in lower case.
    pub names: BTreeSet<String>,
    /// Each word or name as it stands, in lower case.
    pub written: BTreeSet<String>,
}

impl Terms {
    pub(super) fn of(text: &str) -> Self {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[0-9]{1,3}(?:,[0-9]{3})+|(?:--?|[/.])?\w+(?:[-.]\w+)*")
                .expect("a valid pattern")
        });
        let mut terms = Self::default();
        for found in PIECE.find_iter(text) {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            // A slash or a dot belongs to a name only at the start of a word, as in `/clear`.
            let piece = match before.is_empty() || before.ends_with([' ', '`', '"', '(', '[']) {
                true => found.as_str(),
                false => found.as_str().trim_start_matches(['-', '/', '.']),
            };
            let is_quoted = (before.ends_with(['`', '"']) && after.starts_with(['`', '"']))
                || (piece.contains('-') && before.matches('`').count() % 2 == 1);
            let lower = piece.to_lowercase().replace(',', "");
            let number = lower.strip_prefix('v').unwrap_or(&lower);
            if is_number(number) {
                terms.all.insert(number.to_owned());
                continue;
            }
            if is_code(piece) {
                terms.all.insert(lower.clone());
            }
            if is_code(piece) || is_quoted {
                terms.names.insert(lower.clone());
            }
            terms
                .all
                .extend(parts(piece).iter().flat_map(|it| stems(it)));
            terms.written.insert(lower);
        }
        // A path or a package, as in `@scope/name`.
        let spans = text.split('`').skip(1).step_by(2);
        for span in spans.filter(|it| it.trim_matches('/').contains('/') && !it.contains(' ')) {
            terms.names.insert(span.to_lowercase());
        }
        let paths = text.split(|c: char| c.is_whitespace() || "`\"',()".contains(c));
        let paths = paths.filter(|it| it.contains('/'));
        terms
            .written
            .extend(paths.map(|it| it.trim_end_matches('.').to_lowercase()));
        terms
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.all.extend(other.all);
        self.names.extend(other.names);
        self.written.extend(other.written);
    }

    /// In a line of code, `session-stop` is a name too.
    pub(super) fn of_code(text: &str) -> Self {
        let mut terms = Self::of(text);
        let code = text.split(" # ").next().unwrap_or(text).to_lowercase();
        let joined = terms
            .written
            .iter()
            .filter(|it| it.contains('-') && code.contains(*it));
        terms.names.extend(joined.cloned().collect::<Vec<_>>());
        terms
    }

    /// The share of their terms that both have.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let shared = self.all.intersection(&other.all).count();
        2.0 * shared as f64 / (self.all.len() + other.all.len()).max(1) as f64
    }
}

/// The stems that follow each other, with a space between them.
pub(super) fn pairs(text: &str) -> BTreeSet<String> {
    let stems: Vec<String> = parts(text).iter().flat_map(|it| stems(it)).collect();
    let pairs = stems.windows(2).filter(|both| both[0] != both[1]);
    pairs.map(|both| both.join(" ")).collect()
}

pub(super) fn is_number(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_digit())
        && term.chars().all(|c| c.is_ascii_digit() || ".-".contains(c))
}

/// Whether it cannot be a word of prose.
pub(super) fn is_code(piece: &str) -> bool {
    let mut pairs = piece.chars().zip(piece.chars().skip(1));
    piece.len() > 3
        && (piece.starts_with(['-', '/', '.'])
            || piece.contains(['_', '.'])
            || (piece.contains('-') && piece.contains(|c: char| c.is_ascii_digit()))
            || pairs.any(|(one, next)| one.is_lowercase() && next.is_uppercase()))
}

/// Words in lower case, with `camelCase`, `snake_case` and `60s` taken apart.
pub(super) fn parts(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in text.chars() {
        let leaves_number = previous.is_ascii_digit() && c.is_alphabetic();
        let changes_script = is_unspaced(previous) != is_unspaced(c);
        if (previous.is_lowercase() && c.is_uppercase()) || leaves_number || changes_script {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Chinese and Japanese have no spaces, so each pair of characters stands for a word.
fn is_unspaced(c: char) -> bool {
    ('\u{2e80}'..='\u{9fff}').contains(&c)
}

fn stems(word: &str) -> Vec<String> {
    if word.starts_with(is_unspaced) {
        let pairs = word.chars().zip(word.chars().skip(1));
        return pairs.map(|(one, next)| format!("{one}{next}")).collect();
    }
    match is_one_of(word, FILLER) {
        true => Vec::new(),
        // The stemmer leaves the plural of an abbreviation, such as "TLDs".
        false if word.len() > 3 && !word.contains(['a', 'e', 'i', 'o', 'u', 'y']) => {
            vec![word.strip_suffix('s').unwrap_or(word).to_owned()]
        }
        false => vec![Stemmer::create(Algorithm::English).stem(word).into_owned()],
    }
}
