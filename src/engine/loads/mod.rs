//! What each agent loads.

use super::audit::Audit;
use super::finding::Finding;

pub fn lints(_audit: &Audit) -> Vec<Finding> {
    Vec::new()
}
