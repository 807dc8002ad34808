//! What an operator relies on: the clone cache, the pages, and the server under load.

mod browser;
mod chromium;
mod clones;
mod dashboard;
mod fake;
mod load;
mod payloads;
mod setup;
