//! The one test binary.
#![allow(clippy::unwrap_used)]

mod app;
mod operations;
mod support;
