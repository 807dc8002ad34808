//! A folder that git does not know, such as an installed plugin, read as a repository without history.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::work_tree;
use crate::engine::repo::{Change, Commit, Entry, EntryKind, ObjectId, Repo, Tree, Unreadable};

pub struct Folder {
    root: PathBuf,
    tree: Tree,
}

impl Folder {
    /// A folder that does not exist is empty.
    pub fn open(root: &Path) -> Self {
        let walk = ignore::WalkBuilder::new(root)
            .standard_filters(false)
            .filter_entry(|item| item.file_name() != ".git" && item.file_name() != "node_modules")
            .build();
        let entry = |item: ignore::DirEntry| {
            let kind = match item.file_type()? {
                kind if kind.is_symlink() => EntryKind::Symlink,
                kind => kind.is_file().then_some(EntryKind::File)?,
            };
            let path = item
                .path()
                .strip_prefix(root)
                .ok()?
                .to_str()?
                .replace(MAIN_SEPARATOR, "/");
            (!path.is_empty()).then_some(Entry {
                path,
                kind,
                id: None,
            })
        };
        Self {
            root: root.to_owned(),
            tree: Tree::new(walk.flatten().filter_map(entry).collect()),
        }
    }
}

impl Repo for Folder {
    fn name(&self) -> &str {
        self.root
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
    }

    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn stored(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        work_tree::read(&self.root, path, self.tree.get(path).is_some())
    }

    fn blob(&self, _id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        Err(Unreadable::Missing)
    }

    fn commit(&self, _age: usize) -> Option<&Commit> {
        None
    }

    fn changes(&self, _age: usize) -> Option<&[Change]> {
        None
    }

    fn id_at(&self, _age: usize, _path: &str) -> Option<ObjectId> {
        None
    }

    fn at(&self, _age: usize) -> Option<Box<dyn Repo + '_>> {
        None
    }

    fn entries_at(&self, _age: usize, _path: &str) -> Option<Vec<Entry>> {
        None
    }

    fn history_ran_out(&self) -> bool {
        false
    }
}
