//! Lists and reads the files of a checkout, never through a symlink.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{MAIN_SEPARATOR, Path};
use std::time::{Duration, UNIX_EPOCH};

use git2::{IndexEntry, Repository};
use rustc_hash::FxHashMap;

use super::objects::{MAX_DEPTH, child_path, entry_kind, parse_id};
use super::{GitError, program};
use crate::engine::path;
use crate::engine::repo::{Entry, EntryKind, MAX_FILE_BYTES, ObjectId, Tree, Unreadable};

/// What is on disk and either committed in `head` or not ignored. The index is not needed for that.
pub(super) fn walk(repository: &Repository, root: &Path, head: &Tree) -> Tree {
    let mut entries = Vec::with_capacity(head.entries().len());
    let mut folders = vec![(String::new(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        let Ok(listing) = fs::read_dir(root.join(&folder)) else {
            // A folder that cannot be opened is unknown, not empty.
            entries.extend_from_slice(head.under(&folder));
            continue;
        };
        for item in listing.flatten() {
            let (name, Ok(file_type)) = (item.file_name(), item.file_type()) else {
                continue;
            };
            let path = child_path(&folder, name.as_encoded_bytes());
            let committed = head.get(&path).map(|entry| entry.kind);
            let is_known = if file_type.is_dir() {
                committed == Some(EntryKind::Submodule) || head.is_folder(&path)
            } else {
                committed.is_some()
            };
            if name == ".git" || (!is_known && repository.is_path_ignored(&path).unwrap_or(false)) {
                continue;
            }
            let kind = if file_type.is_symlink() {
                EntryKind::Symlink
            } else if file_type.is_file() {
                committed
                    .filter(|kind| *kind == EntryKind::Executable)
                    .unwrap_or(EntryKind::File)
            } else if !file_type.is_dir() || depth > MAX_DEPTH {
                continue;
            } else if committed == Some(EntryKind::Submodule)
                || (!is_known && item.path().join(".git").exists())
            {
                EntryKind::Submodule
            } else {
                folders.push((path, depth + 1));
                continue;
            };
            entries.push(Entry::on_disk(path, kind));
        }
    }
    // A submodule that was never fetched may lack even its folder. Only the index tells that from a removal.
    let is_unfetched = |entry: &&Entry| {
        entry.kind == EntryKind::Submodule
            && root.join(&entry.path).symlink_metadata().is_err()
            && repository.index().is_ok_and(|index| {
                index
                    .iter()
                    .any(|staged| staged.path == entry.path.as_bytes())
            })
    };
    entries.extend(head.entries().iter().filter(is_unfetched).cloned());
    Tree::new(entries)
}

/// The content of each file whose size and time are as git last saw them. That spares reading it.
pub(super) fn unedited(root: &Path) -> FxHashMap<Vec<u8>, ObjectId> {
    let Ok(index) = Repository::open(root).and_then(|repository| repository.index()) else {
        return FxHashMap::default();
    };
    let modified = |file: &fs::Metadata| file.modified().ok()?.duration_since(UNIX_EPOCH).ok();
    let indexed = index
        .path()
        .and_then(|file| modified(&file.metadata().ok()?));
    let unedited = |entry: IndexEntry| {
        let file = root.join(str::from_utf8(&entry.path).ok()?);
        let file = file.symlink_metadata().ok()?;
        let seen = Duration::new(
            entry.mtime.seconds().try_into().ok()?,
            entry.mtime.nanoseconds(),
        );
        // A file may have been edited again within the tick in which the index was written.
        let is_same =
            modified(&file)? == seen && seen < indexed? && file.len() == u64::from(entry.file_size);
        let id = ObjectId(entry.id.as_bytes().try_into().ok()?);
        is_same.then_some((entry.path, id))
    };
    index.iter().filter_map(unedited).collect()
}

/// The files of a folder that git does not know.
pub(super) fn walk_plain(root: &Path) -> Tree {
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
        (!path.is_empty()).then_some(Entry::on_disk(path, kind))
    };
    Tree::new(walk.flatten().filter_map(entry).collect())
}

/// The listing of `walk` from the `git` program, for checkouts that libgit2 cannot read or that are sparse.
pub(super) fn ask_git(root: &Path) -> Result<Tree, GitError> {
    let mut entries = Vec::new();
    for (is_left_out, entry) in index_entries(root)? {
        if is_left_out || entry.kind == EntryKind::Submodule {
            entries.push(entry);
        } else if let Some(kind) = kind_on_disk(root, &entry.path) {
            entries.push(Entry::on_disk(entry.path, kind));
        }
    }
    let untracked = program::run(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    for path in untracked
        .split_terminator('\0')
        .map(|path| path.trim_end_matches('/'))
    {
        entries.extend(kind_on_disk(root, path).map(|kind| Entry::on_disk(path.to_owned(), kind)));
    }
    Ok(Tree::new(entries))
}

/// What the next commit would hold. Git itself is asked, since a hook may be given another index.
pub(super) fn staged(root: &Path) -> Result<Tree, GitError> {
    Ok(Tree::new(
        index_entries(root)?
            .into_iter()
            .map(|(_, entry)| entry)
            .collect(),
    ))
}

/// Each entry, and whether a sparse checkout leaves it out.
fn index_entries(root: &Path) -> Result<Vec<(bool, Entry)>, GitError> {
    let listing = program::run(root, &["ls-files", "-z", "--stage", "-t"])?;
    let parse = |record: &str| {
        let (fields, path) = record.split_once('\t')?;
        let mut fields = fields.split(' ');
        let (tag, mode, id) = (fields.next()?, fields.next()?, fields.next()?);
        Some((
            tag == "S",
            Entry {
                path: path.to_owned(),
                kind: entry_kind(mode.as_bytes()),
                id: parse_id(id.as_bytes()),
            },
        ))
    };
    Ok(listing.split_terminator('\0').filter_map(parse).collect())
}

fn kind_on_disk(root: &Path, file: &str) -> Option<EntryKind> {
    let file_type = fs::symlink_metadata(root.join(file))
        .ok()
        .filter(|_| !is_behind_symlink(root, file))?
        .file_type();
    match () {
        () if file_type.is_symlink() => Some(EntryKind::Symlink),
        () if file_type.is_dir() => Some(EntryKind::Submodule),
        () => file_type.is_file().then_some(EntryKind::File),
    }
}

/// Whether a folder above `file` is a symlink.
pub(crate) fn is_behind_symlink(root: &Path, file: &str) -> bool {
    path::ancestors(path::parent(file))
        .any(|folder| !folder.is_empty() && root.join(folder).is_symlink())
}

/// A file's bytes, or a symlink's target. A listed file is already known to lie behind no symlink.
pub(super) fn read(root: &Path, file: &str, is_listed: bool) -> Result<Vec<u8>, Unreadable> {
    let place = root.join(file);
    let is_outside =
        || !path::is_plain(file) || is_behind_symlink(root, file) || place.is_symlink();
    if !is_listed && is_outside() {
        return Err(Unreadable::Outside);
    }
    let describe = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Unreadable::Missing,
        _ => Unreadable::Unavailable(error.to_string()),
    };
    let metadata = fs::symlink_metadata(&place).map_err(describe)?;
    if metadata.is_symlink() {
        return Ok(fs::read_link(&place)
            .map_err(describe)?
            .into_os_string()
            .into_encoded_bytes());
    }
    if !metadata.is_file() {
        return Err(Unreadable::Missing);
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(Unreadable::TooLarge);
    }
    // With the size known, one call reads it all.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let opened = fs::File::open(&place).map_err(describe)?;
    let read = opened.take(metadata.len()).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(describe)
}

#[cfg(unix)]
pub(super) fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::symlink_metadata(file)
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
pub(super) fn is_executable(_file: &Path) -> bool {
    false
}
