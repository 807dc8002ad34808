//! Shared by the command line and the App: load config, call a workflow, keep its ledger.
//!
//! The fronts name no workflow themselves, so the types that they need are passed on from here.

pub(crate) mod agents;
pub(crate) mod change;
pub(crate) mod collect;
mod context;
pub(crate) mod copies;
pub(crate) mod hook;
pub(crate) mod knowledge;
pub(crate) mod patch;
pub(crate) mod place;
mod refresh;
mod repair;

pub use context::{Request, Target, check, check_view, explain_all};
pub(crate) use context::{check_change, explain, explain_under};
pub(crate) use refresh::{Proposed, SyncRun, propose, refresh};
pub(crate) use repair::{MOST_ROUNDS, Repair};

pub(crate) use crate::workflows::context::explain::{Candidate, Explanation};

use crate::engine::capabilities::review;
use crate::engine::error::FileError;
use crate::engine::external::sources::SOURCES_PATH;
use crate::engine::path;
use crate::engine::repo::{HORIZON, Repo};
use crate::git::{GitError, View};
use crate::workflows;

/// Most claims are settled by recent commits. The last depth reaches the horizon's parent.
const DEPTHS: [usize; 3] = [50, 200, HORIZON + 1];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Config(#[from] FileError),
    #[error(transparent)]
    Context(#[from] workflows::context::Error),
}

impl Error {
    /// Whether it is a change that takes the context files past their limit.
    pub(crate) fn is_change_too_large(&self) -> bool {
        use workflows::context::Error::TooMuchText;

        matches!(
            self,
            Self::Context(TooMuchText {
                is_introduced: true
            })
        )
    }

    /// Whether the context files hold too much text, whoever brought it.
    pub(crate) fn is_too_large(&self) -> bool {
        use workflows::context::Error::TooMuchText;

        matches!(self, Self::Context(TooMuchText { .. }))
    }
}

/// Whether a scheduled workflow reads this path, context files aside.
pub(crate) fn is_input(file: &str) -> bool {
    [workflows::patch::CONFIG_NAME, workflows::agents::TEAM_FILE].contains(&file)
        || path::ends_with(file, SOURCES_PATH)
        || review::may_grant(file)
}

/// Runs `work` on a shallow clone, and again on a deeper one for as long as it runs out of history.
///
/// `open` is given the depth that the clone must have, 1 at first, and returns a fresh view.
pub(crate) fn with_enough_history<T, E>(
    mut open: impl FnMut(usize) -> Result<View, E>,
    mut work: impl FnMut(&View) -> Result<T, E>,
) -> Result<T, E> {
    let mut view = open(1)?;
    loop {
        let result = work(&view)?;
        if !view.history_ran_out() {
            return Ok(result);
        }
        let known = |view: &View| (0..).take_while(|&age| view.commit(age).is_some()).count();
        let before = known(&view);
        let Some(depth) = DEPTHS.into_iter().find(|&depth| depth > before) else {
            return Ok(result);
        };
        view = open(depth)?;
        if known(&view) <= before {
            return Ok(result);
        }
    }
}
