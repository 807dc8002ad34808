//! `acs agents`.
