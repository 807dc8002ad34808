//! The implementation of the `acs` binary. Nothing here is a public interface.
#![doc(hidden)]

pub mod app;
pub mod cli;
pub mod config;
pub mod delivery;
pub mod engine;
pub mod git;
pub mod github;
pub mod report;
pub mod run;
pub mod store;
pub mod web;
pub mod workflows;
