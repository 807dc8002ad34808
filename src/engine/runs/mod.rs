//! The runs of like things in a file or a folder: what a list may mirror, and a number may count.
//!
//! They are found by brackets, indentation and repetition, with no parser for any language. So some
//! are nonsense, which does no harm: only a run that matched the text exactly is ever used.

mod brackets;
mod folders;
mod header;
mod outline;
mod repeats;
pub(crate) mod spelling;
mod tokens;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

pub(crate) use folders::{GLUE, GUIDES};
pub(crate) use repeats::ROUTE_CALLS;

use super::cache::Cache;
use super::repo::Repo;
use spelling::Key;

/// A larger file is generated, or is data.
const MAX_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// An enum, a union or a block of constants.
    Enum,
    /// An array, a map, or the prerequisites of a recipe.
    Table,
    /// The fields of a type.
    Record,
    Methods,
    /// The calls of one function with a string, or the uses of one attribute.
    Calls,
    /// The cases of a switch, or the strings that one variable is compared with.
    Cases,
    Folder,
}

pub struct Run {
    /// What the source calls it, which may be nothing. In a folder: an extension, `/` or nothing.
    pub name: String,
    pub form: Form,
    /// Whether the members are the entries' strings, and not their names.
    pub are_values: bool,
    /// Whether it takes further members from elsewhere.
    pub is_open: bool,
    /// How many entries it has, with or without a name.
    pub size: usize,
    /// Each once.
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// Where the name stands in its file.
    pub offset: usize,
    pub key: Key,
    /// The name without the words that all members share.
    pub core: String,
    pub core_key: Key,
    /// Whether a complete list may leave it out.
    pub is_minor: bool,
}

/// A run as slices of its file.
#[derive(Clone)]
struct Found<'a> {
    name: &'a str,
    form: Form,
    are_values: bool,
    is_open: bool,
    size: usize,
    members: Vec<&'a str>,
}

impl<'a> Found<'a> {
    fn new(name: &'a str, form: Form, members: Vec<&'a str>) -> Self {
        Self {
            name,
            form,
            are_values: false,
            is_open: false,
            size: members.len(),
            members,
        }
    }
}

impl Run {
    fn new(text: &str, mut found: Found) -> Self {
        let mut seen = FxHashSet::default();
        found.members.retain(|name| {
            name.contains(char::is_alphanumeric) && seen.insert(spelling::key(name))
        });
        let cores = spelling::cores(&found.members);
        let member = |(name, core): (&&str, &str)| Member {
            name: (*name).to_owned(),
            offset: name.as_ptr().addr().wrapping_sub(text.as_ptr().addr()),
            key: spelling::key(name),
            core: core.to_owned(),
            core_key: spelling::key(core),
            // A route that is only a parameter catches what the others leave.
            is_minor: name.starts_with('_')
                || (name.starts_with("/{") && name.ends_with(":path}"))
                || name.starts_with("/*")
                || ["unknown", "unspecified", "else"]
                    .iter()
                    .any(|word| core.eq_ignore_ascii_case(word)),
        };
        Self {
            name: found.name.to_owned(),
            form: found.form,
            are_values: found.are_values,
            is_open: found.is_open,
            size: found.size,
            members: found.members.iter().zip(cores).map(member).collect(),
        }
    }

    /// Whether `other` may be this run at another time.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (&self.name, self.form, self.are_values, self.is_open)
            == (&other.name, other.form, other.are_values, other.is_open)
    }

    /// How evidence names it.
    pub(crate) fn title(&self, place: &str) -> String {
        match (self.form, self.name.as_str()) {
            (Form::Folder, _) if place.is_empty() => "the root folder".to_owned(),
            (Form::Folder, _) => format!("{place}/"),
            (Form::Cases, _) => format!("a set of cases in {place}"),
            // One letter is a loop's variable, and tells a reader nothing.
            (_, name) if name.len() <= 1 => format!("a list in {place}"),
            (Form::Calls, name) => format!("the set of `{name}` calls in {place}"),
            (_, name) => format!("`{name}` in {place}"),
        }
    }
}

/// The runs of `text`, in the language that the name `file` shows.
pub fn read(file: &str, text: &str) -> Vec<Run> {
    if text.len() > MAX_BYTES {
        return Vec::new();
    }
    let syntax = tokens::Syntax::of(file);
    let tokens = tokens::read(text, syntax);
    let mut found = Vec::new();
    outline::read(file, text, &mut found);
    brackets::read(&tokens, syntax, &mut found);
    repeats::read(&tokens, &mut found);
    found.retain(|run| run.size > 1 || run.form == Form::Calls);
    found.into_iter().map(|run| Run::new(text, run)).collect()
}

/// Reads each file and folder once, however many claims ask.
pub(crate) struct Runs<'a> {
    repo: &'a dyn Repo,
    known: Cache<[Run]>,
    by_stem: OnceLock<folders::Index>,
    by_word: OnceLock<folders::Index>,
}

impl<'a> Runs<'a> {
    pub(crate) fn new(repo: &'a dyn Repo) -> Self {
        Self {
            repo,
            known: Cache::new(),
            by_stem: OnceLock::new(),
            by_word: OnceLock::new(),
        }
    }

    /// Those of a file or a folder, once the step of that age was done.
    pub(crate) fn at(&self, age: usize, place: &str) -> Option<Arc<[Run]>> {
        let (repo, tree) = (self.repo, self.repo.tree());
        if tree.is_folder(place) {
            return self.known.get(&format!("{age} {place}/"), &|| match age {
                0 => Some(folders::read(place, tree.under(place)).into()),
                _ => Some(folders::read(place, &repo.entries_at(age, place)?).into()),
            });
        }
        let id = match age {
            0 => tree.get(place)?.id,
            _ => Some(repo.id_at(age, place)?),
        };
        let version = id.map(|id| id.to_string()).unwrap_or_default();
        self.known.get(&format!("{version} {place}"), &|| {
            Some(read(place, repo.text_at(age, place)?.as_str()).into())
        })
    }

    /// Today's files of code that have this word in their name.
    pub(crate) fn files_with_word(&self, word: &str) -> Vec<&'a str> {
        let index = self
            .by_word
            .get_or_init(|| folders::index_words(self.repo.tree()));
        self.paths(index, word)
    }

    /// Today's files and folders of this name, in any spelling and with any extension.
    pub(crate) fn paths_named(&self, name: &str) -> Vec<&'a str> {
        let index = self
            .by_stem
            .get_or_init(|| folders::index(self.repo.tree()));
        self.paths(index, name)
    }

    fn paths(&self, index: &folders::Index, name: &str) -> Vec<&'a str> {
        let entries = self.repo.tree().entries();
        let places = index.get(&spelling::key(name)).into_iter().flatten();
        places
            .map(|&(position, length)| &entries[position].path[..length])
            .collect()
    }
}
