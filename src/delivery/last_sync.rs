//! What `acs copies sync` left in the work tree. Until the next commit, git has no record that the
//! copies agreed there, so an edit that is undone or reworded in its source would look like the copy's own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::{Deserialize, Serialize};

use crate::engine::repo::Repo;
use crate::git::Git;

const FILE: &str = "acs-last-sync.json";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LastSync {
    head: Option<String>,
    written: BTreeSet<String>,
    /// Of the written files and of their copies.
    pub texts: BTreeMap<String, String>,
}

impl LastSync {
    /// Empty once a written file has changed: it may have been restored, which deletes no line of its source.
    pub(crate) fn read(git: &Git, work_tree: &dyn Repo) -> Self {
        let head = git.resolve("HEAD").ok().map(|id| id.to_string());
        let stored = git.own_dir().and_then(|it| fs::read(it.join(FILE)).ok());
        let stored = stored.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let holds = |last: &Self| {
            let is_untouched = |file: &String| {
                let now = work_tree.stored(file).ok();
                now.as_deref() == last.texts.get(file).map(String::as_bytes)
            };
            last.head == head && last.written.iter().all(is_untouched)
        };
        stored.filter(holds).unwrap_or(Self {
            head,
            ..Self::default()
        })
    }

    /// `is_written` if the sync changed this file, and did not only read it.
    pub(crate) fn note(&mut self, file: &str, bytes: Option<Vec<u8>>, is_written: bool) {
        let Some(text) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else {
            self.texts.remove(file);
            self.written.remove(file);
            return;
        };
        self.texts.insert(file.to_owned(), text);
        self.written.extend(is_written.then(|| file.to_owned()));
    }

    /// Without the record a sync only has commits to go by, so a failure is no error.
    pub(crate) fn save(&self, git: &Git) {
        if let (Some(folder), Ok(json)) = (git.own_dir(), serde_json::to_vec(self)) {
            let _ = fs::write(folder.join(FILE), json);
        }
    }
}
