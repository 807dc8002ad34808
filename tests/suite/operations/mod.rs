//! What an operator relies on: the clone cache, the pages, and the server under load.

mod clones;
mod fake;
