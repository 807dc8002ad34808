//! From a plan to its effects: the work tree, check runs, comments, reviews and pull requests.

pub mod check;
mod comment;
pub mod local_git;
mod outlet;
pub mod review;
pub mod work_tree;

pub use outlet::{Error, Outlet, Result, digest};
