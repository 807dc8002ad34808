//! The only user of git2.

pub mod remote;
