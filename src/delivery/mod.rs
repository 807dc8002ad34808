//! From a plan to its effects: the work tree, check runs, comments, reviews, issues and pull requests.

pub(crate) mod check;
pub(crate) mod checkout;
mod comment;
mod commit;
pub(crate) mod findings;
pub(crate) mod last_sync;
pub(crate) mod local_git;
mod publisher;
pub(crate) mod refresh;
pub(crate) mod review;
pub(crate) mod sync;
pub(crate) mod tracking_issue;
pub(crate) mod work_tree;

pub(crate) use commit::Pushed;

pub(crate) use publisher::{Error, LARGEST_BODY, Publisher, Result, digest};
