//! What a workflow found and would change, before anything is reported or written.

mod columns;
mod edit;
mod gate;
mod mend;

use serde::Serialize;

pub(crate) use columns::adjusted_lines;
pub(crate) use edit::Purpose;
pub use edit::{Action, Edit};
pub(crate) use gate::FileWrite;
pub use gate::{Changes, Hold, Rules, admit};
pub use mend::{CannotMend, Mend, Part, mend};
pub(crate) use mend::{PLACEHOLDER, Step, Steps, drawn_twin, has_twin, relink, widen_removals};

use super::capabilities::review::Widening;
use super::crash::Crash;
use super::discovery::FileKind;
use super::finding::{Finding, Status};

/// The result of checking a repository's context files.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub repository: String,
    pub canonical: Option<String>,
    pub files: Vec<FileSummary>,
    /// Agent config that was checked. It is no context file.
    pub config_files: Vec<String>,
    /// In the order of `files`, then by position.
    pub findings: Vec<Finding>,
    pub changes: Changes,
    /// How many false claims and pieces of advice were silenced by a comment or by config.
    pub ignored: usize,
    /// Files that were skipped or could not be parsed, each with its cause.
    pub notes: Vec<String>,
    /// Context files that are there and were not read, as for their size. Each has a note too.
    pub unread: Vec<String>,
    /// What a bug of ours left unchecked. Each has a note too.
    pub crashes: Vec<Crash>,
    /// A first CLAUDE.md, for a repository that has no context file.
    pub skeleton: Option<String>,
    /// Whether findings were compared with a base, so that `introduced` means something.
    pub compared: bool,
    /// What may do more than at the base, where that was asked for.
    pub widenings: Vec<Widening>,
    /// Whether a deeper clone might have settled more.
    pub history_ran_out: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub path: String,
    pub kind: FileKind,
    pub bytes: usize,
    pub lines: usize,
    /// Symlinks and one-line pointers that stand for this file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

impl Plan {
    /// Whether there is a false claim or advice.
    pub(crate) fn has_findings(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| !matches!(finding.status, Status::Ok | Status::Unverifiable))
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.crashes.is_empty()
    }

    /// Whether neither a crash nor a limit left a context file out.
    pub(crate) fn has_read_all(&self) -> bool {
        self.is_complete() && self.unread.is_empty()
    }

    /// There are context files, and every one was skipped.
    pub(crate) fn has_only_skipped_files(&self) -> bool {
        let has_nothing = self.files.is_empty() && self.config_files.is_empty();
        has_nothing && self.skeleton.is_none() && self.is_complete() && !self.notes.is_empty()
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.has_read_all() && !self.has_only_skipped_files() && !self.has_findings()
    }

    pub fn false_claims(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_false())
    }

    pub fn fails_check(&self) -> bool {
        self.findings.iter().any(|finding| finding.fails_check)
    }
}
