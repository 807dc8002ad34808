//! Advisory checks, one to a file. A lint cannot carry an edit.

use super::audit::Audit;
use super::finding::Finding;

pub fn run(_audit: &Audit) -> Vec<Finding> {
    Vec::new()
}
