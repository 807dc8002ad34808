//! The words that are looked for, each with a number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{code_lines, is_name_part, masks, words};

const MAX_WORD_BYTES: usize = 127;
/// A file with a zero byte this early is no text.
const BINARY_WITHIN: usize = 1_024;

/// The sieve has two to this power of entries, and stays in the processor's nearest caches.
const SIEVE_BITS: u32 = 16;

pub(super) struct Vocabulary {
    numbers: FxHashMap<Box<[u8]>, u32>,
    /// By the outline of a word: 0 if no word has it, one more than the number of the only word that
    /// does, or `SHARED`. It settles most words of the source without hashing them whole.
    sieve: Vec<u16>,
}

const SHARED: u16 = u16::MAX;

impl Default for Vocabulary {
    fn default() -> Self {
        Self {
            numbers: FxHashMap::default(),
            sieve: vec![0; 1 << SIEVE_BITS],
        }
    }
}

/// A cheap hash of a word's length and a few of its bytes.
fn outline(word: &[u8]) -> usize {
    let (length, last) = (word.len(), word.len().saturating_sub(1));
    let byte = |at: usize| word.get(at).copied().unwrap_or_default();
    let bytes = [
        length as u8,
        byte(0),
        byte(last.min(1)),
        byte(length / 2),
        byte(last.saturating_sub(1)),
        byte(last),
        0,
        0,
    ];
    (u64::from_le_bytes(bytes).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SIEVE_BITS)) as usize
}

fn each_word(text: &[u8], mut visit: impl FnMut(&[u8])) {
    // The start of a word that runs on from the last block.
    let mut open = None;
    for (index, bits) in masks(text, is_name_part).enumerate() {
        let follows = bits << 1 | u64::from(open.is_some());
        let (mut starts, mut ends) = (bits & !follows, !bits & follows);
        let take = |bits: &mut u64| {
            let at = index * 64 + bits.trailing_zeros() as usize;
            *bits &= bits.wrapping_sub(1);
            at
        };
        if ends != 0
            && let Some(start) = open.take()
        {
            visit(&text[start..take(&mut ends)]);
        }
        while ends != 0 {
            visit(&text[take(&mut starts)..take(&mut ends)]);
        }
        if starts != 0 {
            open = Some(take(&mut starts));
        }
    }
}

/// How source may spell a name such as `dry-run` or `DRY_RUN`, where a library derives one from the other.
pub(crate) fn respellings(name: &str) -> [String; 4] {
    let parts = name.split(['-', '_']).filter(|part| !part.is_empty());
    let parts: Vec<String> = parts.map(str::to_ascii_lowercase).collect();
    let capitalised = |part: &String| {
        let mut part = part.clone();
        part.get_mut(..1).map(str::make_ascii_uppercase);
        part
    };
    let rest: String = parts.iter().skip(1).map(capitalised).collect();
    let first = parts.first().cloned().unwrap_or_default();
    let snake = parts.join("_");
    let pascal = capitalised(&first) + &rest;
    [snake.to_ascii_uppercase(), snake, first + &rest, pascal]
}

impl Vocabulary {
    /// Each word as it is written and respelt, and a variable of the environment also without its prefix.
    pub(super) fn of<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let tokens = texts.flat_map(|text| text.split(|c| !is_part(c)));
        let mut seen = FxHashSet::default();
        let mut vocabulary = Self::default();
        for token in tokens.filter(|token| token.len() <= MAX_WORD_BYTES && seen.insert(*token)) {
            let is_variable = !token.contains(|c: char| c.is_ascii_lowercase());
            let unprefixed = token.split_once('_').filter(|_| is_variable);
            let whole = token.contains('-').then_some(token);
            words(token).for_each(|word| vocabulary.add(word));
            for name in words(token)
                .chain(whole)
                .chain(unprefixed.map(|(_, rest)| rest))
            {
                respellings(name)
                    .iter()
                    .for_each(|word| vocabulary.add(word));
            }
        }
        vocabulary
    }

    pub(super) fn only(word: &str) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.add(word);
        vocabulary
    }

    fn add(&mut self, word: &str) {
        if self.number(word).is_none() {
            let number = self.numbers.len() as u32;
            self.numbers.insert(word.as_bytes().into(), number);
            let slot = &mut self.sieve[outline(word.as_bytes())];
            *slot = u16::try_from(number + 1)
                .ok()
                .filter(|_| *slot == 0)
                .unwrap_or(SHARED);
        }
    }

    pub(super) fn number(&self, word: &str) -> Option<u32> {
        self.numbers.get(word.as_bytes()).copied()
    }

    /// The sorted numbers of the words that stand outside comments. `seen` is scratch space.
    pub(super) fn find(&self, file: &str, content: &[u8], seen: &mut Vec<bool>) -> Vec<u32> {
        let mut found = Vec::new();
        if content[..content.len().min(BINARY_WITHIN)].contains(&0) {
            return found;
        }
        // It is indexed as the sieve counts, and a word that is not wanted is taken as seen.
        seen.resize(self.numbers.len() + 1, false);
        seen[0] = true;
        let mut visit = |word: &[u8]| {
            let slot = self.sieve[outline(word)];
            if (slot == SHARED || !seen[usize::from(slot)])
                && let Some(&number) = self.numbers.get(word)
                && !std::mem::replace(&mut seen[number as usize + 1], true)
            {
                found.push(number);
            }
        };
        let mut run = 0..0;
        for line in code_lines(file, content) {
            let start = line.as_ptr().addr() - content.as_ptr().addr();
            if start > run.end + 1 {
                each_word(&content[run], &mut visit);
                run = start..start;
            }
            run.end = start + line.len();
        }
        each_word(&content[run], &mut visit);
        for &number in &found {
            seen[number as usize + 1] = false;
        }
        found.sort_unstable();
        found
    }
}
