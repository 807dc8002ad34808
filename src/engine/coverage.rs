//! New parts of the repository that the canonical file does not mention.

use super::audit::Audit;
use super::finding::Finding;
use super::plan::Edit;

pub fn run(_audit: &Audit) -> Vec<(Finding, Option<Edit>)> {
    Vec::new()
}
