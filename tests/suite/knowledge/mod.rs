//! `acs knowledge`, and the fetcher beneath it.

mod fetching;
pub mod site;
