//! How `HEAD` came to be where it is.

use std::path::PathBuf;

use super::Git;
use super::objects::parse_id;
use crate::engine::repo::ObjectId;

/// So many moves of `HEAD` are read.
const MAX_MOVES: usize = 500;
/// How the reflog starts the entry of a commit that was made here, and is no merge.
const OWN_COMMITS: [&str; 5] = [
    "commit:",
    "commit (amend):",
    "commit (initial):",
    "cherry-pick:",
    "revert:",
];

impl Git {
    /// Git's own folder for this work tree.
    pub(crate) fn private_dir(&self) -> Option<PathBuf> {
        match &self.repository {
            Some(repository) => Some(repository.path().to_owned()),
            None => (self.ask(&["rev-parse", "--absolute-git-dir"])).map(PathBuf::from),
        }
    }

    /// Whether a merge or a rebase has stopped half way, so that the work tree holds others' changes.
    pub(crate) fn is_merging(&self) -> bool {
        let marks = ["MERGE_HEAD", "rebase-merge", "rebase-apply"];
        let folder = self.private_dir();
        folder.is_some_and(|folder| marks.iter().any(|mark| folder.join(mark).exists()))
    }

    /// Where `HEAD` went and why, newest first. Starting `git` costs a tenth of a whole hook.
    fn moves(&self) -> Vec<(Option<ObjectId>, String)> {
        // libgit2 creates a log that is missing.
        let logged = (self.repository.as_ref()).filter(|it| it.path().join("logs/HEAD").exists());
        if let Some(log) = logged.and_then(|it| it.reflog("HEAD").ok()) {
            let entry = |it: git2::ReflogEntry| {
                let action = String::from_utf8_lossy(it.message_bytes().unwrap_or_default());
                (
                    parse_id(it.id_new().to_string().as_bytes()),
                    action.into_owned(),
                )
            };
            return log.iter().take(MAX_MOVES).map(entry).collect();
        }
        let (most, format) = (format!("--max-count={MAX_MOVES}"), "--format=%H %gs");
        let log = self.ask(&["reflog", "--no-show-signature", &most, format, "HEAD"]);
        let entry = |line| {
            let (id, action) = str::split_once(line, ' ').unwrap_or((line, ""));
            (parse_id(id.as_bytes()), action.to_owned())
        };
        log.iter().flat_map(|log| log.lines()).map(entry).collect()
    }

    /// Where the work starts that was done here since `HEAD` was at `earlier`. That is `earlier`, unless
    /// a pull, a merge, a reset or a switch has brought other commits since. `None` is before the first commit.
    pub(crate) fn start_of_own_work(&self, earlier: Option<ObjectId>) -> Option<ObjectId> {
        let head = self.resolve("HEAD").ok();
        if head == earlier {
            return head;
        }
        let moves = self.moves();
        // A program that keeps no reflog may have moved it.
        if moves.first().is_none_or(|(newest, _)| *newest != head) {
            return head;
        }
        for (index, (to, action)) in moves.iter().enumerate() {
            let to = *to;
            let from = moves.get(index + 1).map(|(from, _)| *from);
            let is_own = OWN_COMMITS.iter().any(|own| action.starts_with(own));
            if earlier.is_none() && action.starts_with("commit (initial):") {
                return None;
            }
            // A new branch and a stash leave it where it was.
            if to == earlier || !(is_own || from == Some(to)) || from.is_none() {
                return to;
            }
        }
        head
    }
}
