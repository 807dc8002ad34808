//! From a plan to its effects: the work tree, check runs, comments, reviews and pull requests.

pub mod check;
mod comment;
mod outlet;
pub mod review;

pub use outlet::{Error, Outlet, Result, digest};
