//! Which tests are those of a source file.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{self, Role};
use super::found::Definition;
use super::imports::plain_name;
use super::index::{self, Counted};
use super::query::lowercase_words;
use super::rank::Ranked;
use super::signals::imported_words;
use super::test_imports::{self, Module};
use super::{Search, best, pattern};
use crate::engine::facts::Ecosystem;
use crate::engine::path;
use crate::engine::source;

const MAX_TESTS: usize = 3;
const LIKE_NAME: &str = "has a like path";
/// So many tests with a like name are read to see whether they use the file, and so many on the task's topic.
const READ: usize = 5;

/// How a test's name is related to the file's, the closest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    None,
    /// It has the file's name among other words, or lies in a folder of that name.
    Partial,
    Same,
}

struct Test<'a> {
    file: &'a Counted<'a>,
    /// Those of what it is named after, in the singular.
    words: Vec<String>,
    topic: f64,
}

/// The words of a test's imports and all its identifiers, then the modules that it imports.
type Uses = ([FxHashSet<String>; 2], Vec<Module>);

pub(crate) struct Tests<'a> {
    search: &'a Search<'a>,
    all: Vec<Test<'a>>,
    /// By their names, in the singular.
    sources: FxHashMap<String, Vec<&'a str>>,
    uses: FxHashMap<&'a str, Uses>,
}

impl<'a> Tests<'a> {
    pub(crate) fn new(search: &'a Search<'a>) -> Self {
        let cases = search
            .files
            .iter()
            .filter(|file| file.role == Role::Test && may_hold_cases(file.path));
        let test = |file: &'a Counted<'a>| Test {
            file,
            words: singular_words(files::tested_name(file.path)),
            topic: search.share(file.present) + 2.0 * search.share(file.in_path),
        };
        let mut sources: FxHashMap<String, Vec<&str>> = FxHashMap::default();
        for file in search.with_role(Role::Source) {
            sources
                .entry(singular_words(files::module_name(file)).concat())
                .or_default()
                .push(file);
        }
        Self {
            search,
            sources,
            all: cases.map(test).collect(),
            uses: FxHashMap::default(),
        }
    }

    /// Those that are named after it, then those that use it, each with the fact that ties it to the file.
    pub(crate) fn of(&mut self, it: &Ranked) -> Vec<(String, String)> {
        let (search, file) = (self.search, it.file.path);
        if it.file.role != Role::Source {
            return Vec::new();
        }
        let module = files::module_name(file);
        let own = singular_words(module).concat();
        let namesakes = self.sources.get(&own).into_iter().flatten().copied();
        let is_rival =
            |other: &&str| *other != file && files::ecosystem(other) == files::ecosystem(file);
        let rivals: Vec<&str> = namesakes.filter(is_rival).collect();
        let (commits, together) = search.past.companions(file);
        let times = |test: &str| together.get(test).copied().unwrap_or(0);
        let is_habit = |test: &str| times(test) >= 2 && 3 * times(test) >= commits;
        let is_go = files::ecosystem(file) == Some(Ecosystem::Go);
        // Where code is reached by its path, a like name in another tree proves nothing.
        let needs_import = matches!(
            files::ecosystem(file),
            Some(Ecosystem::Python | Ecosystem::JavaScript)
        );
        let (mut named, mut alike, mut topical) = (Vec::new(), Vec::new(), Vec::new());
        for test in &self.all {
            let path = test.file.path;
            // Go's tests lie beside the code, and import nothing from there.
            if files::ecosystem(path) != files::ecosystem(file)
                || (is_go && path::parent(path) != path::parent(file))
            {
                continue;
            }
            let kinship = kinship(test, &own);
            if kinship == Kinship::None {
                topical.push((test.topic + f64::from(is_habit(path)), path));
                continue;
            }
            let nearness = files::nearness(file, path);
            let nearest_rival = rivals
                .iter()
                .map(|other| files::nearness(other, path))
                .max();
            let is_sure = nearest_rival < Some(nearness)
                && ((rivals.is_empty() && !needs_import)
                    || path::below(home(path), file).is_some())
                && !is_of_other_package(search, file, path);
            match kinship {
                // It is read before any other, to see whether it imports the file.
                Kinship::Same if is_sure && needs_import && !is_beside(file, path) => {
                    alike.push((f64::MAX, path))
                }
                Kinship::Same if is_sure => named.push((Reverse((times(path), nearness)), path)),
                _ if nearest_rival <= Some(nearness) => {
                    alike.push((test.topic + f64::from(kinship == Kinship::Same), path))
                }
                _ => {}
            }
        }
        named.sort_unstable();
        let inline = inline_tests(it).map(|_| (file, "in the same file".to_owned()));
        let mut tests: Vec<(&str, String)> = inline.into_iter().collect();
        tests.extend(
            named
                .into_iter()
                .map(|(_, test)| (test, LIKE_NAME.to_owned())),
        );
        // A name of several words is seldom another's too.
        let lines: Vec<&str> = it.reading.content.lines().collect();
        // Go's methods stand at the margin too, and many types share their names.
        let is_outermost = |it: &&Definition| {
            let line = lines[it.line - 1];
            !line.starts_with([' ', '\t']) && !line.starts_with("func (")
        };
        let outermost = it
            .reading
            .definitions
            .iter()
            .filter(is_outermost)
            .map(|it| it.name.as_str());
        let outermost: Vec<&str> = outermost.collect();
        let names: Vec<&str> = (outermost.iter().copied())
            .filter(|name| !name.starts_with('_') && lowercase_words(name).len() > 1)
            .collect();
        let is_only = rivals.is_empty();
        let mut passed_over = Vec::new();
        for (candidates, is_alike) in [(alike, true), (topical, false)] {
            if !is_alike && !tests.is_empty() {
                break;
            }
            for test in best(candidates, READ) {
                let ([imported, identifiers], modules) = self.uses(test);
                let import = test_imports::tie(search, modules, file, &outermost);
                if needs_import && import.is_none() && !is_beside(file, test) {
                    continue;
                }
                let imports = match needs_import {
                    true => import.is_some(),
                    false => is_go || imported.contains(module),
                };
                let used = names.iter().find(|name| identifiers.contains(**name));
                let uses_name = used.is_some();
                let tie = import.unwrap_or_else(|| match used {
                    Some(name) => format!("mentions `{name}`"),
                    None if is_alike => LIKE_NAME.to_owned(),
                    None => format!("an import has the word `{module}`"),
                });
                let is_own = match is_alike {
                    true if needs_import && imports => true,
                    true if is_only && is_go => {
                        let mut all = it.reading.definitions.iter();
                        all.any(|it| identifiers.contains(&it.name))
                    }
                    true if is_only => imports || uses_name,
                    _ => imports && (uses_name || (is_only && !is_go && names.is_empty())),
                };
                if is_own && (imports || !is_of_other_package(search, file, test)) {
                    tests.push((test, tie));
                } else if is_habit(test) && uses_name && !is_of_other_package(search, file, test) {
                    passed_over.push((test, tie));
                }
            }
        }
        let tests = if tests.is_empty() { passed_over } else { tests };
        tests
            .into_iter()
            .take(MAX_TESTS)
            .map(|(test, tie)| (test.to_owned(), tie))
            .collect()
    }

    fn uses(&mut self, test: &'a str) -> &Uses {
        let repo = self.search.context.repo;
        self.uses.entry(test).or_insert_with(|| {
            let text = index::read(repo, test);
            let content = text.as_ref().map_or("", |text| text.as_str());
            let words = [imported_words(content), source::words(content).collect()]
                .map(|words| words.into_iter().map(str::to_owned).collect());
            (words, test_imports::modules(test, content))
        })
    }
}

/// False for a helper. In Rust and in some folders, a test's name need not say that it is one.
pub(crate) fn may_hold_cases(test: &str) -> bool {
    if files::ecosystem(test) == Some(Ecosystem::Go) {
        return test.ends_with("_test.go");
    }
    files::test_pattern(test).is_some()
        || files::ecosystem(test) == Some(Ecosystem::Rust)
        || path::file_name(path::parent(test)) == "__tests__"
        || (files::ecosystem(test) == Some(Ecosystem::Python)
            && (files::stem(test) == "tests" || files::stem(test).starts_with("unittest_")))
}

/// The folder whose code a test lies with: the one above its folder of tests, or else its own.
fn home(test: &str) -> &str {
    let folders = path::ancestors(path::parent(test));
    let outermost = folders
        .filter(|folder| files::is_test_folder(path::file_name(folder)))
        .last();
    path::parent(outermost.unwrap_or(test))
}

/// In the file's folder, or in a folder of tests right there.
fn is_beside(file: &str, test: &str) -> bool {
    let (own, folder) = (path::parent(file), path::parent(test));
    folder == own || (path::parent(folder) == own && files::is_test_folder(path::file_name(folder)))
}

fn singular_words(name: &str) -> Vec<String> {
    let singular = |word: String| word.strip_suffix('s').unwrap_or(&word).to_owned();
    lowercase_words(name).into_iter().map(singular).collect()
}

fn kinship(test: &Test, own: &str) -> Kinship {
    let words = &test.words;
    let is_run = |start: usize| {
        let rests = words[start..].iter().scan(own, |rest, word| {
            *rest = rest.strip_prefix(word.as_str())?;
            Some(*rest)
        });
        rests.into_iter().any(str::is_empty)
    };
    let folder = path::file_name(path::parent(test.file.path));
    let is_in_folder =
        || plain_name(folder.trim_start_matches("test_")).trim_end_matches('s') == own;
    match () {
        () if words.concat() == own => Kinship::Same,
        () if (0..words.len()).any(is_run) || is_in_folder() => Kinship::Partial,
        () => Kinship::None,
    }
}

/// A package that is named for tests serves the others, unless it has code of its own to test.
fn is_of_other_package(search: &Search, file: &str, test: &str) -> bool {
    let home = search.package_folder(test);
    let is_named = |folder: &str| files::is_test_folder(folder) || folder.ends_with("tests");
    let own_code = format!("{home}/src");
    let tests_itself =
        search.context.tree.is_folder(&own_code) && path::below(&own_code, test).is_none();
    path::below(home, file).is_none() && (tests_itself || !home.split('/').any(is_named))
}

/// The index of the line where a Rust file's own tests start.
pub(crate) fn inline_tests(it: &Ranked) -> Option<usize> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?mR)^#\[cfg\((?:all\()?test\b.*\s+(?:#\[.*\s+)*(?:pub\S* )?mod \w+ \{$")
    });
    let found = MODULE.find(&it.reading.content)?;
    Some(it.reading.content[..found.start()].lines().count())
}
