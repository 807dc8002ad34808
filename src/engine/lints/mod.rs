//! Advisory checks, one to a file. A lint cannot carry an edit.

use super::audit::Audit;
use super::finding::{Finding, Pattern};

pub const ANTI_PATTERN: Pattern = Pattern::Lint("anti-pattern");

pub fn run(_audit: &Audit) -> Vec<Finding> {
    Vec::new()
}
