//! The pages that an operator sees.

mod access;
mod behind;
mod browser;
mod dashboard;
mod findings;
mod recovery;
mod reporting;
mod setup;
pub mod visitor;
