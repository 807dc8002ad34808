//! `acs loads`, and the lints that follow from it.

mod lints;
mod listing;
