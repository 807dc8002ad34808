//! What the tests share.

pub mod driver;
pub mod github;
pub mod repo;
