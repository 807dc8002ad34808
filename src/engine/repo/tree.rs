//! The listing of one state of a repository.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ObjectId;
use super::names::NameIndex;
use crate::engine::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: String,
    pub kind: EntryKind,
    /// `None` for a file that is read from disk.
    pub id: Option<ObjectId>,
}

impl Entry {
    pub(crate) fn on_disk(path: String, kind: EntryKind) -> Self {
        Self {
            path,
            kind,
            id: None,
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.kind, EntryKind::File | EntryKind::Executable)
    }
}

/// A file or folder directly inside another folder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Child<'a> {
    pub path: &'a str,
    pub name: &'a str,
    pub is_folder: bool,
}

/// Every file, sorted by path. As in git, a folder exists only through what it holds.
#[derive(Debug, Default)]
pub struct Tree {
    entries: Vec<Entry>,
    has_links: bool,
    names: NameIndex,
    /// Positions by the hash of a path, once the look-ups have cost as much as this does.
    positions: OnceLock<FxHashMap<u64, usize>>,
    look_ups: AtomicUsize,
}

impl Tree {
    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Self {
            has_links: !entries.iter().all(Entry::is_file),
            entries,
            ..Self::default()
        }
    }

    /// Whether any entry is a symlink or a submodule.
    pub(crate) fn has_links(&self) -> bool {
        self.has_links
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        let hash = |path: &str| FxBuildHasher.hash_one(path);
        let is_due = || self.look_ups.fetch_add(1, Ordering::Relaxed) > self.entries.len() / 8;
        if self.positions.get().is_some() || is_due() {
            let hashes = self.entries.iter().map(|entry| hash(&entry.path));
            let positions = self.positions.get_or_init(|| hashes.zip(0..).collect());
            let entry = &self.entries[*positions.get(&hash(path))?];
            if entry.path == path {
                return Some(entry);
            }
        }
        let index = self
            .entries
            .binary_search_by(|entry| entry.path.as_str().cmp(path));
        index.ok().map(|index| &self.entries[index])
    }

    /// Everything below `folder`, at any depth.
    pub fn under(&self, folder: &str) -> &[Entry] {
        sorted_under(&self.entries, folder, |entry| &entry.path)
    }

    /// The file at `path`, or everything below it.
    pub(crate) fn at_or_under(&self, path: &str) -> &[Entry] {
        self.get(path)
            .map_or_else(|| self.under(path), std::slice::from_ref)
    }

    pub(crate) fn is_folder(&self, path: &str) -> bool {
        let next = self
            .entries
            .partition_point(|entry| sorts_before_contents(&entry.path, path));
        path.is_empty()
            || self
                .entries
                .get(next)
                .is_some_and(|entry| path::below(path, &entry.path).is_some())
    }

    /// Whether a file or folder has exactly this path. Symlinks are not followed.
    pub fn contains(&self, path: &str) -> bool {
        self.get(path).is_some() || self.is_folder(path)
    }

    pub(crate) fn children(&self, folder: &str) -> Vec<Child<'_>> {
        self.each_child(folder).collect()
    }

    /// The same one by one, for a caller that may stop early.
    pub(crate) fn each_child<'t>(
        &'t self,
        folder: &str,
    ) -> impl Iterator<Item = Child<'t>> + use<'t> {
        let start = folder.len() + usize::from(!folder.is_empty());
        let mut rest = self.under(folder);
        std::iter::from_fn(move || {
            let entry = rest.first()?;
            let slash = entry.path[start..].find('/');
            let path = &entry.path[..slash.map_or(entry.path.len(), |slash| start + slash)];
            let is_folder = slash.is_some();
            rest = &rest[if is_folder { self.under(path).len() } else { 1 }..];
            Some(Child {
                path,
                name: &path[start..],
                is_folder,
            })
        })
    }

    /// Every file and folder whose last segment is `name`, in any ASCII letter case.
    pub(crate) fn named_in_any_case(&self, name: &str) -> Vec<&str> {
        let places = self.ending_in_any_case(name);
        places.filter(|_| !name.contains('/')).collect()
    }

    /// Every file and folder whose last whole segments are `suffix`.
    pub(crate) fn ending_in(&self, suffix: &str) -> Vec<&str> {
        let places = self.ending_in_any_case(suffix);
        places.filter(|place| place.ends_with(suffix)).collect()
    }

    /// The same in any ASCII letter case, one by one.
    pub(crate) fn ending_in_any_case<'t>(&'t self, suffix: &str) -> impl Iterator<Item = &'t str> {
        self.names.ending_in(&self.entries, suffix)
    }

    /// False only if no file or folder has a name that ends in these characters.
    pub(crate) fn may_have_ending(&self, ending: &str) -> bool {
        self.names.may_have_ending(&self.entries, ending)
    }
}

/// The items below `folder`, in a list that is sorted by path.
pub(crate) fn sorted_under<'a, T>(
    items: &'a [T],
    folder: &str,
    path_of: fn(&T) -> &str,
) -> &'a [T] {
    if folder.is_empty() {
        return items;
    }
    let rest = &items[items.partition_point(|item| sorts_before_contents(path_of(item), folder))..];
    &rest[..rest.partition_point(|item| path::below(folder, path_of(item)).is_some())]
}

/// Whether `path` is less than `folder/`.
fn sorts_before_contents(path: &str, folder: &str) -> bool {
    let (head, rest) = path.as_bytes().split_at(folder.len().min(path.len()));
    head.cmp(folder.as_bytes())
        .then(rest.first().cmp(&Some(&b'/')))
        .is_lt()
}
