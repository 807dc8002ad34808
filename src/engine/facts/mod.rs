//! What the repository's manifests say, a file per ecosystem.

use super::repo::Repo;

pub struct Facts<'a> {
    pub repo: &'a dyn Repo,
}

impl<'a> Facts<'a> {
    pub fn new(repo: &'a dyn Repo) -> Self {
        Self { repo }
    }

    /// Each manifest that was needed and could not be parsed, with the cause, sorted.
    pub fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}
