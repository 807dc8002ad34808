//! The only user of git2: views of commits and checkouts, and the clone cache.

mod allowance;
mod chain;
mod diff;
mod head;
mod objects;
pub(crate) mod program;
pub(crate) mod remote;
mod view;
mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use git2::{ErrorCode, Repository};
// It is linked for libgit2, which calls it in place of the system's zlib.
#[cfg(target_os = "linux")]
use libz_rs_sys as _;

pub(crate) use allowance::Allowance;
pub use view::View;
pub(crate) use work_tree::is_behind_symlink;

use crate::engine::repo::{ObjectId, Repo};
use objects::{Objects, parse_id};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("{} is not inside a git repository", .0.display())]
    NotARepository(PathBuf),
    #[error("cannot open {}: {}", .0.display(), .1)]
    NoFolder(PathBuf, std::io::Error),
    #[error(
        "{0} belongs to another user, so git distrusts it; if you trust it, run: git config --global --add safe.directory {0}"
    )]
    Distrusted(String),
    #[error(
        "this repository uses SHA-256 object ids, which acs cannot read; check a SHA-1 copy of it, made with git fast-export and git fast-import"
    )]
    Sha256,
    #[error("`{0}` names no commit here; in a shallow clone, fetch it first")]
    UnknownRevision(String),
    #[error(
        "`{0}` and `{1}` have no common commit here; in a shallow clone, run: git fetch --unshallow"
    )]
    NoMergeBase(String, String),
    #[error("object {0} is not in this clone; fetch it, or clone without --filter=tree:0")]
    MissingObject(String),
    #[error(
        "the tree has more than {} entries or {} levels",
        objects::MAX_ENTRIES,
        objects::MAX_DEPTH
    )]
    TooLarge,
    #[error("this is a bare repository, and the command needs a work tree")]
    Bare,
    #[error("git {action} failed: {cause}")]
    Program { action: String, cause: String },
}

/// An opened repository. Views do not borrow from it, and can be sent to other threads.
pub struct Git {
    /// `None` where libgit2 cannot read the refs, as with reftable. The `git` program is asked then.
    repository: Option<Repository>,
    objects: Arc<Objects>,
    /// The top of the work tree, or the folder of a bare repository.
    root: PathBuf,
    is_bare: bool,
    name: String,
}

impl Git {
    /// Opens the repository that holds `folder`.
    pub fn open(folder: &Path) -> Result<Self, GitError> {
        static TUNE: Once = Once::new();
        TUNE.call_once(|| {
            // Objects were verified when they arrived, and each is read about once.
            git2::opts::strict_hash_verification(false);
            git2::opts::enable_caching(false);
        });
        let folder = folder
            .canonicalize()
            .map_err(|error| GitError::NoFolder(folder.to_owned(), error))?;
        let (repository, objects, root, is_bare) =
            match Repository::open_ext(&folder, git2::RepositoryOpenFlags::CROSS_FS, [""; 0]) {
                Ok(repository) => {
                    // Without a config file, libgit2 takes the folder above a bare repository for its work tree.
                    let work_tree = repository.workdir().filter(|top| top.join(".git").exists());
                    let root = work_tree
                        .unwrap_or(repository.path())
                        .components()
                        .collect();
                    let (objects, is_bare) =
                        (repository.commondir().join("objects"), work_tree.is_none());
                    (Some(repository), objects, root, is_bare)
                }
                Err(error) if error.code() == ErrorCode::NotFound => {
                    return Err(GitError::NotARepository(folder));
                }
                Err(error) => {
                    let (objects, root, is_bare) = locate_with_program(&folder, &error)?;
                    (None, objects, root, is_bare)
                }
            };
        let mut git = Self {
            repository,
            objects: Arc::new(Objects::new(objects)),
            root,
            is_bare,
            name: String::new(),
        };
        git.name = git
            .origin_url()
            .as_deref()
            .and_then(hosted_name)
            .unwrap_or_else(|| {
                git.root
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .trim_end_matches(".git")
                    .to_owned()
            });
        Ok(git)
    }

    /// Gives a clone that has no remote its `owner/name`.
    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..self
        }
    }

    /// Puts its views under an allowance. The clone must hold every tree and file of its commits.
    pub(crate) fn within(self, allowance: &Arc<Allowance>) -> Self {
        Self {
            objects: Arc::new(self.objects.within(allowance)),
            ..self
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The top of the work tree.
    pub(crate) fn work_dir(&self) -> Result<&Path, GitError> {
        if self.is_bare {
            Err(GitError::Bare)
        } else {
            Ok(&self.root)
        }
    }

    /// The folder in which git keeps what belongs to this work tree.
    pub(crate) fn own_dir(&self) -> Option<PathBuf> {
        match &self.repository {
            Some(repository) => Some(repository.path().to_owned()),
            None => (self.ask(&["rev-parse", "--absolute-git-dir"])).map(PathBuf::from),
        }
    }

    pub(crate) fn is_shallow(&self) -> bool {
        match &self.repository {
            // libgit2's own answer is wrong in a linked work tree.
            Some(repository) => repository.commondir().join("shallow").exists(),
            None => {
                self.ask(&["rev-parse", "--is-shallow-repository"])
                    .as_deref()
                    == Some("true")
            }
        }
    }

    pub(crate) fn origin_url(&self) -> Option<String> {
        match &self.repository {
            Some(repository) => repository
                .config()
                .ok()?
                .get_string("remote.origin.url")
                .ok(),
            None => self.ask(&["config", "remote.origin.url"]),
        }
    }

    pub fn resolve(&self, revision: &str) -> Result<ObjectId, GitError> {
        let full = parse_id(revision.as_bytes()).filter(|id| self.objects.header(*id).is_some());
        let found = full.or_else(|| {
            let hex = match &self.repository {
                Some(repository) => repository
                    .revparse_single(revision)
                    .ok()?
                    .peel_to_commit()
                    .ok()?
                    .id()
                    .to_string(),
                None => self.ask(&[
                    "rev-parse",
                    "--verify",
                    "--end-of-options",
                    &format!("{revision}^{{commit}}"),
                ])?,
            };
            parse_id(hex.as_bytes())
        });
        found.ok_or_else(|| GitError::UnknownRevision(revision.to_owned()))
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<ObjectId, GitError> {
        let (one_id, other_id) = (
            self.resolve(one)?.to_string(),
            self.resolve(other)?.to_string(),
        );
        // libgit2 misses the shallow boundary in a linked work tree, where git still finds an answer.
        let by_library = self.repository.as_ref().and_then(|repository| {
            Some(
                repository
                    .merge_base(one_id.parse().ok()?, other_id.parse().ok()?)
                    .ok()?
                    .to_string(),
            )
        });
        let hex = by_library.or_else(|| self.ask(&["merge-base", &one_id, &other_id]));
        hex.and_then(|hex| parse_id(hex.as_bytes()))
            .ok_or_else(|| GitError::NoMergeBase(one.to_owned(), other.to_owned()))
    }

    /// A commit, with its history.
    pub fn commit(&self, revision: &str) -> Result<View, GitError> {
        View::of_commit(
            &self.name,
            &self.objects,
            Some(self.resolve(revision)?),
            true,
        )
    }

    /// A commit without its history. `None` gives the empty tree.
    pub fn snapshot(&self, commit: Option<ObjectId>) -> Result<View, GitError> {
        View::of_commit(&self.name, &self.objects, commit, false)
    }

    /// The files on disk that git does not ignore, with uncommitted changes as the newest step.
    pub fn work_tree(&self) -> Result<View, GitError> {
        self.work_tree_on(self.head()?)
    }

    fn work_tree_on(&self, head: View) -> Result<View, GitError> {
        let root = self.work_dir()?;
        let is_sparse = |repository: &&Repository| {
            repository
                .config()
                .and_then(|config| config.get_bool("core.sparseCheckout"))
                .unwrap_or(false)
        };
        let tree = match self
            .repository
            .as_ref()
            .filter(|repository| !is_sparse(repository))
        {
            Some(repository) => work_tree::walk(repository, root, head.tree()),
            None => work_tree::ask_git(root)?,
        };
        Ok(head.with_uncommitted(tree, Some(root.to_owned())))
    }

    /// What the next commit would hold.
    pub fn staged(&self) -> Result<View, GitError> {
        Ok(self
            .head()?
            .with_uncommitted(work_tree::staged(self.work_dir()?)?, None))
    }

    /// The given commit, else the work tree, else the `HEAD` of a bare repository.
    pub fn view(&self, revision: Option<&str>) -> Result<View, GitError> {
        match revision {
            Some(revision) => self.commit(revision),
            None if self.is_bare => self.commit("HEAD"),
            None => self.work_tree(),
        }
    }

    /// The same, with its history being read in the background while the disk is listed.
    pub(crate) fn view_reading_ahead(&self, revision: Option<&str>) -> Result<View, GitError> {
        if revision.is_some() || self.is_bare {
            return self.view(revision).inspect(View::read_ahead);
        }
        self.work_tree_on(self.head().inspect(View::read_ahead)?)
    }

    /// Empty before the first commit.
    fn head(&self) -> Result<View, GitError> {
        View::of_commit(&self.name, &self.objects, self.resolve("HEAD").ok(), true)
    }

    fn ask(&self, args: &[&str]) -> Option<String> {
        program::line(&self.root, args).ok()
    }
}

/// The object folder, the root, and whether the repository is bare.
fn locate_with_program(
    folder: &Path,
    library_error: &git2::Error,
) -> Result<(PathBuf, PathBuf, bool), GitError> {
    let ask = |args: &[&str]| {
        program::run(
            folder,
            &[&["rev-parse", "--path-format=absolute"], args].concat(),
        )
    };
    let answer = ask(&[
        "--show-object-format",
        "--git-path",
        "objects",
        "--absolute-git-dir",
    ])
    .map_err(|error| {
        match library_error
            .message()
            .split('\'')
            .nth(1)
            .filter(|_| library_error.code() == ErrorCode::Owner)
        {
            Some(owned) => GitError::Distrusted(owned.trim_end_matches('/').to_owned()),
            None => error,
        }
    })?;
    let ["sha1", objects, git_dir] = answer.lines().collect::<Vec<_>>()[..] else {
        return Err(GitError::Sha256);
    };
    let top = ask(&["--show-toplevel"]).ok();
    Ok((
        objects.into(),
        top.as_deref().map_or(git_dir, str::trim_end).into(),
        top.is_none(),
    ))
}

/// `owner/name`, from an HTTP or SSH remote.
fn hosted_name(url: &str) -> Option<String> {
    let is_local = url.starts_with("file:") || !url.contains(':');
    let mut segments = url
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .rsplit(['/', ':']);
    let (name, owner) = (segments.next()?, segments.next()?);
    (!is_local && !owner.contains('@')).then(|| format!("{owner}/{name}"))
}
