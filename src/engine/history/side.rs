//! The files that one step added, or those that it deleted, indexed so that a large move costs no
//! more per file than a small one.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::History;
use crate::engine::path;
use crate::engine::repo::{Change, ChangeKind, ObjectId, Repo};

/// A step with more is read only in part, and then proves no deletion.
const MAX_FILES: usize = 5_000;
const MAX_BYTES: usize = 32 << 20;

pub(super) struct Side<'a> {
    repo: &'a dyn Repo,
    changes: &'a [Change],
    index: Arc<Index>,
}

/// Each list holds indexes into the step's changes.
#[derive(Default)]
pub(super) struct Index {
    files: Vec<usize>,
    by_id: FxHashMap<ObjectId, Vec<usize>>,
    by_name: FxHashMap<String, Vec<usize>>,
    contents: OnceLock<Contents>,
}

#[derive(Default)]
struct Contents {
    /// Each line's hash, a file that has it, and the bytes that it takes up there. Sorted.
    lines: Vec<(u64, u32, u32)>,
    sizes: Vec<usize>,
    is_partial: bool,
}

/// The lines of a file without their indentation: the bytes of each, by its hash.
pub(super) struct Lines {
    bytes: FxHashMap<u64, usize>,
    pub size: usize,
}

impl Lines {
    pub(super) fn of(repo: &dyn Repo, file: &Change) -> Option<Self> {
        let content = match file.id {
            Some(id) => repo.blob(id).ok()?,
            None => repo.stored(&file.path).ok()?,
        };
        Some(Self::new(&content))
    }

    fn new(content: &[u8]) -> Self {
        let mut bytes = FxHashMap::default();
        for line in content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            *bytes.entry(FxBuildHasher.hash_one(line)).or_default() += line.len();
        }
        let size = bytes.values().sum();
        Self { bytes, size }
    }

    fn common_bytes(&self, other: &Self) -> usize {
        let common = |(hash, &own): (&u64, &usize)| other.bytes.get(hash).map(|&all| all.min(own));
        self.bytes.iter().filter_map(common).sum()
    }

    /// The bytes in common lines, as a percentage of the larger file.
    pub(super) fn shared_with(&self, other: &Self) -> usize {
        100 * self.common_bytes(other) / self.size.max(other.size).max(1)
    }
}

/// Whether most of the lines of `old` are missing from `new`.
pub(crate) fn has_lost_most(old: &str, new: &str) -> bool {
    let old = Lines::new(old.as_bytes());
    2 * old.common_bytes(&Lines::new(new.as_bytes())) < old.size
}

impl<'a> History<'a> {
    /// The files that a step added, apart from those that only moved.
    pub(crate) fn newcomers(&self, age: usize) -> impl Iterator<Item = &'a str> {
        let added = self.side(age, ChangeKind::Added);
        let deleted = self.side(age, ChangeKind::Deleted);
        let files =
            (0..added.index.files.len()).map(move |at| &added.changes[added.index.files[at]]);
        files
            .filter(move |file| {
                file.id
                    .is_none_or(|id| !deleted.index.by_id.contains_key(&id))
            })
            .map(|file| file.path.as_str())
    }

    pub(super) fn side(&self, age: usize, kind: ChangeKind) -> Side<'a> {
        let changes = self.repo.changes(age).unwrap_or_default();
        let build = || {
            let mut index = Index::default();
            for (at, file) in changes
                .iter()
                .enumerate()
                .filter(|(_, file)| file.kind == kind)
            {
                index.files.push(at);
                if let Some(id) = file.id {
                    index.by_id.entry(id).or_default().push(at);
                }
                index
                    .by_name
                    .entry(path::file_name(&file.path).to_owned())
                    .or_default()
                    .push(at);
            }
            Arc::new(index)
        };
        let mut known = self.sides.lock().unwrap_or_else(PoisonError::into_inner);
        let index = Arc::clone(
            known
                .entry((age, kind == ChangeKind::Added))
                .or_insert_with(build),
        );
        Side {
            repo: self.repo,
            changes,
            index,
        }
    }
}

impl<'a> Side<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.index.files.is_empty()
    }

    fn listed(&self, list: Option<&Vec<usize>>) -> Vec<&'a Change> {
        list.into_iter()
            .flatten()
            .map(|&at| &self.changes[at])
            .collect()
    }

    pub(super) fn named(&self, name: &str) -> Vec<&'a Change> {
        self.listed(self.index.by_name.get(name))
    }

    pub(super) fn copies_of(&self, file: &Change) -> Vec<&'a Change> {
        self.listed(file.id.and_then(|id| self.index.by_id.get(&id)))
    }

    /// Whether some file was not compared, for its size, their number, or a gap in the clone.
    pub(super) fn is_partial(&self) -> bool {
        self.contents().is_partial
    }

    /// Each file that shares a line with these, and the percentage that it shares.
    pub(super) fn resembling(&self, lines: &Lines) -> Vec<(usize, &'a Change)> {
        let contents = self.contents();
        let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
        for (&hash, &own) in &lines.bytes {
            let first = contents.lines.partition_point(|line| line.0 < hash);
            for &(_, file, bytes) in contents.lines[first..]
                .iter()
                .take_while(|line| line.0 == hash)
            {
                *shared.entry(file as usize).or_default() += own.min(bytes as usize);
            }
        }
        let percent = |(file, bytes): (usize, usize)| {
            (
                100 * bytes / lines.size.max(contents.sizes[file]).max(1),
                &self.changes[self.index.files[file]],
            )
        };
        shared.into_iter().map(percent).collect()
    }

    fn contents(&self) -> &Contents {
        self.index.contents.get_or_init(|| {
            let (mut contents, mut read) = (Contents::default(), 0);
            for (index, &at) in (0..).zip(self.index.files.iter().take(MAX_FILES)) {
                let lines = (read < MAX_BYTES)
                    .then(|| Lines::of(self.repo, &self.changes[at]))
                    .flatten();
                contents.is_partial |= lines.is_none();
                contents
                    .sizes
                    .push(lines.as_ref().map_or(0, |lines| lines.size));
                for (hash, bytes) in lines.into_iter().flat_map(|lines| lines.bytes) {
                    // No file that is read is near 4 GiB.
                    contents.lines.push((hash, index, bytes as u32));
                    read += bytes.max(size_of::<(u64, u32, u32)>());
                }
            }
            contents.is_partial |= self.index.files.len() > MAX_FILES;
            contents.lines.sort_unstable();
            contents
        })
    }
}
