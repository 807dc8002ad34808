//! From a plan to its effects: the work tree, check runs, comments, reviews and pull requests.

pub mod check;
mod comment;
mod commit;
pub mod findings;
pub mod local_git;
mod outlet;
pub mod refresh;
pub mod review;
pub mod work_tree;

pub use commit::{Pushed, patch};
pub use outlet::{Error, Outlet, Result, cut, digest};
