//! What the repository's own `.gitignore` files leave out. A machine's settings play no part.

use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::cache::Cache;
use super::path;
use super::repo::Repo;

pub(crate) struct Gitignores<'a> {
    repo: &'a dyn Repo,
    by_folder: Cache<Gitignore>,
}

impl<'a> Gitignores<'a> {
    pub(crate) fn new(repo: &'a dyn Repo) -> Self {
        Self {
            repo,
            by_folder: Cache::new(),
        }
    }

    /// Whether git would ignore `path`, as a file or as a folder.
    pub(crate) fn covers(&self, path: &str) -> bool {
        path::ancestors(path).any(|place| !place.is_empty() && self.names(place))
    }

    /// Whether a rule names something inside `folder` by its path, so that the folder comes with that.
    pub(crate) fn reaches_into(&self, folder: &str) -> bool {
        path::ancestors(path::parent(folder)).any(|above| {
            let file = path::join(above, ".gitignore").filter(|it| self.repo.tree().contains(it));
            let text = file.and_then(|it| self.repo.text(&it).ok());
            let rest = path::below(above, folder).unwrap_or(folder);
            let is_inside = |rule: &str| {
                let inner = rule.trim_start_matches('/').strip_prefix(rest);
                inner.is_some_and(|it| it.starts_with('/'))
            };
            text.is_some_and(|text| text.as_str().lines().any(is_inside))
        })
    }

    fn names(&self, place: &str) -> bool {
        for folder in path::ancestors(path::parent(place)) {
            let (Some(rules), Some(rest)) = (self.rules(folder), path::below(folder, place)) else {
                continue;
            };
            match rules.matched(rest, true) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None => {}
            }
        }
        false
    }

    fn rules(&self, folder: &str) -> Option<Arc<Gitignore>> {
        let file = path::join(folder, ".gitignore")?;
        self.repo.tree().get(&file)?;
        self.by_folder.get(folder, &|| {
            let mut builder = GitignoreBuilder::new(".");
            for line in self.repo.text(&file).ok()?.as_str().lines() {
                // Git passes over a malformed line too.
                let _ = builder.add_line(None, line);
            }
            builder.build().ok().map(Arc::new)
        })
    }
}
