//! What a task holds besides words: names of code, paths, tracebacks and quoted text.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::details::{Details, SAMPLE_SHARE, saturated};
use super::pattern;
use super::query::lowercase_words;
use crate::engine::known::files::has_file_extension;
use crate::engine::path;
use crate::engine::repo::Tree;
use crate::engine::repo_context::RepoContext;
use crate::engine::source;
use crate::engine::text::{is_one_of, span_of};

/// A name that more files have does not say which is meant.
const MAX_NAMESAKES: usize = 3;
const MAX_NAMES: usize = 256;
const MAX_QUOTES: usize = 200;
/// A run of so many words, and of so many bytes, is seldom in a file by chance.
const QUOTE_WORDS: usize = 4;
const QUOTE_BYTES: std::ops::Range<usize> = 20..200;

/// A frame as Python, pytest and IPython print it; then as the JVM does; then as most others do.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"File "(?<a>[^"]+)", line \d+|^\s*(?:File )?(?<b>\S+\.py)(?::\d+[,:]?)? in \S|^(?<c>\S+\.py):\d+: "#,
        r"|^\s*at (?:\S+/)?(?<package>[\w.]+)\.[\w$]+\.[\w$<>-]+\((?<d>\w+\.\w+):\d+\)",
        r"|(?:^\s*(?:at|from|#\d+) (?:.*[ (])?|panicked at |^\s*(?:\(.*\) )?)(?<e>[^\s(]+\.\w+)(?::\d+(?::\d+|:in | \+0x|: \S+/\d|\)?\s*$)|:line \d+|\(\d+\):)",
    ))
});

/// A whole identifier, as the task spells it.
pub(crate) struct Name {
    pub text: String,
    /// It has several parts, stands between backticks or after a dot, or is called.
    pub is_code: bool,
    pub in_headline: bool,
    pub in_prose: u32,
    pub in_samples: u32,
}

impl Name {
    pub(crate) fn weight(&self) -> f64 {
        let uses = f64::from(self.in_prose) + SAMPLE_SHARE * f64::from(self.in_samples);
        f64::from(self.in_headline) + saturated(uses)
    }
}

/// A file that a path in the task may mean.
pub(crate) struct Mention<'a> {
    pub file: &'a str,
    /// The end that the two paths share, if the task may also mean another file.
    pub doubtful_end: Option<&'a str>,
}

pub(crate) struct Clues<'a> {
    pub names: Vec<Name>,
    /// Each name's index.
    pub index: FxHashMap<String, usize>,
    pub named: Vec<Mention<'a>>,
    /// The files of a traceback, the innermost first.
    pub frames: Vec<Mention<'a>>,
    /// Runs of words that a file may hold exactly, such as a message or a line of code.
    pub quotes: Vec<String>,
}

impl<'a> Clues<'a> {
    pub(crate) fn read(context: &RepoContext<'a>, headlines: &str, details: &Details) -> Self {
        let tree = context.tree;
        let (mut named, mut frames, mut python) = (Vec::new(), Vec::new(), Vec::new());
        let texts = [headlines, &details.prose, &details.samples];
        let is_path_character = |c: char| c.is_alphanumeric() || "/\\._-".contains(c);
        let mut seen = FxHashSet::default();
        for line in texts.iter().flat_map(|text| text.lines()) {
            match frame(line).filter(|_| !headlines.contains(line)) {
                Some(file) if file.ends_with(".py") => python.extend(resolve(tree, &file)),
                Some(file) => frames.extend(resolve(tree, &file)),
                None => {
                    let words = line.split(|c| !is_path_character(c));
                    let words = words.map(|word| word.trim_end_matches('.'));
                    let paths = words.filter(|word| word.contains('.') && seen.insert(*word));
                    named.extend(paths.flat_map(|word| resolve(tree, word)));
                }
            }
        }
        // Python prints the innermost frame last.
        frames.extend(python.into_iter().rev());
        named.sort_by_key(|it: &Mention| it.doubtful_end.is_some());
        for mentions in [&mut named, &mut frames] {
            let mut files = FxHashSet::default();
            mentions.retain(|it| files.insert(it.file));
        }
        let mut names = names(texts);
        names.retain(|it| it.is_code || !is_project(context, &it.text));
        let indexed = names.iter().enumerate();
        Self {
            index: indexed.map(|(at, name)| (name.text.clone(), at)).collect(),
            names,
            named,
            frames,
            quotes: quotes(texts),
        }
    }

    pub(crate) fn naming(&self, file: &str) -> Option<&Mention<'a>> {
        self.named.iter().find(|it| it.file == file)
    }

    /// How far from the innermost frame a file is.
    pub(crate) fn depth(&self, file: &str) -> Option<usize> {
        self.frames.iter().position(|it| it.file == file)
    }
}

/// Reports call the product by its name, and do not mean the class that is named after it.
fn is_project(context: &RepoContext, word: &str) -> bool {
    let name = word.to_ascii_lowercase();
    let is_package = || context.tree.get(&format!("{name}/__init__.py")).is_some();
    let is_declared = || {
        let mut packages = context.facts.packages_in("").into_iter();
        packages.any(|it| (it.name.as_ref()).is_some_and(|own| own.eq_ignore_ascii_case(word)))
    };
    name != word && (is_package() || is_declared())
}

/// The path in a line of a traceback.
fn frame(line: &str) -> Option<String> {
    let found = FRAME.captures(line)?;
    let mut groups = ["a", "b", "c", "d", "e"].into_iter();
    let file = groups.find_map(|group| found.name(group))?.as_str();
    let whole = match found.name("package") {
        Some(package) => format!("{}/{file}", package.as_str().replace('.', "/")),
        None => file.to_owned(),
    };
    has_file_extension(file).then_some(whole)
}

/// The files whose paths end most like this one, which may be from another machine or an address.
fn resolve<'a>(tree: &'a Tree, written: &str) -> Vec<Mention<'a>> {
    let parts = written.split(['/', '\\']);
    let parts: Vec<&str> = parts
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    let Some((name, folders)) = parts.split_last() else {
        return Vec::new();
    };
    let is_installed = folders.iter().any(|folder| {
        is_one_of(
            folder,
            "node_modules site-packages dist-packages gems .cargo",
        ) || folder.starts_with("python3")
    });
    let shared = |file: &'a str| {
        let pairs = file.rsplit('/').zip(parts.iter().rev());
        let shared = pairs.take_while(|(own, other)| own == *other).count();
        let is_whole = shared == parts.len() || (!is_installed && path::parent(file).is_empty());
        (shared >= 2 || is_whole).then_some((shared, file))
    };
    let namesakes = tree.ending_in(name).into_iter();
    let mut files: Vec<_> = namesakes
        .filter(|file| tree.get(file).is_some())
        .filter_map(shared)
        .collect();
    let most = files.iter().map(|(shared, _)| *shared).max().unwrap_or(0);
    files.retain(|(shared, _)| *shared == most);
    if files.len() > MAX_NAMESAKES {
        return Vec::new();
    }
    let mention = |&(shared, file): &(usize, &'a str)| {
        let start = file
            .rmatch_indices('/')
            .nth(shared - 1)
            .map(|(at, _)| at + 1);
        // A bare name may be that of a file of the reporter's own.
        let is_sure = files.len() == 1
            && match shared {
                1 => parts.len() == 1 && start.is_none(),
                _ => shared == parts.len() || start.is_none(),
            };
        Mention {
            file,
            doubtful_end: (!is_sure).then(|| &file[start.unwrap_or(0)..]),
        }
    };
    files.iter().map(mention).collect()
}

/// Those of the headlines, the prose and the samples, the weightiest first.
fn names(texts: [&str; 3]) -> Vec<Name> {
    let (mut names, mut index) = (Vec::<Name>::new(), FxHashMap::default());
    for (part, text) in texts.into_iter().enumerate() {
        let pieces = text.lines().flat_map(|line| line.split('`').enumerate());
        for (place, piece) in pieces {
            for word in source::words(piece).filter(|word| word.len() > 2) {
                let span = span_of(piece, word);
                let (before, after) = (&piece[..span.start], &piece[span.end..]);
                let at = *index.entry(word).or_insert_with(|| {
                    names.push(Name {
                        text: word.to_owned(),
                        is_code: word.contains('_') || lowercase_words(word).len() > 1,
                        in_headline: false,
                        in_prose: 0,
                        in_samples: 0,
                    });
                    names.len() - 1
                });
                let name = &mut names[at];
                name.is_code |= place % 2 == 1
                    || after.starts_with('(')
                    || before.ends_with('.')
                    || before.ends_with("::");
                match part {
                    0 => name.in_headline = true,
                    1 => name.in_prose += 1,
                    _ => name.in_samples += 1,
                }
            }
        }
    }
    names.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    names.truncate(MAX_NAMES);
    names
}

/// Those of the samples come before those of the prose, which a file seldom holds.
fn quotes([headlines, prose, samples]: [&str; 3]) -> Vec<String> {
    let (mut quotes, mut seen) = (Vec::new(), FxHashSet::default());
    let lines = [headlines, samples, prose].into_iter().flat_map(str::lines);
    for line in lines.filter(|line| !line.contains("File \"")) {
        let words: Vec<&str> = line.split_whitespace().collect();
        for run in words.windows(QUOTE_WORDS) {
            let run = run.join(" ");
            let run = run.trim_matches(|c| "'\"`.,:()".contains(c));
            let is_telling = QUOTE_BYTES.contains(&run.len())
                && source::words(run).count() >= QUOTE_WORDS
                && !run.contains('`');
            if is_telling && seen.insert(run.to_owned()) {
                quotes.push(run.to_owned());
            }
            if quotes.len() == MAX_QUOTES {
                return quotes;
            }
        }
    }
    quotes
}
