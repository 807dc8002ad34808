//! Synchronous and pure: no network, clock, environment, file system or git library.

pub mod audit;
pub mod capabilities;
pub mod claims;
pub mod coverage;
pub mod discovery;
pub mod document;
pub mod facts;
pub mod finding;
pub mod gitignore;
pub mod glob;
pub mod history;
pub mod lints;
pub mod loads;
pub mod outside;
pub mod path;
pub mod plan;
pub mod repo;
pub mod silence;
pub mod skeleton;
pub mod survey;
pub mod text;
