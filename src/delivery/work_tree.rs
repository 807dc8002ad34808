//! Writes planned changes to a folder on disk.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{anyhow, ensure};
use tempfile::NamedTempFile;

use crate::engine::path;
use crate::engine::plan::FileWrite;
use crate::engine::text::count;
use crate::git::is_behind_symlink;

const DRAFT: &str = ".acs-draft";

/// Checks every file before it writes the first, and again just before it replaces it in one step.
pub(crate) fn apply(root: &Path, writes: &[FileWrite]) -> anyhow::Result<()> {
    let failed = |write: &FileWrite, done: usize, cause: io::Error| {
        let done = match done {
            0 => "nothing was written".to_owned(),
            done => format!("{} had been written by then", count(done, "other file")),
        };
        match cause.downcast::<Changed>() {
            Ok(changed) => anyhow!("{} {changed}; {done}, so run the command again", write.path),
            Err(cause) => anyhow!("cannot write {}: {cause}; {done}", write.path),
        }
    };
    for write in writes {
        let (file, place) = (&write.path, root.join(&write.path));
        ensure!(
            path::is_plain(file) && !place.is_symlink() && !is_behind_symlink(root, file),
            "{file} is a symlink, lies behind one, or is outside the folder; nothing was written"
        );
        ensure_unchanged(&place, write).map_err(|cause| failed(write, 0, cause))?;
    }
    let mut writes = writes.iter().enumerate();
    writes.try_for_each(|(done, write)| replace(root, write).map_err(|it| failed(write, done, it)))
}

/// Removes the folders that these writes have emptied, as git would.
pub(crate) fn remove_emptied(root: &Path, writes: &[FileWrite]) {
    for write in writes.iter().filter(|write| write.after.is_none()) {
        let mut folders = path::ancestors(path::parent(&write.path)).filter(|it| !it.is_empty());
        // The first that still holds something ends it.
        let _ = folders.try_for_each(|folder| fs::remove_dir(root.join(folder)));
    }
}

/// Every file below a folder, those that git ignores included.
pub(crate) fn files_in(root: &Path, folder: &str) -> impl Iterator<Item = String> {
    let walk = ignore::WalkBuilder::new(root.join(folder))
        .standard_filters(false)
        .build();
    let files = walk
        .flatten()
        .filter(|it| it.file_type().is_some_and(|it| !it.is_dir()));
    files.filter_map(move |file| {
        let inner = file.path().strip_prefix(root).ok()?.to_string_lossy();
        Some(inner.replace(std::path::MAIN_SEPARATOR, "/"))
    })
}

/// Puts a symlink in place of a file or folder, all of whose files `deletions` name.
/// The link is made first, so nothing is deleted where the system allows none.
pub(crate) fn link(
    root: &Path,
    place: &str,
    target: &str,
    deletions: &[FileWrite],
) -> anyhow::Result<()> {
    let (old, failed) = (root.join(place), |cause| {
        anyhow!("cannot make {place} a symlink: {cause}")
    });
    let draft = tempfile::Builder::new()
        .prefix(DRAFT)
        .make_in(root.join(path::parent(place)), |draft| {
            symlink(target, draft, old.is_dir())
        })
        .map_err(failed)?;
    apply(root, deletions)?;
    let folders = ignore::WalkBuilder::new(&old)
        .standard_filters(false)
        .build();
    let folders: Vec<_> = folders.flatten().collect();
    let mut deepest_first = folders.iter().rev();
    deepest_first
        .try_for_each(|it| fs::remove_dir(it.path()))
        .map_err(failed)?;
    draft.persist(&old).map_err(|it| failed(it.error))
}

/// Gives a symlink another target, or deletes it. The contents of `write` are its targets.
pub(crate) fn relink(root: &Path, write: &FileWrite) -> anyhow::Result<()> {
    let (place, link) = (&write.path, root.join(&write.path));
    let failed = |cause| anyhow!("cannot change the symlink {place}: {cause}");
    ensure!(
        path::is_plain(place) && !is_behind_symlink(root, place),
        "{place} lies behind a symlink, or is outside the folder; nothing was written"
    );
    let old = fs::read_link(&link).map_err(failed)?;
    let old = old
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    ensure!(
        write.before.as_deref() == Some(old.as_bytes()),
        "{place} {Changed}; run the command again"
    );
    let Some(target) = write.after.as_deref().map(String::from_utf8_lossy) else {
        return fs::remove_file(&link).map_err(failed);
    };
    let folder = root.join(path::parent(place));
    let is_folder = folder.join(&*target).is_dir();
    let draft = tempfile::Builder::new()
        .prefix(DRAFT)
        .make_in(folder, |draft| symlink(&target, draft, is_folder))
        .map_err(failed)?;
    draft.persist(&link).map_err(|it| failed(it.error))
}

#[cfg(unix)]
fn symlink(target: &str, link: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &str, link: &Path, is_folder: bool) -> io::Result<()> {
    match is_folder {
        true => std::os::windows::fs::symlink_dir(target.replace('/', "\\"), link),
        false => std::os::windows::fs::symlink_file(target.replace('/', "\\"), link),
    }
}

/// Whoever may read it may run it.
#[cfg(unix)]
fn make_executable(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn make_executable(_file: &File) -> io::Result<()> {
    Ok(())
}

#[derive(Debug, thiserror::Error)]
#[error("changed while it was being checked")]
struct Changed;

fn ensure_unchanged(file: &Path, write: &FileWrite) -> io::Result<()> {
    let current = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => Some(read?),
    };
    match current == write.before {
        true => Ok(()),
        false => Err(io::Error::other(Changed)),
    }
}

fn replace(root: &Path, write: &FileWrite) -> io::Result<()> {
    let file = root.join(&write.path);
    let (Some(content), Some(folder)) = (&write.after, file.parent()) else {
        ensure_unchanged(&file, write)?;
        return fs::remove_file(file);
    };
    fs::create_dir_all(folder)?;
    let old = fs::metadata(&file).ok();
    let put = |mut draft: NamedTempFile| {
        if let Some(old) = &old {
            if !can_stand_for(draft.as_file(), old) {
                return overwrite(&file, write, content);
            }
            draft.as_file().set_permissions(old.permissions())?;
        } else if write.executable {
            make_executable(draft.as_file())?;
        }
        draft.write_all(content)?;
        draft.as_file().sync_all()?;
        ensure_unchanged(&file, write)?;
        draft.persist(&file).map(drop).map_err(|error| error.error)
    };
    // A run that is killed leaves its draft behind, so that is best made where nobody sees it.
    let hidden = old.as_ref().and_then(|_| {
        let draft = tempfile::Builder::new()
            .prefix(DRAFT)
            .tempfile_in(root.join(".git"));
        draft.ok()
    });
    match hidden.map(put) {
        Some(Err(error)) if error.kind() == ErrorKind::CrossesDevices => put(draft_in(folder)?),
        Some(written) => written,
        None => put(draft_in(folder)?),
    }
}

/// It always has the same name, so that the next run clears away one that was left.
fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // If one is there and cannot be removed, creating it says so.
    let _ = fs::remove_file(folder.join(DRAFT));
    // Opened as an ordinary file, so that a new one gets the usual permissions.
    tempfile::Builder::new()
        .prefix(DRAFT)
        .rand_bytes(0)
        .make_in(folder, |path| File::create_new(path))
}

/// Gives the draft the old file's owner. A file with several names cannot be replaced by another.
#[cfg(unix)]
fn can_stand_for(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let owner = |file: &Metadata| (file.uid(), file.gid());
    let has_owner = draft.metadata().is_ok_and(|own| owner(&own) == owner(old));
    old.nlink() <= 1 && (has_owner || fchown(draft, Some(old.uid()), Some(old.gid())).is_ok())
}

#[cfg(not(unix))]
fn can_stand_for(_draft: &File, _old: &Metadata) -> bool {
    true
}

fn overwrite(file: &Path, write: &FileWrite, content: &[u8]) -> io::Result<()> {
    let mut opened = File::options().write(true).open(file)?;
    ensure_unchanged(file, write)?;
    opened.write_all(content)?;
    opened.set_len(content.len() as u64)?;
    opened.sync_all()
}
